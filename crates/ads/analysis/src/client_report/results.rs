//! The period's results at a glance.

use dudufu_evidence::{Figure, Message};
use jiff::ToSpan;

use super::occasion::{Goal, Occasion, Side};
use super::request::Cadence;
use super::spend::{Scope, Sums, is_same_spend};
use super::writer::{Values, Writer};
use crate::benchmark::Target;
use crate::finding::Unit;
use crate::profile::{CHANCE, Trust};
use crate::vocabulary::VOCABULARY;

/// A change of less than this many percent shows as none.
pub const LEVEL: f64 = 0.05;

/// The large figures, and what they come to.
pub fn summary(
    writer: &mut Writer,
    occasion: &Occasion,
    has_other_currencies: bool,
) -> Result<(), Message> {
    writer.section("summary");
    let values = occasion.values();
    if !occasion.now.has_spend() {
        writer.sentence("no_ads", &values);
        return Ok(());
    }
    let measures: &[&str] = match occasion.goal {
        Goal::Sales if occasion.has_unvalued() => &["cost", "value", "roas", "orders"],
        Goal::Sales => &["cost", "value", "roas", "conversions"],
        Goal::Leads => &["cost", "conversions", "cpa", "clicks"],
        Goal::Clicks => &["cost", "clicks", "cpc"],
    };
    for measure in measures {
        tile(writer, occasion, measure);
    }
    if occasion.cadence.is_part(occasion.now.period) {
        let key = match occasion.cadence {
            Cadence::Monthly if occasion.now.coverage.is_by_week() => "whole_weeks",
            Cadence::Monthly => "partial_month",
            Cadence::Weekly => "partial_week",
        };
        writer.sentence(key, &values);
    }
    whole_account(writer, occasion)?;
    // The large figures compare with the previous period, so its idle days belong beside them.
    for side in [&occasion.now].into_iter().chain(&occasion.before) {
        pause(writer, side);
    }
    verdict(writer, occasion);
    if occasion.has_side_values() {
        writer.sentence("side_value", &values);
    }
    if let Some(name) = occasion.costly_failure() {
        let own = occasion.now.coverage.sums(Scope::One(name))?;
        let rest = occasion.now.coverage.sums(Scope::Except(&[name]))?;
        let values = Values::default().sums("", &own).sums("rest_", &rest);
        writer.sentence("failure", &values.fact("campaign", name));
    }
    unvalued(writer, occasion)?;
    best(writer, occasion)?;
    if let Some(plan) = occasion.plan() {
        let share = Figure::formula("cost / plan * 100").places(0);
        let values = values.clone().amount("plan", Unit::Money, plan);
        writer.sentence("of_plan", &values.formula("share", share));
    }
    if occasion.is_open() && occasion.outage().is_none() {
        let day = occasion
            .settled
            .saturating_add(1.day())
            .max(occasion.now.period.start);
        writer.sentence("late", &values.clone().fact("day", day));
    }
    if has_other_currencies {
        writer.sentence(
            "one_currency",
            &values.fact("currency", occasion.account.currency),
        );
    }
    Ok(())
}

/// Gives the total that a file states for the account, where the report's rows are only a part of it.
fn whole_account(writer: &mut Writer, occasion: &Occasion) -> Result<(), Message> {
    let own = occasion.now.coverage.total().cost;
    let stated = occasion.spend.stated(occasion.now.period);
    let is_more = |cost: f64| cost > own && !is_same_spend(cost, own);
    if let Some(stated) = stated.filter(|it| is_more(it.total().cost)) {
        let sums = stated.sums(Scope::All)?;
        writer.sentence("whole_account", &Values::default().sums("", &sums));
    }
    Ok(())
}

/// Tells the campaigns whose conversions are no orders from those that sell.
fn unvalued(writer: &mut Writer, occasion: &Occasion) -> Result<(), Message> {
    if !occasion.has_unvalued() {
        return Ok(());
    }
    let names = &occasion.spend.unvalued;
    let coverage = &occasion.now.coverage;
    let own = coverage.sums(Scope::Named(names))?;
    let selling = coverage.sums(Scope::Except(names))?;
    let mut campaigns = coverage.campaigns();
    campaigns.retain(|name, metrics| names.contains(name) && metrics.converts());
    let are_visits = campaigns
        .keys()
        .all(|it| VOCABULARY.is_about_offline_results(it));
    let key = if are_visits {
        "offline_part"
    } else {
        "unvalued_part"
    };
    writer.sentence(
        key,
        &Values::default().sums("", &own).sums("rest_", &selling),
    );
    Ok(())
}

