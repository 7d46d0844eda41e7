//! The workspace and the tools that collect.
