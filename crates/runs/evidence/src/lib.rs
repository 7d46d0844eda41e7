//! Sources, tables and figures, and the check of a draft against them.
//!
//! A writer never types a number. A [`Draft`] names cells and formulas, and [`check`] fills in the values from
//! immutable [`Source`]s, or leaves the item out and says why. The crate does no I/O.

mod amount;
mod bilingual;
mod bytes;
mod check;
mod checked;
mod currency;
mod draft;
mod figure;
mod formula;
pub mod limits;
mod normal;
mod pivot;
mod query;
mod source;
pub mod statistics;
mod table;
mod template;
mod typed;
mod vocabulary;
mod workings;

pub use bilingual::Message;
pub use bytes::Damaged;
pub use check::{CHECK_VERSION, check, group_digits, show_exact_money, show_money, types_target};
pub use checked::{Checked, CheckedItem, Derivation, Standing, Status, Trace};
pub use currency::{agree as currencies_agree, is_currency, places as currency_places};
pub use draft::{DRAFT_SCHEMA, Draft, Gap, Item, ItemKind, Quote, Show};
pub use figure::{Aggregate, Condition, Figure, Filter, Format, Weight};
pub use pivot::{
    Against, DateRange, Dimension, Measure, Order, Query, QueryCell, QueryResult, QueryRow,
    Relation, Scale, Term, Threshold, TimeUnit,
};
pub use query::Reader;
pub use rust_decimal::Decimal;
pub use source::{
    About, Analysis, Content, Origin, PERIOD_DAYS, PERIOD_END, PERIOD_START, PROVEN, Source,
    Sources,
};
pub use table::{
    Column, Currency, Kind, NumberBuilder, Numbers, Table, TableError, TextBuilder, Texts, UNKNOWN,
};
pub use template::{Span, escape, fill, mistyped_placeholder};
pub use typed::{TypedNumber, TypedText};
pub use vocabulary::Vocabulary;
pub use workings::{Definition, Quantity, RowSet, WORKINGS, Working, Workings};

#[expect(
    clippy::expect_used,
    reason = "the patterns are written in this crate, and its tests use each one"
)]
fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("a valid pattern")
}

/// Tells texts apart, the same way in every process.
fn fingerprint(text: &str) -> u64 {
    u64::from_le_bytes(
        blake3::hash(text.as_bytes())
            .as_bytes()
            .first_chunk()
            .copied()
            .unwrap_or_default(),
    )
}
