//! From the values in a saved plan to the JSON that `show -json` prints for them.

use rmpv::ValueRef;
use serde_json::{Map, Value};

use super::message::PackedValue;

/// The decoder counts two for each level.
const DEPTH_LIMIT: usize = 200;

pub struct Unpacked {
    /// An unknown value is left out of an object, and is null anywhere else.
    pub known: Value,
    /// An object with `true` for each attribute that is known only after the apply.
    pub unknown: Value,
}

pub fn unpack(packed: &PackedValue) -> Option<Unpacked> {
    let value = rmpv::decode::read_value_ref_with_max_depth(&mut &packed.message_pack[..], DEPTH_LIMIT).ok()?;
    let attributes = if let ValueRef::Map(attributes) = &value { &attributes[..] } else { &[] };
    let unknown = attributes.iter().filter(|(_, value)| is_unknown(value));
    let unknown =
        unknown.map(|(name, _)| Some((text(name)?.to_owned(), true.into()))).collect::<Option<Map<_, _>>>()?;
    Some(Unpacked { known: known(&value, &Value::Null)?, unknown: unknown.into() })
}

/// A state wraps each dynamically typed value as `{"value": …, "type": …}`, and sorts the keys of every other object.
pub fn unwrap_dynamic(value: &mut Value) {
    match value {
        Value::Object(members) if members.keys().eq(["value", "type"]) => {
            *value = members["value"].take();
            unwrap_dynamic(value);
        }
        Value::Object(members) => members.values_mut().for_each(unwrap_dynamic),
        Value::Array(items) => items.iter_mut().for_each(unwrap_dynamic),
        _ => {}
    }
}

/// `kind` is the value's type, which only a dynamically typed value carries. It is null for the others.
fn known(value: &ValueRef, kind: &Value) -> Option<Value> {
    if let Some((kind, inner)) = as_dynamic(value) {
        return known(inner, &serde_json::from_slice(kind).ok()?);
    }
    Some(match value {
        ValueRef::Nil | ValueRef::Ext(..) => Value::Null,
        ValueRef::Boolean(flag) => (*flag).into(),
        ValueRef::Integer(number) => number.as_i64().map(Value::from).or(number.as_u64().map(Value::from))?,
        ValueRef::F64(number) => serde_json::Number::from_f64(*number)?.into(),
        // A number that no float holds exactly, such as 0.1, is saved as text.
        ValueRef::String(number) if kind == "number" => Value::Number(number.as_str()?.parse().ok()?),
        ValueRef::String(text) => text.as_str()?.into(),
        ValueRef::Array(items) => {
            let item = |(index, item)| known(item, if kind[0] == "tuple" { &kind[1][index] } else { &kind[1] });
            items.iter().enumerate().map(item).collect::<Option<_>>()?
        }
        ValueRef::Map(members) => {
            let member = |(name, value): &(ValueRef, ValueRef)| {
                let name = text(name)?;
                Some((name.to_owned(), known(value, if kind[0] == "object" { &kind[1][name] } else { &kind[1] })?))
            };
            members.iter().filter(|(_, value)| !is_unknown(value)).map(member).collect::<Option<Map<_, _>>>()?.into()
        }
        ValueRef::F32(_) | ValueRef::Binary(_) => return None,
    })
}

/// A dynamically typed value is a pair: its type in JSON, and itself. Nothing else is saved as bytes.
fn as_dynamic<'v>(value: &'v ValueRef) -> Option<(&'v [u8], &'v ValueRef<'v>)> {
    match value.as_array()?[..] {
        [ValueRef::Binary(kind), ref inner] => Some((kind, inner)),
        _ => None,
    }
}

fn is_unknown(value: &ValueRef) -> bool {
    matches!(as_dynamic(value).map_or(value, |(_, inner)| inner), ValueRef::Ext(..))
}

fn text<'v>(value: &'v ValueRef) -> Option<&'v str> {
    if let ValueRef::String(text) = value { text.as_str() } else { None }
}
