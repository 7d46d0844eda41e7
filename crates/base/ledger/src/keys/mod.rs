//! Keys: stored as hashes, cached in memory, and revoked on all nodes at once.

mod grant;
mod request;

use std::sync::Arc;
use std::time::Duration;

use blake3::Hash;
use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::RwLock;
use secrecy::SecretString;
use serde::Serialize;
use serde_json::{Map, Value};

use self::grant::Granted;
pub use self::grant::{Grant, NewKey};
pub use self::request::BoundRequest;
use crate::recent::FRESHNESS;
use crate::sql::{Row, Sql, params};
use crate::{Action, Error, Ledger, Result, time};

const SECRET_PREFIX: &str = "ddf_";
const MAX_CACHED_KEYS: usize = 10_000;
const COLUMNS: &str = "id, granted, created, expires, revoked";

/// A stored key, without its secret.
#[derive(Clone, Debug, Serialize)]
pub struct Key {
    pub id: String,
    #[serde(flatten)]
    pub grant: Grant,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub claims: Map<String, Value>,
    /// Whether it is bound to a user's request.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_request: bool,
    /// That request, if the key was found by its secret.
    #[serde(skip)]
    pub request: Option<Arc<BoundRequest>>,
    pub created: Timestamp,
    pub expires: Option<Timestamp>,
    pub revoked: Option<Timestamp>,
}

impl Key {
    /// Starts the id of every key.
    pub const ID_PREFIX: &str = "key_";

    /// Whether the key is neither revoked nor expired.
    pub fn is_valid(&self) -> bool {
        self.revoked.is_none() && !has_passed(self.expires)
    }

    fn read(row: &mut Row) -> Result<Self> {
        Ok(Self::read_sealed(row)?.0)
    }

    /// The key, and its request as it is stored.
    fn read_sealed(row: &mut Row) -> Result<(Self, Option<String>)> {
        let id = row.take()?;
        let granted: Granted = row
            .json()?
            .ok_or_else(|| Error::damaged("a key grants nothing"))?;
        let key = Self {
            id,
            grant: granted.grant,
            groups: granted.groups,
            claims: granted.claims,
            has_request: granted.request.is_some(),
            request: None,
            created: row.take()?,
            expires: row.take()?,
            revoked: row.take()?,
        };
        Ok((key, granted.request))
    }
}

/// Whether a bearer token is shaped like one of our keys.
pub fn is_key(token: &str) -> bool {
    token.starts_with(SECRET_PREFIX)
}

fn has_passed(expires: Option<Timestamp>) -> bool {
    expires.is_some_and(|expires| expires <= Timestamp::now())
}

/// The valid keys that this process has seen.
#[derive(Default)]
pub struct Cache {
    known: RwLock<Known>,
    /// One task looks an unknown key up, so that a client's many connections cost one look-up.
    looking_up: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Known {
    keys: HashMap<Hash, Arc<Key>>,
    revocations: u64,
}

impl Cache {
    fn get(&self, hash: &Hash) -> Option<Arc<Key>> {
        self.known.read().keys.get(hash).cloned()
    }

    /// Forgets every key if one has been revoked since the last count.
    pub fn note_revocations(&self, revocations: u64) {
        let mut known = self.known.write();
        if known.revocations != revocations {
            known.keys.clear();
        }
        known.revocations = revocations;
    }
}

/// Deletes the keys of single requests that expired before `before`. There is one for each task, so they pile up.
pub(crate) fn prune(sql: &mut dyn Sql, before: Timestamp) -> Result<u64> {
    let delete = r#"DELETE FROM keys WHERE revoked IS NULL AND expires < ?1 AND granted LIKE '{"request":%'"#;
    sql.execute(delete, params![before])
}

/// A revoked key is never deleted, so this number changes exactly when one is revoked.
pub(crate) fn revocations(sql: &mut dyn Sql) -> Result<u64> {
    sql.count("SELECT count(*) FROM keys WHERE revoked IS NOT NULL", &[])
}

impl Ledger {
    /// Creates a key, and records that `by` did. The secret is returned once and kept nowhere.
    pub async fn create_key(
        &self,
        new: impl Into<NewKey>,
        lifetime: Option<Duration>,
        by: &str,
    ) -> Result<(Key, SecretString)> {
        let new: NewKey = new.into();
        new.check()?;
        let detail = new.to_string();
        let secret = format!("{SECRET_PREFIX}{}", hex::encode(rand::random::<[u8; 24]>()));
        let hash = blake3::hash(secret.as_bytes());
        let pieces = new.request.as_deref();
        let stored = Granted {
            request: pieces.map(|pieces| BoundRequest::seal(&secret, pieces)),
            grant: new.grant,
            groups: new.groups,
            claims: new.claims,
            issuer: new.issuer,
        };
        let granted = serde_json::to_string(&stored)?;
        let now = time::now();
        let key = Key {
            id: format!(
                "{}{}",
                Key::ID_PREFIX,
                hex::encode(rand::random::<[u8; 6]>())
            ),
            grant: stored.grant,
            groups: stored.groups,
            claims: stored.claims,
            has_request: stored.request.is_some(),
            request: None,
            created: time::stamp(now),
            expires: lifetime.map(|lifetime| time::stamp(time::after(now, lifetime))),
            revoked: None,
        };
        let id = key.id.clone();
        let expires = key.expires;
        let insert = "INSERT INTO keys VALUES (?1, ?2, ?3, ?4, ?5, NULL)";
        let action = Action::new(by, "key.create", &key.id).detail(detail);
        self.write(move |tx| {
            tx.sql
                .execute(insert, params![&id, &hash, &granted, now, expires])?;
            tx.record_action(&action);
            Ok(())
        })
        .await?;
        Ok((key, secret.into()))
    }

