//! Advice that the rows would seem to support, and that a manager would not give.

use std::fmt::Write;

use super::*;

const CAMPAIGNS: &str = "campaign,campaign_type,budget,lost_to_budget,clicks,cost,conversions";

fn campaigns(more_columns: &str, rows: &str) -> Run {
    let csv = format!("{CAMPAIGNS}{more_columns}\n{rows}");
    run([source("campaigns", OCTOBER, &csv)])
}

fn actions(run: &Run) -> String {
    in_both_languages(RUN_CHECKS, run).actions().join("\n")
}

/// One campaign's sixty days, from each day's conversions and their value. A day costs 100.
fn daily(day: impl Fn(i64) -> (u32, u32)) -> Run {
    let mut csv =
        "date,campaign,campaign_type,budget,clicks,cost,conversions,conversion_value".to_owned();
    for number in 0..60 {
        let date = jiff::civil::date(2026, 8, 1) + jiff::Span::new().days(number);
        let (conversions, value) = day(number);
        write!(csv, "\n{date},A,search,100,50,100,{conversions},{value}").unwrap();
    }
    run([source("campaigns", "2026-08-01 2026-09-29", &csv)])
}

#[test]
fn a_shop_that_counts_page_views_among_its_orders_gets_no_more_budget() {
    let rows = "Socks,search,100,30,9000,3000,3000,15000\nHats,search,100,0,3000,3000,90,9000";
    let report = audit(&with(campaigns(",conversion_value", rows), "target_roas=3"));
    assert!(report.changes().is_empty() && !report.of("M4").is_empty());
}

#[test]
fn a_high_rate_at_a_third_of_the_target_is_doubted() {
    let run = campaigns("", "A,search,100,30,1000,3000,370");
    assert!(
        audit(&with(run.clone(), "target_cpa=30"))
            .changes()
            .is_empty()
    );
    assert_eq!(audit(&with(run, "target_cpa=12")).changes().len(), 1);
}

#[test]
fn a_campaign_that_met_its_target_until_it_fell_silent_is_not_cut() {
    let changes = |days: [i64; 3]| {
        let run = daily(|day| (u32::from(days.contains(&day)), 0));
        audit(&with(run, "target_cpa=700")).changes()
    };
    assert!(changes([5, 12, 22]).is_empty());
    assert_eq!(changes([5, 30, 55]).len(), 1);
}

#[test]
fn a_return_that_rests_on_one_huge_order_earns_no_more_budget() {
    let changes = |run| audit(&with(run, "target_roas=3")).changes();
    assert!(
        changes(daily(|day| (
            4,
            if day == 5 { 12_200 } else { 200 + day as u32 }
        )))
        .is_empty()
    );
    assert_eq!(changes(daily(|day| (4, 400 + day as u32))).len(), 1);
}

#[test]
fn demand_gen_is_held_to_the_target_unless_it_is_named_for_reach() {
    let rows = "A,search,100,0,2000,3000,100\nFeeds,demand_gen,100,0,2000,3000,10\nAwareness,demand_gen,100,0,2000,3000,10";
    let changes = audit(&with(campaigns("", rows), "target_cpa=30")).changes();
    assert!(
        changes.len() == 1 && changes[0].contains("Feeds"),
        "{changes:?}"
    );
}

#[test]
fn an_average_bid_target_is_advised_on_once_and_never_changed() {
    let csv = "Campaign report\n\"October 1, 2026 - October 31, 2026\"
Campaign,Campaign type,Budget,Avg. target ROAS,Currency code,Clicks,Cost,Conversions,Conv. value
Coats,Performance Max,1000,185.36%,USD,60000,30000,1800,61000
Hats,Performance Max,1000, --,USD,60000,20000,1800,52000";
    let run = with(
        run(exported("campaigns.csv", csv.as_bytes())),
        "target_roas=250%",
    );
    let actions = actions(&run);
    assert!(
        actions.starts_with("Tighten the bid target of Coats"),
        "{actions}"
    );
    assert_eq!(actions.matches("Coats").count(), 1);
    assert!(audit(&run).changes().is_empty());
}

