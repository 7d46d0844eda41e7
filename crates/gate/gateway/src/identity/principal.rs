//! The sealed principal, and every way to make one that takes no credential.

use std::env;
use std::io::{IsTerminal, stdin};
use std::sync::Arc;

use dudufu_ledger::{BoundRequest, Caller, Grant, Key, local_user};
use dudufu_policy::{Identity, Issuer, Kind, known};
use secrecy::SecretString;
use uuid::Uuid;

use super::Attributes;
use super::stored::{self, RouteKind};
use crate::telemetry::TraceContext;

/// Agent programs set one of these in the shells that they start.
pub const AGENT_SHELL_VARIABLES: [&str; 7] = [
    "AI_AGENT",
    "CLAUDECODE",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "HERMES_SESSION_ID",
];

/// Whoever asks the gate for something. Clones are cheap.
///
/// Only a verified credential makes one that has a subject and can act. The constructors here are for the local
/// operator and for dudufu's own parts, and none of them takes a subject as text.
#[derive(Clone, Debug)]
pub struct Principal {
    identity: Arc<Identity>,
    /// How calls and audit records name it. Of a token's several routes, this has the one in use.
    caller: Arc<Caller>,
    route_kind: RouteKind,
    /// What the user asked, if the credential is a key that is bound to it.
    request: Option<Arc<BoundRequest>>,
    /// The id under which the ledger keeps its claims, if the credential is a token.
    claims_id: Option<Arc<str>>,
    /// The span that its calls belong under.
    trace: Option<TraceContext>,
    /// The token itself, which an upstream's may be exchanged for.
    token: Option<Arc<SecretString>>,
}

impl Principal {
    /// Whoever runs this process: a person if it has a terminal, and otherwise a script or an agent program.
    pub fn operator() -> Self {
        let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
        let kind = if stdin().is_terminal() {
            Kind::Approver
        } else if AGENT_SHELL_VARIABLES.iter().any(is_set) {
            Kind::AgentShell
        } else {
            Kind::Script
        };
        Self::without_route(Identity::new(local_user(), kind, Issuer::Local))
    }

    /// The operator, who calls the tools of a configured route without a key.
    pub fn local_agent(route: &str) -> Self {
        Self::local(local_user(), Kind::Agent, route, None)
    }

    /// The agent that started this process to use a configured route, without a key.
    pub fn stdio_agent(route: &str) -> Self {
        Self::local(format!("stdio:{route}"), Kind::Agent, route, None)
    }

    /// One playing of a stage, on a built-in route. No other principal has its id.
    pub fn stage(route: &str, run: &str) -> Self {
        let id = format!("run:{run}:{}", Uuid::new_v4().simple());
        Self::local(id, Kind::Stage, route, Some(run))
    }

    /// The user's own agent between stages, on a built-in route.
    pub fn host(route: &str) -> Self {
        Self::local("host".to_owned(), Kind::Stage, route, None)
    }

    /// The part of dudufu that owns a built-in route, at work on a run.
    pub fn component(route: &str, run: &str) -> Self {
        Self::local(route.to_owned(), Kind::Component, route, Some(run))
    }

    /// The same for work that belongs to no run, such as the morning watch.
    pub fn routine(route: &str) -> Self {
        Self::local(route.to_owned(), Kind::Component, route, None)
    }

    /// As [`Self::component`], for a call that a person asked for. The call has that person's verified subject.
    pub fn component_for(route: &str, run: &str, person: &Self) -> Self {
        let identity = Identity {
            subject: person.identity.subject.clone(),
            routes: vec![route.to_owned()],
            ..Identity::new(route, Kind::Component, Issuer::Local)
        };
        Self::new(Arc::new(identity), route, Some(run))
    }

    /// The id of its credential.
    pub fn id(&self) -> &str {
        &self.identity.id
    }

    /// The name under which its decisions are recorded.
    pub fn name(&self) -> &str {
        match (&self.identity.subject, self.identity.kind) {
            (Some(subject), _) => subject,
            (None, Kind::Component) => "dudufu",
            (None, _) => self.id(),
        }
    }

