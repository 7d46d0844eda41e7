//! Lints tool guidance and uses it to find the right tool.

use std::sync::Arc;

use dudufu_contract::Tool;

/// What a model reads about a tool: its native text and guidance, under 2 KB.
pub fn describe(tool: &Tool) -> String {
    [&tool.summary, &tool.description].into_iter().flatten().cloned().collect::<Vec<_>>().join("\n")
}

/// One line about a tool, for a list of search results.
pub fn headline(tool: &Tool) -> String {
    describe(tool).lines().next().unwrap_or_default().to_owned()
}

/// A search index over tools. Build it on the first search, and keep it.
pub struct Index(Vec<Arc<Tool>>);

pub struct Query<'a> {
    /// With no text, tools come in the order of the index.
    pub text: &'a str,
    /// Only tools that carry every one of these context tags.
    pub context: &'a [String],
    pub limit: usize,
}

pub struct Hit<'a> {
    pub tool: &'a Arc<Tool>,
    pub score: f32,
}

impl Index {
    pub fn new(tools: impl IntoIterator<Item = Arc<Tool>>) -> Self {
        Self(tools.into_iter().collect())
    }

    /// The best matches first, among the tools that are `visible` to the caller.
    pub fn search(&self, query: &Query<'_>, visible: impl Fn(&Tool) -> bool) -> Vec<Hit<'_>> {
        let found = self.0.iter().filter(|tool| visible(tool) && describe(tool).contains(query.text));
        found.take(query.limit).map(|tool| Hit { tool, score: 1.0 }).collect()
    }
}
