//! What a draft may rest on.

use std::sync::Arc;

use dudufu_text::{Lang, say};
use indexmap::IndexMap;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Table;
use crate::draft::is_default;

/// An analysis vouches for a row by writing `yes` in the text column of this name.
pub const PROVEN: &str = "proven";

/// Sources by the ids that drafts use, such as `s1`.
pub type Sources = IndexMap<String, Source>;

/// Keys of a source's details: the first and the last day that its figures cover.
pub const PERIOD_START: &str = "period_start";
pub const PERIOD_END: &str = "period_end";

/// A figure names this in place of a column for the number of days in its source's period.
pub const PERIOD_DAYS: &str = "period_days";

/// Clones share their content.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub about: About,
    pub content: Content,
}

/// The part that is stored by its hash: see `to_bytes`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Text(Arc<str>),
    Table(Table),
}

/// The part that a run's archive keeps beside the hash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub origin: Origin,
    /// What a tag calls it: the file, search, skill or analysis.
    pub name: String,
    /// What a domain knows it to be, such as the name of a report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// When it was collected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<String>,
    /// The Researcher's own reading of a dialect that code left undetermined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect_reading: Option<String>,
    /// Whether it is only the part of a note that a search found.
    #[serde(skip_serializing_if = "is_default")]
    pub is_passage: bool,
    /// Anything else that its collector knows, such as the period of an export.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub details: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
}

impl About {
    /// The first and the last day that its figures cover, if it says.
    pub fn period(&self) -> Option<(Date, Date)> {
        let day = |detail| self.details.get(detail)?.parse().ok();
        day(PERIOD_START).zip(day(PERIOD_END))
    }

    /// Its dialect of Arabic in words, such as `Gulf`, or `undetermined (the Researcher reads it as MSA)`.
    pub fn dialect_in(&self, lang: Lang) -> Option<String> {
        let dialect = self.dialect.as_ref()?;
        Some(match &self.dialect_reading {
            Some(reading) => {
                say!(
                    lang,
                    "{dialect} (the Researcher reads it as {reading})",
                    "{dialect}（研究员判断为 {reading}）"
                )
            }
            None => dialect.clone(),
        })
    }
}

/// Where a source came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A file that the user gave.
    #[default]
    File,
    /// Account data, from an export or the API.
    Account,
    /// The project's entry in the registry.
    Registry,
    /// A page of the project's own site.
    Site,
    Knowledge,
    Skill,
    /// A result of a web search.
    Search,
    /// Somebody else's web page.
    Page,
    Analysis,
}

/// How to compute a source again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub tool: String,
    /// The ids of the sources that it read.
    pub parents: Vec<String>,
    pub parameters: Value,
}

impl Origin {
    /// What a reader is told of it.
    pub fn word(self, lang: Lang) -> &'static str {
        match self {
            Self::File => lang.pick("file", "文件"),
            Self::Account => lang.pick("account data", "账户数据"),
            Self::Registry => lang.pick("registry", "项目注册表"),
            Self::Site => lang.pick("own site", "自有网站"),
            Self::Knowledge => lang.pick("knowledge base", "知识库"),
            Self::Skill => lang.pick("skill", "技能"),
            Self::Search => lang.pick("web search", "网络搜索"),
            Self::Page => lang.pick("web page", "网页"),
            Self::Analysis => lang.pick("analysis", "分析"),
        }
    }

    /// Whether prices and claims in it may be published in the client's name.
    pub fn is_clients_own(self) -> bool {
        matches!(
            self,
            Self::File | Self::Account | Self::Registry | Self::Site | Self::Knowledge
        )
    }
}

impl Source {
    /// A source that is a text.
    pub fn from_text(origin: Origin, name: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Self::new(origin, name.into(), Content::Text(text.into()))
    }

    /// A source that is a table.
    pub fn from_table(origin: Origin, name: impl Into<String>, table: Table) -> Self {
        Self::new(origin, name.into(), Content::Table(table))
    }

    /// A table that an analysis computed from other sources.
    pub fn from_analysis(analysis: Analysis, table: Table) -> Self {
        let mut source = Self::from_table(Origin::Analysis, &analysis.tool, table);
        source.about.analysis = Some(analysis);
        source
    }

    fn new(origin: Origin, name: String, content: Content) -> Self {
        Self {
            about: About {
                origin,
                name,
                ..About::default()
            },
            content,
        }
    }

    /// Its content, if that is a text.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            Content::Table(_) => None,
        }
    }

    /// Its content, if that is a table.
    pub fn table(&self) -> Option<&Table> {
        match &self.content {
            Content::Table(table) => Some(table),
            Content::Text(_) => None,
        }
    }
}
