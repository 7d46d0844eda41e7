//! Works out an item's figures.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;
use rust_decimal::Decimal;

use super::probe::Probe;
use super::quotes::Quoted;
use super::show;
use super::source_set::{IndexedSource, SourceSet};
use super::worked::{self, Step};
use crate::amount::{Amount, Cell, Measure, scan};
use crate::bilingual::message;
use crate::formula::{Formula, Rounding, Scaling, Terms, Unit};
use crate::normal::{excerpt, key, squeeze};
use crate::query::{Measured, Place, Query, Scalar, Selection};
use crate::vocabulary::Vocabulary;
use crate::{Aggregate, Derivation, Figure, Item, Kind, Message, PERIOD_DAYS};

pub(super) type Values<'a> = IndexMap<&'a str, Value<'a>>;

pub(super) struct Value<'a> {
    pub scalar: Scalar,
    pub unit: Unit,
    pub proposed: bool,
    /// The ids of the sources that it reads, itself or through a formula.
    pub sources: BTreeSet<&'a str>,
    /// The figures of the same item that it uses.
    pub inputs: Vec<String>,
    pub read: Option<Read<'a>>,
    pub words: Message,
    pub from: Derivation,
    /// How an analysis defines it, if one does.
    pub step: Option<Rc<Step>>,
    probe: Probe,
    terms: Terms,
}

/// The cells behind a figure.
pub(super) struct Read<'a> {
    pub indexed: &'a IndexedSource<'a>,
    pub query: &'a Query<'a>,
    pub selection: Rc<Selection>,
    pub place: Option<Place<'a>>,
    pub aggregate: Aggregate,
}

impl<'a> Value<'a> {
    pub fn new(
        scalar: Scalar,
        unit: Unit,
        words: Message,
        from: Derivation,
        definition: &str,
    ) -> Self {
        let fingerprint = crate::fingerprint(definition);
        let probe = Probe::of_figure(fingerprint);
        let terms = Terms::of_figure(fingerprint, &unit);
        Self {
            scalar,
            unit,
            proposed: false,
            sources: BTreeSet::new(),
            inputs: Vec::new(),
            read: None,
            step: None,
            words,
            from,
            probe,
            terms,
        }
    }

    /// What the constants of its formula do, if it has one.
    pub fn scaling(&self) -> Scaling {
        match (&self.read, &self.from) {
            (None, Derivation::Formula { .. }) => self.terms.scaling(),
            _ => Scaling::default(),
        }
    }

    pub fn number(&self) -> Option<Decimal> {
        match self.scalar {
            Scalar::Number(number) => Some(number),
            Scalar::Text(_) => None,
        }
    }
}

/// The figures that can be worked out. The fault of each of the others is added to `faults`.
pub(super) fn resolve<'a>(
    item: &'a Item,
    quotes: &[Quoted<'a>],
    source_set: &'a SourceSet<'a>,
    faults: &mut Vec<Message>,
) -> Values<'a> {
    let mut resolver = Resolver {
        item,
        quotes,
        source_set,
        values: Values::new(),
        open: Vec::new(),
    };
    for name in item.figures.keys() {
        faults.extend(resolver.resolve(name).err());
        resolver.open.clear();
    }
    let mut values = resolver.values;
    values.sort_by_cached_key(|name, _| item.figures.get_index_of(*name));
    values
}

pub(super) fn undefined(name: &str) -> Message {
    message!(
        "`{0}` is not defined under this item's `figures`",
        "`{0}` 未在本条目的 `figures` 中定义",
        excerpt(name)
    )
}

struct Resolver<'a, 'q> {
    item: &'a Item,
    quotes: &'q [Quoted<'a>],
    source_set: &'a SourceSet<'a>,
    values: Values<'a>,
    /// The figures that wait for this one.
    open: Vec<&'a str>,
}

