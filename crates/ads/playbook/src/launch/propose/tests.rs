use dudufu_ads_model::table::Kind;
use dudufu_ads_model::trade::Advertiser;
use dudufu_evidence::{Origin, Source, Table};
use dudufu_knowledge::{Details, Location, Market, Project};

use super::*;
use crate::places::GEO_COLUMNS;

const IDEAS: [&str; 19] = [
    "sofa company",
    "how to clean sofa",
    "طريقة تنظيف الكنب",
    "شركة تنظيف كنب بالرياض",
    "شركة غسيل كنب بالطائف",
    "تنظيف خزانات بجدة",
    "تنظيف خزانات بحفر الباطن",
    "اسعار تنظيف الخزانات",
    "sofa cleaning riyadh",
    "couch cleaning taif",
    "sofa cleaning machine",
    "sofa price",
    "sofa repair",
    "tank cleaning near me",
    "water tank",
    "free tank cleaning",
    "sparkle sofa cleaning",
    "pool cleaning",
    "majlis cleaning service",
];

fn list(items: &[&str]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

fn cleaner() -> Advertiser {
    Advertiser {
        client_name: Some("Naqaa Sofa Care".to_owned()),
        sells: list(&[
            "sofa cleaning",
            "water tank cleaning",
            "majlis cleaning",
            "تنظيف مجالس",
            "تنظيف كنب",
            "تنظيف خزانات",
        ]),
        prices: list(&[
            "Sofa wash: 199 SAR",
            "Carpet cleaning: 12 SAR",
            "Majlis cleaning: 350 SAR",
            "تنظيف مجالس: 350 ريال",
        ]),
        selling_points: list(&["Trained teams", "Tanks drained first", "Loved in Riyadh"]),
        ..Advertiser::default()
    }
}

fn planned(
    advertiser: &Advertiser,
    languages: &[&str],
    task: &str,
    ideas: &[&str],
) -> (Plan, Vec<Gap>) {
    let ideas = Table::plain(&[col::KEYWORD], ideas.iter().map(|it| [it.to_string()]));
    let mut ideas = Source::from_table(Origin::File, "ideas.csv", ideas.unwrap());
    ideas.about.kind = Some(Kind::KeywordIdeas.name().to_owned());
    let taif = [
        "90001",
        "Taif",
        "Taif,Makkah Province,Saudi Arabia",
        "SA",
        "City",
        "Active",
    ];
    let places = Table::plain(&GEO_COLUMNS, [taif.map(str::to_owned)]).unwrap();
    let sources = [
        Source::from_text(Origin::Registry, "entry", ""),
        Source::from_table(Origin::File, "geotargets.csv", places),
        ideas,
    ];
    let country = Location {
        country: "SA".to_owned(),
        name: "Saudi Arabia".to_owned(),
        id: 2682,
    };
    let run = Run {
        task: task.to_owned(),
        market: Some(Market {
            locations: vec![country],
            output_languages: list(languages),
            ..Market::default()
        }),
        project: Some(Project {
            details: Details::new(advertiser).unwrap(),
            ..Project::default()
        }),
        sources: (1..)
            .zip(sources)
            .map(|(id, source)| (format!("s{id}"), source))
            .collect(),
        ..Run::default()
    };
    plan(&run, &Material::new(&run))
}

fn groups(plan: &Plan) -> impl Iterator<Item = &GroupWords> {
    plan.campaigns.iter().flat_map(|it| &it.ad_groups)
}

#[test]
fn each_product_gets_the_searches_of_its_own_buyers_in_the_launchs_places() {
    let (plan, left_out) = planned(&cleaner(), &["ar", "en"], "Launch in Taif", &IDEAS);
    assert_eq!(
        groups(&plan).map(|it| it.keywords.join(", ")).collect_vec(),
        [
            "شركة غسيل كنب بالطائف, تنظيف كنب",
            "اسعار تنظيف الخزانات, تنظيف خزانات",
            "تنظيف مجالس",
            "couch cleaning taif, sofa cleaning",
            "tank cleaning near me, water tank cleaning",
            "majlis cleaning service, majlis cleaning",
        ]
    );
    assert!(left_out[0].text.contains("بحفر الباطن"));
    assert!(left_out[1].text.contains("sofa cleaning machine"));
    assert!(!left_out[1].text.contains("riyadh"));
}

#[test]
fn an_ad_has_only_what_is_said_of_its_own_product_and_place() {
    let (plan, _) = planned(&cleaner(), &["en"], "Launch in Taif", &[]);
    let own = |group: &GroupWords| group.headlines[..3].join(" | ");
    assert_eq!(
        groups(&plan).take(2).map(own).collect_vec(),
        [
            "Sofa cleaning | Sofa wash: 199 SAR | Trained teams",
            "Water tank cleaning | Trained teams | Tanks drained first",
        ]
    );
    assert!(groups(&plan).all(|it| !it.headlines.concat().contains("Riyadh")));
}

#[test]
fn a_task_that_names_products_launches_only_those_in_each_language() {
    let sofas = "تنظيف كنب, sofa cleaning";
    let tanks = "تنظيف خزانات, water tank cleaning";
    let all =
        "تنظيف مجالس, تنظيف كنب, تنظيف خزانات, sofa cleaning, water tank cleaning, majlis cleaning";
    for (task, expected) in [
        ("Launch sofa cleaning ads in Taif", sofas),
        ("Launch a campaign for couches", sofas),
        ("在沙特冷启动沙发清洗", sofas),
        ("Launch sofa cleaning, tanks later", sofas),
        ("Launch sofas, the tank crew is fully booked", sofas),
        ("Launch our tank cleaning service", tanks),
        ("Launch majlis cleaning", "تنظيف مجالس, majlis cleaning"),
        ("Launch everything except sofa and majlis cleaning", tanks),
        ("Launch Naqaa Sofa Care in Taif", all),
        ("Launch our cleaning services, no cleaning products", all),
        ("Launch pool cleaning", ""),
        ("Launch sofa rental", ""),
        ("在沙特冷启动，只推会客厅", ""),
    ] {
        let (plan, _) = planned(&cleaner(), &["ar", "en"], task, &[]);
        assert_eq!(
            groups(&plan).map(|it| &it.name).join(", "),
            expected,
            "{task}"
        );
    }
}

#[test]
fn a_product_that_cannot_be_told_stops_the_launch() {
    let studio = Advertiser {
        sells: list(&["証明写真", "七五三撮影", "フォトウェディング"]),
        ..Advertiser::default()
    };
    for (task, stops) in [
        ("Launch ID photos in Kobe", true),
        ("冷启动：只做婚纱照", true),
        ("Launch 七五三撮影 in Kobe", false),
        ("Launch in Kobe", false),
    ] {
        let run = Run {
            task: task.to_owned(),
            project: Some(Project {
                details: Details::new(&studio).unwrap(),
                ..Project::default()
            }),
            sources: [(
                "s1".into(),
                Source::from_text(Origin::Registry, "entry", ""),
            )]
            .into(),
            ..Run::default()
        };
        assert_eq!(untold_product(&run).is_some(), stops, "{task}");
    }
}

#[test]
fn an_ad_links_to_the_page_of_its_own_product() {
    let pages = [
        ("/", "Nasma | AC services"),
        ("/install", "AC installation | Nasma"),
        ("/prices", "Prices | Nasma"),
    ];
    let page = |product| own_page(&pages, &Wording::read(product));
    assert_eq!(page("aircon installation"), Some("/install"));
    assert_eq!(page("AC cleaning"), None);
}

#[test]
fn a_language_without_stock_lines_gets_an_ad_of_the_clients_phrases() {
    let advertiser = Advertiser {
        sells: list(&["Riparazione caldaie"]),
        selling_points: list(&["Prezzi fissi", "Appuntamenti serali"]),
        ..Advertiser::default()
    };
    let (plan, _) = planned(&advertiser, &["it"], "Launch", &[]);
    let group = &plan.campaigns[0].ad_groups[0];
    assert_eq!(
        group.headlines,
        ["Riparazione caldaie", "Prezzi fissi", "Appuntamenti serali"]
    );
    assert_eq!(group.descriptions.len(), 3);
}

#[test]
fn a_task_may_name_several_products() {
    let advertiser = Advertiser {
        sells: list(&[
            "AC repair",
            "AC installation",
            "boiler repair",
            "boiler installation",
            "boiler service",
        ]),
        ..Advertiser::default()
    };
    for (task, expected) in [
        (
            "Launch AC repair and boiler installation",
            "AC repair, boiler installation",
        ),
        (
            "Launch AC repair & installation",
            "AC repair, AC installation",
        ),
        (
            "Launch boiler service and boiler repair",
            "boiler repair, boiler service",
        ),
        (
            "Launch repairs, and track phone calls",
            "AC repair, boiler repair",
        ),
        ("Launch AC repair now and boilers later", "AC repair"),
    ] {
        let (plan, _) = planned(&advertiser, &["en"], task, &[]);
        assert_eq!(
            groups(&plan).map(|it| &it.name).join(", "),
            expected,
            "{task}"
        );
    }
}

#[test]
fn a_japanese_search_may_have_spaces_inside_a_products_name() {
    let advertiser = Advertiser {
        sells: list(&["ヘッドスパ"]),
        ..Advertiser::default()
    };
    let (plan, _) = planned(
        &advertiser,
        &["ja"],
        "Launch",
        &["ヘッド スパ 料金", "ヘッド スパ 資格"],
    );
    assert_eq!(
        plan.campaigns[0].ad_groups[0].keywords,
        ["ヘッド スパ 料金", "ヘッドスパ"]
    );
}
