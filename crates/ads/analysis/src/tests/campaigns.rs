use super::*;
use crate::PLAN_PACING;

fn campaigns(rows: &str) -> Run {
    let header =
        "campaign,campaign_type,serving,budget,lost_to_budget,lost_to_rank,clicks,cost,conversions";
    run([source("campaigns", OCTOBER, &format!("{header}\n{rows}"))])
}

#[test]
fn search_terms_alone_give_no_verdict_on_a_budget() {
    assert!(audit(&with(run([terms("")]), "target_cpa=5")).is_unchecked("B2"));
    let daily = source(
        "search_terms",
        OCTOBER,
        "search_term,campaign,date,clicks,cost,conversions\ntap,A,2026-10-09,9,9,1",
    );
    assert!(audit(&with(run([daily]), "monthly_budget=900")).is_unchecked("B4"));
}

#[test]
fn a_campaign_that_cannot_serve_gets_no_more_budget() {
    let run = campaigns(
        "A,search,not_eligible,50,30,60,1000,1000,100\nB,search,eligible,50,0,0,1000,1000,10",
    );
    let audited = audit(&run);
    assert!(audited.of("B1").is_empty() && audited.of("B3").is_empty());
    assert!(report(PLAN_PACING, &run).0.changes.is_empty());
}

#[test]
fn more_budget_is_never_both_proposed_and_called_useless() {
    for (lost, is_starved) in [(30, true), (2, false)] {
        let report = audit(&campaigns(&format!(
            "A,search,eligible,50,{lost},60,1000,1500,100"
        )));
        assert_eq!(report.of("B1").is_empty(), !is_starved);
        assert_eq!(
            report.text().contains("More budget will not help"),
            !is_starved
        );
    }
}

#[test]
fn without_a_target_only_campaigns_of_one_type_are_compared() {
    let run = campaigns(
        "A,search,eligible,50,0,0,1000,1000,50\nB,display,eligible,50,30,0,9000,1000,900",
    );
    assert!(in_both_languages(RUN_CHECKS, &run).of("B8").is_empty());
    assert!(report(PLAN_PACING, &run).0.changes.is_empty());
    assert!(!audit(&with(run, "target_cpa=5")).of("B2").is_empty());

    let groups = "campaign,ad_group,campaign_type,clicks,cost,conversions\nA,G,search,1000,1000,50\nB,H,display,9000,1000,900";
    assert!(
        audit(&super::run([source("ad_groups", OCTOBER, groups)]))
            .of("G1")
            .is_empty()
    );
}

