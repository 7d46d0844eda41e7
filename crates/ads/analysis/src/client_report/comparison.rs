//! The table of the period's results beside those of earlier periods.

use dudufu_evidence::Figure;
use itertools::Itertools;

use super::occasion::{Goal, Occasion, Side};
use super::results::{LEVEL, change, pause};
use super::writer::{Cell, Values, Writer};
use crate::finding::Unit;

/// Each measure beside the previous period's and last year's, and what keeps them from being alike.
pub fn comparison(writer: &mut Writer, occasion: &Occasion) {
    let now = &occasion.now;
    if !now.has_spend() {
        return;
    }
    let others = [
        ("before", "change", &occasion.before),
        ("year", "year_change", &occasion.year),
    ];
    let others = others
        .into_iter()
        .filter_map(|(name, change, side)| Some((name, change, side.as_ref()?)));
    let others = others.collect_vec();
    writer.section(if others.is_empty() {
        "figures_alone"
    } else {
        "figures"
    });
    let mut dates = vec![
        ("measure", Cell::Worded("dates")),
        ("now", Cell::named("period")),
    ];
    for &(name, change, _) in &others {
        dates.extend([(name, Cell::named(name)), (change, Cell::empty())]);
    }
    writer.row(None, dates, &occasion.values());

    let results: &[&str] = match occasion.goal {
        Goal::Sales if occasion.has_unvalued() => &["orders", "value", "order", "roas", "unvalued"],
        Goal::Sales => &["conversions", "rate", "value", "order", "roas"],
        Goal::Leads if occasion.has_side_values() => {
            &["conversions", "rate", "cpa", "value", "roas"]
        }
        Goal::Leads => &["conversions", "rate", "cpa"],
        Goal::Clicks => &[],
    };
    let lengths_differ = occasion
        .before
        .as_ref()
        .filter(|it| it.period.days() != now.period.days());
    for &measure in ["cost", "impressions", "clicks", "ctr", "cpc"]
        .iter()
        .chain(results)
    {
        if now.sums.get(measure).is_some() {
            measure_row(writer, occasion, &others, measure);
        }
        if measure == "cost" && (lengths_differ.is_some() || occasion.has_idle_days()) {
            daily_rows(writer, occasion, &others);
        }
    }

    let values = occasion.values();
    if let Some(before) = lengths_differ.filter(|_| !occasion.has_idle_days()) {
        let values = values
            .clone()
            .amount("days", Unit::Count, now.period.days() as f64);
        let values = values.amount("before_days", Unit::Count, before.period.days() as f64);
        writer.sentence("lengths", &values);
    }
    if let Some(side) = &occasion.year {
        pause(writer, side);
    }
    if occasion.before.is_none() {
        let previous = occasion.spend.whole(occasion.cadence.previous(now.period));
        let key = previous.map_or("no_before", |_| "no_ads_before");
        writer.sentence(key, &values);
    }
}

/// An earlier period: the name of its column, that of its change, and its totals.
type Other<'s, 'o, 'a> = (&'static str, &'static str, &'s Side<'o, 'a>);

/// A cell for the change from the figure `before` to the figure `now`, with a plus if it rose.
fn change_cell<'s>(
    values: Values<'s>,
    name: &str,
    [before, now]: [&str; 2],
    change: Option<f64>,
) -> (Values<'s>, Cell) {
    let Some(change) = change else {
        return (values, Cell::unknown());
    };
    let figure = Figure::formula(format!("({now} - {before}) / {before} * 100")).places(1);
    let sign = if change >= LEVEL { "+" } else { "" };
    (
        values.formula(name, figure),
        Cell::Bare(format!("{sign}{{{name}}}%")),
    )
}

fn measure_row(writer: &mut Writer, occasion: &Occasion, others: &[Other], measure: &'static str) {
    let mut values = occasion.values();
    let mut cells = vec![
        ("measure", Cell::Worded(measure)),
        ("now", Cell::of("", measure)),
    ];
    for &(name, heading, side) in others {
        let moved = change(&side.sums, &occasion.now.sums, measure);
        let cell;
        (values, cell) = change_cell(
            values,
            heading,
            [&format!("{name}_{measure}"), measure],
            moved,
        );
        cells.extend([
            (name, Cell::of(&format!("{name}_"), measure)),
            (heading, cell),
        ]);
    }
    writer.row(None, cells, &values);
}

/// The cost per day. Where the ads were off for a time, it is that of the days with ads, whose number is given too.
fn daily_rows(writer: &mut Writer, occasion: &Occasion, others: &[Other]) {
    let days = |side: &Side| occasion.days_of(side) as f64;
    let daily = |side: &Side| side.coverage.total().cost / days(side);
    let now = &occasion.now;
    let has_idle_days = occasion.has_idle_days();
    let mut values = occasion.values().amount("days", Unit::Count, days(now));
    values = values.formula("daily", Figure::formula("cost / days").money());
    let label = if has_idle_days {
        "running_cost"
    } else {
        "daily_cost"
    };
    let mut costs = vec![
        ("measure", Cell::Worded(label)),
        ("now", Cell::named("daily")),
    ];
    let mut counts = vec![
        ("measure", Cell::Worded("running_days")),
        ("now", Cell::named("days")),
    ];
    for &(name, heading, side) in others {
        let count = if name == "before" {
            "before_days"
        } else {
            "year_days"
        };
        let own = format!("{name}_daily");
        let figure = Figure::formula(format!("{name}_cost / {count}")).money();
        values = values
            .amount(count, Unit::Count, days(side))
            .formula(&own, figure);
        let moved = 100.0 * (daily(now) / daily(side) - 1.0);
        let cell;
        (values, cell) = change_cell(values, heading, [&own, "daily"], Some(moved));
        costs.extend([(name, Cell::named(&own)), (heading, cell)]);
        counts.extend([(name, Cell::named(count)), (heading, Cell::empty())]);
    }
    if has_idle_days {
        writer.row(None, counts, &values);
    }
    writer.row(None, costs, &values);
}
