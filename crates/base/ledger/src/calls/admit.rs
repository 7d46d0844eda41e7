//! Storing the intent of a call, unless it repeats an earlier one or exceeds a limit.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bigdecimal::BigDecimal;
use blake3::Hash;
use serde_json::value::RawValue;

use super::rows::Parts;
use super::{Call, CallId, Claim, Hold, Reason, Status, give_up, rows};
use crate::sql::{Row, params};
use crate::totals::{self, Counting};
use crate::writer::{Tx, Urgency};
use crate::{
    Announcing, Basis, Caller, Error, Ledger, Rate, Record, Result, announcements, rate, time,
};

/// How many of the latest unknown calls are searched for another key's, so that an outage does not slow every write.
const MAX_UNKNOWN_SEARCHED: usize = 200;

type DigestFor = Box<dyn Fn(&Caller) -> Hash + Send + Sync>;

/// A call that has been validated and decided, and not yet sent.
pub struct Intent {
    pub id: CallId,
    pub caller: Arc<Caller>,
    pub tool: String,
    pub arguments: Box<RawValue>,
    /// Equal for calls with the same caller, tool and arguments.
    pub digest: Hash,
    /// Gives the digest that another caller would have for this call. With it, the unknown calls of other keys with the
    /// same route and subject count as this caller's, so that replacing a key sends nothing twice.
    pub digest_for: Option<DigestFor>,
    pub idempotency_key: Option<Hash>,
    pub contract: String,
    pub sensitive: bool,
    /// What the audit log shows of a call that is sensitive only for the secrets among its arguments.
    pub masked_arguments: Option<Box<RawValue>>,
    pub announcing: Announcing,
    /// Whether an earlier try with an unknown outcome may be sent again.
    pub repeatable: bool,
    pub rate: Option<Rate>,
    pub judging: Judging,
    /// How many calls one caller may have held.
    pub max_held: u64,
    /// How long the call may stay held.
    pub expiry: Duration,
    /// How long it may run before it is taken to be lost.
    pub time_limit: Duration,
}

/// How the decision on a call is reached.
pub enum Judging {
    Settled(Box<Judgement>),
    /// It depends on the totals of the call's shares.
    Counted(Counting<Judgement>),
}

/// The decision on a call that is not refused.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// Why it waits for a person, if it does.
    pub hold: Option<Hold>,
    pub basis: Basis,
}

/// What the ledger made of an intent.
pub enum Admission {
    /// The intent is on disk, and the call is this process's to send.
    Claimed(Claim),
    Held(Call),
    /// An earlier call answers for this one.
    Repeated(Call),
    /// The idempotency key belongs to another tool or other arguments.
    KeyReused,
    RateLimited {
        retry_after: Duration,
    },
    TooManyHeld,
    /// The judge refused the call at these totals.
    OverTotal(Vec<BigDecimal>),
}

impl Ledger {
    /// Records every admission but the refusals, which the caller words.
    pub async fn admit(&self, intent: Intent) -> Result<Admission> {
        let contested = intent
            .rate
            .as_ref()
            .map_or(&intent.digest, |rate| &rate.bucket);
        let urgency = Urgency::SYNCED.locking(contested);
        let buckets = intent.shares().iter().map(|share| share.bucket).collect();
        self.0
            .writer
            .submit_counted(urgency, buckets, move |tx| admit(tx, &intent))
            .await
    }
}

impl Intent {
    fn shares(&self) -> &[totals::Share] {
        match &self.judging {
            Judging::Settled(_) => &[],
            Judging::Counted(counting) => &counting.shares,
        }
    }
}

