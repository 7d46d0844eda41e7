//! `dudufu ads`.

mod read;

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what an export holds, to compare with Google Ads
    #[command(after_help = "Example:\n  dudufu ads read \"Search terms report.csv\"")]
    Read(read::Read),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        match self {
            Self::Read(command) => command.run(context),
        }
    }
}
