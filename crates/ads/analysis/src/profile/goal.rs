//! What a campaign is for, and the target that it is held to.

use itertools::Itertools;

use super::bid_targets::BidTarget;
use super::{CampaignType, Setup, Strategy};
use crate::benchmark::Target;
use crate::brief::Targets;
use crate::data::{Account, Metrics, Report};
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::table::col;

/// Google gives a conversion the value 1 unless told otherwise, so an average up to this is no real value.
const TOKEN_VALUE: f64 = 1.05;

/// Values that add up to less than this share of the cost are taken for scores, not for sales.
const LEAST_RETURN: f64 = 0.7;

/// No shop lives on a return this low, so such values are scores even where the bidding uses them.
const MOST_RETURN_OF_SCORES: f64 = 0.15;

/// A sale is worth the price of this many clicks or more.
const LEAST_CLICKS_IN_A_SALE: f64 = 3.0;

/// What a campaign's results are counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// Cost per conversion.
    Conversions,
    /// Return on spend.
    Value,
    /// Neither: it is there to be seen, to bring people to a shop, or to hold the brand's own name.
    Reach,
}

/// Who set a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Run,
    Bidding,
    Registry,
}

/// What a campaign is judged by.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub measure: Measure,
    pub target: Option<(Target, Origin)>,
    /// Another target that may apply. Spend moves only where both agree.
    pub second: Option<Target>,
    /// The target in the campaign's own bid strategy.
    pub bid_target: Option<Target>,
    /// Whether someone has said that its values matter. Otherwise that is inferred from the figures.
    pub is_declared: bool,
}

/// Whether the account's conversion values look like sales: they vary, and are of the order of the spend.
pub fn has_sales(account: &Account) -> bool {
    let Ok(report) = account.overall() else {
        return false;
    };
    let total = report.all.metrics;
    if total.value < LEAST_RETURN * total.cost || total.value <= 0.0 {
        return false;
    }
    let orders = report.all.iter().map(|row| row.metrics());
    let orders = orders.filter(|it| it.conversions >= 1.0 && has_values(*it));
    let extremes = orders
        .filter_map(Metrics::order_value)
        .minmax()
        .into_option();
    extremes.is_some_and(|(least, most)| most > 1.02 * least)
}

/// Whether the account's conversion values are too small to be money, as when a call counts 1 and a form 2.
pub fn has_scores(account: &Account) -> bool {
    returns_under(account, MOST_RETURN_OF_SCORES)
}

/// Whether they are too small to be taken for sales without asking.
pub fn has_thin_values(account: &Account) -> bool {
    returns_under(account, LEAST_RETURN)
}

/// A report whose values are that small, though each is large enough to be a sale, while the owner has given no target.
pub fn thin_sales<'r, 'a>(account: &'r Account<'a>) -> Option<&'r Report<'a>> {
    let overall = account.overall().ok()?;
    let stated = [account.brief.set, account.brief.registered];
    let for_leads = account.campaigns().iter();
    let for_leads = for_leads.filter(|it| matches!(it.results.goal.target(), Some(Target::Cpa(_))));
    let is_priced = 2.0 * for_leads.map(|it| it.metrics.cost).sum::<f64>() > account.spend();
    if is_priced || stated.iter().any(|it| it.cpa.or(it.roas).is_some()) {
        return None;
    }
    let mut reports = [Some(overall), account.whole_daily().ok()]
        .into_iter()
        .flatten();
    let report = reports.find(|it| it.has(col::CONVERSION_VALUE))?;
    let total = report.all.metrics;
    let is_large = total.order_value()? >= LEAST_CLICKS_IN_A_SALE * overall.all.metrics.cpc()?;
    (is_large && has_values(total) && total.value < LEAST_RETURN * total.cost).then_some(report)
}

fn returns_under(account: &Account, share: f64) -> bool {
    account.overall().is_ok_and(|report| {
        let total = report.all.metrics;
        total.value > 0.0 && total.value < share * total.cost
    })
}

/// Whether these conversions carry a value of their own.
pub fn has_values(metrics: Metrics) -> bool {
    metrics.value > TOKEN_VALUE * metrics.conversions.max(0.0)
}

/// What is known of one campaign when its goal is worked out.
pub struct Facts<'a> {
    pub name: &'a str,
    pub bid_target: Option<BidTarget<'a>>,
    pub setup: Setup,
    pub metrics: Metrics,
    pub account_has_sales: bool,
    pub account_has_scores: bool,
    pub account_is_all_apps: bool,
}

