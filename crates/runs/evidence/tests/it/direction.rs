//! "Rose" and "fell" are held to the values that they compare.

use dudufu_evidence::{CheckedItem, Draft, Origin, Source, Sources, check};
use serde_json::{Map, Value, json};

use crate::support::*;

/// Cost fell from October to November, and clicks rose.
const DAYS: &str = "day;region;cost;clicks\n2026-10-01;North;700;40\n2026-10-02;South;800;60\n\
    2026-11-01;North;500;70\n2026-11-02;South;700;80";

fn define(name: &str, figures: &mut Map<String, Value>) {
    let (october, november) = (json!({"lt": "2026-11-01"}), json!({"gte": "2026-11-01"}));
    let formula = match name {
        "change" => "(now - then) / then * 100",
        "saved" => "then - now",
        "size" => "abs(now / then - 1) * 100",
        "nested" => "saved / then * 100",
        "cpc_gap" => "abs(now / clicks_now - then / clicks_then)",
        "gap" => "south - north",
        _ => "",
    };
    let figure = match name {
        "then" => sum("cost", json!({"day": october})),
        "now" => sum("cost", json!({"day": november})),
        "clicks_then" => sum("clicks", json!({"day": october})),
        "clicks_now" => sum("clicks", json!({"day": november})),
        "north" => sum("cost", json!({"region": "North"})),
        "south" => sum("cost", json!({"region": "South"})),
        _ => json!({"formula": formula}),
    };
    figures.insert(name.to_owned(), figure);
    let inputs = formula.split(|it: char| !it.is_alphabetic() && it != '_');
    for input in inputs.filter(|it| !["", "abs"].contains(it)) {
        define(input, figures);
    }
}

fn judge(text: &str) -> CheckedItem {
    let mut figures = Map::new();
    for rest in text.split('{').skip(1) {
        define(rest.split_once('}').unwrap().0, &mut figures);
    }
    judge_item(json!({"text": text, "figures": figures}))
}

fn judge_item(item: Value) -> CheckedItem {
    let draft: Draft = serde_json::from_value(json!({"items": [item]})).unwrap();
    let table = Source::from_table(Origin::File, "days.csv", plain(DAYS));
    let page = Source::from_text(Origin::Page, "news", "Prices fell by 12% in retail.");
    let sources = Sources::from([("s1".to_owned(), table), ("s2".to_owned(), page)]);
    let mut checked = check(&draft.authored(), &sources, "", &SHOP);
    checked.items.remove(0)
}

#[test]
fn the_right_direction_is_kept_and_the_wrong_one_is_dropped() {
    for (sentence, right, wrong) in [
        ("Cost ~ from {then} to {now}.", "fell", "rose"),
        ("Cost ~ to {now} from {then}.", "dropped", "climbed"),
        ("Cost has ~, from {then} to {now}.", "fallen", "risen"),
        ("Cost was {now}, ~ from {then}.", "down", "up"),
        ("Cost ~ to {now}, against {then} before.", "fell", "rose"),
        ("Cost ~ by {change}%.", "fell", "grew"),
        ("Cost ~ by {saved}.", "decreased", "increased"),
        ("Cost is ~ {size}%.", "down", "up"),
        ("There was a {nested}% ~ in cost.", "drop", "increase"),
        ("The price of a click ~ by {cpc_gap}.", "fell", "rose"),
        (
            "Cost fell by {saved} while clicks ~ from {clicks_then} to {clicks_now}.",
            "rose",
            "fell",
        ),
        ("花费从 {then} ~到 {now}。", "下降", "上升"),
        ("花费~了 {size}%。", "减少", "增长"),
    ] {
        let with = |word: &str| judge(&sentence.replace('~', word));
        let kept = with(right);
        assert!(kept.is_kept(), "{sentence}: {:?}", kept.reason);
        let reason = with(wrong).reason.unwrap_or_default();
        assert!(
            reason.contains("but the value went"),
            "{sentence}: {reason}"
        );
    }
    let swapped = judge("Cost rose from {now} to {then}.").reason;
    assert!(swapped.unwrap().contains("later days"));
}

#[test]
fn words_that_claim_no_change_are_left_alone() {
    for sentence in [
        "Cost has not risen from {then} to {now}.",
        "The saving makes up {nested}% of the earlier cost.",
        "Clicks rose, and cost went from {then} to {now}.",
    ] {
        let item = judge(sentence);
        assert!(item.is_kept(), "{sentence}: {:?}", item.reason);
    }
}

#[test]
fn a_direction_that_code_cannot_judge_gets_a_note() {
    let alone = judge("Cost rose to {now}.").text;
    assert!(alone.contains("not compared with an earlier"), "{alone}");
    let undated = judge("Cost fell by {gap}.").text;
    assert!(undated.contains("1500 where region"), "{undated}");
    assert!(undated.contains("against 1200 where"), "{undated}");
}

#[test]
fn a_quote_is_not_turned_round() {
    let with = |text: &str| {
        let quotes = json!([{"source": "s2", "text": "Prices fell by 12% in retail"}]);
        let figures = json!({"x": {"quote": 0, "number": "12%"}});
        judge_item(json!({"text": text, "quotes": quotes, "figures": figures}))
    };
    assert!(with("Prices dropped {x}%.").is_kept());
    let reason = with("Prices rose {x}%.").reason.unwrap();
    assert!(reason.contains("the opposite"), "{reason}");
}
