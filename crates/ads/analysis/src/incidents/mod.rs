//! What changed lately in a campaign's days: it stopped serving, its spend jumped or fell, or its results moved.
//!
//! [`Series::incidents`] is a pure function of the days, so an audit and a daily watch can share it. It allows for the
//! rhythm of the week, for small numbers, and for conversions that are still to arrive.

mod renames;
mod totals;

use hashbrown::HashMap;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

pub(crate) use renames::successors;
pub(crate) use totals::Forecast;

use crate::benchmark::ORDER_DISPERSION;
use crate::data::{Account, ENDED_DAYS, LAG_DAYS, Metrics, Period, Row};
use crate::stats;

/// The days before an incident that show what is usual, and the fewest that will do.
const USUAL_DAYS: usize = 28;
const LEAST_USUAL_DAYS: usize = 14;

/// So many days in a row without spend are a pause, and no part of what is usual after it.
const PAUSE_DAYS: usize = 5;

/// The longest run of days that counts as a jump or a fall. A longer one is the new normal.
const LONGEST_RUN: usize = 21;

/// Results are compared over this many of the latest days.
const DRIFT_DAYS: usize = 14;

/// A campaign that has spent nothing for this many days may have been stopped.
const IDLE_DAYS: usize = 10;

/// A run of this many days without a conversion may be a broken tag, however few were due.
const SILENT_DAYS: usize = 14;

/// A series keeps no more than its latest year.
const KEPT_DAYS: i64 = 366;

/// Something is an incident when chance would give it this seldom.
const CHANCE: f64 = 0.001;

/// The share of its conversions that a day is taken to show one day later, two days later, and so on. Most accounts
/// show more, so their silence is called a little late and seldom wrongly.
const ARRIVED: [f64; 6] = [0.2, 0.5, 0.7, 0.8, 0.9, 0.95];

/// A change in spend counts when it is worth this many clicks at the usual price.
const LEAST_CLICKS: f64 = 25.0;

/// Google may spend this many daily budgets in one day, so a jump starts above it.
const JUMP: f64 = 2.0;
const FALL: f64 = 0.35;

/// Results have moved when they are this many times better or worse.
const DRIFT: f64 = 1.4;

/// What kind of thing happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IncidentKind {
    StoppedServing,
    SpendJump,
    SpendDrop,
    ConversionsStopped,
    ResultsWorse,
    ResultsBetter,
}

/// Something that began lately and still lasts when the days end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Incident {
    pub kind: IncidentKind,
    /// The days that show it.
    pub during: Period,
    /// The earlier days that it is measured against.
    pub before: Period,
}

/// One campaign's totals for each day of a period. A day without a row is a day without traffic.
#[derive(Clone)]
pub struct Series {
    start: Date,
    days: Vec<Metrics>,
    /// How many of the days are old enough to have all their conversions.
    settled: usize,
    /// Whether its last days may lack conversions. However old a file is, it may have been downloaded the day after.
    has_lag: bool,
}

/// Each campaign's days, from a report of its whole spend.
pub(crate) fn by_campaign<'a>(account: &Account<'a>) -> HashMap<&'a str, Series> {
    let Some((daily, period)) = account
        .whole_daily()
        .ok()
        .and_then(|it| Some((it, it.period()?)))
    else {
        return HashMap::new();
    };
    // Exports of periods that do not touch leave days that are unknown, not empty.
    if daily.days() < Some(period.days() as f64) {
        return HashMap::new();
    }
    let today = daily.parts.iter().filter_map(|part| part.collected).max();
    let dated = |row: Row<'a>| Some((row.campaign(), (row.date()?, row.metrics())));
    let campaigns = daily.all.iter().filter_map(dated).into_group_map();
    let series = |(name, days)| (name, Series::new(period, today, days));
    campaigns.into_iter().map(series).collect()
}

impl Series {
    /// Adds up `days` over `period`. `today` is left out, as it is not over.
    pub fn new(
        period: Period,
        today: Option<Date>,
        days: impl IntoIterator<Item = (Date, Metrics)>,
    ) -> Self {
        let end = today.map_or(period.end, |today| {
            period.end.min(today.saturating_sub(1.day()))
        });
        let start = period.start.max(end.saturating_sub(KEPT_DAYS.days()));
        let count = |end| usize::try_from(Period { start, end }.days()).unwrap_or(0);
        let mut totals = vec![Metrics::default(); count(end)];
        for (date, metrics) in days {
            if let Some(total) = count(date)
                .checked_sub(1)
                .and_then(|day| totals.get_mut(day))
            {
                *total += metrics;
            }
        }
        let settled = today.map_or(end, |today| {
            end.min(today.saturating_sub((LAG_DAYS + 1).days()))
        });
        Self {
            start,
            days: totals,
            settled: count(settled),
            has_lag: today.is_some(),
        }
    }

