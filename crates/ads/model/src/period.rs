//! The days that a report's metrics cover.

use dudufu_evidence::{About, Table};
pub use dudufu_evidence::{PERIOD_END, PERIOD_START};
use itertools::Itertools;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::table::col;

/// The key of a source's details that marks a report of "All time".
pub const ALL_TIME: &str = "all_time";

/// Whether a source's metrics cover the account's whole life, and so say little about today's settings.
pub fn is_all_time(about: &About) -> bool {
    about.details.contains_key(ALL_TIME)
}

/// A run of days. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Period {
    pub start: Date,
    pub end: Date,
}

impl std::fmt::Display for Period {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.start == self.end {
            self.start.fmt(out)
        } else {
            write!(out, "{} – {}", self.start, self.end)
        }
    }
}

impl Period {
    /// The period that a source's metrics cover.
    pub fn of(about: &About) -> Option<Self> {
        let (start, end) = about.period()?;
        Some(Self { start, end })
    }

    /// Whether the two share a day.
    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// Whether the day is one of its days.
    pub fn includes(self, day: Date) -> bool {
        (self.start..=self.end).contains(&day)
    }

    /// The shortest period that includes all these days.
    pub fn spanning(days: impl IntoIterator<Item = Date>) -> Option<Self> {
        days.into_iter()
            .minmax()
            .into_option()
            .map(|(start, end)| Self { start, end })
    }

    /// How many days it has.
    pub fn days(self) -> i64 {
        self.end.duration_since(self.start).as_hours() / 24 + 1
    }

    /// The period that a table's `col::DATE` spans.
    pub fn of_days(table: &Table) -> Option<Self> {
        Self::spanning(
            table
                .texts(col::DATE)?
                .values()
                .filter_map(|day| day.parse().ok()),
        )
    }
}
