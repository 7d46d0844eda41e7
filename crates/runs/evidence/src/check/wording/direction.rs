//! A word such as "rose" or "fell" must agree with the two values that its statement compares.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::Itertools;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::measures::of_figure;
use super::words::{WORDS, sentence};
use super::{ByFigure, Findings, Use, Wording, rows_in_words};
use crate::bilingual::{self, message};
use crate::check::fields::Field;
use crate::check::figures::Read;
use crate::formula::{Formula, Operator, Rounding, round};
use crate::normal::{find_whole, head, part, tail};
use crate::vocabulary::List;
use crate::{Derivation, Message, TimeUnit};

/// A word of direction, with the figures of its statement.
struct Claim<'w, 'i> {
    field: &'w Field<'i>,
    word: Range<usize>,
    /// How it says that the later value compares with the earlier one.
    direction: Ordering,
    uses: Vec<&'w Use<'i>>,
}

/// One of two values that are compared.
struct Side {
    value: Decimal,
    /// The first and last day of its rows, if they have days.
    days: Option<(Date, Date)>,
    rows: Message,
}

pub(super) fn check(wording: &Wording, findings: &mut Findings) {
    for field in wording.prose() {
        for claim in claims(wording, field) {
            claim.check(wording, findings);
        }
    }
}

fn claims<'w, 'i>(wording: &'w Wording<'i, '_>, field: &'w Field<'i>) -> Vec<Claim<'w, 'i>> {
    let text = &field.folded;
    let mut claims = Vec::new();
    for (direction, verbs, adverb) in [
        (Ordering::Greater, &WORDS.rose, "up"),
        (Ordering::Less, &WORDS.fell, "down"),
    ] {
        let verbs = verbs.iter().flat_map(|verb| find_whole(text, verb));
        let adverbs = find_whole(text, adverb).filter(|word| is_of_a_change(text, word));
        for word in verbs.chain(adverbs) {
            let is_negated = WORDS.negating.closing(before(text, word.start)).is_some();
            // "Rose Bouquet" may be a campaign.
            if is_negated || field.is_within(&word, wording.names) {
                continue;
            }
            let statement = statement(field, &word);
            let uses = uses_in(wording, field, statement).collect();
            claims.push(Claim {
                field,
                word,
                direction,
                uses,
            });
        }
    }
    claims
}

/// Whether "up" or "down" is that of "cost is up {x}%", and not that of "makes up {x}%" or "is up to {x}".
fn is_of_a_change(text: &str, word: &Range<usize>) -> bool {
    let before = before(text, word.start);
    let is_linked = before.ends_with([',', '(']) || WORDS.before_up.closing(before).is_some();
    is_linked && (before.ends_with("went") || !tail(text, word.end).starts_with(" to "))
}

fn before(text: &str, at: usize) -> &str {
    head(text, at).trim_end()
}

/// The stretch around a word that no other statement breaks into. A comma before "from" or "by" is no break.
fn statement(field: &Field, word: &Range<usize>) -> Range<usize> {
    let text = &field.folded;
    let is_in_number = |at: usize| field.amounts.iter().any(|it| it.span.contains(&at));
    let goes_on = |end: usize| {
        WORDS
            .goes_on
            .opening(tail(text, end).trim_start())
            .is_some()
    };
    let commas = text.match_indices(',').map(|(at, _)| at..at + 1);
    let commas = commas.filter(|it| !is_in_number(it.start) && !goes_on(it.end));
    let words = WORDS.breaks.iter().flat_map(|it| find_whole(text, it));
    let mut stretch = sentence(text, word.start);
    for gap in commas.chain(words) {
        if gap.end <= word.start {
            stretch.start = stretch.start.max(gap.end);
        } else if gap.start >= word.end {
            stretch.end = stretch.end.min(gap.start);
        }
    }
    stretch
}

fn uses_in<'w, 'i>(
    wording: &'w Wording<'i, '_>,
    field: &'w Field<'i>,
    stretch: Range<usize>,
) -> impl Iterator<Item = &'w Use<'i>> {
    let of_field = (wording.uses.iter()).filter(move |it| std::ptr::eq(it.field, field));
    of_field.filter(move |it| stretch.contains(&it.amount.span.start))
}

