//! One deliverable in every format.
#![cfg(test)]

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use dudufu_evidence::Vocabulary;
use dudufu_evidence::*;
use dudufu_report::{Report, SourceEntry, html_policy};
use dudufu_text::Lang;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

const HOSTILE: &str = "=1+1 </script><img src=x> [a](b) | \u{202E}\u{1b}[2J\n# *x*";

fn sources(terms: &[&str]) -> Sources {
    let rows = 1..=terms.len() as i64;
    let table = Table::new(vec![
        Column::text("term", terms.iter().collect()),
        Column::number(
            "cost",
            Kind::Money(Currency::Code("USD".into())),
            Numbers::from_units(rows.clone().map(|row| row * 100_025).collect(), 2),
        ),
        Column::number(
            "clicks",
            Kind::Count,
            Numbers::from_units(rows.collect(), 0),
        ),
    ]);
    let mut page = Source::from_text(
        Origin::Page,
        "Benchmarks",
        "In retail the median click costs 1.37 these days.",
    );
    page.about.url = Some("javascript:alert(1)".into());
    Sources::from([
        (
            "s1".into(),
            Source::from_table(Origin::Account, "terms.csv", table.unwrap()),
        ),
        ("s2".into(), page),
    ])
}

fn cell(column: &str, row: usize) -> Value {
    json!({"source": "s1", "where": {"clicks": row}, "column": column})
}

fn checked(sources: &Sources, show: &str) -> Checked {
    let total = json!({"source": "s1", "column": "cost", "aggregate": "sum", "format": "money"});
    let row = |row| {
        json!({"section": "Findings", "group": "Where does the money go?", "show": show,
               "cells": {"Term": "{term}", "Cost": "{cost}", "Share": "{share}%", "Of": "{total}"},
               "figures": {"term": cell("term", row), "cost": cell("cost", row), "total": total,
                           "share": {"formula": "cost / total * 100", "places": 1}}})
    };
    let items = json!([
        {"id": "total", "section": "At a glance", "show": "tile", "cells": {"Cost": "{total}"}, "figures": {"total": total}},
        {"section": "Do first", "show": "action", "kind": "proposal", "text": "Cap the budget at {budget}.",
         "figures": {"budget": {"proposed": "50", "basis": ["total"], "format": "money"}}},
        {"section": "Findings", "judgement": true, "text": "Retail pays {cpc} a click, so “{term}” looks dear.",
         "quotes": [{"source": "s2", "text": "the median click costs 1.37"}],
         "figures": {"cpc": {"quote": 0, "number": "1.37"}, "term": cell("term", 3)}},
        row(3), row(2), row(1),
    ]);
    let gaps =
        json!([{"check": "K3", "text": "Low Quality Score", "needs": "The keywords report"}]);
    let checked = check(
        &serde_json::from_value(json!({"items": items, "not_checked": gaps})).unwrap(),
        sources,
        "",
        Vocabulary::general(),
    );
    assert_eq!(checked.dropped().next(), None);
    checked
}

fn report<'a>(checked: &'a Checked, sources: &'a Sources) -> Report<'a> {
    Report {
        task: "Audit this account",
        project: "acme",
        cover: Default::default(),
        id: "0a1b",
        time: "2026-04-01T09:00:00Z".parse().unwrap(),
        lang: Lang::En,
        written_in: Lang::En,
        status: "approved",
        approved: true,
        verdict: Some("[APPROVED]"),
        failure: None,
        items: &checked.items,
        not_checked: &checked.not_checked,
        skipped: Vec::new(),
        cautions: &[],
        sources: sources
            .iter()
            .map(|(id, it)| SourceEntry {
                id,
                about: &it.about,
                rows: it.table().map(Table::rows),
            })
            .collect(),
    }
}

fn sample() -> (Checked, Sources) {
    let sources = sources(&["وظائف سباك", "水道の修理", "emergency plumber near me"]);
    (checked(&sources, "bars"), sources)
}

fn inspector_data(html: &str) -> Value {
    serde_json::from_str(
        html.split_once("id=\"evidence\">")
            .unwrap()
            .1
            .split_once("</script>")
            .unwrap()
            .0,
    )
    .unwrap()
}

#[test]
fn terminal_and_markdown() {
    let (checked, sources) = sample();
    insta::assert_snapshot!("terminal", report(&checked, &sources).terminal(80));
    insta::assert_snapshot!(
        "markdown_zh",
        Report {
            lang: Lang::Zh,
            ..report(&checked, &sources)
        }
        .markdown()
    );
}

#[test]
fn terminal_text_fits_its_width_and_columns_line_up_in_any_script() {
    let (checked, sources) = sample();
    for width in [30, 45, 60, 200] {
        let text = report(&checked, &sources).terminal(width);
        assert!(text.lines().all(|line| line.width() <= width), "{text}");
        assert!(text.contains("3,000.75"), "{text}");
    }
    let text = report(&checked, &sources).terminal(80);
    let rows: Vec<usize> = text
        .lines()
        .filter(|line| line.contains("%  $"))
        .map(UnicodeWidthStr::width)
        .collect();
    assert_eq!(rows, [rows[0]; 3]);
}

