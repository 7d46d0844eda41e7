//! A product, a search or a task as the terms that `glossary.toml` lets us compare across languages.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use dudufu_text::{Script, fold, words};
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;

use crate::claims::Term;

/// Who does the work, whichever it is.
const TRADE: &str = "trade";
/// "Service" is a work in "boiler service", and nothing in "cleaning service".
pub const MAINTAIN: &str = "maintain";
const ARABIC_PREFIXES: [&str; 8] = ["", "ال", "و", "وال", "ب", "بال", "ل", "لل"];
const PLURALS: [&str; 3] = ["", "s", "es"];

#[expect(
    clippy::expect_used,
    reason = "the file is embedded, and the tests of launches read it"
)]
pub static GLOSSARY: LazyLock<Glossary> =
    LazyLock::new(|| toml::from_str(include_str!("glossary.toml")).expect("glossary.toml"));

/// Each word of a work or a thing, the longest first, so that "washing machine" is no washing.
static ENTRIES: LazyLock<Vec<(&Word, &str, Sense)>> = LazyLock::new(|| {
    let lists = [
        (&GLOSSARY.work, Sense::Work),
        (&GLOSSARY.things, Sense::Thing),
    ];
    let ideas = lists
        .into_iter()
        .flat_map(|(list, sense)| list.iter().map(move |idea| (idea, sense)));
    let entries = ideas
        .flat_map(|((id, list), sense)| list.0.iter().map(move |word| (word, id.as_str(), sense)));
    entries
        .sorted_by_key(|(word, ..)| Reverse(word.text.len()))
        .collect()
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Glossary {
    small: List,
    pub buying: List,
    pub not_buying: List,
    pub of_tasks: List,
    pub firms: List,
    pub except: List,
    pub excepted: List,
    pub sooner: List,
    pub only: List,
    pub everything: List,
    work: IndexMap<String, List>,
    things: IndexMap<String, List>,
}

#[derive(Deserialize)]
#[serde(from = "String")]
pub struct List(Vec<Word>);

struct Word {
    text: String,
    may_be_part: bool,
}

/// What a term is to the glossary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Work,
    Thing,
    Unlisted,
}

/// The terms of a text.
#[derive(Clone, Debug, Default)]
pub struct Wording {
    pub terms: Vec<(Term, Sense)>,
    /// What the glossary does not have, without spaces, since a dictionary splits one Japanese word differently in different texts.
    rest: String,
    /// Whether it asks for a tradesman.
    pub has_trade: bool,
}

/// A text folded, with a space for each mark.
pub fn plain(text: &str) -> String {
    let folded = fold(text);
    let mut parts = folded
        .split(|mark: char| !mark.is_alphanumeric())
        .filter(|part| !part.is_empty());
    parts.join(" ")
}

impl From<String> for List {
    fn from(list: String) -> Self {
        let word = |written: &str| Word {
            text: plain(written),
            may_be_part: written.starts_with('*')
                || written
                    .chars()
                    .filter_map(Script::of)
                    .any(Script::is_unspaced),
        };
        Self(
            list.split('|')
                .map(word)
                .sorted_by_key(|word| Reverse(word.text.len()))
                .collect(),
        )
    }
}

impl List {
    /// Where the first of its words stands in a `plain` text.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let found = self.0.iter().filter_map(|word| word.find(text));
        found.min_by_key(|span| span.start)
    }

    /// A `plain` text without its words.
    pub fn remove(&self, text: &str) -> String {
        let mut rest = text.to_owned();
        for word in &self.0 {
            word.take_from(&mut rest);
        }
        rest
    }
}

