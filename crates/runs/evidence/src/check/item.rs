//! The rules for one item, in the order that helps its writer most. Every fault is found, not only the first.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;

use super::fields::{self, Field, FieldKind};
use super::figures::{self, Values};
use super::names::{self, Naming};
use super::numbers::{Allowed, Numbers};
use super::quotes::Quoted;
use super::source_set::SourceSet;
use super::wording::{Measures, Wording};
use super::{quotes, show, worked};
use crate::amount::Cell;
use crate::bilingual::message;
use crate::limits::{MAX_FIGURES, MAX_ITEM_BYTES, MAX_QUOTES};
use crate::normal::{excerpt, fold};
use crate::{CheckedItem, Item, ItemKind, Message, Origin, PROVEN, Standing, Status, Trace};

/// How many names an item hands on to those that rest on it.
const MAX_INHERITED_NAMES: usize = 500;

/// An item after its check.
#[derive(Clone, Default)]
pub(super) struct Outcome {
    /// Filled in as far as its figures allow. It is kept only if there are no faults.
    pub item: CheckedItem,
    pub faults: Vec<Message>,
    names: Vec<String>,
}

impl Outcome {
    pub fn dropped(fault: Message) -> Self {
        Self {
            faults: vec![fault],
            ..Self::default()
        }
    }
}

/// Finds every fault of the item. `has_basis` says whether it names one, be that sound or not.
pub(super) fn check<'a>(
    item: &'a Item,
    basis: &[&Outcome],
    has_basis: bool,
    source_set: &'a SourceSet<'a>,
) -> Outcome {
    let vocabulary = source_set.vocabulary;
    let change = item
        .change
        .as_ref()
        .map(|change| fields::leaves("", change))
        .unwrap_or_default();
    if let Err(fault) = check_shape(item, &change) {
        return Outcome::dropped(fault);
    }
    let mut faults = Vec::new();
    let quotes: Vec<_> = (item.quotes.iter())
        .filter_map(|quote| quotes::read(quote, source_set, &mut faults))
        .collect();
    let values = figures::resolve(item, &quotes, source_set, &mut faults);
    let fields = fields::of(item, &change, &values, vocabulary);
    for field in &fields {
        faults.extend(field.faults(|name| item.figures.contains_key(name)));
    }
    // What is missing for want of a figure or a quote is no fault of its own.
    let is_resolved = faults.is_empty();
    if is_resolved {
        let is_sourced = !quotes.is_empty() || values.values().any(|value| value.read.is_some());
        faults.extend(check_footing(item, is_sourced, has_basis).err());
    }

    let own = names::of(&values);
    let dates = names::dates(item, &values);
    // Code opens a sentence with the period that it looked at, of which the figures may read a few days.
    let mut unquestioned = own.clone();
    unquestioned.extend(dates.iter().filter(|_| !item.authored).cloned());
    let inherited: Vec<String> = basis
        .iter()
        .flat_map(|outcome| &outcome.names)
        .take(MAX_INHERITED_NAMES)
        .cloned()
        .collect();
    let mut names = [
        own.as_slice(),
        &inherited,
        &names_in_data(item, &fields, source_set),
        &dates,
    ]
    .concat();
    let naming = Naming {
        vocabulary,
        fields: &fields,
        values: &values,
        quotes: &quotes,
        own: &unquestioned,
        inherited: &inherited,
        is_authored: item.authored,
    };
    let misnamed = naming.check().err();
    let is_misnamed = misnamed.is_some();
    faults.extend(misnamed);
    let measures = Measures::new(vocabulary, &values);
    let allowed = Allowed {
        source_set,
        quotes: &quotes,
        values: &values,
        measures: &measures,
        names: &names,
        basis: basis.len(),
        looks_ahead: matches!(item.kind, ItemKind::Proposal | ItemKind::Question),
        is_authored: item.authored,
    };
    let mut numbers = Numbers::default();
    for field in &fields {
        allowed.check(field, &mut numbers);
    }
    if is_resolved && numbers.faults.is_empty() {
        numbers.faults = unused(&values, numbers.used);
    }
    faults.append(&mut numbers.faults);
    let standing = standing(item, &values);
    faults.extend(standing.clone().err());

    let mut checked = CheckedItem {
        standing: standing.unwrap_or_default(),
        sources: cited(&values, &quotes, basis, source_set),
        ..fill(item, &values, basis)
    };
    worked::expand(&mut checked, &values);
    if item.authored && !is_misnamed {
        let quoted = quotes.iter().map(|quote| fold(&quote.text));
        let context: Vec<String> = quoted.chain(inherited.iter().cloned()).collect();
        let wording = Wording {
            vocabulary,
            measures: &measures,
            fields: &fields,
            uses: &numbers.uses,
            values: &values,
            traces: &checked.traces,
            context: &context,
            names: &names,
        };
        let mut findings = wording.check();
        faults.append(&mut findings.faults);
        if let Some(note) = findings.written_note(&wording) {
            checked.add_note(note);
        }
    }
    drop(numbers.uses);
    names.truncate(MAX_INHERITED_NAMES);
    Outcome {
        item: checked,
        faults,
        names,
    }
}

