//! Restoring a backup. What may have changed since it was made comes back in its safe state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use dudufu_text::Hinted;
use jiff::Timestamp;
use serde::Serialize;

use crate::audit::{Batch, Chain};
use crate::backup::copy;
use crate::documents::NO_PROJECT;
use crate::sql::{Begin, Location, Row, Sql, params};
use crate::{
    Action, Error, FreezeTarget, Grant, Ledger, Result, audit, freezes, pool, schema, time,
};

/// The document that lists the suspended keys.
const SUSPENDED_KEYS: &str = "suspended keys";

/// Each suspended key's id, with the expiry that it gets back when it is confirmed.
type Suspensions = BTreeMap<String, Option<Timestamp>>;

/// What becomes of the keys that were valid when the backup was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestoredKeys {
    /// They may have been revoked since, so they are off until [`Ledger::confirm_keys`]. Any token may have been frozen
    /// since, so [`FreezeTarget::Tokens`] is frozen.
    Suspend,
    /// They work at once.
    Keep,
}

/// What a restore brought back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Restored {
    /// The number of audit records.
    pub records: u64,
    /// Calls that were held when the backup was made. They may have been approved since, so they come back expired.
    pub expired_calls: u64,
    /// The number of keys that had not been revoked when the backup was made.
    pub keys: u64,
    /// The keys that wait to be confirmed.
    pub suspended_keys: Vec<SuspendedKey>,
}

/// A key that a restore brought back, and that is off until a person confirms it.
///
/// It is stored as expired, not as revoked, so that revoking it still works and is final.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SuspendedKey {
    pub id: String,
    pub grant: Grant,
}

impl Ledger {
    /// Fills an empty store from a backup whose chains verify. All of it arrives or none does.
    pub async fn restore(
        path: PathBuf,
        location: Location,
        keys: RestoredKeys,
        by: String,
    ) -> Result<Restored> {
        pool::blocking(move || {
            // Opening upgrades a backup of an older format, so that happens to a copy.
            let folder = tempfile::tempdir()?;
            let mut backup = open_copy(&path, folder.path())
                .map_err(|error| error.at(format_args!("cannot restore {}", path.display())))?;
            let verification = audit::verify(&mut *backup, Vec::new())?;
            if let Some(fault) = verification.faults.first() {
                let file = path.display();
                let message = format!("the audit log in {file} does not verify: {fault}");
                return Err(Hinted::new(message).into());
            }
            let mut store = location.connect()?;
            schema::migrate(&mut *store)?;
            store.transaction(Begin::Schema, |store| {
                ensure_empty(store, &location)?;
                copy(&mut *backup, store)?;
                store.script(store.dialect().reset_serial)?;
                let restored = make_safe(store, keys, verification.records)?;
                let detail = format!(
                    "{} records, {} held calls expired, {} keys suspended",
                    restored.records,
                    restored.expired_calls,
                    restored.suspended_keys.len()
                );
                let action = Action::new(by, "store.restore", path.display().to_string());
                let action = action.detail(detail);
                if keys == RestoredKeys::Suspend {
                    freezes::insert(store, &FreezeTarget::Tokens, time::now(), &action)?;
                }
                let mut batch = Batch::default();
                batch.push(&action.record());
                Chain::new(1).append(store, &batch)?;
                Ok(restored)
            })
        })
        .await
    }

    /// The keys that a restore has left off, but for those revoked or confirmed since.
    pub async fn suspended_keys(&self) -> Result<Vec<SuspendedKey>> {
        self.read(suspended_keys).await
    }

    /// Turns suspended keys on again. If any of them is not suspended, none is turned on.
    pub async fn confirm_keys(&self, ids: Vec<String>, by: String) -> Result<()> {
        self.write(move |tx| {
            let lock = "UPDATE documents SET revision = revision WHERE project = ?1 AND name = ?2";
            tx.sql.execute(lock, params![NO_PROJECT, SUSPENDED_KEYS])?;
            let mut suspensions = read_suspensions(tx.sql)?;
            for id in &ids {
                let turn_on = "UPDATE keys SET expires = ?2 WHERE id = ?1 AND revoked IS NULL";
                let changed = match suspensions.remove(id) {
                    Some(expires) => tx.sql.execute(turn_on, params![id, expires])?,
                    None => 0,
                };
                if changed == 0 {
                    let error = Hinted::new(format!("no suspended key has the id `{id}`"))
                        .hint("`dudufu store confirm-keys` lists them; a revoked key stays off");
                    return Err(error.into());
                }
                tx.record_action(&Action::new(&by, "key.confirm", id));
            }
            write_suspensions(tx.sql, &suspensions)
        })
        .await
    }
}

