//! The morning watch and the portfolio.

use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::*;
use crate::support::finish;

fn alerts(report: &Value) -> Vec<(String, String)> {
    let of_project = |project: &Value| {
        let alerts = project["alerts"].as_array().unwrap().iter();
        let name = project["project"].as_str().unwrap();
        Vec::from_iter(alerts.map(|it| (name.to_owned(), it["kind"].as_str().unwrap().to_owned())))
    };
    let mut alerts = Vec::from_iter(
        report["projects"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(of_project),
    );
    alerts.dedup();
    alerts
}

fn watch(agency: &Agency) -> Output {
    agency.run(&["watch", "--all-projects", "--json"])
}

fn kinds(agency: &Agency) -> Vec<String> {
    let alerts = alerts(&watch(agency).json()).into_iter();
    alerts.map(|(_, kind)| kind).collect()
}

/// An agency whose one project has no targets, and so nothing to miss.
fn quiet_agency() -> Agency {
    let agency = Agency::new();
    let registry = format!("projects:\n  harbour: {{account_id: \"{ACCOUNT}\"}}\n");
    agency.sandbox.write(REGISTRY, registry);
    agency
}

#[test]
fn thirty_accounts_take_one_command_and_the_worst_come_first() {
    let agency = Agency::new();
    let clients = agency.fake.add_agency("USD");
    let registry = format!("projects:\n{clients}  lost: {{account_id: \"9990009999\"}}\n");
    agency.sandbox.write(REGISTRY, registry);
    let mut found = alerts(&watch(&agency).exits(1).json());
    // The invented accounts each have a disapproved ad.
    found.retain(|(_, kind)| kind != "disapproved");
    let expected = [
        ("client-01", "stopped_serving"),
        ("client-02", "spend_jump"),
        ("client-03", "conversions_stopped"),
        ("lost", "unreadable"),
    ];
    assert_eq!(
        found,
        expected.map(|(name, kind)| (name.to_owned(), kind.to_owned()))
    );

    let portfolio = agency.run(&["portfolio", "--json"]).exits(0).json();
    let projects = portfolio["projects"].as_array().unwrap();
    let first = Vec::from_iter(projects[..4].iter().map(|it| &it["project"]));
    assert_eq!(first, ["lost", "client-01", "client-03", "client-02"]);
    assert_eq!(projects.len(), 31);
}

#[test]
fn the_changes_of_others_are_told_and_our_own_are_not() {
    let agency = Agency::new();
    agency.audit();
    let open = |agency: &Agency| {
        let portfolio = agency.run(&["portfolio", "--json"]).json();
        portfolio["projects"][0]["open_changes"].as_u64().unwrap()
    };
    let proposed = open(&agency);
    agency.carry_out(&["apply", "last", "--only", "1"]);
    assert_eq!(open(&agency), proposed - 1);
    assert!(!kinds(&agency).contains(&"changed_by_other".to_owned()));

    let change = |email, client| {
        agency
            .fake
            .account()
            .record_change("Boilers", email, client)
    };
    change("boss@harbour.example", "GOOGLE_ADS_WEB_CLIENT");
    change("", "GOOGLE_ADS_RECOMMENDATIONS_SUBSCRIPTION");
    assert!(kinds(&agency).ends_with(&["auto_applied".to_owned(), "changed_by_other".to_owned()]));
    agency.configure("[watch]\nteam = ['@harbour.example']\n");
    assert_eq!(kinds(&agency).last().unwrap(), "auto_applied");
}

#[test]
fn snoozed_alerts_leave_the_list_and_the_exit_status() {
    let agency = quiet_agency();
    agency.fake.account().scale_traffic(2, 0, 0);
    let report = watch(&agency).exits(1).json();
    let open = report["projects"][0]["alerts"].as_array().unwrap();
    for alert in open {
        agency
            .run(&["watch", "snooze", alert["id"].as_str().unwrap()])
            .exits(0);
    }
    let report = watch(&agency).exits(0).json();
    assert_eq!(
        report["projects"][0]["snoozed"].as_array().unwrap().len(),
        open.len()
    );
    agency
        .run(&["watch", "wake", open[0]["id"].as_str().unwrap()])
        .exits(0);
    assert_eq!(kinds(&agency), ["stopped_serving"]);
    agency.run(&["watch", "snooze", "nothing"]).exits(2);
}

#[test]
fn news_waits_for_a_webhook_that_is_down_and_is_posted_once() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let slack = runtime.block_on(MockServer::builder().start());
    let agency = quiet_agency();
    agency.configure("[watch]\nwebhook_env = 'HOOK'\n");
    agency.fake.account().campaign("Boilers")["name"] = json!("<!channel> & @all");
    let healthy = agency.fake.account().clone();
    agency.fake.account().scale_traffic(2, 9, 9);
    let morning = |replies: &[ResponseTemplate]| {
        runtime.block_on(slack.reset());
        for reply in replies {
            let mock = Mock::given(any()).respond_with(reply.clone());
            runtime.block_on(mock.up_to_n_times(1).mount(&slack));
        }
        let mut command = agency.sandbox.command(&["watch", "--all-projects"]);
        command.env("HOOK", format!("{}/services/secret", slack.uri()));
        let output = finish(command, "");
        assert!(!output.stderr.contains("secret"), "{}", output.stderr);
        let posts = runtime.block_on(slack.received_requests()).unwrap();
        let text =
            |post: &wiremock::Request| post.body_json::<Value>().unwrap()["text"].to_string();
        (Vec::from_iter(posts.iter().map(text)), output.stderr)
    };
    let taken = ResponseTemplate::new(200).set_body_string("ok");
    let archived = ResponseTemplate::new(410).set_body_string("channel_is_archived");
    let throttled = ResponseTemplate::new(429).insert_header("retry-after", "0");

    let (refused, error) = morning(&[archived]);
    assert!(error.contains("410 Gone"), "{error}");
    let (posts, _) = morning(&[throttled, taken.clone()]);
    assert_eq!(posts, [refused[0].clone(), refused[0].clone()]);
    assert!(
        posts[0].contains("Emergency, &lt;!channel&gt; &amp; @\u{200b}all, Brand."),
        "{posts:?}"
    );
    assert!(morning(&[]).0.is_empty());
    *agency.fake.account() = healthy;
    let (posts, _) = morning(&[taken]);
    assert!(
        posts[0].starts_with("\"harbour: Cleared: “Spend jumped”"),
        "{posts:?}"
    );
}

