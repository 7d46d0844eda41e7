//! Writes a finding's workings in the form that the evidence check computes from.

use dudufu_evidence::{Aggregate, Definition, Working, Workings};
use dudufu_text::{Lang, say};
use hashbrown::HashMap;
use itertools::Itertools;
use roaring::RoaringBitmap;

use super::conditions::Describer;
use super::labels;
use super::placeholders::{Number, split};
use crate::data::Part;
use crate::finding::{Finding, Unit};
use crate::workings::{Behind, How, has_number};

/// The sets of rows that a report has used so far. Each is written once, however many findings use it.
#[derive(Default)]
pub struct Sets<'a> {
    describer: Describer<'a>,
    /// By source and size.
    known: HashMap<(&'a str, u64), Vec<KnownSet>>,
    count: usize,
}

/// A set that has been written.
struct KnownSet {
    rows: RoaringBitmap,
    for_sums: bool,
    /// The subject that its conditions were worded for.
    subject: String,
    number: usize,
    is_exact: bool,
}

/// Defines the figures of one finding.
pub struct Definer<'d, 'a> {
    pub finding: &'d Finding<'a>,
    /// What the finding is about, which says why its rows were chosen.
    pub about: &'d str,
    pub lang: Lang,
    pub sets: &'d mut Sets<'a>,
    pub workings: Workings,
}

impl<'a> Definer<'_, 'a> {
    /// Defines a figure and all that it is made of. It is false if the finding cannot have that figure.
    pub fn define(&mut self, name: &str) -> bool {
        if self.workings.figures.contains_key(name) {
            return true;
        }
        let Some(Number { value, unit, how }) = self.finding.find(name) else {
            return false;
        };
        let meaning = labels::of_column(name, self.lang).unwrap_or_default();
        let definition = match how {
            Some(How::Cells(rows, column, of)) => self.cells(name, unit, &rows, column, of),
            Some(How::Formula(formula)) => self.formula(unit, formula, None, meaning),
            Some(How::ForEach(by, formula)) => self.formula(unit, formula, Some(by), meaning),
            None => None,
        };
        let stated = value.map(|_| Definition {
            quantity: unit,
            working: Working::Stated,
            meaning: meaning.to_owned(),
        });
        let Some(definition) = definition.or(stated) else {
            return false;
        };
        self.workings.figures.insert(name.to_owned(), definition);
        true
    }

    fn formula(
        &mut self,
        quantity: Unit,
        formula: String,
        for_each: Option<&str>,
        meaning: &str,
    ) -> Option<Definition> {
        let inputs = Working::inputs_of(&formula)?;
        let is_defined = inputs.iter().all(|input| self.define(input));
        is_defined.then(|| Definition {
            quantity,
            working: Working::Formula {
                formula,
                for_each: for_each.map(str::to_owned),
            },
            meaning: meaning.to_owned(),
        })
    }

    /// Rows of several tables make a figure for each table, and a formula that joins them.
    fn cells(
        &mut self,
        name: &str,
        quantity: Unit,
        rows: &Behind<'a>,
        column: Option<&str>,
        aggregate: Aggregate,
    ) -> Option<Definition> {
        let is_count = matches!(aggregate, Aggregate::Count | Aggregate::CountDistinct);
        let parts = rows.parts.iter().filter(|(part, positions)| {
            is_count || column.is_some_and(|column| has_number(part, positions, column))
        });
        let parts = parts.collect_vec();
        let is_joinable = matches!(
            aggregate,
            Aggregate::Sum | Aggregate::Count | Aggregate::Max
        );
        if parts.len() > 1 && !is_joinable {
            return None;
        }
        let mut definitions = Vec::new();
        for (part, positions) in parts {
            let (set, is_exact) = self.set(name, part, positions, aggregate == Aggregate::Sum);
            let definition = Definition {
                quantity,
                working: Working::Cells {
                    set,
                    column: column.map(str::to_owned),
                    aggregate,
                    is_pooled: rows.is_pooled,
                },
                meaning: match is_exact {
                    true => String::new(),
                    false => self.reason(name, rows),
                },
            };
            definitions.push((format!("{name}_in_{}", part.id), definition));
        }
        if definitions.len() <= 1 {
            return definitions.pop().map(|(_, definition)| definition);
        }
        let names = definitions.iter().map(|(name, _)| name.clone());
        let formula = names.tree_reduce(|one, other| match aggregate {
            Aggregate::Max => format!("max({one}, {other})"),
            _ => format!("{one} + {other}"),
        })?;
        self.workings.figures.extend(definitions);
        self.formula(quantity, formula, None, "")
    }

    /// Why the rows of the figure `name` were chosen.
    fn reason(&self, name: &str, rows: &Behind) -> String {
        let about = self.about;
        match (rows.reason, labels::of_set(split(name).0, self.lang)) {
            (Some(reason), _) => reason.get(self.lang).to_string(),
            (None, Some(set)) => say!(self.lang, "{set}, in “{about}”", "“{about}”中{set}"),
            (None, None) => say!(
                self.lang,
                "the rows that the audit chose for “{about}”",
                "审计为“{about}”选出的数据行"
            ),
        }
    }

    /// The number of the set that the figure `name` reads, and whether its conditions are exact.
    fn set(
        &mut self,
        name: &str,
        part: &'a Part<'a>,
        rows: &RoaringBitmap,
        for_sums: bool,
    ) -> (usize, bool) {
        let Sets {
            describer,
            known,
            count,
        } = &mut *self.sets;
        // An ad group and its one keyword have the same rows, and each is described as itself.
        let is_own = split(name).0.is_empty();
        let subject = if is_own { self.finding.subject() } else { "" };
        let alike = known.entry((part.id, rows.len())).or_default();
        // They are of one size, and `is_subset` compares 64 rows at a time where `==` takes each alone.
        let is_it = |it: &&KnownSet| {
            it.for_sums == for_sums && it.subject == subject && it.rows.is_subset(rows)
        };
        if let Some(known) = alike.iter().find(is_it) {
            return (known.number, known.is_exact);
        }
        let named = [self.finding.subject().to_owned()];
        let lists = self.finding.lists.values().map(Vec::as_slice);
        let phrases = [named.as_slice()].into_iter().chain(lists).collect_vec();
        let set = describer.describe(part, rows, &phrases, for_sums);
        let found = (*count, set.is_exact);
        alike.push(KnownSet {
            rows: rows.clone(),
            for_sums,
            subject: subject.to_owned(),
            number: *count,
            is_exact: set.is_exact,
        });
        *count += 1;
        self.workings.sets.push(set);
        found
    }
}
