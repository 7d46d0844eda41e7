//! Tasks as people type them, from triage to the checked first sentence.
//!
//! `shop` and `outfitter` have the exports of invented shops. Each line of a `.tsv` file is a task, a tab, and what its reply must
//! hold, separated by ` | `. `=12.5` is a number, which the reply may round. The numbers were computed from the exports
//! by another program, and the tasks are model-written.

use std::path::Path;

use dudufu_ads_model::trade::{TRADE, TRIAGE, check};
use dudufu_evidence::Decimal;
use dudufu_knowledge::{Layout, Workspace};
use dudufu_text::Lang;
use dudufu_workflow::Run;
use dudufu_workflow::triage::Triager;
use itertools::Itertools;
use jiff::civil::{Date, date};

use crate::{Reply, reply};

/// The day after the last of the shop's data.
const TODAY: Date = date(2026, 12, 10);
const SHOP: [&str; 7] = [
    "days",
    "campaigns",
    "devices",
    "locations",
    "keywords",
    "terms",
    "products",
];
const TERMS: &str = "Search term,Campaign,Clicks,Currency code,Cost
tents,Tents Main,10,USD,30.00
camp beds,Tents Main,5,USD,10.00
";

fn file(name: &str) -> String {
    std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("src/tests")
            .join(name),
    )
    .unwrap()
}

fn shop(names: &[&str]) -> Vec<String> {
    names
        .iter()
        .map(|name| file(&format!("shop/{name}.csv")))
        .collect()
}

/// The first sentence of the answer, or what stands in its place. No item may fail the evidence check.
fn first_line(run: &Run, today: Date) -> String {
    let draft = match reply(run, today) {
        Ok(Reply::Draft(draft)) => draft,
        Ok(other) => return format!("left to {}: {other:?}", run.triage.job),
        Err(refusal) => return format!("refused: {}", refusal.message),
    };
    let checked = check(&draft, &run.sources, &run.task);
    match checked.dropped().next() {
        Some(item) => format!("dropped: {} ({:?})", item.text, item.reason),
        None => checked.items[0].text.clone(),
    }
}

fn holds(line: &str, part: &str) -> bool {
    let Some(wanted) = part.strip_prefix('=') else {
        return line.to_lowercase().contains(&part.to_lowercase());
    };
    let wanted: Decimal = wanted.parse().unwrap();
    let line = line.replace(',', "");
    let numbers = line.split(|it: char| !it.is_ascii_digit() && it != '.');
    let mut numbers = numbers.filter_map(|it| it.trim_end_matches('.').parse::<Decimal>().ok());
    numbers.any(|shown| (shown - wanted).abs() <= Decimal::new(5, shown.scale() + 1))
}

#[track_caller]
fn assert_replies(exports: &[String], cases: &str) {
    assert_replies_on(TODAY, exports, cases);
}

#[track_caller]
fn assert_replies_on(today: Date, exports: &[String], cases: &str) {
    let root = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(Layout::under(root.path(), &TRADE)).unwrap();
    let triager = Triager::new(&workspace, &TRIAGE).unwrap();
    let read = |csv: &String| {
        dudufu_ads_exports::sources("report.csv", csv.as_bytes(), &Default::default()).unwrap()
    };
    let sources = exports
        .iter()
        .flat_map(read)
        .zip(1..)
        .map(|(source, number)| (format!("s{number}"), source));
    let mut run = Run {
        sources: sources.collect(),
        ..Run::default()
    };
    let miss = |case: &str| {
        let (task, parts) = case.split_once('\t').unwrap();
        run.task = task.to_owned();
        run.lang = Lang::of(task);
        run.triage = triager.triage(task, None, None).unwrap();
        let line = first_line(&run, today);
        let is_unexpected = line.starts_with("dropped")
            || line.starts_with("refused") != parts.starts_with("refused");
        (is_unexpected || !parts.split(" | ").all(|part| holds(&line, part)))
            .then(|| format!("MISS {case}\n  => {line}"))
    };
    let misses = cases.lines().filter_map(miss).collect_vec();
    assert!(
        misses.is_empty(),
        "{} missed:\n{}",
        misses.len(),
        misses.join("\n")
    );
}

#[test]
fn overlap_is_not_taken_to_be_with_rivals() {
    let case = "What is the overlap?\trefused | no overlap rate";
    assert_replies(&[TERMS.to_owned()], case);
}

#[test]
fn everyday_questions() {
    assert_replies(&shop(&SHOP), &file("everyday.tsv"));
}

#[test]
fn spend_is_the_reports_total_which_counts_once() {
    let totalled =
        format!("{TERMS}Total: Other search terms,,20,USD,55.00\nTotal: Account,,40,USD,100.00\n");
    let split = "Search term,Campaign,Device,Clicks,Currency code,Cost
tents,Main,Computers,10,USD,30.00
Total: Campaign,,,40,USD,100.00
Total: Campaign,,Computers,40,USD,100.00
";
    for export in [totalled, split.to_owned()] {
        assert_replies(&[export], "How much did we spend?\t$100.00");
    }
}

