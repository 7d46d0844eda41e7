//! The keywords of a launch without a model, in ad groups.
//!
//! A search is bid on only if each of its words is accounted for. No list could hold every town, rival or other intent,
//! and phrase match on the product's own name still reaches the buyers among the searches that are left out.

use dudufu_ads_analysis::phrase::Phrase;
use dudufu_ads_model::rules::Field;
use dudufu_knowledge::Query;
use dudufu_text::fold;
use dudufu_workflow::Run;
use itertools::Itertools;

use super::offer::{Offer, Product};
use super::wording::{GLOSSARY, Wording, plain};
use crate::claims::has_form_of;
use crate::ideas::Ideas;
use crate::material::Material;
use crate::places::Surroundings;

/// Only the most searched ideas are read.
const IDEAS: usize = 500;
const KEYWORDS: usize = 30;
const PRODUCTS: usize = 20;
const THEMES: usize = 5;
/// A theme with fewer keywords would never gather enough data.
const SMALLEST_GROUP: usize = 3;

/// The keywords of one ad group.
pub struct Group<'a> {
    /// There is none if the ideas are for something that the registry does not list.
    pub product: Option<&'a Product<'a>>,
    pub keywords: Vec<&'a str>,
}

/// The ad groups of one language.
#[derive(Default)]
pub struct Choice<'a> {
    pub groups: Vec<Group<'a>>,
    /// The ideas that only a person or a model could judge, the most searched first.
    pub passed_over: Vec<&'a str>,
}

/// What keywords are chosen by.
pub struct Chooser<'a> {
    pub run: &'a Run,
    pub material: &'a Material<'a>,
    pub offer: &'a Offer<'a>,
    pub surroundings: Surroundings,
}

impl<'a> Chooser<'a> {
    pub fn choose(&self, language: &str) -> Choice<'a> {
        let products = self.offer.in_language(language);
        let ideas = self.ideas(language).into_iter();
        let mut ideas = ideas.map(|text| (text, Wording::read(text))).collect_vec();
        let is_related = |(_, idea): &(&str, Wording)| {
            products
                .iter()
                .any(|it| it.wording.shared(idea).next().is_some())
        };
        match &self.offer.new_thing {
            Some(thing) => ideas.retain(|(_, idea)| idea.has(thing)),
            None if ideas.is_empty() || ideas.iter().any(is_related) || !self.offer.is_whole() => {
                return self.by_product(language, &products, &ideas);
            }
            // The ideas are for another line of business than the registry's.
            None => {}
        }
        let group = |keywords| Group {
            product: None,
            keywords,
        };
        let keywords = ideas.into_iter().map(|(text, _)| text).take(KEYWORDS);
        Choice {
            groups: themes(keywords.collect()).into_iter().map(group).collect(),
            passed_over: Vec::new(),
        }
    }

    /// An ad group for each product that is asked for, the most searched first.
    fn by_product(
        &self,
        language: &str,
        products: &[&'a Product<'a>],
        ideas: &[(&'a str, Wording)],
    ) -> Choice<'a> {
        let known = products
            .iter()
            .map(|it| self.known_words(it, language))
            .collect_vec();
        let mut chosen = Vec::new();
        let mut passed_over = Vec::new();
        for (text, idea) in ideas {
            let sought = products
                .iter()
                .zip(&known)
                .rev()
                .filter(|(it, _)| it.wording.is_sought_by(idea));
            let closest = sought.max_by_key(|(it, _)| {
                (it.wording.shared(idea).count(), it.wording.is_within(idea))
            });
            let said = Wording::without(&self.surroundings.without_own(text), &[&GLOSSARY.buying]);
            match closest {
                Some((product, _)) if !product.is_asked => {}
                Some((product, known))
                    if said.is_within(known) || fold(text) == fold(product.name) =>
                {
                    chosen.push((*product, *text))
                }
                None if !self.offer.is_whole() => {}
                _ => passed_over.push(*text),
            }
        }
        chosen.truncate(KEYWORDS);
        let own = products
            .iter()
            .filter(|it| it.is_asked && self.material.passes(Field::Keyword, it.name));
        chosen.extend(own.map(|product| (*product, product.name)));
        // Google reads ピアノ調律 as ピアノ 調律.
        let chosen = chosen
            .into_iter()
            .unique_by(|(_, text)| plain(text).replace(' ', ""))
            .collect_vec();
        let launched = chosen
            .iter()
            .map(|(product, _)| *product)
            .unique_by(|product| product.name);
        let group = |product: &'a Product<'a>| {
            let own = chosen.iter().filter(|(it, _)| it.name == product.name);
            Group {
                product: Some(product),
                keywords: own.map(|(_, text)| *text).collect(),
            }
        };
        let mut groups = launched.map(group).collect_vec();
        let unlaunched = groups.split_off(groups.len().min(PRODUCTS));
        passed_over.extend(unlaunched.into_iter().flat_map(|group| group.keywords));
        Choice {
            groups,
            passed_over,
        }
    }

    /// The words that a search for a product may have: its name, its prices, the brand and the launch's places.
    fn known_words(&self, product: &Product, language: &str) -> Wording {
        let prices = self.material.listed(|project| &project.prices);
        let is_own = |price: &&str| {
            self.offer
                .owners(price, language)
                .iter()
                .any(|it| it.name == product.name)
        };
        let names = prices
            .filter(is_own)
            .filter_map(|price| price.split(": ").next());
        let brands = self.material.listed(|project| &project.brand_names);
        let places = self.surroundings.names.iter().map(String::as_str);
        Wording::read(
            &[product.name]
                .into_iter()
                .chain(names)
                .chain(brands)
                .chain(places)
                .join(" / "),
        )
    }

    /// The ideas that are searched for, less those that are plainly not for this client or not for these places.
    fn ideas(&self, language: &str) -> Vec<&'a str> {
        let material = self.material;
        let ideas = Ideas::best(self.run, language)
            .map(|ideas| ideas.rows)
            .unwrap_or_default();
        let searched = ideas
            .iter()
            .filter(|idea| idea.searches.is_none_or(|searches| !searches.is_zero()));
        let searched = searched
            .take(IDEAS)
            .map(|idea| (idea.text, Phrase::new(idea.text)))
            .collect_vec();
        let holding = |unwanted: &Phrase| {
            searched
                .iter()
                .filter(|(_, idea)| idea.contains(unwanted))
                .count()
        };
        // A word that most ideas hold is the business itself, as "jobs" is a recruiter's.
        let negatives = material.negatives(language).into_iter().map(Phrase::from);
        let negatives = negatives.filter(|word| holding(word) * 2 <= searched.len());
        let others = material.listed(|project| &project.rival_names);
        let others = others.chain(material.listed(|project| &project.does_not_sell));
        let unwanted = negatives.chain(others.map(Phrase::new)).collect_vec();
        // "Paints" that are not sold must not cost a painter "painting".
        let sells = material.listed(|project| &project.sells).join(" / ");
        let unsold = material.listed(|project| &project.does_not_sell);
        let is_sold = |name: &str| {
            self.offer
                .products
                .iter()
                .any(|it| has_form_of(it.name, name))
        };
        let unsold = unsold.filter(|name| !is_sold(name)).collect_vec();
        let is_wanted = |(text, idea): &(&str, Phrase)| {
            let words = plain(text);
            let intent = GLOSSARY
                .not_buying
                .find(&words)
                .and_then(|span| words.get(span));
            // A dealer sells used cars, and an agent hotels in Makkah.
            let mut signs = self.surroundings.others_in(text).into_iter().chain(intent);
            signs.all(|sign| has_form_of(&sells, sign))
                && !unwanted.iter().any(|word| idea.contains(word))
                && !unsold.iter().any(|name| has_form_of(text, name))
                && material.passes(Field::Keyword, text)
        };
        searched
            .into_iter()
            .filter(is_wanted)
            .map(|(text, _)| text)
            .collect()
    }
}

