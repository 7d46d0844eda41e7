//! What to do next. Each step follows from the report's own figures, or from a test of the audit.

use dudufu_evidence::{Figure, Message};
use indexmap::IndexMap;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::campaigns::LEAST_RESULT;
use super::occasion::{Goal, Occasion};
use super::outstanding::{campaign_step, outstanding, owners_target};
use super::results::{meets, with_target};
use super::spend::{Coverage, SILENT_DAYS, Scope};
use super::writer::{Values, Writer};
use crate::checks::{self, top};
use crate::data::{LAG_DAYS, Metrics, Period};
use crate::finding::{Place, Unit};
use crate::profile::{Campaign, Trust, is_suspect};

const NAMES_SHOWN: usize = 5;

/// The audit's tests of searches that never convert.
const WASTE_CHECKS: [&str; 2] = ["T1", "T2"];

/// A month that ends this far over its budget calls for a step.
const OVER_PLAN: f64 = 1.05;

/// A cost that is this many times higher or lower is no longer the same course.
const GROWN: f64 = 1.3;

/// With so many clicks, a conversion rate below this one hints that conversions go unrecorded.
const MANY_CLICKS: f64 = 750.0;
const RARE_RATE: f64 = 0.002;

/// Campaigns without a conversion call for a step once they have cost this many conversions, or this share of all.
const BARREN_CONVERSIONS: f64 = 2.0;
const BARREN_SHARE: f64 = 0.25;

/// A smaller share of the cost, or of the conversions, is worth no step.
const LEAST_SHARE: f64 = 0.03;

/// Later days call for a step when the same cost brings less than this share, with so small a chance.
const SLUMP: f64 = 0.6;
const SLUMP_CHANCE: f64 = 0.002;

/// Adds the section. `unmeasured_since` is the day of the first change that is too recent to judge.
pub fn steps(
    writer: &mut Writer,
    occasion: &Occasion,
    unmeasured_since: Option<Date>,
) -> Result<(), Message> {
    writer.section("next");
    let values = occasion.values();
    let now = &occasion.now;
    let total = now.coverage.total();
    let is_stopped = stop_step(writer, occasion);
    if !now.has_spend() {
        return Ok(());
    }
    if occasion.goal == Goal::Clicks {
        writer.step("next_count", &values);
        return Ok(());
    }
    if occasion.outage().is_some() || !total.converts() {
        writer.step("next_tracking", &values);
        return Ok(());
    }

    let mut is_doubted = counting_step(writer, occasion)?;
    let may_lose = occasion.has_side_values() && now.sums.get("value") < now.sums.get("cost");
    is_doubted |= may_lose && writer.step("next_worth", &values);
    let has_slumped = turn_step(writer, occasion)? || slump_step(writer, occasion)?;
    let mut has_step = is_stopped || is_doubted || has_slumped;
    let over_plan = occasion.plan().filter(|plan| total.cost > OVER_PLAN * plan);
    if let Some(plan) = over_plan {
        has_step |= writer.step(
            "next_over_plan",
            &values.clone().amount("plan", Unit::Money, plan),
        );
    }
    let may_grow = over_plan.is_none() && !has_slumped && !is_doubted;
    has_step |= result_steps(writer, occasion, may_grow)?;
    has_step |= writer.step(
        "next_block",
        &values.clone().fact("names", wasteful_searches(occasion)),
    );
    if let Some(day) = unmeasured_since {
        has_step |= writer.step("next_measure", &values.clone().fact("day", day));
    }
    if !has_step && is_on_course(occasion) {
        writer.step("next_steady", &values);
    }
    if !has_target(occasion) && !is_doubted {
        let (_, ratio) = occasion.goal.measures();
        writer.step(&format!("next_{ratio}_agree"), &values);
    }
    Ok(())
}

/// The steps for the campaigns that stand out, and for the account if none of them is the cause of a poor result.
fn result_steps(writer: &mut Writer, occasion: &Occasion, may_grow: bool) -> Result<bool, Message> {
    let mut told = barren(occasion);
    let mut has_cause = barren_step(writer, occasion, &told)?;
    if let Some(name) = losing(occasion).filter(|name| !told.contains(name)) {
        let sums = occasion.now.coverage.sums(Scope::One(name))?;
        let own = Values::default().sums("", &sums).fact("campaign", name);
        has_cause |= writer.step("next_roas_loss", &own);
        told.push(name);
    }
    let mut has_step = false;
    for campaign in outstanding(occasion, may_grow) {
        if !told.contains(&campaign.name) && campaign_step(writer, occasion, &campaign)? {
            has_cause |= !campaign.is_good();
            has_step = true;
        }
    }
    Ok(has_cause || account_step(writer, occasion) || has_step)
}

/// Whether the owner has set a target, for the account or for any campaign.
fn has_target(occasion: &Occasion) -> bool {
    let mut campaigns = occasion.account.campaigns().iter();
    occasion.target().is_some() || campaigns.any(|it| owners_target(it).is_some())
}

