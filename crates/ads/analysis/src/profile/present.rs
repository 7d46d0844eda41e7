//! Whether a campaign serves now, and whether its figures can speak of today's settings.

use jiff::ToSpan;

use crate::data::{Period, Report};
use crate::vocabulary::VOCABULARY;

/// A campaign is judged on this many of its latest days at most, where the rows have dates.
const WINDOW_DAYS: i64 = 180;

/// Undated totals over more days than this, or that ended longer ago, say little about today.
const YEAR_DAYS: i64 = 370;

/// In a shorter period that has only just ended, the conversions still to come are too large a part.
const FRESH_DAYS: i64 = 21;

/// Whether a campaign shows ads now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Present {
    /// Nothing says otherwise.
    #[default]
    Serving,
    /// It serves, but its bidding is still adapting to a change.
    Learning,
    /// It is enabled, and Google will not show it, or it has stopped spending.
    Stalled,
    /// It is paused, or has passed its end date.
    Paused,
    Removed,
}

impl Present {
    /// Reads a campaign's status or primary status, as the tables or the API spell it.
    pub fn parse(status: &str) -> Self {
        match status.to_ascii_lowercase().as_str() {
            "removed" => Self::Removed,
            "paused" | "ended" => Self::Paused,
            "disapproved" | "all_ads_disapproved" | "suspended" | "pending" => Self::Stalled,
            word if word.starts_with("not_eligible") => Self::Stalled,
            word if VOCABULARY.says_learning(word) => Self::Learning,
            _ => Self::Serving,
        }
    }

    pub fn serves(self) -> bool {
        matches!(self, Self::Serving | Self::Learning)
    }
}

/// What a report's period lets one say about today's budgets, bids and targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recency {
    Current,
    /// A short period whose conversions are still arriving: it can show a good result, but not a bad one.
    Fresh,
    /// "All time", or more than a year in one total.
    Lifetime,
    /// The export does not say what period it covers.
    Undated,
    /// It ended more than a year ago.
    Old,
}

impl Recency {
    pub fn of(report: &Report) -> Self {
        let is_dated = report.is_dated();
        let Some(period) = report.covered() else {
            let is_all_time = report.parts.iter().any(|part| part.is_all_time);
            return if is_all_time {
                Self::Lifetime
            } else {
                Self::Undated
            };
        };
        let today = report.parts.iter().filter_map(|part| part.collected).max();
        let is_long = |period: Period| period.days() > YEAR_DAYS;
        if today > Some(period.end.saturating_add(YEAR_DAYS.days())) {
            Self::Old
        } else if !is_dated
            && report
                .parts
                .iter()
                .filter_map(|part| part.period)
                .any(is_long)
        {
            Self::Lifetime
        } else if !is_dated
            && period.days() < FRESH_DAYS
            && report.parts.iter().any(|part| part.is_recent())
        {
            Self::Fresh
        } else {
            Self::Current
        }
    }

    pub fn speaks_of_today(self) -> bool {
        matches!(self, Self::Current | Self::Fresh)
    }
}

/// The latest part of a report's period, if the whole is too long to judge a campaign by.
pub fn window(report: &Report) -> Option<Period> {
    if !report.is_dated() && report.parts.len() == 1 {
        return None;
    }
    let covered = report.covered().filter(|it| it.days() > WINDOW_DAYS + 5)?;
    let start = covered.end.saturating_sub((WINDOW_DAYS - 1).days());
    Some(Period { start, ..covered })
}
