//! What every audit says whatever its checks find: the totals, what the data can tell, and what it leaves out.

use dudufu_evidence::{Aggregate, Show, group_digits};
use dudufu_text::Bilingual;
use itertools::Itertools;

use super::data::{Account, LAG_DAYS, Metrics, Report, Term, Terms};
use super::finding::{Finding, Place, Reader, Unit};
use super::listed_share::{self, ListedShare};
use super::profile::Trust;
use super::workings::{Behind, TESTED};
use dudufu_ads_model::table::{Kind, col};

/// The account's totals, as tiles.
pub fn glance<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let Ok(pooled) = account.overall() else {
        return Vec::new();
    };
    let current = || {
        Report::combine(
            pooled
                .parts
                .iter()
                .copied()
                .filter(|it| !it.is_remembered)
                .collect(),
            |row| account.holds(row),
        )
    };
    let current = pooled
        .parts
        .iter()
        .any(|part| part.is_remembered)
        .then(current);
    let report = current.as_ref().unwrap_or(pooled);
    let listed = Behind::of_report(report);
    let stated = listed_share::beyond(account, report).map(|it| Behind::new(&it));
    let behind = stated.clone().unwrap_or_else(|| listed.clone());
    let listed_heading = || match report.is_of(Kind::SearchTerms) {
        true => Bilingual::new("Cost of listed terms", "已列出字词的费用"),
        false => Bilingual::new("Cost examined", "本次审查的费用"),
    };
    let tile = |heading: Bilingual, figure| {
        Finding::new(Place::Glance)
            .behind("", behind.clone())
            .figure_cell(heading, figure)
            .shown_as(Show::Tile)
    };
    let cost = tile(
        if stated.is_none() && report.is_of(Kind::SearchTerms) {
            listed_heading()
        } else {
            Bilingual::new("Cost", "费用")
        },
        "{cost}",
    );
    let has_sales =
        account.campaigns().mostly_sell() && behind.total(col::CONVERSION_VALUE).is_some();
    let cost = cost.name(
        "period",
        report
            .covered()
            .map(|period| period.to_string())
            .unwrap_or_default(),
    );
    let price = || {
        let heading = Bilingual::new("Cost per conversion", "每次转化费用");
        without_inflated(account, report, tile(heading, "{cpa}"))
    };
    let tiles = [
        Some(cost.says_if(report.covered().is_some(), "{period}", "{period}")),
        behind
            .total(col::CLICKS)
            .map(|_| tile(Bilingual::new("Clicks", "点击次数"), "{clicks}")),
        behind
            .total(col::CONVERSIONS)
            .map(|_| tile(Bilingual::new("Conversions", "转化次数"), "{conversions}")),
        (behind.metrics.converts() && behind.metrics.cost > 0.0 && !has_sales).then(price),
        has_sales.then(|| tile(Bilingual::new("Conversion value", "转化价值"), "{value}")),
        has_sales.then(|| tile(Bilingual::new("Return on spend", "支出回报率"), "{roas}%")),
        stated.map(|_| tile(listed_heading(), "{cost}").behind("", listed)),
    ];
    if behind.total(col::COST).is_none() {
        return Vec::new();
    }
    tiles.into_iter().flatten().collect()
}

/// Takes a tile's figure without the campaigns whose conversions are in doubt, where those would swamp it.
fn without_inflated<'a>(
    account: &Account<'a>,
    report: &Report<'a>,
    tile: Finding<'a>,
) -> Finding<'a> {
    let inflated = account.campaigns().iter();
    let inflated = inflated.filter(|it| it.results.trust == Trust::Inflated && !it.name.is_empty());
    let names = inflated.map(|it| it.name).collect_vec();
    if names.is_empty() {
        return tile;
    }
    let rest = report.all.iter();
    let rest: Behind = rest
        .filter(|row| !names.contains(&row.campaign()))
        .collect();
    let share = rest.metrics.conversions / report.all.metrics.conversions;
    if !rest.metrics.converts() || share > 0.75 {
        return tile;
    }
    tile.behind("", rest).names("campaigns", names).says(
        "without {campaigns}, whose conversions are in doubt",
        "不含转化存疑的 {campaigns}",
    )
}

