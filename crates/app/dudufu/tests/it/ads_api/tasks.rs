//! An ads manager's smaller tasks, from the question to the changed account.

use dudufu_ads_fake::Account;
use serde_json::{Value, json};

use super::{Agency, assert_says, changes_of};
use crate::audit::traces::assert_figures_rest_on_inputs;

fn ads_of(agency: &Agency, status: &str) -> Vec<String> {
    let account = agency.fake.account();
    account
        .all("adGroupAd")
        .filter(|ad| ad["status"] == status)
        .map(|ad| ad["ad"].to_string())
        .collect()
}

#[test]
fn a_disapproved_ad_is_replaced_by_one_of_sound_lines() {
    let agency = Agency::new();
    agency.task("Repair disapproved or thin ads", &[]).exits(0);
    agency.carry_out(&["apply", "last"]);
    let enabled = ads_of(&agency, "ENABLED");
    let paused = ads_of(&agency, "PAUSED");
    assert_eq!((enabled.len(), paused.len()), (3, 1));
    assert!(
        paused[0].contains("!!")
            && enabled
                .iter()
                .all(|ad| !ad.contains("!!") && !ad.contains("FAST"))
    );
}

#[test]
fn a_thin_ad_gets_a_fuller_one_beside_it_once() {
    let agency = Agency::new();
    {
        let mut account = agency.fake.account();
        let ad = account
            .resources
            .values_mut()
            .rfind(|resource| resource["ad"].is_object())
            .unwrap();
        ad["ad"]["responsiveSearchAd"]["headlines"] =
            json!([{"text": "Boilers"}, {"text": "Repairs"}, {"text": "Visits"}]);
        ad["policySummary"]["approvalStatus"] = json!("APPROVED");
    }
    agency.task("Repair disapproved or thin ads", &[]).exits(0);
    agency.carry_out(&["apply", "last"]);
    assert_eq!(
        (
            ads_of(&agency, "ENABLED").len(),
            ads_of(&agency, "PAUSED").len()
        ),
        (4, 0)
    );
    assert!(
        changes_of(
            &agency
                .task("Repair disapproved or thin ads", &[])
                .exits(0)
                .json()
        )
        .is_empty()
    );
}

#[test]
fn a_jump_in_cost_per_conversion_is_traced_to_click_prices_and_a_bid() {
    let output = Agency::new()
        .run(&[
            "run",
            "Why did our CPA jump?",
            "--project",
            "harbour",
            "--yes",
        ])
        .exits(0);
    assert_says(&output, "Price of a click");
    assert_says(&output, "maximum bid for a click $4.00 → $6.00");
    assert!(!output.stdout.contains("no clear jump"));
}

#[test]
fn moving_budget_keeps_the_total() {
    let agency = Agency::new();
    agency.register_with(100, "");
    // Emergency spends its whole budget, and Google would say so.
    let mut account = agency.fake.account();
    account.campaign("Emergency")["primaryStatus"] = json!("LIMITED");
    account.campaign("Emergency")["primaryStatusReasons"] = json!(["BUDGET_CONSTRAINED"]);
    drop(account);
    let budgets = || -> Vec<i64> {
        let amount = |budget: &Value| budget["amountMicros"].as_str().unwrap().parse().unwrap();
        agency
            .fake
            .account()
            .all("campaignBudget")
            .map(amount)
            .collect()
    };
    let before = budgets();
    agency
        .task("Pace the month and move budget between campaigns", &[])
        .exits(0);
    agency.carry_out(&["apply", "last"]);
    assert_ne!(budgets(), before);
    assert_eq!(budgets().iter().sum::<i64>(), before.iter().sum::<i64>());
}

#[test]
fn a_follow_up_leads_with_what_was_applied_and_what_followed() {
    let agency = Agency::new();
    agency.audit();
    let day = jiff::ZonedDateTime::now()
        .date()
        .checked_sub(jiff::Span::new().days(12))
        .unwrap()
        .to_string();
    agency
        .run(&["memory", "applied", "last", "1", "--on", &day])
        .exits(0);
    let archive = agency
        .task(
            "Report the effect of last week's changes to the client",
            &[],
        )
        .exits(0)
        .json();
    let items = &archive["deliverable"]["items"];
    assert_eq!(
        (
            &items[0]["group"],
            &items[1]["traces"]["days_before"]["shown"]
        ),
        (&json!("What was applied"), &json!("28"))
    );
    assert_eq!(
        items[1]["traces"]["daily_before"]["from"]["formula"]["formula"],
        "cost_before / 28"
    );

    agency.run(&["runs", "verify", "last"]).exits(0);
}

#[test]
fn the_figures_of_an_audit_rest_on_the_accounts_rows() {
    let agency = Agency::new();
    let own = format!("account_id: \"{}\", brand_names: [harbour]", super::ACCOUNT);
    let registry = format!("projects:\n  harbour: {{{own}}}\n");
    agency.sandbox.write(super::REGISTRY, registry);
    assert_figures_rest_on_inputs(&agency.audit(), 50);
    *agency.fake.account() = Account::shop("USD");
    assert_figures_rest_on_inputs(&agency.audit(), 50);
}
