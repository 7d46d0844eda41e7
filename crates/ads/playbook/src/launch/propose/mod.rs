//! The words of a launch without a model: Keyword Planner's ideas, and ads made of the client's own phrases.

mod keywords;
mod offer;
mod request;
#[cfg(test)]
mod tests;
mod wording;

use dudufu_evidence::Gap;
use dudufu_text::{fold, say};
use dudufu_workflow::Run;
use itertools::Itertools;

use super::gaps;
use super::languages::{LANGUAGES, Language, ad_languages, language_name, reads_as};
use super::plan::{CampaignWords, GroupWords, Plan, SitelinkWords};
use crate::claims::Clause;
use crate::material::Material;
use crate::places::Surroundings;
use dudufu_ads_model::rules::Field;
use dudufu_ads_model::table::col;
use keywords::{Chooser, Group};
use offer::{Offer, Product};
use wording::Wording;

/// Google shows no sitelink or callout unless the campaign has this many.
pub const FEWEST_ASSETS: usize = 2;
const MAX_ASSETS: usize = 8;

/// Why a launch without a model must stop, if the task's product cannot be told.
pub(super) fn untold_product(run: &Run) -> Option<String> {
    let material = Material::new(run);
    let offer = Offer::of(run, &material);
    let names = offer.products.iter().map(|it| it.name).join("”, “");
    offer.is_untold().then(|| {
        say!(
            run.lang,
            "it is not clear which product the task asks for; name it as `sells` does (“{names}”), or say “all products”",
            "无法确定任务所指的产品；请按 `sells` 中的写法写明（“{names}”），或写“所有产品”"
        )
    })
}

/// The plan, and what it leaves out.
pub(super) fn plan(run: &Run, material: &Material) -> (Plan, Vec<Gap>) {
    let lang = run.lang;
    let offer = Offer::of(run, material);
    let chooser = Chooser {
        run,
        material,
        offer: &offer,
        surroundings: Surroundings::of(run),
    };
    let unasked = offer.products.iter().filter(|it| !it.is_asked);
    let mut left_out = Vec::from_iter(gaps::unasked(lang, unasked.map(|it| it.name)));
    let mut campaigns = Vec::new();
    for language in ad_languages(run) {
        let choice = chooser.choose(language);
        left_out.extend(gaps::passed_over(lang, &choice.passed_over));
        if choice.groups.is_empty() && !offer.is_whole() {
            left_out.push(gaps::no_product(lang, language_name(language, lang)));
            continue;
        }
        let group = |chosen| group(&chooser, language, chosen);
        let ad_groups = choice.groups.iter().map(group).collect_vec();
        // A line of business that gets no ad gets none of the old one's assets either.
        let has_ad = ad_groups.iter().any(|group| !group.headlines.is_empty());
        let suits = |text: &str| has_ad && chooser.suits(text, language, |it| it.is_asked);
        campaigns.push(CampaignWords {
            language: language.to_owned(),
            sitelinks: enough(sitelinks(material, language).filter(|it| suits(&it.text))),
            callouts: enough(callouts(material, language).filter(|it| suits(it))),
            ad_groups,
            ..CampaignWords::default()
        });
    }
    (Plan { campaigns }, left_out)
}

impl Chooser<'_> {
    /// Whether a phrase of the client's is neither about other products alone nor about another place.
    fn suits(&self, text: &str, language: &str, is_meant: impl Fn(&Product) -> bool) -> bool {
        let owners = self.offer.owners(text, language);
        (owners.is_empty() || owners.into_iter().any(is_meant))
            && self.surroundings.others_in(text).is_empty()
    }
}

fn enough<T>(assets: impl Iterator<Item = T>) -> Vec<T> {
    let assets = assets.take(MAX_ASSETS).collect_vec();
    if assets.len() < FEWEST_ASSETS {
        Vec::new()
    } else {
        assets
    }
}

/// The selling points that fit.
fn callouts(material: &Material, language: &str) -> impl Iterator<Item = String> {
    let points = material.listed(|project| &project.selling_points);
    let fitting = points
        .filter(move |point| reads_as(language, point) && material.passes(Field::Callout, point));
    fitting
        .unique_by(|point| fold(point).into_owned())
        .map(capitalised)
}

