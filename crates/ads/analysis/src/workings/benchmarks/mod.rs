//! A finding's benchmark as a formula over its peers' rows, and the statistics that are taken against it.
//!
//! Each campaign has a benchmark of its own. Campaigns whose benchmarks follow one [`Recipe`] share one formula, which
//! is worked out for each of them, so a finding about five hundred campaigns needs no more figures than one about two.

mod basis;
mod rows;
mod statistics;

use dudufu_evidence::Aggregate;
use hashbrown::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;

use self::basis::{Basis, Held, Recipe, bid_column, bid_target};
use self::rows::Campaigns;
pub use self::rows::PeerRows;
use super::{Behind, How, agree};
use crate::benchmark::{PRIOR_CONVERSIONS, Tally, Target};
use crate::compare::Comparison;
use crate::data::{Account, Metrics, Peers, Row};
use crate::finding::{Finding, TARGET, TARGET_RETURN, Unit, Value};
use dudufu_ads_model::table::col;

/// What a finding's benchmark stands for.
#[derive(Clone, Default)]
pub struct Standard<'a> {
    /// Without them, whole campaigns are held to their goals.
    pub peers: Option<Peers<'a>>,
    /// Whether it is the peers' plain average, whatever their targets.
    pub is_average: bool,
    /// The result of the test against it, and the family of that test.
    pub test: Option<(Tally, Comparison)>,
    /// What `{yardstick}` stands for, in English and in Chinese.
    pub wording: Option<(&'static str, &'static str)>,
}

/// A finding's rows in the campaigns that share a recipe.
struct Share<'a> {
    recipe: Recipe,
    /// Each campaign, with what it is held to and the totals of the finding's rows in it.
    campaigns: Vec<(&'a str, Held, Metrics)>,
    /// What its figures' names end with. It is empty if the finding has only this share.
    number: String,
    /// What stands for the benchmark in formulas: a cost per conversion, or a return as a ratio.
    benchmark: String,
}

impl Share<'_> {
    /// The prefix of its rows.
    fn rows(&self) -> String {
        match self.number.as_str() {
            "" => String::new(),
            number => format!("part{number}_"),
        }
    }

    /// Whether a figure of this basis is the same for all its campaigns.
    fn shares(&self, basis: Basis) -> bool {
        self.campaigns.len() == 1 || matches!(basis, Basis::Family | Basis::Given(_))
    }

    /// A formula over its rows, which is worked out for each campaign if they differ.
    fn sum<'a>(&self, formula: String) -> How<'a> {
        let Recipe { target, order, .. } = self.recipe;
        if self.shares(target) && order.is_none_or(|order| self.shares(order)) {
            How::Formula(formula)
        } else {
            How::ForEach(col::CAMPAIGN, formula)
        }
    }

    fn total(&self, of: impl Fn(&Held, Metrics) -> f64) -> f64 {
        let campaigns = self.campaigns.iter();
        campaigns.map(|(_, held, metrics)| of(held, *metrics)).sum()
    }
}

/// Adds the workings of a finding's benchmark. If the campaigns' benchmarks do not give its number, it stays stated.
pub fn work_out<'a>(
    account: &Account<'a>,
    peer_rows: &mut PeerRows<'a>,
    finding: Finding<'a>,
) -> Finding<'a> {
    let target = match [TARGET, TARGET_RETURN].map(|name| finding.values.get(name)) {
        [Some(&Value::Number(cpa, _)), _] => Target::Cpa(cpa),
        [_, Some(&Value::Number(percent, _))] => Target::Roas(percent / 100.0),
        _ => return finding,
    };
    let name = if target.is_return() {
        TARGET_RETURN
    } else {
        TARGET
    };
    let standard = finding.standard.clone();
    let rows = finding.behind.get("").cloned();
    let Some(rows) = rows.filter(|_| !finding.workings.contains_key(name)) else {
        return finding;
    };
    let mut builder = Builder {
        account,
        peer_rows,
        standard: &standard,
    };
    let shares = builder.shares(&rows, standard.test.is_some() || !target.is_return());
    let Some(mut shares) = shares.filter(|shares| pool_to(shares, target)) else {
        return finding;
    };
    let mut finding = finding;
    finding.standard.wording = wording(account, &shares);
    let is_alone = shares.len() == 1;
    for (number, share) in (1..).zip(&mut shares) {
        if !is_alone {
            share.number = number.to_string();
            finding = finding.behind(&share.rows(), rows_of(&rows, share));
        }
        let is_uniform = is_alone && share.shares(share.recipe.target);
        let own_name = match share.recipe.by_value {
            _ if is_uniform => name.to_owned(),
            true => format!("usual_return{}", share.number),
            false => format!("usual_cost{}", share.number),
        };
        finding = builder.benchmark(finding, share, &own_name);
    }
    let finding = statistics::pool(finding, &shares, name);
    match standard.test {
        Some((tally, comparison)) => statistics::test(finding, &shares, tally, comparison),
        None => finding,
    }
}

