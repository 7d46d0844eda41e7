//! What the protocol asks of Google Ads: its inputs, the evidence that a task needs, and check C.

mod cover;
mod evidence;
mod files;
mod prompts;
mod targets;
mod usual_tools;
mod version;

use std::num::NonZeroU32;

use dudufu_ads_model::trade::{
    Advertiser, Job, RunTargets, TRADE, TRIAGE, VOCABULARY, assume_currency, check_amount,
    check_return,
};
use dudufu_evidence::{Source, Table, Vocabulary};
use dudufu_knowledge::{Project, Trade};
use dudufu_text::{Hinted, Lang, Locale, say};
use dudufu_workflow::{
    Agent, Cover, Deliverable, Domain, Input, Letterhead, Role, Run, Section, Setting, triage,
};

use crate::launch;
use crate::places::LOCATIONS;
use crate::playbook::Playbook;
pub use cover::LETTERHEAD;
use dudufu_ads_analysis::brief::{
    BRAND, CAMPAIGN, CLIENT, LANGUAGE, MONTHLY_BUDGET, PERIOD, SINCE, TARGET_CPA, TARGET_ROAS,
};
use dudufu_ads_analysis::client_report::Wanted;
use dudufu_ads_analysis::compliance;
use dudufu_ads_analysis::{self as analysis, FINDINGS_SECTION};
use dudufu_ads_exports::{self as export, Headers};
pub(crate) use evidence::lacks_account_data;
pub use prompts::{HOST_INSTRUCTIONS, host_skill};

/// The [`Domain`] of Google Ads.
pub struct GoogleAds {
    headers: Headers,
    letterhead: Letterhead,
}

impl GoogleAds {
    /// Makes the domain, with the user's own names for the columns of an export.
    pub fn new(headers: Headers) -> Self {
        Self {
            headers,
            letterhead: LETTERHEAD,
        }
    }

    /// The same, with an agency's letterhead on the reports for clients.
    pub fn with_letterhead(self, letterhead: Letterhead) -> Self {
        Self { letterhead, ..self }
    }
}

impl Domain for GoogleAds {
    fn trade(&self) -> &'static Trade {
        &TRADE
    }

    fn triage_rules(&self) -> &'static triage::Rules {
        &TRIAGE
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn instructions(&self, role: Role) -> String {
        prompts::instructions(role)
    }

    fn next_steps(&self, id: &str, changes: usize, lang: Lang) -> String {
        say!(
            lang,
            "Proposed changes: {changes}. Nothing in the account has changed yet.\n  \
             for Google Ads Editor: dudufu runs report {id} --format editor-csv --out changes.csv\n  \
             through the API:       dudufu apply {id}",
            "建议的更改：{changes} 项。账户尚未改动。\n  \
             导入 Google Ads Editor：dudufu runs report {id} --format editor-csv --out changes.csv\n  \
             通过 API 应用：dudufu apply {id}"
        )
    }

    fn read_input(&self, name: &str, bytes: &[u8]) -> anyhow::Result<Vec<Source>> {
        Ok(export::sources(name, bytes, &self.headers)?)
    }

    fn complete_inputs(&self, project: Option<&Project>, inputs: &mut [Input]) {
        assume_currency(project, inputs.iter_mut().flat_map(|it| &mut it.sources));
    }

    fn missing_evidence(&self, run: &Run) -> Vec<String> {
        evidence::missing(run)
    }

    fn violations(&self, run: &Run, deliverable: &Deliverable) -> Vec<String> {
        if run.project.as_ref().is_some_and(Advertiser::is_damaged) {
            return vec![say!(
                run.lang,
                "the run's copy of the project's entry is damaged, so its rules cannot be checked",
                "此运行保存的项目信息已损坏，无法检查其规则"
            )];
        }
        [
            compliance::violations(run, deliverable),
            launch::faults(run, &compliance::changes(deliverable)),
            compliance::settled(run, deliverable),
        ]
        .concat()
    }

    fn cautions(&self, run: &Run, deliverable: &Deliverable) -> Vec<String> {
        [
            RunTargets::of(run).unused,
            files::caveats(run),
            compliance::cautions(run, deliverable),
            launch::cautions(run, &compliance::changes(deliverable)),
        ]
        .concat()
    }

    fn cover(&self, run: &Run) -> Cover {
        cover::of(run)
    }

    fn letterhead(&self) -> &Letterhead {
        &self.letterhead
    }

    /// A client's report has a fixed form and fixed words, so a model has nothing to add to it.
    fn own_agent(&self, job: &str, role: Role) -> Option<&dyn Agent> {
        (job == Job::ClientReport.name() && role != Role::Reviewer).then_some(&Playbook)
    }

    fn sections(&self, run: &Run) -> Vec<Section> {
        if matches!(Job::of(run), Job::Launch | Job::ClientReport) {
            Vec::new()
        } else {
            vec![FINDINGS_SECTION]
        }
    }

    fn analysis_version(&self) -> NonZeroU32 {
        version::ANALYSES
    }

    fn change_schema(&self) -> Option<serde_json::Value> {
        Some(dudufu_ads_model::change::Change::schema())
    }

    fn usual_tools(&self, run: &Run) -> Vec<&'static str> {
        usual_tools::of(run)
    }

    fn targets(&self, run: &Run) -> Option<Table> {
        targets::table(run)
    }

    fn settings(&self) -> Vec<Setting> {
        let examples = [
            (TARGET_CPA, "40"),
            (TARGET_ROAS, "400%"),
            (BRAND, "acme"),
            (CAMPAIGN, "NAME"),
            (MONTHLY_BUDGET, "3000"),
            (SINCE, "2026-11-01"),
            (CLIENT, "NAME"),
            (PERIOD, "2026-11"),
            (LANGUAGE, "de"),
            (LOCATIONS, "Tokyo"),
        ];
        examples
            .map(|(name, example)| Setting { name, example })
            .into()
    }

    fn check_setting(&self, run: &Run, name: &str, value: &str) -> Result<(), Hinted> {
        let lang = run.lang;
        match name {
            TARGET_CPA | MONTHLY_BUDGET => check_amount(run, value),
            TARGET_ROAS => check_return(value, lang),
            PERIOD => Wanted::of_setting(value, lang).map(drop),
            LANGUAGE => value.parse::<Locale>().map(drop),
            SINCE if value.parse::<jiff::civil::Date>().is_err() => Err(Hinted::new(say!(
                lang,
                "“{value}” is not a date such as 2026-11-01",
                "“{value}”不是日期，请写成 2026-11-01"
            ))),
            CAMPAIGN if value != "*" => {
                // Before the research, the inputs are all that is known, and the API's campaigns are not.
                let inputs = run
                    .inputs
                    .iter()
                    .flat_map(|input| &input.sources)
                    .chain(run.sources.values());
                let known = inputs
                    .enumerate()
                    .map(|(position, source)| (position.to_string(), source.clone()))
                    .collect();
                let is_unread = run.inputs.is_empty() && run.sources.is_empty();
                if is_unread {
                    Ok(())
                } else {
                    analysis::campaign_named(&known, value, lang).map(drop)
                }
            }
            _ => Ok(()),
        }
    }
}
