use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use dudufu_gateway::{Provider, Setup};
use dudufu_server::Settings;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use reqwest::Method;
use serde_json::{Value, json};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::{Harness, send, setup};

struct Signer {
    kid: &'static str,
    algorithm: Algorithm,
    key: EncodingKey,
}

impl Signer {
    fn new(kid: &'static str) -> Self {
        let pair =
            EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new())
                .unwrap();
        Self {
            kid,
            algorithm: Algorithm::ES256,
            key: EncodingKey::from_ec_der(pair.as_ref()),
        }
    }

    /// An agent's token for the route `support`, but for `changes`, where null removes a claim.
    fn token(&self, issuer: &MockServer, changes: Value) -> String {
        let expires = get_current_timestamp() + 600;
        let mut claims = json!({"iss": issuer.uri(), "aud": "agents", "sub": "ada", "exp": expires, "route": "support"});
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        let mut header = Header::new(self.algorithm);
        header.kid = Some(self.kid.into());
        jsonwebtoken::encode(&header, &claims, &self.key).unwrap()
    }
}

async fn publish(issuer: &MockServer, signers: &[&Signer]) {
    let jwk = |signer: &&Signer| {
        let mut jwk = Jwk::from_encoding_key(&signer.key, signer.algorithm).unwrap();
        jwk.common.key_id = Some(signer.kid.into());
        jwk
    };
    issuer.reset().await;
    for (at, document) in [
        (
            "/.well-known/openid-configuration",
            json!({"jwks_uri": issuer.uri() + "/keys"}),
        ),
        (
            "/keys",
            json!({"keys": signers.iter().map(jwk).collect::<Vec<_>>()}),
        ),
    ] {
        Mock::given(path(at))
            .respond_with(ResponseTemplate::new(200).set_body_json(document))
            .mount(issuer)
            .await;
    }
}

fn provider(issuer: String) -> Provider {
    Provider {
        issuer,
        jwks_url: None,
        audiences: vec!["agents".into()],
        approver_audience: Some("approvers".into()),
        subject_claim: "sub".into(),
        route_claim: "route".into(),
        groups_claim: None,
        routes: [].into(),
        scopes: None,
    }
}

async fn trusting(adjust: impl FnOnce(&mut Provider)) -> (Harness, MockServer, Signer) {
    let issuer = MockServer::start().await;
    let signer = Signer::new("first");
    publish(&issuer, &[&signer]).await;
    let mut provider = provider(issuer.uri());
    adjust(&mut provider);
    let harness = Harness::start().await;
    trust(&harness, provider);
    (harness, issuer, signer)
}

/// Reloads the server with this provider.
fn trust(harness: &Harness, provider: Provider) {
    let mut setup = setup(&harness.upstream, &["order.read", "refund.*"]);
    setup.trust(provider).unwrap();
    harness.server.reload(setup, Settings::default());
}

async fn refund(harness: &Harness, token: &str, amount: u32) -> (u16, Value) {
    let body = json!({"amount": amount}).to_string();
    send(harness.post("/v1/routes/support/calls/create_refund", token, body)).await
}

#[tokio::test]
async fn two_clients_of_one_person_are_told_apart_and_frozen_apart() {
    use dudufu_ledger::FreezeTarget;
    let (harness, issuer, signer) = trusting(|_| ()).await;
    let editor = signer.token(&issuer, json!({"client_id": "editor"}));
    let chat = signer.token(&issuer, json!({"azp": "chat"}));
    let grace = signer.token(&issuer, json!({"aud": "approvers", "sub": "grace"}));
    let (_, held) = refund(&harness, &editor, 500).await;
    let path = format!("/v1/approvals/{}/approve", held["id"].as_str().unwrap());
    let approve = async || send(harness.post(&path, &grace, "")).await.0;
    let freeze =
        async |target: FreezeTarget| harness.ledger.freeze(&target, "test", None).await.unwrap();

    freeze(FreezeTarget::Client("editor".into())).await;
    assert_eq!(refund(&harness, &editor, 5).await.0, 403);
    assert_eq!(approve().await, 403);
    assert_eq!(refund(&harness, &chat, 5).await.0, 200);
    freeze(FreezeTarget::subject("Ada")).await;
    assert_eq!(refund(&harness, &chat, 6).await.0, 403);
    assert_eq!(harness.received().await.len(), 1);

    let list = async || send(harness.get("/v1/approvals", &grace)).await.0;
    assert_eq!(list().await, 200);
    freeze(FreezeTarget::subject("grace")).await;
    assert_eq!(list().await, 403);

    let mut records = harness.records().await;
    records.retain(|record| record.action.is_none());
    records.sort_by_key(|record| record.time);
    let clients = Vec::from_iter(records.iter().filter_map(|record| record.client.as_deref()));
    assert_eq!(clients, ["editor", "editor", "chat", "chat", "chat"]);
}

