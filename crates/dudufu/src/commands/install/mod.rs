//! `dudufu doctor`, `completions` and `config-schema`.

use clap::CommandFactory;

use crate::cli::Cli;
use crate::config::Config;
use crate::context::Context;
use crate::output::{self, Exit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print completions for a shell
    #[command(after_help = "Example:\n  dudufu completions bash > ~/.local/share/bash-completion/completions/dudufu")]
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of dudufu.toml, for an editor
    ConfigSchema,
}

impl Command {
    pub fn run(self, _context: &Context) -> anyhow::Result<Exit> {
        match self {
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "dudufu", &mut script);
                output::print(String::from_utf8(script)?)?;
            }
            Self::ConfigSchema => output::print_json(&schemars::schema_for!(Config))?,
        }
        Ok(Exit::Success)
    }
}