    /// The route that it calls on. This is empty for a principal that makes no calls.
    pub fn route(&self) -> &str {
        &self.caller.route
    }

    /// The facts that decisions read.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// How calls and audit records name it.
    pub fn caller(&self) -> &Arc<Caller> {
        &self.caller
    }

    /// Whether `value` stands whole in the request that its key is bound to.
    pub fn was_asked_for(&self, value: &str) -> bool {
        self.request.as_ref().is_some_and(|request| {
            known::pieces_of_value(value).is_some_and(|pieces| request.contains(&pieces))
        })
    }

    /// The same principal, with its calls under the span `parent` if there is one.
    pub fn within(mut self, parent: Option<TraceContext>) -> Self {
        self.trace = parent.or(self.trace);
        self
    }

    pub(crate) fn trace(&self) -> Option<TraceContext> {
        self.trace
    }

    pub(crate) fn claims_id(&self) -> Option<&Arc<str>> {
        self.claims_id.as_ref()
    }

    pub(crate) fn token(&self) -> Option<&SecretString> {
        self.token.as_deref()
    }

    pub(super) fn set_token(&mut self, token: Arc<SecretString>, claims_id: Option<Arc<str>>) {
        self.token = Some(token);
        self.claims_id = claims_id;
    }

    pub(crate) fn route_kind(&self) -> RouteKind {
        self.route_kind
    }

    pub(super) fn new(identity: Arc<Identity>, route: &str, run: Option<&str>) -> Self {
        let caller = Arc::new(Caller {
            id: identity.id.clone(),
            route: route.to_owned(),
            subject: identity.subject.clone(),
            client: identity.client.clone(),
            run: run.map(str::to_owned),
        });
        let route_kind = match identity.kind {
            Kind::Stage | Kind::Component => RouteKind::Builtin,
            _ => RouteKind::Configured,
        };
        Self {
            identity,
            caller,
            route_kind,
            request: None,
            claims_id: None,
            trace: None,
            token: None,
        }
    }

    pub(super) fn without_route(identity: Identity) -> Self {
        Self::new(Arc::new(identity), "", None)
    }

    /// The holder of a key that has been verified.
    pub(crate) fn of_key(key: &Key) -> Self {
        let (kind, route, run) = match &key.grant {
            Grant::Agent { route, run, .. } => (Kind::Agent, Some(route), run.as_deref()),
            Grant::Approver { .. } => (Kind::Approver, None, None),
            Grant::Issuer { route } => (Kind::KeyIssuer, Some(route), None),
        };
        let identity = Identity {
            subject: key.grant.subject().map(str::to_owned),
            groups: key.groups.clone(),
            claims: key.claims.clone(),
            routes: route.into_iter().cloned().collect(),
            ..Identity::new(&key.id, kind, Issuer::Ledger)
        };
        Self {
            request: key.request.clone(),
            ..Self::new(Arc::new(identity), route.map_or("", String::as_str), run)
        }
    }

    /// Stands in for a caller, to see what the gate would decide. It can make no call.
    pub(crate) fn supposed(caller: &Caller) -> Self {
        Self::supposed_with(caller, Attributes::default())
    }

    /// As [`Self::supposed`], with what the caller's credential says of it.
    pub(crate) fn supposed_with(caller: &Caller, attributes: Attributes) -> Self {
        let identity = Identity {
            client: attributes.client.or_else(|| caller.client.clone()),
            groups: attributes.groups,
            claims: attributes.claims,
            subject: caller.subject.clone(),
            routes: vec![caller.route.clone()],
            ..Identity::new(&caller.id, Kind::Supposed, Issuer::Local)
        };
        Self {
            route_kind: stored::route_kind(&caller.route),
            ..Self::new(Arc::new(identity), &caller.route, caller.run.as_deref())
        }
    }

    fn local(id: String, kind: Kind, route: &str, run: Option<&str>) -> Self {
        let identity = Identity {
            routes: vec![route.to_owned()],
            ..Identity::new(id, kind, Issuer::Local)
        };
        Self::new(Arc::new(identity), route, run)
    }
}
