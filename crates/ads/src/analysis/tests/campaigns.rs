use super::*;
use crate::analysis::PLAN_PACING;

fn campaigns(rows: &str) -> Run {
    let header = "campaign,campaign_type,serving,budget,lost_to_budget,lost_to_rank,clicks,cost,conversions";
    run([source("campaigns", OCTOBER, &format!("{header}\n{rows}"))])
}

#[test]
fn search_terms_alone_give_no_verdict_on_a_budget() {
    assert!(audit(&with(run([terms("")]), "target_cpa=5")).is_unchecked("B2"));
    let daily =
        source("search_terms", OCTOBER, "search_term,campaign,date,clicks,cost,conversions\ntap,A,2026-10-09,9,9,1");
    assert!(audit(&with(run([daily]), "monthly_budget=900")).is_unchecked("B4"));
}

#[test]
fn a_campaign_that_cannot_serve_gets_no_more_budget() {
    let run = campaigns("A,search,not_eligible,50,30,60,1000,1000,100\nB,search,eligible,50,0,0,1000,1000,10");
    let audited = audit(&run);
    assert!(audited.of("B1").is_empty() && audited.of("B3").is_empty());
    assert!(report(PLAN_PACING, &run).0.changes.is_empty());
}

#[test]
fn more_budget_is_never_both_proposed_and_called_useless() {
    for (lost, is_starved) in [(30, true), (2, false)] {
        let report = audit(&campaigns(&format!("A,search,eligible,50,{lost},60,1000,1000,100")));
        assert_eq!(report.of("B1").is_empty(), !is_starved);
        assert_eq!(report.text().contains("More budget will not help"), !is_starved);
    }
}

#[test]
fn without_a_target_only_campaigns_of_one_type_are_compared() {
    let run = campaigns("A,search,eligible,50,0,0,1000,1000,50\nB,display,eligible,50,30,0,9000,1000,900");
    assert!(in_both_languages(RUN_CHECKS, &run).of("B2").is_empty());
    assert!(report(PLAN_PACING, &run).0.changes.is_empty());
    assert!(!audit(&with(run, "target_cpa=5")).of("B2").is_empty());

    let groups =
        "campaign,ad_group,campaign_type,clicks,cost,conversions\nA,G,search,1000,1000,50\nB,H,display,9000,1000,900";
    assert!(audit(&super::run([source("ad_groups", OCTOBER, groups)])).of("G1").is_empty());
}

#[test]
fn a_pause_that_only_the_status_reasons_show_holds_in_other_reports() {
    let audit_with = |reasons: &str| {
        let ads = format!("campaign,ad_group,status,serving_reasons,headline_1\nB,H,paused,{reasons},Pipe Repair");
        let keywords = source("keywords", OCTOBER, "keyword,match_type,campaign,ad_group\npipe,exact,B,H");
        audit(&run([source("ads", OCTOBER, &ads), keywords, terms("foam,B,H,broad,none,300,300,0")]))
    };
    for reasons in ["paused; campaign paused", "Ad group paused"] {
        let report = audit_with(reasons);
        assert!(
            report.of("A1").is_empty() && report.of("G1").is_empty() && report.blocked().is_empty(),
            "{}",
            report.text()
        );
    }
    assert!(!audit_with("paused").blocked().is_empty());
    let text = audit_with("paused").text();
    assert!(text.contains("no enabled ad: B › H") && !text.contains("Write an ad"), "{text}");
}

#[test]
fn spend_that_is_neither_listed_nor_hidden_is_named() {
    let text = |hidden: u32| {
        let totals = format!("total,clicks,cost,conversions\nother,500,{hidden},50\naccount,7000,7500,400");
        in_both_languages(RUN_CHECKS, &run([terms(""), source("totals", OCTOBER, &totals)])).text()
    };
    assert!(text(3500).contains("the remaining $1,000.00 to no search term"));
    assert!(!text(4450).contains("the remaining"));
}
