use dudufu_evidence::{Origin, Source, Table};
use dudufu_knowledge::{Details, Market, Project};

use super::*;

/// The ids are made up.
const PLACES: [(&str, &str, &str); 35] = [
    ("Tokyo,Japan", "JP", "Prefecture"),
    ("Shibuya City,Tokyo,Japan", "JP", "City"),
    ("Kanagawa,Japan", "JP", "Prefecture"),
    ("Yokohama,Kanagawa,Japan", "JP", "City"),
    ("Kamakura,Kanagawa,Japan", "JP", "City"),
    ("Osaka,Japan", "JP", "Prefecture"),
    ("Osaka,Osaka,Japan", "JP", "City"),
    ("Okinawa,Japan", "JP", "Prefecture"),
    ("Fuchu,Tokyo,Japan", "JP", "City"),
    ("Fuchu,Hiroshima,Japan", "JP", "City"),
    ("Riyadh Province,Saudi Arabia", "SA", "Province"),
    ("Riyadh,Riyadh Province,Saudi Arabia", "SA", "City"),
    ("Jeddah,Makkah Province,Saudi Arabia", "SA", "City"),
    ("Al Jubail,Eastern Province,Saudi Arabia", "SA", "City"),
    ("Dubai,United Arab Emirates", "AE", "Province"),
    ("Dubai,Dubai,United Arab Emirates", "AE", "City"),
    ("California,United States", "US", "State"),
    ("California,Maryland,United States", "US", "City"),
    ("Springfield,Illinois,United States", "US", "City"),
    ("Springfield,Missouri,United States", "US", "City"),
    ("Illinois,United States", "US", "State"),
    ("Sao Paulo,State of Sao Paulo,Brazil", "BR", "City"),
    ("Munich,Bavaria,Germany", "DE", "City"),
    ("State of Bahia,Brazil", "BR", "State"),
    ("Georgia,United States", "US", "State"),
    ("Texas,United States", "US", "State"),
    ("Spring,Texas,United States", "US", "City"),
    ("Sale,England,United Kingdom", "GB", "City"),
    ("Newmarket,England,United Kingdom", "GB", "City"),
    ("Reading,England,United Kingdom", "GB", "City"),
    ("Makkah,Makkah Province,Saudi Arabia", "SA", "City"),
    ("Suwon-si,Gyeonggi-do,South Korea", "KR", "City"),
    ("Portland,Oregon,United States", "US", "City"),
    ("Portland,Maine,United States", "US", "City"),
    ("New Orleans,Louisiana,United States", "US", "City"),
];

fn run(countries: &str, task: &str, service_area: &[&str]) -> Run {
    let location = |code: &str| {
        let location: Location = code.parse().unwrap();
        dudufu_knowledge::Location {
            country: code.to_owned(),
            name: location.name(Default::default()),
            id: location.id(),
        }
    };
    let row = |(id, (path, country, kind)): (u32, (&str, &str, &str))| {
        [
            id.to_string().as_str(),
            path.split(',').next().unwrap(),
            path,
            country,
            kind,
            "Active",
        ]
        .map(str::to_owned)
    };
    let table = Table::plain(&GEO_COLUMNS, (90_001..).zip(PLACES).map(row)).unwrap();
    let advertiser = Advertiser {
        service_area: service_area.iter().map(ToString::to_string).collect(),
        brand_names: vec!["Tokyo Tents".to_owned()],
        ..Advertiser::default()
    };
    Run {
        task: task.to_owned(),
        market: Some(Market {
            locations: countries.split('+').map(location).collect(),
            ..Market::default()
        }),
        project: Some(Project {
            name: "acme".to_owned(),
            details: Details::new(&advertiser).unwrap(),
            ..Project::default()
        }),
        sources: [(
            "s1".to_owned(),
            Source::from_table(Origin::File, "geotargets.csv", table),
        )]
        .into(),
        ..Run::default()
    }
}

/// The areas without their countries, or `stop: PLACE`.
fn placed(run: &Run) -> String {
    let short = |area: &Area| match area {
        Area::Place(place) => place.path[..(place.path.len() - 1).max(1)].join("/"),
        radius => radius.name(),
    };
    match Targeting::of(run) {
        Ok(targeting) => targeting.areas.iter().map(short).join("; "),
        Err(faults) => format!("stop: {}", faults[0].split(['“', '”']).nth(1).unwrap()),
    }
}

