//! The Terraform functions that usually decide `count`, `for_each` and names. `None` is "unknown".

use std::collections::BTreeSet;

use hcl::{Map, Number, Value};

use super::value::{MISSING, entries, is_set, is_unknown, is_wholly_known, items, keyed, set_of, text, whole_number};

/// The longest string that a function may make.
const TEXT_LIMIT: usize = 1 << 20;

/// Names that start with `#` stand for the operations that `lower` rewrites.
pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    match name.strip_prefix('#') {
        Some(name) => operation(name, arguments),
        None if arguments.iter().all(is_wholly_known) => {
            on_shapes(name, arguments).or_else(|| on_values(name, arguments)).or_else(|| on_text(name, arguments))
        }
        None => on_shapes(name, arguments),
    }
}

fn operation(name: &str, arguments: &[Value]) -> Option<Value> {
    // The library's arithmetic panics on overflow and on division by zero.
    let within =
        |value, least: f64| number(value).filter(|n| n.as_f64().is_some_and(|n| (least..2e9).contains(&n.abs())));
    Some(match (name, arguments) {
        ("get", [value, steps @ ..]) => descend(value, steps)??.clone(),
        ("probe", [value, steps @ ..]) => descend(value, steps)?.cloned().unwrap_or_else(|| MISSING.into()),
        ("whole", [value]) if is_wholly_known(value) => value.clone(),
        ("splat", [value]) if is_wholly_known(value) => items(value).map_or_else(|| value.clone(), Value::from),
        ("iterate", [list @ Value::Array(_)]) if !is_set(list) => list.clone(),
        ("iterate", [value]) => Value::Object(keyed(value)?),
        ("equal", [a, b]) => equal(a, b)?.into(),
        ("differ", [a, b]) => (!equal(a, b)?).into(),
        ("operand", [value]) => within(value, 0.0)?.into(),
        ("divisor", [value]) => within(value, 1e-9)?.into(),
        _ => return None,
    })
}

/// These pass unknown elements on without looking at them.
fn on_shapes(name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("try", _) => arguments.iter().find(|value| value.as_str() != Some(MISSING))?.clone(),
        ("can", [value]) if value.as_str() == Some(MISSING) => false.into(),
        ("can", [value]) if !is_unknown(value) => true.into(),
        ("sensitive" | "nonsensitive" | "tomap", [value]) => value.clone(),
        ("tolist", [list]) => items(list)?.into(),
        ("toset", [list]) => set_of(items(list)?)?,
        ("keys", [map]) => keyed(map)?.into_keys().collect(),
        ("values", [map]) => keyed(map)?.into_values().collect(),
        ("length", [map @ Value::Object(_)]) => entries(map)?.len().into(),
        ("length", [list @ Value::Array(_)]) => items(list)?.len().into(),
        ("lookup", [map, key, default @ ..]) => entries(map)?.get(&text(key)?).or(default.first())?.clone(),
        ("concat", _) => lists(arguments)?.concat().into(),
        ("flatten", [list]) => flatten(list)?.into(),
        ("merge", _) => {
            let maps: Option<Vec<_>> = arguments.iter().filter(|map| !map.is_null()).map(entries).collect();
            Value::Object(maps?.into_iter().flat_map(Map::clone).collect())
        }
        ("zipmap", [keys, values]) => texts(keys)?.into_iter().zip(items(values)?.iter().cloned()).collect(),
        ("element", [list, index]) => {
            let list = items(list)?;
            list.get(usize::try_from(whole_number(index)?).ok()?.checked_rem(list.len())?)?.clone()
        }
        ("one", [list]) if items(list)?.len() < 2 => items(list)?.first().cloned().unwrap_or(Value::Null),
        _ => return None,
    })
}

