//! What moved the cost and the result, and which campaigns did.

use dudufu_evidence::{Figure, Message, Show};
use indexmap::IndexMap;
use itertools::Itertools;

use super::campaigns::{LEAST_RESULT, named};
use super::occasion::{Goal, Occasion, Side};
use super::spend::Scope;
use super::writer::{Cell, Values, Writer};
use crate::checks::top;
use crate::stats;

const MOVERS_SHOWN: usize = 6;

/// A total that moved by less than this share needs no explanation.
const WORTH_EXPLAINING: f64 = 0.02;

/// A factor that went this many times as far as its total was mostly offset by another, and so explains nothing.
const OFFSET: f64 = 3.0;

/// Of the campaigns that started or stopped, so many are named, if they had this share of a period's cost.
const NAMES_SHOWN: usize = 4;
const LEAST_SHARE: f64 = 0.01;

/// Names the factor that moved each total most, then the campaigns that moved the result.
pub fn drivers(writer: &mut Writer, occasion: &Occasion) -> Result<(), Message> {
    let Some(before) = occasion
        .before
        .as_ref()
        .filter(|_| occasion.now.has_spend())
    else {
        return Ok(());
    };
    writer.section("drivers");
    // While the tracking is in doubt, only the clicks can be explained.
    let goal = if occasion.outage().is_some() {
        Goal::Clicks
    } else {
        occasion.goal
    };
    let mut totals: Vec<(&str, &[&str])> = vec![("cost", &["clicks", "cpc"])];
    match goal {
        Goal::Sales if occasion.has_unvalued() => totals.push(("value", &["orders", "order"])),
        Goal::Sales => totals.push(("value", &["clicks", "rate", "order"])),
        Goal::Leads => totals.push(("conversions", &["clicks", "rate"])),
        Goal::Clicks => {}
    }
    for (total, factors) in totals {
        if let Some(factor) = main_factor(occasion, before, total, factors) {
            writer.sentence(&format!("{total}_by_{factor}"), &occasion.values());
        }
    }
    if let Some(name) =
        main_source_of_clicks(before, &occasion.now).filter(|_| goal != Goal::Clicks)
    {
        writer.sentence("clicks_from", &occasion.values().fact("campaign", name));
    }
    turnover(writer, occasion, before);
    movers(writer, occasion, before, goal)
}

/// The campaign that accounts for most of a large change in clicks, among several.
fn main_source_of_clicks<'a>(before: &Side<'_, 'a>, now: &Side<'_, 'a>) -> Option<&'a str> {
    let [old, new] = [before, now].map(|side| side.coverage.campaigns());
    let [earlier, later] = [before, now].map(|side| side.coverage.total().clicks);
    let names = new.keys().chain(old.keys()).copied().unique().collect_vec();
    if names.len() < 3 || names.contains(&"") || !stats::is_swing(later / earlier) {
        return None;
    }
    let share = |name: &&str| {
        let [old, new] = [&old, &new].map(|all| all.get(*name).map_or(0.0, |it| it.clicks));
        (new - old) / (later - earlier)
    };
    top(names, 1, share).pop().filter(|name| share(name) > 0.5)
}

/// Names the main campaigns that started or stopped. One that goes on under another name did neither.
fn turnover(writer: &mut Writer, occasion: &Occasion, before: &Side) {
    let now = &occasion.now;
    let [old, new] = [before, now].map(|side| side.coverage.campaigns());
    if old.contains_key("") || new.contains_key("") {
        return;
    }
    let costs = |name: &str| [&old, &new].map(|all| all.get(name).map_or(0.0, |it| it.cost));
    let most = |name: &str| costs(name).into_iter().fold(0.0, f64::max);
    let least = LEAST_SHARE * now.coverage.total().cost;
    let last_active = now.coverage.active().map(|days| days.end);
    let is_early = |day| now.period.includes(day) && Some(day) <= last_active;
    let campaigns = occasion.account.campaigns().iter();
    let successors = campaigns
        .clone()
        .filter_map(|it| it.successor)
        .collect_vec();
    let main = campaigns.filter(|it| most(it.name) >= least);
    let started = main.clone().filter(|it| {
        let [earlier, _] = costs(it.name);
        earlier <= 0.0 && !successors.contains(&it.name)
    });
    let stopped = main.filter(|it| {
        let [_, later] = costs(it.name);
        it.successor.is_none() && (later <= 0.0 || it.stopped().is_some_and(is_early))
    });
    for (key, campaigns) in [
        ("started", started.collect_vec()),
        ("stopped", stopped.collect_vec()),
    ] {
        let named = top(campaigns, NAMES_SHOWN, |it| most(it.name));
        let names = named.iter().map(|it| it.name).join(", ");
        writer.sentence(key, &Values::default().fact("names", names));
    }
}

