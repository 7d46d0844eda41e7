//! The ledger and the gate.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;
use dudufu_contract::Severity;
use dudufu_gateway::{Announcer, ApprovalRules, Chat, Gateway, Group, Policy, Setup};
use dudufu_ledger::{Ledger, Location};
use dudufu_upstreams::{Api, Slack, SlackSettings, Webhook};
use secrecy::{ExposeSecret, SecretString};

use super::credentials::{credential, seal};
pub use super::secrets::secret;
use crate::config::results::{Known, Results};
use crate::config::{Config, gate};
use crate::output::notice;

const STATE_FOLDER: &str = ".dudufu";
const DEFAULT_STORE: &str = "sqlite://.dudufu/dudufu.db";
/// More operations left out than this are only counted.
const SHOWN_DIAGNOSTICS: usize = 5;

pub fn location(config: &Config) -> anyhow::Result<Location> {
    let mut location =
        Location::parse(config.store.url.as_deref().unwrap_or(DEFAULT_STORE)).context("[store]")?;
    match (&mut location, &config.store.password_env) {
        (Location::Sqlite(path), _) => *path = config.resolve(&path),
        (Location::Postgres(server), Some(name)) => {
            server
                .config
                .password(secret(name).context("[store]")?.expose_secret());
        }
        (Location::Postgres(_), None) => {}
    }
    if let Location::Postgres(server) = &mut location
        && let Some(file) = &mut server.root_certificates
    {
        *file = config.resolve(&file);
    }
    Ok(location)
}

pub async fn ledger(config: &Config) -> anyhow::Result<Ledger> {
    let ledger = Ledger::open(location(config)?).await?;
    // The state folder holds customers' data, and usually stands in a repository.
    let folder = config.resolve(STATE_FOLDER);
    let ignore = folder.join(".gitignore");
    if folder.exists() && !ignore.exists() {
        std::fs::write(&ignore, "*\n")
            .with_context(|| format!("cannot write {}", ignore.display()))?;
    }
    Ok(ledger)
}

/// The gate with the configured APIs, and the built-in tools that an approver may have to run.
pub async fn gateway(config: &Config) -> anyhow::Result<Gateway> {
    let setup = setup(config)?;
    open(config, &ledger(config).await?, setup)
}

/// The gate without any tool, for keys, records, and decisions that send nothing.
pub async fn bare_gateway(config: &Config) -> anyhow::Result<Gateway> {
    let rules = ApprovalRules {
        groups: groups(config),
        ..ApprovalRules::default()
    };
    let setup = Setup::new(Vec::new(), BTreeMap::new(), rules)?;
    Ok(Gateway::new(ledger(config).await?, setup))
}

/// The gate without `[apis]`, which runs have no use for.
pub fn builtin_gateway(config: &Config, ledger: &Ledger) -> anyhow::Result<Gateway> {
    open(
        config,
        ledger,
        Setup::new(Vec::new(), Default::default(), approval_rules(config)?)?,
    )
}

#[cfg_attr(
    not(feature = "ads"),
    expect(
        unused_variables,
        reason = "the gate alone has no built-in tools to configure"
    )
)]
fn open(config: &Config, ledger: &Ledger, setup: Setup) -> anyhow::Result<Gateway> {
    let gateway = Gateway::new(ledger.clone(), setup);
    #[cfg(feature = "ads")]
    super::ads::register(config, ledger, &gateway)?;
    Ok(gateway)
}

pub fn setup(config: &Config) -> anyhow::Result<Setup> {
    compile(config, approval_rules(config)?, secret)
}

/// For looking at tools and dry runs, which send nothing and so need no secret.
pub fn setup_without_secrets(config: &Config) -> anyhow::Result<Setup> {
    compile(config, ApprovalRules::default(), |_| Ok("".into()))
}

/// Reads the secret in a variable of the environment.
pub type Secrets = fn(&str) -> anyhow::Result<SecretString>;