/// Whether the lack of any other step means something: there was a target to miss, or a result to fall from.
fn is_on_course(occasion: &Occasion) -> bool {
    let goal = occasion.goal;
    let now = occasion.now.coverage.tested();
    let is_losing = goal == Goal::Sales && now.value < now.cost;
    let before = occasion.before.as_ref().map(|it| it.coverage.tested());
    let has_held = before.is_some_and(|it| !goal.is_worse(it, now) || !goal.has_swung(it, now));
    let has_shrunk = before.is_some_and(|it| GROWN * now.cost < it.cost);
    let is_usual = !occasion.has_idle_days() && !has_shrunk && occasion.costly_failure().is_none();
    is_usual && (has_target(occasion) || (has_held && !is_losing))
}

/// The step for ads that are off when the data ends, which may be after the period.
fn stop_step(writer: &mut Writer, occasion: &Occasion) -> bool {
    let now = &occasion.now;
    let end = occasion.spend.extent().map_or(now.period.end, |it| it.end);
    let onward = occasion.spend.whole(Period { end, ..now.period });
    let (known, end) = onward
        .as_ref()
        .map_or((&now.coverage, now.period.end), |it| (it, end));
    let active = known
        .active()
        .or_else(|| occasion.before.as_ref()?.coverage.active());
    match active.map(|days| days.end) {
        Some(day) if day.saturating_add(SILENT_DAYS.days()) > end => false,
        Some(day) => writer.step("next_stopped", &Values::default().fact("day", day)),
        None => writer.step("next_restart", &occasion.values()),
    }
}

/// The step for conversions that are too many to be customers, or too few to be all of them.
fn counting_step(writer: &mut Writer, occasion: &Occasion) -> Result<bool, Message> {
    let total = occasion.now.coverage.total();
    if total.clicks >= MANY_CLICKS && total.rate() < Some(RARE_RATE) {
        return Ok(writer.step("next_rare", &occasion.values()));
    }
    let inflated = campaigns_where(occasion, |campaign, metrics| {
        campaign.results.trust == Trust::Inflated && is_suspect(metrics)
    });
    let conversions: f64 = inflated.values().map(|it| it.conversions).sum();
    if conversions < LEAST_SHARE * total.conversions {
        return Ok(false);
    }
    let names = top(inflated, NAMES_SHOWN, |(_, it)| it.conversions);
    let names = names.into_iter().map(|(name, _)| name).collect_vec();
    let sums = occasion.now.coverage.sums(Scope::Named(&names))?;
    let values = Values::default().sums("", &sums);
    Ok(writer.step("next_inflated", &values.fact("names", names.join(", "))))
}

fn is_slump(goal: Goal, earlier: &Coverage, later: &Coverage) -> bool {
    let [earlier, later] = [earlier, later].map(Coverage::tested);
    goal.gain(earlier, later) < SLUMP && goal.p_differ(earlier, later) < SLUMP_CHANCE
}

/// The step for a result that fell away within the period, which its average hides. Only settled days are judged.
fn turn_step(writer: &mut Writer, occasion: &Occasion) -> Result<bool, Message> {
    let start = occasion.now.period.start;
    let half = Period {
        start,
        end: occasion.settled,
    }
    .days()
        / 2;
    let middle = start.saturating_add(half.days());
    let first = Period {
        start,
        end: middle.saturating_sub(1.day()),
    };
    let second = Period {
        start: middle,
        end: occasion.settled,
    };
    let halves = occasion
        .spend
        .whole(first)
        .zip(occasion.spend.whole(second));
    let has_turned = |(earlier, later): &(Coverage, Coverage)| {
        half >= LAG_DAYS && is_slump(occasion.goal, earlier, later)
    };
    let Some((earlier, later)) = halves.filter(has_turned) else {
        return Ok(false);
    };
    let (earlier, later) = (earlier.sums(Scope::All)?, later.sums(Scope::All)?);
    let values = Values::default().sums("before_", &earlier).sums("", &later);
    let values = values.fact("before", first).fact("period", second);
    Ok(writer.step(
        &format!("next_{}_turn", occasion.goal.measures().1),
        &values,
    ))
}

/// The step for a result that has fallen away in the days since the period.
fn slump_step(writer: &mut Writer, occasion: &Occasion) -> Result<bool, Message> {
    let now = &occasion.now;
    let since = occasion.spend.extent().map(|extent| Period {
        start: now.period.end.saturating_add(1.day()),
        end: extent.end,
    });
    // A shorter time is mostly days whose conversions are still to come.
    let since = since.filter(|days| days.days() >= 2 * LAG_DAYS);
    let Some((since, later)) = since.and_then(|days| Some((days, occasion.spend.whole(days)?)))
    else {
        return Ok(false);
    };
    let goal = occasion.goal;
    if !is_slump(goal, &now.coverage, &later) {
        return Ok(false);
    }
    let sums = later.sums(Scope::All)?;
    let values = occasion.values().sums("since_", &sums).fact("since", since);
    Ok(writer.step(&format!("next_{}_since", goal.measures().1), &values))
}

