//! Holds an author's words to what the figures are.
//!
//! Code knows each figure's rows, measure, unit and days. Words that contradict them drop the item. Whatever the words leave
//! unsaid, code says itself in a note after the sentence, so a wording that these rules do not know misleads nobody.

mod direction;
mod labels;
mod measures;
mod names;
mod pairs;
mod rows;
mod units;
mod words;

use std::collections::HashMap;

use dudufu_text::{Lang, say};
use indexmap::IndexMap;

use super::fields::Field;
use super::figures::{Read, Value, Values};
use crate::amount::{Amount, Measure};
use crate::bilingual::{self, message};
use crate::normal::find_whole;
use crate::query::describe;
use crate::vocabulary::{List, Vocabulary};
use crate::{Message, Trace};
pub(super) use measures::Measures;
pub(super) use words::{WORDS, clause, plural_noun};

/// One place where a figure stands, as a placeholder or as its typed value.
pub(super) struct Use<'i> {
    pub field: &'i Field<'i>,
    pub amount: &'i Amount,
    pub name: &'i str,
}

impl Use<'_> {
    /// Whether it is written as a percentage.
    fn is_percent(&self) -> bool {
        let measure = self.amount.measure;
        matches!(measure, Measure::Percent | Measure::Slot { percent: true })
    }
}

/// An item's words, with the figures that stand in them.
pub(super) struct Wording<'i, 'a> {
    pub vocabulary: &'i Vocabulary,
    pub measures: &'i Measures,
    pub fields: &'i [Field<'i>],
    pub uses: &'i [Use<'i>],
    pub values: &'i Values<'a>,
    pub traces: &'i IndexMap<String, Trace>,
    /// Folded texts that may bring in names of their own: its quotes, and what its basis is about.
    pub context: &'i [String],
    /// Folded names from the data.
    pub names: &'i [String],
}

/// What holding an item to its figures found.
#[derive(Default)]
pub(super) struct Findings {
    pub faults: Vec<Message>,
    /// By figure, what the words do not say of it.
    unsaid: IndexMap<String, Vec<Message>>,
}

impl<'i, 'a> Wording<'i, 'a> {
    pub fn check(&self) -> Findings {
        let mut findings = Findings::default();
        rows::check(self, &mut findings);
        labels::check(self, &mut findings);
        units::check(self, &mut findings);
        direction::check(self, &mut findings);
        findings
    }

    /// The figures that read cells, from which this one is worked out.
    fn leaves(&self, name: &str) -> Vec<(&'a str, &'i Value<'a>, &'i Read<'a>)> {
        let mut seen = vec![name];
        let mut next = 0;
        let mut leaves = Vec::new();
        while let Some(name) = seen.get(next) {
            next += 1;
            let Some((&name, value)) = self.values.get_key_value(*name) else {
                continue;
            };
            match &value.read {
                Some(read) => leaves.push((name, value, read)),
                // A proposal only rests on its inputs.
                None if matches!(value.from, crate::Derivation::Proposed { .. }) => {}
                None => {
                    for input in &value.inputs {
                        if !seen.contains(&input.as_str()) {
                            seen.push(input);
                        }
                    }
                }
            }
        }
        leaves
    }

    /// The fields that the reader sees as words about the figures.
    fn prose(&self) -> impl Iterator<Item = &'i Field<'i>> {
        self.fields.iter().filter(|field| field.is_prose())
    }

    /// Whether any of these words stands in the item.
    fn says_any(&self, words: &List) -> bool {
        words.iter().any(|word| self.says(word))
    }

    fn says(&self, folded: &str) -> bool {
        self.prose()
            .any(|field| find_whole(&field.folded, folded).next().is_some())
    }
}

impl Findings {
    /// Has code say this of a figure. Words that hold earlier words replace them.
    fn note(&mut self, figure: &str, words: Message) {
        let notes = self.unsaid.entry(figure.to_owned()).or_default();
        if !notes.iter().any(|known| known.en.contains(&words.en)) {
            notes.retain(|known| !words.en.contains(&known.en));
            notes.push(words);
        }
    }

    /// The note that follows the item's sentence, if anything is unsaid.
    pub fn written_note(&self, wording: &Wording) -> Option<String> {
        let text: String = wording.fields.iter().map(|it| it.text.as_str()).collect();
        let lang = Lang::of(&text);
        let shown: IndexMap<&str, &Use> = wording.uses.iter().map(|it| (it.name, it)).collect();
        let mut by_words: IndexMap<String, Vec<String>> = IndexMap::new();
        for (&name, place) in &shown {
            let Some((notes, trace)) = self.unsaid.get(name).zip(wording.traces.get(name)) else {
                continue;
            };
            let words = bilingual::join(notes.iter().cloned(), ", ", "，");
            let unit = if place.is_percent() { "%" } else { "" };
            let figures = by_words.entry(words.get(lang).clone()).or_default();
            figures.push(format!("{}{unit}", trace.shown));
        }
        let notes: Vec<String> = by_words
            .into_iter()
            .map(|(words, figures)| match figures.len() == shown.len() {
                true => words,
                false => {
                    let figures = figures.join(lang.pick(" and ", "、"));
                    say!(lang, "{figures}: {words}", "{figures}：{words}")
                }
            })
            .collect();
        let notes = notes.join(lang.pick("; ", "；"));
        (!notes.is_empty()).then(|| say!(lang, "({notes})", "（{notes}）"))
    }
}

/// Which rows a figure reads, in code's words.
fn rows_in_words(read: &Read) -> Message {
    describe(&read.selection.predicates).map_or_else(
        || message!("over all rows", "全部行"),
        |Message { en, zh }| message!("where {en}", "条件：{zh}"),
    )
}

/// Remembers what was worked out for each figure, since formulas share their inputs.
type ByFigure<'a, T> = HashMap<&'a str, T>;