#[tokio::test]
async fn the_freeze_after_a_restore_stops_every_token() {
    use dudufu_ledger::FreezeTarget::Tokens;
    let (harness, issuer, signer) = trusting(|_| ()).await;
    let ada = signer.token(&issuer, json!({}));
    let grace = signer.token(&issuer, json!({"aud": "approvers", "sub": "grace"}));
    let list = async || send(harness.get("/v1/approvals", &grace)).await.0;
    harness.ledger.freeze(&Tokens, "test", None).await.unwrap();
    assert_eq!(refund(&harness, &ada, 5).await.0, 403);
    assert_eq!(list().await, 403);
    harness.ledger.thaw(&Tokens, "test", None).await.unwrap();
    assert_eq!(refund(&harness, &ada, 5).await.0, 200);
    assert_eq!(list().await, 200);
}

async fn lists(harness: &Harness, route: &str, token: &str) -> u16 {
    send(harness.get(&format!("/v1/routes/{route}/tools"), token))
        .await
        .0
}

#[tokio::test]
async fn only_a_current_token_of_our_issuer_and_audience_counts() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    let secret = Signer {
        kid: "shared",
        algorithm: Algorithm::HS256,
        key: EncodingKey::from_secret(&[7; 32]).unwrap(),
    };
    publish(&issuer, &[&signer, &secret]).await;
    assert_eq!(
        lists(&harness, "support", &signer.token(&issuer, json!({}))).await,
        200
    );
    assert_eq!(lists(&harness, "support", &harness.key).await, 200);

    let now = get_current_timestamp();
    for change in [
        json!({"exp": now - 30}),
        json!({"exp": null}),
        json!({"nbf": now + 300}),
        json!({"iss": "https://example.org"}),
        json!({"iss": null}),
        json!({"aud": "another-api"}),
        json!({"aud": []}),
        json!({"aud": null}),
        json!({"sub": ""}),
    ] {
        assert_eq!(
            lists(&harness, "support", &signer.token(&issuer, change.clone())).await,
            401,
            "{change}"
        );
    }
    assert_eq!(
        lists(
            &harness,
            "support",
            &Signer::new("first").token(&issuer, json!({}))
        )
        .await,
        401
    );
    assert_eq!(
        lists(&harness, "support", &secret.token(&issuer, json!({}))).await,
        401
    );
    for route in [json!("all"), json!(null), json!("not support")] {
        assert_eq!(
            lists(
                &harness,
                "support",
                &signer.token(&issuer, json!({"route": route}))
            )
            .await,
            403
        );
    }
    assert_eq!(
        lists(
            &harness,
            "ads.apply",
            &signer.token(&issuer, json!({"route": "ads.apply"}))
        )
        .await,
        403
    );
}

#[tokio::test]
async fn a_token_gives_groups_and_claims_and_its_scopes_are_no_groups() {
    let claims = json!({"groups": ["finance"], "scope": "support admin", "realm": {"roles": ["ops"]}, "tenant": 7});
    for (route_claim, groups_claim, expected) in [
        ("route", None, "finance support"),
        ("scope", None, "finance"),
        ("route", Some("realm.roles"), "ops"),
    ] {
        let (harness, issuer, signer) = trusting(|provider| {
            provider.route_claim = route_claim.into();
            provider.groups_claim = groups_claim.map(Into::into);
        })
        .await;
        let token = signer.token(&issuer, claims.clone());
        let who = harness.gateway.authenticate(&token, None).await.unwrap();
        assert_eq!(who.identity().groups.join(" "), expected);
        assert_eq!(who.identity().claims["tenant"], 7);
        assert_eq!(who.route(), "support");
    }
}

#[tokio::test]
async fn a_rotated_key_is_fetched_and_a_withdrawn_one_forgotten() {
    let (harness, issuer, old) = trusting(|_| ()).await;
    let old_token = old.token(&issuer, json!({}));
    let new = Signer::new("second");
    assert_eq!(lists(&harness, "support", &old_token).await, 200);

    publish(&issuer, &[&new]).await;
    let new_token = new.token(&issuer, json!({}));
    let statuses =
        futures::future::join_all((0..8).map(|_| lists(&harness, "support", &new_token))).await;
    assert_eq!(statuses, [200; 8]);
    assert_eq!(
        issuer.received_requests().await.unwrap().len(),
        2,
        "one discovery and one fetch for them all"
    );
    assert_eq!(lists(&harness, "support", &old_token).await, 401);
}

