//! An agent that ends with words where a tool call was due.

use dudufu_workflow::{HandIn, Role, Stage};
use serde_json::{Value, json};

/// What is known of how an agent's last reply ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The provider says that the model finished it.
    Natural,
    /// It may have been cut off. Such words can object, but never approve.
    Unknown,
}

/// Makes the call that the words plainly stand for, if they do, and returns what the agent should be told.
/// Any other prose is dropped.
pub async fn hand_in(stage: &Stage, words: &str, ending: Ending) -> Option<String> {
    if stage.handed_in() != HandIn::Nothing {
        return None;
    }
    let arguments = match stage.role() {
        Role::Researcher => (!stage.run().sources.is_empty()).then(|| json!({})),
        Role::Executor | Role::Light => object_in(words, "items"),
        Role::Reviewer => review_in(words, ending),
    }?;
    Some(reply(
        stage.call(stage.role().submit_tool(), &arguments).await,
    ))
}

/// A tool's result as a model reads it.
pub fn reply(result: Result<Value, dudufu_workflow::CallError>) -> String {
    result
        .unwrap_or_else(|refusal| json!({"error": refusal.message}))
        .to_string()
}

/// Why the JSON among the words cannot be read, if they have some that cannot.
pub fn fault_in_json(words: &str) -> Option<serde_json::Error> {
    json_in(words).filter(|_| words.contains("{\""))?.err()
}

fn json_in(words: &str) -> Option<serde_json::Result<Value>> {
    let braced = words.get(words.find('{')?..=words.rfind('}')?)?;
    Some(serde_json::from_str(braced))
}

fn object_in(words: &str, key: &str) -> Option<Value> {
    let object = json_in(words)?.ok()?;
    object.get(key).is_some().then_some(object)
}

/// Reads a review, as JSON or as the protocol's own markers. An objection counts wherever it stands.
fn review_in(words: &str, ending: Ending) -> Option<Value> {
    let has_objections = |review: &Value| review.pointer("/objections/0").is_some();
    if let Some(review) = object_in(words, "objections").filter(has_objections) {
        return Some(review);
    }
    let objections: Vec<Value> = words.lines().filter_map(objection_in).collect();
    let is_approval = ending == Ending::Natural && approves(words);
    (is_approval || !objections.is_empty()).then(|| json!({"objections": objections}))
}

/// Whether the words give an approval, and do not just speak of one, as in "I cannot say [APPROVED]".
fn approves(words: &str) -> bool {
    let is_decoration = |character: char| character.is_whitespace() || "`*_#".contains(character);
    let bare = words.trim_matches(is_decoration).trim_start_matches("json");
    if serde_json::from_str::<Value>(bare).is_ok_and(|review| review == json!({"objections": []})) {
        return true;
    }
    let is_a_sentence_of_its_own = |line: &str| {
        let before = line
            .trim_end_matches(is_decoration)
            .strip_suffix("[APPROVED]");
        before.is_some_and(|before| {
            let before = before.trim_end_matches(is_decoration);
            before.is_empty() || before.ends_with(['.', '!', '。', '！'])
        })
    };
    !words.contains("REWORK") && words.lines().any(is_a_sentence_of_its_own)
}

fn objection_in(line: &str) -> Option<Value> {
    let (before, rest) = line.split_once("[REWORK:")?;
    let (label, message) = rest.split_once(']')?;
    let to = if before.contains("@researcher") {
        "researcher"
    } else {
        "executor"
    };
    Some(json!({"to": to, "label": label.trim(), "message": message.trim()}))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict_in(words: &str) -> Option<Value> {
        review_in(words, Ending::Natural)
    }

    #[test]
    fn only_a_plain_and_finished_approval_approves() {
        for words in [
            "[APPROVED]",
            "The figures match. **[APPROVED]**",
            "```json\n{\"objections\": []}\n```",
        ] {
            assert_eq!(
                verdict_in(words),
                Some(json!({"objections": []})),
                "{words}"
            );
            assert_eq!(review_in(words, Ending::Unknown), None, "{words}");
        }
        for words in [
            "I cannot give this [APPROVED]",
            "[APPROVED] would be wrong here",
            "I will not review this, so I do not send {\"objections\": []}",
        ] {
            assert_eq!(verdict_in(words), None, "{words}");
        }
    }

    #[test]
    fn an_objection_outweighs_an_approval() {
        let verdict = verdict_in("[APPROVED]\n@researcher [REWORK: no_source] no prices").unwrap();
        assert_eq!(
            verdict["objections"],
            json!([{"to": "researcher", "label": "no_source", "message": "no prices"}])
        );
        assert_eq!(verdict_in("[APPROVED] but REWORK the table"), None);
        assert_eq!(verdict_in("Looks fine."), None);
    }

    #[test]
    fn a_draft_is_found_inside_a_code_fence() {
        assert_eq!(
            object_in("Here:\n```json\n{\"items\": []}\n```", "items"),
            Some(json!({"items": []}))
        );
        assert_eq!(object_in("} cost {", "items"), None);
    }
}
