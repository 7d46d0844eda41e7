//! Refuses what passes the schema, but would give the upstream a value that no rule has looked at.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::Invalid;
use crate::schema::{Applicable, Definitions};
use crate::spelling::skeleton;
use crate::wire::{Input, Origin, Wire};
use crate::{Location, Types};

/// The field with which Rails, Laravel and others let a request name another method than its own.
const METHOD_OVERRIDE: &str = "_method";

/// Refuses a key of a free-form body that would change the method, or stand in for a parameter that a condition reads.
///
/// Many frameworks merge the body's fields with the query's, and let the body win.
pub fn check_free_body(wire: &Wire, values: &Map<String, Value>) -> Result<(), Invalid> {
    let body = match wire.inputs.last() {
        Some(input) if matches!(input.origin, Origin::WholeBody) => values.get(&input.name),
        _ => None,
    };
    for key in body
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(Map::keys)
    {
        let stem = key.split_once('[').map_or(key.as_str(), |(stem, _)| stem);
        let shadows = |parameter: &String| *parameter == skeleton(stem);
        let message = if is_method_override(key) {
            "could change the method of the request: leave it out"
        } else if wire.condition_parameters.iter().any(shadows) {
            "could be read as the parameter of that name: give it only as the parameter"
        } else {
            continue;
        };
        return Err(Invalid::at(&format!("body.{key:.80}"), message));
    }
    Ok(())
}

/// Whether a server may read a name as `_method`. PHP turns a dot in a name into an underscore.
pub fn is_method_override(name: &str) -> bool {
    let name = name.trim_start();
    name.eq_ignore_ascii_case(METHOD_OVERRIDE) || name.eq_ignore_ascii_case(".method")
}

/// Refuses a key, at any depth, that is a declared property in another spelling.
///
/// To the schema and the conditions `Amount` is an extra key, while many servers bind it to `amount`.
pub fn check_keys(
    wire: &Wire,
    definitions: &Definitions,
    values: &Map<String, Value>,
) -> Result<(), Invalid> {
    for (name, value) in values.iter().filter(|(_, value)| has_keys(value)) {
        if let Some(found) = find_key(value, &wire.applicable_to(name, definitions)) {
            let message = format!(
                "could be read as `{}`: use exactly that name",
                found.declared
            );
            let name = wire.input(name).map_or(name.as_str(), Input::shown_name);
            let path = format!("{name:.80}{}", found.path);
            return Err(Invalid::at(&path, message));
        }
    }
    Ok(())
}

/// Refuses a value of the wrong type on the way to a nested condition, which a lax alternative lets through.
pub fn check_types(wire: &Wire, values: &Map<String, Value>) -> Result<(), Invalid> {
    for (path, types) in &wire.condition_types {
        let Some((argument, properties)) = path.split_first() else {
            continue;
        };
        let value = values.get(argument).and_then(|argument| {
            properties
                .iter()
                .try_fold(argument, |value, name| value.get(name))
        });
        if value.is_some_and(|value| !types.includes(Types::of(value))) {
            let message = match *types {
                Types::NONE => "must be left out",
                _ => "is not of its declared type",
            };
            return Err(Invalid::at(&path.join("."), message));
        }
    }
    Ok(())
}

/// Refuses path values with which the request would be another operation's.
///
/// The message does not say which, since that operation may be hidden from the caller.
pub fn check_path(wire: &Wire, values: &Map<String, Value>, target: &str) -> Result<(), Invalid> {
    let variables = || {
        let inputs = wire.inputs.iter();
        inputs.filter(|input| input.location() == Some(Location::Path))
    };
    let holds_whole_number = |name: &String| {
        let input = variables().find(|input| input.declared_name == *name);
        match input.and_then(|input| values.get(&input.name)) {
            Some(Value::String(text)) => text.trim().parse::<i128>().is_ok(),
            value => value.is_some_and(Value::is_number),
        }
    };
    let mut twins = wire.rivals.numbered_twins.iter();
    if !wire.rivals.claim(wire, target) && !twins.any(|names| names.iter().all(holds_whole_number))
    {
        return Ok(());
    }
    let names: Vec<_> = variables().map(|input| input.shown_name()).collect();
    let path = match names.as_slice() {
        [only] => only,
        _ => "",
    };
    Err(Invalid::at(
        path,
        "would make this the path of another operation, which this tool cannot call",
    ))
}

/// A key that is a declared property in another spelling.
struct Lookalike<'a> {
    /// The way to it from the value that was searched, such as `[0].Price`.
    path: String,
    declared: &'a str,
}

fn has_keys(value: &Value) -> bool {
    match value {
        Value::Object(object) => !object.is_empty(),
        Value::Array(items) => items.iter().any(has_keys),
        _ => false,
    }
}

/// Whether an object has just the keys of the one before it, and none below them. Most items of a long list do.
fn adds_no_key(item: &Value, before: &Value) -> bool {
    let both = item.as_object().zip(before.as_object());
    both.is_some_and(|(item, before)| item.keys().eq(before.keys()) && !item.values().any(has_keys))
}

fn find_key<'a>(value: &Value, schemas: &Applicable<'a>) -> Option<Lookalike<'a>> {
    let below = |step: String, found: Lookalike<'a>| Lookalike {
        path: step + &found.path,
        ..found
    };
    match value {
        _ if schemas.is_empty() => None,
        Value::Array(items) => {
            let each = schemas.items();
            let items = items.iter().enumerate();
            let mut different = items.dedup_by(|(_, before), (_, item)| adds_no_key(item, before));
            different.find_map(|(index, item)| {
                find_key(item, &each).map(|found| below(format!("[{index}]"), found))
            })
        }
        Value::Object(object) => {
            let mut skeletons = None;
            object.iter().find_map(|(key, value)| {
                if !schemas.declares(key) {
                    let skeletons: &Vec<_> = skeletons.get_or_insert_with(|| {
                        let names = schemas.property_names();
                        names.map(|name| (skeleton(name), name)).collect()
                    });
                    let written = skeleton(key);
                    if let Some((_, declared)) = skeletons.iter().find(|(one, _)| *one == written) {
                        let path = format!(".{key:.80}");
                        return Some(Lookalike { path, declared });
                    }
                }
                if !has_keys(value) {
                    return None;
                }
                let found = find_key(value, &schemas.property(key))?;
                Some(below(format!(".{key:.80}"), found))
            })
        }
        _ => None,
    }
}
