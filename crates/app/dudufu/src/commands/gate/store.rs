//! `dudufu store`.

use std::path::PathBuf;

use dudufu_gateway::{Action, Principal};
use dudufu_ledger::{FreezeTarget, Ledger, Location, RestoredKeys, SuspendedKey, local_user};
use dudufu_text::Hinted;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::audit::moment;
use super::overruler;
use crate::config::Config;
use crate::output::{Exit, print, print_json};
use crate::wiring::gate;

const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy the whole ledger into a new file, while it is in use
    #[command(after_help = "Example:\n  dudufu store backup ledger.db")]
    Backup {
        /// The file to write, which must not exist
        file: PathBuf,
    },
    /// Fill an empty store, SQLite or PostgreSQL, from a backup of either
    #[command(after_help = "Example:\n  dudufu store restore ledger.db")]
    Restore {
        /// A file from `store backup`
        file: PathBuf,
        /// Let keys and tokens work at once, because nothing has been revoked or frozen since the backup
        #[arg(long)]
        keep_keys: bool,
    },
    /// List the keys that a restore left off, or turn them on again
    #[command(after_help = "Example:\n  dudufu store confirm-keys --all")]
    ConfirmKeys {
        /// The keys to turn on [default: none, and the keys are listed]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Turn on all of them that are not revoked, and the identity provider's tokens
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
    /// Delete old audit records and ended calls. What is left still verifies
    #[command(after_help = "Example:\n  dudufu store prune --before 90d")]
    Prune {
        /// An age (90d), the start of a day in UTC (2027-01-02), or a time
        #[arg(long, value_name = "TIME", value_parser = moment)]
        before: Timestamp,
        /// Prune even if that keeps less than a day
        #[arg(long, short)]
        yes: bool,
    },
}

/// What a command did, for a program and for a person.
struct Summary {
    document: Value,
    text: String,
}

impl Command {
    pub async fn run(self, config: &Config, json: bool) -> anyhow::Result<Exit> {
        let summary = match self {
            Self::Backup { file } => backup(config, file).await?,
            Self::Restore { file, keep_keys } => restore(config, file, keep_keys).await?,
            Self::ConfirmKeys { ids, all } => confirm_keys(config, ids, all).await?,
            Self::Prune { before, yes } => prune(config, before, yes).await?,
        };
        if json {
            print_json(&summary.document)?
        } else {
            print(summary.text)?
        }
        Ok(Exit::Success)
    }
}

async fn backup(config: &Config, file: PathBuf) -> anyhow::Result<Summary> {
    match gate::location(config)? {
        // Started in the wrong folder, a nightly job would make an empty ledger and back that up for ever.
        Location::Sqlite(ledger) if config.file.is_none() && !ledger.exists() => {
            let error = Hinted::new("this folder has neither a ledger nor a dudufu.toml")
                .hint("run this in the workspace, or name its dudufu.toml with --config");
            return Err(error.into());
        }
        Location::Sqlite(_) => gate::ledger(config).await?.backup(file.clone()).await?,
        // A backup is the way out of a database whose encoding keeps it from being opened.
        server @ Location::Postgres(_) => Ledger::backup_from(server, file.clone()).await?,
    }
    Ok(Summary {
        document: json!({ "file": file.to_string_lossy() }),
        text: format!("Wrote {}.", file.display()),
    })
}

async fn restore(config: &Config, file: PathBuf, keep_keys: bool) -> anyhow::Result<Summary> {
    let keys = if keep_keys {
        // The store is still empty, so no approver's key can be checked.
        Principal::operator()
            .may(Action::Overrule)
            .map_err(|denial| {
                Hinted::new(denial).hint("run it in a terminal, or leave out --keep-keys")
            })?;
        RestoredKeys::Keep
    } else {
        RestoredKeys::Suspend
    };
    let restored = Ledger::restore(file, gate::location(config)?, keys, local_user()).await?;
    // Opening the new ledger also hides its folder from Git.
    gate::ledger(config).await?;
    let mut text = format!(
        "Restored. Audit records: {}. Held calls, now expired: {}. Keys: {}.\n{}",
        restored.records,
        restored.expired_calls,
        restored.keys,
        describe(&restored.suspended_keys)
    );
    if !keep_keys {
        text += "\nSet again any freeze that came after the backup. Tokens are refused until `dudufu store confirm-keys --all`.";
    }
    Ok(Summary {
        document: json!(restored),
        text,
    })
}

