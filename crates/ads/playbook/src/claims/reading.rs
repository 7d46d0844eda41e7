//! What a clause says: its claims, its numbers and its other words.

use std::sync::LazyLock;

use dudufu_ads_model::trade::VOCABULARY;
use dudufu_evidence::{TypedNumber, TypedText};
use dudufu_text::{Script, fold, words};
use itertools::Itertools;
use regex::Regex;

use super::money::{self, Amount, Price};
use super::terms::{Term, root};
use super::words::WORDS;

pub const FREE: &str = "free";
const NO_EXTRAS: &str = "no_extras";
const CHARGED: &str = "charged";
const FLAT: &str = "flat";
const STARTING: &str = "starting";
const ABBREVIATIONS: [&str; 10] = [
    "ex", "excl", "exkl", "inc", "incl", "inkl", "zzgl", "gesetzl", "no", "nr",
];
const PER: [&str; 4] = ["per", "pro", "je", "لكل"];
const HONORIFICS: [char; 2] = ['お', 'ご'];

static NEUTRAL: LazyLock<Vec<String>> = LazyLock::new(|| roots(&WORDS.neutral));
static NAMING: LazyLock<Vec<String>> = LazyLock::new(|| roots(&WORDS.naming));

#[expect(clippy::expect_used, reason = "the tests of claims use the pattern")]
static BREAKS: LazyLock<Regex> = LazyLock::new(|| {
    let marks =
        r"(?<stop>[。!?！？؟;]|\.(?: |$))|(?<and>・| (?i:[/&]|and|und|et|y|و) )|, |[、،]| [-–—] ";
    Regex::new(marks).expect("a valid pattern")
});

/// Arabic joins its "and" to a number as to a word.
#[expect(clippy::expect_used, reason = "the tests of claims use the pattern")]
static AND_BEFORE_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" و(\d)").expect("a valid pattern"));

fn roots(list: &str) -> Vec<String> {
    fold(list).split_whitespace().map(root).collect()
}

/// One of the ideas of `words.toml`, as a clause words it.
#[derive(Clone, Debug)]
pub struct Claim {
    pub id: &'static str,
    pub written: String,
    pub is_of_something: bool,
    pub is_neutral: bool,
}

/// What a text says of the tax on a price.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tax {
    Included,
    Excluded,
    Exempt,
}

/// How a clause is joined to the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Joint {
    #[default]
    Stop,
    Comma,
    And,
}

/// A sentence, or a part of one.
#[derive(Clone, Debug, Default)]
pub struct Clause {
    pub text: String,
    /// The text that the spans of its numbers refer to.
    pub typed: String,
    pub folded: String,
    pub joint: Joint,
    pub claims: Vec<Claim>,
    pub terms: Vec<Term>,
    pub things: Vec<Term>,
    /// The numbers, units and neutral words that may tell one product from another, as in "2 rooms, monthly".
    pub details: Vec<Term>,
    /// What its price is paid for each of.
    pub unit: Option<&'static str>,
    pub prices: Vec<Price>,
    /// The numbers that may be prices without a currency.
    pub bare_prices: Vec<Price>,
    /// The numbers that have no currency, with how each is written.
    pub numbers: Vec<(TypedNumber, String)>,
    pub is_negated: bool,
}

/// The clauses of a text, between its commas and full stops.
pub fn clauses(text: &str) -> Vec<Clause> {
    let text = without_abbreviation_stops(text);
    let text = AND_BEFORE_NUMBER.replace_all(&text, " و $1");
    let marks =
        BREAKS
            .captures_iter(&text)
            .map(|mark| match (mark.name("stop"), mark.name("and")) {
                (Some(_), _) => Joint::Stop,
                (_, Some(_)) => Joint::And,
                _ => Joint::Comma,
            });
    let joints = [Joint::Stop].into_iter().chain(marks);
    let parts = BREAKS.split(&text).map(str::trim).zip(joints);
    parts
        .filter(|(part, _)| !part.is_empty())
        .map(|(part, joint)| Clause {
            joint,
            ..Clause::read(part)
        })
        .collect()
}