#[test]
fn exports_are_watched_without_a_project_and_a_bad_one_is_an_alert() {
    let sandbox = Sandbox::new();
    let day = |day| format!("2026-10-{day:02},Brand,40,20,2\n");
    let stopping = |day| format!("2026-10-{day:02},Boilers,60,200,3\n");
    let rows: String = (1..=30).map(day).chain((1..=28).map(stopping)).collect();
    sandbox.write(
        "days.csv",
        format!("Day,Campaign,Clicks,Cost,Conversions\n{rows}"),
    );
    sandbox.write("totals.csv", "Campaign,Clicks,Cost\nBrand,1,1\n");
    let alerts = |file| {
        let report = sandbox
            .run(&["watch", "--input", file, "--json"])
            .exits(1)
            .json();
        report["projects"][0]["alerts"].clone()
    };
    for (file, kind, cause) in [
        ("totals.csv", "no_daily_figures", "by day"),
        ("gone.csv", "unreadable", "cannot read gone.csv"),
    ] {
        let alerts = alerts(file);
        assert_eq!(alerts[0]["kind"], kind);
        assert!(
            alerts[0]["text"].as_str().unwrap().contains(cause),
            "{alerts}"
        );
    }
    let alerts = alerts("days.csv");
    let found = ["kind", "campaign", "since"].map(|key| &alerts[0][key]);
    assert_eq!(found, ["stopped_serving", "Boilers", "2026-10-29"]);
    assert_eq!(alerts.as_array().unwrap().len(), 1);
    sandbox.run(&["watch"]).exits(2);
}

