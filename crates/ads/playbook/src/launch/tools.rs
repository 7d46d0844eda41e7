//! The tool that turns the words of a launch into a draft.

use dudufu_ads_analysis::compliance;
use dudufu_ads_model::trade::check;
use dudufu_evidence::Draft;
use dudufu_workflow::{Deliverable, Run, ToolCall, ToolError, ToolOutput, Toolset};
use serde_json::json;

use super::plan::Plan;
use super::{ASSEMBLE, assemble, cautions, faults, propose};
use crate::material::Material;
use crate::places::Targeting;

const NO_SOURCE_HINT: &str = "In this tool you define no figure and give no quote. A number that has no source is not in \
    the client's material: use the client's own number, or reword the text without it.";

/// The tool that assembles a launch.
pub fn tools() -> Toolset {
    Toolset::new().tool(ASSEMBLE, "analyse.launch", assemble_launch)
}

fn assemble_launch(call: &ToolCall, plan: Plan) -> Result<ToolOutput, ToolError> {
    let run = call.run();
    let material = Material::new(run);
    let (plan, left_out) = if plan.campaigns.is_empty() {
        propose::plan(run, &material)
    } else {
        (plan, Vec::new())
    };
    let mut draft = assemble::draft(run, &material, &plan).map_err(ToolError::Invalid)?;
    draft.not_checked.extend(left_out);
    let (problems, to_confirm) = review(run, &draft);
    let result = json!({"problems": problems, "to_confirm": to_confirm, "draft": draft});
    Ok(ToolOutput {
        result,
        sources: Vec::new(),
    })
}

/// What the evidence check and the review would object to, and what they would show to a person.
fn review(run: &Run, draft: &Draft) -> (Vec<String>, Vec<String>) {
    let checked = check(draft, &run.sources, &run.task);
    let dropped = checked.dropped().map(|item| {
        format!(
            "{}: {}",
            item.text,
            item.reason.as_deref().unwrap_or_default()
        )
    });
    let mut problems: Vec<String> = dropped.collect();
    if !problems.is_empty() {
        problems.push(NO_SOURCE_HINT.to_owned());
    }
    // The text of a dropped ad is checked too, so that one more call mends everything.
    let pending = checked
        .items
        .iter()
        .filter_map(|item| item.pending_change.clone())
        .collect::<Vec<_>>();
    let mut deliverable = Deliverable::from(checked);
    deliverable.changes.extend(pending);
    let changes = compliance::changes(&deliverable);
    problems.extend(Targeting::of(run).err().into_iter().flatten());
    problems.extend(compliance::violations(run, &deliverable));
    problems.extend(faults(run, &changes));
    (
        problems,
        [
            compliance::cautions(run, &deliverable),
            cautions(run, &changes),
        ]
        .concat(),
    )
}
