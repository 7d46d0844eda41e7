//! The words of a task that were not read as a place, and may narrow the launch all the same.
//!
//! A name must be accounted for. It is in doubt unless its neighbours, the client's own words or Google's list show it
//! to be no place.

use std::collections::HashMap;
use std::ops::Range;

use dudufu_text::{Lang, Script, fold, words};
use itertools::Itertools;

use super::cues::{Cue, Cues, is_common, looks_common, overlap};
use super::gazetteer::{Gazetteer, Place};
use super::mentions::{MAX_UNSPACED_NAME, Mention, What, is_proper};
use super::tokens::{Kind, Role, Token, key, tokens};

/// The most words of a name that is looked for in Google's list.
const MAX_NAME_WORDS: usize = 4;

/// Words that may name a place.
pub struct Doubt<'a> {
    pub written: &'a str,
    pub ground: Ground<'a>,
}

/// Why words are in doubt, which decides the launches that they stop.
pub enum Ground<'a> {
    /// Google's list has these places of that name. They stop a launch that is wider than one of them.
    Listed(Vec<&'a Place>),
    /// They stand where only a place would, and stop any launch.
    Placed,
    /// They may be a name, and stop a launch whose task names nothing as small as a city.
    Unexplained,
    /// They mean the client's own area, and stop a launch in a whole country.
    Locality,
}

/// A task, and what is known of its words.
pub struct Doubter<'a> {
    cues: &'a Cues<'a>,
    tokens: Vec<Token>,
    /// The places that were understood.
    read: &'a [&'a Mention],
    listed: HashMap<&'a str, Vec<&'a Place>>,
    has_list: bool,
    /// The client's words for its offer, folded.
    own: String,
    /// In "Launch Our Tents In Japan" a capital says nothing.
    is_title_case: bool,
    is_chinese: bool,
}

