//! Launches, by the playbook and with a model's words.

use serde_json::{Value, json};

use super::{REGISTRY, approved, assert_holds, export, run, search_provider};
use crate::runs::scripted::{Scripted, calls, drafts, says};
use crate::support::Sandbox;

const SAUDI: &str = "Launch acme in Saudi Arabia from scratch";
const IDEAS: &str = "\
Keyword,Currency,Avg. monthly searches,Top of page bid (low range),Top of page bid (high range)
تصليح مكيفات,SAR,50000,2.00,6.00
فني مكيفات 24 ساعة,SAR,5000,3.00,8.00
وظائف فني مكيفات,SAR,5000,0.10,0.50
ac repair,SAR,5000,4.00,9.00
ac repair {near} me,SAR,500,4.00,9.00
coolco ac repair,SAR,500,1.00,2.00
ac spare parts,SAR,500,1.00,2.00
エアコン 修理,SAR,5000,3.00,7.00
";

/// The project's site is the search provider's own address, which is local and so never fetched.
fn workspace(more_keys: &str) -> (Sandbox, Scripted, String) {
    let (sandbox, (provider, configuration)) = (Sandbox::new(), search_provider());
    sandbox.write("dudufu.toml", &configuration);
    sandbox.write("ideas.csv", IDEAS);
    let entry = "name: acme\npages: [/ar/, /en/, /ja/]\nbrand: Acme\nrivals: CoolCo\ndoes_not_sell: spare parts\n\
                 sells: [AC repair, تصليح مكيفات, エアコン修理]\nprices: {AC check: from 149 SAR}\n\
                 selling_points: [Repairs guaranteed 90 days, ضمان 90 يوما على التصليح, 最短で当日に訪問]\n";
    sandbox.write(
        REGISTRY,
        format!("{entry}site: {}\n{more_keys}", provider.url()),
    );
    (sandbox, provider, configuration)
}

fn changes(archive: &Value, kind: &str, field: &str) -> Value {
    let changes = archive["deliverable"]["changes"].as_array().unwrap();
    changes
        .iter()
        .filter(|change| change["kind"] == kind)
        .map(|change| change[field].clone())
        .collect()
}

#[test]
fn a_saudi_launch_has_a_campaign_for_each_language_and_a_sourced_budget() {
    let (sandbox, provider, _) = workspace("");
    let (archive, text) = approved(&sandbox, run(&sandbox, SAUDI, &["--input", "ideas.csv"]));
    assert_holds(
        changes(&archive, "create_campaign", "campaign"),
        &[
            "Search - Saudi Arabia - Arabic - تصليح مكيفات - ",
            "Search - Saudi Arabia - English - AC repair - ",
        ],
    );
    assert_eq!(
        changes(&archive, "create_campaign", "max_cpc"),
        json!(["7", "9"])
    );
    assert_eq!(
        changes(&archive, "add_keyword", "text"),
        json!(["تصليح مكيفات", "فني مكيفات 24 ساعة", "ac repair"])
    );
    // 55,000 searches × 5% × 2.50 ÷ 30.4 is 226.15. English buys five clicks at 9.00, which is above its low end.
    assert_holds(&text, &["226.15", "Switch on auto-tagging", "3.20 SAR"]);
    assert_eq!(
        changes(&archive, "create_campaign", "budget"),
        json!(["227", "45"])
    );
    assert_holds(
        changes(&archive, "add_negative", "text"),
        &["وظائف", "jobs", "spare parts"],
    );
    assert_holds(
        changes(&archive, "add_ad", "headlines"),
        &["ضمان 90 يوما على التصليح", "AC check: from 149 SAR"],
    );
    assert_eq!(
        changes(&archive, "add_ad", "final_url"),
        json!([provider.url() + "/ar/", provider.url() + "/en/"])
    );
    assert!(
        provider
            .requests()
            .iter()
            .all(|request| request.url.path() == "/search")
    );
}

#[test]
fn a_japanese_launch_keeps_within_the_monthly_budget_and_checks_the_english_ads() {
    let (sandbox, _provider, _) = workspace("monthly_budget: 608 SAR\n");
    let inputs = ["--input", "ideas.csv", "--input", &export("ads.csv")];
    let (archive, text) = approved(
        &sandbox,
        run(
            &sandbox,
            "Adapt the English campaign of acme for Japan",
            &inputs,
        ),
    );
    assert_eq!(
        changes(&archive, "create_campaign", "budget"),
        json!(["20"])
    );
    assert_holds(
        changes(&archive, "add_ad", "headlines"),
        &["エアコン修理", "最短で当日に訪問"],
    );
    assert_holds(text, &["Lines checked"]);
    assert_holds(&archive["deliverable"]["not_checked"], &["Translating"]);
}

