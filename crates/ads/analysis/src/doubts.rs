//! What the report says of the campaigns that it does not judge, and the one question that would settle each doubt.

use itertools::Itertools;

use crate::checks::Check;
use crate::data::{Account, Group};
use crate::finding::{Finding, Place};
use crate::profile::{Doubt, Recency, Trust, thin_sales};
use crate::workings::Behind;

/// An opinion about fewer clicks than this is not worth a person's time.
const LEAST_CLICKS: f64 = 5.0;

/// One finding for each doubt about campaigns that run.
pub fn findings<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    if account.is_several() {
        return Vec::from_iter(several_accounts(account));
    }
    let about = |doubt, place| {
        let doubted = account.campaigns().serving().filter(|it| {
            it.results.doubt == Some(doubt)
                && it.results.trust == Trust::Trusted
                && it.rows.metrics.cost > 0.0
        });
        let doubted = doubted.collect_vec();
        let rows: Group = doubted.iter().flat_map(|it| it.rows.iter()).collect();
        let names = doubted.iter().map(|it| account.name_of(it.name));
        (!doubted.is_empty()).then(|| Finding::new(place).names("campaigns", names).rows(&rows))
    };
    let few_days = about(Doubt::FewDays, Place::Verdict).map(|finding| {
        finding.says(
            "It is too early to judge {campaigns}: the data has only a few days of spend there, and conversions take time to arrive. No budget or target is changed.",
            "现在评判 {campaigns} 为时尚早：数据中只有少数几天的花费，而转化需要时间才会计入。因此不调整其预算或目标。",
        )
    });
    let learning = about(Doubt::Learning, Place::Verdict).map(|finding| {
        finding.says(
            "The bidding of {campaigns} is still learning, so its results are not judged yet.",
            "{campaigns} 的出价策略仍在学习，暂不评判其效果。",
        )
    });
    let changed = about(Doubt::Changed, Place::Verdict).map(|finding| {
        finding.says(
            "The results of {campaigns} were earned on another budget than today's, so somebody has changed it since. It is left alone until the new budget has results of its own.",
            "{campaigns} 的效果是在与当前不同的预算下取得的，说明预算此后已被调整。在新预算产生效果之前，不再作调整。",
        )
    });
    let moved = about(Doubt::Moved, Place::Verdict).map(|finding| {
        finding.says(
            "The latest results of {campaigns} differ widely from the earlier ones, so the average says little about today.",
            "{campaigns} 最近的效果与此前相差很大，平均值已不能反映现状。",
        )
    });
    let brand = about(Doubt::MayBeBrand, Place::Question).map(|finding| {
        finding.says(
            "Do people reach {campaigns} by searching for your own name? {cost} brought {outcome}, far better than the rest, as a brand campaign's spend does. Many such customers would have come anyway, so no budget is raised there.",
            "用户是否通过搜索你的品牌名进入 {campaigns}？其花费 {cost}，{outcome}，远好于其他广告系列，与品牌广告系列相似。这类客户很多本来就会上门，因此不提高其预算。",
        )
        .aside(
            "If it is not for the brand, give it a target under campaign_targets in the project registry.",
            "若它并非品牌广告系列，请在项目登记表的 campaign_targets 下为其填写目标。",
        )
    });
    let runs = account.campaigns().serving().next().is_some();
    let of_account = thin_sales(account).filter(|_| runs).map(|report| {
        Finding::new(Place::Question)
            .name("campaigns", account.name_of(""))
            .behind("", Behind::of_report(report))
    });
    let worth = of_account.or_else(|| about(Doubt::Worth, Place::Question));
    let worth = worth.map(|finding| {
        let stake = finding.metrics().cost / 2.0;
        finding
            .stake(stake)
            .says(
                "Are the conversion values of {campaigns} all of the revenue? {cost} brought {value} in value. If so, the ads lose money. If they are scores for leads, or leave out some sales, they say nothing of profit.",
                "{campaigns} 的转化价值就是全部收入吗？花费 {cost}，带来 {value} 的价值。若是，广告正在亏损；若它们只是线索评分或遗漏了部分销售，则无法说明盈亏。",
            )
            .action(
                "Check whether the conversion values of {campaigns} are all of your revenue: {cost} brought only {value}.",
                "请核实 {campaigns} 的转化价值是否为全部收入：花费 {cost}，仅带来 {value}。",
            )
            .by_hand(
                "If they are, the ads lose money and should be cut back. If they only score leads, give target_cpa.",
                "若是，则广告正在亏损，应予削减；若只是线索评分，请给出 target_cpa。",
            )
    });
    [few_days, learning, changed, moved, brand, worth]
        .into_iter()
        .flatten()
        .collect()
}

fn several_accounts<'a>(account: &Account<'a>) -> Option<Finding<'a>> {
    let finding = Finding::new(Place::Fix)
        .names("examples", account.advertisers())
        .cost_of("spend", Behind::of_report(account.overall().ok()?))
        .stake(2.0 * account.spend())
        .aside(
            "This export holds several accounts: {examples}. Each has its own goals and margins, so no campaign is judged and nothing is changed. The totals add them all up.",
            "该导出文件包含多个账户：{examples}。各账户的目标和利润率不同，因此不评判任何广告系列，也不作更改；总数为所有账户之和。",
        )
        .tells_client(
            "The totals add up several accounts: {examples}. Each has its own goals, so this audit judges no campaign.",
            "总数为多个账户之和：{examples}。各账户目标不同，因此本次审计不评判任何广告系列。",
        )
        .action(
            "Audit each account in a run of its own: the {spend} in this export was spent by {examples}.",
            "请为每个账户单独运行审计：该导出文件中的 {spend} 分属 {examples}。",
        )
        .action_is_aside()
        .by_hand(
            "Open one account under the manager account, and download its reports.",
            "请在经理账户下打开单个账户，再下载其报告。",
        );
    Some(finding)
}

/// Whether a finding has the grounds to be something to do first.
pub fn allows_action(account: &Account, check: Option<&Check>, finding: &Finding) -> bool {
    let clicks = finding.metrics().clicks;
    let is_anecdote = finding.place == Place::Judgement
        && finding.changes.is_empty()
        && !finding.sums_up
        && clicks > 0.0
        && clicks < LEAST_CLICKS;
    // Only a plain fault, or a doubt about measurement, holds for whichever of several accounts it is in.
    let holds_anywhere =
        finding.place == Place::Fix || check.is_some_and(|check| check.area == "measurement");
    // Lifetime figures can show what to block, but not where today's bids are wrong.
    let is_about_bids = matches!(finding.place, Place::Proven | Place::Win | Place::Glance)
        && check.is_some()
        && finding.changes.is_empty()
        && !finding.sums_up
        && !holds_anywhere;
    let is_lifetime = |report| Recency::of(report) == Recency::Lifetime;
    if is_about_bids && account.overall().is_ok_and(is_lifetime) && !is_dated(finding) {
        return false;
    }
    !is_anecdote && (holds_anywhere || !account.is_several())
}

fn is_dated(finding: &Finding) -> bool {
    let mut rows = finding.behind.values().flat_map(Behind::rows);
    rows.next().is_some_and(|row| row.span().is_some())
}
