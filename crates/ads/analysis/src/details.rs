//! The tables and charts at the end of an audit.

use dudufu_evidence::Show;
use dudufu_text::Bilingual;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::checks::top;
use super::data::{Account, Group, Report, Row, Term, group_by, place_label};
use super::finding::{Finding, Place};
use super::output::of_choice;
use super::stats;
use super::workings::{Behind, TESTED};
use dudufu_ads_model::table::{Kind, col};

const BARS: usize = 6;
const ROWS: usize = 8;
const WEEKS: usize = 13;

/// This many converting searches can be read one by one, and only the owner knows a rival's name.
const FEW: usize = 12;

/// Ad groups that hold less than this share of the spend are a corner of the account, or of another period.
const TELLING_SHARE: f64 = 0.1;

/// Where the money goes, what it brings, and how sure that is.
pub fn details<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let tables = [campaigns, ad_groups, searches, match_types, trend];
    tables
        .into_iter()
        .flat_map(|table| table(account))
        .collect()
}

fn row<'a>(heading: Bilingual, name: impl ToString, rows: &Group<'a>) -> Finding<'a> {
    Finding::new(Place::Detail)
        .name("subject", name)
        .rows(rows)
        .figure_cell(heading, "{subject}")
}

/// Ends a table with what it leaves out of its report, so that the two add up. `left_out` words that.
fn with_rest<'a>(
    mut table: Vec<Finding<'a>>,
    report: Option<&Report<'a>>,
    left_out: Bilingual,
) -> Vec<Finding<'a>> {
    let (Some(first), Some(report)) = (table.first(), report) else {
        return table;
    };
    let shown = table.iter().filter_map(|row| row.behind.get(""));
    let rest = shown.fold(Behind::of_report(report), |rest, shown| rest.without(shown));
    if rest.metrics.cost < 0.005 && rest.metrics.conversions < 0.005 {
        return table;
    }
    let has_results = rest.total(col::CONVERSIONS).is_some();
    let rest = rest.because("the rows that the table leaves out", "表中未列出的数据行");
    let finding = Finding::new(Place::Detail)
        .behind("", rest)
        .says(left_out.en, left_out.zh)
        .aside_if(
            report.settled().rows.len() < report.all.rows.len() && first.show != Some(Show::Trend),
            "Nor does it count the rows that the tests leave out, such as those of the last days.",
            "检验未使用的数据行（如最近几天的）也未计入。",
        )
        .tells_client_if(
            report.settled().rows.len() < report.all.rows.len() && first.show != Some(Show::Trend),
            "Nor does it count the days that we did not judge, such as the last few.",
            "未作评判的日期（如最近几天）也未计入。",
        )
        .says_if(
            has_results,
            "The rest took {spent} for {outcome}.",
            "其余部分花费 {spent}，{outcome}。",
        )
        .says_if(
            !has_results,
            "The rest took {spent}.",
            "其余部分花费 {spent}。",
        );
    let heading = first.heading;
    table.push(Finding { heading, ..finding });
    table
}

fn campaigns<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let campaigns = account.overall().ok().map(|report| &**report.campaigns());
    let campaigns = campaigns
        .filter(|campaigns| campaigns.len() > 1)
        .into_iter()
        .flatten();
    let bar = |(name, rows)| {
        let bar = row(Bilingual::new("Campaign", "广告系列"), name, rows)
            .metric_cells()
            .shown_as(Show::Bars);
        bar.under("Where does the money go?", "钱花在了哪里？")
    };
    let spending = campaigns.filter(|(_, rows)| rows.metrics.cost > 0.0);
    let left_out = Bilingual::new(
        "The table has only the costliest campaigns.",
        "表中只列出花费最多的广告系列。",
    );
    with_rest(
        spending.take(BARS).map(bar).collect(),
        account.overall().ok(),
        left_out,
    )
}

fn ad_groups<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let is_telling = account.ad_group_report().is_ok_and(|report| {
        report.all.metrics.converts() && report.all.metrics.cost >= TELLING_SHARE * account.spend()
    });
    let groups = account
        .ad_groups()
        .ok()
        .filter(|groups| is_telling && groups.len() > 2)
        .into_iter()
        .flatten();
    let report = account.ad_group_report();
    let sells =
        account.campaigns().mostly_sell() && report.is_ok_and(|it| it.has(col::CONVERSION_VALUE));
    // The bar is the result, and no colour passes a verdict: each ad group is judged against its own campaign.
    let point = |(&(campaign, name), rows): (&(&str, &str), &Group<'a>)| {
        let bar = row(
            Bilingual::new("Ad group", "广告组"),
            place_label(campaign, name),
            rows,
        );
        let bar = match sells {
            true => bar.cell("Return", "回报率", "{roas}%"),
            false => bar.cell("Cost / conv.", "每次转化费用", "{cpa}"),
        };
        bar.cell("Cost", "费用", "{cost}")
            .cell("Conv.", "转化", "{conversions}")
            .under(
                "Do the costliest ad groups pay off?",
                "花费最多的广告组是否值得？",
            )
            .shown_as(Show::Bars)
    };
    let spending = groups.filter(|(_, rows)| rows.metrics.cost > 0.0);
    let left_out = Bilingual::new(
        "The table has only the costliest ad groups.",
        "表中只列出花费最多的广告组。",
    );
    with_rest(
        spending.take(ROWS).map(point).collect(),
        account.ad_group_report().ok(),
        left_out,
    )
}

