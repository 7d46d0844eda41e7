//! What a project remembers from week to week.

use dudufu_evidence::Source;

/// The detail that marks a source as an earlier run's.
const REMEMBERED: &str = "remembered";

/// Whether a source is of an earlier period, and so no part of the account as it is now.
pub fn is_remembered(source: &Source) -> bool {
    source.about.details.contains_key(REMEMBERED)
}