/// The ids of the sources behind an item, its basis included, in the order of the run.
fn cited(
    values: &Values,
    quotes: &[Quoted],
    basis: &[&Outcome],
    source_set: &SourceSet,
) -> Vec<String> {
    let of_figures = values.values().flat_map(|value| &value.sources).copied();
    let of_quotes = quotes.iter().map(|quote| quote.indexed.id);
    let of_basis = basis.iter().flat_map(|outcome| &outcome.item.sources);
    let cited: HashSet<&str> = of_figures
        .chain(of_quotes)
        .chain(of_basis.map(String::as_str))
        .collect();
    source_set
        .entries()
        .map(|indexed| indexed.id)
        .filter(|id| cited.contains(id))
        .map(str::to_owned)
        .collect()
}

fn check_shape(item: &Item, change: &[(&str, String)]) -> Result<(), Message> {
    if let Some(error) = &item.unreadable {
        return Err(message!("it cannot be read: {error}", "无法解析：{error}"));
    }
    let texts = item.text.iter().chain(item.cells.values());
    if texts.clone().all(|text| text.trim().is_empty()) {
        return Err(message!(
            "it has neither `text` nor `cells`",
            "既没有 `text` 也没有 `cells`"
        ));
    }
    let headings = [&item.section, &item.group, &item.check]
        .into_iter()
        .flatten()
        .chain(item.cells.keys());
    let others = item
        .quotes
        .iter()
        .map(|quote| &quote.text)
        .chain(change.iter().map(|(_, text)| text));
    let formulas = item
        .figures
        .values()
        .filter_map(|figure| figure.formula.as_ref());
    let bytes: usize = texts
        .chain(&item.client_text)
        .chain(headings)
        .chain(others)
        .chain(formulas)
        .map(|text| text.len() + 1)
        .sum();
    if bytes > MAX_ITEM_BYTES || item.figures.len() > MAX_FIGURES || item.quotes.len() > MAX_QUOTES
    {
        return Err(message!(
            "it is too large: the limits are {MAX_ITEM_BYTES} bytes of text, {MAX_FIGURES} figures and {MAX_QUOTES} quotes",
            "条目过大：上限为 {MAX_ITEM_BYTES} 字节文字、{MAX_FIGURES} 个数值、{MAX_QUOTES} 条引文"
        ));
    }
    Ok(())
}

fn check_footing(item: &Item, is_sourced: bool, has_basis: bool) -> Result<(), Message> {
    match item.kind {
        _ if is_sourced => Ok(()),
        ItemKind::Proposal | ItemKind::Question if has_basis => Ok(()),
        _ if item.judgement && has_basis => Ok(()),
        ItemKind::Proposal | ItemKind::Question => Err(message!(
            "it has no basis; name the items that it rests on in `basis`",
            "缺少依据；请在 `basis` 中写明所依据的条目"
        )),
        ItemKind::Finding | ItemKind::Watch => Err(message!(
            "it has neither a quote nor a figure from a source; only a proposal, a question or a `judgement` may rest on `basis` alone",
            "既没有引文，也没有取自来源的数值；只有建议、提问或 `judgement` 可以仅凭 `basis` 成立"
        )),
    }
}

/// A change names what it changes, such as "Store 07", and a sentence may name a "Tent 2P" that no figure reads. Such a
/// number is no claim if the client's data holds the name.
fn names_in_data(item: &Item, fields: &[Field], source_set: &SourceSet) -> Vec<String> {
    let own = source_set
        .entries()
        .filter(|indexed| indexed.source.about.origin.is_clients_own());
    let mut columns: Vec<_> = own
        .filter_map(|indexed| indexed.query.as_ref())
        .flat_map(|query| query.indexes())
        .collect();
    // A name in a column of few values is found without indexing one of a million.
    columns.sort_by_key(|index| index.texts.values().len());
    let is_known = |name: &str| {
        columns
            .iter()
            .any(|index| index.like(name).next().is_some())
    };
    let numbered = fields.iter().filter(|field| {
        matches!(field.kind, FieldKind::Change(_))
            && !field.amounts.is_empty()
            && field.slots.is_empty()
    });
    let changed = numbered.map(|field| field.folded.as_str());
    // Text to publish is held to the client's material, and a search is none.
    let may_name = item.authored && fields.iter().all(|field| field.published_from.is_none());
    let prose = fields.iter().filter(|field| may_name && field.is_prose());
    changed
        .chain(prose.flat_map(names::numbered_phrases))
        .filter(|name| Cell::read(name) == Cell::Text && is_known(name))
        .map(str::to_owned)
        .collect()
}

