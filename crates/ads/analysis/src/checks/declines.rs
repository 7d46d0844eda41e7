//! Results that have fallen over weeks or months, in a campaign or in the whole account.

use dudufu_text::Bilingual;
use itertools::Itertools;
use jiff::ToSpan;

use super::{SHOWN, top};
use crate::data::{Account, Metrics, Row, group_by};
use crate::finding::{Finding, Place};
use crate::incidents::IncidentKind;
use crate::profile::{Campaign, Trend, Trust};
use crate::vocabulary::VOCABULARY;
use crate::workings::Behind;

/// A step needs this many days before it.
const LEAST_EARLIER_DAYS: i64 = 7;

/// Where to look when results have fallen.
pub const WHY_WORSE: Bilingual = Bilingual::new(
    "Look at its change history, its conversion tracking, its page and its newest searches; the season may also explain it.",
    "请查看其更改历史记录、转化跟踪、落地页和最新的搜索字词；季节因素也可能是原因。",
);

/// The campaigns whose results have fallen over weeks or months, unless an incident has said so.
pub fn findings<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let sudden = [IncidentKind::ResultsWorse, IncidentKind::ResultsBetter];
    let campaigns = account.campaigns().serving().filter(|it| {
        it.results.trust.counts_hold()
            && !it.is_to_be_seen()
            && sudden.iter().all(|&kind| it.incident(kind).is_none())
            && !VOCABULARY.is_passing(it.name)
    });
    let fallen = campaigns.filter_map(|it| Some((it, it.trend.as_ref().filter(|it| it.is_worse)?)));
    let fallen = top(fallen, SHOWN, |(_, trend)| trend.lately.metrics.cost);
    let whole = account_decline(account);
    let of_account = whole
        .iter()
        .map(|trend| ("", account.campaigns().mostly_sell(), trend));
    let of_campaigns = fallen.iter().map(|&(it, trend)| (it.name, it.sells, trend));
    let findings = of_account.chain(of_campaigns).map(|(campaign, sells, trend)| {
        let others = fallen.iter().map(|(it, _)| it.name);
        let others = others.filter(|name| *name != campaign && !name.is_empty());
        let others = others.collect_vec();
        let first = trend.earlier.iter().filter_map(Row::period).min();
        let finding = Finding {
            by_value: Some(sells),
            ..Finding::new(Place::Proven)
        };
        finding
            .name("campaign", account.name_of(campaign))
            .name("since", trend.since)
            .name("earlier_start", first.map_or(trend.since, |span| span.start))
            .names("others", &others)
            .rows(&trend.lately)
            .rows_as("earlier_", &trend.earlier)
            .stake(2.0 * trend.lately.metrics.cost)
            .says(
                "Since {since}, {campaign} has spent {cost} for {outcome}. From {earlier_start} until then, it spent {earlier_cost} for {earlier_outcome}.",
                "自 {since} 起，{campaign} 花费 {cost}，{outcome}；从 {earlier_start} 到那时则花费 {earlier_cost}，{earlier_outcome}。",
            )
            .action(
                "Find out why {campaign} has done worse since {since}: {cost} brought {outcome}, after {earlier_outcome} from {earlier_start} until then.",
                "查明 {campaign} 为何自 {since} 起效果变差：花费 {cost}，{outcome}，而从 {earlier_start} 到那时{earlier_outcome}。",
            )
            .then_if(
                !others.is_empty() && !campaign.is_empty(),
                "Results also fell in {others}.",
                "{others} 的效果也有所下降。",
            )
            .then_if(
                !others.is_empty() && campaign.is_empty(),
                "Start with {others}.",
                "请先从 {others} 着手。",
            )
            .remedy(WHY_WORSE)
    });
    findings.map(|it| from_onset(it, account)).collect()
}

/// Moves a fall's `{since}` back to the clearest step in its rows, since a test's fixed stretch may begin after it.
pub fn from_onset<'a>(mut finding: Finding<'a>, account: &Account<'a>) -> Finding<'a> {
    let rows_of = |prefix: &str| {
        finding
            .behind
            .get(prefix)
            .into_iter()
            .flat_map(Behind::rows)
    };
    let start = |row: Row| row.period().map(|period| period.start);
    let rows = rows_of("earlier_").chain(rows_of("")).collect_vec();
    let tested = rows_of("").filter_map(start).min();
    let sells = account.campaigns().sell(rows.iter().copied());
    let result = |it: Metrics| if sells { it.value } else { it.conversions };
    let mut days = group_by(rows.iter().copied(), start);
    days.sort_keys();
    let first = days.keys().next().copied().flatten();
    let earliest = first.map(|day| day.saturating_add(LEAST_EARLIER_DAYS.days()));
    let all: Metrics = days.values().map(|day| day.metrics).sum();
    let mut earlier = Metrics::default();
    let mut steps = Vec::new();
    for (&day, rows) in &days {
        let share = earlier.cost / all.cost;
        let step = (result(earlier) - share * result(all)) / (share * (1.0 - share)).sqrt();
        if day >= earliest && day <= tested && step.is_finite() {
            steps.push((step, day));
        }
        earlier += rows.metrics;
    }
    let onset = steps.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, Some(onset))) = onset.filter(|(_, day)| *day != tested) else {
        return finding;
    };
    // They are of the stretch that was tested.
    for name in ["daily_before", "daily_after"] {
        finding.values.shift_remove(name);
        finding.workings.shift_remove(name);
    }
    let side = |is_later: bool| -> Behind<'a> {
        let rows = rows.iter().copied();
        rows.filter(|&row| (start(row) >= Some(onset)) == is_later)
            .collect()
    };
    finding
        .name("since", onset)
        .behind("", side(true))
        .behind("earlier_", side(false))
}

/// The fall in the results of several campaigns together, unless doubted counts or one campaign's incident explain it.
fn account_decline<'a>(account: &Account<'a>) -> Option<Trend<'a>> {
    let report = account.overall().ok()?;
    let campaigns = account.campaigns();
    let sells = campaigns.mostly_sell();
    let explains = |it: &Campaign| {
        it.results.trust == Trust::Broken
            || (it.results.trust == Trust::Inflated && !sells)
            || it.incident(IncidentKind::ResultsWorse).is_some()
    };
    let running = campaigns.serving().filter(|it| it.metrics.cost > 0.0);
    if running.count() < 2 || campaigns.iter().any(explains) {
        return None;
    }
    Trend::of(report, report.settled(), sells).filter(|trend| trend.is_worse)
}
