//! Where the rows speak against what a verdict assumes, the audit proposes nothing, and asks at most one question.

use std::ops::Range;

use jiff::ToSpan;

use super::*;

/// A campaign's rows for these days of 2026. `figures` are each day's budget, clicks, cost and conversions.
pub fn days(campaign: &str, days: Range<i64>, figures: &str) -> String {
    let date = |day: i64| jiff::civil::date(2026, 1, 1).saturating_add(day.days());
    days.map(|day| format!("{},{campaign},{figures}\n", date(day)))
        .join("")
}

/// The audit of these rows against a target of 20, beside a campaign that is on target.
pub fn daily(rows: &[String]) -> Report {
    let csv = format!(
        "date,campaign,budget,clicks,cost,conversions\n{}{}",
        days("Steady", 0..90, "150,100,100,5"),
        rows.concat()
    );
    audit(&with(run([source("campaigns", "", &csv)]), "target_cpa=20"))
}

pub fn october(csv: &str, setting: &str) -> Report {
    let run = run([source("campaigns", OCTOBER, csv)]);
    in_both_languages(RUN_CHECKS, &with(run, setting))
}

pub fn names(report: &Report, campaign: &str) -> bool {
    let mut advice = report.actions().into_iter().chain(report.changes());
    advice.any(|text| text.contains(campaign))
}

#[test]
fn a_campaign_is_not_judged_in_its_first_three_weeks() {
    for figures in ["100,100,100,0", "100,100,100,12"] {
        let young = daily(&[days("Young", 75..90, figures)]);
        assert!(!names(&young, "Young"), "{}", young.text());
        assert!(young.text().contains("too early to judge Young"));
        assert!(names(&daily(&[days("Young", 50..90, figures)]), "Young"));
    }
}

#[test]
fn a_campaign_that_resumes_after_a_long_break_is_new_again() {
    let figures = "100,100,100,1";
    let report = daily(&[
        days("Season", 0..30, figures),
        days("Season", 80..90, figures),
    ]);
    assert_eq!(report.changes(), [""; 0]);
}

#[test]
fn rows_by_week_show_a_new_campaign_too() {
    let with = |first_week| {
        let monday = |week: i64| jiff::civil::date(2026, 1, 5).saturating_add(week.weeks());
        let old = (0..10).map(|week| format!("\n{},Old,700,700,35", monday(week)));
        let young = (first_week..10).map(|week| format!("\n{},Young,700,700,5", monday(week)));
        let csv = format!(
            "week,campaign,clicks,cost,conversions{}",
            old.chain(young).join("")
        );
        audit(&with(run([source("campaigns", "", &csv)]), "target_cpa=20"))
    };
    assert!(names(&with(4), "Young") && !names(&with(8), "Young"));
}

#[test]
fn a_campaign_whose_bidding_is_learning_is_left_alone() {
    let with = |reason| {
        let csv = format!(
            "campaign,serving_reasons,budget,clicks,cost,conversions\nPoor,{reason},100,3100,3100,30"
        );
        october(&csv, "target_cpa=20")
    };
    assert!(names(&with("unknown"), "Poor"));
    assert!(!names(&with("bidding strategy learning; unknown"), "Poor"));
}

#[test]
fn a_campaign_that_has_recovered_is_not_told_to_spend_less() {
    let with = |lately| {
        let rows = [
            days("Mended", 0..76, "100,100,100,2"),
            days("Mended", 76..90, &format!("100,100,100,{lately}")),
        ];
        names(&daily(&rows), "Mended")
    };
    assert!(with(2) && !with(6));
}

#[test]
fn a_campaign_for_rivals_names_is_expected_to_cost_more() {
    let is_asked = |name| {
        let csv = format!("campaign,clicks,cost,conversions\nA,1000,1000,50\n{name},1000,1000,10");
        !october(&csv, "").of("B8").is_empty()
    };
    assert!(is_asked("B") && !is_asked("Competitors"));
}

