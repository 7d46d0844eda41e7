//! An agent's handle on one stage. These are the public types; until the gate is behind them, every call is refused.

use std::sync::Arc;

use dudufu_contract::Tool;
use serde::Serialize;
use serde_json::Value;

use crate::{Objection, Role, Run};

#[derive(Clone)]
pub struct Stage(Role, Arc<Run>);

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub message: String,
}

impl Stage {
    pub fn role(&self) -> Role {
        self.0
    }

    pub fn run(&self) -> Arc<Run> {
        self.1.clone()
    }

    pub fn objections(&self) -> &[Objection] {
        &[]
    }

    pub fn tools(&self) -> Result<Vec<Arc<Tool>>, Refusal> {
        Ok(Vec::new())
    }

    pub async fn call(&self, tool: &str, _arguments: &(impl Serialize + Sync)) -> Result<Value, Refusal> {
        Err(Refusal { message: format!("no tool is called `{tool}`") })
    }

    pub fn progress(&self, _text: &str) {}
}
