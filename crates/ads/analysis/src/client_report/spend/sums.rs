//! The exact sums of some rows, as figures that a draft can cite.

use dudufu_ads_model::table::col;
use dudufu_evidence::{Condition, DateRange, Filter, Measure, Message, Query, QueryCell};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::data::Part;

/// The sums that a report uses, each with its column.
const SUMS: [(&str, &str); 5] = [
    ("cost", col::COST),
    ("impressions", col::IMPRESSIONS),
    ("clicks", col::CLICKS),
    ("conversions", col::CONVERSIONS),
    ("value", col::CONVERSION_VALUE),
];

/// Which campaigns a total is of.
#[derive(Clone, Copy)]
pub enum Scope<'n> {
    All,
    One(&'n str),
    /// Several campaigns, or one under all its names.
    Named(&'n [&'n str]),
    Except(&'n [&'n str]),
}

/// The sums of some rows, each with a cell for every table that adds to it. An unknown sum is absent.
#[derive(Clone, Default)]
pub struct Sums(IndexMap<&'static str, Vec<QueryCell>>);

impl Scope<'_> {
    pub(super) fn holds(self, campaign: &str) -> bool {
        match self {
            Self::All => true,
            Self::One(name) => name == campaign,
            Self::Named(names) => names.contains(&campaign),
            Self::Except(names) => !names.contains(&campaign),
        }
    }

    pub(super) fn condition(self) -> Option<Condition> {
        match self {
            Self::All => None,
            Self::One(name) => Some(Condition::is(name)),
            Self::Named(names) => Some(Condition::any_of(names)),
            Self::Except(names) => Some(!Condition::any_of(names)),
        }
    }
}

/// A ratio's two sums, and whether it is a percentage.
pub fn ratio(name: &str) -> Option<(&'static str, &'static str, bool)> {
    match name {
        "cpa" => Some(("cost", "conversions", false)),
        "cpc" => Some(("cost", "clicks", false)),
        "ctr" => Some(("clicks", "impressions", true)),
        "order" => Some(("sales", "orders", false)),
        "rate" => Some(("conversions", "clicks", true)),
        "roas" => Some(("value", "cost", true)),
        _ => None,
    }
}

impl Sums {
    /// The sums that all these tables have, of no rows yet.
    pub fn known_to<'a>(parts: impl Iterator<Item = &'a Part<'a>> + Clone) -> Self {
        let is_known = |(_, column): &(&str, &str)| parts.clone().all(|it| it.has(column));
        let known = SUMS.into_iter().filter(is_known);
        Self(known.map(|(name, _)| (name, Vec::new())).collect())
    }

    /// Adds some rows of a table.
    pub fn add(
        &mut self,
        part: &Part,
        filter: Filter,
        period: Option<DateRange>,
    ) -> Result<(), Message> {
        let known = SUMS
            .into_iter()
            .filter(|(name, _)| self.0.contains_key(name));
        let known = known.collect_vec();
        let query = Query {
            source: part.id.to_owned(),
            filter,
            period,
            measures: known.iter().map(|(_, it)| Measure::sum(it)).collect(),
            ..Query::default()
        };
        let mut cells = query.run(part.table)?.total.cells;
        for (name, column) in known {
            match cells.swap_remove(column) {
                Some(cell) => self.0.entry(name).or_default().push(cell),
                // A column that is blank in one table leaves the whole sum unknown.
                None => drop(self.0.shift_remove(name)),
            }
        }
        Ok(())
    }

    pub(super) fn is_complete(&self) -> bool {
        SUMS.iter().all(|(name, _)| self.0.contains_key(name))
    }

    /// Takes the sums that it lacks from other rows of the same spend.
    pub(super) fn fill_from(&mut self, other: Self) {
        for (name, cells) in other.0 {
            self.0.entry(name).or_insert(cells);
        }
    }

    /// Gives it the `orders` and `sales` of the campaigns that sell, and the others' conversions as `unvalued`.
    pub(super) fn split(&mut self, selling: &Self, others: Option<&Self>) {
        let parts = [
            ("orders", selling.0.get("conversions")),
            ("sales", selling.0.get("value")),
            ("unvalued", others.and_then(|it| it.0.get("conversions"))),
        ];
        for (name, cells) in parts {
            self.0.extend(cells.map(|cells| (name, cells.clone())));
        }
    }

    /// The cells of a sum. There are none if there are no rows.
    pub fn cells(&self, name: &str) -> &[QueryCell] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The value of a sum or a ratio, if it has one.
    pub fn get(&self, name: &str) -> Option<f64> {
        let Some((over, under, is_percent)) = ratio(name) else {
            return Some(self.0.get(name)?.iter().map(|it| it.value.as_f64()).sum());
        };
        let (over, under) = (self.get(over)?, self.get(under)?);
        (under > 0.0).then(|| over / under * if is_percent { 100.0 } else { 1.0 })
    }
}
