//! Google Ads exports, checks, ad rules, changes and playbooks.

pub mod analysis;
pub mod change;
pub mod domain;
pub mod editor;
pub mod export;
pub mod launch;
pub mod light;
pub mod memory;
pub mod playbook;
pub mod rules;
pub mod sample;
pub mod table;
