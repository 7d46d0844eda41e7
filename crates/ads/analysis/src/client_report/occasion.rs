//! The days that a report is about, those that it compares them with, and what may be said of them.

use dudufu_evidence::Message;
use dudufu_text::{Hinted, Lang, say};
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::Error;
use super::request::{Cadence, Request};
use super::spend::{Coverage, Spend, Sums, longest_run};
use super::writer::Values;
use crate::benchmark::{ORDER_DISPERSION, Target};
use crate::data::{Account, LAG_DAYS, Metrics, Period};
use crate::profile::CHANCE;
use crate::stats;

/// How many months or weeks back a whole one is looked for.
const LOOK_BACK: usize = 2;

/// Four weeks stand for a month.
const MONTH_DAYS: i64 = 28;

/// Values are scores unless a conversion is worth more than this, and all of them this many percent of the cost.
const LEAST_VALUE: f64 = 2.0;
const LEAST_RETURN: f64 = 5.0;

/// What all the sections of a report share.
pub struct Occasion<'o, 'a> {
    pub account: &'o Account<'a>,
    pub spend: &'o Spend<'a>,
    pub cadence: Cadence,
    pub now: Side<'o, 'a>,
    /// The previous period, if the data holds all of it and ads ran in it.
    pub before: Option<Side<'o, 'a>>,
    /// The same for the period a year before.
    pub year: Option<Side<'o, 'a>>,
    pub goal: Goal,
    /// The last day whose conversions are in.
    pub settled: Date,
}

/// One period with its totals.
pub struct Side<'o, 'a> {
    pub period: Period,
    pub coverage: Coverage<'o, 'a>,
    pub sums: Sums,
}

/// What the account's results are counted in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Sales,
    Leads,
    /// The data has no conversions.
    Clicks,
}

impl Goal {
    /// The sum that is the result, and the ratio that says what it cost.
    pub fn measures(self) -> (&'static str, &'static str) {
        match self {
            Self::Sales => ("value", "roas"),
            Self::Leads => ("conversions", "cpa"),
            Self::Clicks => ("clicks", "cpc"),
        }
    }

    /// The result of some totals.
    pub fn result(self, metrics: Metrics) -> f64 {
        match self {
            Self::Sales => metrics.value,
            Self::Leads => metrics.conversions,
            Self::Clicks => metrics.clicks,
        }
    }

    /// The chance that the results for each unit of cost lie so far apart by luck alone.
    pub fn p_differ(self, before: Metrics, now: Metrics) -> f64 {
        let both: Metrics = [before, now].into_iter().sum();
        let size = match both.order_value() {
            Some(order) if self == Self::Sales => order * ORDER_DISPERSION,
            _ => 1.0,
        };
        let count = |it: Metrics| (self.result(it) / size, it.cost);
        let chance = stats::p_differ(count(before), count(now));
        // A few large orders can swing the value, but not the number of orders with it.
        let leads = Self::Leads;
        let is_by_orders = self == Self::Sales
            && self.has_swung(before, now)
            && leads.is_worse(before, now) == self.is_worse(before, now);
        match is_by_orders {
            true => chance.min(leads.p_differ(before, now)),
            false => chance,
        }
    }

    /// Whether the result for each unit of cost has moved too far to be called steady.
    pub fn has_swung(self, before: Metrics, now: Metrics) -> bool {
        stats::is_swing(self.gain(before, now))
    }

    /// How many times as much the same cost now brings.
    pub fn gain(self, before: Metrics, now: Metrics) -> f64 {
        self.result(now) * before.cost / (self.result(before) * now.cost)
    }

    /// Whether the same cost now brings less.
    pub fn is_worse(self, before: Metrics, now: Metrics) -> bool {
        self.result(now) * before.cost < self.result(before) * now.cost
    }
}

impl<'o, 'a> Side<'o, 'a> {
    /// It is `None` unless the data holds every day of the period.
    pub fn new(spend: &'o Spend<'a>, period: Period) -> Result<Option<Self>, Message> {
        let Some(coverage) = spend.whole(period) else {
            return Ok(None);
        };
        Ok(Some(Self {
            period,
            sums: spend.sums(&coverage, period)?,
            coverage,
        }))
    }

    pub fn has_spend(&self) -> bool {
        self.coverage.active().is_some()
    }

    /// Its first day with spend, if that came late. A weekend or a holiday at its start is no late beginning.
    pub fn late_start(&self) -> Option<Date> {
        let grace = (self.period.days() / 6).max(2);
        let first = self.coverage.active()?.start;
        (first > self.period.start.saturating_add(grace.days())).then_some(first)
    }
}

