//! What new text says beyond the client's material, as a list that is short enough to be read.

use dudufu_text::{Lang, say};
use itertools::Itertools;

/// What the client's material lacks of one clause.
pub struct Doubt {
    pub words: Vec<String>,
    /// Whether they are a known claim, a number or most of the clause, and not a word among the client's own.
    pub is_claim: bool,
}

/// The lines in doubt, each with its words.
#[derive(Default)]
pub struct Doubts<'a> {
    claims: Vec<(&'a str, Vec<String>)>,
    wordings: Vec<(&'a str, Vec<String>)>,
}

impl<'a> Doubts<'a> {
    pub fn add(&mut self, line: &'a str, clauses: impl Iterator<Item = Doubt>) {
        let clauses = clauses.collect_vec();
        let list = match clauses.iter().any(|doubt| doubt.is_claim) {
            true => &mut self.claims,
            false => &mut self.wordings,
        };
        let words = clauses.into_iter().flat_map(|doubt| doubt.words);
        let words = words.unique().collect_vec();
        if !words.is_empty() && list.iter().all(|(known, _)| *known != line) {
            list.push((line, words));
        }
    }

    /// An entry for each claim, with all the lines that make it, and then one for all the stray words.
    pub fn entries(&self, lang: Lang) -> Vec<String> {
        let distinct = self.claims.iter().map(|(_, words)| words).unique();
        let claims = distinct.map(|words| {
            let making = self.claims.iter().filter(|(_, own)| own == words);
            let lines = making.map(|(line, _)| line).join("”, “");
            say!(
                lang,
                "The claim “{lines}” goes beyond the client's material, which does not support “{}”.",
                "宣称“{lines}”超出了客户资料，资料不支持“{}”。",
                words.join("”, “")
            )
        });
        let strays = self.wordings.iter();
        let strays = strays.map(|(line, words)| format!("“{line}” ({})", words.join(", ")));
        let strays = { strays }.join("; ");
        let wording = (!strays.is_empty()).then(|| {
            say!(
                lang,
                "These lines add a word to the client's own: {strays}.",
                "以下文字在客户原话之外添加了词语：{strays}。"
            )
        });
        claims.chain(wording).collect()
    }
}
