//! What a run's account data says exists. Editor creates whatever a row names that it does not know.

use std::collections::{BTreeSet, HashMap};

use dudufu_ads_model::change::{Ad, ExistingAd, Line, Tracking};
use dudufu_ads_model::memory::is_remembered;
use dudufu_ads_model::period::Period;
use dudufu_ads_model::table::{Kind, VOCABULARY, col, spelling};
use dudufu_evidence::{Sources, Table};
use itertools::Itertools;
use jiff::civil::Date;

const REMOVED: &str = "removed";

/// A campaign, or an ad group or asset group with its campaign, since many campaigns use the same names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Campaign(&'a str),
    AdGroup(&'a str, &'a str),
    AssetGroup(&'a str, &'a str),
}

/// What the tables say of a name. Between tables of one day, a later variant outweighs an earlier one, since a removed
/// campaign's name may be used again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// A row names it and gives no status.
    Named,
    Removed,
    Exists,
}

/// The names that a row may use.
pub struct Account<'a> {
    /// Each with the last day of the newest table that gives its status.
    names: HashMap<Name<'a>, (Option<Date>, Presence)>,
    /// The campaigns that have keywords or search terms.
    searched: BTreeSet<&'a str>,
    ads: Vec<&'a Table>,
}

impl<'a> Account<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let mut account = Self {
            names: HashMap::new(),
            searched: BTreeSet::new(),
            ads: Vec::new(),
        };
        // A campaign of an earlier period, or of the change history, may have been renamed or removed since.
        let tables = sources
            .values()
            .filter(|source| !is_remembered(source))
            .filter_map(|source| Some((source, Kind::of(source)?, source.table()?)))
            .filter(|(_, kind, _)| *kind != Kind::ChangeHistory);
        for (source, kind, table) in tables {
            let period = Period::of(&source.about).or_else(|| Period::of_days(table));
            // A table without a period may be the newest.
            account.read_names(kind, table, period.map_or(Date::MAX, |it| it.end));
            match (kind, table.texts(col::CAMPAIGN)) {
                (Kind::SearchTerms | Kind::Keywords, Some(names)) => {
                    account.searched.extend(names.values())
                }
                (Kind::Ads, _) => account.ads.push(table),
                _ => {}
            }
        }
        account.searched.remove("");
        account
    }

    /// `end` is the last day that the table covers.
    fn read_names(&mut self, kind: Kind, table: &'a Table, end: Date) {
        // In a table of the thing itself, Google's word on delivery and the plain status are its own.
        let statuses = |column, own: Kind| {
            let own = (kind == own).then_some([col::STATUS, col::SERVING]);
            let columns = own.into_iter().flatten().chain(column);
            columns
                .filter_map(|column| table.texts(column))
                .collect_vec()
        };
        let Some(campaigns) = table.texts(col::CAMPAIGN) else {
            return;
        };
        // Only a campaign that exists can have an ad or a keyword that serves.
        if let Some(serving) = table.texts(col::SERVING) {
            for row in (0..table.rows()).filter(|&row| serving.get(row).starts_with("eligible")) {
                self.note_on(end, Name::Campaign(campaigns.get(row)), Presence::Exists);
            }
        }
        // Reports of keywords and ads say that their campaign or ad group is removed only among the reasons.
        let reasons = [col::SERVING, col::SERVING_REASONS].map(|column| table.texts(column));
        type Naming<'a> = fn(&'a str, &'a str) -> Name<'a>;
        let levels: [(&str, _, Naming<'a>); 3] = [
            (
                col::CAMPAIGN,
                statuses(Some(col::CAMPAIGN_STATUS), Kind::Campaigns),
                |campaign, _| Name::Campaign(campaign),
            ),
            (
                col::AD_GROUP,
                statuses(Some(col::AD_GROUP_STATUS), Kind::AdGroups),
                Name::AdGroup,
            ),
            (
                col::ASSET_GROUP,
                statuses(None, Kind::AssetGroups),
                Name::AssetGroup,
            ),
        ];
        for (column, statuses, name) in levels {
            let Some(names) = table.texts(column) else {
                continue;
            };
            let given = reasons.iter().flatten().flat_map(|texts| texts.values());
            let removals: BTreeSet<&str> = given
                .filter(|text| VOCABULARY.stops_of(column, text).contains(&REMOVED))
                .collect();
            let presence = |row| {
                let mut given = reasons.iter().flatten();
                if given.any(|texts| removals.contains(texts.get(row))) {
                    return Presence::Removed;
                }
                let mut said = statuses
                    .iter()
                    .map(|status| status.get(row))
                    .filter(|status| !status.is_empty());
                match said.next() {
                    None => Presence::Named,
                    Some(first) if first == REMOVED || said.contains(&REMOVED) => Presence::Removed,
                    Some(_) => Presence::Exists,
                }
            };
            let rows = (0..table.rows())
                .map(|row| (name(campaigns.get(row), names.get(row)), presence(row)));
            for (name, presence) in rows.dedup() {
                self.note_on(end, name, presence);
            }
        }
    }

    /// Notes what holds from now on.
    pub fn note(&mut self, name: Name<'a>, presence: Presence) {
        self.note_on(Date::MAX, name, presence);
    }

    fn note_on(&mut self, day: Date, name: Name<'a>, presence: Presence) {
        let said = ((presence != Presence::Named).then_some(day), presence);
        let known = self.names.entry(name).or_insert(said);
        *known = said.max(*known);
    }

    /// `None` for a name that no table has.
    pub fn presence(&self, name: Name<'a>) -> Option<Presence> {
        self.names.get(&name).map(|&(_, presence)| presence)
    }

    /// Whether tables name the campaign, and none says whether it still exists.
    pub fn is_unconfirmed(&self, campaign: &str) -> bool {
        self.presence(Name::Campaign(campaign)) == Some(Presence::Named)
    }

    /// The campaigns that a negative for the whole account goes into.
    pub fn searched_campaigns(&self) -> impl Iterator<Item = &'a str> {
        let campaigns = self.searched.iter().copied();
        campaigns
            .filter(|campaign| self.presence(Name::Campaign(campaign)) != Some(Presence::Removed))
    }

    /// The ads in the ad group of a new ad.
    pub fn ads_beside(&self, new: &Ad) -> Vec<ExistingAd> {
        let mut ads = Vec::new();
        for table in &self.ads {
            // An export keeps its own header for a column that no check reads.
            let columns: HashMap<String, _> = table
                .columns()
                .iter()
                .filter_map(|column| Some((spelling(column.name()), table.texts(column.name())?)))
                .collect();
            let [Some(campaigns), Some(groups)] =
                [col::CAMPAIGN, col::AD_GROUP].map(|column| table.texts(column))
            else {
                continue;
            };
            let beside = (0..table.rows()).filter(|&row| {
                campaigns.get(row) == new.campaign && groups.get(row) == new.ad_group
            });
            ads.extend(beside.filter_map(|row| {
                existing_ad(|column| {
                    columns
                        .get(&spelling(column))
                        .map_or("", |texts| texts.get(row))
                })
            }));
        }
        ads
    }
}