/// Several clauses read as one.
pub fn joined<'a>(clauses: impl IntoIterator<Item = &'a Clause>) -> Clause {
    Clause::read(&clauses.into_iter().map(|it| &it.text).join(", "))
}

/// The full stop of "incl. tax" ends no sentence.
fn without_abbreviation_stops(text: &str) -> String {
    let is_short = |word: &str| {
        ABBREVIATIONS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word.trim_start_matches('(')))
    };
    let bare = text.split(' ').map(|word| {
        word.strip_suffix('.')
            .filter(|word| is_short(word))
            .unwrap_or(word)
    });
    bare.collect::<Vec<_>>().join(" ")
}

impl Clause {
    pub fn read(text: &str) -> Self {
        let typed = TypedText::read(text, &VOCABULARY);
        let folded = fold(&typed.text).into_owned();
        let mut clause = Self {
            text: text.to_owned(),
            ..Self::default()
        };
        clause.read_claims(&folded);
        let rest = without_claims(&folded);
        clause.read_numbers(&typed, &rest);
        clause.read_words(&rest);
        clause.is_negated = WORDS.negation.is_match(&rest);
        clause.folded = folded;
        clause.typed = typed.text;
        clause
    }

    fn read_claims(&mut self, folded: &str) {
        for (id, words) in &WORDS.claims {
            let found = words.matches(folded).next();
            let Some(found) = found.and_then(|it| it.get(0)) else {
                continue;
            };
            let written = found.as_str().to_owned();
            if words.thing {
                self.things.push(Term::idea(&written, id));
            }
            if words.unit {
                self.details.push(Term::idea(&written, id));
                self.unit = Some(id);
            }
            self.claims.push(Claim {
                id,
                written,
                is_of_something: words.of_something,
                is_neutral: words.neutral,
            });
        }
    }

    /// `rest` is the text without its claims, so the 24 of "24 hours" is not in it.
    fn read_numbers(&mut self, typed: &TypedText, rest: &str) {
        for Amount { number, price, .. } in money::amounts(typed) {
            let written = typed.text.get(number.span()).unwrap_or_default().to_owned();
            match price {
                Some(price) if price.has_currency() && number.value().is_zero() => {
                    self.claims.push(Claim {
                        id: FREE,
                        written,
                        is_of_something: true,
                        is_neutral: false,
                    })
                }
                Some(price) if price.has_currency() => self.prices.push(price),
                bare if rest.contains(&*fold(&written)) => {
                    self.bare_prices.extend(bare);
                    self.details.push(Term::number(number));
                    self.numbers.push((number.clone(), written));
                }
                _ => {}
            }
        }
    }

    fn read_words(&mut self, rest: &str) {
        let bare = words(rest).into_iter().map(|word| {
            word.trim_matches(char::is_numeric)
                .trim_start_matches(HONORIFICS)
        });
        for word in bare.filter(|word| !money::is_currency_name(word)).unique() {
            let term = Term::word(word);
            let is_grammar = word.chars().all(|letter| ('ぁ'..='ゖ').contains(&letter));
            match word.chars().exactly_one() {
                _ if is_grammar => {}
                Ok(letter) => {
                    let is_han = Script::of(letter) == Some(Script::Han);
                    if is_han && !WORDS.not_naming.contains(letter) {
                        self.details.push(term);
                    }
                }
                Err(_) if NAMING.contains(&term.root) => self.details.push(term),
                Err(_) if NEUTRAL.contains(&term.root) => {}
                Err(_) => self.terms.push(term),
            }
        }
    }

