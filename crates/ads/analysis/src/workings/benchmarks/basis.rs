//! Which totals, or which target, a campaign's benchmark was taken from.

use super::Standard;
use crate::benchmark::{PRIOR_CONVERSIONS, Target};
use crate::data::{Account, Metrics, Row};
use crate::profile::{Campaign, Measure, Origin, Trust};
use crate::workings::agree;
use dudufu_ads_model::table::col;

/// What the rows of one campaign are held to.
#[derive(Clone, Copy)]
pub struct Held {
    pub target: Target,
    /// What one typical conversion may cost.
    pub conversion_cost: f64,
    /// The totals of its rows that are compared.
    pub own: Metrics,
    /// The same of all the campaigns that are like it.
    pub family: Metrics,
}

/// Where a benchmark, or the size of a typical order, comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basis {
    Own,
    /// Its own average, drawn toward that of its family.
    Drawn,
    Family,
    /// The target of its bid strategy.
    Bidding,
    /// A number that no rows give, by its bits.
    Given(u64),
}

/// The formulas of a benchmark. Campaigns with the same recipe share them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub by_value: bool,
    pub target: Basis,
    /// It is `None` for leads, where no figure needs it, and where no order has been seen.
    pub order: Option<Basis>,
    /// The [`family_id`] of the campaigns that are like it, if the formulas use them.
    pub family: Option<u64>,
}

/// Tells apart the families of one report, by their totals.
pub fn family_id(family: Metrics) -> u64 {
    family.cost.to_bits() ^ family.conversions.to_bits().rotate_left(32)
}

/// Whether a campaign is among those whose sales say what a typical order and return are.
pub fn sets_the_usual_sale(campaign: &Campaign) -> bool {
    campaign.sells
        && campaign.results.trust == Trust::Trusted
        && campaign.results.goal.measure != Measure::Reach
}

/// The row that holds a campaign's bid target.
pub fn bid_target<'a>(account: &Account<'a>, campaign: &str) -> Option<Row<'a>> {
    account.campaigns().get(campaign)?.bid_target_row
}

pub fn bid_column(by_value: bool) -> &'static str {
    if by_value {
        col::TARGET_ROAS
    } else {
        col::TARGET_CPA
    }
}

impl Held {
    /// `sales` has the totals of the campaigns that set the usual sale.
    pub fn new(account: &Account, standard: &Standard, name: &str, sales: Metrics) -> Option<Self> {
        if let Some(peers) = &standard.peers {
            let yardstick = peers.of(name)?;
            let (target, conversion_cost) = match (standard.is_average, yardstick.average) {
                (true, average @ (Target::Cpa(cost) | Target::Roas(cost))) => (average, cost),
                (false, _) => (
                    yardstick.benchmark.target,
                    yardstick.benchmark.conversion_cost,
                ),
            };
            return Some(Self {
                target,
                conversion_cost,
                own: yardstick.own,
                family: yardstick.family,
            });
        }
        let campaign = account.campaigns().get(name)?;
        let verdict = campaign.results.verdict;
        let target = verdict.map(|it| it.target);
        let target = target.or(campaign.results.goal.target())?;
        Some(Self {
            target,
            conversion_cost: match target {
                Target::Cpa(cpa) => cpa,
                Target::Roas(_) => {
                    verdict.map_or(f64::NAN, |it| it.tally.metrics.cost / it.tally.due)
                }
            },
            own: campaign.rows.metrics,
            family: sales,
        })
    }

    /// Finds the totals that give its target. With `needs_order`, it also finds those that give its typical order.
    pub fn recipe(
        &self,
        account: &Account,
        standard: &Standard,
        name: &str,
        needs_order: bool,
    ) -> Recipe {
        let (Target::Cpa(number) | Target::Roas(number)) = self.target;
        let by_value = self.target.is_return();
        let goal = account.campaigns().get(name).map(|it| it.results.goal);
        let origin = goal
            .and_then(|goal| goal.target)
            .filter(|&(target, _)| target == self.target && !standard.is_average);
        let target = match origin {
            Some((_, Origin::Bidding)) if bid_target(account, name).is_some() => {
                Some(Basis::Bidding)
            }
            Some(_) => None,
            None => self.average_that_is(number),
        };
        let target = target.unwrap_or(Basis::Given(number.to_bits()));
        let order = match by_value && needs_order {
            true => self.order_that_is(self.conversion_cost * number),
            false => None,
        };
        let uses_family = |basis| matches!(basis, Basis::Drawn | Basis::Family);
        Recipe {
            by_value,
            target,
            order,
            family: (uses_family(target) || order.is_some_and(uses_family))
                .then(|| family_id(self.family)),
        }
    }

    fn average_that_is(&self, number: f64) -> Option<Basis> {
        let Self { own, family, .. } = *self;
        let prior = family * (PRIOR_CONVERSIONS / family.conversions.max(PRIOR_CONVERSIONS));
        let average = |totals: Metrics| match self.target {
            Target::Cpa(_) => totals.cost / totals.conversions,
            Target::Roas(_) => totals.value / totals.cost,
        };
        first_equal(
            number,
            [
                (Basis::Own, average(own)),
                (Basis::Family, average(family)),
                (Basis::Drawn, average([own, prior].into_iter().sum())),
            ],
        )
    }

    fn order_that_is(&self, number: f64) -> Option<Basis> {
        let Self { own, family, .. } = *self;
        let usual = family.value / family.conversions;
        let drawn = (own.value + PRIOR_CONVERSIONS * usual) / (own.conversions + PRIOR_CONVERSIONS);
        first_equal(
            number,
            [
                (Basis::Own, own.value / own.conversions),
                (Basis::Family, usual),
                (Basis::Drawn, drawn),
            ],
        )
    }
}

fn first_equal(number: f64, candidates: [(Basis, f64); 3]) -> Option<Basis> {
    let mut candidates = candidates.into_iter();
    let (basis, _) = candidates.find(|&(_, candidate)| agree(candidate, number))?;
    Some(basis)
}
