//! The account's own story, which comes before any finding: how it does against its target, where its money is
//! concentrated, and what its period can speak of.

use itertools::Itertools;
use jiff::ToSpan;

use super::attainment::against_target;
use super::data::{Account, Group, Metrics, Report};
use super::finding::{Finding, Place};
use super::listed_share;
use super::profile::{Campaign, CampaignType, Doubt, Measure, Present, Recency, Trust, thin_sales};
use super::workings::Behind;
use dudufu_ads_model::table::{Kind, col};

/// A campaign is named when it takes this share of the spend.
const DOMINANT: f64 = 0.5;

/// A period that ended more than this many days ago may no longer describe the account.
const STALE_DAYS: i64 = 90;

/// An account with fewer clicks in its whole life has probably only just begun, and has no shorter period to export.
const LEAST_LIFETIME_CLICKS: f64 = 300.0;

/// The sentences that follow the totals.
pub fn tell<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let Ok(report) = account.overall() else {
        return Vec::new();
    };
    let against_targets = [false, true].map(|by_value| against_target(account, report, by_value));
    let rest = [
        latest_year(report),
        comparison(account, report),
        coverage(account, report).or_else(|| concentration(report)),
        standstill(account, report),
        period(report),
    ];
    against_targets.into_iter().chain(rest).flatten().collect()
}

fn latest_year<'a>(report: &Report<'a>) -> Option<Finding<'a>> {
    let finding = Finding::new(Place::Glance).name("since", report.tested_since?);
    Some(finding.says(
        "The totals cover all the years in the data. The findings and the advice rest on the time since {since}.",
        "总数涵盖数据中的所有年份；各项发现和建议仅依据 {since} 以来的数据。",
    ))
}

/// What "the benchmark" means in the findings.
fn comparison<'a>(account: &Account<'a>, report: &Report<'a>) -> Option<Finding<'a>> {
    account.trust(report).ok()?;
    let campaigns = account.campaigns().iter();
    let trusted = campaigns
        .filter(|it| it.results.trust.counts_hold() && it.results.goal.measure != Measure::Reach);
    let trusted = trusted.collect_vec();
    let totals = trusted
        .iter()
        .filter_map(|it| report.campaigns().get(it.name));
    let total: Metrics = totals.map(|rows| rows.metrics).sum();
    if !total.converts() || trusted.iter().any(|it| it.results.goal.target.is_some()) {
        return None;
    }
    let leaves_out_brand = account
        .terms()
        .is_ok_and(|terms| terms.all.iter().any(|term| term.is_brand));
    let finding = Finding::new(Place::Glance);
    // The tiles have the totals already, unless some campaigns are left out.
    let finding = if total.cost >= 0.995 * report.settled().metrics.cost {
        let rows = trusted
            .iter()
            .filter_map(|it| report.campaigns().get(it.name));
        finding
            .cost_of("spend", Behind::of_rows(total, rows.flat_map(Group::iter)))
            .aside(
                "No target is set, so nothing says whether the {spend} paid off.",
                "尚未设定目标，因此无法判断这 {spend} 是否划算。",
            )
    } else {
        finding.rows(&rows_of(report, &trusted)).aside(
            "No target is set. The campaigns that can be judged by their conversions spent {cost} and brought {outcome}.",
            "尚未设定目标。可按转化评判的广告系列花费 {cost}，{outcome}。",
        )
    };
    let finding = finding
        .aside(
            "Each search, keyword or place is compared with the average of its own campaign.",
            "每个搜索、关键字或地区都与其所在广告系列的平均水平比较。",
        )
        .aside_if(
            leaves_out_brand,
            "That leaves out the brand.",
            "其中不含品牌部分。",
        );
    Some(finding)
}