    /// What it spent a day in its latest four weeks, or since it began.
    pub fn daily_spend(&self) -> Option<f64> {
        let days = self.usual_before(self.days.len());
        (!days.is_empty()).then(|| total(days).cost / days.len() as f64)
    }

    /// What is amiss when the days end. With `by_value`, results are conversion value and not conversions.
    pub fn incidents(&self, by_value: bool) -> Vec<Incident> {
        if let Some(stop) = self.stop() {
            return vec![stop];
        }
        let results = self.conversions_stop().or_else(|| self.drift(by_value));
        self.spend_shift().into_iter().chain(results).collect()
    }

    /// Whether its latest days hint that it has stopped, or that its tag has. That is too little for an incident,
    /// but enough to leave its budget alone.
    pub fn may_have_stopped(&self) -> bool {
        let end = self.days.len();
        let is_idle = total(self.span(end.saturating_sub(IDLE_DAYS), end)).cost <= 0.0;
        let Some(last) = self.days.iter().rposition(|day| day.converts()) else {
            return is_idle;
        };
        let before = total(self.span(0, last + 1));
        let due = total(self.span(last + 1, self.settled)).cost / before.cpa();
        is_idle || (1.0 + due / before.conversions).powf(-before.conversions) < 0.02
    }

    /// Its totals up to its last conversion, if a long silence has followed.
    pub(crate) fn before_silence(&self) -> Option<Metrics> {
        let end = self.days.iter().rposition(|day| day.converts())? + 1;
        (end + SILENT_DAYS <= self.settled).then(|| total(self.span(0, end)))
    }

    /// [`ORDER_DISPERSION`] as its own days show it. A sample seldom holds its share of the largest orders, so the
    /// estimate only ever adds to the usual figure.
    pub(crate) fn order_dispersion(&self) -> f64 {
        let days = self.days.iter().filter(|day| day.conversions >= 1.0);
        let mean = days.clone().copied().sum::<Metrics>().order_value();
        let variation = mean.and_then(|mean| {
            stats::mean(
                days.map(|day| (day.value / mean - day.conversions).powi(2) / day.conversions),
            )
        });
        ORDER_DISPERSION.max(1.0 + variation.unwrap_or(0.0))
    }

    fn span(&self, from: usize, to: usize) -> &[Metrics] {
        self.days.get(from..to).unwrap_or(&[])
    }

    /// Up to four weeks before a day, leaving out those before the campaign began, or began again.
    fn usual_before(&self, day: usize) -> &[Metrics] {
        let first = self.days.iter().position(|it| it.cost > 0.0).unwrap_or(day);
        let from = day.saturating_sub(USUAL_DAYS).max(first);
        let idle = self.span(from, day).iter().position(|it| it.cost > 0.0);
        let resumed = from + idle.unwrap_or(0);
        let pause = self.span(resumed.saturating_sub(PAUSE_DAYS), resumed);
        let was_paused = total(pause).cost <= 0.0;
        self.span(if was_paused { resumed } else { from }, day)
    }

    /// The days among the usual ones before `from` that fall on the weekday of `day`.
    fn same_weekdays(&self, from: usize, day: usize) -> impl Iterator<Item = Metrics> + Clone {
        let skipped = 6 - (day - from) % 7;
        self.usual_before(from)
            .iter()
            .rev()
            .skip(skipped)
            .step_by(7)
            .copied()
    }

    /// What the weekday of `day` usually cost before `from`.
    fn usual_cost(&self, from: usize, day: usize) -> f64 {
        stats::mean(self.same_weekdays(from, day).map(|it| it.cost)).unwrap_or(0.0)
    }

    /// The share of a day's conversions that can be counted on to have arrived.
    fn arrived(&self, day: usize) -> f64 {
        let later_days = self.days.len().saturating_sub(day + 1);
        let share = ARRIVED.get(later_days).filter(|_| self.has_lag);
        share.copied().unwrap_or(1.0)
    }

