//! The answers about cost that a client may be sent.

use super::*;

#[test]
fn a_change_in_cost_per_conversion_is_found_in_earlier_months_or_denied() {
    let sandbox = Sandbox::new();
    let task = "Why did my CPA jump?";
    let earlier = said(&run(
        &sandbox,
        task,
        &[leads("2024-09-01", "2025-01-20")],
        &[],
    ));
    assert_has(
        &earlier,
        &[
            "from €15.71 to €27.50",
            "In 2024-11-01 – 2025-01-20",
            "Week of: 2024-09-03",
        ],
    );
    let none = said(&run(
        &sandbox,
        task,
        &[leads("2024-06-01", "2024-09-20")],
        &[],
    ));
    assert!(
        none.starts_with("There was no clear jump") && !none.contains("Look first"),
        "{none}"
    );
}

#[test]
fn an_average_over_a_reports_stated_days_is_measured_and_no_proposal() {
    let sandbox = Sandbox::new();
    let archive = run(
        &sandbox,
        "What did we spend per day?",
        &[TERMS.to_owned()],
        &[],
    );
    assert_has(&said(&archive), &["€50.00"]);
    assert_eq!(archive["deliverable"]["items"][0]["standing"], "measured");
}
