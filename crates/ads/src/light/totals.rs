//! Totals and rates from the account's tables.

use dudufu_evidence::{Aggregate, Condition, Draft, Figure, Filter, Item, Reader, Source, Table, escape};
use dudufu_knowledge::Query;
use dudufu_text::{Lang, fold};
use dudufu_workflow::triage::quoted;
use dudufu_workflow::{Run, Stage};
use indexmap::IndexMap;
use itertools::Itertools;
use jiff::civil::Date;
use serde_json::json;

use super::{WORDS, gap, period, try_call};
use crate::analysis::has_account_data;
use crate::analysis::phrase::Phrase;
use crate::export::{PERIOD_END, PERIOD_START};
use crate::table::{Kind, col};

const LISTED: usize = 10;
/// The tables that hold totals, the most complete first.
const KINDS: [Kind; 6] =
    [Kind::Campaigns, Kind::Segments, Kind::AdGroups, Kind::Keywords, Kind::Ads, Kind::SearchTerms];
const SUMS: [(&str, &str, &str); 4] = [
    (col::COST, "Cost", "费用"),
    (col::IMPRESSIONS, "Impressions", "展示次数"),
    (col::CLICKS, "Clicks", "点击次数"),
    (col::CONVERSIONS, "Conversions", "转化次数"),
];
/// Each with what it divides, and by what.
const RATES: [(&str, &str, &str); 3] =
    [("CTR", col::CLICKS, col::IMPRESSIONS), ("CPC", col::COST, col::CLICKS), ("CPA", col::COST, col::CONVERSIONS)];

fn metric(task: &str) -> Option<&'static str> {
    let (folded, phrase) = (fold(task), Phrase::new(task));
    let is_said = |word: &String| if word.is_ascii() { phrase.words.contains(word) } else { folded.contains(word) };
    WORDS.metrics.iter().find(|(_, words)| words.iter().any(is_said)).map(|(column, _)| column.as_str())
}

/// Whether a look-up is about the account's figures.
pub fn is_asked(run: &Run) -> bool {
    metric(&run.task).is_some() || has_account_data(run.inputs.iter().flat_map(|input| &input.sources))
}

fn days(run: &Run) -> Option<(Date, Date)> {
    period::asked(&run.task, jiff::ZonedDateTime::now().date())
}

pub async fn collect(stage: &Stage) {
    let run = stage.run();
    if has_account_data(run.sources.values()) || run.project.as_ref().is_none_or(|project| project.account_id.is_none())
    {
        return;
    }
    let mut arguments = json!({"tables": [breakdown(&run).0.name()]});
    if let (Some((from, to)), Some(fields)) = (days(&run), arguments.as_object_mut()) {
        fields.extend([("from".to_owned(), json!(from)), ("to".to_owned(), json!(to))]);
    }
    try_call(stage, "read_account", arguments).await;
}

/// What the question is about: its kind of table, and the column that names a row.
fn breakdown(run: &Run) -> (Kind, &'static str) {
    let task = fold(&run.task);
    let says = |words: &[&str]| words.iter().any(|word| task.contains(word));
    match () {
        () if says(&["search term", "quer", "搜索词", "搜索字词"]) => (Kind::SearchTerms, col::SEARCH_TERM),
        () if says(&["keyword", "关键词", "关键字"]) => (Kind::Keywords, col::KEYWORD),
        () if says(&["ad group", "广告组"]) => (Kind::AdGroups, col::AD_GROUP),
        () => (Kind::Campaigns, col::CAMPAIGN),
    }
}

