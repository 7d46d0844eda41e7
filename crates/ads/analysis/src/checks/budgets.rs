//! Which campaigns deserve more budget, and which less.

use dudufu_text::Bilingual;
use itertools::Itertools;

use super::{Check, MAX_CHANGES, Outcome, SHOWN, bidding, check, is_worth_watching, top};
use crate::benchmark::{Tally, Target};
use crate::budget::{self, Budgeted, Move};
use crate::compare::Comparison;
use crate::data::{Account, Judged};
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use crate::pacing::Pace;
use crate::profile::{Campaign, CampaignType, Origin, Recency, Standing, Trust, Verdict};
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "B1",
        "bidding",
        starved,
        "Good campaigns held back by their budget",
        "受预算限制的优质广告系列",
    ),
    check(
        "B2",
        "bidding",
        failing,
        "Campaigns that miss their goal",
        "未达目标的广告系列",
    ),
    check(
        "B4",
        "bidding",
        off_pace,
        "A month's spend off its plan",
        "当月花费偏离计划",
    ),
];

/// Search terms and keywords leave out part of a campaign's spend, and that part may convert far better.
fn require_whole_spend(account: &Account) -> Result<(), Needs> {
    let report = account
        .report(Kind::Campaigns)
        .or_else(|needs| account.report(Kind::AdGroups).map_err(|_| needs))?;
    account.trust(report)?;
    require(report.has(col::CAMPAIGN), Needs::report(Kind::Campaigns))
}

/// Campaigns whose targets are of one kind, as one.
fn together<'a>(campaigns: &[&Campaign<'a>]) -> Option<Judged<'a>> {
    let verdicts = campaigns
        .iter()
        .filter_map(|it| it.results.verdict)
        .collect_vec();
    let tally: Tally = verdicts.iter().map(|verdict| verdict.tally).sum();
    let value_due = verdicts.iter().map(|verdict| match verdict.target {
        Target::Roas(roas) => roas * verdict.tally.metrics.cost,
        Target::Cpa(_) => 0.0,
    });
    let target = match verdicts.first()?.target {
        Target::Roas(_) => Target::Roas(value_due.sum::<f64>() / tally.metrics.cost),
        Target::Cpa(_) => Target::Cpa(tally.metrics.cost / tally.due),
    };
    Some(Judged {
        rows: campaigns.iter().flat_map(|it| it.rows.iter()).collect(),
        tally,
        target,
        peers: None,
    })
}

/// What one sentence can say: the weightiest campaign, and those that are judged by the same measure.
fn alike<'e, 'a>(moves: &[Move<'e, 'a>]) -> Vec<&'e Campaign<'a>> {
    let by_value = |it: &Campaign| it.results.verdict.map(|verdict| verdict.target.is_return());
    let first = moves.first().and_then(|it| by_value(it.campaign));
    moves
        .iter()
        .map(|it| it.campaign)
        .filter(|it| by_value(it) == first)
        .collect()
}

/// A sentence for all the moves, which ranks by the spend that they shift. Its wording is still to add.
fn summary<'a>(moves: &[Move<'_, 'a>], place: Place) -> Option<Finding<'a>> {
    let campaigns = alike(moves);
    let judged = together(&campaigns)?;
    let has_targets = campaigns.iter().all(|it| it.results.goal.target.is_some());
    let finding = Finding::new(if has_targets || place == Place::Win {
        place
    } else {
        Place::Judgement
    })
    .names("campaigns", campaigns.iter().map(|it| it.name))
    .rows(&judged.rows)
    .target(judged.target)
    .p_value(judged.tally.p_worse().min(judged.tally.p_better()))
    .proven(has_targets)
    .sums_up();
    Some(budget::summed(finding, moves))
}

fn row<'a>(account: &Account<'a>, planned: Move<'_, 'a>, place: Place) -> Finding<'a> {
    let has_target = planned.campaign.results.goal.target.is_some();
    let row = planned.row(
        account,
        if has_target || place == Place::Win {
            place
        } else {
            Place::Judgement
        },
    );
    let row = row
        .proven(has_target)
        .cell("Held to", "对比标准", "{yardstick}");
    match planned.campaign.results.verdict {
        Some(verdict) => row.target(verdict.target),
        None => row,
    }
}

