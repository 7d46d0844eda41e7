//! Why cost per conversion and spend changed between two periods.

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::Words;
use super::checks::top;
use super::data::{Account, Group, Metrics, Period, Row, group_by};
use super::finding::{Finding, Place};
use super::needs::{Needs, require};
use super::stats;
use crate::table::{Kind, col};

/// Without a date to split at, this many days are compared with as many before them.
const DAYS: i64 = 28;
const CAMPAIGNS_SHOWN: usize = 6;
const CHANGES_SHOWN: usize = 12;

const PERIODS: Needs = Needs((
    "the Campaigns report segmented by day, or an export of each period, with Cost and Clicks",
    "按天细分的广告系列报告，或各时段分别导出的报告（含费用和点击次数）",
));

struct Side<'a> {
    period: Period,
    rows: Group<'a>,
}

/// The last two exports of different periods, or else two stretches of days.
fn sides<'a>(account: &Account<'a>) -> Result<[Side<'a>; 2], Needs> {
    let overall = account.overall()?;
    let exported = overall.parts.iter().filter_map(|part| part.period).sorted().dedup().tail(2).collect_array::<2>();
    let (report, periods) = match exported.filter(|[a, b]| !a.overlaps(*b) && account.brief.since.is_none()) {
        Some(periods) => (overall, periods),
        None => {
            let daily = account.daily().map_err(|_| PERIODS)?;
            let covered = Period::spanning(daily.settled().iter().filter_map(Row::date));
            (daily, covered.and_then(|covered| halves(covered, account.brief.since)).ok_or(PERIODS)?)
        }
    };
    let within =
        |row: Row, period: Period| row.date().map_or(row.part.period == Some(period), |date| period.includes(date));
    let sides =
        periods.map(|period| Side { period, rows: report.all.iter().filter(|&row| within(row, period)).collect() });
    require(sides.iter().all(|side| side.rows.metrics.clicks > 0.0), PERIODS).map(|()| sides)
}

fn halves(covered: Period, since: Option<Date>) -> Option<[Period; 2]> {
    let last_month = covered.end.first_of_month();
    let month_before = last_month.yesterday().ok()?.first_of_month();
    let (start, split) =
        if since.is_none() && covered.end == covered.end.last_of_month() && covered.start <= month_before {
            (month_before, last_month)
        } else {
            let half = (covered.days() / 2).min(DAYS);
            // Whole weeks, since weekdays differ.
            let days = if half >= 7 { half / 7 * 7 } else { half };
            let split = since.or(covered.end.checked_sub((days - 1).days()).ok())?;
            (split.checked_sub(covered.end.since(split.yesterday().ok()?).ok()?).ok()?.max(covered.start), split)
        };
    let earlier = Period { start, end: split.yesterday().ok()? };
    (start < split && split <= covered.end).then_some([earlier, Period { start: split, end: covered.end }])
}

/// Shares out the change of `value` among its three factors, averaging over the orders in which they could move,
/// so that the shares add up to the whole. `value` is told which factors are at their later state.
fn shares(value: impl Fn([bool; 3]) -> f64) -> [f64; 3] {
    let mut shares = [0.0; 3];
    for order in (0..3).permutations(3) {
        for (step, &factor) in order.iter().enumerate() {
            let after = |steps: usize| value(std::array::from_fn(|it| order.iter().take(steps).contains(&it)));
            shares.get_mut(factor).into_iter().for_each(|share| *share += (after(step + 1) - after(step)) / 6.0);
        }
    }
    shares
}

/// Cost and conversions for each click, with each of mix, price and rate at its earlier or later state.
/// A campaign that ran in one period alone changes only the mix.
fn blend(campaigns: &[[Metrics; 2]], [mix, price, rate]: [bool; 3]) -> (f64, f64) {
    let state =
        |&[earlier, later]: &[Metrics; 2], is_later: bool| if is_later { [later, earlier] } else { [earlier, later] };
    let (mut clicks, mut cost, mut conversions) = (0.0, 0.0, 0.0);
    for campaign in campaigns {
        let [Metrics { clicks: weight, .. }, _] = state(campaign, mix);
        clicks += weight;
        cost += weight * state(campaign, price).into_iter().find_map(Metrics::cpc).unwrap_or_default();
        conversions += weight * state(campaign, rate).into_iter().find_map(Metrics::rate).unwrap_or_default();
    }
    (cost / clicks, conversions / clicks)
}

