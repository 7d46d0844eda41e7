//! The most that a launch may spend a day: the monthly budget, or less if the task names a budget.

use std::sync::LazyLock;

use dudufu_ads_model::trade::{MONTHLY_BUDGET, RunTargets, VOCABULARY};
use dudufu_evidence::{Decimal, TypedText};
use dudufu_text::say;
use dudufu_workflow::Run;
use regex::Regex;

use super::budget::DAYS_IN_A_MONTH;
use crate::claims::{amounts, period_in};

/// What ends the words that belong to an amount.
const STOPS: [char; 9] = [',', ';', '(', ')', '，', '；', '。', '、', '،'];

/// The most characters between an amount and its period, which is room for a currency.
const MAX_CURRENCY_NAME: usize = 8;

static BUDGET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"budget|\bspend|预算|予算|ميزاني|presupuesto|orçamento|예산"));
/// Just before an amount, these make it the budget, whatever follows it.
static BUDGET_IS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:budget(?: of| is|:)|(?:预算|予算)[为是は:]?)$"));
/// Words that make an amount the price of a product, or a target.
static OTHER_AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\bfrom ?\S{0,3}$|\b(?:prices?|priced|costs?|cpa|cpc|bids?)\b|价格|售价|出价|成本")
});

#[expect(clippy::expect_used, reason = "the tests use every pattern")]
fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A budget as a task gives it.
struct Stated {
    amount: Decimal,
    /// The days that it is for, if the task says so.
    days: Option<Decimal>,
    /// The codes that its currency may have.
    codes: Vec<&'static str>,
}

/// The most for all new campaigns together. The error says why the task's budget cannot be used.
///
/// A `monthly_budget` that is typed for the run settles the matter.
pub fn daily(run: &Run) -> Result<Option<Decimal>, String> {
    let targets = RunTargets::of(run);
    let monthly = targets.monthly_budget.map(|month| month / DAYS_IN_A_MONTH);
    if run.settings.contains_key(MONTHLY_BUDGET) {
        return Ok(monthly);
    }
    let of_market = run.market.as_ref().and_then(|it| it.currency.clone());
    let currency = targets.currency.or(of_market);
    let stated = stated(&run.task);
    let is_foreign = |budget: &Stated| {
        let is_another = |code: &str| !budget.codes.is_empty() && !budget.codes.contains(&code);
        currency.as_deref().is_some_and(is_another)
    };
    match stated.as_slice() {
        [] => Ok(monthly),
        [
            budget @ Stated {
                days: Some(days), ..
            },
        ] if !is_foreign(budget) => {
            let daily = budget.amount / days;
            Ok(Some(monthly.map_or(daily, |monthly| monthly.min(daily))))
        }
        _ => Err(say!(
            run.lang,
            "The task's budget is not one amount for a day, week or month in the account's currency. A person must reword it, or set `monthly_budget=AMOUNT`",
            "任务中的预算不是以账户货币计的单一日、周或月金额。请用户改写，或设置 `monthly_budget=金额`"
        )),
    }
}

/// The amounts of a task that are called a budget, or are money for each day, week or month.
fn stated(task: &str) -> Vec<Stated> {
    let typed = TypedText::read(task, &VOCABULARY);
    let mut budgets = Vec::new();
    for amount in amounts(&typed) {
        let number = amount.number;
        let before = amount
            .before
            .rsplit(STOPS)
            .next()
            .unwrap_or_default()
            .trim();
        let after = amount.after.split(STOPS).next().unwrap_or_default().trim();
        let codes = amount.price.map(|price| price.codes).unwrap_or_default();
        let following = period_in(after).filter(|(start, _)| {
            let between = after.get(..*start).unwrap_or_default().trim();
            !between.contains(' ') && between.chars().count() <= MAX_CURRENCY_NAME
        });
        let period = following.or_else(|| period_in(before));
        let is_per_period = following.is_some_and(|(start, _)| start == 0);
        let is_money = !codes.is_empty() || after.starts_with('/');
        let is_budget = if BUDGET.is_match(before) || BUDGET.is_match(after) {
            is_money || is_per_period || after.is_empty() || BUDGET_IS.is_match(before)
        } else {
            is_money && period.is_some()
        };
        if is_budget && number.is_plain() && !OTHER_AMOUNT.is_match(before) {
            budgets.push(Stated {
                amount: number.value(),
                days: period.map(|(_, days)| days),
                codes,
            });
        }
    }
    budgets
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_budget_is_told_from_the_other_numbers_of_a_task() {
        for (task, expected) in [
            ("Launch in Cologne, 10 EUR/day", "10 for 1"),
            ("Launch in Cologne at €25 a day", "25 for 1"),
            ("Launch in Riyadh with a daily budget of 200", "200 for 1"),
            ("Launch, budget 3,000 SAR per month", "3000 for 30.4"),
            ("Launch in Tokyo, 5000/day", "5000 for 1"),
            ("Launch with $700 weekly", "700 for 7"),
            ("在日本冷启动，每天预算5000日元", "5000 for 1"),
            ("在沙特冷启动，月预算3万", "30000 for 30.4"),
            ("Launch in Riyadh, budget 3000 SAR", "3000 for ?"),
            ("Launch within 25 km of Riyadh on a small budget", ""),
            ("Launch our plumber, open 24 hours a day", ""),
            ("Launch in Bonn, 40 € pro Tag", "40 for 1"),
            ("Launch on a budget with 3 ads per day", ""),
            ("从零开始投放，每天4000日元", "4000 for 1"),
            ("德国新开户，日预算25块", "25 for 1"),
            (
                "横浜で新規キャンペーンを立ち上げて。1日5000円まで",
                "5000 for 1",
            ),
            ("أطلق حملة جديدة بميزانية 150 ريال يوميا", "150 for 1"),
            ("Launch van hire from €39/day", ""),
            ("Launch AC cleaning at 149 SAR", ""),
        ] {
            let words = super::stated(task).into_iter().map(|budget| {
                let days = budget.days.map_or("?".to_owned(), |days| days.to_string());
                format!("{} for {days}", budget.amount.normalize())
            });
            assert_eq!(words.collect::<String>(), expected, "{task}");
        }
    }
}
