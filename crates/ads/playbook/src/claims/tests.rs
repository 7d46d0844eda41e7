use dudufu_ads_model::trade::{Advertiser, TRADE};
use dudufu_evidence::{Origin, Source};
use dudufu_knowledge::{Details, Project};
use serde_json::json;

use super::*;

const PAGE: &str = "\
壁掛けタイプ
9,800円（税込）
お掃除機能付きタイプ | 15,800円（税込）
当日の訪問は承っておりません。
تنظيف مكيف سبليت 149 ريال، تنظيف مكيف شباك 99 ريال
Duct cleaning: 300 SAR. Deep duct cleaning: 450 SAR.
浴室クリーニング 14,800円（税込）
追加料金なし
汚れを落とします。
We do not offer weekend visits.";

fn found(keyword: &str, line: &str) -> Findings {
    found_on(PAGE, keyword, line)
}

fn found_on(page: &str, keyword: &str, line: &str) -> Findings {
    let list = |items: &[&str]| items.iter().map(ToString::to_string).collect();
    let advertiser = Advertiser {
        sells: list(&["air conditioner cleaning", "エアコンクリーニング"]),
        prices: list(&[
            "wall unit: JPY 9800 including tax",
            "self-cleaning unit: JPY 15800 including tax",
        ]),
        selling_points: list(&[
            "Next-day visits",
            "Online booking 24 hours",
            "30-day re-clean guarantee",
            "No call-out fee",
            "Insured staff",
        ]),
        banned_claims: list(&["family business"]),
        ..Advertiser::default()
    };
    let project = Project {
        details: Details::new(&advertiser).unwrap(),
        ..Project::default()
    };
    let sources = [
        Source::from_text(Origin::Registry, "entry", TRADE.describe(&project)),
        Source::from_text(Origin::Site, "https://acme.example/", page),
        Source::from_text(
            Origin::Page,
            "https://rival.example/",
            "Eco-friendly and award-winning.",
        ),
    ];
    let mut run = Run {
        project: Some(project),
        sources: (1..)
            .zip(sources)
            .map(|(id, source)| (format!("s{id}"), source))
            .collect(),
        ..Run::default()
    };
    run.triage.job = Job::Launch.name().to_owned();
    let changes = [
        json!({"kind": "add_keyword", "campaign": "C", "ad_group": "G", "text": keyword, "match": "phrase"}),
        json!({"kind": "add_ad", "campaign": "C", "ad_group": "G", "headlines": [line], "descriptions": [], "final_url": "https://acme.example/"}),
    ];
    check(
        &run,
        &changes.map(|change| Change::from_json(&change).unwrap()),
    )
}

/// Asserts that each line has so many faults, and whether it is listed for a person.
#[track_caller]
fn assert_each(lines: &[&str], faults: usize, is_listed: Option<bool>) {
    let wrong = lines
        .iter()
        .map(|line| (line, found("aircon", line)))
        .filter(|(_, found)| {
            found.faults.len() != faults
                || is_listed.is_some_and(|is_listed| is_listed == found.to_confirm.is_empty())
        });
    assert_eq!(wrong.map(|it| format!("{it:?}")).collect_vec(), [""; 0]);
}

#[test]
fn a_price_with_another_product_is_a_fault() {
    let lines = [
        "Self-Cleaning Unit ¥9,800",
        "Wall AC Cleaning 15,800 Yen",
        "お掃除機能付き9,800円",
        "15,800円で壁掛けを洗浄",
        "Wall units ¥9,800, self-cleaning units ¥9,800.",
        "تنظيف السبليت بـ ٩٩ ريال",
        "Deep Duct Cleaning 300 SAR",
        "Deep Duct Cleaning. Only 300 SAR",
        "Duct Cleaning 450",
        "تنظيف سبليت وشباك 99 ريال",
        "全メニュー9,800円",
        // Either may be another product in other words.
        "お風呂9,800円",
        "Window Unit 149 SAR",
        "Duct Cleaning 300 SAR, Was 450 SAR",
        "壁掛け15,800円／浴室クリーニング14,800円",
        "Duct Cleaning 450 SAR",
    ];
    assert_each(&lines, 1, None);
    assert_eq!(found("self cleaning aircon", "From ¥9,800").faults.len(), 1);
}

