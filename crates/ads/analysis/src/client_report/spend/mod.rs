//! The account's totals over any days, as queries on the tables that hold them.
//!
//! A table has a row for each day, week or month, or one for its whole period. Several may cover a period between
//! them, and no spend is taken from two.

mod coverage;
mod sums;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use dudufu_ads_model::table::{Caveat, Kind, col};
use dudufu_evidence::{Condition, Filter, Message, TimeUnit};
use indexmap::IndexMap;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

pub use coverage::{Coverage, SILENT_DAYS, longest_run};
pub use sums::{Scope, Sums, ratio};

use crate::data::{Account, Metrics, Part, Period, Row};
use crate::profile::Campaign;
use crate::vocabulary::VOCABULARY;

/// Older days are not looked at, whatever period a table claims.
const MAX_DAYS: i64 = 4_000;

/// A table by place or ad group stands for the account if it holds this share of the stated total.
const NEARLY_ALL: f64 = 0.9;

/// Two tables of the same spend differ by rounding, but not by this share.
const ROUNDING: f64 = 0.01;

/// A conversion that is worth less than this share of the usual one is another kind of action.
const SLIGHT_VALUE: f64 = 0.1;

/// Where more clicks convert than a shop sees, this share is enough.
const FREQUENT_RATE: f64 = 0.15;
const SLIGHT_IF_FREQUENT: f64 = 0.5;

/// The name of the totals row that is of the whole account.
const ACCOUNT_TOTAL: &str = "account";

/// The tables that hold all of the account's spend, the best first.
pub struct Spend<'a> {
    tables: Vec<SpendTable<'a>>,
    /// In an account that sells, the campaigns whose conversions are no orders, such as those for store visits.
    pub unvalued: Vec<&'a str>,
}

struct SpendTable<'a> {
    part: &'a Part<'a>,
    /// The column that splits it by time.
    time_column: Option<&'static str>,
    filter: Filter,
    /// By the day that names each in `time_column`.
    spans: BTreeMap<Date, Span<'a>>,
    campaigns: HashSet<&'a str>,
}

/// A day, week, month or whole period of a table. One without rows had no spend.
struct Span<'a> {
    days: Period,
    campaigns: IndexMap<&'a str, Metrics>,
}

impl<'a> Spend<'a> {
    pub fn new(account: &Account<'a>) -> Self {
        let tables = account
            .parts
            .iter()
            .filter_map(|part| SpendTable::new(account, part));
        let mut tables = tables.collect_vec();
        tables.sort_by_key(|table| {
            let part = table.part;
            let is_split = |column: &&str| part.has(column) && Some(*column) != table.time_column;
            (
                !part.has(col::CONVERSIONS),
                part.kind == Kind::Totals,
                // Ad groups leave out Performance Max, and places leave out unknown ones.
                part.kind == Kind::AdGroups || part.has(col::LOCATION),
                Reverse(table.campaigns.len()),
                col::SEGMENTS.into_iter().filter(is_split).count(),
            )
        });
        let campaigns = account.campaigns();
        let usual = usual_order(campaigns.iter());
        let unvalued = campaigns.iter().filter(|it| is_unvalued(it, usual));
        let unvalued = match campaigns.mostly_sell() {
            true => unvalued.map(|it| it.name).collect(),
            false => Vec::new(),
        };
        Self { tables, unvalued }
    }

    /// The days from the first that any table covers to the last.
    pub fn extent(&self) -> Option<Period> {
        Period::spanning(self.spans().flat_map(|days| [days.start, days.end]))
    }

    /// The periods of the tables' rows.
    pub fn spans(&self) -> impl Iterator<Item = Period> {
        let spans = self.tables.iter().flat_map(|table| table.spans.values());
        spans.map(|span| span.days)
    }

    /// What the tables hold of a period.
    pub fn within(&self, period: Period) -> Coverage<'_, 'a> {
        let best_first = Coverage::new(self, self.tables.iter(), period);
        if best_first.days().len() as i64 == period.days() {
            return best_first;
        }
        // A few days of one table must not keep out the whole month of another.
        let coarse_first = self
            .tables
            .iter()
            .sorted_by_key(|it| it.time_column == Some(col::DATE));
        let coarse_first = Coverage::new(self, coarse_first, period);
        match coarse_first.days().len() > best_first.days().len() {
            true => coarse_first,
            false => best_first,
        }
    }

