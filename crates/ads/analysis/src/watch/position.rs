//! Where an account stands: its row of the portfolio.

use hashbrown::HashMap;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::money;
use crate::benchmark::{ORDER_DISPERSION, Target};
use crate::client_report::Spend;
use crate::data::{Account, Metrics, Period};
use crate::incidents::{Forecast, Series};
use crate::profile::{Campaign, Present};
use crate::stats;

/// The result is that of this many of the latest settled days, and the trend compares it with as many before.
const RESULT_DAYS: usize = 28;

/// The result of a longer time than this says little about where an account stands.
const LONGEST_RESULT_DAYS: i64 = 92;

/// A trend is shown when chance would give it this seldom.
const TREND_CHANCE: f64 = 0.05;

/// The campaigns' own targets stand for the account's when they cover this share of its spend.
const TARGET_COVER: f64 = 0.8;

/// An account's spend and results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// The last whole day of figures.
    pub last_day: Date,
    /// It is empty if neither the tables nor the project say.
    pub currency: String,
    /// The spend in the month of `last_day`, if the figures cover it from its first day.
    pub month_spend: Option<f64>,
    /// What that month will have cost if the campaigns that still run go on as they have lately.
    pub forecast: Option<f64>,
    /// How far chance may take the month from that forecast.
    pub forecast_error: f64,
    /// The owner's monthly budget.
    pub plan: Option<f64>,
    /// The result of the latest four weeks whose conversions are in, or of all the days if they are a month or less.
    pub result: Option<Outcome>,
    /// The days of that result.
    pub result_days: Option<Period>,
    pub target: Option<Outcome>,
    /// The result of the four weeks before.
    pub earlier_result: Option<Outcome>,
    /// Whether the two results differ by more than chance.
    pub has_trend: bool,
    /// The spend of each of the latest four weeks' days. It is empty if the figures are not by day.
    pub daily_spend: Vec<f64>,
}

/// What spend has brought, or should bring.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The cost of a conversion.
    Cpa(f64),
    /// The conversion value for each unit of cost: 4 is 400%.
    Roas(f64),
}

impl Position {
    pub(super) fn new(account: &Account, series: &HashMap<&str, Series>, days: &Series) -> Self {
        let covered = days.period();
        let month = Period {
            start: covered.end.first_of_month(),
            end: covered.end,
        };
        let month_spend = (covered.start <= month.start).then(|| days.over(month).cost);
        let rest = match running(account, series) {
            Some(running) => running.forecast(covered.end.last_of_month()),
            None => Some(Forecast::default()),
        };
        let by_value = account.campaigns().mostly_sell();
        // Without its last week, an export of one month would often lose most of its few conversions.
        let latest = match covered.days() {
            7..=31 => Some(covered),
            _ => days.latest_settled(RESULT_DAYS),
        };
        let now = latest.map(|period| days.over(period));
        let before = latest.map(|period| Period {
            start: period.start.saturating_sub(period.days().days()),
            end: period.start.saturating_sub(1.day()),
        });
        let before = before.filter(|period| period.start >= covered.start);
        let before = before.map(|period| days.over(period));
        let outcome = |metrics| Outcome::of(metrics, by_value);
        Self {
            last_day: covered.end,
            currency: account.currency.to_owned(),
            month_spend,
            forecast: month_spend
                .zip(rest)
                .map(|(spent, rest)| spent + rest.spend),
            forecast_error: rest.map_or(0.0, |rest| rest.error),
            plan: account.owners(account.brief.monthly_budget),
            result: now.and_then(outcome),
            result_days: latest,
            target: target(account, by_value),
            earlier_result: before.and_then(outcome),
            has_trend: before
                .zip(now)
                .is_some_and(|(before, now)| differ(before, now, by_value)),
            daily_spend: days.latest_spend(RESULT_DAYS),
        }
    }

    /// The position that figures by week or month give. Its result is of the latest rows that span four weeks.
    pub(super) fn without_days(account: &Account, today: Date) -> Option<Self> {
        let spend = Spend::new(account);
        let end = spend.extent()?.end;
        let up_to = |end: Date| {
            let starts = spend.spans().map(|span| Period { end, ..span });
            let period = starts.filter(|it| it.days() >= RESULT_DAYS as i64).max()?;
            let metrics = spend.whole(period)?.total();
            (period.days() <= LONGEST_RESULT_DAYS).then_some((period, metrics))
        };
        let (latest, now) = up_to(end).unzip();
        let before = latest.and_then(|it| Some(up_to(it.start.yesterday().ok()?)?.1));
        let month = Period {
            start: end.first_of_month(),
            end,
        };
        let by_value = account.campaigns().mostly_sell();
        let outcome = |metrics| Outcome::of(metrics, by_value);
        // The row of a month that is not over names days that are still to come.
        let last_day = end.min(today);
        Some(Self {
            last_day,
            currency: account.currency.to_owned(),
            month_spend: spend.whole(month).map(|it| it.total().cost),
            forecast: None,
            forecast_error: 0.0,
            plan: account.owners(account.brief.monthly_budget),
            result: now.and_then(outcome),
            result_days: latest.map(|it| Period {
                end: last_day,
                ..it
            }),
            target: target(account, by_value),
            earlier_result: before.and_then(outcome),
            has_trend: before
                .zip(now)
                .is_some_and(|(before, now)| differ(before, now, by_value)),
            daily_spend: Vec::new(),
        })
    }

