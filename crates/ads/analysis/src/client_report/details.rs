//! The searches, keywords, products, places and devices that brought the most, from tables of the report's own days.

use dudufu_ads_model::table::{Kind, col};
use dudufu_evidence::{Condition, DateRange, Message};
use itertools::Itertools;

use super::campaigns::LEAST_RESULT;
use super::occasion::{Goal, Occasion};
use super::spend::{Sums, own_rows};
use super::writer::{Cell, Values, Writer};
use crate::checks::top;
use crate::data::{Part, Row, group_by};

const ROWS_SHOWN: usize = 5;

/// What has less than this share of the first row's result does not lead.
const LEAST_SHARE: f64 = 0.01;

/// The kinds of table that hold all the spend of each row's ad group, place or device.
const WHOLE: &[Kind] = &[Kind::Segments, Kind::Campaigns, Kind::AdGroups];

/// Each list's column, the key of that column's heading, and the kinds of table that it may come from.
const LISTS: [(&str, &str, &[Kind]); 6] = [
    (col::AD_GROUP, "ad_group", &[Kind::AdGroups]),
    (col::KEYWORD, "keyword", &[Kind::Keywords]),
    (col::SEARCH_TERM, "search", &[Kind::SearchTerms]),
    (col::PRODUCT_TITLE, "product", &[Kind::Products]),
    (col::LOCATION, "place", WHOLE),
    (col::DEVICE, "device", WHOLE),
];

/// The devices that have a name in each language.
const DEVICES: [&str; 3] = ["mobile", "desktop", "tablet"];

/// Adds a list for each kind of table that has at least two things to name.
pub fn details(writer: &mut Writer, occasion: &Occasion) -> Result<(), Message> {
    writer.section("details");
    let period = occasion.now.period;
    let is_of_period = |part: &Part| {
        let holds_it = part
            .period
            .is_some_and(|it| it.includes(period.start) && it.includes(period.end));
        part.period == Some(period) || (holds_it && part.has(col::DATE))
    };
    for (column, heading, kinds) in LISTS {
        let mut parts = kinds
            .iter()
            .flat_map(|kind| occasion.account.parts_of(*kind));
        let part = parts.find(|it| {
            it.has(column) && it.has(col::COST) && !it.is_remembered && is_of_period(it)
        });
        if let Some(part) = part {
            list(writer, occasion, part, column, heading)?;
        }
    }
    Ok(())
}

fn list<'a>(
    writer: &mut Writer,
    occasion: &Occasion<'_, 'a>,
    part: &'a Part<'a>,
    column: &str,
    heading: &str,
) -> Result<(), Message> {
    let account = occasion.account;
    let period = occasion.now.period;
    let is_own =
        |row: &Row| account.holds(*row) && row.date().is_none_or(|day| period.includes(day));
    let mut groups = group_by(part.rows().filter(is_own), |row| row.text(column));
    groups.retain(|name, _| !name.is_empty() && (column != col::DEVICE || DEVICES.contains(name)));
    // The leading places of a corner of the account would pass for those of all of it.
    let cost: f64 = groups.values().map(|it| it.metrics.cost).sum();
    if WHOLE.contains(&part.kind) && cost < occasion.now.coverage.total().cost / 2.0 {
        return Ok(());
    }
    let best = |goal: Goal| {
        let results = groups
            .iter()
            .map(|(name, it)| (*name, goal.result(it.metrics)));
        let mut best = top(results, ROWS_SHOWN, |(_, result)| *result);
        let least = LEAST_RESULT.max(LEAST_SHARE * best.first()?.1);
        best.retain(|(_, result)| *result >= least);
        (best.len() > 1).then_some((goal, best))
    };
    // A table may lack the values, or the conversions, that the account is judged by.
    let goals = [Goal::Sales, Goal::Leads, Goal::Clicks].into_iter();
    let Some((goal, best)) = goals.skip_while(|it| *it != occasion.goal).find_map(best) else {
        return Ok(());
    };
    writer.group(&format!("top_{heading}"));
    let (result, _) = goal.measures();
    let days = part.has(col::DATE).then(|| DateRange {
        column: col::DATE.to_owned(),
        from: period.start,
        to: period.end,
    });
    for (name, _) in best {
        let mut filter = own_rows(account, part);
        filter.insert(column.to_owned(), Condition::is(name));
        let mut sums = Sums::known_to(std::iter::once(part));
        sums.add(part, filter, days.clone())?;
        let device = DEVICES
            .into_iter()
            .find(|it| column == col::DEVICE && *it == name);
        let label = device.map_or_else(|| Cell::named("name"), Cell::Worded);
        let measures = [result, "conversions", "clicks", "cost"]
            .into_iter()
            .unique();
        let measures = measures.filter(|it| sums.get(it).is_some());
        let cells = [(heading, label)].into_iter();
        let cells = cells.chain(measures.map(|it| (it, Cell::of("", it))));
        let values = Values::default()
            .sums("", &sums)
            .fact("name", readable(column, name));
        writer.row(None, cells.collect(), &values);
    }
    Ok(())
}

/// Google writes a radius as `15.0|mi|Acle, Norwich`.
fn readable(column: &str, name: &str) -> String {
    match name.splitn(3, '|').collect_tuple() {
        Some((radius, unit @ ("mi" | "km"), place)) if column == col::LOCATION => {
            format!("{place} ({} {unit})", radius.trim_end_matches(".0"))
        }
        _ => name.to_owned(),
    }
}
