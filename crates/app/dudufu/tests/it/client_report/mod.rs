//! What goes to a client, from exports. This file has the accounts and helpers that the tests share.

mod answers;
mod audit;
mod figures;
mod languages;
mod steps;

use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::Value;

use crate::support::Sandbox;

const MONTHLY: &str = "Write the monthly client report";
const HEADER: &str = "Day,Campaign,Currency code,Clicks,Cost,Conversions";

/// The listed searches hold two thirds of the account's spend.
const TERMS: &str = "Search terms report\n\"November 1, 2024 - November 30, 2024\"
Search term,Campaign,Currency code,Clicks,Cost,Conversions
boiler repair,Boilers,EUR,50,600.00,5
new boiler,Boilers,EUR,20,300.00,2
boiler manual,Boilers,EUR,10,100.00,0
Total: Other search terms,,EUR,40,500.00,5
Total: Account,,EUR,120,1500.00,12
";

/// One line or more for each day.
fn rows(from: &str, to: &str, lines: impl Fn(Date) -> String) -> String {
    let [from, to]: [Date; 2] = [from, to].map(|day| day.parse().unwrap());
    from.series(1.day())
        .take_while(|day| *day <= to)
        .map(lines)
        .collect()
}

/// Boilers spends 100 a day for 5 conversions, and from November 2024 for 2. Brand spends 10 for 2.
fn leads(from: &str, to: &str) -> String {
    let lines = |day: Date| {
        let conversions = if day < jiff::civil::date(2024, 11, 1) {
            5
        } else {
            2
        };
        format!("{day},Boilers,EUR,50,100.00,{conversions}\n{day},Brand,EUR,20,10.00,2\n")
    };
    format!("{HEADER}\n{}", rows(from, to, lines))
}

/// Runs a task on these files, and gives its archive. No item may fail the check.
fn run(sandbox: &Sandbox, task: &str, files: &[String], more: &[&str]) -> Value {
    let mut arguments = vec![
        "run".to_owned(),
        task.to_owned(),
        "--json".to_owned(),
        "--yes".to_owned(),
    ];
    for (number, text) in files.iter().enumerate() {
        sandbox.write(&format!("{number}.csv"), text);
        arguments.push(format!("--input={number}.csv"));
    }
    let arguments = arguments
        .iter()
        .map(String::as_str)
        .chain(more.iter().copied());
    let output = sandbox.run(&arguments.collect::<Vec<_>>()).exits(0);
    assert!(!output.stdout.contains("NO_SOURCE"), "{}", output.stdout);
    output.json()
}

/// The text of each item, on a line of its own.
pub fn said(archive: &Value) -> String {
    let items = archive["deliverable"]["items"].as_array().unwrap();
    items
        .iter()
        .map(|item| item["text"].as_str().unwrap().to_owned() + "\n")
        .collect()
}

/// What a reader sees of a page.
pub fn visible(page: &str) -> String {
    let body = page
        .split_once("<body")
        .unwrap()
        .1
        .split_once("<dialog")
        .unwrap()
        .0;
    let texts = body
        .split('<')
        .filter_map(|piece| Some(piece.split_once('>')?.1));
    texts
        .collect::<String>()
        .replace('\u{a0}', " ")
        .replace("&#39;", "'")
}

fn client_page(sandbox: &Sandbox, more: &[&str]) -> String {
    let arguments = [&["runs", "report", "last", "--format", "client"], more].concat();
    sandbox.run(&arguments).exits(0).stdout
}

#[track_caller]
pub fn assert_has(text: &str, expected: &[&str]) {
    for words in expected {
        assert!(text.contains(words), "no “{words}” in:\n{text}");
    }
}

/// October and November 2024, and as much of December as `to` asks for.
fn autumn(to: &str, lines: impl Fn(Date) -> String) -> [String; 1] {
    [format!("{HEADER}\n{}", rows("2024-10-01", to, lines))]
}
