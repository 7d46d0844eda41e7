//! What a launch lacks, each with what would supply it.

use dudufu_evidence::Gap;
use dudufu_text::{Lang, say};
use itertools::Itertools;

use super::naming::is_plain;
use crate::light::gap;

/// How many keywords or products a gap names.
const LISTED: usize = 8;

fn planner_export(lang: Lang, language: &str) -> String {
    say!(
        lang,
        "A Keyword Planner export for this market in {language}, given with `--input`",
        "该市场的{language}关键字规划师导出文件（用 `--input` 提供）"
    )
}

pub fn no_keywords(lang: Lang, language: &str) -> Gap {
    gap(
        &say!(
            lang,
            "The {language} campaign, which has no keywords",
            "{language}广告系列（没有关键字）"
        ),
        &planner_export(lang, language),
    )
}

pub fn no_range(lang: Lang, language: &str) -> Gap {
    gap(
        &say!(
            lang,
            "Demand, bids and a budget range in {language}",
            "{language}的需求、出价和预算区间"
        ),
        &planner_export(lang, language),
    )
}

pub fn no_budget(lang: Lang) -> Gap {
    match lang {
        Lang::En => gap(
            "Creating a campaign that has no budget",
            "`monthly_budget=AMOUNT` at a pause, or bids in the account's currency",
        ),
        Lang::Zh => gap(
            "创建尚无预算的广告系列",
            "暂停时输入 `monthly_budget=金额`，或提供以账户货币计的出价",
        ),
    }
}

pub fn no_location(lang: Lang) -> Gap {
    match lang {
        Lang::En => gap(
            "Creating campaigns, which need a location",
            "A country as `--market`; add it to MARKETS.yaml if it is not built in",
        ),
        Lang::Zh => gap(
            "创建广告系列（需要地理位置）",
            "用 `--market` 指定国家；未内置的请添加到 MARKETS.yaml",
        ),
    }
}

pub fn no_ads(lang: Lang, language: &str) -> Gap {
    let needs = say!(
        lang,
        "A model, or `sells` and `selling_points` in {language} in the project registry",
        "模型，或在项目注册表中用{language}填写 `sells` 和 `selling_points`"
    );
    gap(&say!(lang, "Ads in {language}", "{language}广告"), &needs)
}

pub fn no_page(lang: Lang, language: &str) -> Gap {
    let needs = say!(
        lang,
        "The {language} page under `pages` in the project registry",
        "在项目注册表的 `pages` 中填写{language}页面"
    );
    gap(
        &say!(
            lang,
            "A landing page in {language} for the ads",
            "广告所需的{language}落地页"
        ),
        &needs,
    )
}

pub fn no_place(lang: Lang) -> Gap {
    match lang {
        Lang::En => gap(
            "Creating campaigns in places that could not be resolved",
            "A signed-in account, Google's geotargets file, or the `locations` setting",
        ),
        Lang::Zh => gap(
            "在无法解析的地点创建广告系列",
            "已登录的账户、Google 的 geotargets 文件，或 `locations` 设置",
        ),
    }
}

/// The first few that have no number, which would need a source.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = names
        .filter(|name| is_plain(name))
        .take(LISTED)
        .join("”, “");
    (!names.is_empty()).then(|| format!("“{names}”"))
}

pub fn unasked<'a>(lang: Lang, products: impl Iterator<Item = &'a str>) -> Option<Gap> {
    let products = listed(products)?;
    Some(gap(
        &say!(
            lang,
            "Products that the task does not ask for, such as {products}",
            "任务未要求的产品，如{products}"
        ),
        lang.pick(
            "A task that names them too, or says “all products”",
            "在任务中一并写明，或写“所有产品”",
        ),
    ))
}

pub fn no_product(lang: Lang, language: &str) -> Gap {
    gap(
        &say!(
            lang,
            "The {language} campaign, since no product in {language} is known to be the one asked for",
            "{language}广告系列（无法确定哪个{language}产品是任务所指）"
        ),
        &say!(
            lang,
            "Its {language} name in `sells` and in the task, or a model",
            "在 `sells` 和任务中写明其{language}名称，或使用模型"
        ),
    )
}

pub fn passed_over(lang: Lang, ideas: &[&str]) -> Option<Gap> {
    let ideas = listed(ideas.iter().copied())?;
    Some(gap(
        &say!(
            lang,
            "Searches that may be for something else, such as {ideas}",
            "可能另有所指的搜索，如{ideas}"
        ),
        lang.pick(
            "A model, or an entry in `sells` for each that you sell",
            "模型，或把确实销售的项目加入 `sells`",
        ),
    ))
}