#[test]
fn a_search_terms_report_answers_only_for_the_searches_that_it_lists() {
    let cases = "How much did we spend?\tthat Google lists | $40.00
What did the search term 'tents' cost?\tsearch term “tents” | $30.00
What did the query 'tents' cost?\t$30.00
What did 'camp beds' cost?\t$10.00
What did the campaign 'tents' cost?\tTents Main | $40.00
What did the search term 'kayaks' cost?\trefused | kayaks
What did the keyword 'kayaks' cost?\trefused | kayaks
What did the campaign 'kayaks' cost?\trefused | kayaks
搜索词“kayaks”花了多少\trefused | kayaks";
    assert_replies(&[TERMS.to_owned()], cases);
}

/// As in real reports, the type of a campaign is blank on some days.
const DAYS: &str =
    "Day,Campaign,Campaign type,Currency code,Impr.,Clicks,Cost,Conversions,Conv. value
2026-10-01,Tents,Search,USD,1000,100,100.00,10,500.00
2026-10-01,Stoves,Performance Max,USD,1000,50,40.00,2,80.00
2026-10-01,Lamps,Search,USD,1000,20,10.00,5,35.00
2026-11-05,Tents,,USD,1000,100,110.00,10,550.00
2026-11-15,Stoves,,USD,1000,50,700.00,1,40.00
2026-11-28,Lamps,Search,USD,1000,20,12.00,5,42.00
2026-11-30,Tents,Search,USD,1000,10,7.00,1,35.00
";

#[test]
fn questions_about_parts_of_a_month_and_days_beside_another() {
    let cases = "spend in early November\t2026-11-01 to 2026-11-10 | $110.00
spend in mid-November\t2026-11-11 to 2026-11-20 | $700.00
spend at the end of November\t2026-11-21 to 2026-11-30 | $19.00
spend in the last quarter of 2026\t2026-10-01 to 2026-11-30 | $979.00
11月初花了多少\t2026-11-01 至 2026-11-10 | $110.00
11月底花了多少\t2026-11-21 至 2026-11-30 | $19.00
What did we spend the day after Black Friday?\tOn 2026-11-28 | $12.00
spend in the 2 weeks before November 16\t2026-11-02 to 2026-11-15 | $810.00
the most expensive day after November 10\t2026-11-15 | $700.00
When did Stoves stop spending?\t2026-11-15
11月广告效果怎么样？\t2026-11-01 至 2026-11-30 | $829.00
Which campaigns are new in November?\trefused | new";
    assert_replies(&[DAYS.to_owned()], cases);
}

#[test]
fn questions_with_multiples_and_bounds_of_merit() {
    let cases = "Which campaigns have ROAS better than 3x?\t2 of the 3 | above 3x | Tents | Lamps
campaigns with CPA worse than 40\t1 of the 3 | above 40 | Stoves
campaigns with CPA better than 5\t1 of the 3 | below 5 | Lamps
哪些广告系列的ROAS好于4倍\t有 1 个 | Tents
Which campaigns have high cost but low conversions?\t1 of the 3 | Stoves
花费高但转化少的广告系列\t有 1 个 | Stoves
Which campaigns spent more than twice the average?\t1 of the 3 | Stoves
Which campaigns spent more than 3x the average?\tnone of the 3
Did we spend twice as much in November as in October?\t$150.00 | $829.00
Which campaigns doubled their spend in November?\tdoubled | $700.00); overall
Which campaign gets the most clicks for the least money?\tlowest CPC | Lamps";
    assert_replies(&[DAYS.to_owned()], cases);
}

#[test]
fn questions_that_rank_some_campaigns_or_set_them_against_one() {
    let cases = "Which campaign except Tents has the highest ROAS?\t“Lamps”, at 350% | out of 2
除了 Tents 以外哪个系列ROAS最高\t最高的广告系列是“Lamps”
rank the campaigns by cost per click, cheapest first\tlowest CPC were “Lamps”
How much did the worst campaign cost us?\tStoves | $740.00
Which campaigns cost more than they bring in?\t1 of the 3 | Stoves
Which campaigns have a better ROAS than Lamps?\trefused | than
花费占比超过20%的系列\trefused";
    assert_replies(&[DAYS.to_owned()], cases);
}

#[test]
fn questions_about_a_type_count_the_days_that_leave_it_blank() {
    let cases = "How much did Performance Max cost?\t$740.00
Search vs Pmax cost in November\t$129.00 | $700.00";
    assert_replies(&[DAYS.to_owned()], cases);
}

