//! Setting one attribute by hand. It keeps its type, and a secret can only be emptied.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::patch::present;
use super::{Set, SnapshotId};
use crate::problem::{Problem, Result};
use crate::state::{Address, Node, Path, State, StateEdit};
use crate::stores::{Holder, Secrecy, secret_texts};
use crate::values::field_kinds::is_surely_named_as_secret;
use crate::values::fields::FieldMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetByHand {
    pub address: Address,
    /// A JSON pointer into the instance's entry.
    pub path: String,
    /// Left out where it may be a secret.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    /// Left out in an undo that brings such a value back from the backup.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backup: Option<SnapshotId>,
}

/// What an attribute holds, at its worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Privacy {
    Plain,
    Unknown,
    Secret,
}

impl SetByHand {
    pub(super) fn of(state: &State, address: &Address, steps: &[String], typed: &str) -> Result<Self> {
        let name = steps.join(".");
        let refuse = |why: &str, next: &str| Problem::new(format!("cannot set {name} of {address}: {why}"), next);
        let instance = state.find(address).ok_or_else(|| {
            refuse("the state has no such instance", "copy the address from `tfmend list`, in single quotes")
        })?;
        let entry = state.entry(instance);
        let (path, held, has_own_type) = locate(&entry, steps).ok_or_else(|| {
            refuse("it has no such attribute", "see its attributes on the screen: run `tfmend`, and press 2")
        })?;
        let old: Value = serde_json::from_str(held.reveal()).unwrap_or_default();
        if has_own_type && (old.is_array() || old.is_object()) {
            return Err(refuse("the state records its structure too", "set one value inside it"));
        }
        let new = in_type_of(&old, typed)
            .map_err(|kind| refuse(&format!("the value is not {kind}"), &format!("give {kind}")))?;
        let old = (privacy(state, instance, &path) == Privacy::Plain).then_some(old);
        Ok(Self { address: address.clone(), path, old, new: Some(new), backup: None })
    }

    pub fn name(&self) -> String {
        Set { path: self.path.clone(), at: None, old: None, new: None }.name()
    }

    pub(super) fn inverse(&self, before: &SnapshotId) -> Self {
        let backup = self.old.is_none().then(|| before.clone());
        Self { old: self.new.clone(), new: self.old.clone(), backup, ..self.clone() }
    }

    pub(super) fn is_in_place(&self, state: &State) -> bool {
        self.new.is_some() && self.value_in(state) == self.new
    }

    /// An error says why it cannot be made.
    pub(super) fn edit(&self, state: &State, snapshot: Option<&State>) -> std::result::Result<StateEdit, &'static str> {
        let is_attribute = ["/attributes/", "/attributes_flat/"].iter().any(|root| self.path.starts_with(root));
        let found = state.find(&self.address).zip(self.value_in(state)).filter(|_| is_attribute);
        let (instance, held) = found.ok_or("the state has no such attribute")?;
        if self.old.as_ref().is_some_and(|old| *old != held) {
            return Err("it no longer has the old value");
        }
        let value = match &self.new {
            Some(new) if is_empty(new) => new.clone(),
            Some(new) if privacy(state, instance, &self.path) == Privacy::Secret || has_secret(state, new) => {
                return Err(
                    "it is a secret, and a command line or a patch keeps no secret. A secret can only be emptied",
                );
            }
            Some(new) => new.clone(),
            None => {
                let backup = snapshot.filter(|it| self.backup.as_ref() == Some(&SnapshotId::of(it)));
                backup.and_then(|backup| self.value_in(backup)).ok_or("the backup with its value is missing")?
            }
        };
        Ok(StateEdit::Set { instance, pointer: self.path.clone(), value: Some(value) })
    }

    fn value_in(&self, state: &State) -> Option<Value> {
        serde_json::from_str(state.entry(state.find(&self.address)?).at(&self.path)?.reveal()).ok()
    }
}

/// The pointer, the value there, and whether that is inside a value which the state records with its type.
fn locate<'n, 'a>(entry: &'n Node<'a>, steps: &[String]) -> Option<(String, &'n Node<'a>, bool)> {
    let escaped = |step: &str| step.replace('~', "~0").replace('/', "~1");
    if !entry.get("attributes").is_object() {
        let pointer = format!("/attributes_flat/{}", escaped(&steps.join(".")));
        return Some((pointer.clone(), entry.at(&pointer)?, false));
    }
    let (mut pointer, mut has_own_type) = ("/attributes".to_owned(), false);
    for step in steps {
        pointer = format!("{pointer}/{}", escaped(step));
        if matches!(entry.at(&pointer)?.members(), [(first, _), (second, _)] if first == "value" && second == "type") {
            (pointer, has_own_type) = (pointer + "/value", true);
        }
    }
    Some((pointer.clone(), entry.at(&pointer)?, has_own_type))
}

/// An error names the type that is needed.
fn in_type_of(old: &Value, typed: &str) -> std::result::Result<Value, &'static str> {
    let parsed = serde_json::from_str::<Value>(typed).ok();
    let (is_right, kind): (fn(&Value) -> bool, _) = match old {
        Value::String(_) => return Ok(typed.into()),
        // Terraform converts between a string, a number and a boolean, so only a structure needs to be told.
        Value::Null => return Ok(parsed.filter(|it| it.is_array() || it.is_object()).unwrap_or_else(|| typed.into())),
        Value::Bool(_) => (Value::is_boolean, "true or false"),
        Value::Number(_) => (Value::is_number, "a number"),
        Value::Array(_) => (Value::is_array, "a list in JSON"),
        Value::Object(_) => (Value::is_object, "a map in JSON"),
    };
    parsed.filter(|value| is_right(value) || value.is_null()).ok_or(kind)
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || ["\"\"", "\"{}\"", "{}", "[]"].contains(&&*value.to_string())
}

/// Such as a URL or a connection string has.
fn has_password(text: &str) -> bool {
    FieldMap::of_text(text).iter().any(|(path, _)| is_surely_named_as_secret(path))
}

fn has_secret(state: &State, value: &Value) -> bool {
    let (text, mut found) = (value.to_string(), false);
    Node::of(&text).leaves(&mut |path, leaf, _| {
        let is_secret =
            |text| secret_texts(state).are_in(text) || has_password(text) || is_surely_named_as_secret(&path.steps());
        found |= leaf.as_str().is_some_and(is_secret);
    });
    found
}

fn privacy(state: &State, instance: usize, pointer: &str) -> Privacy {
    let values = state.attributes(instance);
    let (secrecy, mut worst) = (Secrecy::of(state, Holder::Instance(instance), &values), Privacy::Plain);
    let wanted = format!("/{}/", pointer.splitn(3, '/').nth(2).unwrap_or_default());
    let of_leaf = |path: &Path, leaf: &Node| match leaf.as_str() {
        _ if secrecy.depth_of(path).is_some() => Privacy::Secret,
        _ if (leaf.is_null() || leaf.as_str().is_some()) && is_surely_named_as_secret(&path.steps()) => Privacy::Secret,
        Some(text) if !text.is_empty() && !secrecy.is_plain(path, text) => Privacy::Unknown,
        _ => Privacy::Plain,
    };
    values.leaves(&mut |path, leaf, _| {
        if (path.pointer() + "/").starts_with(&wanted) {
            worst = worst.max(of_leaf(path, leaf));
        }
    });
    worst
}
