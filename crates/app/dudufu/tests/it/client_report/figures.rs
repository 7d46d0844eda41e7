//! The figures of the monthly and weekly report.

use super::*;

#[test]
fn the_last_whole_month_stands_against_the_one_before_and_last_year() {
    let sandbox = Sandbox::new();
    let history = "changed_at,campaign,change\n2024-11-08 09:00:00,Boilers,Budget raised\n2024-11-28 09:00:00,Brand,2 keywords added\n";
    let files = [leads("2023-10-01", "2024-12-09"), history.to_owned()];
    let archive = run(&sandbox, MONTHLY, &files, &["--set", "target_cpa=25"]);
    assert_has(
        &said(&archive),
        &[
            "Cost · This period: €3,300.00 · Previous period: €3,410.00 · Change on previous: -3.2% · Last year: €3,300.00",
            "Cost per day · This period: €110.00 · Previous period: €110.00",
            "rose from €15.71 to €27.50, which is more than normal variation",
            "above the target of €25.00",
            "Conversions went from 217 to 120, mostly because the share of clicks that converted",
            "Campaign: Boilers · Difference: -95",
            "Boilers · What was done: Adjusted the budget",
            "Days on each side: 21 · Cost: €2,100.00 → €2,100.00 · Conversions: 84 → 42",
            "landing pages of Boilers: a conversion cost €50.00",
            "changes made since 2024-11-28",
        ],
    );
    assert!(
        !said(&archive).contains("Cost went from"),
        "only the month was shorter"
    );
    sandbox.run(&["runs", "verify", "last"]).exits(0);
}

#[test]
fn part_of_a_month_is_called_so_and_compared_with_the_same_days() {
    let sandbox = Sandbox::new();
    let files = [leads("2024-10-01", "2024-11-12")];
    assert_has(
        &said(&run(&sandbox, "Monthly report for November", &files, &[])),
        &[
            "only part of the month: 2024-11-01 – 2024-11-12",
            "This period: €1,320.00 · Previous period: €1,320.00",
        ],
    );
    let october = said(&run(&sandbox, MONTHLY, &files, &[]));
    assert_has(
        &october,
        &[
            "Cost: €3,410.00",
            "no complete figures for the previous period",
        ],
    );
    assert!(!october.contains("Previous period:"));
}

#[test]
fn a_week_runs_from_monday_and_last_years_has_the_same_weekdays() {
    let archive = run(
        &Sandbox::new(),
        "Weekly client report",
        &[leads("2023-10-01", "2024-12-10")],
        &[],
    );
    assert_has(
        &said(&archive),
        &[
            "This period: 2024-12-02 – 2024-12-08 · Previous period: 2024-11-25 – 2024-12-01 · Last year: 2023-12-04 – 2023-12-10",
            "Cost: €770.00",
        ],
    );
}

#[test]
fn any_way_of_exporting_a_month_gives_its_total_once() {
    let month = |dates: &str, cost: u32| {
        format!(
            "Campaign report\n\"{dates}\"\nCampaign,Currency code,Clicks,Cost,Conversions\nBoilers,EUR,2100,{cost}.00,120\n"
        )
    };
    let totals = [
        month("October 1, 2024 - October 31, 2024", 3410),
        month("November 1, 2024 - November 30, 2024", 3300),
    ];
    let by_month = "Month,Campaign,Currency code,Clicks,Cost,Conversions\n\
        October 2024,Boilers,EUR,2170,3410.00,217\nNovember 2024,Boilers,EUR,2100,3300.00,120\n";
    let of_campaign = |name: &str| {
        let all = leads("2024-10-01", "2024-11-30");
        let lines = all
            .lines()
            .filter(|line| *line == HEADER || line.contains(name));
        lines.map(|line| format!("{line}\n")).collect::<String>()
    };
    let ways = [
        totals.to_vec(),
        vec![by_month.to_owned()],
        vec![
            leads("2024-10-01", "2024-11-20"),
            leads("2024-11-10", "2024-12-03"),
        ],
        vec![of_campaign("Boilers"), of_campaign("Brand")],
        [&totals[..], &[leads("2024-10-01", "2024-11-15")]].concat(),
    ];
    for files in ways {
        let archive = run(&Sandbox::new(), MONTHLY, &files, &[]);
        assert_has(
            &said(&archive),
            &["Cost · This period: €3,300.00 · Previous period: €3,410.00"],
        );
    }
}

