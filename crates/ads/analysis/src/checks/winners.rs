//! What converts well, and deserves more.

use hashbrown::HashSet;
use itertools::Itertools;

use super::blocking::{Existing, can_be_keyword};
use super::rivals::Rivals;
use super::{Check, MIN_CONVERSIONS, Outcome, SHOWN, brand, check, intent, remedy, top};
use crate::benchmark::Tally;
use crate::data::{Account, Row, Term, Terms, Theme, group_by, place_label};
use crate::finding::{Finding, Place};
use crate::needs::{Needs, require};
use crate::phrase::{Phrase, holds};
use crate::stats;
use crate::vocabulary::VOCABULARY;
use dudufu_ads_model::change::{Change, Keyword, Match};
use dudufu_ads_model::rules::Field;
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "T5",
        "keywords",
        new_keywords,
        "Converting searches that are not yet keywords",
        "有转化但尚未成为关键字的搜索",
    ),
    check(
        "T10",
        "keywords",
        strong_themes,
        "Themes that beat the average",
        "优于平均水平的主题",
    ),
];

/// A theme is strong when it costs at most this share of what its results usually cost.
const STRONG: f64 = 0.7;

/// Among many themes, some will have fewer conversions than this by luck alone.
const LEAST_TO_GROW: f64 = 8.0;

/// A search that earns this many times its cost has leads to check before more are bought.
const TOO_GOOD: f64 = 20.0;

/// The words of each keyword that is not removed.
fn keyword_phrases(account: &Account) -> HashSet<Phrase> {
    let keywords = account.entities(Kind::Keywords).unwrap_or_default().iter();
    keywords
        .filter(|keyword| keyword.text(col::STATUS) != "removed")
        .map(|keyword| Phrase::new(keyword.text(col::KEYWORD)))
        .collect()
}

/// Whether a search is one of `keywords`, or its own rows show that it is a keyword.
fn is_keyword(terms: &Terms, term: &Term, keywords: &HashSet<Phrase>) -> bool {
    let text = Phrase::new(terms.text(term));
    keywords.contains(&text)
        || terms.rows_of(term).any(|row| {
            row.added_excluded().starts_with("added")
                || row.match_type().starts_with("exact")
                || Phrase::new(row.text(col::KEYWORD)) == text
        })
}

fn new_keywords<'a>(account: &Account<'a>) -> Outcome<'a> {
    let (terms, baseline) = account.baseline()?;
    let has_keywords = account.knows(Kind::Keywords, col::KEYWORD);
    require(
        has_keywords || account.report(Kind::SearchTerms)?.has(col::ADDED_EXCLUDED),
        Needs::report(Kind::Keywords),
    )?;
    let keywords = keyword_phrases(account);
    let existing = Existing::new(account);
    let rivals = Rivals::new(account, terms);
    let doubted = intent::off_offer_terms(account, terms)
        .map(Term::id)
        .collect::<HashSet<_>>();
    let is_new = |term: &&Term| {
        !is_keyword(terms, term, &keywords) && !terms.rows_of(term).any(|row| existing.blocks(row))
    };
    let good = terms.tested().filter(|term| {
        term.metrics().conversions >= MIN_CONVERSIONS && !term.tally.costs_over(1.0 + 1e-9)
    });
    let suspect = brand::suspect(account, terms, baseline);
    let good = good
        .filter(|term| !suspect.is_some_and(|brand| holds(terms.words_of(term), brand.words())));
    let good = good.sorted_by(|a, b| b.metrics().conversions.total_cmp(&a.metrics().conversions));
    let rules = account.brief.rules();
    let takes_keywords = |row: &Row<'a>| {
        account.runs(*row) && account.setups().of_row(*row).campaign_type.is_search()
    };
    let finding = |term: &Term| {
        let rows = terms.group([term]);
        let text = terms.text(term).trim();
        let places = group_by(rows.iter().filter(takes_keywords), Row::place);
        let best = top(&places, 1, |(_, rows)| rows.metrics.conversions).pop();
        let (campaign, ad_group) = best.map_or(("", ""), |(&place, _)| place);
        let can_add = ![campaign, ad_group]
            .iter()
            .any(|name| name.trim().is_empty())
            && can_be_keyword(text)
            && rules.text(Field::Keyword, text).is_empty();
        let keyword = Keyword {
            text: text.into(),
            match_type: Match::Exact,
            campaign: campaign.into(),
            ad_group: ad_group.into(),
        };
        Finding::new(Place::Win)
            .name("subject", text)
            .name("place", place_label(campaign, ad_group))
            .rows(&rows)
            // The account gets these searches already, so a keyword adds control more than sales.
            .stake((-term.tally.waste()).min(rows.metrics.cost) / 10.0)
            .under(
                "Searches to add as exact keywords",
                "可添加为完全匹配关键字的搜索",
            )
            .cell("Search", "搜索字词", "{subject}")
            .metric_cells()
            .action(
                "Consider “{subject}” as an exact keyword: it has none, and brought {outcome}.",
                "可考虑将“{subject}”添加为完全匹配关键字：它尚无对应关键字，却{outcome}。",
            )
            .changes(can_add.then_some(Change::AddKeyword(keyword)))
    };
    let deserves_one = |term: &&Term| {
        let judged = terms
            .peers
            .judge(account, terms.rows_of(term).filter(takes_keywords));
        judged.rows.metrics.conversions >= MIN_CONVERSIONS
            && terms.peers.meet_goal(&judged.rows)
            && !rivals.is_named_in(term)
            && !doubted.contains(&term.id())
            && judged.tally.ratio() < TOO_GOOD
    };
    Ok(good
        .filter(is_new)
        .filter(deserves_one)
        .take(SHOWN)
        .map(finding)
        .collect())
}