/// Says what a benchmark is, if it is the same kind of thing in all the campaigns. Readers would else take the
/// different numbers of one report for one.
fn wording(account: &Account, shares: &[Share]) -> Option<(&'static str, &'static str)> {
    let names = shares
        .iter()
        .flat_map(|share| &share.campaigns)
        .map(|it| it.0);
    let is_one = names.clone().count() == 1;
    let has_target = |name| {
        account
            .campaigns()
            .get(name)
            .is_some_and(|it| it.results.goal.target.is_some())
    };
    let have_targets = names.clone().all(has_target);
    let words = shares.iter().map(|share| match share.recipe.target {
        Basis::Own | Basis::Drawn if is_one => Some((
            "the campaign's usual {benchmark}",
            "该广告系列通常为{benchmark}",
        )),
        Basis::Own | Basis::Drawn => Some((
            "the same campaigns' usual {benchmark}",
            "相同广告系列通常为{benchmark}",
        )),
        Basis::Family => Some((
            "{benchmark} across similar campaigns",
            "同类广告系列为{benchmark}",
        )),
        Basis::Bidding => Some(("a bid target of {benchmark}", "出价目标为{benchmark}")),
        Basis::Given(_) => have_targets.then_some(("a target of {benchmark}", "目标为{benchmark}")),
    });
    words.dedup().exactly_one().ok()?
}

/// Whether the shares' benchmarks, each weighted by its spend, come to this one.
fn pool_to(shares: &[Share], target: Target) -> bool {
    let total = |of: &dyn Fn(&Held, Metrics) -> f64| -> f64 {
        shares.iter().map(|share| share.total(of)).sum()
    };
    match target {
        Target::Cpa(cpa) => {
            let due = total(&|held, rows| rows.cost / held.conversion_cost);
            shares.iter().all(statistics::has_conversion_cost)
                && agree(total(&|_, rows| rows.cost) / due, cpa)
        }
        Target::Roas(roas) => {
            let weighted = |weight: fn(f64) -> f64| {
                total(&|held, rows| match held.target {
                    Target::Roas(roas) => rows.cost * weight(roas),
                    Target::Cpa(_) => 0.0,
                })
            };
            agree(weighted(|roas| roas) / weighted(|_| 1.0), roas)
        }
    }
}

fn rows_of<'a>(rows: &Behind<'a>, share: &Share) -> Behind<'a> {
    let names: hashbrown::HashSet<&str> = share.campaigns.iter().map(|it| it.0).collect();
    let is_in = |row: &Row| names.contains(row.campaign());
    Behind {
        reason: rows.reason,
        ..rows.rows().filter(is_in).collect()
    }
}

/// Writes the formulas of one finding's benchmarks.
struct Builder<'b, 'a> {
    account: &'b Account<'a>,
    peer_rows: &'b mut PeerRows<'a>,
    standard: &'b Standard<'a>,
}