#[tokio::test]
async fn approving_takes_the_approvers_audience_and_no_other_with_it() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    let token = |audience: Value| signer.token(&issuer, json!({"aud": audience, "sub": "grace"}));
    let agent = signer.token(&issuer, json!({}));
    let (_, held) = send(harness.post(
        "/v1/routes/support/calls/create_refund",
        &agent,
        r#"{"amount":500}"#,
    ))
    .await;
    let id = held["id"].as_str().unwrap();
    let approve =
        |token: String| send(harness.post(&format!("/v1/approvals/{id}/approve"), &token, ""));

    assert_eq!(approve(token(json!("agents"))).await.0, 403);
    assert_eq!(approve(token(json!(["approvers", "agents"]))).await.0, 403);
    assert_eq!(
        lists(&harness, "support", &token(json!("approvers"))).await,
        403
    );
    assert_eq!(approve(token(json!("approvers"))).await.1["status"], "done");

    let renewed = signer.token(&issuer, json!({"jti": "2", "route": ["all", "support"]}));
    assert_eq!(
        send(harness.get(&format!("/v1/calls/{id}"), &renewed))
            .await
            .1["status"],
        "done"
    );
}

#[tokio::test]
async fn a_client_is_led_to_the_provider_and_to_the_scope_of_its_route() {
    let (harness, issuer, signer) = trusting(|provider| {
        provider.route_claim = "scope".into();
        provider.routes = [("shop:support".into(), "support".into())].into();
    })
    .await;
    let refused = harness
        .request(Method::POST, "/mcp/support")
        .send()
        .await
        .unwrap();
    let challenge = refused.headers()["www-authenticate"].to_str().unwrap();
    let url = challenge
        .split_once("resource_metadata=")
        .unwrap()
        .1
        .trim_matches('"');
    let (_, metadata) = send(harness.request(Method::GET, url)).await;
    assert_eq!(
        metadata["resource"],
        format!("http://{}/mcp/support", harness.address)
    );
    assert_eq!(metadata["authorization_servers"], json!([issuer.uri()]));
    assert_eq!(metadata["scopes_supported"], json!(["shop:support"]));

    let token = signer.token(&issuer, json!({"scope": "openid all shop:support"}));
    assert_eq!(
        (
            lists(&harness, "support", &token).await,
            lists(&harness, "all", &token).await
        ),
        (200, 403)
    );
}

#[tokio::test]
async fn without_the_providers_keys_no_token_counts() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    issuer.reset().await;
    assert_eq!(
        lists(&harness, "support", &signer.token(&issuer, json!({}))).await,
        503
    );
}

#[tokio::test]
async fn known_keys_outlast_a_reload_while_the_provider_is_down() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    assert_eq!(
        lists(&harness, "support", &signer.token(&issuer, json!({}))).await,
        200
    );
    issuer.reset().await;
    trust(&harness, provider(issuer.uri()));
    assert_eq!(
        lists(
            &harness,
            "support",
            &signer.token(&issuer, json!({"sub": "eve"}))
        )
        .await,
        200
    );
}

#[test]
fn unsafe_settings_are_errors() {
    let secure = || provider("https://login.example.com".into());
    assert!(Setup::default().trust(secure()).is_ok());
    for unsafe_one in [
        provider("http://login.example.com".into()),
        Provider {
            approver_audience: Some("agents".into()),
            ..secure()
        },
        Provider {
            audiences: vec![String::new()],
            ..secure()
        },
    ] {
        assert!(Setup::default().trust(unsafe_one).is_err());
    }
}

#[tokio::test]
async fn a_token_for_one_routes_address_opens_no_other_route() {
    let address = |route: &str| format!("https://gate.example.com/mcp/{route}");
    let (harness, issuer, signer) =
        trusting(|provider| provider.audiences = vec![address("support"), address("all")]).await;
    let claims = json!({"aud": address("support"), "route": ["support", "all"]});
    let token = signer.token(&issuer, claims);
    assert_eq!(lists(&harness, "support", &token).await, 200);
    assert_eq!(lists(&harness, "all", &token).await, 403);
}

