//! Whether the account's numbers can be trusted.

use itertools::Itertools;
use jiff::ToSpan;

use super::fruitless::has_secondary_conversions;
use super::{Check, Outcome, check, listed};
use crate::data::{Account, Group, Metrics, Part, Report};
use crate::finding::{Finding, Place, Unit};
use crate::listed_share::ListedShare;
use crate::needs::{Needs, require};
use crate::profile::{Campaign, Trust, is_suspect};
use crate::workings::Behind;
use dudufu_ads_model::change::{Change, Setting};
use dudufu_ads_model::table::{Kind, col};

pub const CHECKS: &[Check] = &[
    check(
        "M1",
        "measurement",
        no_conversions,
        "Many clicks and no conversions",
        "点击很多却没有转化",
    ),
    check(
        "M2",
        "measurement",
        outage,
        "Conversions that stop while clicks go on",
        "点击照常而转化中断",
    ),
    check(
        "M3",
        "measurement",
        goals,
        "Missing or weak primary conversion actions",
        "主要转化操作缺失或过弱",
    ),
    check(
        "M4",
        "measurement",
        overcounting,
        "A conversion rate too good to be true",
        "高得不合常理的转化率",
    ),
    check(
        "M5",
        "measurement",
        auto_tagging,
        "Auto-tagging switched off",
        "自动标记已关闭",
    ),
    check(
        "M6",
        "measurement",
        hidden_terms,
        "Spend that the listed search terms leave out",
        "已列出的搜索字词之外的花费",
    ),
    check(
        "M8",
        "measurement",
        unvalued,
        "A return target with no conversion value",
        "以回报率为目标却没有转化价值",
    ),
];

/// With no conversion from this many clicks, tracking is worth a test, and from this many it is probably broken.
const CLICKS_TO_ASK: f64 = 50.0;
const CLICKS_TO_TELL: f64 = 300.0;

/// Rows with more conversions than clicks raise a doubt when there are this many, with this share of the conversions.
const LEAST_REPEATING_ROWS: usize = 5;
const LEAST_REPEATING_SHARE: f64 = 0.1;

/// After this many days without such a row, the counting has been corrected.
const CORRECTED_DAYS: i64 = 28;

fn counted<'r, 'a>(account: &'r Account<'a>) -> Result<&'r Report<'a>, Needs> {
    Some(account.overall()?)
        .filter(|it| it.counts_conversions() && it.has(col::CLICKS))
        .ok_or(Needs::CONVERSIONS)
}

fn no_conversions<'a>(account: &Account<'a>) -> Outcome<'a> {
    let rows = &counted(account)?.all;
    let in_totals = account
        .parts_of(Kind::Totals)
        .flat_map(Part::rows)
        .any(|row| row.metrics().converts());
    // Clicks on ads that answer no search often bring nothing, however well the tag works.
    let campaigns = account.campaigns().iter();
    let unsought = campaigns.filter(|it| !it.setup.campaign_type.meets_demand());
    let clicks = rows.metrics.clicks - unsought.map(|it| it.metrics.clicks).sum::<f64>();
    if clicks < CLICKS_TO_ASK || rows.metrics.converts() || in_totals {
        return Ok(Vec::new());
    }
    if has_secondary_conversions(rows) {
        return Ok(vec![only_secondary(rows)]);
    }
    if clicks < CLICKS_TO_TELL {
        let question = Finding::new(Place::Question)
            .rows(rows)
            .stake(rows.metrics.cost)
            .says(
                "Does conversion tracking work? No conversion is recorded for {spent}, though so few clicks could bring none by chance.",
                "转化跟踪是否正常？已花费 {spent}，却没有转化记录；不过点击尚少，也可能出于偶然。",
            )
            .action("Test that conversion tracking works: {spent} recorded no conversion.", "请测试转化跟踪是否正常：花费 {spent}，却没有转化记录。")
            .advice(
                "So few clicks could bring none by chance, so change nothing else yet.",
                "点击尚少，也可能出于偶然，暂勿作其他更改。",
            );
        return Ok(vec![question]);
    }
    let finding = Finding::new(Place::Fix)
        .rows(rows)
        .stake(10.0 * account.spend())
        .says(
            "No conversion is recorded for {spent}. Tracking is probably missing or broken, so nothing is judged on results and no search is blocked.",
            "已花费 {spent}，却没有任何转化记录。转化跟踪很可能缺失或已损坏，因此不评判效果，也不屏蔽任何搜索。",
        )
        .action("Fix conversion tracking: {spent} recorded no conversion.", "修复转化跟踪：花费 {spent}，却没有转化记录。");
    Ok(vec![finding])
}

