//! The days that rows and reports cover, whether they are split by day, week or month.

use hashbrown::{HashMap, HashSet};
use jiff::ToSpan;
use jiff::civil::Date;

use super::{Account, Part, Period, Report, Row};
use dudufu_ads_model::table::{Kind, col};

const TIME_COLUMNS: [&str; 3] = [col::DATE, col::WEEK, col::MONTH];

/// A campaign that has spent nothing for longer than this has ended. A shorter silence is an incident.
pub const ENDED_DAYS: i64 = 35;

impl Part<'_> {
    fn time_column(&self) -> Option<&'static str> {
        TIME_COLUMNS.into_iter().find(|column| self.has(column))
    }

    /// The period in its title, or else that of its rows.
    fn covered(&self) -> Option<Period> {
        self.period.or_else(|| {
            let column = self.time_column()?;
            let spans = self
                .table
                .texts(column)?
                .values()
                .filter_map(|text| span(column, text));
            Period::spanning(spans.flat_map(|span| [span.start, span.end]))
        })
    }
}

impl Row<'_> {
    /// The day, week or month that the row is of.
    pub fn span(self) -> Option<Period> {
        let column = self.part.time_column()?;
        span(column, self.text(column))
    }

    /// The days that the row covers: its own, or else those of its table.
    pub fn period(self) -> Option<Period> {
        self.span().or(self.part.period)
    }
}

fn span(column: &str, text: &str) -> Option<Period> {
    if column == col::MONTH {
        let start: Date = format!("{}-01", text.get(..7)?).parse().ok()?;
        return Some(Period {
            start,
            end: start.last_of_month(),
        });
    }
    let start: Date = text.parse().ok()?;
    let more_days = if column == col::WEEK { 6 } else { 0 };
    Some(Period {
        start,
        end: start.saturating_add(more_days.days()),
    })
}

impl Report<'_> {
    /// Whether each row says which day, week or month it is of.
    pub fn is_dated(&self) -> bool {
        !self.parts.is_empty() && self.parts.iter().all(|part| part.time_column().is_some())
    }

    /// The period that its tables state, or that their rows span.
    pub fn covered(&self) -> Option<Period> {
        let periods: Option<Vec<Period>> = self.parts.iter().map(|part| part.covered()).collect();
        Period::spanning(
            periods?
                .into_iter()
                .flat_map(|period| [period.start, period.end]),
        )
    }
}

impl<'a> Account<'a> {
    /// The campaigns that once spent, and have not for more than `ENDED_DAYS` before the data ends.
    pub(super) fn ended_campaigns(&self) -> HashSet<&'a str> {
        let kinds = [
            Kind::Campaigns,
            Kind::AdGroups,
            Kind::Segments,
            Kind::Keywords,
            Kind::Ads,
        ];
        let parts = self
            .parts
            .iter()
            .filter(|part| kinds.contains(&part.kind) && part.has(col::COST));
        let mut last_spend = HashMap::<&str, Date>::new();
        let mut data_ends = None;
        for part in parts
            .clone()
            .filter(|part| part.time_column().is_some() && part.has(col::CAMPAIGN))
        {
            let end = part
                .covered()
                .map(|it| it.end.min(part.collected.unwrap_or(it.end)));
            data_ends = data_ends.max(end);
            for row in part.rows().filter(|row| row.cost() > 0.0) {
                if let Some(span) = row.span() {
                    let last = last_spend.entry(row.campaign()).or_insert(span.end);
                    *last = span.end.max(*last);
                }
            }
        }
        let Some(cutoff) = data_ends.map(|end| end.saturating_sub(ENDED_DAYS.days())) else {
            return HashSet::new();
        };
        last_spend.retain(|_, last| *last < cutoff);
        // A later export without dates may show that it spends again.
        for part in parts.filter(|part| part.period.is_some_and(|period| period.start >= cutoff)) {
            for row in part.rows().filter(|row| row.cost() > 0.0) {
                last_spend.remove(row.campaign());
            }
        }
        last_spend.into_keys().collect()
    }
}
