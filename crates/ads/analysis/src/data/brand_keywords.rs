//! The brand's keywords and ad groups, which convert so cheaply that an average with them makes the others look dear.

use itertools::Itertools;

use super::{Group, Groups, Row, group_by};
use crate::phrase::Phrase;
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::table::col;

/// An unnamed brand is told from the other keywords only if they have this many conversions.
const LEAST_OTHER_CONVERSIONS: f64 = 10.0;

/// Each campaign's keywords without those of the `brand`. While none is named, a likely one is left out.
pub fn leave_out<'a>(campaigns: &Groups<'a, &'a str>, brand: &[String]) -> Groups<'a, &'a str> {
    let brand = brand.iter().map(|name| Phrase::new(name)).collect_vec();
    let generic = |name: &str, rows: &Group<'a>| {
        if VOCABULARY.is_brand_campaign(name) {
            return None;
        }
        let active = rows.iter().filter(|row| row.is_active());
        let mut keywords = group_by(active, |row: Row<'a>| row.text(col::KEYWORD));
        keywords.retain(|keyword, own| match brand.as_slice() {
            [] => is_likely_brand(keyword, own, rows),
            names => {
                let keyword = Phrase::new(keyword);
                names.iter().any(|name| keyword.contains(name))
            }
        });
        let is_generic = |row: &Row<'a>| !keywords.contains_key(row.text(col::KEYWORD));
        Some(rows.iter().filter(is_generic).collect::<Group>()).filter(|it| it.metrics.cost > 0.0)
    };
    let groups = campaigns.iter();
    groups
        .map(|(&name, rows)| (name, generic(name, rows).unwrap_or_else(|| rows.clone())))
        .collect()
}

/// Each campaign's rows without those of the ad groups that are named for the brand.
pub fn leave_out_ad_groups<'a>(campaigns: &Groups<'a, &'a str>) -> Groups<'a, &'a str> {
    let generic = |rows: &Group<'a>| {
        let mut ad_groups = group_by(rows.iter(), Row::ad_group);
        ad_groups.retain(|name, _| !VOCABULARY.is_brand_campaign(name));
        let generic: Group = ad_groups.values().flat_map(Group::iter).collect();
        Some(generic).filter(|it| it.metrics.cost > 0.0)
    };
    let groups = campaigns.iter();
    groups
        .map(|(&name, rows)| (name, generic(rows).unwrap_or_else(|| rows.clone())))
        .collect()
}

/// Whether it is one word that could be a name, and brings most of its campaign's conversions at half the cost of the others or less.
fn is_likely_brand(keyword: &str, own: &Group, campaign: &Group) -> bool {
    let others = campaign.metrics - own.metrics;
    let stands_out = others.conversions >= LEAST_OTHER_CONVERSIONS
        && own.metrics.conversions > others.conversions
        && 2.0 * own.metrics.cpa() <= others.cpa();
    stands_out && {
        let name = Phrase::new(keyword);
        name.words.len() == 1 && VOCABULARY.could_be_name(&name)
    }
}
