//! A user connects their own account at an upstream: the authorization code grant, with PKCE.
//!
//! The link that an agent passes on names nobody. The account goes to whoever signs in at the identity provider in
//! the browser that opens it, and only that browser can finish, since it alone holds the sealed ticket.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use dudufu_ledger::{Consent, TokenSlot};
use dudufu_policy::Action;
use dudufu_text::Hinted;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use url::Url;

use super::vault::Kept;
use super::{Delegation, Flow, Lack};
use crate::{Error, Gateway, Person, Principal, oauth};

/// Where the identity provider leads back to. Each upstream's link and callback are below it.
pub const CONSENT_PATH: &str = "/console/connect";
/// How long a user has for the upstream's pages.
const TICKET_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// The parameters of an authorization request that the gate sets itself.
const OWN_PARAMETERS: [&str; 9] = [
    "audience",
    "client_id",
    "code_challenge",
    "code_challenge_method",
    "redirect_uri",
    "resource",
    "response_type",
    "scope",
    "state",
];

/// A request for a user's consent, which has begun.
pub struct ConsentRequest {
    /// Where to send the browser.
    pub url: Url,
    /// Comes back in the query.
    pub state: String,
    /// For the browser to keep in a cookie that no script can read.
    pub ticket: String,
}

#[derive(Deserialize, Serialize)]
struct Ticket {
    subject: String,
    verifier: String,
    expires: Timestamp,
}

pub(super) fn check_parameters(parameters: &BTreeMap<String, String>) -> Result<(), Hinted> {
    match OWN_PARAMETERS
        .iter()
        .find(|name| parameters.contains_key(**name))
    {
        Some(name) => Err(
            Hinted::new(format!("the gate sets the parameter `{name}` itself")).hint("remove it"),
        ),
        None => Ok(()),
    }
}

impl Delegation {
    /// The link at which a user connects their account, if that is how tokens are got.
    pub(super) fn consent_url(&self) -> Option<Url> {
        self.page(&[&self.upstream])
    }

    /// Each upstream has its own, so that one cannot pass its answer off as another's (RFC 9700, 4.4.2).
    fn callback_url(&self) -> Option<Url> {
        self.page(&[&self.upstream, "callback"])
    }

    fn page(&self, segments: &[&str]) -> Option<Url> {
        let Flow::Consent { public_url, .. } = &self.flow else {
            return None;
        };
        let mut url = public_url.join(CONSENT_PATH).ok()?;
        url.path_segments_mut().ok()?.extend(segments);
        Some(url)
    }

    fn authorization_url(&self, state: &str, verifier: &str) -> Option<Url> {
        let Flow::Consent {
            authorization_url,
            parameters,
            ..
        } = &self.flow
        else {
            return None;
        };
        let registration = &self.server.registration;
        let challenge = oauth::code_challenge(verifier);
        let mut url = authorization_url.clone();
        url.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", &registration.client_id)
            .append_pair("redirect_uri", self.callback_url()?.as_str())
            .append_pair("state", state)
            .append_pair("code_challenge", &challenge)
            .append_pair("code_challenge_method", "S256")
            .extend_pairs(registration.target())
            .extend_pairs(parameters);
        Some(url)
    }

    /// A ticket opens only for its own upstream and request.
    fn ticket_context<'a>(&'a self, state: &'a str) -> [&'a str; 4] {
        ["ticket", &self.upstream, &self.fingerprint, state]
    }
}

impl Gateway {
    /// Where the identity provider is to lead back to, if users connect accounts for any upstream.
    pub fn consent_sign_in_url(&self) -> Option<Url> {
        let setup = self.0.setup.load();
        setup
            .directory
            .delegations()
            .find_map(|delegation| delegation.page(&[]))
    }

    /// Whether users connect accounts for `upstream`.
    pub fn takes_consent(&self, upstream: &str) -> bool {
        self.consenting(upstream).is_ok()
    }

