//! The client's products, and those of them that a task asks to launch.

use dudufu_knowledge::is_written_in;
use dudufu_workflow::Run;
use itertools::Itertools;

use super::request::Request;
use super::wording::{GLOSSARY, Sense, Wording};
use crate::claims::{Clause, Term};
use crate::launch::reads_as;
use crate::material::Material;

/// An entry of `sells`.
pub struct Product<'a> {
    pub name: &'a str,
    pub wording: Wording,
    pub is_asked: bool,
}

/// What the client sells.
pub struct Offer<'a> {
    pub products: Vec<Product<'a>>,
    /// What the task asks to launch, if the client is not known to sell it.
    pub new_thing: Option<Term>,
}

impl<'a> Offer<'a> {
    /// A task that names no product asks for all.
    pub fn of(run: &Run, material: &Material<'a>) -> Self {
        let product = |name| Product {
            name,
            wording: Wording::read(name),
            is_asked: true,
        };
        let mut offer = Self {
            products: material
                .listed(|project| &project.sells)
                .map(product)
                .collect(),
            new_thing: None,
        };
        let (wanted, unwanted) = Request::sides(run);
        let prices = material.listed(|project| &project.prices).collect_vec();
        let mut asked = offer.with_twins(&offer.named_in(&wanted), &prices);
        let refused = offer.with_twins(&offer.named_in(&unwanted), &prices);
        // "Pool cleaning" is not each of the client's cleanings.
        let is_known = |product: &Product| {
            let mut shared = product.wording.shared(&wanted.whole);
            wanted.spells(&product.wording) || shared.any(|(_, sense)| *sense != Sense::Work)
        };
        if !wanted.is_for_all && !asked.is_empty() && !offer.products.iter().any(is_known) {
            offer.new_thing = wanted.thing_worked_on();
        }
        // A name that is translated only in part may be another product's: "ID photos" are not 七五三撮影.
        let is_latin = is_written_in("en", &run.task);
        let is_guess = |product: &Product| {
            product.is_latin() != is_latin
                && product.wording.has_any(Sense::Unlisted)
                && !wanted.spells(&product.wording)
        };
        let mut named = asked.iter().filter_map(|&at| offer.products.get(at));
        if named.all(is_guess) && asked.len() < offer.products.len() {
            asked.clear();
        }
        // A product that the task asks for, and that cannot be told, must not become all of them.
        let is_touched = |it: &Product| !wanted.roots_of(&it.wording).is_empty();
        let is_for_all =
            wanted.is_for_all || !wanted.is_for_one && !offer.products.iter().any(is_touched);
        let is_for_all = is_for_all || wanted.is_for_one && offer.products.len() == 1;
        // "No cleaning products" refuses none of the cleanings.
        let refuses_all = refused.len() == offer.products.len();
        for (at, product) in offer.products.iter_mut().enumerate() {
            let is_refused =
                refused.contains(&at) && !refuses_all && !wanted.spells(&product.wording);
            product.is_asked =
                offer.new_thing.is_none() && !is_refused && (is_for_all || asked.contains(&at));
        }
        offer
    }

    pub fn is_whole(&self) -> bool {
        self.products.iter().all(|product| product.is_asked)
    }

    /// Whether the task asks for one of the products, and it cannot be told which.
    pub fn is_untold(&self) -> bool {
        let is_any_asked = self.products.iter().any(|product| product.is_asked);
        !self.products.is_empty() && !is_any_asked && self.new_thing.is_none()
    }

    pub fn in_language(&self, language: &str) -> Vec<&Product<'a>> {
        let products = self.products.iter();
        products
            .filter(|product| reads_as(language, product.name))
            .collect()
    }

    /// The products that a price or a selling point speaks of. One that tells none from the others has none.
    pub fn owners(&self, text: &str, language: &str) -> Vec<&Product<'a>> {
        let said = Wording::without(text, &[&GLOSSARY.buying]);
        let products = self.in_language(language);
        let count = products.len();
        let closeness = |product: &&Product| {
            (
                product.wording.shared(&said).count(),
                product.wording.is_within(&said),
            )
        };
        let mut closest = products.into_iter().max_set_by_key(closeness);
        let is_telling = closest.len() < count || count == 1;
        let has_own_thing = said.has_any(Sense::Thing);
        closest.retain(|product| {
            let mut shared = product.wording.shared(&said);
            product.wording.is_within(&said)
                || is_telling && shared.any(|(_, sense)| *sense != Sense::Work || !has_own_thing)
        });
        closest
    }

    /// The positions of the products that a part of a task names.
    fn named_in(&self, request: &Request) -> Vec<usize> {
        let found = self
            .products
            .iter()
            .map(|it| (it, request.roots_of(&it.wording)));
        let found = found.collect_vec();
        // "Sofa cleaning" has a word of "tank cleaning" too, and more words of its own product.
        let is_named = |(product, own): &(&Product, Vec<String>)| {
            let is_outdone = |(other, more): &(&Product, Vec<String>)| {
                let is_translation =
                    request.spells(&product.wording) && product.is_latin() != other.is_latin();
                more.len() > own.len()
                    && own.iter().all(|root| more.contains(root))
                    && !is_translation
            };
            request.has_phrase(&product.wording)
                || !own.is_empty()
                    && !found.iter().any(is_outdone)
                    && !request.splits(&product.wording)
        };
        found.iter().positions(is_named).collect()
    }

    /// Adds their names in another script, which are known by a price that only the two have.
    fn with_twins(&self, named: &[usize], prices: &[&str]) -> Vec<usize> {
        if named.is_empty() {
            return Vec::new();
        }
        let read = |price: &&str| {
            let amount = Clause::read(price).prices.first()?.number.value();
            Some((Wording::read(price), amount))
        };
        let prices = prices.iter().filter_map(read).collect_vec();
        let amount = |product: &Product| {
            let own = prices
                .iter()
                .find(|(name, _)| product.wording.is_within(name));
            own.map(|(_, amount)| *amount)
        };
        let priced = self.products.iter().enumerate();
        let priced =
            priced.filter_map(|(at, product)| Some((amount(product)?, (at, product.is_latin()))));
        let mut all = named.to_vec();
        for alike in priced.into_group_map().into_values() {
            if let [(one, is_latin), (other, is_other_latin)] = alike[..]
                && is_latin != is_other_latin
                && (named.contains(&one) || named.contains(&other))
            {
                all.extend([one, other]);
            }
        }
        all.into_iter().sorted().dedup().collect()
    }
}

impl Product<'_> {
    fn is_latin(&self) -> bool {
        is_written_in("en", self.name)
    }
}
