//! Search terms and keywords as words, and what a negative keyword blocks.

use aho_corasick::AhoCorasick;
use dudufu_text::{Script, each_word, fold};
use hashbrown::HashMap;
use serde::Deserialize;

use dudufu_ads_model::change::Match;

/// Calls `visit` with each word in the one spelling that its variants share.
pub fn each_stem(text: &str, mut visit: impl FnMut(&str)) {
    each_folded_stem(&fold(text), &mut visit);
}

fn each_folded_stem<'t>(text: &'t str, mut visit: impl FnMut(&'t str)) {
    each_word(text, |word| visit(stem(word)));
}

/// Arabic attaches its article to the word.
fn stem(word: &str) -> &str {
    word.strip_prefix("ال")
        .filter(|rest| rest.chars().count() >= 3)
        .unwrap_or(word)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub struct Phrase {
    pub words: Vec<String>,
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        let mut words = Vec::new();
        each_stem(text, |word| words.push(word.to_owned()));
        Self { words }
    }

    pub fn contains(&self, part: &Self) -> bool {
        holds(&self.words, &part.words)
    }

    /// This phrase as `term` spells it, since a negative keyword covers no other spelling.
    pub fn as_written<'t>(&self, term: &'t str) -> Option<&'t str> {
        let words = dudufu_text::words(term);
        let same = |(written, word): (&&str, &String)| stem(&fold(written)) == word;
        let found = words
            .windows(self.words.len().max(1))
            .find(|window| window.iter().zip(&self.words).all(same))?;
        let offset = |word: &str| word.as_ptr().addr() - term.as_ptr().addr();
        let start = offset(found.first()?);
        let end = found.last().map(|last| offset(last) + last.len())?;
        // Google keeps `men's` and `web.de` whole.
        let joined =
            |character: char| character.is_ascii_alphanumeric() || "'’.&".contains(character);
        let start = term.get(..start)?.trim_end_matches(joined).len();
        let end = term.len() - term.get(end..)?.trim_start_matches(joined).len();
        term.get(start..end)
    }
}

/// Whether `part` stands in `whole`, adjacent and in order.
pub fn holds<A: PartialEq<B>, B>(whole: &[A], part: &[B]) -> bool {
    // Word by word, since `==` on a window of a few numbers would be a call of `memcmp`.
    let is_part = |window: &[A]| window.iter().zip(part).all(|(word, wanted)| word == wanted);
    !part.is_empty() && whole.windows(part.len()).any(is_part)
}

/// Google does not document how it splits and folds every script, so a match is read in one of two ways.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Blocked under any reading: the same words between spaces, in any case.
    Certain,
    /// Blocked under some reading: spellings are folded, punctuation is ignored, and Chinese and Japanese match
    /// inside words.
    Possible,
}

impl Reach {
    fn normalize(self, text: &str) -> std::borrow::Cow<'_, str> {
        if self == Self::Certain && !text.is_ascii() {
            text.to_lowercase().into()
        } else {
            fold(text)
        }
    }

    fn each_word<'t>(self, text: &'t str, visit: impl FnMut(&'t str)) {
        match self {
            Self::Certain => text
                .split_whitespace()
                .map(|word| word.trim_end_matches('.'))
                .for_each(visit),
            Self::Possible => each_folded_stem(text, visit),
        }
    }

    fn split(self, text: &str) -> Vec<&str> {
        let mut words = Vec::new();
        self.each_word(text, |word| words.push(word));
        words
    }
}

struct Pattern {
    match_type: Match,
    words: Vec<String>,
    /// What stands between its spaces.
    pieces: Vec<String>,
}

impl Pattern {
    fn blocks_words(&self, query: &[&str]) -> bool {
        match self.match_type {
            Match::Exact => query == self.words,
            Match::Phrase => holds(query, &self.words),
            Match::Broad => self.words.iter().all(|word| query.contains(&word.as_str())),
        }
    }

    fn blocks_joined(&self, query: &str) -> bool {
        match self.match_type {
            Match::Exact => query == self.pieces.concat(),
            Match::Phrase => query.contains(&self.pieces.concat()),
            Match::Broad => self.pieces.iter().all(|piece| query.contains(piece)),
        }
    }
}

/// Negative keywords, indexed so that a query costs about as much as reading it.
pub struct Blocklist {
    reach: Reach,
    patterns: Vec<Pattern>,
    /// A long word is a rare one.
    by_longest_word: HashMap<String, Vec<usize>>,
    /// Finds those words anywhere, which spares most queries being split.
    sieve: Option<AhoCorasick>,
    /// Patterns that also match with all spaces and punctuation taken out.
    by_first_letter: HashMap<char, Vec<usize>>,
}