fn starved<'a>(account: &Account<'a>) -> Outcome<'a> {
    let has_signs = [col::LOST_TO_BUDGET, col::BUDGET]
        .iter()
        .any(|column| account.knows(Kind::Campaigns, column));
    require(has_signs, Needs::CAMPAIGN_COLUMNS)?;
    account.measured(Kind::Campaigns)?;
    let held_back = Budgeted::all(account)
        .into_iter()
        .filter(|it| it.is_starved());
    let held_back = held_back
        .map(|it| {
            (
                it,
                if it.deserves_more() {
                    it.raise(account)
                } else {
                    None
                },
            )
        })
        .collect_vec();
    let moves = held_back
        .iter()
        .filter_map(|(_, planned)| *planned)
        .take(MAX_CHANGES)
        .collect_vec();
    let gain = |it: &Move| {
        it.campaign
            .results
            .verdict
            .map_or(0.0, |it| -it.tally.waste().max(-it.tally.metrics.cost))
    };
    let has_targets = moves
        .iter()
        .all(|it| it.campaign.results.goal.target.is_some());
    let is_mixed = alike(&moves).len() < moves.len();
    let summary = summary(&moves, Place::Win).map(|finding| {
        finding
            .stake(moves.iter().map(gain).sum::<f64>() / 2.0)
            .says(
                "{campaigns} brought {outcome}, against {yardstick}, and ran out of budget.",
                "{campaigns} {outcome}，而{yardstick}，且预算不足。",
            )
            .action(
                "Consider raising the daily budget of {examples} from {budget} to {proposed}.",
                "可考虑将 {examples} 的每日预算从 {budget} 提高到 {proposed}。",
            )
            .action_if(
                has_targets,
                "Raise the daily budget of {examples} from {budget} to {proposed}.",
                "将 {examples} 的每日预算从 {budget} 提高到 {proposed}。",
            )
            .action_if(
                has_targets && moves.len() > 1,
                "Raise the daily budgets of {examples} from {budget} to {proposed} in all.",
                "将 {examples} 的每日预算合计从 {budget} 提高到 {proposed}。",
            )
            .action_if(
                !has_targets && moves.len() > 1,
                "Consider raising the daily budgets of {examples} from {budget} to {proposed} in all.",
                "可考虑将 {examples} 的每日预算合计从 {budget} 提高到 {proposed}。",
            )
                        .then_if(is_mixed, "Take {campaigns}.", "以 {campaigns} 为例。")
            .then_if(
                has_targets,
                "The budget ran out, and {cost} brought {outcome}, against a target of {benchmark}.",
                "预算不足，而 {cost} 的花费{outcome}，目标为{benchmark}。",
            )
            .then_if(
                !has_targets,
                "The budget ran out, and {cost} brought {outcome}, which pays at most margins.",
                "预算不足，而 {cost} 的花费{outcome}，在多数利润率下都有盈利。",
            )
    });
    let rows = moves
        .iter()
        .map(|&it| row(account, it, Place::Win).under("Budgets to raise", "建议提高的预算"));
    let unplanned = held_back.iter().filter(|(_, planned)| planned.is_none());
    let others = unplanned
        .filter_map(|&(it, _)| held_back_without_change(account, it))
        .take(SHOWN);
    Ok(rows.chain(summary).chain(others).collect())
}

/// A campaign that runs out of budget, where only the owner can say whether it should have more.
fn held_back_without_change<'a>(
    account: &Account<'a>,
    budgeted: Budgeted<'_, 'a>,
) -> Option<Finding<'a>> {
    let campaign = budgeted.campaign;
    let results = &campaign.results;
    let is_known = results.trust == Trust::Trusted
        && results.doubt.is_none()
        && (campaign.incidents.is_empty() || campaign.has_improved())
        && !campaign.may_have_stopped
        && results.recency.speaks_of_today();
    if !is_known
        || campaign.rows.metrics.conversions < super::MIN_CONVERSIONS
        || results.is_over_plan
    {
        return None;
    }
    let lost = budgeted.lost();
    let costs_at_most = |times_the_average: f64| match campaign.standing() {
        Some(standing) => standing >= Standing::Meets,
        // An install is always cheaper than a lead.
        None if campaign.setup.campaign_type == CampaignType::App => false,
        None => account.overall().is_ok_and(|all| {
            campaign.rows.metrics.cpa() <= times_the_average * all.all.metrics.cpa()
        }),
    };
    let finding = Finding::new(Place::Question)
        .name("campaign", campaign.name)
        .rows(&campaign.rows)
        .percent("lost", lost.unwrap_or(f64::NAN))
        .stake(campaign.rows.metrics.cost / 20.0)
        .says(
            "{campaign} brought {outcome}, and runs out of budget.",
            "{campaign} {outcome}，且预算不足。",
        )
        .says_if(
            lost.is_some(),
            "That makes it miss {lost}% of its searches.",
            "它因此错失了 {lost}% 的展示。",
        );
    let finding = match budgeted.settings {
        Some(settings) => finding.mean_of("lost", settings, col::LOST_TO_BUDGET),
        None => finding,
    };
    match campaign.standing() {
        Some(Standing::Beats) if budgeted.amount().is_none() => Some(
            finding
                .placed(Place::Win)
                .action(
                    "Give {campaign} more budget: it brought {outcome}, which beats its goal, and runs out.",
                    "为 {campaign} 增加预算：它{outcome}，优于目标，且预算不足。",
                )
                .remedy_aside(
                    "Its budget is shared or is not in the export, so raise it in Google Ads.",
                    "其预算为共享预算或不在导出数据中，请在 Google Ads 中提高。",
                ),
        ),
        _ if results.goal.target.is_none() && costs_at_most(1.25) => Some(
            finding
                .says(
                    "Do you want more at that price?",
                    "你希望以这样的成本获得更多吗？",
                )
                .aside(
                    "Give it a target, and the plan will raise its budget if it beats that.",
                    "给出目标后，若它优于目标，计划会提高其预算。",
                )
                .action_if(
                    costs_at_most(1.01),
                    "Decide whether {campaign} should have more budget: it brought {outcome}, and runs out.",
                    "请决定是否为 {campaign} 增加预算：它{outcome}，且预算不足。",
                )
                .by_hand("With no target set, only you know whether that pays.", "尚未设定目标，是否划算只有你知道。"),
        ),
        _ => None,
    }
}

