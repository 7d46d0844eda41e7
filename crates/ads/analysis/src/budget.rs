//! A campaign's daily budget, and the steps by which the audit moves it.

use dudufu_evidence::{Aggregate, Decimal};
use hashbrown::HashMap;
use itertools::Itertools;
use rust_decimal::RoundingStrategy;

use crate::data::{Account, Entity, Row};
use crate::finding::{Finding, Place};
use crate::profile::{Campaign, Standing};
use crate::vocabulary::VOCABULARY;
use crate::workings::{Behind, How, stepped};
use dudufu_ads_model::change::{Amount, CampaignAmount, Change};
use dudufu_ads_model::table::{Kind, col};

/// The usual step of a budget, bid or target, as a percentage. A larger one sets automatic bidding back.
pub const MAX_STEP: i64 = 20;

/// A budget holds its campaign back when it loses more than this percentage of the searches.
pub const STARVED: f64 = 10.0;

/// Where no report says what is lost, a campaign is held back when it spends this share of its budget.
const SPENT_UP: f64 = 0.95;

/// A campaign that averages less than this share of its budget ran for part of the period, or on another budget.
const LEAST_USE_TO_RAISE: f64 = 0.7;
const LEAST_USE_TO_CUT: f64 = 0.2;

/// The decimal places in which the account's currency is billed.
fn places(account: &Account) -> u32 {
    let is_whole = matches!(
        account.currency,
        "JPY" | "KRW" | "VND" | "CLP" | "TWD" | "HUF" | "IDR" | "COP"
    );
    if is_whole { 0 } else { 2 }
}

/// `amount` changed by `percent`, rounded toward where it was, in units that the currency can bill.
pub fn step(account: &Account, amount: Decimal, percent: i64) -> Decimal {
    step_in(places(account), amount, percent)
}

/// The same for a currency that is billed in so many decimal places.
pub fn step_in(places: u32, amount: Decimal, percent: i64) -> Decimal {
    let change = amount.saturating_mul(Decimal::new(percent, 2));
    amount.saturating_add(change.round_dp_with_strategy(places, RoundingStrategy::ToZero))
}

/// A computed amount as a person would type it: whole units, unless it is small.
pub fn rounded(account: &Account, amount: f64) -> Option<Decimal> {
    let places = if amount >= 20.0 { 0 } else { places(account) };
    let amount = Decimal::try_from(amount)
        .ok()?
        .round_dp_with_strategy(places, RoundingStrategy::ToZero);
    (amount > Decimal::ZERO).then_some(amount)
}

pub fn float(amount: Decimal) -> f64 {
    f64::try_from(amount).unwrap_or(f64::NAN)
}

/// A campaign that serves, with its settings if the Campaigns report has them.
#[derive(Clone, Copy)]
pub struct Budgeted<'e, 'a> {
    pub campaign: &'e Campaign<'a>,
    pub settings: Option<&'e Entity<'a>>,
}

/// A new daily budget for one campaign.
#[derive(Clone, Copy)]
pub struct Move<'e, 'a> {
    pub campaign: &'e Campaign<'a>,
    /// The row that holds its present budget.
    pub row: Option<Row<'a>>,
    pub before: Decimal,
    pub after: Decimal,
}

impl<'e, 'a> Budgeted<'e, 'a> {
    /// The named campaigns that serve, the costliest first.
    pub fn all(account: &'e Account<'a>) -> Vec<Self> {
        let described = account.entities(Kind::Campaigns).unwrap_or_default().iter();
        let described: HashMap<&str, &Entity> = described.map(|it| (it.campaign(), it)).collect();
        let named = account
            .campaigns()
            .serving()
            .filter(|campaign| !campaign.name.is_empty());
        named
            .map(|campaign| Self {
                campaign,
                settings: described.get(campaign.name).copied(),
            })
            .collect()
    }

    /// Its daily budget, unless that is shared and so cannot be changed for it alone.
    pub fn amount(self) -> Option<Decimal> {
        let settings = self.settings?;
        let is_own = settings.text(col::BUDGET_NAME).is_empty()
            && matches!(settings.text(col::BUDGET_TYPE), "" | "daily");
        settings
            .decimal(col::BUDGET)
            .filter(|amount| is_own && *amount > Decimal::ZERO)
    }

