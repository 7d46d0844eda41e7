//! The amounts of money in a text, and their currencies.

use std::sync::LazyLock;

use dudufu_evidence::{TypedNumber, TypedText};
use dudufu_text::fold;
use itertools::Itertools;
use regex::Regex;

use super::words::WORDS;

/// A larger number with no currency is a telephone number.
const MAX_BARE_PRICE: u32 = 10_000_000;

#[expect(clippy::expect_used, reason = "the tests of claims use the patterns")]
static CURRENCIES: LazyLock<Vec<Currency>> = LazyLock::new(|| {
    let compile = |(codes, names): (&'static String, &String)| {
        // A name in Latin letters may touch a digit, and no other letter.
        let pattern = |pattern: String| Regex::new(&pattern).expect("a valid pattern");
        Currency {
            codes: codes.split(' ').collect(),
            opening: pattern(format!(r"^({names})(?:$|[^a-z\p{{Arabic}}])")),
            closing: pattern(format!(r"(?:^|[^a-z\p{{Arabic}}])({names})$")),
        }
    };
    WORDS.currencies.iter().map(compile).collect()
});

struct Currency {
    codes: Vec<&'static str>,
    /// Its name at the start of a text, and at the end.
    opening: Regex,
    closing: Regex,
}

/// An amount of money.
#[derive(Clone, Debug)]
pub struct Price {
    pub number: TypedNumber,
    /// The codes that its currency may have. It has none if no currency is written.
    pub codes: Vec<&'static str>,
    /// Whether a currency, or a word such as "only", shows it to be a price.
    pub is_marked: bool,
    /// Whether the price is said to be less than this, as in "under £80".
    pub is_below: bool,
}

impl Price {
    pub fn has_currency(&self) -> bool {
        !self.codes.is_empty()
    }

    /// Whether it is the same amount in the same currency. A name such as "riyal" means one of the `local` ones.
    pub fn repeats(&self, other: &Self, local: &[String]) -> bool {
        let [own, others] = [self, other].map(|price| price.likely_codes(local));
        self.number.repeats(&other.number)
            && (own.is_empty() || others.is_empty() || own.iter().any(|it| others.contains(it)))
    }

    fn likely_codes(&self, local: &[String]) -> Vec<&'static str> {
        let codes = self.codes.iter().copied();
        let likely = codes.filter(|code| local.iter().any(|it| it == code));
        let likely = likely.collect_vec();
        match likely.is_empty() {
            true => self.codes.clone(),
            false => likely,
        }
    }
}

/// Whether a folded word is just the name of a currency.
pub fn is_currency_name(word: &str) -> bool {
    named(word, |it| &it.opening).is_some_and(|(length, _)| length == word.len())
}

/// The longest name of a currency at one end of a folded text: its length and its codes.
fn named(text: &str, end: fn(&Currency) -> &Regex) -> Option<(usize, Vec<&'static str>)> {
    let found = CURRENCIES.iter().filter_map(|currency| {
        let name = end(currency).captures(text)?.get(1)?;
        Some((name.len(), currency.codes.clone()))
    });
    found.max_by_key(|(length, _)| *length)
}

/// A number in its text.
pub struct Amount<'a> {
    pub number: &'a TypedNumber,
    /// The folded words from the last number up to it, and from it up to the next.
    pub before: String,
    pub after: String,
    /// The price that it is or may be.
    pub price: Option<Price>,
}

/// Each number of a text.
pub fn amounts(typed: &TypedText) -> Vec<Amount<'_>> {
    let mut amounts: Vec<Amount> = Vec::new();
    for (at, number) in typed.numbers.iter().enumerate().rev() {
        let last = at.checked_sub(1).and_then(|at| typed.numbers.get(at));
        let next = typed.numbers.get(at + 1);
        let text = |span| {
            fold(typed.text.get(span).unwrap_or_default())
                .trim()
                .to_owned()
        };
        let before = text(last.map_or(0, |it| it.span().end)..number.span().start);
        let after = text(number.span().end..next.map_or(typed.text.len(), |it| it.span().start));
        let mut codes = currency_of(number, &before, &after, last.is_some());
        if codes.is_empty()
            && WORDS.range.is_match(&after)
            && let Some(high) = amounts.last().and_then(|it| it.price.as_ref())
        {
            codes.clone_from(&high.codes);
        }
        let is_bare = (after.is_empty() && next.is_none() || after.starts_with(['|', '(', ')']))
            && number.value() <= MAX_BARE_PRICE.into()
            && !number.value().is_zero();
        let is_price = number.is_plain() && (is_bare || !codes.is_empty());
        let price = is_price.then(|| Price {
            number: number.clone(),
            is_marked: !codes.is_empty() || WORDS.before_price.is_match(&before),
            is_below: WORDS.before_bound.is_match(&before) || WORDS.after_bound.is_match(&after),
            codes,
        });
        amounts.push(Amount {
            number,
            before,
            after,
            price,
        });
    }
    amounts.reverse();
    amounts
}

/// `before` and `after` reach to the neighbouring numbers.
fn currency_of(
    number: &TypedNumber,
    before: &str,
    after: &str,
    follows_number: bool,
) -> Vec<&'static str> {
    let is_code = |code: &&str| code.bytes().all(|byte| byte.is_ascii_uppercase());
    if let Some(code) = number.currency().filter(is_code) {
        return vec![code];
    }
    // Germans write 89,- €.
    let following = named(after.trim_start_matches([',', '-', ' ']), |it| &it.opening);
    // In "120 ريال 30 يوم" the currency belongs to the first number.
    let preceding = named(before, |it| &it.closing)
        .filter(|(length, _)| !follows_number || *length < before.len());
    let sign = number
        .currency()
        .and_then(|sign| named(sign, |it| &it.opening));
    let found = following.or(sign).or(preceding);
    found.map(|(_, codes)| codes).unwrap_or_default()
}