    /// Revokes a key, and records that `by` did. Returns false if it had been revoked before.
    ///
    /// No node accepts the key once this returns, nor any key that it issued.
    pub async fn revoke_key(&self, id: &str, by: &str) -> Result<bool> {
        let action = Action::new(by, "key.revoke", id);
        let revoke = "UPDATE keys SET revoked = ?2 WHERE id = ?1 AND revoked IS NULL";
        let is_first = self
            .write(move |tx| {
                let is_first = tx.sql.execute(revoke, params![&action.target, tx.now])? > 0;
                if is_first {
                    tx.record_action(&action);
                }
                Ok(is_first)
            })
            .await?;
        tokio::time::sleep(FRESHNESS).await;
        // Only now can no node issue another.
        if let Some(key) = self.key(id).await?
            && matches!(key.grant, Grant::Issuer { .. })
        {
            self.revoke_issued_keys(&key.id).await?;
        }
        Ok(is_first)
    }

    async fn revoke_issued_keys(&self, issuer: &str) -> Result<()> {
        let revoke = "UPDATE keys SET revoked = ?2 WHERE granted LIKE ?1 AND revoked IS NULL AND expires > ?2";
        let issued = format!(r#"%"issuer":"{issuer}"}}"#);
        self.write(move |tx| tx.sql.execute(revoke, params![&issued, tx.now]))
            .await?;
        tokio::time::sleep(FRESHNESS).await;
        Ok(())
    }

    /// The key with this id, valid or not.
    pub async fn key(&self, id: &str) -> Result<Option<Key>> {
        let id = id.to_owned();
        self.read(move |sql| {
            sql.one(
                &format!("SELECT {COLUMNS} FROM keys WHERE id = ?1"),
                params![&id],
                Key::read,
            )
        })
        .await
    }

    /// Every key, oldest first.
    pub async fn keys(&self) -> Result<Vec<Key>> {
        self.read(|sql| {
            sql.all(
                &format!("SELECT {COLUMNS} FROM keys ORDER BY created, id"),
                &[],
                Key::read,
            )
        })
        .await
    }

    /// The key with this secret, unless it is unknown, revoked or expired.
    pub async fn valid_key(&self, secret: &str) -> Result<Option<Arc<Key>>> {
        if !is_key(secret) {
            return Ok(None);
        }
        let hash = blake3::hash(secret.as_bytes());
        self.catch_up().await?;
        let found = match self.0.keys.get(&hash) {
            Some(found) => Some(found),
            None => Box::pin(self.look_up(hash, secret)).await?,
        };
        Ok(found.filter(|key| key.is_valid()))
    }

    async fn look_up(&self, hash: Hash, secret: &str) -> Result<Option<Arc<Key>>> {
        let _turn = self.0.keys.looking_up.lock().await;
        if let Some(found) = self.0.keys.get(&hash) {
            return Ok(Some(found));
        }
        let revocations = self.0.keys.known.read().revocations;
        let statement = format!("SELECT {COLUMNS} FROM keys WHERE hash = ?1 AND revoked IS NULL");
        let Some((mut key, sealed)) = self
            .read(move |sql| sql.one(&statement, params![&hash], Key::read_sealed))
            .await?
        else {
            return Ok(None);
        };
        if let Some(sealed) = sealed {
            key.request = Some(Arc::new(BoundRequest::open(secret, &sealed)?));
        }
        let found = Arc::new(key);
        let mut known = self.0.keys.known.write();
        if known.keys.len() >= MAX_CACHED_KEYS {
            known.keys.clear();
        }
        // If the cache was emptied meanwhile, it may have been for this very key. An expired key may be one that a
        // restore has suspended, and must work once it is confirmed.
        if known.revocations == revocations && found.is_valid() {
            known.keys.insert(hash, found.clone());
        }
        Ok(Some(found))
    }
}