impl<'a> Builder<'_, 'a> {
    fn rows(&mut self, campaigns: Campaigns<'a>) -> Behind<'a> {
        let peers = self.standard.peers.as_ref();
        self.peer_rows.get(self.account, peers, campaigns)
    }

    /// `None` if a campaign of the rows is held to nothing.
    fn shares(&mut self, rows: &Behind<'a>, needs_order: bool) -> Option<Vec<Share<'a>>> {
        let mut totals = HashMap::<&str, Metrics>::new();
        for row in rows.rows() {
            *totals.entry(row.campaign()).or_default() += row.metrics();
        }
        let sales = match self.standard.peers {
            Some(_) => Metrics::default(),
            None => self.rows(Campaigns::Family(0)).metrics,
        };
        let mut recipes = IndexMap::<Recipe, Vec<_>>::new();
        for (name, metrics) in totals.into_iter().sorted_by_key(|(name, _)| *name) {
            let held = Held::new(self.account, self.standard, name, sales)?;
            let recipe = held.recipe(self.account, self.standard, name, needs_order);
            let campaigns = recipes.entry(recipe).or_default();
            campaigns.push((name, held, metrics));
        }
        let share = |(recipe, campaigns)| Share {
            recipe,
            campaigns,
            number: String::new(),
            benchmark: String::new(),
        };
        Some(recipes.into_iter().map(share).collect())
    }

    /// Defines a share's benchmark under this name, and the size of its typical order.
    fn benchmark(
        &mut self,
        finding: Finding<'a>,
        share: &mut Share<'a>,
        name: &str,
    ) -> Finding<'a> {
        let Recipe {
            by_value,
            target,
            order,
            family,
        } = share.recipe;
        let number = &share.number;
        let (own, like) = (format!("peers{number}_"), format!("similar{number}_"));
        let mut finding = finding;
        let uses_own = |basis| matches!(basis, Basis::Own | Basis::Drawn);
        if uses_own(target) || order.is_some_and(uses_own) {
            let campaigns = match share.campaigns.as_slice() {
                &[(name, ..)] => Campaigns::One(name),
                _ => Campaigns::All,
            };
            finding = finding.behind(&own, self.rows(campaigns));
        }
        if let Some(id) = family {
            finding = finding.behind(&like, self.rows(Campaigns::Family(id)).pooled());
        }
        let (unit, above, below, scale) = match by_value {
            true => (Unit::Percent, "value", "cost", " * 100"),
            false => (Unit::Money, "cost", "conversions", ""),
        };
        let prior = PRIOR_CONVERSIONS;
        let weight = format!("weight{number}");
        let average = |formula: String| How::Formula(formula + scale);
        finding = match target {
            Basis::Own => finding.step(name, unit, average(format!("{own}{above} / {own}{below}"))),
            Basis::Family => finding.step(
                name,
                unit,
                average(format!("{like}{above} / {like}{below}")),
            ),
            Basis::Drawn => {
                let drawn = |word| format!("({own}{word} + {weight} * {like}{word})");
                let share = format!("{prior} / max({like}conversions, {prior})");
                let formula = format!("{} / {}", drawn(above), drawn(below));
                finding
                    .step(&weight, Unit::Ratio, How::Formula(share))
                    .step(name, unit, average(formula))
            }
            Basis::Bidding => {
                let names = share.campaigns.iter().map(|it| it.0);
                let rows = names.filter_map(|name| bid_target(self.account, name));
                let of = match share.campaigns.len() {
                    1 => Aggregate::Value,
                    _ => Aggregate::Max,
                };
                let cells = How::Cells(rows.collect(), Some(bid_column(by_value)), of);
                finding.step(name, unit, cells)
            }
            Basis::Given(bits) => {
                let given = f64::from_bits(bits) * if by_value { 100.0 } else { 1.0 };
                finding.value(name, Value::Number(given, unit))
            }
        };
        let order = order.map(|order| match order {
            Basis::Own => format!("{own}value / {own}conversions"),
            Basis::Drawn => format!(
                "({own}value + {prior} * {like}value / {like}conversions) / ({own}conversions + {prior})"
            ),
            _ => format!("{like}value / {like}conversions"),
        });
        if let Some(order) = order {
            finding = finding.step(
                &format!("usual_sale{number}"),
                Unit::Money,
                How::Formula(order),
            );
        }
        share.benchmark = match by_value {
            true => format!("({name} / 100)"),
            false => name.to_owned(),
        };
        finding
    }
}