#[test]
fn a_launch_keeps_within_the_budget_of_its_task() {
    let (sandbox, _provider, _) = workspace("currency: SAR\n");
    let launch = |task| run(&sandbox, task, &["--input", "ideas.csv"]);
    let (archive, _) = approved(&sandbox, launch("Launch acme in Japan, 12 SAR/day"));
    assert_eq!(
        changes(&archive, "create_campaign", "budget"),
        json!(["12"])
    );
    let stopped = launch("Launch acme in Japan, 12 USD/day").exits(1).json();
    assert_holds(&stopped["verdict"], &["monthly_budget=AMOUNT"]);
}

#[test]
fn a_passage_of_the_playbook_does_not_stand_for_the_whole() {
    let (sandbox, _provider, configuration) = workspace("");
    let model = Scripted::new([
        calls("search_knowledge", json!({"query": "launch playbook"})),
        calls("read_project", json!({})),
        says("Done"),
    ]);
    sandbox.write(
        "dudufu.toml",
        configuration + &model.playing(&["researcher"]),
    );
    let stopped = run(&sandbox, SAUDI, &["--input", "ideas.csv"])
        .exits(1)
        .json();
    assert_holds(&stopped, &["is_passage", "read_knowledge"]);
    assert!(!stopped.to_string().contains("create_campaign"));
}

#[test]
fn with_little_to_go_on_a_launch_names_what_is_missing() {
    let (sandbox, (_provider, configuration)) = (Sandbox::new(), search_provider());
    assert_holds(
        run(&sandbox, "沙特市场冷启动", &[]).exits(1).stdout,
        &["未配置搜索服务"],
    );

    sandbox.write("dudufu.toml", configuration);
    let (archive, _) = approved(&sandbox, run(&sandbox, "Launch in Saudi Arabia", &[]));
    assert_eq!(archive["deliverable"]["changes"], json!([]));
    assert_holds(
        &archive["deliverable"]["not_checked"],
        &["Keyword Planner export for this market in Arabic"],
    );

    let (archive, _) = approved(
        &sandbox,
        run(
            &sandbox,
            "沙特市场冷启动",
            &["--input", &export("keyword-ideas-utf16.csv")],
        ),
    );
    assert_eq!(
        changes(&archive, "create_campaign", "currency"),
        json!(["USD", "USD"])
    );
    assert_holds(&archive["deliverable"]["not_checked"], &["阿拉伯语广告"]);
}

#[test]
fn a_new_line_of_business_gets_no_ads_for_the_old_one() {
    let (sandbox, _provider, _) = workspace("market: sa\n");
    sandbox.write(
        "pools.csv",
        format!(
            "{}\npool cleaning,SAR,5000,2.00,5.00\n",
            IDEAS.lines().next().unwrap()
        ),
    );
    let (archive, _) = approved(
        &sandbox,
        run(
            &sandbox,
            "Launch a new product line for acme",
            &["--input", "pools.csv"],
        ),
    );
    assert_eq!(
        changes(&archive, "add_keyword", "text"),
        json!(["pool cleaning"])
    );
    assert_eq!(changes(&archive, "add_ad", "headlines"), json!([]));
}

fn words(keywords: Value, headline: &str) -> Value {
    let group = json!({
        "name": "Repair",
        "keywords": keywords,
        "headlines": ["AC Repair in Riyadh", "Book a Visit", headline],
        "descriptions": ["We repair split and window units.", "Book online today."],
    });
    json!({"campaigns": [{"language": "en", "ad_groups": [group]}]})
}