impl Facts<'_> {
    /// Whether its conversions are installs or actions in an app, in an account whose others are not.
    pub fn counts_installs(&self) -> bool {
        self.setup.campaign_type == CampaignType::App && !self.account_is_all_apps
    }
}

impl Goal {
    /// The run's setting decides, then the campaign's own target and bid strategy, then the registry.
    pub fn new(account: &Account, facts: &Facts) -> Self {
        let brief = account.brief;
        let bids_for_value = facts.setup.strategy == Strategy::Value;
        let sells =
            facts.account_has_sales && (has_values(facts.metrics) || !facts.metrics.converts());
        let own = brief.targets_of(facts.name);
        let lead_value = account.owners(own.value);
        let choose = |targets: Targets| {
            let cpa = account.owners(targets.cpa).map(Target::Cpa);
            let roas = targets.roas.map(|roas| match lead_value {
                Some(value) => Target::Cpa(value / roas),
                None => Target::Roas(roas),
            });
            if sells || bids_for_value || lead_value.is_some() {
                roas.or(cpa)
            } else {
                cpa.or(roas)
            }
        };
        let bid_target = facts.bid_target.map(|it| it.target);
        let break_even = Targets {
            roas: Some(brief.registered.roas.unwrap_or(1.0)),
            ..own
        };
        let for_campaign = choose(own).or(lead_value.and(choose(break_even)));
        let is_for_reach = is_for_reach(facts) && bid_target.is_none() && for_campaign.is_none();
        // A target for the whole account is about the campaigns that are known to be there to convert.
        let is_covered = !is_for_reach
            && !facts.counts_installs()
            && (facts.setup.campaign_type.meets_demand()
                || facts.setup.strategy.is_smart()
                || usually_bids_for_conversions(facts.setup)
                || bid_target.or(for_campaign).is_some());
        let for_account = |targets| if is_covered { choose(targets) } else { None };
        let registered = for_campaign.or_else(|| {
            for_account(brief.registered).filter(|target| !bids_for_value || target.is_return())
        });
        let stated = [
            (for_account(brief.set), Origin::Run),
            (bid_target, Origin::Bidding),
            (registered, Origin::Registry),
        ];
        let target = stated
            .into_iter()
            .find_map(|(target, origin)| Some((target?, origin)));
        let second = match target {
            Some((_, Origin::Bidding)) => registered.or(facts.bid_target.and_then(|it| it.easier)),
            Some((Target::Cpa(_), Origin::Run)) => {
                for_campaign.or(bid_target.filter(|target| target.is_return()))
            }
            _ => None,
        };
        // Conversions with no value of their own are a fault of bidding for value, which the trust in them reports.
        let is_scored =
            facts.account_has_scores && (has_values(facts.metrics) || !facts.metrics.converts());
        let measure = match target {
            Some((Target::Roas(_), _)) => Measure::Value,
            Some((Target::Cpa(_), _)) => Measure::Conversions,
            None if is_for_reach => Measure::Reach,
            None if sells || (bids_for_value && !is_scored) => Measure::Value,
            None => Measure::Conversions,
        };
        let is_shopping = facts.setup.campaign_type == CampaignType::Shopping;
        let is_declared = target.is_some() || bids_for_value || is_shopping;
        Self {
            measure,
            target,
            second,
            bid_target,
            is_declared,
        }
    }

    pub fn target(&self) -> Option<Target> {
        self.target.map(|(target, _)| target)
    }
}

/// Demand Gen has no manual bids, so it is taken to bid for conversions unless the tables say otherwise.
fn usually_bids_for_conversions(setup: Setup) -> bool {
    setup.campaign_type == CampaignType::DemandGen && setup.strategy == Strategy::Unknown
}

/// Most people who search for the brand would have come anyway, so its return says little about its budget. Nor
/// does that of a campaign whose sales are made in a shop.
fn is_for_reach(facts: &Facts) -> bool {
    let Setup {
        campaign_type,
        strategy,
    } = facts.setup;
    let may_be_unsought = !campaign_type.meets_demand() || campaign_type == CampaignType::Unknown;
    let is_to_be_seen = campaign_type == CampaignType::Video
        || (may_be_unsought && VOCABULARY.is_about_reach(facts.name));
    strategy == Strategy::Reach
        || (is_to_be_seen && !strategy.is_smart())
        || VOCABULARY.is_brand_campaign(facts.name)
        || VOCABULARY.is_about_offline_results(facts.name)
}
