//! `dudufu import`.

use serde_json::{Value, json};

use super::{command, server};
use crate::support::Sandbox;

const TOKEN: &str = "tok-0123456789abcdef";

fn entry(sandbox: &Sandbox) -> Value {
    sandbox.write("tools.json", server::tools().to_string());
    let command = command();
    let (program, arguments) = command.as_array().unwrap().split_first().unwrap();
    json!({ "command": program, "args": arguments, "env": { server::FOLDER: sandbox.path() } })
}

fn read(sandbox: &Sandbox, file: &str) -> String {
    std::fs::read_to_string(sandbox.path().join(file)).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_clients_servers_become_one_entry_with_writes_held() {
    let sandbox = Sandbox::new();
    let mut first = entry(&sandbox);
    first["env"]["API_TOKEN"] = TOKEN.into();
    let url = server::listen(sandbox.path()).await;
    let servers = json!({ "theme": "dark", "mcpServers": {
        "first": first,
        "my second": { "type": "http", "url": url },
        "old": { "type": "sse", "url": url },
    } });
    sandbox.write(".mcp.json", servers.to_string());
    sandbox.write("dudufu.toml", "# Ours.\n[approvals]\nexpiry = '1h'\n");

    let preview = sandbox.run(&["import"]).exits(1);
    assert!(
        preview.stderr.contains("`old` is not imported"),
        "{}",
        preview.stderr
    );
    let env = json!({ "FIRST_API_TOKEN": "${FIRST_API_TOKEN}" });
    assert_eq!(preview.json()["mcpServers"]["dudufu"]["env"], env);
    assert_eq!(read(&sandbox, ".mcp.json"), servers.to_string());
    let config = read(&sandbox, "dudufu.toml");
    assert!(
        config.starts_with("# Ours.\n[approvals]\nexpiry = '1h'\n"),
        "{config}"
    );
    for text in [&config, &preview.stdout, &preview.stderr] {
        assert!(!text.contains(TOKEN), "{text}");
    }

    sandbox.run(&["import", "--replace"]).exits(1);
    assert_eq!(read(&sandbox, "dudufu.toml"), config);
    assert_eq!(
        read(&sandbox, ".dudufu/imported/1-.mcp.json"),
        servers.to_string()
    );
    let replaced: Value = read(&sandbox, ".mcp.json").parse().unwrap();
    let entries = replaced["mcpServers"].as_object().unwrap();
    assert_eq!(Vec::from_iter(entries.keys()), ["old", "dudufu"]);
    assert_eq!(
        entries["dudufu"]["env"],
        json!({ "FIRST_API_TOKEN": TOKEN })
    );
    assert_eq!(replaced["theme"], "dark");

    for (tool, exit) in [
        ("look", 0),
        ("pay", 3),
        ("my-second_look", 0),
        ("my-second_pay", 3),
    ] {
        let mut call = sandbox.command(&["call", tool, "--route", "agent"]);
        call.env("FIRST_API_TOKEN", TOKEN);
        crate::support::finish(call, "").exits(exit);
    }
}

#[test]
fn an_imported_server_reads_no_file_of_the_gates_own() {
    let sandbox = Sandbox::new();
    let servers = json!({ "mcpServers": { "files": entry(&sandbox) } });
    sandbox.write(".mcp.json", servers.to_string());
    let text = json!({ "type": "string" });
    let properties = json!({ "path": text, "paths": { "type": "array", "items": text } });
    let mut tools = server::tools();
    tools[0]["inputSchema"]["properties"] = properties;
    sandbox.write("tools.json", tools.to_string());
    sandbox.run(&["import", "--replace"]).exits(0);

    for (arguments, exit) in [
        (r#"{"path": "../notes.txt"}"#, 0),
        (r#"{"path": ".dudufu/google-ads.json"}"#, 1),
        (r#"{"paths": ["notes.txt", "a/../.DUDUFU/dudufu.db"]}"#, 1),
    ] {
        let call = ["call", "look", arguments, "--route", "agent"];
        sandbox.run(&call).exits(exit);
    }

    let contract = read(&sandbox, "files.mcp.yaml");
    let without_look = contract.replacen("enabled: true", "enabled: false", 1);
    sandbox.write("files.mcp.yaml", without_look);
    sandbox.run(&["call", "pay", "--route", "agent"]).exits(3);
}

#[test]
fn nothing_is_written_when_no_server_can_be_imported() {
    let sandbox = Sandbox::new();
    for (file, cause) in [
        ("{", "is not valid JSON"),
        ("{}", "has no `mcpServers`"),
        (
            r#"{"mcpServers": {"a": {"command": "./missing"}}}"#,
            "was not found",
        ),
        (
            r#"{"mcpServers": {"a": {"command": ["x"]}}}"#,
            "is not understood",
        ),
    ] {
        sandbox.write(".mcp.json", file);
        let told = sandbox.run(&["import", "--replace"]).exits(2).stderr;
        assert!(told.contains(cause), "{told}");
        assert_eq!(sandbox.path().read_dir().unwrap().count(), 1);
    }
}