/// The spend outside the listed search terms, where it is too little for the check that reports it.
pub fn unlisted<'a>(account: &Account<'a>) -> Option<Finding<'a>> {
    ListedShare::new(account)
        .ok()
        .filter(|listed| !listed.is_small() && !listed.is_all())
        .map(|listed| listed.finding())
}

pub fn coverage<'a>(checked: usize, asked: usize) -> Finding<'a> {
    Finding::new(Place::Verdict)
        .name("checked", checked)
        .name("asked", asked)
        .aside(
            "This data allowed {checked} of the {asked} checks.",
            "现有数据支持 {asked} 项检查中的 {checked} 项。",
        )
}

/// Tells the client when nothing was `found` for them to act on, so that a short audit does not look unfinished.
pub fn all_clear<'f, 'a: 'f>(
    verdict: Finding<'a>,
    account: &Account<'a>,
    mut found: impl Iterator<Item = &'f Finding<'a>>,
) -> Finding<'a> {
    let is_fault = |finding: &Finding| {
        let action = finding.action.first();
        action.is_some_and(|it| it.is_for(Reader::Client))
            || matches!(finding.place, Place::Proven | Place::Fix | Place::Judgement)
    };
    let overall = account.overall().ok();
    let is_idle = overall.is_some_and(|it| it.has(col::COST) && it.all.metrics.cost <= 0.0);
    let is_clear = !is_idle && verdict.action.is_empty() && !found.any(is_fault);
    verdict
        .tells_client_if(
            is_idle,
            "Nothing was spent in this period.",
            "这段时间没有任何花费。",
        )
        .tells_client_if(
            is_clear,
            "These figures alone do not show what to change.",
            "仅凭这些数据还看不出该改什么。",
        )
}

/// Adds what the tests of search terms could tell, so that "nothing proven" is read rightly.
pub fn verdict<'a>(finding: Finding<'a>, account: &Account<'a>, any_proven: bool) -> Finding<'a> {
    match account.baseline() {
        Ok((terms, baseline)) => {
            let barren: f64 = terms
                .tested()
                .map(Term::metrics)
                .filter(|it| !it.converts())
                .map(|it| it.cost)
                .sum();
            let by_chance: f64 = terms
                .tested()
                .map(|term| term.metrics().cost * (-term.tally.due_by_clicks).exp())
                .sum();
            let usual = baseline.usual.metrics;
            let is_normal =
                usual.clicks > 0.0 && by_chance > barren / 2.0 && barren > usual.cost / 10.0;
            let finding = if is_normal {
                barren_share(finding, terms, usual, barren)
            } else {
                finding
            };
            finding
                .percent("by_chance", 100.0 * by_chance / baseline.usual.metrics.cost)
                .name("tests", group_digits(&baseline.comparison.tests.to_string()))
                .aside_if(
                    !any_proven && baseline.comparison.tests == 0,
                    "No waste is proven: no search or theme has yet cost enough to test. A longer period would tell more.",
                    "没有任何浪费得到证实：尚无字词或主题的花费足以检验。导出更长的时段可以说明更多问题。",
                )
                .tells_client_if(
                    !any_proven && baseline.comparison.tests == 0,
                    "No search has yet cost enough to tell whether it wastes money.",
                    "目前还没有哪个搜索的花费多到足以判断它是否浪费。",
                )
                .aside_if(
                    !any_proven && baseline.comparison.tests > 0,
                    "No waste is proven: {tests} of the searches and themes had enough spend to test, and none did worse than chance can explain.",
                    "没有任何浪费得到证实。花费足以检验的字词和主题共 {tests} 个，其表现均可用偶然解释。",
                )
                .tells_client_if(
                    !any_proven && baseline.comparison.tests > 0,
                    "We found no search that clearly wastes money.",
                    "我们没有发现明显浪费预算的搜索。",
                )
                .aside_if(
                    is_normal,
                    "Searches that have not converted took {barren}% of the listed spend. That is normal: most get only a few clicks, so even sound searches would leave about {by_chance}% without a conversion. Blocking them all would lose customers.",
                    "尚无转化的搜索占已列出花费的 {barren}%。这很正常：多数搜索只有少量点击，即使都没有问题，也会有约 {by_chance}% 没有转化。全部屏蔽会失去客户。",
                )
                .tells_client_if(
                    is_normal,
                    "Searches that have not converted took {barren}% of the listed spend. That is normal, since most get only a few clicks, and blocking them all would lose customers.",
                    "尚无转化的搜索占已列出花费的 {barren}%。这很正常，因为多数搜索只有少量点击；全部屏蔽会失去客户。",
                )
        }
        Err(_) => match account.overall() {
            Ok(report) if !report.counts_conversions() => uncounted(finding, report),
            report => finding.says_if(
                report.is_ok_and(|report| !report.all.metrics.converts()),
                "Nothing has converted yet, so there is no result to compare with.",
                "目前还没有任何转化，因此没有可供比较的结果。",
            ),
        },
    }
}

