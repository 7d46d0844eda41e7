//! Bid strategies and their targets.

use dudufu_evidence::Decimal;
use itertools::Itertools;

use super::{Check, Outcome, SHOWN, check, listed, worded};
use crate::benchmark::Target;
use crate::budget::{Budgeted, MAX_STEP, STARVED, step};
use crate::data::Account;
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use crate::profile::{Origin, Recency, Trust};
use dudufu_ads_model::change::{Amount, CampaignAmount, Change, TargetRoas};
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "B3",
        "bidding",
        outranked,
        "Campaigns that mostly lose on rank",
        "主要因排名而错失展示的广告系列",
    ),
    check(
        "B5",
        "bidding",
        thin_target,
        "Bid targets with too few conversions",
        "转化太少却设了出价目标",
    ),
    check(
        "B6",
        "bidding",
        unsettled,
        "Bidding that is misconfigured or still learning",
        "配置有误或仍在学习的出价策略",
    ),
    check(
        "B7",
        "bidding",
        loose_target,
        "Bid targets looser than your own",
        "出价目标比你的目标更宽松",
    ),
];

const MIN_MONTHLY_CONVERSIONS: f64 = 15.0;

fn outranked<'a>(account: &Account<'a>) -> Outcome<'a> {
    let mut campaigns =
        account.enabled_with(Kind::Campaigns, col::LOST_TO_RANK, Needs::CAMPAIGN_COLUMNS)?;
    campaigns.retain(|campaign| {
        campaign.can_serve() && campaign.percent(col::LOST_TO_RANK) > Some(50.0)
    });
    let is_rank_alone = campaigns
        .iter()
        .all(|campaign| campaign.percent(col::LOST_TO_BUDGET) <= Some(STARVED));
    Ok(listed(account, &campaigns, 0.02, |finding| {
        finding
            .name("limit_lost", 50.0)
            .says(
                "Campaigns that lose more than {limit_lost}% of their searches on ad rank: {examples}. Better ads and pages would win more of them.",
                "因广告排名而错失超过 {limit_lost}% 展示的广告系列：{examples}。改进广告和落地页可以赢得更多展示。",
            )
            .says_if(is_rank_alone, "More budget will not help.", "增加预算无济于事。")
    }))
}

fn thin_target<'a>(account: &Account<'a>) -> Outcome<'a> {
    let mut campaigns =
        account.enabled_with(Kind::Campaigns, col::BID_STRATEGY, Needs::CAMPAIGN_COLUMNS)?;
    let months = account
        .measured(Kind::Campaigns)?
        .days()
        .ok_or(Needs::CAMPAIGN_COLUMNS)?
        / 30.4;
    campaigns.retain(|entity| {
        let Some(results) = account
            .campaigns()
            .get(entity.campaign())
            .map(|it| &it.results)
        else {
            return false;
        };
        let has_target = matches!(entity.text(col::BID_STRATEGY), "target_cpa" | "target_roas")
            || results.goal.bid_target.is_some();
        has_target
            && results.recency.speaks_of_today()
            && entity.text(col::BID_STRATEGY_NAME).is_empty()
            && entity.metrics().cost > 0.0
            && entity.metrics().conversions < MIN_MONTHLY_CONVERSIONS * months
    });
    Ok(listed(account, &campaigns, 0.05, |finding| {
        finding.placed(Place::Judgement).name("limit", MIN_MONTHLY_CONVERSIONS).says(
            "Campaigns that bid to a target with fewer than {limit} conversions a month: {examples}.{stake} With so little to learn from, results will swing; a portfolio strategy or merged campaigns would steady them.",
            "每月转化不足 {limit} 次却按目标出价的广告系列：{examples}。{stake}可供学习的数据太少，效果会有波动；使用组合出价策略或合并广告系列会更稳定。",
        )
    }))
}

fn unsettled<'a>(account: &Account<'a>) -> Outcome<'a> {
    let campaigns = account.enabled_with(Kind::Campaigns, col::BIDDING_STATUS, Needs::API)?;
    let with = |status| {
        campaigns
            .iter()
            .copied()
            .filter(|it| it.text(col::BIDDING_STATUS).starts_with(status))
            .collect_vec()
    };
    let broken = with("misconfigured");
    let broken = listed(account, &broken, 0.5, |finding| {
        finding
            .names(
                "statuses",
                broken
                    .iter()
                    .map(|campaign| worded(account, campaign.text(col::BIDDING_STATUS))),
            )
            .says(
                "Google reports the bidding of {examples} as “{statuses}”.{stake}",
                "Google 报告 {examples} 的出价状态为“{statuses}”。{stake}",
            )
            .action(
                "Repair the bid strategy of {examples}: it is “{statuses}”.",
                "修复 {examples} 的出价策略：当前状态为“{statuses}”。",
            )
    });
    let learning = listed(account, &with("learning"), 0.01, |finding| {
        finding.says(
            "The bidding of {examples} is still learning. Leave its budget and targets alone until that ends.",
            "{examples} 的出价策略仍在学习，结束之前请勿改动其预算和目标。",
        )
    });
    Ok(broken.into_iter().chain(learning).collect())
}

