# Markets of your own. Built in: sa, ae, kw, qa, bh, om, gulf, jp, us, gb, ca, au, nz, ie and en.
# An entry with one of those ids replaces it.
#
# - id: de
#   name: Germany
#   aliases: [German, Berlin, 德国]     # how a task may name it
#   languages: [de, en]                 # every web search must cover each
#   ad_languages: [de]                  # a launch makes a campaign for each
#   locations:
#     - {country: DE, name: Germany, id: 2276}    # Google's geo target id
#   currency: EUR
#   skills: []                          # loaded by every run in this market