impl<'w, 'i> Claim<'w, 'i> {
    fn check(&self, wording: &'w Wording<'i, '_>, findings: &mut Findings) {
        if let Some((from, to)) = self.ends(wording) {
            if to.is_before(&from) {
                findings.faults.push(message!(
                    "the figure after “from” is of later days than the other one; swap the two",
                    "“从”后面的数值晚于另一个数值；请对调两者"
                ));
            } else {
                self.hold_to(&from, &to, findings);
            }
            return;
        }
        let mut is_compared = false;
        for shown in &self.uses {
            let sides = sides(wording, &Formula::Figure(shown.name.to_owned()));
            let Some((one, other)) = sides.or_else(|| self.with_partner(wording, shown)) else {
                continue;
            };
            is_compared = true;
            if one.is_before(&other) {
                self.hold_to(&one, &other, findings);
            } else if other.is_before(&one) {
                self.hold_to(&other, &one, findings);
            } else {
                // Code cannot tell which came first, so it shows the reader both.
                let (one, other) = (one.words(), other.words());
                let both = bilingual::join([one, other], " against ", " 对比 ");
                findings.note(shown.name, both);
            }
        }
        if !is_compared {
            self.check_alone(wording, findings);
        }
    }

    /// The values of "from {a} to {b}", or of "{b}, up from {a}".
    fn ends(&self, wording: &'w Wording<'i, '_>) -> Option<(Side, Side)> {
        let after = |words: &List| {
            self.uses.iter().copied().find(|it| {
                let before = before(&self.field.folded, it.amount.span.start);
                words.closing(before).is_some()
            })
        };
        let from = after(&WORDS.from)?;
        let to = after(&WORDS.to).or_else(|| self.partner(wording, from))?;
        // In "fell from {a} to {b}% of spend" the two are not of one kind.
        let (of_from, of_to) = (measure(wording, from), measure(wording, to));
        let is_alike = of_from == of_to && from.is_percent() == to.is_percent();
        Side::shown(wording, from)
            .zip(Side::shown(wording, to))
            .filter(|_| is_alike)
    }

    /// The only other figure of the sentence that measures the same, and is no change itself.
    fn partner(&self, wording: &'w Wording<'i, '_>, shown: &Use) -> Option<&'w Use<'i>> {
        let own = measure(wording, shown)?;
        let sentence = sentence(&self.field.folded, self.word.start);
        let others = uses_in(wording, self.field, sentence).filter(|it| {
            it.name != shown.name
                && measure(wording, it).as_ref() == Some(&own)
                && sides(wording, &Formula::Figure(it.name.to_owned())).is_none()
        });
        others.exactly_one().ok()
    }

    /// A figure and its partner, if they are of different days.
    fn with_partner(&self, wording: &'w Wording<'i, '_>, shown: &Use) -> Option<(Side, Side)> {
        let one = Side::shown(wording, shown)?;
        let other = Side::shown(wording, self.partner(wording, shown)?)?;
        (one.is_before(&other) || other.is_before(&one)).then_some((one, other))
    }

    fn hold_to(&self, earlier: &Side, later: &Side, findings: &mut Findings) {
        if later.value.cmp(&earlier.value) != self.direction {
            let (word, from, to) = (self.word(), earlier.number(), later.number());
            findings.faults.push(message!(
                "it says “{word}”, but the value went from {from} to {to}",
                "写的是“{word}”，但数值是从 {from} 变为 {to}"
            ));
        }
    }

    /// With nothing to compare, a quote may bear the word out. Otherwise the reader is told that nothing does.
    fn check_alone(&self, wording: &Wording, findings: &mut Findings) {
        let is_quoted = |words: &List| wording.context.iter().any(|text| words.found_in(text));
        let (same, opposite) = match self.direction {
            Ordering::Greater => (&WORDS.rose, &WORDS.fell),
            _ => (&WORDS.fell, &WORDS.rose),
        };
        let values = || {
            let uses = self.uses.iter();
            uses.filter_map(|it| Some((it.name, wording.values.get(it.name)?)))
        };
        if is_quoted(same) || values().any(|(_, value)| value.proposed) {
            return;
        }
        for (name, value) in values() {
            if matches!(value.from, Derivation::Quote { .. }) && is_quoted(opposite) {
                let word = self.word();
                findings.faults.push(message!(
                    "it says “{word}”, and its quote says the opposite",
                    "写的是“{word}”，但引文的意思相反"
                ));
            }
            let unchecked = message!("not compared with an earlier value", "未与此前的数值比较");
            findings.note(name, unchecked);
        }
    }

