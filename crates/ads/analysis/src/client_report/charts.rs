//! The charts of cost and result over time.

use dudufu_evidence::{Message, Show};
use itertools::Itertools;
use jiff::ToSpan;

use super::occasion::{Occasion, Side};
use super::request::Cadence;
use super::spend::is_same_spend;
use super::writer::{Cell, Values, Writer};
use crate::data::Period;

/// How many months or weeks a chart looks back, the report's own included.
const HISTORY: usize = 13;

/// A longer period gets no chart by day.
const MAX_DAYS_DRAWN: i64 = 62;

/// Charts of cost and result: for each day of the period, and for the months or weeks up to it.
pub fn over_time(writer: &mut Writer, occasion: &Occasion) -> Result<(), Message> {
    writer.section("over_time");
    let Occasion { now, cadence, .. } = occasion;
    let length = now.period.days();
    if length <= MAX_DAYS_DRAWN && now.has_spend() {
        let days = now.period.start.series(1.day()).take(length as usize);
        let days = sides(
            occasion,
            days.map(|day| Period {
                start: day,
                end: day,
            }),
        )?;
        // A table by day may hold only some of the campaigns.
        let cost = days.iter().map(|day| day.coverage.total().cost).sum();
        if days.len() > 1
            && days.len() as i64 == length
            && is_same_spend(cost, now.coverage.total().cost)
        {
            writer.group("by_day");
            chart(writer, occasion, "date", &days);
        }
    }
    // Rows by week make up no months.
    if now.coverage.is_by_week() {
        let weeks = occasion.spend.spans();
        let weeks = weeks.filter(|it| it.days() == 7 && it.end <= now.period.end);
        return history(
            writer,
            occasion,
            "by_week",
            weeks.sorted().dedup().collect_vec().into_iter().rev(),
        );
    }
    let last = match cadence.is_part(now.period) {
        true => cadence.previous(cadence.around(now.period.start)),
        false => now.period,
    };
    if last.days() > cadence.around(last.start).days() {
        return Ok(());
    }
    let earlier = std::iter::successors(Some(last), |it| Some(cadence.previous(*it)));
    let heading = match cadence {
        Cadence::Monthly => "by_month",
        Cadence::Weekly => "by_week",
    };
    history(writer, occasion, heading, earlier)
}

/// Charts the latest of these periods, which come the latest first, from the first that had spend throughout.
fn history(
    writer: &mut Writer,
    occasion: &Occasion,
    heading: &str,
    periods: impl Iterator<Item = Period>,
) -> Result<(), Message> {
    let mut history = sides(occasion, periods.take(HISTORY))?;
    // A first month of a few days would pass for a poor one.
    let is_under_way = |side: &Side| side.has_spend() && side.late_start().is_none();
    let began = history.iter().rposition(is_under_way);
    history.truncate(began.map_or(0, |position| position + 1));
    history.reverse();
    if history.len() > 2 {
        writer.group(heading);
        chart(writer, occasion, "dates", &history);
    }
    Ok(())
}

/// These periods, up to the first that the data does not hold.
fn sides<'o, 'a>(
    occasion: &Occasion<'o, 'a>,
    periods: impl Iterator<Item = Period>,
) -> Result<Vec<Side<'o, 'a>>, Message> {
    periods
        .map_while(|period| Side::new(occasion.spend, period).transpose())
        .collect()
}

fn chart(writer: &mut Writer, occasion: &Occasion, heading: &str, sides: &[Side]) {
    let (result, _) = occasion.goal.measures();
    for side in sides {
        let cells = vec![
            (heading, Cell::named("period")),
            ("cost", Cell::of("", "cost")),
            (result, Cell::of("", result)),
        ];
        let values = Values::default()
            .sums("", &side.sums)
            .fact("period", side.period);
        writer.row(Some(Show::Columns), cells, &values);
    }
}