#[test]
fn a_campaign_whose_latest_weeks_collapsed_is_offered_no_more_budget() {
    let with = |lately| {
        let monday = |week: i64| jiff::civil::date(2026, 1, 5).saturating_add(week.weeks());
        let conversions = |week| if week < 7 { 80 } else { lately };
        let rows =
            (0..10).map(|it| format!("\n{},Films,100,700,700,{}", monday(it), conversions(it)));
        let csv = format!(
            "week,campaign,budget,clicks,cost,conversions{}",
            rows.collect::<String>()
        );
        let report = audit(&run([source("campaigns", "2026-01-05 2026-03-15", &csv)]));
        report.actions().concat().contains("more budget")
    };
    assert!(with(80) && !with(10));
}

#[test]
fn store_visits_are_given_time_to_arrive() {
    let is_faulted = |name| {
        let rows = [
            days(name, 0..87, "150,100,100,20"),
            days(name, 87..90, "150,100,100,0"),
        ];
        daily(&rows).actions().concat().contains("the tag of")
    };
    assert!(is_faulted("Shop") && !is_faulted("PMax_StoreVisit_North"));
}

#[test]
fn a_pause_is_no_part_of_the_usual_spend() {
    let figures = "150,100,100,5";
    let report = daily(&[days("Back", 0..40, figures), days("Back", 59..84, figures)]);
    assert!(
        report.actions()[0].contains("$100.00 a day"),
        "{}",
        report.text()
    );
}

#[test]
fn figures_for_years_are_no_reason_to_change_a_bid() {
    let is_action = |period| {
        let csv =
            "campaign,ad_group,clicks,cost,conversions\nA,Good,4000,4000,200\nA,Dear,4000,4000,40";
        names(&audit(&run([source("ad_groups", period, csv)])), "Dear")
    };
    assert!(is_action(OCTOBER) && !is_action("2023-01-01 2026-10-31"));
}

#[test]
fn a_poor_week_cuts_no_budget() {
    let changes = |period| {
        let csv = "campaign,budget,clicks,cost,conversions\nA,300,2000,2000,20";
        audit(&with(
            run([source("campaigns", period, csv)]),
            "target_cpa=20",
        ))
        .changes()
    };
    assert!(changes("2026-10-01 2026-10-07").is_empty());
    assert_eq!(changes(OCTOBER).len(), 1);
}

#[test]
fn a_budget_that_was_just_lowered_is_left_alone() {
    for (before, after) in [(30, 10), (3, 1)] {
        // An export repeats today's budget on every day, and a warehouse may keep each day's own.
        for earlier_budget in [100, 300] {
            let report = daily(&[
                days("Cut", 0..82, &format!("{earlier_budget},300,300,{before}")),
                days("Cut", 82..90, &format!("100,100,100,{after}")),
            ]);
            assert_eq!(report.changes(), [""; 0]);
            assert!(report.text().contains("another budget than today's"));
        }
    }
}

#[test]
fn a_total_that_outspends_the_budget_earns_no_raise() {
    let changes = |budget| {
        let csv = format!("campaign,budget,clicks,cost,conversions\nA,{budget},3100,3100,300");
        october(&csv, "target_cpa=20").changes().len()
    };
    assert_eq!([changes(100), changes(50)], [1, 0]);
}

#[test]
fn a_change_starts_from_the_latest_days_budget() {
    let report = daily(&[
        days("Good", 0..30, "300,300,300,30"),
        days("Good", 30..90, "100,100,100,10"),
    ]);
    assert!(report.changes()[0].contains("120"), "{}", report.text());
}

#[test]
fn a_campaign_that_looks_like_the_brands_is_asked_about_and_not_raised() {
    let with = |name, impressions| {
        let csv = format!(
            "campaign,campaign_type,budget,impressions,clicks,cost,conversions
{name},search,100,{impressions},3100,3100,310
Pipes,search,200,60000,3100,3100,150"
        );
        october(&csv, "target_cpa=20")
    };
    assert_eq!(with("Acme", 60000).changes().len(), 1);
    assert!(with("Search_TM", 60000).changes().is_empty());
    let sought = with("Acme", 9000);
    assert!(sought.changes().is_empty() && sought.text().contains("your own name"));
}