#[test]
fn a_brand_campaign_by_another_name_does_not_hide_the_others_miss() {
    let csv = "keyword,match_type,campaign,ad_group,clicks,cost,conversions
gym,exact,North,G,9000,9000,100\ngym,exact,South,G,5000,5000,70\nzorba,exact,Zorba,G,5000,1500,300";
    let run = with(run([source("keywords", OCTOBER, csv)]), "target_cpa=40");
    let text = audit(&run).text();
    assert!(
        text.contains("106% over the target. It leaves out Zorba"),
        "{text}"
    );
    assert!(actions(&run).contains("Start with North"));
}

#[test]
fn the_reports_own_total_counts_for_more_than_its_listed_terms() {
    let csv = "Search terms report\n\"October 1, 2026 - October 31, 2026\"
Search term,Match type,Currency code,Clicks,Cost,Conversions
pipe repair,Exact match,USD,2000,3000,100
Total: Search terms,,USD,2000,3000,100
Total: Other search terms,,USD,2000,3000,200
Total: Account,,USD,4000,6000,300";
    let report = audit(&with(
        run(exported("terms.csv", csv.as_bytes())),
        "target_cpa=20",
    ));
    assert!(report.text().contains("That is on target") && report.actions().is_empty());
}

#[test]
fn a_miss_on_few_conversions_calls_for_more_data() {
    let run = with(campaigns("", "A,search,20,0,200,600,8"), "target_cpa=50");
    assert!(actions(&run).starts_with("Check a longer period"));
}

#[test]
fn without_conversions_the_generous_count_is_given_and_nothing_is_asked_of_no_spend() {
    let of = |csv| actions(&run([source("campaigns", OCTOBER, csv)]));
    let generous =
        of("campaign,clicks,cost,all_conversions,all_conversion_value\nA,900,1000,10,530");
    assert!(
        generous.contains("10 at $100.00 each") && generous.contains("53%"),
        "{generous}"
    );
    assert_eq!(of("campaign,clicks,cost\nA,0,0"), "");
    assert!(of("campaign,clicks,cost,conversions\nA,900,1000,").starts_with("Export a report"));
    assert!(
        of("campaign,clicks,cost,conversions\nA,60,100,0")
            .starts_with("Test that conversion tracking")
    );
}

#[test]
fn rows_with_more_conversions_than_clicks_are_questioned() {
    let rows = (0..6)
        .map(|size| format!("pipe {size},A,G,phrase,none,2,2,6"))
        .join("\n");
    assert!(actions(&run([terms(&rows)])).contains("6 rows have more conversions than clicks"));
}

#[test]
fn searches_with_unfamiliar_words_are_for_a_person_to_read() {
    let rows = "mona lee clinic,A,G,broad,none,4,55,0\npetersen dean llc,A,G,broad,none,3,50,0
pipe repair leeds,A,G,broad,none,4,50,0\nboiler flush,A,G,exact,added,4,50,0";
    let run = run([terms(rows)]);
    assert!(actions(&run).contains(": “mona lee clinic”, “petersen dean llc” took $105.00"));
    assert!(audit(&run).changes().is_empty());
}

#[test]
fn a_negative_that_sends_a_converting_search_elsewhere_is_left_alone() {
    let is_reported = |rows: &str, keyword: &str| {
        let negatives = "keyword,match_type,campaign,ad_group\ndrain,phrase,A,G";
        let keywords = format!("keyword,match_type,campaign,ad_group\n{keyword},phrase,A,H");
        let sources = [
            terms(rows),
            source("negatives", "", negatives),
            source("keywords", "", &keywords),
        ];
        !audit(&run(sources)).of("N2").is_empty()
    };
    assert!(is_reported("", "tap"));
    assert!(!is_reported("", "drain service"));
    assert!(!is_reported("drain service,A,H,broad,none,10,10,0", "tap"));
}

#[test]
fn an_ad_group_that_is_its_whole_campaign_is_one_action() {
    let csv =
        "campaign,ad_group,clicks,cost,conversions\nA,G,2000,2000,100\nFences,Fences,300,300,0";
    let actions = actions(&run([source("ad_groups", OCTOBER, csv)]));
    assert_eq!(actions.matches("$300.00").count(), 1, "{actions}");
    assert!(!actions.contains("worth more"));
}

