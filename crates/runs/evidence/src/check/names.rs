//! An item must not name one row while its figures read another.

use std::ops::Range;

use super::fields::{Field, FieldKind};
use super::figures::{Read, Values};
use super::quotes::Quoted;
use super::wording::{WORDS, clause};
use crate::amount::{Amount, Cell, Measure};
use crate::bilingual::message;
use crate::normal::{
    SLOT, covers, excerpt, find_whole, fold, head, is_boundary, is_unspaced, key, part, squeeze,
    tail,
};
use crate::query::{Predicate, Scalar, TextIndex};
use crate::{Column, Message, TimeUnit, Vocabulary, WORKINGS};

/// Longer values are not looked for in a sentence.
const MAX_NAME_BYTES: usize = 300;
/// Nor are longer words taken for a code such as `performance_max`.
const MAX_CODE_BYTES: usize = 24;

fn reads<'v, 'a>(values: &'v Values<'a>) -> impl Iterator<Item = &'v Read<'a>> + Clone {
    values.values().filter_map(|value| value.read.as_ref())
}

pub(super) fn is_name(text: &str) -> bool {
    Cell::read(text) == Cell::Text
}

/// The names that an item is about, folded: what its figures filter on, and the labels of the single rows they read.
pub(super) fn of(values: &Values) -> Vec<String> {
    let mut names = Vec::new();
    for Read {
        query, selection, ..
    } in reads(values)
    {
        names.extend(
            selection
                .predicates
                .iter()
                .flat_map(|predicate| &predicate.mentions)
                .map(|mention| mention.text.as_str()),
        );
        if let &[row] = selection.rows.as_slice() {
            // An analysis's workings name nothing, and can run to megabytes.
            let workings = query.table.texts(WORKINGS).map(std::ptr::from_ref);
            let columns = query.indexes().map(|index| index.texts);
            let labels = columns.filter(|&texts| Some(std::ptr::from_ref(texts)) != workings);
            names.extend(labels.map(|texts| texts.get(row as usize)));
        }
    }
    names.sort_unstable();
    names.dedup();
    names
        .into_iter()
        .filter(|name| is_name(name))
        .map(fold)
        .collect()
}

/// The days and months that bound an item's rows, in ISO form: those in its filters, and those that its tables state.
pub(super) fn dates(item: &crate::Item, values: &Values) -> Vec<String> {
    let conditions = item.figures.values().flat_map(|it| it.filter.values());
    let bounds = conditions.flat_map(|it| super::fields::leaves("", &it.0));
    let stated = reads(values).flat_map(|read| read.indexed.source.about.details.values());
    let texts = bounds.map(|(_, text)| text).chain(stated.cloned());
    let mut dates = Vec::new();
    for text in texts.filter(|text| text.len() <= "2026-10-31".len()) {
        let Some(day) = TimeUnit::day_of(&text) else {
            continue;
        };
        let month = TimeUnit::Month.key(day);
        dates.extend((text == month).then(|| day.last_of_month().to_string()));
        dates.extend([day.to_string(), month]);
    }
    dates.sort_unstable();
    dates.dedup();
    dates
}

/// One column that the item's figures filter on.
struct Subject<'v, 'a> {
    read: &'v Read<'a>,
    column: &'a Column,
    index: &'v TextIndex<'a>,
    /// Each condition on it.
    predicates: Vec<&'v Predicate>,
}

pub(super) struct Naming<'v, 'a> {
    pub vocabulary: &'v Vocabulary,
    pub fields: &'v [Field<'v>],
    pub values: &'v Values<'a>,
    pub quotes: &'v [Quoted<'a>],
    pub own: &'v [String],
    /// The names that its basis is about.
    pub inherited: &'v [String],
    /// Code will say which rows a figure reads wherever the words leave a doubt.
    pub is_authored: bool,
}

impl<'v, 'a> Naming<'v, 'a> {
    pub fn check(&self) -> Result<(), Message> {
        let mut subjects: Vec<Subject> = Vec::new();
        for (read, predicate) in reads(self.values).flat_map(|read| {
            read.selection
                .predicates
                .iter()
                .map(move |predicate| (read, predicate))
        }) {
            let Some((column, index)) = read
                .query
                .table
                .columns()
                .get(predicate.position)
                .zip(read.query.index(predicate.position))
            else {
                continue;
            };
            match subjects.iter_mut().find(|known| {
                std::ptr::eq(known.column, column) && known.read.indexed.id == read.indexed.id
            }) {
                Some(known) => known.predicates.push(predicate),
                None => subjects.push(Subject {
                    read,
                    column,
                    index,
                    predicates: vec![predicate],
                }),
            }
        }
        subjects
            .iter()
            .try_for_each(|subject| self.check_subject(subject))
    }