pub fn draft(run: &Run) -> Draft {
    let (days, (wanted, column)) = (days(run), breakdown(run));
    let tables = run.sources.iter().filter_map(|(id, source)| Sheet::new(id, source, run.lang, days));
    let fitness = |sheet: &Sheet| {
        let position = KINDS.iter().position(|kind| *kind == sheet.kind);
        (sheet.table.texts(column).is_none(), !sheet.is_in_period, sheet.kind != wanted, position)
    };
    // Segment tables split the same spend in different ways, so one is enough.
    let mut best = tables.min_set_by_key(fitness);
    best.dedup_by(|one, _| one.kind == Kind::Segments);
    let is_other_period = days.is_some() && best.iter().any(|sheet| !sheet.is_in_period);
    let missed = is_other_period.then(|| match run.lang {
        Lang::En => gap("The period that you asked about", "An export for just that period, or one segmented by day"),
        Lang::Zh => gap("你所问的时间段", "该时间段的导出文件，或按天细分的报告"),
    });
    Draft {
        items: best.iter().flat_map(|sheet| sheet.items(&run.task, column)).collect(),
        not_checked: Vec::from_iter(missed),
    }
}

struct Sheet<'a> {
    id: &'a str,
    kind: Kind,
    table: &'a Table,
    reader: Reader<'a>,
    lang: Lang,
    is_in_period: bool,
    /// The rows of the period, where the table has more.
    period: Filter,
}

impl<'a> Sheet<'a> {
    fn new(id: &'a str, source: &'a Source, lang: Lang, days: Option<(Date, Date)>) -> Option<Self> {
        let kind = Kind::named(source.about.kind.as_deref()?).filter(|kind| KINDS.contains(kind))?;
        let table = source.table().filter(|table| SUMS.iter().any(|(column, ..)| table.numbers(column).is_some()))?;
        let mut sheet =
            Self { id, kind, table, reader: Reader::new(table), lang, is_in_period: false, period: Filter::new() };
        let Some((from, to)) = days.map(|(from, to)| (from.to_string(), to.to_string())) else { return Some(sheet) };
        let stated = |key| source.about.details.get(key).map(String::as_str);
        let dates: Vec<&str> =
            table.texts(col::DATE).into_iter().flat_map(|dates| dates.values()).sorted().dedup().collect();
        let span = stated(PERIOD_START).or(dates.first().copied()).zip(stated(PERIOD_END).or(dates.last().copied()));
        let within: Vec<&str> =
            dates.iter().copied().filter(|date| (from.as_str()..=to.as_str()).contains(date)).collect();
        sheet.is_in_period = span == Some((&from, &to));
        if !within.is_empty() && span.is_some_and(|(first, last)| first <= from.as_str() && to.as_str() <= last) {
            sheet.is_in_period = true;
            sheet.period.insert(col::DATE.to_owned(), Condition::any_of(within));
        }
        Some(sheet)
    }

    /// The rows that the task names; if it names none, the total and the largest rows.
    fn items(&self, task: &str, column: &str) -> Vec<Item> {
        let column = [column, col::CAMPAIGN].into_iter().find(|column| self.table.texts(column).is_some());
        let mut scope = self.period.clone();
        let mut named = column.map(|column| self.named(task, column)).unwrap_or_default();
        if column != Some(col::CAMPAIGN) && named.is_empty() {
            let campaigns = self.named(task, col::CAMPAIGN);
            scope.extend((!campaigns.is_empty()).then(|| (col::CAMPAIGN.to_owned(), Condition::any_of(campaigns))));
        }
        let total = named.is_empty().then_some(None);
        if let (Some(column), true) = (column, named.is_empty()) {
            named = self.largest(&scope, column, metric(task).unwrap_or(col::COST));
        }
        let subjects = total.into_iter().chain(named.into_iter().take(LISTED).map(Some));
        let currencies = self.table.texts(col::CURRENCY).map(|codes| codes.values().unique().collect_vec());
        let currencies = currencies
            .filter(|codes| codes.len() > 1)
            .map_or(vec![None], |codes| codes.into_iter().map(Some).collect());
        let row = |(name, currency): (Option<&str>, Option<&str>)| {
            let mut filter = scope.clone();
            let conditions = [column.zip(name), currency.map(|code| (col::CURRENCY, code))];
            filter.extend(conditions.into_iter().flatten().map(|(column, value)| (column.to_owned(), value.into())));
            self.row(name, filter)
        };
        subjects.cartesian_product(currencies).filter_map(row).collect()
    }

