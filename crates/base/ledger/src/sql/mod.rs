//! The seam between the ledger's logic and a database.
//!
//! Statements are written in what SQLite and PostgreSQL have in common, with `?1` parameters.

mod location;
mod postgres;
mod sqlite;
mod value;

use std::ops::ControlFlow;

pub use location::Location;
pub use postgres::PostgresServer;
pub use value::{Cell, Param, Row};

use crate::{Error, Result};

/// Binds values of mixed types as a statement's parameters.
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::Param::from($value)),*] };
}
pub(crate) use params;

/// The kinds of transaction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Begin {
    /// Reads see the store as of one moment.
    Snapshot,
    /// The commit survives the death of this process, but perhaps not a power cut.
    Unsynced,
    /// The commit is on disk when it returns.
    Synced,
    /// Synced, and alone among the transactions that change the schema.
    Schema,
}

/// The few words in which the two databases differ.
pub struct Dialect {
    /// The type of a primary key that counts up and is never reused.
    pub serial: &'static str,
    /// Moves that counter past rows that were inserted with their own ids.
    pub reset_serial: &'static str,
    /// Moves what the journal holds into the database, unless a server sees to that.
    pub checkpoint: &'static str,
    /// Whether each answer costs a round trip to a server.
    pub is_remote: bool,
}

/// Takes the rows of a query one by one, and may break off.
pub type Visit<'a> = &'a mut dyn FnMut(Row) -> Result<ControlFlow<()>>;

/// One connection.
pub trait Sql: Send {
    fn dialect(&self) -> Dialect;
    fn begin(&mut self, mode: Begin) -> Result<()>;
    /// Runs statements that have no parameters.
    fn script(&mut self, statements: &str) -> Result<()>;
    /// Returns the number of rows changed.
    fn execute(&mut self, statement: &str, params: &[Param]) -> Result<u64>;
    /// Runs a statement that must change a row. A remote store sends it later, together with others and before any
    /// that follows it, so its [`Error::Conflict`] may come from a later call.
    fn change_later(&mut self, statement: &str, params: &[Param]) -> Result<()> {
        changed(self.execute(statement, params)?)
    }
    /// Waits for the statements of [`Self::change_later`]. Once one has failed, the transaction can only roll back.
    fn catch_up(&mut self) -> Result<()> {
        Ok(())
    }
    /// Reports no error, since the database may have rolled back by itself, or be gone.
    fn roll_back(&mut self) {
        let _ = self.script("ROLLBACK");
    }
    /// Streams the rows, so that memory does not grow with their number.
    fn each(&mut self, statement: &str, params: &[Param], visit: Visit) -> Result<()>;
    fn is_broken(&self) -> bool;
    /// Waits until no other transaction holds any of these names, and holds them until this one ends.
    fn lock(&mut self, names: &[blake3::Hash]) -> Result<()>;

    /// Marks `process` as alive for as long as this connection is, and returns the number of its node.
    fn enlist(&mut self, process: i64) -> Result<i32>;
    /// Whether some other connection has enlisted `process`.
    fn is_alive(&mut self, process: i64) -> Result<bool>;
    /// Whether any process is enlisted.
    fn is_in_use(&mut self) -> Result<bool>;
}

impl dyn Sql + '_ {
    pub fn all<T>(
        &mut self,
        statement: &str,
        params: &[Param],
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.each(statement, params, &mut |mut row| {
            values.push(read(&mut row)?);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(values)
    }

    pub fn one<T>(
        &mut self,
        statement: &str,
        params: &[Param],
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(statement, params, read)?.pop())
    }

    pub fn count(&mut self, statement: &str, params: &[Param]) -> Result<u64> {
        Ok(self.one(statement, params, Row::take)?.unwrap_or(0))
    }

    pub fn transaction<T>(
        &mut self,
        mode: Begin,
        work: impl FnOnce(&mut dyn Sql) -> Result<T>,
    ) -> Result<T> {
        self.begin(mode)?;
        let result = work(self).and_then(|value| self.script("COMMIT").map(|()| value));
        if result.is_err() {
            self.roll_back();
        }
        result
    }
}

fn changed(rows: u64) -> Result<()> {
    if rows == 0 {
        return Err(Error::Conflict);
    }
    Ok(())
}

/// A `WHERE` clause made of the conditions that have a value.
#[derive(Default)]
pub struct Conditions<'a> {
    clauses: Vec<String>,
    pub params: Vec<Param<'a>>,
}

impl<'a> Conditions<'a> {
    /// `clause` names its value as a bare `?`.
    pub fn with(mut self, clause: &str, value: Option<impl Into<Param<'a>>>) -> Self {
        if let Some(value) = value {
            self.params.push(value.into());
            self.clauses
                .push(clause.replace('?', &format!("?{}", self.params.len())));
        }
        self
    }

    pub fn clause(&self) -> String {
        if self.clauses.is_empty() {
            String::new()
        } else {
            format!("WHERE {}", self.clauses.join(" AND "))
        }
    }
}

/// A `LIMIT` clause, or nothing.
pub fn limit(rows: Option<usize>) -> String {
    rows.map(|rows| format!("LIMIT {}", i64::try_from(rows).unwrap_or(i64::MAX)))
        .unwrap_or_default()
}
