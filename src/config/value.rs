//! Unknown values and sets, which the HCL library lacks, as marked strings and lists.

use std::collections::BTreeSet;

use hcl::{Map, Value};

use crate::state::Address;

/// A noncharacter. Any string that holds it is unknown, so a template passes it on by itself.
pub const UNKNOWN: &str = "\u{fdd0}";
/// What a traversal to nothing gives to `try` and `can`.
pub const MISSING: &str = "\u{fdd0}missing";
/// The first element of a list that stands for a set.
const SET: &str = "\u{fdd0}set";

/// An unknown value that stands for a whole resource instance, whose address follows.
const INSTANCE: &str = "\u{fdd0}instance ";

const DEPTH_LIMIT: usize = 64;

pub fn is_unknown(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains(UNKNOWN))
}

pub fn of_instance(address: &Address) -> Value {
    format!("{INSTANCE}{address}").into()
}

pub fn as_instance(value: &Value) -> Option<Address> {
    value.as_str()?.strip_prefix(INSTANCE)?.parse().ok()
}

pub fn is_wholly_known(value: &Value) -> bool {
    match value {
        Value::Array(_) => items(value).is_some_and(|items| items.iter().all(is_wholly_known)),
        Value::Object(_) => entries(value).is_some_and(|entries| entries.values().all(is_wholly_known)),
        other => !is_unknown(other),
    }
}

pub fn is_set(value: &Value) -> bool {
    value.as_array().and_then(|items| items.first()?.as_str()) == Some(SET)
}

/// Only sets of strings are made: Terraform's order for the others is not imitated.
pub fn set_of(items: &[Value]) -> Option<Value> {
    let members: BTreeSet<_> = items.iter().map(|item| item.as_str().filter(|_| !is_unknown(item))).collect();
    [Some(SET)].into_iter().chain(members).collect()
}

/// The elements of a list or a set.
pub fn items(value: &Value) -> Option<&[Value]> {
    value.as_array()?.get(usize::from(is_set(value))..)
}

/// The entries of a map whose keys are all known.
pub fn entries(value: &Value) -> Option<&Map<String, Value>> {
    value.as_object().filter(|entries| !entries.keys().any(|key| key.contains(UNKNOWN)))
}

/// A map in key order, or a set as the map from each member to itself.
pub fn keyed(value: &Value) -> Option<Map<String, Value>> {
    if is_set(value) {
        return items(value)?.iter().map(|member| Some((text(member)?, member.clone()))).collect();
    }
    let mut sorted = entries(value)?.clone();
    sorted.sort_keys();
    Some(sorted)
}

pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !is_unknown(value) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        _ => None,
    }
}

/// Every string in it, also one that is partly unknown.
pub fn strings_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(entries) => entries.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

pub fn whole_number(value: &Value) -> Option<i64> {
    text(value)?.parse().ok()
}

/// Roughly the memory that a value takes, in nodes; `None` if it is nested too deeply.
pub fn weight(value: &Value) -> Option<usize> {
    fn at(depth: usize, value: &Value) -> Option<usize> {
        let inside: Option<usize> = match value {
            _ if depth > DEPTH_LIMIT => None,
            Value::String(text) => Some(text.len() / 64),
            Value::Array(items) => items.iter().map(|item| at(depth + 1, item)).sum(),
            Value::Object(map) => map.iter().map(|(key, item)| Some(key.len() / 64 + at(depth + 1, item)?)).sum(),
            _ => Some(0),
        };
        Some(inside? + 1)
    }
    at(0, value)
}