    /// What it is about: its terms, and its claims that are things.
    pub fn subject(&self) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().chain(&self.things)
    }

    /// All that may say which product it means.
    pub fn name(&self) -> impl Iterator<Item = &Term> + Clone {
        self.subject().chain(&self.details)
    }

    /// Whether it holds some form of a term.
    pub fn has(&self, term: &Term) -> bool {
        // A dictionary splits one Japanese word differently in different sentences.
        self.name().any(|own| own.holds(term))
            || term.is_made_of(self.terms.iter())
            || !term.is_latin() && self.folded.contains(&term.root)
    }

    /// Whether it has all of some terms, of which there is at least one.
    pub fn has_all<'a>(&self, terms: impl Iterator<Item = &'a Term> + Clone) -> bool {
        terms.clone().next().is_some() && { terms }.all(|term| self.has(term))
    }

    /// Whether it has two thirds of some terms.
    pub fn has_most<'a>(&self, terms: impl Iterator<Item = &'a Term> + Clone) -> bool {
        let held = terms.clone().filter(|term| self.has(term)).count();
        held > 0 && held * 3 >= terms.count() * 2
    }

    /// The things that it joins, if there are several. The "VAT" of "including VAT" is none.
    pub fn conjuncts(&self) -> Vec<Self> {
        let parts = WORDS.joining.split(&self.folded).collect_vec();
        if parts.len() < 2 {
            return Vec::new();
        }
        let is_own = |term: &Term| self.name().any(|own| own.holds(term));
        let parts = parts.into_iter().map(Self::read);
        parts.filter(|part| part.name().any(is_own)).collect()
    }

    /// The word after each "per", such as "room".
    pub fn bases(&self) -> Vec<Term> {
        let pairs = words(&self.folded).into_iter().tuple_windows();
        let bases = pairs.filter(|(word, _)| PER.contains(word));
        bases.map(|(_, base)| Term::word(base)).collect()
    }

    /// Each number that is no price, with the word that it counts, as in "5 seats".
    pub fn counts(&self) -> Vec<(&TypedNumber, Term)> {
        let numbers = self.numbers.iter().map(|(number, _)| number);
        numbers
            .filter_map(|number| {
                let after = fold(self.typed.get(number.span().end..)?);
                let counted = Term::word(words(&after).first()?);
                Some((number, counted))
            })
            .collect()
    }

    pub fn has_subject(&self) -> bool {
        self.subject().next().is_some()
    }

    pub fn makes(&self, claim: &Claim) -> bool {
        self.claims.iter().any(|own| own.id == claim.id)
    }

    pub fn says_free(&self) -> bool {
        self.says(FREE)
    }

    /// "No extra fees" makes nothing free.
    pub fn says_no_extras(&self) -> bool {
        self.says(NO_EXTRAS)
    }

    /// Whether it says that something costs money, without an amount.
    pub fn says_charged(&self) -> bool {
        self.says(CHARGED) && !self.is_negated && self.tax().is_none()
    }

    /// Whether its price is only the least, as in "from £40".
    pub fn says_from(&self) -> bool {
        self.says(STARTING)
    }

    /// Whether its price is said to be the same for every size and kind.
    pub fn says_flat(&self) -> bool {
        self.says(FLAT)
    }

    pub fn tax(&self) -> Option<Tax> {
        // "Not including tax" holds the words of both.
        let kinds = [
            ("no_tax", Tax::Exempt),
            ("tax_excluded", Tax::Excluded),
            ("tax_included", Tax::Included),
        ];
        let said = kinds.into_iter().find(|(id, _)| self.says(id));
        said.map(|(_, tax)| tax)
    }

    pub fn says(&self, id: &str) -> bool {
        self.claims.iter().any(|claim| claim.id == id)
    }

    /// Whether the two speak of one thing, or share a claim.
    pub fn is_akin(&self, other: &Self) -> bool {
        self.subject().any(|term| other.has(term))
            || self
                .claims
                .iter()
                .any(|claim| !claim.is_neutral && other.makes(claim))
    }
}

/// The text with a space for each character that a claim uses up. Claims may overlap, as in "no call-out fee".
fn without_claims(folded: &str) -> String {
    let matches = WORDS
        .claims
        .values()
        .flat_map(|claim| claim.matches(folded))
        .collect_vec();
    let is_used = |at: usize| {
        matches.iter().any(|found| {
            // The first group is the whole match, and the others are kept.
            let mut groups = found
                .iter()
                .flatten()
                .map(|group| group.range().contains(&at));
            groups.next() == Some(true) && !groups.any(|is_inside| is_inside)
        })
    };
    folded
        .char_indices()
        .map(|(at, letter)| if is_used(at) { ' ' } else { letter })
        .collect()
}
