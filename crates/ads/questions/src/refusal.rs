//! Why a question goes unanswered, and what would help.

use dudufu_ads_model::period::Period;
use dudufu_ads_model::table::Kind;
use dudufu_text::{Hinted, Lang, closest, say};
use itertools::Itertools;

use crate::account::Account;
use crate::dimension::Dimension;
use crate::metric::Metric;
use crate::question::Asked;

/// How many of the account's names a hint lists.
const NAMES_LISTED: usize = 8;

pub fn no_data(lang: Lang) -> Hinted {
    Hinted::new(lang.pick("there is no account data to look this up in", "没有可供查询的账户数据")).hint(lang.pick(
        "give an export with `--input`, or with `--project` a project whose account you are signed in to",
        "请用 `--input` 提供导出文件，或用 `--project` 指定已登录账户的项目",
    ))
}

/// For words that are neither in the vocabulary nor names in the data. `kind` is what the question calls them.
pub fn unknown(words: &[&str], kind: Option<Dimension>, account: &Account) -> Hinted {
    let lang = account.lang;
    let quoted = words
        .iter()
        .map(|word| format!("“{word}”"))
        .join(lang.pick(", ", "、"));
    let message = match kind.map(|kind| kind.one(lang)) {
        Some(kind) => say!(
            lang,
            "the data has no {kind} {quoted}",
            "数据中没有{kind}{quoted}"
        ),
        None => say!(
            lang,
            "{quoted} was not understood, and is no name in the data, so the question is not answered",
            "无法理解{quoted}，数据中也没有这个名称，因此未作回答"
        ),
    };
    let kind = kind.unwrap_or(Dimension::Campaign);
    let word = words.first().copied().unwrap_or_default();
    let names = || {
        account
            .columns(kind.column())
            .flat_map(|cells| cells.values())
            .filter(|it| !it.is_empty())
    };
    let listed = names()
        .unique()
        .take(NAMES_LISTED)
        .join(lang.pick(", ", "、"));
    let many = kind.many(lang);
    let hint = match closest(word, names().take(5_000)) {
        _ if listed.is_empty() && kind != Dimension::Campaign => supply(kind, lang),
        _ if kind == Dimension::SearchTerm => say!(
            lang,
            "Google does not list rare searches; for those that hold these words, ask for “search terms containing {word}”",
            "Google 不会列出较少见的搜索；如需包含该文本的搜索，请问“包含{word}的搜索词”"
        ),
        Some(near) => say!(lang, "did you mean “{near}”?", "是指“{near}”吗？"),
        None if listed.is_empty() => reword(lang),
        None => say!(
            lang,
            "the data's {many} include {listed}; or {}",
            "数据中的{many}有：{listed}；或者{}",
            reword(lang)
        ),
    };
    Hinted::new(message).hint(hint)
}

/// For words that have a meaning, but none in the place where they stand.
pub fn unaccounted(words: &str, lang: Lang) -> Hinted {
    let message = say!(
        lang,
        "“{words}” was not understood where it stands, so the question is not answered",
        "无法理解“{words}”在此处的含义，因此未作回答"
    );
    Hinted::new(message).hint(reword(lang))
}

pub fn vague(lang: Lang) -> Hinted {
    Hinted::new(lang.pick(
        "the question does not say what to measure",
        "问题没有说明要查什么指标",
    ))
    .hint(reword(lang))
}

pub fn unchecked(lang: Lang) -> Hinted {
    Hinted::new(lang.pick(
        "the answer failed the check of its figures, so it is not given",
        "答案未通过数值核对，因此未作回答",
    ))
    .hint(reword(lang))
}

/// For an instruction such as "pause campaigns with ROAS under 2".
pub fn by_rule(lang: Lang) -> Hinted {
    Hinted::new(lang.pick(
        "an instruction must name what it changes, and this one gives a threshold",
        "指令必须写出要更改的对象，而不能只给出条件",
    ))
    .hint(lang.pick(
        "ask which ones pass it, as in “which campaigns have ROAS under 2”, and then name them",
        "请先查询符合条件的对象，例如“哪些广告系列的ROAS低于2”，再写出名称",
    ))
}

fn reword(lang: Lang) -> String {
    say!(
        lang,
        "ask in the form “cost and CPA by campaign in October”; an open question needs a model, set under `[models.default]` in dudufu.toml. To ask for new campaigns, start with “Launch”",
        "请按“10月各广告系列的花费和转化成本”的形式提问；开放式问题需要模型（在 dudufu.toml 的 `[models.default]` 中配置）。如需新建广告系列，请写明“冷启动”"
    )
}

