//! The rule that keeps a server's file tools out of `.dudufu`, which holds the ledger and sign-ins.

use anyhow::Context as _;
use dudufu_contract::Tool;
use toml_edit::{ArrayOfTables, DocumentMut, Item};

pub const RULE_NAME: &str = "not-in-dudufu";

/// It names no tool, scope or argument of a contract, so it still loads when one is disabled or removed.
const RULE: &str = r#"name = "not-in-dudufu"
scopes = ["*"]
deny = """
args.exists(name, name in ['path', 'paths', 'source', 'destination']
  && (type(args[name]) == list ? args[name] : [args[name]])
    .exists(path, type(path) == string && path.lowerAscii().contains('.dudufu')))"""
message = "The folder .dudufu holds the gate's own records, and is closed to agents."
"#;

pub fn takes_paths(tool: &Tool) -> bool {
    let mut names = tool.arguments().map(|(name, _)| name);
    names.any(|name| matches!(name, "path" | "paths"))
}

pub fn add_rule(configuration: &mut DocumentMut) -> anyhow::Result<()> {
    let rule: DocumentMut = RULE.parse()?;
    let rule: toml_edit::Table = rule.iter().map(|(key, it)| (key, it.clone())).collect();
    let rules = configuration.entry("rules");
    match rules.or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(rules) => rules.push(rule),
        inline => {
            let rules = inline.as_array_mut().context("`rules` is no list")?;
            rules.push(rule.into_inline_table());
        }
    }
    Ok(())
}
