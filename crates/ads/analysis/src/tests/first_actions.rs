//! "Do first" names what an expert would plainly see, and nothing that the rows speak against.

use jiff::ToSpan;

use super::doubts::{daily, days, names, october};
use super::*;

fn of_table(kind: &str, csv: &str) -> Report {
    in_both_languages(RUN_CHECKS, &run([source(kind, OCTOBER, csv)]))
}

fn says(report: &Report, words: &str) -> bool {
    report.actions().iter().any(|it| it.contains(words))
}

/// The audit of a campaign that spends 700 a week, for these conversions.
fn weekly(conversions: &[u32]) -> Report {
    let monday = |week: i64| jiff::civil::date(2026, 1, 5).saturating_add(week.weeks());
    let rows = (0..).zip(conversions);
    let mut rows = rows.map(|(week, count)| format!("{},Films,700,700,{count}", monday(week)));
    let csv = format!("week,campaign,clicks,cost,conversions\n{}", rows.join("\n"));
    in_both_languages(RUN_CHECKS, &run([source("campaigns", "", &csv)]))
}

#[test]
fn a_collapse_in_weekly_rows_comes_first() {
    let report = weekly(&[60, 55, 65, 60, 58, 62, 60, 60, 10, 4]);
    let first = &report.actions()[0];
    assert!(
        first.contains("Films has done worse since 2026-03-02"),
        "{first}"
    );
}

#[test]
fn one_good_week_is_no_standard_for_the_latest() {
    let report = weekly(&[30, 30, 30, 300, 30, 30, 30, 30, 30, 30]);
    assert!(!says(&report, "done worse"), "{}", report.text());
}

#[test]
fn a_slow_decline_in_daily_rows_is_named_and_rules_out_a_raise() {
    let report = daily(&[
        days("Fading", 0..48, "300,300,300,42"),
        days("Fading", 48..62, "300,300,300,34"),
        days("Fading", 62..90, "300,300,300,27"),
    ]);
    assert!(says(&report, "Start with Fading"), "{}", report.text());
    assert_eq!(report.changes(), [""; 0]);
}

#[test]
fn the_targets_of_ad_groups_are_their_campaigns() {
    let with = |other_target| {
        let csv = format!(
            "campaign,ad_group,target_cpa,clicks,cost,conversions
Doors,Wood,20,3000,3000,75\nDoors,Glass,{other_target},1000,1000,25"
        );
        of_table("ad_groups", &csv)
    };
    let missed = with(20);
    assert!(says(&missed, "Doors misses its bid target") && says(&missed, "$20.00"));
    assert!(!says(&missed, "your target"));
    assert!(!names(&with(45), "Doors"), "{}", with(45).text());
}

#[test]
fn an_account_in_which_most_campaigns_never_convert_is_one_question() {
    let barren = (1..=6).map(|it| days(&format!("Area {it}"), 0..30, "100,20,100,0"));
    let csv = format!(
        "date,campaign,budget,clicks,cost,conversions\n{}{}{}",
        days("Main", 0..3, "300,60,300,1"),
        days("Main", 3..30, "300,2,10,0"),
        barren.collect::<String>()
    );
    let report = audit(&run([source("campaigns", "", &csv)]));
    let first = &report.actions()[0];
    assert!(
        first.contains("6 in all") && first.contains("since 2026-01-03"),
        "{first}"
    );
}

#[test]
fn a_type_of_campaign_that_loses_money_is_named() {
    let with = |value| {
        let csv = format!(
            "device,campaign_type,clicks,cost,conversions,conversion_value
mobile,search,9000,9000,400,40000\ndesktop,search,9000,9000,400,44000\nmobile,video,900,4000,8,{value}"
        );
        says(&of_table("segments", &csv), "“video” earns its place")
    };
    assert!(with(800) && !with(4000));
}

#[test]
fn a_display_campaign_that_loses_money_is_named_unless_it_is_for_awareness() {
    let is_named = |name| {
        let csv = format!(
            "campaign,campaign_type,clicks,cost,conversions,conversion_value
Tents,search,9000,9000,400,44000\n{name},display,9000,4000,8,800"
        );
        says(&october(&csv, ""), "earns its place")
    };
    assert!(is_named("Banners") && !is_named("Awareness"));
}