pub fn unreported(words: &str, lang: Lang) -> Hinted {
    Hinted::new(say!(lang, "the Google Ads data has nothing on “{words}”", "Google Ads 数据中没有“{words}”")).hint(lang.pick(
        "it has cost, impressions, clicks, conversions and their value; the rest is in your analytics, your shop or the other platform",
        "其中只有费用、展示、点击、转化及转化价值；其余数据请查看网站分析工具、店铺后台或相应平台",
    ))
}

pub fn profit(lang: Lang) -> Hinted {
    Hinted::new(lang.pick(
        "profit cannot be computed, since the data has no margins or cost of goods",
        "数据中没有毛利率或商品成本，无法计算利润",
    ))
    .hint(lang.pick(
        "ask for conversion value and cost, or for ROAS",
        "可以改问转化价值和花费，或 ROAS",
    ))
}

pub fn forecast(lang: Lang) -> Hinted {
    Hinted::new(lang.pick("the data holds no forecast of that", "数据中没有这方面的预测")).hint(lang.pick(
        "ask “are we on budget this month” or “what if I raise the budget by 20%”, or use Google's Performance Planner",
        "可以问“本月预算进度”或“如果预算提高20%会怎样”，或使用 Google 的效果规划师",
    ))
}

pub fn no_brand(lang: Lang) -> Hinted {
    Hinted::new(lang.pick(
        "nothing in the data is marked as brand",
        "数据中没有标明品牌的内容",
    ))
    .hint(lang.pick(
        "name the campaign, or give the Search terms report and `--set brand=NAME`",
        "请写出广告系列名称，或提供搜索字词报告并加上 `--set brand=名称`",
    ))
}

/// No report has these dimensions together.
pub fn no_dimensions(dimensions: &[Dimension], lang: Lang) -> Hinted {
    let names = dimensions
        .iter()
        .map(|it| it.one(lang))
        .unique()
        .join(lang.pick(" and ", "和"));
    let finest = dimensions
        .iter()
        .copied()
        .min()
        .unwrap_or(Dimension::Campaign);
    let hint = match dimensions {
        [_] => supply(finest, lang),
        _ => say!(
            lang,
            "give {} with columns or segments for {names}",
            "请提供含{names}列或细分的{}",
            report(finest.report(), lang)
        ),
    };
    Hinted::new(say!(
        lang,
        "no report in the data gives figures by {names}",
        "现有报告中没有按{names}划分的数据"
    ))
    .hint(hint)
}

/// The reports that fit the question lack a metric's columns.
pub fn no_metric(metric: Metric, kind: Kind, lang: Lang) -> Hinted {
    let (name, report) = (metric.name(lang), report(kind, lang));
    let columns = metric
        .columns()
        .iter()
        .map(|column| column.replace('_', " "))
        .join(lang.pick(" and ", "、"));
    let recorded = match metric
        .columns()
        .contains(&dudufu_ads_model::table::col::CONVERSION_VALUE)
    {
        true => lang.pick(
            "; if that value is always zero, the account's conversions carry none",
            "；如果该值始终为零，说明账户的转化没有设置价值",
        ),
        false => "",
    };
    let unset = match metric {
        Metric::MaxCpc => lang.pick(
            "a campaign with automatic bidding has no manual bids; for any other, ",
            "自动出价的广告系列没有手动出价；否则",
        ),
        Metric::TargetCpa | Metric::TargetRoas => lang.pick(
            "a campaign's first target is set in Google Ads; if it has one, ",
            "广告系列的首个目标需在 Google Ads 中设置；如已设置，",
        ),
        _ => "",
    };
    Hinted::new(say!(
        lang,
        "the data has no {name} for this question",
        "数据中没有此问题所需的{name}"
    ))
    .hint(say!(
        lang,
        "{unset}give {report} with columns for {columns}{recorded}",
        "{unset}请提供含 {columns} 列的{report}{recorded}"
    ))
}

/// For "overlap" with no report of rivals, which may as well be about the account's own campaigns.
pub fn no_overlap(lang: Lang) -> Hinted {
    Hinted::new(lang.pick("the data has no overlap rate", "数据中没有重叠率")).hint(lang.pick(
        "for rivals, give the Auction insights report; an audit finds the searches for which Performance Max and Search both pay",
        "若指竞争对手，请提供竞价分析报告；效果最大化与搜索广告系列重复付费的搜索，可通过审计查出",
    ))
}

