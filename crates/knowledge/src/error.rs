//! What can be wrong with a workspace.

use std::fmt::Display;
use std::path::Path;

/// A fault in the user's files or in a name that they gave, with what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub fn new(cause: impl Display, hint: impl Display) -> Self {
        Self(format!("{cause}\nhint: {hint}"))
    }

    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}
