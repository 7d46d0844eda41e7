//! Searches that stray from what the account bids on. Each has too few clicks for a test, so a person must read them.

use itertools::Itertools;

use super::blocking::Existing;
use super::proof::Waste;
use super::{brand, top};
use crate::data::{Account, Baseline, Group, Row, Term, Terms};
use crate::finding::{Finding, Place};
use crate::phrase::{Phrase, holds};
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::table::{Kind, col};

/// How many searches without a conversion, the costliest, are looked at.
const EXAMINED: usize = 300;

/// The most that a person is asked to read.
const LISTED: usize = 25;

/// One unfamiliar word is often a town or a model. This many are often another firm's name, or another need.
const LEAST_WORDS: usize = 2;

/// Words alone cannot tell a firm from a need, so the list is an action only if this many have a sign of a firm.
const LEAST_FIRMS: usize = 2;

/// A word in more searches than this, and in more than one in a hundred, belongs to the trade.
const RARE: usize = 5;

/// With less than this share of the listed spend, they are not worth the reading.
const LEAST_SHARE: f64 = 0.03;

/// The costliest searches whose words are in no search that converts, and in no keyword that is known.
pub fn finding<'a>(
    account: &Account<'a>,
    terms: &Terms<'a>,
    baseline: &Baseline,
    existing: &Existing<'_, 'a>,
    waste: &Waste,
) -> Option<Finding<'a>> {
    let barren = terms.tested().filter(|term| {
        let metrics = term.metrics();
        metrics.cost > 0.0 && !metrics.converts()
    });
    let suspect = brand::suspect(account, terms, baseline);
    let is_stray = |term: &&Term| {
        !waste.covered.contains(&term.id())
            && !suspect.is_some_and(|brand| holds(terms.words_of(term), brand.words()))
            && terms
                .rows_of(term)
                .all(|row| !is_chosen(row) && existing.lets_through(row))
            && may_be_a_name(account, terms, term)
    };
    let examined = top(barren, EXAMINED, |term| term.metrics().cost).into_iter();
    let mut strays = examined.filter(is_stray).take(LISTED).collect_vec();
    let hints_at_firm = |term: &&Term| VOCABULARY.hints_at_firm(&Phrase::new(terms.text(term)));
    strays.sort_by_cached_key(|term| !hints_at_firm(term));
    let is_likely = strays.iter().copied().filter(hints_at_firm).count() >= LEAST_FIRMS;
    let rows: Group = terms.group(strays.iter().copied());
    let spend = account.combined(Kind::SearchTerms).settled().metrics.cost;
    (strays.len() > 1 && rows.metrics.cost >= LEAST_SHARE * spend).then(|| {
        Finding::new(Place::Judgement)
            .names("examples", strays.iter().map(|term| format!("“{}”", terms.text(term))))
            .rows(&rows)
            .stake(rows.metrics.cost / 2.0)
            .says(
                "Searches such as {examples} have words that no converting search has, and took {spent} with no conversion. Some may be for other firms, or for what you do not sell.",
                "{examples} 等搜索含有任何已转化搜索中都没有的词，花费 {spent}，且没有转化。其中有些可能是在找别家公司，或你不经营的东西。",
            )
            .action_if(
                is_likely,
                "Read the searches that may be for other firms: {examples} took {spent} with no conversion. Exclude those that are, and keep any for what you sell.",
                "请查看可能是在找别家公司的搜索：{examples} 花费 {spent}，没有转化。确属别家公司的请排除，与你的业务相关的请保留。",
            )
            .client_action(
                "Tell us if any of these searches is for another firm or for something that you do not sell: {examples} took {spent} with no conversion.",
                "请告诉我们，这些搜索中是否有找别家公司或找你不经营的产品的：{examples} 花费 {spent}，没有转化。",
            )
            .by_hand(
                "Each has too few clicks for a test, so only its meaning can decide.",
                "每个搜索的点击都太少，无法检验，只能凭词义判断。",
            )
    })
}

/// Whether the owner bids on this very search.
fn is_chosen(row: Row) -> bool {
    row.added_excluded().starts_with("added") || row.match_type().starts_with("exact")
}

/// Whether it has all the words of a keyword that matched it, and so only narrows what the owner asked for.
fn narrows_its_keyword(terms: &Terms, term: &Term, search: &Phrase) -> bool {
    terms.rows_of(term).any(|row| {
        let mut words = Phrase::new(row.text(col::KEYWORD)).words;
        words.retain(|word| !VOCABULARY.stop_words.contains(&Phrase::new(word)));
        words.len() > 1 && words.iter().all(|word| search.words.contains(word))
    })
}

/// People type a name first. One who asks a question or a price, or describes the keyword's subject, is a prospect.
fn may_be_a_name(account: &Account, terms: &Terms, term: &Term) -> bool {
    let search = Phrase::new(terms.text(term));
    let unfamiliar = unfamiliar_words(account, terms, term);
    let words = terms.words_of(term).iter();
    let words = words.filter(|&&word| !VOCABULARY.stop_words.contains(&terms.phrase(&[word])));
    let words = words.collect_vec();
    let starts_so = words.first().copied() == unfamiliar.first();
    let starts_as_firm = words
        .first()
        .is_some_and(|&&word| VOCABULARY.hints_at_firm(&terms.phrase(&[word])));
    // What the account sells, beside a name of two words, is mostly that service in some town.
    let names_the_offer =
        words.len() > unfamiliar.len() + 1 || narrows_its_keyword(terms, term, &search);
    unfamiliar.len() >= LEAST_WORDS
        && !VOCABULARY.states_need(&search)
        && (starts_so || starts_as_firm)
        && (VOCABULARY.hints_at_firm(&search) || !names_the_offer)
}

fn unfamiliar_words(account: &Account, terms: &Terms, term: &Term) -> Vec<u32> {
    let own = terms
        .rows_of(term)
        .flat_map(|row| [row.text(col::KEYWORD), row.ad_group(), row.campaign()]);
    let project = &account.brief.project;
    let offered = project
        .sells
        .iter()
        .chain(&project.service_area)
        .map(String::as_str);
    let known = own.chain(offered).unique().map(Phrase::new).collect_vec();
    let rare = RARE.max(terms.all.len() / 100);
    let is_familiar =
        |other: &Term| other.metrics().converts() || terms.rows_of(other).any(is_chosen);
    let is_unfamiliar = |&&word: &&u32| {
        let phrase = terms.phrase(&[word]);
        phrase
            .words
            .iter()
            .all(|text| !text.contains(char::is_numeric))
            && !VOCABULARY.stop_words.contains(&phrase)
            && VOCABULARY.could_be_name(&phrase)
            && !known.iter().any(|known| known.contains(&phrase))
            && terms.holding(&[word]).nth(rare).is_none()
            && !terms.holding(&[word]).any(is_familiar)
    };
    let words = terms.words_of(term).iter();
    words.filter(is_unfamiliar).copied().collect()
}