    fn word(&self) -> &str {
        part(&self.field.folded, &self.word)
    }
}

fn measure(wording: &Wording, shown: &Use) -> Option<String> {
    of_figure(wording, shown.name, &mut ByFigure::new())
}

/// The two values whose difference or growth rate a formula gives.
fn sides(wording: &Wording, formula: &Formula) -> Option<(Side, Side)> {
    let is_constant = |formula: &Formula| formula.inputs().is_empty();
    let mut pending = vec![formula.clone()];
    let mut seen = Vec::new();
    // Whether a constant is subtracted, as in `now / before - 1`, which makes a quotient a growth rate.
    let mut is_growth = false;
    while let Some(formula) = pending.pop() {
        match formula {
            Formula::Figure(name) if !seen.contains(&name) => {
                if let Derivation::Formula { formula, .. } = &wording.values.get(&*name)?.from {
                    pending.push(Formula::parse(formula).ok()?);
                }
                seen.push(name);
            }
            Formula::Negate(inner) | Formula::Abs(inner) | Formula::Round(inner, _) => {
                pending.push(*inner);
            }
            Formula::Binary(left, operator, right) => {
                let has_constant = is_constant(&left) || is_constant(&right);
                let compares =
                    operator == Operator::Subtract || operator == Operator::Divide && is_growth;
                if compares && !has_constant {
                    return Side::of(wording, &left).zip(Side::of(wording, &right));
                }
                is_growth |= operator == Operator::Subtract;
                match operator {
                    Operator::Add => {}
                    Operator::Divide => pending.push(*left),
                    _ => pending.extend([*right, *left]),
                }
            }
            _ => {}
        }
    }
    None
}

impl Side {
    fn shown(wording: &Wording, shown: &Use) -> Option<Self> {
        Self::of(wording, &Formula::Figure(shown.name.to_owned()))
    }

    fn of(wording: &Wording, formula: &Formula) -> Option<Self> {
        let number = |name: &str| wording.values.get(name).and_then(|value| value.number());
        let value = formula.evaluate(&|name| number(name).unwrap_or_default(), Rounding::Applied);
        let inputs = formula.inputs();
        let leaves = inputs.iter().flat_map(|name| wording.leaves(name));
        let reads = leaves.map(|(_, _, read)| read).collect_vec();
        let days = reads.iter().flat_map(|read| days(read));
        let rows = reads.iter().map(|read| rows_in_words(read));
        Some(Self {
            value: value.ok()?,
            days: days.minmax().into_option(),
            rows: bilingual::join(rows.unique_by(|it| it.en.clone()), " and ", "、"),
        })
    }

    fn is_before(&self, other: &Self) -> bool {
        let days = self.days.zip(other.days);
        days.is_some_and(|((_, last), (first, _))| last < first)
    }

    fn number(&self) -> Decimal {
        round(self.value, 4).normalize()
    }

    fn words(&self) -> Message {
        let (number, Message { en, zh }) = (self.number(), &self.rows);
        message!("{number} {en}", "{number}，{zh}")
    }
}

/// The days of a figure's rows, or else those that its source states as its period.
fn days(read: &Read) -> Vec<Date> {
    let columns = read.query.table.columns().iter();
    for texts in columns.filter_map(|column| column.texts()) {
        let rows = read.selection.rows.iter();
        let days = rows.map(|&row| TimeUnit::day_of(texts.get(row as usize)));
        if let Some(days) = days.collect::<Option<Vec<Date>>>() {
            return days;
        }
    }
    let stated = read.indexed.source.about.details.values();
    stated.filter_map(|text| TimeUnit::day_of(text)).collect()
}
