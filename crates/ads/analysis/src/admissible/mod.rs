//! The one test that every change passes, whoever proposes it: at the audit, at review and again at apply.
//!
//! A change needs a lever in its campaign and a present to act on. One that moves spend also needs a measure that can
//! be trusted, and the direction that the campaign's goal asks for.

mod account;
mod reasons;

pub use account::screen;
pub use reasons::Inadmissible;

use crate::benchmark::Target;
use crate::profile::{Lever, Measure, Origin, Present, Profile, Results, Standing, Trust};
use dudufu_ads_model::change::{Amount, Change};
use dudufu_ads_model::table::{Kind, is_damaged};

/// What a change does to spend.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// It adds to the account or tidies it, and does not rest on results.
    None,
    More,
    Less,
    /// It stops a keyword, ad group, product or asset group, or lowers its bid.
    LessOnPart,
    MoreOnPart,
}

/// Tests a change against the profile of its campaign. Only the owner's recorded decision overrides the answer.
pub fn admissible(change: &Change, campaign: &Profile) -> Result<(), Inadmissible> {
    let names = [
        change.campaign(),
        change.ad_group(),
        change.keyword().map(|(text, _)| text),
    ];
    if names.into_iter().flatten().any(is_damaged) {
        return Err(Inadmissible::DamagedName);
    }
    if let Some(lever) = Lever::of(change).filter(|&lever| !campaign.setup.has(lever)) {
        return Err(Inadmissible::NoLever(lever));
    }
    let effect = effect(change, campaign.results.as_ref());
    let is_pause = matches!(change, Change::PauseCampaign { .. }) || change.amounts().is_none();
    match campaign.present {
        Present::Removed => return Err(Inadmissible::NotServing),
        // A campaign is built, and a stalled one is repaired, while it does not serve.
        _ if effect == Effect::None => return Ok(()),
        Present::Stalled | Present::Paused if !is_pause => return Err(Inadmissible::NotServing),
        _ => {}
    }
    let Some(results) = &campaign.results else {
        return Ok(());
    };
    if results.is_over_plan && matches!(change, Change::SetBudget(_)) {
        return if effect == Effect::Less {
            Ok(())
        } else {
            Err(Inadmissible::OverPlan)
        };
    }
    match effect {
        Effect::More | Effect::Less => match direction(effect, results) {
            Err(Inadmissible::NotFailing) if is_harmless_target(change, results) => Ok(()),
            verdict => verdict,
        },
        _ if !is_pause && !results.recency.speaks_of_today() => {
            Err(Inadmissible::NotCurrent(results.recency))
        }
        _ => Ok(()),
    }
}

/// A stricter bid target takes little spend from a campaign that meets it already, and only what the owner does not
/// want if it is the run's own target.
fn is_harmless_target(change: &Change, results: &Results) -> bool {
    let amount = change
        .amounts()
        .and_then(|(_, Amount(amount))| f64::try_from(amount).ok());
    let target = match change {
        Change::SetTargetCpa(_) => amount.map(Target::Cpa),
        Change::SetTargetRoas(_) => amount.map(Target::Roas),
        _ => None,
    };
    if target.is_some_and(|target| results.goal.target == Some((target, Origin::Run))) {
        return true;
    }
    let metrics = results.verdict.map(|verdict| verdict.tally.metrics);
    target
        .zip(metrics)
        .is_some_and(|(target, metrics)| target.earned(metrics) >= metrics.cost)
}

fn direction(effect: Effect, results: &Results) -> Result<(), Inadmissible> {
    if results.trust != Trust::Trusted {
        return Err(Inadmissible::Untrusted(results.trust));
    }
    if !results.is_whole {
        return Err(Inadmissible::PartialSpend);
    }
    if !results.recency.speaks_of_today() {
        return Err(Inadmissible::NotCurrent(results.recency));
    }
    if let Some(doubt) = results.doubt {
        return Err(Inadmissible::Doubted(doubt));
    }
    match (results.verdict.map(|verdict| verdict.standing), effect) {
        (None, _) if results.goal.measure == Measure::Reach => Err(Inadmissible::ForReach),
        (None, _) => Err(Inadmissible::NoTarget),
        (Some(standing), Effect::More) if standing < Standing::Meets => {
            Err(Inadmissible::NotEarned)
        }
        (Some(standing), Effect::Less) if standing > Standing::Trails => {
            Err(Inadmissible::NotFailing)
        }
        _ => Ok(()),
    }
}

/// The account's own amount counts for more than what the change says it is. An amount that is unknown may be rising.
fn effect(change: &Change, results: Option<&Results>) -> Effect {
    let number = |Amount(amount)| f64::try_from(amount).ok();
    let (stated, amount) = change.amounts().map_or((None, None), |(before, amount)| {
        (before.and_then(number), number(amount))
    });
    let bid_target = results.and_then(|results| results.goal.bid_target);
    // A target of 0 is no target, which is the loosest of all.
    let tightens =
        |is_tighter: fn(f64, f64) -> bool, own: Option<f64>| match (own.or(stated), amount) {
            (_, Some(0.0) | None) => false,
            (Some(0.0) | None, _) => true,
            (Some(before), Some(amount)) => is_tighter(amount, before),
        };
    let spends_less = match (change, bid_target) {
        (Change::SetBudget(_), _) => amount < results.and_then(|it| it.budget).or(stated),
        (Change::SetTargetCpa(_), Some(Target::Cpa(own))) => {
            tightens(|new, old| new < old, Some(own))
        }
        (Change::SetTargetCpa(_), _) => tightens(|new, old| new < old, None),
        (Change::SetTargetRoas(_), Some(Target::Roas(own))) => {
            tightens(|new, old| new > old, Some(own))
        }
        (Change::SetTargetRoas(_), _) => tightens(|new, old| new > old, None),
        (Change::PauseCampaign { .. }, _) => true,
        (Change::SetBid(_), _) if amount >= stated => return Effect::MoreOnPart,
        _ if part_kind(change).is_some() => return Effect::LessOnPart,
        _ => return Effect::None,
    };
    if spends_less {
        Effect::Less
    } else {
        Effect::More
    }
}

/// The kind of table that holds the part of a campaign which a change stops or bids for.
fn part_kind(change: &Change) -> Option<Kind> {
    match change {
        Change::PauseKeyword(_) => Some(Kind::Keywords),
        Change::SetBid(bid) if bid.text.is_some() => Some(Kind::Keywords),
        Change::SetBid(_) | Change::PauseAdGroup { .. } => Some(Kind::AdGroups),
        Change::ExcludeProduct(_) => Some(Kind::Products),
        Change::PauseAssetGroup { .. } => Some(Kind::AssetGroups),
        _ => None,
    }
}
