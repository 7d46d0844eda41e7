//! Which campaigns may be compared with each other.

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::{Account, Groups, Report, Row, group_by};
use crate::table::{Kind, col};

/// Campaigns that share a benchmark.
pub struct Peers<'a> {
    pub target: f64,
    pub campaigns: Groups<'a, &'a str>,
}

impl<'a> Account<'a> {
    /// The owner's target holds for all campaigns. An average holds within a type alone, since a conversion on Display
    /// is seldom what one on Search is. The type of the costliest campaign comes first.
    pub fn peers(&self, report: &Report<'a>) -> Vec<Peers<'a>> {
        let is_shared = self.owners(self.brief.target_cpa).is_some() || report.is_of(Kind::SearchTerms);
        let described = self.entities(Kind::Campaigns).unwrap_or_default().iter();
        let types: HashMap<&str, &str> = described.map(|it| (it.campaign(), it.text(col::CAMPAIGN_TYPE))).collect();
        let mut families = IndexMap::<&str, Groups<'a, &'a str>>::new();
        for (name, rows) in group_by(report.settled().iter(), Row::campaign) {
            let stated = [types.get(name).copied(), rows.rows.first().map(|row| row.text(col::CAMPAIGN_TYPE))];
            let family = stated.into_iter().flatten().find(|stated| !is_shared && !stated.is_empty());
            families.entry(family.unwrap_or("search")).or_default().insert(name, rows);
        }
        let peers = |campaigns: Groups<'a, &'a str>| Peers {
            target: self.target(report, campaigns.iter().map(|(&name, rows)| (name, rows.metrics))),
            campaigns,
        };
        families.into_values().map(peers).collect()
    }
}
