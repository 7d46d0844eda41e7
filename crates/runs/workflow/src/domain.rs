//! What the protocol asks of the trade that it works in.

use std::num::NonZeroU32;

use dudufu_evidence::{Source, Table, Vocabulary};
use dudufu_knowledge::Project;
use dudufu_knowledge::Trade;
use dudufu_text::{Bilingual, Hinted, Lang};
use serde_json::Value;

use crate::{Agent, Cover, Deliverable, Input, Letterhead, Role, Run, triage};

/// All that the protocol knows of a trade. Its messages are for a person, in the run's language.
pub trait Domain: Send + Sync {
    /// The trade's built-in markets, skills and notes, and the form of its projects.
    fn trade(&self) -> &'static Trade;

    /// The trade's jobs and areas, and the words that ask for them.
    fn triage_rules(&self) -> &'static triage::Rules;

    /// The words by which a draft is checked, with those of the trade.
    fn vocabulary(&self) -> &'static Vocabulary;

    /// What a model that plays the role is told before its brief.
    fn instructions(&self, role: Role) -> String;

    /// What to tell the reader of an approved run about its proposed changes, such as how to make them.
    fn next_steps(&self, run_id: &str, changes: usize, lang: Lang) -> String;

    /// Reads a file that the user gave. An error names the file.
    fn read_input(&self, name: &str, bytes: &[u8]) -> anyhow::Result<Vec<Source>>;

    /// Completes the files that were given together with what the project knows, such as their currency.
    fn complete_inputs(&self, _project: Option<&Project>, _inputs: &mut [Input]) {}

    /// For check A, names each kind of evidence that the task needs and the run lacks, and how to supply it.
    fn missing_evidence(&self, run: &Run) -> Vec<String>;

    /// For check C, names each rule that the deliverable breaks.
    fn violations(&self, run: &Run, deliverable: &Deliverable) -> Vec<String>;

    /// What no rewrite can settle, such as a claim that needs a licence. It goes with the deliverable to its reader.
    fn cautions(&self, _run: &Run, _deliverable: &Deliverable) -> Vec<String> {
        Vec::new()
    }

    /// What stands at the top of the run's report.
    fn cover(&self, _run: &Run) -> Cover {
        Cover::default()
    }

    /// The agency's mark and the wording, for the client's form of a report.
    fn letterhead(&self) -> &Letterhead {
        static BLANK: Letterhead = Letterhead::BLANK;
        &BLANK
    }

    /// The agent that plays a role in a job whatever the cast, for work that only code may do.
    fn own_agent(&self, _job: &str, _role: Role) -> Option<&dyn Agent> {
        None
    }

    /// The sections that check D requires. Items that name no section count towards the first.
    fn sections(&self, run: &Run) -> Vec<Section>;

    /// The JSON Schema of an item's `change`, for a model to write by. Check C is what enforces it.
    fn change_schema(&self) -> Option<Value> {
        None
    }

    /// The tools that this light task usually needs, the most needed first. A model has to ask for the others.
    fn usual_tools(&self, _run: &Run) -> Vec<&'static str> {
        Vec::new()
    }

    /// The run's targets as a table of one row, if it has any. The first column names whose they are, and a draft cites
    /// each of the others by its name.
    fn targets(&self, _run: &Run) -> Option<Table> {
        None
    }

    /// The version of the analyses. Raise it whenever an `analyse.*` tool gives another table for the same call, or is
    /// taken away. Each analysis records it, so that a later release can tell its own changes from a change to the run.
    fn analysis_version(&self) -> NonZeroU32 {
        NonZeroU32::MIN
    }

    /// The values that a person may set for a run.
    fn settings(&self) -> Vec<Setting>;

    /// Checks the value of one of [`settings`](Self::settings).
    fn check_setting(&self, run: &Run, name: &str, value: &str) -> Result<(), Hinted>;
}

/// A required heading. A draft may use either name.
pub type Section = Bilingual;

/// A value that a person may set for one run, as `name=value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: &'static str,
    /// A value, such as `40`.
    pub example: &'static str,
}
