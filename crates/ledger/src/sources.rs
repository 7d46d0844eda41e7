//! The bytes of sources, by project and hash. They never change.

use std::ops::ControlFlow;

use bytes::Bytes;

use crate::sql::{Row, Sql, params};
use crate::writer::Urgency;
use crate::{Error, Ledger, Result};

/// A large source is stored in many short transactions, so that calls are not kept waiting.
const PART_BYTES: usize = 4 << 20;

impl Ledger {
    pub async fn put_source(&self, project: &str, hash: &str, bytes: Bytes) -> Result<()> {
        let key = (project.to_owned(), hash.to_owned());
        let (project, hash) = key.clone();
        if self.read(move |sql| size(sql, &project, &hash)).await?.is_some() {
            return Ok(());
        }
        for (part, chunk) in (0_u64..).zip(bytes.chunks(PART_BYTES)) {
            let ((project, hash), chunk) = (key.clone(), bytes.slice_ref(chunk));
            let insert = "INSERT INTO source_parts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING";
            let stored = self
                .0
                .writer
                .submit(Urgency::UNSYNCED, move |tx| tx.sql.execute(insert, params![&project, &hash, part, &*chunk]));
            stored.await?;
        }
        let ((project, hash), size) = (key, bytes.len() as u64);
        let insert = "INSERT INTO sources VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        self.write(move |tx| tx.sql.execute(insert, params![&project, &hash, size]).map(drop)).await
    }

    pub async fn source(&self, project: &str, hash: &str) -> Result<Option<Vec<u8>>> {
        let (project, hash) = (project.to_owned(), hash.to_owned());
        self.read(move |sql| {
            let Some(size) = size(sql, &project, &hash)? else { return Ok(None) };
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(usize::try_from(size).map_err(Error::damaged)?).map_err(Error::damaged)?;
            let parts = "SELECT bytes FROM source_parts WHERE project = ?1 AND hash = ?2 ORDER BY part";
            sql.each(parts, params![&project, &hash], &mut |mut row| {
                bytes.append(&mut row.take()?);
                Ok(ControlFlow::Continue(()))
            })?;
            if bytes.len() as u64 == size {
                Ok(Some(bytes))
            } else {
                Err(Error::damaged(format_args!("source {hash} is not whole")))
            }
        })
        .await
    }
}

fn size(sql: &mut dyn Sql, project: &str, hash: &str) -> Result<Option<u64>> {
    sql.one("SELECT size FROM sources WHERE project = ?1 AND hash = ?2", params![project, hash], Row::take)
}