    fn check_subject(&self, subject: &Subject) -> Result<(), Message> {
        let mentions = subject
            .predicates
            .iter()
            .flat_map(|predicate| &predicate.mentions)
            .filter(|mention| !mention.excluded);
        let wanted: Vec<&str> = mentions.map(|mention| mention.text.as_str()).collect();
        let Some(first) = wanted.first() else {
            return Ok(());
        };
        let folded: Vec<String> = wanted.iter().map(|name| fold(name)).collect();
        let fields = || {
            self.fields
                .iter()
                .filter(|field| subject.is_named_in(field))
        };
        let shows_cell = self
            .values
            .values()
            .any(|value| matches!(value.scalar, Scalar::Text(_)));
        let names_wanted = shows_cell
            || fields().any(|field| {
                folded
                    .iter()
                    .any(|name| find_whole(&field.folded, name).next().is_some())
            });
        let column = subject.column.label();
        let read = excerpt(first);
        for field in fields() {
            let found = values_in(subject.index, field);
            for (span, code) in &found {
                let value = subject.index.texts.value(*code);
                let in_longer = found
                    .iter()
                    .any(|(other, _)| other != span && covers(other, span));
                let is_context = names_wanted
                    && self.is_context(part(&field.folded, span), &folded)
                    || self.is_aside(field, span, &folded);
                // The words of a code keep a shorter value from being found in them, but may be ordinary words.
                let is_code = value.contains('_') && !part(&field.folded, span).contains('_');
                if in_longer
                    || is_code
                    || is_context
                    || field.is_within(span, self.own)
                    || !is_name(value)
                {
                    continue;
                }
                if reads_as_name(field, span, value, names_wanted, self.vocabulary)
                    && !subject.selects(*code)
                {
                    let value = excerpt(value);
                    return Err(message!(
                        "it names “{value}”, but its figures read only rows where {column} is “{read}”; correct the name or the filter",
                        "条目提到“{value}”，但其数值只取自 {column} 为“{read}”的行；请更正名称或筛选条件"
                    ));
                }
            }
            if let Some((name, figure)) = self.swapped(subject, field, &found) {
                return Err(message!(
                    "it gives {{{figure}}} for “{name}”, but that figure reads another {column}",
                    "条目把 {{{figure}}} 写给了“{name}”，但该数值取自另一个 {column}"
                ));
            }
        }
        Ok(())
    }

    /// Beside the right name, an item may mention a word of that name, or what its quotes and basis are about.
    fn is_context(&self, name: &str, wanted: &[String]) -> bool {
        let is_term =
            |wanted: &String| wanted.contains(' ') && find_whole(wanted, name).next().is_some();
        self.inherited.iter().any(|known| known == name)
            || wanted.iter().any(is_term)
            || self
                .quotes
                .iter()
                .any(|quote| find_whole(&fold(&quote.text), name).next().is_some())
    }

    /// In "move budget from A to B, which returns {b}", a name that no figure is given for, in a sentence with the right one.
    fn is_aside(&self, field: &Field, span: &Range<usize>, wanted: &[String]) -> bool {
        let text = field.folded.as_str();
        let has_wanted = |text| {
            wanted
                .iter()
                .any(|name| find_whole(text, name).next().is_some())
        };
        let rest = part(text, &(span.end..clause(text, span.end).end));
        let is_figure = |it: &&Amount| it.span.start >= span.end;
        let next = field.amounts.iter().find(is_figure);
        let between = next
            .map(|it| it.span.start - span.end)
            .filter(|&it| it < rest.len());
        let leads_figure = between.is_some_and(|length| !has_wanted(head(rest, length)));
        let is_compared = WORDS
            .before_example
            .closing(head(text, span.start).trim_end());
        self.is_authored
            && field.kind == FieldKind::Sentence
            && has_wanted(text)
            && (!leads_figure || is_compared.is_some())
    }

    /// In "A cost {a} and B cost {b}", a name that stands with the other name's figure.
    fn swapped(
        &self,
        subject: &Subject,
        field: &Field,
        found: &[(Range<usize>, u32)],
    ) -> Option<(String, String)> {
        let read_by = |figure: &str| {
            let read = self
                .values
                .get(figure)?
                .read
                .as_ref()
                .filter(|read| read.indexed.id == subject.read.indexed.id)?;
            let position = subject.predicates.first()?.position;
            let [only] = read
                .selection
                .predicates
                .iter()
                .find(|predicate| predicate.position == position)?
                .mentions
                .as_slice()
            else {
                return None;
            };
            (!only.excluded).then(|| fold(&only.text))
        };
        let slots = field.text.match_indices(SLOT).zip(&field.slots);
        let figures: Vec<_> = slots
            .filter_map(|((at, _), &figure)| Some((at, figure, read_by(figure)?)))
            .collect();
        let is_read = |span: &&Range<usize>| {
            figures
                .iter()
                .any(|(.., name)| spells(part(&field.folded, span), name))
        };
        let outermost = |span: &&Range<usize>| {
            !found
                .iter()
                .any(|(other, _)| other != *span && covers(other, span))
        };
        let names: Vec<_> = found
            .iter()
            .map(|(span, _)| span)
            .filter(is_read)
            .filter(outermost)
            .collect();
        let pairs = || names.iter().zip(&figures);
        let ends: Vec<_> = pairs()
            .map(|(name, &(at, ..))| name.start.min(at)..name.end.max(at))
            .collect();
        let in_clauses = ends.is_sorted_by(|one, next| one.end <= next.start)
            && !ends
                .iter()
                .any(|pair| part(&field.text, pair).contains([',', ';']));
        let (name, (_, figure, _)) =
            pairs().find(|(name, (.., read))| !spells(part(&field.folded, name), read))?;
        (names.len() == figures.len() && in_clauses)
            .then(|| (part(&field.text, name).to_owned(), (*figure).to_owned()))
    }
}

