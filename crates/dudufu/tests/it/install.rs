use crate::support::{Sandbox, repository};

#[test]
fn doctor_passes_with_no_configuration_and_names_a_missing_key() {
    let sandbox = Sandbox::new();
    sandbox.run(&["doctor"]).exits(0);
    let model = "[models.default]\nprovider = \"openai\"\nmodel = \"m\"\nbase_url = \"http://127.0.0.1:1/v1\"\napi_key_env = \"UNSET_KEY\"";
    sandbox.write("dudufu.toml", model);
    let report = sandbox.run(&["doctor"]).exits(1).stdout;
    assert!(
        report.lines().any(|line| line.starts_with("FAIL model default") && line.contains("UNSET_KEY")),
        "{report}"
    );
}

#[test]
fn the_published_schema_is_current() {
    let published = std::fs::read(repository("docs/reference/dudufu.schema.json")).unwrap();
    let published: serde_json::Value = serde_json::from_slice(&published).unwrap();
    let current = Sandbox::new().run(&["config-schema"]).exits(0).json();
    assert!(published == current, "run: cargo run -- config-schema > docs/reference/dudufu.schema.json");
}

#[test]
fn completions_know_the_commands() {
    assert!(Sandbox::new().run(&["completions", "fish"]).exits(0).stdout.contains("check-copy"));
}
