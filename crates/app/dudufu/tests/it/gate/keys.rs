//! Keys with groups, claims and a request, from the command line and from an issuer.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::site::{Site, payment, send};
use crate::support::finish;

impl Site {
    /// The secret of a new key.
    pub fn key(&self, flags: &[&str]) -> String {
        let created = self.sandbox.run(&[&["keys", "create"], flags].concat());
        created.exits(0).stdout.trim().to_owned()
    }

    fn newest_key(&self) -> Value {
        let listed = self
            .sandbox
            .run(&["keys", "list", "--json"])
            .exits(0)
            .json();
        listed["keys"].as_array().unwrap().last().unwrap().clone()
    }
}

fn lifetime(key: &Value) -> SignedDuration {
    let time = |name: &str| key[name].as_str().unwrap().parse::<Timestamp>().unwrap();
    time("expires").duration_since(time("created"))
}

#[tokio::test]
async fn a_key_with_a_request_is_short_lived_and_goes_when_the_store_is_pruned() {
    let site = Site::new().await;
    let vouched = ["--route", "clerk", "--group", "eu", "--claim", "a=b=c"];
    site.key(&[&vouched[..], &["--request", "- pay GB29NWBK6016"]].concat());
    let key = site.newest_key();
    assert_eq!(lifetime(&key), SignedDuration::from_hours(1));
    assert_eq!(key["groups"], json!(["eu"]));
    assert_eq!(key["claims"], json!({"a": "b=c"}));
    assert!(!format!("{key} {:?}", site.whole_log()).contains("NWBK"));

    site.key(&["--route", "clerk", "--request", "x", "--expires", "1ms"]);
    let prune = ["store", "prune", "--before", "1ms", "--yes"];
    let is_pruned = (0..100).any(|_| {
        site.sandbox.run(&prune).exits(0);
        site.newest_key() == key
    });
    assert!(is_pruned);
}

#[tokio::test]
async fn an_agents_shell_cannot_vouch_for_anything() {
    let site = Site::new().await;
    for flag in ["--group=finance", "--claim=a=b", "--request=x", "--issuer"] {
        let mut command = site
            .sandbox
            .command(&["keys", "create", "--route=clerk", flag]);
        command.env("AI_AGENT", "1");
        assert!(
            finish(command, "")
                .exits(2)
                .stderr
                .contains("only a person")
        );
    }
    for flags in [
        ["--claim=a", "--group=b"],
        ["--claim=a=1", "--claim=a=2"],
        ["--group=", "--group=b"],
    ] {
        let create = [&["keys", "create", "--route=clerk"], &flags[..]].concat();
        site.sandbox.run(&create).exits(2);
    }
}

#[tokio::test]
async fn only_an_issuer_creates_keys_over_rest_and_it_does_nothing_else() {
    let site = Site::new().await;
    let issuer = site.key(&["--route", "clerk", "--issuer"]);
    let issuer_id = site.newest_key()["id"].as_str().unwrap().to_owned();
    let node = site.serve();
    let post = |path: &str, key: &str, body: &Value| {
        let request = site.client.post(format!("{}{path}", node.url));
        send(request.bearer_auth(key).json(body))
    };

    let order =
        json!({"request": "Pay 7", "subject": "ada", "claims": {"limit": 0.10}, "expires_in": 600});
    let (status, issued) = post("/v1/keys", &issuer, &order).await.unwrap();
    assert_eq!(status, 201);
    let listed = site.newest_key();
    assert_eq!(lifetime(&listed), SignedDuration::from_mins(10));
    assert_eq!(listed["claims"], order["claims"]);
    let agent = issued["key"].as_str().unwrap();
    let pay = "/v1/routes/clerk/calls/pay";
    assert_eq!(
        post(pay, agent, &payment(1, "answer", 5)).await.unwrap().0,
        200
    );

    for other in [agent, &site.agent, &site.approver] {
        assert_eq!(post("/v1/keys", other, &order).await.unwrap().0, 403);
    }
    let approve = format!("/v1/approvals/{}/approve", uuid::Uuid::nil());
    for path in [pay, &approve] {
        assert_eq!(post(path, &issuer, &json!({})).await.unwrap().0, 403);
    }
    for wrong in [
        json!({}),
        json!({"request": "x", "route": "admin"}),
        json!({"request": "x", "expires_in": 86_401}),
        json!({"request": "x", "subject": "a\nb"}),
        json!({"request": "x".repeat(70_000)}),
    ] {
        assert_eq!(post("/v1/keys", &issuer, &wrong).await.unwrap().0, 400);
    }

    // Whoever stole an issuer's key must not keep the keys that they made with it.
    site.sandbox.run(&["keys", "revoke", &issuer_id]).exits(0);
    let second = payment(2, "answer", 5);
    assert_eq!(post(pay, agent, &second).await.unwrap().0, 401);
    assert_eq!(post(pay, &site.agent, &second).await.unwrap().0, 200);
}