#[test]
fn code_assembles_a_models_words_and_tells_it_what_is_wrong() {
    let (sandbox, _provider, configuration) = workspace("");
    let model = Scripted::new([
        calls(
            "assemble_launch",
            words(json!(["ac repair"]), "Checks From 99 SAR"),
        ),
        calls(
            "assemble_launch",
            words(
                json!(["ac repair", "تصليح مكيفات"]),
                "A Headline That Runs Far Too Long",
            ),
        ),
        calls(
            "assemble_launch",
            words(
                json!(["ac repair", "aircon jobs done fast"]),
                "Checks From 149 SAR",
            ),
        ),
        says("Done"),
    ]);
    sandbox.write(
        "dudufu.toml",
        configuration.clone() + &model.playing(&["executor"]),
    );
    run(&sandbox, SAUDI, &["--input", "ideas.csv"]).exits(1);
    let told = |request| serde_json::from_str::<Value>(&model.told(request)).unwrap();
    assert_holds(&told(1)["problems"], &["99", "has no source"]);
    assert_holds(
        &told(2)["problems"],
        &["mixes English and Arabic", "Far Too Long"],
    );
    assert_eq!(told(3)["problems"], json!([]));

    let model = Scripted::new([calls("submit_draft", &told(3)["draft"])]);
    sandbox.write("dudufu.toml", configuration + &model.playing(&["executor"]));
    let (archive, _) = approved(&sandbox, run(&sandbox, SAUDI, &["--input", "ideas.csv"]));
    assert!(
        !changes(&archive, "add_negative", "text")
            .to_string()
            .contains("jobs")
    );
    assert_holds(
        archive,
        &["No new campaign reaches people who search in Arabic"],
    );
}

#[test]
fn the_review_checks_the_structure_of_a_launch_that_a_model_wrote_by_hand() {
    let (sandbox, _provider, configuration) = workspace("");
    let seen = json!({"id": "seen", "text": "Ideas: {rows}.", "figures": {"rows": {"source": "s1", "aggregate": "count"}}});
    let proposal = |change| json!({"kind": "proposal", "text": "Do this.", "basis": ["seen"], "change": change});
    let mut campaign = proposal(
        json!({"kind": "create_campaign", "campaign": "All", "budget": "{b}", "bidding": "maximize_clicks", "locations": ["EG"]}),
    );
    campaign["figures"] = json!({"b": {"proposed": "50", "basis": ["seen"]}});
    let keyword = |text| {
        proposal(
            json!({"kind": "add_keyword", "text": text, "match": "phrase", "campaign": "All", "ad_group": "G"}),
        )
    };
    let model = Scripted::new([drafts([
        seen,
        campaign,
        keyword("ac repair"),
        keyword("تصليح مكيفات"),
    ])]);
    sandbox.write("dudufu.toml", configuration + &model.playing(&["executor"]));
    let archive = run(&sandbox, SAUDI, &["--input", "ideas.csv"])
        .exits(1)
        .json();
    assert_eq!(archive["status"], "rejected");
    assert_holds(
        &archive["verdict"],
        &[
            "outside the market",
            "mixes English and Arabic",
            "has no ad group “G”",
        ],
    );
}

/// In the layout of Google's file, with made-up ids.
const GEOTARGETS: &str = r#""Criteria ID","Name","Canonical Name","Parent ID","Country Code","Target Type",Status
"2392","Japan","Japan","","JP","Country",Active
"90001","Tokyo","Tokyo,Japan","2392","JP","Prefecture",Active
"90003","Yokohama","Yokohama,Kanagawa,Japan","90002","JP","City",Active
"90008","Yokohama","Yokohama,Aomori,Japan","90009","JP","City","Removal Planned"
"#;

const CITIES: &str =
    "service_area: [Tokyo, Yokohama]\nmonthly_budget: 3040 SAR\nad_schedule: Mon-Sat 09:00-18:30\n";

#[test]
fn a_launch_runs_in_its_service_area_or_not_at_all() {
    let (sandbox, _provider, _) = workspace(CITIES);
    let task = "Launch acme in Japan";
    let stopped = run(&sandbox, task, &[]).exits(1).json();
    assert_holds(
        &stopped["verdict"],
        &["cannot be placed in “Yokohama”", "geotargets"],
    );
    assert!(!stopped.to_string().contains("create_campaign"));
    assert!(!stopped.to_string().contains("Search - Japan -"));

    sandbox.write("geotargets.csv", GEOTARGETS);
    let (archive, text) = approved(
        &sandbox,
        run(&sandbox, task, &["--input", "geotargets.csv"]),
    );
    assert_eq!(
        changes(&archive, "create_campaign", "locations"),
        json!([["90001", "90003"]])
    );
    assert_holds(
        text,
        &[
            "Tokyo, Japan; Yokohama, Kanagawa, Japan",
            "Mon-Sat 09:00-18:30",
            "SAR\u{A0}100",
        ],
    );
    assert_holds(&archive, &["Tokyo, Japan is a prefecture"]);
    assert!(!archive.to_string().contains("not_recognized"));

    let around = ["--set", "locations=15 km around 35.44, 139.64"];
    let (other, text) = approved(&sandbox, run(&sandbox, task, &around));
    assert_holds(text, &["15 km around 35.44, 139.64"]);
    assert_eq!(changes(&other, "create_campaign", "locations"), json!([[]]));
}

