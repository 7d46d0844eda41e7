//! The next steps of the monthly report.

use super::*;

/// The report on October and November, in which every day has these rows of campaign, clicks, cost and conversions.
fn of_every_day(campaigns: &[(&str, u32, u32, u32)]) -> String {
    let lines = |day: Date| {
        let line = |(name, clicks, cost, conversions): &(&str, u32, u32, u32)| {
            format!("{day},{name},EUR,{clicks},{cost}.00,{conversions}\n")
        };
        campaigns.iter().map(line).collect()
    };
    said(&run(
        &Sandbox::new(),
        MONTHLY,
        &autumn("2024-11-30", lines),
        &[],
    ))
}

#[test]
fn campaigns_without_conversions_share_one_step() {
    let said = of_every_day(&[
        ("Beds", 50, 100, 2),
        ("Sofas", 30, 60, 0),
        ("Lamps", 20, 40, 0),
    ]);
    assert_has(
        &said,
        &["no conversions: Sofas, Lamps. Together they cost €3,000.00, or 50% of the total"],
    );
    assert_eq!(said.matches("Review").count(), 1, "{said}");
}

#[test]
fn without_a_target_a_campaign_is_set_against_its_peers_and_never_against_the_brand() {
    let said = of_every_day(&[
        ("Beds", 80, 100, 4),
        ("Sofas", 80, 100, 1),
        ("Brand", 50, 10, 8),
    ]);
    assert_has(
        &said,
        &[
            "of Sofas: a conversion cost €100.00, against €25.00",
            "See whether Beds can grow",
        ],
    );
    let alike = of_every_day(&[("Beds", 80, 100, 2), ("Brand", 50, 10, 8)]);
    assert_has(&alike, &["Go on refining"]);
}

#[test]
fn a_count_that_cannot_be_customers_is_checked_before_any_target_is_agreed() {
    let said = of_every_day(&[("Beds", 50, 100, 35)]);
    assert_has(
        &said,
        &["which actions count as conversions in Beds: a conversion rate of 70.00%"],
    );
    assert!(!said.contains("Agree on"), "{said}");
}

#[test]
fn a_slump_after_the_period_is_told() {
    let line = |day: Date| {
        let conversions = if day.month() == 12 { 1 } else { 6 };
        format!("{day},Beds,EUR,100,120.00,{conversions}\n")
    };
    assert_has(
        &said(&run(
            &Sandbox::new(),
            MONTHLY,
            &autumn("2024-12-20", line),
            &[],
        )),
        &["in 2024-12-01 – 2024-12-20 a conversion cost €120.00, up from €20.00"],
    );
}

#[test]
fn what_brings_back_less_than_it_costs_is_never_passed_over() {
    let of = |rows: &str| {
        let file =
            format!("Month,Campaign,Currency code,Clicks,Cost,Conversions,Conv. value\n{rows}");
        said(&run(&Sandbox::new(), MONTHLY, &[file], &[]))
    };
    let shop = of(
        "November 2024,Signs,EUR,2500,7000,120,16000\nNovember 2024,Letters,EUR,300,1700,5,1280\n",
    );
    assert_has(
        &shop,
        &["Letters advertises, and to whom: it cost €1,700.00 and brought back only €1,280.00"],
    );
    let thin = of("November 2024,Cards,EUR,240,1400,5,140\n");
    assert_has(
        &thin,
        &[
            "a recorded value of €140.00, which is 10% of the cost",
            "Confirm whether",
        ],
    );
    assert!(!thin.contains("Agree on"), "{thin}");
}

#[test]
fn a_campaign_that_brought_nothing_is_named_at_the_top_and_is_no_standard() {
    let said = of_every_day(&[
        ("Beds", 80, 100, 4),
        ("Sofas", 80, 100, 4),
        ("Rugs", 80, 900, 0),
    ]);
    assert_has(
        &said,
        &[
            "Rugs cost €27,000.00 and brought no conversions. In the other campaigns, a conversion cost €25.00",
        ],
    );
    assert!(!said.contains("can grow"), "{said}");
}

#[test]
fn a_turn_within_the_month_is_told() {
    let line = |day: Date| {
        let conversions = if day > jiff::civil::date(2024, 11, 15) {
            2
        } else {
            6
        };
        format!("{day},Beds,EUR,100,120.00,{conversions}\n")
    };
    assert_has(
        &said(&run(
            &Sandbox::new(),
            MONTHLY,
            &autumn("2024-11-30", line),
            &[],
        )),
        &["€20.00 in 2024-11-01 – 2024-11-15, and €60.00 in 2024-11-16 – 2024-11-30"],
    );
}