#[test]
fn a_campaign_lacks_negatives_only_where_the_export_would_show_them() {
    let is_reported = |listed_in: &str, status: &str| {
        let negatives = format!("keyword,match_type,campaign\njobs,phrase,{listed_in}");
        let searches = terms(&format!("tap,B,H,broad,{status},90,90,4"));
        let report = audit(&run([searches, source("negatives", "", &negatives)]));
        !report.of("N3").is_empty()
    };
    assert!(is_reported("A", "none"));
    assert!(!is_reported("A", "excluded") && !is_reported("Elsewhere", "none"));
}

#[test]
fn no_ad_is_made_of_lines_that_have_neither_run_nor_been_approved() {
    let changes = |cost: u32| {
        let ads = format!(
            "campaign,ad_group,clicks,cost,final_url,headline_1,headline_2,headline_3,headline_4,description_1,description_2
A,G,0,{cost},https://a.example/,Pipe Repair,Local Plumbers,Book Online,Fair Prices,We mend pipes.,Open every day.
A,H,0,{cost},https://a.example/,Drain Service,Tap Fitting,Call Today,Tidy Work,We clear drains.,Ask for a quote."
        );
        audit(&run([source("ads", OCTOBER, &ads)])).changes()
    };
    assert!(changes(0).is_empty() && !changes(5).is_empty());
}

#[test]
fn a_keyword_is_not_held_to_an_average_that_the_brand_sets() {
    let is_named = |first: &str, setting: &str| {
        let csv = format!(
            "keyword,match_type,ad_group,clicks,cost,conversions
{first},exact,G,9000,4000,800\ntime clock,phrase,G,4000,4000,80\nshift planner,phrase,G,2000,2000,40"
        );
        actions(&with(run([source("keywords", OCTOBER, &csv)]), setting)).contains("time clock")
    };
    assert!(!is_named("zorba", ""));
    assert!(!is_named("zorba staff rota app", "brand=zorba"));
    assert!(is_named("staff rota app", "brand=zorba"));
}

#[test]
fn an_everyday_word_of_the_brands_name_is_not_the_brand() {
    let with = |search: &str| {
        let rows = format!(
            "direct garden,Brand,G,exact,none,20,10,2\ngarden direct,Brand,G,exact,added,3000,900,300
garden near me,A,G,phrase,none,300,300,15\n{search},A,G,phrase,none,100,200,10"
        );
        audit(&run([terms(&rows)]))
    };
    let generic = with("garden hose");
    assert!(generic.text().contains("Is “garden direct” your brand?"));
    assert!(generic.of("T9").is_empty());
    let branded = with("garden direct hose").actions().concat();
    assert!(
        branded.contains("to your brand campaign") && branded.contains("$200.00"),
        "{branded}"
    );
}

#[test]
fn search_spend_that_leaves_google_is_questioned_without_conversions() {
    let with = |campaigns: &str, networks: &str| {
        let campaigns = format!("campaign,clicks,cost\n{campaigns}");
        let networks = format!("network,clicks,cost\nsearch,400,400\n{networks}");
        actions(&run([
            source("campaigns", OCTOBER, &campaigns),
            source("segments", OCTOBER, &networks),
        ]))
    };
    let display = with("A,1000,1000", "content,600,600");
    assert!(
        display.contains("Display Network: it took $600.00, which is 60%"),
        "{display}"
    );
    assert!(!with("A,400,400\nB,600,600", "content,600,600").contains("Display"));
    assert!(!with("PMax,1000,1000", "content,600,600").contains("Display"));
    assert!(with("A,1000,1000", "search_partners,600,600").contains("search partners"));
    assert!(!with("A,450,450", "search_partners,50,50").contains("search partners"));
}

#[test]
fn a_file_of_one_campaign_is_not_held_to_another_files_average() {
    for (kind, column) in [("keywords", "keyword"), ("search_terms", "search_term")] {
        let is_named = |conversions: u32| {
            let file = |rows: &str| {
                let csv = format!("{column},match_type,ad_group,clicks,cost,conversions\n{rows}");
                source(kind, OCTOBER, &csv)
            };
            let courses =
                file("pipe course,phrase,G,4000,4000,400\npipe lessons,phrase,G,4000,4000,390");
            let works = file(&format!(
                "pipe refit,phrase,H,1500,1500,{conversions}\npipe refit firm,phrase,H,1500,1500,{conversions}
pipe survey,phrase,H,6000,6000,120"
            ));
            actions(&run([courses, works])).contains("refit")
        };
        assert!(!is_named(28), "{kind}");
        assert!(is_named(2), "{kind}");
    }
}
