//! What an archive keeps of a source. The ledger has its bytes.

use dudufu_evidence::{About, Origin};
use dudufu_text::{Lang, say};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::output::one_line;
use crate::Settings;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceRecord {
    /// What drafts call it, such as `s1`.
    pub id: String,
    pub hash: String,
    pub tag: String,
    pub about: About,
    /// The number of rows of a table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    /// How to compute an analysis again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub tool: String,
    pub arguments: Value,
    pub settings: Settings,
    /// How many of the run's sources there were at the time.
    pub seen: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputRecord {
    pub name: String,
    pub sources: Vec<Stored>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    pub hash: String,
    pub about: About,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
}

/// `[source: …]`, in Chinese `【来源: …】`.
pub fn tag(about: &About, lang: Lang) -> String {
    let origin = match about.origin {
        Origin::File => lang.pick("file", "文件"),
        Origin::Account => lang.pick("account data", "账户数据"),
        Origin::Registry => lang.pick("registry", "项目注册表"),
        Origin::Site => lang.pick("own site", "自有网站"),
        Origin::Knowledge => lang.pick("knowledge base", "知识库"),
        Origin::Skill => lang.pick("skill", "技能"),
        Origin::Search => lang.pick("web search", "网络搜索"),
        Origin::Page => lang.pick("web page", "网页"),
        Origin::Analysis => lang.pick("analysis", "分析"),
    };
    let url = about.url.as_ref().filter(|url| **url != about.name);
    let words = one_line(&[Some(&about.name), url, about.dialect.as_ref()].into_iter().flatten().join(" · "));
    say!(lang, "[source: {origin} {words}]", "【来源: {origin} {words}】")
}
