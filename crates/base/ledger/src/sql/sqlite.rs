//! SQLite in write-ahead mode, shared by the processes of one machine.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, ToSql, params_from_iter};

use super::{Begin, Cell, Dialect, Param, Row, Sql, Visit};
use crate::{Error, Result};

/// How long to wait for another process's write, in tries of a millisecond.
const BUSY_TRIES: i32 = 5000;
/// A lock file older than this is not one that a starting process is about to lock.
const STALE_LOCK_AGE: Duration = Duration::from_secs(60);

const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = FAST;
    PRAGMA cache_size = -256;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 33554432;";

/// One connection to a ledger's file.
pub struct Sqlite {
    connection: Connection,
    path: PathBuf,
    synced: bool,
    /// Holds one locked file for each live process. The system frees a lock when its process dies.
    locks: PathBuf,
    own_lock: Option<(File, PathBuf)>,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            private_folder(path.parent().unwrap_or(Path::new("")))?;
            private_file(path).or_else(|error| {
                if error.kind() == ErrorKind::AlreadyExists {
                    Ok(())
                } else {
                    Err(error)
                }
            })?;
        }
        let path = path.canonicalize()?;
        let mut locks = path.clone().into_os_string();
        locks.push("-live");

        let mut connection = Connection::open(&path)?;
        connection.busy_handler(Some(wait_a_moment))?;
        connection.set_prepared_statement_cache_capacity(64);
        // Changing the journal mode of a new file does not consult the busy handler.
        let mut tries = 0..;
        while let Err(error) = connection.execute_batch(SETTINGS) {
            if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy)
                || !tries.next().is_some_and(wait_a_moment)
            {
                return Err(error.into());
            }
        }
        Ok(Self {
            connection,
            path,
            synced: true,
            locks: locks.into(),
            own_lock: None,
        })
    }
}

impl Sql for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect {
            serial: "INTEGER PRIMARY KEY AUTOINCREMENT",
            reset_serial: "",
            checkpoint: "PRAGMA wal_checkpoint",
            is_remote: false,
        }
    }

    fn begin(&mut self, mode: Begin) -> Result<()> {
        if mode == Begin::Snapshot {
            return self.script("BEGIN");
        }
        // SQLite would go on writing to a file that nobody can open.
        if self
            .own_lock
            .as_ref()
            .is_some_and(|(_, lock)| !lock.exists() || !self.path.exists())
        {
            return Err(Error::Unavailable(
                "its files were moved or deleted, so this process must be restarted".into(),
            ));
        }
        let synced = mode != Begin::Unsynced;
        if synced != self.synced {
            self.script(if synced {
                "PRAGMA synchronous = FULL"
            } else {
                "PRAGMA synchronous = NORMAL"
            })?;
            self.synced = synced;
        }
        self.execute("BEGIN IMMEDIATE", &[]).map(drop)
    }

    fn script(&mut self, statements: &str) -> Result<()> {
        Ok(self.connection.execute_batch(statements)?)
    }

    fn execute(&mut self, statement: &str, params: &[Param]) -> Result<u64> {
        Ok(self
            .connection
            .prepare_cached(statement)?
            .execute(params_from_iter(params))? as u64)
    }

    fn each(&mut self, statement: &str, params: &[Param], visit: Visit) -> Result<()> {
        let mut statement = self.connection.prepare_cached(statement)?;
        let columns = statement.column_count();
        let mut rows = statement.query(params_from_iter(params))?;
        while let Some(row) = rows.next()? {
            let cells = (0..columns)
                .map(|column| cell(row.get_ref(column)?))
                .collect::<Result<_>>()?;
            if visit(Row::new(cells))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn is_broken(&self) -> bool {
        false
    }

    /// A transaction that writes is already alone.
    fn lock(&mut self, _: &[blake3::Hash]) -> Result<()> {
        Ok(())
    }

    fn enlist(&mut self, process: i64) -> Result<i32> {
        private_folder(&self.locks)?;
        for entry in fs::read_dir(&self.locks)?.flatten() {
            let age = entry
                .metadata()
                .and_then(|file| file.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > STALE_LOCK_AGE) && !is_locked(&entry.path())? {
                // Another starting process may remove it first.
                let _ = fs::remove_file(entry.path());
            }
        }
        let path = self.locks.join(process.to_string());
        let file = File::create(&path)?;
        file.lock()?;
        self.own_lock = Some((file, path));
        // Writers take turns here anyway, so the processes of a machine are one node with one chain.
        Ok(1)
    }

    fn is_alive(&mut self, process: i64) -> Result<bool> {
        Ok(is_locked(&self.locks.join(process.to_string()))?)
    }

    fn is_in_use(&mut self) -> Result<bool> {
        if !self.locks.exists() {
            return Ok(false);
        }
        for entry in fs::read_dir(&self.locks)?.flatten() {
            if is_locked(&entry.path())? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        if let Some((_, path)) = self.own_lock.take() {
            // A file left behind is unlocked, which means the same.
            let _ = fs::remove_file(path);
        }
    }
}

/// Waits evenly, where SQLite's own growing pauses would starve a command beside a busy server.
fn wait_a_moment(tries: i32) -> bool {
    std::thread::sleep(Duration::from_millis(1));
    tries < BUSY_TRIES
}

fn is_locked(path: &Path) -> io::Result<bool> {
    match File::open(path).map(|file| file.try_lock_shared()) {
        Ok(Ok(())) => Ok(false),
        Ok(Err(TryLockError::WouldBlock)) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Ok(Err(TryLockError::Error(error))) | Err(error) => Err(error),
    }
}

fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Creates an empty file that only its owner can read. SQLite gives its journal the same mode.
fn private_file(path: &Path) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path).map(drop)
}

fn cell(value: ValueRef) -> Result<Cell> {
    Ok(match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Int(number),
        // Damaged text must still reach the check of its hash.
        ValueRef::Text(text) => Cell::Text(match str::from_utf8(text) {
            Ok(text) => text.to_owned(),
            Err(_) => String::from_utf8_lossy(text).into_owned(),
        }),
        ValueRef::Blob(bytes) => Cell::Bytes(bytes.to_vec()),
        ValueRef::Real(_) => return Err(Error::damaged("a column holds a fraction")),
    })
}

impl ToSql for Param<'_> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        let value = match *self {
            Self::Null => ValueRef::Null,
            Self::Int(number) => ValueRef::Integer(number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        };
        value.to_sql(slot)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}
