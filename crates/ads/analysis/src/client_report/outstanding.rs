//! The campaigns that differ by more than chance from their target, from their past, or from the other campaigns.

use dudufu_evidence::Message;
use itertools::Itertools;

use super::occasion::{Goal, Occasion};
use super::results::{meets, with_target};
use super::spend::{Scope, Sums};
use super::writer::{Values, Writer};
use crate::benchmark::{ORDER_DISPERSION, Target};
use crate::checks::top;
use crate::data::Metrics;
use crate::profile::{CHANCE, Campaign, CampaignType, Measure, Origin, Trust};
use crate::stats;

const CAMPAIGN_STEPS: usize = 3;

/// Without a target, a campaign stands out when the same cost brings this many times more or less than in its peers.
const APART: f64 = 1.5;

/// A campaign with less than this share of the cost is not worth a client's time.
const LEAST_SHARE: f64 = 0.03;

/// How a campaign stands out.
#[derive(Clone, Copy)]
enum Standing {
    Misses(Target),
    Worsened,
    Lags,
    Leads,
    Beats(Target),
}

/// A campaign that calls for a step.
pub struct Outstanding<'a> {
    pub name: &'a str,
    goal: Goal,
    standing: Standing,
    /// The other campaigns that are judged by the same measure.
    peers: Vec<&'a str>,
}

impl Outstanding<'_> {
    pub fn is_good(&self) -> bool {
        matches!(self.standing, Standing::Beats(_) | Standing::Leads)
    }
}

/// The costliest first. Only the days whose conversions are in are tested.
pub fn outstanding<'a>(occasion: &Occasion<'_, 'a>, may_grow: bool) -> Vec<Outstanding<'a>> {
    let Some(settled) = occasion.settled_part() else {
        return Vec::new();
    };
    let campaigns = settled.campaigns();
    let before = occasion.before.as_ref().map(|it| it.coverage.campaigns());
    let level = CHANCE / campaigns.len() as f64;
    let total = settled.tested();
    let judged = campaigns.iter().filter_map(|(&name, &metrics)| {
        let campaign = occasion.account.campaigns().get(name)?;
        let is_named = !name.is_empty() && !occasion.spend.unvalued.contains(&name);
        Some((campaign, goal_of(campaign).filter(|_| is_named)?, metrics))
    });
    let judged = judged.collect_vec();
    let judge = |&(campaign, goal, metrics): &(&Campaign<'a>, Goal, Metrics)| {
        if !campaign.present.serves() {
            return None;
        }
        let peers = judged.iter().filter(|(other, other_goal, own)| {
            // One that has ended, or that brought nothing, would make any other look good.
            let is_standard = other.present.serves() && own.converts() && is_comparable(other);
            other.name != campaign.name && *other_goal == goal && is_standard
        });
        let rest: Metrics = peers.clone().map(|(.., metrics)| *metrics).sum();
        let is_apart =
            is_comparable(campaign) && rest.converts() && goal.p_differ(rest, metrics) < level;
        let standing = match (owners_target(campaign), goal.gain(rest, metrics)) {
            (Some(target), _) => against(target, metrics, total, level),
            _ if metrics.cost < LEAST_SHARE * total.cost => None,
            (_, gain) if is_apart && gain * APART < 1.0 => Some(Standing::Lags),
            (_, gain) if is_apart && gain > APART => Some(Standing::Leads),
            _ => None,
        };
        let earlier = before
            .as_ref()
            .and_then(|it| it.get(campaign.name).copied());
        let has_worsened = earlier
            .is_some_and(|it| goal.is_worse(it, metrics) && goal.p_differ(it, metrics) < level);
        let standing = match standing {
            Some(Standing::Misses(_)) => standing?,
            _ if has_worsened => Standing::Worsened,
            standing => standing?,
        };
        let found = Outstanding {
            name: campaign.name,
            goal,
            standing,
            peers: peers.map(|(other, ..)| other.name).collect(),
        };
        (may_grow || !found.is_good()).then_some((metrics.cost, found))
    };
    let found = top(
        judged.iter().filter_map(judge),
        CAMPAIGN_STEPS,
        |(cost, _)| *cost,
    );
    found.into_iter().map(|(_, campaign)| campaign).collect()
}

/// A bid strategy's target is a lever, and not what the client needs.
pub fn owners_target(campaign: &Campaign) -> Option<Target> {
    let (target, origin) = campaign.results.goal.target?;
    (origin != Origin::Bidding).then_some(target)
}

/// What a campaign is judged by, if its conversions can be believed and are its purpose.
fn goal_of(campaign: &Campaign) -> Option<Goal> {
    match campaign.results.goal.measure {
        _ if campaign.results.trust != Trust::Trusted => None,
        Measure::Conversions => Some(Goal::Leads),
        Measure::Value => Some(Goal::Sales),
        Measure::Reach => None,
    }
}

/// An install is not an enquiry, and a campaign in doubt is nobody's peer.
fn is_comparable(campaign: &Campaign) -> bool {
    campaign.results.doubt.is_none() && campaign.setup.campaign_type != CampaignType::App
}

/// Whether the totals miss or beat a target, with a chance below `level`. `all` shows the size of an order.
fn against(target: Target, metrics: Metrics, all: Metrics, level: f64) -> Option<Standing> {
    let (seen, due) = match target {
        Target::Cpa(cpa) => (metrics.conversions, metrics.cost / cpa),
        Target::Roas(roas) => {
            let size = ORDER_DISPERSION * metrics.order_value().or(all.order_value())?;
            (metrics.value / size, metrics.cost * roas / size)
        }
    };
    if stats::p_fewer(seen, due) < level {
        return Some(Standing::Misses(target));
    }
    (stats::p_more(seen, due) < level).then_some(Standing::Beats(target))
}

/// Words a campaign's step with the whole period's figures, unless those no longer bear it out.
pub fn campaign_step(
    writer: &mut Writer,
    occasion: &Occasion,
    campaign: &Outstanding,
) -> Result<bool, Message> {
    let scope = Scope::One(campaign.name);
    let now = occasion.now.coverage.sums(scope)?;
    let rest = occasion.now.coverage.sums(Scope::Named(&campaign.peers))?;
    let before = occasion.before.as_ref().map(|it| it.coverage.sums(scope));
    let before = before.transpose()?.unwrap_or_default();
    let mut values = Values::default()
        .sums("", &now)
        .sums("before_", &before)
        .sums("rest_", &rest)
        .fact("campaign", campaign.name);
    let (_, ratio) = campaign.goal.measures();
    let is_worse_than = |other: &Sums| match campaign.goal {
        Goal::Sales => now.get(ratio) < other.get(ratio),
        _ => now.get(ratio) > other.get(ratio),
    };
    if let Standing::Misses(target) | Standing::Beats(target) = campaign.standing {
        values = with_target(values, target);
    }
    let word = match campaign.standing {
        _ if now.get("conversions") == Some(0.0) => return Ok(writer.step("next_barren", &values)),
        Standing::Misses(target) if !meets(target, &now) => "target",
        Standing::Beats(target) if meets(target, &now) => "room",
        Standing::Worsened if is_worse_than(&before) => "worsened",
        Standing::Lags if is_worse_than(&rest) => "lags",
        Standing::Leads if !is_worse_than(&rest) => "leads",
        _ => return Ok(false),
    };
    Ok(writer.step(&format!("next_{ratio}_{word}"), &values))
}