#[track_caller]
fn assert_placed(cases: &[(&str, &str, &[&str], &str)]) {
    let wrong = cases.iter().filter_map(|&(market, task, area, expected)| {
        let got = placed(&run(market, task, area));
        (got != expected).then(|| format!("{task} {area:?}: {got}"))
    });
    assert_eq!(wrong.collect_vec(), [""; 0]);
}

#[test]
fn a_task_names_its_places_in_many_ways() {
    let both = "Tokyo; Yokohama/Kanagawa";
    assert_placed(&[
        ("JP", "Launch in Japan, Tokyo and Yokohama only", &[], both),
        ("JP", "launch acme in tokyo & yokohama", &[], both),
        (
            "JP",
            "Enter Japan (Tokyo, Yokohama) from scratch",
            &[],
            both,
        ),
        ("JP", "在东京和横滨冷启动", &[], both),
        ("JP", "Launch in Kamakura, Japan", &[], "Kamakura/Kanagawa"),
        (
            "JP",
            "Launch in Japan. Kamakura only.",
            &[],
            "Kamakura/Kanagawa",
        ),
        (
            "JP",
            "launch in tokyo and kamakura",
            &[],
            "Tokyo; Kamakura/Kanagawa",
        ),
        (
            "JP",
            "Launch in Yokohama, Kanagawa",
            &[],
            "Yokohama/Kanagawa",
        ),
        ("JP", "Launch in Shibuya, Tokyo", &[], "Shibuya City/Tokyo"),
        ("JP", "Launch in Osaka, Japan", &[], "Osaka/Osaka"),
        ("JP", "Launch in Osaka Prefecture", &[], "Osaka"),
        ("JP", "Launch our Tokyo campaign", &[], "Tokyo"),
        (
            "JP",
            "Adapt our Tokyo campaign for Osaka",
            &[],
            "Osaka/Osaka",
        ),
        ("JP", "Expand from Tokyo to Osaka", &[], "Osaka/Osaka"),
        ("JP", "Launch in Tokyo, not Osaka", &[], "Tokyo"),
        (
            "SA",
            "Launch in Riyadh and Al Jubail in Arabic and English",
            &[],
            "Riyadh/Riyadh Province; Al Jubail/Eastern Province",
        ),
        (
            "SA+AE",
            "Launch in Dubai and Saudi Arabia",
            &[],
            "Dubai/Dubai; Saudi Arabia",
        ),
        ("SA+AE", "Launch in Dubai", &[], "Dubai/Dubai"),
        ("US", "Launch in California", &[], "California"),
        (
            "US",
            "Launch in Springfield, Illinois",
            &[],
            "Springfield/Illinois",
        ),
        (
            "BR",
            "Launch in São Paulo",
            &[],
            "Sao Paulo/State of Sao Paulo",
        ),
        ("DE", "Launch in München", &[], "Munich/Bavaria"),
    ]);
}

#[test]
fn other_words_are_no_places() {
    let tasks = [
        "Launch Tokyo Tents in Japan in March, in Japanese, Search only",
        "Launch In Japan From Scratch",
        "We are a Tokyo-based firm. Launch in Japan with a 10 km race",
        "Adapt our London campaign for Japan, budget in JPY",
        "Enter the Japanese market with https://acme.example/osaka/",
        "在日本做冷启动",
        "Could you launch us in Japan? Thanks, Ahmed",
        "Launch in Japan for the rainy season, aimed at pet owners in apartments",
        "我们是做空调维修的，想进入日本市场，请从零搭建账户",
        "日本护肤品市场冷启动",
    ];
    assert_placed(&tasks.map(|task| ("JP", task, &[][..], "Japan")));
}

#[test]
fn a_radius_lies_around_a_city_or_a_point() {
    let yokohama = "20 km around Yokohama, Kanagawa, JP";
    assert_placed(&[
        ("JP", "Launch within 20 km of Yokohama", &[], yokohama),
        ("JP", "Launch in Yokohama with a 20km radius", &[], yokohama),
        ("JP", "在横滨周边20公里冷启动", &[], yokohama),
        (
            "JP",
            "Launch in Japan",
            &["20 km around Yokohama", "Tokyo"],
            &format!("{yokohama}; Tokyo"),
        ),
        (
            "BR",
            "Launch in Brazil",
            &["5 miles around -23.55", "-46.63"],
            "5 mi around -23.55, -46.63",
        ),
    ]);
}

