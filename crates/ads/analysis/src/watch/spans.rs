//! The alerts that figures by week or month give.
//!
//! Such rows show no rhythm of the week and no single day, so the latest are set against the four weeks before them.

use indexmap::IndexMap;
use itertools::Itertools;

use super::gather::gather;
use super::seen::Seen;
use super::{Alert, AlertKind, Occasion};
use crate::benchmark::ORDER_DISPERSION;
use crate::client_report::Spend;
use crate::data::{Account, Metrics, Period};
use crate::incidents::{Incident, IncidentKind};
use crate::profile::Present;
use crate::stats;

/// Spend is judged on the latest rows that span this many days, and results on those that span this many.
const SPEND_DAYS: i64 = 7;
const RESULT_DAYS: i64 = 14;

/// What is usual comes from the rows that span this many days before those, and no fewer than this many.
const USUAL_DAYS: i64 = 28;
const LEAST_USUAL_DAYS: i64 = 14;

/// Longer rows say nothing of what happened lately.
const LONGEST_ROW: i64 = 31;

/// Spend has jumped at this many times the usual, and fallen at this share of it.
const JUMP: f64 = 2.0;
const FALL: f64 = 0.35;

/// A change in spend counts when it is worth this many clicks at the usual price.
const LEAST_CLICKS: f64 = 25.0;

/// Results have fallen when they are this many times worse. It allows for conversions that are still to arrive.
const DRIFT: f64 = 1.6;
const ACCOUNT_DRIFT: f64 = 1.35;

/// The results of a campaign with less than this share of the cost are no alert.
const LEAST_SHARE: f64 = 0.02;

/// Something is an incident when chance would give it this seldom.
const CHANCE: f64 = 0.001;

/// One campaign's totals for a week or a month.
type Row = (Period, Metrics);

/// The incidents of the campaigns that should be running. It is `None` if the rows are too few to judge.
pub fn alerts(account: &Account, occasion: &Occasion) -> Option<Vec<Alert>> {
    let spend = Spend::new(account);
    let mut spans = spend.within(spend.extent()?).by_span();
    // The row of a week or month that is not over names days that are still to come.
    spans.retain(|days, _| days.end < occasion.today && days.days() <= LONGEST_ROW);
    let rows_of = |name: &str| {
        let row = |(days, campaigns): (&Period, &IndexMap<&str, Metrics>)| {
            (*days, campaigns.get(name).copied().unwrap_or_default())
        };
        spans.iter().map(row).collect_vec()
    };
    let total = |(days, campaigns): (&Period, &IndexMap<&str, Metrics>)| {
        (*days, campaigns.values().copied().sum())
    };
    let whole: Vec<Row> = spans.iter().map(total).collect();
    split(&whole, SPEND_DAYS)?;
    let latest_cost = |rows: &[Row]| Some(sum(split(rows, RESULT_DAYS)?.1)?.1.cost);
    let least_cost = latest_cost(&whole).map(|cost| LEAST_SHARE * cost);
    let campaigns = account.campaigns().iter();
    let running = campaigns.filter(|it| !matches!(it.present, Present::Paused | Present::Removed));
    let unvalued = &spend.unvalued;
    let mut alerts = Vec::new();
    for campaign in running {
        let rows = rows_of(campaign.name);
        let spend = spend_shift(&rows);
        let has_stopped = spend.as_ref().is_some_and(|it| it.during.cost <= 0.0);
        let matters = latest_cost(&rows) >= least_cost && !unvalued.contains(&campaign.name);
        let results =
            results_fall(&rows, campaign.sells, DRIFT).filter(|_| matters && !has_stopped);
        let seen = spend.into_iter().chain(results);
        alerts.extend(seen.filter_map(|it| it.alert_of(account, campaign)));
    }
    // Many campaigns may each fall too little to be named.
    let sells = account.campaigns().mostly_sell();
    let fall =
        results_fall(&whole, sells, ACCOUNT_DRIFT).and_then(|it| it.alert(account, "", sells));
    if let Some(fall) = fall {
        let is_alone = spans.values().all(|campaigns| campaigns.len() < 2);
        // A tag that has stopped everywhere is told once.
        if fall.kind == AlertKind::ConversionsStopped && !is_alone {
            alerts.retain(|it| it.kind != fall.kind);
        }
        alerts.extend((!is_alone).then_some(fall));
    }
    Some(gather(alerts, occasion))
}