#[test]
fn an_alerts_command_gives_its_figures_in_either_language() {
    let sandbox = Sandbox::new();
    let line = |day| {
        let spend = if day > 28 { "300,900" } else { "60,200" };
        let conversions = if day > 25 { 0 } else { 9 };
        let stopping = if day > 28 { "0,0,0" } else { "60,150,3" };
        let names = ["\"Bob's \"\"24\"\" $HOME vs\"", "Pause “all”", "Audit"];
        let [jumping, untracked, stopped] = names.map(|it| format!("2026-10-{day:02},{it}"));
        format!("{jumping},{spend},3\n{untracked},60,100,{conversions}\n{stopped},{stopping}\n")
    };
    let rows: String = (1..=30).map(line).collect();
    let header = "Day,Campaign,Clicks,Cost,Conversions";
    sandbox.write("my days.csv", format!("{header}\n{rows}"));
    for language in ["en", "zh"] {
        let watched = sandbox.run(&["watch", "-i", "my days.csv", "--lang", language]);
        assert!(watched.stderr.contains("2026-10-30"), "{}", watched.stderr);
        let commands = watched.stdout.lines();
        let commands = commands.filter_map(|line| shlex::split(line.split_once("dudufu ")?.1));
        let answer = |words: Vec<String>| {
            let words = Vec::from_iter(words.iter().map(String::as_str));
            sandbox.run(&words).exits(0).stdout
        };
        let answers = Vec::from_iter(commands.map(answer));
        // What the stopped campaign had spent, the clicks without a conversion, and the new spend a day.
        assert_eq!(answers.len(), 3, "{}", watched.stdout);
        for (answer, figure) in answers.iter().zip(["4,200", "300", "900"]) {
            assert!(answer.contains(figure), "no {figure} in {answer}");
        }
    }
}

#[test]
fn an_old_export_is_an_alert_at_once_and_one_by_month_has_its_figures() {
    let sandbox = Sandbox::new();
    let header = "Campaign,Currency code,Clicks,Cost,Conversions";
    let day = |day| format!("2024-10-{day:02},Brand,USD,40,20,2\n");
    let days: String = (1..=30).map(day).collect();
    sandbox.write("days.csv", format!("Day,{header}\n{days}"));
    let months = "September 2024,Rooms,USD,900,1000,100\nOctober 2024,Rooms,USD,900,1200,40\n";
    sandbox.write("months.csv", format!("Month,{header}\n{months}"));
    let registry = "projects:\n  monthly: {exports: [months.csv]}\n  old: {exports: [days.csv]}\n";
    sandbox.write(REGISTRY, registry);
    let portfolio = sandbox.run(&["portfolio", "--json"]).exits(0).json();
    let expected = [
        ("monthly", "stale_data"),
        ("monthly", "results_worse"),
        ("monthly", "no_daily_figures"),
        ("old", "stale_data"),
    ];
    assert_eq!(
        alerts(&portfolio),
        expected.map(|(name, kind)| (name.to_owned(), kind.to_owned()))
    );
    let table = sandbox.run(&["portfolio"]).stdout;
    for figure in [
        "$1,200.00",
        "CPA $30.00",
        "2024-10-01 – 2024-10-31",
        "worse, from $10.00",
        "No figures by day",
    ] {
        assert!(table.contains(figure), "{table}");
    }
}

#[test]
fn a_chinese_watch_words_googles_reasons_and_changes_in_chinese() {
    let agency = quiet_agency();
    let mut account = agency.fake.account();
    account.record_change("Boilers", "boss@harbour.example", "GOOGLE_ADS_WEB_CLIENT");
    drop(account);
    let said = agency.run(&["watch", "--all-projects", "--lang", "zh"]);
    for words in ["标点和符号", "：更改了"] {
        assert!(said.stdout.contains(words), "{}", said.stdout);
    }
}

#[test]
fn the_watch_reads_through_the_gate_which_records_it_and_can_be_frozen() {
    let agency = quiet_agency();
    assert!(!kinds(&agency).contains(&"unreadable".to_owned()));
    let log = agency.run(&["audit", "list", "--json"]).exits(0).stdout;
    assert!(
        log.contains("watch_account") && log.contains("ads.watch"),
        "{log}"
    );
    agency
        .run(&["freeze", "--all", "--reason", "a drill"])
        .exits(0);
    assert!(kinds(&agency).contains(&"unreadable".to_owned()));
}