/// The tag works, so the fault is in the goals, or else the ads bring only the smaller actions.
fn only_secondary<'a>(rows: &Group<'a>) -> Finding<'a> {
    Finding::new(Place::Question)
        .rows(rows)
        .stake(rows.metrics.cost)
        .says(
            "Is the right action primary? No conversion is recorded for {spent}, though All conv., which counts secondary actions too, shows some.",
            "主要转化操作设对了吗？已花费 {spent}，却没有转化记录，而包含次要操作的“所有转化次数”中有记录。",
        )
        .action(
            "Check that your leads or sales are a primary conversion action: {spent} recorded no conversion, though All conv. shows some.",
            "请确认线索或销售已设为主要转化操作：花费 {spent}，却没有转化记录，而“所有转化次数”中有记录。",
        )
        .by_hand("That is set under Goals.", "请在“目标”中设置。")
}

fn outage<'a>(account: &Account<'a>) -> Outcome<'a> {
    let daily = account.daily()?;
    require(
        daily.has(col::CONVERSIONS) && daily.has(col::CLICKS),
        Needs::CONVERSIONS,
    )?;
    let finding = |last| {
        let side = |later: bool| {
            daily
                .all
                .iter()
                .filter(|row| (row.date() > Some(last)) == later)
                .collect::<Group>()
        };
        Finding::new(Place::Proven)
            .name("last_conversion", last)
            .rows(&side(true))
            .rows_as("earlier_", &side(false))
            .stake(10.0 * account.spend())
            .says(
                "Nothing has converted since {last_conversion}, despite {spent}; until then {earlier_rate}% of clicks did. Check the tag and the form. Meanwhile nothing is judged on results.",
                "{last_conversion} 之后再无转化，期间仍花费 {spent}；此前的转化率为 {earlier_rate}%。请检查跟踪代码和表单，修复前不评判效果。",
            )
            .action(
                "Check the conversion tag: nothing has converted since {last_conversion}, despite {spent}.",
                "检查转化跟踪代码：{last_conversion} 之后花费 {spent}，却没有转化。",
            )
    };
    Ok(account.outage().map(finding).into_iter().collect())
}

fn goals<'a>(account: &Account<'a>) -> Outcome<'a> {
    let actions = account.enabled_with(
        Kind::ConversionActions,
        col::PRIMARY,
        Needs::report(Kind::ConversionActions),
    )?;
    let primary = actions
        .iter()
        .copied()
        .filter(|action| action.text(col::PRIMARY) == "yes")
        .collect_vec();
    if primary.is_empty() {
        let finding = Finding::new(Place::Fix)
            .count_of("enabled_actions", actions.iter().filter_map(|it| it.described.first().copied()).collect())
            .stake(account.spend())
            .says(
                "No conversion action is primary (enabled actions: {enabled_actions}), so bidding has no goal.",
                "没有任何主要转化操作（已启用的转化操作：{enabled_actions}），出价因此没有目标。",
            )
            .action(
                "Make a sale or a lead the primary conversion action (enabled actions: {enabled_actions}).",
                "将成交或线索设为主要转化操作（已启用的转化操作：{enabled_actions}）。",
            );
        return Ok(vec![finding]);
    }
    let views = primary
        .into_iter()
        .filter(|action| action.text(col::CATEGORY) == "page_view")
        .collect_vec();
    Ok(listed(account, &views, 5.0, |finding| {
        finding
            .says(
                "A page view counts as a primary conversion: {examples}. Bidding then buys visits, not customers, and every cost per conversion here looks better than it is.",
                "网页浏览被计为主要转化：{examples}。出价会因此追求访问而非客户，本报告中的每次转化费用也都偏低。",
            )
            .action("Make {examples} a secondary action: it is only a page view.", "将 {examples} 改为次要操作：它只是网页浏览。")
    }))
}