#[test]
fn the_service_area_counts_where_the_task_names_no_place() {
    assert_placed(&[
        (
            "JP",
            "Launch in Japan",
            &["東京", "Yokohama", "Riyadh"],
            "Tokyo; Yokohama/Kanagawa",
        ),
        (
            "JP",
            "Launch in Osaka",
            &["Tokyo", "Atlantis"],
            "Osaka/Osaka",
        ),
        ("JP", "Launch in all of Japan", &["Tokyo"], "Japan"),
        ("JP", "Launch everywhere we deliver", &["Tokyo"], "Tokyo"),
        (
            "JP",
            "Launch in Japan, nationwide later",
            &["Tokyo"],
            "Tokyo",
        ),
        ("JP", "Launch in our service area", &["Tokyo"], "Tokyo"),
        ("JP", "Launch in Japan", &["Tokyo (west)"], "stop: west"),
        ("JP", "Launch in Japan", &["nationwide"], "Japan"),
        ("JP", "Launch in Japan", &["Riyadh"], "Japan"),
        (
            "SA",
            "Launch in Saudi Arabia",
            &["الرياض وجدة"],
            "Riyadh/Riyadh Province; Jeddah/Makkah Province",
        ),
    ]);
}

#[test]
fn a_place_that_cannot_be_resolved_stops_the_launch() {
    assert_placed(&[
        ("JP", "Launch in Tokyo and Atlantis", &[], "stop: Atlantis"),
        (
            "JP",
            "Launch in Japan",
            &["Tokyo", "Yokohamma"],
            "stop: Yokohamma",
        ),
        (
            "JP",
            "Launch in Japan",
            &["Tokyo 23 wards"],
            "stop: Tokyo 23 wards",
        ),
        ("JP", "Launch in Fuchu", &[], "stop: Fuchu"),
        ("JP", "Launch in west Tokyo", &[], "stop: west Tokyo"),
        (
            "JP",
            "Launch in northern Japan",
            &[],
            "stop: northern Japan",
        ),
        ("JP", "Launch in Japan except Okinawa", &[], "stop: Okinawa"),
        (
            "JP",
            "Launch in Japan within 10 km of our shop",
            &[],
            "stop: 10 km",
        ),
        ("JP", "Launch within 900 km of Tokyo", &[], "stop: Tokyo"),
        ("JP", "在东京和叶山投放", &[], "stop: 叶山"),
        ("US", "Launch in New Haven", &[], "stop: New Haven"),
        ("SA", "Launch in Tokyo", &[], "stop: Tokyo"),
    ]);
}

#[test]
fn a_word_that_may_be_a_smaller_place_stops_the_launch() {
    let cases = [
        ("Launch a Kamakura campaign from scratch", "stop: Kamakura"),
        ("launch a kamakura campaign in japan", "stop: kamakura"),
        ("Launch our Kamakura campaign in Japan", "stop: Kamakura"),
        ("Launch in Japan for Shibuya commuters", "stop: Shibuya"),
        ("Launch a Kamakura campaign in Kanagawa", "stop: Kamakura"),
        ("Launch in Kanagawa: Kamakura", "stop: Kanagawa, Japan"),
        // Google's list lacks these.
        ("Launch a Zushi campaign in Japan", "stop: Zushi"),
        ("Launch from scratch for Zushi", "stop: Zushi"),
        ("Launch in Japan, nur Zushi", "stop: Zushi"),
        ("Launch our Zushi campaign in Japan", "stop: Zushi"),
        ("launch ads for customers in zushi", "stop: zushi"),
        ("launch in japan, zushi only", "stop: zushi"),
        ("Launch in Tokyo for Setagaya residents", "stop: Setagaya"),
        ("Launch in Japan. Zushi first.", "stop: Zushi"),
        ("Launch in Japan. Location: Zushi", "stop: Zushi"),
        ("Launch in Japan. We work out of Zushi", "stop: Zushi"),
        ("Launch in Japan with keywords for Zushi", "stop: Zushi"),
        ("Launch A Zushi Campaign In Japan", "stop: Zushi"),
        ("在日本冷启动，叶山和横滨两个市", "stop: 叶山"),
        ("Launch a Zushi and Yokohama campaign", "stop: Zushi"),
        ("Launch in Tokyo und Yokohama", "Tokyo; Yokohama/Kanagawa"),
        ("日本冷启动，叶山一个市就够了", "stop: 一个市"),
        ("在横滨和东京两个市冷启动", "Yokohama/Kanagawa; Tokyo"),
        ("日本冷启动，关东为主", "stop: 关东为主"),
        ("Launch in Japan for the Shonan coast", "stop: Shonan"),
        ("Launch in Kanagawa, mainly Odawara", "stop: Odawara"),
        ("Launch in Japan, south west only", "stop: west only"),
        ("Launch in Japan, in Acme only", "stop: Acme"),
        ("在叶山做冷启动", "stop: 叶山"),
        ("日本叶山冷启动", "stop: 叶山"),
        ("日本冷启动，主要做叶山的客户", "stop: 叶山"),
        // These name no place, and mean one.
        ("Launch in Japan, big cities only", "stop: cities"),
        (
            "Launch in Japan but only in the capital",
            "stop: the capital",
        ),
        ("Launch in Japan, just the north", "stop: the north"),
        ("Launch in Yokohama near our shop", "stop: near our shop"),
        ("Launch in our home town", "stop: our home town"),
        ("Launch in Portugal", "stop: Portugal"),
        ("Launch: 真鶴市だけで始めたい", "stop: 真鶴"),
        ("在日本冷启动，只投叶山", "stop: 叶山"),
        // These leave no doubt.
        ("Launch in Japan, nur Kamakura", "Kamakura/Kanagawa"),
        ("launch ads for customers in kamakura", "Kamakura/Kanagawa"),
        (
            "Launch in two cities: Tokyo and Osaka",
            "Tokyo; Osaka/Osaka",
        ),
        ("We are based in Kamakura. Launch in Japan", "Japan"),
        ("Adapt our Sunrise campaign for Japan", "Japan"),
    ];
    assert_placed(&cases.map(|(task, expected)| ("JP", task, &[][..], expected)));
}

