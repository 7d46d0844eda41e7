//! One self-contained page.

use crate::Report;

pub const TOKENS: &str = include_str!("../assets/tokens.css");

/// The content security policy that the page carries, for a server's header.
pub fn html_policy() -> String {
    "default-src 'none'".to_owned()
}

impl Report<'_> {
    pub fn html(&self) -> String {
        let text = self.terminal(120).replace('&', "&amp;").replace('<', "&lt;");
        format!("<!doctype html><meta charset=utf-8><pre>{text}</pre>")
    }
}