/// Bidding does what it is told, so a campaign that is told less than the owner wants keeps missing.
fn loose_target<'a>(account: &Account<'a>) -> Outcome<'a> {
    let knows_targets = [
        col::TARGET_CPA,
        col::TARGET_ROAS,
        col::AVERAGE_TARGET_CPA,
        col::AVERAGE_TARGET_ROAS,
    ]
    .iter()
    .any(|it| account.knows(Kind::Campaigns, it));
    require(knows_targets, Needs::CAMPAIGN_COLUMNS)?;
    account.measured(Kind::Campaigns)?;
    let finding = |budgeted: Budgeted<'_, 'a>| {
        let campaign = budgeted.campaign;
        let goal = campaign.results.goal;
        let (owners, origin) = goal.target?;
        let wanted = if origin == Origin::Bidding {
            goal.second?
        } else {
            owners
        };
        let own = goal
            .bid_target
            .or_else(|| average_target(budgeted, wanted))?;
        let metrics = campaign.rows.metrics;
        let is_looser =
            own.is_return() == wanted.is_return() && own != wanted && own.or_easier(wanted) == own;
        if !is_looser
            || wanted.earned(metrics) >= 0.9 * metrics.cost
            || campaign.results.trust != Trust::Trusted
            || campaign.results.doubt.is_some()
        {
            return None;
        }
        let finding = Finding::new(Place::Question)
            .name("campaign", campaign.name)
            .rows(&campaign.rows)
            .target(wanted);
        let change = if origin == Origin::Run && budgeted.deserves_less() {
            tightened(account, budgeted, wanted)
        } else {
            None
        };
        let finding = finding.stake(metrics.cost / 5.0).says(
            "{campaign} bids to a looser target than yours of {benchmark}, and brought {outcome}.",
            "{campaign} 的出价目标比你的目标（{benchmark}）更宽松，实际{outcome}。",
        );
        let is_surely_short = origin != Origin::Bidding
            && campaign.results.recency == Recency::Current
            && campaign
                .results
                .verdict
                .is_some_and(|it| it.tally.p_worse() < 0.01);
        Some(match change {
            None if goal.bid_target.is_none() && is_surely_short => finding
                .placed(Place::Proven)
                .proven(true)
                .stake(metrics.cost - wanted.earned(metrics))
                .action(
                    "Tighten the bid target of {campaign} toward {benchmark}: its average target was looser, and {cost} brought {outcome}.",
                    "将 {campaign} 的出价目标向{benchmark}收紧：其平均目标更宽松，花费 {cost}，{outcome}。",
                )
                .remedy_aside(
                    "The export lacks today's setting, so change it in Google Ads, in small steps a few weeks apart.",
                    "导出数据中没有当前设置，请在 Google Ads 中每隔几周小幅调整。",
                ),
            None => finding.says("Is that meant?", "这是有意的吗？"),
            Some(change) => finding
                .placed(Place::Fix)
                .says("Tighten it in steps, a few weeks apart.", "请每隔几周逐步收紧。")
                .action(
                    "Tighten the bid target of {campaign} toward {benchmark}: it aims lower, and brought {outcome}.",
                    "将 {campaign} 的出价目标向{benchmark}收紧：其目标更宽松，实际{outcome}。",
                )
                .changes([change]),
        })
    };
    Ok(Budgeted::all(account)
        .into_iter()
        .filter_map(finding)
        .take(SHOWN)
        .collect())
}

/// Words the action about a campaign that falls short of the target in its own bid strategy.
pub fn missed_aim(finding: Finding) -> Finding {
    finding
        .action(
            "Find out why {campaign} misses its bid target: {cost} brought {outcome}, against {benchmark}.",
            "查明 {campaign} 为何未达到出价目标：花费 {cost}，{outcome}，而目标为{benchmark}。",
        )
        .advice(
            "If the target has stood all this time, check the conversion tracking and the searches, and whether the target can be met.",
            "若该目标在此期间未曾改动，请检查转化跟踪和搜索字词，并确认目标是否可以达到。",
        )
}

/// What its bidding aimed at over the period, in the same terms as `wanted`.
fn average_target(budgeted: Budgeted, wanted: Target) -> Option<Target> {
    let stated = |column| budgeted.settings?.percent(column).filter(|&it| it > 0.0);
    match wanted {
        Target::Cpa(_) => stated(col::AVERAGE_TARGET_CPA).map(Target::Cpa),
        Target::Roas(_) => stated(col::AVERAGE_TARGET_ROAS).map(|it| Target::Roas(it / 100.0)),
    }
}

/// One step toward `wanted`. A portfolio's target serves other campaigns too, and is left alone.
fn tightened(account: &Account, budgeted: Budgeted, wanted: Target) -> Option<Change> {
    let settings = budgeted
        .settings
        .filter(|it| it.text(col::BID_STRATEGY_NAME).is_empty())?;
    let campaign = budgeted.campaign.name.to_owned();
    Some(match wanted {
        Target::Cpa(cpa) => {
            let before = settings.decimal(col::TARGET_CPA)?;
            let amount =
                step(account, before, -MAX_STEP).max(Decimal::try_from(cpa).ok()?.round_dp(2));
            let currency = account.currency_code();
            Change::SetTargetCpa(CampaignAmount {
                campaign,
                amount: Amount(amount),
                before: Some(Amount(before)),
                currency,
            })
        }
        Target::Roas(roas) => {
            let before = (settings.decimal(col::TARGET_ROAS)? / Decimal::ONE_HUNDRED).normalize();
            let stepped = before.saturating_mul(Decimal::new(100 + MAX_STEP, 2));
            let amount = stepped
                .min(Decimal::try_from(roas).ok()?)
                .round_dp(2)
                .normalize();
            Change::SetTargetRoas(TargetRoas {
                campaign,
                amount: Amount(amount),
                before: Some(Amount(before)),
            })
        }
    })
}
