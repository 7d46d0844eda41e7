//! The month's spend against its plan.

mod chart;
mod moves;

use dudufu_text::Bilingual;
use itertools::Itertools;

pub use moves::reallocate;

use super::budget::{self, Move};
use super::data::{Account, Entity, Group, Period, Row};
use super::finding::{Finding, Place, Unit};
use super::needs::{Needs, require};
use dudufu_ads_model::table::{Kind, col};

/// Google spends at most this many daily budgets in a month.
const BUDGETS_A_MONTH: f64 = 30.4;

/// How far a month may stray from its plan.
const TOLERANCE: f64 = 0.15;

/// Fewer days than this say little about a month.
const MIN_DAYS: f64 = 5.0;

const PLAN: Needs = Needs(Bilingual::new(
    "a plan (`monthly_budget=AMOUNT` at a pause) or the Campaigns report with its Budget column",
    "月度计划（暂停时输入 `monthly_budget=金额`）或含预算列的广告系列报告",
));

/// A month's spend so far, and what it may spend.
pub struct Pace<'a> {
    rows: Group<'a>,
    /// Those of the campaigns that still run.
    running: Group<'a>,
    /// The rows that hold the daily budgets.
    budgets: Vec<Row<'a>>,
    period: Period,
    plan: f64,
    is_owners_plan: bool,
}

impl<'a> Pace<'a> {
    /// The latest month in the data, which must cover it from its first day.
    pub fn new(account: &Account<'a>) -> Result<Self, Needs> {
        // Search terms and keywords leave out part of the spend.
        let report = account
            .whole_daily()
            .or_else(|needs| account.report(Kind::Campaigns).map_err(|_| needs))?;
        let covered = report.period().ok_or(Needs::DAYS)?;
        let period = Period {
            start: covered.end.first_of_month(),
            end: covered.end,
        };
        require(
            covered.start == period.start
                || (covered.start < period.start && report.has(col::DATE)),
            Needs::DAYS,
        )?;
        let rows: Group = report
            .all
            .iter()
            .filter(|row| row.date().is_none_or(|date| period.includes(date)))
            .collect();
        let owners = match account.brief.campaign {
            Some(_) => None,
            None => account.owners(account.brief.monthly_budget),
        };
        let budgets = daily_budgets(account);
        let daily: f64 = budgets
            .iter()
            .filter_map(|row| row.number(col::BUDGET))
            .sum();
        let allowed = (daily > 0.0).then_some(daily * BUDGETS_A_MONTH);
        let plan = owners.or(allowed).ok_or(PLAN)?;
        Ok(Self {
            running: account.running(rows.iter()),
            budgets,
            rows,
            period,
            plan,
            is_owners_plan: owners.is_some(),
        })
    }

    fn days_gone(&self) -> f64 {
        self.period.days() as f64
    }

    fn days_left(&self) -> f64 {
        f64::from(self.period.end.days_in_month()) - self.days_gone()
    }

    fn projected(&self) -> f64 {
        self.rows.metrics.cost + self.running.metrics.cost * self.days_left() / self.days_gone()
    }

    fn left(&self) -> f64 {
        self.plan - self.rows.metrics.cost
    }

    /// A plan that is spent already needs no forecast.
    fn has_enough_days(&self) -> bool {
        self.days_gone() >= MIN_DAYS || self.left() < 0.0
    }

    pub fn is_off(&self) -> bool {
        self.has_enough_days() && (self.projected() / self.plan - 1.0).abs() > TOLERANCE
    }

    /// Whether the month is heading well past the owner's own plan.
    pub fn is_over_plan(&self) -> bool {
        self.is_owners_plan && self.is_off() && self.projected() > self.plan
    }

