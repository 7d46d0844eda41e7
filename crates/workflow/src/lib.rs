//! Triage, the three-stage protocol, review and the archive.
//!

mod agent;
pub mod archive;
mod domain;
mod early;
mod role;
mod run;
mod toolset;
pub mod triage;

pub use agent::{Agent, AgentError, Cast, ChecksOnly, Usage};
pub use archive::{Archive, Deliverable, Label, Objection, Pause, Recipient, Status, Summary, Verdict};
pub use domain::{Domain, Section, Setting};
pub use early::{Refusal, Stage};
pub use role::Role;
pub use run::{Input, Run, Settings, Task};
pub use toolset::{ToolError, ToolOutput, Toolset};
