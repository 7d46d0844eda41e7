//! The watch on simulated accounts, beside the rule "30% off last week".
//!
//! `ACCOUNTS` and `FIRST_SEED` choose another sample, and `--nocapture` prints the scores.

use std::collections::BTreeMap;
use std::fmt::Write;

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::{Date, date};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::random::{between, normal, poisson};
use super::*;
use crate::watch::{Alert, AlertKind, Occasion, look};
use dudufu_ads_model::trade::{Advertiser, Targets};

/// The days of figures before the first morning, and the mornings that follow an incident.
const HISTORY: usize = 63;
const MORNINGS: usize = 3;

const PLANTED: [AlertKind; 4] = [
    AlertKind::StoppedServing,
    AlertKind::SpendJump,
    AlertKind::SpendDrop,
    AlertKind::ConversionsStopped,
];

/// A campaign's clicks, cost and conversions on one day. Each conversion is the number of days that it took to arrive.
#[derive(Clone)]
struct Day {
    clicks: f64,
    cost: f64,
    delays: Vec<usize>,
}

struct World {
    start: Date,
    /// The largest campaign comes first.
    campaigns: Vec<Vec<Day>>,
}

impl World {
    /// Two to eight campaigns, from under one click a day to hundreds. The planted incident strikes the first, which
    /// has at least thirty clicks a day, and for a broken tag at least eight conversions.
    fn new(seed: u64, planted: Option<AlertKind>) -> Self {
        let random = &mut StdRng::seed_from_u64(seed);
        let start = date(2026, 3, 1) + random.random_range(0..200_i64).days();
        let weekend = [1.0, 0.6, 0.3, 1.4][random.random_range(0..4)];
        let mean_delay = between(random, 0.2, 2.5);
        let jump = between(random, 2.5, 6.0);
        let campaign = |place: usize| {
            let mut clicks = between(random, if place == 0 { 30.0 } else { 0.5 }, 400.0);
            let rate = between(random, 0.02, 0.12);
            if place == 0 && planted == Some(AlertKind::ConversionsStopped) {
                clicks = between(random, 8.0, 60.0) / rate;
            }
            let price = between(random, 0.4, 8.0);
            let noise = between(random, 0.05, 0.25);
            let day = |day: usize| {
                let weekday = (start + (day as i64).days()).weekday();
                let rhythm = if weekday.to_monday_zero_offset() > 4 {
                    weekend
                } else {
                    1.0
                };
                let (traffic, tag) = match planted.filter(|_| place == 0 && day >= HISTORY) {
                    Some(AlertKind::StoppedServing) => (0.0, 1.0),
                    Some(AlertKind::SpendJump) => (jump, 1.0),
                    Some(AlertKind::SpendDrop) => (0.15, 1.0),
                    Some(_) => (1.0, 0.0),
                    None => (1.0, 1.0),
                };
                let due = clicks * rhythm * traffic * (noise * normal(random)).exp();
                let clicks = poisson(random, due);
                let conversions = poisson(random, clicks * rate * tag) as usize;
                let cost = clicks * price * (0.1 * normal(random)).exp();
                let delay = |_| (-mean_delay * (1.0 - random.random::<f64>()).ln()) as usize;
                let delays = (0..conversions).map(delay).collect();
                Day {
                    clicks,
                    cost,
                    delays,
                }
            };
            (0..HISTORY + MORNINGS).map(day).collect()
        };
        let count = 2 + seed as usize % 7;
        Self {
            start,
            campaigns: (0..count).map(campaign).collect(),
        }
    }

    /// The alerts on the morning after `days` days.
    fn alerts(&self, days: usize) -> Vec<Alert> {
        let mut csv = String::from("date,campaign,clicks,cost,conversions\n");
        for (place, campaign) in self.campaigns.iter().enumerate() {
            for (number, day) in campaign[..days]
                .iter()
                .enumerate()
                .filter(|(_, it)| it.clicks > 0.0)
            {
                let date = self.start + (number as i64).days();
                let conversions = day.arrived(days - number);
                writeln!(
                    csv,
                    "{date},C{place},{},{:.2},{conversions}",
                    day.clicks, day.cost
                )
                .unwrap();
            }
        }
        let today = self.start + (days as i64).days();
        let period = format!("{} {}", self.start, today - 1.day());
        alerts(run([source("campaigns", &period, &csv)]), today, &[])
    }