fn searches<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let Ok(terms) = account.terms() else {
        return Vec::new();
    };
    let search = |term: &Term| {
        row(
            Bilingual::new("Search", "搜索字词"),
            terms.text(term),
            &terms.group([term]),
        )
        .metric_cells()
    };
    let costliest = top(
        terms.all.iter().filter(|term| term.metrics().cost > 0.0),
        ROWS,
        |term| term.metrics().cost,
    );
    let costliest = costliest
        .into_iter()
        .map(|term| search(term).under("Which searches cost the most?", "哪些搜索花费最多？"));
    let mut converting = terms
        .generic()
        .filter(|term| term.metrics().converts())
        .take(FEW + 1)
        .collect_vec();
    if converting.len() > FEW || terms.all.len() <= 2 * FEW {
        converting.clear();
    }
    let converting = converting.into_iter().map(|term| {
        search(term).under(
            "Which searches converted? A search for a rival may not be a lead for you",
            "哪些搜索有转化？搜索竞争对手的人未必是你的线索",
        )
    });
    let report = account.report(Kind::SearchTerms).ok();
    let cheaper = Bilingual::new(
        "The table has only the costliest searches.",
        "表中只列出花费最多的搜索。",
    );
    let barren = Bilingual::new(
        "The table leaves out searches for the brand, and those that did not convert.",
        "表中不含品牌搜索和没有转化的搜索。",
    );
    let mut tables = with_rest(costliest.collect(), report, cheaper);
    tables.extend(with_rest(converting.collect(), report, barren));
    tables
}

fn match_types<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let groups = account.match_types().into_iter().flatten();
    let groups = groups.filter(|(name, rows)| {
        !name.is_empty() && rows.metrics.rate().is_some_and(|rate| rate <= 1.0)
    });
    let interval = |(name, rows): (&&str, &Group<'a>)| {
        let (low, high) = stats::rate_interval(rows.metrics.conversions, rows.metrics.clicks);
        let name = of_choice(name, account.brief.lang);
        Finding::new(Place::Detail)
            .name("subject", name)
            .behind("", Behind::new(rows).because(TESTED.en, TESTED.zh))
            .cell("Match type", "匹配类型", "{subject}")
            .percent("low", 100.0 * low)
            .percent("high", 100.0 * high)
            .formula("low", "wilson_low(conversions, clicks) * 100")
            .formula("high", "wilson_high(conversions, clicks) * 100")
            .under(
                "Which match types convert, and how sure is that?",
                "各匹配类型的转化率及其不确定范围",
            )
            .cell("Conv. rate", "转化率", "{rate}%")
            .cell("At least", "下限", "{low}%")
            .cell("At most", "上限", "{high}%")
            .cell("Cost / conv.", "每次转化费用", "{cpa}")
            .shown_as(Show::Interval)
    };
    let table = groups.map(interval).collect_vec();
    if table.len() < 2 {
        return Vec::new();
    }
    let left_out = Bilingual::new(
        "The table leaves out searches for the brand, and any whose conversion rate cannot be judged.",
        "表中不含品牌搜索，以及无法判断转化率的搜索。",
    );
    with_rest(table, account.report(Kind::SearchTerms).ok(), left_out)
}

/// The latest whole weeks of a report by day, each with its first day. Fewer than three show no trend, and give none.
pub fn weeks<'a>(daily: &Report<'a>, limit: usize) -> Vec<(Date, Group<'a>)> {
    let Some(period) = daily.period() else {
        return Vec::new();
    };
    // Weeks count back from the last day, so that each is whole.
    let week = |row: Row| {
        let weeks_back = period.end.duration_since(row.date()?).as_hours() / (7 * 24);
        period
            .end
            .checked_sub((7 * weeks_back + 6).days())
            .ok()
            .filter(|&start| start >= period.start)
    };
    let weeks = group_by(daily.all.iter(), week)
        .into_iter()
        .filter_map(|(start, rows)| Some((start?, rows)));
    let weeks = weeks
        .sorted_by_key(|(start, _)| *start)
        .tail(limit)
        .collect_vec();
    if weeks.len() < 3 { Vec::new() } else { weeks }
}

fn trend<'a>(account: &Account<'a>) -> Vec<Finding<'a>> {
    let Ok(daily) = account.daily() else {
        return Vec::new();
    };
    let weeks = weeks(daily, WEEKS);
    let point = |(start, rows): &(_, Group<'a>)| {
        let week = row(Bilingual::new("Week of", "周起始日"), start, rows);
        week.metric_cells()
            .under("How has spend moved?", "花费如何变化？")
            .shown_as(Show::Trend)
    };
    let left_out = Bilingual::new(
        "The table has only the latest whole weeks.",
        "表中只列出最近的完整周。",
    );
    with_rest(weeks.iter().map(point).collect(), Some(daily), left_out)
}
