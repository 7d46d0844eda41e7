//! Sums as averages for each day, week, month or thing.

use dudufu_evidence::{
    Aggregate, Decimal, Figure, Measure, PERIOD_DAYS, Query, QueryCell, QueryRow, Term,
};
use dudufu_text::{Hinted, say};

use super::{Writer, words};
use crate::dimension::Dimension;
use crate::metric::Metric;
use crate::read::span;
use crate::selection::Selection;

/// What sums are divided by.
pub struct Divisor {
    pub count: QueryCell,
    /// What `count` counts.
    pub unit: Dimension,
    /// How many of those make what the average is for: 7 days for a week.
    times: Decimal,
}

impl Writer<'_> {
    /// The divisor for the question's average, if it asks for one.
    pub(super) fn divisor(&self, selection: &Selection) -> Result<Option<Divisor>, Hinted> {
        self.question
            .per
            .map(|per| self.divisor_for(selection, per))
            .transpose()
    }

    pub(super) fn divisor_for(
        &self,
        selection: &Selection,
        per: Dimension,
    ) -> Result<Divisor, Hinted> {
        let lang = self.lang;
        let is_whole = selection.period.is_some_and(|it| {
            span(per, it.start, 0).start == it.start && span(per, it.end, 0).end == it.end
        });
        let is_counted = !per.is_time() || is_whole && selection.sheet.key(per).is_some();
        let (unit, times) = match per {
            _ if is_counted => (per, Decimal::ONE),
            Dimension::Week => (Dimension::Day, 7.into()),
            Dimension::Month => (Dimension::Day, Decimal::new(304, 1)),
            _ => (Dimension::Day, Decimal::ONE),
        };
        // A day on which one campaign spent nothing has no row for it, and still counts.
        let counted = if unit.is_time() {
            selection.widened()
        } else {
            selection.clone()
        };
        let count = if selection.sheet.key(unit).is_some() {
            let measures = vec![Measure::new("rows", Term::rows())];
            let query = Query {
                group_by: counted.keys(unit),
                limit: Some(0),
                measures,
                ..counted.query(&[])
            };
            self.run(&counted, &query)?.count_of_all
        } else {
            selection.period.map(|period| {
                let name = format!("{}days", self.prefix());
                let sheet = &selection.sheet;
                // Some of a report's weeks or months have no figure for their days, so that number is the writer's.
                let figure = match sheet.stated_period() == Some(period) {
                    true => Figure::value(sheet.id, PERIOD_DAYS),
                    false => Figure::proposed(period.days(), [""; 0]),
                };
                words::derived(name, period.days().into(), figure, &[])
            })
        };
        let missing = || {
            Hinted::new(say!(
                lang,
                "the report does not say what days it covers, so it gives no average for a day",
                "报告未注明日期范围，无法计算平均值"
            ))
            .hint(crate::refusal::supply(Dimension::Day, lang))
        };
        Ok(Divisor {
            count: count.ok_or_else(missing)?,
            unit,
            times,
        })
    }
}

impl Divisor {
    /// What an average is multiplied by to give its sum.
    pub fn value(&self) -> Decimal {
        self.count
            .value
            .checked_div(self.times)
            .unwrap_or(Decimal::ONE)
    }

    pub fn average(&self, sum: &QueryCell, metric: Metric) -> Option<QueryCell> {
        let times = if self.times == Decimal::ONE {
            String::new()
        } else {
            format!(" * {}", self.times)
        };
        let figure = Figure::formula(format!("{} / {}{times}", sum.name, self.count.name));
        let figure = if metric.is_money() {
            figure.money()
        } else {
            figure
        };
        Some(words::derived(
            format!("{}_average", sum.name),
            sum.value.checked_div(self.value())?,
            figure,
            &[sum, &self.count],
        ))
    }

    /// Puts averages in place of a row's sums.
    pub fn apply(&self, row: &mut QueryRow, metrics: &[Metric]) {
        for &metric in metrics.iter().filter(|it| it.is_sum()) {
            if let Some(average) = row
                .cells
                .get(metric.id())
                .and_then(|sum| self.average(sum, metric))
            {
                row.cells.insert(metric.id().to_owned(), average);
            }
        }
    }
}

/// A sum for each day, where the groups have different numbers of days.
pub fn per_day(sum: Measure) -> Measure {
    Measure {
        per: Some(Term::new(Aggregate::CountDistinct, Dimension::Day.column())),
        ..sum
    }
}