/// Gives `{barren}`. `tested` has the totals of the tested searches, and those that never converted cost `barren`.
fn barren_share<'a>(
    finding: Finding<'a>,
    terms: &Terms<'a>,
    tested: Metrics,
    barren: f64,
) -> Finding<'a> {
    let converting = terms.tested().filter(|term| term.metrics().converts());
    let converting: Behind = converting.flat_map(|term| terms.rows_of(term)).collect();
    let converting = converting.because(
        "the searches that converted, without the brand's",
        "有转化的搜索（不含品牌搜索）",
    );
    let all = Behind::of_rows(tested, terms.tested_rows()).because(TESTED.en, TESTED.zh);
    finding
        .sum("tested_cost", Unit::Money, all, col::COST)
        .sum("converting_cost", Unit::Money, converting, col::COST)
        .percent("barren", 100.0 * barren / tested.cost)
        .formula(
            "barren",
            "(tested_cost - converting_cost) / tested_cost * 100",
        )
}

/// Asks for the Conversions column. "All conv." is too generous to judge by, but it shows the best that can be true.
fn uncounted<'a>(finding: Finding<'a>, report: &Report<'a>) -> Finding<'a> {
    let spend = report.all.metrics.cost;
    let sum = |column| -> f64 {
        if !report.has(column) {
            return 0.0;
        }
        report.all.iter().filter_map(|row| row.number(column)).sum()
    };
    let conversions = sum(col::ALL_CONVERSIONS);
    let value = sum(col::ALL_CONVERSION_VALUE);
    let rows = Behind::of_report(report);
    finding.cost_of("spend", rows.clone())
        .count("generous_count", conversions)
        .money("generous_price", spend / conversions)
        .percent("generous_return", 100.0 * value / spend)
.cells("generous_count", rows.clone(), col::ALL_CONVERSIONS, Aggregate::Sum)
.sum("generous_value", Unit::Money, rows, col::ALL_CONVERSION_VALUE)
.formula("generous_price", "spend / generous_count")
.formula("generous_return", "generous_value / spend * 100")
        .stake(spend)
        .aside(
            "The data has no Conversions column, so it cannot tell waste from profit, and no search is blocked.",
            "数据中没有“转化次数”列，无法区分浪费与收益，因此不屏蔽任何搜索。",
        )
        .tells_client(
            "The figures that we had do not include conversions, so this audit cannot say what paid off.",
            "现有数据不含转化次数，因此本次审计无法说明哪些花费是值得的。",
        )
        .action_if(
            spend > 0.0,
            "Export a report with the Conversions column: without it, {spend} of spend cannot be judged.",
            "请导出含“转化次数”列的报告：缺少该列，{spend} 的花费无从评判。",
        )
        .action_is_aside()
        .then_if(
            spend > 0.0 && conversions > 0.0,
            "All conv., which counts secondary actions too, shows {generous_count} at {generous_price} each.",
            "按包含次要操作的“所有转化次数”计，共 {generous_count} 次，每次 {generous_price}。",
        )
        .then_if(
            spend > 0.0 && conversions > 0.0 && value > 2.0 * conversions,
            "Their value is a return of {generous_return}%.",
            "其价值相当于 {generous_return}% 的回报率。",
        )
        .by_hand(
            "Open the Campaigns or Search terms table, add the column under Columns, and download that table.",
            "请打开“广告系列”或“搜索字词”表格，在“列”中添加该列，再下载该表格。",
        )
}