fn failing<'a>(account: &Account<'a>) -> Outcome<'a> {
    require_whole_spend(account)?;
    let all = Budgeted::all(account);
    let judged = all
        .iter()
        .filter(|it| it.campaign.results.recency != Recency::Lifetime);
    let comparison = Comparison::new(
        judged
            .clone()
            .filter_map(|it| Some(it.campaign.results.verdict?.tally)),
    );
    // A month that is over its plan has its own cuts, which start with these campaigns.
    let is_paced =
        Pace::new(account).is_ok_and(|pace| pace.is_over_plan() && pace.has_moves(account));
    let planned = judged
        .map(|&it| {
            (
                it,
                if it.deserves_less() && !is_paced {
                    it.cut(account)
                } else {
                    None
                },
            )
        })
        .collect_vec();
    let moves = planned
        .iter()
        .filter_map(|(_, planned)| *planned)
        .take(MAX_CHANGES)
        .collect_vec();
    let waste = |it: &Move| {
        it.campaign
            .results
            .verdict
            .map_or(0.0, |verdict| verdict.tally.waste())
    };
    let has_targets = moves
        .iter()
        .all(|it| it.campaign.results.goal.target.is_some());
    let is_mixed = alike(&moves).len() < moves.len();
    let summary = summary(&moves, Place::Proven).map(|finding| {
        finding
            .stake(moves.iter().map(waste).sum())
            .says(
                "{campaigns} took {cost} for {outcome}, against {yardstick}. A lower budget limits the loss while you mend the searches, ads or pages.",
                "{campaigns} 花费 {cost}，{outcome}，而{yardstick}。降低预算可以在改进搜索、广告或落地页期间限制损失。",
            )
            .action(
                "Consider cutting the daily budget of {examples} from {budget} to {proposed}.",
                "可考虑将 {examples} 的每日预算从 {budget} 降至 {proposed}。",
            )
            .action_if(
                has_targets,
                "Cut the daily budget of {examples} from {budget} to {proposed}.",
                "将 {examples} 的每日预算从 {budget} 降至 {proposed}。",
            )
            .action_if(
                has_targets && moves.len() > 1,
                "Cut the daily budgets of {examples} from {budget} to {proposed} in all.",
                "将 {examples} 的每日预算合计从 {budget} 降至 {proposed}。",
            )
            .action_if(
                !has_targets && moves.len() > 1,
                "Consider cutting the daily budgets of {examples} from {budget} to {proposed} in all.",
                "可考虑将 {examples} 的每日预算合计从 {budget} 降至 {proposed}。",
            )
                        .then_if(is_mixed, "Take {campaigns}.", "以 {campaigns} 为例。")
            .then_if(
                has_targets,
                "{cost} of spend brought {outcome}, against a target of {benchmark}.",
                "{cost} 的花费{outcome}，而目标为{benchmark}。",
            )
            .then_if(
                !has_targets,
                "{cost} of spend brought {outcome}, which loses money at most margins.",
                "{cost} 的花费{outcome}，在多数利润率下都会亏损。",
            )
    });
    let rows = moves
        .iter()
        .map(|&it| row(account, it, Place::Proven).under("Budgets to cut", "建议降低的预算"));
    let unplanned = planned.iter().filter(|(_, planned)| planned.is_none());
    let others =
        unplanned.filter_map(|&(it, _)| failing_without_change(account, it, comparison, is_paced));
    let others = with_fellows(top(others, SHOWN, |it| it.stake));
    Ok(rows.chain(summary).chain(others).collect())
}

