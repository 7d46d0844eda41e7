//! Recomputing a run from its stored sources.

use std::fmt::Display;

use dudufu_contract::Catalog;
use dudufu_evidence::{Origin, check};
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::Engine;
use crate::archive::{Replay, SourceRecord};
use crate::{Archive, Deliverable, Error, Run, Status, Store};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    pub id: String,
    pub sources: usize,
    pub analyses: usize,
    pub figures: usize,
    /// Empty if all is as the archive says.
    pub differences: Vec<String>,
}

impl Engine {
    /// Verifies the ledger's record of a run, and its archive file if that is in its place.
    pub async fn verify(&self, id: &str) -> Result<Verification, Error> {
        let archive = self.store.archive(id).await?;
        let mut verification = self.recompute(&archive).await?;
        if let Some(files) = self.files(&archive)
            && let Ok(bytes) = std::fs::read(&files.archive)
        {
            let text = dudufu_text::decode(&bytes).unwrap_or_default();
            let difference = self.compare(id, &serde_json::from_str(&text).unwrap_or_default()).await?;
            verification.differences.extend(difference.map(|what| format!("{}: {what}", files.archive.display())));
        }
        Ok(verification)
    }

    /// Verifies the text of an archive file: it must be what the ledger recorded, and follow from its sources.
    pub async fn verify_file(&self, name: &str, text: &str) -> Result<Verification, Error> {
        let refuse = |cause: &dyn Display| Error::Refused(format!("{name} is not the archive of a run: {cause}"));
        let document: Value = serde_json::from_str(text).map_err(|cause| refuse(&cause))?;
        let id = document.get("id").and_then(Value::as_str).ok_or_else(|| refuse(&"it has no `id`"))?;
        let Some(difference) = self.compare(id, &document).await? else {
            // The record has its keys in the order that was hashed, however the file was saved.
            return self.recompute(&self.store.archive(id).await?).await;
        };
        let mut verification = match Archive::from_json(name, text) {
            Ok(archive) => self.recompute(&archive).await?,
            Err(error) => Verification { id: id.to_owned(), differences: vec![error.to_string()], ..<_>::default() },
        };
        verification.differences.push(difference);
        Ok(verification)
    }

    async fn compare(&self, id: &str, document: &Value) -> Result<Option<String>, Error> {
        let Some(recorded) = self.ledger().run(id).await? else {
            return Ok(Some(format!("this ledger has no run {id}: verify it in the workspace where it ran")));
        };
        let recorded = serde_json::from_str(&recorded.document).unwrap_or_default();
        Ok(first_difference(document, &recorded).map(|place| format!("differs from the ledger's record at `{place}`")))
    }

    async fn recompute(&self, archive: &Archive) -> Result<Verification, Error> {
        let mut found = Verification { id: archive.id.clone(), sources: archive.sources.len(), ..<_>::default() };
        // The point is to read what is stored, not what this process remembers.
        let run = match Store::new(self.ledger().clone()).run(archive).await {
            Err(Error::Damaged(reason)) => return Ok(Verification { differences: vec![reason], ..found }),
            run => run?,
        };
        let analyses = archive.sources.iter().filter(|record| record.about.origin == Origin::Analysis);
        let calls = analyses.collect::<Vec<_>>();
        found.analyses = calls.len();
        for records in calls.chunk_by(|one, next| one.replay == next.replay) {
            found.differences.extend(self.replay(&run, records).await);
        }
        if let Some(deliverable) = &archive.deliverable {
            found.figures = deliverable.items.iter().map(|item| item.figures.len()).sum();
            let fresh = archive.draft().map(|draft| Deliverable::from(check(draft, &run.sources, &run.task)));
            if let Some(place) = first_difference(&to_value(&fresh), &to_value(deliverable)) {
                found.differences.push(format!("the sources give another value for `deliverable{place}`"));
            }
            if archive.verdict.as_ref().is_some_and(|verdict| verdict.hash != deliverable.digest(&archive.sources)) {
                found.differences.push("the verdict was given for another deliverable".to_owned());
            }
        }
        if archive.status == Status::Approved && archive.approved().is_none() {
            found.differences.push("the run is marked approved, but no verdict approves this deliverable".to_owned());
        }
        Ok(found)
    }

    /// Makes one call of an analysis again, and names each of its recorded tables that it no longer gives.
    async fn replay(&self, run: &Run, records: &[&SourceRecord]) -> Vec<String> {
        let mut fresh = Vec::new();
        if let Some(Replay { tool, arguments, settings, seen }) = records.first().and_then(|it| it.replay.as_ref()) {
            let mut earlier = Run { settings: settings.clone(), ..run.clone() };
            earlier.sources.truncate(*seen);
            // The archive may be forged, and must not be able to start a search or anything else but an analysis.
            let declares_analysis = |openapi| {
                let catalog = Catalog::embedded("tools", openapi).unwrap_or_default();
                catalog.get(tool).is_some_and(|tool| tool.governance.scope.starts_with("analyse."))
            };
            if let Some(toolset) = self.parts.toolsets.iter().find(|toolset| declares_analysis(toolset.openapi())) {
                fresh = toolset.call(tool, arguments, &earlier).await.map(|output| output.sources).unwrap_or_default();
            }
        }
        let is_reproduced = |id: &str| {
            run.sources.get(id).is_some_and(|stored| fresh.iter().any(|source| source.content == stored.content))
        };
        let differing = records.iter().filter(|record| !is_reproduced(&record.id));
        differing.map(|record| format!("{} {} comes out differently when run again", record.id, record.tag)).collect()
    }
}

fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// A path such as `.items[2].text`.
fn first_difference(left: &Value, right: &Value) -> Option<String> {
    let within = |left: Option<&Value>, right: Option<&Value>| match (left, right) {
        (Some(left), Some(right)) => first_difference(left, right),
        _ => Some(String::new()),
    };
    match (left, right) {
        (Value::Object(left), Value::Object(right)) => left
            .keys()
            .chain(right.keys())
            .unique()
            .find_map(|key| within(left.get(key), right.get(key)).map(|place| format!(".{key}{place}"))),
        (Value::Array(left), Value::Array(right)) => (0..left.len().max(right.len()))
            .find_map(|index| within(left.get(index), right.get(index)).map(|place| format!("[{index}]{place}"))),
        _ => (left != right).then(String::new),
    }
}