fn overcounting<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.overall()?;
    require(report.has(col::CONVERSIONS), Needs::CONVERSIONS)?;
    let any_serves = account.campaigns().serving().next().is_some();
    // One that has stopped still matters if it makes up much of the totals that the others are read beside.
    let matters = |it: &&Campaign| {
        let skews_totals = it.rows.metrics.conversions > report.all.metrics.conversions / 4.0;
        it.results.trust == Trust::Inflated
            && it.rows.metrics.converts()
            && (it.present.serves() || (skews_totals && any_serves))
    };
    // Its rows are those of the latest half year. If they hold few of its conversions, the counting has changed since.
    let goes_on = |it: &Campaign| {
        it.present.serves() && 4.0 * it.rows.metrics.conversions >= it.metrics.conversions
    };
    let inflated = account.campaigns().iter().filter(matters);
    let alike = inflated.into_group_map_by(|it| (goes_on(it), is_suspect(it.metrics)));
    let findings = alike
        .into_iter()
        .sorted_by_key(|(key, _)| *key)
        .map(|((goes_on, is_frequent), campaigns)| {
            let mut finding = doubted(account, report, &campaigns, is_frequent);
            if !goes_on {
                finding.action.clear();
            }
            finding
        })
        .collect_vec();
    if findings.is_empty() {
        return Ok(Vec::from_iter(repeating(account, report)));
    }
    Ok(findings)
}

/// The question about campaigns whose conversions are too frequent, or else only too cheap.
fn doubted<'a>(
    account: &Account<'a>,
    report: &Report<'a>,
    campaigns: &[&Campaign<'a>],
    is_frequent: bool,
) -> Finding<'a> {
    let rows: Group = campaigns.iter().flat_map(|it| it.rows.iter()).collect();
    let names = campaigns.iter().map(|it| account.name_of(it.name));
    let share = rows.metrics.conversions / report.all.metrics.conversions;
    let finding = Finding::new(Place::Question)
        .names("campaign", names)
        .rows(&rows)
        .stake(rows.metrics.cost.max(account.spend() * share.min(0.5)))
        .says(
            "Are the conversions of {campaign} real customers? {cost} brought {conversions} conversions at {cpa} each.",
            "{campaign} 的转化都是真实客户吗？花费 {cost}，记录了 {conversions} 次转化，每次 {cpa}。",
        )
        .by_hand(
            "Look under Goals, and keep only leads or sales as primary actions.",
            "请在“目标”中查看，只将线索或销售保留为主要操作。",
        );
    let finding = if is_frequent {
        with_rate(finding, &rows)
            .says(
                "That is a conversion rate of {per_click}%, which usually means that page views or other small actions count.",
                "转化率达 {per_click}%，这通常意味着网页浏览等轻量操作被算作了转化。",
            )
            .action(
                "Check what counts as a conversion in {campaign}: {conversions} of them for {cost}, at a rate of {per_click}%, looks too good to be customers.",
                "核实 {campaign} 的转化口径：花费 {cost} 就有 {conversions} 次转化，转化率达 {per_click}%，不像是真实客户。",
            )
    } else {
        finding
            .says(
                "That is far cheaper than your target or your Search campaigns would suggest, so they may be smaller actions or poorer leads.",
                "这远低于你的目标或搜索广告系列的水平，可能是较轻量的操作或质量较差的线索。",
            )
            .action(
                "Check that the conversions of {campaign} are as good as your others: at {cpa} each, they are far cheaper.",
                "核实 {campaign} 的转化质量是否与其他转化相当：每次仅 {cpa}，便宜得多。",
            )
    };
    finding.aside(
        "Until that is settled, these conversions are left out of every comparison, and move no budget.",
        "核实之前，这些转化不参与任何比较，也不据此调整预算。",
    )
}

