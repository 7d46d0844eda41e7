//! What clicks cost.

use dudufu_text::Bilingual;
use itertools::Itertools;

use super::{Check, Outcome, check, is_material, top};
use crate::data::{Account, Group, Metrics, Row};
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use crate::profile::{Lever, Strategy};
use crate::workings::Behind;
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[check(
    "T11",
    "bidding",
    expensive_clicks,
    "Clicks far dearer than usual",
    "远高于常价的点击",
)];

/// A click is expensive from this multiple of the median on.
const EXPENSIVE: f64 = 5.0;

/// Fewer such clicks than this are reported, but are not among the things to do first.
const LEAST_CLICKS: f64 = 10.0;

fn expensive_clicks<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.report(Kind::SearchTerms)?;
    require(report.has(col::CLICKS), Needs::CONVERSIONS)?;
    let terms = account.terms()?;
    let prices = terms
        .generic()
        .filter_map(|term| Some((term.metrics().cpc()?, term)));
    let mut prices = prices.collect_vec();
    let Some(last) = prices.len().checked_sub(1) else {
        return Ok(Vec::new());
    };
    let (_, &mut (median, middle), _) =
        prices.select_nth_unstable_by(last / 2, |a, b| a.0.total_cmp(&b.0));
    // Smart bidding pays more for a click on purpose, and takes no cap.
    let can_be_capped = |row: &Row| {
        let setup = account.setups().of_row(*row);
        setup.has(Lever::AdGroups) && !setup.strategy.is_smart()
    };
    let is_expensive = |it: Metrics| median > 0.0 && it.cpc() > Some(EXPENSIVE * median);
    let expensive = terms
        .generic()
        .filter(|term| is_expensive(term.metrics()))
        .map(|term| account.running(terms.rows_of(term).filter(can_be_capped)));
    let expensive = expensive
        .filter(|rows| is_expensive(rows.metrics))
        .collect_vec();
    // A expensive click is worth its price if it converts often enough.
    let excess = |rows: &Group<'a>| {
        let earned = terms.peers.weigh(rows.iter()).tally.earned;
        rows.metrics.cost - (rows.metrics.clicks * median).max(earned)
    };
    let worst = top(&expensive, 1, |rows| excess(rows)).pop();
    let rows: Group = expensive.iter().flat_map(Group::iter).collect();
    let matters = |worst: &&Group<'a>| is_material(account, excess(&rows).max(excess(worst)));
    let Some(worst) = worst.filter(matters) else {
        return Ok(Vec::new());
    };
    let middle = Behind::new(&terms.group([middle])).because(
        "the search that is in the middle by the price of its clicks",
        "按点击价格排序居中的搜索",
    );
    let each: Behind = expensive.iter().filter_map(Group::costliest).collect();
    let each = each.because("one row for each such search", "此类搜索（每个一行）");
    let finding = Finding::new(Place::Fix)
        .name("example", worst.costliest().map_or("", Row::term))
        .rows_as("worst_", worst)
        .rows(&rows)
        .money("median", median)
        .behind("middle_", middle)
        .formula("median", "middle_cost / middle_clicks")
        .count_of("terms", each)
        .of_total(Behind::of_settled(report))
        .stake(excess(worst).max(excess(&rows) / 2.0) / 2.0)
        .says(
            "The search “{example}” took {worst_spent}, {worst_share}% of the listed spend, where the median click costs {median}.",
            "搜索字词“{example}”花费 {worst_spent}，占已列出花费的 {worst_share}%，而点击价格的中位数为 {median}。",
        )
        .says_if(
            expensive.len() > 1 && report.has(col::CONVERSIONS),
            "In all, {terms} search terms paid such prices: {spent} for {outcome}.",
            "共有 {terms} 个搜索字词付出了这样的高价：花费 {spent}，{outcome}。",
        )
        .says_if(
            expensive.len() > 1 && !report.has(col::CONVERSIONS),
            "In all, {terms} search terms paid such prices: {spent}.",
            "共有 {terms} 个搜索字词付出了这样的高价：花费 {spent}。",
        )
        .remedy(Bilingual::new("Under manual bidding or Maximize clicks, a maximum bid would limit this.", "若使用手动出价或“尽可能争取更多点击次数”，设置出价上限可以限制这种情况。"))
        .action(
            "Consider a limit on the price of a click: “{example}” took {worst_spent}, where the median is {median}.",
            "可考虑限制点击价格：“{example}”花费 {worst_spent}，而中位数为 {median}。",
        );
    let knows_bidding = worst
        .iter()
        .all(|row| account.setups().of_row(row).strategy != Strategy::Unknown);
    // Only conversions can show that a dear click was not worth its price, and a few clicks are no pattern.
    if account.trust(report).is_err() || rows.metrics.clicks < LEAST_CLICKS || !knows_bidding {
        return Ok(vec![Finding {
            action: Vec::new(),
            ..finding
        }]);
    }
    if 2.0 * worst.metrics.cost > rows.metrics.cost
        || 20.0 * worst.metrics.cost > report.settled().metrics.cost
    {
        return Ok(vec![finding]);
    }
    Ok(vec![finding.action(
        "Consider a limit on the price of a click: {terms} searches paid {cpc} a click where the median is {median}, and took {cost} for {outcome}.",
        "可考虑限制点击价格：{terms} 个搜索字词的点击均价为 {cpc}，而中位数为 {median}；共花费 {cost}，{outcome}。",
    )])
}
