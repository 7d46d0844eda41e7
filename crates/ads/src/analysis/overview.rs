//! What every audit says whatever its checks find: the totals, what the data can tell, and what it leaves out.

use dudufu_evidence::Show;
use itertools::Itertools;
use jiff::ToSpan;

use super::Words;
use super::checks::top;
use super::data::{Account, Group, LAG_DAYS, Report, Row, group_by, place_label};
use super::finding::{Finding, Place};
use super::output::Behind;
use super::stats;
use crate::table::{Kind, col};

const BARS: usize = 6;
const DETAIL_ROWS: usize = 8;
const FEW: usize = 12;
const WEEKS: usize = 13;

pub fn glance<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let Ok(pooled) = account.overall() else { return Vec::new() };
    let current = || {
        Report::combine(pooled.parts.iter().copied().filter(|it| !it.is_remembered).collect(), |row| account.holds(row))
    };
    let current = pooled.parts.iter().any(|part| part.is_remembered).then(current);
    let report = current.as_ref().unwrap_or(pooled);
    let (behind, is_terms) = (Behind::of_report(report), report.is_of(Kind::SearchTerms));
    let tile = |heading: Words, figure| {
        Finding::new(Place::Glance).behind("", behind.clone()).cell(heading, figure).shown_as(Show::Tile)
    };
    let cost = tile(if is_terms { ("Cost of listed terms", "已列出字词的费用") } else { ("Cost", "费用") }, "{cost}");
    let cost = cost.name("period", report.period().map(|period| period.to_string()).unwrap_or_default());
    let tiles = [
        Some(cost.says_if(report.period().is_some(), "{period}", "{period}")),
        behind.total(col::CLICKS).map(|_| tile(("Clicks", "点击次数"), "{clicks}")),
        behind.total(col::CONVERSIONS).map(|_| tile(("Conversions", "转化次数"), "{conversions}")),
        behind.metrics.converts().then(|| tile(("Cost per conversion", "每次转化费用"), "{cpa}")),
    ];
    let is_owners = account.owners(account.brief.target_cpa).is_some();
    let is_by_type = !is_owners && !is_terms && account.peers(pooled).len() > 1;
    let benchmark = benchmark(account).map(|target| {
        Finding::new(Place::Glance)
            .money("target", target)
            .says_if(
                is_owners,
                "The benchmark below is your target, {target} a conversion.",
                "下文的基准是你的目标：每次转化 {target}。",
            )
            .says_if(
                is_by_type,
                "Your own average outside the brand is about {target} a conversion. Below, each campaign's benchmark is the average of its own type.",
                "你自己的非品牌平均值为每次转化约 {target}。下文中，各广告系列的基准是其同类型广告系列的平均值。",
            )
            .says_if(
                !is_owners && !is_by_type,
                "The benchmark below is your own average outside the brand, about {target} a conversion.",
                "下文的基准是你自己的非品牌平均值：每次转化约 {target}。",
            )
    });
    tiles.into_iter().flatten().filter(|_| behind.total(col::COST).is_some()).chain(benchmark).collect()
}

fn benchmark(account: &Account) -> Option<f64> {
    let report = account.overall().ok().filter(|report| account.trust(report).is_ok())?;
    Some(account.target(report, account.campaigns().ok()?.iter().map(|(&name, rows)| (name, rows.metrics))))
}