#[test]
fn a_price_that_the_client_contradicts_is_a_fault() {
    let lines = [
        "Wall Unit ¥4,000",
        "浴室クリーニング90円",
        "تنظيف مكيف سبليت 30 ريال",
        "تنظيف مكيف سبليت 149 درهم",
        "Duct Cleaning 300 Dirhams",
        "Duct Cleaning $300",
        "浴室クリーニング0円",
        "浴室クリーニング無料",
        "تنظيف مكيف سبليت مجانا",
        "Free Duct Cleaning",
        "Free Cleaning",
        "クリーニング0円",
        "Book Your Free Duct Cleaning This Weekend",
        "Free Quote and Duct Cleaning",
        "Duct Cleaning? It's On Us",
        "Filter Swap ¥4,000",
        "تنظيف السبليت علينا",
        "الفحص وتنظيف السبليت مجانا",
        "Duct Cleaning Only 30",
        "浴室クリーニング14,800円（税抜）",
        "Wall Unit ¥9,800 + Tax",
    ];
    assert_each(&lines, 1, None);
    assert_eq!(found("duct cleaning", "From 30 SAR").faults.len(), 1);
}

#[test]
fn a_name_is_found_in_its_other_forms() {
    assert!(has_form_of("تعبئة فريون سيارة", "سيارات"));
    assert!(has_form_of("تكييف للسيارات", "سيارة"));
    assert!(has_form_of("ac spare part shop", "Spare parts"));
    assert!(!has_form_of("carpet cleaning", "cars"));
    assert!(!has_form_of("spare room", "spare parts"));
}

#[test]
fn what_the_client_says_passes_in_any_of_its_languages() {
    let lines = [
        "Wall Unit ¥9,800 Incl. Tax",
        "Wall units ¥9,800, self-cleaning units ¥15,800.",
        "壁掛けタイプ9,800円（税込）",
        "お掃除機能付き15,800円",
        "تنظيف السبليت 149 ريال",
        "Deep Duct Cleaning 450 SAR",
        "Duct Cleaning 300 SAR",
        "Duct Cleaning Only 300",
        "Cleaning From 300 SAR",
        "壁掛け9,800円／浴室クリーニング14,800円",
        "汚れを落とす",
        "出張費0円",
        "出張費無料",
        "追加料金なし",
        "翌日訪問",
        "24時間ネット予約",
        "30日間保証",
        "Book Online Today",
        "お気軽にお問い合わせください",
    ];
    assert_each(&lines, 0, Some(false));
    assert!(
        found("wall unit cleaning", "From ¥9,800")
            .to_confirm
            .is_empty()
    );
}

#[test]
fn a_claim_that_the_client_does_not_make_is_listed() {
    let lines = [
        "Eco-Friendly Cleaning",
        "Award-Winning Team",
        "A Family Business",
        "Weekend Visits",
        "Free Quote For Duct Cleaning",
        "浴室クリーニング相談無料",
        "浴室クリーニング出張費無料",
        "当日訪問",
        "24時間対応",
        "女性スタッフ在籍",
        "30 Branches",
        "Air Conditioner Cleaning ¥15,800",
        "فنيون معتمدون",
    ];
    assert_each(&lines, 0, Some(true));
}

/// What becomes of a line: it is sent back, listed for a person, or passes.
fn verdict(page: &str, line: &str) -> &'static str {
    let found = found_on(page, "aircon", line);
    match (found.faults.is_empty(), found.to_confirm.is_empty()) {
        (false, _) => "fault",
        (true, false) => "listed",
        (true, true) => "passes",
    }
}

#[track_caller]
fn assert_verdicts(page: &str, cases: &[(&str, &str)]) {
    let wrong = cases
        .iter()
        .filter(|(line, expected)| verdict(page, line) != *expected)
        .map(|(line, _)| format!("{line}: {:?}", found_on(page, "aircon", line)));
    assert_eq!(wrong.collect_vec(), [""; 0]);
}