/// The reports that fit the question cover `held`, and cannot give the period asked for.
pub fn no_period(asked: &Asked, held: Option<Period>, kind: Kind, lang: Lang) -> Hinted {
    let Asked { period, words } = asked;
    let wanted = match words.is_empty() {
        true => period.to_string(),
        false => say!(lang, "“{words}” ({period})", "“{words}”（{period}）"),
    };
    let message = match held {
        Some(held) if held.overlaps(*period) => say!(
            lang,
            "the data has no figures for just {wanted}: the report covers {held}, and is not split by day",
            "数据中没有{wanted}的单独数据：报告涵盖 {held}，且未按天细分"
        ),
        Some(held) => say!(
            lang,
            "the data has nothing for {wanted}: it covers {held}",
            "数据不包含{wanted}：现有数据涵盖 {held}"
        ),
        None => say!(
            lang,
            "the report does not say what days it covers, so it cannot give {wanted}",
            "报告未注明日期范围，无法给出{wanted}的数据"
        ),
    };
    let report = report(kind, lang);
    Hinted::new(message).hint(say!(
        lang,
        "give {report} for {period}, or for a longer period segmented by day; or name a period that the data has",
        "请提供 {period} 的{report}，或涵盖该时段且按天细分的报告；也可以改问数据已有的时间段"
    ))
}

/// What would give the figures of one dimension.
pub fn supply(dimension: Dimension, lang: Lang) -> String {
    let (name, report) = (dimension.one(lang), report(dimension.report(), lang));
    match dimension.report() {
        Kind::Campaigns | Kind::Segments if dimension != Dimension::Campaign => {
            say!(
                lang,
                "give {report} with a column or segment for {name}, using `--input`",
                "请用 `--input` 提供含{name}列或细分的{report}"
            )
        }
        _ => say!(
            lang,
            "give {report} with `--input`",
            "请用 `--input` 提供{report}"
        ),
    }
}

/// A report as Google Ads names it.
pub fn report(kind: Kind, lang: Lang) -> String {
    let (en, zh) = match kind {
        Kind::SearchTerms => ("Search terms", "搜索字词"),
        Kind::Keywords => ("Search keywords", "搜索关键字"),
        Kind::Negatives => ("Negative keywords", "否定关键字"),
        Kind::AdGroups => ("Ad groups", "广告组"),
        Kind::Ads => ("Ads", "广告"),
        Kind::Products => ("Products", "商品"),
        Kind::AssetGroups => ("Asset groups", "素材资源组"),
        Kind::Assets => ("Assets", "素材资源"),
        Kind::LandingPages => ("Landing pages", "着陆页"),
        Kind::Audiences => ("Audiences", "受众群体"),
        Kind::Placements => ("Placements", "展示位置"),
        Kind::SearchCategories => ("Search terms insights", "搜索字词分析洞见"),
        Kind::AuctionInsights => ("Auction insights", "竞价分析"),
        Kind::ConversionActions => ("Conversion actions", "转化操作"),
        Kind::Demographics => ("Demographics", "受众特征"),
        Kind::ChangeHistory => ("Change history", "更改历史记录"),
        Kind::Locations => ("Locations", "地理位置"),
        _ => ("Campaigns", "广告系列"),
    };
    say!(lang, "the {en} report", "{zh}报告")
}

/// A ranking was asked for within each of more groups than an answer holds.
pub fn too_many_orders(outer: Dimension, most: usize, lang: Lang) -> Hinted {
    let (one, many) = (outer.one(lang), outer.many(lang));
    Hinted::new(say!(
        lang,
        "a ranking for each {one} is given only for up to {most} {many} that the report lists",
        "只能为报告中列出的至多 {most} 个{many}分别排名"
    ))
    .hint(say!(
        lang,
        "name one {one}, or a shorter period",
        "请指定一个{one}，或缩短时间段"
    ))
}

pub fn several(lang: Lang) -> Hinted {
    Hinted::new(lang.pick(
        "these questions cannot be answered together",
        "这些问题无法一并回答",
    ))
    .hint(lang.pick("ask them one at a time", "请逐个提问"))
}

/// Pacing was asked for a period that is not the last month of the data.
pub fn other_month(asked: &Asked, held: Option<Period>, lang: Lang) -> Hinted {
    if held.is_none_or(|held| !held.overlaps(asked.period)) {
        return no_period(asked, held, Kind::Campaigns, lang);
    }
    let words = &asked.words;
    Hinted::new(say!(
        lang,
        "pacing is worked out only for the data's last month, which “{words}” is not",
        "只能计算数据中最后一个月的预算进度，而“{words}”不是"
    ))
    .hint(lang.pick(
        "ask for that period's cost, or give a report that ends with it",
        "可以改问该时段的花费，或提供截至该月的报告",
    ))
}