fn rows_of<'a>(report: &Report<'a>, campaigns: &[&Campaign<'a>]) -> Group<'a> {
    let mut all = Group::default();
    for rows in campaigns
        .iter()
        .filter_map(|it| report.campaigns().get(it.name))
    {
        all.rows.extend_from_slice(&rows.rows);
        all.metrics += rows.metrics;
    }
    all
}

/// A report of asset groups or places may hold a corner of the account. Search terms have a check for this.
fn coverage<'a>(account: &Account<'a>, report: &Report<'a>) -> Option<Finding<'a>> {
    let totals = account
        .parts_of(Kind::Totals)
        .filter(|part| part.period == report.period());
    let totals = totals
        .flat_map(|part| part.rows())
        .filter(|&row| row.text(col::TOTAL) == "account" && account.holds(row));
    let stated = totals.max_by(|a, b| a.cost().total_cmp(&b.cost()))?;
    let spend = stated.cost();
    let is_partial = report.all.metrics.cost < 0.6 * spend && !report.is_of(Kind::SearchTerms);
    is_partial.then(|| {
        let finding = Finding::new(Place::Glance)
            .rows(&report.all)
            .of_total(Behind::from_iter([stated]))
            .stake(report.all.metrics.cost / 10.0)
            .aside(
                "These rows hold only {share}% of the account's {total_cost}.",
                "这些数据行只占账户总花费 {total_cost} 的 {share}%。",
            )
            .tells_client(
                "This audit covers {share}% of the account's spend of {total_cost}.",
                "本次审计涵盖账户总花费 {total_cost} 的 {share}%。",
            );
        // A Campaigns report was cut down on purpose, and a client must still know.
        if report.is_of(Kind::Campaigns) {
            return finding;
        }
        finding.action(
                "Add the Campaigns report: these files show only {share}% of the {total_cost} spent.",
                "请补充广告系列报告：现有文件只涵盖总花费 {total_cost} 的 {share}%。",
            )
            .action_is_aside()
            .by_hand("Download it for the same dates.", "请按相同日期范围下载。")
    })
}

fn concentration<'a>(report: &Report<'a>) -> Option<Finding<'a>> {
    let campaigns = report.campaigns();
    let total = report.settled().metrics.cost;
    let (name, rows) = campaigns.first()?;
    let spending = campaigns
        .values()
        .filter(|rows| rows.metrics.cost > 0.0)
        .count();
    (spending > 1 && !name.is_empty() && rows.metrics.cost >= DOMINANT * total).then(|| {
        Finding::new(Place::Glance)
            .name("campaign", name)
            .rows(rows)
            .of_total(Behind::of_settled(report))
            .says(
                "Most of the money is in {campaign}, which took {share}% of the spend.",
                "大部分花费集中在 {campaign}，占总花费的 {share}%。",
            )
    })
}

/// Why an account that has spent gets no advice on its spend.
fn standstill<'a>(account: &Account<'a>, report: &Report<'a>) -> Option<Finding<'a>> {
    let mut campaigns = account.campaigns().iter();
    let is_still = campaigns.all(|it| matches!(it.present, Present::Paused | Present::Removed));
    (is_still && report.all.metrics.cost > 0.0).then(|| {
        Finding::new(Place::Glance)
            .names("files", report.parts.iter().map(|part| part.title))
            .aside(
                "No campaign in {files} runs now: each is paused or removed, or has ended. There is no spend to change.",
                "{files} 中没有正在投放的广告系列：均已暂停、移除或结束，因此没有可调整的花费。",
            )
            .tells_client(
                "No campaign is running now: each is paused, removed or over.",
                "目前没有正在投放的广告系列：均已暂停、移除或结束。",
            )
    })
}

