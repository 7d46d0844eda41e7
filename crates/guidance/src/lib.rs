//! Lints tool guidance and uses it to find the right tool.