    /// The budgets that bring a month which is off the owner's plan back to it.
    fn moves<'e>(&self, account: &'e Account<'a>) -> Vec<Move<'e, 'a>> {
        if !self.is_owners_plan || !self.is_off() || self.days_left() == 0.0 || self.left() <= 0.0 {
            Vec::new()
        } else if self.is_over_plan() {
            moves::slow_down(account, self, self.left() / self.days_left())
        } else {
            moves::speed_up(account, (self.plan - self.projected()) / self.days_left())
        }
    }

    pub fn has_moves(&self, account: &Account<'a>) -> bool {
        !self.moves(account).is_empty()
    }

    /// The month's outlook, and a row for each budget that brings it back to plan.
    pub fn findings(&self, account: &Account<'a>, place: Place) -> Vec<Finding<'a>> {
        let moves = self.moves(account);
        let outlook = self.outlook(place);
        if moves.is_empty() {
            return vec![outlook];
        }
        let outlook = budget::summed(outlook, &moves)
            .sums_up()
            .action(
                "Raise the daily budget of {examples} from {budget} to {proposed} in all: the month is heading for only {projected} of its {plan}, and more is earned there.",
                "将 {examples} 的每日预算合计从 {budget} 提高到 {proposed}：当月预计只花 {projected}，计划为 {plan}，而这些广告系列值得追加。",
            )
            .action_if(
                self.is_over_plan(),
                "Lower the daily budget of {examples} from {budget} to {proposed} in all until the month ends: it is heading for {projected}, against a plan of {plan}.",
                "月底前将 {examples} 的每日预算合计从 {budget} 降至 {proposed}：当月预计花费 {projected}，而计划为 {plan}。",
            );
        let row = |it: &Move<'_, 'a>| {
            it.row(account, Place::Fix)
                .under("Budgets for the rest of the month", "本月剩余时间的预算")
        };
        [outlook].into_iter().chain(moves.iter().map(row)).collect()
    }

    /// Gives `{plan}`.
    fn with_plan(&self, finding: Finding<'a>) -> Finding<'a> {
        let finding = finding.money("plan", self.plan);
        if self.is_owners_plan {
            return finding;
        }
        let budgets = self.budgets.iter().copied().collect();
        finding
            .sum("daily_budgets", Unit::Money, budgets, col::BUDGET)
            .formula("plan", format!("daily_budgets * {BUDGETS_A_MONTH}"))
    }

    /// The month's spend and forecast, without changes.
    pub fn outlook(&self, place: Place) -> Finding<'a> {
        let left = self.left();
        let is_over = self.days_left() == 0.0;
        let (gone, to_go) = (self.days_gone(), self.days_left());
        let spent = self
            .with_plan(Finding::new(place))
            .name("period", self.period)
            .rows(&self.rows)
            .money("daily_now", self.rows.metrics.cost / self.days_gone())
            .money("daily_to_plan", left / self.days_left())
            .formula("daily_now", format!("cost / {gone}"))
            .formula("daily_to_plan", format!("(plan - cost) / {to_go}"))
            .says(
                "In {period} the account spent {cost}, {daily_now} a day.",
                "{period} 共花费 {cost}，日均 {daily_now}。",
            );
        if !self.has_enough_days() {
            return spent.says(
                "That is too few days to forecast the month. To end it at {plan}, spend {daily_to_plan} a day from now on.",
                "天数太少，尚无法预测全月。若要使当月花费为 {plan}，此后应日均花费 {daily_to_plan}。",
            );
        }
        let outlook = match (is_over, self.is_owners_plan) {
            (true, true) => Bilingual::new(
                "That is {of_plan}% of your plan of {plan}.",
                "这是计划 {plan} 的 {of_plan}%。",
            ),
            (true, false) => Bilingual::new(
                "That is {of_plan}% of the {plan} that today's daily budgets allow.",
                "这是现有每日预算所允许的 {plan} 的 {of_plan}%。",
            ),
            (false, true) => Bilingual::new(
                "At this pace the month ends at {projected}, {of_plan}% of your plan of {plan}.",
                "照此进度，当月将花费 {projected}，为计划 {plan} 的 {of_plan}%。",
            ),
            (false, false) => Bilingual::new(
                "At this pace the month ends at {projected}, {of_plan}% of the {plan} that the daily budgets allow.",
                "照此进度，当月将花费 {projected}，为每日预算所允许的 {plan} 的 {of_plan}%。",
            ),
        };
        let weight = match (self.is_owners_plan, self.is_over_plan() && !is_over) {
            (true, true) => 2.0,
            (true, false) => 0.25,
            (false, _) => 0.05,
        };
        let finding = spent
            .money("projected", self.projected())
            .percent("of_plan", 100.0 * self.projected() / self.plan)
            .rows_as("running_", &self.running)
            .formula(
                "projected",
                match self.running.rows.is_empty() {
                    true => "cost".to_owned(),
                    false => format!("cost + running_cost / {gone} * {to_go}"),
                },
            )
            .formula("of_plan", "projected / plan * 100")
            .stake(weight * (self.projected() - self.plan).abs())
            .says(outlook.en, outlook.zh)
            .says_if(
                self.running.metrics.cost < self.rows.metrics.cost && !is_over,
                "That counts on no more spend from what is paused.",
                "其中假定已暂停的部分不再产生花费。",
            )
            .says_if(
                // Daily budgets are limits, and no plan to be met.
                left > 0.0 && !is_over && self.is_owners_plan,
                "Spending {daily_to_plan} a day from now on would meet it.",
                "此后日均花费 {daily_to_plan} 即可正好达到。",
            );
        if !self.is_owners_plan || !self.is_off() {
            return finding;
        }
        if is_over {
            return finding
                .action(
                    "Set next month's budgets to match your plan: this month ended at {cost}, against {plan}.",
                    "请按计划设定下月预算：当月实际花费 {cost}，而计划为 {plan}。",
                )
                .by_hand("The month is over, so the plan changes nothing for it.", "当月已结束，因此计划中没有相应更改。");
        }
        if left <= 0.0 {
            return finding
                .action(
                    "Decide whether to pause until the month ends: {cost} is spent, and the plan was {plan}.",
                    "请决定是否暂停投放至月底：已花费 {cost}，而计划为 {plan}。",
                )
                .by_hand("No budget can bring it back, and stopping the ads is your decision.", "调整预算已无法回到计划之内，是否停投须由你决定。");
        }
        let finding = finding.action(
            "Bring the spend from {daily_now} to {daily_to_plan} a day: the month is heading for {projected}, against a plan of {plan}.",
            "将日均花费从 {daily_now} 调整到 {daily_to_plan}：当月预计花费 {projected}，而计划为 {plan}。",
        );
        if self.is_over_plan() {
            return finding.by_hand(
                "The exports show no daily budget that belongs to a single campaign, so set them in Google Ads.",
                "导出数据中没有独立的每日预算，请在 Google Ads 中设置。",
            );
        }
        finding.advice(
            "Add it only where a campaign beats its target; where none runs out of budget, that takes new keywords or higher bids.",
            "只应追加给优于目标的广告系列；若它们都不缺预算，则需要新增关键字或提高出价。",
        )
    }
}

/// The rows that hold the daily budgets of the campaigns that can serve. A shared budget counts once.
fn daily_budgets<'a>(account: &Account<'a>) -> Vec<Row<'a>> {
    let campaigns = account
        .enabled(Kind::Campaigns)
        .unwrap_or_default()
        .into_iter()
        .filter(|it| it.can_serve() && it.text(col::BUDGET_TYPE) != "campaign_total");
    let owner = |campaign: &&Entity| match campaign.text(col::BUDGET_NAME) {
        "" => (false, campaign.campaign().to_owned()),
        shared => (true, shared.to_owned()),
    };
    campaigns
        .unique_by(owner)
        .filter_map(|campaign| campaign.row_with(col::BUDGET))
        .collect()
}
