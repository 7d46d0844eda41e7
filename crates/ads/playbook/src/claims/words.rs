//! `words.toml`, compiled.

use std::ops::Range;
use std::sync::LazyLock;

use dudufu_evidence::Decimal;
use dudufu_text::Script;
use indexmap::IndexMap;
use itertools::Itertools;
use regex::{Captures, Regex};
use serde::{Deserialize, Deserializer};

/// What `{tax}` stands for.
const TAX: &str =
    "(?:(?:sales )?tax(?:es)?|vat|gst|hst|mwst|ust|mehrwertsteuer|iva|tva|impuestos?|impostos?)";

#[expect(
    clippy::expect_used,
    reason = "the file is embedded, and the tests of claims read it"
)]
pub static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("words.toml")).expect("words.toml"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub negation: Pattern,
    #[serde(deserialize_with = "as_written")]
    pub before_price: Regex,
    #[serde(deserialize_with = "as_written")]
    pub range: Regex,
    #[serde(deserialize_with = "as_written")]
    pub attaching: Regex,
    #[serde(deserialize_with = "as_written")]
    pub joining: Regex,
    #[serde(deserialize_with = "as_written")]
    pub before_bound: Regex,
    #[serde(deserialize_with = "as_written")]
    pub after_bound: Regex,
    pub including: Pattern,
    pub included: Pattern,
    pub excluding: Pattern,
    pub tax: Pattern,
    pub spending: Pattern,
    pub everything: Pattern,
    pub each: Pattern,
    pub several: Pattern,
    pub minimum: Pattern,
    pub unconditional: Pattern,
    pub naming: String,
    pub not_naming: String,
    pub neutral: String,
    pub currencies: IndexMap<String, String>,
    pub claims: IndexMap<String, ClaimWords>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClaimWords {
    pattern: Pattern,
    unless: Option<Pattern>,
    #[serde(default)]
    pub of_something: bool,
    #[serde(default)]
    pub thing: bool,
    #[serde(default)]
    pub unit: bool,
    /// How long the unit is, if it is a day or more.
    pub days: Option<Decimal>,
    /// It promises money or terms, so one statement of the client's must say all that the line does.
    #[serde(default)]
    pub is_offer: bool,
    /// The claim that rules it out.
    pub opposite: Option<String>,
    /// It needs no support of its own.
    #[serde(default)]
    pub neutral: bool,
}

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Pattern(#[serde(deserialize_with = "whole_words")] Regex);

impl Pattern {
    pub fn is_match(&self, folded: &str) -> bool {
        self.0.is_match(folded)
    }

    /// Where it first matches, less what a capturing group holds at its start.
    pub fn find(&self, folded: &str) -> Option<Range<usize>> {
        let found = self.0.captures(folded)?;
        let whole = found.get(0)?.range();
        let kept = found.iter().skip(1).flatten().next();
        Some(kept.map_or(whole.start, |kept| kept.end())..whole.end)
    }
}

/// The first period that a folded text names, such as "per week": where it starts, and its days.
pub fn period_in(folded: &str) -> Option<(usize, Decimal)> {
    let periods = WORDS.claims.values().filter_map(|words| {
        let days = words.days?;
        Some((words.matches(folded).next()?.get(0)?.start(), days))
    });
    periods.min()
}

impl ClaimWords {
    /// Each place where a folded text makes the claim.
    pub fn matches<'t>(&self, folded: &'t str) -> impl Iterator<Item = Captures<'t>> {
        self.pattern.0.captures_iter(folded).filter(move |found| {
            let span = found.get(0).map_or(0..0, |whole| whole.range());
            let mut exceptions = self.unless.iter().flat_map(|it| it.0.find_iter(folded));
            !exceptions.any(|it| it.start() < span.end && span.start < it.end())
        })
    }
}

fn as_written<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    Regex::new(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

/// Compiles alternatives of which those in Latin letters match only whole words.
fn whole_words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    let pattern = String::deserialize(deserializer)?.replace("{tax}", TAX);
    let mut depth = 0;
    let alternatives = pattern.split(|mark| {
        depth += i32::from(mark == '(') - i32::from(mark == ')');
        mark == '|' && depth == 0
    });
    let bounded = alternatives.map(|one| {
        let is_latin = one
            .chars()
            .filter_map(Script::of)
            .all(|script| script == Script::Latin);
        // An Arabic word of two or three letters is part of many others, so it may have only the usual prefixes.
        let is_short = one.chars().count() <= 3
            && one.chars().all(|it| Script::of(it) == Some(Script::Arabic));
        match is_short {
            true => format!(r"\b(?:[وب]?ال|لل|[وب])?{one}\b"),
            false
                if is_latin
                    && one.starts_with(|first: char| {
                        first.is_ascii_alphanumeric() || first == '('
                    }) =>
            {
                format!(r"(?-u:\b){one}(?-u:\b{{end-half}})")
            }
            false => one.to_owned(),
        }
    });
    Regex::new(&{ bounded }.join("|")).map_err(serde::de::Error::custom)
}
