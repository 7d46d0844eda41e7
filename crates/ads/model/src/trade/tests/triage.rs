use dudufu_knowledge::{Error, Project, Workspace};
use dudufu_workflow::triage::{Level, Triage, Triager, Trigger};
use serde::Deserialize;
use tempfile::TempDir;

use crate::trade::{Job, TRIAGE};

fn workspace(files: &[(&str, &str)]) -> (TempDir, Workspace) {
    let (root, workspace) = super::open(files);
    (root, workspace.unwrap())
}

fn triage(task: &str, workspace: &Workspace) -> Result<Triage, Error> {
    Triager::new(workspace, &TRIAGE)?.triage(task, None, None)
}

#[test]
fn every_job_that_triage_can_give_is_known_by_its_name() {
    let heavy = TRIAGE.heavy_jobs.iter().map(|job| job.name);
    let light = TRIAGE.light_jobs.iter().map(|job| job.name);
    for name in heavy.chain(light).chain([TRIAGE.cross_check_job]) {
        assert_eq!(Job::named(name).map(Job::name), Some(name));
    }
}

/// A model-labelled task.
#[derive(Deserialize)]
struct Case {
    task: String,
    level: Option<Level>,
    protocol: bool,
    trigger: Option<Trigger>,
    languages: Vec<String>,
}

fn assert_all_pass(cases: &str) {
    let (_root, workspace) = workspace(&[]);
    let triager = Triager::new(&workspace, &TRIAGE).unwrap();
    let miss = |line| {
        let case: Case = serde_json::from_str(line).unwrap();
        let got = triager.triage(&case.task, None, None).unwrap();
        let passes = case.level.is_none_or(|level| level == got.level)
            && case
                .trigger
                .is_none_or(|trigger| got.triggers.contains(&trigger))
            && (case.protocol, &case.languages) == (got.protocol, &got.languages);
        (!passes).then(|| {
            format!(
                "{line}\n  {:?} {:?} {:?} {:?}",
                got.level, got.job, got.languages, got.reasons
            )
        })
    };
    let misses: Vec<String> = cases.lines().filter_map(miss).collect();
    assert!(
        misses.is_empty(),
        "{} of {} missed:\n{}",
        misses.len(),
        cases.lines().count(),
        misses.join("\n")
    );
}

#[test]
fn the_protocols_examples() {
    assert_all_pass(include_str!("cases/examples.jsonl"));
}

#[test]
fn everyday_english() {
    assert_all_pass(include_str!("cases/english.jsonl"));
}

#[test]
fn everyday_chinese() {
    assert_all_pass(include_str!("cases/chinese.jsonl"));
}

#[test]
fn each_task_of_an_ads_manager_finds_its_playbook() {
    let (_root, workspace) = workspace(&[]);
    let triager = Triager::new(&workspace, &TRIAGE).unwrap();
    for (task, job) in [
        ("Audit the account that we inherited", Job::Audit),
        ("Clean this week's search terms", Job::KeywordReview),
        ("Explain the CPA jump", Job::ExplainChange),
        (
            "Why did spend change between October and November?",
            Job::ExplainChange,
        ),
        ("CPA 为什么涨了", Job::ExplainChange),
        (
            "Pace the month and move budget between campaigns",
            Job::Pacing,
        ),
        ("看看本月预算进度", Job::Pacing),
        (
            "Launch in Saudi Arabia: keywords, ads, negatives and a budget",
            Job::Launch,
        ),
        ("Adapt an English campaign for Japan", Job::Launch),
        ("Repair disapproved or thin ads", Job::AdRepair),
        ("Report the effect of the changes we applied", Job::FollowUp),
    ] {
        assert_eq!(
            triager.triage(task, None, None).unwrap().job,
            job.name(),
            "{task}"
        );
    }
}

#[test]
fn the_market_is_the_flags_then_the_tasks_then_the_projects() {
    let (_root, workspace) = workspace(&[]);
    let triager = Triager::new(&workspace, &TRIAGE).unwrap();
    let saudi = Project {
        market: Some("sa".to_owned()),
        ..Project::default()
    };
    for (task, asked, expected) in [
        ("Audit the Tokyo campaign", Some("UAE"), Some("ae")),
        ("Audit the Tokyo campaign", None, Some("jp")),
        ("Audit this account", None, Some("sa")),
        ("Check the Arabic headlines", None, Some("sa")),
        ("Expand into the Gulf", None, Some("gulf")),
        ("Launch in Kuwait and Qatar", None, Some("kw+qa")),
        ("Adapt our UK campaign for Japan", None, Some("jp")),
        ("Launch in Italy", None, None),
        ("Launch in Germany", None, Some("de")),
        ("Enter the Korean market", None, Some("kr")),
        ("Write ads for French doors", None, Some("sa")),
    ] {
        assert_eq!(
            triager
                .triage(task, Some(&saudi), asked)
                .unwrap()
                .market
                .as_deref(),
            expected,
            "{task}"
        );
    }
}

