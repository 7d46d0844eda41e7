//! A piece of work inside a shared transaction.

use blake3::Hash;
use tokio::sync::oneshot;

use crate::Result;
use crate::audit::Batch;
use crate::queue::Leases;
use crate::sql::{Param, Sql};
use crate::totals::Tallies;

/// What work is given to write with.
pub struct Tx<'a> {
    pub sql: &'a mut dyn Sql,
    /// Audit records that commit together with the work.
    pub records: &'a mut Batch,
    pub now: i64,
    /// This process, as other processes know it.
    pub process: i64,
    pub leases: &'a mut Leases,
    pub tallies: Tallies,
    pub pace: Pace,
    /// Whether any call's outcome is unknown, once that has been looked up.
    pub has_unknown_calls: Option<bool>,
}

/// Whether work waits to hear that a change was made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Careful,
    /// It goes on as if each change were made, which saves a round trip. If one was not, all is rolled back.
    Optimistic,
}

impl Tx<'_> {
    /// Runs a statement that changes a row unless it loses a race, and says whether it did.
    pub fn try_change(&mut self, statement: &str, params: &[Param]) -> Result<bool> {
        match self.pace {
            Pace::Careful => Ok(self.sql.execute(statement, params)? > 0),
            Pace::Optimistic => self.sql.change_later(statement, params).map(|()| true),
        }
    }
}

/// How a piece of work is to be committed.
#[derive(Clone, Copy)]
pub struct Urgency {
    /// Whether the answer must wait for the disk.
    pub synced: bool,
    /// Work is done in this order, so that nodes which want the same rows lock them in the same order.
    pub order: [u8; 32],
}

impl Urgency {
    pub const SYNCED: Self = Self {
        synced: true,
        order: [0; 32],
    };
    pub const UNSYNCED: Self = Self {
        synced: false,
        order: [0; 32],
    };

    /// Orders the work by the row that it will lock.
    pub fn locking(self, row: &Hash) -> Self {
        Self {
            order: *row.as_bytes(),
            ..self
        }
    }
}

/// Work that waits for the writer, with the way back to whoever asked.
pub trait Job: Send {
    fn urgency(&self) -> Urgency;
    /// The totals that the work expects to change.
    fn buckets(&self) -> &[Hash];
    fn run(&mut self, tx: &mut Tx) -> Result<()>;
    /// Answers with the value of the last run, if its transaction committed.
    fn answer(self: Box<Self>, committed: Result<()>);
}

struct Work<T, F> {
    urgency: Urgency,
    buckets: Vec<Hash>,
    work: F,
    value: Option<T>,
    sender: oneshot::Sender<Result<T>>,
}

pub fn new<T: Send + 'static>(
    urgency: Urgency,
    buckets: Vec<Hash>,
    work: impl Fn(&mut Tx) -> Result<T> + Send + 'static,
) -> (Box<dyn Job>, oneshot::Receiver<Result<T>>) {
    let (sender, receiver) = oneshot::channel();
    (
        Box::new(Work {
            urgency,
            buckets,
            work,
            value: None,
            sender,
        }),
        receiver,
    )
}

impl<T: Send, F: Fn(&mut Tx) -> Result<T> + Send> Job for Work<T, F> {
    fn urgency(&self) -> Urgency {
        self.urgency
    }

    fn buckets(&self) -> &[Hash] {
        &self.buckets
    }

    fn run(&mut self, tx: &mut Tx) -> Result<()> {
        self.value = Some((self.work)(tx)?);
        Ok(())
    }

    fn answer(self: Box<Self>, committed: Result<()>) {
        let Self { value, sender, .. } = *self;
        if let Some(answer) = committed.map(|()| value).transpose() {
            // Whoever asked may have left; the work stands.
            let _ = sender.send(answer);
        }
    }
}