impl<'o, 'a> Occasion<'o, 'a> {
    pub fn new(
        account: &'o Account<'a>,
        spend: &'o Spend<'a>,
        request: Request,
    ) -> Result<Self, Error> {
        let lang = account.brief.lang;
        let cadence = request.cadence;
        let period = choose(spend, request, lang)?;
        let now = Side::new(spend, period)?.ok_or_else(|| no_figures(lang))?;
        let mut before = Side::new(spend, cadence.previous(period))?;
        if before.is_none() && period.days() % 7 == 0 {
            // Rows by week cannot give the same days of the month before.
            let start = period.start.saturating_sub(period.days().days());
            let end = period.start.saturating_sub(1.day());
            let is_by_week = spend.spans().any(|it| it.end == end && it.days() == 7);
            before = Side::new(spend, Period { start, end })?.filter(|_| is_by_week);
        }
        let before = before.filter(Side::has_spend);
        let year = Side::new(spend, cadence.year_before(period))?.filter(Side::has_spend);
        let has = |measure| now.sums.get(measure).is_some();
        let goal = match has("conversions") {
            true if has("value") && account.campaigns().mostly_sell() => Goal::Sales,
            true => Goal::Leads,
            false => Goal::Clicks,
        };
        let collected = now.coverage.collected().filter(|day| *day >= period.end);
        let settled = collected.map(|day| day.saturating_sub((LAG_DAYS + 1).days()));
        Ok(Self {
            account,
            spend,
            cadence,
            now,
            before,
            year,
            goal,
            settled: settled.map_or(period.end, |day| day.min(period.end)),
        })
    }

    /// The totals and the dates of all three periods.
    pub fn values(&self) -> Values<'_> {
        let period = self.now.period;
        let before = self.before.as_ref().map(|side| side.period);
        let mut values = Values::default()
            .sums("", &self.now.sums)
            .fact("period", period)
            .fact("before", before.unwrap_or(self.cadence.previous(period)))
            .fact("year", self.cadence.year_before(period));
        for (prefix, side) in [("before_", &self.before), ("year_", &self.year)] {
            if let Some(side) = side {
                values = values.sums(prefix, &side.sums);
            }
        }
        values
    }

    /// Whether the ads were off for a good part of any of the three periods.
    pub fn has_idle_days(&self) -> bool {
        let mut sides = [&self.now]
            .into_iter()
            .chain(&self.before)
            .chain(&self.year);
        sides.any(|side| side.late_start().is_some() || side.coverage.pause().is_some())
    }

    /// The days that a period's cost is spread over: all of them, or those with ads if some period has idle ones.
    pub fn days_of(&self, side: &Side) -> i64 {
        match self.has_idle_days() {
            true => side.coverage.running_days(),
            false => side.period.days(),
        }
    }

    /// Whether an account that sells has had conversions that are no orders, in this period or the one before.
    pub fn has_unvalued(&self) -> bool {
        let mut sides = [&self.now].into_iter().chain(&self.before);
        self.goal == Goal::Sales && sides.any(|side| side.sums.get("unvalued") > Some(0.0))
    }

    /// Whether an account that is judged by its conversions also records values that may be revenue.
    pub fn has_side_values(&self) -> bool {
        let sums = &self.now.sums;
        self.goal == Goal::Leads
            && sums.get("order") > Some(LEAST_VALUE)
            && sums.get("roas") >= Some(LEAST_RETURN)
    }

    /// The campaign that took a third of the cost or more for no conversion, while others converted.
    pub fn costly_failure(&self) -> Option<&'a str> {
        let total = self.now.coverage.total();
        let is_failure = |(name, metrics): &(&str, Metrics)| {
            let campaign = self.account.campaigns().get(name);
            let is_to_convert = campaign.is_some_and(|it| !it.is_to_be_seen());
            is_to_convert && !metrics.converts() && 3.0 * metrics.cost >= total.cost
        };
        let (name, _) = self.now.coverage.campaigns().into_iter().find(is_failure)?;
        total.converts().then_some(name)
    }

    /// Whether conversions of the period may still arrive.
    pub fn is_open(&self) -> bool {
        self.settled < self.now.period.end && self.goal != Goal::Clicks
    }

    /// The days of the period whose conversions are in, if the tables tell them apart.
    pub fn settled_part(&self) -> Option<Coverage<'o, 'a>> {
        let days = Period {
            end: self.settled,
            ..self.now.period
        };
        self.spend.whole(days).filter(|_| days.start <= days.end)
    }

    /// Whether the result is worse than an earlier one by more than chance, on the days whose conversions are in.
    pub fn has_worsened(&self, earlier: Option<&Side>) -> bool {
        let sides = earlier.zip(self.settled_part());
        sides.is_some_and(|(before, settled)| {
            let before = before.coverage.tested();
            let is_worse =
                |now| self.goal.is_worse(before, now) && self.goal.p_differ(before, now) < CHANCE;
            is_worse(settled.tested()) && is_worse(self.now.coverage.tested())
        })
    }

    /// The day of the last conversion, if the tracking seems to have stopped before the period's end.
    pub fn outage(&self) -> Option<Date> {
        self.account
            .outage()
            .filter(|day| *day < self.now.period.end)
    }

    /// The owner's target for all that the report covers.
    pub fn target(&self) -> Option<Target> {
        let brief = self.account.brief;
        let own = brief.campaign.as_deref().map(|name| brief.targets_of(name));
        let mut levels = [brief.set, own.unwrap_or_default(), brief.registered].into_iter();
        match self.goal {
            Goal::Sales => levels.find_map(|it| it.roas).map(Target::Roas),
            Goal::Leads => self
                .account
                .owners(levels.find_map(|it| it.cpa))
                .map(Target::Cpa),
            Goal::Clicks => None,
        }
    }

    /// The owner's budget, if the report is of all the spend of one calendar month so far.
    pub fn plan(&self) -> Option<f64> {
        let period = self.now.period;
        let month = Cadence::Monthly.around(period.start);
        let brief = self.account.brief;
        let is_month = period.start == month.start && period.end <= month.end;
        let is_all = self.cadence == Cadence::Monthly && is_month && brief.campaign.is_none();
        self.account.owners(brief.monthly_budget).filter(|_| is_all)
    }
}

