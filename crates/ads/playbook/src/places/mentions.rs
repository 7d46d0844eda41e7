//! The places that a task or a list names. In doubt a word is taken for a place, since that can only stop a launch.

use std::ops::Range;

use dudufu_ads_model::change::{Centre, DistanceUnit, Location};
use dudufu_evidence::Decimal;

use super::cues::{Cue, Cues, looks_common};
use super::tokens::{Kind, KnownPlace, Role, Token, is_region_code, tokens};

/// The most characters in a Chinese name that `words.toml` lacks.
pub const MAX_UNSPACED_NAME: usize = 5;
/// A word in capitals up to this long is an abbreviation, such as CPA.
const MAX_ABBREVIATION: usize = 4;

/// One place as somebody wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub what: What,
    pub written: String,
    /// The size of a radius around it.
    pub distance: Option<(Decimal, DistanceUnit)>,
    pub stance: Stance,
    /// It may then be the region of the place before it, as in "Springfield, Illinois".
    pub follows_comma: bool,
    pub span: Range<usize>,
    /// Whether a word such as "in" or "and" brings it in.
    pub is_led: bool,
    /// The places of one list, such as "Tokyo, Osaka and Kyoto", share this number.
    pub list: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum What {
    /// With its ISO code.
    Country(String),
    /// All of the market, whatever the service area says.
    Everywhere,
    Known(KnownPlace),
    /// A name that only Google's list can place.
    Unknown,
    Point(Centre),
    /// A radius whose centre or size cannot be read.
    NoCentre,
}

/// What the text says of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// "In Tokyo".
    Target,
    /// "A Tokyo campaign".
    Passing,
    /// "Our Tokyo campaign".
    Own,
    /// "From Tokyo".
    Origin,
    /// "Except Tokyo".
    Excluded,
}

/// The places in a sentence.
pub fn in_task(task: &Cues) -> Vec<Mention> {
    Reader::new(task, false).read()
}

/// The places in a text that holds nothing else.
pub fn in_list(list: &str) -> Vec<Mention> {
    Reader::new(&Cues::of(list), true).read()
}

/// Whether a word is written as a name is.
pub fn is_proper(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && (word.len() > MAX_ABBREVIATION || word.contains(char::is_lowercase))
}

struct Reader<'a> {
    cues: &'a Cues<'a>,
    tokens: Vec<Token>,
    is_list: bool,
    mentions: Vec<Mention>,
    /// What holds for the next place, if one is expected.
    expected: Option<Stance>,
    /// The size of a radius whose centre is still to come.
    distance: Option<(Decimal, DistanceUnit)>,
    /// The position of the token after the last place.
    last_end: Option<usize>,
}

impl<'a> Reader<'a> {
    fn new(cues: &'a Cues<'a>, is_list: bool) -> Self {
        let mut tokens = tokens(cues.text);
        tokens.retain(|token| token.kind != Kind::Role(Role::Filler));
        Self {
            cues,
            tokens,
            is_list,
            mentions: Vec::new(),
            expected: None,
            distance: None,
            last_end: None,
        }
    }

    fn read(mut self) -> Vec<Mention> {
        let mut at = 0;
        while at < self.tokens.len() {
            match self.place(at) {
                Some((what, end)) => {
                    self.note(what, at, end);
                    at = end;
                }
                None => {
                    self.pass(at);
                    at += 1;
                }
            }
        }
        self.close_radius();
        self.mentions
    }

    fn kind(&self, at: usize) -> Option<Kind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    fn is(&self, at: usize, role: Role) -> bool {
        self.kind(at) == Some(Kind::Role(role))
    }

    fn span(&self, from: usize, to: usize) -> Range<usize> {
        let ends = self.tokens.get(from).zip(self.tokens.get(to - 1));
        ends.map_or(0..0, |(first, last)| first.span.start..last.span.end)
    }