async fn confirm_keys(config: &Config, mut ids: Vec<String>, all: bool) -> anyhow::Result<Summary> {
    let ledger = gate::ledger(config).await?;
    if all {
        let keys = ledger.suspended_keys().await?;
        ids = keys.into_iter().map(|key| key.id).collect();
    }
    let ids: Vec<String> = ids.into_iter().unique().collect();
    let tokens = FreezeTarget::Tokens;
    let thaws_tokens = all && (ledger.freezes().await?.iter()).any(|it| it.target == tokens);
    if !ids.is_empty() || thaws_tokens {
        let by = overruler(&ledger).await?.name().to_owned();
        ledger.confirm_keys(ids.clone(), by.clone()).await?;
        if thaws_tokens {
            ledger.thaw(&tokens, &by, None).await?;
        }
    }
    let left = ledger.suspended_keys().await?;
    let confirmed = ids.iter().map(|id| format!("Turned on {id}."));
    let confirmed = confirmed.chain(thaws_tokens.then(|| "Turned on tokens.".to_owned()));
    Ok(Summary {
        document: json!({ "confirmed": ids, "suspended_keys": left }),
        text: confirmed.chain([describe(&left)]).join("\n"),
    })
}

/// Lists the keys that wait to be confirmed, and says how to do that.
fn describe(keys: &[SuspendedKey]) -> String {
    if keys.is_empty() {
        return "No key waits to be confirmed.".to_owned();
    }
    let line = |key: &SuspendedKey| format!("  {}  {}", key.id, key.grant);
    format!(
        "These keys are off, since they may have been revoked after the backup was made:\n{}\n\
         Revoke those that were with `dudufu keys revoke ID`, then turn the rest on with `dudufu store confirm-keys --all`.",
        keys.iter().map(line).join("\n")
    )
}

async fn prune(config: &Config, before: Timestamp, yes: bool) -> anyhow::Result<Summary> {
    if !yes {
        check_cutoff(before, Timestamp::now())?;
    }
    let ledger = gate::ledger(config).await?;
    let by = overruler(&ledger).await?.name().to_owned();
    let pruned = ledger.prune(before, by).await?;
    Ok(Summary {
        document: json!(pruned),
        text: format!(
            "Pruned. Audit records: {}. Calls: {}.",
            pruned.records, pruned.calls
        ),
    })
}

/// Refuses a time that is more likely a slip than a policy: one in the future, or less than a day ago. Today's date
/// is no slip of a unit, so it passes.
fn check_cutoff(before: Timestamp, now: Timestamp) -> Result<(), Hinted> {
    let age = now.duration_since(before);
    if age.is_negative() {
        return Err(Hinted::new(format!(
            "nothing was pruned: {before:.0} is in the future, so the whole audit log would go"
        ))
        .hint("check the date, or add --yes to delete it all"));
    }
    let is_a_date = before.as_millisecond() % (1000 * DAY.as_secs()) == 0;
    if age < DAY && !is_a_date {
        return Err(Hinted::new(format!(
            "nothing was pruned: {before:.0} is less than a day ago, so nearly the whole audit log would go"
        ))
        .hint("`m` means minutes, and six months is 180d; if you do mean this time, add --yes"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cutoff_must_keep_a_day_or_be_a_date_that_has_come() {
        let now = "2027-01-02T00:03:00Z".parse().unwrap();
        for (before, passes) in [
            ("2026-10-04T00:03:00Z", true),
            ("2027-01-01T00:03:00Z", true),
            ("2027-01-02T00:00:00Z", true),
            ("2027-01-01T23:57:00Z", false),
            ("2027-01-03T00:00:00Z", false),
        ] {
            let checked = check_cutoff(before.parse().unwrap(), now);
            assert_eq!(checked.is_ok(), passes, "{before}");
        }
    }
}
