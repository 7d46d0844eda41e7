//! Campaigns for a new market or line of business.
//!
//! Somebody chooses the words of a plan: a model, or `propose` from the client's own material. `assemble` turns
//! any plan into draft items, and `faults` checks the structure of new campaigns whoever wrote them.

mod assemble;
mod budget;
mod cautions;
mod faults;
mod gaps;
mod languages;
mod limit;
mod naming;
mod plan;
mod propose;
mod settings;
mod tools;

use dudufu_ads_model::trade::Advertiser;
use dudufu_ads_model::trade::LAUNCH_PLAYBOOK;
use dudufu_evidence::Draft;
use dudufu_text::say;
use dudufu_workflow::triage::addresses;
use dudufu_workflow::{AgentError, Stage};
use serde::Deserialize;
use serde_json::json;

pub(crate) use cautions::cautions;
pub(crate) use faults::faults;
pub use languages::language_constants;
pub(crate) use languages::reads_as;
use languages::{ad_languages, language_name};
pub use tools::tools;

use crate::ideas::Ideas;
use crate::light::{self, try_call};
use crate::places::{self, FIND_PLACES};
use dudufu_ads_model::table::Kind;

const ASSEMBLE: &str = "assemble_launch";
const MAX_PAGES_READ: usize = 8;
/// Keyword Planner takes no more.
const MAX_SEEDS: usize = 20;

/// Collects what a launch needs beyond the inputs, the project and the skills.
pub(crate) async fn collect(stage: &Stage) -> Result<(), AgentError> {
    stage
        .call("read_knowledge", &json!({"path": LAUNCH_PLAYBOOK}))
        .await?;
    let run = stage.run();
    let advertiser = Advertiser::of(&run);
    if !places::look_ups(&run, &[]).is_empty() {
        try_call(stage, FIND_PLACES, json!({})).await;
    }
    if advertiser.account_id.is_some() {
        // For the names that are in use.
        try_call(stage, "read_account", json!({"tables": [Kind::Campaigns]})).await;
        for language in ad_languages(&run) {
            let sells = advertiser.sells.iter();
            let seeds: Vec<_> = sells
                .filter(|name| reads_as(language, name))
                .take(MAX_SEEDS)
                .collect();
            if !seeds.is_empty() && Ideas::best(&run, language).is_none() {
                let arguments = json!({"keywords": seeds, "language": language});
                try_call(stage, "keyword_ideas", arguments).await;
            }
        }
    }
    light::research(stage).await;
    let registered = run
        .project
        .iter()
        .flat_map(|project| project.pages.iter().chain(&project.site))
        .cloned();
    let urls: Vec<String> = addresses(&run.task)
        .into_iter()
        .chain(registered)
        .take(MAX_PAGES_READ)
        .collect();
    for url in urls {
        try_call(stage, "read_page", json!({"url": url})).await;
    }
    Ok(())
}

/// What the client's own material allows, with what the market's sources say.
pub(crate) async fn draft(stage: &Stage) -> Result<Draft, AgentError> {
    if let Some(reason) = propose::untold_product(&stage.run()) {
        return Err(AgentError::Failed(reason));
    }
    let result = stage.call(ASSEMBLE, &json!({})).await?;
    let draft = result.get("draft").map(Draft::deserialize).transpose();
    let mut draft = draft
        .map_err(|error| AgentError::Failed(error.to_string()))?
        .unwrap_or_default();
    let run = stage.run();
    let lang = stage.run().lang;
    draft.items.extend(light::context_items(&run));
    if Kind::Ads.tables(&run.sources).next().is_some() {
        let heading = say!(
            lang,
            "The present ads under this market's rules",
            "现有广告在该市场规则下的检查结果"
        );
        let checked = light::copy_check(stage)
            .await
            .map(|checked| checked.items)
            .unwrap_or_default();
        draft
            .items
            .extend(checked.into_iter().map(|item| dudufu_evidence::Item {
                section: Some(heading.clone()),
                ..item
            }));
    }
    let wording = lang.pick(
        "Translating, or writing keywords and ads beyond the client's own phrases",
        "翻译，或撰写客户现有表述之外的关键字和广告",
    );
    draft.not_checked.push(light::needs_model(lang, wording));
    Ok(draft)
}