fn period<'a>(report: &Report<'a>) -> Option<Finding<'a>> {
    let finding =
        Finding::new(Place::Glance).names("files", report.parts.iter().map(|part| part.title));
    let today = report.parts.iter().filter_map(|part| part.collected).max();
    let ended = report.covered().map(|period| period.end);
    let is_stale = |end: &jiff::civil::Date| today > Some(end.saturating_add(STALE_DAYS.days()));
    match Recency::of(report) {
        Recency::Lifetime => Some(finding
            .cost_of("spend", Behind::of_report(report))
            .stake(report.all.metrics.cost / 4.0)
            .action_if(
                !report.has(col::CLICKS) || report.all.metrics.clicks >= LEAST_LIFETIME_CLICKS,
                "Export the last few months alone: {spend} is one total for all time, or for over a year, and cannot show which budgets or bids to change today.",
                "请只导出最近几个月的数据：{spend} 是全部时间或一年以上的累计花费，无法说明当前该如何调整预算或出价。",
            )
            .action_is_aside()
            .by_hand("Choose the dates before you download.", "下载前请选择日期范围。")
            .aside(
                "The figures in {files} add up all time, or more than a year. Lifetime figures cannot judge today's budget or bids, so none is changed. Export the last few months for that.",
                "{files} 汇总的是全部时间或一年以上的数据。历史累计数据无法评判当前的预算或出价，因此不作调整；如需调整，请导出最近几个月的数据。",
            )
            .tells_client(
                "The {spend} is the spend of the account's whole history, so this audit proposes no change to today's budgets or bids.",
                "这 {spend} 是账户的历史累计花费，因此本次审计不对当前的预算或出价提出调整。",
            )),
        Recency::Undated if report.is_of(Kind::Campaigns) && report.has(col::BUDGET) => Some(finding.aside(
            "{files} does not say what period it covers, so it cannot judge today's budget or bids. Keep the date line of the download.",
            "{files} 未注明日期范围，无法评判当前的预算或出价。请保留下载文件中的日期行。",
        )),
        _ => ended.filter(is_stale).map(|end| {
            finding.name("ended", end).aside(
                "These figures end on {ended}. Check that the account still runs as it did before you act on them.",
                "这些数据截至 {ended}。据此操作前，请先确认账户的投放情况没有改变。",
            )
        }),
    }
}

/// What only the owner can know.
pub fn questions<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let question = || Finding::new(Place::Question);
    let terms = account.terms().ok().filter(|terms| !terms.all.is_empty());
    let brand = terms.and_then(|terms| terms.inferred_brand.first()).map(|name| {
        question().name("brand", name).aside(
            "Is “{brand}” your brand? Your brand campaigns suggest so, and its searches were kept out of every comparison. If not, type brand=NAME.",
            "“{brand}”是你的品牌吗？品牌广告系列显示如此，因此相关搜索未参与任何比较。如果不是，请输入 brand=名称。",
        )
    });
    let offer = match terms {
        Some(_) if account.brief.project.does_not_sell.is_empty() => {
            Some(question().cost_of("spend", Behind::of_report(account.combined(Kind::SearchTerms))).aside(
                "Which products or places do you not serve? List them under does_not_sell in the project registry, and the next audit will look for them in the searches that you paid for ({spend} here).",
                "哪些产品或地区不在你的经营范围内？将其写入项目登记表的 does_not_sell，即可据此检查已付费的搜索字词（共 {spend}）。",
            )
            .tells_client(
                "Are there products or places that you do not serve? Tell us, and we will keep your ads away from those searches.",
                "有哪些产品或地区不在你的经营范围内？告诉我们，即可避免广告出现在这些搜索中。",
            ))
        }
        _ => None,
    };
    let targets =
        [Measure::Conversions, Measure::Value].map(|measure| missing_target(account, measure));
    targets
        .into_iter()
        .chain([brand, offer])
        .flatten()
        .collect()
}

