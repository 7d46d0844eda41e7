//! The project registry, markets, skills and knowledge base, as data.

mod error;
mod market;
mod project;
mod skill;
mod workspace;

pub use error::Error;
pub use market::{Location, Market, scripts_of};
pub use project::{Project, Targets};
pub use skill::Skill;
pub use workspace::{Layout, Workspace};

/// The knowledge base's way in for a launch.
pub const LAUNCH_PLAYBOOK: &str = "strategies/launch-playbook.md";