    /// Whether it ran on most days. A campaign that runs in bursts has no usual day to be measured against.
    fn is_steady_before(&self, day: usize) -> bool {
        let usual = self.usual_before(day);
        5 * usual.iter().filter(|it| it.cost > 0.0).count() >= 3 * usual.len()
    }

    fn incident(&self, kind: IncidentKind, from: usize, to: usize) -> Incident {
        let before = from - self.usual_before(from).len();
        Incident {
            kind,
            during: self.days_between(from, to),
            before: self.days_between(before, from),
        }
    }

    /// No spend to the end, on weekdays on which it seldom went without.
    fn stop(&self) -> Option<Incident> {
        let end = self.days.len();
        let from = self.days.iter().rposition(|day| day.cost > 0.0)? + 1;
        if from == end || end - from > ENDED_DAYS as usize || self.usual_before(from).len() < 7 {
            return None;
        }
        let mut chance = 1.0;
        let mut clicks = 0.0;
        for day in from..end {
            let usual = self.same_weekdays(from, day);
            let weeks = usual.clone().count() as f64;
            let idle = usual.clone().filter(|it| it.cost <= 0.0).count() as f64;
            chance *= (idle + 0.1) / (weeks + 0.1);
            clicks += usual.map(|it| it.clicks).sum::<f64>() / weeks;
        }
        let has_clicks = total(&self.days).clicks > 0.0;
        let is_sure = if has_clicks {
            clicks >= 12.0
                && (chance < 5.0 * CHANCE || clicks >= 50.0 && chance < 0.05)
                && self.is_steady_before(from)
        } else {
            chance < CHANCE
        };
        is_sure.then(|| self.incident(IncidentKind::StoppedServing, from, end))
    }

    /// The run of latest days whose spend is furthest from what those weekdays usually take.
    fn spend_shift(&self) -> Option<Incident> {
        let end = self.days.len();
        let shift = |from: usize| {
            let usual = self.usual_before(from);
            let run = self.span(from, end);
            let price = total(usual).cpc().unwrap_or(total(usual).cost / 200.0);
            let expected = (from..end).map(|day| self.usual_cost(from, day));
            let days = run.iter().map(|day| day.cost).zip(expected).collect_vec();
            let spent = total(run).cost;
            let expected: f64 = days.iter().map(|(_, expected)| expected).sum();
            let highest = usual.iter().map(|day| day.cost).fold(0.0, f64::max);
            let least = if run.len() == 1 { 1.5 * JUMP } else { JUMP };
            let is_jump = spent > least * expected
                && run.iter().any(|day| day.cost > 1.25 * highest)
                && days.iter().all(|(cost, expected)| *cost >= 1.3 * expected);
            let is_fall = run.len() >= 3
                && spent < FALL * expected
                && days.iter().all(|(cost, expected)| *cost <= 0.7 * expected);
            let gap = (spent - expected).abs();
            let kind = if is_jump {
                IncidentKind::SpendJump
            } else {
                IncidentKind::SpendDrop
            };
            let counts = usual.len() >= LEAST_USUAL_DAYS
                && expected > 0.0
                && self.is_steady_before(from)
                && (is_jump || is_fall)
                && gap >= LEAST_CLICKS * price;
            // Chance grows with the root of the days, so a steep step is not dated to a gentle rise before it.
            let strength = gap / (run.len() as f64).sqrt();
            counts.then(|| (strength, self.incident(kind, from, end)))
        };
        let shifts = (end.saturating_sub(LONGEST_RUN)..end).filter_map(shift);
        shifts
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, incident)| incident)
    }

    /// Clicks went on after the last conversion for longer than chance explains.
    fn conversions_stop(&self) -> Option<Incident> {
        let from = self.days.iter().rposition(|day| day.converts())? + 1;
        let before = total(self.usual_before(from));
        let silent = self.span(from, self.days.len()).iter().zip(from..);
        let clicks: f64 = silent.map(|(it, day)| it.clicks * self.arrived(day)).sum();
        let expected = clicks * before.rate()?;
        let days = self.days.len() - from;
        // The earlier rate is itself an estimate, which this negative binomial tail allows for.
        let chance = (1.0 + expected / before.conversions).powf(-before.conversions);
        // Where conversions are imported each night, yesterday never has any.
        (chance < CHANCE / 2.0 && days >= 2 && is_long_silence(days, expected))
            .then(|| self.incident(IncidentKind::ConversionsStopped, from, self.days.len()))
    }

    /// The latest settled fortnight against the four weeks before it.
    fn drift(&self, by_value: bool) -> Option<Incident> {
        let from = self.settled.checked_sub(DRIFT_DAYS)?;
        let usual = self.usual_before(from);
        let earlier = total(usual);
        let later = total(self.span(from, self.settled));
        let order = if by_value {
            total(&self.days).order_value()
        } else {
            None
        };
        let result = |it: Metrics| {
            order.map_or(it.conversions, |order| {
                it.value / (order * ORDER_DISPERSION)
            })
        };
        let chance = stats::p_differ((result(earlier), earlier.cost), (result(later), later.cost));
        let ratio = (result(later) / later.cost) / (result(earlier) / earlier.cost);
        let kind = if ratio < 1.0 {
            IncidentKind::ResultsWorse
        } else {
            IncidentKind::ResultsBetter
        };
        let has_moved = ratio > DRIFT || ratio * DRIFT < 1.0;
        (usual.len() >= LEAST_USUAL_DAYS && has_moved && chance < 2.0 * CHANCE)
            .then(|| self.incident(kind, from, self.settled))
    }
}

