//! The negative keywords that the account has: too broad, leaky or missing.

use dudufu_text::fold;
use hashbrown::HashSet;
use indexmap::IndexMap;
use itertools::Itertools;

use super::blocking::{Candidate, Existing, vet};
use super::{Check, Outcome, SHOWN, check, is_material, listed, top};
use crate::data::{Account, Entity, Group, Part, Row, place_label};
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use crate::phrase::{Blocklist, Phrase, Reach};
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::change::{Change, Match, Negative};
use dudufu_ads_model::table::{Kind, col, spelling};

pub const CHECKS: &[Check] = &[
    check(
        "T12",
        "keywords",
        exclusions,
        "Excluded searches that leak or had converted",
        "仍有遗漏或曾有转化的已排除搜索",
    ),
    check(
        "N1",
        "keywords",
        blocked_keywords,
        "Negatives that block active keywords",
        "屏蔽了在投关键字的否定关键字",
    ),
    check(
        "N2",
        "keywords",
        blocked_conversions,
        "Negatives that block converting searches",
        "屏蔽了有转化搜索的否定关键字",
    ),
    check(
        "N3",
        "keywords",
        no_negatives,
        "Campaigns without negatives",
        "没有否定关键字的广告系列",
    ),
];

/// How many excluded terms, the costliest, are looked up in the other terms.
const MAX_EXCLUDED: usize = 300;

fn exclusions<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.measured(Kind::SearchTerms)?;
    require(report.has(col::ADDED_EXCLUDED), Needs::TERM_COLUMNS)?;
    let terms = account.terms()?;
    let existing = Existing::new(account);
    let lists_any = |part: &&&Part| {
        let words = part.table.texts(col::ADDED_EXCLUDED);
        words.is_some_and(|words| words.values().any(|word| word.ends_with("excluded")))
    };
    let excluded = report
        .parts
        .iter()
        .filter(lists_any)
        .flat_map(|part| part.rows())
        .filter(|&row| row.is_excluded() && account.holds(row));
    let leak = |row: Row<'a>| {
        let phrase = Phrase::new(row.term());
        let spelt = terms.spell(&phrase);
        let members: Vec<_> = terms
            .holding(&spelt)
            .map(|it| (!it.metrics().converts()).then_some(it))
            .collect::<Option<_>>()?;
        let rows = members.into_iter().flat_map(|term| terms.rows_of(term));
        let rows: Group = rows
            .filter(|&variant| {
                variant.campaign() == row.campaign() && existing.lets_through(variant)
            })
            .collect();
        is_material(account, rows.metrics.cost)
            .then(|| Candidate::new(&existing, rows, Some(&phrase)))?
    };
    let excluded = top(excluded, MAX_EXCLUDED, |row| row.cost()).into_iter();
    let mut leaks = top(
        excluded
            .unique_by(|row| (row.campaign(), row.term()))
            .filter_map(leak),
        SHOWN,
        |it| it.rows.metrics.cost,
    );
    vet(account, &mut leaks);
    let leaking = leaks.iter().filter(|leak| !leak.negatives.is_empty()).map(|leak| {
        Finding::new(Place::Judgement)
            .name("subject", &leak.label)
            .name("example", leak.rows.costliest().map_or("", Row::term))
            .rows(&leak.rows)
            .stake(leak.rows.metrics.cost)
            .says(
                "You excluded “{subject}”, but longer searches such as “{example}” still took {spent}, with no conversions. A phrase negative would cover them.",
                "你已排除“{subject}”，但“{example}”等更长的搜索仍花费 {spent}，且没有转化。词组否定关键字可以覆盖它们。",
            )
            .action("Consider excluding “{subject}” as a phrase: its variants still took {cost}.", "可考虑以词组形式排除“{subject}”：其变体仍花费 {cost}。")
            .changes(leak.changes())
    });
    let converted = account.running(
        report
            .all
            .iter()
            .filter(|row| row.is_excluded() && row.metrics().converts()),
    );
    let examples = top(converted.iter(), usize::MAX, |row| {
        row.metrics().conversions
    });
    let question = Finding::new(Place::Question)
        .names("examples", examples.iter().map(|row| format!("“{}”", row.term())))
        .rows(&converted)
        .stake(converted.metrics.cost)
        .says(
            "Did you mean to exclude {examples}? Before that, the excluded searches brought {outcome}.",
            "你是有意排除 {examples} 的吗？排除之前，这些搜索{outcome}。",
        );
    Ok(leaking
        .chain((!examples.is_empty()).then_some(question))
        .collect())
}