/// Two nodes that race here collide on a unique index, and the loser's next try finds the winner's call.
fn admit(tx: &mut Tx, intent: &Intent) -> Result<Admission> {
    if let Some(key) = &intent.idempotency_key {
        let statement = "SELECT digest, call_id FROM idempotency_keys WHERE hash = ?1";
        if let Some((digest, id)) = tx.sql.one(statement, params![key], |row| {
            Ok((row.take::<Hash>()?, row.take::<String>()?))
        })? {
            return match rows::find(tx.sql, id.parse()?, Parts::All)? {
                Some(call) if digest == intent.digest => repeat(tx, intent, call),
                _ => Ok(Admission::KeyReused),
            };
        }
    }
    if let Some(call) = unknown_twin_of_another_key(tx, intent)? {
        return repeat(tx, intent, call);
    }
    let standing = totals::standing(tx, intent.shares())?;
    let judged;
    let judgement = match &intent.judging {
        Judging::Settled(judgement) => Some(&**judgement),
        Judging::Counted(counting) => {
            judged = (counting.judge)(&standing);
            judged.as_ref()
        }
    };
    // With no limit to count against, storing the call is the quickest way to learn that it has no twin.
    let (id, admission) = if let Some(judgement) = judgement
        && judgement.hold.is_none()
        && intent.rate.is_none()
        && let Some(admission) = store(tx, intent, judgement)?
    {
        (intent.id, admission)
    } else if let Some(call) = open_twin(tx, intent)? {
        (call.id, repeat(tx, intent, call)?)
    } else {
        let Some(judgement) = judgement else {
            return Ok(Admission::OverTotal(standing));
        };
        if let Some(refusal) = exceeded(tx, intent, judgement.hold.is_some())? {
            return Ok(refusal);
        }
        let admission = store(tx, intent, judgement)?;
        (intent.id, admission.ok_or(Error::Conflict)?)
    };
    if let Some(key) = &intent.idempotency_key {
        let statement = "INSERT INTO idempotency_keys VALUES (?1, ?2, ?3, ?4)";
        tx.sql.execute(
            statement,
            params![key, &intent.digest, &id.to_string(), tx.now],
        )?;
    }
    Ok(admission)
}

fn open_twin(tx: &mut Tx, intent: &Intent) -> Result<Option<Call>> {
    let statement = "SELECT id FROM calls WHERE open_digest = ?1";
    let Some(id) = tx.sql.one(statement, params![&intent.digest], |row| {
        row.take::<String>()?.parse()
    })?
    else {
        return Ok(None);
    };
    match rows::find(tx.sql, id, Parts::All)? {
        Some(call) if call.has_expired(tx.now) => give_up(tx, call).map(|_| None),
        twin => Ok(twin),
    }
}

fn unknown_twin_of_another_key(tx: &mut Tx, intent: &Intent) -> Result<Option<Call>> {
    static STATEMENT: LazyLock<String> = LazyLock::new(|| {
        format!(
            "SELECT id, caller, open_digest FROM (
                 SELECT id, caller, route, tool, open_digest FROM calls WHERE open_digest IS NOT NULL AND status = 'unknown'
                 ORDER BY deadline DESC LIMIT {MAX_UNKNOWN_SEARCHED}
             ) AS latest WHERE tool = ?1 AND route = ?2 AND caller <> ?3"
        )
    });
    let Some(digest_for) = &intent.digest_for else {
        return Ok(None);
    };
    if !has_unknown_calls(tx)? {
        return Ok(None);
    }
    let own = &*intent.caller;
    let read = |row: &mut Row| {
        Ok((
            row.take::<String>()?,
            row.take::<String>()?,
            row.take::<Hash>()?,
        ))
    };
    let unknown = tx
        .sql
        .all(&STATEMENT, params![&intent.tool, &own.route, &own.id], read)?;
    for (call, id, digest) in unknown {
        if digest_for(&Caller { id, ..own.clone() }) == digest {
            return rows::find(tx.sql, call.parse()?, Parts::All);
        }
    }
    Ok(None)
}

/// One look serves the whole transaction, since all its calls were made before it began.
fn has_unknown_calls(tx: &mut Tx) -> Result<bool> {
    if let Some(answer) = tx.has_unknown_calls {
        return Ok(answer);
    }
    let any = "SELECT id FROM calls WHERE open_digest IS NOT NULL AND status = 'unknown' LIMIT 1";
    let found = tx.sql.one(any, &[], Row::take::<String>)?;
    Ok(*tx.has_unknown_calls.insert(found.is_some()))
}