#[test]
fn sales_that_come_to_far_less_than_the_cost_are_asked_about() {
    let csv = "campaign,clicks,cost,conversions,conversion_value\nBeds,9000,30000,3,9000";
    let actions = october(csv, "").actions();
    assert!(
        actions.len() == 1 && actions[0].contains("all of your revenue"),
        "{actions:?}"
    );
}

#[test]
fn doubted_conversions_stay_out_of_the_cost_per_conversion() {
    let csv = "campaign,campaign_status,clicks,cost,conversions
Classes,enabled,2000,4000,100\nViews,paused,2000,200,2600";
    let report = october(csv, "");
    let tile = report
        .0
        .items
        .iter()
        .find(|it| it.text.contains("without Views"));
    assert_eq!(tile.unwrap().traces["cpa"].shown, "$40.00");
}

#[test]
fn a_campaign_that_was_meant_to_end_is_not_missed() {
    let is_missed =
        |name, first_day| names(&daily(&[days(name, first_day..84, "150,100,100,5")]), name);
    assert!(is_missed("Sofas", 0));
    assert!(!is_missed("Sofas", 70) && !is_missed("Sofas_BlackFriday", 0));
}

#[test]
fn a_campaign_that_another_followed_is_only_to_be_confirmed() {
    let figures = "150,100,100,5";
    let report = daily(&[
        days("Sofas", 0..80, figures),
        days("Couches", 81..90, figures),
    ]);
    assert!(says(&report, "Confirm that Sofas") && says(&report, "Couches began"));
}

#[test]
fn a_new_campaign_may_grow() {
    let has_jumped = |first_day| {
        let rows = [
            days("Prints", first_day..84, "400,100,100,5"),
            days("Prints", 84..90, "400,300,300,15"),
        ];
        says(&daily(&rows), "jumped")
    };
    assert!(has_jumped(0) && !has_jumped(60));
}

#[test]
fn the_last_days_of_an_old_file_may_lack_their_conversions() {
    let is_faulted = |silent_from| {
        let csv = format!(
            "date,campaign,budget,clicks,cost,conversions\n{}{}",
            days("Shop", 0..silent_from, "150,100,100,5"),
            days("Shop", silent_from..60, "150,100,100,0")
        );
        let mut table = source("campaigns", "", &csv);
        table.about.time = "2026-12-01T00:00:00Z".parse().ok();
        says(&audit(&run([table])), "tag")
    };
    assert!(is_faulted(50) && !is_faulted(57));
}

#[test]
fn secondary_conversions_show_that_the_tag_works() {
    let csv = "campaign,clicks,cost,conversions,all_conversions\nA,900,900,0,40";
    let report = october(csv, "");
    assert!(says(&report, "primary conversion action") && !says(&report, "Fix"));
}

#[test]
fn clicks_on_videos_do_not_show_that_tracking_is_broken() {
    let csv =
        "campaign,campaign_type,clicks,cost,conversions\nFilm,video,900,900,0\nShop,search,20,30,0";
    assert!(october(csv, "").of("M1").is_empty());
}

#[test]
fn no_keyword_is_blamed_in_a_campaign_that_records_nothing() {
    let csv = "keyword,match_type,campaign,ad_group,clicks,cost,conversions
pipe,exact,A,G,1000,1000,50\nboiler,exact,B,G,600,600,0";
    let report = of_table("keywords", csv);
    assert!(report.changes().is_empty() && says(&report, "its conversions are tracked"));
}

#[test]
fn the_brands_ad_group_makes_no_other_look_dear() {
    let is_dear = |name| {
        let csv = format!(
            "campaign,ad_group,clicks,cost,conversions
A,{name},1000,500,150\nA,Sofas,3000,3000,60\nA,Chairs,3000,3000,60"
        );
        says(&of_table("ad_groups", &csv), "Look into")
    };
    assert!(is_dear("Beds") && !is_dear("Brand"));
}

