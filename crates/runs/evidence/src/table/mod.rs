//! Immutable tables, stored by column.

mod column;
mod numbers;
mod plain;
mod texts;

use std::collections::HashSet;

pub(crate) use column::Cells;
pub use column::{Column, Currency, Kind};
pub use numbers::{NumberBuilder, Numbers, UNKNOWN};
pub(crate) use texts::Arena;
pub use texts::{TextBuilder, Texts};

/// Why columns make no table.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    #[error("column `{column}` has {found} rows, and the table has {expected}")]
    UnevenColumns {
        column: String,
        found: usize,
        expected: usize,
    },
    #[error("two columns are named `{0}`")]
    RepeatedColumn(String),
    #[error("column `{0}` takes its currency from a text column that the table lacks")]
    NoCurrencyColumn(String),
    #[error("column `{0}` is too large: the limits are 4 GiB of text and 18 decimal places")]
    ColumnTooLarge(String),
    #[error("a number has more than 18 digits")]
    NumberTooLarge,
}

/// Clones share their cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    columns: Vec<Column>,
    rows: usize,
}

impl Table {
    /// Makes a table of columns that have distinct names and one length.
    pub fn new(columns: Vec<Column>) -> Result<Self, TableError> {
        let rows = columns.first().map_or(0, Column::rows);
        let table = Self { columns, rows };
        let mut names = HashSet::new();
        for column in &table.columns {
            let name = || column.name.clone();
            if column.rows() != rows {
                return Err(TableError::UnevenColumns {
                    column: name(),
                    found: column.rows(),
                    expected: rows,
                });
            }
            if !names.insert(column.name()) {
                return Err(TableError::RepeatedColumn(name()));
            }
            let size = column
                .texts()
                .map_or(0, |texts| texts.arena.text.len())
                .max(rows);
            if size >= u32::MAX as usize
                || column
                    .numbers()
                    .is_some_and(|cells| cells.scale() > numbers::MAX_PLACES)
            {
                return Err(TableError::ColumnTooLarge(name()));
            }
            if matches!(column.kind.currency(), Some(Currency::Column(codes)) if table.texts(codes).is_none())
            {
                return Err(TableError::NoCurrencyColumn(name()));
            }
        }
        Ok(table)
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Its columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The columns that a reader is shown: all but the workings of an analysis, which are for the check.
    pub fn visible_columns(&self) -> impl Iterator<Item = &Column> {
        self.columns
            .iter()
            .filter(|column| column.name != crate::WORKINGS)
    }

    /// The column of exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The cells of the text column with this name.
    pub fn texts(&self, name: &str) -> Option<&Texts> {
        self.column(name)?.texts()
    }

    /// The cells of the number column with this name.
    pub fn numbers(&self, name: &str) -> Option<&Numbers> {
        self.column(name)?.numbers()
    }

    /// The same table, with this currency for the amounts that have none.
    pub fn assuming_currency(&self, code: &str) -> Self {
        let mut table = self.clone();
        for column in &mut table.columns {
            if let Kind::Money(currency @ Currency::Unknown)
            | Kind::Price(currency @ Currency::Unknown) = &mut column.kind
            {
                *currency = Currency::Code(code.to_owned());
            }
        }
        table
    }

    /// A table of the given rows, in the given order.
    pub fn take(&self, rows: &[u32]) -> Self {
        Self {
            columns: self
                .columns
                .iter()
                .map(|column| column.take(rows))
                .collect(),
            rows: rows.len(),
        }
    }
}