    /// The campaigns whose cost or conversions of yesterday are 30% off the same day a week before.
    fn off_last_week(&self, days: usize) -> Vec<(usize, bool)> {
        let is_off = |now: f64, then: f64| (now - then).abs() > 0.3 * then;
        let campaign = |(place, own): (usize, &Vec<Day>)| {
            let (now, then) = (&own[days - 1], &own[days - 8]);
            let conversions = is_off(now.arrived(1) as f64, then.arrived(8) as f64);
            [
                (is_off(now.cost, then.cost), (place, false)),
                (conversions, (place, true)),
            ]
        };
        let tests = self.campaigns.iter().enumerate().flat_map(campaign);
        tests
            .filter(|(is_off, _)| *is_off)
            .map(|(_, what)| what)
            .collect()
    }
}

impl Day {
    fn arrived(&self, age: usize) -> usize {
        self.delays.iter().filter(|delay| **delay < age).count()
    }
}

fn alerts(run: Run, today: Date, open: &[Alert]) -> Vec<Alert> {
    let occasion = Occasion {
        today,
        open,
        changes_from: today - 3.days(),
        team: &["@agency.example".to_owned()],
        own_writes: &[today],
    };
    look(run, &occasion).alerts
}

fn seeds(default: u64) -> std::ops::Range<u64> {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first = number("FIRST_SEED", 0);
    first..first + number("ACCOUNTS", default)
}

const AFTER: std::ops::RangeInclusive<usize> = HISTORY + 1..=HISTORY + MORNINGS;

#[test]
fn planted_incidents_are_named_within_three_days() {
    let mut found = BTreeMap::new();
    for (seed, kind) in seeds(200).zip(PLANTED.into_iter().cycle()) {
        let world = World::new(seed, Some(kind));
        let is_it = |it: &Alert| it.kind == kind && it.campaign.as_deref() == Some("C0");
        let watch = AFTER
            .into_iter()
            .any(|days| world.alerts(days).iter().any(is_it));
        let wanted = (0, kind == AlertKind::ConversionsStopped);
        let rule = AFTER
            .into_iter()
            .any(|days| world.off_last_week(days).contains(&wanted));
        let (all, by_watch, by_rule) = found.entry(kind).or_insert((0, 0, 0));
        *all += 1;
        *by_watch += usize::from(watch);
        *by_rule += usize::from(rule);
    }
    println!("planted, named by the watch, named by the rule: {found:?}");
    let named: usize = found.values().map(|(_, named, _)| named).sum();
    assert!(100 * named >= 95 * seeds(200).count(), "{found:?}");
}

#[test]
fn quiet_accounts_seldom_get_an_alert_in_three_mornings() {
    let worlds = seeds(200).map(|seed| World::new(seed, None)).collect_vec();
    let first_alert = |world: &World| AFTER.into_iter().find_map(|days| world.alerts(days).pop());
    let by_watch = worlds
        .iter()
        .filter_map(first_alert)
        .counts_by(|it| it.kind);
    let is_off = |world: &&World| {
        AFTER
            .into_iter()
            .any(|it| !world.off_last_week(it).is_empty())
    };
    let by_rule = worlds.iter().filter(is_off).count();
    println!(
        "of {} quiet accounts: the watch {by_watch:?}, the rule {by_rule}",
        worlds.len()
    );
    assert!(
        20 * by_watch.values().sum::<usize>() <= worlds.len(),
        "{by_watch:?}"
    );
}

const TODAY: Date = date(2026, 10, 16);

/// Sixty days up to yesterday of campaigns that spend 100 on 100 clicks. `conversions` is given the days before today.
fn steady(names: &[&str], conversions: impl Fn(&str, i64) -> Option<u32>) -> Source {
    let row = |(name, ago): (&&str, i64)| {
        Some(format!(
            "{},{name},100,100,{}\n",
            TODAY - ago.days(),
            conversions(name, ago)?
        ))
    };
    let rows: String = names
        .iter()
        .cartesian_product(1..=60)
        .filter_map(row)
        .collect();
    let period = format!("{} {}", TODAY - 60.days(), TODAY - 1.day());
    source(
        "campaigns",
        &period,
        &format!("date,campaign,clicks,cost,conversions\n{rows}"),
    )
}

fn kinds(run: Run) -> Vec<(AlertKind, Option<String>)> {
    let alerts = alerts(run, TODAY, &[]).into_iter();
    alerts.map(|alert| (alert.kind, alert.campaign)).collect()
}

fn with_targets(run: Run, cpa: Option<u32>, monthly_budget: Option<u32>) -> Run {
    let targets = Targets {
        cpa: cpa.map(Into::into),
        monthly_budget: monthly_budget.map(Into::into),
        ..Targets::default()
    };
    of_advertiser(
        run,
        &Advertiser {
            targets,
            ..Advertiser::default()
        },
    )
}