/// Gives `{per_click}`, which is taken of interactions where there are too few clicks to have brought the conversions.
fn with_rate<'a>(finding: Finding<'a>, rows: &Group<'a>) -> Finding<'a> {
    let Metrics {
        clicks,
        conversions,
        ..
    } = rows.metrics;
    let interactions = rows.iter().filter_map(|row| row.number(col::INTERACTIONS));
    let interactions: f64 = interactions.sum();
    if clicks > conversions || interactions <= clicks {
        return finding
            .percent("per_click", 100.0 * conversions / clicks)
            .formula("per_click", "conversions / clicks * 100");
    }
    finding
        .percent("per_click", 100.0 * conversions / interactions)
        .sum(
            "interactions",
            Unit::Count,
            Behind::new(rows),
            col::INTERACTIONS,
        )
        .formula("per_click", "conversions / interactions * 100")
}

/// One visitor seldom buys twice, so many rows with more conversions than clicks suggest that each step is counted.
fn repeating<'a>(account: &Account<'a>, report: &Report<'a>) -> Option<Finding<'a>> {
    let rows = account.running(report.all.iter().filter(|&row| {
        let metrics = row.metrics();
        metrics.clicks > 0.0
            && metrics.conversions >= metrics.clicks + 1.0
            && account.setups().of_row(row).campaign_type.meets_demand()
    }));
    let is_pattern = rows.rows.len() >= LEAST_REPEATING_ROWS
        && rows.metrics.conversions >= LEAST_REPEATING_SHARE * report.all.metrics.conversions;
    let last = rows
        .iter()
        .map(|row| row.span().or(row.part.period).map(|span| span.end));
    let last = last
        .collect::<Option<Vec<_>>>()
        .and_then(|days| days.into_iter().max());
    let end = report.covered().map(|period| period.end);
    let is_over = |last: &jiff::civil::Date| end > Some(last.saturating_add(CORRECTED_DAYS.days()));
    if is_pattern && let Some(last) = last.filter(is_over) {
        return Some(Finding::new(Place::Glance).name("ended", last).rows(&rows).aside(
            "Until {ended}, {rows} rows had more conversions than clicks: {conversions} on {clicks} clicks. None has since, so the counting seems to have been corrected, and totals that include those days are too good.",
            "截至 {ended}，有 {rows} 行的转化多于点击：{clicks} 次点击带来 {conversions} 次转化。此后未再出现，转化口径应已修正；包含这些日期的总数会偏高。",
        )
        .tells_client(
            "Until {ended}, more conversions were often counted than there were clicks. That has stopped, but totals that include those days look better than they were.",
            "截至 {ended}，转化次数经常多于点击次数。此后已不再出现，但包含这些日期的总数会偏高。",
        ));
    }
    is_pattern.then(|| {
        Finding::new(Place::Question)
            .rows(&rows)
            .stake(account.spend() / 5.0)
            .aside(
                "Is each conversion a customer? In {rows} rows there are more conversions than clicks: {conversions} on {clicks} clicks. That usually means that steps such as adding to a basket count, or that one lead counts several times.",
                "每次转化都对应一位客户吗？有 {rows} 行的转化多于点击：{clicks} 次点击带来 {conversions} 次转化。这通常意味着加入购物车等步骤被计为转化，或同一条线索被重复计数。",
            )
            .tells_client(
                "Is each conversion a customer? In parts of the account {conversions} were counted on {clicks} clicks. That usually means that steps such as adding to a basket count, or that one lead counts several times.",
                "每次转化都对应一位客户吗？账户中有些地方 {clicks} 次点击却记录了 {conversions} 次转化。这通常意味着加入购物车等步骤被计为转化，或同一条线索被重复计数。",
            )
            .action(
                "Check what counts as a conversion: {rows} rows have more conversions than clicks, {conversions} on {clicks} clicks.",
                "请核实转化口径：有 {rows} 行的转化多于点击，{clicks} 次点击带来 {conversions} 次转化。",
            )
            .client_action(
                "Check what counts as a conversion: in parts of the account {conversions} were counted on {clicks} clicks, so the results may look better than they are.",
                "核实转化口径：账户中有些地方 {clicks} 次点击却记录了 {conversions} 次转化，效果可能因此显得比实际好。",
            )
            .by_hand(
                "Look under Goals, keep only leads or sales as primary actions, and count one lead for each click.",
                "请在“目标”中查看，只将线索或销售保留为主要操作，且每次点击只计一条线索。",
            )
    })
}