/// Where the money goes, what it brings, and how sure that is.
pub fn details<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let row = |heading: Words, name: &str, rows: &Group<'a>| {
        Finding::new(Place::Detail).name("subject", name).rows(rows).cell(heading, "{subject}")
    };
    let mut findings = Vec::new();
    if let Some(campaigns) = account.campaigns().ok().filter(|campaigns| campaigns.len() > 1) {
        let spending = campaigns.iter().filter(|(_, rows)| rows.metrics.cost > 0.0).take(BARS);
        let bars =
            spending.map(|(name, rows)| row(("Campaign", "广告系列"), name, rows).metric_cells().shown_as(Show::Bars));
        findings.extend(bars.map(|bar| bar.under("Where does the money go?", "钱花在了哪里？")));
    }
    if let Some(groups) = account.ad_groups().ok().filter(|groups| groups.len() > 2) {
        for (&(campaign, name), rows) in groups.iter().filter(|(_, rows)| rows.metrics.cost > 0.0).take(DETAIL_ROWS) {
            let has_results = account.ad_group_report().is_ok_and(|report| report.has(col::CONVERSIONS));
            let point =
                row(("Ad group", "广告组"), &place_label(campaign, name), rows).cell(("Cost", "费用"), "{cost}");
            let point = point.cell(("Conv.", "转化"), "{conversions}").cell(("Cost / conv.", "每次转化费用"), "{cpa}");
            let point = point.under("Do the costliest ad groups pay off?", "花费最多的广告组是否值得？");
            findings.extend(has_results.then(|| point.shown_as(Show::Scatter)));
        }
    }
    if let Ok(terms) = account.terms() {
        let costliest =
            top(terms.all.iter().filter(|term| term.metrics.cost > 0.0), DETAIL_ROWS, |term| term.metrics.cost);
        let rows =
            costliest.into_iter().map(|term| row(("Search", "搜索字词"), terms.text(term), &terms.group([term])));
        findings
            .extend(rows.map(|row| row.metric_cells().under("Which searches cost the most?", "哪些搜索花费最多？")));
        // So few can be read one by one, and only the owner knows a rival's name.
        let converting = terms.generic().filter(|term| term.metrics.converts()).take(FEW + 1).collect_vec();
        let rows = converting.iter().filter(|_| converting.len() <= FEW && terms.all.len() > 2 * FEW).map(|&term| {
            row(("Search", "搜索字词"), terms.text(term), &terms.group([term])).metric_cells().under(
                "Which searches converted? A search for a rival may not be a lead for you",
                "哪些搜索有转化？搜索竞争对手的人未必是你的线索",
            )
        });
        findings.extend(rows);
    }
    findings.into_iter().chain(match_types(account)).chain(trend(account)).collect()
}

fn match_types<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let groups = account.match_types().into_iter().flatten();
    let groups = groups.filter(|(name, rows)| !name.is_empty() && rows.metrics.rate().is_some_and(|rate| rate <= 1.0));
    let row = |(name, rows): (&&str, &Group<'a>)| {
        let (low, high) = stats::rate_interval(rows.metrics.conversions, rows.metrics.clicks);
        Finding::new(Place::Detail)
            .name("subject", name.replace("_variant", " (close variant)").replace('_', " "))
            .rows(rows)
            .percent("low", 100.0 * low)
            .percent("high", 100.0 * high)
            .under("Which match types convert, and how sure is that?", "各匹配类型的转化率及其不确定范围")
            .cell(("Match type", "匹配类型"), "{subject}")
            .cell(("Conv. rate", "转化率"), "{rate}%")
            .cell(("At least", "下限"), "{low}%")
            .cell(("At most", "上限"), "{high}%")
            .cell(("Cost / conv.", "每次转化费用"), "{cpa}")
            .shown_as(Show::Interval)
    };
    Some(groups.map(row).collect_vec()).filter(|rows| rows.len() > 1).unwrap_or_default()
}

fn trend<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let Some((daily, period)) = account.daily().ok().and_then(|daily| Some((daily, daily.period()?))) else {
        return Vec::new();
    };
    // Weeks count back from the last day, so that each is whole.
    let week = |row: Row| {
        let weeks_back = period.end.duration_since(row.date()?).as_hours() / (7 * 24);
        period.end.checked_sub((7 * weeks_back + 6).days()).ok().filter(|&start| start >= period.start)
    };
    let weeks = group_by(daily.all.iter(), week).into_iter().filter_map(|(start, rows)| Some((start?, rows)));
    let weeks = weeks.sorted_by_key(|(start, _)| *start).tail(WEEKS).collect_vec();
    let row = |(start, rows): &(_, Group<'a>)| {
        let week =
            Finding::new(Place::Detail).name("subject", start).rows(rows).cell(("Week of", "周起始日"), "{subject}");
        week.metric_cells().under("How has spend moved?", "花费如何变化？").shown_as(Show::Trend)
    };
    weeks.iter().filter(|_| weeks.len() > 2).map(row).collect()
}