#[test]
fn a_pause_that_only_the_status_reasons_show_holds_in_other_reports() {
    let audit_with = |reasons: &str| {
        let ads = format!(
            "campaign,ad_group,status,serving_reasons,headline_1\nB,H,paused,{reasons},Pipe Repair"
        );
        let keywords = source(
            "keywords",
            OCTOBER,
            "keyword,match_type,campaign,ad_group\npipe,exact,B,H",
        );
        audit(&run([
            source("ads", OCTOBER, &ads),
            keywords,
            terms("foam,B,H,broad,none,900,900,0"),
        ]))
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
    assert!(
        text.contains("no enabled ad: B › H") && !text.contains("Write an ad"),
        "{text}"
    );
}

#[test]
fn spend_that_is_neither_listed_nor_hidden_is_named() {
    let text = |hidden: u32| {
        let totals =
            format!("total,clicks,cost,conversions\nother,500,{hidden},50\naccount,7000,7500,400");
        in_both_languages(
            RUN_CHECKS,
            &run([terms(""), source("totals", OCTOBER, &totals)]),
        )
        .text()
    };
    assert!(text(3500).contains("The remaining $1,000.00 belongs to no search term"));
    assert!(!text(4450).contains("The remaining"));
}

#[test]
fn unlisted_spend_is_shown_even_when_most_is_listed() {
    let audit_of = |account: u32| {
        let totals =
            format!("total,clicks,cost,conversions\nother,0,0,0\naccount,4000,{account},200");
        in_both_languages(
            RUN_CHECKS,
            &run([terms(""), source("totals", OCTOBER, &totals)]),
        )
    };
    let report = audit_of(4000);
    assert!(
        report
            .text()
            .contains("hold 75% of the $4,000.00 spent. The remaining $1,000.00")
    );
    assert!(
        report.of("M6").is_empty()
            && !audit_of(3001)
                .text()
                .contains("The listed search terms hold")
    );
}

/// A conversion costs 20 on Search and 5 on Display.
const MIXED_KEYWORDS: &str =
    "keyword,match_type,campaign,ad_group,campaign_type,max_cpc,first_page_bid,clicks,cost,conversions
pipe,exact,A,G,search,1.00,2.00,1000,1000,60
drain,exact,A,G,search,1.00,0.50,965,965,40
boiler,exact,A,G,search,1.00,0.50,35,35,0
pipe,broad,B,H,display,1.00,0.50,9000,2000,400
";

#[test]
fn keywords_are_compared_within_their_campaign() {
    let report = in_both_languages(
        RUN_CHECKS,
        &run([source("keywords", OCTOBER, MIXED_KEYWORDS)]),
    );
    let changes = report.0.changes.iter().map(|change| {
        Change::from_json(change)
            .unwrap()
            .words(Lang::En)
            .to_string()
    });
    assert_eq!(
        changes.collect_vec(),
        ["Set bid of [pipe] (A › G): $1.00 → $1.20"]
    );
}

#[test]
fn groups_are_compared_within_their_campaign() {
    let run = run([source("keywords", OCTOBER, MIXED_KEYWORDS)]);
    let output = analyse(
        "compare_groups",
        &json!({"by": ["campaign"], "order": "cost"}),
        &run,
    )
    .unwrap();
    let table = output.sources[0].table().unwrap();
    let row =
        |row| ["campaign", "target_cpa", "proven"].map(|it| table.column(it).unwrap().cell(row));
    assert_eq!(
        [0, 1]
            .map(|it| row(it).join(" "))
            .into_iter()
            .sorted()
            .collect_vec(),
        ["A 20 no", "B 5 no"]
    );
}

#[test]
fn a_segment_is_not_blamed_for_the_type_that_favours_it() {
    let rows = "A,search,@,1000,1000,50\nA,search,#,4000,4000,200\nB,display,@,9000,1000,900";
    for (column, first, second, check) in [
        ("device", "mobile", "desktop", "S4"),
        ("network", "search", "search_partners", "S2"),
    ] {
        let rows = rows.replace('@', first).replace('#', second);
        let csv = format!("campaign,campaign_type,{column},clicks,cost,conversions\n{rows}");
        let report = audit(&run([source("campaigns", OCTOBER, &csv)]));
        assert!(
            !report.is_unchecked(check) && report.of(check).is_empty(),
            "{}",
            report.text()
        );
    }
}

#[test]
fn a_type_that_never_converts_is_asked_about() {
    let run =
        campaigns("A,search,eligible,50,0,0,1000,1000,50\nB,display,eligible,50,0,0,900,700,0");
    let report = in_both_languages(RUN_CHECKS, &run);
    assert!(
        report
            .text()
            .contains("Should B bring conversions? $700.00")
    );
    assert!(report.0.changes.is_empty());
}

#[test]
fn copies_of_a_keyword_for_different_devices_are_no_duplicates() {
    let duplicates = |device: &str| {
        let header = "keyword,match_type,campaign,ad_group,device,clicks,cost,conversions";
        let csv =
            format!("{header}\npipe,exact,A,G,desktop,100,100,5\npipe,exact,A,H,{device},10,10,0");
        audit(&run([source("keywords", OCTOBER, &csv)]))
            .0
            .changes
            .len()
    };
    assert_eq!((duplicates("desktop"), duplicates("mobile")), (1, 0));
}