/// The days to report on: those asked for as far as the data holds them, or else its latest whole month or week.
fn choose(spend: &Spend, request: Request, lang: Lang) -> Result<Period, Hinted> {
    let Request { cadence, wanted } = request;
    let extent = spend.extent().ok_or_else(|| no_figures(lang))?;
    let held = |period: Period| longest_run(&spend.within(period).days());
    if let Some(asked) = wanted.period(cadence, extent.end) {
        return held(asked).ok_or_else(|| {
            let message = say!(
                lang,
                "the data has no figures for {asked} alone; it covers {extent}",
                "数据中没有 {asked} 的单独数字；现有数据涵盖 {extent}"
            );
            Hinted::new(message).hint(by_day(lang))
        });
    }
    let recent = std::iter::successors(Some(cadence.around(extent.end)), |it| {
        Some(cadence.previous(*it))
    });
    let recent = recent.take(LOOK_BACK).collect_vec();
    // An export of "the last 30 days", or of a week from Sunday, is a period of its own.
    let lengths = match cadence {
        Cadence::Monthly => 28..=31,
        Cadence::Weekly => 7..=7,
    };
    let exported = spend.spans().filter(|days| lengths.contains(&days.days()));
    let latest_export = exported.max_by_key(|days| days.end);
    let whole = recent.iter().copied().find(|it| spend.whole(*it).is_some());
    let fullest = recent
        .iter()
        .rev()
        .filter_map(|it| held(*it))
        .max_by_key(|it| it.days());
    // Rows of the last 30 days are split between two months, and say more together.
    let lasting = |days: i64| Period {
        start: extent.end.saturating_sub((days - 1).days()),
        end: extent.end,
    };
    let fullest_days = fullest.map_or(0, Period::days);
    let is_fuller = |days: &i64| (fullest_days + 1..=31).contains(days);
    let latest_days = [extent.days(), 30, MONTH_DAYS]
        .into_iter()
        .filter(is_fuller);
    let latest_days = latest_days
        .map(lasting)
        .find(|it| spend.whole(*it).is_some())
        .filter(|_| cadence == Cadence::Monthly && fullest_days < MONTH_DAYS);
    let chosen = whole.or(latest_export).or(latest_days).or(fullest);
    chosen.ok_or_else(|| {
        let unit = match cadence {
            Cadence::Monthly => lang.pick("months", "月"),
            Cadence::Weekly => lang.pick("weeks", "周"),
        };
        let message = say!(
            lang,
            "the figures for {extent} cannot be split into {unit}",
            "{extent} 的数据无法按{unit}拆分"
        );
        let Period { start, end } = extent;
        Hinted::new(message).hint(say!(
            lang,
            "{}, or report on all those days with --set period={start}..{end}",
            "{}，或用 --set period={start}..{end} 报告整个时段",
            by_day(lang)
        ))
    })
}

/// The error for data that does not hold the whole spend of any known days.
pub fn no_figures(lang: Lang) -> Hinted {
    let message = lang.pick(
        "no table gives the account's whole spend for known dates; search terms, keywords and often places hold only part of it",
        "没有任何表格给出账户在已知日期内的全部花费；搜索字词、关键字及部分地理位置报告只含其中一部分",
    );
    Hinted::new(message).hint(by_day(lang))
}

fn by_day(lang: Lang) -> &'static str {
    lang.pick(
        "give the Campaigns report, segmented by day, for the last 14 months",
        "请提供最近 14 个月按天细分的广告系列报告",
    )
}
