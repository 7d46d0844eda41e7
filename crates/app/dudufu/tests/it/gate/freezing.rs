//! `freeze` and `unfreeze`, with nodes that are running. The tests of tokens are in the server's crate.

use serde_json::{Value, json};

use super::site::{Node, Site, payment, send};
use crate::support::finish;

impl Site {
    /// The HTTP status of a small payment, and the code of its reason.
    async fn try_to_pay(&self, node: &Node, invoice: u64) -> (u16, Value) {
        let call = self.call(&node.url, "pay", &payment(invoice, "answer", 5));
        let (status, reply) = send(call).await.unwrap();
        (status, reply["reason"]["code"].clone())
    }

    async fn hold_payment(&self, node: &Node, invoice: u64) -> String {
        let call = self.call(&node.url, "pay", &payment(invoice, "answer", 500));
        let (status, reply) = send(call).await.unwrap();
        assert_eq!(status, 202, "{reply}");
        reply["id"].as_str().unwrap().to_owned()
    }

    fn order(&self, command: &str, target: &[&str]) -> String {
        let words = [&[command], target].concat();
        self.sandbox.run(&words).exits(0).stderr
    }
}

#[tokio::test]
async fn a_freeze_stops_new_and_held_calls_on_every_node_until_it_is_lifted() {
    let site = Site::new().await;
    let nodes = [site.serve(), site.serve()];
    let targets: [&[&str]; 3] = [&["--subject", "ADA"], &["--tool", "pay"], &["--all"]];
    for (invoice, target) in (0..).step_by(10).zip(targets) {
        let held = site.hold_payment(&nodes[0], invoice).await;
        assert_eq!(site.try_to_pay(&nodes[1], invoice + 1).await.0, 200);
        let paid = site.paid().await;

        site.order("freeze", target);
        for node in &nodes {
            let refused = site.try_to_pay(node, invoice + 2).await;
            assert_eq!(refused, (403, json!("frozen")), "{target:?}");
            let (status, reply) = send(site.approve(&node.url, &held)).await.unwrap();
            assert_eq!(status, 403, "{reply}");
            assert!(reply.to_string().contains("frozen"), "{reply}");
        }
        let approve = ["approvals", "approve", &held, "--key", &site.approver];
        site.sandbox.run(&approve).exits(1);
        assert_eq!(site.paid().await, paid);

        site.order("unfreeze", target);
        let approved = send(site.approve(&nodes[1].url, &held)).await.unwrap();
        assert_eq!(approved.1["status"], "done");
        assert_eq!(site.try_to_pay(&nodes[0], invoice + 2).await.0, 200);
    }
}

#[tokio::test]
async fn a_freeze_stops_nothing_else_and_a_strange_name_is_refused() {
    let site = Site::new().await;
    let node = site.serve();
    for target in [["--subject", "bob"], ["--client", "ada"], ["--tool", "pa"]] {
        let words = [&["freeze"], &target[..]].concat();
        let refused = site.sandbox.run(&words).exits(2).stderr;
        assert!(refused.contains("nothing was frozen"), "{refused}");
        site.order("freeze", &[&target[..], &["--unseen"]].concat());
    }
    assert_eq!(site.try_to_pay(&node, 1).await.0, 200);
    assert_eq!(site.order("freeze", &["--tool", "pay"]), "");
    let balance = send(site.call(&node.url, "balance", &json!({}))).await;
    assert_eq!(balance.unwrap().0, 200);
    let unknown = send(site.call(&node.url, "pa", &json!({}))).await;
    assert_eq!(unknown.unwrap().0, 404);

    assert!(site.order("unfreeze", &["--all"]).contains("`pay`"));
    assert_eq!(site.try_to_pay(&node, 2).await.0, 403);
    let metrics = site.client.get(format!("{}/metrics", node.url));
    let page = metrics.bearer_auth(&site.approver).send().await.unwrap();
    assert!(page.text().await.unwrap().contains("dudufu_freezes 4"));
}

#[tokio::test]
async fn a_frozen_approver_decides_nothing_and_an_earlier_vote_stops_counting() {
    let site = Site::new().await;
    site.rule("two", "hold = 'args.amount > 100'\nquorum = 2");
    let node = site.serve();
    let held = site.hold_payment(&node, 1).await;
    assert_eq!(send(site.approve(&node.url, &held)).await.unwrap().0, 202);

    site.order("freeze", &["--subject", "grace"]);
    assert_eq!(send(site.approve(&node.url, &held)).await.unwrap().0, 403);
    let status = site.client.get(format!("{}/v1/calls/{held}", node.url));
    assert_eq!(
        send(status.bearer_auth(&site.approver)).await.unwrap().0,
        403
    );
    let deny = ["approvals", "deny", &held, "--key", &site.approver];
    assert!(site.sandbox.run(&deny).exits(2).stderr.contains("frozen"));

    let create = ["keys", "create", "--approver", "--subject", "linus"];
    let linus = site.sandbox.run(&create).exits(0).stdout;
    let approve = ["approvals", "approve", &held, "--key", linus.trim()];
    site.sandbox.run(&approve).exits(3);
    assert!(site.paid().await.is_empty());
}

#[tokio::test]
async fn freezing_and_thawing_are_audited_and_an_agents_shell_cannot_thaw() {
    let site = Site::new().await;
    let in_agent_shell = |words: &[&str]| {
        let mut command = site.sandbox.command(words);
        command.env("CLAUDECODE", "1");
        command.env_remove("DUDUFU_APPROVER_KEY");
        finish(command, "")
    };
    for _ in 0..2 {
        in_agent_shell(&["freeze", "--subject", "Ada", "--reason", "Stolen"]).exits(0);
    }
    in_agent_shell(&["unfreeze", "--subject", "ada"]).exits(2);
    let listed = site.sandbox.run(&["freeze", "--list", "--json"]).json();
    let [freeze] = &listed["freezes"].as_array().unwrap()[..] else {
        panic!("{listed}");
    };
    assert_eq!(
        [&freeze["kind"], &freeze["name"], &freeze["reason"]],
        ["subject", "ada", "Stolen"]
    );
    site.order("unfreeze", &["--subject", "ada"]);

    let log = site.whole_log();
    let actions = Vec::from_iter(log.iter().skip(2).map(|record| &record["action"]));
    assert_eq!(actions, ["freeze.set", "access.request", "freeze.lift"]);
    assert_eq!(log[2]["target"], "the subject `ada`");
    assert_eq!(log[2]["reason"], "Stolen");

    for words in [
        &["freeze"][..],
        &["freeze", "--all", "--list"],
        &["unfreeze"],
    ] {
        site.sandbox.run(words).exits(2);
    }
}

#[tokio::test]
async fn a_name_needs_no_call_to_be_known_and_a_slip_is_told_what_was_meant() {
    let site = Site::new().await;
    site.person("Linus@example.com", "finance");
    assert_eq!(
        site.order("freeze", &["--subject", "linus@example.com"]),
        ""
    );
    for (target, meant) in [
        (["freeze", "--subject", "linus"], "`linus@example.com`?"),
        (["freeze", "--subject", "grcae"], "`grace`?"),
        (["freeze", "--tool", "balanse"], "`balance`?"),
    ] {
        let refused = site.sandbox.run(&target).exits(2).stderr;
        assert!(refused.contains(meant), "{refused}");
    }
    site.order("freeze", &["--tool", "balance"]);
}
