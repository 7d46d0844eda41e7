//! Google Ads as a trade: what the registry, triage and the check of a draft are told about it.

mod advertiser;
mod jobs;
mod registry;
mod targets;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use dudufu_evidence::{Checked, Draft, Sources, Vocabulary};
use dudufu_knowledge::{Starters, Trade};

pub use advertiser::{Advertiser, CampaignTargets, Targets};
pub use jobs::{Job, TRIAGE};
pub use targets::{
    MONTHLY_BUDGET, RunTargets, TARGET_CPA, TARGET_ROAS, assume_currency, check_amount,
    check_return,
};

/// The knowledge base's way in for a launch.
pub const LAUNCH_PLAYBOOK: &str = "strategies/launch-playbook.md";

/// Each name with the text of `data/skills/NAME/SKILL.md`.
macro_rules! skills {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../data/skills/", $name, "/SKILL.md")))),*]
    };
}

/// The built-in content of an advertising workspace.
pub static TRADE: Trade = Trade {
    knowledge_folder: "docs/knowledge/googleads",
    markets: include_str!("../../data/markets.yaml"),
    skills: skills![
        "account-audit",
        "account-structure",
        "ad-copy",
        "audiences",
        "bidding-budget",
        "compliance",
        "keywords",
        "landing-pages",
        "market-brazil",
        "market-france",
        "market-germany",
        "market-gulf",
        "market-japan",
        "market-korea",
        "market-mexico",
        "market-research",
        "market-spain",
        "measurement",
    ],
    notes: &[(
        LAUNCH_PLAYBOOK,
        include_str!("../../data/starter/launch-playbook.md"),
    )],
    starters: Starters {
        registry: include_str!("../../data/starter/registry.yaml"),
        markets: include_str!("../../data/starter/markets.yaml"),
        triage: include_str!("../../data/starter/triage.yaml"),
        skills_readme: include_str!("../../data/starter/skills.md"),
    },
    projects: registry::FORMAT,
};

/// The words by which a draft is checked, with those of advertising: its measures, its headings, and what ad text is.
#[expect(
    clippy::expect_used,
    reason = "the file is embedded, and the tests read it"
)]
pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    Vocabulary::with_trade(include_str!("../../data/evidence-words.json"))
        .expect("a valid vocabulary")
});

/// Checks a draft about advertising against its sources.
pub fn check(draft: &Draft, sources: &Sources, task: &str) -> Checked {
    dudufu_evidence::check(draft, sources, task, &VOCABULARY)
}