#[test]
fn a_shop_is_reported_by_value_and_return() {
    let lines = |day: Date| {
        format!(
            "{day},Tents,USD,200,100.00,5,{}.00\n",
            380 + 10 * i32::from(day.day() % 5)
        )
    };
    let file = format!(
        "{HEADER},Conv. value\n{}",
        rows("2024-10-01", "2024-11-30", lines)
    );
    let said = said(&run(
        &Sandbox::new(),
        MONTHLY,
        &[file],
        &["--set", "target_roas=500%"],
    ));
    assert_has(
        &said,
        &[
            "Conversion value: $12,000.00",
            "At 400%, the return on spend was below the target of 500%",
        ],
    );
    assert!(!said.contains("ost per conversion"), "{said}");
}

#[test]
fn dearer_clicks_are_not_called_chance_however_few_the_conversions() {
    let lines = |day: Date| {
        let cost = if day.month() == 10 { 100 } else { 125 };
        format!("{day},Boilers,EUR,50,{cost}.00,1\n")
    };
    let files = [format!(
        "{HEADER}\n{}",
        rows("2024-10-01", "2024-11-30", lines)
    )];
    let report = said(&run(&Sandbox::new(), MONTHLY, &files, &[]));
    assert_has(
        &report,
        &["€100.00 to €125.00, mostly because the price of a click went from €2.00 to €2.50"],
    );
    let answer = said(&run(&Sandbox::new(), "Why did my CPA jump?", &files, &[]));
    assert!(
        answer.starts_with("Cost per conversion went from"),
        "{answer}"
    );
}

#[test]
fn a_slide_over_a_year_is_told_though_the_month_has_too_few_conversions() {
    let file = format!(
        "Month,Campaign,Currency code,Clicks,Cost,Conversions\n{}",
        [
            "November 2023,Rooms,EUR,900,1000,25",
            "October 2024,Rooms,EUR,900,1000,4",
            "November 2024,Rooms,EUR,850,950,1",
            "November 2024,Spa,EUR,50,50,0.01\n"
        ]
        .join("\n")
    );
    let said = said(&run(&Sandbox::new(), MONTHLY, &[file], &[]));
    assert_has(
        &said,
        &[
            "from €250.00 to €990.10. That is a large change, but there are too few conversions",
            "A year before, a conversion cost €40.00",
            "Find out why the result is weaker than a year before",
            "Conversions: 0.01 · Cost per conversion: –",
        ],
    );
    assert!(
        !said.contains("within normal") && !said.contains("Spa · Difference"),
        "{said}"
    );
}

#[test]
fn days_without_spend_are_named_and_a_stop_is_judged_by_the_latest_days() {
    let report = |is_idle: fn(Date) -> bool| {
        let line = |day| match is_idle(day) {
            true => format!("{day},Boilers,EUR,0,0.00,0\n"),
            false => format!("{day},Boilers,EUR,50,100.00,5\n"),
        };
        said(&run(
            &Sandbox::new(),
            MONTHLY,
            &autumn("2024-12-12", line),
            &[],
        ))
    };
    let resumed = report(|day| day.month() == 11 && day.day() > 24);
    assert_has(
        &resumed,
        &["Nothing was spent on some days (2024-11-25 – 2024-11-30)"],
    );
    assert!(!resumed.contains("none have run"), "{resumed}");
    let stopped = report(|day| day.month() == 12 && day.day() > 3);
    assert_has(&stopped, &["none have run since 2024-12-03"]);
    assert!(!stopped.contains("Nothing was spent"), "{stopped}");
}

#[test]
fn a_better_month_that_misses_its_target_is_not_called_weaker() {
    let line = |day: Date| {
        format!(
            "{day},Boilers,EUR,50,{}.00,1\n",
            200 - 10 * i32::from(day.month())
        )
    };
    let files = autumn("2024-11-30", line);
    let said = said(&run(
        &Sandbox::new(),
        MONTHLY,
        &files,
        &["--set", "target_cpa=85"],
    ));
    assert_has(&said, &["from €90.00 to the target of €85.00"]);
    assert!(!said.contains("weaker"), "{said}");
}