pub fn coverage<'a>(checked: usize, asked: usize) -> Finding<'a> {
    Finding::new(Place::Verdict)
        .count("checked", checked as f64)
        .count("asked", asked as f64)
        .says("This data allowed {checked} of the {asked} checks.", "现有数据支持 {asked} 项检查中的 {checked} 项。")
}

/// Adds what the tests of search terms could tell, so that "nothing proven" is read rightly.
pub fn verdict<'a>(finding: Finding<'a>, account: &Account<'a>, any_proven: bool) -> Finding<'a> {
    match account.baseline() {
        Ok((terms, baseline)) => {
            let barren: f64 =
                terms.generic().filter(|term| !term.metrics.converts()).map(|term| term.metrics.cost).sum();
            let by_chance: f64 = terms.generic().map(|term| term.metrics.cost * (-term.expected_by_rate).exp()).sum();
            finding
                .percent("barren", 100.0 * barren / baseline.usual.cost)
                .percent("by_chance", 100.0 * by_chance / baseline.usual.cost)
                .count("tests", baseline.comparison.tests as f64)
                .says_if(
                    !any_proven && baseline.comparison.tests == 0,
                    "No waste is proven: no search or theme has yet cost enough to test. A longer period would tell more.",
                    "没有任何浪费得到证实：尚无字词或主题的花费足以检验。导出更长的时段可以说明更多问题。",
                )
                .says_if(
                    !any_proven && baseline.comparison.tests > 0,
                    "No waste is proven: {tests} of the searches and themes had enough spend to test, and none did worse than chance can explain.",
                    "没有任何浪费得到证实。花费足以检验的字词和主题共 {tests} 个，其表现均可用偶然解释。",
                )
                .says_if(
                    baseline.usual.clicks > 0.0 && by_chance > barren / 2.0,
                    "Terms without a conversion took {barren}% of the non-brand spend, and chance alone would give {by_chance}%: having none is not in itself a reason to block a term.",
                    "没有转化的字词占非品牌花费的 {barren}%，而仅凭偶然也会有 {by_chance}%，因此没有转化本身并不是屏蔽的理由。",
                )
        }
        Err(_) if account.overall().is_ok_and(|report| !report.has(col::CONVERSIONS)) => finding
            .money("spend", account.spend())
            .stake(account.spend())
            .says(
                "The data has no Conversions column, so it cannot tell waste from profit, and no search is blocked.",
                "数据中没有“转化次数”列，无法区分浪费与收益，因此不屏蔽任何搜索。",
            )
            .action(
                "Export the report again with its Conversions column: without it, {spend} of spend cannot be judged.",
                "请加上“转化次数”列后重新导出：缺少该列，{spend} 的花费无从评判。",
            ),
        Err(_) => finding.says_if(
            account.overall().is_ok_and(|report| !report.all.metrics.converts()),
            "Nothing has converted yet, so there is no result to compare with.",
            "目前还没有任何转化，因此没有可供比较的结果。",
        ),
    }
}