impl<'a> Resolver<'a, '_> {
    fn resolve(&mut self, name: &str) -> Result<(), Message> {
        let (name, figure) = self
            .item
            .figures
            .get_key_value(name)
            .ok_or_else(|| undefined(name))?;
        let in_figure =
            |Message { en, zh }| message!("figure `{0}`: {en}", "数值 `{0}`：{zh}", excerpt(name));
        if self.values.contains_key(name.as_str()) {
            return Ok(());
        }
        if self.open.contains(&name.as_str()) {
            return Err(in_figure(message!("it depends on itself", "它依赖于自身")));
        }
        let formula = figure
            .formula
            .as_deref()
            .map(Formula::parse)
            .transpose()
            .map_err(in_figure)?;
        let own_basis = figure
            .basis
            .iter()
            .filter(|&other| other != name && self.item.figures.contains_key(other));
        let inputs = formula
            .as_ref()
            .map_or_else(|| own_basis.cloned().collect(), Formula::inputs);
        self.open.push(name);
        inputs.iter().try_for_each(|input| self.resolve(input))?;
        self.open.pop();
        let has_cell_fields =
            !figure.filter.is_empty() || figure.column.is_some() || figure.aggregate.is_some();
        let value = match (
            &figure.source,
            &formula,
            figure.quote,
            &figure.number,
            &figure.proposed,
        ) {
            (Some(source), None, None, None, None) if inputs.is_empty() => {
                self.cells(source, figure)
            }
            (None, Some(formula), None, None, None) if !has_cell_fields => {
                self.formula(formula, figure, &inputs)
            }
            (None, None, Some(quote), Some(number), None)
                if !has_cell_fields && inputs.is_empty() =>
            {
                self.quoted(quote, number)
            }
            (None, None, None, None, Some(number)) if !has_cell_fields => {
                self.proposed(name, number, figure, &inputs)
            }
            _ => Err(message!(
                "it must be exactly one of {{source, where, column, aggregate}}, {{formula}}, {{quote, number}} and {{proposed, basis}}",
                "只能是 {{source, where, column, aggregate}}、{{formula}}、{{quote, number}}、{{proposed, basis}} 中的一种"
            )),
        };
        self.values.insert(
            name,
            Value {
                inputs,
                ..value.map_err(in_figure)?
            },
        );
        Ok(())
    }

    fn cells(&self, source: &str, figure: &Figure) -> Result<Value<'a>, Message> {
        let indexed = self.source_set.get(source)?;
        if let Some(value) = worked::cite(indexed, figure, self.source_set)? {
            return Ok(value);
        }
        if let Some(value) = period_days(indexed, figure) {
            return Ok(value);
        }
        let is_text = || {
            message!(
                "{source} is text, not a table; quote it, and use {{quote, number}}",
                "{source} 是文本而非表格；请引用它并使用 {{quote, number}}"
            )
        };
        let query = indexed.query.as_ref().ok_or_else(is_text)?;
        let place = figure
            .column
            .as_deref()
            .map(|name| query.column(name))
            .transpose()?;
        let aggregate = figure.aggregate.unwrap_or(Aggregate::Value);
        let selection = match aggregate {
            Aggregate::Count | Aggregate::CountDistinct => query.select_to_count(&figure.filter)?,
            _ => query.select(&figure.filter)?,
        };
        let measured = match &figure.weight {
            Some(weight) => query.weighted(&selection.rows, place, aggregate, weight)?,
            None => query.measure(&selection, place, aggregate)?,
        };
        let mut words = show::reading(aggregate, place, &selection, &measured);
        if let Some(crate::Weight { column, over }) = &figure.weight {
            let over = over
                .iter()
                .map(|over| format!(" ÷ {over}"))
                .collect::<String>();
            words.en += &format!(", weighted by {column}{over}");
            words.zh += &format!("，按 {column}{over} 加权");
        }
        let unit = unit_of(place, aggregate, &measured, self.source_set.vocabulary);
        let name = |position| {
            Some(
                query
                    .table
                    .columns()
                    .get::<usize>(position)?
                    .name()
                    .to_owned(),
            )
        };
        let from = Derivation::Cells {
            source: source.to_owned(),
            column: place.map(|place| place.column.name().to_owned()),
            filtered: selection
                .predicates
                .iter()
                .filter_map(|predicate| name(predicate.position))
                .collect(),
            rows: selection.rows.len(),
            sample: measured.sample,
        };
        let filter: BTreeMap<_, _> = selection
            .predicates
            .iter()
            .map(|predicate| predicate.position)
            .zip(figure.filter.values())
            .collect();
        let definition = format!(
            "{source} {:?} {aggregate:?} {filter:?}",
            place.map(|place| place.position)
        );
        let value = Value::new(measured.scalar, unit, words, from, &definition);
        Ok(Value {
            sources: [indexed.id].into(),
            read: Some(Read {
                indexed,
                query,
                selection,
                place,
                aggregate,
            }),
            ..value
        })
    }

    fn formula(
        &self,
        formula: &Formula,
        figure: &Figure,
        inputs: &[String],
    ) -> Result<Value<'a>, Message> {
        let used = || {
            inputs
                .iter()
                .filter_map(|name| Some((name, self.values.get(name.as_str())?)))
        };
        if let Some((name, _)) = used().find(|(_, value)| value.number().is_none()) {
            return Err(message!(
                "`{name}` is text, not a number",
                "`{name}` 是文本，不是数字"
            ));
        }
        let unit = Unit::of(formula, &|name| {
            self.values
                .get(name)
                .map(|value| value.unit.clone())
                .unwrap_or_default()
        })?;
        let number = formula.evaluate(
            &|name| {
                self.values
                    .get(name)
                    .and_then(Value::number)
                    .unwrap_or_default()
            },
            Rounding::Applied,
        )?;
        let probes: Vec<_> = used()
            .map(|(name, value)| (name.as_str(), &value.probe))
            .collect();
        let probe = Probe::of(formula, &probes)?;
        let terms_of = |name: &str| {
            self.values
                .get(name)
                .map(|value| value.terms.clone())
                .unwrap_or_default()
        };
        let terms = Terms::of(formula, &unit, &terms_of)?;
        let text = figure.formula.clone().unwrap_or_default();
        let from = Derivation::Formula {
            formula: text.clone(),
            inputs: inputs.to_vec(),
            for_each: None,
        };
        Ok(Value {
            proposed: used().any(|(_, value)| value.proposed),
            sources: used()
                .flat_map(|(_, value)| &value.sources)
                .copied()
                .collect(),
            probe,
            terms,
            ..Value::new(
                Scalar::Number(number.normalize()),
                unit,
                message!("{text}", "{text}"),
                from,
                "",
            )
        })
    }

    fn quoted(&self, position: usize, number: &str) -> Result<Value<'a>, Message> {
        let missing = || {
            message!(
                "the item has no quote {position}; quotes count from 0",
                "本条目没有第 {position} 条引文；引文从 0 开始编号"
            )
        };
        let quote = self.quotes.get(position).ok_or_else(missing)?;
        let written = one_amount(number)?;
        let whole = quote
            .amounts
            .iter()
            .find(|stated| written.repeats(stated))
            .map(|stated| (stated, stated.value, 0));
        let unscaled = || {
            let stated = quote
                .amounts
                .iter()
                .find(|stated| written.exponent == 0 && stated.mantissa() == written.value)?;
            (stated.exponent > 0).then_some((stated, stated.mantissa(), stated.exponent as i32))
        };
        let absent = || {
            message!(
                "{0} does not stand in quote {position}",
                "第 {position} 条引文中没有 {0}",
                excerpt(number)
            )
        };
        let (stated, value, exponent) = whole.or_else(unscaled).ok_or_else(absent)?;
        if stated.covers.is_empty() {
            return Err(message!(
                "{0} may have a decimal point or a thousands separator, and its source does not show which; repeat it as it is written",
                "无法从来源判断 {0} 中的点是小数点还是千位分隔符；请照原样引用",
                excerpt(number)
            ));
        }
        let value = if stated.exponent > 0 {
            value.normalize()
        } else {
            value
        };
        let words = message!("quoted: “{0}”", "引自：“{0}”", quote.text);
        let from = Derivation::Quote { quote: position };
        let definition = format!("{} {:?}", quote.text, stated.span);
        let value = Value::new(
            Scalar::Number(value),
            Unit {
                exponent,
                ..unit_of_amount(stated)
            },
            words,
            from,
            &definition,
        );
        Ok(Value {
            sources: [quote.indexed.id].into(),
            ..value
        })
    }

    fn proposed(
        &self,
        name: &str,
        number: &str,
        figure: &Figure,
        inputs: &[String],
    ) -> Result<Value<'a>, Message> {
        let amount = one_amount(number)?;
        let words = message!(
            "proposed by the writer, not measured",
            "由撰写者建议，并非实测"
        );
        let basis = if figure.basis.is_empty() {
            &self.item.basis
        } else {
            &figure.basis
        };
        let value = Value::new(
            Scalar::Number(amount.value),
            unit_of_amount(&amount),
            words,
            Derivation::Proposed {
                basis: basis.clone(),
            },
            name,
        );
        let sources = inputs
            .iter()
            .filter_map(|name| self.values.get(name.as_str()))
            .flat_map(|value| &value.sources);
        Ok(Value {
            proposed: true,
            sources: sources.copied().collect(),
            ..value
        })
    }
}

