//! The account's tables, and what each can answer.

use dudufu_ads_model::period::Period;
use dudufu_ads_model::table::{Kind, col};
use dudufu_ads_model::trade::{Advertiser, RunTargets};
use dudufu_evidence::{Condition, DateRange, Filter, Reader, Source, Table, Texts, TimeUnit};
use dudufu_text::Lang;
use dudufu_workflow::Run;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::dimension::Dimension;
use crate::metric::Metric;
use crate::read::Calendar;

/// Google keeps figures by day for this many months.
const MONTHS_KEPT: i32 = 37;

pub struct Account<'a> {
    pub sheets: Vec<Sheet<'a>>,
    /// Its tables are read through the API, for whatever period is asked.
    pub is_live: bool,
    pub brand_names: Vec<String>,
    pub targets: RunTargets,
    pub lang: Lang,
    pub today: Date,
}

/// One table of the account.
pub struct Sheet<'a> {
    pub id: &'a str,
    pub kind: Kind,
    pub table: &'a Table,
    /// The days that it covers, if that is known.
    pub period: Option<Period>,
    /// What every query of it must keep to.
    pub base: Filter,
    /// Whether its source states `period`.
    is_period_stated: bool,
}

impl<'a> Account<'a> {
    pub fn new(run: &'a Run, today: Date) -> Self {
        let advertiser = Advertiser::of(run);
        let has_exports = run
            .inputs
            .iter()
            .flat_map(|input| &input.sources)
            .any(|it| Kind::of(it).is_some());
        let set_brand = run
            .settings
            .get("brand")
            .into_iter()
            .flat_map(|names| names.split(','));
        Self {
            sheets: run
                .sources
                .iter()
                .filter_map(|(id, source)| Sheet::new(id, source))
                .collect(),
            is_live: advertiser.account_id.is_some() && !has_exports,
            brand_names: set_brand
                .map(|name| name.trim().to_owned())
                .chain(advertiser.brand_names.clone())
                .collect(),
            targets: RunTargets::of(run),
            lang: run.lang,
            today,
        }
    }

    /// The column of this name in each table. Negatives and ideas are no keywords of the account.
    pub fn columns(&self, name: &str) -> impl Iterator<Item = &'a Texts> {
        let own = self
            .sheets
            .iter()
            .filter(|it| !matches!(it.kind, Kind::Negatives | Kind::KeywordIdeas | Kind::Totals));
        own.filter_map(move |sheet| sheet.table.texts(name))
    }

    /// Whether some table has the metric for all these dimensions.
    pub fn has(&self, metric: Metric, dimensions: &[Dimension]) -> bool {
        self.sheets
            .iter()
            .any(|sheet| sheet.has(metric) && dimensions.iter().all(|&it| sheet.key(it).is_some()))
    }

    pub fn sheet(&self, kind: Kind) -> Option<&Sheet<'a>> {
        self.sheets.iter().find(|sheet| sheet.kind == kind)
    }

    pub fn calendar(&self) -> Calendar {
        let measured = self
            .sheets
            .iter()
            .filter(|sheet| sheet.kind != Kind::ChangeHistory);
        let ends = measured
            .filter_map(|sheet| sheet.period)
            .flat_map(|it| [it.start, it.end]);
        let kept = Period {
            start: self.today.saturating_sub(MONTHS_KEPT.months()),
            end: self.today.saturating_sub(1.day()),
        };
        Calendar {
            today: self.today,
            data: if self.is_live {
                Some(kept)
            } else {
                Period::spanning(ends)
            },
            counts_today: false,
        }
    }
}

impl<'a> Sheet<'a> {
    /// The period that its source states.
    pub fn stated_period(&self) -> Option<Period> {
        self.period.filter(|_| self.is_period_stated)
    }

    fn new(id: &'a str, source: &'a Source) -> Option<Self> {
        let stated = Period::of(&source.about);
        let mut sheet = Self {
            id,
            kind: Kind::of(source)?,
            table: source.table()?,
            period: stated,
            base: Filter::new(),
            is_period_stated: stated.is_some(),
        };
        sheet.period = stated.or_else(|| sheet.span_of_rows());
        if sheet.kind == Kind::Totals {
            sheet.base = whole_row(sheet.table)?;
        }
        Some(sheet)
    }

    /// Its column of dates, and the span of time that one row covers.
    pub fn dates(&self) -> Option<(Dimension, &'a Texts)> {
        [Dimension::Day, Dimension::Week, Dimension::Month]
            .into_iter()
            .find_map(|unit| {
                let cells = self.table.texts(unit.column())?;
                cells
                    .values()
                    .any(|cell| TimeUnit::day_of(cell).is_some())
                    .then_some((unit, cells))
            })
    }