pub fn explain<'a>(account: &Account<'a>) -> Result<Vec<Finding<'a>>, Needs> {
    let [earlier, later] = sides(account)?;
    let by_campaign = [&earlier, &later].map(|side| group_by(side.rows.iter(), Row::campaign));
    let names = by_campaign.iter().rev().flat_map(|groups| groups.keys().copied()).unique().collect_vec();
    let rows_of = |name: &str| by_campaign.each_ref().map(|groups| groups.get(name).cloned().unwrap_or_default());
    let campaigns = names.iter().map(|name| rows_of(name).map(|rows| rows.metrics)).collect_vec();
    let (before, after) = (earlier.rows.metrics, later.rows.metrics);
    let both = |place| {
        let named = Finding::new(place).name("later", later.period).name("earlier", earlier.period);
        named.rows(&later.rows).rows_as("earlier_", &earlier.rows)
    };
    let factor = |heading: Words, cause: Words, effect: f64, states: &'static str| {
        let row = both(Place::Verdict).money("effect_amount", effect).under(heading.0, heading.1);
        row.worded_cell(("Cause", "原因"), cause)
            .cell(("Effect", "影响"), "{effect_amount}")
            .cell(("Before and after", "前后对比"), states)
    };
    let (price, mix) = (("Price of a click", "点击价格"), ("Mix of campaigns", "广告系列结构"));

    let per_day = |side: &Side, amount: f64| amount / side.period.days() as f64;
    let mut findings = vec![
        both(Place::Glance)
            .money("daily_before", per_day(&earlier, before.cost))
            .money("daily_after", per_day(&later, after.cost))
            .says(
                "In {earlier} the account spent {earlier_spent} for {earlier_outcome}.",
                "{earlier} 花费 {earlier_spent}，{earlier_outcome}。",
            )
            .says("In {later} it spent {spent} for {outcome}.", "{later} 花费 {spent}，{outcome}。")
            .says(
                "Spend a day went from {daily_before} to {daily_after}.",
                "日均花费从 {daily_before} 变为 {daily_after}。",
            ),
    ];
    let has_cpa = before.converts() && after.converts();
    if has_cpa {
        let effects =
            shares(|state| Some(blend(&campaigns, state)).map_or(0.0, |(cost, conversions)| cost / conversions));
        let causes = [
            (mix, "–"),
            (price, "{earlier_cpc} → {cpc}"),
            (("Conversion rate", "转化率"), "{earlier_rate}% → {rate}%"),
        ];
        let ranked = top(causes.into_iter().zip(effects), 3, |(_, effect)| effect.abs());
        let main = ranked.first().map_or("", |(((en, zh), _), _)| account.brief.lang.pick(*en, *zh));
        let p = stats::p_differ((before.conversions, before.cost), (after.conversions, after.cost));
        let verdict = both(Place::Verdict).name("cause", main.to_lowercase()).p_value(p).proven(p < 0.05);
        findings.push(
            verdict
                .says(
                    "Cost per conversion went from {earlier_cpa} to {cpa}, mostly through the {cause}.",
                    "每次转化费用从 {earlier_cpa} 变为 {cpa}，主要原因是{cause}。",
                )
                .says_if(p < 0.05, "That is more than chance explains.", "这一变化无法用偶然解释。")
                .says_if(
                    p >= 0.05,
                    "Chance in the number of conversions could also move it this far.",
                    "转化次数的偶然波动也可能造成如此幅度的变化。",
                ),
        );
        let heading = ("What moved the cost per conversion?", "是什么改变了每次转化费用？");
        findings.extend(ranked.into_iter().map(|((cause, states), effect)| factor(heading, cause, effect, states)));
    }
    let spend = |[mix, price, volume]: [bool; 3]| {
        let clicks = if volume { per_day(&later, after.clicks) } else { per_day(&earlier, before.clicks) };
        clicks * blend(&campaigns, [mix, price, false]).0
    };
    let causes =
        [(mix, "–"), (price, "{earlier_cpc} → {cpc}"), (("Number of clicks", "点击量"), "{earlier_clicks} → {clicks}")];
    let ranked = top(causes.into_iter().zip(shares(spend)), 3, |(_, effect)| effect.abs());
    let heading = ("What moved the daily spend?", "是什么改变了日均花费？");
    findings.extend(ranked.into_iter().map(|((cause, states), effect)| factor(heading, cause, effect, states)));

    // Each campaign's spend beyond the earlier cost per conversion; these add up to the whole change.
    let excess = |part: Metrics, whole: Metrics| (part.cost - before.cpa() * part.conversions) / whole.conversions;
    let effect = |&[a, b]: &[Metrics; 2]| {
        if has_cpa { excess(b, after) - excess(a, before) } else { per_day(&later, b.cost) - per_day(&earlier, a.cost) }
    };
    let moved = top(names.iter().zip(&campaigns).filter(|_| names.len() > 1), CAMPAIGNS_SHOWN, |(_, metrics)| {
        effect(metrics).abs()
    });
    findings.extend(moved.into_iter().map(|(name, metrics)| {
        let [old, new] = rows_of(name);
        let row = Finding::new(Place::Verdict)
            .name("campaign", name)
            .rows(&new)
            .rows_as("earlier_", &old)
            .money("effect_amount", effect(metrics))
            .under("In which campaigns?", "发生在哪些广告系列？")
            .cell(("Campaign", "广告系列"), "{campaign}")
            .cell(
                if has_cpa {
                    ("Effect on cost / conv.", "对每次转化费用的影响")
                } else {
                    ("Effect on daily spend", "对日均花费的影响")
                },
                "{effect_amount}",
            )
            .cell(("Cost", "费用"), "{earlier_cost} → {cost}")
            .cell(("Click", "点击价格"), "{earlier_cpc} → {cpc}")
            .cell(("Conv. rate", "转化率"), "{earlier_rate}% → {rate}%");
        if !has_cpa || effect(metrics) < before.cpa() / 20.0 {
            return row;
        }
        row.stake(effect(metrics) * after.conversions).action(
            "Look first at {campaign}, which added {effect_amount} to the account's cost per conversion: its spend went from {earlier_cost} to {cost}, its clicks from {earlier_cpc} to {cpc} each, and its conversion rate from {earlier_rate}% to {rate}%.",
            "先查看 {campaign}：它使账户的每次转化费用上升了 {effect_amount}。其花费从 {earlier_cost} 变为 {cost}，点击价格从 {earlier_cpc} 变为 {cpc}，转化率从 {earlier_rate}% 变为 {rate}%。",
        )
    }));
    findings.extend(history(account, earlier.period, later.period));
    Ok(findings)
}

