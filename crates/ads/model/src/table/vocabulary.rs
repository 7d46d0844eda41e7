//! The words that Google Ads uses for columns and values, in each language.

use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;
use serde::Deserialize;

use super::col;

/// Every word that exports are known to use.
#[expect(
    clippy::expect_used,
    reason = "the files are embedded, and every test of exports reads them"
)]
pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| Vocabulary::load().expect("a vocabulary file is not valid"));

macro_rules! languages {
    ($($code:literal),*) => {
        [$(include_str!(concat!("languages/", $code, ".toml"))),*]
    };
}

/// A header that several languages share belongs to the first of them, and English comes before all.
const TRANSLATIONS: [&str; 17] = languages![
    "de", "es", "pt", "fr", "it", "nl", "pl", "tr", "ru", "ja", "ko", "zh-Hans", "zh-Hant", "ar",
    "vi", "th", "id"
];

/// Each meaning with its spellings.
type Spellings = IndexMap<String, Vec<String>>;

/// `vocabulary.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Base {
    english: Language,
    values: IndexMap<String, ValueGroup>,
    platforms: Spellings,
}

/// The words of one of Google Ads' display languages.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// The language's tag, such as `pt`.
    pub code: String,
    pub decimal_comma: bool,
    /// The words that begin a totals row.
    totals: Vec<String>,
    /// What a spreadsheet's row of averages is called.
    averages: Vec<String>,
    /// What stands in place of a period in a report of the account's whole life.
    all_time: Vec<String>,
    /// The twelve months, each as its forms joined by `|`.
    months: Vec<String>,
    headers: Spellings,
    /// Translations of the words of each `ValueGroup`.
    #[serde(default)]
    values: IndexMap<String, Spellings>,
}

/// The values that some `Type::Choice` columns share.
#[derive(Deserialize)]
struct ValueGroup {
    columns: Vec<String>,
    words: Spellings,
}

/// The words of all languages, by their `spelling`.
pub struct Vocabulary {
    languages: Vec<Language>,
    /// Each header's column, and the place of its language.
    headers: HashMap<String, (String, usize)>,
    /// For each column, the meaning of each value.
    values: HashMap<String, HashMap<String, String>>,
    totals: HashSet<String>,
    averages: HashSet<String>,
    all_time: HashSet<String>,
    months: Vec<(String, i8)>,
    platforms: Vec<(String, String)>,
}

impl Vocabulary {
    fn load() -> Result<Self, toml::de::Error> {
        let base: Base = toml::from_str(include_str!("vocabulary.toml"))?;
        let mut languages = vec![base.english];
        for file in TRANSLATIONS {
            languages.push(toml::from_str(file)?);
        }
        let mut headers = HashMap::new();
        for (index, language) in languages.iter().enumerate() {
            for (text, column) in pairs(&language.headers) {
                headers.entry(text).or_insert((column, index));
            }
        }
        let mut values = HashMap::new();
        for (name, group) in base.values {
            let translated = languages.iter().filter_map(|it| it.values.get(&name));
            let spellings = translated.rev().chain([&group.words]);
            let words: HashMap<String, String> = spellings.flat_map(pairs).collect();
            for column in group.columns {
                values.insert(column, words.clone());
            }
        }
        let spelt = |words: fn(&Language) -> &Vec<String>| {
            let all = languages.iter().flat_map(words);
            all.map(|word| spelling(word)).collect()
        };
        let months = languages.iter().flat_map(|it| it.months.iter().zip(1..));
        let months = months
            .flat_map(|(forms, month)| forms.split('|').map(move |form| (spelling(form), month)));
        let platforms = base.platforms.iter().flat_map(|(platform, marks)| {
            marks.iter().map(|mark| {
                let rest = if mark.ends_with('*') { "*" } else { "" };
                (spelling(mark) + rest, platform.clone())
            })
        });
        Ok(Self {
            totals: spelt(|language| &language.totals),
            averages: spelt(|language| &language.averages),
            all_time: spelt(|language| &language.all_time),
            months: months.collect(),
            platforms: platforms.collect(),
            headers,
            values,
            languages,
        })
    }

    /// The column that a header stands for, and the header's language.
    pub fn header(&self, text: &str) -> Option<(&str, &Language)> {
        let (column, language) = self.headers.get(&spelling(text))?;
        Some((column, self.languages.get(*language)?))
    }

    /// The word for a value of a `Type::Choice` column, if the value is a known one.
    pub fn value(&self, column: &str, text: &str) -> Option<&str> {
        let word = self.values.get(column)?.get(&spelling(text))?;
        Some(word)
    }

