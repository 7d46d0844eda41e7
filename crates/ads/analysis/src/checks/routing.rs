//! Whether searches reach the right campaign and ad group.

use dudufu_text::Script;
use hashbrown::HashMap;
use itertools::Itertools;

use super::settings::Targeting;
use super::{Check, Outcome, check, is_material, top};
use crate::data::{Account, Group, Row, Term, group_by, place_label};
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use crate::phrase::Phrase;
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "T6",
        "structure",
        split_terms,
        "Searches that several ad groups compete for",
        "多个广告组争抢的搜索",
    ),
    check(
        "T8",
        "structure",
        other_language,
        "Searches in another language than the ad",
        "搜索语言与广告不符",
    ),
    check(
        "T9",
        "structure",
        brand_in_generic,
        "Brand searches in generic campaigns",
        "品牌搜索混入通用广告系列",
    ),
];

/// Only a Search campaign has keywords and text ads to route a search with.
fn is_search(account: &Account, row: Row) -> bool {
    account.setups().of_row(row).campaign_type.is_search()
}

fn split_terms<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.report(Kind::SearchTerms)?;
    require(report.has(col::AD_GROUP), Needs::TERM_COLUMNS)?;
    let terms = account.terms()?;
    let targeting = Targeting::new(account);
    let contested = |term: &Term| {
        terms.rows_of(term).nth(1)?;
        let paid = terms.rows_of(term).filter(|row| {
            row.cost() > 0.0 && !row.is_excluded() && account.runs(*row) && is_search(account, *row)
        });
        let mut places = group_by(paid, Row::place);
        let campaigns = places.keys().map(|&(campaign, _)| campaign).counts();
        let locations = campaigns
            .keys()
            .flat_map(|campaign| targeting.places(campaign))
            .counts();
        let is_shared = |location: &str| locations.get(location) > Some(&1);
        let has_rival =
            |own: &str| campaigns.get(own) > Some(&1) || targeting.places(own).any(is_shared);
        places.retain(|&(campaign, _), _| has_rival(campaign));
        (!places.is_empty()).then_some(places)
    };
    let split = terms.all.iter().filter_map(contested).collect_vec();
    let rows: Group = split
        .iter()
        .flat_map(|places| places.values())
        .flat_map(Group::iter)
        .collect();
    let worst = top(&split, 1, |places| {
        places.values().skip(1).map(|rows| rows.metrics.cost).sum()
    })
    .pop();
    let Some(worst) = worst else {
        return Ok(Vec::new());
    };
    if !is_material(account, rows.metrics.cost) {
        return Ok(Vec::new());
    }
    let first = worst.keys().next().map_or("", |&(campaign, _)| campaign);
    let rivals = worst
        .keys()
        .filter(|&&(campaign, _)| campaign == first || targeting.overlap(campaign, first));
    let finding = Finding::new(Place::Fix)
        .name("example", worst.values().flat_map(Group::iter).next().map_or("", Row::term))
        .names("places", rivals.map(|&(campaign, ad_group)| place_label(campaign, ad_group)))
        .rows(&rows)
        .stake(rows.metrics.cost / 50.0)
        .says(
            "Your own ad groups compete for some searches, which took {cost} in all. For example, “{example}” ran in {places}.",
            "有些搜索同时在你的多个广告组中投放，共花费 {cost}。例如“{example}”出现在 {places}。",
        )
        .aside("Send each such search to its best ad group with an exact keyword.", "请用完全匹配关键字把它们导向最合适的广告组。")
        .tells_client("Each should go to the ad group that suits it best.", "每个搜索都应导向最合适的广告组。");
    Ok(vec![finding])
}

/// The writing system that sets a text apart. Latin letters are common in any language, so they count only alone.
fn writing(text: &str) -> Option<Script> {
    let scripts = text
        .chars()
        .filter_map(Script::of)
        .map(|it| if it == Script::Kana { Script::Han } else { it });
    scripts.min_by_key(|&script| script == Script::Latin)
}

