//! Calls as rows. Every change of status is a compare-and-swap with its audit record in the same transaction.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;

use super::{Call, CallId, Status};
use crate::sql::{Row, Sql, params};
use crate::writer::Tx;
use crate::{Caller, Record, Result, announcements, time, totals};

/// Which of a call's large parts to read. The others are left empty.
#[derive(Clone, Copy)]
pub enum Parts {
    All,
    Hold,
    Result,
}

/// The start of a statement whose rows [`read`] takes.
pub fn select(parts: Parts) -> String {
    let large = match parts {
        Parts::All => "hold, arguments, result, headers",
        Parts::Hold => "hold, CAST(NULL AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS TEXT)",
        Parts::Result => "CAST(NULL AS TEXT), CAST(NULL AS TEXT), result, headers",
    };
    format!(
        "SELECT id, caller, route, subject, client, run, tool, contract, sensitive, status, upstream_status,
             decided_by, created, updated, deadline, quorums, shares, reason, {large} FROM calls"
    )
}

/// Reads one row of [`select`].
pub fn read(row: &mut Row) -> Result<Call> {
    Ok(Call {
        id: row.take::<String>()?.parse()?,
        caller: Caller {
            id: row.take()?,
            route: row.take()?,
            subject: row.take()?,
            client: row.take()?,
            run: row.take()?,
        },
        tool: row.take()?,
        contract: row.take()?,
        sensitive: row.take()?,
        status: row.take::<String>()?.parse()?,
        upstream_status: row.take()?,
        decided_by: row.take()?,
        created: row.take()?,
        updated: row.take()?,
        deadline: row.take()?,
        quorums: row.json()?.unwrap_or_default(),
        shares: row.json()?.unwrap_or_default(),
        reason: row.json()?,
        hold: row.json()?,
        arguments: row.json()?,
        result: row.json()?,
        headers: row.json()?,
    })
}

/// The call with this id, as it is stored.
pub fn find(sql: &mut dyn Sql, id: CallId, parts: Parts) -> Result<Option<Call>> {
    let statement = format!("{} WHERE id = ?1", select(parts));
    sql.one(&statement, params![&id.to_string()], read)
}

/// Stores a new call. Returns false if an open call has the same digest.
pub fn insert(tx: &mut Tx, call: &Call, digest: &blake3::Hash) -> Result<bool> {
    let Caller {
        id: caller,
        route,
        subject,
        client,
        run,
    } = &call.caller;
    let process = tx.process;
    tx.try_change(
        "INSERT INTO calls (id, caller, route, subject, run, tool, contract, sensitive, status, created, updated,
             deadline, process, open_digest, reason, hold, arguments, shares, client, quorums)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19)
         ON CONFLICT DO NOTHING",
        params![
            &call.id.to_string(),
            caller,
            route,
            subject.as_ref(),
            run.as_ref(),
            &call.tool,
            &call.contract,
            call.sensitive,
            call.status.as_str(),
            call.created,
            call.deadline,
            process,
            digest,
            json(call.reason.as_ref())?.as_ref(),
            json(call.hold.as_ref())?.as_ref(),
            call.arguments.as_deref().map(RawValue::get),
            totals::to_text(&call.shares)?.as_ref(),
            client.as_ref(),
            json((!call.quorums.is_empty()).then_some(&call.quorums))?.as_ref(),
        ],
    )
}

/// Stores `call` as it now is, if it still has the status `from`. `by` is the person who moved it.
pub fn advance(tx: &mut Tx, call: &mut Call, from: Status, by: Option<&str>) -> Result<bool> {
    call.updated = time::stamp(tx.now);
    call.decided_by = by.map(str::to_owned).or(call.decided_by.take());
    let erase = call.sensitive && !call.status.is_open();
    let process = tx.process;
    let is_changed = tx.try_change(
        "UPDATE calls SET status = ?3, upstream_status = ?4, decided_by = ?5, updated = ?6, deadline = ?7, process = ?8,
             reason = ?9, result = ?10, headers = ?11, handed_to = NULL,
             open_digest = CASE WHEN ?3 IN ('held', 'running', 'unknown') THEN open_digest END
         WHERE id = ?1 AND status = ?2",
        params![
            &call.id.to_string(),
            from.as_str(),
            call.status.as_str(),
            call.upstream_status,
            call.decided_by.as_ref(),
            call.updated,
            call.deadline,
            process,
            json(call.reason.as_ref())?.as_ref(),
            call.result.as_deref().map(RawValue::get),
            call.headers.as_deref().map(RawValue::get),
        ],
    )?;
    if !is_changed {
        return Ok(false);
    }
    if call.status == Status::Unknown {
        tx.has_unknown_calls = Some(true);
    }
    totals::follow(tx, call, from)?;
    announcements::follow(tx, call, from, by)?;
    if erase {
        tx.sql.execute(
            "UPDATE calls SET arguments = NULL, hold = NULL WHERE id = ?1",
            params![&call.id.to_string()],
        )?;
        call.arguments = None;
        call.hold = None;
    }
    tx.records.push(&Record {
        by: by.map(Cow::from),
        ..record(call)
    });
    Ok(true)
}

/// The audit record of a call's present status.
pub fn record(call: &Call) -> Record<'_> {
    // A reason can quote an argument.
    let shown_reason = if call.sensitive {
        None
    } else {
        call.reason.as_ref()
    };
    Record {
        code: call
            .reason
            .as_ref()
            .map(|reason| reason.code.as_str().into()),
        reason: shown_reason.map(|reason| reason.message.as_str().into()),
        upstream_status: call.upstream_status,
        ..bare_record(call)
    }
}

/// What every audit record of a stored call has.
pub fn bare_record(call: &Call) -> Record<'_> {
    Record {
        quorums: Cow::Borrowed(&call.quorums),
        ..Record::new(call.id, &call.caller, &call.tool, call.status)
    }
}

fn json(value: Option<&impl Serialize>) -> Result<Option<String>> {
    Ok(value.map(serde_json::to_string).transpose()?)
}
