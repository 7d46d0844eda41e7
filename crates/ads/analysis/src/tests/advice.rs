//! Goals, levers, trust and the present, as they bind the audit's changes and a model's.

use dudufu_ads_model::trade::{Advertiser, CampaignTargets};

use super::*;
use crate::{Inadmissible, PLAN_PACING, Profile, admissible};

/// A remodel costs five times what a drain does, and both campaigns run out of budget.
const LEADS: &str =
    "campaign,campaign_type,bid_strategy,budget,lost_to_budget,clicks,cost,conversions
Drains,search,maximize_conversions,100,30,2000,3100,124
Remodels,search,maximize_conversions,200,30,2000,6200,50";

fn leads() -> Run {
    run([source("campaigns", OCTOBER, LEADS)])
}

fn change(json: Value) -> Change {
    Change::from_json(&json).unwrap()
}

fn budget(campaign: &str, amount: u32) -> Value {
    json!({"kind": "set_budget", "campaign": campaign, "amount": amount})
}

fn refusal(run: &Run, change: Value) -> String {
    compliance::violations(
        run,
        &Deliverable {
            changes: vec![change],
            ..Deliverable::default()
        },
    )
    .join("\n")
}

#[test]
fn a_dearer_lead_is_a_question_until_the_registry_gives_its_worth() {
    let report = in_both_languages(RUN_CHECKS, &leads());
    assert!(report.changes().is_empty());
    assert!(report.actions()[0].starts_with("Say what a conversion from Remodels is worth"));

    let remodels = CampaignTargets {
        name: "remodels".into(),
        value: Some(400.into()),
        ..Default::default()
    };
    let mut advertiser = Advertiser {
        campaigns: vec![remodels],
        ..Advertiser::default()
    };
    advertiser.targets.cpa = Some(15.into());
    let changes = audit(&of_advertiser(leads(), &advertiser))
        .changes()
        .join("\n");
    assert!(
        changes.contains("(Remodels): $200.00 → $240")
            && changes.contains("(Drains): $100.00 → $80"),
        "{changes}"
    );
}

#[test]
fn a_models_change_needs_the_direction_that_the_goal_asks_for() {
    assert!(refusal(&leads(), budget("Remodels", 150)).contains("ask the owner"));
    let run = with(leads(), "target_cpa=50");
    assert_eq!(
        refusal(&run, budget("Remodels", 150)) + &refusal(&run, budget("Drains", 120)),
        ""
    );
    assert!(refusal(&run, budget("Remodels", 250)).contains("do not meet the goal"));
    assert!(
        refusal(
            &run,
            json!({"kind": "pause_campaign", "campaign": "Drains"})
        )
        .contains("not shown to miss")
    );
    let misstated =
        json!({"kind": "set_budget", "campaign": "Remodels", "amount": 250, "before": 300});
    assert!(refusal(&run, misstated).contains("do not meet the goal"));
}

#[test]
fn a_models_change_needs_a_trusted_measure_and_a_present() {
    let refused = |period, csv: &str| {
        refusal(
            &with(run([source("campaigns", period, csv)]), "target_cpa=50"),
            budget("Drains", 120),
        )
    };
    assert!(refused(OCTOBER, &LEADS.replace(",124", ",1900")).contains("converts too often"));
    assert!(refused("", LEADS).contains("what period"));
    assert!(refused("2019-01-01 2026-10-31", LEADS).contains("lifetime figures"));
    assert!(
        refusal(&with(run([terms("")]), "target_cpa=50"), budget("A", 120))
            .contains("only the Campaigns report")
    );
}

#[test]
fn a_keyword_that_meets_its_goal_cannot_be_paused() {
    let keywords = "keyword,match_type,campaign,ad_group,clicks,cost,conversions\npipe,exact,A,G,900,900,60\nfoam,exact,A,G,90,90,0";
    let run = run([source("keywords", OCTOBER, keywords)]);
    let pause = |text| {
        refusal(
            &run,
            json!({"kind": "pause_keyword", "text": text, "match": "exact", "campaign": "A", "ad_group": "G"}),
        )
    };
    assert!(pause("pipe").contains("not shown to miss") && pause("foam").is_empty());
}

#[test]
fn settings_alone_decide_the_lever_and_the_present() {
    let bid = change(json!({"kind": "set_bid", "campaign": "A", "ad_group": "G", "amount": 2}));
    let keyword = change(
        json!({"kind": "add_keyword", "text": "x", "match": "exact", "campaign": "A", "ad_group": "G"}),
    );
    let roas = change(json!({"kind": "set_target_roas", "campaign": "A", "amount": 4}));
    let more = change(budget("A", 50));
    for (change, settings, is_admitted) in [
        (&bid, ["SEARCH", "MANUAL_CPC", "ENABLED"], true),
        (&bid, ["search", "target_cpa", "enabled"], false),
        (&bid, ["search", "TARGET_SPEND", "enabled"], false),
        (&keyword, ["performance_max", "", ""], false),
        (&keyword, ["search", "", "paused"], true),
        (&keyword, ["search", "", "removed"], false),
        (
            &roas,
            ["PERFORMANCE_MAX", "MAXIMIZE_CONVERSION_VALUE", "LIMITED"],
            true,
        ),
        (&roas, ["search", "maximize_conversions", ""], false),
        (&more, ["", "", ""], true),
        (&more, ["search", "", "ended"], false),
    ] {
        let [campaign_type, strategy, status] = settings;
        let verdict = admissible(
            change,
            &Profile::of_settings(campaign_type, strategy, status),
        );
        assert_eq!(verdict.is_ok(), is_admitted, "{change:?} {settings:?}");
    }
    let garbled = change(budget("#NAME?", 50));
    assert_eq!(
        admissible(&garbled, &Profile::of_settings("", "", "")),
        Err(Inadmissible::DamagedName)
    );
}

