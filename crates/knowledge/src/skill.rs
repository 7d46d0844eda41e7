//! Skills in the SKILL.md format, and which of them a task needs.

/// Know-how that the Researcher loads for the later stages.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// The Markdown after the front matter.
    pub body: String,
    /// The areas, kinds of job and markets whose tasks need it.
    pub needed_for: Vec<String>,
    /// Words or phrases in a task that make it needed.
    pub keywords: Vec<String>,
}
