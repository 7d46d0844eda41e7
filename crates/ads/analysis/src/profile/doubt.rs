//! Why a campaign's figures may not mean what they seem to.
//!
//! To judge a whole campaign is to assume things that no export states: that it is one business's, that it has had time
//! to settle, that it still runs as it did, that it wins new customers, and that its values are money. Where the rows
//! speak against one of these, the campaign gets no verdict, is nobody's peer, and keeps its budget and targets.

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Campaign, Measure, Present, goal};
use crate::data::{Account, Entity, Metrics, Row};
use crate::incidents::{IncidentKind, Series};
use dudufu_ads_model::table::col;

/// Bidding learns for about two weeks, and the conversions of those take another to arrive.
const SETTLING_DAYS: i64 = 21;

/// A poor result over fewer days than this may only be waiting for its conversions.
const LEAST_DAYS: i64 = 10;

/// A new budget has results of its own after this many days.
const NEW_BUDGET_DAYS: i64 = 14;

/// Over weeks, Google keeps spend within this many times the daily budget. More was spent on a larger budget.
const MOST_USE: f64 = 1.2;

/// Ads seldom get this share of their impressions as clicks, unless people searched for the advertiser.
const BRAND_CLICK_RATE: f64 = 0.2;

/// How many times better than the rest a brand campaign does: with such a click rate, and by its return alone.
const BRAND_LEAD: f64 = 1.5;
const BRAND_LEAD_ALONE: f64 = 3.0;

/// An assumption that a campaign's rows speak against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The export is a manager account's, and holds several advertisers.
    SeveralAccounts,
    /// It has run, or was exported, for too few days.
    FewDays,
    /// Google says that its bidding is still adapting to a change.
    Learning,
    /// Its figures were earned on another budget than today's.
    Changed,
    /// Its latest weeks or month contradict its average.
    Moved,
    /// It looks like a brand campaign, though its name does not say so.
    MayBeBrand,
    /// Its conversion values may be revenue, or only scores.
    Worth,
}

/// What is known of a campaign once it has been judged.
pub struct Grounds<'e, 'a> {
    pub account: &'e Account<'a>,
    pub campaign: &'e Campaign<'a>,
    pub settings: Option<&'e Entity<'a>>,
    pub series: Option<&'e Series>,
    /// The totals of the other campaigns that are judged by the same measure.
    pub rest: Metrics,
}

impl Grounds<'_, '_> {
    /// The first doubt that applies.
    pub fn doubt(&self) -> Option<Doubt> {
        let results = &self.campaign.results;
        if self.account.is_several() {
            Some(Doubt::SeveralAccounts)
        } else if !results.is_whole || results.goal.measure == Measure::Reach {
            None
        } else if self.is_new() || self.is_poor_on_few_days() {
            Some(Doubt::FewDays)
        } else if self.campaign.present == Present::Learning {
            Some(Doubt::Learning)
        } else if self.has_new_budget() || self.has_outspent_its_budget() {
            Some(Doubt::Changed)
        } else if self.has_moved() {
            Some(Doubt::Moved)
        } else if self.may_be_brand() {
            Some(Doubt::MayBeBrand)
        } else {
            self.has_unclear_values().then_some(Doubt::Worth)
        }
    }

    fn last_day(&self) -> Option<Date> {
        Some(self.account.overall().ok()?.covered()?.end)
    }

    fn is_new(&self) -> bool {
        let stated = || self.settings?.text(col::START_DATE).parse::<Date>().ok();
        let began = match self.series {
            Some(series) => series.began(),
            None => self.first_week_or_month(),
        };
        let start = began.or_else(stated);
        let settled = start.map(|day| day.saturating_add((SETTLING_DAYS - 1).days()));
        settled
            .zip(self.last_day())
            .is_some_and(|(settled, last)| settled > last)
    }

