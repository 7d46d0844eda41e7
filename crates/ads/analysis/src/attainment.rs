//! How the account as a whole does against its target, and what to do where no single campaign is shown at fault.

use hashbrown::HashSet;
use itertools::Itertools;

use super::benchmark::{Benchmark, Tally, Target};
use super::checks::top;
use super::data::{Account, Group, Report};
use super::finding::{Finding, Place};
use super::listed_share;
use super::profile::{CHANCE, Campaign, Recency, Standing, Trust, window};
use dudufu_ads_model::table::{Kind, col};

/// A result this close to its target is on it.
const ON_TARGET: f64 = 0.02;

/// The account needs attention when it costs this many times what it earned.
const SHORT: f64 = 1.2;

/// A Search campaign is probably for the brand, whatever its name, when it does this many times better than is typical
/// on this many conversions.
const TIMES_TYPICAL: f64 = 5.0;
const LEAST_CONVERSIONS: f64 = 30.0;

/// A trusted campaign that has a target, with its rows.
#[derive(Clone, Copy)]
struct Held<'r, 'a> {
    campaign: &'r Campaign<'a>,
    rows: &'r Group<'a>,
    target: Target,
}

impl Held<'_, '_> {
    fn earned(&self) -> f64 {
        self.target.earned(self.rows.metrics)
    }

    fn ratio(&self) -> f64 {
        self.earned() / self.rows.metrics.cost
    }

    /// The conversions, or the conversion value, that its cost should have brought.
    fn due(&self) -> f64 {
        match self.target {
            Target::Cpa(cpa) => self.rows.metrics.cost / cpa,
            Target::Roas(roas) => self.rows.metrics.cost * roas,
        }
    }
}

/// Splits off the campaigns whose results would hide that most of the spend misses.
fn split_outliers<'r, 'a>(held: Vec<Held<'r, 'a>>) -> (Vec<Held<'r, 'a>>, Vec<Held<'r, 'a>>) {
    let mut half = held.iter().map(|it| it.rows.metrics.cost).sum::<f64>() / 2.0;
    let mut ranked = held
        .iter()
        .sorted_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    let median = ranked.find(|it| {
        half -= it.rows.metrics.cost;
        half < 0.0
    });
    let typical = median.map_or(1.0, Held::ratio);
    held.into_iter().partition(|it| {
        typical < 1.0
            && it.ratio() > (TIMES_TYPICAL * typical).max(2.0)
            && it.rows.metrics.conversions >= LEAST_CONVERSIONS
            && it.campaign.setup.campaign_type.is_search()
    })
}