    /// Whether it rests on figures by day, without which no incident can be found.
    pub fn has_days(&self) -> bool {
        !self.daily_spend.is_empty()
    }

    /// The result as a share of the target: above 1 is better than it.
    pub fn against_target(&self) -> Option<f64> {
        self.result?.against(self.target?)
    }

    /// The result as a share of the earlier one, if they differ by more than chance: above 1 is better.
    pub fn trend(&self) -> Option<f64> {
        let trend = self.result?.against(self.earlier_result?)?;
        self.has_trend.then_some(trend)
    }

    /// Whether the result is too far from the earlier one to be called steady, though chance may explain it.
    pub fn has_swung(&self) -> bool {
        let results = self.result.zip(self.earlier_result);
        let ratio = results.and_then(|(now, earlier)| now.against(earlier));
        ratio.is_none_or(stats::is_swing)
    }

    /// The forecast as a share of the plan.
    pub fn pace(&self) -> Option<f64> {
        Some(self.forecast? / self.plan?)
    }
}

impl Outcome {
    /// It is `None` for a cost per conversion without conversions, and for a return without spend.
    pub(super) fn of(metrics: Metrics, by_value: bool) -> Option<Self> {
        if by_value {
            metrics.roas().map(Self::Roas)
        } else {
            metrics.converts().then(|| Self::Cpa(metrics.cpa()))
        }
    }

    /// What advertisers call it in any language.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpa(_) => "CPA",
            Self::Roas(_) => "ROAS",
        }
    }

    /// As a reader sees it: `$42.10` or `380%`.
    pub fn show(self, currency: &str) -> String {
        match self {
            Self::Cpa(cost) => money(cost, currency),
            Self::Roas(ratio) => format!("{:.0}%", 100.0 * ratio),
        }
    }

    fn against(self, other: Self) -> Option<f64> {
        let ratio = match (self, other) {
            (Self::Cpa(own), Self::Cpa(other)) => other / own,
            (Self::Roas(own), Self::Roas(other)) => own / other,
            _ => return None,
        };
        ratio.is_finite().then_some(ratio)
    }
}

impl From<Target> for Outcome {
    fn from(target: Target) -> Self {
        match target {
            Target::Cpa(cost) => Self::Cpa(cost),
            Target::Roas(ratio) => Self::Roas(ratio),
        }
    }
}

/// The days of the campaigns that will go on spending. The days under an earlier name count as the later name's do.
fn running(account: &Account, series: &HashMap<&str, Series>) -> Option<Series> {
    let campaigns = account.campaigns();
    let has_ended = |name: &str| {
        let later = |it: &&Campaign| campaigns.get(it.successor?);
        let latest = std::iter::successors(campaigns.get(name), later).last();
        latest.is_some_and(|it| {
            it.stopped().is_some() || matches!(it.present, Present::Paused | Present::Removed)
        })
    };
    let running = series.iter().filter(|(name, _)| !has_ended(name));
    Series::sum(running.map(|(_, days)| days))
}

/// The registry's target, or else the result that the account would have if each campaign met its own.
fn target(account: &Account, by_value: bool) -> Option<Outcome> {
    let registered = account.brief.registered;
    let stated = if by_value {
        registered.roas.map(Outcome::Roas)
    } else {
        account.owners(registered.cpa).map(Outcome::Cpa)
    };
    let campaigns = account.campaigns().iter();
    let on_target = campaigns.clone().filter_map(|campaign| {
        let cost = campaign.metrics.cost;
        let (conversions, value) = match campaign.results.goal.target()? {
            Target::Cpa(cpa) if !by_value => (cost / cpa, 0.0),
            Target::Roas(roas) if by_value => (0.0, cost * roas),
            _ => return None,
        };
        Some(Metrics {
            cost,
            conversions,
            value,
            clicks: 0.0,
        })
    });
    let on_target: Metrics = on_target.sum();
    let spend = campaigns.map(|it| it.metrics.cost).sum1::<f64>()?;
    let blended = Outcome::of(on_target, by_value);
    stated.or(blended.filter(|_| on_target.cost >= TARGET_COVER * spend))
}

fn differ(before: Metrics, now: Metrics, by_value: bool) -> bool {
    let both: Metrics = [before, now].into_iter().sum();
    let count = |it: Metrics| match both.order_value() {
        Some(order) if by_value => it.value / (order * ORDER_DISPERSION),
        _ => it.conversions,
    };
    stats::p_differ((count(before), before.cost), (count(now), now.cost)) < TREND_CHANCE
}
