use std::time::Duration;

use dudufu_ledger::{Admission, CallFilter, Intent, Ledger, Outcome, Rate, Reason, Status};
use futures::future::join_all;

use crate::support::{
    MINUTE, Store, approval, approve, claim, eventually, held, history, hold, intent,
};

pub fn note() -> Reason {
    Reason::new("decided", "because")
}

pub fn done() -> Outcome {
    Outcome {
        status: Status::Done,
        result: None,
        headers: None,
        upstream_status: Some(200),
        reason: None,
    }
}

pub async fn three_nodes(store: &Store) -> Vec<Ledger> {
    join_all([store.open(), store.open(), store.open()]).await
}

#[tokio::test]
async fn of_many_approvals_on_many_nodes_one_gets_the_claim() {
    let store = Store::new().await;
    let nodes = three_nodes(&store).await;
    let id = hold(&nodes[0], held(1)).await;
    let approvals = join_all((0..16).map(|n| approve(&nodes[n % 3], id, approval("bob")))).await;
    assert_eq!(approvals.into_iter().flatten().count(), 1);
    assert!(
        nodes[1]
            .deny(id, Some("bob".into()), note())
            .await
            .unwrap()
            .is_none()
    );
    assert_eq!(
        history(&nodes[2], id).await,
        [Status::Held, Status::Running]
    );
}

#[tokio::test]
async fn the_same_write_on_many_nodes_is_one_call_until_it_ends() {
    let store = Store::new().await;
    let nodes = three_nodes(&store).await;
    let mut claims = Vec::new();
    let mut ids = Vec::new();
    for admission in join_all((0..12).map(|n| nodes[n % 3].admit(intent(1)))).await {
        match admission.unwrap() {
            Admission::Claimed(claim) => claims.push(claim),
            Admission::Repeated(call) => ids.push(call.id),
            _ => panic!("refused"),
        }
    }
    assert_eq!(claims.len(), 1);
    assert_eq!(ids, [claims[0].call().id; 11]);
    nodes[0].finish(&claims[0], &done()).await.unwrap();
    claim(&nodes[1], intent(1)).await;
}

#[tokio::test]
async fn twins_in_a_burst_of_writes_cost_the_others_nothing() {
    let store = Store::new().await;
    let ledger = store.open().await;
    let admissions = join_all((0..60).map(|n| ledger.admit(intent(n % 50)))).await;
    let claimed = |admission: Result<_, _>| match admission.unwrap() {
        Admission::Claimed(claim) => Some(claim),
        _ => None,
    };
    let claims: Vec<_> = admissions.into_iter().filter_map(claimed).collect();
    assert_eq!(claims.len(), 50);
    // Each is finished twice, so half of these changes find no running call.
    let outcome = done();
    let twice = claims.iter().chain(&claims);
    let finished = join_all(twice.map(|claim| ledger.finish(claim, &outcome))).await;
    assert!(finished.iter().all(Result::is_ok));
    for claim in claims {
        let history = history(&ledger, claim.call().id).await;
        let ends = history.iter().filter(|&&status| status == Status::Done);
        assert_eq!(ends.count(), 1);
    }
}

#[tokio::test]
async fn an_idempotency_key_outlives_its_call_and_fits_no_other() {
    let store = Store::new().await;
    let first = store.open().await;
    let second = store.open().await;
    let keyed = |key: &[u8], amount| Intent {
        idempotency_key: Some(blake3::hash(key)),
        ..intent(amount)
    };
    let claim = claim(&first, keyed(b"a", 1)).await;
    // A second key that meets the call while it is open is bound to it too.
    assert!(matches!(
        second.admit(keyed(b"b", 1)).await.unwrap(),
        Admission::Repeated(_)
    ));
    first.finish(&claim, &done()).await.unwrap();
    for key in [b"a", b"b"] {
        let again = second.admit(keyed(key, 1)).await.unwrap();
        assert!(
            matches!(again, Admission::Repeated(call) if call.id == claim.call().id && call.status == Status::Done)
        );
        assert!(matches!(
            second.admit(keyed(key, 2)).await.unwrap(),
            Admission::KeyReused
        ));
    }
}

#[tokio::test]
async fn a_dead_process_leaves_unknown_and_a_live_one_is_left_alone() {
    let store = Store::new().await;
    let dying = store.open().await;
    let living = store.open().await;
    let lost = claim(&dying, intent(1)).await.call().id;
    let kept = claim(&living, intent(2)).await.call().id;
    drop(dying);
    let starting = store.open().await;
    eventually(async || starting.call(lost).await.unwrap().unwrap().status == Status::Unknown)
        .await;
    assert_eq!(
        starting.call(kept).await.unwrap().unwrap().status,
        Status::Running
    );

    assert!(
        matches!(starting.admit(intent(1)).await.unwrap(), Admission::Repeated(call) if call.id == lost)
    );
    assert!(
        starting
            .settle(kept, true, "bob".into(), note())
            .await
            .unwrap()
            .is_none()
    );
    starting
        .settle(lost, false, "bob".into(), note())
        .await
        .unwrap()
        .unwrap();
    assert_eq!(
        history(&starting, lost).await,
        [
            Status::Running,
            Status::Unknown,
            Status::Unknown,
            Status::Failed
        ]
    );
    claim(&starting, intent(1)).await;
}