impl Subject<'_, '_> {
    /// A cell headed by another column's name is about that column, and so is most of a change.
    fn is_named_in(&self, field: &Field) -> bool {
        let is_ours = |heading| {
            self.read
                .query
                .column(heading)
                .map(|place| std::ptr::eq(place.column, self.column))
        };
        match field.kind {
            FieldKind::Sentence => true,
            FieldKind::Cell(heading) => {
                field.published_from.is_none() && is_ours(heading).unwrap_or(true)
            }
            FieldKind::Change(heading) => key(heading) == key(self.column.name()),
            FieldKind::Heading => false,
        }
    }

    fn selects(&self, code: u32) -> bool {
        let rows = self.index.rows(vec![code]);
        self.predicates
            .iter()
            .any(|predicate| !predicate.keep(self.read.query, rows.clone()).is_empty())
    }
}

/// Whether the words are the value, or spell its code: "not eligible" for `not_eligible`.
fn spells(words: &str, value: &str) -> bool {
    words == value || words == value.replace('_', " ")
}

/// Each stretch of whole words that is a value of the column, or spells one's code.
fn values_in(index: &TextIndex, field: &Field) -> Vec<(Range<usize>, u32)> {
    let find = |words: &str| index.like(words).next();
    let value = |span| {
        let words = part(&field.folded, &span);
        let could_be_code = words.len() <= MAX_CODE_BYTES && words.contains(' ');
        let as_code = || could_be_code.then(|| find(&words.replace(' ', "_")))?;
        Some((find(words).or_else(as_code)?, span))
    };
    let values = phrases(field).into_iter().filter_map(value);
    values.map(|(code, span)| (span, code)).collect()
}

/// Each stretch of whole words that is short enough to be a name.
pub(super) fn phrases(field: &Field) -> Vec<Range<usize>> {
    let text = field.folded.as_str();
    let cuts: Vec<usize> = (0..=text.len())
        .filter(|&at| text.is_char_boundary(at) && is_boundary(text, at))
        .collect();
    let mut found = Vec::new();
    for (next, &start) in (1..)
        .zip(&cuts)
        .filter(|&(_, &start)| !tail(text, start).starts_with(' '))
    {
        let ends = cuts
            .iter()
            .skip(next)
            .take_while(|&&end| end - start <= MAX_NAME_BYTES);
        let ends = ends.filter(|&&end| !head(text, end).ends_with(' '));
        found.extend(ends.map(|&end| start..end));
    }
    found
}

/// The folded phrases around a typed number that could be a name: they have a capital or three words, and no price or percentage.
pub(super) fn numbered_phrases<'f>(field: &'f Field) -> Vec<&'f str> {
    let typed = || {
        field
            .amounts
            .iter()
            .filter(|it| !matches!(it.measure, Measure::Slot { .. }))
    };
    if typed().next().is_none() {
        return Vec::new();
    }
    let could_be_name = |span: &Range<usize>| {
        let mut within = typed()
            .filter(|amount| covers(span, &amount.span))
            .peekable();
        let words = part(&field.text, span);
        within.peek().is_some()
            && within.all(|amount| amount.currency.is_none() && amount.measure != Measure::Percent)
            && (words.contains(char::is_uppercase) || words.split(' ').count() > 2)
    };
    let spans = phrases(field).into_iter().filter(could_be_name);
    spans.map(|span| part(&field.folded, &span)).collect()
}

/// Values are often ordinary words too. The less else the item names, the more readily one counts as a name.
pub(super) fn reads_as_name(
    field: &Field,
    span: &Range<usize>,
    value: &str,
    names_wanted: bool,
    vocabulary: &Vocabulary,
) -> bool {
    let before = head(&field.text, span.start);
    let typed = part(&field.text, span);
    let after = tail(&field.text, span.end);
    let is_quoted = before.ends_with(['"', '“', '‘', '\'', '「', '[', '`'])
        && after.starts_with(['"', '”', '’', '\'', '」', ']', '`']);
    if is_quoted || before.is_empty() && after.is_empty() && field.kind != FieldKind::Sentence {
        return true;
    }
    let is_proper = typed == squeeze(value) && typed.contains(char::is_uppercase);
    let is_common = part(&field.folded, span)
        .split(' ')
        .all(|word| vocabulary.common_words.has(word));
    if is_common || typed.chars().count() == 1 {
        let opens_sentence = before.is_empty() || before.ends_with(". ");
        return is_proper && !(names_wanted && (opens_sentence || typed.len() > 1));
    }
    !names_wanted
        || is_proper
        || typed.contains(|character| character == ' ' || is_unspaced(character))
}
