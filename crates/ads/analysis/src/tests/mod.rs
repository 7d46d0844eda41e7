mod accounts;
mod advice;
mod campaigns;
mod checks;
mod combining;
mod doubts;
mod first_actions;
mod history;
mod inquiries;
mod keywords;
mod mornings;
mod negatives;
mod paused;
pub mod random;
mod reading;
mod restraint;
mod returns;
mod simulated;
mod strangers;
mod themes;
mod workings;

use dudufu_ads_model::trade::check;
use dudufu_evidence::{CheckedItem, Column, Currency, Draft, Numbers, Origin, Source, Table};
use dudufu_text::Lang;
use dudufu_workflow::{Deliverable, Run, ToolError, ToolOutput};
use itertools::Itertools;
use serde_json::{Value, json};

use super::RUN_CHECKS;
use crate::compliance;
use dudufu_ads_model::change::{Change, Negative};
use dudufu_ads_model::table::{build, col};

/// In tests, the table of findings also has each number as the analysis computed it, under this prefix.
pub const OWN: &str = "own_";

const OCTOBER: &str = "2026-10-01 2026-10-31";

/// Ordinary traffic: a click costs 1, and one in twenty converts.
const TERMS: &str =
    "search_term,campaign,ad_group,match_type,added_excluded,clicks,cost,conversions
pipe repair,A,G,exact,added,1000,1000,50
drain service,A,G,exact,added,1000,1000,50
tap fitting,A,G,exact,added,1000,1000,50
";

/// A table in dollars, from CSV that uses our column names. `period` is two dates, or empty.
fn source(kind: &str, period: &str, csv: &str) -> Source {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let header = reader.headers().unwrap().clone();
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let named = header.iter().any(|name| name == col::CURRENCY);
    let currency = if named {
        Currency::Column(col::CURRENCY.into())
    } else {
        Currency::Code("USD".into())
    };
    let column = |(index, name): (usize, &str)| {
        let cells = rows.iter().map(|row| &row[index]);
        if col::type_of(name).unwrap().is_number() {
            build::numbers(
                name,
                Numbers::from_decimals(cells.map(|cell| cell.parse().ok())).unwrap(),
                &currency,
            )
        } else {
            Column::text(name, cells.collect())
        }
    };
    let table = Table::new(header.iter().enumerate().map(column).collect()).unwrap();
    let mut source = Source::from_table(Origin::Account, "export.csv", table);
    source.about.kind = Some(kind.to_owned());
    let details = ["period_start", "period_end"]
        .into_iter()
        .zip(period.split_whitespace());
    source.about.details = details
        .map(|(name, date)| (name.to_owned(), date.to_owned()))
        .collect();
    source
}

/// The tables of a file as Google Ads exports it.
fn exported(name: &str, bytes: &[u8]) -> Vec<Source> {
    dudufu_ads_exports::sources(name, bytes, &Default::default()).unwrap()
}

fn of_advertiser(run: Run, advertiser: &dudufu_ads_model::trade::Advertiser) -> Run {
    let details = dudufu_knowledge::Details::new(advertiser).unwrap();
    Run {
        project: Some(dudufu_knowledge::Project {
            details,
            ..Default::default()
        }),
        ..run
    }
}

fn terms(rows: &str) -> Source {
    source("search_terms", OCTOBER, &format!("{TERMS}{rows}"))
}

fn run(sources: impl IntoIterator<Item = Source>) -> Run {
    let sources = sources
        .into_iter()
        .enumerate()
        .map(|(index, source)| (format!("s{}", index + 1), source));
    Run {
        task: "Audit this account".into(),
        sources: sources.collect(),
        ..Run::default()
    }
}

fn with(mut run: Run, setting: &str) -> Run {
    run.settings.extend(
        setting
            .split_once('=')
            .map(|(name, value)| (name.to_owned(), value.to_owned())),
    );
    run
}