fn unused<'v>(values: &'v Values, mut used: HashSet<&'v str>) -> Vec<Message> {
    let mut pending: Vec<&str> = used.iter().copied().collect();
    while let Some(name) = pending.pop() {
        let inputs = values.get(name).into_iter().flat_map(|value| &value.inputs);
        pending.extend(
            inputs
                .map(String::as_str)
                .filter(|input| used.insert(input)),
        );
    }
    let unused = values.keys().filter(|name| !used.contains(*name));
    let fault = |name: String| {
        message!(
            "figure `{name}` is never used; write {{{name}}} where it belongs, or remove it",
            "数值 `{name}` 未被使用；请在相应位置写 {{{name}}}，或删除它"
        )
    };
    unused.map(|name| fault(excerpt(name))).collect()
}

fn standing(item: &Item, values: &Values) -> Result<Standing, Message> {
    let is_proof = |read: &figures::Read| {
        let about = &read.indexed.source.about;
        if about.origin != Origin::Analysis || about.analysis.is_none() {
            return false;
        }
        let verdicts = read.query.table.texts(PROVEN);
        verdicts.is_some_and(|verdicts| {
            read.selection
                .rows
                .iter()
                .all(|&row| fold(verdicts.get(row as usize)) == "yes")
        })
    };
    if item.proven
        && !values
            .values()
            .filter_map(|value| value.read.as_ref())
            .any(is_proof)
    {
        return Err(message!(
            "only an analysis can prove a finding; use a figure from rows of an analysis whose `proven` is yes, or leave `proven` out",
            "只有分析结果才能证实结论；请使用分析表中 `proven` 为 yes 的行，或去掉 `proven`"
        ));
    }
    Ok(match item.kind {
        _ if values.values().any(|value| value.proposed) => Standing::Proposal,
        _ if item.judgement => Standing::Judgement,
        _ if item.proven => Standing::Proven,
        ItemKind::Proposal => Standing::Proposal,
        _ => Standing::Measured,
    })
}

fn fill(item: &Item, values: &Values, basis: &[&Outcome]) -> CheckedItem {
    // A proposed amount is in the currency of what it rests on, if that is one currency.
    let inherited = basis
        .iter()
        .flat_map(|kept| kept.item.traces.values())
        .filter_map(|trace| trace.currency.as_deref());
    let around: BTreeSet<&str> = values
        .values()
        .filter_map(|value| value.unit.currency.as_deref())
        .chain(inherited)
        .collect();
    let mut traces = IndexMap::new();
    let mut plain = IndexMap::new();
    for (&name, value) in values {
        let Some(figure) = item.figures.get(name) else {
            continue;
        };
        let is_proposed_money = value.proposed && figure.format.is_some();
        let assumed = if is_proposed_money && around.len() == 1 {
            around.first().copied()
        } else {
            None
        };
        let currency = value.unit.currency.as_deref().or(assumed);
        let shown = show::figure(figure, value, currency);
        let currency = currency.map(str::to_owned);
        let words = value.words.clone();
        let from = value.from.clone();
        traces.insert(
            name.to_owned(),
            Trace {
                shown: shown.text,
                currency,
                proposed: value.proposed,
                words,
                from,
            },
        );
        plain.insert(name, shown.plain);
    }
    let fill = |written: &String| {
        show::fill(written, &|name| {
            traces.get(name).map(|trace: &Trace| trace.shown.as_str())
        })
    };
    let cells = item
        .cells
        .iter()
        .map(|(heading, cell)| (heading.clone(), fill(cell)))
        .collect();
    CheckedItem {
        id: item.id.clone(),
        status: Status::Kept,
        kind: item.kind,
        section: item.section.clone(),
        group: item.group.clone(),
        show: item.show,
        check: item.check.clone(),
        text: show::one_line(item.text.as_ref().map(fill).as_deref(), &cells),
        cells,
        figures: values
            .iter()
            .filter_map(|(&name, value)| Some((name.to_owned(), value.number()?)))
            .collect(),
        change: item
            .change
            .as_ref()
            .map(|change| show::fill_change(change, &|name| plain.get(name).map(String::as_str))),
        quotes: item.quotes.clone(),
        basis: basis
            .iter()
            .filter_map(|kept| kept.item.id.clone())
            .collect(),
        written_text: item.text.clone(),
        written_cells: item.cells.clone(),
        for_operator: item.for_operator,
        client_text: item.usable_client_text().cloned(),
        traces,
        ..CheckedItem::default()
    }
}
