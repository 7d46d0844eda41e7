//! Drafts checked against sources, and tables stored and loaded.
#![cfg(test)]

mod basis;
mod direction;
mod figures;
mod names;
mod numbers;
mod numeric;
mod queries;
mod quotes;
mod support;
mod tables;
mod version;
mod wording;