    /// Begins to ask a person who has just signed in for the use of their account.
    pub fn begin_consent(&self, person: &Person, upstream: &str) -> Result<ConsentRequest, Error> {
        let delegation = self.consenting(upstream)?;
        let random = || hex::encode(rand::random::<[u8; 32]>());
        let state = random();
        let ticket = Ticket {
            subject: person.subject().to_owned(),
            verifier: random(),
            expires: Timestamp::now() + TICKET_LIFETIME,
        };
        let url = delegation.authorization_url(&state, &ticket.verifier);
        let sealed = self
            .sealer()?
            .seal(&delegation.ticket_context(&state), &ticket);
        Ok(ConsentRequest {
            url: url.ok_or_else(no_such_upstream)?,
            state,
            ticket: BASE64_URL_SAFE_NO_PAD.encode(sealed.ok_or(Lack::NoKey)?),
        })
    }

    /// Redeems the upstream's `code`, and keeps the tokens for the person of the `ticket`. Returns their subject.
    pub async fn finish_consent(
        &self,
        upstream: &str,
        ticket: &str,
        state: &str,
        code: &str,
    ) -> Result<String, Error> {
        let delegation = self.consenting(upstream)?;
        let sealed = BASE64_URL_SAFE_NO_PAD.decode(ticket).unwrap_or_default();
        let opened = self
            .sealer()?
            .open::<Ticket>(&delegation.ticket_context(state), &sealed);
        let ticket = opened
            .map(|opened| opened.value)
            .filter(|ticket| Timestamp::now() < ticket.expires);
        let ticket = ticket.ok_or_else(|| {
            Error::Invalid(
                Hinted::new("this was begun in another browser, or too long ago")
                    .hint("open the link again"),
            )
        })?;

        // Whoever has taken over a person's sign-in must not leave an account of their own in that person's place.
        self.ledger().catch_up().await?;
        if let Some(freeze) = self.freeze_of_visitor(&ticket.subject) {
            return Err(Error::Forbidden(freeze));
        }

        let callback = delegation.callback_url().ok_or_else(no_such_upstream)?;
        let tokens = delegation
            .server
            .redeem(code, &ticket.verifier, &callback)
            .await;
        let kept = Kept {
            tokens: tokens.map_err(Lack::from)?,
            subject_token: None,
        };
        let action = dudufu_ledger::Action::new(&ticket.subject, "consent.give", upstream);
        let vault = self.vault(&delegation, Some(&ticket.subject), None)?;
        vault.save(&kept, None, Some(action)).await?;
        Ok(ticket.subject)
    }

    /// Every account that is connected.
    pub async fn consents(&self, who: &Principal) -> Result<Vec<Consent>, Error> {
        self.authorize(who, Action::ManageKeys)?;
        Ok(self.ledger().consents().await?)
    }

    /// Deletes the tokens of a connected account, on every node at once.
    pub async fn revoke_consent(&self, who: &Principal, consent: &Consent) -> Result<(), Error> {
        self.authorize(who, Action::ManageKeys)?;
        let slot = TokenSlot::new(&consent.upstream, &consent.subject, None);
        let action = dudufu_ledger::Action::new(who.name(), "consent.revoke", &consent.upstream)
            .detail(&consent.subject);
        self.ledger()
            .delete_user_tokens(&slot, Some(action))
            .await?;
        Ok(())
    }

    fn consenting(&self, upstream: &str) -> Result<Arc<Delegation>, Error> {
        let setup = self.0.setup.load();
        let mut delegations = setup.directory.delegations();
        let named = delegations.find(|delegation| {
            delegation.upstream == upstream && matches!(delegation.flow, Flow::Consent { .. })
        });
        named.cloned().ok_or_else(no_such_upstream)
    }
}

fn no_such_upstream() -> Error {
    Error::Invalid(Hinted::new("there is no such account to connect"))
}

impl From<Lack> for Error {
    fn from(lack: Lack) -> Self {
        Self::Unavailable(Hinted::new(format!(
            "the account was not connected: {lack}"
        )))
    }
}