fn one_amount(written: &str) -> Result<Amount, Message> {
    let text = squeeze(written);
    let is_bare =
        |amount: &Amount| Cell::read(&text) != Cell::Text || amount.span == (0..text.len());
    match scan(&text, Vocabulary::general()).as_slice() {
        [amount] if is_bare(amount) && !amount.covers.is_empty() => Ok(amount.clone()),
        _ => Err(message!(
            "“{0}” is not one number",
            "“{0}”不是单个数字",
            excerpt(written)
        )),
    }
}

fn unit_of_amount(amount: &Amount) -> Unit {
    match amount.currency {
        _ if amount.measure == Measure::Percent => Unit::percent(),
        Some(code) => Unit::money(Some(code.to_owned())),
        None => Unit::unknown(true),
    }
}

/// The number of days that a source covers, if the figure asks for just that. A table of totals has no row for a day.
fn period_days<'a>(indexed: &'a IndexedSource<'a>, figure: &Figure) -> Option<Value<'a>> {
    let is_asked = figure.column.as_deref() == Some(PERIOD_DAYS)
        && figure.filter.is_empty()
        && figure.weight.is_none()
        && matches!(figure.aggregate, None | Some(Aggregate::Value));
    let (start, end) = indexed.source.about.period().filter(|_| is_asked)?;
    let days = end.duration_since(start).as_hours() / 24 + 1;
    let unit = Unit {
        count: true,
        ..Unit::default()
    };
    let words = message!("the days from {start} to {end}", "{start} 至 {end} 的天数");
    let from = Derivation::Cells {
        source: indexed.id.to_owned(),
        column: None,
        filtered: Vec::new(),
        rows: indexed.source.table()?.rows(),
        sample: Vec::new(),
    };
    let definition = format!("{} {PERIOD_DAYS}", indexed.id);
    Some(Value {
        sources: [indexed.id].into(),
        ..Value::new(Scalar::Number(days.into()), unit, words, from, &definition)
    })
}

fn unit_of(
    place: Option<Place>,
    aggregate: Aggregate,
    measured: &Measured,
    vocabulary: &Vocabulary,
) -> Unit {
    let count = Unit {
        count: true,
        ..Unit::default()
    };
    if matches!(aggregate, Aggregate::Count | Aggregate::CountDistinct) {
        return count;
    }
    let Some(Place { column, .. }) = place else {
        return count;
    };
    let is_typed = column.numbers().is_some();
    let unit = match column.kind() {
        _ if measured.percent => Unit::percent(),
        kind if kind.currency().is_some() || measured.currency.is_some() => {
            Unit::money(measured.currency.clone())
        }
        Kind::Count if is_typed || vocabulary.certain_count_headings.has(&key(column.name())) => {
            count
        }
        kind => Unit::unknown(
            kind.is_rate()
                || matches!(measured.scalar, Scalar::Number(number) if number.abs() < Decimal::ONE),
        ),
    };
    // A financial table's headings say too little to refuse the mean of its yearly rates.
    let is_rate = column.kind().is_rate()
        && (is_typed || vocabulary.certain_rate_headings.found_in(column.name()));
    Unit {
        rate: is_rate.then(|| column.name().to_owned()),
        ..unit
    }
}
