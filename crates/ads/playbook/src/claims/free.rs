//! Whether what an ad calls free is something that the client charges for.

use dudufu_text::{Script, fold};
use itertools::Itertools;

use super::money::Price;
use super::prices::PriceList;
use super::reading::{Clause, Joint, joined};
use super::terms::Term;
use super::words::WORDS;
use crate::places::cities_in;

/// "Book" is as often a verb, so it does not say what is free.
const BOOKING: &str = "#booking";
/// A longer text beside a price is prose, and one word of it names no product.
const MAX_NAME_TERMS: usize = 5;

/// Something that a line calls free.
struct Gift {
    /// The words that say what.
    name: Clause,
    /// The least order for which it is free.
    minimum: Option<Price>,
    /// The cities that it is said to be free in.
    places: Vec<&'static str>,
    text: String,
}

/// What the client gives away, and what it says costs money without giving an amount.
pub struct FreeList {
    gifts: Vec<Gift>,
    pub charged: Vec<Clause>,
}

/// What the client's material says against a line that calls something free.
pub enum Objection<'a> {
    /// The client charges for it.
    Charged(&'a str),
    /// It is free only from a least order or in some cities, which the line leaves out.
    Conditional(&'a str),
}

impl FreeList {
    pub fn new(lines: &[Vec<Clause>]) -> Self {
        let gifts = lines.iter().flat_map(|line| gifts(line));
        let charged = lines.iter().flatten().filter(|it| it.says_charged());
        Self {
            gifts: gifts.filter(|gift| !gift.name.is_negated).collect(),
            charged: charged.cloned().collect(),
        }
    }

    /// Whether the client gives away what a clause names, as one of several things.
    pub fn gives(&self, clause: &Clause) -> bool {
        self.gifts
            .iter()
            .any(|gift| clause.has_all(gift.name.subject()))
    }

    pub fn objections<'a>(&'a self, line: &[Clause], prices: &'a PriceList) -> Vec<Objection<'a>> {
        let objection = |gift: Gift| {
            let is_met = |own: &&Gift| {
                own.minimum.as_ref().is_none_or(|least| {
                    let mut stated = line.iter().flat_map(|clause| &clause.prices);
                    stated.any(|price| price.number.repeats(&least.number))
                })
            };
            let (met, unmet): (Vec<&Gift>, Vec<&Gift>) = self.gifts.iter().partition(is_met);
            let priced = prices.charges().filter(|entry| {
                let mut stated = gift.name.prices.iter();
                !stated.any(|price| price.number.repeats(&entry.priced.price.number))
            });
            let charges = priced
                .map(|entry| (&entry.name, entry.text.as_str()))
                .chain(self.charged.iter().map(|it| (it, it.text.as_str())));
            // The client's own offer, with the words of its condition.
            let is_repeated = |own: &&Gift| {
                own.name.has_all(gift.name.name()) && joined(line).has_all(own.name.subject())
            };
            let against = charges.filter(|(charge, _)| {
                gift.is_of(charge, prices)
                    && !met
                        .iter()
                        .any(|own| gift.is_given(own, charge) || is_repeated(own))
            });
            let held =
                |(charge, _): &(&Clause, _)| charge.name().filter(|it| gift.name.has(it)).count();
            if let Some((_, text)) = against.max_by_key(held) {
                return Some(Objection::Charged(text));
            }
            let is_same = |own: &&&Gift| gift.name.has_most(own.name.subject());
            let same = met.iter().filter(is_same).collect_vec();
            if let Some(first) = same.first()
                && same.iter().all(|own| !own.places.is_empty())
            {
                let is_free_in = |place: &&str| same.iter().any(|own| own.places.contains(place));
                return match gift.places.iter().all(is_free_in) {
                    false => Some(Objection::Charged(&first.text)),
                    true => gift
                        .places
                        .is_empty()
                        .then_some(Objection::Conditional(&first.text)),
                };
            }
            let own = unmet.iter().find(is_same)?;
            let says_always = line
                .iter()
                .any(|it| WORDS.unconditional.is_match(&it.folded));
            match says_always {
                _ if met.iter().any(|own| is_same(&own)) => None,
                true => Some(Objection::Charged(&own.text)),
                false => Some(Objection::Conditional(&own.text)),
            }
        };
        gifts(line).into_iter().filter_map(objection).collect()
    }
}

impl Gift {
    /// Whether it may be the product that `charge` names. In "free duct cleaning quote" it is the quote.
    fn is_of(&self, charge: &Clause, prices: &PriceList) -> bool {
        let name = &self.name;
        let is_telling = |term: &&Term| term.root != BOOKING;
        let mut things = name.things.iter().filter(is_telling);
        let mut distinct = charge.terms.iter().filter(|term| !prices.offers(term));
        let is_plain_name = charge.name().count() <= MAX_NAME_TERMS && name.prices.is_empty();
        things.all(|thing| charge.has(thing))
            && (name.has_most(charge.name())
                || charge.has_all(name.name().filter(is_telling))
                || is_plain_name && distinct.any(|term| name.has(term)))
    }

    /// Whether the client's `own` gift is this one, though `charge` has some of its words.
    fn is_given(&self, own: &Self, charge: &Clause) -> bool {
        let name = &self.name;
        if name.has_all(own.name.subject()) {
            // Free delivery does not make express delivery free.
            let mut further = charge.subject().filter(|term| !own.name.has(term));
            return !charge.has_all(own.name.subject()) || !further.any(|term| name.has(term));
        }
        // Nor does free filter cleaning make cleaning free.
        let is_shortened = own.name.has_all(name.subject());
        is_shortened && (own.minimum.is_some() || !name.has_most(charge.name()))
    }
}

/// What a line calls free.
fn gifts(line: &[Clause]) -> Vec<Gift> {
    let mut gifts = Vec::new();
    for (at, clause) in line.iter().enumerate() {
        if !clause.says_free() || clause.says_no_extras() {
            continue;
        }
        let last = at.checked_sub(1).and_then(|at| line.get(at));
        let next = line.get(at + 1);
        let is_named = |it: &Clause| it.name().next().is_some();
        let mut names = pieces(clause);
        names.retain(|piece| piece.says_free() && is_named(piece));
        if names.is_empty() {
            // "Duct cleaning for free", and "Duct cleaning? It's free".
            let whole = [clause].into_iter().chain(last).find(|it| is_named(it));
            names.extend(whole.cloned());
        }
        let mut names = names.into_iter().flat_map(conjuncts).collect_vec();
        // "Free inspection and installation".
        let partners = [
            last.filter(|_| clause.joint == Joint::And && !starts_free(clause)),
            next.filter(|next| next.joint == Joint::And && starts_free(clause)),
        ];
        names.extend(
            partners
                .into_iter()
                .flatten()
                .filter(|it| is_bare_name(it))
                .cloned(),
        );
        // "Spend over £50 and get a free gift".
        let condition = last
            .filter(|last| clause.joint != Joint::Stop && !last.says_from() && !last.says_free());
        let around = [
            condition,
            Some(clause),
            next.filter(|next| next.joint == Joint::Comma && !next.has_subject()),
        ];
        let around = joined(around.into_iter().flatten());
        let has_minimum = WORDS.minimum.is_match(&around.folded);
        // "Free in Riyadh, Jeddah and Dammam".
        let listed = line.iter().skip(at + 1);
        let listed = listed.take_while(|next| next.joint != Joint::Stop && is_bare_name(next));
        let places = [clause]
            .into_iter()
            .chain(listed)
            .flat_map(|it| cities_in(&it.text));
        let places = places.collect_vec();
        gifts.extend(names.into_iter().map(|name| Gift {
            places: places.clone(),
            name,
            minimum: around.prices.last().filter(|_| has_minimum).cloned(),
            text: clause.text.clone(),
        }));
    }
    gifts
}

/// Whether a clause only names something.
fn is_bare_name(clause: &Clause) -> bool {
    clause.prices.is_empty()
        && clause.numbers.is_empty()
        && clause.claims.len() == clause.things.len()
}

/// The two gifts of 点検と設置が無料, or else the clause as it is.
fn conjuncts(clause: Clause) -> Vec<Clause> {
    let mut parts = clause.conjuncts();
    if parts.len() < 2 || !parts.iter().any(Clause::says_free) {
        return vec![clause];
    }
    parts.retain(|part| part.says_free() || is_bare_name(part));
    parts
}

fn starts_free(clause: &Clause) -> bool {
    let first = clause.text.split(' ').next().unwrap_or_default();
    first.len() < clause.text.len() && Clause::read(first).says_free()
}

/// A clause cut where one thing is said to come with another. Between Japanese words, a space says so.
fn pieces(clause: &Clause) -> Vec<Clause> {
    let text = fold(&clause.text);
    let is_unspaced = text.chars().filter_map(Script::of).any(Script::is_unspaced);
    let pieces = WORDS.attaching.split(&text);
    pieces
        .flat_map(|piece| piece.split(move |mark| is_unspaced && mark == ' '))
        .map(Clause::read)
        .collect_vec()
}
