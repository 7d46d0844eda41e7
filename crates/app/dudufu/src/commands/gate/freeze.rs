//! `dudufu freeze` and `unfreeze`.

use std::collections::BTreeSet;

use anyhow::bail;
use dudufu_gateway::{Action, Gateway, Principal, token_id};
use dudufu_ledger::{AuditFilter, FreezeTarget};
use dudufu_text::{Hinted, closest};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::operator_or_approver;
use crate::config::Config;
use crate::output::{Exit, notice, print, print_json, table, time};
use crate::wiring::{contracts, gate};

const MAX_NAME_BYTES: usize = 1000;
/// No index serves a search by person, so it reads only this much of the log.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_RECORDS: usize = 200;

#[derive(clap::Args)]
pub struct Freeze {
    #[command(flatten)]
    order: Order,
    /// Freeze nothing, and list what is frozen
    #[arg(long, group = "target", conflicts_with = "reason")]
    list: bool,
    /// Freeze a name that the gate has not seen yet. Without this, such a name is refused as misspelt
    #[arg(long, conflicts_with_all = ["list", "all"])]
    unseen: bool,
}

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("target").required(true)))]
pub struct Order {
    /// The keys, tokens and console sessions of this person, in any case
    #[arg(long, group = "target", value_parser = name)]
    subject: Option<String>,
    /// The tokens of this OAuth client, whomever they are for
    #[arg(long, group = "target", value_parser = name)]
    client: Option<String>,
    /// This tool, on every route
    #[arg(long, group = "target", value_parser = name)]
    tool: Option<String>,
    /// Every call, those of runs too
    #[arg(long, group = "target")]
    all: bool,
    /// Kept in the audit log. Agents are not shown it
    #[arg(long)]
    reason: Option<String>,
}

impl Freeze {
    pub async fn run(self, config: &Config, json: bool) -> anyhow::Result<Exit> {
        let gateway = gate::bare_gateway(config).await?;
        if self.list {
            list(&gateway, json).await?;
        } else {
            if !self.unseen {
                self.order.check_name(config, &gateway).await?;
            }
            self.order.freeze(&gateway, json).await?;
        }
        Ok(Exit::Success)
    }
}

impl Order {
    async fn freeze(self, gateway: &Gateway, json: bool) -> anyhow::Result<()> {
        let who = Principal::operator();
        let target = self.target();
        let reason = self.reason.as_deref();
        let is_new = gateway.freeze(&who, &target, reason).await?;
        if json {
            print_json(&json!({ "target": target, "frozen": true, "changed": is_new }))?;
        } else if is_new {
            print(format_args!("Froze {target} on every node."))?;
        } else {
            print(format_args!("There already is a freeze of {target}."))?;
        }
        Ok(())
    }

    /// Refuses a name that nothing here has. Its freeze would stop nothing, and whoever typed it would believe that it had.
    async fn check_name(&self, config: &Config, gateway: &Gateway) -> anyhow::Result<()> {
        let who = Principal::operator();
        let target = self.target();
        let (name, known) = match &target {
            FreezeTarget::Subject(name) => (name, people(gateway, &who, name).await?),
            FreezeTarget::Tool(name) => (name, tools(config)),
            FreezeTarget::Client(name) => (name, BTreeSet::new()),
            FreezeTarget::All | FreezeTarget::Tokens => return Ok(()),
        };
        let is_frozen = (gateway.freezes(&who).await?.iter()).any(|it| it.target == target);
        if is_frozen || known.contains(name) || self.has_called(gateway, &who).await? {
            return Ok(());
        }
        let known = || known.iter().map(String::as_str);
        let likely = known().find(|other| other.contains(name.as_str()));
        let guess = match likely.or_else(|| closest(name, known())) {
            Some(other) => format!("did you mean `{other}`? If"),
            None => "check its spelling. If".to_owned(),
        };
        let error = Hinted::new(format!(
            "nothing was frozen, since {target} is not known here"
        ));
        bail!(error.hint(format!("{guess} the name is right, add --unseen")))
    }