fn compile(config: &Config, approvals: ApprovalRules, secret: Secrets) -> anyhow::Result<Setup> {
    let apis = config.apis.iter().map(|(name, api)| {
        let credential = api
            .auth
            .clone()
            .map(|auth| credential(config, &format!("apis.{name}"), auth, secret))
            .transpose();
        Ok(Api {
            name: name.clone(),
            openapi: config.resolve(&api.openapi),
            overlays: api
                .overlays
                .iter()
                .map(|overlay| config.resolve(overlay))
                .collect(),
            prefix: api.prefix.clone(),
            base_url: api.base_url.clone(),
            credential: credential.with_context(|| format!("[apis.{name}.auth]"))?,
            subject_header: api.subject_header.clone(),
            require_subject: api.require_subject,
            headers: api.headers.clone(),
            timeout: api.timeout.map(|timeout| timeout.0),
            max_reply_bytes: api.max_reply_bytes,
        })
    });
    let apis = apis.collect::<anyhow::Result<Vec<_>>>()?;
    let routes = config
        .routes
        .iter()
        .map(|(name, route)| (name.clone(), route.scopes.clone()));
    for (name, group) in &config.groups {
        for route in &group.routes {
            config
                .route(route)
                .with_context(|| format!("[groups.{name}]"))?;
        }
    }
    let policy = policy(config)?;
    let mut upstreams = Api::open_all(&apis)?;
    upstreams.extend(super::mcp::upstreams(config, secret)?);
    let mut setup = Setup::with_policy(upstreams, routes.collect(), approvals, &policy)?;
    let results: Vec<_> = config.results.iter().map(Results::rule).collect();
    setup.shape_results(&results)?;
    let known: Vec<_> = config.known.iter().map(Known::rule).collect();
    setup.trust_fields(&known)?;
    if let Some(provider) = super::server::provider(config)? {
        setup.trust(provider)?;
    }
    if let Some(client) = super::server::sign_in_client(config, secret)? {
        setup.offer_sign_in(client);
    }
    seal(config, &mut setup, secret)?;
    report_gaps(&setup);
    Ok(setup)
}

fn policy(config: &Config) -> anyhow::Result<Policy> {
    let rules = config.rules.iter().map(|rule| rule.to_policy());
    Ok(Policy {
        version: config.version.as_str().into(),
        rules: rules.collect::<Result<_, _>>()?,
    })
}

fn report_gaps(setup: &Setup) {
    let mut errors = setup
        .diagnostics()
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error);
    errors
        .by_ref()
        .take(SHOWN_DIAGNOSTICS)
        .for_each(report_left_out);
    if let more @ 1.. = errors.count() {
        warn(format_args!(
            "{more} more errors\nhint: `dudufu lint` lists them all"
        ));
    }
    setup.warnings().iter().for_each(warn);
}

/// An operation that is withheld is an error in a server's log. Other commands go on without it.
fn report_left_out(error: &dudufu_contract::Diagnostic) {
    if tracing::enabled!(tracing::Level::ERROR) {
        tracing::error!("left out: {error}");
    } else {
        warn(format_args!("left out: {error}"));
    }
}

/// A server's standard error is its log, which a program may be reading.
fn warn(warning: impl std::fmt::Display) {
    if tracing::enabled!(tracing::Level::ERROR) {
        tracing::warn!("{warning}");
    } else {
        notice(format_args!("warning: {warning}"));
    }
}

fn approval_rules(config: &Config) -> anyhow::Result<ApprovalRules> {
    let approvals = &config.approvals;
    let public_url = config.server.public_url.as_ref();
    let default = ApprovalRules::default();
    let webhook = approvals.webhook.as_ref().map(webhook);
    let slack = approvals.slack.as_ref().map(slack);
    Ok(ApprovalRules {
        expiry: approvals.expiry.map_or(default.expiry, |expiry| expiry.0),
        allow_own_calls: approvals.allow_own_calls.unwrap_or(default.allow_own_calls),
        max_held: approvals.max_held.unwrap_or(default.max_held),
        groups: groups(config),
        public_origin: public_url.map(|url| url.origin().ascii_serialization()),
        webhook: webhook.transpose().context("[approvals.webhook]")?,
        chat: slack.transpose().context("[approvals.slack]")?,
    })
}

fn groups(config: &Config) -> BTreeMap<String, Group> {
    let groups = config.groups.clone().into_iter().map(|(name, group)| {
        let group = Group {
            everything: group.everything,
            routes: group.routes,
            projects: group.projects,
            steer: group.steer,
        };
        (name, group)
    });
    groups.collect()
}

fn webhook(settings: &gate::Webhook) -> anyhow::Result<Arc<dyn Announcer>> {
    let secret = secret(&settings.secret_env)?;
    let webhook = Webhook::new(&settings.url, &secret)?;
    Ok(Arc::new(webhook.held_only(settings.held_only)))
}

fn slack(settings: &gate::Slack) -> anyhow::Result<Arc<dyn Chat>> {
    Ok(Arc::new(Slack::new(SlackSettings {
        bot_token: secret(&settings.bot_token_env)?,
        signing_secret: secret(&settings.signing_secret_env)?,
        channel: settings.channel.clone(),
        channels: settings.channels.clone(),
        api_url: settings.api_url.clone(),
    })?))
}