fn unvalued<'a>(account: &Account<'a>) -> Outcome<'a> {
    let report = account.overall()?;
    account.trust(report)?;
    let lacking = account
        .campaigns()
        .serving()
        .filter(|it| it.results.trust == Trust::Unvalued);
    let rows: Group = lacking
        .filter_map(|it| report.campaigns().get(it.name))
        .flat_map(Group::iter)
        .collect();
    let has_column = report.has(col::CONVERSION_VALUE);
    let finding = Finding::new(Place::Fix)
        .names("examples", rows.iter().map(|row| account.name_of(row.campaign())))
        .rows(&rows)
        .stake(rows.metrics.cost / 4.0)
        .says(
            "The goal of {examples} is a return on spend, but the data has no real conversion value for it, so {cost} of spend cannot be judged.",
            "{examples} 以支出回报率为目标，但数据中没有真实的转化价值，因此 {cost} 的花费无从评判。",
        )
        .action(
            "Record the value of each sale for {examples}: without it, {cost} of spend cannot be judged by its return.",
            "为 {examples} 记录每笔销售的价值：否则 {cost} 的花费无法按回报率评判。",
        );
    let finding = if has_column {
        finding
    } else {
        finding
            .action(
                "Export the report again with its Conv. value column: without it, {cost} of spend cannot be judged by its return.",
                "请加上“转化价值”列后重新导出：缺少该列，{cost} 的花费无法按回报率评判。",
            )
            .action_is_aside()
            .by_hand("Add it under Columns before you download.", "下载前请在“列”中添加。")
    };
    Ok(Vec::from_iter((rows.metrics.cost > 0.0).then_some(finding)))
}

fn auto_tagging<'a>(account: &Account<'a>) -> Outcome<'a> {
    let mut off = account.enabled_with(Kind::Account, col::AUTO_TAGGING, Needs::API)?;
    off.retain(|settings| settings.text(col::AUTO_TAGGING) == "no");
    Ok(listed(account, &off, 1.0, |finding| {
        finding
            .name("state", account.brief.lang.pick("off", "关闭"))
            .says(
                "Auto-tagging is {state}, so Analytics and imported conversions cannot be tied to clicks.",
                "自动标记处于{state}状态，Analytics 和导入的转化无法对应到点击。",
            )
            .action("Turn auto-tagging on: it is {state}.", "开启自动标记：目前处于{state}状态。")
            .changes([Change::SetSetting { campaign: None, setting: Setting::AutoTagging, on: true }])
    }))
}

fn hidden_terms<'a>(account: &Account<'a>) -> Outcome<'a> {
    let listed = ListedShare::new(account)?;
    Ok(Vec::from_iter(listed.is_small().then(|| listed.finding())))
}