/// Conversions come in clusters, so a day or two without any counts only where many were due.
pub(crate) fn is_long_silence(days: usize, due: f64) -> bool {
    days >= 3 || due >= 12.0
}

fn total(days: &[Metrics]) -> Metrics {
    days.iter().copied().sum()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;
    use crate::tests::random::poisson;

    /// Sixty days of a campaign that rests at weekends. `factors` scales a day's clicks and its conversion rate.
    fn kinds(seed: u64, clicks: f64, factors: impl Fn(i64) -> (f64, f64)) -> Vec<IncidentKind> {
        let mut random = StdRng::seed_from_u64(seed);
        let start = date(2026, 9, 1).saturating_add((seed as i64 % 7).days());
        let days = (0..60).map(|day: i64| {
            let date = start.saturating_add(day.days());
            let is_open = date.weekday().to_monday_zero_offset() < 5;
            let (traffic, rate) = factors(day);
            let clicks = poisson(&mut random, if is_open { clicks * traffic } else { 0.0 });
            let conversions = poisson(&mut random, clicks * 0.05 * rate);
            (
                date,
                Metrics {
                    cost: 2.0 * clicks,
                    clicks,
                    conversions,
                    value: 0.0,
                },
            )
        });
        let period = Period {
            start,
            end: start.saturating_add(59.days()),
        };
        let incidents = Series::new(period, None, days).incidents(false);
        incidents.iter().map(|incident| incident.kind).collect()
    }

    #[test]
    fn quiet_campaigns_of_any_size_seldom_have_an_incident() {
        for clicks in [0.5, 3.0, 20.0, 300.0] {
            let alarms = (0..200).filter(|&seed| !kinds(seed, clicks, |_| (1.0, 1.0)).is_empty());
            assert!(alarms.count() <= 2, "{clicks} clicks a day");
        }
    }

    #[test]
    fn a_steep_jump_after_a_gentle_rise_is_dated_to_its_own_day() {
        let start = date(2026, 9, 1);
        let day = |day: i64| {
            let cost = match day {
                ..42 => 100.0,
                42..58 => 150.0,
                _ => 1300.0,
            };
            let metrics = Metrics {
                cost,
                clicks: cost,
                ..Metrics::default()
            };
            (start.saturating_add(day.days()), metrics)
        };
        let end = day(59).0;
        let incidents = Series::new(Period { start, end }, None, (0..60).map(day)).incidents(false);
        assert_eq!(incidents[0].during.start, day(58).0);
    }

    #[test]
    fn planted_incidents_are_named() {
        let planted = [
            (IncidentKind::StoppedServing, 56, (0.0, 1.0)),
            (IncidentKind::SpendJump, 56, (4.0, 1.0)),
            (IncidentKind::SpendDrop, 54, (0.1, 1.0)),
            (IncidentKind::ConversionsStopped, 55, (1.0, 0.0)),
            (IncidentKind::ResultsWorse, 46, (1.0, 0.4)),
        ];
        for (kind, from, factors) in planted {
            let factors = |day| if day >= from { factors } else { (1.0, 1.0) };
            let found = (0..40).filter(|&seed| kinds(seed, 200.0, factors).contains(&kind));
            assert!(found.count() >= 38, "{kind:?}");
        }
    }
}