/// Frees the leases, gives up the open calls, and suspends the keys.
fn make_safe(store: &mut dyn Sql, keys: RestoredKeys, records: u64) -> Result<Restored> {
    store.execute("UPDATE queue SET holder = NULL", &[])?;
    let give_up = "UPDATE calls SET deadline = updated WHERE status = ?1";
    let expired_calls = store.execute(give_up, params!["held"])?;
    store.execute(give_up, params!["running"])?;
    if keys == RestoredKeys::Suspend {
        suspend_keys(store)?;
    }
    Ok(Restored {
        records,
        expired_calls,
        keys: store.count("SELECT count(*) FROM keys WHERE revoked IS NULL", &[])?,
        suspended_keys: suspended_keys(store)?,
    })
}

fn suspend_keys(store: &mut dyn Sql) -> Result<()> {
    let valid = "revoked IS NULL AND (expires IS NULL OR expires > ?1)";
    let now = time::now();
    let mut suspensions = read_suspensions(store)?;
    suspensions.extend(store.all(
        &format!("SELECT id, expires FROM keys WHERE {valid}"),
        params![now],
        |row| Ok((row.take::<String>()?, row.take::<Option<Timestamp>>()?)),
    )?);
    // A key that expired as it was made is off even on a node whose clock is behind.
    store.execute(
        &format!("UPDATE keys SET expires = created WHERE {valid}"),
        params![now],
    )?;
    write_suspensions(store, &suspensions)
}

fn suspended_keys(sql: &mut dyn Sql) -> Result<Vec<SuspendedKey>> {
    let suspensions = read_suspensions(sql)?;
    let unrevoked = "SELECT id, granted FROM keys WHERE revoked IS NULL ORDER BY created, id";
    let mut keys = sql.all(unrevoked, &[], |row| {
        Ok(SuspendedKey {
            id: row.take()?,
            grant: serde_json::from_str(&row.take::<String>()?)?,
        })
    })?;
    keys.retain(|key| suspensions.contains_key(&key.id));
    Ok(keys)
}

fn read_suspensions(sql: &mut dyn Sql) -> Result<Suspensions> {
    let select = "SELECT text FROM documents WHERE project = ?1 AND name = ?2";
    match sql.one(
        select,
        params![NO_PROJECT, SUSPENDED_KEYS],
        Row::take::<String>,
    )? {
        Some(text) => Ok(serde_json::from_str(&text)?),
        None => Ok(Suspensions::new()),
    }
}

fn write_suspensions(sql: &mut dyn Sql, suspensions: &Suspensions) -> Result<()> {
    let save = "INSERT INTO documents VALUES (?1, ?2, 1, ?3)
                ON CONFLICT (project, name) DO UPDATE SET revision = documents.revision + 1, text = ?3";
    let text = serde_json::to_string(suspensions)?;
    sql.execute(save, params![NO_PROJECT, SUSPENDED_KEYS, &text])
        .map(drop)
}

fn open_copy(path: &Path, folder: &Path) -> std::result::Result<Box<dyn Sql>, Hinted> {
    let not_a_backup = |_: Error| {
        Hinted::new("it is damaged, or not a backup")
            .hint("give a file made by `dudufu store backup`")
    };
    let copy_file = |from: &Path, name: &str| {
        let mut from = std::fs::File::open(from)?;
        std::io::copy(&mut from, &mut std::fs::File::create(folder.join(name))?)
    };
    copy_file(path, "backup.db").map_err(Hinted::new)?;
    // A ledger's own file, given in place of a backup, may have its newest commits in the journal beside it.
    let mut journal = path.as_os_str().to_owned();
    journal.push("-wal");
    if Path::new(&journal).exists() {
        copy_file(Path::new(&journal), "backup.db-wal").map_err(Hinted::new)?;
    }
    let mut backup = Location::Sqlite(folder.join("backup.db"))
        .connect()
        .map_err(not_a_backup)?;
    schema::version(&mut *backup).map_err(not_a_backup)?;
    schema::migrate(&mut *backup).map_err(Hinted::new)?;
    Ok(backup)
}

fn ensure_empty(store: &mut dyn Sql, location: &Location) -> Result<()> {
    for table in schema::TABLES {
        let first = format!("SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT 1) AS first");
        if store.count(&first, &[])? > 0 {
            let message = format!("{location} is not empty, and restoring overwrites nothing");
            let error = Hinted::new(message).hint("point `store.url` at a new file or database");
            return Err(error.into());
        }
    }
    Ok(())
}