#[test]
fn a_place_that_may_not_be_meant_stops_the_launch() {
    let cases = [
        (
            "Launch in Japan, but don't show ads in Okinawa",
            "stop: Okinawa",
        ),
        ("Launch in Japan. Do not target: Okinawa", "stop: Okinawa"),
        ("Launch in Japan, Okinawa is out of scope", "stop: Okinawa"),
        ("Launch in all of Japan bar Okinawa", "stop: Okinawa"),
        ("Launch in Osaka, like we did in Tokyo", "stop: Tokyo"),
        ("Launch in Osaka; Tokyo comes later", "stop: Tokyo"),
        ("Launch in Osaka now and Tokyo next year", "stop: Tokyo"),
        ("We sell well in Tokyo. Launch in Osaka", "stop: Osaka"),
        ("在大阪投放，东京以后再说", "stop: 东京"),
        ("Launch in Osaka and Tokyo is off limits", "stop: Tokyo"),
        ("Launch in Japan. Okinawa? Too far.", "stop: Okinawa"),
        ("Launch in Osaka instead of Tokyo", "Osaka/Osaka"),
        ("Launch in Tokyo. Tokyo is our best market", "Tokyo"),
        ("Launch in:\n- Tokyo\n- Osaka", "Tokyo; Osaka/Osaka"),
        ("We have never advertised in Japan. Launch there", "Japan"),
    ];
    assert_placed(&cases.map(|(task, expected)| ("JP", task, &[][..], expected)));
}

#[test]
fn only_the_countries_that_are_meant_are_targeted() {
    let both = "Saudi Arabia; United Arab Emirates";
    assert_placed(&[
        ("JP+GB", "Launch in Japan using our UK ads", &[], "Japan"),
        ("JP+GB", "Launch in Japan for British firms", &[], "Japan"),
        ("SA+AE", "Launch in Saudi Arabia and the UAE", &[], both),
        ("SA+AE+GB", "Launch in the Gulf with our UK ads", &[], both),
        (
            "SA+AE",
            "Launch in KSA as we did in the UAE",
            &[],
            "stop: UAE",
        ),
        ("QA", "Launch in the Gulf except Qatar", &[], "stop: Qatar"),
        ("US", "Launch in the US, in Georgia only", &[], "Georgia"),
        ("US", "Launch in the U.S.", &["Georgia"], "Georgia"),
        ("BR", "Launch in Bahia", &[], "State of Bahia"),
    ]);
}

#[test]
fn a_town_with_the_name_of_an_everyday_word_counts_where_it_is_used_as_a_name() {
    let whole = "United Kingdom";
    assert_placed(&[
        ("GB", "Launch in the UK, a new market for us", &[], whole),
        ("GB", "Launch in the UK before our Summer Sale", &[], whole),
        ("GB", "Launch in the UK with a sale", &[], whole),
        ("GB", "Launch in the UK within the M25", &[], "stop: M25"),
        ("GB", "Launch in the UK in Q3, B2B only", &[], whole),
        ("GB", "Launch in Sale", &[], "Sale/England"),
        ("GB", "launch in the uk, reading only", &[], "stop: reading"),
        ("US", "Launch in Spring, Texas", &[], "stop: Spring"),
    ]);
}

