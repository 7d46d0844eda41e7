//! Checking the ad text that a task quotes, or that an export holds.

use dudufu_evidence::{Column, Draft, Figure, Item};
use dudufu_text::{Hinted, fold, say};
use dudufu_workflow::triage::quoted;
use dudufu_workflow::{AgentError, Run, Stage};
use itertools::Itertools;

use super::tools::{CHECK_COPY, LINE, counts};
use super::{analyse, needs_model};
use dudufu_ads_model::rules::{Field, Rules, width};
use dudufu_ads_model::table::{Kind, col};

const SHOWN: usize = 40;
const TEXT: &str = "text";
const WIDTH: &str = "width";
const LIMIT: &str = "limit";
const PROBLEMS: &str = "problems";
const RESULT: &str = "result";

/// What a task calls its lines.
const HEADLINE: [&str; 2] = ["headline", "标题"];
const DESCRIPTION: [&str; 2] = ["description", "描述"];

/// Checks the lines against the rules. It gives the ids of the sources that were read, and a row for each line, those
/// with problems first.
pub fn check(run: &Run) -> Result<(Vec<String>, Vec<Column>), Hinted> {
    let mut parents = Vec::new();
    let mut lines = in_task(&run.task);
    if lines.is_empty() {
        parents = Kind::Ads
            .tables(&run.sources)
            .map(|(id, _)| id.to_owned())
            .collect();
        lines = in_ads(run);
    }
    if lines.is_empty() {
        return Err(Hinted::new(
            run.lang
                .pick("there is no ad text to check", "没有可检查的广告文字"),
        )
        .hint(run.lang.pick(
            "put each line in quotation marks, or give the Ads report with `--input`. To ask for new campaigns, start with “Launch”",
            "请给每条文案加上引号，或用 `--input` 提供广告报告。如需新建广告系列，请写明“冷启动”",
        )));
    }
    let checked = lines
        .into_iter()
        .map(|(field, text)| (field, text, Rules::of(run).text(field, text)));
    let checked = checked
        .sorted_by_key(|(.., violations)| violations.is_empty())
        .collect_vec();
    let results = checked
        .iter()
        .map(|(.., violations)| match violations.as_slice() {
            [] => say!(run.lang, "No rule is broken", "未违反任何规则"),
            _ => violations
                .iter()
                .map(|violation| &violation.message)
                .join("; "),
        });
    let columns = vec![
        Column::text(TEXT, checked.iter().map(|(_, text, _)| text).collect()),
        counts(WIDTH, checked.iter().map(|(_, text, _)| width(text))),
        counts(LIMIT, checked.iter().map(|(field, ..)| field.max_width())),
        counts(
            PROBLEMS,
            checked.iter().map(|(.., violations)| violations.len()),
        ),
        Column::text(RESULT, results.collect()),
    ];
    Ok((parents, columns))
}

/// What the task quotes, or else lists after a colon. Each is what the words before it last called it.
fn in_task(task: &str) -> Vec<(Field, &str)> {
    let mut lines = quoted(task);
    if lines.is_empty() {
        let listed = task
            .split_once([':', '：'])
            .map_or("", |(_, listed)| listed);
        lines = listed
            .split(['\n', '|', ';', '；'])
            .map(|line| line.trim().trim_start_matches("- "))
            .collect();
    }
    let field = |line: &str| {
        let before = fold(
            task.get(..line.as_ptr().addr() - task.as_ptr().addr())
                .unwrap_or_default(),
        );
        let last = |names: [&str; 2]| {
            names
                .into_iter()
                .filter_map(|name| before.rfind(name))
                .max()
        };
        let called = |names: [&str; 2]| names.into_iter().any(|name| fold(task).contains(name));
        match (last(DESCRIPTION), last(HEADLINE)) {
            (None, None) if called(HEADLINE) => Field::Headline,
            (None, None)
                if called(DESCRIPTION) || width(line) > Field::Headline.max_width() * 3 / 2 =>
            {
                Field::Description
            }
            (description, headline) if description > headline => Field::Description,
            _ => Field::Headline,
        }
    };
    lines
        .into_iter()
        .filter(|line| !line.is_empty())
        .map(|line| (field(line), line))
        .collect()
}

/// Each different line of the collected ads.
pub(crate) fn in_ads(run: &Run) -> Vec<(Field, &str)> {
    let columns = col::HEADLINES
        .map(|name| (Field::Headline, name))
        .into_iter();
    let columns = columns.chain(col::DESCRIPTIONS.map(|name| (Field::Description, name)));
    let texts = Kind::Ads
        .tables(&run.sources)
        .cartesian_product(columns)
        .filter_map(|((_, table), (field, name))| Some((field, table.texts(name)?)));
    texts
        .flat_map(|(field, texts)| texts.iter().map(move |text| (field, text)))
        .filter(|(_, text)| !text.is_empty())
        .unique()
        .collect()
}

/// Answers with a count of the problems, and a row for each line worth showing.
pub(crate) async fn draft(stage: &Stage) -> Result<Draft, AgentError> {
    let id = analyse(stage, CHECK_COPY).await?;
    let run = stage.run();
    let lang = run.lang;
    let problems = run
        .sources
        .get(&id)
        .and_then(|source| source.table()?.numbers(PROBLEMS))
        .map_or(&[][..], |problems| problems.units());
    let summary = Item::sentence(lang.pick(
        "Lines checked: {lines}. Problems found: {problems}.",
        "已检查 {lines} 条文案，发现 {problems} 个问题。",
    ))
    .figure("lines", Figure::count(&id))
    .figure("problems", Figure::sum(&id, PROBLEMS));
    let row = |line: usize| {
        let cells = [
            (lang.pick("Line", "内容"), "{text}"),
            (lang.pick("Width", "宽度"), "{width} / {limit}"),
            (lang.pick("Result", "结果"), "{result}"),
        ];
        let cell = |column| Figure::value(&id, column).filter(LINE, line.to_string());
        [TEXT, WIDTH, LIMIT, RESULT]
            .into_iter()
            .fold(Item::row(cells), |item, column| {
                item.figure(column, cell(column))
            })
    };
    // Of many lines, only those with a problem are worth a row.
    let shown = if problems.len() > SHOWN {
        problems.iter().filter(|&&count| count > 0).count()
    } else {
        problems.len()
    };
    Ok(Draft {
        items: [summary]
            .into_iter()
            .chain((1..=shown.min(SHOWN)).map(row))
            .collect(),
        not_checked: vec![needs_model(
            lang,
            lang.pick(
                "Whether the wording is clear and persuasive",
                "文案是否清晰、有说服力",
            ),
        )],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_what_the_task_calls_it() {
        let headline = Field::Headline;
        let description = Field::Description;
        assert_eq!(
            in_task("Check the headline 'A b' and description \"C d\""),
            [(headline, "A b"), (description, "C d")]
        );
        assert_eq!(
            in_task("Is 'A b' fine as a description?"),
            [(description, "A b")]
        );
        assert_eq!(
            in_task("检查这两条标题：甲 | 乙"),
            [(headline, "甲"), (headline, "乙")]
        );
    }
}
