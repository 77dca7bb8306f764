//! Converts a variable's value to its declared type, which makes sets and fills in optional attributes.

use hcl::Value;
use hcl_edit::expr::{Expression, ObjectKey};

use super::value::{UNKNOWN, entries, items, set_of, text};
use super::{functions, lower};

pub fn convert(value: &Value, constraint: &Expression) -> Value {
    converted(value, constraint).unwrap_or_else(|| UNKNOWN.into())
}

fn converted(value: &Value, constraint: &Expression) -> Option<Value> {
    if value.is_null() {
        return Some(Value::Null);
    }
    let Expression::FuncCall(call) = constraint else {
        return match constraint.as_variable()?.as_str() {
            "string" => text(value).map(Value::from),
            "number" => functions::call("tonumber", std::slice::from_ref(value)),
            "bool" => functions::call("tobool", std::slice::from_ref(value)),
            _ => Some(value.clone()),
        };
    };
    let inner = call.args.get(0)?;
    let elements = || Some(items(value)?.iter().map(|item| convert(item, inner)).collect::<Vec<_>>());
    match call.name.name.as_str() {
        "optional" => converted(value, inner),
        "list" => elements().map(Value::Array),
        "set" => set_of(&elements()?),
        "tuple" => Some(items(value)?.iter().zip(inner.as_array()?).map(|(item, kind)| convert(item, kind)).collect()),
        "map" => Some(entries(value)?.iter().map(|(key, item)| (key.clone(), convert(item, inner))).collect()),
        "object" => {
            let given = entries(value)?;
            let attributes = inner.as_object()?.iter().map(|(key, kind)| {
                let name = match key {
                    ObjectKey::Ident(name) => name.as_str(),
                    ObjectKey::Expression(name) => name.as_str()?,
                };
                let value = given.get(name).filter(|value| !value.is_null()).cloned();
                Some((name, convert(&value.unwrap_or_else(|| default(kind.expr())), kind.expr())))
            });
            attributes.collect()
        }
        _ => None,
    }
}

fn default(attribute: &Expression) -> Value {
    let default = attribute.as_func_call().and_then(|optional| optional.args.get(1));
    default.map_or(Value::Null, |default| lower::evaluate(default, |_, _| None))
}