fn scope(negative: &Entity, account: &Account) -> String {
    match (negative.text(col::LIST), negative.place()) {
        ("", ("", _)) => account
            .brief
            .lang
            .pick("the account", "整个账户")
            .to_owned(),
        ("", (campaign, ad_group)) => place_label(campaign, ad_group),
        (list, _) => list.to_owned(),
    }
}

/// Groups what is blocked by the negative that blocks it.
fn by_negative<'e, 'a, T: Copy>(
    blocked: impl Iterator<Item = (T, Vec<&'e Entity<'a>>)>,
) -> impl Iterator<Item = (&'e Entity<'a>, Vec<T>)>
where
    'a: 'e,
{
    let mut groups = IndexMap::<*const Entity, (&Entity, Vec<T>)>::new();
    for (victim, negatives) in blocked {
        negatives
            .into_iter()
            .for_each(|it| groups.entry(it).or_insert((it, Vec::new())).1.push(victim));
    }
    groups.into_values()
}

/// The positions of the negatives that send searches elsewhere: each matches one of the `open` keywords, which nothing
/// blocks in their own ad groups.
fn routing<'n>(
    negatives: impl Iterator<Item = (&'n str, Match)>,
    open: &[&Entity],
) -> HashSet<usize> {
    let list = Blocklist::new(Reach::Possible, negatives);
    open.iter()
        .flat_map(|keyword| list.blocking(keyword.text(col::KEYWORD)))
        .collect()
}

/// The change that removes a negative. A list serves other campaigns too, so its negatives are left to the owner.
fn removal(negative: &Entity) -> Option<Change> {
    if !negative.text(col::LIST).is_empty() {
        return None;
    }
    let named = |name: &str| (!name.is_empty()).then(|| name.to_owned());
    Some(Change::RemoveNegative(Negative {
        text: negative.text(col::KEYWORD).into(),
        match_type: negative.match_type()?,
        campaign: named(negative.campaign()),
        ad_group: named(negative.ad_group()),
    }))
}

