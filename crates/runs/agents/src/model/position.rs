//! How far a model has come in a stage, and what each of its replies adds to that.

use dudufu_workflow::{AgentError, Stage};
use serde::{Deserialize, Serialize};

use super::conversation::{CallResult, Conversation, Step};
use super::service::Connection;
use super::wire::{Call, Reply};
use crate::words::Ending;
use crate::{menu, prompt, words};

const MAX_CALLS_IN_A_REPLY: usize = 32;

/// How far a model has come in a stage. An interrupted stage goes on from here.
#[derive(Serialize, Deserialize)]
pub struct Position {
    server: String,
    pub conversation: Conversation,
    pub steps: u32,
    pub tokens: u64,
    pub hand_ins: u32,
    pub idle_replies: u32,
}

impl Position {
    pub fn start(stage: &Stage, connection: &Connection<'_>) -> Result<Self, AgentError> {
        Ok(Self {
            server: connection.server(),
            conversation: Conversation::new(
                prompt::instructions(stage),
                menu::tools(stage)?,
                menu::brief(stage),
            ),
            steps: 0,
            tokens: 0,
            hand_ins: 0,
            idle_replies: 0,
        })
    }

    /// Where an earlier attempt at this stage was interrupted, if one was.
    ///
    /// The run has kept what that attempt collected. Its other calls depend on nothing else, so they are made again to
    /// bring back its queries and its draft.
    pub async fn resume(
        stage: &Stage,
        connection: &Connection<'_>,
    ) -> Result<Option<Self>, AgentError> {
        let notes = stage.notes().map(serde_json::from_value::<Self>);
        let Some(Ok(mut position)) = notes else {
            return Ok(None);
        };
        let mut repeatable = stage.tools()?;
        repeatable.retain(|tool| !tool.governance.scope.starts_with("collect."));
        for CallResult {
            call, succeeded, ..
        } in position.conversation.results()
        {
            let target = menu::target(&call.name, call.arguments.as_bytes());
            if *succeeded && repeatable.iter().any(|tool| tool.name == target) {
                make_call(stage, call.clone()).await;
            }
        }
        if position.server != connection.server() {
            position.server = connection.server();
            position.conversation.flatten();
        }
        Ok(Some(position))
    }

    /// Makes the calls of one reply. They run in order, so that the ids of new sources do not depend on timing.
    pub async fn answer_calls(&mut self, stage: &Stage, reply: Reply) {
        let submit = stage.role().submit_tool();
        self.hand_ins += u32::from(reply.calls.iter().any(|call| call.name == submit));
        let mut results = Vec::new();
        for call in reply.calls {
            results.push(if results.len() < MAX_CALLS_IN_A_REPLY {
                make_call(stage, call).await
            } else {
                CallResult {
                    call,
                    text: format!("Not run: make at most {MAX_CALLS_IN_A_REPLY} calls at a time."),
                    succeeded: false,
                }
            });
        }
        let is_stuck = results.iter().all(|result| self.fails_again(result));
        self.idle_replies = if is_stuck { self.idle_replies + 1 } else { 0 };
        self.conversation.push(Step {
            said: reply.said,
            results,
            note: None,
        });
    }

    /// Whether the same call has failed before. A weak model would repeat it until its steps ran out.
    fn fails_again(&self, result: &CallResult) -> bool {
        let is_same = |earlier: &CallResult| {
            !earlier.succeeded
                && earlier.call.name == result.call.name
                && earlier.call.arguments == result.call.arguments
        };
        !result.succeeded && self.conversation.results().any(is_same)
    }

    /// Answers a reply that called no tool.
    pub async fn answer_words(&mut self, stage: &Stage, reply: Reply) {
        self.idle_replies += 1;
        let result = words::hand_in(stage, &reply.words, Ending::Natural).await;
        let note = result.unwrap_or_else(|| {
            let submit = stage.role().submit_tool();
            let fault = words::fault_in_json(&reply.words);
            let fault = fault.map(|fault| format!("Your JSON is not valid: {fault}. "));
            let fault = fault.unwrap_or_default();
            format!(
                "{fault}Nothing is handed in yet. Use the tools, and end by calling `{submit}`."
            )
        });
        if reply.said.is_empty() {
            self.conversation.tell(&note);
        } else {
            self.conversation.push(Step {
                said: reply.said,
                results: Vec::new(),
                note: Some(note),
            });
        }
    }
}

async fn make_call(stage: &Stage, call: Call) -> CallResult {
    let result = menu::call(stage, &call.name, call.arguments.as_bytes()).await;
    CallResult {
        call,
        succeeded: result.is_ok(),
        text: words::reply(result),
    }
}
