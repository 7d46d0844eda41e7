//! Whether what an ad calls included is something that the client charges for apart.

use itertools::Itertools;

use super::prices::{Entry, PriceList};
use super::reading::{Clause, Joint};
use super::words::WORDS;

/// What the client says comes with a price, or is free.
pub struct Inclusions {
    names: Vec<Clause>,
    /// What it says comes on top of a price, each with the clause that says so.
    apart: Vec<(Clause, String)>,
}

impl Inclusions {
    pub fn new(lines: &[Vec<Clause>]) -> Self {
        let free = lines.iter().flatten().filter(|it| it.says_free()).cloned();
        let included = lines.iter().flat_map(|line| included(line));
        Self {
            names: included.chain(free).collect(),
            apart: lines.iter().flatten().filter_map(excluded).collect(),
        }
    }

    /// What the client says of each thing that a line includes and that is charged for. `charged` are its statements
    /// that something costs money, without an amount.
    pub fn objections<'a>(
        &'a self,
        line: &[Clause],
        prices: &'a PriceList,
        charged: &'a [Clause],
    ) -> Vec<&'a str> {
        let is_another = |entry: &&Entry| {
            let mut stated = line.iter().flat_map(|clause| &clause.prices);
            !stated.any(|price| price.number.repeats(&entry.priced.price.number))
        };
        let is_given = |name: &Clause| {
            let mut given = self.names.iter();
            given.any(|own| own.has_all(name.subject()) || name.has_all(own.subject()))
        };
        let objection = |name: Clause| {
            let is_particular = name.subject().any(|term| !prices.offers(term));
            let priced = prices.charges().filter(is_another);
            let priced = priced.map(|entry| (&entry.name, entry.text.as_str()));
            let charges = priced.chain(charged.iter().map(|it| (it, it.text.as_str())));
            let apart = self.apart.iter().map(|(name, said)| (name, said.as_str()));
            let (_, said) = charges.chain(apart).find(|(charge, _)| {
                name.has_most(charge.name()) || is_particular && charge.has_all(name.subject())
            })?;
            Some(said)
        };
        let names = included(line).into_iter().filter(|name| !is_given(name));
        names.filter_map(objection).collect()
    }
}

/// What a clause with a price adds to it, as in "69 € plus parts".
fn excluded(clause: &Clause) -> Option<(Clause, String)> {
    let word = WORDS.excluding.find(&clause.folded)?;
    let after = clause.folded.get(word.end..)?;
    let is_added = !clause.prices.is_empty() && !clause.says_free() && !WORDS.tax.is_match(after);
    is_added.then(|| (Clause::read(after), clause.text.clone()))
}

/// The things that a line says come with a price, but for a tax or a quantity.
fn included(line: &[Clause]) -> Vec<Clause> {
    let mut texts = Vec::new();
    for (at, clause) in line.iter().enumerate() {
        if clause.is_negated || clause.says_charged() || excluded(clause).is_some() {
            continue;
        }
        let folded = clause.folded.as_str();
        let leading = WORDS.including.find(folded);
        let rest = leading.clone().and_then(|word| folded.get(word.end..));
        if let Some(after) = rest.filter(|rest| rest.contains(char::is_alphabetic)) {
            texts.extend(WORDS.attaching.split(after).next());
            let more = line.iter().skip(at + 1);
            let more = more.take_while(|next| next.joint == Joint::And);
            texts.extend(more.map(|next| next.folded.as_str()));
        } else if let Some(word) = WORDS.included.find(folded).or(leading) {
            let before = folded.get(..word.start).unwrap_or_default();
            let before = WORDS.attaching.split(before).last().unwrap_or_default();
            // In 調律は出張費込み, the topic is what has the price.
            let mut parts = before.rsplit(|mark: char| mark.is_numeric() || "は円".contains(mark));
            let is_quantity = clause.prices.is_empty() && !clause.numbers.is_empty();
            texts.extend(
                parts
                    .find(|part| !part.trim().is_empty())
                    .filter(|_| !is_quantity),
            );
            let last = at.checked_sub(1).and_then(|at| line.get(at));
            let last = last.filter(|_| clause.joint == Joint::And);
            texts.extend(last.map(|last| last.folded.as_str()));
        }
    }
    let parts = texts.into_iter().flat_map(|text| WORDS.joining.split(text));
    let names = parts
        .filter(|part| !WORDS.tax.is_match(part))
        .map(Clause::read);
    let is_thing = |name: &Clause| {
        name.has_subject() && name.numbers.is_empty() && name.prices.is_empty() && !name.says_free()
    };
    names.filter(is_thing).collect_vec()
}