/// The usual rows, and after them the fewest latest ones that span `days`.
fn split(rows: &[Row], days: i64) -> Option<(&[Row], &[Row])> {
    let start_of_last = |rows: &[Row], days: i64| {
        let end = rows.last()?.0.end;
        rows.iter()
            .rposition(|(row, _)| Period { end, ..*row }.days() >= days)
    };
    let (earlier, latest) = rows.split_at_checked(start_of_last(rows, days)?)?;
    let usual = earlier.get(start_of_last(earlier, USUAL_DAYS).unwrap_or(0)..)?;
    let mut pairs = usual.iter().chain(latest).tuple_windows();
    // Exports of periods that do not touch leave days that are unknown, not empty.
    let is_unbroken =
        pairs.all(|((one, _), (next, _))| one.end.tomorrow().ok() == Some(next.start));
    (is_unbroken && sum(usual)?.0.days() >= LEAST_USUAL_DAYS).then_some((usual, latest))
}

fn sum(rows: &[Row]) -> Option<Row> {
    let days = Period::spanning(rows.iter().flat_map(|(days, _)| [days.start, days.end]))?;
    Some((days, rows.iter().map(|(_, metrics)| *metrics).sum()))
}

fn seen(kind: IncidentKind, before: Row, during: Row) -> Seen {
    Seen {
        incident: Incident {
            kind,
            during: during.0,
            before: before.0,
        },
        before: before.1,
        during: during.1,
        usual_on_weekdays: None,
    }
}

/// A stop, a jump or a fall in a campaign whose spend had been steady.
fn spend_shift(rows: &[Row]) -> Option<Seen> {
    let (usual, latest) = split(rows, SPEND_DAYS)?;
    let (before, during) = (sum(usual)?, sum(latest)?);
    let daily = |(days, metrics): &Row| metrics.cost / days.days() as f64;
    let (least, most) = usual.iter().map(daily).minmax().into_option()?;
    let price = before.1.cpc().unwrap_or(before.1.cost / 200.0);
    let gap = (daily(&during) - daily(&before)).abs() * during.0.days() as f64;
    let kind = match daily(&during) / daily(&before) {
        _ if least <= FALL * most || gap < LEAST_CLICKS * price => return None,
        ..=0.0 => IncidentKind::StoppedServing,
        ..FALL => IncidentKind::SpendDrop,
        JUMP.. => IncidentKind::SpendJump,
        _ => return None,
    };
    Some(seen(kind, before, during))
}

/// Conversions that have stopped, or results that have fallen, by more than chance.
fn results_fall(rows: &[Row], sells: bool, drift: f64) -> Option<Seen> {
    let (usual, latest) = split(rows, RESULT_DAYS)?;
    let (before, during) = (sum(usual)?, sum(latest)?);
    let order = before.1.order_value().filter(|_| sells);
    let count = |it: Metrics| {
        order.map_or(it.conversions, |order| {
            it.value / (order * ORDER_DISPERSION)
        })
    };
    let [earlier, later] = [before.1, during.1].map(|it| (count(it), it.cost));
    let has_fallen = drift * later.0 * earlier.1 < earlier.0 * later.1;
    let kind = match during.1.converts() {
        true => IncidentKind::ResultsWorse,
        false => IncidentKind::ConversionsStopped,
    };
    (has_fallen && stats::p_differ(earlier, later) < CHANCE).then(|| seen(kind, before, during))
}