impl Word {
    fn find(&self, text: &str) -> Option<Range<usize>> {
        // Latin letters may touch Chinese ones.
        let is_letter = |mark: &char| {
            mark.is_alphanumeric() && !Script::of(*mark).is_some_and(Script::is_unspaced)
        };
        text.match_indices(&self.text).find_map(|(start, found)| {
            let end = start + found.len();
            if self.may_be_part {
                return Some(start..end);
            }
            let (before, after) = (text.get(..start)?, text.get(end..)?);
            let prefix = before.get(before.trim_end_matches(|it| is_letter(&it)).len()..)?;
            let ending: String = after.chars().take_while(is_letter).collect();
            let is_whole = ARABIC_PREFIXES.contains(&prefix)
                && (ending.is_empty() || found.len() > 1 && PLURALS.contains(&ending.as_str()));
            is_whole.then(|| start - prefix.len()..end + ending.len())
        })
    }

    /// Whether the text had it.
    fn take_from(&self, text: &mut String) -> bool {
        let mut had = false;
        while let Some(span) = self.find(text) {
            text.replace_range(span, " ");
            had = true;
        }
        had
    }
}

impl FromIterator<Self> for Wording {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.terms.extend(part.terms);
            all.rest.extend([" ", &part.rest]);
            all.has_trade |= part.has_trade;
        }
        all
    }
}

impl Wording {
    pub fn read(text: &str) -> Self {
        Self::without(text, &[])
    }

    /// Reads a text, and passes over the words of some lists unless they are a work or a thing.
    pub fn without(text: &str, lists: &[&List]) -> Self {
        let mut rest = plain(text);
        let mut ideas = Vec::new();
        for &(word, id, sense) in ENTRIES.iter() {
            if word.take_from(&mut rest) {
                ideas.push((id, sense));
            }
        }
        let has_trade = ideas.iter().any(|(id, _)| *id == TRADE);
        ideas.retain(|(id, _)| *id != TRADE);
        if ideas
            .iter()
            .any(|(id, sense)| *sense == Sense::Work && *id != MAINTAIN)
        {
            ideas.retain(|(id, _)| *id != MAINTAIN);
        }
        let rest = lists.iter().fold(rest, |rest, list| list.remove(&rest));
        let is_small = |word: &&str| {
            word.len() == 1 && !word.contains(char::is_numeric)
                || GLOSSARY.small.0.iter().any(|it| it.text == *word)
        };
        let others = words(&rest)
            .into_iter()
            .filter(|word| !is_small(word))
            .unique();
        let others = others.map(|word| (Term::word(word), Sense::Unlisted));
        let ideas = ideas.into_iter().unique_by(|(id, _)| *id);
        let ideas = ideas.map(|(id, sense)| (Term::idea(id, id), sense));
        Self {
            terms: ideas.chain(others).collect(),
            rest: rest.replace(' ', ""),
            has_trade,
        }
    }

    pub fn has(&self, term: &Term) -> bool {
        let is_unspaced = term
            .written
            .chars()
            .filter_map(Script::of)
            .any(Script::is_unspaced);
        let mut own = self.terms.iter();
        own.any(|(own, _)| own.holds(term) && term.holds(own))
            || is_unspaced && self.rest.contains(&term.written)
    }

    /// Those of its terms that the other has.
    pub fn shared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a (Term, Sense)> {
        self.terms.iter().filter(|(term, _)| other.has(term))
    }

    pub fn has_any(&self, wanted: Sense) -> bool {
        self.terms.iter().any(|(_, sense)| *sense == wanted)
    }

    pub fn is_within(&self, other: &Self) -> bool {
        !self.terms.is_empty() && self.shared(other).count() == self.terms.len()
    }

    /// Whether a search is for this product: it has all of its name, or its work and half of what that is done to.
    pub fn is_sought_by(&self, search: &Self) -> bool {
        let (work, objects): (Vec<_>, Vec<_>) = self
            .terms
            .iter()
            .partition(|(_, sense)| *sense == Sense::Work);
        let has_work =
            work.iter().any(|(term, _)| search.has(term)) || search.has_trade && !work.is_empty();
        let held = objects.iter().filter(|(term, _)| search.has(term)).count();
        self.is_within(search) || has_work && held > 0 && held * 2 >= objects.len()
    }
}
