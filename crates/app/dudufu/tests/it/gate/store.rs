//! `dudufu store`, in the hands of a careless operator.

use serde_json::Value;

use crate::support::Sandbox;

const CONFIG: &str = "routes.clerk.scopes = ['pay.*']";

fn workspace() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("dudufu.toml", CONFIG);
    sandbox
}

fn actions(sandbox: &Sandbox, name: &str) -> Vec<Value> {
    let listed = sandbox.run(&["audit", "list", "--action", name, "--json"]);
    listed.exits(0).json()["records"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn a_slip_in_the_time_prunes_nothing_and_a_pruning_is_recorded() {
    let sandbox = workspace();
    for (before, said) in [("2099-01-01", "future"), ("6m", "minutes")] {
        let refused = sandbox
            .run(&["store", "prune", "--before", before])
            .exits(2);
        assert!(refused.stderr.contains(said), "{}", refused.stderr);
    }
    sandbox.run(&["store", "prune", "--before", "90d"]).exits(0);
    assert_eq!(actions(&sandbox, "store.prune").len(), 2);

    let all = ["store", "prune", "--before", "2099-01-01", "--yes"];
    sandbox.run(&all).exits(0);
    let left = actions(&sandbox, "store.prune");
    assert_eq!(left.len(), 2);
    assert_eq!(left[0]["reason"], "2 records, 0 calls");
    let listed = sandbox.run(&["audit", "list"]).exits(0).stdout;
    assert!(listed.contains("(store.prune)"), "{listed}");
    sandbox.run(&["audit", "verify"]).exits(0);
}

#[test]
fn restored_keys_are_off_until_confirmed_and_revoking_one_is_final() {
    let original = workspace();
    let secrets = ["ada", "bob"].map(|subject| {
        let created = original.run(&["keys", "create", "--route", "clerk", "--subject", subject]);
        created.exits(0).stdout.trim().to_owned()
    });
    original.run(&["store", "backup", "backup.db"]).exits(0);
    let backup = original.path().join("backup.db");
    let restore = ["store", "restore", backup.to_str().unwrap(), "--json"];
    // With a key that works, the call is refused for its tool; with one that does not, it is bad usage.
    let working = |sandbox: &Sandbox| {
        let call = |key| sandbox.run(&["call", "absent", "--route", "clerk", "--key", key]);
        secrets.each_ref().map(|key| call(key.as_str()).code != 2)
    };

    let frozen = |sandbox: &Sandbox| sandbox.run(&["freeze", "--list", "--json"]).json();

    let copy = workspace();
    let restored = copy.run(&restore).exits(0).json();
    assert!(copy.path().join(".dudufu/.gitignore").exists());
    assert_eq!(working(&copy), [false, false]);
    let bobs = &restored["suspended_keys"][1];
    assert_eq!(bobs["grant"]["subject"], "bob");
    let bobs = bobs["id"].as_str().unwrap();
    copy.run(&["keys", "revoke", bobs]).exits(0);
    copy.run(&["store", "confirm-keys", bobs]).exits(2);
    assert_eq!(frozen(&copy)["freezes"][0]["kind"], "tokens");
    copy.run(&["store", "confirm-keys", "--all"]).exits(0);
    assert!(frozen(&copy)["freezes"][0].is_null());
    assert_eq!(working(&copy), [true, false]);
    for name in ["store.restore", "key.confirm"] {
        assert_eq!(actions(&copy, name).len(), 1, "{name}");
    }
    copy.run(&["audit", "verify"]).exits(0);

    let moved = workspace();
    moved
        .run(&[&restore[..], &["--keep-keys"]].concat())
        .exits(0);
    assert_eq!(working(&moved), [true, true]);
    assert!(frozen(&moved)["freezes"][0].is_null());
}

#[test]
fn a_backup_outside_any_workspace_is_refused() {
    let elsewhere = Sandbox::new();
    elsewhere.run(&["store", "backup", "backup.db"]).exits(2);
    assert_eq!(elsewhere.path().read_dir().unwrap().count(), 0);
}

#[test]
fn an_agents_shell_neither_prunes_nor_revives_keys() {
    let sandbox = Sandbox::new();
    for line in [
        "store prune --before 1s --yes",
        "store confirm-keys key_1",
        "store restore backup.db --keep-keys",
    ] {
        let words: Vec<_> = line.split(' ').collect();
        let mut command = sandbox.command(&words);
        command
            .env("CLAUDECODE", "1")
            .env_remove("DUDUFU_APPROVER_KEY");
        let refused = crate::support::finish(command, "").exits(2);
        assert!(
            refused.stderr.contains("only a person"),
            "{line}: {refused:?}"
        );
    }
}