/// Only one of these findings can be among the first actions, so each names the campaigns of the others.
fn with_fellows(findings: Vec<Finding>) -> Vec<Finding> {
    let actions = findings.iter().filter(|it| !it.action.is_empty());
    let names = actions.map(|it| it.subject().to_owned()).collect_vec();
    let named = findings.into_iter().map(|finding| {
        let others = names.iter().filter(|name| *name != finding.subject());
        let others = others.collect_vec();
        let has_fellows = !finding.action.is_empty() && !others.is_empty();
        finding.names("others", others).then_if(
            has_fellows,
            "Also falling short: {others}.",
            "同样未达目标的还有 {others}。",
        )
    });
    named.collect()
}

fn failing_without_change<'a>(
    account: &Account<'a>,
    budgeted: Budgeted<'_, 'a>,
    comparison: Comparison,
    is_paced: bool,
) -> Option<Finding<'a>> {
    let campaign = budgeted.campaign;
    let judged = together(&[campaign])?;
    // It is too near its target for a cut, but on a large spend even that gap is real money.
    let is_short = campaign.results.goal.target.is_some()
        && campaign.results.verdict.is_some_and(|it| !it.is_overruled)
        && campaign.results.goal.second.is_none()
        && judged.tally.costs_over(1.1)
        && judged.tally.p_worse() < 0.01;
    if !budgeted.deserves_less() && !is_short && !misses_aim_but_pays(campaign) {
        let is_watched = campaign.standing() == Some(Standing::Trails)
            && is_worth_watching(account, judged.tally);
        let what = Bilingual::new("Campaign {subject}", "广告系列 {subject}");
        return is_watched.then(|| Finding::watch(what, campaign.name, &judged, comparison));
    }
    let has_target = campaign.results.goal.target.is_some();
    let is_open = !is_paced && !budgeted.is_cut_settled(account);
    let place = if has_target {
        Place::Proven
    } else {
        Place::Judgement
    };
    let finding = Finding::new(place)
        .name("campaign", campaign.name)
        .compared(&judged, comparison)
        .says(
            "{campaign} took {cost} for {outcome}, against {yardstick}.",
            "{campaign} 花费 {cost}，{outcome}，而{yardstick}。",
        )
        .action_if(
            is_open,
            "Consider spending less on {campaign}: {cost} for {outcome}, against {yardstick}.",
            "可考虑减少 {campaign} 的花费：花费 {cost}，{outcome}，而{yardstick}。",
        )
        .action_if(
            is_open && !has_target,
            "Consider spending less on {campaign}: {cost} for {outcome}, which loses money at most margins.",
            "可考虑减少 {campaign} 的花费：花费 {cost}，{outcome}，在多数利润率下都会亏损。",
        );
    // Its bidding aims at that target already, and the target may be newer than most of these results.
    let is_own_aim = matches!(campaign.results.goal.target, Some((_, Origin::Bidding)));
    if is_own_aim && is_open {
        return Some(bidding::missed_aim(finding));
    }
    Some(match budgeted.amount() {
        _ if !campaign.results.recency.speaks_of_today() => finding.by_hand(
            "These figures are old or undated, so check the last few months before you change its budget.",
            "这些数据已过时或未注明日期，调整预算前请先查看最近几个月的表现。",
        ),
        None => finding.by_hand(
            "Its budget is shared or is not in the export, so lower it in Google Ads.",
            "其预算为共享预算或不在导出数据中，请在 Google Ads 中降低。",
        ),
        Some(_) => finding.advice(
            "Do that with lower bids or a stricter bid target in Google Ads, rather than with its budget.",
            "请在 Google Ads 中通过降低出价或收紧出价目标来实现，而不是调整预算。",
        ),
    })
}

/// Whether its conversions cost far more than its bidding aims at, though its return rules out a cut.
fn misses_aim_but_pays(campaign: &Campaign) -> bool {
    let results = &campaign.results;
    let is_far_off = |it: Verdict| it.tally.is_weak() && it.tally.p_worse() < 0.01;
    matches!(results.goal.target, Some((Target::Cpa(_), Origin::Bidding)))
        && campaign.sells
        && results.goal.second.is_none()
        && !matches!(results.recency, Recency::Fresh | Recency::Lifetime)
        && results.verdict.is_some_and(is_far_off)
        && campaign.incidents.is_empty()
        && !campaign.may_have_stopped
}

fn off_pace<'a>(account: &Account<'a>) -> Outcome<'a> {
    let pace = Pace::new(account)?;
    Ok(match pace.is_off() {
        true if pace.is_over_plan() => pace.findings(account, Place::Fix),
        // The campaigns that deserve more get it from the check for starved budgets.
        true => vec![pace.outlook(Place::Fix)],
        false => Vec::new(),
    })
}