/// A negative is only removed if nothing suggests that it is meant.
fn blocked_keywords<'a>(account: &Account<'a>) -> Outcome<'a> {
    let negatives = account.entities(Kind::Negatives)?;
    let existing = Existing::new(account);
    let mut open = Vec::new();
    let mut blocked = Vec::new();
    for keyword in account.enabled(Kind::Keywords)? {
        let blocking = existing.blocking(keyword.text(col::KEYWORD), keyword.place());
        if blocking.is_empty() {
            open.push(keyword);
        } else {
            blocked.push((keyword, blocking));
        }
    }
    let conflicts = by_negative(blocked.into_iter()).collect_vec();
    if conflicts.is_empty() {
        return Ok(Vec::new());
    }
    let patterns = conflicts.iter().map(|(negative, _)| {
        let match_type = negative.match_type().unwrap_or(Match::Exact);
        (negative.text(col::KEYWORD), match_type)
    });
    let routing = routing(patterns, &open);
    let uses = negatives
        .iter()
        .filter(|it| it.text(col::STATUS) != "removed")
        .counts_by(|it| fold(it.text(col::KEYWORD)));
    let mut mistakes = Vec::new();
    let mut meant = Vec::new();
    for (position, (negative, keywords)) in conflicts.into_iter().enumerate() {
        let routes = routing.contains(&position);
        let is_repeated = uses.get(&fold(negative.text(col::KEYWORD))) > Some(&1);
        let stops_waste = keywords
            .iter()
            .any(|it| it.metrics().cost > 0.0 && !it.metrics().converts());
        let conflict = |finding: Finding<'a>| {
            finding
                .name("negative", negative.label())
                .name("place", scope(negative, account))
                .says(
                    "The negative {negative} in {place} blocks active keywords: {examples}.",
                    "{place} 中的否定关键字 {negative} 屏蔽了在投关键字：{examples}。",
                )
        };
        if routes || is_repeated || stops_waste {
            meant.extend(listed(account, &keywords, 0.005, |finding| {
                conflict(finding)
                    .says_if(
                        routes,
                        "Another ad group bids on such searches.",
                        "另一个广告组在投放此类搜索。",
                    )
                    .says_if(
                        !routes && is_repeated,
                        "It is a negative elsewhere too.",
                        "其他位置也有这个否定关键字。",
                    )
                    .says_if(
                        !routes && !is_repeated,
                        "Some spent without converting.",
                        "其中有的只花钱、未转化。",
                    )
                    .says(
                        "So it looks meant: if it is, pause them.",
                        "因此它可能是有意设置的；若是如此，请暂停这些关键字。",
                    )
            }));
        } else {
            mistakes.extend(listed(account, &keywords, 0.5, |finding| {
                conflict(finding)
                    .says(
                        "Remove it, or pause them if it is meant.",
                        "请移除它；若是有意为之，则暂停这些关键字。",
                    )
                    .action(
                        "Remove the negative {negative} from {place}: it blocks {examples}.",
                        "从 {place} 移除否定关键字 {negative}：它屏蔽了 {examples}。",
                    )
                    .changes(removal(negative))
            }));
        }
    }
    mistakes.truncate(2 * SHOWN);
    meant.truncate(SHOWN);
    mistakes.extend(meant);
    Ok(mistakes)
}

/// The blocked searches that are not lost, as their negatives only send them elsewhere: they still show in another
/// place, or an ad group that lets them through has a keyword with the negative's words.
fn rerouted<'a>(
    account: &Account<'a>,
    existing: &Existing<'_, 'a>,
    blocked: &[(Row<'a>, Vec<&Entity<'a>>)],
) -> HashSet<&'a str> {
    if blocked.is_empty() {
        return HashSet::new();
    }
    let searches: HashSet<&str> = blocked.iter().map(|(row, _)| row.term()).collect();
    let rows = account.combined(Kind::SearchTerms).all.iter();
    let shown = rows
        .filter(|&row| searches.contains(row.term()) && account.runs(row) && !existing.blocks(row));
    let mut rerouted: HashSet<&str> = shown.map(Row::term).collect();

    let negatives = by_negative(blocked.iter().cloned()).collect_vec();
    let patterns = negatives.iter().map(|(negative, _)| {
        let match_type = negative.match_type().unwrap_or(Match::Exact);
        (negative.text(col::KEYWORD), match_type)
    });
    let list = Blocklist::new(Reach::Possible, patterns);
    let mut seen = HashSet::new();
    for keyword in account.enabled(Kind::Keywords).unwrap_or_default() {
        let place = keyword.place();
        let matching = list.blocking(keyword.text(col::KEYWORD)).into_iter();
        let matching = matching.filter(|&at| seen.insert((at, place)));
        let rows = matching
            .filter_map(|at| negatives.get(at))
            .flat_map(|(_, rows)| rows);
        let searches = rows.map(|row| row.term());
        rerouted.extend(searches.filter(|search| existing.blocking(search, place).is_empty()));
    }
    rerouted
}

