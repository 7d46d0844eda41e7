//! The `dudufu` command: arguments, configuration and wiring. The logic lives in the other crates.

mod cli;
mod commands;
mod config;
mod context;
mod input;
#[cfg(test)]
mod manual;
mod memory;
mod output;
mod wiring;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    memory::allow_huge_pages(false);
    match cli::Cli::parse().run() {
        Ok(exit) => exit.into(),
        Err(error) => output::fail(&error),
    }
}
