//! The rows that make up one period.

use std::collections::BTreeMap;

use dudufu_ads_model::table::col;
use dudufu_evidence::{DateRange, Message};
use indexmap::IndexMap;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::{Scope, Span, Spend, SpendTable, Sums};
use crate::data::{Metrics, Period};

/// So many days without spend are more than a weekend.
pub const SILENT_DAYS: i64 = 4;

/// The parts of tables that make up a period.
pub struct Coverage<'s, 'a> {
    /// Each table, with a run of its spans.
    runs: Vec<(&'s SpendTable<'a>, Vec<(Date, &'s Span<'a>)>)>,
    unvalued: &'s [&'a str],
}

impl<'s, 'a> Coverage<'s, 'a> {
    pub(super) fn new(
        spend: &'s Spend<'a>,
        tables: impl Iterator<Item = &'s SpendTable<'a>>,
        period: Period,
    ) -> Self {
        let mut coverage = Self {
            runs: Vec::new(),
            unvalued: &spend.unvalued,
        };
        for table in tables {
            let rivals = coverage
                .runs
                .iter()
                .filter(|(other, _)| table.overlaps(other));
            let taken = rivals.filter_map(|(_, spans)| days_of(spans)).collect_vec();
            let is_free = |(_, span): &(Date, &Span)| {
                let is_inside = period.includes(span.days.start) && period.includes(span.days.end);
                is_inside && !taken.iter().any(|days| days.overlaps(span.days))
            };
            let spans = table
                .spans
                .iter()
                .map(|(day, span)| (*day, span))
                .filter(is_free);
            let spans = spans.collect_vec();
            let follows = |(_, one): &(Date, &Span), (_, next): &(Date, &Span)| {
                one.days
                    .end
                    .tomorrow()
                    .is_ok_and(|day| day == next.days.start)
            };
            coverage
                .runs
                .extend(spans.chunk_by(follows).map(|run| (table, run.to_vec())));
        }
        coverage
    }

    /// Its days, in order.
    pub fn days(&self) -> Vec<Date> {
        let runs = self.runs.iter().filter_map(|(_, spans)| days_of(spans));
        let days = runs.flat_map(|run| run.start.series(1.day()).take(run.days() as usize));
        days.sorted().dedup().collect()
    }

    pub(super) fn is_all_of(&self, period: Period) -> bool {
        self.days().len() as i64 == period.days()
    }

    /// Whether any of its rows are by week.
    pub fn is_by_week(&self) -> bool {
        let mut tables = self.runs.iter().map(|(table, _)| table);
        tables.any(|table| table.time_column == Some(col::WEEK))
    }

    fn spans(&self) -> impl Iterator<Item = &'s Span<'a>> {
        self.runs
            .iter()
            .flat_map(|(_, spans)| spans)
            .map(|(_, span)| *span)
    }

    /// The days, weeks or months that had spend.
    fn spent(&self) -> impl Iterator<Item = Period> {
        let has_spend = |span: &&Span| span.campaigns.values().any(|it| it.cost > 0.0);
        self.spans().filter(has_spend).map(|span| span.days)
    }

    /// From the first day with spend to the last, as far as the tables tell.
    pub fn active(&self) -> Option<Period> {
        Period::spanning(self.spent().flat_map(|days| [days.start, days.end]))
    }

    /// How many days had spend. A week or a month with any counts whole.
    pub fn running_days(&self) -> i64 {
        let spent = self.spent().collect_vec();
        let had_spend = |day: &Date| spent.iter().any(|days| days.includes(*day));
        self.days().into_iter().filter(had_spend).count() as i64
    }

    /// The longest run of days without spend after the first with some, if it is longer than a weekend.
    pub fn pause(&self) -> Option<Period> {
        let first = self.active()?.start;
        let spent = self.spent().collect_vec();
        let mut idle = self.days();
        idle.retain(|day| *day > first && !spent.iter().any(|days| days.includes(*day)));
        longest_run(&idle).filter(|days| days.days() >= SILENT_DAYS)
    }

    /// Each campaign's totals, for ranking and tests. Rows that name none are under the empty name.
    pub fn campaigns(&self) -> IndexMap<&'a str, Metrics> {
        let mut totals = IndexMap::<_, Metrics>::new();
        for (name, metrics) in self.spans().flat_map(|span| &span.campaigns) {
            *totals.entry(*name).or_default() += *metrics;
        }
        totals
    }

    /// The totals of all campaigns.
    pub fn total(&self) -> Metrics {
        self.campaigns().into_values().sum()
    }

    /// The same for tests, which must not take a store visit for an order.
    pub fn tested(&self) -> Metrics {
        let counted = |(name, metrics): (&str, Metrics)| match self.unvalued.contains(&name) {
            true => Metrics {
                conversions: 0.0,
                ..metrics
            },
            false => metrics,
        };
        self.campaigns().into_iter().map(counted).sum()
    }

    /// Each campaign's totals in each of its days, weeks or months.
    pub fn by_span(&self) -> BTreeMap<Period, IndexMap<&'a str, Metrics>> {
        let mut spans = BTreeMap::<_, IndexMap<_, _>>::new();
        for span in self.spans() {
            let campaigns = span.campaigns.iter().map(|(name, it)| (*name, *it));
            spans.entry(span.days).or_default().extend(campaigns);
        }
        spans
    }

    /// The day of the earliest download.
    pub fn collected(&self) -> Option<Date> {
        let days = self
            .runs
            .iter()
            .filter_map(|(table, _)| table.part.collected);
        days.min()
    }

    /// Asks each table for its sums.
    pub fn sums(&self, scope: Scope) -> Result<Sums, Message> {
        let mut sums = Sums::known_to(self.runs.iter().map(|(table, _)| table.part));
        for (table, spans) in &self.runs {
            let mut names = spans.iter().flat_map(|(_, span)| span.campaigns.keys());
            let (Some((first, _)), Some(days)) = (spans.first(), days_of(spans)) else {
                continue;
            };
            if !names.any(|name| scope.holds(name)) {
                continue;
            }
            let mut filter = table.filter.clone();
            let condition = scope.condition().filter(|_| table.part.has(col::CAMPAIGN));
            filter.extend(condition.map(|it| (col::CAMPAIGN.to_owned(), it)));
            let period = table.time_column.map(|column| DateRange {
                column: column.to_owned(),
                from: *first,
                to: days.end,
            });
            sums.add(table.part, filter, period)?;
        }
        Ok(sums)
    }
}

/// The longest run without a gap among days that are in order.
pub fn longest_run(days: &[Date]) -> Option<Period> {
    let follows = |day: &Date, next: &Date| day.tomorrow().is_ok_and(|it| it == *next);
    let longest = days.chunk_by(follows).max_by_key(|run| run.len())?;
    Period::spanning(longest.iter().copied())
}

fn days_of(spans: &[(Date, &Span)]) -> Option<Period> {
    Some(Period {
        start: spans.first()?.1.days.start,
        end: spans.last()?.1.days.end,
    })
}