/// Names the campaign that brought the most, unless its count cannot be believed.
fn best(writer: &mut Writer, occasion: &Occasion) -> Result<(), Message> {
    let goal = occasion.goal;
    let mut campaigns = occasion.now.coverage.campaigns();
    campaigns.retain(|name, metrics| !name.is_empty() && metrics.cost > 0.0);
    let results = campaigns.iter().map(|(name, it)| (*name, goal.result(*it)));
    let most = results.max_by(|a, b| a.1.total_cmp(&b.1));
    let Some((name, _)) = most.filter(|(_, result)| *result > 1.0 && campaigns.len() > 1) else {
        return Ok(());
    };
    let campaign = occasion.account.campaigns().get(name);
    if campaign.is_none_or(|it| it.results.trust != Trust::Inflated) {
        let sums = occasion.now.coverage.sums(Scope::One(name))?;
        let values = Values::default().sums("", &sums).fact("campaign", name);
        writer.sentence(&format!("best_{}", goal.measures().0), &values);
    }
    Ok(())
}

/// Names the days of a period on which nothing was spent, at its start or later.
pub fn pause(writer: &mut Writer, side: &Side) {
    let values = Values::default().fact("period", side.period);
    if let Some(day) = side.late_start() {
        writer.sentence("began", &values.clone().fact("day", day));
    }
    if let Some(days) = side.coverage.pause() {
        writer.sentence("paused", &values.fact("pause", days));
    }
}

/// By how many percent a measure moved.
pub fn change(before: &Sums, now: &Sums, measure: &str) -> Option<f64> {
    let before = before.get(measure).filter(|value| *value > 0.0)?;
    Some(100.0 * (now.get(measure)? - before) / before)
}

fn tile(writer: &mut Writer, occasion: &Occasion, measure: &str) {
    let before = occasion.before.as_ref();
    let change = before.and_then(|it| change(&it.sums, &occasion.now.sums, measure));
    let (note, difference) = match change {
        Some(LEVEL..) => (Some("up"), format!("{measure} - before_{measure}")),
        Some(change) if change <= -LEVEL => (Some("down"), format!("before_{measure} - {measure}")),
        change => (change.map(|_| "level"), String::new()),
    };
    let change = Figure::formula(format!("({difference}) / before_{measure} * 100")).places(1);
    writer.tile(measure, note, &occasion.values().formula("change", change));
}

/// Whether the result is better or worse than before, and whether it meets the target.
fn verdict(writer: &mut Writer, occasion: &Occasion) {
    let values = occasion.values();
    let goal = occasion.goal;
    let now = occasion.now.coverage.tested();
    if goal == Goal::Clicks {
        return writer.sentence("uncounted", &values);
    }
    if let Some(day) = occasion.outage() {
        return writer.sentence("outage", &values.fact("day", day));
    }
    if !occasion.now.coverage.total().converts() {
        return writer.sentence("no_conversions", &values);
    }
    let (_, ratio) = goal.measures();
    if let Some(before) = &occasion.before {
        let before = before.coverage.tested();
        let is_chance = goal.p_differ(before, now) >= CHANCE;
        let word = match goal.is_worse(before, now) {
            _ if is_chance && now.is_repriced(before, |it| goal.result(it)) => "by_cpc",
            _ if is_chance && goal.has_swung(before, now) => "unsure",
            _ if is_chance => "steady",
            false => "better",
            true if occasion.has_worsened(occasion.before.as_ref()) => "worse",
            true => "open",
        };
        writer.sentence(&format!("{ratio}_{word}"), &values);
    }
    // A slow slide, or a slow climb, shows only against last year.
    if let Some(year) = &occasion.year {
        let then = year.coverage.tested();
        let has_improved = !goal.is_worse(then, now) && goal.p_differ(then, now) < CHANCE;
        if goal.has_swung(then, now) && (has_improved || occasion.has_worsened(Some(year))) {
            writer.sentence(&format!("{ratio}_year"), &values);
        }
    }
    if let Some(target) = occasion.target() {
        let word = if meets(target, &occasion.now.sums) {
            "met"
        } else {
            "missed"
        };
        writer.sentence(&format!("{ratio}_{word}"), &with_target(values, target));
    }
}

/// Whether the result meets the target, as far as the two are shown.
pub fn meets(target: Target, sums: &Sums) -> bool {
    match target {
        Target::Cpa(cpa) => sums.get("cpa").is_some_and(|own| own < cpa + 0.005),
        Target::Roas(roas) => sums
            .get("roas")
            .is_some_and(|own| own.round() >= 100.0 * roas),
    }
}

/// Gives `{target}` or `{target_return}`.
pub fn with_target(values: Values, target: Target) -> Values {
    match target {
        Target::Cpa(cpa) => values.amount("target", Unit::Money, cpa),
        Target::Roas(roas) => values.amount("target_return", Unit::Percent, 100.0 * roas),
    }
}
