//! The alerts that the figures by day give.

use dudufu_text::{Lang, say};
use hashbrown::HashMap;
use itertools::Itertools;

use super::gather::gather;
use super::position::Outcome;
use super::seen::{Seen, outcome, subject};
use super::{Alert, AlertKind, Occasion, Position, money};
use crate::benchmark::Benchmark;
use crate::data::{Account, Period};
use crate::incidents::{Incident, IncidentKind, Series};
use crate::profile::{Campaign, Present, Trust};

/// A campaign is held to its target over this many of its latest settled days.
const TARGET_DAYS: usize = 14;

/// It is off target when it earns less than this share of its cost, by a margin that chance gives this seldom.
const OFF_TARGET: f64 = 0.8;
const CHANCE: f64 = 0.001;

/// It stays off target until it earns this share.
const BACK_ON_TARGET: f64 = 0.9;

/// How far the month's forecast may stray from the plan, and how near it must come for the alert to clear.
const OFF_PLAN: f64 = 0.15;
const BACK_ON_PLAN: f64 = 0.10;

/// A campaign takes part in the silence of an account if at least this many of its conversions were due.
const LEAST_DUE: f64 = 3.0;

/// The incidents of the campaigns that should be running. What has struck several at once is told once, of the account.
pub fn alerts(
    account: &Account,
    series: &HashMap<&str, Series>,
    whole: &Series,
    occasion: &Occasion,
) -> Vec<Alert> {
    let campaigns = account.campaigns().iter();
    let running = campaigns
        .filter(|it| !matches!(it.present, Present::Paused | Present::Removed))
        .filter_map(|campaign| Some((campaign, series.get(campaign.name)?)))
        .collect_vec();
    let together = Series::sum(running.iter().map(|(_, days)| *days));
    let shared = together.as_ref().and_then(|together| {
        let is_shared = |incident: &Incident| {
            let struck = running.iter().filter(|(_, days)| is_struck(days, incident));
            struck.count() > 1
        };
        let incident = together.incidents(false).into_iter().find(is_shared)?;
        let alert = seen_in(together, incident).alert(account, "", false)?;
        Some((incident, alert))
    });
    let mut alerts = Vec::from_iter(shared.as_ref().map(|(_, alert)| alert.clone()));
    for (campaign, days) in running {
        let is_told = |it: &Incident| shared.iter().any(|(told, _)| told.kind == it.kind);
        let incidents = campaign.incidents.iter().filter(|it| !is_told(it));
        let own = incidents.filter_map(|it| seen_in(days, *it).alert_of(account, campaign));
        let mut own = own.collect_vec();
        // A campaign that has stopped, or whose tag has, misses its target for that reason.
        let is_explained = shared.is_some() || own.iter().any(|it| it.kind < AlertKind::SpendJump);
        if !is_explained && let Some(miss) = off_target(account, campaign, days, whole, occasion) {
            own.retain(|it| it.kind != AlertKind::ResultsWorse);
            own.push(miss);
        }
        alerts.extend(own);
    }
    gather(alerts, occasion)
}

fn seen_in(days: &Series, incident: Incident) -> Seen {
    Seen {
        incident,
        before: days.over(incident.before),
        during: days.over(incident.during),
        usual_on_weekdays: Some(days.usual_spend(incident.during)),
    }
}

/// Whether a campaign has a real part in the account's stop, or in the end of its conversions.
fn is_struck(days: &Series, incident: &Incident) -> bool {
    let before = days.over(incident.before);
    match incident.kind {
        IncidentKind::StoppedServing => {
            before.cost > 0.0 && days.spent_just_before(incident.during)
        }
        IncidentKind::ConversionsStopped => {
            days.over(incident.during).clicks * before.rate().unwrap_or(0.0) >= LEAST_DUE
        }
        _ => false,
    }
}

fn off_target(
    account: &Account,
    campaign: &Campaign,
    days: &Series,
    whole: &Series,
    occasion: &Occasion,
) -> Option<Alert> {
    let target = campaign.results.goal.target()?;
    let period = days.latest_settled(TARGET_DAYS)?;
    let metrics = days.over(period);
    let tally = Benchmark::new(target, metrics, whole.over(whole.period())).tally(metrics);
    let by_value = target.is_return();
    let text = |lang: Lang| {
        let name = subject(campaign.name, lang);
        let now = outcome(metrics, by_value, account, lang);
        let goal = Outcome::from(target).show(account.currency);
        let cost = money(metrics.cost, account.currency);
        say!(
            lang,
            "{name} spent {cost} in {period} and had {now}, against a target of {goal}.",
            "{name} 在 {period} 花费 {cost}，{now}，而目标为 {goal}。"
        )
    };
    let alert = Alert {
        days: Some(period),
        ..Alert::new(AlertKind::OffTarget, campaign.name, period.start, text)
    };
    let is_off = if occasion.is_open(&alert) {
        tally.ratio() < BACK_ON_TARGET
    } else {
        tally.ratio() < OFF_TARGET && tally.p_worse() < CHANCE
    };
    (is_off && campaign.results.trust == Trust::Trusted).then_some(alert)
}

/// The month's forecast against the owner's plan. Nothing can be done about a month that is over.
pub fn pacing(account: &Account, position: &Position, occasion: &Occasion) -> Option<Alert> {
    let (forecast, plan) = position.forecast.zip(position.plan)?;
    let last = position.last_day;
    let days_left = last.days_in_month() - last.day();
    let spend = position.month_spend?;
    let amount = |amount| money(amount, account.currency);
    let text = |lang: Lang| {
        let spent = amount(spend);
        let forecast = amount(forecast);
        let planned = amount(plan);
        let daily = amount((plan - spend) / f64::from(days_left));
        if spend >= plan {
            say!(
                lang,
                "The month's plan of {planned} is used up: {spent} is spent, and the month is heading for {forecast}.",
                "当月计划 {planned} 已用完：已花费 {spent}，全月预计 {forecast}。"
            )
        } else {
            say!(
                lang,
                "The month is heading for {forecast}, against a plan of {planned}. Spending {daily} a day from now on would meet it.",
                "当月预计花费 {forecast}，而计划为 {planned}。此后日均花费 {daily} 即可正好达到。"
            )
        }
    };
    let alert = Alert {
        days: Period::spanning([last.first_of_month(), last]),
        ..Alert::new(AlertKind::Pacing, "", last, text)
    };
    let tolerance = if occasion.is_open(&alert) {
        BACK_ON_PLAN
    } else {
        OFF_PLAN
    };
    let margin = (tolerance * plan).max(position.forecast_error);
    (days_left > 0 && (forecast - plan).abs() > margin).then_some(alert)
}
