//! Whether a campaign's conversions can be what the owner pays for.

use super::goal::{Facts, has_values};
use super::{CampaignType, Goal, Measure};
use crate::benchmark::Target;
use crate::data::Metrics;
use crate::stats;
use crate::vocabulary::VOCABULARY;

/// Few trades turn more than this share of their clicks into customers.
const IMPLAUSIBLE_RATE: f64 = 0.5;

/// From this rate on, one further sign is enough for doubt.
const SUSPECT_RATE: f64 = 0.2;

/// A Search campaign that converts up to this rate is never doubted, however badly the others do.
const ORDINARY_RATE: f64 = 0.1;

/// One sign is a rate this many times that of the account's other Search campaigns.
const TIMES_THE_OTHERS: f64 = 3.5;

/// Another is a cost per conversion this many times below the target, or below the other Search campaigns'.
const TIMES_CHEAPER: f64 = 8.0;

/// From this rate on, a cost this many times below is such a sign.
const HIGH_RATE: f64 = 0.3;
const TIMES_CHEAPER_AT_A_HIGH_RATE: f64 = 3.0;

/// Fewer conversions than this raise no doubt, whatever their rate.
const LEAST_CONVERSIONS: f64 = 20.0;

/// How far a campaign's recorded results can be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Trusted,
    /// The tables have no conversions for it, or nothing in the account converts.
    Unmeasured,
    /// It converts too often for its conversions to be customers.
    Inflated,
    /// Its conversions stopped while its clicks went on.
    Broken,
    /// It is judged by return, and its conversions carry no value.
    Unvalued,
}

impl Trust {
    /// Whether its count of conversions means something, though their value may be unknown.
    pub fn counts_hold(self) -> bool {
        matches!(self, Self::Trusted | Self::Unvalued)
    }
}

/// What the rest of the account says about a campaign's conversions.
pub struct Context {
    /// The totals of the other Search campaigns, without the brand's and those that are plainly inflated.
    pub others: Metrics,
    /// The lowest conversion rate among the campaigns whose rate alone shows them inflated.
    pub implausible_rate: Option<f64>,
    pub counts_page_views: bool,
    pub has_value_column: bool,
}

/// Judges a campaign that is measured and whose conversions have not stopped.
pub fn judge(facts: &Facts, goal: &Goal, context: &Context) -> Trust {
    let lacks_values =
        !context.has_value_column || (facts.metrics.converts() && !has_values(facts.metrics));
    if is_inflated(facts, goal, context) {
        Trust::Inflated
    } else if goal.measure == Measure::Value && lacks_values {
        Trust::Unvalued
    } else {
        Trust::Trusted
    }
}

/// Whether the rate alone rules out that these conversions are customers.
pub fn is_implausible(metrics: Metrics) -> bool {
    exceeds(metrics, IMPLAUSIBLE_RATE)
}

/// Whether the rate is high enough to be a reason for doubt.
pub fn is_suspect(metrics: Metrics) -> bool {
    exceeds(metrics, SUSPECT_RATE)
}

fn exceeds(metrics: Metrics, rate: f64) -> bool {
    metrics.conversions >= LEAST_CONVERSIONS && metrics.rate() > Some(rate)
}

fn is_inflated(facts: &Facts, goal: &Goal, context: &Context) -> bool {
    let metrics = facts.metrics;
    // Installs are cheap and frequent by nature.
    if facts.setup.campaign_type == CampaignType::App {
        return false;
    }
    if VOCABULARY.is_brand_campaign(facts.name) {
        return exceeds(metrics, 1.0);
    }
    let others = context.others;
    let has_others = others.conversions >= LEAST_CONVERSIONS / 2.0;
    let beats_the_others = has_others
        && others.rate().is_some_and(|rate| {
            stats::p_more(
                metrics.conversions,
                TIMES_THE_OTHERS * rate * metrics.clicks,
            ) < 0.5
        });
    let usual_cpa = match goal.target() {
        Some(Target::Cpa(target)) => Some(target),
        _ => has_others.then(|| others.cpa()),
    };
    let is_too_cheap =
        metrics.conversions >= LEAST_CONVERSIONS && usual_cpa > Some(TIMES_CHEAPER * metrics.cpa());
    let sells =
        facts.account_has_sales && has_values(metrics) && metrics.value > metrics.cost / 2.0;
    // An account's campaigns mostly share their conversion actions.
    let is_like_an_inflated_one = context
        .implausible_rate
        .is_some_and(|rate| exceeds(metrics, rate / 2.0));
    let has_sign = beats_the_others
        || is_like_an_inflated_one
        || is_too_cheap
        || context.counts_page_views
        || (exceeds(metrics, HIGH_RATE)
            && usual_cpa > Some(TIMES_CHEAPER_AT_A_HIGH_RATE * metrics.cpa()));
    // No shop sells to one visitor in five. Small actions among its orders add to their value and hide their size.
    let is_like_the_others = has_others && others.rate().map(|rate| 2.0 * rate) > metrics.rate();
    // Cheap clicks from outside Search give cheap page views at an ordinary rate.
    let is_off_search = !facts.setup.campaign_type.is_search();
    let is_unusual = beats_the_others && exceeds(metrics, ORDINARY_RATE);
    is_implausible(metrics)
        || (is_suspect(metrics)
            && if sells {
                !is_like_the_others || is_like_an_inflated_one
            } else {
                has_sign
            })
        || (!sells && is_too_cheap && (is_off_search || is_unusual || metrics.rate().is_none()))
}
