//! What a key stands for, and the form in which that is stored.

use std::fmt;

use dudufu_text::{Hinted, printable};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The most that a key's subject, groups and claims may take together.
const MAX_ATTRIBUTE_BYTES: usize = 16 << 10;
const MAX_REQUEST_BYTES: usize = 64 << 10;

/// Whom a key stands for.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum Grant {
    Agent {
        route: String,
        subject: Option<String>,
        run: Option<String>,
    },
    Approver {
        subject: String,
    },
    /// A trusted host, which makes a short-lived agent's key on this route for each request of a user.
    Issuer {
        route: String,
    },
}

/// A key that is to be created.
#[derive(Clone, Debug)]
pub struct NewKey {
    pub grant: Grant,
    pub groups: Vec<String>,
    pub claims: Map<String, Value>,
    /// What the user asked, cut into its tokens and the gaps between them. Only their hashes are stored.
    pub request: Option<Vec<String>>,
    /// The id of the issuer's key that orders it, and whose revocation ends it.
    pub issuer: Option<String>,
}

/// The column `granted`.
#[derive(Deserialize, Serialize)]
pub(super) struct Granted {
    /// This comes first, so that pruning can tell a key that has one by how its text starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    #[serde(flatten)]
    pub grant: Grant,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub claims: Map<String, Value>,
    /// This comes last, so that an issuer's keys can be told by how their text ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
}

impl Grant {
    /// The person whom the key acts for, or who approves with it.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Agent { subject, .. } => subject.as_deref(),
            Self::Approver { subject } => Some(subject),
            Self::Issuer { .. } => None,
        }
    }
}

impl From<Grant> for NewKey {
    fn from(grant: Grant) -> Self {
        Self {
            grant,
            groups: Vec::new(),
            claims: Map::new(),
            request: None,
            issuer: None,
        }
    }
}

impl NewKey {
    /// Checks that its names can be shown, and that it is within the limits.
    pub fn check(&self) -> Result<(), Hinted> {
        let subject = self.grant.subject().map(|name| ("a subject", name));
        let groups = self.groups.iter().map(|name| ("a group", name.as_str()));
        let claims = self.claims.keys();
        let claims = claims.map(|name| ("a claim's name", name.as_str()));
        let mut bytes = 0;
        for (what, name) in subject.into_iter().chain(groups).chain(claims) {
            if name.is_empty() || name.trim() != name || printable(name) != name {
                return Err(Hinted::new(format!(
                    "{what} is one line of visible text, with no space around it"
                )));
            }
            bytes += name.len();
        }
        let values = self.claims.values().map(|value| value.to_string().len());
        if bytes + values.sum::<usize>() > MAX_ATTRIBUTE_BYTES {
            return Err(Hinted::new(format!(
                "a key's subject, groups and claims take at most {MAX_ATTRIBUTE_BYTES} bytes"
            )));
        }
        let pieces = self.request.iter().flatten();
        if pieces.map(String::len).sum::<usize>() > MAX_REQUEST_BYTES {
            let message = format!("a request has at most {MAX_REQUEST_BYTES} bytes");
            return Err(Hinted::new(message)
                .hint("give only what the user typed, without documents or earlier results"));
        }
        Ok(())
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Approver { subject } => write!(out, "the approver {subject}"),
            Self::Agent { route, subject, .. } => {
                let subject = subject.as_deref().unwrap_or("nobody");
                write!(out, "an agent on route {route}, acting for {subject}")
            }
            Self::Issuer { route } => write!(out, "an issuer of keys for route {route}"),
        }
    }
}

/// The key as the audit log describes it, which is without the words of the request.
impl fmt::Display for NewKey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.grant)?;
        for group in &self.groups {
            write!(out, ", in the group {group}")?;
        }
        for (name, value) in &self.claims {
            write!(out, ", with the claim {name}={value}")?;
        }
        if self.request.is_some() {
            out.write_str(", bound to a request")?;
        }
        Ok(())
    }
}
