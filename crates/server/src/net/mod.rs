//! HTTP below the routes: connections, their limits, and the Host and Origin checks.

mod body;
mod hosts;
mod listener;
mod patience;

pub(crate) use body::read_body;
pub(crate) use hosts::Hosts;
pub(crate) use listener::accept_until;
