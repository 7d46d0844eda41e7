//! The queue of runs. A lease keeps a run to one process, and passes on when that process dies.

use std::time::Duration;

use crate::sql::{Param, Row, Sql, params};
use crate::writer::{Tx, Urgency};
use crate::{Ledger, Result, time};

/// A lease that is not renewed for this long is free, even if its holder seems alive: it may be frozen or cut off.
const TERM: Duration = Duration::from_secs(60);
const RENEW_WITH: Duration = Duration::from_secs(45);
/// How many free runs a worker tries for in one look at the queue.
const CANDIDATES: usize = 16;

/// Renewed in the background until it is finished, released or dropped.
pub struct Lease {
    pub run: String,
    /// 1 the first time the run is leased.
    pub attempt: u64,
    ledger: Option<Ledger>,
}

impl Ledger {
    pub async fn enqueue(&self, run: &str) -> Result<()> {
        let run = run.to_owned();
        let insert = "INSERT INTO queue VALUES (?1, ?2, 0, NULL, 0)
                      ON CONFLICT (run) DO UPDATE SET queued = coalesce(queue.queued, ?2)";
        self.write(move |tx| tx.sql.execute(insert, params![&run, tx.now]).map(drop)).await
    }

    /// The number of queued runs, those being worked on included.
    pub async fn queued(&self) -> Result<u64> {
        self.read(|sql| sql.count("SELECT count(*) FROM queue WHERE queued IS NOT NULL", &[])).await
    }

    /// Leases the oldest queued run that no live process holds.
    pub async fn lease_next(&self) -> Result<Option<Lease>> {
        let leased = "WHERE queued IS NOT NULL AND holder IS NOT NULL ORDER BY queued, run";
        let free = format!("WHERE queued IS NOT NULL AND holder IS NULL ORDER BY queued, run LIMIT {CANDIDATES}");
        let taken = self.write(move |tx| match take_first(tx, leased, &[])? {
            None => take_first(tx, &free, &[]),
            orphan => Ok(orphan),
        });
        Ok(self.held(taken.await?))
    }

    /// Leases a run whether or not it is queued. `None` if a live process holds it.
    pub async fn lease(&self, run: &str) -> Result<Option<Lease>> {
        let run = run.to_owned();
        let taken = self.write(move |tx| {
            tx.sql.execute("INSERT INTO queue VALUES (?1, NULL, 0, NULL, 0) ON CONFLICT DO NOTHING", params![&run])?;
            take_first(tx, "WHERE run = ?1", params![&run])
        });
        Ok(self.held(taken.await?))
    }

    fn held(&self, taken: Option<(String, u64)>) -> Option<Lease> {
        taken.map(|(run, attempt)| Lease { run, attempt, ledger: Some(self.clone()) })
    }
}

fn take_first(tx: &mut Tx, clause: &str, params: &[Param]) -> Result<Option<(String, u64)>> {
    let read =
        |row: &mut Row| Ok((row.take::<String>()?, row.take::<u64>()?, row.take::<Option<i64>>()?, row.take::<i64>()?));
    for (run, attempt, holder, expires) in
        tx.sql.all(&format!("SELECT run, attempt, holder, expires FROM queue {clause}"), params, read)?
    {
        if let Some(holder) = holder
            && (holder == tx.process || expires > tx.now && tx.sql.is_alive(holder)?)
        {
            continue;
        }
        let take = "UPDATE queue SET attempt = attempt + 1, holder = ?3, expires = ?4 WHERE run = ?1 AND attempt = ?2";
        if tx.sql.execute(take, params![&run, attempt, tx.process, time::after(tx.now, TERM)])? > 0 {
            return Ok(Some((run, attempt + 1)));
        }
    }
    Ok(None)
}

impl Lease {
    /// Takes the run off the queue.
    pub async fn finish(mut self) -> Result<()> {
        self.end(true).await
    }

    /// Leaves the run in the queue, if it was there, for another worker.
    pub async fn release(mut self) -> Result<()> {
        self.end(false).await
    }

    fn end(&mut self, finished: bool) -> impl Future<Output = Result<()>> + use<> {
        let (run, attempt) = (self.run.clone(), self.attempt);
        let ended = self.ledger.take().map(|ledger| {
            ledger.0.writer.submit(Urgency::SYNCED, move |tx| {
                let ours = "run = ?1 AND attempt = ?2 AND holder = ?3";
                let unless_queued = if finished { "" } else { "AND queued IS NULL" };
                tx.sql.execute(
                    &format!("DELETE FROM queue WHERE {ours} {unless_queued}"),
                    params![&run, attempt, tx.process],
                )?;
                tx.sql.execute(
                    &format!("UPDATE queue SET holder = NULL WHERE {ours}"),
                    params![&run, attempt, tx.process],
                )
            })
        });
        async move { futures::future::OptionFuture::from(ended).await.transpose().map(drop) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.ledger.is_some() {
            drop(self.end(false));
        }
    }
}

pub(crate) fn needs_renewal(sql: &mut dyn Sql, process: i64) -> Result<bool> {
    let ageing = "SELECT count(*) FROM queue WHERE holder = ?1 AND expires < ?2";
    Ok(sql.count(ageing, params![process, time::after(time::now(), RENEW_WITH)])? > 0)
}

pub(crate) fn renew(tx: &mut Tx) -> Result<()> {
    tx.sql
        .execute("UPDATE queue SET expires = ?2 WHERE holder = ?1", params![tx.process, time::after(tx.now, TERM)])
        .map(drop)
}