/// The campaigns among these names, each with all the names that it has had, the latest first.
fn by_latest_name<'n>(occasion: &Occasion, names: &[&'n str]) -> Vec<Vec<&'n str>> {
    let campaigns = occasion.account.campaigns();
    let later = |name: &&'n str| {
        let successor = campaigns.get(name)?.successor?;
        names.iter().copied().find(|it| *it == successor)
    };
    let mut groups = IndexMap::<&str, Vec<&str>>::new();
    for &name in names {
        let latest = std::iter::successors(Some(name), later)
            .last()
            .unwrap_or(name);
        let group = groups.entry(latest).or_insert_with(|| vec![latest]);
        if name != latest {
            group.push(name);
        }
    }
    groups.into_values().collect()
}

/// A total is the product of its factors, so their logarithms add up. This is the one that went furthest its way.
fn main_factor<'f>(
    occasion: &Occasion,
    before: &Side,
    total: &str,
    factors: &[&'f str],
) -> Option<&'f str> {
    let now = &occasion.now;
    let growth = |measure| {
        Some((now.sums.get(measure)? / before.sums.get(measure)?).ln()).filter(|it| it.is_finite())
    };
    let whole = growth(total).filter(|growth| growth.abs() >= WORTH_EXPLAINING)?;
    // What a shorter or longer month accounts for has no other cause.
    let daily = whole - (occasion.days_of(now) as f64 / occasion.days_of(before) as f64).ln();
    if daily * whole.signum() < WORTH_EXPLAINING {
        return None;
    }
    let parts = factors
        .iter()
        .map(|factor| Some((*factor, growth(factor)? / whole)));
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    let (factor, part) = parts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (part < OFFSET).then_some(factor)
}

fn movers(
    writer: &mut Writer,
    occasion: &Occasion,
    before: &Side,
    goal: Goal,
) -> Result<(), Message> {
    let (result, _) = goal.measures();
    let [old, new] = [
        before.coverage.campaigns(),
        occasion.now.coverage.campaigns(),
    ];
    let names = new.keys().chain(old.keys()).copied().unique().collect_vec();
    if names.len() < 2 || names.contains(&"") || before.sums.get(result).is_none() {
        return Ok(());
    }
    let moved = |names: &[&str]| {
        let [old, new] = [&old, &new].map(|totals| {
            let own = names.iter().filter_map(|name| totals.get(*name));
            goal.result(own.copied().sum())
        });
        new - old
    };
    let campaigns = by_latest_name(occasion, &names).into_iter();
    let sells = |names: &[&str]| names.iter().all(|it| !occasion.spend.unvalued.contains(it));
    let moving = campaigns.filter(|names| moved(names).abs() >= LEAST_RESULT && sells(names));
    let mut shown = top(moving, MOVERS_SHOWN, |names| moved(names).abs());
    if shown.is_empty() {
        return Ok(());
    }
    shown.sort_by(|a, b| moved(b).total_cmp(&moved(a)));
    for (campaign, earlier) in shown.iter().filter_map(|names| names.split_first()) {
        let values = Values::default().fact("campaign", campaign);
        writer.sentence("renamed", &values.fact("names", earlier.join(", ")));
    }
    writer.group(&format!("moved_{result}"));
    let all_shown = shown.concat();
    let rest = names.iter().copied().filter(|it| !all_shown.contains(it));
    let has_rest = moved(&rest.collect_vec()).abs() >= LEAST_RESULT;
    let rest = has_rest.then_some((None, Scope::Except(&all_shown)));
    let rows = shown
        .iter()
        .map(|names| (names.first().copied(), Scope::Named(names)));
    for (campaign, scope) in rows.chain(rest) {
        let (old, new) = (
            before.coverage.sums(scope)?,
            occasion.now.coverage.sums(scope)?,
        );
        // A campaign without rows in a period has no figure there.
        let difference =
            Figure::formula(match [&old, &new].map(|it| it.cells(result).is_empty()) {
                [true, _] => result.to_owned(),
                [_, true] => format!("-before_{result}"),
                _ => format!("{result} - before_{result}"),
            });
        let difference = if goal == Goal::Sales {
            difference.money()
        } else {
            difference
        };
        let sign = if new.get(result) > old.get(result) {
            "+"
        } else {
            ""
        };
        let values = Values::default().sums("", &new).sums("before_", &old);
        let (values, name) = named(values.formula("difference", difference), campaign);
        let cells = vec![
            name,
            ("difference", Cell::Bare(format!("{sign}{{difference}}"))),
            ("now", Cell::of("", result)),
            ("before", Cell::of("before_", result)),
        ];
        writer.row(Some(Show::Bars), cells, &values);
    }
    Ok(())
}