/// What the figures cover, and what they leave out.
pub fn notes<'a>(
    account: &Account<'a>,
    is_one_currency: bool,
    tested_terms: bool,
) -> Vec<Finding<'a>> {
    let note = || Finding::new(Place::Data);
    let reports = Kind::ALL
        .into_iter()
        .filter(|&kind| kind != Kind::Totals)
        .map(|kind| account.combined(kind))
        .collect_vec();
    let parts = || reports.iter().flat_map(|report| &report.parts);
    // A report by day or device repeats another on purpose.
    let is_split = |report: &Report| {
        report
            .parts
            .iter()
            .chain(&report.overlapping)
            .any(|part| part.is_split())
    };
    let unexpected = reports
        .iter()
        .filter(|report| report.is_of(Kind::SearchTerms) || !is_split(report));
    let overlapping = unexpected
        .flat_map(|report| &report.overlapping)
        .map(|part| part.title)
        .collect_vec();
    let (dated, undated): (Vec<_>, Vec<_>) = parts()
        .copied()
        .filter(|part| part.is_recent() && part.has(col::CONVERSIONS))
        .partition(|part| part.has(col::DATE));
    let terms = account.report(Kind::SearchTerms).ok().filter(|terms| {
        tested_terms
            && account.baseline().is_ok()
            && (terms.parts.len() > 1
                || !account.overall().is_ok_and(|all| std::ptr::eq(all, *terms)))
    });
    let notes = [
        (!account.strangers.is_empty()).then(|| {
            Finding::new(Place::Glance).names("files", account.strangers.iter().map(|part| part.title)).aside(
                "Left out as another account's, going by its name, totals, campaigns or searches: {files}. Audit each account in a run of its own. If it is one account, add a Campaigns report that lists all the campaigns.",
                "根据账户名称、总计、广告系列或搜索内容判断，以下文件属于另一个账户，未予计入：{files}。请为每个账户单独运行审计；若确属同一账户，请补充列出全部广告系列的广告系列报告。",
            )
        }),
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
            let pooled = note().names("files", terms.parts.iter().map(|part| part.title)).behind("", Behind::of_report(terms));
            pooled.aside(
                "The search terms that were tested come from {files}: {spent} for {outcome}.",
                "参与检验的搜索字词来自 {files}：花费 {spent}，{outcome}。",
            )
        }),
        (!overlapping.is_empty()).then(|| {
            note().names("files", &overlapping).aside(
                "Rows of {files} were left out of the totals, as another export covers the same spend or has more columns. They still guard against a wrong negative.",
                "{files} 中的部分行未计入总数，因为其他导出文件已涵盖相同花费或列更完整；这些行仍用于防止误加否定关键字。",
            )
        }),
        (!dated.is_empty()).then(|| {
            note().name("days", LAG_DAYS).aside(
                "The tests leave out the last {days} days, whose conversions are still arriving.",
                "检验未包含最近 {days} 天，因为其转化仍在陆续计入。",
            )
            .tells_client(
                "Conversions from the last {days} days are still arriving, so we did not judge those days.",
                "最近 {days} 天的转化仍在陆续计入，因此未对这几天作评判。",
            )
        }),
        (!undated.is_empty()).then(|| {
            note().name("days", LAG_DAYS).names("files", undated.iter().map(|part| part.title)).aside(
                "{files} ends within the last {days} days. Some conversions are still to arrive, so results look worse than they will.",
                "{files} 的截止日期在最近 {days} 天之内，部分转化尚未计入，因此效果看起来会比实际差。",
            )
            .tells_client(
                "Conversions from the last {days} days are still arriving, so the results will improve a little.",
                "最近 {days} 天的转化仍在陆续计入，因此效果还会略有提升。",
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}