#[test]
fn without_googles_list_a_name_must_be_explained_by_its_neighbours() {
    for (task, expected) in [
        ("Launch Sunrise in Japan via LINE and PayPay", "Japan"),
        ("Enter Japan with our Hydra Glow serum", "Japan"),
        ("Launch Zushi ads in Japan", "stop: Zushi"),
        ("Launch in Japan. Our main rival is Duskin", "Japan"),
        (
            "Launch in Japan for Black Friday, targeting Daikin owners",
            "Japan",
        ),
        ("Launch in Japan for Shibuya students", "stop: Shibuya"),
        (
            "Launch in Japan. Zushi is where our vans are",
            "stop: Zushi",
        ),
    ] {
        let mut run = run("JP", task, &[]);
        run.sources.clear();
        assert_eq!(placed(&run), expected, "{task}");
    }
    let mut run = run("JP", "launch a zushi campaign in japan", &[]);
    run.sources.clear();
    assert_eq!(look_ups(&run, &[])[0].names, ["zushi"]);
}

#[test]
fn a_radius_is_read_or_stops_the_launch() {
    let munich = "30 km around Munich, Bavaria, DE";
    let cases = [
        (
            "Launch in Germany: neue Kampagne im Umkreis von 30 km um München",
            munich,
        ),
        ("Launch 30 Kilometer um München", munich),
        ("Launch in Munich and 30 km beyond", "stop: 30 km"),
        ("Launch within 2,5 km of Munich", "stop: within 2,5 km of"),
        ("Launch within thirty miles of Munich", "stop: thirty"),
        ("Launch in Munich with a wide radius", "stop: radius"),
    ];
    assert_placed(&cases.map(|(task, expected)| ("DE", task, &[][..], expected)));
}

#[test]
fn the_setting_overrides_the_task_and_names_are_looked_up_until_they_resolve() {
    let mut run = run("JP", "Launch in Atlantis", &[]);
    for (list, expected) in [
        ("Japan", "Japan"),
        ("Fuchu, Tokyo; 90004", "Fuchu/Tokyo; Yokohama/Kanagawa"),
        ("Brazil", "stop: Brazil"),
    ] {
        run.settings.insert(LOCATIONS.to_owned(), list.to_owned());
        assert_eq!(placed(&run), expected);
    }
    run.settings
        .insert(LOCATIONS.to_owned(), "大阪府".to_owned());
    assert!(look_ups(&run, &[]).is_empty());
    run.sources.clear();
    assert_eq!(look_ups(&run, &[])[0].names, ["Osaka Prefecture", "Osaka"]);
}

#[test]
fn a_place_is_found_by_its_local_name_or_its_regions_code() {
    assert_placed(&[
        (
            "JP",
            "Launch in 鎌倉 and 渋谷区",
            &[],
            "Kamakura/Kanagawa; Shibuya City/Tokyo",
        ),
        ("JP", "在日本冷启动，只投镰仓", &[], "Kamakura/Kanagawa"),
        (
            "JP",
            "Launch Kamakura +15km",
            &[],
            "15 km around Kamakura, Kanagawa, JP",
        ),
        (
            "JP",
            "Launch: 横浜市のみ、東京は除外",
            &[],
            "Yokohama/Kanagawa",
        ),
        ("JP", "在神奈川冷启动，不要叶山", &[], "stop: 叶山"),
        (
            "JP",
            "Set up ads for the new Yokohama studio",
            &[],
            "Yokohama/Kanagawa",
        ),
        (
            "DE",
            "Neue Kampagne für München starten",
            &[],
            "Munich/Bavaria",
        ),
        ("SA", "Launch in Mecca", &[], "Makkah/Makkah Province"),
        (
            "SA",
            "Launch in Riyadh, AR and EN",
            &[],
            "Riyadh/Riyadh Province",
        ),
        ("KR", "Launch in Suwon", &[], "Suwon-si/Gyeonggi-do"),
        (
            "US",
            "Launch in Portland, OR and Springfield IL",
            &[],
            "Portland/Oregon; Springfield/Illinois",
        ),
        (
            "US",
            "Launch in New Orleans, LA",
            &[],
            "New Orleans/Louisiana",
        ),
        ("US", "Launch", &["Portland, ME"], "Portland/Maine"),
        ("US", "Launch in Portland, TX", &[], "stop: Portland"),
    ]);
}