/// The account's changes nearest to the start of the later period.
fn history<'a>(account: &Account<'a>, earlier: Period, later: Period) -> Vec<Finding<'a>> {
    let date = |row: Row| row.text(col::CHANGED_AT).get(..10)?.parse::<Date>().ok();
    let changes =
        account.entities(Kind::ChangeHistory).unwrap_or_default().iter().filter_map(|it| it.described.first().copied());
    let between =
        changes.filter(|&row| date(row).is_none_or(|date| Period { end: later.end, ..earlier }.includes(date)));
    let nearness =
        |&row: &Row| date(row).map_or(f64::MIN, |date| -(date.duration_since(later.start).as_hours().abs() as f64));
    let row = |row: Row<'a>| {
        Finding::new(Place::Verdict)
            .name("changed_at", row.text(col::CHANGED_AT))
            .name("campaign", row.campaign())
            .name("change", row.text(col::CHANGE))
            .under("What was changed in between? Nearness in time is not cause", "其间做过哪些更改？时间相近不代表因果")
            .cell(("When", "时间"), "{changed_at}")
            .cell(("Campaign", "广告系列"), "{campaign}")
            .cell(("Change", "更改"), "{change}")
    };
    let described = between.filter(|row| !row.text(col::CHANGE).trim().is_empty());
    top(described, CHANGES_SHOWN, nearness).into_iter().sorted_by_key(|&row| date(row)).map(row).collect()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn shares_add_up_and_fall_on_what_moved() {
        let metrics = |cost, clicks, conversions| Metrics { cost, clicks, conversions };
        let campaigns = [[metrics(100.0, 100.0, 10.0), metrics(200.0, 100.0, 10.0)]];
        let [mix, price, rate] = shares(|state| Some(blend(&campaigns, state)).map_or(0.0, |(cost, rate)| cost / rate));
        assert!(mix.abs() < 1e-9 && rate.abs() < 1e-9 && (price - 10.0).abs() < 1e-9);
    }

    #[test]
    fn whole_months_are_compared_as_months_and_other_spans_by_weeks() {
        let split = |start, end| halves(Period { start, end }, None).unwrap().map(|it| (it.start, it.days()));
        assert_eq!(split(date(2026, 10, 1), date(2026, 11, 30)), [(date(2026, 10, 1), 31), (date(2026, 11, 1), 30)]);
        assert_eq!(split(date(2026, 10, 1), date(2026, 10, 30)), [(date(2026, 10, 3), 14), (date(2026, 10, 17), 14)]);
    }
}