fn repeat(tx: &mut Tx, intent: &Intent, call: Call) -> Result<Admission> {
    // An approval covers a second try no longer than it would have covered the first.
    let is_covered =
        call.hold.is_none() || tx.now < time::after(call.created.as_millisecond(), intent.expiry);
    if call.status == Status::Unknown
        && intent.repeatable
        && call.contract == intent.contract
        && is_covered
    {
        if let Some(refusal) = over_rate(tx, intent)? {
            return Ok(refusal);
        }
        let reason = Reason::new(
            "retried",
            "The tool is idempotent, so the call was sent again.",
        );
        if let Some(claim) = Claim::take(tx, call.clone(), intent.time_limit, Some(reason), None)? {
            return Ok(Admission::Claimed(claim));
        }
    }
    tx.records.push(&Record {
        code: Some(Record::REPEATED.into()),
        // A person's agents share their calls, so this may not be the one that made it.
        client: intent.caller.client.as_deref().map(Into::into),
        ..rows::bare_record(&call)
    });
    Ok(Admission::Repeated(call))
}

fn exceeded(tx: &mut Tx, intent: &Intent, is_held: bool) -> Result<Option<Admission>> {
    if is_held {
        let held = tx.sql.count(
            "SELECT count(*) FROM calls WHERE open_digest IS NOT NULL AND status = 'held' AND deadline > ?1 AND caller = ?2",
            params![tx.now, &intent.caller.id],
        )?;
        if held >= intent.max_held {
            return Ok(Some(Admission::TooManyHeld));
        }
    }
    over_rate(tx, intent)
}

fn over_rate(tx: &mut Tx, intent: &Intent) -> Result<Option<Admission>> {
    let Some(rate) = &intent.rate else {
        return Ok(None);
    };
    Ok(rate::spend(tx, rate)?.map(|retry_after| Admission::RateLimited { retry_after }))
}

/// `None` if a twin is open.
fn store(tx: &mut Tx, intent: &Intent, judgement: &Judgement) -> Result<Option<Admission>> {
    let is_held = judgement.hold.is_some();
    let mut call = Call {
        id: intent.id,
        caller: Caller::clone(&intent.caller),
        tool: intent.tool.clone(),
        status: if is_held {
            Status::Held
        } else {
            Status::Running
        },
        arguments: Some(intent.arguments.clone()),
        hold: judgement.hold.clone(),
        result: None,
        headers: None,
        upstream_status: None,
        reason: judgement
            .hold
            .as_ref()
            .map(|hold| Reason::new("approval_required", &hold.rule)),
        decided_by: None,
        created: time::stamp(tx.now),
        updated: time::stamp(tx.now),
        deadline: time::stamp(time::after(
            tx.now,
            if is_held {
                intent.expiry
            } else {
                intent.time_limit
            },
        )),
        sensitive: intent.sensitive,
        contract: intent.contract.clone(),
        quorums: judgement
            .hold
            .as_ref()
            .map_or_else(Vec::new, |hold| hold.quorums.clone()),
        shares: Vec::new(),
    };
    for share in intent.shares() {
        let counted = totals::count(tx, share, &call)?;
        call.shares.push(counted);
    }
    if !rows::insert(tx, &call, &intent.digest)? {
        totals::give_back(tx, &call.shares)?;
        return Ok(None);
    }
    announcements::begin(tx, &call, intent)?;
    let mut record = rows::record(&call);
    record.set_basis(&judgement.basis);
    if !call.sensitive {
        record.set_arguments(&intent.arguments);
    } else if let Some(masked) = &intent.masked_arguments {
        record.set_arguments(masked);
    }
    tx.records.push(&record);
    Ok(Some(if is_held {
        Admission::Held(call)
    } else {
        Admission::Claimed(Claim(call))
    }))
}