#[test]
fn what_strikes_every_campaign_is_one_alert_of_the_account() {
    let stopped = steady(&["A", "B"], |_, ago| (ago > 2).then_some(10));
    assert_eq!(kinds(run([stopped])), [(AlertKind::StoppedServing, None)]);
    let silent = steady(&["A", "B", "C"], |_, ago| Some(if ago > 3 { 3 } else { 0 }));
    assert_eq!(
        kinds(run([silent])),
        [(AlertKind::ConversionsStopped, None)]
    );
}

#[test]
fn campaigns_that_stop_on_one_day_are_one_alert_and_leave_the_forecast() {
    let days = |names: &'static [&'static str]| {
        let stops = |name: &str, ago| (ago > 3 || !names.contains(&name)).then_some(10);
        run([steady(&["A", "B", "C"], stops)])
    };
    let gathered = alerts(days(&["A", "B"]), TODAY, &[]);
    assert_eq!(gathered.len(), 1);
    assert_eq!(gathered[0].campaign, None);
    assert_eq!(gathered[0].items.iter().sorted().collect_vec(), ["A", "B"]);

    // What is open keeps its shape, and so does not seem to clear.
    let alone = alerts(days(&["A"]), TODAY, &[]);
    assert_eq!(alerts(days(&["A", "B"]), TODAY, &alone).len(), 2);
    assert_eq!(alerts(days(&["A"]), TODAY, &gathered)[0].items, ["A"]);

    let planned = alerts(
        with_targets(days(&["A", "B"]), None, Some(9300)),
        TODAY,
        &[],
    );
    assert!(
        planned[1].text.en.contains("heading for $5,500.00"),
        "{planned:?}"
    );
}

#[test]
fn a_renamed_campaign_has_not_stopped() {
    let handed_to = |new: &'static str| {
        let runs =
            move |name: &str, ago| (name == "Brand" || (name == new) == (ago <= 5)).then_some(10);
        run([steady(&["Brand", "Shop_Vistoria_Sofas", new], runs)])
    };
    let renamed = with_targets(handed_to("Shop_Victoria_Sofas"), None, Some(6200));
    assert_eq!(kinds(renamed), []);
    let stop = (
        AlertKind::StoppedServing,
        Some("Shop_Vistoria_Sofas".into()),
    );
    assert_eq!(kinds(handed_to("Search_Beds")), [stop]);
}

#[test]
fn conversions_that_were_too_many_to_be_customers_do_not_point_to_the_tag() {
    for (daily, advice) in [(5, "the tag"), (160, "a minor action")] {
        let days = steady(&["A"], |_, ago| Some(if ago > 9 { daily } else { 0 }));
        let text = &alerts(run([days]), TODAY, &[])[0].text.en;
        assert!(text.contains(&format!("it had {daily}.0 a day")), "{text}");
        assert!(text.contains(advice), "{text}");
    }
}

#[test]
fn a_video_campaign_is_not_watched_for_conversions() {
    let of_type = |kind: &str| {
        let silent = |name: &str, ago| Some(if name == "A" && ago <= 9 { 0 } else { 5 });
        let types = format!("campaign,campaign_type\nA,{kind}\nB,search\n");
        kinds(run([
            steady(&["A", "B"], silent),
            source("campaigns", "", &types),
        ]))
    };
    assert_eq!(
        of_type("search"),
        [(AlertKind::ConversionsStopped, Some("A".into()))]
    );
    assert_eq!(of_type("video"), []);
}

#[test]
fn neither_a_paused_campaign_nor_yesterdays_late_conversions_are_an_alert() {
    let days = steady(&["A", "B"], |name, ago| match (name, ago) {
        ("A", ..=5) => None,
        (_, 1) => Some(0),
        _ => Some(90),
    });
    let statuses = source(
        "campaigns",
        "",
        "campaign,campaign_status\nA,paused\nB,enabled\n",
    );
    assert_eq!(kinds(run([days.clone(), statuses])), []);
    assert_eq!(
        kinds(run([days])),
        [(AlertKind::StoppedServing, Some("A".into()))]
    );
}

#[test]
fn results_that_fall_are_an_alert_unless_they_still_meet_the_target() {
    let days = || run([steady(&["A"], |_, ago| Some(if ago > 21 { 10 } else { 4 }))]);
    assert_eq!(kinds(days()), [(AlertKind::ResultsWorse, Some("A".into()))]);
    assert_eq!(kinds(with_targets(days(), Some(30), None)), []);
    let missed = alerts(with_targets(days(), Some(10), None), TODAY, &[]);
    assert_eq!(
        missed.iter().map(|it| &it.text.en).collect_vec(),
        [
            "A spent $1,400.00 in 2026-09-25 – 2026-10-08 and had a cost of $25.00 a conversion, against a target of $10.00."
        ]
    );
}

