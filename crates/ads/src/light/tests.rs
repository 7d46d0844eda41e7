use dudufu_evidence::check;
use dudufu_workflow::Run;

const TERMS: &str = "Search term,Campaign,Clicks,Currency code,Cost
tents,Tents Main,10,USD,30.00
camp beds,Tents Main,5,USD,10.00
";

/// Each row as its heading, its name and its cost.
fn answer(task: &str, csv: &str) -> Vec<String> {
    let sources = crate::export::sources("terms.csv", csv.as_bytes(), &Default::default()).unwrap();
    let sources = sources.into_iter().enumerate().map(|(index, source)| (format!("s{}", index + 1), source));
    let run = Run { task: task.into(), sources: sources.collect(), ..Run::default() };
    let draft = super::totals::draft(&run);
    let checked = check(&draft, &run.sources, task);
    assert_eq!(checked.dropped().count(), 0);
    let rows = draft.items.iter().zip(checked.items).map(|(item, checked)| {
        let heading = item.group.as_deref().unwrap().split(',').next().unwrap();
        format!("{heading}: {} {}", item.cells["Name"], checked.traces["cost"].shown)
    });
    rows.collect()
}

const LISTED: &str = "Listed search terms only (hidden searches are left out)";

#[test]
fn spend_is_the_totals_row_with_the_listed_part_beside_it() {
    let csv = format!("{TERMS}Total: Other search terms,,20,USD,55.00\nTotal: Account,,40,USD,100.00\n");
    assert_eq!(
        answer("How much did we spend?", &csv),
        [
            "The account: Whole account $100.00",
            "The account: Listed terms together $40.00",
            &format!("{LISTED}: Tents Main $40.00")
        ]
    );
}

#[test]
fn a_total_that_is_also_split_by_device_counts_once() {
    let csv = "Search term,Campaign,Device,Clicks,Currency code,Cost
tents,Main,Computers,10,USD,30.00
Total: Campaign,,,40,USD,100.00
Total: Campaign,,Computers,40,USD,100.00
";
    assert_eq!(answer("How much did we spend?", csv)[0], "The account: Whole campaign $100.00");
}

#[test]
fn without_a_totals_row_the_answer_says_what_it_leaves_out() {
    assert_eq!(answer("How much did we spend?", TERMS)[0], format!("{LISTED}: Listed terms together $40.00"));
}

#[test]
fn a_quoted_search_is_a_search_term() {
    for words in ["search", "query", "searches for", "search term"] {
        assert_eq!(answer(&format!("What did the {words} 'tents' cost?"), TERMS), [format!("{LISTED}: tents $30.00")]);
    }
    assert_eq!(answer("What did the Search campaign 'tents' cost?", TERMS), [format!("{LISTED}: Tents Main $40.00")]);
}
