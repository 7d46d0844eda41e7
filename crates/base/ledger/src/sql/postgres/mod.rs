//! PostgreSQL, driven from the calling thread so that it fits the same blocking seam as SQLite.

mod server;
mod tls;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use bytes::BytesMut;
use dudufu_text::Hinted;
use futures::TryStreamExt;
use futures::future::try_join_all;
use tokio::runtime::Runtime;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::{DbError, Severity, SqlState};
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, NoTls, Statement};

pub use self::server::PostgresServer;
use super::{Begin, Cell, Dialect, Param, Row, Sql, Visit, changed, params};
use crate::{Error, Result};

/// A server that says nothing for this long is taken to be gone.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
/// Advisory locks with this first key are ours: 0 guards the schema, and each node holds its number.
const LOCK_CLASS: i32 = 0x6475_6475;
/// Advisory locks with this first key stand for names.
const NAME_LOCK_CLASS: i32 = LOCK_CLASS + 1;
/// What each connection sets, whatever the server's own defaults are.
///
/// With these keepalives the server drops a vanished node's connection, and with it its locks, in about half a
/// minute. A write's intent must be on disk before it is sent, so `synchronous_commit` is never off; any other value
/// is kept, and set here so that a reload of the server cannot turn it off.
const SETTINGS: &str =
    "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET client_min_messages = warning;
    SELECT set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false)";

/// One connection to the primary.
pub struct Postgres {
    client: Client,
    statements: HashMap<String, Statement>,
    /// The statements of `change_later` that have not been sent.
    unsent: Vec<(Statement, Vec<Cell>)>,
    /// How those that were sent in this transaction went.
    sent: Result<()>,
    driver: Driver,
}

/// Makes the connection's task run while a caller waits on it.
struct Driver {
    runtime: Option<Runtime>,
}

impl Driver {
    fn wait<T>(
        &mut self,
        timeout: Duration,
        work: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>,
    ) -> Result<T> {
        let answer = self.runtime.as_ref().and_then(|runtime| {
            runtime
                .block_on(async { tokio::time::timeout(timeout, work).await })
                .ok()
        });
        let Some(answer) = answer else {
            self.stop();
            return Err(Error::Unavailable("PostgreSQL does not answer".into()));
        };
        answer.map_err(|error| {
            if error.as_db_error().is_none_or(ends_the_connection) {
                self.stop();
            }
            // The detail of a server's error can quote the row.
            error.as_db_error().map_or_else(
                || Error::unavailable(&error),
                |error| Error::Unavailable(error.message().into()),
            )
        })
    }

    fn stop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// The client learns only later that a fatal error has closed the connection. A server that takes no writes is left
/// too, since the same address may lead to the primary next time.
fn ends_the_connection(error: &DbError) -> bool {
    matches!(
        error.parsed_severity(),
        Some(Severity::Fatal | Severity::Panic)
    ) || *error.code() == SqlState::READ_ONLY_SQL_TRANSACTION
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Postgres {
    pub fn connect(server: &PostgresServer) -> Result<Self> {
        let config = &server.config;
        let tls = match config.get_ssl_mode() {
            SslMode::Disable => None,
            _ => Some(tls::connector(server)?),
        };
        let mut driver = Driver {
            runtime: Some(
                tokio::runtime::Builder::new_current_thread()
                    .enable_all()
                    .build()?,
            ),
        };
        let client = driver.wait(server.time_to_connect(), async {
            let (client, _task) = match tls {
                Some(tls) => config
                    .connect(tls)
                    .await
                    .map(|(client, link)| (client, tokio::spawn(link)))?,
                None => config
                    .connect(NoTls)
                    .await
                    .map(|(client, link)| (client, tokio::spawn(link)))?,
            };
            client.batch_execute(SETTINGS).await.map(|()| client)
        })?;
        Ok(Self {
            client,
            statements: HashMap::new(),
            unsent: Vec::new(),
            sent: Ok(()),
            driver,
        })
    }

    /// One character that the database cannot hold would stop the audit log, and with it every call.
    pub fn check_encoding(mut self) -> Result<Self> {
        let sql: &mut dyn Sql = &mut self;
        let question = "SELECT current_setting('server_encoding')";
        match sql.one(question, &[], Row::take::<String>)?.as_deref() {
            // SQL_ASCII keeps bytes as they come.
            None | Some("UTF8" | "SQL_ASCII") => Ok(self),
            Some(encoding) => Err(Hinted::new(format!(
                "the PostgreSQL database has the encoding {encoding}, which cannot hold all text"
            ))
            .hint(
                "make one with `createdb --encoding UTF8 --locale C --template template0 NEW`, and move any \
                 records with `pg_dump OLD | psql NEW`, or with `dudufu store backup` and `dudufu store restore`",
            )
            .into()),
        }
    }

    fn prepare(&mut self, text: &str) -> Result<Statement> {
        if let Some(statement) = self.statements.get(text) {
            return Ok(statement.clone());
        }
        let statement = self
            .driver
            .wait(REPLY_TIMEOUT, self.client.prepare(&text.replace('?', "$")))?;
        self.statements.insert(text.to_owned(), statement.clone());
        Ok(statement)
    }

    fn ask(&mut self, question: &str, params: &[Param]) -> Result<bool> {
        let sql: &mut dyn Sql = self;
        Ok(sql.one(question, params, Row::take)?.unwrap_or(false))
    }
}

impl Sql for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect {
            serial: "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
            reset_serial: "SELECT setval(pg_get_serial_sequence('audit', 'id'), max(id)) FROM audit",
            checkpoint: "",
            is_remote: true,
        }
    }