#[test]
fn pacing_opens_past_fifteen_percent_and_clears_within_ten() {
    let planned = |plan| with_targets(run([steady(&["A"], |_, _| Some(10))]), None, Some(plan));
    let open = alerts(planned(2500), TODAY, &[]);
    assert_eq!(
        open[0].text.en,
        "The month is heading for $3,100.00, against a plan of $2,500.00. Spending $62.50 a day from now on would meet it."
    );
    assert!(alerts(planned(2750), TODAY, &[]).is_empty());
    assert_eq!(alerts(planned(2750), TODAY, &open).len(), 1);
    assert!(alerts(planned(2900), TODAY, &open).is_empty());
}

#[test]
fn only_the_recent_changes_of_others_and_enabled_ads_are_told() {
    let history = "changed_at,changed_by,campaign,change,changed_through
2026-10-15 09:00:00,Ann@Agency.example,A,budget,google_ads_web_client
2026-10-16 09:00:00,bot@client.example,A,budget,google_ads_api
2026-10-01 09:00:00,boss@client.example,A,budget,google_ads_web_client
2026-10-15 09:00:00,boss@client.example,B,budget,google_ads_web_client
2026-10-15 09:00:00,Google (recommendation applied automatically),C,keyword,
";
    let ads =
        "campaign,ad_group,status,approval\nD,G,enabled,disapproved\nE,G,paused,disapproved\n";
    let found = kinds(run([
        source("change_history", "", history),
        source("ads", "", ads),
    ]));
    let expected = [
        (AlertKind::Disapproved, "D"),
        (AlertKind::AutoApplied, "C"),
        (AlertKind::ChangedByOther, "B"),
    ];
    assert_eq!(
        found,
        expected.map(|(kind, name)| (kind, Some(name.to_owned())))
    );
}

fn run_of(file: &str) -> Run {
    let sources = dudufu_ads_exports::sources("report.csv", file.as_bytes(), &Default::default());
    Run {
        sources: [("s1".to_owned(), sources.unwrap().remove(0))]
            .into_iter()
            .collect(),
        ..Run::default()
    }
}

/// The kinds of alert for ten weeks in which Beds has 500 of cost and 25 conversions, and then these two weeks.
fn after_ten_weeks(latest: [(u32, u32); 2]) -> Vec<AlertKind> {
    let mondays = date(2026, 7, 6).series(1.week());
    let weeks = mondays.zip([(500, 25); 10].into_iter().chain(latest));
    let mut file = "Week,Campaign,Currency code,Clicks,Cost,Conversions\n".to_owned();
    for (day, (cost, conversions)) in weeks {
        writeln!(file, "{day},Beds,EUR,{cost},{cost}.00,{conversions}").unwrap();
        writeln!(file, "{day},Sofas,EUR,300,300.00,9").unwrap();
    }
    let found = alerts(run_of(&file), date(2026, 9, 28), &[]);
    found.iter().map(|alert| alert.kind).dedup().collect()
}

#[test]
fn rows_by_week_show_incidents_too() {
    assert_eq!(after_ten_weeks([(450, 19), (620, 22)]), []);
    let planted = [
        ([(500, 25), (0, 0)], AlertKind::StoppedServing),
        ([(500, 25), (1500, 70)], AlertKind::SpendJump),
        ([(500, 25), (100, 5)], AlertKind::SpendDrop),
        ([(500, 0), (500, 0)], AlertKind::ConversionsStopped),
        ([(500, 9), (500, 5)], AlertKind::ResultsWorse),
    ];
    for (weeks, kind) in planted {
        assert_eq!(after_ten_weeks(weeks).first(), Some(&kind));
    }
}

#[test]
fn campaigns_whose_spend_falls_within_days_of_each_other_are_one_alert() {
    let mut file = "Day,Campaign,Currency code,Clicks,Cost,Conversions\n".to_owned();
    for (number, day) in date(2026, 9, 1).series(1.day()).take(50).enumerate() {
        for (name, falls_on) in [("Beds", 43), ("Sofas", 44), ("Lamps", 45), ("Rugs", 99)] {
            let (cost, conversions) = if number < falls_on {
                (200, 10)
            } else {
                (20, 1)
            };
            writeln!(file, "{day},{name},EUR,{cost},{cost}.00,{conversions}").unwrap();
        }
    }
    let found = alerts(run_of(&file), date(2026, 10, 21), &[]);
    let [alert] = found.as_slice() else {
        panic!("{found:?}");
    };
    assert_eq!((alert.kind, alert.items.len()), (AlertKind::SpendDrop, 3));
}