#[test]
fn a_user_adds_markets_areas_and_words_and_moves_the_levels() {
    let (_root, workspace) = workspace(&[
        (
            "MARKETS.yaml",
            "- {id: de, name: Germany, languages: [de, en]}",
        ),
        (
            "TRIAGE.yaml",
            "areas: {feeds: [product feed*], bidding: null}\njobs: {audit: [deep clean]}\nlevels: {t4_areas: 2}",
        ),
    ]);
    let got = triage(
        "Fix the product feeds, bids and keywords in Germany",
        &workspace,
    )
    .unwrap();
    assert_eq!(got.level, Level::T4);
    assert_eq!(got.areas, ["feeds", "keywords"]);
    assert_eq!(got.languages, ["de", "en"]);
    assert_eq!(
        triage("Time for a deep clean", &workspace).unwrap().job,
        Job::Audit.name()
    );
}

#[test]
fn a_fault_in_the_users_vocabulary_names_its_file() {
    for text in [
        "ignore: ['@nothing']",
        "area: {}",
        "jobs: {audits: [x]}",
        "levels: {t4_areas: 0}",
    ] {
        let (_root, workspace) = workspace(&[("TRIAGE.yaml", text)]);
        assert!(
            triage("Audit", &workspace)
                .unwrap_err()
                .to_string()
                .contains("TRIAGE.yaml"),
            "{text}"
        );
    }
}

#[test]
fn skills_follow_the_work_the_market_and_the_project() {
    let (_root, workspace) = workspace(&[
        (
            "skills/ramadan/SKILL.md",
            "---\ndescription: Seasonal offers in Saudi Arabia\n---\n",
        ),
        (
            "skills/tone/SKILL.md",
            "---\ndescription: Use when writing headlines\n---\n",
        ),
        (
            "skills/theirs/SKILL.md",
            "---\ndescription: x\nmetadata: {needed-for: copy, project: other}\n---\n",
        ),
        (
            "skills/deploy/SKILL.md",
            "---\ndescription: Ship the server\n---\n",
        ),
    ]);
    let skills = |task| triage(task, &workspace).unwrap().skills;
    assert_eq!(skills("Audit this account"), ["account-audit"]);
    assert_eq!(
        skills("Write a headline for Riyadh"),
        ["ad-copy", "market-gulf", "ramadan", "tone"]
    );
    assert_eq!(
        skills("Review the keywords for Japan"),
        ["keywords", "market-japan"]
    );
}

#[test]
fn an_order_to_launch_is_a_launch_whatever_follows() {
    let (_root, workspace) = workspace(&[]);
    for task in [
        "Launch 20 km around Yokohama",
        "Launch a campaign within 25 km of Riyadh",
        "Launch from scratch: ads for customers in tabuk",
        "Launch everywhere in Kanagawa apart from Kawasaki",
        "Launch a new campaign for Kamakura",
        "new campaign for pest control only, Dammam and Khobar",
        "Set up search ads for the new Fujisawa studio",
        "帮我们在沙特开新广告，只投东部省",
        "横浜と川崎で新規キャンペーンを立ち上げて",
        "أطلق حملة جديدة في الرياض",
        "new campaign for house moves, 25km around Dammam",
        "need search ads up by thursday, jeddah + taif",
        "帮我们在东部省开个搜索广告，只推办公室搬迁",
        "神户周边15公里投放，只做婚纱照",
        "Get the mobile wash live within 15km of Dammam",
        "爱知县上线搜索广告，先只做宠物酒店",
        "帮我在吉达和利雅得开广告，只推镀晶",
        "Neue Kampagne für Köln und Bonn starten",
        "launch ads for customers in tabuk",
        "Launch: 鎌倉市だけで新しい広告を始めたい",
        "We'd like to launch Search ads near Leeds",
        "Start advertising in Rosenheim",
        "只在镰仓开始投放",
        "New search campaigns for Naqaa, riyadh + jeddah",
        "New account launch: Kanagawa prefecture",
        "德国新开搜索广告，慕尼黑先试水",
    ] {
        let job = triage(task, &workspace).unwrap().job;
        assert_eq!(job, Job::Launch.name(), "{task}");
    }
    for task in [
        "Launch an audit of this account",
        "Launch day clicks?",
        "Launch campaign CPA last week",
        "Write a headline for our launch",
        "Don't launch anything, just list the campaigns",
    ] {
        let job = triage(task, &workspace).unwrap().job;
        assert_ne!(job, Job::Launch.name(), "{task}");
    }
}
