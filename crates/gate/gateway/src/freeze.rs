//! Freezing and thawing, and what a freeze stops.
//!
//! A frozen subject or client can neither call nor decide. A frozen tool, or a freeze of everything, stops calls only,
//! so that people can still look, deny and settle. Held calls stay held.

use dudufu_ledger::{Freeze, FreezeTarget};
use dudufu_policy::{Action, Denial};

use crate::call::shorten;
use crate::identity::{CredentialKind, credential_kind, hashed_subject};
use crate::{Caller, Error, Gateway, Principal};

const MAX_REASON_BYTES: usize = 2000;

impl Gateway {
    /// Freezes `target`. No node accepts its calls once this returns. Returns false if it was frozen already.
    pub async fn freeze(
        &self,
        who: &Principal,
        target: &FreezeTarget,
        reason: Option<&str>,
    ) -> Result<bool, Error> {
        self.authorize(who, Action::ManageKeys)?;
        let ledger = self.ledger();
        Ok(ledger.freeze(target, who.name(), kept(reason)).await?)
    }

    /// Lifts the freeze of `target`, and no other. Returns false if there was none.
    pub async fn thaw(
        &self,
        who: &Principal,
        target: &FreezeTarget,
        reason: Option<&str>,
    ) -> Result<bool, Error> {
        self.authorize(who, Action::Overrule)?;
        Ok(self.ledger().thaw(target, who.name(), kept(reason)).await?)
    }

    /// Every freeze, oldest first.
    pub async fn freezes(&self, who: &Principal) -> Result<Vec<Freeze>, Error> {
        self.authorize(who, Action::Inspect)?;
        Ok(self.ledger().freezes().await?)
    }

    /// How many freezes are in force.
    pub async fn count_freezes(&self) -> Result<usize, Error> {
        Ok(self.ledger().freezes().await?.len())
    }

    /// The freeze that stops a call of `tool` by `caller` now, if one does.
    pub async fn freeze_of_call(
        &self,
        caller: &Caller,
        tool: &str,
    ) -> dudufu_ledger::Result<Option<Denial>> {
        self.ledger().catch_up().await?;
        Ok(self.denial(|target| match target {
            FreezeTarget::All => true,
            FreezeTarget::Tool(name) => name == tool,
            party => is_party(party, caller),
        }))
    }

    /// Refuses a frozen subject or client, as of the check of its credential.
    ///
    /// An agent gets as far as its call, so that the audit log has the tool that it tried.
    pub(crate) fn refuse_frozen(&self, who: &Principal, action: Action<'_>) -> Result<(), Denial> {
        if matches!(action, Action::Call { .. } | Action::Preview { .. }) {
            return Ok(());
        }
        self.denial(|target| is_party(target, who.caller()))
            .map_or(Ok(()), Err)
    }

    /// The freeze of the person with this name, or of the client that they came through.
    pub(crate) fn freeze_of_person(&self, name: &str, client: Option<&str>) -> Option<Denial> {
        let subject = FreezeTarget::subject(name);
        self.denial(|target| match target {
            FreezeTarget::Client(frozen) => client == Some(frozen.as_str()),
            other => *other == subject,
        })
    }

    /// The freeze of a person who has just come from the identity provider.
    pub(crate) fn freeze_of_visitor(&self, name: &str) -> Option<Denial> {
        let subject = FreezeTarget::subject(name);
        self.denial(|target| *target == FreezeTarget::Tokens || *target == subject)
    }

    fn denial(&self, applies: impl Fn(&FreezeTarget) -> bool) -> Option<Denial> {
        let target = self.ledger().frozen(applies)?;
        Some(Denial::Frozen(target.to_string()))
    }
}

/// Whether `target` is the caller's subject, client or kind of credential. A machine's token is named by its subject claim.
fn is_party(target: &FreezeTarget, caller: &Caller) -> bool {
    match target {
        FreezeTarget::Subject(name) => {
            hashed_subject(caller).is_some_and(|subject| subject.to_lowercase() == *name)
        }
        FreezeTarget::Client(name) => caller.client.as_ref() == Some(name),
        FreezeTarget::Tokens => credential_kind(&caller.id) == CredentialKind::Token,
        FreezeTarget::All | FreezeTarget::Tool(_) => false,
    }
}

fn kept(reason: Option<&str>) -> Option<String> {
    reason.map(|words| shorten(words, MAX_REASON_BYTES).to_owned())
}