/// The period's totals of the named campaigns that still show ads and pass the test.
fn campaigns_where<'a>(
    occasion: &Occasion<'_, 'a>,
    test: impl Fn(&Campaign, Metrics) -> bool,
) -> IndexMap<&'a str, Metrics> {
    let mut campaigns = occasion.now.coverage.campaigns();
    campaigns.retain(|name, metrics| {
        let campaign = occasion.account.campaigns().get(name);
        !name.is_empty() && campaign.is_some_and(|it| it.present.serves() && test(it, *metrics))
    });
    campaigns
}

/// The costliest campaigns that are there to convert and did not, if they cost enough to matter.
fn barren<'a>(occasion: &Occasion<'_, 'a>) -> Vec<&'a str> {
    let total = occasion.now.coverage.tested();
    let barren = campaigns_where(occasion, |campaign, metrics| {
        metrics.conversions < LEAST_RESULT
            && metrics.cost >= LEAST_SHARE * total.cost
            && !campaign.is_to_be_seen()
    });
    let barren = top(barren, NAMES_SHOWN, |(_, it)| it.cost);
    let cost: f64 = barren.iter().map(|(_, it)| it.cost).sum();
    let is_dear = cost >= (BARREN_CONVERSIONS * total.cpa()).min(BARREN_SHARE * total.cost);
    let names = barren.into_iter().map(|(name, _)| name);
    names.filter(|_| is_dear).collect()
}

/// The campaign without a target of the owner's whose sales fell furthest short of its cost, if it cost enough to matter.
fn losing<'a>(occasion: &Occasion<'_, 'a>) -> Option<&'a str> {
    let total = occasion.now.coverage.tested();
    let least = (BARREN_CONVERSIONS * total.cpa()).max(LEAST_SHARE * total.cost);
    let losing = campaigns_where(occasion, |campaign, metrics| {
        let sells = campaign.sells && !occasion.spend.unvalued.contains(&campaign.name);
        let is_judged = sells && !campaign.is_to_be_seen() && owners_target(campaign).is_none();
        is_judged && metrics.converts() && metrics.cost >= least && metrics.value < metrics.cost
    });
    let (name, _) = top(losing, 1, |(_, it)| it.cost - it.value).pop()?;
    (occasion.goal == Goal::Sales).then_some(name)
}

fn barren_step(writer: &mut Writer, occasion: &Occasion, names: &[&str]) -> Result<bool, Message> {
    let key = match names {
        [] => return Ok(false),
        [_] => "next_barren",
        _ => "next_barren_all",
    };
    let sums = occasion.now.coverage.sums(Scope::Named(names))?;
    let values = Values::default()
        .sums("", &sums)
        .sums("all_", &occasion.now.sums)
        .formula("share", Figure::formula("cost / all_cost * 100").places(0))
        .fact("campaign", names.join(", "));
    Ok(writer.step(key, &values))
}

/// The step for a result that has worsened or misses its target, where no one campaign is the cause.
fn account_step(writer: &mut Writer, occasion: &Occasion) -> bool {
    let values = occasion.values();
    let (_, ratio) = occasion.goal.measures();
    let before = occasion.before.as_ref();
    let cost = occasion.now.coverage.total().cost;
    let has_grown = before.is_some_and(|it| cost > GROWN * it.coverage.total().cost);
    match occasion.target() {
        _ if occasion.costly_failure().is_some() => false,
        _ if occasion.has_worsened(before) && has_grown => {
            writer.step(&format!("next_{ratio}_scaled"), &values)
        }
        _ if occasion.has_worsened(before) => writer.step("next_account", &values),
        Some(target) if !meets(target, &occasion.now.sums) && !occasion.is_open() => {
            writer.step(&format!("next_{ratio}_gap"), &with_target(values, target))
        }
        None if occasion.has_worsened(occasion.year.as_ref()) => writer.step("next_year", &values),
        _ => false,
    }
}

/// The searches that an audit would propose to block as proven waste. It is empty if there are none.
fn wasteful_searches(occasion: &Occasion) -> String {
    let account = occasion.account;
    let checks = checks::all()
        .into_iter()
        .filter(|check| WASTE_CHECKS.contains(&check.id));
    let findings = checks
        .filter_map(|check| (check.run)(account).ok())
        .flatten();
    let proven = findings.filter(|finding| finding.place == Place::Proven);
    let changes = proven.flat_map(|finding| finding.changes);
    let open =
        changes.filter(|it| !account.brief.recalled.is_settled(it) && account.admits(it).is_ok());
    let texts = open.filter_map(|change| Some(change.added_negative()?.text.clone()));
    texts.unique().take(NAMES_SHOWN).join(", ")
}
