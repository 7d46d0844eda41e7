//! The monthly report's languages and letterhead.

use super::*;
use crate::runs::scripted::Scripted;

#[test]
fn one_run_comes_in_every_language_under_the_agencys_name_and_asks_no_model() {
    let sandbox = Sandbox::new();
    let model = Scripted::new([]);
    let agency = "[agency]\nname = \"North <b>\"\nlogo = \"logo.svg\"\ncolour = \"#fc0\"\n";
    sandbox.write(
        "dudufu.toml",
        format!("{agency}{}", model.playing(&["light"])),
    );
    sandbox.write("logo.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"/>");
    let registry = "projects:\n  acme: {client_name: Acme GmbH, report_language: de}\n";
    sandbox.write("docs/knowledge/googleads/PROJECT_REGISTRY.yaml", registry);
    run(
        &sandbox,
        "客户月报",
        &[leads("2024-09-01", "2024-11-30")],
        &["--project", "acme"],
    );
    assert!(model.requests().is_empty());

    let left = sandbox
        .path()
        .join("docs/executions/reports")
        .read_dir()
        .unwrap()
        .next();
    let page = std::fs::read_to_string(left.unwrap().unwrap().path()).unwrap();
    assert_has(
        &page,
        &[
            "lang=\"de\"",
            "data:image/svg+xml;base64,",
            "--brand: #ffcc00",
            "North &#60;b&#62;",
        ],
    );
    assert_has(
        &visible(&page),
        &[
            "Acme GmbH",
            "Monatsbericht",
            "November 2024",
            "3.300,00 €",
            "-3,2 %",
        ],
    );
    let words = [
        ("en", "Monthly Google Ads report"),
        ("zh", "2024年11月"),
        ("es", "noviembre de 2024"),
        ("ja", "月次レポート"),
        ("ar", "3,300.00 يورو"),
    ];
    for (language, words) in words {
        let page = client_page(&sandbox, &["--lang", language]);
        assert_has(&visible(&page), &[words]);
        assert_eq!(
            page.contains("lang=\"ar\" dir=\"rtl\">\n<head>"),
            language == "ar"
        );
        assert_eq!(visible(&page).contains("转化"), language == "zh");
        assert!(!page.contains("dudufu") && !page.contains("0.csv"));
    }
}

#[test]
fn a_person_corrects_a_translation_and_cannot_lose_a_figure() {
    let sandbox = Sandbox::new();
    run(
        &sandbox,
        MONTHLY,
        &[leads("2024-10-01", "2024-11-30")],
        &["--lang", "de"],
    );
    let whole = sandbox.run(&["runs", "wording", "de"]).exits(0).stdout;
    assert_has(&whole, &["A model wrote"]);
    sandbox.write(
        "translations/de.toml",
        whole.replace("Auf einen Blick", "Kurzfassung"),
    );
    assert_has(&client_page(&sandbox, &[]), &["Kurzfassung"]);
    for (file, words) in [
        ("[text]\ncpa_met = \"Ziel erreicht.\"", "{target}"),
        ("[text]\nsumary = \"x\"", "`summary`"),
    ] {
        sandbox.write("translations/de.toml", file);
        let refused = sandbox
            .run(&["runs", "report", "last", "--format", "client"])
            .exits(2);
        assert_has(&refused.stderr, &["de.toml", words]);
    }
}
