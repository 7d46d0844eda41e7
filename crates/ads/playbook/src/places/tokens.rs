//! A text as the words that matter for finding places in it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use dudufu_ads_model::change::DistanceUnit;
use dudufu_evidence::Decimal;
use dudufu_text::fold;
use indexmap::IndexMap;
use itertools::Itertools;
use regex::{Captures, Regex};
use serde::Deserialize;

/// No entry of `words.toml` is made of more words or Chinese characters.
const LONGEST_ENTRY: usize = 7;
const ACCENTED: [(&str, char); 7] = [
    ("àáâãäåā", 'a'),
    ("èéêëē", 'e'),
    ("ìíîïī", 'i'),
    ("òóôõöō", 'o'),
    ("ùúûüū", 'u'),
    ("ç", 'c'),
    ("ñ", 'n'),
];

const PIECE: &str = r"(?xi)
    (?<latitude>-?[0-9]{1,3}\.[0-9]{2,}) \s*,\s* (?<longitude>-?[0-9]{1,3}\.[0-9]{2,})
  | (?<before>(?:within\s+(?:an?\s+)?)?radius\s+(?:of\s+|von\s+)?|(?:umkreis\s+von|(?:rayon|radio|raio)\s+de)\s+|within\s+(?:an?\s+)?|半径|方圆|周边|周围|\+)? \s*
    (?<distance>[0-9]{1,5}(?:[.,][0-9]+)?) [\s-]* (?<unit>(?:k|qu)il[oóô]m[eè]t[a-z]*|kms?|miles?|mi\b|公里|千米|英里|キロ|كم\b)
    (?<event>\s+(?:races?|runs?|runners?|walks?|marathons?)\b)?
    (?<radius>\s+radius|半径|圏内|以内|范围内?|内)? (?<leads>\s+(?:of|around|from|um|(?:autour|alrededor)\s+de|حول)\b)?
  | (?<han>[\p{Han}\p{Hiragana}\p{Katakana}ー])
  | (?<word>\b(?:st|ft|mt|u\.s(?:\.a)?|u\.k|u\.a\.e)\.|[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+)
  | (?<comma>[,，،:：(（])
  | (?<and>[、/&+])
  | [.;!?。；\n)）]";

#[expect(clippy::expect_used, reason = "the tests of places use the pattern")]
static PIECES: LazyLock<Regex> = LazyLock::new(|| Regex::new(PIECE).expect("a valid pattern"));

#[expect(
    clippy::expect_used,
    reason = "the file is embedded, and the tests of places read it"
)]
static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("words.toml")).expect("words.toml"));

/// What each entry of `words.toml` means, by its `key`.
static MEANINGS: LazyLock<HashMap<String, Kind>> = LazyLock::new(|| {
    let mut meanings = HashMap::new();
    let mut add = |names: &str, kind: Kind| {
        let names = names.split('|').filter_map(|name| name.split('/').next());
        meanings.extend(names.map(|name| (key(name), kind)));
    };
    for (role, words) in &WORDS.roles {
        add(words, Kind::Role(*role));
    }
    for (country, entries) in &WORDS.countries {
        for (position, names) in entries.iter().enumerate() {
            match position {
                0 => add(names, Kind::Country(country)),
                _ => add(names, Kind::Place(KnownPlace::new(names, country))),
            }
        }
    }
    for (country, list) in &WORDS.local_names {
        for names in entries(list) {
            let (_, local) = names.split_once('|').unwrap_or_default();
            add(local, Kind::Place(KnownPlace::new(names, country)));
        }
    }
    meanings
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Words {
    roles: IndexMap<Role, String>,
    countries: IndexMap<String, Vec<String>>,
    local_names: IndexMap<String, String>,
    region_codes: IndexMap<String, String>,
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim)
}

/// What a word does near a place. `words.toml` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    In,
    And,
    Only,
    Except,
    Excepted,
    From,
    Own,
    Based,
    Everywhere,
    Whole,
    Part,
    Kind,
    Joiner,
    Filler,
    Launch,
    Reach,
    Other,
}

/// A city or region of `words.toml`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownPlace {
    pub name: &'static str,
    pub region: Option<&'static str>,
    pub country: &'static str,
}

