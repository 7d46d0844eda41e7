//! The writer's loop: gather, commit as one transaction, answer.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::job::{self, Job, Pace};
use super::{GATHER, Inbox, Tx, Urgency};
use crate::audit::{Batch, Chain};
use crate::queue::Leases;
use crate::sql::{Begin, Location, Sql};
use crate::totals::{self, Tallies};
use crate::{Error, Result, calls, queue, schema, time};

/// How often to look for calls that have expired or lost their process, and to try a store that is down.
const CHORE_INTERVAL: Duration = Duration::from_millis(500);
/// After a database restart, the time that other nodes get to show that they are alive.
const RECONNECT_GRACE: Duration = Duration::from_secs(3);
/// Work that loses a race for a row is rolled back, and sees the winner's row on its next try.
const TRIES: usize = 3;

/// The state of the writer's thread.
pub struct Committer {
    location: Location,
    inbox: Arc<Inbox>,
    sql: Box<dyn Sql>,
    process: i64,
    chain: Chain,
    leases: Leases,
    /// Records taken from the inbox and not yet on disk.
    records: Batch,
    next_chores: Instant,
    sweep_from: Instant,
}

/// Why a transaction did not commit.
enum Fault {
    /// Rolled back because of one job, so the others can be tried again.
    Job(Error),
    /// The store is at fault, and the commit may even have happened.
    Store(Error),
}

impl Committer {
    pub fn open(location: Location, inbox: Arc<Inbox>) -> Result<Self> {
        let mut sql = location.connect()?;
        schema::migrate(&mut *sql)?;
        let process = rand::random_range(1..i64::MAX);
        let chain = Chain::new(sql.enlist(process)?);
        let now = Instant::now();
        let mut committer = Self {
            location,
            inbox,
            sql,
            process,
            chain,
            leases: Leases::default(),
            records: Batch::default(),
            next_chores: now,
            sweep_from: now,
        };
        committer.do_chores();
        Ok(committer)
    }

    pub fn run(mut self) {
        loop {
            let (mut jobs, is_last) = self.gather();
            if !jobs.is_empty() || !self.records.is_empty() {
                jobs.sort_by_key(|job| job.urgency().order);
                self.commit(jobs);
            }
            // Records must not wait on account of a job that failed beside them.
            if !self.records.is_empty() && !self.inbox.is_failing() {
                self.commit(Vec::new());
            }
            if is_last {
                return;
            }
            if Instant::now() >= self.next_chores {
                self.do_chores();
            }
        }
    }

    /// Waits for a job, for records to come due, or for the next chores.
    fn gather(&mut self) -> (Vec<Box<dyn Job>>, bool) {
        let mut waiting = self.inbox.waiting.lock();
        let mut until = self.next_chores;
        while waiting.jobs.is_empty() && !waiting.closed {
            if !self.inbox.is_failing()
                && let Some(since) = waiting.records.since()
            {
                until = until.min(since + GATHER);
            }
            if self
                .inbox
                .arrived
                .wait_until(&mut waiting, until)
                .timed_out()
            {
                break;
            }
        }
        // Work that needs no sync must not cause one for each call by taking the records along.
        let only_unsynced =
            !waiting.jobs.is_empty() && !waiting.jobs.iter().any(|job| job.urgency().synced);
        let are_due = waiting.closed
            || waiting
                .records
                .since()
                .is_some_and(|since| since.elapsed() >= GATHER);
        // Records that failed go first and alone, which leaves the backlog where its size is limited.
        if (are_due || !only_unsynced) && self.records.is_empty() {
            std::mem::swap(&mut self.records, &mut waiting.records);
        }
        let is_last = waiting.closed && (waiting.records.is_empty() || self.inbox.is_failing());
        (std::mem::take(&mut waiting.jobs), is_last)
    }

    fn commit(&mut self, mut jobs: Vec<Box<dyn Job>>) {
        let pace = match self.sql.dialect().is_remote && jobs.len() > 1 {
            true => Pace::Optimistic,
            false => Pace::Careful,
        };
        let mut result = self.transact(&mut jobs, pace);
        if matches!(result, Err(Fault::Job(_))) && pace == Pace::Optimistic {
            result = self.transact(&mut jobs, Pace::Careful);
        }
        if matches!(result, Err(Fault::Job(_))) && jobs.len() > 1 {
            return jobs.into_iter().for_each(|job| self.commit(vec![job]));
        }
        for _ in 1..TRIES {
            if matches!(result, Err(Fault::Job(_))) {
                result = self.transact(&mut jobs, Pace::Careful);
            }
        }
        if let Err(Fault::Store(error)) = &result
            && !self.inbox.failing.swap(true, Ordering::Relaxed)
        {
            tracing::error!(%error, "calls are refused until the ledger can be written");
        }
        let result = result.map_err(|(Fault::Job(error) | Fault::Store(error))| error);
        jobs.into_iter().for_each(|job| job.answer(result.clone()));
    }

