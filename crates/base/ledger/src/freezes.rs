//! Freezes: a subject, a client, a tool or everything, stopped on every node until it is thawed.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::recent::FRESHNESS;
use crate::sql::{Sql, params};
use crate::{Action, Error, Ledger, Result};

/// What a freeze stops.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(tag = "kind", content = "name", rename_all = "lowercase")]
pub enum FreezeTarget {
    All,
    /// In lower case, as [`FreezeTarget::subject`] makes it.
    Subject(String),
    Client(String),
    Tool(String),
    /// Every token and sign-in of the identity provider. Only a restore sets it, since it forgets later freezes.
    Tokens,
}

/// A freeze that is in force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Freeze {
    #[serde(flatten)]
    pub target: FreezeTarget,
    pub since: Timestamp,
    pub by: String,
    pub reason: Option<String>,
}

impl FreezeTarget {
    /// Subjects are typed by hand, so `Ada` is taken to be `ada`.
    pub fn subject(name: &str) -> Self {
        Self::Subject(name.to_lowercase())
    }
}

impl fmt::Display for FreezeTarget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::All => f.write_str("everything"),
            Self::Subject(name) => write!(f, "the subject `{name}`"),
            Self::Client(name) => write!(f, "the client `{name}`"),
            Self::Tool(name) => write!(f, "the tool `{name}`"),
            Self::Tokens => f.write_str("all tokens, after a restore"),
        }
    }
}

/// Every freeze, oldest first.
pub(crate) fn all(sql: &mut dyn Sql) -> Result<Vec<Freeze>> {
    let select = "SELECT target, since, frozen_by, reason FROM freezes ORDER BY since, target";
    sql.all(select, &[], |row| {
        Ok(Freeze {
            target: row
                .json()?
                .ok_or_else(|| Error::damaged("a freeze has no target"))?,
            since: row.take()?,
            by: row.take()?,
            reason: row.take()?,
        })
    })
}

/// Stores a freeze. Returns the number of new rows.
pub(crate) fn insert(
    sql: &mut dyn Sql,
    target: &FreezeTarget,
    now: i64,
    action: &Action,
) -> Result<u64> {
    let insert = "INSERT INTO freezes VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING";
    let stored = serde_json::to_string(target)?;
    let row = params![&stored, now, &action.by, action.detail.as_ref()];
    sql.execute(insert, row)
}

impl Ledger {
    /// Freezes `target` on every node, and records that `by` did. Returns false if it was frozen already.
    pub async fn freeze(
        &self,
        target: &FreezeTarget,
        by: &str,
        reason: Option<String>,
    ) -> Result<bool> {
        let action = Action {
            detail: reason,
            ..Action::new(by, "freeze.set", target.to_string())
        };
        let target = target.clone();
        self.change_freezes(action, move |sql, now, action| {
            insert(sql, &target, now, action)
        })
        .await
    }

    /// Lifts the freeze of `target` on every node, and records that `by` did. Returns false if there was none.
    pub async fn thaw(
        &self,
        target: &FreezeTarget,
        by: &str,
        reason: Option<String>,
    ) -> Result<bool> {
        let stored = serde_json::to_string(target)?;
        let action = Action {
            detail: reason,
            ..Action::new(by, "freeze.lift", target.to_string())
        };
        self.change_freezes(action, move |sql, _, _| {
            sql.execute("DELETE FROM freezes WHERE target = ?1", params![&stored])
        })
        .await
    }

    /// Every freeze, oldest first.
    pub async fn freezes(&self) -> Result<Vec<Freeze>> {
        self.catch_up().await?;
        Ok(self.0.recent.freezes.read().clone())
    }

    /// The oldest frozen target that `applies`, as of the last [`Self::catch_up`]. It asks the store nothing.
    pub fn frozen(&self, applies: impl Fn(&FreezeTarget) -> bool) -> Option<FreezeTarget> {
        let freezes = self.0.recent.freezes.read();
        let mut targets = freezes.iter().map(|freeze| &freeze.target);
        targets.find(|target| applies(target)).cloned()
    }

    /// Records `action` if `change` changes a row, and waits until no node can be unaware of it.
    async fn change_freezes(
        &self,
        action: Action,
        change: impl Fn(&mut dyn Sql, i64, &Action) -> Result<u64> + Send + 'static,
    ) -> Result<bool> {
        let has_changed = self
            .write(move |tx| {
                let has_changed = change(tx.sql, tx.now, &action)? > 0;
                if has_changed {
                    tx.record_action(&action);
                }
                Ok(has_changed)
            })
            .await?;
        tokio::time::sleep(FRESHNESS).await;
        Ok(has_changed)
    }
}