#[test]
fn a_campaign_that_google_calls_eligible_has_not_run_out() {
    let raises = |serving| {
        let csv = format!(
            "campaign,serving,budget,clicks,cost,conversions\nA,{serving},100,3100,3100,300"
        );
        october(&csv, "target_cpa=20").changes().len()
    };
    assert_eq!([raises("eligible_limited"), raises("eligible")], [1, 0]);
}

#[test]
fn an_ad_group_that_has_spent_has_an_ad() {
    let lacks_ad = |cost| {
        let keywords = format!(
            "keyword,match_type,campaign,ad_group,clicks,cost,conversions
pipe,exact,A,G,100,100,5\ntap,exact,B,H,{cost},{cost},0"
        );
        let ads = "campaign,ad_group,status,headline_1\nA,G,enabled,Pipe Repair";
        let tables = [
            source("keywords", OCTOBER, &keywords),
            source("ads", OCTOBER, ads),
        ];
        says(&audit(&run(tables)), "Write an ad")
    };
    assert!(lacks_ad(0) && !lacks_ad(10));
}

#[test]
fn a_prospect_is_not_taken_for_a_rival() {
    let rows = "how to stop dripping noise,A,G,broad,none,4,59,0
boiler flush near me,A,G,broad,none,4,58,0\npipe burst outdoors,A,G,broad,none,4,57,0
fort collins pipe repair,A,G,broad,none,4,56,0
pipe clinic north york,A,G,broad,none,4,56,0
mona lee clinic,A,G,broad,none,4,55,0\npetersen dean group,A,G,broad,none,3,50,0";
    let report = audit(&run([terms(rows)]));
    assert!(
        says(&report, ": “mona lee clinic”, “petersen dean group” took"),
        "{}",
        report.text()
    );
}

#[test]
fn an_account_that_never_showed_is_told_so() {
    let is_told = |impressions| {
        let csv = format!("campaign,serving,impressions,clicks,cost\nA,eligible,{impressions},0,0");
        says(&october(&csv, ""), "no ad showed")
    };
    assert!(is_told(0) && !is_told(5));
}

#[test]
fn the_stop_of_several_campaigns_outranks_that_of_a_small_one() {
    let report = daily(&[
        days("Kiosk", 0..80, "10,10,5,1"),
        days("North", 0..86, "150,100,100,5"),
        days("South", 0..86, "150,90,90,5"),
    ]);
    assert!(says(&report, "Confirm that North") && !says(&report, "Kiosk"));
}

#[test]
fn far_cheaper_conversions_are_doubted_where_no_clicks_are_known() {
    let csv = "campaign,cost,conversions\nClasses,4000,100\nViews,200,2600";
    assert!(says(&october(csv, ""), "far cheaper"));
}

#[test]
fn a_return_is_given_with_the_margin_that_it_needs() {
    let csv =
        "campaign,clicks,cost,conversions,conversion_value\nA,900,1000,20,5000\nB,900,1000,20,3000";
    assert!(says(&october(csv, ""), "a margin of 25%"));
}

#[test]
fn values_that_only_the_report_by_day_has_are_asked_about() {
    let ad_groups = "ad_group,clicks,cost,conversions\nAsia,200,1200,3";
    let by_day = "date,cost,conversions,conversion_value\n2026-10-01,700,3,90\n2026-10-02,700,2,53";
    let tables = [
        source("ad_groups", OCTOBER, ad_groups),
        source("segments", OCTOBER, by_day),
    ];
    assert!(says(&audit(&run(tables)), "$1,400.00 brought only $143.00"));
}

/// The audit of three monthly exports, given each month's cost and conversions in two campaigns.
fn three_months(figures: [(u32, u32); 3]) -> Report {
    let periods = ["2026-08-01 2026-08-31", "2026-09-01 2026-09-30", OCTOBER];
    let tables = periods
        .into_iter()
        .zip(figures)
        .map(|(period, (cost, conversions))| {
            let rows = ["A", "B"]
                .map(|name| format!("{name},limited by budget,100,9000,{cost},{conversions}"));
            let csv = format!(
                "campaign,serving_reasons,budget,clicks,cost,conversions\n{}",
                rows.join("\n")
            );
            source("campaigns", period, &csv)
        });
    audit(&with(run(tables), "target_cpa=20"))
}

