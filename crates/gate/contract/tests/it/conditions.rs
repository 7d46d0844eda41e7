//! Conditions: which compile, and what they do with absent arguments.

use serde_json::{Value, json};

use crate::support::{body, document, outcome, refusal, rejection, tool};

fn holding_when(condition: Value) -> Value {
    let properties = json!({
        "id": {"type": "string"},
        "amount": {"type": ["number", "null"]},
        "count": {"type": "integer", "default": 1},
        "mode": {"type": "string", "default": "all"},
        "anything": {},
        "tags": {"type": "array", "items": {"type": "string"}},
        "lines": {"type": "array", "items": {"type": "object", "properties": {"price": {"type": "number"}}}},
        "box": {"type": "object", "properties": {"kg": {"type": "number", "default": 1}}},
    });
    let operation = json!({
        "x-agent-capability": {"version": 1, "enabled": true, "scope": "s", "approval": {"when": [condition]}},
        "parameters": [
            {"name": "id", "in": "query", "schema": {"type": "string"}},
            {"name": "page.size", "in": "query", "schema": {"type": "integer"}},
            {"name": "reach", "in": "query", "schema": {"type": ["string", "null"], "default": "all"}},
        ],
        "requestBody": body(json!({"type": "object", "properties": properties})),
    });
    document("3.1.0", "/x", operation)
}

#[test]
fn a_condition_that_could_not_work_hides_the_operation() {
    for (param, op, value, hint) in [
        ("amout", ">", json!(5), "did you mean `amount`?"),
        ("box.kgs", ">", json!(5), "did you mean `kg`?"),
        ("lines.price", ">", json!(5), "`lines` is an array"),
        ("id", "==", json!("a"), "rename one"),
        ("id__query", "==", json!("a"), "rename one"),
        ("mode", ">", json!(5), "declare its `type`"),
        ("anything", "==", json!(5), "declare its `type`"),
        ("amount", ">", json!("5"), "without quotes"),
        ("amount", "==", json!("5"), "never converted"),
        ("count", "in", json!([1, "2"]), "never converted"),
        ("count", "in", json!(1), "[a, b]"),
        ("count", "contains", json!(1), "another operator"),
        ("tags", "contains", json!(1), "never converted"),
        ("mode", "exists", json!(false), "remove it"),
        ("mode", "matches", json!("a"), "use one of"),
    ] {
        let diagnostic = refusal(&holding_when(
            json!({"param": param, "op": op, "value": value}),
        ));
        assert!(diagnostic.hint.contains(hint), "{diagnostic}");
    }
}