fn blocked_conversions<'a>(account: &Account<'a>) -> Outcome<'a> {
    account.entities(Kind::Negatives)?;
    let existing = Existing::new(account);
    let report = account.measured(Kind::SearchTerms)?;
    let converting = report
        .all
        .iter()
        .filter(|&row| row.metrics().converts() && account.runs(row));
    let blocked = converting.map(|row| (row, existing.blocking(row.term(), row.place())));
    let mut blocked = blocked
        .filter(|(_, negatives)| !negatives.is_empty())
        .collect_vec();
    let rerouted = rerouted(account, &existing, &blocked);
    blocked.retain(|(row, _)| !rerouted.contains(row.term()));
    let groups = by_negative(blocked.into_iter())
        .map(|(negative, rows)| (negative, rows.into_iter().collect::<Group>()));
    let finding = |(negative, rows): (&Entity<'a>, Group<'a>)| {
        Finding::new(Place::Fix)
            .name("negative", negative.label())
            .name("place", scope(negative, account))
            .names(
                "examples",
                top(rows.iter(), usize::MAX, |row| row.metrics().conversions)
                    .iter()
                    .map(|row| format!("“{}”", row.term())),
            )
            .rows(&rows)
            .stake(rows.metrics.conversions * report.all.metrics.cpa() / 2.0)
            .says(
                "The negative {negative} in {place} now blocks {examples}, which had brought {outcome}. Narrow it.",
                "{place} 中的否定关键字 {negative} 现在屏蔽了 {examples}，而这些搜索曾{outcome}。请缩小其范围。",
            )
            .action(
                "Narrow the negative {negative}: it blocks searches that brought {outcome}.",
                "缩小否定关键字 {negative} 的范围：它屏蔽的搜索曾{outcome}。",
            )
            .by_hand("Only you know what it was meant to block.", "只有你知道它原本要屏蔽什么。")
    };
    Ok(top(groups, SHOWN, |(_, rows)| rows.metrics.conversions)
        .into_iter()
        .map(finding)
        .collect())
}

/// Whether a table that is not read as negatives speaks of shared lists, and so may attach one.
fn has_loose_lists(account: &Account) -> bool {
    let others = account.parts.iter().filter(|it| it.kind != Kind::Negatives);
    let columns = others.flat_map(|part| part.table.columns());
    let mut names = columns.map(|column| spelling(column.label()));
    names.any(|name| name.contains("sharedset"))
}

fn no_negatives<'a>(account: &Account<'a>) -> Outcome<'a> {
    let negatives = account.entities(Kind::Negatives)?;
    let mut covered: HashSet<&str> = negatives.iter().map(Entity::campaign).collect();
    let campaigns = account.overall()?.campaigns();
    // An export of other campaigns' negatives says nothing of these.
    let is_known = |name: &&str| {
        name.is_empty()
            || account
                .campaigns()
                .get(name)
                .is_some_and(|it| it.metrics.cost > 0.0)
    };
    require(
        (covered.is_empty() || covered.iter().any(is_known)) && !has_loose_lists(account),
        Needs::report(Kind::Negatives),
    )?;
    let searches = account.combined(Kind::SearchTerms).all.iter();
    covered.extend(searches.filter(|row| row.is_excluded()).map(Row::campaign));
    let mut bare = campaigns.iter().collect::<IndexMap<_, _>>();
    bare.retain(|name, rows| {
        rows.metrics.cost > 0.0
            && !name.is_empty()
            && !covered.contains(*name)
            && account.setups().of(name).campaign_type.is_search()
            && account.present(name).serves()
            && !VOCABULARY.is_brand_campaign(name)
    });
    let rows: Group = bare.values().flat_map(|rows| rows.iter()).collect();
    let finding = Finding::new(Place::Fix)
        .names("examples", bare.keys())
        .rows(&rows)
        .stake(rows.metrics.cost / 50.0)
        .says(
            "Campaigns that spend with no negative keywords of their own and no list: {examples}.{stake} Attach a shared list.",
            "有花费、却没有否定关键字或列表的广告系列：{examples}。{stake}请关联共享列表。",
        )
        .action(
            "Attach a negative keyword list to {examples}, unless one is attached: {cost} was spent, and the data shows no negative keywords there.",
            "为 {examples} 关联否定关键字列表（若尚未关联）：已花费 {cost}，而数据中没有任何否定关键字。",
        )
        .by_hand("Which words belong on it is for you to choose.", "列表中应包含哪些词须由你选择。");
    Ok(Vec::from_iter((!bare.is_empty()).then_some(finding)))
}
