//! Whether a campaign's latest weeks or month differ widely from the quarter before them.
//!
//! An [incident](crate::incidents) is sudden, and needs rows by day. A trend may be slow, and shows in any dated rows
//! and in exports of several periods.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::benchmark::ORDER_DISPERSION;
use crate::data::{Group, Metrics, Report, Row, group_by};
use crate::stats;
use dudufu_ads_model::table::{Kind, col};

/// The lengths of the latest stretch that are tried, each with how many times better or worse it must be. In a short
/// one, the conversions that are still to arrive explain more.
const STRETCHES: [(i64, f64); 3] = [(14, 1.5), (21, 1.4), (28, 1.3)];

/// A stretch is compared with this many days before it.
const EARLIER_DAYS: i64 = 84;

/// What has spent nothing in this many of the last days has stopped, and has no trend.
const IDLE_DAYS: i64 = 14;

/// Chance must give such a gap this seldom.
const CHANCE: f64 = 0.001;

/// It must also be this many times off most of the earlier weeks, so that one good week of a sale is no standard.
const OFF_MOST_WEEKS: f64 = 1.2;

/// Results that have moved, and still stand there when the data ends.
pub struct Trend<'a> {
    pub is_worse: bool,
    /// The first day of `lately`.
    pub since: Date,
    pub lately: Group<'a>,
    pub earlier: Group<'a>,
    chance: f64,
}

impl<'a> Trend<'a> {
    /// The clearest trend of some rows in a report of the whole spend. With `by_value`, results are conversion value.
    pub fn of(report: &Report<'a>, rows: &Group<'a>, by_value: bool) -> Option<Self> {
        let kinds = [Kind::Campaigns, Kind::AdGroups, Kind::Segments];
        let has_periods = report.is_dated() || report.parts.len() > 1;
        if !has_periods || !kinds.into_iter().any(|kind| report.is_of(kind)) {
            return None;
        }
        let covered = report.covered()?;
        let spans = rows.iter().filter_map(|row| Some((row.period()?.end, row)));
        let spans = Vec::from_iter(spans.map(|(end, row)| (end.min(covered.end), row)));
        let spending = spans.iter().filter(|(_, row)| row.cost() > 0.0);
        let last = spending.map(|(end, _)| *end).max()?;
        if last.saturating_add(IDLE_DAYS.days()) < covered.end {
            return None;
        }
        let order = rows.metrics.order_value().filter(|_| by_value);
        // Rows by day have incidents for the shorter stretches.
        let tried = if report.has(col::DATE) { 1 } else { 3 };
        let trend = |(days, least): (i64, f64)| {
            let before = last.saturating_sub(days.days());
            let start = before.saturating_sub(EARLIER_DAYS.days());
            let ending = |after: Date, until: Date| -> Group<'a> {
                let within = spans
                    .iter()
                    .filter(|(end, _)| after < *end && *end <= until);
                within.map(|(_, row)| *row).collect()
            };
            Self::between(ending(start, before), ending(before, last), order, least)
        };
        let trends = STRETCHES.into_iter().rev().take(tried).filter_map(trend);
        trends.min_by(|a, b| a.chance.total_cmp(&b.chance))
    }

    /// `order` is the value of a typical order, where results are conversion value.
    fn between(
        earlier: Group<'a>,
        lately: Group<'a>,
        order: Option<f64>,
        least: f64,
    ) -> Option<Self> {
        let since = lately.iter().filter_map(Row::period).min()?.start;
        let [before, after] = [earlier.metrics, lately.metrics];
        // A few days of a month, or a trickle, cannot speak for the campaign.
        if before.cost < after.cost / 2.0 || after.cost < before.cost / 20.0 {
            return None;
        }
        let count = |it: Metrics| {
            order.map_or(it.conversions, |order| {
                it.value / (order * ORDER_DISPERSION)
            })
        };
        let result = |it: Metrics| count(it) / it.cost;
        let is_worse = result(after) < result(before);
        let is_off = |usual: Metrics, times: f64| match is_worse {
            true => result(usual) > times * result(after),
            false => result(after) > times * result(usual),
        };
        let weeks = group_by(earlier.iter(), |row| {
            let start = row.period().map_or(since, |span| span.start);
            (since.duration_since(start).as_hours() - 1) / (7 * 24)
        });
        let weeks = weeks.values().map(|week| week.metrics);
        let off: Metrics = weeks.filter(|&week| is_off(week, OFF_MOST_WEEKS)).sum();
        let chance = stats::p_differ((count(before), before.cost), (count(after), after.cost));
        (is_off(before, least) && 2.0 * off.cost > before.cost && chance < CHANCE).then_some(Self {
            is_worse,
            since,
            lately,
            earlier,
            chance,
        })
    }
}