    /// The start of the first week or month in which it spent, unless the data starts there too.
    fn first_week_or_month(&self) -> Option<Date> {
        let spending = self.campaign.rows.iter().filter(|row| row.cost() > 0.0);
        let first = spending.filter_map(Row::span).min()?.start;
        (first > self.account.overall().ok()?.covered()?.start).then_some(first)
    }

    fn covers_few_days(&self) -> bool {
        let period = self.account.overall().ok().and_then(|it| it.covered());
        period.is_some_and(|it| it.days() < LEAST_DAYS)
    }

    /// The cost that its results justify for each unit that it spent, if it has a verdict.
    fn ratio(&self) -> Option<f64> {
        Some(self.campaign.results.verdict?.tally.ratio())
    }

    fn is_poor_on_few_days(&self) -> bool {
        self.covers_few_days() && self.ratio().is_some_and(|ratio| ratio < 1.0)
    }

    /// Whether rows that state each day's budget show another one in the latest days.
    fn has_new_budget(&self) -> bool {
        let Some((settings, last)) = self.settings.zip(self.last_day()) else {
            return false;
        };
        let since = last.saturating_sub(NEW_BUDGET_DAYS.days());
        let latest = settings
            .described
            .iter()
            .filter(|row| row.date() > Some(since));
        latest
            .filter_map(|row| row.decimal(col::BUDGET))
            .any(|budget| Some(budget) != settings.decimal(col::BUDGET))
    }

    /// A total does not say when the budget came down, so it rules out only a raise.
    fn has_outspent_its_budget(&self) -> bool {
        let campaign = self.campaign;
        let is_daily = |it: &&Entity| matches!(it.text(col::BUDGET_TYPE), "" | "daily");
        let budget = self.settings.filter(is_daily).and(campaign.results.budget);
        let Some((spend, budget)) = campaign.daily_spend.zip(budget.filter(|&it| it > 0.0)) else {
            return false;
        };
        if self.covers_few_days() || spend <= MOST_USE * budget {
            return false;
        }
        let last_week = self.series.map(|it| it.latest_spend(7).iter().sum::<f64>());
        let has_come_down = last_week.is_some_and(|week| MOST_USE * week / 7.0 < spend)
            || campaign.incident(IncidentKind::SpendDrop).is_some();
        has_come_down || self.ratio().is_some_and(|ratio| ratio >= 1.0)
    }

    fn has_moved(&self) -> bool {
        let is_poor = self.ratio().is_some_and(|ratio| ratio < 1.0);
        let trend = self.campaign.trend.as_ref();
        trend.is_some_and(|trend| trend.is_worse != is_poor)
    }

    /// A target of its own says that the owner wants it judged, whatever it is for.
    fn may_be_brand(&self) -> bool {
        let campaign = self.campaign;
        let goal = campaign.results.goal;
        let own = self.account.brief.targets_of(campaign.name);
        let has_own_target =
            goal.bid_target.is_some() || own.cpa.or(own.roas).or(own.value).is_some();
        if has_own_target || !campaign.setup.campaign_type.is_search() || !self.rest.converts() {
            return false;
        }
        let by_value = goal.measure == Measure::Value;
        let result = |it: Metrics| if by_value { it.value } else { it.conversions } / it.cost;
        let metrics = campaign.rows.metrics;
        let lead = result(metrics) / result(self.rest);
        let rows = campaign.rows.iter();
        let impressions: f64 = rows.filter_map(|row| row.number(col::IMPRESSIONS)).sum();
        let is_sought = impressions > 0.0 && metrics.clicks >= BRAND_CLICK_RATE * impressions;
        let is_far_ahead = by_value && goal.target.is_none() && lead >= BRAND_LEAD_ALONE;
        metrics.conversions >= crate::checks::MIN_CONVERSIONS
            && ((is_sought && lead >= BRAND_LEAD) || is_far_ahead)
    }

    /// No shop goes on for long while its whole account returns less than it costs.
    fn has_unclear_values(&self) -> bool {
        let goal = self.campaign.results.goal;
        goal.measure == Measure::Value
            && goal.target.is_none()
            && goal::has_thin_values(self.account)
    }
}
