//! Drivers that play a stage: model APIs, agent command lines, and the agent that the user already works in.

pub mod connect;
mod external;
pub mod host;
mod model;
mod prompt;
mod words;

pub use external::{Endpoint, External, Program, Publisher};
pub use model::{Limits, Model, Provider, Service};