    /// Values that the task quotes; or campaigns and ad groups that it names in full, or else by a word.
    fn named(&self, task: &str, column: &str) -> Vec<&'a str> {
        let values = || self.table.texts(column).into_iter().flat_map(|texts| texts.values());
        let quotations = quoted(task).into_iter().map(fold).collect_vec();
        let exact =
            values().filter(|value| !quotations.is_empty() && quotations.contains(&fold(value))).unique().collect_vec();
        if !exact.is_empty() || ![col::CAMPAIGN, col::AD_GROUP].contains(&column) {
            return exact;
        }
        let words = Phrase::new(task);
        let whole =
            values().unique().filter(|value| words.contains(&Phrase::new(value))).max_set_by_key(|value| value.len());
        let is_telling = |word: &&String| {
            !WORDS.generic.split_whitespace().any(|generic| generic == *word)
                && metric(word).is_none()
                && word.parse::<u32>().is_err()
        };
        let query = Query::new(&words.words.iter().filter(is_telling).join(" ")).filter(|_| whole.is_empty());
        query.map_or(whole, |query| {
            let shared =
                values().unique().map(|value| (value, query.split(value).0.len())).filter(|(_, shared)| *shared > 0);
            shared.max_set_by_key(|(_, shared)| *shared).into_iter().map(|(value, _)| value).collect()
        })
    }

    fn largest(&self, scope: &Filter, column: &str, metric: &str) -> Vec<&'a str> {
        let numbers = self.table.numbers(metric).or_else(|| self.table.numbers(col::COST));
        let Some((names, numbers)) = self.table.texts(column).zip(numbers) else { return Vec::new() };
        let mut sums: IndexMap<&str, dudufu_evidence::Decimal> = IndexMap::new();
        for row in self.reader.rows(scope).unwrap_or_default() {
            *sums.entry(names.get(row as usize)).or_default() += numbers.get(row as usize).unwrap_or_default();
        }
        let named = sums.into_iter().filter(|(name, _)| !name.is_empty());
        named.k_largest_by_key(LISTED, |(_, sum)| *sum).map(|(name, _)| name).collect()
    }

    /// A figure that the rows cannot give is a dash.
    fn row(&self, name: Option<&str>, filter: Filter) -> Option<Item> {
        let (lang, rows) = (self.lang, self.reader.rows(&filter).ok()?);
        let sum = |column| self.reader.measure(&rows, column, Aggregate::Sum).ok().flatten();
        let has = |column| self.table.numbers(column).is_some();
        let total = if self.kind == Kind::SearchTerms {
            lang.pick("Listed terms together", "所列搜索字词合计")
        } else {
            lang.pick("Total", "合计")
        };
        let mut item = Item::row([(lang.pick("Name", "名称"), name.map_or_else(|| total.to_owned(), escape))]);
        let mut add = |heading: &str, name: &str, unit: &str, figure: Option<Figure>| {
            item.cells.insert(
                heading.to_owned(),
                if figure.is_some() { format!("{{{name}}}{unit}") } else { "–".to_owned() },
            );
            item.figures.extend(figure.map(|figure| (name.to_owned(), figure)));
        };
        for (column, en, zh) in SUMS.into_iter().filter(|(column, ..)| has(column)) {
            let figure = Figure { filter: filter.clone(), ..Figure::sum(self.id, column) };
            add(
                lang.pick(en, zh),
                column,
                "",
                sum(column).map(|_| if column == col::COST { figure.money() } else { figure }),
            );
        }
        for (rate, over, under) in RATES.into_iter().filter(|(_, over, under)| has(over) && has(under)) {
            let (figure, unit) = match over {
                col::COST => (Figure::formula(format!("{over} / {under}")).money(), ""),
                _ => (Figure::formula(format!("{over} / {under} * 100")).places(2), "%"),
            };
            add(rate, rate, unit, sum(over).and(sum(under)).filter(|under| !under.is_zero()).map(|_| figure));
        }
        let group = match self.is_in_period {
            true => lang.pick("The account, in the period that you asked about", "账户数据：所问时间段"),
            false => lang.pick("The account, over the whole period of its data", "账户数据：数据所含的整个时间段"),
        };
        (!item.figures.is_empty()).then(|| Item { group: Some(group.to_owned()), ..item })
    }
}