#[test]
fn a_manager_accounts_export_is_not_one_business() {
    for column in ["Account", "Customer ID"] {
        let with = |other| {
            let csv = format!(
                "Campaign report\n\"October 1, 2026 - October 31, 2026\"
Campaign,{column},Budget,Currency code,Clicks,Cost,Conversions
Shoes,111-111-1111,100,USD,3100,3100,300
Loans,{other},100,USD,3100,3100,30\n"
            );
            let run = run(exported("campaigns.csv", csv.as_bytes()));
            in_both_languages(RUN_CHECKS, &with(run, "target_cpa=20"))
        };
        assert_eq!(with("111-111-1111").changes().len(), 2);
        let several = with("222-222-2222");
        let actions = several.actions();
        assert!(several.changes().is_empty());
        assert!(actions.len() == 1 && actions[0].starts_with("Audit each account"));
    }
}

#[test]
fn values_well_under_the_cost_are_asked_about_before_any_cut() {
    let csv = "campaign,bid_strategy,budget,clicks,cost,conversions,conversion_value
Calls,maximize_conversion_value,200,2000,6000,200,2400
Forms,maximize_conversion_value,100,1000,3000,80,1500";
    let unknown = october(csv, "");
    assert!(unknown.changes().is_empty());
    assert!(unknown.actions()[0].contains("all of your revenue"));
    assert_eq!(october(csv, "target_roas=300%").changes().len(), 2);
}

#[test]
fn scores_are_never_shown_as_a_return() {
    let csv = "campaign,bid_strategy,clicks,cost,conversions,conversion_value
Calls,maximize_conversion_value,2000,6000,200,300";
    assert!(!october(csv, "").text().contains("a return of"));
}

#[test]
fn installs_are_not_doubted_nor_held_to_the_price_of_a_lead() {
    let csv = "campaign,campaign_type,budget,clicks,cost,conversions
Leads,search,200,3000,3100,80
Android,app,100,6000,3100,1500";
    for setting in ["", "target_cpa=40"] {
        let report = october(csv, setting);
        assert!(!names(&report, "Android"), "{}", report.text());
    }
}

#[test]
fn an_ordinary_rate_is_never_said_to_mean_page_views() {
    let with = |campaign_type| {
        let csv = format!(
            "campaign,campaign_type,clicks,cost,conversions
Dear,search,4000,8000,20
Cheap,{campaign_type},2000,1000,58"
        );
        october(&csv, "")
    };
    assert!(with("search").of("M4").is_empty());
    let cheap = with("performance_max").text();
    assert!(cheap.contains("far cheaper") && !cheap.contains("page views"));
}

#[test]
fn campaigns_with_the_same_high_rate_are_one_question() {
    let csv = "campaign,clicks,cost,conversions\nA,1000,900,670\nB,1000,900,450\nC,1000,900,400";
    let actions = october(csv, "").actions();
    assert!(
        actions.len() == 1 && actions[0].contains("A, B, C"),
        "{actions:?}"
    );
}

#[test]
fn large_campaigns_without_a_conversion_are_one_question() {
    let csv = "campaign,campaign_type,clicks,cost,conversions
North,performance_max,3000,3000,0
South,performance_max,3000,2900,0
East,performance_max,3000,4000,4
Town,search,3000,1000,9";
    assert!(october(csv, "").actions()[0].contains("North, South"));
}

#[test]
fn revenue_is_the_conversion_value_unless_that_has_a_column() {
    let text = |headers, cells: [&str; 2]| {
        let [tents, socks] = cells;
        let csv = format!(
            "Campaign,Clicks,Cost,Conversions,{headers}\nTents,900,1000,10,{tents}\nSocks,900,1000,90,{socks}\n"
        );
        audit(&run(exported("shop.csv", csv.as_bytes()))).text()
    };
    let shop = text("Revenue", ["7000", "1000"]);
    assert!(shop.contains("a return of 400%"), "{shop}");
    let both = text("Revenue,Conv. value", ["1,7000", "1,3000"]);
    assert!(both.contains("a return of 500%"), "{both}");
}

#[test]
fn hidden_and_listed_searches_are_given_in_the_same_terms() {
    let terms = "search_term,clicks,cost,conversions,conversion_value\ntent,100,100,5,500\nstove,100,100,5,300";
    let totals = "total,clicks,cost,conversions,conversion_value\nother,300,300,10,900";
    let run = run([
        source("search_terms", OCTOBER, terms),
        source("totals", OCTOBER, totals),
    ]);
    let report = audit(&run);
    let text = &report.of("M6")[0].text;
    assert!(text.contains("a return of 300%") && text.contains("a return of 400%"));
}