fn other_language<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.report(Kind::SearchTerms)?;
    require(report.has(col::AD_GROUP), Needs::TERM_COLUMNS)?;
    let ads = account.enabled_with(Kind::Ads, col::HEADLINES[0], Needs::report(Kind::Ads))?;
    let mut written = HashMap::<_, Vec<Script>>::new();
    for ad in ads {
        written
            .entry(ad.place())
            .or_default()
            .extend(writing(&ad.lines(&col::HEADLINES).concat()));
    }
    let differs = |row: &Row<'a>| {
        let ads = written.get(&row.place()).filter(|ads| !ads.is_empty());
        ads.is_some_and(|ads| writing(row.term()).is_some_and(|script| !ads.contains(&script)))
    };
    let rows = account.running(report.all.iter().filter(differs));
    let Some(example) = rows.costliest() else {
        return Ok(Vec::new());
    };
    if !is_material(account, rows.metrics.cost) {
        return Ok(Vec::new());
    }
    let finding = Finding::new(Place::Fix)
        .name("example", example.term())
        .name("place", place_label(example.campaign(), example.ad_group()))
        .rows(&rows)
        .stake(rows.metrics.cost / 3.0)
        .says(
            "Searches in another script than their ads took {spent}, such as “{example}” in {place}. Give them an ad group with ads and a page in their language.",
            "与广告文字不同的搜索花费 {spent}，例如 {place} 中的“{example}”。请为其建立广告组，并使用对应语言的广告和落地页。",
        )
        .action("Write ads in the language of searches such as “{example}”: {spent}.", "为“{example}”这类搜索撰写对应语言的广告：已花费 {spent}。");
    Ok(vec![finding])
}

fn brand_in_generic<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.report(Kind::SearchTerms)?;
    require(report.has(col::CAMPAIGN), Needs::TERM_COLUMNS)?;
    let terms = account.terms()?;
    let names = [&account.brief.brand[..], &terms.inferred_brand].concat();
    require(!names.is_empty(), Needs::BRAND)?;
    let spelt = names.iter().map(|name| terms.spell(&Phrase::new(name)));
    let branded = terms.group(
        spelt
            .flat_map(|name| terms.holding(&name).collect_vec())
            .unique_by(|term| term.id()),
    );
    let mut campaigns = group_by(
        branded
            .iter()
            .filter(|&row| !row.is_excluded() && account.runs(row) && is_search(account, row)),
        Row::campaign,
    );
    let is_mostly_generic =
        |name, rows: &Group| terms.campaign_cost(name) > 2.0 * rows.metrics.cost;
    campaigns
        .retain(|&name, rows| !VOCABULARY.is_brand_campaign(name) && is_mostly_generic(name, rows));
    let rows: Group = campaigns.values().flat_map(Group::iter).collect();
    let Some(example) = rows.costliest() else {
        return Ok(Vec::new());
    };
    if !rows.metrics.converts() && !is_material(account, rows.metrics.cost) {
        return Ok(Vec::new());
    }
    let mut serving = account.campaigns().serving();
    let has_brand_campaign = serving.any(|it| VOCABULARY.is_brand_campaign(it.name));
    let finding = Finding::new(Place::Fix)
        .name("example", example.term())
        .names("campaigns", campaigns.keys())
        .rows(&rows)
        .stake(rows.metrics.cost / 2.0)
        .says(
            "Brand searches such as “{example}” ran in {campaigns}: {spent} for {outcome}. They flatter generic results; keep them in a brand campaign.",
            "“{example}”等品牌搜索出现在 {campaigns} 中：花费 {spent}，{outcome}。它们会抬高通用词的表现，应放入品牌广告系列。",
        )
        .action(
            "Give brand searches a campaign of their own: in {campaigns} they took {cost} and make the results look better than they are.",
            "为品牌搜索单独建立广告系列：它们在 {campaigns} 中花费 {cost}，使整体效果显得偏好。",
        )
        .action_if(
            has_brand_campaign,
            "Leave brand searches to your brand campaign, with a negative keyword for the brand in {campaigns}: there they took {cost} and make the results look better than they are.",
            "请在 {campaigns} 中添加品牌否定关键字，把品牌搜索交给品牌广告系列：它们在其中花费 {cost}，使整体效果显得偏好。",
        );
    Ok(vec![finding])
}
