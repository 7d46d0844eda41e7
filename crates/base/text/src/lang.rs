//! The languages that dudufu speaks, and the scripts that it tells apart.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Hinted;

/// A language that dudufu writes its messages and reports in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    #[default]
    En,
    Zh,
}

/// One text in English and in Chinese. Code holds fixed text, and a data file gives `Bilingual<String>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bilingual<T = &'static str> {
    pub en: T,
    pub zh: T,
}

impl<T> Bilingual<T> {
    /// Pairs an English text with its Chinese one.
    pub const fn new(en: T, zh: T) -> Self {
        Self { en, zh }
    }

    /// The text in the reader's language.
    pub fn get(&self, lang: Lang) -> &T {
        lang.pick(&self.en, &self.zh)
    }
}

/// A message in the reader's language: `say!(lang, "Stage {n} complete", "阶段 {n} 完成")`.
#[macro_export]
macro_rules! say {
    ($lang:expr, $en:literal, $zh:literal $(, $($argument:tt)*)?) => {
        match $lang {
            $crate::Lang::En => format!($en $(, $($argument)*)?),
            $crate::Lang::Zh => format!($zh $(, $($argument)*)?),
        }
    };
}

impl Lang {
    /// The language that a task is written in. A Chinese name inside an English sentence leaves it English.
    pub fn of(text: &str) -> Self {
        let count = |script| {
            text.chars()
                .filter(|&character| Script::of(character) == Some(script))
                .count()
        };
        let latin_words = text
            .split(|character: char| !character.is_ascii_alphabetic())
            .filter(|word| !word.is_empty());
        let han = count(Script::Han) - han_in_names(text);
        if han > latin_words.count() && han > 2 * count(Script::Kana) {
            Self::Zh
        } else {
            Self::En
        }
    }

    /// Chooses the value for this language.
    pub fn pick<T>(self, en: T, zh: T) -> T {
        match self {
            Self::En => en,
            Self::Zh => zh,
        }
    }

    /// Its ISO 639 code.
    pub fn code(self) -> &'static str {
        self.pick("en", "zh")
    }
}

/// How many Han characters stand where an English sentence has a name, as in "Launch in 世田谷区 and 目黒区".
fn han_in_names(text: &str) -> usize {
    const LEADS: &str = "in for and or to of from around near across except target targeting";
    let han = |word: &str| {
        let scripts = word.chars().filter_map(Script::of);
        scripts.filter(|script| *script == Script::Han).count()
    };
    let (mut total, mut is_named) = (0, false);
    for (position, word) in text.split_whitespace().enumerate() {
        match han(word) {
            0 => is_named = LEADS.split(' ').any(|lead| lead == word),
            _ if position == 0 => return 0,
            count if is_named => total += count,
            _ => {}
        }
    }
    total
}

impl FromStr for Lang {
    type Err = Hinted;

    fn from_str(tag: &str) -> Result<Self, Hinted> {
        match tag.to_ascii_lowercase().split(['-', '_']).next() {
            Some("en") => Ok(Self::En),
            Some("zh") => Ok(Self::Zh),
            _ => Err(Hinted::new("use `en` or `zh`")),
        }
    }
}

/// A writing system, as far as dudufu needs to tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Script {
    Latin,
    Arabic,
    Han,
    Kana,
    Other,
}

impl Script {
    /// The script of a letter; `None` for anything else.
    pub fn of(character: char) -> Option<Self> {
        use icu_properties::{CodePointMapData, props};
        if !props::GeneralCategoryGroup::Letter.contains(CodePointMapData::new().get(character)) {
            return None;
        }
        Some(
            match CodePointMapData::<props::Script>::new().get(character) {
                props::Script::Latin => Self::Latin,
                props::Script::Arabic => Self::Arabic,
                props::Script::Han => Self::Han,
                props::Script::Hiragana | props::Script::Katakana => Self::Kana,
                _ => Self::Other,
            },
        )
    }

    /// Whether it is written without spaces between words.
    pub fn is_unspaced(self) -> bool {
        matches!(self, Self::Han | Self::Kana)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sentence_decides_the_language_not_a_name_in_it() {
        assert_eq!(Lang::of("审计 Acme Cloud 账户"), Lang::Zh);
        assert_eq!(Lang::of("Use 都督府 to audit this account"), Lang::En);
        assert_eq!(Lang::of("Launch in 世田谷区, 目黒区 and 品川区"), Lang::En);
        assert_eq!(Lang::of("把 how to 加为否定关键字"), Lang::Zh);
        assert_eq!(Lang::of("アカウントを監査してください"), Lang::En);
    }
}
