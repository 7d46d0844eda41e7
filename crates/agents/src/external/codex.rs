//! Codex.

use std::io;

use serde_json::Value;
use tokio::process::Command;
use toml_edit::{DocumentMut, value};

use super::{Ending, Job, KEY_VARIABLE, Launch, Program, borrowed_home, tokens};
use crate::connect::read_or_empty;

/// What is taken over from the user's own configuration.
const MODEL_KEYS: [&str; 6] = [
    "model",
    "model_provider",
    "model_providers",
    "model_reasoning_effort",
    "analytics",
    "check_for_update_on_startup",
];

pub fn prepare(command: &mut Command, job: Job<'_>) -> io::Result<Launch> {
    let own = Program::Codex.home()?;
    let home = borrowed_home(&own, "tmp", "auth.json")?;
    let users: DocumentMut = read_or_empty(&own.join("config.toml"))?.parse().map_err(io::Error::other)?;
    let mut config: DocumentMut = include_str!("codex.toml").parse().map_err(io::Error::other)?;
    config.extend(users.iter().filter(|(key, _)| MODEL_KEYS.contains(key)).map(|(key, item)| (key, item.clone())));
    if let Some(server) = config.get_mut("mcp_servers").and_then(|servers| servers.get_mut("dudufu")?.as_table_mut()) {
        server.extend([("url", value(job.url)), ("bearer_token_env_var", value(KEY_VARIABLE))]);
    }
    std::fs::write(home.path().join("config.toml"), config.to_string())?;
    command.env("CODEX_HOME", home.path());
    command.args(["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]);
    Ok(Launch {
        input: [&job.instructions, include_str!("../../prompts/codex.md"), &job.brief].join("\n"),
        home: Some(home),
    })
}

pub fn ending(printed: &str) -> Ending {
    let mut ending = Ending::default();
    for event in printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        ending.usage += tokens(event.get("usage"), &["input_tokens"]);
        if let Some(Value::String(words)) = event.pointer("/item/text").or(event.pointer("/error/message")) {
            ending.words.clone_from(words);
        }
    }
    ending
}