    fn begin(&mut self, mode: Begin) -> Result<()> {
        match mode {
            Begin::Snapshot => self.script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"),
            Begin::Unsynced => self
                .script("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off"),
            Begin::Synced => self.script("BEGIN ISOLATION LEVEL READ COMMITTED"),
            Begin::Schema => self.script(&format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({LOCK_CLASS}, 0)"
            )),
        }
    }

    fn script(&mut self, statements: &str) -> Result<()> {
        self.catch_up()?;
        self.driver
            .wait(REPLY_TIMEOUT, self.client.batch_execute(statements))
    }

    fn execute(&mut self, statement: &str, params: &[Param]) -> Result<u64> {
        self.catch_up()?;
        let statement = self.prepare(statement)?;
        self.driver
            .wait(REPLY_TIMEOUT, self.client.execute_raw(&statement, params))
    }

    fn change_later(&mut self, statement: &str, params: &[Param]) -> Result<()> {
        let statement = self.prepare(statement)?;
        let cells = params.iter().map(Cell::from).collect();
        self.unsent.push((statement, cells));
        Ok(())
    }

    /// The client sends requests in the order in which they are first polled, and waits for no answer between them.
    fn catch_up(&mut self) -> Result<()> {
        let unsent = std::mem::take(&mut self.unsent);
        if unsent.is_empty() || self.sent.is_err() {
            return self.sent.clone();
        }
        let answers = try_join_all(unsent.iter().map(|(statement, cells)| {
            let params = cells.iter().map(Param::from);
            self.client.execute_raw(statement, params)
        }));
        let counts = self.driver.wait(REPLY_TIMEOUT, answers);
        self.sent = counts.and_then(|counts| counts.into_iter().try_for_each(changed));
        self.sent.clone()
    }

    fn roll_back(&mut self) {
        self.unsent.clear();
        self.sent = Ok(());
        let _ = self.script("ROLLBACK");
    }

    fn each(&mut self, statement: &str, params: &[Param], visit: Visit) -> Result<()> {
        self.catch_up()?;
        let statement = self.prepare(statement)?;
        let mut rows = Box::pin(
            self.driver
                .wait(REPLY_TIMEOUT, self.client.query_raw(&statement, params))?,
        );
        while let Some(row) = self.driver.wait(REPLY_TIMEOUT, rows.try_next())? {
            let cells = (0..row.len())
                .map(|column| cell(&row, column))
                .collect::<std::result::Result<_, _>>();
            if visit(Row::new(cells.map_err(Error::damaged)?))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn is_broken(&self) -> bool {
        self.driver.runtime.is_none() || self.client.is_closed()
    }

    /// Names share 256 locks, since the server has room for only so many. Every node takes them in rising order.
    fn lock(&mut self, names: &[blake3::Hash]) -> Result<()> {
        let first_bytes = names.iter().filter_map(|name| name.as_bytes().first());
        let take = |lock| format!("SELECT pg_advisory_xact_lock({NAME_LOCK_CLASS}, {lock});");
        let statements: String = BTreeSet::from_iter(first_bytes)
            .into_iter()
            .map(take)
            .collect();
        self.script(&statements)
    }

    fn enlist(&mut self, process: i64) -> Result<i32> {
        self.execute("SELECT pg_advisory_lock(?1)", params![process])?;
        // The lowest free number, so that a restarted node continues a chain and does not start another.
        let take = format!(
            "SELECT pg_try_advisory_lock({LOCK_CLASS}, CAST(CAST(?1 AS BIGINT) AS INTEGER))"
        );
        let mut node = 1;
        while !self.ask(&take, params![i64::from(node)])? {
            node += 1;
        }
        Ok(node)
    }

    fn is_alive(&mut self, process: i64) -> Result<bool> {
        self.ask(
            "SELECT NOT pg_try_advisory_xact_lock_shared(?1)",
            params![process],
        )
    }

    fn is_in_use(&mut self) -> Result<bool> {
        let any_node = format!(
            "SELECT EXISTS (SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
                 WHERE datname = current_database() AND locktype = 'advisory' AND objsubid = 2
                 AND classid = {LOCK_CLASS} AND objid <> 0)"
        );
        self.ask(&any_node, &[])
    }
}

fn cell(
    row: &tokio_postgres::Row,
    column: usize,
) -> std::result::Result<Cell, tokio_postgres::Error> {
    let value = match row.columns().get(column).map(tokio_postgres::Column::type_) {
        Some(&Type::INT8) => row.try_get::<_, Option<i64>>(column)?.map(Cell::Int),
        Some(&Type::BOOL) => row
            .try_get::<_, Option<bool>>(column)?
            .map(|flag| Cell::Int(flag.into())),
        Some(&Type::BYTEA) => row.try_get::<_, Option<Vec<u8>>>(column)?.map(Cell::Bytes),
        _ => row.try_get::<_, Option<String>>(column)?.map(Cell::Text),
    };
    Ok(value.unwrap_or(Cell::Null))
}

impl ToSql for Param<'_> {
    fn to_sql(
        &self,
        kind: &Type,
        out: &mut BytesMut,
    ) -> std::result::Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Int(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}
