//! `[run]`, `[roles]`, `[models]` and `[agents]`.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use dudufu_agents::{Program, Provider};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    /// How often a review may send the work back before the run is rejected.
    pub rework_rounds: u32,
    /// The folder for the HTML report of each ended run.
    pub reports: PathBuf,
}

impl Default for Run {
    fn default() -> Self {
        Self { rework_rounds: 2, reports: "docs/executions/reports".into() }
    }
}

/// Each role takes "playbook", or a name under `[models]` or `[agents]`. Unset, it follows the preset, else
/// `models.default`, else the playbook.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub preset: Option<Preset>,
    pub researcher: Option<String>,
    pub executor: Option<String>,
    pub reviewer: Option<String>,
    pub light: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Claude Code researches, Codex writes and reviews, Hermes takes light tasks.
    Trio,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Model {
    #[serde(default)]
    pub provider: Provider,
    pub model: String,
    /// Replaces the provider's own address.
    #[schemars(with = "Option<String>")]
    pub base_url: Option<Url>,
    /// The variable that holds the key. Without `base_url`, the provider's usual one is the default.
    pub api_key_env: Option<String>,
    /// Requests in one stage. The default is 40.
    pub max_steps: Option<NonZeroU32>,
    /// Input and output tokens in one stage. The default is 1,000,000.
    pub max_tokens: Option<NonZeroU64>,
    /// The time for one stage. The default is 900.
    pub timeout_seconds: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub kind: Program,
    /// The program, if it is not on the PATH under its usual name.
    pub command: Option<PathBuf>,
    /// Replaces the model that the program is set to.
    pub model: Option<String>,
    /// The time for one stage. The default is 900.
    pub timeout_seconds: Option<NonZeroU32>,
}
