//! The one gate: validate, decide, record, dispatch.
//!
//! A call's path reads top to bottom in `call`. `permit` decides, and makes the only value that `dispatch` accepts.
//! `identity` makes the [`Principal`] that every method takes, and no caller reaches the ledger around them.

mod address;
mod announce;
mod approval;
mod builtin;
mod call;
mod chat;
mod delegation;
mod directory;
mod dispatch;
mod dry_run;
mod freeze;
mod handover;
mod identity;
mod judge;
mod keys;
mod known;
mod oauth;
mod permit;
mod quorum;
mod reach;
mod records;
mod refusal;
mod rehearsal;
mod replay;
mod reply;
mod results;
mod rules;
mod setup;
mod status;
pub mod telemetry;
mod upstream;
mod watcher;
mod withheld;

use std::sync::{Arc, Once, OnceLock};

use arc_swap::{ArcSwap, ArcSwapOption};
use dudufu_ledger::Ledger;
pub use dudufu_ledger::{CallId, Caller, Change, Reason, Status};
pub use dudufu_policy::{Action, Denial, Group, Reach};
use foldhash::HashMap;
use parking_lot::RwLock;
use tokio_util::task::TaskTracker;

pub use crate::address::{client_for, is_secure, is_this_machine, may_use_proxy};
pub use crate::announce::{Announcer, News, Undelivered};
pub use crate::approval::ApprovalObserver;
pub use crate::builtin::{Builtin, Failure, schema_of};
pub use crate::call::Request;
pub use crate::chat::{Chat, Click, SignedRequest, Unverified};
pub use crate::delegation::{
    CONSENT_PATH, ConsentRequest, Delegation, Flow, Registration, UserToken,
};
use crate::directory::Directory;
pub use crate::directory::Tools;
pub use crate::dry_run::{DryRun, PlannedRequest};
use crate::identity::RouteKind;
pub use crate::identity::{
    AGENT_SHELL_VARIABLES, Attributes, PROBE_HEADER, Person, Principal, Provider, Rejection,
    SignInAttempt, SignInClient, SignInError, token_id,
};
pub use crate::keys::{KeyOrder, MAX_ISSUED_KEY_LIFETIME, REQUEST_KEY_LIFETIME, request_pieces};
pub use crate::permit::Permit;
pub use crate::refusal::{Code, Error, Refusal};
pub use crate::rehearsal::{Rehearsal, Rehearsed, Supposed};
pub use crate::replay::{Changed, Replay, Skipped};
pub use crate::reply::Reply;
pub use crate::rules::Policy;
pub use crate::setup::{ApprovalRules, Setup};
pub use crate::upstream::Upstream;
pub use crate::watcher::{Progress, Watcher};

/// The gate. Clones share it.
#[derive(Clone)]
pub struct Gateway(Arc<Shared>);

struct Shared {
    ledger: Ledger,
    setup: ArcSwap<Setup>,
    builtins: builtin::Builtins,
    approval_observer: ArcSwapOption<ApprovalObserver>,
    /// The principal of each key that has been used, by the key's id.
    key_holders: RwLock<HashMap<String, Principal>>,
    /// Calls in flight and announcements under way. Closed when the gate drains.
    work: TaskTracker,
    looks_for_handovers: Once,
    /// Set once this process delivers left-over news, to where it serves the console.
    own_origin: OnceLock<Option<String>>,
}

impl Gateway {
    pub fn new(ledger: Ledger, setup: Setup) -> Self {
        setup.directory.start(&Directory::default());
        let setup = ArcSwap::from_pointee(setup);
        Self(Arc::new(Shared {
            ledger,
            setup,
            builtins: builtin::Builtins::default(),
            approval_observer: ArcSwapOption::empty(),
            key_holders: RwLock::default(),
            work: TaskTracker::new(),
            looks_for_handovers: Once::new(),
            own_origin: OnceLock::new(),
        }))
    }

    /// Replaces the setup. Calls in flight finish under the setup that they started with.
    pub fn reload(&self, mut setup: Setup) {
        setup.inherit_signing_keys(&self.0.setup.load());
        setup.directory.start(&self.0.setup.load().directory);
        let previous = self.0.setup.swap(Arc::new(setup));
        self.0.work.spawn(previous.directory.retirement());
    }

    /// Whether the ledger takes writes. While it does not, calls are refused.
    pub fn is_healthy(&self) -> bool {
        self.0.ledger.is_healthy()
    }

    /// Fails unless a call could start now: the gate is not draining, and the ledger takes writes and answers.
    pub async fn ready(&self) -> Result<(), Refusal> {
        if self.0.work.is_closed() {
            return Err(Refusal::shutting_down());
        }
        self.ledger().ready().await?;
        Ok(self.ledger().catch_up().await?)
    }

    /// Where people find the console, if the configuration says.
    pub fn public_origin(&self) -> Option<String> {
        self.0.setup.load().approvals.public_origin.clone()
    }

    /// Adds a tool that runs in this process. It replaces a built-in tool of the same name.
    pub fn add_builtin(&self, tool: Builtin) {
        self.0.builtins.add_tool(tool);
    }

    /// `name` has a dot in it, which keeps it apart from every configured route.
    pub fn add_builtin_route(&self, name: &str, scopes: &[&str]) {
        self.0.builtins.add_route(name, scopes);
    }

    /// The configured routes, by name.
    pub fn routes(&self) -> Vec<String> {
        self.0.setup.load().directory.routes()
    }

    /// The tools that the caller may call, and no others.
    pub fn tools(&self, who: &Principal) -> Result<Tools, Refusal> {
        let directory = self.directory(who)?;
        let caller = who.caller();
        Ok(directory.route(caller)?.tools(caller).clone())
    }

    /// Refuses new calls, waits for those in flight, shuts the upstreams down, and commits the last records.
    pub async fn drain(&self) {
        self.0.work.close();
        self.0.work.wait().await;
        self.0.setup.load_full().directory.shut_down().await;
        if let Err(error) = self.0.ledger.flush().await {
            tracing::error!(%error, "the last audit records could not be written");
        }
    }

    /// The tools among which the principal's route chooses.
    fn directory(&self, who: &Principal) -> Result<Arc<Directory>, Refusal> {
        who.may(Action::Preview { route: who.route() })?;
        match who.route_kind() {
            RouteKind::Builtin => self.0.builtins.directory(),
            RouteKind::Configured => Ok(self.0.setup.load().directory.clone()),
        }
    }

    fn ledger(&self) -> &Ledger {
        &self.0.ledger
    }
}