/// Splits off the keywords that share a word, the largest theme first. A word that nearly all hold splits nothing.
fn themes(mut keywords: Vec<&str>) -> Vec<Vec<&str>> {
    let telling = |keyword: &str| {
        Query::new(keyword).map_or(Vec::new(), |query| {
            query.split("").1.into_iter().map(str::to_owned).collect()
        })
    };
    let mut groups = Vec::new();
    while groups.len() + 1 < THEMES {
        let words = keywords
            .iter()
            .flat_map(|keyword| telling(keyword))
            .collect_vec();
        let counts = words.iter().counts();
        let sizes = SMALLEST_GROUP..=keywords.len().saturating_sub(SMALLEST_GROUP);
        let size = |word: &&String| {
            counts
                .get(word)
                .copied()
                .filter(|size| sizes.contains(size))
        };
        let Some(word) = words
            .iter()
            .rev()
            .filter(|word| size(word).is_some())
            .max_by_key(size)
        else {
            break;
        };
        let (theme, rest) = keywords
            .into_iter()
            .partition(|keyword| telling(keyword).contains(word));
        groups.push(theme);
        keywords = rest;
    }
    groups.extend((!keywords.is_empty()).then_some(keywords));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_are_grouped_by_the_word_that_sets_them_apart() {
        let keywords = [
            "ac repair",
            "ac cleaning",
            "ac repair near me",
            "split ac cleaning",
            "ac repair cost",
            "ac cleaning price",
        ];
        let expected = [
            ["ac repair", "ac repair near me", "ac repair cost"],
            ["ac cleaning", "split ac cleaning", "ac cleaning price"],
        ];
        assert_eq!(themes(keywords.into()), expected);
        assert_eq!(themes(vec!["oud", "bakhoor"]), [["oud", "bakhoor"]]);
    }
}
