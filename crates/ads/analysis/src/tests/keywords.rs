//! Advice on keywords and their negatives goes no further than the rows support.

use super::*;

const NO_CHANGES: [&str; 0] = [];

fn keywords(rows: &str) -> Source {
    let header = "keyword,match_type,campaign,ad_group,serving,quality_score,impressions,clicks,cost,conversions";
    source("keywords", OCTOBER, &format!("{header}\n{rows}"))
}

fn with_negatives(keyword_rows: &str, negative_rows: &str) -> Report {
    let csv = format!("keyword,match_type,campaign,ad_group\n{negative_rows}");
    let tables = [keywords(keyword_rows), source("negatives", OCTOBER, &csv)];
    in_both_languages(RUN_CHECKS, &run(tables))
}

#[test]
fn a_negative_that_looks_meant_is_not_removed() {
    let stray = "gas boiler,exact,A,G,eligible,,0,0,0,0";
    let gas = "gas,phrase,A,G";
    assert_eq!(
        with_negatives(stray, gas).changes(),
        [r#"Remove negative keyword "gas" (A › G): blocked → not blocked"#]
    );
    let beside = |place: &str| format!("{stray}\ngas fitter,exact,{place},eligible,,900,90,90,5");
    let spent = "gas boiler,exact,A,G,eligible,,90,9,9,0";
    for (report, reason) in [
        (with_negatives(&beside("A,Gas"), gas), "Another ad group"),
        (with_negatives(&beside("B,G"), gas), "Another ad group"),
        (
            with_negatives(stray, "gas,phrase,A,G\ngas,phrase,B,"),
            "elsewhere too",
        ),
        (with_negatives(spent, gas), "without converting"),
    ] {
        assert_eq!(report.changes(), NO_CHANGES, "{reason}");
        assert!(report.of("N1")[0].text.contains(reason), "{reason}");
        assert!(!report.text().contains("Remove"), "{reason}");
    }
}

#[test]
fn a_blocked_keyword_is_no_duplicate() {
    let report = with_negatives(
        "gas boiler,exact,A,Gas,eligible,,900,90,90,5\ngas boiler,exact,A,G,eligible,,90,9,9,0",
        "gas,phrase,A,G",
    );
    assert_eq!(report.changes(), NO_CHANGES);
    assert!(report.of("K2").is_empty());
}

#[test]
fn a_duplicate_is_paused_only_for_a_copy_that_is_plainly_better() {
    let changes = |first: &str, second: &str| {
        let rows = format!("pipe,exact,A,G,{first}\npipe,exact,A,H,{second}");
        audit(&run([keywords(&rows)])).changes()
    };
    let good = "eligible,6,900,90,90,5";
    let idle = "eligible,6,90,9,9,0";
    assert_eq!(
        changes(good, idle),
        ["Pause keyword [pipe] (A › H): enabled → paused"]
    );
    for (first, second) in [
        ("eligible,6,900,90,90,0", idle),
        ("eligible,6,900,90,90,0.1", idle),
        ("eligible,5,900,90,90,5", idle),
        ("eligible_limited,6,900,90,90,5", idle),
        ("not_eligible,6,900,90,90,5", idle),
        (good, "not_eligible,6,90,9,9,0"),
        (good, "eligible,6,0,0,0,0"),
    ] {
        assert_eq!(changes(first, second), NO_CHANGES, "{first} | {second}");
    }
}

#[test]
fn dutch_keywords_that_cannot_serve_are_no_duplicates() {
    for (status, is_duplicate) in [
        ("Geschikt", true),
        ("Advertentiegroep onderbroken", false),
        ("Campagne onderbroken", false),
        ("Laag zoekvolume", false),
    ] {
        let csv = format!(
            "Zoekwoord,Campagne,Advertentiegroep,Status,Valutacode,Klikken,Kosten,Conversies\n\
            [tent kopen],A,G,Geschikt,EUR,90,90,5\n[tent kopen],A,H,{status},EUR,9,9,0\n"
        );
        let report = audit(&run(exported("a.csv", csv.as_bytes())));
        assert_eq!(!report.of("K2").is_empty(), is_duplicate, "{status}");
    }
}

#[test]
fn the_landing_page_is_blamed_only_for_most_of_the_spend() {
    let is_blamed = |cost: u32| {
        let csv = format!(
            "keyword,match_type,campaign,ad_group,quality_score,landing_page_experience,clicks,cost,conversions\n\
            pipe,exact,A,G,3,average,100,100,5\ntap,exact,A,G,3,below_average,100,{cost},5"
        );
        let report = audit(&run([source("keywords", OCTOBER, &csv)]));
        report.text().contains("Start with the landing page")
    };
    assert!(is_blamed(150));
    assert!(!is_blamed(10));
}

#[test]
fn a_theme_that_has_its_keywords_is_not_told_to_get_them() {
    let text = |added: &str| {
        let rows = format!(
            "best tap near me,A,G,phrase,{added},200,200,30\nemergency drain near me,A,G,broad,none,160,160,24"
        );
        in_both_languages(RUN_CHECKS, &with(run([terms(&rows)]), "target_cpa=20")).text()
    };
    let new = text("none");
    assert!(new.contains("Give them keywords"), "{new}");
    let added = text("added");
    assert!(added.contains("keywords already"), "{added}");
    assert!(!added.contains("Give them keywords"));
}

#[test]
fn a_brand_campaign_with_a_short_name_does_not_hide_a_miss() {
    let rows = "acme,exact,US_BRN_Exact,G,eligible,9,9000,2000,500,200\n\
        pipe,exact,US_GEN_Pipes,G,eligible,7,90000,4000,8000,100";
    let text = audit(&with(run([keywords(rows)]), "target_cpa=40")).text();
    assert!(text.contains("over the target"), "{text}");
}