#[tokio::test]
async fn a_call_given_up_as_lost_is_put_right_by_its_sender() {
    let store = Store::new().await;
    let ledger = store.open().await;
    let claim = claim(
        &ledger,
        Intent {
            time_limit: Duration::ZERO,
            ..intent(1)
        },
    )
    .await;
    let id = claim.call().id;
    eventually(async || ledger.call(id).await.unwrap().unwrap().status == Status::Unknown).await;
    ledger.finish(&claim, &done()).await.unwrap();
    ledger.finish(&claim, &done()).await.unwrap();
    assert_eq!(
        history(&ledger, id).await,
        [Status::Running, Status::Unknown, Status::Done]
    );
}

#[tokio::test]
async fn an_expired_call_cannot_be_approved_and_may_be_asked_again() {
    let store = Store::new().await;
    let ledger = store.open().await;
    let id = hold(
        &ledger,
        Intent {
            expiry: Duration::ZERO,
            ..held(1)
        },
    )
    .await;
    assert!(approve(&ledger, id, approval("bob")).await.is_none());
    assert_eq!(
        ledger.call(id).await.unwrap().unwrap().status,
        Status::Expired
    );
    let again = hold(&ledger, held(1)).await;
    let listed = ledger
        .calls(CallFilter {
            status: Some(Status::Held),
            ..Default::default()
        })
        .await
        .unwrap();
    assert_eq!(
        listed.iter().map(|call| call.id).collect::<Vec<_>>(),
        [again]
    );
    assert_eq!(history(&ledger, id).await, [Status::Held, Status::Expired]);
}

#[tokio::test]
async fn a_caller_may_have_only_so_many_calls_held() {
    let store = Store::new().await;
    let ledger = store.open().await;
    let limited = |amount| Intent {
        max_held: 2,
        ..held(amount)
    };
    let first = hold(&ledger, limited(1)).await;
    hold(&ledger, limited(2)).await;
    assert!(matches!(
        ledger.admit(limited(3)).await.unwrap(),
        Admission::TooManyHeld
    ));
    assert!(matches!(
        ledger.admit(limited(1)).await.unwrap(),
        Admission::Repeated(_)
    ));
    ledger
        .deny(first, Some("bob".into()), note())
        .await
        .unwrap()
        .unwrap();
    hold(&ledger, limited(3)).await;
}

#[tokio::test]
async fn a_limit_of_a_hundred_admits_a_hundred_across_three_nodes() {
    let store = Store::new().await;
    let nodes = three_nodes(&store).await;
    let rate = |n: usize| Rate {
        bucket: blake3::hash(&(n % 2).to_le_bytes()),
        count: 100,
        window: MINUTE,
    };
    let waits = join_all((0..600).map(|n| nodes[n % 3].spend(rate(n)))).await;
    assert_eq!(
        waits
            .into_iter()
            .filter(|wait| wait.as_ref().unwrap().is_none())
            .count(),
        200
    );
}

#[tokio::test]
async fn an_idempotent_call_is_not_retried_on_an_expired_approval_or_other_terms() {
    let store = Store::new().await;
    let ledger = store.open().await;
    let id = hold(&ledger, held(1)).await;
    let approved = approve(&ledger, id, approval("bob")).await.unwrap();
    ledger
        .finish(&approved, &Outcome::without_result(Status::Unknown, note()))
        .await
        .unwrap();
    let again = || Intent {
        repeatable: true,
        ..held(1)
    };
    for uncovered in [
        Intent {
            expiry: Duration::ZERO,
            ..again()
        },
        Intent {
            contract: "other".into(),
            ..again()
        },
    ] {
        assert!(matches!(
            ledger.admit(uncovered).await.unwrap(),
            Admission::Repeated(_)
        ));
    }
    assert_eq!(claim(&ledger, again()).await.call().id, id);
}

#[tokio::test]
async fn a_call_that_is_handed_over_is_claimed_once_more_and_no_more() {
    let store = Store::new().await;
    let nodes = three_nodes(&store).await;
    let id = hold(&nodes[0], held(1)).await;
    let maker = nodes[0].own_process().await.unwrap();
    assert_eq!(nodes[0].maker_of(id).await.unwrap(), None);
    assert_eq!(nodes[1].maker_of(id).await.unwrap(), Some(maker));

    let claim = approve(&nodes[1], id, approval("bob")).await.unwrap();
    assert!(nodes[0].take_over(id, MINUTE).await.unwrap().is_none());
    nodes[1].hand_over(claim, maker).await.unwrap();
    assert_eq!(nodes[0].handed_to(maker).await.unwrap(), [id]);

    let tries = join_all((0..12).map(|n| nodes[n % 3].take_over(id, MINUTE))).await;
    let claims: Vec<_> = tries.into_iter().filter_map(Result::unwrap).collect();
    assert_eq!(claims.len(), 1);
    assert_eq!(claims[0].call().decided_by.as_deref(), Some("bob"));
    assert!(nodes[0].handed_to(maker).await.unwrap().is_empty());
}