#[test]
fn questions_and_instructions_about_targets_and_budgets() {
    let export = "Campaign report
\"November 1, 2026 - November 10, 2026\"
Campaign,Budget,Campaign type,Target ROAS,Currency code,Clicks,Cost,Conversions,Conv. value
Tents,30,Search,400%,USD,100,200.00,10,1000.00
Stoves,20,Performance Max,400%,USD,50,100.00,2,300.00
Lamps,10,Display,200%,USD,20,50.00,5,100.00
";
    let cases = "Which campaigns are missing their ROAS target?\t1 campaign | Stoves
Which campaigns are beating target?\t1 campaign | Tents
Which campaigns are hitting their targets?\t2 campaigns | Tents | Lamps
哪些广告系列没达标\t有 1 个 | Stoves
Is Search cheaper than Pmax?\t$200.00 | $100.00
What does Tents spend per day?\t$20.00
How much does Tents spend compared to its budget?\tfor the campaign “Tents” | $20.00 | $30.00
Pause Stoves and Lamps\tPause campaign
Give Tents another $5 a day\tfrom $30.00 to $35.00
Stoves 的预算降一半\t从 $20.00 改为 $10.00
Pause campaigns with ROAS under 3\trefused | threshold
Move $5 of budget from Stoves to Tents\trefused";
    assert_replies(&[export.to_owned()], cases);
}

#[test]
fn questions_keep_every_row_of_a_value_of_two_words_or_of_none() {
    let terms = "Search term,Match type,Campaign,Clicks,Currency code,Cost,Conversions
tents,Exact match,Main,10,USD,30.00,2
tent,Exact match (close variant),Main,5,USD,20.00,0
best tent,Phrase match (close variant),Main,4,USD,8.00,0
";
    let cases =
        "cost by match type\texact ($30.00) | exact variant ($20.00) | phrase variant ($8.00)
各匹配类型的花费\t“完全匹配变体”（$20.00）
CPA by search term\t“tents” ($15.00) and the others
search terms starting with best\trefused";
    assert_replies(&[terms.to_owned()], cases);
    let keywords = "Keyword,Match type,Ad group,Quality Score,Impr.,Clicks,Currency code,Cost
tents,Exact match,Main, --,100,10,USD,30.00
";
    let case = "What is the average quality score?\trefused | Quality Score";
    assert_replies(&[keywords.to_owned()], case);
}

#[test]
fn questions_about_months_whose_year_has_its_own_column() {
    let export = "Year,Month,Clicks,Cost,Impr.,Conversions
2025,January ,10,$10.00,100,1
2025,February ,10,$20.00,100,2
2026,January ,10,$40.00,100,4
";
    let cases = "spend in January 2025\t=10
spend in 2025\t=30
best month for conversions\t2026-01 | 3 months";
    assert_replies(&[export.to_owned()], cases);
}

#[test]
fn loosely_worded_questions() {
    assert_replies(&shop(&SHOP), &file("loosely-worded.tsv"));
}

/// The last day of the sample exports is the one before.
const AFTER_SAMPLE: Date = date(2026, 12, 1);
const WEEKS_LATER: Date = date(2027, 1, 4);

fn sample() -> Vec<String> {
    let files = dudufu_ads_exports::sample::files().into_iter();
    files
        .filter(|(name, _)| name.ends_with(".csv"))
        .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
        .collect()
}

#[test]
fn questions_about_an_account_without_conversion_values() {
    assert_replies_on(AFTER_SAMPLE, &sample(), &file("plumber.tsv"));
}

#[test]
fn questions_about_one_report_by_day() {
    let mut exports = sample();
    exports.retain(|csv| csv.contains("Day,Campaign,"));
    assert_replies_on(WEEKS_LATER, &exports, &file("by-day.tsv"));
}

#[test]
fn questions_about_reports_without_days() {
    let exports = ["campaigns", "products", "search-terms", "asset-groups"]
        .map(|name| file(&format!("outfitter/{name}.csv")));
    assert_replies_on(WEEKS_LATER, &exports, &file("outfitter.tsv"));
}

/// A word that is not understood could narrow the question, wherever it stands.
#[test]
fn no_question_is_answered_once_it_has_an_unknown_word() {
    let answered = file("everyday.tsv");
    let tasks = answered.lines().filter_map(|case| case.split_once('\t'));
    let tasks = tasks.filter(|(task, wanted)| wanted.contains('=') && !task.contains("free"));
    let with_word = |((task, _), seed): ((&str, &str), usize)| {
        let mut words = task.split(' ').collect_vec();
        words.insert(1 + seed % words.len(), "zorblat");
        format!("{}\trefused", words.join(" "))
    };
    assert_replies(&shop(&SHOP), &tasks.zip(0..).map(with_word).join("\n"));
}

#[test]
fn a_name_that_the_data_lacks_is_not_taken_for_a_word_like_it() {
    let cases = "How much did cots cost in October?\trefused | cots
How much did we spend on tables?\trefused | tables
How much did we spend on shooting?\trefused | shooting
How much did Store cost in October?\trefused | store
What did the leads campaign cost?\trefused | leads
How many did each campaign get?\trefused
pause the ad in Search - Kayaks\trefused
pause the keywords in Search - Kayaks\trefused
change the Kayaks budget by 20\trefused";
    assert_replies(&shop(&SHOP), cases);
}
