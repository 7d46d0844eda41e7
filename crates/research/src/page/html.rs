//! A page's words without its markup.

use std::sync::LazyLock;

use dudufu_workflow::ToolError;
use encoding_rs::{Encoding, UTF_8};
use html2text::render::TrivialDecorator;
use regex::bytes::Regex;

use crate::failed;

/// Wide enough that no paragraph is wrapped, which would put a space into Japanese.
const WIDTH: usize = 100_000;
/// Parsing takes time in proportion to the square of the nesting, which this bounds.
const MAX_TAGS: usize = 30_000;

static CHARSET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i-u)(?:^text/|<meta)[^>]*charset\s*=\s*["']?([\w-]+)"#));
static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)<title[^>]*>([^<]*)</title"));
static OPENING_TAG: LazyLock<Regex> = LazyLock::new(|| pattern("(?-u)<[a-zA-Z]"));

#[expect(clippy::expect_used, reason = "the patterns are written above, and the tests use each one")]
fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// In the encoding that the reply's `Content-Type`, or else the page, declares.
pub fn decode(bytes: &[u8], content_type: &str) -> String {
    let declared = |text: &[u8]| Encoding::for_label(CHARSET.captures(text)?.get(1)?.as_bytes());
    declared(content_type.as_bytes()).or_else(|| declared(bytes)).unwrap_or(UTF_8).decode(bytes).0.into_owned()
}

pub struct Html {
    pub title: Option<String>,
    /// The title, then a line for each paragraph.
    pub text: String,
}

impl Html {
    pub fn read(markup: &str) -> Result<Self, ToolError> {
        if OPENING_TAG.find_iter(markup.as_bytes()).nth(MAX_TAGS).is_some() {
            return Err(ToolError::Failed(format!("the page has more than {MAX_TAGS} elements")));
        }
        let title = TITLE.captures(markup.as_bytes()).and_then(|found| found.get(1));
        let title = title.map(|title| lines(title.as_bytes())).transpose()?.filter(|title| !title.is_empty());
        let text = format!("{}\n{}", title.as_deref().unwrap_or_default(), lines(markup.as_bytes())?);
        Ok(Self { title, text: text.trim().to_owned() })
    }
}

fn lines(markup: &[u8]) -> Result<String, ToolError> {
    let config = html2text::config::with_decorator(TrivialDecorator::new()).raw_mode(true).allow_width_overflow();
    let text = config.string_from_read(markup, WIDTH).map_err(failed)?;
    Ok(text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
}
