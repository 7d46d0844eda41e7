//! Creating, listing and revoking keys.

use std::time::Duration;

use dudufu_ledger::{Grant, Key, NewKey};
use dudufu_policy::{Action, known};
use secrecy::SecretString;
use serde_json::{Map, Value};

use crate::{Error, Gateway, Principal};

/// How long a key that is bound to a request lasts, unless its maker says otherwise.
pub const REQUEST_KEY_LIFETIME: Duration = Duration::from_hours(1);
/// The longest life that an issuer may give a key.
pub const MAX_ISSUED_KEY_LIFETIME: Duration = Duration::from_hours(24);

/// The key that an issuer asks for. Its route is the issuer's own.
#[derive(Clone, Debug)]
pub struct KeyOrder {
    /// What the user asked, in the user's own words.
    pub request: String,
    pub subject: Option<String>,
    pub groups: Vec<String>,
    pub claims: Map<String, Value>,
    pub lifetime: Duration,
}

/// A user's request in the form that [`NewKey`] takes.
pub fn request_pieces(request: &str) -> Vec<String> {
    let pieces = known::pieces(request).into_iter();
    pieces.map(str::to_owned).collect()
}

impl Gateway {
    /// Creates a key. Its secret is returned once and kept nowhere.
    pub async fn create_key(
        &self,
        who: &Principal,
        new: impl Into<NewKey>,
        lifetime: Option<Duration>,
    ) -> Result<(Key, SecretString), Error> {
        let new: NewKey = new.into();
        self.authorize(who, Self::action_to_create(&new))?;
        let lifetime = lifetime.or(new.request.is_some().then_some(REQUEST_KEY_LIFETIME));
        self.store_key(who, new, lifetime).await
    }

    /// Creates a short-lived agent's key for one request of a user, on the word of an issuer.
    pub async fn issue_key(
        &self,
        who: &Principal,
        order: KeyOrder,
    ) -> Result<(Key, SecretString), Error> {
        self.authorize(who, Action::IssueKey)?;
        let new = NewKey {
            grant: Grant::Agent {
                route: who.route().to_owned(),
                subject: order.subject,
                run: None,
            },
            groups: order.groups,
            claims: order.claims,
            request: Some(request_pieces(&order.request)),
            issuer: Some(who.id().to_owned()),
        };
        let lifetime = order.lifetime.min(MAX_ISSUED_KEY_LIFETIME);
        self.store_key(who, new, Some(lifetime)).await
    }

    /// What a principal must be allowed to do to create this key.
    pub fn action_to_create(new: &NewKey) -> Action<'static> {
        // Rules trust groups, claims and the request, so an agent may no more give itself those than a subject.
        let is_bare = new.groups.is_empty() && new.claims.is_empty() && new.request.is_none();
        match new.grant {
            Grant::Agent { subject: None, .. } if is_bare => Action::ManageKeys,
            Grant::Agent { .. } | Grant::Issuer { .. } => Action::CreateSubjectKey,
            Grant::Approver { .. } => Action::CreateApproverKey,
        }
    }

    async fn store_key(
        &self,
        who: &Principal,
        new: NewKey,
        lifetime: Option<Duration>,
    ) -> Result<(Key, SecretString), Error> {
        new.check().map_err(Error::Invalid)?;
        Ok(self.ledger().create_key(new, lifetime, who.name()).await?)
    }

    /// Every key, oldest first.
    pub async fn keys(&self, who: &Principal) -> Result<Vec<Key>, Error> {
        self.authorize(who, Action::ManageKeys)?;
        Ok(self.ledger().keys().await?)
    }

    /// Finds a key by its id or, while it is valid, by its secret.
    pub async fn find_key(
        &self,
        who: &Principal,
        id_or_secret: &str,
    ) -> Result<Option<Key>, Error> {
        self.authorize(who, Action::ManageKeys)?;
        match self.ledger().valid_key(id_or_secret).await? {
            Some(key) => Ok(Some(Key::clone(&key))),
            None => Ok(self.ledger().key(id_or_secret).await?),
        }
    }

    /// Revokes a key on every node. Returns false if it had been revoked before.
    pub async fn revoke_key(&self, who: &Principal, id: &str) -> Result<bool, Error> {
        self.authorize(who, Action::ManageKeys)?;
        Ok(self.ledger().revoke_key(id, who.name()).await?)
    }
}