/// The pages beside the landing page, each under its title without the site's name.
fn sitelinks(material: &Material, language: &str) -> impl Iterator<Item = SitelinkWords> {
    let landing = material.landing_page(language).map(|(address, _)| address);
    let pages = material.pages(language).into_iter();
    let others = pages.filter(move |(address, _)| {
        landing
            .as_deref()
            .is_none_or(|it| it.trim_end_matches('/') != address.trim_end_matches('/'))
    });
    let links = others.filter_map(|(address, title)| {
        let text = title
            .split(['|', '｜', '–', '—'])
            .next()?
            .split(" - ")
            .next()?
            .trim();
        Some(SitelinkWords {
            text: text.to_owned(),
            final_url: address.to_owned(),
            ..SitelinkWords::default()
        })
    });
    let is_usable = move |link: &SitelinkWords| {
        reads_as(language, &link.text)
            && !link.text.contains(char::is_numeric)
            && material.passes(Field::Sitelink, &link.text)
    };
    links
        .filter(is_usable)
        .unique_by(|link| fold(&link.text).into_owned())
}

/// A stranger's search may hold a claim such as "cheapest", so no keyword becomes ad text.
fn group(chooser: &Chooser, language: &str, chosen: &Group) -> GroupWords {
    let Chooser {
        material, offer, ..
    } = chooser;
    let keywords = &chosen.keywords;
    let name = chosen
        .product
        .map(|it| it.name)
        .or(keywords.first().copied());
    let mut group = GroupWords {
        name: name.unwrap_or_default().to_owned(),
        keywords: keywords.iter().map(|&keyword| keyword.to_owned()).collect(),
        ..GroupWords::default()
    };
    let Some(product) = chosen.product else {
        return group;
    };
    let no_stock = Language::default();
    let stock = LANGUAGES.get(language).unwrap_or(&no_stock);
    let in_language = |phrase: &&str| reads_as(language, phrase);
    let is_this = |other: &Product| other.name == product.name;
    let sells = [product.name];
    let prices = material.listed(|project| &project.prices).filter(|price| {
        offer.owners(price, language).into_iter().any(is_this) || !Clause::read(price).has_subject()
    });
    let points = material.listed(|project| &project.selling_points);
    let claims = prices
        .chain(points)
        .filter(in_language)
        .filter(|phrase| chooser.suits(phrase, language, is_this))
        .collect_vec();
    let fits = |field| move |text: &String| material.passes(field, text);

    let brand = material
        .listed(|project| &project.brand_names)
        .sorted_by_key(|name| !in_language(name))
        .take(1);
    let own = sells
        .iter()
        .chain(&claims)
        .map(|phrase| capitalised(phrase))
        .chain(brand.map(str::to_owned));
    let headlines = own
        .chain(stock.headlines.iter().cloned())
        .filter(fits(Field::Headline));
    let headlines = headlines
        .unique_by(|text| fold(text).into_owned())
        .take(col::HEADLINES.len())
        .collect_vec();
    let sentence = |(phrase, action): (&&str, &String)| {
        [
            &capitalised(phrase.trim_end_matches(['.', '。'])),
            &stock.stop,
            action,
        ]
        .into_iter()
        .join("")
    };
    let statements = claims.iter().chain(&sells).collect_vec();
    let pairs = statements
        .iter()
        .copied()
        .cycle()
        .zip(stock.descriptions.iter().cycle())
        .take(statements.len().max(2));
    // A language with no stock lines has only the client's phrases as they are.
    let alone: &[_] = if stock.descriptions.is_empty() {
        &statements
    } else {
        &[]
    };
    let alone = alone.iter().map(|phrase| capitalised(phrase));
    let descriptions = pairs
        .map(sentence)
        .chain(alone)
        .filter(fits(Field::Description))
        .unique()
        .take(col::DESCRIPTIONS.len())
        .collect_vec();
    if headlines.len() >= 3 && descriptions.len() >= 2 {
        group.headlines = headlines;
        group.descriptions = descriptions;
        group.final_url = own_page(&material.pages(language), &product.wording).map(str::to_owned);
    }
    group
}

/// The page whose title names the product, with a word that no other title has.
fn own_page<'a>(pages: &[(&'a str, &str)], product: &Wording) -> Option<&'a str> {
    let titles = pages.iter().map(|(_, title)| Wording::read(title));
    let titles = titles.collect_vec();
    let is_about = |title: &Wording| {
        let mut shared = product.shared(title);
        product.is_sought_by(title)
            && shared.any(|(term, _)| titles.iter().filter(|it| it.has(term)).count() == 1)
    };
    let found = pages.iter().zip(&titles).filter(|(_, it)| is_about(it));
    let ((address, _), _) = found.exactly_one().ok()?;
    Some(address)
}

fn capitalised(phrase: &str) -> String {
    // `iPhone` keeps its own spelling.
    let is_plain = !phrase
        .split(' ')
        .next()
        .unwrap_or_default()
        .contains(char::is_uppercase);
    let mut letters = phrase.chars();
    match letters.next() {
        Some(first) if is_plain => first.to_uppercase().chain(letters).collect(),
        _ => phrase.to_owned(),
    }
}
