//! Sorts rows into groups, in time linear in their number.

use std::hash::Hash;

use foldhash::HashMap;
use rust_decimal::Decimal;

use super::TimeUnit;
use super::dates::weekday_position;
use crate::{Column, UNKNOWN};

/// Marks a row that belongs to no group, having no date or number there.
const NONE: u32 = u32::MAX;

/// A dimension, bound to its column.
pub(super) struct Key<'a> {
    pub column: &'a Column,
    pub unit: Option<TimeUnit>,
}

/// For each of some rows, a number below `count`, or `NONE`.
pub(super) struct Ids {
    pub ids: Vec<u32>,
    pub count: usize,
}

/// The rows of each group, in their order.
#[derive(Default)]
pub(super) struct Buckets {
    rows: Vec<u32>,
    ends: Vec<u32>,
}

impl Key<'_> {
    /// The key of the row's group.
    pub fn of(&self, row: u32) -> String {
        let cell = self.column.cell(row as usize);
        match self.unit.zip(TimeUnit::day_of(&cell)) {
            Some((unit, day)) => unit.key(day),
            None => cell.into_owned(),
        }
    }

    /// Numbers go by size, weekdays by the week, and other keys by their spelling.
    pub fn rank(&self, row: u32) -> (Option<Decimal>, String) {
        let key = self.of(row);
        let number = weekday_position(&key.to_lowercase()).map(Decimal::from);
        (number.or_else(|| key.parse().ok()), key)
    }

    fn ids(&self, rows: &[u32]) -> Ids {
        let cells = rows.iter().map(|&row| row as usize);
        let Some(texts) = self.column.texts() else {
            let units = self.column.numbers().map_or(&[][..], |it| it.units());
            return numbered(
                0,
                cells.map(|row| units.get(row).filter(|it| **it != UNKNOWN)),
            );
        };
        if let Some(unit) = self.unit {
            let keys = texts.values().map(TimeUnit::day_of);
            let by_code = numbered(0, keys.map(|day| Some(unit.key(day?))));
            let id = |row| by_code.ids.get(texts.code(row) as usize).copied();
            return Ids {
                ids: cells.map(|row| id(row).unwrap_or(NONE)).collect(),
                count: by_code.count,
            };
        }
        let (ids, count) = texts.codes_of(rows);
        Ids { ids, count }
    }
}

/// The group of each row. Some numbers may go unused.
pub(super) fn ids(keys: &[Key], rows: &[u32]) -> Ids {
    let each = keys.iter().map(|key| key.ids(rows));
    let combined = each.reduce(|one, other| {
        let pairs = one.ids.iter().zip(&other.ids);
        numbered(
            one.count.max(other.count).min(rows.len()),
            pairs.map(|(&one, &other)| (one != NONE && other != NONE).then_some((one, other))),
        )
    });
    combined.unwrap_or(Ids {
        ids: Vec::new(),
        count: 0,
    })
}

/// Numbers values in order of first appearance, with room for `expected` different ones.
fn numbered<T: Hash + Eq>(expected: usize, values: impl Iterator<Item = Option<T>>) -> Ids {
    let mut known: HashMap<T, u32> =
        HashMap::with_capacity_and_hasher(expected, Default::default());
    let ids = values.map(|value| {
        let next = known.len() as u32;
        value.map_or(NONE, |value| *known.entry(value).or_insert(next))
    });
    Ids {
        ids: ids.collect(),
        count: known.len(),
    }
}

impl Buckets {
    /// A counting sort of `rows` by their `ids`.
    pub fn new(rows: &[u32], ids: &[u32], count: usize) -> Self {
        let mut ends = vec![0u32; count];
        for &id in ids {
            if let Some(size) = ends.get_mut(id as usize) {
                *size += 1;
            }
        }
        let mut start = 0;
        for slot in &mut ends {
            start += std::mem::replace(slot, start);
        }
        let mut sorted = vec![0; start as usize];
        for (&row, &id) in rows.iter().zip(ids) {
            if let Some(end) = ends.get_mut(id as usize)
                && let Some(slot) = sorted.get_mut(*end as usize)
            {
                *slot = row;
                *end += 1;
            }
        }
        Self { rows: sorted, ends }
    }

    /// The rows of one group.
    pub fn get(&self, group: usize) -> &[u32] {
        let start = group.checked_sub(1).and_then(|it| self.ends.get(it));
        let start = start.map_or(0, |&start| start as usize);
        let rows = self
            .ends
            .get(group)
            .and_then(|&end| self.rows.get(start..end as usize));
        rows.unwrap_or_default()
    }
}
