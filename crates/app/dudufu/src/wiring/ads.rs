//! The Google Ads client, its tools, and the watch.

use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use dudufu_ads_google::{Changes, Client, Settings};
use dudufu_ads_playbook::memory;
use dudufu_ads_watch::{Slack, Watch};
use dudufu_gateway::{Gateway, is_secure};
use dudufu_knowledge::{Project, Workspace};
use dudufu_ledger::Ledger;
use dudufu_text::Hinted;
use dudufu_workflow::Toolset;
use secrecy::ExposeSecret;
use url::Url;

use super::{gate, research};
use crate::config::Config;

pub fn client(config: &Config) -> anyhow::Result<Client> {
    let ads = config.google_ads.clone().unwrap_or_default();
    let manager = ads.manager_id.map(|id| {
        id.parse()
            .map_err(|cause| anyhow!("[google_ads] manager_id: {cause}"))
    });
    Ok(Client::new(Settings {
        base_url: private_url(&ads.base_url).context("[google_ads] base_url")?,
        token_url: private_url(&ads.token_url).context("[google_ads] token_url")?,
        auth_url: private_url(&ads.auth_url).context("[google_ads] auth_url")?,
        credentials_file: config.resolve(ads.credentials_file),
        credentials_env: ads.credentials_env,
        developer_token_env: ads.developer_token_env,
        manager: manager.transpose()?,
        timeout: ads.timeout.0,
    }))
}

pub fn toolsets(config: &Config, ledger: &Ledger) -> anyhow::Result<Vec<Toolset>> {
    Ok(vec![
        dudufu_ads_google::tools(client(config)?),
        memory::tools(ledger),
    ])
}

pub fn changes(config: &Config, ledger: &Ledger) -> anyhow::Result<Changes> {
    // A server keeps this for as long as it runs, and the limit must follow edits to the file.
    let file = config.file.clone();
    let rise_limits = move || match Config::load(file.as_deref()) {
        Ok(config) => Ok(config.google_ads.unwrap_or_default().rise_limits()),
        Err(error) => Err(Hinted::new(format!(
            "the limit on budget rises cannot be read: {error:#}"
        ))),
    };
    Ok(Changes {
        client: Arc::new(client(config)?),
        ledger: ledger.clone(),
        workspace: research::layout(config),
        rise_limits: Arc::new(rise_limits),
    })
}

/// Gives the gate the built-in tools that reach an account outside a run.
pub fn register(config: &Config, ledger: &Ledger, gateway: &Gateway) -> anyhow::Result<()> {
    let changes = changes(config, ledger)?;
    dudufu_ads_watch::register(gateway, changes.client.clone());
    changes.register(gateway);
    Ok(())
}

pub fn watch(config: &Config, ledger: &Ledger, gateway: Gateway) -> anyhow::Result<Watch> {
    Ok(Watch {
        ledger: ledger.clone(),
        workspace: research::workspace(config)?,
        gateway,
        headers: config.exports.headers.clone(),
        team: config.watch.team.clone(),
        announces: config.watch.webhook_env.is_some(),
    })
}

/// The watch, on a ledger and a gate of its own.
pub async fn open_watch(config: &Config) -> anyhow::Result<Watch> {
    let ledger = gate::ledger(config).await?;
    watch(config, &ledger, gate::builtin_gateway(config, &ledger)?)
}

/// The watch's webhook, if it has one.
pub fn slack(config: &Config) -> anyhow::Result<Option<Slack>> {
    let slack = |name: &str| anyhow::Ok(Slack::new(gate::secret(name)?.expose_secret())?);
    let slack = config.watch.webhook_env.as_deref().map(slack);
    slack.transpose().context("[watch] webhook_env")
}

/// The projects of the registry, for a command that is about all of them.
pub fn registered(workspace: &Workspace) -> Result<&[Project], Hinted> {
    if workspace.projects().is_empty() {
        let registry = workspace.layout().registry.display();
        let error = Hinted::new(format!("{registry} lists no project"));
        return Err(error.hint("`dudufu init` writes a registry to fill in"));
    }
    Ok(workspace.projects())
}

/// Tokens travel to it, so nobody else may be able to listen.
fn private_url(text: &str) -> anyhow::Result<Url> {
    let url = Url::parse(text)?;
    ensure!(
        is_secure(&url),
        "an address off this machine must start with https://"
    );
    Ok(url)
}
