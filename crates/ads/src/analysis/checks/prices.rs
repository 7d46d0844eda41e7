//! What clicks cost.

use itertools::Itertools;

use super::{Check, Outcome, check, is_material, top};
use crate::analysis::data::{Account, Metrics, Term};
use crate::analysis::finding::{Finding, Place};
use crate::analysis::needs::{Needs, require};
use crate::analysis::stats;
use crate::table::{Kind, col};

pub const CHECKS: &[Check] =
    &[check("T11", "bidding", dear_clicks, ("Clicks far dearer than usual", "远高于常价的点击"))];

/// A click is dear from this multiple of the median on.
const DEAR: f64 = 5.0;

fn dear_clicks<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.report(Kind::SearchTerms)?;
    require(report.has(col::CLICKS), Needs::CONVERSIONS)?;
    let terms = account.terms()?;
    let median = stats::median(terms.generic().filter_map(|term| term.metrics.cpc()).collect()).unwrap_or_default();
    let dear = terms.generic().filter(|term| median > 0.0 && term.metrics.cpc() > Some(DEAR * median)).collect_vec();
    // A dear click is worth its price if it converts often enough.
    let target = account.baseline().map_or(0.0, |(_, baseline)| baseline.comparison.target);
    let excess = |it: Metrics| it.cost - (it.clicks * median).max(it.conversions * target);
    let worst = top(&dear, 1, |term| excess(term.metrics)).pop();
    let rows = terms.group(dear.iter().copied());
    let matters = |term: &&&Term| is_material(account, excess(rows.metrics).max(excess(term.metrics)));
    let Some(&worst) = worst.filter(matters) else { return Ok(Vec::new()) };
    let finding = Finding::new(Place::Fix)
        .name("subject", terms.text(worst))
        .rows_as("worst_", &terms.group([worst]))
        .rows(&rows)
        .money("median", median)
        .count("terms", dear.len() as f64)
        .of_total(report.settled().metrics.cost)
        .stake(excess(worst.metrics).max(excess(rows.metrics) / 2.0))
        .says(
            "The search “{subject}” took {worst_spent}, {worst_share}% of the listed spend, where the median click costs {median}.",
            "搜索字词“{subject}”花费 {worst_spent}，占已列出花费的 {worst_share}%，而点击价格的中位数为 {median}。",
        )
        .says_if(
            dear.len() > 1,
            "In all, {terms} search terms paid such prices: {spent} for {outcome}.",
            "共有 {terms} 个搜索字词付出了这样的高价：花费 {spent}，{outcome}。",
        )
        .says("A maximum bid would limit this.", "设置出价上限可以限制这种情况。")
        .action(
            "Cap the price of a click: “{subject}” took {worst_spent}, where the median is {median}.",
            "设置点击出价上限：“{subject}”花费 {worst_spent}，而中位数为 {median}。",
        );
    if 2.0 * worst.metrics.cost > rows.metrics.cost || 20.0 * worst.metrics.cost > report.settled().metrics.cost {
        return Ok(vec![finding]);
    }
    Ok(vec![finding.action(
        "Cap the price of a click: {terms} searches paid {cpc} each where the median is {median}, and took {cost} for {outcome}.",
        "设置点击出价上限：{terms} 个搜索字词的点击均价为 {cpc}，而中位数为 {median}；共花费 {cost}，{outcome}。",
    )])
}