impl<'a> Doubter<'a> {
    pub fn new(
        cues: &'a Cues<'a>,
        read: &'a [&'a Mention],
        gazetteer: &'a Gazetteer,
        own: &str,
    ) -> Self {
        let is_capitalised = |span: &Range<usize>| {
            cues.written(span.clone()).starts_with(char::is_uppercase) && !cues.opens_clause(span)
        };
        Self {
            cues,
            tokens: tokens(cues.text),
            read,
            listed: gazetteer.by_name(),
            has_list: gazetteer.is_given,
            own: fold(own).into_owned(),
            is_title_case: cues.all(Cue::Locative).iter().any(is_capitalised),
            is_chinese: Lang::of(cues.text) == Lang::Zh,
        }
    }

    pub fn doubts(&self) -> Vec<Doubt<'a>> {
        let named = self.unread().filter_map(|(at, token)| {
            self.beside_place(at, token)
                .or_else(|| self.listed_at(at))
                .or_else(|| {
                    Some(Doubt {
                        written: self.written(&token.span),
                        ground: self.unlisted(at, token)?,
                    })
                })
        });
        named.chain(self.unnamed_parts()).collect()
    }

    /// The words that Google's list could show to be places.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let unread = self.unread().filter(|(_, token)| token.kind == Kind::Word);
        let names = unread.filter(|(_, token)| {
            let word = self.written(&token.span);
            let is_plain = looks_common(word) || self.is_own(word);
            word.starts_with(char::is_alphabetic) && (self.has_capital(&token.span) || !is_plain)
        });
        names.map(|(_, token)| self.written(&token.span))
    }

    fn unread(&self) -> impl Iterator<Item = (usize, &Token)> {
        let tokens = self.tokens.iter().enumerate();
        tokens.filter(|(_, token)| !self.is_read(&token.span))
    }

    fn is_read(&self, span: &Range<usize>) -> bool {
        self.read.iter().any(|it| overlap(&it.span, span))
    }

    fn written(&self, span: &Range<usize>) -> &'a str {
        self.cues.written(span.clone()).trim()
    }

    fn before(&self, at: usize) -> Option<&Token> {
        self.tokens.get(at.checked_sub(1)?)
    }

    /// Whether it has a capital that only a name would have there.
    fn has_capital(&self, span: &Range<usize>) -> bool {
        let before = self.cues.written(0..span.start);
        let before = before.trim_end_matches([' ', '-', '*']);
        let opens_sentence = before.is_empty() || before.ends_with(['.', '!', '?', ':', '\n']);
        is_proper(self.written(span)) && !opens_sentence && !self.is_title_case
    }

    fn is_own(&self, word: &str) -> bool {
        let word = fold(word);
        match word.is_ascii() {
            true => words(&self.own).contains(&&*word),
            false => self.own.contains(&*word),
        }
    }

    /// A name that opens a list of places, as in "Zushi and Yokohama", must not be dropped from it.
    fn beside_place(&self, at: usize, token: &Token) -> Option<Doubt<'a>> {
        let [and, next] = self.tokens.get(at + 1..at + 3)? else {
            return None;
        };
        let written = self.written(&token.span);
        let is_name = match token.kind {
            Kind::Word => is_proper(written) && !is_common(written),
            Kind::Unspaced => !self.cues.is_within(&token.span, Cue::Ordinary),
            _ => false,
        };
        let is_in_list = and.kind == Kind::Role(Role::And) && matches!(next.kind, Kind::Place(_));
        (is_name && is_in_list).then_some(Doubt {
            written,
            ground: Ground::Placed,
        })
    }

    /// The longest name of Google's list that starts at a token, unless it is used as an everyday word.
    fn listed_at(&self, at: usize) -> Option<Doubt<'a>> {
        let first = self.tokens.get(at)?;
        let rest = self.tokens.iter().skip(at).take(MAX_NAME_WORDS);
        let parts = rest
            .take_while(|it| !matches!(it.kind, Kind::Comma | Kind::Stop))
            .collect_vec();
        let found = |length: usize| {
            let parts = parts.get(..length)?;
            let span = first.span.start..parts.last()?.span.end;
            let written = self.written(&span);
            let places = self.listed.get(key(written).as_str())?;
            let is_name = written.starts_with(char::is_alphabetic)
                && !self.cues.precedes(&span, Cue::Thing)
                && self.is_used_as_name(at, parts, &span);
            is_name.then(|| Doubt {
                written,
                ground: Ground::Listed(places.clone()),
            })
        };
        (1..=parts.len()).rev().find_map(found)
    }

    fn is_used_as_name(&self, at: usize, parts: &[&Token], span: &Range<usize>) -> bool {
        let is_placed = self.cues.follows(span, Cue::Locative) && self.cues.ends_phrase(span);
        let mut unknown = parts.iter().filter(|it| it.kind == Kind::Word).peekable();
        if unknown.peek().is_none() {
            // "In March" is a month, and "in Spring, Texas" a town.
            let next = self.tokens.iter().skip(at + parts.len()).take(2);
            let has_region = matches!(
                next.map(|it| it.kind).collect_vec()[..],
                [Kind::Comma, Kind::Place(_)]
            );
            return is_placed && has_region && self.has_capital(span);
        }
        // The "Sale" of "Summer Sale" is no town.
        let continues_name = self
            .before(at)
            .is_some_and(|last| self.has_capital(&last.span));
        is_placed
            || self.has_capital(span) && !continues_name
            || unknown.any(|it| !is_common(self.written(&it.span)))
    }

    /// Why a word that Google's list does not have, or was not asked about, may be a place.
    fn unlisted(&self, at: usize, token: &Token) -> Option<Ground<'a>> {
        let word = self.written(&token.span);
        let script = word.chars().find_map(Script::of)?;
        let is_chinese =
            self.is_chinese && word.chars().all(|it| Script::of(it) == Some(Script::Han));
        match token.kind {
            Kind::Word | Kind::Unspaced if self.is_own(word) => None,
            Kind::Unspaced if is_chinese => self.chinese(at, &token.span),
            Kind::Word if script == Script::Latin => self.latin(at, &token.span),
            Kind::Word | Kind::Unspaced => self.foreign(&token.span),
            _ => None,
        }
    }

    fn latin(&self, at: usize, span: &Range<usize>) -> Option<Ground<'a>> {
        let cues = self.cues;
        let word = self.written(span);
        let has_capital = self.has_capital(span);
        let is_abbreviation = !self.is_title_case && !word.contains(char::is_lowercase);
        // WhatsApp, iPhone.
        let is_trademark =
            word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
        let is_plain = is_common(word) || !has_capital && looks_common(word);
        if is_plain || is_trademark || word.len() == 1 || cues.precedes(span, Cue::Thing) {
            return None;
        }
        if cues.precedes(span, Cue::Only) || is_abbreviation && cues.follows(span, Cue::Locative) {
            return Some(Ground::Placed);
        }
        if !is_proper(word) {
            return None;
        }
        // "Skincare launch" has its capital only because it comes first.
        let is_cleared = cues.opens_clause(span) && !has_capital && self.has_list;
        if cues.precedes(span, Cue::Local) && !is_cleared {
            return Some(Ground::Placed);
        }
        // Google may spell a town otherwise, so its list clears only a name that describes the next word.
        let clause = cues.clause(span);
        let is_aimed_at = cues.follows(span, Cue::Toward) && cues.ends_phrase(span);
        let stands_alone = has_capital && cues.ends_phrase(span) || span.end == clause.end;
        let is_unchecked = !self.has_list && (has_capital || cues.precedes(span, Cue::Verb));
        let is_explained = cues.is_within(&clause, Cue::Thing)
            || cues.follows(&self.whole_name(at, span), Cue::Tool) && !self.read.is_empty();
        let is_doubtful = is_aimed_at || (stands_alone || is_unchecked) && !is_explained;
        is_doubtful.then_some(Ground::Unexplained)
    }

    /// A word with the capitalised words before it, as in "Hydra Glow".
    fn whole_name(&self, at: usize, span: &Range<usize>) -> Range<usize> {
        let before = self.tokens.iter().take(at).rev().take_while(|token| {
            token.kind == Kind::Word && self.written(&token.span).starts_with(char::is_uppercase)
        });
        before.last().map_or(span.start, |first| first.span.start)..span.end
    }

    /// Google's file has no Chinese names, so it clears none.
    fn chinese(&self, at: usize, span: &Range<usize>) -> Option<Ground<'a>> {
        let cues = self.cues;
        // A cue may be a part of the same run of characters.
        let leads = [Cue::Toward, Cue::Locative].map(|cue| cues.all(cue));
        let starts = leads.into_iter().flatten().map(|it| it.end);
        let start = starts.filter(|end| span.contains(end)).max();
        let from = start.unwrap_or(span.start);
        let ends = cues.all(Cue::Local).iter().map(|it| it.start);
        let end = ends.filter(|at| from < *at && *at <= span.end).min();
        let name = from..end.unwrap_or(span.end);
        let length = self.written(&name).chars().count();
        let is_next = |role| {
            let next = self.tokens.get(at + 1);
            next.is_some_and(|next| next.kind == Kind::Role(role))
        };
        let is_market = cues.written(span.end..cues.text.len()).starts_with("市场");
        let is_first = self
            .before(at)
            .is_none_or(|last| matches!(last.kind, Kind::Country(_)));
        let is_launched = is_first && (is_next(Role::Launch) || is_market);
        let first_characters = self.written(&name).chars().take(2).map(char::len_utf8);
        let opening = name.start..name.start + first_characters.sum::<usize>();
        let is_ordinary = cues.is_within(&name, Cue::Ordinary);
        if length < 2 {
            return None;
        }
        if !is_ordinary && (end.is_some() && !is_market || is_next(Role::Only)) {
            return Some(Ground::Placed);
        }
        let is_left_out = self
            .before(at)
            .is_some_and(|last| last.kind == Kind::Role(Role::Except));
        let is_led = (start.is_some() || is_left_out) && !cues.is_within(&opening, Cue::Ordinary);
        let stands_alone = is_launched && !is_ordinary && length <= MAX_UNSPACED_NAME;
        (is_led || stands_alone).then_some(Ground::Unexplained)
    }

    /// Tasks are read in English and Chinese. Any word of another script may be a name.
    fn foreign(&self, span: &Range<usize>) -> Option<Ground<'a>> {
        if self.cues.precedes(span, Cue::Only) {
            return Some(Ground::Placed);
        }
        let is_explained = self.cues.is_within(&self.cues.clause(span), Cue::Thing);
        (!is_explained).then_some(Ground::Unexplained)
    }

    /// Words such as "the suburbs" and "our city", which narrow a launch without a name.
    fn unnamed_parts(&self) -> Vec<Doubt<'a>> {
        let is_named = |span: &Range<usize>| {
            self.read.iter().any(|it| {
                let is_narrow = !matches!(it.what, What::Country(_) | What::Everywhere);
                let is_just_before = it.span.end <= span.start
                    && self.written(&(it.span.end..span.start)).is_empty();
                is_narrow && (it.span.start >= span.end || is_just_before)
            })
        };
        let spans = |cue| self.cues.all(cue).iter().filter(|span| !self.is_read(span));
        let placed = spans(Cue::Portion)
            .chain(spans(Cue::Places).filter(move |span| !is_named(span)))
            .map(|span| (span, Ground::Placed));
        let local = spans(Cue::Locality).map(|span| (span, Ground::Locality));
        let doubts = placed.chain(local).map(|(span, ground)| Doubt {
            written: self.written(span),
            ground,
        });
        doubts.collect()
    }
}
