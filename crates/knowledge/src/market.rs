//! Markets: where ads run, and which languages research there must cover.

use dudufu_text::{Script, fold};
use serde::{Deserialize, Serialize};

/// Joins the ids of markets that one task names together, as in `sa+ae`.
pub(crate) const JOINER: &str = "+";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Market {
    /// `sa`, `ae`, `gulf`, `jp`, `us`, …
    pub id: String,
    pub name: String,
    /// What people call it, its people and its cities, in any language.
    pub aliases: Vec<String>,
    /// Every web search must cover each of these, the local one first.
    pub languages: Vec<String>,
    pub locations: Vec<Location>,
    pub currency: Option<String>,
    /// The skills that every run in this market must load.
    pub skills: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Location {
    /// The ISO 3166 code, such as `SA`.
    pub country: String,
    pub name: String,
    /// Google's geo target constant.
    pub id: u64,
}

impl Market {
    pub fn countries(&self) -> impl Iterator<Item = &str> {
        self.locations.iter().map(|location| location.country.as_str())
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        let name = fold(name.trim()).replace(['-', '_'], " ");
        [&self.id, &self.name].into_iter().chain(&self.aliases).any(|own| fold(own).replace(['-', '_'], " ") == name)
    }

    /// One market that asks for all that its parts ask for.
    pub fn combine(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        parts.into_iter().reduce(|mut all, part| {
            if all.id.split(JOINER).any(|id| id == part.id) {
                return all;
            }
            all.id = [all.id, part.id].join(JOINER);
            all.name = [all.name, part.name].join(", ");
            all.currency = all.currency.filter(|currency| Some(currency) == part.currency.as_ref());
            extend_unique(&mut all.languages, part.languages);
            all.languages.sort_by_key(|language| language == "en");
            extend_unique(&mut all.locations, part.locations);
            extend_unique(&mut all.skills, part.skills);
            all
        })
    }
}

fn extend_unique<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// The scripts that a language is written in.
pub fn scripts_of(language: &str) -> &'static [Script] {
    match language.split('-').next().unwrap_or_default() {
        "ar" | "fa" | "ur" => &[Script::Arabic],
        "ja" => &[Script::Han, Script::Kana],
        "zh" => &[Script::Han],
        "ko" | "ru" | "uk" | "bg" | "el" | "he" | "hi" | "bn" | "ta" | "th" => &[Script::Other],
        _ => &[Script::Latin],
    }
}
