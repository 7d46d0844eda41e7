//! A tool-calling loop over a model's API, bounded in steps, tokens and time.

mod conversation;
mod failure;
mod position;
mod probe;
mod service;
mod spending;
mod wire;

use std::fmt::Display;
use std::time::Duration;

use async_trait::async_trait;
use dudufu_text::{Hinted, say};
use dudufu_workflow::{Agent, AgentError, HandIn, Stage};
use serde_json::json;
use tokio::time::Instant;

use failure::Kind;
use position::Position;
use service::Connection;
pub use service::{Provider, Service};
pub use spending::{Budget, Price};
use wire::Reply;

/// How often a model may hand in work of which a part was left out.
const MAX_HAND_INS: u32 = 3;
/// How many replies in a row may call no tool, or only repeat calls that failed.
const MAX_IDLE_REPLIES: u32 = 3;
/// Why Anthropic ends a reply for which the history has left no room.
const CONTEXT_IS_FULL: &str = "model_context_window_exceeded";

/// What a model may spend on one stage.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub steps: u32,
    pub tokens: u64,
    pub timeout: Duration,
    /// How long a request is tried again after a failure that may pass.
    pub retry_for: Duration,
}

/// An agent that is a model behind a provider's API.
pub struct Model {
    pub service: Service,
    pub limits: Limits,
    pub price: Price,
    pub budget: Budget,
}

#[async_trait]
impl Agent for Model {
    fn name(&self) -> String {
        self.service.model.clone()
    }

    fn reads_instructions(&self) -> bool {
        true
    }

    /// Each stage is a new conversation, so a Reviewer never sees how the draft came about.
    async fn play(&self, stage: &Stage) -> Result<(), AgentError> {
        let connection = self.service.connect().map_err(unavailable)?;
        let deadline = Instant::now() + self.limits.timeout;
        let playing = async {
            let mut position = match Position::resume(stage, &connection).await? {
                Some(position) => position,
                None => Position::start(stage, &connection)?,
            };
            let played = self
                .converse(stage, &connection, &mut position, deadline)
                .await;
            if matches!(played, Err(AgentError::Unavailable(_))) && position.steps > 0 {
                stage.keep_notes(json!(position));
            }
            played
        };
        tokio::time::timeout_at(deadline, playing)
            .await
            .unwrap_or_else(|_| {
                reached(stage, "timeout", format_args!("{:?}", self.limits.timeout))
            })
    }
}

impl Model {
    async fn converse(
        &self,
        stage: &Stage,
        connection: &Connection<'_>,
        position: &mut Position,
        deadline: Instant,
    ) -> Result<(), AgentError> {
        while position.steps < self.limits.steps {
            if position.tokens >= self.limits.tokens {
                return reached(stage, "max_tokens", self.limits.tokens);
            }
            self.budget.check(stage)?;
            let mut reply = self.ask(stage, connection, position, deadline).await?;
            let usage = reply.tokens.at(self.price);
            stage.spend(usage);
            position.steps += 1;
            position.tokens = position.tokens.saturating_add(usage.total());

            if let Some(reason) = reply.unfinished.take() {
                if reason == CONTEXT_IS_FULL && position.conversation.shorten() {
                    continue;
                }
                position.idle_replies += 1;
                if position.idle_replies >= MAX_IDLE_REPLIES {
                    return unfinished(stage, &reason);
                }
                position.conversation.tell(&format!(
                    "Your reply was cut off or refused ({reason}), so none of it counts. Answer again, briefly."
                ));
                continue;
            }
            if !reply.calls.is_empty() {
                position.answer_calls(stage, reply).await;
            } else if stage.handed_in() == HandIn::Nothing {
                position.answer_words(stage, reply).await;
            } else {
                return Ok(());
            }
            match stage.handed_in() {
                HandIn::Whole => return Ok(()),
                HandIn::Flawed if position.hand_ins >= MAX_HAND_INS => return Ok(()),
                _ if position.idle_replies >= MAX_IDLE_REPLIES => return Ok(()),
                _ => {}
            }
        }
        reached(stage, "max_steps", self.limits.steps)
    }

    /// Gets the model's next reply, and shortens the history until the provider takes it.
    async fn ask(
        &self,
        stage: &Stage,
        connection: &Connection<'_>,
        position: &mut Position,
        deadline: Instant,
    ) -> Result<Reply, AgentError> {
        let lang = stage.archive().lang;
        let model = &self.service.model;
        stage.progress(&match position.tokens {
            0 => say!(lang, "waiting for {model}", "等待 {model}"),
            tokens => say!(
                lang,
                "waiting for {model} ({tokens} tokens so far)",
                "等待 {model}（已用 {tokens} tokens）"
            ),
        });
        let waiting = |wait: Duration| {
            let seconds = wait.as_secs().max(1);
            stage.progress(&say!(
                lang,
                "{model} is not available; trying again in {seconds} s",
                "{model} 暂不可用，{seconds} 秒后重试"
            ));
        };
        // The history stays whole unless a shorter one helps.
        let mut conversation = position.conversation.clone();
        loop {
            let asking = connection.chat(&conversation, self.limits.retry_for, deadline, &waiting);
            let failure = match asking.await {
                Ok(reply) => {
                    position.conversation = conversation;
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            let may_help = match failure.kind {
                Kind::Overflow => conversation.shorten(),
                // It may be an overflow in unknown words, or a signature that has lapsed. Either is worth one try.
                Kind::Invalid => !conversation.live_steps().is_empty() && conversation.shorten(),
                Kind::Passing(_) | Kind::Lasting => false,
            };
            if !may_help {
                return Err(unavailable(connection.explain(&failure)));
            }
        }
    }
}

fn unavailable(cause: Hinted) -> AgentError {
    AgentError::Unavailable(cause.to_string())
}

/// Ends a stage whose model never finishes a reply. Work that was handed in before stands.
fn unfinished(stage: &Stage, reason: &str) -> Result<(), AgentError> {
    if stage.handed_in() != HandIn::Nothing {
        return Ok(());
    }
    Err(AgentError::Failed(say!(
        stage.run().lang,
        "its reply was cut off or refused ({reason}), and it handed in nothing",
        "回复被截断或被拒绝（{reason}），未提交任何成果"
    )))
}

/// Ends a stage that has reached a limit. Work that was handed in before stands.
pub(crate) fn reached(stage: &Stage, limit: &str, value: impl Display) -> Result<(), AgentError> {
    if stage.handed_in() != HandIn::Nothing {
        return Ok(());
    }
    Err(AgentError::Failed(say!(
        stage.run().lang,
        "it reached its limit ({limit} = {value}) without handing in its work",
        "已达上限（{limit} = {value}），仍未提交成果"
    )))
}