    fn transact(
        &mut self,
        jobs: &mut [Box<dyn Job>],
        pace: Pace,
    ) -> std::result::Result<(), Fault> {
        let synced = !self.records.is_empty() || jobs.iter().any(|job| job.urgency().synced);
        self.begin(if synced {
            Begin::Synced
        } else {
            Begin::Unsynced
        })
        .map_err(Fault::Store)?;
        let result = self.work(jobs, pace);
        match result {
            Ok(()) => self.committed(),
            Err(_) => {
                self.sql.roll_back();
                self.records.undo();
            }
        }
        result
    }

    fn work(&mut self, jobs: &mut [Box<dyn Job>], pace: Pace) -> std::result::Result<(), Fault> {
        self.records.mark();
        if self
            .chain
            .last_commit_landed(&mut *self.sql)
            .map_err(Fault::Store)?
        {
            self.records.clear();
        }
        let buckets = jobs.iter().flat_map(|job| job.buckets()).copied();
        let tallies = Tallies::lock(&mut *self.sql, buckets.collect()).map_err(Fault::Job)?;
        let mut tx = Tx {
            sql: &mut *self.sql,
            records: &mut self.records,
            now: time::now(),
            process: self.process,
            leases: &mut self.leases,
            tallies,
            pace,
            has_unknown_calls: None,
        };
        jobs.iter_mut()
            .try_for_each(|job| job.run(&mut tx))
            .map_err(Fault::Job)?;
        tx.sql.catch_up().map_err(Fault::Job)?;
        tx.tallies.store(tx.sql).map_err(Fault::Job)?;
        // While the store is failing, only a real write shows that it has recovered.
        if !self.records.is_empty() || self.inbox.is_failing() {
            self.chain
                .append(&mut *self.sql, &self.records)
                .map_err(Fault::Store)?;
        }
        self.sql.script("COMMIT").map_err(Fault::Store)
    }

    fn committed(&mut self) {
        self.chain.committed();
        self.records.clear();
        let waiting = self.inbox.waiting.lock();
        let oldest = waiting
            .records
            .since()
            .map_or(0, |since| time::now() - time::millis(since.elapsed()));
        self.inbox.oldest.store(oldest, Ordering::Relaxed);
        if self.inbox.failing.swap(false, Ordering::Relaxed) {
            tracing::info!("the ledger can be written again");
        }
    }

    fn begin(&mut self, mode: Begin) -> Result<()> {
        match self.sql.begin(mode) {
            Err(_) if self.sql.is_broken() => {
                let mut sql = self.location.connect()?;
                // A newer dudufu may have upgraded the store while this process was away.
                schema::ensure_readable(schema::version(&mut *sql)?)?;
                self.chain.move_to(sql.enlist(self.process)?);
                self.sql = sql;
                self.sweep_from = Instant::now() + RECONNECT_GRACE;
                self.sql.begin(mode)
            }
            result => result,
        }
    }

    /// Looks before it writes, so that an idle process takes no lock.
    fn do_chores(&mut self) {
        let process = self.process;
        let may_sweep = Instant::now() >= self.sweep_from;
        let overdue = if may_sweep {
            calls::overdue(&mut *self.sql, process)
        } else {
            Ok(Vec::new())
        };
        let leases_wait = self.leases.need_tending(&mut *self.sql, process);
        let is_idle =
            matches!((&overdue, &leases_wait), (Ok(overdue), Ok(false)) if overdue.is_empty());
        if !is_idle || self.inbox.is_failing() {
            let overdue = overdue.unwrap_or_default();
            let buckets = overdue
                .iter()
                .flat_map(|call| totals::buckets(&call.shares));
            let buckets = buckets.flatten().collect();
            let (chores, _answer) = job::new(Urgency::SYNCED, buckets, move |tx| {
                overdue
                    .iter()
                    .try_for_each(|call| calls::give_up(tx, call.clone()).map(drop))?;
                queue::tend(tx)
            });
            self.commit(vec![chores]);
        }
        self.next_chores = Instant::now() + CHORE_INTERVAL;
    }
}