    /// The row that holds its budget.
    pub fn row(self) -> Option<Row<'a>> {
        self.settings?.row_with(col::BUDGET)
    }

    /// The percentage of its searches that it misses for lack of budget.
    pub fn lost(self) -> Option<f64> {
        self.settings?.percent(col::LOST_TO_BUDGET)
    }

    /// The share of its budget that it has lately spent.
    fn used(self) -> Option<f64> {
        Some(self.campaign.daily_spend? / float(self.amount()?))
    }

    /// Whether it would spend more if it had more.
    pub fn is_starved(self) -> bool {
        let said = |column| self.settings.map_or("", |it| it.text(column));
        let says_so = [col::SERVING, col::SERVING_REASONS]
            .into_iter()
            .flat_map(|column| said(column).split(';'))
            .any(|reason| VOCABULARY.says_budget_limits(reason));
        let mut reasons = said(col::SERVING_REASONS).split(';').map(str::trim);
        // Google would name the budget, if that held it back.
        let says_otherwise =
            said(col::SERVING) == "eligible" || reasons.any(|it| !matches!(it, "" | "unknown"));
        let is_held_back = match self.lost() {
            Some(lost) => lost > STARVED,
            None => says_so || (!says_otherwise && self.used() >= Some(SPENT_UP)),
        };
        is_held_back && self.used().is_none_or(|used| used >= LEAST_USE_TO_RAISE)
    }

    /// Whether it beats its goal and would spend more.
    pub fn deserves_more(self) -> bool {
        self.campaign.standing() == Some(Standing::Beats) && self.is_starved()
    }

    pub fn deserves_less(self) -> bool {
        self.campaign.standing() == Some(Standing::Misses)
    }

    pub fn raise(self, account: &Account) -> Option<Move<'e, 'a>> {
        self.move_to(account, step(account, self.amount()?, MAX_STEP))
    }

    /// A cut that lowers the spend by a step. Where its latest days show that a budget is not used up, it has to come
    /// down further to do that.
    pub fn cut(self, account: &Account) -> Option<Move<'e, 'a>> {
        let amount = match (self.used(), self.campaign.daily_spend) {
            _ if self.is_starved() => step(account, self.amount()?, -MAX_STEP),
            (Some(..LEAST_USE_TO_CUT), _) => return None,
            (Some(..0.85), Some(spend)) if self.campaign.has_days => {
                rounded(account, spend * (1.0 - MAX_STEP as f64 / 100.0))?
            }
            _ => step(account, self.amount()?, -MAX_STEP),
        };
        self.move_to(account, amount)
    }

    /// Whether the owner has declined a cut, or has just made one.
    pub fn is_cut_settled(self, account: &Account) -> bool {
        self.amount().is_some_and(|before| {
            let cut = Move {
                campaign: self.campaign,
                row: self.row(),
                before,
                after: step(account, before, -MAX_STEP),
            };
            account.brief.recalled.is_settled(&cut.change(account))
        })
    }

    /// It is `None` if the change is inadmissible, or the owner has declined or just made it.
    pub fn move_to(self, account: &Account, after: Decimal) -> Option<Move<'e, 'a>> {
        let planned = Move {
            campaign: self.campaign,
            row: self.row(),
            before: self.amount()?,
            after,
        };
        let change = planned.change(account);
        let is_open =
            account.admits(&change).is_ok() && !account.brief.recalled.is_settled(&change);
        (is_open && after != planned.before).then_some(planned)
    }
}

impl<'a> Move<'_, 'a> {
    pub fn size(self) -> Decimal {
        (self.after - self.before).abs()
    }

    pub fn change(self, account: &Account) -> Change {
        Change::SetBudget(CampaignAmount {
            campaign: self.campaign.name.to_owned(),
            amount: Amount(self.after),
            before: Some(Amount(self.before)),
            currency: account.currency_code(),
        })
    }

    /// The move as a row of a table, with its change.
    pub fn row(self, account: &Account, place: Place) -> Finding<'a> {
        amounts(Finding::new(place), &[self])
            .name("campaign", self.campaign.name)
            .rows(&self.campaign.rows)
            .stake(self.campaign.rows.metrics.cost)
            .cell("Campaign", "广告系列", "{campaign}")
            .metric_cells()
            .cell("Daily budget", "每日预算", "{budget} → {proposed}")
            .changes([self.change(account)])
    }
}

/// Gives `{examples}`, and the sums of the moves' budgets as `{budget}` and `{proposed}`.
pub fn summed<'a>(finding: Finding<'a>, moves: &[Move<'_, 'a>]) -> Finding<'a> {
    amounts(finding, moves).names("examples", moves.iter().map(|it| it.campaign.name))
}

fn amounts<'a>(finding: Finding<'a>, moves: &[Move<'_, 'a>]) -> Finding<'a> {
    let rows: Behind = moves.iter().filter_map(|it| it.row).collect();
    let finding = finding
        .money("budget", float(moves.iter().map(|it| it.before).sum()))
        .cells("budget", rows, col::BUDGET, Aggregate::Sum)
        .money("proposed", float(moves.iter().map(|it| it.after).sum()));
    let mut steps = moves
        .iter()
        .map(|it| stepped("budget", it.before, it.after));
    match steps.all_equal_value() {
        Ok(Some(step)) if moves.len() == 1 => finding.formula("proposed", step),
        Ok(Some(step)) => finding.worked("proposed", How::ForEach(col::CAMPAIGN, step)),
        _ => finding,
    }
}