#[test]
fn a_models_launch_keeps_to_its_places_and_prices_and_lists_its_claims() {
    let (sandbox, _provider, configuration) = workspace(CITIES);
    sandbox.write("geotargets.csv", GEOTARGETS);
    sandbox.write(
        "site.md",
        "壁掛けタイプ 9,800円\nお掃除機能付き 15,800円\nNo call-out fee\n",
    );
    let plan = |locations: &str, price: &str| {
        let group = json!({
            "name": "壁掛け", "keywords": ["[エアコン 修理]", "エアコン 掃除"], "paths": ["予約"],
            "headlines": ["エアコン修理", price, "出張費0円", "女性スタッフ在籍"], "pins": {"headline_1": [price]},
            "descriptions": ["お気軽にお問い合わせください。", "詳しくは公式サイトをご覧ください。"],
        });
        let link = json!({"text": "料金一覧", "descriptions": ["お掃除機能付き15,800円", "出張費0円"], "final_url": "/ja/prices"});
        json!({"campaigns": [{"language": "ja", "locations": locations, "sitelinks": [link], "callouts": ["出張費0円"], "ad_groups": [group]}]})
    };
    let play = |model: &Scripted| {
        sandbox.write(
            "dudufu.toml",
            configuration.clone() + &model.playing(&["executor"]),
        );
        run(
            &sandbox,
            "Launch acme in Japan",
            &["--input", "geotargets.csv", "--input", "site.md"],
        )
    };
    let model = Scripted::new([
        calls("assemble_launch", plan("Japan", "壁掛け15,800円")),
        calls("assemble_launch", plan("Tokyo; Yokohama", "壁掛け9,800円")),
        says("Done"),
    ]);
    play(&model).exits(1);
    let told = |request| serde_json::from_str::<Value>(&model.told(request)).unwrap();
    assert_holds(
        &told(1)["problems"],
        &["another's price", "the launch is only for Tokyo, Japan"],
    );
    assert_eq!(told(2)["problems"], json!([]));
    assert_holds(
        &told(2)["to_confirm"],
        &["女性スタッフ在籍", "/ja/prices exists", "one sitelink"],
    );
    assert!(!told(2)["to_confirm"].to_string().contains("出張費"));

    let model = Scripted::new([
        calls("assemble_launch", plan("Tokyo; Yokohama", "壁掛け9,800円")),
        calls("submit_draft", &told(2)["draft"]),
    ]);
    let (archive, _) = approved(&sandbox, play(&model));
    assert_eq!(
        changes(&archive, "add_keyword", "match"),
        json!(["exact", "phrase"])
    );
    assert_eq!(
        changes(&archive, "add_ad", "pins"),
        json!([{"headline_1": ["壁掛け9,800円"]}])
    );
    assert_holds(archive, &["The claim “女性スタッフ在籍”"]);
}

#[test]
fn each_built_in_market_launches_in_its_own_language() {
    for (country, id, offer, negative) in [
        ("Germany", "2276", "Heizung reparieren", "gehalt"),
        ("France", "2250", "réparation chaudière", "emploi"),
        ("Spain", "2724", "reparación de calderas", "empleo"),
        ("Mexico", "2484", "reparación de boiler", "vacantes"),
        ("Brazil", "2076", "conserto de aquecedor", "emprego"),
        ("Korea", "2410", "보일러 수리", "채용"),
    ] {
        let (sandbox, provider, _) = workspace("");
        let site = provider.url();
        sandbox.write(
            REGISTRY,
            format!(
                "name: acme\nsite: {site}\nsells: [boiler repair, {offer}]\nmonthly_budget: 3040\n"
            ),
        );
        let (archive, text) = approved(
            &sandbox,
            run(&sandbox, &format!("Launch acme in {country}"), &[]),
        );
        assert_eq!(
            changes(&archive, "create_campaign", "locations"),
            json!([[id]])
        );
        assert_eq!(changes(&archive, "add_keyword", "text"), json!([offer]));
        assert_holds(text, &[negative, "Headlines"]);
        assert!(!archive.to_string().contains("The claim"), "{archive}");
    }
}
