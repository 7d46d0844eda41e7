//! Turns a credential into a [`Principal`], and asks the policy what a principal may do.

mod claims;
mod fetch;
mod jwks;
mod jwt;
mod oidc;
mod principal;
mod provider;
mod recall;
mod sign_in;
mod stored;

use std::sync::Arc;

use dudufu_ledger::{Call, Caller, Record};
use dudufu_policy::{Action, Denial, Owner};

pub use self::jwt::Rejection;
pub(crate) use self::jwt::Verifier;
pub(crate) use self::oidc::RelyingParty;
pub use self::oidc::{Person, SignInAttempt, SignInClient, SignInError};
pub use self::principal::{AGENT_SHELL_VARIABLES, Principal};
pub use self::provider::Provider;
pub use self::recall::Attributes;
pub use self::sign_in::PROBE_HEADER;
pub use self::stored::token_id;
pub(crate) use self::stored::{
    CredentialKind, RouteKind, credential_kind, hashed_subject, is_stage_route, route_kind,
};
use crate::{Error, Gateway};

const MAX_KEY_HOLDERS: usize = 10_000;

impl Gateway {
    /// Verifies a key or a token. A token may open several routes, and `route` picks the one to use.
    pub async fn authenticate(
        &self,
        credential: &str,
        route: Option<&str>,
    ) -> Result<Principal, Rejection> {
        if !dudufu_ledger::is_key(credential)
            && let Some(verifier) = self.verifier()
        {
            self.ledger().catch_up().await?;
            let keep = |identity: &_| self.keep_claims(identity);
            return verifier.verify(credential, route, keep).await;
        }
        self.authenticate_key(credential).await
    }

    /// Verifies a key, where a token is not accepted.
    pub async fn authenticate_key(&self, secret: &str) -> Result<Principal, Rejection> {
        let key = self.ledger().valid_key(secret).await?;
        let key = key.ok_or(Rejection::UnknownKey)?;
        // What a key grants never changes, so its principal is made once.
        if let Some(holder) = self.0.key_holders.read().get(&key.id) {
            return Ok(holder.clone());
        }
        let holder = Principal::of_key(&key);
        let mut holders = self.0.key_holders.write();
        if holders.len() >= MAX_KEY_HOLDERS {
            holders.clear();
        }
        holders.insert(key.id.clone(), holder.clone());
        Ok(holder)
    }

    /// The identity provider whose tokens count, if there is one.
    pub fn provider(&self) -> Option<Arc<Provider>> {
        Some(self.verifier()?.provider.clone())
    }

    /// Answers whether `who` may do `action`, and puts a refusal into the audit log.
    ///
    /// Every method of the gate asks this itself. Call it only for what the gate does not do, such as steering a run.
    pub fn authorize(&self, who: &Principal, action: Action<'_>) -> Result<(), Error> {
        let answer = who
            .may(action)
            .and_then(|()| self.refuse_frozen(who, action))
            .and_then(|()| self.reach(who).allows(action));
        answer.map_err(|denial| self.forbid(who, action, denial))
    }

    /// Puts a refused attempt into the audit log, and returns its error.
    pub(crate) fn forbid(&self, who: &Principal, action: Action<'_>, denial: Denial) -> Error {
        let error = Error::Forbidden(denial);
        let attempt = dudufu_ledger::Action::new(who.id(), "access.request", action.name())
            .detail(error.to_string())
            .refused();
        self.ledger().record(&Record {
            route: who.route().into(),
            subject: who.identity().subject.as_deref().map(Into::into),
            client: who.identity().client.as_deref().map(Into::into),
            code: Some(error.code().into()),
            ..attempt.record()
        });
        error
    }

    /// An agent on `route`, for listing tools and for dry runs. It can make no call.
    pub fn suppose(
        &self,
        who: &Principal,
        route: &str,
        subject: Option<&str>,
    ) -> Result<Principal, Error> {
        self.suppose_with(who, route, subject, Attributes::default())
    }

    /// As [`Self::suppose`], with groups and claims for rules to read.
    pub fn suppose_with(
        &self,
        who: &Principal,
        route: &str,
        subject: Option<&str>,
        attributes: Attributes,
    ) -> Result<Principal, Error> {
        self.authorize(who, Action::Inspect)?;
        let caller = Caller {
            id: who.id().to_owned(),
            route: route.to_owned(),
            subject: subject.map(str::to_owned),
            client: None,
            run: None,
        };
        Ok(Principal::supposed_with(&caller, attributes))
    }

    /// Says what the credential behind a held call has lost since the call was made, if anything.
    pub(crate) async fn lapse(&self, call: &Call) -> Result<Option<&'static str>, Error> {
        let caller = &call.caller;
        let (still_holds, lapse) = match credential_kind(&caller.id) {
            CredentialKind::None => return Ok(None),
            CredentialKind::Key => {
                let key = self.ledger().key(&caller.id).await?;
                (
                    key.is_some_and(|key| key.is_valid()),
                    "the caller's key has been revoked or has expired",
                )
            }
            CredentialKind::Token => {
                let provider = self.provider().ok_or_else(|| {
                    Error::not_configured("has no [identity] to check the caller's token against")
                })?;
                let token = call.hold.as_ref().and_then(|hold| hold.token.as_ref());
                (
                    provider.still_opens(token, &caller.route),
                    "[identity] has stopped giving the caller's token this route",
                )
            }
        };
        Ok((!still_holds).then_some(lapse))
    }

    fn verifier(&self) -> Option<Arc<Verifier>> {
        self.0.setup.load().verifier.clone()
    }
}

impl Principal {
    /// As [`Gateway::authorize`], for a caller that records the refusal itself.
    pub fn may(&self, action: Action<'_>) -> Result<(), Denial> {
        dudufu_policy::authorize(self.identity(), action)
    }
}

/// A stored caller, as the policy takes it.
pub(crate) fn owner(caller: &Caller) -> Owner<'_> {
    Owner {
        id: &caller.id,
        route: &caller.route,
        subject: caller.subject.as_deref(),
    }
}
