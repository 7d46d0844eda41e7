//! One value from a column of selected rows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;
use roaring::RoaringBitmap;
use rust_decimal::Decimal;

use super::{Place, Query, Selection, TextIndex, totals};
use crate::amount::{Cell, Reading};
use crate::bilingual::message;
use crate::limits::SAMPLE_ROWS;
use crate::normal::excerpt;
use crate::{Aggregate, Column, Currency, Kind, Message, Numbers, UNKNOWN, currency};

#[derive(Clone)]
pub(crate) struct Measured {
    pub scalar: Scalar,
    pub currency: Option<String>,
    pub percent: bool,
    /// How many of the rows had no value.
    pub blank: usize,
    pub sample: Vec<u32>,
}

/// What a figure comes to: a number, or the one text that its rows share.
#[derive(Clone, Debug)]
pub(crate) enum Scalar {
    Number(Decimal),
    Text(String),
}

impl Measured {
    fn of(scalar: Scalar, rows: &[u32]) -> Self {
        Self {
            scalar,
            currency: None,
            percent: false,
            blank: 0,
            sample: rows.iter().take(SAMPLE_ROWS).copied().collect(),
        }
    }
}

pub(super) fn measure(
    query: &Query,
    selection: &Selection,
    place: Option<Place>,
    aggregate: Aggregate,
) -> Result<Measured, Message> {
    let rows = selection.rows.as_slice();
    let counted = |count: usize| Ok(Measured::of(Scalar::Number(count.into()), rows));
    let Some(Place { position, column }) = place else {
        return if aggregate == Aggregate::Count {
            counted(rows.len())
        } else {
            Err(message!("it names no `column`", "缺少 `column`"))
        };
    };
    let name = column.name();
    if matches!(aggregate, Aggregate::Count | Aggregate::CountDistinct) {
        return counted(count(column, rows, aggregate == Aggregate::CountDistinct));
    }
    if aggregate == Aggregate::Value
        && let Some(text) = one_text(column, rows)
    {
        return Ok(Measured::of(Scalar::Text(text.to_owned()), rows));
    }
    if aggregate == Aggregate::Value && rows.len() > 1 {
        return Err(message!(
            "`value` needs exactly one row, and {0} match; narrow `where`, or use `sum`",
            "`value` 要求恰好一行，但有 {0} 行符合；请收窄 `where` 或改用 `sum`",
            rows.len()
        ));
    }
    let mut measured = match (column.numbers(), query.index(position)) {
        (Some(numbers), _) => {
            let unit = |&row: &u32| {
                numbers
                    .units()
                    .get(row as usize)
                    .filter(|&&unit| unit != UNKNOWN)
                    .map(|&unit| (row, unit.into()))
            };
            reduce(
                name,
                aggregate,
                rows.iter().filter_map(unit),
                rows.len(),
                numbers.scale(),
            )?
        }
        (None, Some(index)) if *column.kind() != Kind::Text => {
            from_text(query, selection, index, name, aggregate)?
        }
        _ => {
            return Err(message!(
                "`{name}` holds text, not numbers",
                "`{name}` 列是文本，不是数字"
            ));
        }
    };
    measured.percent |= *column.kind() == Kind::Percent;
    if (column.kind().is_rate() || measured.percent)
        && matches!(aggregate, Aggregate::Sum | Aggregate::Mean)
    {
        return Err(message!(
            "`{name}` is a rate, which is never summed or averaged; divide two sums in a formula, or take the `value` of one row",
            "`{name}` 是比率，不能求和或求平均；请在公式中用两个合计相除，或用 `value` 取单行的值"
        ));
    }
    let stated = stated_currencies(query, column, rows);
    measured.currency = one_currency(
        stated
            .iter()
            .map(String::as_str)
            .chain(measured.currency.as_deref()),
    )?;
    Ok(measured)
}

/// How many of the rows have a value, or how many different values they have.
fn count(column: &Column, rows: &[u32], distinct: bool) -> usize {
    if let Some(texts) = column.texts() {
        let is_filled = |row: &u32| !texts.get(*row as usize).is_empty();
        let filled = rows.iter().copied().filter(is_filled);
        if !distinct {
            return filled.count();
        }
        let (codes, _) = texts.codes_of(&filled.collect::<Vec<_>>());
        return RoaringBitmap::from_iter(codes).len() as usize;
    }
    let units = column.numbers().map_or(&[][..], Numbers::units);
    let known = rows.iter().filter_map(|&row| units.get(row as usize));
    let known = known.filter(|&&unit| unit != UNKNOWN);
    match distinct {
        true => known.collect::<HashSet<_>>().len(),
        false => known.count(),
    }
}

/// The text that all the rows hold, unless it is a number that a plain table holds as text.
fn one_text<'a>(column: &'a Column, rows: &[u32]) -> Option<&'a str> {
    let texts = column.texts()?;
    let first = texts.get(*rows.first()? as usize);
    let is_text = if *column.kind() == Kind::Text {
        !first.is_empty()
    } else {
        Cell::read(first) == Cell::Text
    };
    (is_text && rows.iter().all(|&row| texts.get(row as usize) == first)).then_some(first)
}

