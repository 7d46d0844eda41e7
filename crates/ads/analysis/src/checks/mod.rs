//! The checks. To add one, write its function and its line in the `CHECKS` of one of these files.

mod ad_groups;
mod ad_tests;
mod ads;
mod bidding;
mod blocking;
mod brand;
mod budgets;
mod declines;
mod fruitless;
mod intent;
mod keyword_spend;
mod keywords;
mod lately;
mod lead_worth;
mod matching;
mod measurement;
mod negatives;
mod networks;
mod performance_max;
mod prices;
mod products;
mod proof;
mod remedy;
mod repairs;
mod rivals;
mod routing;
mod segments;
mod settings;
mod strays;
mod waste;
mod winners;

pub use repairs::verdict as ad_verdict;

use dudufu_text::Bilingual;
use itertools::Itertools;

use super::benchmark::Tally;
use super::data::{Account, Entity, Metrics};
use super::finding::{Finding, Place};
use super::needs::Needs;

/// What a check found. `Err` is "not checked", which is never a pass.
pub type Outcome<'a> = Result<Vec<Finding<'a>>, Needs>;

/// One thing that an audit looks for.
pub struct Check {
    pub id: &'static str,
    /// The area of triage that it belongs to.
    pub area: &'static str,
    /// What it looks for.
    pub title: Bilingual,
    pub run: for<'a> fn(&Account<'a>) -> Outcome<'a>,
}

const fn check(
    id: &'static str,
    area: &'static str,
    run: for<'a> fn(&Account<'a>) -> Outcome<'a>,
    en: &'static str,
    zh: &'static str,
) -> Check {
    Check {
        id,
        area,
        title: Bilingual::new(en, zh),
        run,
    }
}

/// The letters that begin the checks' ids, in the order in which the checks run and are listed.
const LETTER_ORDER: &str = "MCTGNKBPSA";

/// Every check, in the order of their letters and numbers.
pub fn all() -> Vec<&'static Check> {
    let files = [
        measurement::CHECKS,
        lately::CHECKS,
        lead_worth::CHECKS,
        matching::CHECKS,
        bidding::CHECKS,
        products::CHECKS,
        performance_max::CHECKS,
        ad_tests::CHECKS,
        waste::CHECKS,
        prices::CHECKS,
        intent::CHECKS,
        winners::CHECKS,
        routing::CHECKS,
        ad_groups::CHECKS,
        negatives::CHECKS,
        keywords::CHECKS,
        keyword_spend::CHECKS,
        budgets::CHECKS,
        settings::CHECKS,
        segments::CHECKS,
        ads::CHECKS,
    ];
    let mut checks: Vec<_> = files.into_iter().flatten().collect();
    checks.sort_by_key(|check| {
        (
            check
                .id
                .chars()
                .next()
                .map(|letter| LETTER_ORDER.find(letter)),
            check.id.len(),
            check.id,
        )
    });
    checks
}

/// How many findings of one sort a check reports.
const SHOWN: usize = 5;

/// Fewer conversions than this say too little to spend more on.
pub const MIN_CONVERSIONS: f64 = 3.0;

/// How many changes one finding proposes.
pub const MAX_CHANGES: usize = 50;

/// One finding for all the entities that break a rule, if any does. It puts `weight` of their spend at stake,
/// or of a tenth of the account's if theirs is less or unknown.
fn listed<'a>(
    account: &Account<'a>,
    entities: &[&Entity<'a>],
    weight: f64,
    word: impl FnOnce(Finding<'a>) -> Finding<'a>,
) -> Vec<Finding<'a>> {
    if entities.is_empty() {
        return Vec::new();
    }
    let cost = entities
        .iter()
        .map(|entity| entity.metrics())
        .sum::<Metrics>()
        .cost;
    vec![word(
        Finding::new(Place::Fix)
            .listing(entities)
            .stake(weight * cost.max(account.spend() / 10.0)),
    )]
}

/// Whether an amount is worth a reader's time: a conversion's worth, or in a small account a fiftieth of the spend.
fn is_material(account: &Account, cost: f64) -> bool {
    let typical = account
        .overall()
        .map_or(0.0, |report| report.all.metrics.cpa());
    cost > 0.0 && cost >= typical.min(account.spend() / 50.0)
}

/// Whether something that no test has failed belongs on the watch list.
fn is_worth_watching(account: &Account, tally: Tally) -> bool {
    tally.is_weak() && is_material(account, tally.waste())
}

/// The `limit` with the highest score. Of equals, the earlier.
pub fn top<T>(all: impl IntoIterator<Item = T>, limit: usize, score: impl Fn(&T) -> f64) -> Vec<T> {
    let scored = all
        .into_iter()
        .enumerate()
        .map(|(position, it)| (score(&it), position, it));
    // The selection sets aside room for twice the limit.
    let limit = limit.min(scored.size_hint().1.unwrap_or(usize::MAX));
    scored
        .k_smallest_relaxed_by(limit, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)))
        .map(|(.., it)| it)
        .collect()
}

/// Google's reasons or statuses, for a reader.
pub fn worded(account: &Account, reasons: &str) -> String {
    crate::output::of_reasons(reasons, account.brief.lang)
}
