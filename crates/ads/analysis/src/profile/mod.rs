//! Each campaign's goal, levers, trust, present and doubts, worked out once before any check.

mod bid_targets;
mod build;
mod doubt;
mod goal;
mod levers;
mod present;
mod setups;
mod standing;
mod trend;
mod trust;

pub use build::{Campaign, Campaigns};
pub use doubt::Doubt;
pub use goal::{Goal, Measure, Origin, thin_sales};
pub use levers::{CampaignType, Lever, Setup, Strategy};
pub use present::{Present, Recency, window};
pub use setups::Setups;
pub use standing::{CHANCE, Standing, Verdict};
pub use trend::Trend;
pub use trust::{Trust, is_implausible, is_suspect};

/// What decides whether a change suits a campaign.
#[derive(Clone, Debug)]
pub struct Profile {
    pub(crate) setup: Setup,
    pub(crate) present: Present,
    /// It is `None` when only the settings were looked at.
    pub(crate) results: Option<Results>,
}

/// What the account's figures say of a campaign.
#[derive(Clone, Debug)]
pub struct Results {
    pub goal: Goal,
    pub trust: Trust,
    pub recency: Recency,
    pub doubt: Option<Doubt>,
    /// It is `None` without a target to judge by, without a report of the campaign's whole spend, or with a doubt.
    pub verdict: Option<Verdict>,
    /// Whether the report covers the campaign's whole spend, as search terms and keywords do not.
    pub is_whole: bool,
    /// Today's daily budget, for a change that does not state it.
    pub budget: Option<f64>,
    /// Whether the month is heading well past the owner's monthly budget.
    pub is_over_plan: bool,
}

impl Profile {
    /// A profile from a campaign's type, bid strategy and status, as the tables or the API spell them. Empty text is
    /// unknown. It lets [`admissible`](crate::admissible) test a change's lever and present, and nothing else.
    pub fn of_settings(campaign_type: &str, bid_strategy: &str, status: &str) -> Self {
        Self {
            setup: Setup {
                campaign_type: CampaignType::parse(campaign_type),
                strategy: Strategy::parse(bid_strategy),
            },
            present: Present::parse(status),
            results: None,
        }
    }
}