fn from_text(
    query: &Query,
    selection: &Selection,
    index: &TextIndex,
    name: &str,
    aggregate: Aggregate,
) -> Result<Measured, Message> {
    let rows = &selection.rows;
    let cells = index.cells();
    if rows.len() > 1 && aggregate != Aggregate::Min {
        totals::refuse(query, selection)?;
    }
    let mut readings: Vec<(u32, Reading)> = Vec::new();
    for &row in rows {
        match cells.get(index.texts.code(row as usize) as usize) {
            Some(Cell::Number(reading)) => readings.push((row, *reading)),
            Some(Cell::Text) => {
                let cell = excerpt(index.texts.get(row as usize));
                return Err(message!(
                    "`{name}` holds “{cell}”, which is not a number; leave that row out",
                    "`{name}` 列中的“{cell}”不是数字；请排除该行"
                ));
            }
            _ => {}
        }
    }
    let scale = readings
        .iter()
        .map(|(_, reading)| reading.value.scale())
        .max()
        .unwrap_or_default();
    let unit = |(row, Reading { value, .. }): &(u32, Reading)| {
        Some((
            *row,
            value
                .mantissa()
                .checked_mul(10i128.pow(scale - value.scale()))?,
        ))
    };
    let units = readings
        .iter()
        .map(unit)
        .collect::<Option<Vec<_>>>()
        .ok_or_else(too_large)?;
    let mut measured = reduce(name, aggregate, units.iter().copied(), rows.len(), scale)?;
    measured.percent = readings.iter().any(|(_, reading)| reading.percent);
    measured.currency = one_currency(readings.iter().filter_map(|(_, reading)| reading.currency))?;
    Ok(measured)
}

/// `known` gives the rows that have a value, each with that value in units of `10^-scale`.
fn reduce(
    name: &str,
    aggregate: Aggregate,
    known: impl Iterator<Item = (u32, i128)> + Clone,
    rows: usize,
    scale: u32,
) -> Result<Measured, Message> {
    let weight = |unit: i128| match aggregate {
        Aggregate::Min => unit.saturating_neg(),
        Aggregate::Max => unit,
        _ => unit.saturating_abs(),
    };
    let mut count = 0usize;
    let mut sum = 0i128;
    let mut heaviest = BinaryHeap::new();
    let mut floor = i128::MIN;
    for (row, unit) in known.clone() {
        count += 1;
        sum = sum.saturating_add(unit);
        if weight(unit) > floor {
            heaviest.push((Reverse(weight(unit)), row, unit));
            if heaviest.len() > SAMPLE_ROWS {
                floor = heaviest
                    .pop()
                    .map_or(floor, |(Reverse(lightest), ..)| lightest);
            }
        }
    }
    let heaviest = heaviest.into_sorted_vec();
    let Some(&(_, _, first)) = heaviest.first() else {
        return Err(message!(
            "`{name}` has no value in those rows, and unknown is not zero",
            "所选行的 `{name}` 没有值；未知不等于零"
        ));
    };
    let decimal = |units| Decimal::try_from_i128_with_scale(units, scale).map_err(|_| too_large());
    let value = match aggregate {
        Aggregate::Min | Aggregate::Max => decimal(first)?,
        Aggregate::Mean => (decimal(sum)? / Decimal::from(count)).normalize(),
        Aggregate::Median => {
            let mut units: Vec<i128> = known.map(|(_, unit)| unit).collect();
            let (below, &mut middle, _) = units.select_nth_unstable(count / 2);
            let other = match below.iter().max() {
                Some(&lower) if count.is_multiple_of(2) => lower,
                _ => middle,
            };
            (decimal(middle.saturating_add(other))? / Decimal::TWO).normalize()
        }
        _ => decimal(sum)?,
    };
    let sample: Vec<u32> = heaviest.iter().map(|&(_, row, _)| row).collect();
    Ok(Measured {
        blank: rows - count,
        ..Measured::of(Scalar::Number(value), &sample)
    })
}

fn stated_currencies(query: &Query, column: &Column, rows: &[u32]) -> Vec<String> {
    let codes = match column.kind().currency() {
        Some(Currency::Code(code)) => return vec![code.clone()],
        Some(Currency::Column(name)) => query.table.texts(name),
        _ => None,
    };
    let Some(codes) = codes else {
        return Vec::new();
    };
    let rows = if codes.values().len() == 1 {
        &[0]
    } else {
        rows
    };
    let mut written: Vec<&str> = Vec::new();
    for code in rows.iter().map(|&row| codes.get(row as usize)) {
        if written.len() < 10 && !written.contains(&code) {
            written.push(code);
        }
    }
    let known = written
        .into_iter()
        .filter(|code| Cell::read(code) != Cell::Blank);
    known
        .map(|code| currency::named(code).map_or_else(|| code.to_uppercase(), str::to_owned))
        .collect()
}

fn one_currency<'a>(codes: impl Iterator<Item = &'a str>) -> Result<Option<String>, Message> {
    let mut found: Option<&str> = None;
    for code in codes {
        if let Some(other) = found.filter(|&other| !currency::agree(Some(other), Some(code))) {
            return Err(message!(
                "its rows mix {other} and {code}; filter on one currency",
                "所选行混合了 {other} 与 {code}；请按单一货币筛选"
            ));
        }
        found = found
            .filter(|other| other.len() >= code.len())
            .or(Some(code));
    }
    Ok(found.map(str::to_owned))
}

fn too_large() -> Message {
    message!("the result has more than 28 digits", "结果超过 28 位")
}
