//! `dudufu keys`.

use anyhow::bail;
use dudufu_gateway::{Gateway, Principal, request_pieces};
use dudufu_ledger::{Grant, Key, NewKey};
use dudufu_text::Hinted;
use secrecy::ExposeSecret;
use serde_json::{Map, json};

use super::operator_or_approver;
use crate::config::Config;
use crate::config::gate::Period;
use crate::output::{Exit, notice, print, print_json, table, time};
use crate::wiring::gate;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new key. Only its hash is kept, so it is shown once
    #[command(
        after_help = "Examples:\n  dudufu keys create --route support --subject ada --group tier2 --claim tenant=acme\n  dudufu keys create --route support --subject ada --request 'Refund order 1001'\n  dudufu keys create --approver --subject grace"
    )]
    Create(Create),
    /// List the keys, without their secrets
    #[command(after_help = "Example:\n  dudufu keys list")]
    List,
    /// Revoke a key on every node. Its held calls can no longer be approved
    #[command(after_help = "Example:\n  dudufu keys revoke ID")]
    Revoke {
        /// The key's id, or the key itself
        key: String,
    },
}

#[derive(clap::Args)]
pub struct Create {
    /// The route that an agent's key may call
    #[arg(
        long,
        required_unless_present = "approver",
        conflicts_with = "approver"
    )]
    route: Option<String>,
    /// A person's key, which decides held calls and makes none. An agent's shell cannot create one
    #[arg(long, requires = "subject")]
    approver: bool,
    /// A trusted host's key, which creates the route's short-lived keys over REST and makes no calls
    #[arg(long, conflicts_with_all = ["approver", "subject", "group", "claim", "request"])]
    issuer: bool,
    /// The person whom the agent acts for, or who approves
    #[arg(long, value_parser = subject)]
    subject: Option<String>,
    /// A group that the holder is in, for rules to read. Repeat it for each
    #[arg(long)]
    group: Vec<String>,
    /// A fact about the holder, which rules read as text. Repeat it for each
    #[arg(long, value_name = "NAME=VALUE", value_parser = claim)]
    claim: Vec<(String, String)>,
    /// What the user asked the agent. Each whole token of it is a known value for this key
    #[arg(
        long,
        value_name = "TEXT",
        conflicts_with = "approver",
        allow_hyphen_values = true
    )]
    request: Option<String>,
    /// How long the key lasts, such as 12h or 90d [default: 1h with --request, or else until it is revoked]
    #[arg(long, value_name = "TIME")]
    expires: Option<Period>,
}

impl Command {
    pub async fn run(self, config: &Config, json: bool) -> anyhow::Result<Exit> {
        match self {
            Self::Create(create) => create.run(config, json).await?,
            Self::List => list(&gate::bare_gateway(config).await?, json).await?,
            Self::Revoke { key } => {
                revoke(&gate::bare_gateway(config).await?, key.trim(), json).await?
            }
        }
        Ok(Exit::Success)
    }
}

impl Create {
    async fn run(self, config: &Config, json: bool) -> anyhow::Result<()> {
        let grant = match (self.route, self.subject) {
            (Some(route), _) if self.issuer => {
                config.route(&route)?;
                Grant::Issuer { route }
            }
            (Some(route), subject) => {
                config.route(&route)?;
                Grant::Agent {
                    route,
                    subject,
                    run: None,
                }
            }
            (None, Some(subject)) => Grant::Approver { subject },
            (None, None) => bail!("an approver's key needs --subject"),
        };
        let mut claims = Map::new();
        for (name, value) in self.claim {
            if claims.insert(name.clone(), value.into()).is_some() {
                bail!("--claim gives `{}` twice", dudufu_text::printable(&name));
            }
        }
        let new = NewKey {
            grant,
            groups: self.group,
            claims,
            request: self.request.as_deref().map(request_pieces),
            issuer: None,
        };
        let gateway = gate::bare_gateway(config).await?;
        let who = operator_or_approver(&gateway, Gateway::action_to_create(&new)).await?;
        let lifetime = self.expires.map(|period| period.0);
        let (key, secret) = gateway.create_key(&who, new, lifetime).await?;
        let secret = secret.expose_secret();
        if json {
            print_json(&json!({ "id": key.id, "key": secret, "expires": key.expires }))?;
        } else {
            notice(format_args!(
                "Created {}. The key is shown only this once.",
                key.id
            ));
            print(secret)?;
        }
        Ok(())
    }
}

async fn list(gateway: &Gateway, json: bool) -> anyhow::Result<()> {
    let keys = gateway.keys(&Principal::operator()).await?;
    if json {
        return Ok(print_json(&json!({ "keys": keys }))?);
    }
    let header = ["ID", "FOR", "SUBJECT", "CREATED", "STATE"];
    Ok(table(header, keys.iter().map(row), "There are no keys.")?)
}

async fn revoke(gateway: &Gateway, id_or_secret: &str, json: bool) -> anyhow::Result<()> {
    let who = Principal::operator();
    let Some(Key { id, .. }) = gateway.find_key(&who, id_or_secret).await? else {
        bail!(Hinted::new("there is no such valid key").hint("`dudufu keys list` shows the ids"));
    };
    let was_valid = gateway.revoke_key(&who, &id).await?;
    if json {
        print_json(&json!({ "id": id, "revoked": true }))?;
    } else if was_valid {
        print(format_args!("Revoked {id}."))?;
    } else {
        print(format_args!("{id} was already revoked."))?;
    }
    Ok(())
}

fn row(key: &Key) -> [String; 5] {
    let purpose = match &key.grant {
        Grant::Agent { route, .. } if key.has_request => format!("one request on route {route}"),
        Grant::Agent { route, .. } => format!("route {route}"),
        Grant::Approver { .. } => "approver".to_owned(),
        Grant::Issuer { route } => format!("issuer for route {route}"),
    };
    let mut subject = key.grant.subject().unwrap_or_default().to_owned();
    if !key.groups.is_empty() {
        subject = format!("{subject} ({})", key.groups.join(", "));
    }
    let state = match (key.revoked, key.expires) {
        (Some(revoked), _) => format!("revoked {}", time(revoked)),
        (None, Some(expires)) => {
            format!(
                "{} {}",
                if key.is_valid() { "expires" } else { "expired" },
                time(expires)
            )
        }
        (None, None) => "valid".to_owned(),
    };
    [key.id.clone(), purpose, subject, time(key.created), state]
}

pub fn claim(text: &str) -> anyhow::Result<(String, String)> {
    match text.split_once('=') {
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => bail!("a claim is NAME=VALUE, such as tenant=acme"),
    }
}

fn subject(text: &str) -> anyhow::Result<String> {
    if text.trim().is_empty() || dudufu_text::printable(text) != text {
        bail!("a subject is one line of visible text");
    }
    Ok(text.trim().to_owned())
}
