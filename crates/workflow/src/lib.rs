//! Triage, the three-stage protocol, review and the archive.

pub mod triage;
