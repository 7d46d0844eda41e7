//! The client's products, and those of them that a task asks to launch.

use dudufu_ads_model::trade::Advertiser;
use dudufu_evidence::Decimal;
use dudufu_text::fold;
use dudufu_workflow::Run;
use itertools::Itertools;

use super::wording::{GLOSSARY, MAINTAIN, Sense, Wording, plain};
use crate::claims::{Clause, Term};
use crate::launch::reads_as;
use crate::material::Material;

const CLAUSE_ENDS: [char; 12] = [
    ',', '.', ';', ':', '(', ')', '\n', '，', '。', '；', '（', '）',
];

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
        let (wanted, unwanted) = sides(run);
        let prices = material.listed(|project| &project.prices).collect_vec();
        let asked = offer.named_in(&wanted, &prices);
        let refused = offer.named_in(&unwanted, &prices);
        let is_all = GLOSSARY.everything.find(&wanted).is_some();
        let wanted = Wording::read(&wanted);
        // "Pool cleaning" is not each of the client's cleanings.
        let has_object = |product: &Product| {
            product
                .wording
                .shared(&wanted)
                .any(|(_, sense)| *sense != Sense::Work)
        };
        if !is_all && !asked.is_empty() && !offer.products.iter().any(has_object) {
            let thing = wanted
                .terms
                .iter()
                .find(|(_, sense)| *sense == Sense::Thing);
            let is_general = |&at: &usize| {
                offer
                    .products
                    .get(at)
                    .is_some_and(|it| it.wording.is_within(&wanted))
            };
            offer.new_thing = thing
                .filter(|_| !asked.iter().any(is_general))
                .map(|(term, _)| term.clone());
        }
        // "No cleaning products" refuses none of the cleanings.
        let refuses_all = refused.len() == offer.products.len();
        for (at, product) in offer.products.iter_mut().enumerate() {
            let is_refused =
                refused.contains(&at) && !refuses_all && !product.wording.is_within(&wanted);
            product.is_asked = offer.new_thing.is_none()
                && !is_refused
                && (is_all || asked.is_empty() || asked.contains(&at));
        }
        offer
    }

    pub fn is_whole(&self) -> bool {
        self.products.iter().all(|product| product.is_asked)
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
        let has_own_thing = said.terms.iter().any(|(_, sense)| *sense == Sense::Thing);
        closest.retain(|product| {
            let mut shared = product.wording.shared(&said);
            product.wording.is_within(&said)
                || is_telling && shared.any(|(_, sense)| *sense != Sense::Work || !has_own_thing)
        });
        closest
    }

    /// The positions of the products that a part of a task names, in any of the client's languages.
    fn named_in(&self, text: &str, prices: &[&str]) -> Vec<usize> {
        let whole = Wording::read(text);
        let upkeep = Term::idea(MAINTAIN, MAINTAIN);
        let telling = Wording::without(
            &without_firms(text),
            &[&GLOSSARY.buying, &GLOSSARY.of_tasks],
        );
        let found = |product: &Product| {
            let said = if product.wording.is_within(&whole) {
                &whole
            } else {
                &telling
            };
            let shared = product
                .wording
                .shared(said)
                .map(|(term, _)| term.root.clone());
            // "All our services" asks for no boiler service.
            shared
                .filter(|root| *root != upkeep.root || product.wording.is_within(&whole))
                .collect_vec()
        };
        let found = self.products.iter().map(found).collect_vec();
        // "Sofa cleaning" has a word of "tank cleaning" too, and more words of its own product.
        let is_named = |(product, own): (&Product, &Vec<String>)| {
            let is_outdone = |(other, more): (&Product, &Vec<String>)| {
                let is_translation = product.wording.is_within(&whole)
                    && product.name.is_ascii() != other.name.is_ascii();
                more.len() > own.len()
                    && own.iter().all(|root| more.contains(root))
                    && !is_translation
            };
            !own.is_empty() && !self.products.iter().zip(&found).any(is_outdone)
        };
        let named = self
            .products
            .iter()
            .zip(&found)
            .positions(is_named)
            .collect_vec();
        let amounts = self
            .products
            .iter()
            .map(|it| amount_of(it, prices))
            .collect_vec();
        let is_twin = |at: usize, other: usize| {
            let alike = amounts
                .iter()
                .positions(|it| it.is_some() && Some(it) == amounts.get(at));
            let is_ascii = |at: usize| self.products.get(at).map(|it| it.name.is_ascii());
            is_ascii(at) != is_ascii(other) && alike.sorted().eq([at.min(other), at.max(other)])
        };
        // Two names in different scripts that alone have one price are of one product.
        let all = 0..self.products.len();
        all.filter(|&at| named.iter().any(|&other| at == other || is_twin(at, other)))
            .collect()
    }
}

fn amount_of(product: &Product, prices: &[&str]) -> Option<Decimal> {
    let mut own = prices
        .iter()
        .filter(|price| product.wording.is_within(&Wording::read(price)));
    own.find_map(|price| Some(Clause::read(price).prices.first()?.number.value()))
}

/// The `plain` words of a task that ask for something, and those that leave something out.
fn sides(run: &Run) -> (String, String) {
    let advertiser = Advertiser::of(run);
    let mut task = fold(&run.task).into_owned();
    let names = advertiser
        .client_name
        .iter()
        .chain(&advertiser.brand_names)
        .chain(&advertiser.rival_names);
    let names = names.chain(
        run.project
            .iter()
            .flat_map(|it| it.site.iter().chain([&it.name])),
    );
    for name in names.map(|name| fold(name)).filter(|name| !name.is_empty()) {
        // A project may be named after a product.
        if advertiser
            .sells
            .iter()
            .all(|sold| !fold(sold).contains(&*name))
        {
            task = task.replace(&*name, " ");
        }
    }
    let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
    for clause in task.split(CLAUSE_ENDS).map(plain) {
        let cut = match GLOSSARY.excepted.find(&clause) {
            Some(_) => clause
                .rfind(" first ")
                .or_else(|| clause.rfind(" now "))
                .unwrap_or(0),
            None => GLOSSARY
                .except
                .find(&clause)
                .map_or(clause.len(), |word| word.start),
        };
        let (before, after) = clause.split_at(cut);
        wanted.push(before.to_owned());
        unwanted.push(after.to_owned());
    }
    (wanted.join(" "), unwanted.join(" "))
}

/// "Our dental clinic" asks for more than the dental implants.
fn without_firms(text: &str) -> String {
    let words = text.split(' ').chain([""]).tuple_windows();
    let kept = words.filter(|(_, next)| GLOSSARY.firms.find(next).is_none());
    kept.map(|(word, _)| word).join(" ")
}
