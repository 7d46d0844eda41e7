//! The rule that keeps a server's file tools out of `.dudufu`, which holds the ledger and sign-ins.

use dudufu_contract::Tool;
use itertools::Itertools;
use serde_json::Value;
use toml_edit::{Array, Table, value};

const IN_OWN_FOLDER: &str = "lowerAscii().contains('.dudufu')";

/// The rule for the server `name`, if its tools take a `path` or `paths`.
pub fn rule(name: &str, tools: &[&Tool]) -> Option<Table> {
    let mut tests = Vec::new();
    if all_take(tools, "path", "/type") {
        tests.push(format!("has(args.path) && args.path.{IN_OWN_FOLDER}"));
    }
    if all_take(tools, "paths", "/items/type") {
        tests.push(format!(
            "has(args.paths) && args.paths.exists(path, path.{IN_OWN_FOLDER})"
        ));
    }
    if tests.is_empty() {
        return None;
    }
    let families = (tools.iter()).filter_map(|tool| tool.governance.scope.split('.').next());
    let scopes: Array = families.unique().map(|it| format!("{it}.*")).collect();
    let mut rule = Table::new();
    rule.insert("name", value(format!("{name}-not-in-dudufu")));
    rule.insert("scopes", value(scopes));
    rule.insert("deny", value(tests.join(" || ")));
    rule.insert(
        "message",
        value("The folder .dudufu holds the gate's own records, and is closed to agents."),
    );
    Some(rule)
}

/// Whether some tool has this argument, and all that have it take text there. Otherwise the rule would not load.
fn all_take(tools: &[&Tool], argument: &str, type_pointer: &str) -> bool {
    let schemas = tools.iter().filter_map(|tool| {
        let schema = tool.pin.as_ref()?.definition.get("inputSchema")?;
        schema.get("properties")?.get(argument)
    });
    let mut types = schemas.map(|schema| schema.pointer(type_pointer).and_then(Value::as_str));
    types.all_equal_value() == Ok(Some("string"))
}