/// Reads a row of an ads table, given its cells by column. It is `None` for a removed ad.
fn existing_ad<'a>(cell: impl Fn(&str) -> &'a str) -> Option<ExistingAd> {
    let lines = |columns: &[&str]| {
        let filled = columns.iter().filter(|column| !cell(column).is_empty());
        filled
            .map(|column| Line::new(cell(column), cell(&format!("{column} position"))))
            .collect()
    };
    // The site and Editor name some columns differently.
    let either = |site, editor| {
        if cell(site).is_empty() {
            cell(editor)
        } else {
            cell(site)
        }
    };
    let status = cell(col::STATUS);
    (status != REMOVED).then(|| ExistingAd {
        is_enabled: status != "paused",
        headlines: lines(&col::HEADLINES),
        descriptions: lines(&col::DESCRIPTIONS),
        final_url: cell(col::FINAL_URL).to_owned(),
        tracking: Tracking {
            template: cell(col::TRACKING_TEMPLATE).to_owned(),
            suffix: cell(col::FINAL_URL_SUFFIX).to_owned(),
            parameters: Tracking::read_parameters(either(
                "Custom parameter",
                col::CUSTOM_PARAMETERS,
            )),
            mobile_url: either("Mobile final URL", col::FINAL_MOBILE_URL).to_owned(),
        },
    })
}