/// What only the owner can know.
pub fn questions<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let question = || Finding::new(Place::Question);
    let target = benchmark(account).filter(|_| account.owners(account.brief.target_cpa).is_none()).map(|average| {
        question().money("target", average).stake(account.spend()).says(
            "What may a conversion cost? Your own average of {target} says nothing about profit. Type target_cpa=AMOUNT at a pause to be judged against your target.",
            "每次转化最多可以花多少？你自己的平均值 {target} 并不反映盈亏。暂停时输入 target_cpa=金额，即可按你的目标评判。",
        )
    });
    let terms = account.terms().ok().filter(|terms| !terms.all.is_empty());
    let brand = terms.filter(|terms| !terms.inferred_brand.is_empty()).map(|terms| {
        question().name("brand", terms.inferred_brand.join(" ")).says(
            "Is “{brand}” your brand? Your brand campaigns suggest so, and its searches were kept out of every comparison. If not, type brand=NAME.",
            "“{brand}”是你的品牌吗？品牌广告系列显示如此，因此相关搜索未参与任何比较。如果不是，请输入 brand=名称。",
        )
    });
    let offer = terms.filter(|_| account.brief.project.does_not_sell.is_empty()).map(|terms| {
        question().count("terms", terms.all.len() as f64).says(
            "Which products or places do you not serve? List them under does_not_sell in the project registry, and the next audit will look for them among these {terms} searches.",
            "哪些产品或地区不在你的经营范围内？将其写入项目登记表的 does_not_sell，即可据此检查已付费的搜索字词（{terms} 个）。",
        )
    });
    [target, brand, offer].into_iter().flatten().collect()
}

/// What the figures cover, and what they leave out.
pub fn notes<'a>(account: &Account<'a>, is_one_currency: bool, tested_terms: bool) -> Vec<Finding<'a>> {
    let note = || Finding::new(Place::Data);
    let reports =
        Kind::ALL.into_iter().filter(|&kind| kind != Kind::Totals).map(|kind| account.combined(kind)).collect_vec();
    let parts = || reports.iter().flat_map(|report| &report.parts);
    // A report by day or device repeats another on purpose.
    let is_split = |report: &Report| report.parts.iter().chain(&report.overlapping).any(|part| part.is_split());
    let unexpected = reports.iter().filter(|report| report.is_of(Kind::SearchTerms) || !is_split(report));
    let overlapping = unexpected.flat_map(|report| &report.overlapping).map(|part| part.name).collect_vec();
    let (dated, undated): (Vec<_>, Vec<_>) = parts()
        .copied()
        .filter(|part| part.is_recent() && part.has(col::CONVERSIONS))
        .partition(|part| part.has(col::DATE));
    let terms = account.report(Kind::SearchTerms).ok().filter(|terms| {
        tested_terms
            && terms.all.metrics.cost > 0.0
            && (terms.parts.len() > 1 || !account.overall().is_ok_and(|all| std::ptr::eq(all, *terms)))
    });
    let notes = [
        account.brief.campaign.as_ref().map(|name| {
            note().name("campaign", name).says("Only the campaign {campaign} was looked at.", "本报告只涉及广告系列 {campaign}。")
        }),
        (!is_one_currency).then(|| {
            note().name("code", if account.currency.is_empty() { "?" } else { account.currency }).says(
                "Amounts in {code} were audited apart from the other currencies.",
                "以 {code} 计价的金额与其他币种分开审计。",
            )
        }),
        terms.map(|terms| {
            let pooled = note().names("files", terms.parts.iter().map(|part| part.name)).behind("", Behind::of_report(terms));
            pooled.says("The search terms that were tested come from {files}: {spent} for {outcome}.", "参与检验的搜索字词来自 {files}：花费 {spent}，{outcome}。")
        }),
        (!overlapping.is_empty()).then(|| {
            note().names("files", &overlapping).says(
                "Rows of {files} were left out of the totals, as another export covers the same spend or has more columns. They still guard against a wrong negative.",
                "{files} 中的部分行未计入总数，因为其他导出文件已涵盖相同花费或列更完整；这些行仍用于防止误加否定关键字。",
            )
        }),
        (!dated.is_empty()).then(|| {
            note().count("days", LAG_DAYS as f64).says(
                "The tests leave out the last {days} days, whose conversions are still arriving.",
                "检验未包含最近 {days} 天，因为其转化仍在陆续计入。",
            )
        }),
        (!undated.is_empty()).then(|| {
            note().count("days", LAG_DAYS as f64).names("files", undated.iter().map(|part| part.name)).says(
                "{files} ends within the last {days} days. Some conversions are still to arrive, so results look worse than they will.",
                "{files} 的截止日期在最近 {days} 天之内，部分转化尚未计入，因此效果看起来会比实际差。",
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}