/// The trusted campaigns that have a target of one kind, together.
pub fn against_target<'a>(
    account: &Account<'a>,
    report: &Report<'a>,
    by_value: bool,
) -> Option<Finding<'a>> {
    // Years of good results would hide that the account misses its target now.
    let latest = window(report).filter(|_| report.is_of(Kind::Campaigns) && report.is_dated());
    let held = report.campaigns().iter().filter_map(|(name, rows)| {
        let campaign = account.campaigns().get(name)?;
        let rows = if latest.is_some() {
            &campaign.rows
        } else {
            rows
        };
        let target = campaign.results.goal.target()?;
        let counts = target.is_return() == by_value
            && campaign.results.trust == Trust::Trusted
            && rows.metrics.cost > 0.0;
        counts.then_some(Held {
            campaign,
            rows,
            target,
        })
    });
    let (outliers, held) = split_outliers(held.collect());
    if held.is_empty() || (by_value && !report.has(col::CONVERSION_VALUE)) {
        return None;
    }
    let cost: f64 = held.iter().map(|it| it.rows.metrics.cost).sum();
    let due: f64 = held.iter().map(Held::due).sum();
    let target = if by_value {
        Target::Roas(due / cost)
    } else {
        Target::Cpa(cost / due)
    };
    let is_all = cost >= 0.995 * report.settled().metrics.cost;
    let is_one_target = held.iter().map(|it| it.target).all_equal();
    let named: HashSet<&str> = held
        .iter()
        .chain(&outliers)
        .map(|it| it.campaign.name)
        .collect();
    let spending = report
        .campaigns()
        .iter()
        .filter(|(_, rows)| rows.metrics.cost > 0.0);
    let unheld = spending
        .map(|(&name, _)| name)
        .filter(|name| !name.is_empty() && !named.contains(name));
    let unheld = unheld.collect_vec();
    let is_terms = report.is_of(Kind::SearchTerms);
    // The searches that Google hides may do far better or worse than those that it lists.
    let stated =
        (is_terms && is_all && is_one_target).then(|| listed_share::stated(account, report));
    let stated = stated
        .flatten()
        .filter(|it| it.metrics.cost > 1.01 * cost && target.earned(it.metrics) > 0.0);
    let is_stated = stated.is_some();
    let rows = stated.unwrap_or_else(|| held.iter().flat_map(|it| it.rows.iter()).collect());
    let tally = Benchmark::new(target, rows.metrics, rows.metrics).tally(rows.metrics);
    let gap = if by_value {
        1.0 - tally.ratio()
    } else {
        1.0 / tally.ratio() - 1.0
    };
    let is_behind = gap > ON_TARGET && gap.is_finite();
    let finding = Finding::new(Place::Glance)
        .rows(&rows)
        .target(target)
        .percent("gap", 100.0 * gap.abs())
        .formula(
            "gap",
            match by_value {
                true => "abs(roas / target_return - 1) * 100",
                false => "abs(cpa / target - 1) * 100",
            },
        )
        .name("since", latest.map(|it| it.start.to_string()).unwrap_or_default())
        .says_if(latest.is_some(), "This is about the time since {since}.", "以下就 {since} 以来的时段而言。")
        .says_if(
            is_terms && !is_stated,
            "This is about the listed search terms alone.",
            "以下仅就已列出的搜索字词而言。",
        )
        .aside_if(
            is_stated,
            "This is about the report's own total, which includes the searches that it does not list.",
            "以下就报告自身的总计而言，其中包含未列出的搜索。",
        )
        .says_if(
            is_all,
            "{cost} of spend brought {outcome}.",
            "花费 {cost}，{outcome}。",
        )
        .says_if(
            !is_all,
            "The campaigns that can be held to a target spent {cost} and brought {outcome}.",
            "可按目标评判的广告系列花费 {cost}，{outcome}。",
        )
        .names("others", &unheld)
        .says_if(!is_all && !unheld.is_empty(), "That leaves out {others}.", "其中不含 {others}。")
        .says_if(
            is_one_target,
            "Your target is {benchmark}.",
            "你的目标是{benchmark}。",
        )
        .says_if(
            !is_one_target,
            "Their targets average {benchmark}.",
            "其目标平均为{benchmark}。",
        )
        .says_if(
            gap.abs() <= ON_TARGET,
            "That is on target.",
            "这与目标相符。",
        )
        .says_if(
            gap < -ON_TARGET,
            "That is {gap}% better than the target.",
            "这比目标好 {gap}%。",
        )
        .says_if(
            is_behind && by_value,
            "That is {gap}% short of the target.",
            "这比目标低 {gap}%。",
        )
        .says_if(
            is_behind && !by_value,
            "That is {gap}% over the target.",
            "这比目标高 {gap}%。",
        )
        .names("campaigns", outliers.iter().map(|it| it.campaign.name))
        .says_if(
            !outliers.is_empty(),
            "It leaves out {campaigns}, where results are several times better, as those of a brand campaign are.",
            "其中不含 {campaigns}：其效果好出数倍，与品牌广告系列相似。",
        );
    let is_live = Recency::of(report) != Recency::Lifetime
        && held.iter().any(|it| it.campaign.present.serves());
    if is_live && tally.costs_over(SHORT) {
        return Some(with_action(finding, &held, tally, is_all));
    }
    Some(finding)
}

/// With a Campaigns report, the budget checks say which campaigns are at fault.
fn with_action<'a>(
    finding: Finding<'a>,
    held: &[Held<'_, 'a>],
    tally: Tally,
    is_all: bool,
) -> Finding<'a> {
    let mut standings = held.iter().filter_map(|it| it.campaign.standing());
    if tally.p_worse() > CHANCE {
        return finding
            .stake(tally.metrics.cost / 50.0)
            .action_if(
                standings.all(|standing| standing != Standing::Misses),
                "Check a longer period before you cut spend: {cost} brought {outcome}, and your target is {benchmark}.",
                "削减花费之前，请先查看更长时段的数据：花费 {cost}，{outcome}，而目标为{benchmark}。",
            )
            .advice(
                "With so few conversions, chance could explain the gap.",
                "转化尚少，这一差距可能出于偶然。",
            );
    }
    if held.iter().any(|it| it.campaign.results.is_whole) {
        return finding;
    }
    let finding = finding
        .stake(tally.waste())
        .action(
            "Review bids and targets across the account: {cost} brought {outcome}, and your target is {benchmark}.",
            "请全面检查账户的出价和目标：花费 {cost}，{outcome}，而目标为{benchmark}。",
        )
        .then_if(
            !is_all,
            "That counts only the campaigns that can be held to it.",
            "其中只计入可按该目标评判的广告系列。",
        )
        .by_hand(
            "Add the Campaigns report, with budgets, to get amounts for each campaign.",
            "补充含预算的广告系列报告后，可得到各广告系列的具体金额。",
        );
    let serving = held.iter().filter(|it| {
        it.campaign.present.serves() && it.rows.metrics.converts() && it.ratio() * SHORT < 1.0
    });
    let furthest = top(serving, 1, |it| it.rows.metrics.cost - it.earned()).pop();
    match furthest {
        Some(it) if held.len() > 1 && !it.campaign.name.is_empty() => finding
            .name("furthest", it.campaign.name)
            .rows_as("furthest_", it.rows)
            .then_if(
                true,
                "Start with {furthest}, which took {furthest_cost} for {furthest_outcome}.",
                "请先从 {furthest} 着手：其花费 {furthest_cost}，{furthest_outcome}。",
            ),
        _ => finding,
    }
}