#[tokio::test]
async fn an_address_that_the_provider_has_not_verified_names_nobody() {
    let (harness, issuer, signer) =
        trusting(|provider| provider.subject_claim = "email".into()).await;
    for (mut claims, expected) in [
        (json!({"email_verified": true}), 200),
        (json!({"email_verified": "true"}), 200),
        (json!({}), 200),
        (json!({"tid": "t", "oid": "o", "xms_edov": true}), 200),
        (json!({"tid": "t", "oid": "o", "xms_edov": "1"}), 200),
        (json!({"tid": "t", "oid": "o", "xms_edov": "0"}), 401),
        (json!({"email_verified": false}), 401),
        (json!({"email_verified": "false"}), 401),
        (json!({"email_verified": false, "aud": "approvers"}), 401),
        (json!({"tid": "t", "oid": "o"}), 401),
    ] {
        claims["email"] = "ada@example.com".into();
        let token = signer.token(&issuer, claims.clone());
        assert_eq!(
            lists(&harness, "support", &token).await,
            expected,
            "{claims}"
        );
    }
}

#[tokio::test]
async fn a_machines_token_acts_for_nobody_and_never_approves() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    for mut claims in [
        json!({"sub": "batch", "client_id": "batch"}),
        json!({"sub": "batch", "cid": "batch"}),
        json!({"sub": "batch@clients", "azp": "batch"}),
        json!({"gty": "client-credentials"}),
        json!({"idtyp": "app"}),
        json!({"sub": "o", "oid": "o", "tid": "t"}),
        json!({"preferred_username": "service-account-batch"}),
        json!({"azp": "batch", "clientHost": "192.0.2.1", "clientAddress": "192.0.2.1"}),
        json!({"sub": "nightly", "ver": 1, "cid": "batch", "scp": ["refund"]}),
    ] {
        let token = signer.token(&issuer, claims.clone());
        assert_eq!(lists(&harness, "support", &token).await, 200, "{claims}");
        let (_, reply) = refund(&harness, &token, 5).await;
        assert_eq!(reply["reason"]["code"], "subject_required", "{claims}");

        claims["aud"] = "approvers".into();
        let listing = harness.get("/v1/approvals", &signer.token(&issuer, claims));
        assert_eq!(send(listing).await.0, 403);
    }
    for claims in [
        json!({"client_id": "chat", "azp": "chat"}),
        json!({"sub": "ada", "ver": 1, "cid": "chat", "uid": "00u1", "scp": ["refund"]}),
    ] {
        let persons = signer.token(&issuer, claims);
        assert_eq!(refund(&harness, &persons, 5).await.1["status"], "done");
    }
}

#[tokio::test]
async fn a_token_reads_only_the_calls_of_its_own_routes() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    let token = |route| signer.token(&issuer, json!({"route": route}));
    let (_, write) = refund(&harness, &token("support"), 5).await;
    let read = harness.post(
        "/v1/routes/support/calls/get_order",
        &token("support"),
        r#"{"id":1}"#,
    );
    for call in [write, send(read).await.1] {
        let path = format!("/v1/calls/{}", call["id"].as_str().unwrap());
        assert_eq!(send(harness.get(&path, &token("support"))).await.0, 200);
        assert_eq!(send(harness.get(&path, &token("all"))).await.0, 404);
    }
}

#[tokio::test]
async fn a_held_call_does_not_run_once_its_callers_group_has_lost_the_route() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    let granting = |groups: &[&str]| Provider {
        route_claim: "groups".into(),
        routes: groups
            .iter()
            .map(|group| (group.to_string(), "support".into()))
            .collect(),
        ..provider(issuer.uri())
    };
    trust(&harness, granting(&["interns", "staff"]));
    let mut paths = Vec::new();
    for group in ["interns", "staff"] {
        let token = signer.token(&issuer, json!({"sub": group, "groups": [group]}));
        let (_, held) = refund(&harness, &token, 500).await;
        paths.push(format!(
            "/v1/approvals/{}/approve",
            held["id"].as_str().unwrap()
        ));
    }

    trust(&harness, granting(&["staff"]));
    let approver = harness.approver_key().await;
    let (_, interns) = send(harness.post(&paths[0], &approver, "")).await;
    assert_eq!(interns["reason"]["code"], "changed");
    assert!(harness.received().await.is_empty());
    let (_, staffs) = send(harness.post(&paths[1], &approver, "")).await;
    assert_eq!(staffs["status"], "done");
}