fn analyse(tool: &str, arguments: &Value, run: &Run) -> Result<ToolOutput, ToolError> {
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    runtime
        .unwrap()
        .block_on(crate::tools().try_out(tool, arguments, run))
}

/// The changes that the checks of these areas propose.
fn proposed(areas: &[&str], run: &Run) -> Vec<Value> {
    let arguments = json!({"areas": areas, "with_draft": true});
    let output = analyse(RUN_CHECKS, &arguments, run).unwrap();
    let draft: Draft = serde_json::from_value(output.result["draft"].clone()).unwrap();
    let mut sources = run.sources.clone();
    let ids = (sources.len() + 1..).map(|number| format!("s{number}"));
    sources.extend(ids.zip(output.sources));
    Deliverable::from(check(&draft, &sources, &run.task)).changes
}

struct Report(Deliverable);

/// Whatever the data, every item must pass the evidence check and every change the review.
fn report(tool: &str, run: &Run) -> Report {
    let output = analyse(tool, &json!({"with_draft": true}), run).unwrap();
    let draft: Draft = serde_json::from_value(output.result["draft"].clone()).unwrap();
    let mut sources = run.sources.clone();
    let ids = (sources.len() + 1..).map(|number| format!("s{number}"));
    sources.extend(ids.zip(output.sources));
    workings::assert_agree(&sources);
    let checked = check(&draft, &sources, &run.task);
    assert_eq!(
        checked
            .dropped()
            .map(|item| format!("{}: {:?}", item.text, item.reason))
            .collect_vec(),
        [""; 0]
    );
    let deliverable = Deliverable::from(checked);
    assert_eq!(compliance::violations(run, &deliverable), [""; 0]);
    let findings = run.lang.pick("Findings", "发现");
    assert!(
        deliverable
            .items
            .iter()
            .any(|item| item.section.as_deref() == Some(findings))
    );
    Report(deliverable)
}

fn audit(run: &Run) -> Report {
    report(RUN_CHECKS, run)
}

fn in_both_languages(tool: &str, run: &Run) -> Report {
    let en = report(tool, run);
    let zh = report(
        tool,
        &Run {
            lang: Lang::Zh,
            ..run.clone()
        },
    );
    assert_eq!(en.0.changes, zh.0.changes);
    en
}

impl Report {
    fn of(&self, check: &str) -> Vec<&CheckedItem> {
        self.0
            .items
            .iter()
            .filter(|item| item.check.as_deref() == Some(check))
            .collect()
    }

    fn text(&self) -> String {
        self.0.items.iter().map(|item| &item.text).join("\n")
    }

    fn actions(&self) -> Vec<String> {
        let actions = self
            .0
            .items
            .iter()
            .filter(|item| item.show == Some(dudufu_evidence::Show::Action));
        actions.map(|item| item.text.clone()).collect()
    }

    fn changes(&self) -> Vec<String> {
        let words = |change| {
            Change::from_json(change)
                .unwrap()
                .words(Lang::En)
                .to_string()
        };
        self.0.changes.iter().map(words).collect()
    }

    fn is_unchecked(&self, check: &str) -> bool {
        self.0
            .not_checked
            .iter()
            .any(|gap| gap.check.as_deref() == Some(check))
    }

    fn negatives(&self) -> Vec<Negative> {
        self.0
            .changes
            .iter()
            .filter_map(|change| Change::from_json(change).unwrap().added_negative().cloned())
            .collect()
    }

    fn blocked(&self) -> Vec<String> {
        self.negatives()
            .iter()
            .map(|negative| negative.match_type.notation(&negative.text))
            .sorted()
            .collect()
    }

    /// The cost at a glance, for each currency.
    fn costs(&self) -> Vec<&str> {
        let tiles = self
            .0
            .items
            .iter()
            .filter(|item| item.show == Some(dudufu_evidence::Show::Tile));
        tiles
            .filter(|tile| tile.written_cells.values().all(|cell| cell == "{cost}"))
            .map(|tile| &*tile.traces["cost"].shown)
            .collect()
    }
}