    /// The same, if they hold every day of it.
    pub fn whole(&self, period: Period) -> Option<Coverage<'_, 'a>> {
        Some(self.within(period)).filter(|it| it.is_all_of(period))
    }

    /// The totals of a period's coverage. A sum that its tables lack comes from another table of the same spend.
    pub fn sums(&self, coverage: &Coverage, period: Period) -> Result<Sums, Message> {
        let mut sums = coverage.sums(Scope::All)?;
        for other in self.each_alone(self.tables.iter(), period) {
            if !sums.is_complete() && is_same_spend(coverage.total().cost, other.total().cost) {
                sums.fill_from(other.sums(Scope::All)?);
            }
        }
        if self.unvalued.is_empty() {
            sums.split(&sums.clone(), None);
        } else {
            let selling = coverage.sums(Scope::Except(&self.unvalued))?;
            let others = coverage.sums(Scope::Named(&self.unvalued))?;
            sums.split(&selling, Some(&others));
        }
        Ok(sums)
    }

    /// The total that a file states for the whole account in this period.
    pub fn stated(&self, period: Period) -> Option<Coverage<'_, 'a>> {
        let totals = self.tables.iter().filter(|it| it.part.kind == Kind::Totals);
        self.each_alone(totals, period).next()
    }

    /// What each of these tables holds of a period, if that is all of it.
    fn each_alone<'s>(
        &'s self,
        tables: impl Iterator<Item = &'s SpendTable<'a>>,
        period: Period,
    ) -> impl Iterator<Item = Coverage<'s, 'a>> {
        let alone = tables.map(move |table| Coverage::new(self, std::iter::once(table), period));
        alone.filter(move |it| it.is_all_of(period))
    }
}

/// Whether two costs differ by no more than rounding.
pub fn is_same_spend(one: f64, other: f64) -> bool {
    (one - other).abs() <= ROUNDING * one.max(other)
}

/// The value of a conversion in the campaign that the middle unit of the spend went to, among those that sell.
fn usual_order<'c, 'a: 'c>(campaigns: impl Iterator<Item = &'c Campaign<'a>>) -> f64 {
    let orders = campaigns
        .filter(|it| it.sells)
        .filter_map(|it| Some((it.metrics.order_value()?, it.metrics.cost)));
    let orders = orders.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    let mut half = orders.iter().map(|(_, cost)| cost).sum::<f64>() / 2.0;
    for (order, cost) in orders {
        half -= cost;
        if half <= 0.0 {
            return order;
        }
    }
    0.0
}

/// A campaign for store visits may also make the odd sale online, and a call or a visit may be given a small value.
fn is_unvalued(campaign: &Campaign, usual_order: f64) -> bool {
    let metrics = campaign.metrics;
    let is_offline = VOCABULARY.is_about_offline_results(campaign.name);
    let is_frequent = metrics.rate() > Some(FREQUENT_RATE);
    let least = if is_frequent {
        SLIGHT_IF_FREQUENT
    } else {
        SLIGHT_VALUE
    };
    let is_slight = metrics.order_value() < Some(least * usual_order);
    !campaign.name.is_empty()
        && ((metrics.converts() && (!campaign.sells || is_slight))
            || (is_offline && metrics.value < metrics.cost))
}

/// Keeps a table's rows to the account's currency, and to the one campaign that is asked for.
pub fn own_rows<'a>(account: &Account<'a>, part: &'a Part<'a>) -> Filter {
    let mut filter = Filter::new();
    if part.currencies().len() > 1 {
        let own = part.rows().filter(|&row| account.holds(row));
        let codes = own.map(Row::currency).unique().sorted();
        filter.insert(col::CURRENCY.to_owned(), Condition::any_of(codes));
    }
    if let Some(name) = &account.brief.campaign {
        filter.insert(col::CAMPAIGN.to_owned(), Condition::is(name));
    }
    filter
}