#[test]
fn numbers_units_and_compounds_tell_products_apart() {
    let page = "1 bedroom flat £90\n2 bedroom flat £120\nGarden care £30 a month\n\
                Heizungswartung 129 €\nHeizungsreparatur ab 89 €\n窓清掃 5,000円\n床清掃 7,000円\n\
                Schlauchwechsel 19 € pro Rad\nピアノ運送 22,000円\n\
                Rug wash £12 per square metre\nSofa wash (5 seats) £99";
    assert_verdicts(
        page,
        &[
            ("2 Bedroom Flat £120", "passes"),
            ("2 Bedroom Flat £90", "fault"),
            ("Garden Care £30/Month", "passes"),
            ("Garden Care £30 a Year", "fault"),
            ("Wartung der Heizung 129 €", "passes"),
            ("Heizungswartung 89 €", "fault"),
            ("Heizungsreparatur 89 €", "listed"),
            ("床清掃5,000円", "fault"),
            ("Rug Wash £12 Per Rug", "fault"),
            ("Rug Wash £12 Per Square Metre", "passes"),
            ("10-Seat Sofa Wash £99", "fault"),
            ("5-Seat Sofa Wash £99", "passes"),
            ("床清掃の料金はいただきません", "fault"),
            ("Schlauchwechsel für beide Räder 19 €", "fault"),
            ("ピアノ運送は2万2000円", "passes"),
        ],
    );
}

#[test]
fn tax_is_that_of_the_same_price_or_else_of_all() {
    let page = "浴室清掃 10,000円（税込11,000円）\nOven valet £60\nHob valet £20 inc VAT\nOther prices exclude VAT.\n\
                تنظيف خزانات 299 ريال شامل الضريبة\nتنظيف شقق 449 ريال شامل الضريبة\nمعاينة مجانية";
    assert_verdicts(
        page,
        &[
            ("浴室清掃11,000円（税込）", "passes"),
            ("浴室清掃10,000円（税別）", "passes"),
            ("浴室清掃10,000円（税込）", "fault"),
            ("Oven Valet £60 + VAT", "passes"),
            ("Oven Valet £60. VAT Included", "fault"),
            ("Oven Valet £60, No VAT", "fault"),
            ("Hob Valet £20 ex. VAT", "fault"),
            (
                "تنظيف خزانات 299 ريال شامل الضريبة والمعاينة مجانية",
                "listed",
            ),
        ],
    );
}

#[test]
fn a_currency_is_the_clients_own() {
    let page = "Masaje: 500 pesos\nغسيل سجاد 40 ريال سعودي 30 يوم ضمان\nSofa wash | 75\nRug repair 120 to 180 SAR";
    assert_verdicts(
        page,
        &[
            ("Masaje $500", "passes"),
            ("Masaje 500 dólares", "fault"),
            ("غسيل سجاد 40 ر.س", "passes"),
            ("غسيل سجاد 40 ريال قطري", "fault"),
            ("غسيل سجاد 30 ريال", "fault"),
            ("Sofa Wash 75 SAR", "passes"),
            ("Sofa Wash €75", "fault"),
            ("Rug Repair From 120 SAR", "passes"),
        ],
    );
}

#[test]
fn free_is_only_what_the_client_gives_away() {
    let page = "Free delivery on orders over £50\nFree returns\nGift wrap is charged separately\n\
                Free filter wash\nEngine wash £40";
    assert_verdicts(
        page,
        &[
            ("Free Delivery Over £50", "passes"),
            ("Free Delivery", "listed"),
            ("Free Delivery On All Orders", "fault"),
            ("Free Gift Wrap", "fault"),
            ("Free Filter Wash", "passes"),
            ("Engine Wash With Free Filter Wash", "listed"),
            ("Free Engine Wash", "fault"),
            ("Hassle-Free Engine Wash", "listed"),
        ],
    );
}

#[test]
fn a_page_may_say_it_in_a_heading_or_a_neighbouring_clause() {
    let page = "| Job | Price (inc. VAT) |\n| Power flush | £399 |\nEmergency call-outs are £95\n\
                天井埋込タイプ\n作業時間：約90分\n21,000円\n点検・お見積り無料\n\
                Spend over £500 and get a free thermostat";
    assert_verdicts(
        page,
        &[
            ("Power Flush £399 Inc VAT", "passes"),
            ("Power Flush £399 + VAT", "fault"),
            ("Free Emergency Call-Out", "fault"),
            ("天井埋込タイプ21,000円", "passes"),
            ("点検0円", "listed"),
            ("Free Thermostat", "listed"),
        ],
    );
}