#[test]
fn a_renamed_campaign_is_compared_with_itself_and_a_stopped_one_is_named() {
    let lines = |day: Date| {
        let shop = match day.month() {
            10 => "Shop Vistoria Sofas,EUR,50,100.00,4",
            _ => "Shop Victoria Sofas,EUR,50,100.00,5",
        };
        let beds = if day < jiff::civil::date(2024, 11, 21) {
            "50,100.00,2"
        } else {
            "0,0.00,0"
        };
        format!("{day},{shop}\n{day},Beds,EUR,{beds}\n")
    };
    assert_has(
        &said(&run(
            &Sandbox::new(),
            MONTHLY,
            &autumn("2024-11-30", lines),
            &[],
        )),
        &[
            "The main campaigns that stopped: Beds.",
            "Shop Victoria Sofas took over from Shop Vistoria Sofas",
            "Shop Victoria Sofas · Difference: +26 · This period: 150 · Previous period: 124",
        ],
    );
}

#[test]
fn rows_by_week_are_compared_with_as_many_weeks_before() {
    let mondays = jiff::civil::date(2024, 7, 1).series(1.week()).take(10);
    let line = |day: Date| {
        format!(
            "{day},Rooms,EUR,100,{}.00,9\n",
            100 * i32::from(day.month())
        )
    };
    let weeks: String = mondays.map(line).collect();
    let file = format!("Week,Campaign,Currency code,Clicks,Cost,Conversions\n{weeks}");
    let more = ["--set", "period=2024-08"];
    assert_has(
        &said(&run(&Sandbox::new(), MONTHLY, &[file], &more)),
        &[
            "Previous period: 2024-07-15 – 2024-08-04",
            "Previous period: €2,100.00",
            "covers the month's whole weeks",
            "Dates: 2024-07-01 – 2024-07-07 · Cost: €700.00 · Conversions: 9",
        ],
    );
}

#[test]
fn days_by_campaign_type_give_a_report_and_a_corner_of_the_account_gives_its_total() {
    let line = |day: Date| {
        format!(
            "{day},Search,50,100,{0},{0}00\n{day},Video,9,10,0,0\n",
            16 - day.month()
        )
    };
    let header = "Day,Campaign type,Clicks,Cost,Conversions,Conv. value";
    let file = format!("{header}\n{}", rows("2024-10-01", "2024-11-30", line));
    let sandbox = Sandbox::new();
    let more = ["--set", "target_roas=900%"];
    assert_has(
        &said(&run(&sandbox, MONTHLY, &[file], &more)),
        &["Cost: 3,300.00"],
    );
    let places = "Location report\n\"November 1, 2024 - November 30, 2024\"\nLocation,Campaign,Clicks,Cost,Conversions\n\
         Leeds,Boilers,90,180.00,4\nTotal: Account,,900,1800.00,30\n";
    let report = said(&run(&sandbox, MONTHLY, &[places.to_owned()], &[]));
    assert_has(&report, &["Cost: 1,800.00", "Conversions: 30"]);
}

#[test]
fn the_projects_currency_is_given_to_a_file_that_names_none() {
    let sandbox = Sandbox::new();
    let registry = "projects:\n  acme: {currency: GBP, exports: [days.csv]}\n";
    sandbox.write("docs/knowledge/googleads/PROJECT_REGISTRY.yaml", registry);
    let days = rows("2024-11-01", "2024-11-30", |day| {
        format!("{day},Beds,50,100,5\n")
    });
    sandbox.write(
        "days.csv",
        format!("Day,Campaign,Clicks,Cost,Conversions\n{days}"),
    );
    run(&sandbox, MONTHLY, &[], &["-p", "acme"]);
    assert_has(&visible(&client_page(&sandbox, &[])), &["£3,000.00"]);
    assert_has(&sandbox.run(&["portfolio"]).stdout, &["£3,000.00"]);
}

#[test]
fn broken_tracking_gets_no_verdict() {
    let lines = |day: Date| {
        let conversions = if day <= jiff::civil::date(2024, 11, 10) {
            5
        } else {
            0
        };
        format!("{day},Boilers,EUR,50,100.00,{conversions}\n")
    };
    let file = format!("{HEADER}\n{}", rows("2024-10-01", "2024-11-30", lines));
    let said = said(&run(&Sandbox::new(), MONTHLY, &[file], &[]));
    assert_has(
        &said,
        &[
            "No conversion has been recorded since 2024-11-10",
            "Check that conversions are tracked",
        ],
    );
    assert!(!said.contains("normal variation"), "{said}");
}

#[test]
fn data_that_cannot_give_the_month_is_refused_with_what_to_export() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "terms.csv",
        "Day,Search term,Clicks,Cost\n2024-11-01,boiler,1,2.00\n",
    );
    sandbox.write("days.csv", leads("2024-10-01", "2024-11-30"));
    let cases = [
        (MONTHLY, "terms.csv", "segmented by day"),
        (
            "Monthly report for June",
            "days.csv",
            "no figures for 2024-06-01 – 2024-06-30",
        ),
        ("Client report for Q4", "days.csv", "period="),
    ];
    for (task, file, words) in cases {
        assert_has(
            &sandbox.run(&["run", task, "--input", file]).exits(1).stdout,
            &[words],
        );
    }
}