    /// Whether the audit log has a call under the name. A machine's token has its name only in its id.
    async fn has_called(&self, gateway: &Gateway, who: &Principal) -> anyhow::Result<bool> {
        let by_name = AuditFilter {
            subject: self.subject.clone(),
            client: self.client.clone(),
            tool: self.tool.clone(),
            ..AuditFilter::default()
        };
        let by_token = self.subject.as_deref().map(|subject| AuditFilter {
            caller: Some(token_id(subject)),
            ..AuditFilter::default()
        });
        for filter in std::iter::once(by_name).chain(by_token) {
            let page = gateway.audit(who, filter, None, 1).await?;
            if !page.records.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub async fn thaw(self, config: &Config, json: bool) -> anyhow::Result<Exit> {
        let gateway = gate::bare_gateway(config).await?;
        let who = operator_or_approver(&gateway, Action::Overrule).await?;
        let target = self.target();
        let was_frozen = gateway.thaw(&who, &target, self.reason.as_deref()).await?;
        if json {
            print_json(&json!({ "target": target, "frozen": false, "changed": was_frozen }))?;
        } else if was_frozen {
            print(format_args!("Lifted the freeze of {target}."))?;
        } else {
            print(format_args!("There is no freeze of {target}."))?;
        }
        for freeze in gateway.freezes(&who).await? {
            notice(format_args!("Still frozen: {}.", freeze.target));
        }
        Ok(Exit::Success)
    }

    fn target(&self) -> FreezeTarget {
        match (&self.subject, &self.client, &self.tool) {
            (Some(subject), ..) => FreezeTarget::subject(subject),
            (_, Some(client), _) => FreezeTarget::Client(client.clone()),
            (.., Some(tool)) => FreezeTarget::Tool(tool.clone()),
            (None, None, None) => FreezeTarget::All,
        }
    }
}

/// The configured tools. A description that does not load gives none, since it must not stand in the way of a freeze.
fn tools(config: &Config) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for document in contracts::documents(config).unwrap_or_default() {
        let catalog = document.compile().catalog;
        names.extend(catalog.iter().map(|tool| tool.name.clone()));
    }
    names
}

/// Everybody who holds a key, and those with `part` in their name who have lately called or decided. All are in lower case.
async fn people(
    gateway: &Gateway,
    who: &Principal,
    part: &str,
) -> anyhow::Result<BTreeSet<String>> {
    let recent = AuditFilter {
        person: Some(part.to_owned()),
        since: Some(Timestamp::now() - RECENT),
        ..AuditFilter::default()
    };
    let records = gateway.audit(who, recent, None, MAX_RECORDS).await?.records;
    let keys = gateway.keys(who).await?;
    let recorded = records
        .iter()
        .flat_map(|it| [it.subject.as_deref(), it.by.as_deref()]);
    let names = recorded.chain(keys.iter().map(|key| key.grant.subject()));
    Ok(names.flatten().map(str::to_lowercase).collect())
}

async fn list(gateway: &Gateway, json: bool) -> anyhow::Result<()> {
    let freezes = gateway.freezes(&Principal::operator()).await?;
    if json {
        return Ok(print_json(&json!({ "freezes": freezes }))?);
    }
    let rows = freezes.into_iter().map(|freeze| {
        [
            freeze.target.to_string(),
            time(freeze.since),
            freeze.by,
            freeze.reason.unwrap_or_default(),
        ]
    });
    let header = ["FROZEN", "SINCE", "BY", "REASON"];
    Ok(table(header, rows, "Nothing is frozen.")?)
}

fn name(text: &str) -> anyhow::Result<String> {
    let name = text.trim();
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        bail!("a name has 1 to {MAX_NAME_BYTES} bytes");
    }
    Ok(name.to_owned())
}