#[test]
fn a_budget_that_the_latest_month_did_not_reach_is_not_raised() {
    let raises = |last| {
        three_months([(3100, 310), (3000, 300), last])
            .changes()
            .len()
    };
    assert_eq!([raises((3050, 305)), raises((1700, 170))], [2, 0]);
}

#[test]
fn a_fall_over_monthly_exports_is_the_accounts() {
    let report = three_months([(3100, 410), (3000, 400), (3100, 250)]);
    assert!(says(&report, "the account has done worse since 2026-10-01") && says(&report, "A, B"));
    assert_eq!(report.changes(), [""; 0]);
}

#[test]
fn a_poor_return_cuts_no_campaign_for_shops_and_questions_one_that_bids_to_be_seen() {
    let with = |name, strategy| {
        let csv = format!(
            "campaign,campaign_type,bid_strategy,budget,clicks,cost,conversions,conversion_value
Tents,search,,300,9000,9000,400,44000\n{name},search,{strategy},130,4000,4000,30,2800"
        );
        october(&csv, "")
    };
    assert_eq!(with("Delhi", "maximize_clicks").changes().len(), 1);
    assert!(!names(
        &with("Store promotion Delhi", "maximize_clicks"),
        "Delhi"
    ));
    assert!(says(
        &with("Letters", "target_impression_share"),
        "“Letters” earns its place"
    ));
}

#[test]
fn unfamiliar_words_with_no_sign_of_a_firm_are_no_action() {
    let rows = "panic attacks,A,G,broad,none,4,55,0\nbrain mapping,A,G,broad,none,4,55,0";
    let report = audit(&run([terms(rows)]));
    assert!(!says(&report, "other firms") && !report.of("T1").is_empty());
}

#[test]
fn values_are_not_asked_about_where_the_bidding_prices_a_lead() {
    let csv =
        "campaign,target_cpa,clicks,cost,conversions,conversion_value\nA,100,3000,9000,90,4500";
    assert!(!says(&october(csv, ""), "all of your revenue"));
}

#[test]
fn a_campaign_that_fell_and_then_ended_has_no_trend() {
    let month = |period, rows| {
        let csv = format!("campaign,clicks,cost,conversions\nSteady,9000,9000,900{rows}");
        source("campaigns", period, &csv)
    };
    let report = audit(&run([
        month("2026-08-01 2026-08-31", "\nGone,3000,3000,300"),
        month("2026-09-01 2026-09-30", "\nGone,3000,3000,100"),
        month(OCTOBER, ""),
    ]));
    assert!(!says(&report, "done worse"), "{}", report.text());
}

#[test]
fn a_fall_is_dated_to_its_step() {
    let report = daily(&[
        days("Shop", 0..66, "300,300,300,60"),
        days("Shop", 66..90, "300,300,300,10"),
    ]);
    assert!(
        says(&report, "done worse since 2026-03-08"),
        "{}",
        report.text()
    );
}

#[test]
fn no_list_is_called_for_where_one_may_be_attached() {
    let is_asked = |column| {
        let csv =
            format!("Campaign,{column},Clicks,Cost,Conversions\nA,x,100,100,5\nB,x,100,100,5\n");
        let mut tables = exported("campaigns.csv", csv.as_bytes());
        tables.push(source(
            "negatives",
            "",
            "keyword,match_type,campaign\njobs,phrase,B",
        ));
        says(&audit(&run(tables)), "negative keyword list")
    };
    assert!(is_asked("Note") && !is_asked("shared_set.name"));
}

#[test]
fn a_campaign_that_something_else_limits_has_not_run_out() {
    let raises = |reason| {
        let csv = format!(
            "campaign,serving_reasons,budget,clicks,cost,conversions\nA,{reason},100,3100,3100,300"
        );
        october(&csv, "target_cpa=20").changes().len()
    };
    assert_eq!(raises("limitado por el presupuesto"), 1);
    assert_eq!(raises("volumen de búsquedas limitado"), 0);
}