    fn written(&self, from: usize, to: usize) -> &'a str {
        self.cues.written(self.span(from, to)).trim()
    }

    /// Whether a token may be the code of a region, as in "Austin, TX". "IN" and "OR" are so only after a comma.
    fn is_code(&self, at: usize) -> bool {
        let may_be = match self.kind(at) {
            Some(Kind::Word) => true,
            Some(Kind::Role(_)) => at > 0 && self.kind(at - 1) == Some(Kind::Comma),
            _ => false,
        };
        may_be && is_region_code(self.written(at, at + 1))
    }

    /// Whether at most a comma parts a token from the last place.
    fn follows_place(&self, at: usize) -> bool {
        self.last_end
            .is_some_and(|end| end == at || end + 1 == at && self.kind(end) == Some(Kind::Comma))
    }

    /// The place that starts at a token, and the position after it.
    fn place(&self, at: usize) -> Option<(What, usize)> {
        match self.kind(at)? {
            Kind::Point(latitude, longitude) => {
                return Some((
                    What::Point(Centre::Point {
                        latitude,
                        longitude,
                    }),
                    at + 1,
                ));
            }
            _ if self.is_code(at) && self.follows_place(at) => {
                return Some((What::Unknown, at + 1));
            }
            Kind::Role(Role::Reach) => return Some((What::NoCentre, at + 1)),
            Kind::Role(Role::Everywhere) => return Some((What::Everywhere, at + 1)),
            Kind::Role(Role::Whole) if matches!(self.kind(at + 1), Some(Kind::Country(_))) => {
                return Some((What::Everywhere, at + 1));
            }
            Kind::Country(_) if self.is(at + 1, Role::Part) => {
                return Some((What::Unknown, at + 2));
            }
            Kind::Country(code) => return Some((What::Country(code.to_owned()), at + 1)),
            _ => {}
        }
        // In a list, "the south" must not be passed over.
        let is_stray = self.is_list && (self.is(at, Role::Part) || self.is(at, Role::Kind));
        let end = self.name_end(at).or(is_stray.then_some(at + 1))?;
        let name = self.written(at, end);
        let is_city_suffix = end == at + 2 && self.written(at + 1, end) == "市";
        let what = match (self.kind(at)?, name.parse::<Location>()) {
            (Kind::Place(known), _) if end == at + 1 || is_city_suffix => What::Known(known),
            (_, Ok(country)) if country.is_country() && name.len() > 4 => {
                What::Country(country.into())
            }
            _ => What::Unknown,
        };
        Some((what, end))
    }

    /// Where the name that starts at a token ends. "North London" and "Osaka Prefecture" are each one name.
    fn name_end(&self, start: usize) -> Option<usize> {
        let is_place = |at| matches!(self.kind(at), Some(Kind::Place(_)));
        let is_expected = self.is_list || self.expected.is_some();
        let mut at = start;
        while self.is(at, Role::Part) || is_expected && self.is(at, Role::Joiner) {
            at += 1;
        }
        let first = at;
        if at > start && matches!(self.kind(at), Some(Kind::Country(_))) {
            return self.is(start, Role::Part).then_some(at + 1);
        }
        let is_named = is_expected || is_place(at) || self.is_marked(at);
        if !is_named {
            return None;
        }
        while at == first || !self.is_code(at) {
            if is_place(at) && !(at > first && is_place(at - 1))
                || self.is_name(at) && (is_expected || !is_place(first))
            {
                at += 1;
            } else if at > first && self.is(at, Role::Joiner) && self.is_name(at + 1) {
                at += 2;
            } else {
                break;
            }
        }
        let has_suffix = self.is(at, Role::Kind) || self.is(at, Role::Part);
        (at > first).then_some(at + usize::from(has_suffix))
    }

    /// Whether what follows a word shows it to be a place, as in "Kamakura only" and "Kamakura, Japan".
    fn is_marked(&self, at: usize) -> bool {
        let has_radius = matches!(self.kind(at + 1), Some(Kind::Distance { leads: false, .. }));
        let is_in_country = self.kind(at + 1) == Some(Kind::Comma)
            && matches!(self.kind(at + 2), Some(Kind::Country(_)));
        self.is(at + 1, Role::Only) || self.is(at + 1, Role::Kind) || is_in_country || has_radius
    }

    /// Whether a word that `words.toml` lacks may be part of a name.
    fn is_name(&self, at: usize) -> bool {
        let Some(kind) = self.kind(at) else {
            return false;
        };
        let word = self.written(at, at + 1);
        let last = self.mentions.last().map(|last| &last.what);
        let continues_list = at > 0
            && self.is(at - 1, Role::And)
            && self.last_end == Some(at - 1)
            && matches!(last, Some(What::Known(_) | What::Unknown));
        match kind {
            Kind::Word | Kind::Unspaced | Kind::Role(Role::Other) if self.is_list => true,
            Kind::Role(Role::Other) => word == "New" && self.is_name(at + 1),
            Kind::Word if word.starts_with(char::is_uppercase) => is_proper(word),
            Kind::Word if self.expected.is_some() && word.starts_with(char::is_alphabetic) => {
                let is_last = matches!(self.kind(at + 1), None | Some(Kind::Stop | Kind::Comma));
                let has_article = at > 0 && self.written(at - 1, at + 1).contains(" the ");
                let is_placed = self.cues.follows(&self.span(at, at + 1), Cue::Locative);
                !looks_common(word)
                    && (self.is_marked(at)
                        || continues_list && is_last
                        || is_placed && !has_article)
            }
            Kind::Unspaced if self.cues.is_within(&self.span(at, at + 1), Cue::Ordinary) => false,
            Kind::Unspaced
                if self.expected.is_some() && word.chars().count() <= MAX_UNSPACED_NAME =>
            {
                let follows_place = at > 0 && matches!(self.kind(at - 1), Some(Kind::Place(_)));
                continues_list
                    || self.is_marked(at)
                    || self.is(at + 1, Role::Launch) && !follows_place
                    || word.ends_with('区')
            }
            _ => false,
        }
    }

    fn note(&mut self, what: What, at: usize, end: usize) {
        let follows_and = at > 0 && self.last_end == Some(at - 1) && self.is(at - 1, Role::And);
        // "Within 20 km of Riyadh and Jeddah" is two circles.
        let shared = self
            .mentions
            .last()
            .and_then(|last| last.distance)
            .filter(|_| follows_and && !self.is_list);
        let stance = match self.expected {
            _ if what == What::NoCentre => Stance::Target,
            _ if self.is(end, Role::Excepted) => Stance::Excluded,
            _ if self.is(end, Role::Based) => Stance::Origin,
            Some(stance) => stance,
            None if self.is_list || self.is_marked(end - 1) => Stance::Target,
            None => Stance::Passing,
        };
        let follows_comma = self.follows_place(at);
        let is_led = at > 0
            && matches!(
                self.kind(at - 1),
                Some(
                    Kind::Role(Role::In | Role::Only | Role::And | Role::Whole)
                        | Kind::Distance { .. }
                )
            );
        self.mentions.push(Mention {
            span: self.span(at, end),
            is_led,
            list: self.list_of(&what, at),
            what,
            written: self.written(at, end).to_owned(),
            distance: self.distance.take().or(shared),
            stance,
            follows_comma,
        });
        self.last_end = Some(end);
        // Chinese puts a city straight after its country.
        let is_unspaced = self.kind(end) == Some(Kind::Unspaced);
        self.expected = self.expected.filter(|_| is_unspaced || self.is_code(end));
    }

    /// The list that the place at a token belongs to: that of the last place, if only commas or an "and" part them.
    fn list_of(&self, what: &What, at: usize) -> usize {
        let Some((last, end)) = self.mentions.last().zip(self.last_end) else {
            return self.mentions.len();
        };
        let has_and = (end..at).any(|at| self.is(at, Role::And));
        let joins = |at: usize| match self.kind(at) {
            Some(Kind::Comma | Kind::Distance { .. } | Kind::Role(Role::And | Role::Whole)) => true,
            Some(Kind::Role(Role::In)) => has_and || matches!(what, What::Country(_)),
            Some(Kind::Stop) => !matches!(self.written(at, at + 1), "." | "!" | "?" | "。"),
            _ => false,
        };
        match (end..at).all(joins) {
            true => last.list,
            false => self.mentions.len(),
        }
    }

    /// Takes in a token that starts no place.
    fn pass(&mut self, at: usize) {
        self.close_radius();
        let after_place = self.last_end == Some(at);
        let last_stance = self.mentions.last().map(|last| last.stance);
        self.expected = match self.kind(at) {
            Some(Kind::Role(Role::In | Role::Whole)) => self
                .expected
                .filter(|it| *it == Stance::Excluded)
                .or(Some(Stance::Target)),
            Some(Kind::Role(Role::Only)) if !after_place => Some(Stance::Target),
            Some(Kind::Role(Role::Except)) => Some(Stance::Excluded),
            Some(Kind::Role(Role::Own)) => Some(Stance::Own),
            Some(Kind::Role(Role::From)) => Some(Stance::Origin),
            Some(Kind::Comma | Kind::Role(Role::And)) if after_place => last_stance,
            Some(Kind::Comma | Kind::Role(Role::And)) => self.expected,
            Some(Kind::Distance { size, leads }) => {
                let is_near = self.last_end.is_some_and(|end| at - end <= 2);
                match self.mentions.last_mut() {
                    Some(last) if is_near && !leads => {
                        last.distance = Some(size);
                        self.last_end = Some(at + 1);
                    }
                    _ => self.distance = Some(size),
                }
                Some(Stance::Target)
            }
            _ => None,
        };
    }

    /// Notes a radius that no place has followed.
    fn close_radius(&mut self) {
        if let Some((distance, unit)) = self.distance.take() {
            self.mentions.push(Mention {
                what: What::NoCentre,
                written: format!("{distance} {}", unit.symbol()),
                distance: None,
                stance: Stance::Target,
                follows_comma: false,
                span: 0..0,
                is_led: true,
                list: self.mentions.len(),
            });
        }
    }
}