#[test]
fn an_account_over_its_target_is_told_so_and_its_better_themes_are_left_alone() {
    let run = with(
        run([terms(
            "blue tap,A,G,broad,none,700,700,40\nblue sink,A,G,broad,none,700,700,40",
        )]),
        "target_cpa=10",
    );
    let report = in_both_languages(RUN_CHECKS, &run);
    assert!(
        report.text().contains("91% over the target") && report.of("T3").is_empty(),
        "{}",
        report.text()
    );
    assert!(report.actions()[0].starts_with("Review bids and targets across the account"));
}

#[test]
fn a_theme_is_compared_within_its_own_campaign() {
    let rows = "bath remodel,B,H,broad,none,900,9000,30\nbath fitter,B,H,broad,none,100,1000,3\nshower cost,B,H,broad,none,2000,20000,66";
    assert!(audit(&run([terms(rows)])).of("T3").is_empty());
}

#[test]
fn a_theme_whose_conversions_are_other_firms_names_is_not_grown() {
    let grown = |names: [&str; 3]| {
        let rows = names
            .map(|name| format!("{name} heating,A,G,broad,none,50,50,9\n"))
            .concat();
        !audit(&run([terms(&format!("{rows}pipe tap,A,G,broad,none,5,5,0\ndrain pipe,A,G,broad,none,5,5,0\ntap drain,A,G,broad,none,5,5,0"))])).of("T10").is_empty()
    };
    assert!(grown(["pipe", "drain", "tap"]) && !grown(["smithers", "okafor", "lindqvist"]));
}

#[test]
fn each_action_names_its_changes_or_why_a_person_must_act() {
    let run = with(
        run([
            source("campaigns", OCTOBER, LEADS),
            terms("tap parts,A,G,broad,none,300,300,0"),
        ]),
        "target_cpa=50",
    );
    let report = in_both_languages(RUN_CHECKS, &run);
    let changes = report.changes();
    let actions = report.actions();
    for (starts, holds) in [
        (
            "Cut the daily budget of Remodels from $200.00 to $160.00",
            "Remodels",
        ),
        ("Raise", "Drains"),
        ("Block", "parts"),
    ] {
        let action = actions
            .iter()
            .find(|action| action.starts_with(starts))
            .unwrap_or_else(|| panic!("{actions:?}"));
        let number: usize = action
            .split("This is change ")
            .nth(1)
            .unwrap()
            .trim_end_matches(" in the plan.")
            .parse()
            .unwrap();
        assert!(changes[number - 1].contains(holds), "{action} {changes:?}");
    }
}

#[test]
fn pacing_brings_the_month_back_to_plan() {
    let csv =
        "campaign,budget,clicks,cost,conversions\nGood,100,1000,1000,100\nPoor,100,1000,1000,10";
    let run = with(
        with(
            run([source("campaigns", "2026-10-01 2026-10-10", csv)]),
            "target_cpa=20",
        ),
        "monthly_budget=4520",
    );
    for tool in [PLAN_PACING, RUN_CHECKS] {
        let report = in_both_languages(tool, &run);
        let expected = ["(Good): $100.00 → $80.00", "(Poor): $100.00 → $40.00"]
            .map(|it| format!("Set daily budget {it}"));
        assert_eq!(
            report.changes().into_iter().sorted().collect_vec(),
            expected
        );
        assert!(
            report.actions()[0]
                .starts_with("Lower the daily budget of Good, Poor from $200.00 to $120.00")
        );
    }
}

#[test]
fn a_day_is_too_few_to_forecast_a_month() {
    let csv = "campaign,budget,clicks,cost,conversions\nA,100,200,258,10";
    let report = in_both_languages(
        PLAN_PACING,
        &with(
            run([source("campaigns", "2026-10-01 2026-10-01", csv)]),
            "monthly_budget=3000",
        ),
    );
    assert!(
        report.text().contains("too few days to forecast")
            && !report.text().contains('%')
            && report.actions().is_empty()
    );
}