impl Blocklist {
    pub fn new<'t>(reach: Reach, negatives: impl IntoIterator<Item = (&'t str, Match)>) -> Self {
        let mut list = Self {
            reach,
            patterns: Vec::new(),
            by_longest_word: HashMap::new(),
            sieve: None,
            by_first_letter: HashMap::new(),
        };
        for (index, (text, match_type)) in negatives.into_iter().enumerate() {
            let text = reach.normalize(text);
            let words: Vec<String> = reach.split(&text).into_iter().map(str::to_owned).collect();
            let pieces: Vec<String> = text.split_whitespace().map(letters).collect();
            if let Some(longest) = words.iter().max_by_key(|word| word.len()) {
                list.by_longest_word
                    .entry_ref(longest)
                    .or_default()
                    .push(index);
            }
            let unspaced = text
                .chars()
                .any(|character| Script::of(character).is_some_and(Script::is_unspaced));
            if unspaced
                && reach == Reach::Possible
                && let Some(first) = pieces.concat().chars().next()
            {
                list.by_first_letter.entry(first).or_default().push(index);
            }
            list.patterns.push(Pattern {
                match_type,
                words,
                pieces,
            });
        }
        list.sieve = AhoCorasick::new(list.by_longest_word.keys()).ok();
        list
    }

    /// The positions of the negatives that block `query`, in order.
    pub fn blocking(&self, query: &str) -> Vec<usize> {
        let query = self.reach.normalize(query);
        let mut found = Vec::<usize>::new();
        if self
            .sieve
            .as_ref()
            .is_none_or(|sieve| sieve.is_match(&*query))
        {
            let words = self.reach.split(&query);
            let sharing = words.iter().filter_map(|&it| self.by_longest_word.get(it));
            found.extend(sharing.flatten());
            found.retain(|&index| self.is(index, |it| it.blocks_words(&words)));
        }
        if !self.by_first_letter.is_empty() && !query.is_ascii() {
            let joined = letters(&query);
            let candidates = joined
                .chars()
                .filter_map(|letter| self.by_first_letter.get(&letter))
                .flatten()
                .copied();
            found
                .extend(candidates.filter(|&index| self.is(index, |it| it.blocks_joined(&joined))));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn is(&self, index: usize, test: impl FnOnce(&Pattern) -> bool) -> bool {
        self.patterns.get(index).is_some_and(test)
    }
}

fn letters(text: &str) -> String {
    text.chars()
        .filter(|character| character.is_alphanumeric())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks(reach: Reach, negative: &str, match_type: Match, query: &str) -> bool {
        Blocklist::new(reach, [(negative, match_type)]).blocking(query) == [0]
    }

    #[test]
    fn match_types_block_as_google_documents() {
        let queries = [
            "blue tennis shoes",
            "running shoe",
            "blue running shoes",
            "shoes running",
            "Running Shoes",
        ];
        for reach in [Reach::Certain, Reach::Possible] {
            let blocked =
                |match_type| queries.map(|query| blocks(reach, "running shoes", match_type, query));
            assert_eq!(blocked(Match::Broad), [false, false, true, true, true]);
            assert_eq!(blocked(Match::Phrase), [false, false, true, false, true]);
            assert_eq!(blocked(Match::Exact), [false, false, false, false, true]);
        }
    }

    #[test]
    fn undocumented_readings_are_possible_but_not_certain() {
        for (negative, query) in [
            ("京都", "東京都 引越し"),
            ("وظائف", "الوظائف اليوم"),
            ("شقة", "شقه"),
            ("c++", "c course"),
        ] {
            assert!(
                blocks(Reach::Possible, negative, Match::Phrase, query),
                "{negative}"
            );
            assert!(
                !blocks(Reach::Certain, negative, Match::Phrase, query),
                "{negative}"
            );
        }
    }

    #[test]
    fn accents_count() {
        assert!(!blocks(
            Reach::Possible,
            "cafe",
            Match::Phrase,
            "café paris"
        ));
    }

    #[test]
    fn a_phrase_is_given_as_the_term_spells_it() {
        assert_eq!(
            Phrase::new("men").as_written("cheap men's shoes"),
            Some("men's")
        );
        assert_eq!(
            Phrase::new("وظائف").as_written("أفضل الوظائف"),
            Some("الوظائف")
        );
        assert_eq!(Phrase::new("求人").as_written("東京の求人"), Some("求人"));
    }
}
