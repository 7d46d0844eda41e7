//! Input schemas. Both OpenAPI dialects become JSON Schema 2020-12 whose references all point into one table.

mod convert;
mod export;
mod keyword;
mod library;
mod shape;

use std::collections::HashMap;

pub(crate) use export::{for_model, for_validation};
use jsonschema::{Draft, PatternOptions, Validator};
pub(crate) use keyword::ANNOTATIONS;
pub(crate) use library::Library;
use serde_json::{Number, Value};
pub use shape::{Shape, Types};

use crate::limits::MAX_PATTERN_STEPS;

const REFERENCE_PREFIX: &str = "#/$defs/";

/// The referenced schemas of one document, by name.
#[derive(Debug, Default)]
pub(crate) struct Definitions(HashMap<String, Value, foldhash::fast::RandomState>);

impl Definitions {
    /// The definition that a schema's `$ref` points at.
    fn target(&self, schema: &Value) -> Option<&Value> {
        self.0.get(referenced_name(schema)?)
    }
}

fn referenced_name(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix(REFERENCE_PREFIX)
}

pub(crate) fn validator(schema: &Value) -> Result<Validator, String> {
    fn fits(number: &Number, range: (i64, i64)) -> bool {
        let compare = |bound: i64| dudufu_policy::exact::compare(number, &bound.into());
        compare(range.0).is_some_and(|order| order.is_ge()) && compare(range.1).is_some_and(|order| order.is_le())
    }
    let options = jsonschema::options()
        .with_draft(Draft::Draft202012)
        .should_validate_formats(true)
        .with_number_format("int32", |number| fits(number, (i32::MIN.into(), i32::MAX.into())))
        .with_number_format("int64", |number| fits(number, (i64::MIN, i64::MAX)))
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(MAX_PATTERN_STEPS));
    options.build(schema).map_err(|error| error.to_string())
}