#[tokio::test]
async fn every_valid_credential_that_gets_a_403_is_in_the_audit_log() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    let routeless = signer.token(&issuer, json!({"route": null}));
    let agent = signer.token(&issuer, json!({}));
    let approver = signer.token(&issuer, json!({"aud": "approvers"}));
    let call = "/v1/routes/support/calls/get_order";
    for request in [
        harness.post(call, &routeless, "{}"),
        harness.post(call, &approver, "{}"),
        harness.post("/mcp/support", &routeless, "{}"),
        harness.post("/mcp/all", &agent, "{}"),
        harness.get("/v1/routes/all/tools", &agent),
        harness.get("/v1/approvals", &agent),
        harness.post("/v1/approvals/1/approve", &agent, ""),
        harness.get("/metrics", &agent),
    ] {
        let before = harness.audit_records().await;
        assert_eq!(send(request).await.0, 403);
        let records = harness.records().await;
        assert_eq!(records.len(), before + 1);
        assert_eq!(
            (&*records[0].caller, records[0].status.as_str()),
            ("jwt:ada", "refused")
        );
    }
}

#[tokio::test]
async fn repeating_a_call_from_another_route_sends_nothing_and_shows_nothing() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    let refund_on = async |route: &str| {
        let token = signer.token(&issuer, json!({"route": route}));
        let path = format!("/v1/routes/{route}/calls/create_refund");
        let request = harness.post(&path, &token, r#"{"amount":5}"#);
        send(request.header("idempotency-key", "once")).await
    };
    assert_eq!(refund_on("support").await.1["status"], "done");
    let (status, repeated) = refund_on("all").await;
    assert_eq!((status, &repeated["result"]), (403, &Value::Null));
    assert_eq!(harness.received().await.len(), 1);
}

#[tokio::test]
async fn an_access_token_of_cognito_is_for_its_app_client() {
    let (harness, issuer, signer) = trusting(|_| ()).await;
    for (audience, client, token_use, expected) in [
        (None, "agents", Some("access"), 200),
        (None, "another-app", Some("access"), 401),
        (None, "agents", Some("id"), 401),
        (None, "agents", None, 401),
        (Some("another-api"), "agents", Some("access"), 401),
    ] {
        let claims = json!({"aud": audience, "client_id": client, "token_use": token_use});
        let token = signer.token(&issuer, claims.clone());
        assert_eq!(
            lists(&harness, "support", &token).await,
            expected,
            "{claims}"
        );
    }
}

#[test]
fn clients_are_told_the_scopes_that_their_provider_needs() {
    let at_entra = "https://gate.example.com/mcp/{route}/support";
    for (route_claim, scopes, expected) in [
        ("groups", None, "openid"),
        ("groups", Some(vec![]), ""),
        ("groups", Some(vec!["openid", "groups"]), "openid groups"),
        ("scope", None, "support"),
        (
            "scope",
            Some(vec!["offline_access"]),
            "offline_access support",
        ),
        (
            "scp",
            Some(vec![at_entra]),
            "https://gate.example.com/mcp/support/support",
        ),
    ] {
        let provider = Provider {
            route_claim: route_claim.into(),
            scopes: scopes.map(|scopes| scopes.into_iter().map(Into::into).collect()),
            ..provider(String::new())
        };
        assert_eq!(provider.scopes("support").join(" "), expected);
    }
}

#[tokio::test]
async fn a_client_is_sent_back_for_a_scope_only_where_that_can_help() {
    for (route_claim, can_help) in [("scope", true), ("groups", false)] {
        let (harness, issuer, signer) =
            trusting(|provider| provider.route_claim = route_claim.into()).await;
        let token = signer.token(&issuer, json!({route_claim: "reports"}));
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_order"}});
        for request in [
            harness.get("/v1/routes/support/tools", &token),
            harness.post("/v1/routes/support/calls/get_order", &token, "{}"),
            harness.post("/mcp/support", &token, "{}"),
            harness.post("/mcp/support", &token, call.to_string()),
        ] {
            let response = request.send().await.unwrap();
            assert_eq!(response.status(), 403);
            let challenge = response.headers().get("www-authenticate");
            assert_eq!(challenge.is_some(), can_help);
            if let Some(challenge) = challenge {
                let challenge = challenge.to_str().unwrap();
                assert!(
                    challenge.contains(r#"error="insufficient_scope""#),
                    "{challenge}"
                );
                assert!(challenge.contains(r#"scope="support""#), "{challenge}");
            }
        }
    }
}
