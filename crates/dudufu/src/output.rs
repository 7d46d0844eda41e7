//! Standard output, error messages and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use dudufu_text::printable_lines;
use serde::Serialize;

/// How a command ended. An `Err` is bad usage or input, and exits with 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// Lint errors, a rejected or stopped run, a broken chain.
    Negative = 1,
    /// A person has to answer or approve.
    Waiting = 3,
}

impl Exit {
    pub fn success_if(condition: bool) -> Self {
        if condition { Self::Success } else { Self::Negative }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Prints text for a person, with any terminal codes in it made visible.
pub fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable_lines(&text.to_string()))
}

/// As `print`, for progress and prompts.
pub fn notice(text: impl Display) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", printable_lines(&text.to_string()));
}

pub fn print_json(document: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, document)?;
    writeln!(out)?;
    out.flush()
}

pub fn fail(error: &anyhow::Error) -> ExitCode {
    let reader_left = error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe);
    if reader_left {
        return ExitCode::SUCCESS;
    }
    notice(format_args!("error: {error:#}"));
    ExitCode::from(2)
}
