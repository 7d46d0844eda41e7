use crate::support::Sandbox;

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
fn a_report_is_not_written_under_the_extension_of_another_format() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["runs", "report", "last", "--out", "audit.pdf"]).exits(2).stderr.contains(".html"));
}

#[test]
fn completions_know_the_commands() {
    assert!(Sandbox::new().run(&["completions", "fish"]).exits(0).stdout.contains("check-copy"));
}