    /// The ways in which status reasons say that a `level`, such as `campaign`, is stopped: `paused` for "low quality;
    /// campaña en pausa", and `removed` or `ended` alike.
    pub fn stops_of<'r>(
        &'r self,
        level: &'r str,
        reasons: &'r str,
    ) -> impl Iterator<Item = &'static str> + 'r {
        let halves = |reason: &'r str| {
            let gaps = reason.match_indices([' ', '_']);
            gaps.filter_map(move |(at, _)| reason.split_at_checked(at))
        };
        let stop = move |(who, status): (&str, &str)| {
            let meanings = [col::STATUS, col::SERVING].map(|column| self.value(column, status));
            let is_said =
                |stop: &&str| meanings.contains(&Some(*stop)) || spelling(status) == *stop;
            let stop = ["paused", "removed", "ended"].into_iter().find(is_said);
            stop.filter(|_| self.value(col::LEVEL, who) == Some(level))
        };
        reasons.split([';', ',']).flat_map(halves).filter_map(stop)
    }

    /// Whether the text is "Total" in some language.
    pub fn is_total(&self, text: &str) -> bool {
        self.totals.contains(&spelling(text))
    }

    /// Whether the text is "Average" in some language.
    pub fn is_average(&self, text: &str) -> bool {
        self.averages.contains(&spelling(text))
    }

    /// Whether the text is "All time" in some language.
    pub fn is_all_time(&self, text: &str) -> bool {
        self.all_time.contains(&spelling(text))
    }

    /// The number of the month that a word names, in full or by its first three letters or more.
    pub fn month(&self, word: &str) -> Option<i8> {
        let word = spelling(word);
        let may_be_short = word.chars().count() >= 3;
        let names = |name: &String| *name == word || (may_be_short && name.starts_with(&word));
        let (_, month) = self.months.iter().find(|(name, _)| names(name))?;
        Some(*month)
    }

    /// The other platform whose downloads are known by a cell with this text.
    pub fn platform(&self, text: &str) -> Option<&str> {
        let text = spelling(text);
        let mut marks = self.platforms.iter();
        let is_match = |mark: &str| match mark.strip_suffix('*') {
            Some(start) => text.starts_with(start),
            None => text == mark,
        };
        let (_, platform) = marks.find(|(mark, _)| is_match(mark))?;
        Some(platform)
    }
}

/// Each spelling with its meaning. A meaning is also a spelling of itself.
fn pairs(spellings: &Spellings) -> impl Iterator<Item = (String, String)> {
    spellings.iter().flat_map(|(meaning, texts)| {
        texts
            .iter()
            .chain([meaning])
            .map(|text| (spelling(text), meaning.clone()))
    })
}

/// Text without what people and programs vary: case, width, spaces and punctuation.
pub fn spelling(text: &str) -> String {
    dudufu_text::fold(text)
        .chars()
        .filter(|character| character.is_alphanumeric() || "/%".contains(*character))
        .collect()
}

/// The word for a value of a `Type::Choice` column, from an export in any language or from an API enum:
/// `Phrase match`, `Passende Wortgruppe` and `PHRASE` are all `phrase`. A value that we do not know keeps its own words.
pub fn choice(column: &str, text: &str) -> String {
    match VOCABULARY.value(column, text) {
        Some(word) => word.to_owned(),
        None => dudufu_text::fold(text)
            .split(|character: char| !character.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Type;

    #[test]
    fn exports_and_the_api_spell_a_value_the_same() {
        for text in [
            "Phrase match (close variant)",
            "Passende Wortgruppe (ähnliche Variante)",
            "Correspondência de frase (variação aproximada)",
            "NEAR_PHRASE",
        ] {
            assert_eq!(choice(col::MATCH_TYPE, text), "phrase_variant");
        }
        assert_eq!(
            choice(col::BID_STRATEGY, "TARGET_SPEND"),
            choice(col::BID_STRATEGY, "Maximize clicks")
        );
        assert_eq!(choice(col::CAMPAIGN_TYPE, "Demand Gen"), "demand_gen");
    }

    #[test]
    fn every_value_belongs_to_a_choice_column() {
        for column in VOCABULARY.values.keys() {
            assert_eq!(col::type_of(column), Some(Type::Choice), "{column}");
        }
    }

    #[test]
    fn no_header_means_two_columns_and_every_column_is_an_english_one() {
        let english = &VOCABULARY.languages[0].headers;
        for language in &VOCABULARY.languages {
            for (column, texts) in &language.headers {
                assert!(english.contains_key(column), "{column}");
                for text in texts {
                    assert_eq!(VOCABULARY.header(text).unwrap().0, column, "{text}");
                }
            }
        }
    }

    #[test]
    fn every_month_is_found_by_each_of_its_forms() {
        for language in &VOCABULARY.languages {
            for (forms, month) in language.months.iter().zip(1..) {
                for form in forms.split('|') {
                    assert_eq!(VOCABULARY.month(form), Some(month), "{form}");
                }
            }
        }
    }
}
