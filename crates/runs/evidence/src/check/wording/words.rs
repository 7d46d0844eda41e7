//! The small words by which a sentence ties a figure to rows, to a measure or to a unit.

use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::normal::{head, tail};
use crate::vocabulary::List;

#[expect(
    clippy::expect_used,
    reason = "the file is embedded, and every test reads it"
)]
pub(in crate::check) static WORDS: LazyLock<Words> =
    LazyLock::new(|| serde_json::from_str(include_str!("words.json")).expect("valid words"));

/// Marks that may stand between a name and the words around it.
pub(super) const MARKS: [char; 13] = [
    ' ', '-', '"', '“', '”', '‘', '’', '\'', '「', '」', '[', ']', '`',
];

/// The lists of `words.json`, in lower case.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::check) struct Words {
    /// Before a name, these say that its rows are left out.
    pub excluding: List,
    /// After a name, these say the same.
    pub excluded: List,
    /// Before a name, these make it an example or a comparison, and not the subject.
    pub before_example: List,
    /// These may stand between one of those and the name.
    pub before_name: List,
    pub between_names: List,
    /// These tie a figure to the name after it: "{x} *for* North".
    pub after_figure: List,
    /// These say that a figure is about all the rows.
    pub whole: List,
    /// These tie a measure to the figure after it: "cost *was* {x}".
    pub linking: List,
    /// After these a measure describes something else: "terms *with* clicks: {x}".
    pub qualifying: List,
    /// These may stand between a figure and the measure that it counts: "{x} *paid* clicks".
    pub before_measure: List,
    /// Words that end like a plural and are none.
    pub not_plurals: List,
    /// After a figure, these make it a difference.
    pub differences: List,
    /// These begin a new statement within a clause.
    pub conjunctions: List,
    pub determiners: List,
    pub per: List,
    pub periods: List,
    /// These make a duration a claim about what has happened.
    pub past: List,
    /// After a duration, these do the same.
    pub ago: List,
    pub before_bound: List,
    pub negative: List,
    /// After a figure, these would count it in another unit than its own.
    pub other_units: List,
    /// Words that only begin like one of those.
    pub not_units: List,
    pub times: List,
    pub highest: List,
    pub lowest: List,
    pub mean: List,
    pub median: List,
    pub target: List,
    /// These say that a value became larger, and these that it became smaller.
    pub rose: List,
    pub fell: List,
    /// After these, "up" and "down" say the same.
    pub before_up: List,
    pub negating: List,
    /// These stand before the earlier value of a change, and these before the later one.
    pub from: List,
    pub to: List,
    /// These end the statement that a word of direction belongs to.
    pub breaks: List,
    /// After a comma, these go on with that statement.
    pub goes_on: List,
}

/// The clause around a place in a folded text.
pub(in crate::check) fn clause(text: &str, at: usize) -> Range<usize> {
    stretch(text, at, &[", ", ",", ";", ". ", "。", "!", "?"])
}

/// The sentence around a place in a folded text.
pub(super) fn sentence(text: &str, at: usize) -> Range<usize> {
    stretch(text, at, &[";", ". ", "。", "!", "?"])
}

/// The English plural that a folded text begins with, going by its ending.
pub(in crate::check) fn plural_noun(text: &str) -> Option<&str> {
    let word = text
        .trim_start()
        .split(|it: char| !it.is_alphabetic())
        .next()?;
    let is_plural = word.len() > 3 && word.ends_with('s') && !word.ends_with("ss");
    (is_plural && !WORDS.not_plurals.has(word)).then_some(word)
}

fn stretch(text: &str, at: usize, ends: &[&str]) -> Range<usize> {
    let after_end = |end: &&str| Some(head(text, at).rfind(end)? + end.len());
    let start = ends.iter().filter_map(after_end).max().unwrap_or(0);
    let length = ends.iter().filter_map(|end| tail(text, at).find(end)).min();
    start..length.map_or(text.len(), |length| at + length)
}