#[test]
fn a_shops_change_is_explained_by_its_return() {
    let month = |period, value: u32| {
        source(
            "campaigns",
            period,
            &format!(
                "campaign,clicks,cost,conversions,conversion_value\nA,9000,9000,600,{value}\nB,9000,9000,600,36000"
            ),
        )
    };
    let report = in_both_languages(
        crate::EXPLAIN_CHANGE,
        &run([month(OCTOBER, 54000), month("2026-11-01 2026-11-30", 18000)]),
    );
    assert!(
        report
            .text()
            .contains("went from 500% to 300%, mostly through the value of a click"),
        "{}",
        report.text()
    );
    assert!(report.actions()[0].starts_with("Look first at A"));
}

#[test]
fn a_converting_campaign_that_stops_is_no_outage_of_the_tag() {
    let day = |day: u32| {
        let shop = if day < 20 {
            format!("2026-10-{day:02},Shop,100,100,5\n")
        } else {
            String::new()
        };
        format!("{shop}2026-10-{day:02},Clips,100,20,0\n")
    };
    let csv = format!(
        "date,campaign,clicks,cost,conversions\n{}",
        (1..=31).map(day).join("")
    );
    let report = audit(&run([source("campaigns", OCTOBER, &csv)]));
    assert!(report.of("M2").is_empty() && report.actions()[0].contains("Shop stopped serving"));
}

#[test]
fn a_search_that_is_doubted_is_not_grown() {
    let report = audit(&run([terms("fix a tap yourself,A,G,broad,none,40,40,5")]));
    assert!(!report.of("M7").is_empty() && report.changes().is_empty());
}

#[test]
fn without_days_a_budget_is_cut_by_a_step_and_low_funds_come_first() {
    let csv = "campaign,serving,serving_reasons,budget,clicks,cost,conversions
A,eligible_limited,account prepaid funds are low,200,1500,1500,10";
    let report = in_both_languages(
        RUN_CHECKS,
        &with(run([source("campaigns", OCTOBER, csv)]), "target_cpa=30"),
    );
    assert_eq!(
        report.changes(),
        ["Set daily budget (A): $200.00 → $160.00"]
    );
    assert!(report.actions()[0].contains("prepaid funds are low"));
}

#[test]
fn a_large_campaign_just_short_of_its_target_is_named_and_not_cut() {
    let csv = "campaign,budget,clicks,cost,conversions\nA,2000,40000,60000,1700";
    let report = audit(&with(
        run([source("campaigns", OCTOBER, csv)]),
        "target_cpa=30",
    ));
    assert!(report.changes().is_empty() && !report.of("B2").is_empty());
}

#[test]
fn an_action_goes_once_its_changes_are_declined() {
    use dudufu_ads_model::memory::{Decision, Memory, Ruling, recalled};

    let keywords = "keyword,match_type,campaign,ad_group,clicks,cost,conversions\npipe,exact,A,G,1000,1000,50\nfoam,exact,A,G,300,300,0";
    let keywords = source("keywords", OCTOBER, keywords);
    let first = audit(&run([keywords.clone()]));
    let mut memory = Memory::default();
    memory.decisions.push(Decision {
        ruling: Ruling::Declined,
        change: change(first.0.changes[0].clone()),
        date: jiff::civil::date(2026, 11, 1),
        reason: None,
        run: None,
    });
    let second = audit(&run([
        keywords,
        recalled::source(&memory, Lang::En).unwrap().unwrap(),
    ]));
    assert!(first.actions()[0].starts_with("Pause [foam]") && second.of("K1").is_empty());
}

#[test]
fn scores_for_leads_are_not_judged_as_revenue() {
    let audited = |values: [u32; 2]| {
        let [calls, forms] = values;
        let csv = format!(
            "campaign,campaign_type,bid_strategy,budget,clicks,cost,conversions,conversion_value
Calls,search,maximize_conversion_value,200,2000,6000,200,{calls}
Forms,search,maximize_conversion_value,100,1000,3000,80,{forms}"
        );
        audit(&run([source("campaigns", OCTOBER, &csv)]))
    };
    let scores = audited([300, 240]);
    assert_eq!(scores.changes(), [""; 0]);
    assert!(!scores.text().contains("loses money"), "{}", scores.text());

    let poor_sales = audited([4200, 2400]);
    assert!(poor_sales.text().contains("loses money"));
}

#[test]
fn a_bid_target_may_become_the_runs_own_unless_it_is_a_portfolios() {
    let objection = |strategy, setting| {
        let csv = format!(
            "campaign,bid_strategy,bid_strategy_name,target_roas,clicks,cost,conversions,conversion_value
A,target_roas,{strategy},400,9000,9000,300,37000"
        );
        let change =
            json!({"kind": "set_target_roas", "campaign": "A", "amount": "4.5", "before": "4"});
        let run = with(run([source("campaigns", OCTOBER, &csv)]), setting);
        crate::screen(&run, &[&Change::from_json(&change).unwrap()])[0]
    };
    assert_eq!(objection("", ""), Some(crate::Inadmissible::NotFailing));
    assert_eq!(objection("Target ROAS", "target_roas=450%"), None);
    assert_eq!(
        objection("All shops", "target_roas=450%"),
        Some(crate::Inadmissible::Portfolio)
    );
}
