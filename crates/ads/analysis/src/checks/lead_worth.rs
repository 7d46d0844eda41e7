//! Campaigns whose leads cost more than the others', where nobody has said what a lead is worth.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::fruitless::{self, LARGE_SHARE, MANY_CLICKS};
use super::{Check, Outcome, SHOWN, check, is_material, top};
use crate::benchmark::{Benchmark, Tally, Target};
use crate::data::{Account, Entity, Metrics};
use crate::finding::{Finding, Place, TARGET};
use crate::needs::{Needs, require};
use crate::profile::{Campaign, Measure, Recency, Standing};
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[check(
    "B8",
    "bidding",
    unpriced,
    "Dear campaigns with no target to judge by",
    "成本偏高却没有目标可供评判的广告系列",
)];

/// Leads differ in worth, so with no target a dearer campaign is a question for the owner and never a cut.
fn unpriced<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.overall()?;
    account.trust(report)?;
    if !report.has(col::CAMPAIGN) && report.has(col::CAMPAIGN_TYPE) {
        return Ok(fruitless::losing_types(account, report));
    }
    require(report.has(col::CAMPAIGN), Needs::report(Kind::Campaigns))?;
    // A total of all time holds campaigns that ended long ago, so only a stated status shows that one runs.
    let described = account.entities(Kind::Campaigns).unwrap_or_default().iter();
    let enabled = described.filter(|it| it.text(col::CAMPAIGN_STATUS) == "enabled");
    let enabled: HashSet<&str> = enabled.map(Entity::campaign).collect();
    let is_counted = |it: &&Campaign| {
        it.results.trust.counts_hold()
            && it.results.goal.measure != Measure::Reach
            && (it.results.recency != Recency::Lifetime || enabled.contains(it.name))
    };
    let counted = account.campaigns().undoubted().filter(is_counted);
    let counted = counted
        .filter_map(|it| Some((it, report.campaigns().get(it.name)?)))
        .collect_vec();
    let family = |it: &Campaign| {
        let campaign_type = it.setup.campaign_type;
        let campaign_type = (!campaign_type.is_search()).then_some(campaign_type);
        // Searches for rivals cost more in any account.
        let is_for_rivals = VOCABULARY.is_about_rivals(it.name);
        (campaign_type, it.results.goal.measure, is_for_rivals)
    };
    let mut families = HashMap::<_, Metrics>::new();
    for (campaign, rows) in &counted {
        *families.entry(family(campaign)).or_default() += rows.metrics;
    }
    let mut dear = Vec::new();
    let mut barren = Vec::new();
    for &(campaign, rows) in &counted {
        // One that misses a target or a return is the budget check's.
        let is_judged =
            campaign.results.goal.target.is_some() || campaign.standing() == Some(Standing::Misses);
        if is_judged || !is_material(account, rows.metrics.cost) {
            continue;
        }
        let others = families.get(&family(campaign)).copied().unwrap_or_default() - rows.metrics;
        let has_others = others.conversions >= super::MIN_CONVERSIONS;
        let tally = has_others.then(|| {
            Benchmark::new(Target::Cpa(others.cpa()), rows.metrics, others).tally(rows.metrics)
        });
        let shortfall = tally.filter(|it| it.is_weak() && it.p_worse() <= 0.01);
        if !rows.metrics.converts() {
            // The rows leave out the latest days, which may have a conversion.
            if campaign.metrics.converts() {
                continue;
            }
            let is_large = rows.metrics.cost >= LARGE_SHARE * account.spend()
                && rows.metrics.clicks >= MANY_CLICKS;
            let is_dear = !has_others && rows.metrics.cost > 3.0 * report.all.metrics.cpa();
            if shortfall.is_some() || is_large || is_dear {
                barren.push((campaign, rows));
            }
        } else if let Some(tally) = shortfall
            && campaign.results.goal.measure == Measure::Conversions
            && campaign.results.recency != Recency::Lifetime
            && !campaign.has_improved()
        {
            dear.push((campaign, rows, others, tally));
        }
    }
    // Each finding cites the rows of all the other campaigns, so only those that can be shown are made.
    let dearest = top(dear, SHOWN, |(.., tally)| tally.waste());
    let mut findings = Vec::new();
    for (campaign, rows, others, tally) in dearest {
        let similar = counted
            .iter()
            .filter(|(it, _)| family(it) == family(campaign) && it.name != campaign.name);
        let spending = similar.clone().filter(|(_, rows)| rows.metrics.cost > 0.0);
        let finding = Finding::new(Place::Question)
            .name("campaign", campaign.name)
            .names("others", spending.map(|(it, _)| it.name))
            .rows(rows)
            .behind(
                "peers_",
                similar.flat_map(|(_, rows)| rows.iter()).collect(),
            );
        findings.push(dearer(finding, others, tally));
    }
    findings.extend(fruitless::barren(account, &counted, &barren));
    findings.extend(fruitless::unproven_losses(account, report));
    Ok(top(findings, SHOWN, |finding| finding.stake))
}

fn dearer<'a>(finding: Finding<'a>, others: Metrics, tally: Tally) -> Finding<'a> {
    finding
        .target(Target::Cpa(others.cpa()))
        .formula(TARGET, "peers_cost / peers_conversions")
        .stake(tally.waste() / 2.0)
        .says(
            "What is a conversion from {campaign} worth to you? It took {cost} for {outcome}, while similar campaigns pay {target}. That is fine if its customers are worth more.",
            "{campaign} 的每次转化对你值多少？它花费 {cost}，{outcome}，而同类广告系列为 {target}。若它的客户更有价值，这并无不妥。",
        )
        .aside(
            "Give it a target or a value under campaign_targets in the project registry, and the next audit will judge its budget.",
            "请在项目登记表的 campaign_targets 下为其填写目标或价值，下次审计即可评判其预算。",
        )
        .action(
            "Say what a conversion from {campaign} is worth: it costs {cpa}, against {target} in {others}.",
            "请说明 {campaign} 的每次转化值多少：其成本为 {cpa}，而 {others} 为 {target}。",
        )
        .action_is_aside()
        .by_hand(
            "A dearer lead may be worth more, so its budget is left alone until you do.",
            "更贵的线索可能也更有价值，因此在你答复前不调整其预算。",
        )
}