impl KnownPlace {
    fn new(entry: &'static str, country: &'static str) -> Self {
        let english = entry.split('|').next().unwrap_or(entry);
        let (name, region) = english
            .split_once('/')
            .map_or((english, None), |(name, region)| (name, Some(region)));
        Self {
            name,
            region,
            country,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Role(Role),
    Place(KnownPlace),
    /// With its ISO code.
    Country(&'static str),
    /// A latitude and a longitude.
    Point(Decimal, Decimal),
    /// The size of a radius. `leads` says that its centre comes after it.
    Distance {
        size: (Decimal, DistanceUnit),
        leads: bool,
    },
    Word,
    /// A run of Chinese or Japanese characters that means nothing here.
    Unspaced,
    Comma,
    /// The end of a sentence.
    Stop,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// A name without its case, accents, spacing and punctuation.
pub fn key(name: &str) -> String {
    // Nearly all of the many names in Google's list are.
    if name.is_ascii() {
        let mut key = name.to_ascii_lowercase();
        key.retain(|letter| letter.is_ascii_alphanumeric());
        return key;
    }
    let bare = |letter: char| {
        let found = ACCENTED
            .iter()
            .find(|(accented, _)| accented.contains(letter));
        found.map_or(letter, |(_, bare)| *bare)
    };
    fold(name)
        .chars()
        .filter(|it| it.is_alphanumeric())
        .map(bare)
        .collect()
}

/// What `words.toml` says that a whole name means.
pub fn meaning(name: &str) -> Option<Kind> {
    let name = match name {
        // In lower case these are other words.
        "US" | "U.S." => "USA",
        "LA" => "Los Angeles",
        other => other,
    };
    MEANINGS.get(&key(name)).copied()
}

/// Splits a text. The longest entry of `words.toml` that fits is one token.
pub fn tokens(text: &str) -> Vec<Token> {
    let pieces = PIECES
        .captures_iter(text)
        .map(|found| piece(&found))
        .collect_vec();
    let mut rest = pieces.as_slice();
    let mut tokens: Vec<Token> = Vec::new();
    while let Some(first) = rest.first() {
        let words = rest
            .iter()
            .take_while(|it| matches!(it.kind, Kind::Word | Kind::Unspaced));
        let entries = (1..)
            .zip(words.take(LONGEST_ENTRY))
            .filter_map(|(length, last)| {
                let span = first.span.start..last.span.end;
                let written = text.get(span.clone())?;
                // Arabic joins its "and" and its "in" to the next word.
                let bare = || meaning(written.strip_prefix(['و', 'ب'])?);
                let kind = meaning(written).or_else(bare)?;
                Some((length, Token { kind, span }))
            });
        let (length, token) = entries.last().unwrap_or((1, first.clone()));
        match tokens.last_mut() {
            Some(last) if last.kind == Kind::Unspaced && token.kind == Kind::Unspaced => {
                last.span.end = token.span.end
            }
            _ => tokens.push(token),
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    tokens
}

fn piece(found: &Captures) -> Token {
    let has = |name| found.name(name).is_some();
    let number = |name| found.name(name)?.as_str().parse::<Decimal>().ok();
    let kind = if let Some((latitude, longitude)) = number("latitude").zip(number("longitude")) {
        Kind::Point(latitude, longitude)
    } else if has("event") {
        Kind::Word
    } else if let Some((distance, unit)) = number("distance").zip(found.name("unit")) {
        let is_miles = unit.as_str().starts_with(['m', 'M', '英']);
        let unit = if is_miles {
            DistanceUnit::Miles
        } else {
            DistanceUnit::Kilometres
        };
        if has("before") || has("radius") || has("leads") {
            Kind::Distance {
                size: (distance, unit),
                leads: has("leads"),
            }
        } else {
            Kind::Role(Role::Reach)
        }
    } else if has("unit") {
        Kind::Role(Role::Reach)
    } else if has("han") {
        Kind::Unspaced
    } else if has("word") {
        Kind::Word
    } else if has("comma") {
        Kind::Comma
    } else if has("and") {
        Kind::Role(Role::And)
    } else {
        Kind::Stop
    };
    Token {
        kind,
        span: found.get(0).map_or(0..0, |whole| whole.range()),
    }
}

/// All the names of the places or the country that have this one.
pub fn other_names(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    static NAMES: LazyLock<HashMap<String, Vec<&str>>> = LazyLock::new(|| {
        let large = WORDS.countries.values().flatten().map(String::as_str);
        let local = WORDS.local_names.values().flat_map(|list| entries(list));
        let pairs = large.chain(local).flat_map(|entry| {
            let names = entry.split('|').filter_map(|name| name.split('/').next());
            names
                .clone()
                .map(key)
                .cartesian_product(names.collect_vec())
        });
        pairs.into_group_map()
    });
    NAMES.get(&key(name)).into_iter().flatten().copied()
}

/// The country and the name of each region that has a postal code, such as TX.
pub fn regions_coded(code: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    WORDS
        .region_codes
        .iter()
        .filter_map(move |(country, list)| {
            let mut pairs = entries(list).filter_map(|entry| entry.split_once(' '));
            let (_, name) = pairs.find(|(own, _)| *own == code)?;
            Some((country.as_str(), name))
        })
}

pub fn is_region_code(word: &str) -> bool {
    regions_coded(word).next().is_some()
}
