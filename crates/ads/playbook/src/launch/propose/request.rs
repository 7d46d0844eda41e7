//! What a task says of products: the words that ask for some, and the words that leave some out.

use dudufu_ads_model::trade::Advertiser;
use dudufu_text::fold;
use dudufu_workflow::Run;
use itertools::Itertools;

use super::wording::{GLOSSARY, MAINTAIN, Sense, Wording, plain};
use crate::claims::Term;

const CLAUSE_ENDS: [char; 12] = [
    ',', '.', ';', ':', '(', ')', '\n', '，', '。', '；', '（', '）',
];
const ANDS: [&str; 7] = [" and ", " plus ", " und ", "&", "+", "和", "、"];
/// Stands for each of those.
const AND: &str = " and ";

/// One side of a task.
pub struct Request {
    /// Its `plain` phrases, between commas and "and"s.
    texts: Vec<String>,
    /// The terms of each, less those that any task may have.
    phrases: Vec<Wording>,
    /// All its terms.
    pub whole: Wording,
    /// Whether it says "all our services".
    pub is_for_all: bool,
    /// Whether it says "promote only".
    pub is_for_one: bool,
}

impl Request {
    /// What a task asks for, and what it leaves out.
    pub fn sides(run: &Run) -> (Self, Self) {
        let task = ANDS
            .iter()
            .fold(without_names(run), |task, and| task.replace(and, AND));
        let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
        for clause in task.split(CLAUSE_ENDS).map(plain) {
            let cut = match GLOSSARY.excepted.find(&clause) {
                // "Sofas now and tanks later".
                Some(_) => GLOSSARY.sooner.find(&clause).map_or(0, |word| word.end),
                None => GLOSSARY
                    .except
                    .find(&clause)
                    .map_or(clause.len(), |word| word.start),
            };
            let (before, after) = clause.split_at(cut);
            wanted.extend(before.split(AND).map(str::to_owned));
            unwanted.extend(after.split(AND).map(str::to_owned));
        }
        (Self::new(wanted), Self::new(unwanted))
    }

    fn new(texts: Vec<String>) -> Self {
        let telling = |text: &String| {
            Wording::without(
                &without_firms(text),
                &[&GLOSSARY.buying, &GLOSSARY.of_tasks],
            )
        };
        Self {
            phrases: texts.iter().map(telling).collect(),
            whole: texts.iter().map(|text| Wording::read(text)).collect(),
            is_for_all: texts
                .iter()
                .any(|text| GLOSSARY.everything.find(text).is_some()),
            is_for_one: texts.iter().any(|text| GLOSSARY.only.find(text).is_some()),
            texts,
        }
    }

    /// Whether it has each word of a product's name.
    pub fn spells(&self, product: &Wording) -> bool {
        product.is_within(&self.whole)
    }

    /// Whether a phrase is just this product, as the last is in "grand piano tuning and piano tuning".
    pub fn has_phrase(&self, product: &Wording) -> bool {
        let mut phrases = self.phrases.iter();
        phrases.any(|phrase| {
            product.terms.len() > 1 && product.is_within(phrase) && phrase.is_within(product)
        })
    }

    /// The roots of the words that it has of a product. A word such as "new" or "service" counts only in a whole name.
    pub fn roots_of(&self, product: &Wording) -> Vec<String> {
        let upkeep = Term::idea(MAINTAIN, MAINTAIN);
        let is_telling =
            |term: &Term| term.root != upkeep.root && self.phrases.iter().any(|it| it.has(term));
        let terms = product.terms.iter().map(|(term, _)| term);
        let held = terms.filter(|term| self.spells(product) || is_telling(term));
        held.map(|term| term.root.clone()).collect()
    }

    /// Whether a product's words are those of two others: "AC repair and boiler installation" has no AC installation.
    pub fn splits(&self, product: &Wording) -> bool {
        let mut touching = self
            .phrases
            .iter()
            .filter(|it| product.shared(it).next().is_some())
            .peekable();
        let is_another = |phrase: &Wording| {
            phrase.has_any(Sense::Work)
                && phrase.has_any(Sense::Thing)
                && !product.is_sought_by(phrase)
        };
        // Nor is "bike rental" a bike repair.
        let mut works = product
            .terms
            .iter()
            .filter(|(_, sense)| *sense == Sense::Work);
        let is_other_work =
            product.has_any(Sense::Work) && works.all(|(work, _)| !self.whole.has(work));
        (self.spells(product) || is_other_work)
            && touching.peek().is_some()
            && touching.all(is_another)
    }

    /// A thing of the glossary that stands next to a work, as in "pool cleaning".
    pub fn thing_worked_on(&self) -> Option<Term> {
        let pairs = self
            .texts
            .iter()
            .flat_map(|text| text.split(' ').chain([""]).tuple_windows());
        let mut pairs = pairs.map(|(one, next)| Wording::read(&format!("{one} {next}")));
        let pair = pairs.find(|pair| pair.has_any(Sense::Work) && pair.has_any(Sense::Thing))?;
        let (thing, _) = pair
            .terms
            .into_iter()
            .find(|(_, sense)| *sense == Sense::Thing)?;
        Some(thing)
    }
}

/// The folded task without the names of the client and its rivals, such as "Acme Sofa Care".
fn without_names(run: &Run) -> String {
    let advertiser = Advertiser::of(run);
    let of_project = run
        .project
        .iter()
        .flat_map(|it| it.site.iter().chain([&it.name]));
    let names = (advertiser.client_name.iter())
        .chain(&advertiser.brand_names)
        .chain(&advertiser.rival_names)
        .chain(of_project);
    // A project may be named after a product.
    let sells = fold(&advertiser.sells.join(" / ")).into_owned();
    let names = names
        .map(|name| fold(name))
        .filter(|name| !sells.contains(&**name));
    names.fold(fold(&run.task).into_owned(), |task, name| {
        task.replace(&*name, " ")
    })
}

/// "Our dental clinic" asks for more than the dental implants.
fn without_firms(text: &str) -> String {
    let words = text.split(' ').chain([""]).tuple_windows();
    let kept = words.filter(|(_, next)| GLOSSARY.firms.find(next).is_none());
    kept.map(|(word, _)| word).join(" ")
}