#[test]
fn each_figure_of_the_page_opens_its_formula_and_rows() {
    let (checked, sources) = sample();
    let html = report(&checked, &sources).html(&sources);
    let data = inspector_data(&html);
    let number = html
        .split_once("\">50.0%</button>")
        .unwrap()
        .0
        .rsplit('"')
        .next()
        .unwrap();
    let share = &data["entries"][number.parse::<usize>().unwrap()];
    assert_eq!(share["words"], "cost / total * 100");
    let total = &data["entries"][share["inputs"][1].as_u64().unwrap() as usize];
    assert_eq!(
        (&total["words"], &total["cells"]["sample"]),
        (&json!("sum of cost over all rows"), &json!([2, 1, 0]))
    );
    assert_eq!(
        data["sources"]["s1"]["rows"]["0"],
        json!(["وظائف سباك", "1,000.25", "1"])
    );
    for expected in [
        html_policy().as_str(),
        "<bdi lang=\"ar\" dir=\"rtl\">",
        "<bdi lang=\"ja\"",
        "figure proposed",
        "mark judgement",
    ] {
        assert!(html.contains(expected), "{expected}");
    }
}

#[test]
fn a_quote_that_its_item_already_says_is_not_repeated() {
    let sources = sources(&["a"]);
    let in_full = |text: &str| {
        let draft = Draft {
            items: vec![Item::sentence(text).quote("s2", "the median click")],
            ..Draft::default()
        };
        let html = report(
            &check(&draft, &sources, "", Vocabulary::general()),
            &sources,
        )
        .html(&sources);
        assert_eq!(
            inspector_data(&html)["entries"][0]["quote"][0],
            "In retail "
        );
        (
            html.contains("class=\"quote\""),
            html.contains("class=\"quote-mark"),
        )
    };
    assert_eq!(
        [
            in_full("Retail has a benchmark."),
            in_full("It gives the median click.")
        ],
        [(true, false), (false, true)]
    );
}

#[test]
fn every_chart_is_drawn_from_its_table() {
    let sources = sources(&["a", "b", "c"]);
    for (show, shape) in [
        ("bars", "width=\"100%\""),
        ("scatter", "class=\"label\""),
        ("columns", "rx=\"1.5\""),
        ("lines", "series-2"),
        ("interval", "class=\"span\""),
        ("trend", "class=\"trend\""),
    ] {
        let html = report(&checked(&sources, show), &sources).html(&sources);
        assert!(html.contains(shape) && !html.contains("NaN"), "{show}");
    }
}

#[test]
fn a_strangers_text_stays_text() {
    let sources = sources(&["a", "b", HOSTILE]);
    let checked = checked(&sources, "scatter");
    let lines = [HOSTILE.to_owned()];
    let report = Report {
        task: HOSTILE,
        project: HOSTILE,
        approved: false,
        failure: Some(HOSTILE),
        skipped: lines.to_vec(),
        cautions: &lines,
        ..report(&checked, &sources)
    };
    let html = report.html(&sources);
    let markdown = report.markdown();
    for text in [&html, &markdown, &report.terminal(80)] {
        assert!(!text.contains(['\u{202E}', '\u{1b}']) && text.contains("u{202e}"));
    }
    assert!(html.contains("not approved") && markdown.contains("not approved"));
    assert!(!html.contains("<img") && !html.contains("javascript:"));
    assert_eq!(html.matches("</script>").count(), 2);
    assert!(
        markdown.contains(
            r"| =1+1 \</script>\<img src=x> [a]\(b) \| \\u{202e}\\u{1b}[2J # \*x\* | 3,000.75 |"
        ),
        "{markdown}"
    );

    let mut workbook = Xlsx::new(Cursor::new(report.xlsx().unwrap())).unwrap();
    for name in workbook.sheet_names() {
        assert!(workbook.worksheet_formula(&name).unwrap().is_empty());
    }
}

#[test]
fn markdown_starts_with_what_a_person_has_to_confirm() {
    let (checked, sources) = sample();
    let report = Report {
        cautions: &["Check the hours.".to_owned()],
        ..report(&checked, &sources)
    };
    let markdown = report.markdown();
    let first = markdown.split("\n## ").nth(1).unwrap();
    assert!(first.starts_with("For a person to confirm\n\n- Check the hours."));
}

#[test]
fn the_workbook_has_real_numbers_and_a_sheet_for_each_table() {
    let (checked, sources) = sample();
    let mut workbook = Xlsx::new(Cursor::new(report(&checked, &sources).xlsx().unwrap())).unwrap();
    assert_eq!(
        workbook.sheet_names(),
        ["Summary", "Where does the money go", "Figures"]
    );
    let table = workbook.worksheet_range("Where does the money go").unwrap();
    let expected = [
        Data::String("emergency plumber near me".into()),
        Data::Float(3000.75),
        Data::Float(0.5),
    ];
    assert_eq!(table.rows().nth(1).unwrap()[..3], expected);
}

#[test]
fn the_page_holds_a_bounded_sample_of_rows() {
    let columns = (0..60).map(|column| {
        Column::text(
            format!("c{column}"),
            vec!["x".repeat(500); 600].iter().collect(),
        )
    });
    let row = Column::number(
        "row",
        Kind::Count,
        Numbers::from_units((0..600).collect(), 0),
    );
    let sources = Sources::from([(
        "s1".into(),
        Source::from_table(
            Origin::File,
            "wide",
            Table::new(columns.chain([row]).collect()).unwrap(),
        ),
    )]);
    let item = |from: i64| {
        Item::sentence("{n}").figure(
            "n",
            Figure::count("s1").filter("row", Condition::at_least(from)),
        )
    };
    let checked = check(
        &Draft {
            items: (0..600).step_by(25).map(item).collect(),
            ..Draft::default()
        },
        &sources,
        "",
        Vocabulary::general(),
    );
    let html = report(&checked, &sources).html(&sources);
    assert!(html.len() < 2_200_000, "{}", html.len());
    assert!(
        inspector_data(&html)["sources"]["s1"]["rows"]
            .get("575")
            .is_some(),
        "the last figure has no row"
    );
}
