//! How heavy a task is, and what it needs. Deterministic: no model is asked.

use dudufu_knowledge::{Error, Project, Workspace};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    #[default]
    T0,
    T1,
    T2,
    T3,
    T4,
    T5,
    T6,
    T7,
}

/// A reason to suggest the three stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Areas,
    ThreeSources,
    ColdStart,
    Audit,
    Explicit,
}

/// The kind of work, by which a playbook is chosen. Any kind can come at any level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Audit,
    StrategyReview,
    /// A new market or business line, also by adapting an existing campaign.
    Launch,
    /// Why cost per conversion, spend or another figure changed between two periods.
    ExplainChange,
    /// The month's pace, and moving budget between campaigns.
    Pacing,
    /// Search terms and keywords: what to block and what to add.
    KeywordReview,
    /// Disapproved or thin ads.
    AdRepair,
    /// What was applied earlier, and what has happened since.
    FollowUp,
    /// Web, knowledge base and account data checked against each other.
    CrossCheck,
    /// A question about a market, answered from the web.
    MarketResearch,
    WriteCopy,
    CheckCopy,
    PageMatch,
    /// Improve the task's areas.
    Improve,
    #[default]
    Lookup,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Triage {
    pub level: Level,
    /// Whether to suggest the three stages.
    pub protocol: bool,
    pub triggers: Vec<Trigger>,
    /// By default: `structure`, `keywords`, `copy`, `landing_pages`, `bidding`, `audiences`, `measurement`,
    /// `compliance`, `market_research`.
    pub areas: Vec<String>,
    /// The languages that every web search must cover.
    pub languages: Vec<String>,
    /// An id for [`Workspace::market`].
    pub market: Option<String>,
    pub job: Job,
    /// The skills that the Researcher must load.
    pub skills: Vec<String>,
    pub reasons: Vec<Reason>,
}

/// The words of the task that led to a conclusion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub words: String,
    pub conclusion: String,
}

/// `market` is the one that the user asked for. It comes before the task's, and that before the project's.
pub fn triage(
    task: &str,
    workspace: &Workspace,
    project: Option<&Project>,
    market: Option<&str>,
) -> Result<Triage, Error> {
    let market = market.or(project.and_then(|project| project.market.as_deref()));
    let market = market.map(|name| workspace.market(name)).transpose()?;
    let languages = market.as_ref().map_or_else(|| vec!["en".to_owned()], |market| market.languages.clone());
    let light = Triage { languages, market: market.map(|market| market.id), ..Triage::default() };
    if !["audit", "审计"].iter().any(|word| task.to_lowercase().contains(word)) {
        return Ok(light);
    }
    Ok(Triage { level: Level::T7, protocol: true, triggers: vec![Trigger::Audit], job: Job::Audit, ..light })
}
