//! Where the money went: each campaign's cost and result.

use dudufu_evidence::{Message, Show};
use itertools::Itertools;

use super::occasion::{Goal, Occasion};
use super::spend::Scope;
use super::writer::{Cell, Values, Writer};
use crate::checks::top;
use crate::data::Metrics;

const CAMPAIGNS_SHOWN: usize = 10;

/// Less is a sliver of a conversion that is credited to several campaigns. It is no gain, and has no price.
pub const LEAST_RESULT: f64 = 0.5;

/// The costliest campaigns, with what each brought. Those whose conversions are no orders have a table of their own.
pub fn campaigns(writer: &mut Writer, occasion: &Occasion) -> Result<(), Message> {
    let mut active = occasion.now.coverage.campaigns();
    active.retain(|_, it| it.cost > 0.0 || it.converts());
    if active.len() < 2 || active.contains_key("") {
        return Ok(());
    }
    writer.section("campaigns");
    let (unvalued, usual): (Vec<_>, Vec<_>) = active.into_iter().partition(|(name, _)| {
        occasion.goal == Goal::Sales && occasion.spend.unvalued.contains(name)
    });
    table(writer, occasion, occasion.goal, &usual)?;
    writer.group("campaigns_unvalued");
    table(writer, occasion, Goal::Leads, &unvalued)
}

fn table(
    writer: &mut Writer,
    occasion: &Occasion,
    goal: Goal,
    campaigns: &[(&str, Metrics)],
) -> Result<(), Message> {
    // One campaign is named as briefly as it is left out.
    let room = if campaigns.len() == CAMPAIGNS_SHOWN + 1 {
        campaigns.len()
    } else {
        CAMPAIGNS_SHOWN
    };
    let shown = top(campaigns, room, |(_, it)| it.cost);
    let shown = shown.into_iter().map(|(name, _)| *name).collect_vec();
    let names = campaigns.iter().map(|(name, _)| *name);
    let rest = names.filter(|it| !shown.contains(it)).collect_vec();
    let rest = (!rest.is_empty()).then_some((None, Scope::Named(&rest)));
    let measures: &[&str] = match goal {
        Goal::Sales => &["cost", "conversions", "value", "roas"],
        Goal::Leads => &["cost", "clicks", "conversions", "cpa"],
        Goal::Clicks => &["cost", "clicks", "cpc"],
    };
    let rows = shown.iter().map(|name| (Some(*name), Scope::One(name)));
    let known = occasion.now.coverage.sums(Scope::All)?;
    let measures = measures
        .iter()
        .copied()
        .filter(|it| known.get(it).is_some());
    for (campaign, scope) in rows.chain(rest) {
        let sums = occasion.now.coverage.sums(scope)?;
        let (values, name) = named(Values::default().sums("", &sums), campaign);
        let cell = |measure| match measure == "cpa" && sums.get("conversions") < Some(LEAST_RESULT)
        {
            true => (measure, Cell::unknown()),
            false => (measure, Cell::of("", measure)),
        };
        let cells = [name].into_iter().chain(measures.clone().map(cell));
        writer.row(Some(Show::Bars), cells.collect(), &values);
    }
    Ok(())
}

/// The first cell of a campaign's row, or of the row for all the others.
pub fn named<'s>(values: Values<'s>, campaign: Option<&str>) -> (Values<'s>, (&'static str, Cell)) {
    match campaign {
        Some(name) => (
            values.fact("campaign", name),
            ("campaign", Cell::named("campaign")),
        ),
        None => (values, ("campaign", Cell::Worded("others"))),
    }
}
