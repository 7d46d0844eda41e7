//! The target that each campaign's bidding aims at, from the campaign's own row or from those of its ad groups.

use hashbrown::HashMap;
use itertools::Itertools;

use super::Strategy;
use crate::benchmark::Target;
use crate::data::{Account, Entity, Row};
use dudufu_ads_model::table::{Kind, col};

/// A campaign's bid target.
#[derive(Clone, Copy)]
pub struct BidTarget<'a> {
    /// Where its ad groups differ, that of most of the spend.
    pub target: Target,
    /// A row that states it.
    pub row: Row<'a>,
    /// The easiest target among its ad groups, if that is another.
    pub easier: Option<Target>,
}

/// The bid target of each campaign that has one.
pub fn all<'a>(account: &Account<'a>) -> HashMap<&'a str, BidTarget<'a>> {
    let stated =
        |entity: &Entity<'a>| stated(entity, account.setups().of(entity.campaign()).strategy);
    let mut targets = HashMap::new();
    let ad_groups = account.enabled(Kind::AdGroups).unwrap_or_default();
    for (name, ad_groups) in ad_groups.into_iter().into_group_map_by(|it| it.campaign()) {
        let spend = ad_groups.iter().map(|it| (stated(it), it.metrics().cost));
        targets.extend(prevailing(&spend.collect_vec()).map(|target| (name, target)));
    }
    for campaign in account.entities(Kind::Campaigns).unwrap_or_default() {
        targets.extend(stated(campaign).map(|target| (campaign.campaign(), target)));
    }
    targets
}

/// An export keeps showing a target that the present strategy no longer uses.
fn stated<'a>(entity: &Entity<'a>, strategy: Strategy) -> Option<BidTarget<'a>> {
    let read = |column, target: fn(f64) -> Target| {
        let row = entity.row_with(column)?;
        let amount = row.number(column).filter(|&amount| amount > 0.0)?;
        Some(BidTarget {
            target: target(amount),
            row,
            easier: None,
        })
    };
    let roas = read(col::TARGET_ROAS, |percent| Target::Roas(percent / 100.0));
    let cpa = read(col::TARGET_CPA, Target::Cpa);
    match strategy {
        Strategy::Value => roas,
        Strategy::Conversions => cpa,
        Strategy::Unknown => roas.or(cpa),
        _ => None,
    }
}

/// Takes each ad group's target and cost. There is none unless ad groups with a target have most of the spend.
fn prevailing<'a>(ad_groups: &[(Option<BidTarget<'a>>, f64)]) -> Option<BidTarget<'a>> {
    let spend: f64 = ad_groups.iter().map(|(_, cost)| cost).sum();
    let mut targets: Vec<(BidTarget, f64)> = Vec::new();
    for &(stated, cost) in ad_groups.iter().filter(|(_, cost)| *cost > 0.0) {
        let Some(stated) = stated else { continue };
        match targets
            .iter_mut()
            .find(|(it, _)| it.target == stated.target)
        {
            Some((_, total)) => *total += cost,
            None => targets.push((stated, cost)),
        }
    }
    let covered: f64 = targets.iter().map(|(_, cost)| cost).sum();
    let &(main, _) = targets.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let all = targets.iter().map(|(it, _)| it.target);
    let easiest = all.fold(main.target, Target::or_easier);
    (2.0 * covered > spend).then_some(BidTarget {
        easier: (easiest != main.target).then_some(easiest),
        ..main
    })
}