fn missing_target<'a>(account: &Account<'a>, measure: Measure) -> Option<Finding<'a>> {
    let report = account.overall().ok()?;
    let is_app = |it: &Campaign| it.setup.campaign_type == CampaignType::App;
    let mut spending = account
        .campaigns()
        .iter()
        .filter(|it| it.metrics.cost > 0.0);
    let is_all_apps = spending.all(is_app);
    let lacking = account.campaigns().serving().filter(|it| {
        let results = &it.results;
        results.goal.measure == measure
            && (is_all_apps || !is_app(it))
            && results.doubt != Some(Doubt::Worth)
            && report.campaigns().contains_key(it.name)
            && results.goal.target.is_none()
            && it.metrics.cost > 0.0
            && results.trust == Trust::Trusted
    });
    let total: Metrics = lacking.clone().map(|it| it.metrics).sum();
    let stated = [account.brief.set, account.brief.registered];
    let is_stated = stated.iter().any(|it| it.cpa.or(it.roas).is_some());
    if is_stated || !total.converts() || total.cost < account.spend() / 10.0 {
        return None;
    }
    // Rows that name no campaign are of the named ones.
    let mut names = lacking
        .clone()
        .map(|it| it.name)
        .filter(|name| !name.is_empty())
        .collect_vec();
    if names.is_empty() {
        names.push(account.brief.lang.pick("the account", "本账户"));
    }
    let is_all = total.cost >= 0.995 * account.spend();
    // A target would change nothing for lifetime figures, and the question about thin sales asks for one already.
    let is_due = Recency::of(report) != Recency::Lifetime && thin_sales(account).is_none();
    let rows = rows_of(report, &lacking.collect_vec());
    let judged = rows.metrics;
    let question = Finding::new(Place::Question)
        .rows(&rows)
        .names("examples", names)
        .stake(total.cost / 100.0)
        .action_if(
            is_due,
            "Give the audit your target for {examples}: {cost} of spend there brought {outcome}.",
            "请为审计给出 {examples} 的目标：其花费 {cost}，{outcome}。",
        )
        .action_if(
            is_due && is_all,
            "Give the audit your target: {cost} brought {outcome}.",
            "请为审计给出目标：花费 {cost}，{outcome}。",
        )
        .action_if(
            is_due && is_all && listed_share::beyond(account, report).is_some(),
            "Give the audit your target: the listed rows took {cost} and brought {outcome}.",
            "请为审计给出目标：已列出的数据行花费 {cost}，{outcome}。",
        )
        .action_if(
            is_due && is_all && report.is_of(Kind::SearchTerms),
            "Give the audit your target: the listed searches took {cost} and brought {outcome}.",
            "请为审计给出目标：已列出的搜索花费 {cost}，{outcome}。",
        )
        .percent("break_even", 100.0 * judged.cost / judged.value)
        .formula("break_even", "cost / value * 100")
        .then_if(
            is_due && measure == Measure::Value && judged.value > judged.cost,
            "That breaks even at a margin of {break_even}%.",
            "这在利润率为 {break_even}% 时盈亏平衡。",
        )
        .action_is_aside()
        .by_hand("Only you know whether it pays.", "这是否划算只有你知道。");
    Some(match measure {
        Measure::Value => question.aside(
            "What return do you need from {examples} to make a profit? That depends on your margin. Type target_roas=PERCENT at a pause to be judged against your target.",
            "{examples} 的回报率达到多少才能盈利？这取决于你的利润率。暂停时输入 target_roas=百分比，即可按你的目标评判。",
        )
        .tells_client(
            "What return on spend do you need to make a profit? Once we know, we can say where to spend more and where less.",
            "支出回报率达到多少你才能盈利？有了这个数字，我们就能指出哪里该增加花费、哪里该减少。",
        ),
        _ => question.aside(
            "What may a conversion cost in {examples}? Your own average says nothing about profit. Type target_cpa=AMOUNT at a pause to be judged against your target.",
            "{examples} 的每次转化最多可以花多少？你自己的平均值并不反映盈亏。暂停时输入 target_cpa=金额，即可按你的目标评判。",
        )
        .tells_client(
            "How much can you afford to pay for a conversion? Once we know, we can say where to spend more and where less.",
            "每次转化你最多能承受多少费用？有了这个数字，我们就能指出哪里该增加花费、哪里该减少。",
        ),
    })
}
