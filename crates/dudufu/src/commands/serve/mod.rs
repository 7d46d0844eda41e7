//! `dudufu serve` and `mcp`.

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> anyhow::Result<Exit> {
        match self {}
    }
}
