//! Any grid of text as a table.

use std::collections::HashSet;

use super::{Column, Currency, Kind, Table, TableError, TextBuilder, Texts};
use crate::amount::Cell;
use crate::vocabulary::VOCABULARY;
use crate::{currency, normal};

/// How many of a column's values are read to tell whether it holds numbers.
const SAMPLE: usize = 50;

impl Table {
    /// A table of cells as they were typed. A figure reads `$ 1,452.4`, `(207)` or `21.0%` as a number when it
    /// needs one. Short rows are padded; a blank or repeated heading gets its position, as in `column 3`.
    pub fn plain<Row>(header: &[impl AsRef<str>], rows: impl IntoIterator<Item = Row>) -> Result<Self, TableError>
    where
        Row: IntoIterator<Item: AsRef<str>>,
    {
        let mut builders = vec![TextBuilder::coded(); header.len()];
        for row in rows {
            let mut cells = row.into_iter();
            for builder in &mut builders {
                builder.push(cells.next().as_ref().map_or("", |cell| cell.as_ref().trim()));
            }
        }
        let names = distinct_names(header);
        let codes = names.iter().find(|name| VOCABULARY.currency_headings.has(&normal::key(name)));
        let columns = names.iter().zip(builders).map(|(name, cells)| {
            let cells = cells.finish();
            Column { kind: kind_of(name, &cells, codes), ..Column::text(name, cells) }
        });
        Self::new(columns.collect())
    }

    /// Whether its numbers are still text, as `plain` leaves them.
    pub fn is_plain(&self) -> bool {
        self.columns.iter().all(|column| column.texts().is_some())
    }
}

fn distinct_names(header: &[impl AsRef<str>]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(heading, position): (&str, usize)| {
        let mut name = if heading.is_empty() { format!("column {position}") } else { heading.to_owned() };
        while !taken.insert(name.clone()) {
            name = format!("{name} (column {position})");
        }
        name
    };
    header.iter().map(|heading| heading.as_ref().trim()).zip(1..).map(name).collect()
}

/// What a heading says of its numbers. In a table with a currency column, what is not plainly a count is money.
fn kind_of(heading: &str, cells: &Texts, codes: Option<&String>) -> Kind {
    let vocabulary = &*VOCABULARY;
    if !cells.values().take(SAMPLE).any(|cell| Cell::read(cell).number().is_some()) {
        return Kind::Text;
    }
    let says_money = vocabulary.money_headings.found_in(heading);
    let stated = heading.split(['(', ')', '[', ']', '_', ' ', ',']).find_map(|word| {
        currency::named(word).or_else(|| currency::named(&word.to_uppercase()).filter(|_| says_money))
    });
    let currency = stated.map(|code| Currency::Code(code.to_owned())).or(codes.cloned().map(Currency::Column));
    if vocabulary.percent_headings.found_in(heading) {
        return Kind::Percent;
    }
    let is_date = heading.contains('/') && !heading.contains(char::is_alphabetic);
    if vocabulary.ad_rate_headings.found_in(heading) || vocabulary.rate_headings.found_in(heading) && !is_date {
        return currency.filter(|_| says_money).map_or(Kind::Rate, Kind::Price);
    }
    match currency {
        Some(currency) if says_money || !vocabulary.count_headings.found_in(heading) => Kind::Money(currency),
        None if vocabulary.ad_money_headings.has(&normal::key(heading)) => Kind::Money(Currency::Unknown),
        _ => Kind::Count,
    }
}