#[test]
fn store_visits_are_no_orders_and_have_no_return() {
    let lines = |day: Date| {
        let value = 1900 + 100 * i32::from(day.day() % 3);
        format!(
            "{day},Dresses,EUR,300,400.00,10,{value}\n{day},PMax_StoreVisit_Leeds,EUR,200,100.00,20,20\n"
        )
    };
    let days = rows("2024-10-01", "2024-11-30", lines);
    let file = format!("{HEADER},Conv. value\n{days}");
    let said = said(&run(&Sandbox::new(), MONTHLY, &[file], &[]));
    assert_has(
        &said,
        &[
            "Sales conversions · This period: 300",
            "Value per conversion · This period: €200.00",
            "They brought 600 conversions at €5.00 each",
            "The other campaigns returned 500%",
            "PMax_StoreVisit_Leeds · Cost: €3,000.00 · Clicks: 6,000 · Conversions: 600 · Cost per conversion: €5.00",
        ],
    );
    assert!(
        !said.contains("spend: 20%") && !said.contains("Review"),
        "{said}"
    );
}

#[test]
fn the_cost_per_day_is_of_the_days_with_ads() {
    let line = |day: Date| match day.month() == 11 && day.day() < 21 {
        true => String::new(),
        false => format!("{day},Boilers,EUR,50,100.00,5\n"),
    };
    let said = said(&run(
        &Sandbox::new(),
        MONTHLY,
        &autumn("2024-11-30", line),
        &[],
    ));
    assert_has(
        &said,
        &[
            "Days with ads · This period: 10 · Previous period: 31",
            "Cost per day with ads · This period: €100.00 · Previous period: €100.00",
        ],
    );
    assert!(!said.contains("mostly because"), "{said}");
}

#[test]
fn the_last_thirty_days_are_one_period() {
    let files = [leads("2024-10-17", "2024-11-15")];
    let said = said(&run(&Sandbox::new(), MONTHLY, &files, &[]));
    assert_has(&said, &["2024-10-17 – 2024-11-15", "Cost: €3,300.00"]);
    assert!(!said.contains("part of the month"), "{said}");
}

#[test]
fn a_report_of_searches_gives_the_accounts_total_and_the_leading_searches() {
    let said = said(&run(&Sandbox::new(), MONTHLY, &[TERMS.to_owned()], &[]));
    assert_has(
        &said,
        &[
            "Cost: €1,500.00",
            "Cost per conversion: €125.00",
            "Search: boiler repair · Conversions: 5 · Clicks: 50 · Cost: €600.00",
        ],
    );
    assert!(!said.contains("boiler manual"), "{said}");
}

#[test]
fn some_of_the_campaigns_are_not_passed_off_as_the_account() {
    let file = "Campaign report\n\"November 1, 2024 - November 30, 2024\"
Campaign,Currency code,Clicks,Cost,Conversions
Boilers,EUR,90,180.00,4
Total: Account,EUR,900,1800.00,30
";
    let said = said(&run(&Sandbox::new(), MONTHLY, &[file.to_owned()], &[]));
    assert_has(
        &said,
        &["Cost: €180.00", "The whole account spent €1,800.00"],
    );
    let sandbox = Sandbox::new();
    run(&sandbox, "Audit this account", &[file.to_owned()], &[]);
    assert_has(
        &visible(&client_page(&sandbox, &[])),
        &["of the account's spend of €1,800.00"],
    );
}

#[test]
fn actions_with_a_slight_value_do_not_shrink_the_value_of_a_sale() {
    let file = "Month,Campaign,Currency code,Clicks,Cost,Conversions,Conv. value
October 2024,Shop,EUR,9000,4000,300,30000
October 2024,Near me,EUR,4000,900,400,1200
November 2024,Shop,EUR,6000,4000,200,20000
November 2024,Near me,EUR,4000,900,600,1800
";
    assert_has(
        &said(&run(&Sandbox::new(), MONTHLY, &[file.to_owned()], &[])),
        &[
            "Value per conversion · This period: €100.00 · Previous period: €100.00",
            "mostly because sales conversions went from 300 to 200",
        ],
    );
}