#[test]
fn what_has_a_price_of_its_own_is_not_included() {
    let page = "Tank wash 299 SAR, draining included\nTank disinfection 50 SAR\nDraining 40 SAR\nParts are not included\n\
                غسيل خزان 299 ريال شامل الضريبة\nتعقيم 50 ريال\n調律 13,200円\n防音材 1,100円";
    assert_verdicts(
        page,
        &[
            ("Tank wash 299 SAR, tank disinfection included.", "fault"),
            ("Tank Wash Including Disinfection", "fault"),
            ("Tank Wash, Parts Included", "fault"),
            ("Tank wash 299 SAR, draining included.", "passes"),
            ("غسيل خزان 299 ريال شامل الضريبة والتعقيم", "fault"),
            ("غسيل خزان 299 ريال شامل الضريبة", "passes"),
            ("調律は防音材込みで13,200円", "fault"),
        ],
    );
}

#[test]
fn a_price_is_neither_under_itself_nor_flat_if_it_varies() {
    let page = "Boiler flush £79\nGutter repair from £60\nLock change £50 flat rate\n\
                アップライト調律 13,200円\nグランド調律 17,600円\nピアノ運送 22,000円";
    assert_verdicts(
        page,
        &[
            ("Boiler Flush Under £79", "fault"),
            ("グランド調律17,600円未満", "fault"),
            ("調律 一律13,200円", "fault"),
            ("Gutter Repair £60 Flat Rate", "fault"),
            ("Lock Change £50 Flat Rate", "passes"),
            ("運送22,000円", "passes"),
        ],
    );
}

#[test]
fn a_claim_is_listed_once_and_stray_words_together() {
    let mut doubts = Doubts::default();
    for (line, word, is_claim) in [
        ("Gentle Sofa Wash", "gentle", false),
        ("Same-Day Wash", "same-day", true),
        ("Book Same-Day", "same-day", true),
        ("Thorough Rug Wash", "thorough", false),
    ] {
        let words = vec![word.to_owned()];
        doubts.add(line, [Doubt { words, is_claim }].into_iter());
    }
    let entries = doubts.entries(dudufu_text::Lang::En);
    assert_eq!(entries.len(), 2);
    assert!(entries[0].contains("“Same-Day Wash”, “Book Same-Day”"));
    assert!(entries[1].contains("(gentle); “Thorough Rug Wash” (thorough)"));
}

#[test]
fn the_terms_of_one_offer_are_not_those_of_another() {
    let page = "Inspektion 69 € zzgl. Material\nFree survey in Riyadh and Dammam\n\
                Pilates, 4 classes £90\nUnlimited yoga studio pass £70";
    assert_verdicts(
        page,
        &[
            ("Inspektion 69 € inkl. Material", "fault"),
            ("Inspektion 69 € zzgl. Material", "passes"),
            ("Free Survey in Jeddah", "fault"),
            ("Free Survey in Dammam", "listed"),
            ("Free Survey in Riyadh", "passes"),
            ("Free Survey", "listed"),
            ("Unlimited Pilates £90", "listed"),
        ],
    );
    let page = "入会金 5,500円\n体験当日のご入会に限り入会金0円。月額プランは3か月以上の継続が必要です。\n\
                مكافحة حشرات 320 ريال للشقة\nمكافحة حشرات للفيلا 550 ريال";
    assert_verdicts(
        page,
        &[
            ("体験当日のご入会で入会金0円", "passes"),
            ("入会金0円", "fault"),
            ("継続の縛りなし", "fault"),
            ("مكافحة حشرات: 320 ريال للشقة و550 ريال للفيلا", "passes"),
        ],
    );
}

#[test]
fn an_offer_that_no_one_statement_makes_is_listed() {
    let page = "前日までのキャンセルは無料です。当日のキャンセルは料金の50%をいただきます。\n\
                New customers get 20% off their first wash.\nWindow tinting";
    assert_verdicts(
        page,
        &[
            ("当日のキャンセルも無料", "listed"),
            ("前日までキャンセル無料", "passes"),
            ("20% Off Window Tinting", "listed"),
            ("20% Off Your First Wash", "passes"),
        ],
    );
}