fn strong_themes<'a>(account: &Account<'a>) -> Outcome<'a> {
    let (terms, baseline) = account.baseline()?;
    let themes = &baseline.themes;
    let p_value = |tally: Tally| {
        if tally.ratio() > 1.0 {
            tally.p_better()
        } else {
            1.0
        }
    };
    let cutoff = stats::discovery_cutoff(
        themes
            .all
            .iter()
            .map(|theme| p_value(theme.tally.against_average())),
    );
    // The best of many look better than they are, so the gain is pulled toward nothing.
    let score = |tally: Tally| {
        let is_strong =
            tally.metrics.conversions >= MIN_CONVERSIONS && STRONG * tally.ratio() >= 1.0;
        let p = is_strong.then(|| p_value(tally)).filter(|&p| p < 0.1)?;
        Some(-tally.waste() * (1.0 - 5.0 * p))
    };
    let suspect = brand::suspect(account, terms, baseline);
    let rivals = Rivals::new(account, terms);
    let is_a_name = |term: &Term| {
        suspect.is_some_and(|brand| holds(terms.words_of(term), brand.words()))
            || rivals.may_be_named_in(term)
    };
    let keywords = keyword_phrases(account);
    let finding = |(theme, members): (&Theme, Vec<&Term>)| {
        let converting = members.iter().filter(|term| term.metrics().converts());
        let by_names: f64 = converting
            .filter(|term| is_a_name(term))
            .map(|term| term.metrics().conversions)
            .sum();
        if by_names >= theme.tally.metrics.conversions / 2.0
            || VOCABULARY.is_filler(&terms.phrase(theme.words()))
        {
            return None;
        }
        let judged = terms
            .peers
            .judge(account, members.iter().flat_map(|term| terms.rows_of(term)));
        let tally = judged.tally.against_average();
        let score = score(tally)?;
        let is_proven = stats::passes(p_value(tally), cutoff);
        let knows_brand = !account.brief.brand.is_empty() || !terms.inferred_brand.is_empty();
        let deserves_more = terms.peers.meet_goal(&judged.rows)
            && (knows_brand || !brand::looks_like_a_name(terms, theme));
        let finding = Finding::new(Place::Win)
            .name("subject", theme.label(terms, &members))
            .against_average(&terms.peers, &judged.rows)
            .p_value(p_value(tally))
            .proven(is_proven)
            .stake(score.min(tally.metrics.cost) / 4.0)
            .under("Themes that beat their campaigns' average", "优于所在广告系列平均水平的主题")
            .cell("Searches with", "搜索内容", "{subject}")
            .metric_cells()
            .cell("Usual", "平均", "{benchmark}")
            .action_if(
                deserves_more && p_value(tally) < 0.05 && tally.metrics.conversions >= LEAST_TO_GROW,
                "Consider going after more searches with “{subject}”: they brought {outcome}, where their campaigns average {benchmark}, though luck may be part of that.",
                "可考虑争取更多含“{subject}”的搜索：它们{outcome}，而所在广告系列平均为{benchmark}，但其中可能有运气成分。",
            )
            .action_if(deserves_more && is_proven,
                "Win more searches with “{subject}”: they brought {outcome}, where their campaigns average {benchmark}.",
                "争取更多含“{subject}”的搜索：它们{outcome}，而所在广告系列平均为{benchmark}。",
            );
        let by_keywords: f64 = members
            .iter()
            .filter(|term| term.metrics().converts() && is_keyword(terms, term, &keywords))
            .map(|term| term.metrics().conversions)
            .sum();
        let has_keywords = by_keywords > theme.tally.metrics.conversions / 2.0;
        let remedy = remedy::to_grow(account, &judged.rows, has_keywords);
        Some(finding.advice(remedy.en, remedy.zh))
    };
    // Some will turn out to be paused, or somebody's name.
    let strong = themes.best(terms, 2 * SHOWN, |theme| {
        score(theme.tally.against_average())
    });
    let strong = strong.into_iter().filter_map(finding).take(SHOWN);
    Ok(strong
        .chain(suspect.map(|theme| brand::question(account, terms, baseline, theme)))
        .collect())
}