    pub fn is_daily(&self) -> bool {
        matches!(self.dates(), Some((Dimension::Day, _)))
    }

    fn span_of_rows(&self) -> Option<Period> {
        let (unit, cells) = self.dates()?;
        let starts = Period::spanning(cells.values().filter_map(TimeUnit::day_of))?;
        let end = match unit {
            Dimension::Week => starts.end.saturating_add(6.days()),
            Dimension::Month => starts.end.last_of_month(),
            _ => starts.end,
        };
        Some(Period { end, ..starts })
    }

    /// The days of a period that it has, and the range that selects them. It is `None` if its rows cannot be cut there.
    pub fn within(&self, asked: Period) -> Option<(Period, Option<DateRange>)> {
        let own = self.period.filter(|own| own.overlaps(asked))?;
        let covered = Period {
            start: own.start.max(asked.start),
            end: own.end.min(asked.end),
        };
        if covered == own && self.is_period_stated {
            return Some((own, None));
        }
        let (unit, cells) = self.dates()?;
        let starts = || cells.values().filter_map(TimeUnit::day_of);
        let is_cut = |day: Date| unit == Dimension::Day || starts().contains(&day);
        let from = match covered.start == own.start {
            true => starts().min()?.min(own.start),
            false => Some(covered.start).filter(|&day| is_cut(day))?,
        };
        let range = DateRange {
            column: unit.column().to_owned(),
            from,
            to: covered.end,
        };
        (covered.end == own.end || is_cut(covered.end.tomorrow().ok()?))
            .then_some((covered, Some(range)))
    }

    /// Whether it has the columns for a metric, with some value in each. A conversion value that is zero throughout is
    /// not being recorded.
    pub fn has(&self, metric: Metric) -> bool {
        metric.columns().into_iter().all(|column| {
            let sum = self.table.numbers(column).and_then(|cells| cells.sum());
            sum.is_some_and(|sum| column != col::CONVERSION_VALUE || !sum.is_zero())
        })
    }

    /// How its rows are grouped by a dimension.
    pub fn key(&self, dimension: Dimension) -> Option<dudufu_evidence::Dimension> {
        let plain = |column: &str| self.table.texts(column).map(|_| column.into());
        let is_own = self.kind == dimension.report();
        match dimension {
            _ if self.kind == Kind::Totals => None,
            Dimension::Negative | Dimension::Ad if !is_own => None,
            Dimension::Keyword if self.kind == Kind::Negatives => None,
            Dimension::Ad => plain(dimension.column())
                .or_else(|| plain(col::AD_ID))
                .or_else(|| plain(col::AD_GROUP)),
            Dimension::Product => plain(dimension.column()).or_else(|| plain(col::PRODUCT_ID)),
            Dimension::Status => plain(self.status_column()).or_else(|| plain(col::SERVING)),
            _ => {
                let rolls_up = |(unit, _): &(Dimension, &Texts)| {
                    *unit == Dimension::Day || *unit == Dimension::Month && dimension > *unit
                };
                let rolled = self.dates().filter(rolls_up).zip(dimension.unit());
                let rolled = rolled.map(|((own, _), unit)| dudufu_evidence::Dimension {
                    column: own.column().to_owned(),
                    unit: Some(unit),
                });
                rolled.or_else(|| plain(dimension.column()))
            }
        }
    }

    /// The column that says whether the thing in each row is enabled.
    fn status_column(&self) -> &'static str {
        match self.kind {
            Kind::Campaigns | Kind::Segments => col::CAMPAIGN_STATUS,
            Kind::AdGroups => col::AD_GROUP_STATUS,
            Kind::Products => col::PRODUCT_STATUS,
            _ => col::STATUS,
        }
    }

    /// Its currencies, as far as a column gives them.
    pub fn currencies(&self) -> Vec<&'a str> {
        let codes = self
            .table
            .texts(col::CURRENCY)
            .into_iter()
            .flat_map(Texts::values);
        codes.filter(|code| !code.is_empty()).unique().collect()
    }
}

/// Of the totals under a report, the row of the whole account or campaign. It may stand both whole and split by a
/// segment, and must count once.
fn whole_row(totals: &Table) -> Option<Filter> {
    let reader = Reader::new(totals);
    let with = |filter: &Filter, column: &str, value: &str| {
        let mut filter = filter.clone();
        filter.insert(column.to_owned(), Condition::is(value));
        reader.rows(&filter).is_ok().then_some(filter)
    };
    let whole = ["account", "campaign"]
        .into_iter()
        .find_map(|level| with(&Filter::new(), col::TOTAL, level))?;
    Some(col::SEGMENTS.iter().fold(whole, |filter, column| {
        with(&filter, column, "").unwrap_or(filter)
    }))
}