impl<'a> SpendTable<'a> {
    fn new(account: &Account<'a>, part: &'a Part<'a>) -> Option<Self> {
        if part.kind == Kind::Totals {
            return Self::of_total(account, part);
        }
        let caveats = Caveat::of(&account.sources.get(part.id)?.about);
        let hides_cost = caveats
            .iter()
            .any(|it| matches!(it, Caveat::CostHidden { .. }));
        let is_whole = matches!(part.kind, Kind::Campaigns | Kind::Segments | Kind::AdGroups);
        if !is_whole || hides_cost || !part.has(col::COST) || part.is_remembered {
            return None;
        }
        if part.kind != Kind::Campaigns && is_partial(account, part) {
            return None;
        }
        let time_column = [col::DATE, col::WEEK, col::MONTH]
            .into_iter()
            .find(|it| part.has(it));
        let mut covered = part.period?;
        covered.start = covered
            .start
            .max(covered.end.saturating_sub(MAX_DAYS.days()));
        // The day of the download is not over.
        if time_column == Some(col::DATE) && part.collected == Some(covered.end) {
            covered.end = covered.end.yesterday().ok()?;
        }
        let mut spans = spans(part, time_column, covered);
        let mut campaigns = HashSet::new();
        for row in part.rows().filter(|&row| account.holds(row)) {
            let day = time_column.map_or(Some(covered.start), |it| TimeUnit::day_of(row.text(it)));
            if let Some(span) = day.and_then(|day| spans.get_mut(&day)) {
                *span.campaigns.entry(row.campaign()).or_default() += row.metrics();
                campaigns.insert(row.campaign());
            }
        }
        if campaigns.is_empty()
            && part.table.rows() > 0
            && !part.rows().any(|row| account.holds(row))
        {
            return None;
        }
        campaigns.remove("");
        Some(Self {
            part,
            time_column,
            filter: own_rows(account, part),
            spans,
            campaigns,
        })
    }

    /// The account's total under a report of any kind, if it is one row for all of the report's period.
    fn of_total(account: &Account<'a>, part: &'a Part<'a>) -> Option<Self> {
        let days = part
            .period
            .filter(|_| part.has(col::COST) && !part.is_remembered)?;
        let row = account_totals(account, part).exactly_one().ok()?;
        if col::SEGMENTS.iter().any(|it| !row.text(it).is_empty()) {
            return None;
        }
        let mut filter = own_rows(account, part);
        filter.insert(col::TOTAL.to_owned(), Condition::is(ACCOUNT_TOTAL));
        let campaigns = IndexMap::from([("", row.metrics())]);
        Some(Self {
            part,
            time_column: None,
            filter,
            spans: BTreeMap::from([(days.start, Span { days, campaigns })]),
            campaigns: HashSet::new(),
        })
    }

    /// Whether the two may hold the same spend.
    fn overlaps(&self, other: &Self) -> bool {
        self.campaigns.is_empty()
            || other.campaigns.is_empty()
            || !self.campaigns.is_disjoint(&other.campaigns)
    }
}

/// The rows of a table of totals that are of the whole account.
fn account_totals<'a>(
    account: &Account<'a>,
    totals: &'a Part<'a>,
) -> impl Iterator<Item = Row<'a>> {
    let is_accounts = |row: &Row| row.text(col::TOTAL) == ACCOUNT_TOTAL && account.holds(*row);
    totals.rows().filter(is_accounts)
}

/// Whether a file states a total of the account for the table's period, and the table falls short of it.
fn is_partial<'a>(account: &Account<'a>, part: &'a Part<'a>) -> bool {
    let totals = account.parts_of(Kind::Totals);
    let totals = totals.filter(|it| it.period == part.period);
    let mut stated = totals.flat_map(|it| account_totals(account, it));
    let own = part.rows().filter(|&row| account.holds(row));
    let cost: f64 = own.map(|row| row.cost()).sum();
    stated.any(|row| cost < NEARLY_ALL * row.cost())
}

/// A table's spans, still without their totals. The first and the last week or month are cut to the table's period.
fn spans<'a>(part: &Part, time_column: Option<&str>, covered: Period) -> BTreeMap<Date, Span<'a>> {
    let week = || TimeUnit::day_of(part.table.texts(col::WEEK)?.values().next()?);
    let (first, step) = match time_column {
        Some(col::DATE) => (covered.start, 1.day()),
        Some(col::WEEK) => {
            let weekday = week().unwrap_or(covered.start).weekday();
            let back = covered.start.weekday().since(weekday);
            (covered.start.saturating_sub(back.days()), 1.week())
        }
        Some(_) => (covered.start.first_of_month(), 1.month()),
        None => (covered.start, covered.days().days()),
    };
    let span = |start: Date| {
        let days = Period {
            start: start.max(covered.start),
            end: start
                .saturating_add(step)
                .saturating_sub(1.day())
                .min(covered.end),
        };
        let campaigns = IndexMap::new();
        (start, Span { days, campaigns })
    };
    let starts = first.series(step).take_while(|start| *start <= covered.end);
    starts.map(span).collect()
}
