//! The files of a new workspace.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{Error, LAUNCH_PLAYBOOK, Layout};

/// Notes that a knowledge base has until a file of the user's takes their place.
const NOTES: [(&str, &str); 1] = [(LAUNCH_PLAYBOOK, include_str!("../data/starter/launch-playbook.md"))];

pub(crate) fn note(path: &str) -> Option<&'static str> {
    NOTES.iter().find(|(known, _)| *known == path).map(|(_, text)| *text)
}

pub(crate) fn note_paths<'a>() -> impl Iterator<Item = &'a str> {
    NOTES.iter().map(|(path, _)| *path)
}

/// Each starter file, and where it goes.
pub fn starter_files(layout: &Layout) -> Vec<(PathBuf, &'static str)> {
    let mut files = vec![
        (layout.registry.clone(), include_str!("../data/starter/registry.yaml")),
        (layout.markets(), include_str!("../data/starter/markets.yaml")),
        (layout.triage(), include_str!("../data/starter/triage.yaml")),
        (layout.skills.join("README.md"), include_str!("../data/starter/skills.md")),
    ];
    files.extend(NOTES.map(|(path, text)| (layout.knowledge.join(path), text)));
    files
}

/// Writes a file unless something is there already, and says whether it did.
pub fn create_new(path: &Path, text: &str) -> Result<bool, Error> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| Error::in_file(path, error))?;
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(Error::in_file(path, error)),
    }
}
