//! The client's form of an audit.

use super::*;

#[test]
fn the_clients_audit_says_each_thing_once_and_nothing_to_the_operator() {
    let operators = [
        "dudufu",
        "[source",
        "【来源",
        "target_cpa",
        "brand=",
        "does_not_sell",
        "(M3)",
        "under Goals",
        "brand names",
        "须人工完成",
        ".csv",
        "APPROVED",
        "Set a target",
        "No target is set",
        "设定目标",
        "checks",
        "in the plan",
    ];
    for (language, title, finding) in [
        ("en", "Google Ads audit", "$1,370.17"),
        ("zh", "账户审计", "US$1,370.17"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&["demo", "--lang", language]).exits(0);
        let page = client_page(&sandbox, &[]);
        let text = visible(&page);
        assert_has(&text, &[title, "Family Run"]);
        assert_eq!(text.matches(finding).count(), 1, "{text}");
        for words in operators
            .into_iter()
            .chain(["Audit this account", "benchmark", "基准"])
        {
            assert!(!text.contains(words), "“{words}” in:\n{text}");
        }
        assert!(!page.contains(".csv") && !page.contains("dudufu"));
        sandbox
            .run(&[
                "runs", "report", "last", "--format", "client", "--lang", "de",
            ])
            .exits(2);
    }
}

#[test]
fn a_client_reads_of_one_days_stops_once() {
    for others in ["Brand,EUR,50,100.00,5", "Brand,EUR,0,0.00,0"] {
        let lines = |day: Date| {
            let is_running = day < jiff::civil::date(2024, 11, 25);
            let traffic = if is_running {
                "50,100.00,2"
            } else {
                "0,0.00,0"
            };
            let lines = ["Beds", "Sofas", "Lamps"].map(|it| format!("{day},{it},EUR,{traffic}\n"));
            format!("{}{day},{others}\n", lines.concat())
        };
        let sandbox = Sandbox::new();
        let files = autumn("2024-11-30", lines);
        let own = said(&run(&sandbox, "Audit this account", &files, &[]));
        assert!(own.matches("stopped serving on").count() >= 3, "{own}");
        let text = visible(&client_page(&sandbox, &[]));
        assert_eq!(text.matches("on 25 November 2024").count(), 1, "{text}");
        assert_has(&text, &["Also stopped on that day"]);
    }
}

#[test]
fn a_client_hears_that_nothing_was_found_only_where_money_was_spent() {
    for (traffic, expected, unexpected) in [
        (
            "50,100.00,5",
            "do not show what to change",
            "Nothing was spent",
        ),
        ("0,0.00,0", "Nothing was spent", "what to change"),
    ] {
        let sandbox = Sandbox::new();
        let files = autumn("2024-10-20", |day| format!("{day},Beds,EUR,{traffic}\n"));
        run(&sandbox, "Audit this account", &files, &[]);
        let text = visible(&client_page(&sandbox, &[]));
        assert!(
            text.contains(expected) && !text.contains(unexpected),
            "{text}"
        );
    }
}

#[test]
fn the_operator_is_told_when_an_audit_is_not_in_the_clients_language() {
    let sandbox = Sandbox::new();
    let registry = "projects:\n  acme: {report_language: de}\n  lotus: {report_language: zh}\n  oak: {report_language: en}\n";
    sandbox.write("docs/knowledge/googleads/PROJECT_REGISTRY.yaml", registry);
    let warning = |project| {
        let files = [leads("2024-09-01", "2024-10-31")];
        run(&sandbox, "Audit this account", &files, &["-p", project]);
        let report = sandbox.run(&["runs", "report", "last", "--format", "client"]);
        report.exits(0).stderr
    };
    assert_has(&warning("acme"), &["“de”", "Only the monthly and weekly"]);
    assert_has(&warning("lotus"), &["“zh”", "Run the task again"]);
    assert_eq!(warning("oak"), "");
}

#[test]
fn an_audit_of_search_terms_opens_with_the_accounts_totals() {
    let sandbox = Sandbox::new();
    run(&sandbox, "Audit this account", &[TERMS.to_owned()], &[]);
    let text = visible(&client_page(&sandbox, &[]));
    let tiles = [
        "€1,500.00",
        "€125.00",
        "searches that we examined",
        "€1,000.00",
    ];
    let places = tiles.map(|words| text.find(words));
    assert!(places[0].is_some() && places.is_sorted(), "{text}");
}