#[test]
fn what_is_left_out_is_judged_as_the_upstream_will_see_it() {
    const HELD: &str = "approval_required";
    for (param, op, value, arguments, expected) in [
        ("amount", ">", json!(5), "{}", HELD),
        ("amount", ">", json!(5), r#"{"amount": null}"#, HELD),
        ("amount", "==", json!(5), r#"{"amount": 5.0}"#, HELD),
        ("amount", "==", json!(5), "{}", "allow"),
        ("amount", "!=", json!(5), "{}", HELD),
        ("count", ">", json!(5), "{}", "allow"),
        ("mode", "in", json!(["all"]), "{}", HELD),
        (
            "mode",
            "contains",
            json!("ll"),
            r#"{"mode": "hello"}"#,
            HELD,
        ),
        ("tags", "contains", json!("a"), "{}", "allow"),
        ("box.kg", ">", json!(5), r#"{"box": {}}"#, "allow"),
        ("box.kg", ">", json!(5), "{}", HELD),
        ("page.size", ">", json!(5), r#"{"page.size": 5}"#, "allow"),
        ("reach", "==", json!("all"), r#"{"reach": null}"#, HELD),
    ] {
        let tool = tool(&holding_when(
            json!({"param": param, "op": op, "value": value}),
        ));
        assert_eq!(
            outcome(&tool, arguments),
            expected,
            "{param} {op} {value} on {arguments}"
        );
    }
    assert_eq!(
        outcome(
            &tool(&holding_when(json!({"param": "mode", "op": "exists"}))),
            "{}"
        ),
        "allow"
    );
}

#[test]
fn another_variant_cannot_carry_a_wrongly_typed_value_past_a_rule() {
    let variants = json!([{"properties": {"amount": {"type": "number"}}}, {"properties": {"note": {"type": "string"}}}]);
    let mut api = holding_when(json!({"param": "amount", "op": "==", "value": 5}));
    api["paths"]["/x"]["post"]["requestBody"] = body(json!({"anyOf": variants}));
    assert_eq!(
        outcome(&tool(&api), r#"{"amount": "5", "note": ""}"#),
        "reject"
    );
}

/// A tool with one condition and a JSON body.
fn paying(condition: Value, schema: Value) -> Value {
    let mut api = holding_when(condition);
    api["paths"]["/x"]["post"]["requestBody"] = body(schema);
    api
}

#[test]
fn another_spelling_of_a_declared_key_is_refused_at_any_depth() {
    let money = json!({"type": "object", "properties": {
        "amount": {"type": "number"},
        "unit_price": {"type": "number", "maximum": 5},
        "kind": {"type": "string", "readOnly": true},
    }});
    let schema = json!({"properties": {
        "money": money,
        "lines": {"type": "array", "items": {"oneOf": [{"type": "string"}, money]}},
        "by_payee": {"type": "object", "additionalProperties": money},
        "labels": {"type": "object"},
    }});
    let condition = json!({"param": "money.amount", "op": ">", "value": 100});
    let tool = tool(&paying(condition, schema));
    for key in [
        "Amount",
        "AMOUNT",
        " amount",
        "amount\0",
        "amount[]",
        "ａmount",
        "unitPrice",
        "unit-price",
        "unıt_price",
        "\u{212A}ind",
    ] {
        let disguised = json!({"amount": 1, key: 900});
        for arguments in [
            json!({"money": disguised}),
            json!({"money": {"amount": 1}, "lines": ["a", disguised]}),
            json!({"money": {"amount": 1}, "by_payee": {"ada": disguised}}),
        ] {
            assert_eq!(
                outcome(&tool, &arguments.to_string()),
                "reject",
                "{arguments}"
            );
        }
    }
    assert_eq!(
        rejection(&tool, json!({"lines": [{"Amount": 900}]})),
        "`lines[0].Amount` could be read as `amount`: use exactly that name"
    );
    assert_eq!(
        rejection(
            &tool,
            json!({"lines": [{"amount": 1}, {"amount": 2}, {"Amount": 900}]})
        ),
        "`lines[2].Amount` could be read as `amount`: use exactly that name"
    );
    let harmless =
        json!({"money": {"amount": 1, "amounts": 2, "@kind": 3}, "labels": {"a": 1, "A": 2}});
    assert_eq!(outcome(&tool, &harmless.to_string()), "allow");
}

#[test]
fn the_default_of_an_object_around_the_input_counts() {
    const HELD: &str = "approval_required";
    let inner = |default: Value| {
        json!({"type": ["object", "null"], "default": default, "properties": {
            "reach": {"type": ["string", "null"], "default": "all"},
        }})
    };
    let outer = |default: Value, inner: Value| json!({"properties": {"a": {"type": "object", "default": default, "properties": {"b": inner}}}});
    let one = json!({"reach": "one"});
    let all = json!({"reach": "all"});
    for (schema, arguments, expected) in [
        (outer(json!({"b": all}), inner(one.clone())), "{}", HELD),
        (outer(json!({"b": one}), inner(all.clone())), "{}", "allow"),
        (outer(json!({}), inner(all.clone())), "{}", HELD),
        (outer(json!({}), inner(json!({}))), "{}", HELD),
        (outer(json!({}), inner(all.clone())), r#"{"a": {}}"#, HELD),
        (
            outer(json!({}), inner(one.clone())),
            r#"{"a": {}}"#,
            "allow",
        ),
        (
            outer(json!({}), inner(all.clone())),
            r#"{"a": {"b": null}}"#,
            HELD,
        ),
        (
            outer(json!({}), inner(one.clone())),
            r#"{"a": {"b": {"reach": null}}}"#,
            HELD,
        ),
        (
            outer(json!({}), inner(all.clone())),
            r#"{"a": {"b": {"reach": "one"}}}"#,
            "allow",
        ),
    ] {
        let api = paying(
            json!({"param": "a.b.reach", "op": "==", "value": "all"}),
            schema,
        );
        assert_eq!(
            outcome(&tool(&api), arguments),
            expected,
            "{arguments} for {api}"
        );
    }

    let schema = json!({"default": {"mode": "all"}, "properties": {"mode": {"type": "string"}}});
    let mut api = paying(json!({"param": "mode", "op": "==", "value": "all"}), schema);
    api["paths"]["/x"]["post"]["requestBody"]["required"] = json!(false);
    assert_eq!(outcome(&tool(&api), "{}"), HELD);
}

#[test]
fn a_wrong_type_cannot_carry_a_value_past_a_nested_rule() {
    let variants = json!([{"properties": {"amount": {"type": "number"}}}, {"properties": {"note": {"type": "string"}}}]);
    let tool = tool(&paying(
        json!({"param": "money.amount", "op": "==", "value": 5}),
        json!({"properties": {"money": {"anyOf": variants}}}),
    ));
    for money in [
        json!({"amount": "5"}),
        json!([{"amount": 5}]),
        json!("{\"amount\": 5}"),
    ] {
        assert_eq!(
            outcome(&tool, &json!({"money": money}).to_string()),
            "reject",
            "{money}"
        );
    }
    assert_eq!(outcome(&tool, r#"{"money": {"note": "5"}}"#), "allow");
}

#[test]
fn text_in_another_spelling_is_held_too() {
    const HELD: &str = "approval_required";
    const ID: &str = "3f2b8c1e-9d4a-4b6f-8a1c-5e7d9f0b2c4d";
    let text = json!({"type": "string"});
    let uuid = json!({"type": "string", "format": "uuid"});
    let list = json!({"type": "array", "items": text});
    let units = json!({"enum": ["m", "M"]});
    for (schema, op, value, given, expected) in [
        (&uuid, "==", json!(ID), json!(ID.to_uppercase()), HELD),
        (
            &text,
            "in",
            json!([ID.to_uppercase()]),
            json!(format!("{{{}}}", ID.replace('-', ""))),
            HELD,
        ),
        (&uuid, "==", json!(ID), json!(ID.replace('3', "4")), "allow"),
        (
            &text,
            "contains",
            json!("@rival.example"),
            json!("x@Rival.example"),
            HELD,
        ),
        (
            &text,
            "contains",
            json!("@rival.example"),
            json!("x@ｒi\u{AD}val.example"),
            HELD,
        ),
        (
            &text,
            "contains",
            json!("@rival.example"),
            json!("x@arrival.example"),
            "allow",
        ),
        (&text, "==", json!("prod"), json!("Prod "), HELD),
        (&text, "!=", json!("test"), json!("TEST"), HELD),
        (&text, "==", json!("a/b"), json!("a/c/../b/"), HELD),
        (&text, "contains", json!("a/b"), json!("a/.//b"), HELD),
        (&text, "contains", json!("a/b"), json!("a/c/b"), "allow"),
        (&list, "contains", json!("admin"), json!(["Admin"]), HELD),
        (
            &list,
            "contains",
            json!("admin"),
            json!(["dev,admin"]),
            HELD,
        ),
        (&units, "==", json!("M"), json!("m"), "allow"),
        (
            &json!({"enum": ["Urgent"]}),
            "==",
            json!("urgent"),
            json!("Urgent"),
            HELD,
        ),
    ] {
        let condition = json!({"param": "to", "op": op, "value": value});
        let tool = tool(&paying(condition, json!({"properties": {"to": schema}})));
        assert_eq!(
            outcome(&tool, &json!({"to": given}).to_string()),
            expected,
            "{given} {op} {value}"
        );
    }
}

#[test]
fn a_free_form_object_cannot_name_a_method_or_a_ruled_parameter() {
    let condition = json!({"param": "reach", "op": "==", "value": "world"});
    let mut api = paying(condition, json!({"type": "object"}));
    let filter = json!({"name": "filter", "in": "query", "schema": {"type": "object"}});
    let parameters = api["paths"]["/x"]["post"]["parameters"].as_array_mut();
    parameters.unwrap().push(filter);
    let tool = tool(&api);
    for (arguments, expected) in [
        (json!({"body": {"_method": "DELETE"}}), "reject"),
        (json!({"filter": {"_method": "DELETE"}}), "reject"),
        (
            json!({"reach": "one", "body": {"Reach": "world"}}),
            "reject",
        ),
        (
            json!({"reach": "one", "filter": {"re_ach": "world"}}),
            "reject",
        ),
        (
            json!({"id": "1", "body": {"id": "1", "method": "card"}}),
            "allow",
        ),
    ] {
        assert_eq!(
            outcome(&tool, &arguments.to_string()),
            expected,
            "{arguments}"
        );
    }
}

#[test]
fn a_value_that_the_inputs_choices_lack_hides_the_operation() {
    let api = |schema: &Value, op: &str, value: Value| {
        let condition = json!({"param": "to", "op": op, "value": value});
        paying(condition, json!({"properties": {"to": schema}}))
    };
    let listed = json!({"type": "string", "enum": ["low", "urgent"]});
    let optional = json!({"anyOf": [listed, {"type": "null"}]});
    let constants = json!({"oneOf": [{"const": "low"}, {"const": "urgent"}]});
    let several = json!({"type": "array", "items": listed});
    for (schema, op, value) in [
        (&listed, "==", json!("urgnt")),
        (&listed, "in", json!(["low", "urgnt"])),
        (&listed, "contains", json!("urgnt")),
        (&optional, "==", json!("urgnt")),
        (&constants, "==", json!("urgnt")),
        (&several, "contains", json!("urgnt")),
    ] {
        let diagnostic = refusal(&api(schema, op, value));
        assert_eq!(diagnostic.hint, "did you mean `urgent`?", "{schema} {op}");
    }

    let open = json!({"anyOf": [listed, {"type": "string"}]});
    let defaulted = json!({"enum": ["low"], "default": "unset"});
    for (schema, op, value, arguments) in [
        (&listed, "!=", json!("lw"), r#"{"to":"low"}"#),
        (&listed, "contains", json!("urg"), r#"{"to":"urgent"}"#),
        (&several, "contains", json!("low"), r#"{"to":["low"]}"#),
        (&open, "==", json!("other"), r#"{"to":"other"}"#),
        (&defaulted, "==", json!("unset"), "{}"),
    ] {
        let tool = tool(&api(schema, op, value));
        assert_eq!(
            outcome(&tool, arguments),
            "approval_required",
            "{schema} {op}"
        );
    }
}

#[test]
fn part_of_an_address_is_found_inside_the_items_of_a_list() {
    let list = json!({"type": "array", "items": {"type": "string"}});
    for (value, given, expected) in [
        (
            "@rival.example",
            "Ada <ada@Rival.example>",
            "approval_required",
        ),
        (
            "rival.example",
            "https://rival.example/hook",
            "approval_required",
        ),
        ("@rival.example", "ada@shop.example", "allow"),
        ("batteries", "batteries-removed", "allow"),
    ] {
        let condition = json!({"param": "to", "op": "contains", "value": value});
        let tool = tool(&paying(condition, json!({"properties": {"to": list}})));
        let arguments = json!({"to": ["grace@shop.example", given]});
        assert_eq!(outcome(&tool, &arguments.to_string()), expected, "{given}");
    }
}
