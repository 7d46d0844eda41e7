//! Ad groups that do worse than the rest of their campaign.

use dudufu_text::Bilingual;
use hashbrown::HashSet;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{Check, Outcome, check, is_material, remedy, top};
use crate::benchmark::Tally;
use crate::compare::Comparison;
use crate::data::{Account, Group, Peers};
use crate::finding::{Finding, Place};
use crate::needs::Needs;

pub const CHECKS: &[Check] = &[check(
    "G1",
    "structure",
    weak_ad_groups,
    "Ad groups that cost too much",
    "成本过高的广告组",
)];

/// Each campaign's ad group of one name.
type Namesakes<'g, 'a> = Vec<(&'a str, &'g Group<'a>)>;

fn compared<'a>(account: &Account<'a>) -> Result<(Peers<'a>, Comparison), Needs> {
    let peers = account.peers(account.ad_group_report()?)?;
    let comparison = Comparison::new(account.ad_groups()?.values().map(|rows| peers.tally(rows)));
    Ok((peers, comparison))
}

/// The ad groups that are far worse than their benchmark, beyond chance.
pub fn proven_worse<'a>(account: &Account<'a>) -> HashSet<(&'a str, &'a str)> {
    let Ok((peers, comparison)) = compared(account) else {
        return HashSet::new();
    };
    let is_worse = |tally: Tally| tally.is_weak() && comparison.is_worse(tally);
    let groups = account.ad_groups().into_iter().flatten();
    groups
        .filter(|(_, rows)| is_worse(peers.tally(rows)))
        .map(|(&place, _)| place)
        .collect()
}

fn weak_ad_groups<'a>(account: &Account<'a>) -> Outcome<'a> {
    let (peers, comparison) = compared(account)?;
    let serves = |campaign| {
        account
            .campaigns()
            .get(campaign)
            .is_some_and(|it| it.present.serves())
    };
    let mut names = IndexMap::<&str, Namesakes>::new();
    for (&(campaign, name), rows) in account.ad_groups()? {
        if !name.is_empty() && serves(campaign) && !account.paused().holds((campaign, name)) {
            names.entry(name).or_default().push((campaign, rows));
        }
    }
    let split = names.into_iter().map(|(name, namesakes)| {
        let is_weak = |(_, rows): &(_, &Group)| peers.tally(rows).is_weak();
        let (weak, rest): (Namesakes, Namesakes) = namesakes.into_iter().partition(is_weak);
        let waste = weak
            .iter()
            .map(|(_, rows)| peers.tally(rows))
            .sum::<Tally>()
            .waste();
        (name, waste, weak, rest)
    });
    let worst = top(
        split.filter(|(_, waste, ..)| is_material(account, *waste)),
        3,
        |(_, waste, ..)| *waste,
    );
    // The weak namesakes are picked by their results, so together they prove nothing: only one that fails alone does.
    let finding = |(name, _, weak, rest): (&str, f64, Namesakes<'_, 'a>, Namesakes<'_, 'a>)| {
        let proven = weak
            .iter()
            .copied()
            .filter(|(_, rows)| comparison.is_costly(peers.tally(rows)))
            .collect_vec();
        let shown = if proven.is_empty() { &weak } else { &proven };
        let judged = peers.weigh(shown.iter().flat_map(|(_, rows)| rows.iter()));
        let campaigns = shown.iter().map(|&(campaign, _)| account.name_of(campaign));
        if proven.is_empty() {
            let what = Bilingual::new(
                "Ad group “{subject}” in {campaigns}",
                "{campaigns} 中的广告组“{subject}”",
            );
            return Finding::watch(what, name, &judged, comparison).names("campaigns", campaigns);
        }
        let rest_rows: Group = rest.iter().flat_map(|(_, rows)| rows.iter()).collect();
        Finding::new(Place::Proven)
            .name("ad_group", name)
            .names("campaigns", campaigns)
            .names("others", rest.iter().map(|&(campaign, _)| campaign))
            .rows_as("rest_", &rest_rows)
            .compared(&judged, comparison)
            .says(
                "Ad group “{ad_group}” in {campaigns} took {spent} for {outcome}, against {yardstick}.",
                "{campaigns} 中的广告组“{ad_group}”花费 {spent}，{outcome}，而{yardstick}。",
            )
            .says_if(
                rest_rows.metrics.converts(),
                "In {others} the same ad group brought {rest_outcome}.",
                "{others} 中的同名广告组{rest_outcome}。",
            )
            .action(
                "Look into ad group “{ad_group}” in {campaigns}: {cost} for {outcome}, against {yardstick}.",
                "请检查 {campaigns} 中的广告组“{ad_group}”：花费 {cost}，{outcome}，而{yardstick}。",
            )
            .remedy(remedy::for_ad_group(account, &judged.rows))
    };
    Ok(worst.into_iter().map(finding).collect())
}