fn on_values(name: &str, arguments: &[Value]) -> Option<Value> {
    let present = |value: &&Value| !value.is_null() && value.as_str() != Some("");
    let numbers = || arguments.iter().map(whole_number).collect::<Option<Vec<_>>>();
    Some(match (name, arguments) {
        ("tostring" | "tonumber" | "tobool", [Value::Null]) => Value::Null,
        ("tostring", [value]) => text(value)?.into(),
        ("tonumber", [value]) => number(value)?.into(),
        ("tobool", [value]) => text(value)?.parse::<bool>().ok()?.into(),
        ("anytrue", [list]) => truths(list)?.contains(&true).into(),
        ("alltrue", [list]) => (!truths(list)?.contains(&false)).into(),
        ("coalesce", _) => arguments.iter().find(present)?.clone(),
        ("compact", [list]) => items(list)?.iter().filter(present).cloned().collect(),
        ("contains", [list, value]) => items(list)?.contains(value).into(),
        ("distinct", [list]) if items(list)?.iter().all(Value::is_string) => {
            let mut seen = BTreeSet::new();
            texts(list)?.into_iter().filter(|item| seen.insert(item.clone())).collect()
        }
        ("sort", [list]) => {
            let mut sorted = texts(list)?;
            sorted.sort();
            sorted.into()
        }
        ("setunion", _) => set_of(&lists(arguments)?.concat())?,
        ("setsubtract", [list, unwanted]) => {
            let mut members = keyed(&set_of(items(list)?)?)?;
            let unwanted = keyed(&set_of(items(unwanted)?)?)?;
            members.retain(|member, _| !unwanted.contains_key(member));
            set_of(&members.into_values().collect::<Vec<_>>())?
        }
        ("min", _) => numbers()?.into_iter().min()?.into(),
        ("max", _) => numbers()?.into_iter().max()?.into(),
        ("range", _) => match numbers()?[..] {
            [end @ 0..=1024] => (0..end).collect(),
            [start, end] if (0..=1024).contains(&end.checked_sub(start)?) => (start..end).collect(),
            _ => return None,
        },
        ("join", [separator, list]) => {
            let (separator, parts) = (text(separator)?, texts(list)?);
            (separator.len().checked_mul(parts.len())? < TEXT_LIMIT).then(|| parts.join(&separator))?.into()
        }
        _ => return None,
    })
}

fn on_text(name: &str, arguments: &[Value]) -> Option<Value> {
    let texts: Vec<_> = arguments.iter().map(text).collect::<Option<_>>()?;
    Some(match (name, &texts[..]) {
        // Terraform counts grapheme clusters.
        ("length", [text]) if text.is_ascii() => text.len().into(),
        ("lower", [text]) if text.is_ascii() => text.to_ascii_lowercase().into(),
        ("upper", [text]) if text.is_ascii() => text.to_ascii_uppercase().into(),
        ("trimspace", [text]) => text.trim().into(),
        ("trimprefix", [text, prefix]) => text.strip_prefix(prefix).unwrap_or(text).into(),
        ("trimsuffix", [text, suffix]) => text.strip_suffix(suffix).unwrap_or(text).into(),
        ("startswith", [text, prefix]) => text.starts_with(prefix).into(),
        ("endswith", [text, suffix]) => text.ends_with(suffix).into(),
        ("split", [separator, text]) if !separator.is_empty() => text.split(separator).collect(),
        ("replace", [text, old, new]) => {
            let pattern = old.len() > 1 && old.starts_with('/') && old.ends_with('/');
            (!pattern && text.len().checked_mul(new.len())? < TEXT_LIMIT).then(|| text.replace(old, new))?.into()
        }
        ("format", [template, values @ ..]) => {
            let mut parts = template.split('%');
            let mut values = values.iter();
            let start = parts.next()?.to_owned();
            parts
                .try_fold(start, |done, part| Some(done + values.next()? + part.strip_prefix(['s', 'd', 'v'])?))?
                .into()
        }
        _ => return None,
    })
}

/// The inner `None` says that there is certainly nothing there.
fn descend<'a>(mut value: &'a Value, steps: &[Value]) -> Option<Option<&'a Value>> {
    for step in steps {
        let key = text(step)?;
        let found = match value {
            _ if is_unknown(value) || is_set(value) => return None,
            Value::Object(map) if map.contains_key(&key) => map.get(&key),
            Value::Object(_) => entries(value)?.get(&key),
            Value::Array(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            _ => None,
        };
        let Some(found) = found else { return Some(None) };
        value = found;
    }
    Some(Some(value))
}

/// Whether two collections are equal depends on their types, which are not kept.
fn equal(a: &Value, b: &Value) -> Option<bool> {
    let collection = |value: &Value| value.is_array() || value.is_object();
    (!(is_unknown(a) || is_unknown(b) || collection(a) && collection(b))).then(|| a == b)
}

fn number(value: &Value) -> Option<Number> {
    value.as_number().copied().or_else(|| whole_number(value).map(Number::from))
}

fn lists(values: &[Value]) -> Option<Vec<&[Value]>> {
    values.iter().map(items).collect()
}

fn texts(list: &Value) -> Option<Vec<String>> {
    items(list)?.iter().map(text).collect()
}

fn truths(list: &Value) -> Option<Vec<bool>> {
    texts(list)?.iter().map(|truth| truth.parse().ok()).collect()
}

fn flatten(value: &Value) -> Option<Vec<Value>> {
    match items(value) {
        Some(items) => Some(items.iter().map(flatten).collect::<Option<Vec<_>>>()?.concat()),
        None => (!is_unknown(value)).then(|| vec![value.clone()]),
    }
}
