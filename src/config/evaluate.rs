//! Gives references their values, and so decides which instances a block has.

use std::collections::HashMap;
use std::ptr;
use std::sync::{Arc, MutexGuard, PoisonError};

use hcl::Value;
use hcl_edit::expr::Expression;

use super::reference::Reference;
use super::scope::{Definition, Scope};
use super::section::Section;
use super::value::{UNKNOWN, entries, is_set, items, text, whole_number};
use super::{Config, Declared, Location, ignore, lower, types};
use crate::state::{Key, ModuleStep};

/// The longest chain of references that is followed.
const CHAIN_LIMIT: usize = 48;

/// Values by module instance, key and the argument's place in memory, so that a `for_each` is evaluated only once.
pub type Memory = HashMap<(Vec<ModuleStep>, Key, usize), Arc<Value>>;

pub struct Evaluator<'a> {
    memory: MutexGuard<'a, Memory>,
    chain: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { memory: config.memory.lock().unwrap_or_else(PoisonError::into_inner), chain: 0 }
    }

    pub fn declares(&mut self, scope: &Scope<'a>, section: &'a Section, key: &Key) -> Declared {
        let mut value = |argument| self.value(&(scope.outside(), argument));
        let answer = match (section.arguments.get("count"), section.arguments.get("for_each"), key) {
            (Some(count), _, Key::Number(index)) => whole_number(&value(count)).map(|count| (0..count).contains(index)),
            (None, Some(for_each), Key::Text(key)) => member(&value(for_each), key).map(|found| found.is_some()),
            // OpenTofu's switch for a single instance.
            (None, None, Key::None) => section.lifecycle("enabled").map_or(Some(true), |on| value(on).as_bool()),
            _ => Some(false),
        };
        answer.map_or(Declared::Unknown, |yes| if yes { Declared::Yes } else { Declared::No })
    }

    pub fn value(&mut self, (scope, argument): &Definition<'a>) -> Arc<Value> {
        let id = (scope.path.clone(), scope.key.clone(), ptr::from_ref(*argument).addr());
        if let Some(known) = self.memory.get(&id) {
            return known.clone();
        }
        // What a cycle of references will find.
        self.memory.insert(id.clone(), Arc::new(UNKNOWN.into()));
        let value = Arc::new(self.expression(scope, &argument.expression));
        self.memory.insert(id, value.clone());
        value
    }

    /// Where a value is typed, at the end of any plain references.
    pub fn origin(&mut self, mut definition: Definition<'a>) -> Location {
        for _ in 0..CHAIN_LIMIT {
            let reference = Reference::plain(&definition.1.expression);
            let Some(next) = reference.and_then(|reference| self.definition(&definition.0, &reference)) else { break };
            definition = next;
        }
        definition.1.location()
    }

    fn expression(&mut self, scope: &Scope<'a>, expression: &Expression) -> Value {
        self.chain += 1;
        let follow = self.chain < CHAIN_LIMIT;
        let value = lower::evaluate(expression, |reference| follow.then(|| self.reference(scope, reference))?);
        self.chain -= 1;
        value
    }

    fn reference(&mut self, scope: &Scope<'a>, reference: &Reference) -> Option<Value> {
        match (reference, &scope.key) {
            (Reference::Workspace, _) => Some(scope.config.workspace.as_str().into()),
            (Reference::Key, Key::Number(index)) => Some((*index).into()),
            (Reference::Key, Key::Text(key)) => Some((**key).into()),
            (Reference::EachValue, Key::Text(key)) => member(&self.value(&scope.for_each()?), key)?.cloned(),
            (Reference::Variable(_), _) if scope.path.is_empty() && scope.config.tfvars.broken => None,
            _ => {
                let definition = self.definition(scope, reference)?;
                let value = self.value(&definition);
                let Reference::Variable(name) = reference else { return Some(Value::clone(&value)) };
                if scope.alternatives(name).iter().any(|other| self.value(other) != value) {
                    return None;
                }
                let constraint = scope.module.variables.get(name)?.arguments.get("type");
                Some(constraint.map_or_else(|| Value::clone(&value), |kind| types::convert(&value, &kind.expression)))
            }
        }
    }

    fn definition(&mut self, scope: &Scope<'a>, reference: &Reference) -> Option<Definition<'a>> {
        match reference {
            Reference::Local(name) => scope.local(name),
            Reference::Variable(name) => {
                let given = scope.variable(name)?;
                let nullable = scope.module.variables.get(name)?.arguments.get("nullable");
                let refuses_null = nullable.is_some_and(|nullable| nullable.expression.as_bool() == Some(false));
                if refuses_null && self.value(&given).is_null() { scope.default(name) } else { Some(given) }
            }
            Reference::Argument { mode, type_name, name, key, argument } => {
                let section = scope.module.resource(*mode, type_name, name)?;
                let key = self.key(scope, section, key.as_deref())?;
                let definition = (scope.inside(section, key.clone()), section.arguments.get(argument)?);
                // The provider or the state has the last word on a null or ignored argument.
                let holds = !ignore::ignores(section, argument) && !self.value(&definition).is_null();
                (holds && self.declares(scope, section, &key) != Declared::No).then_some(definition)
            }
            Reference::Output { call, key, name } => {
                let section = scope.module.calls.get(call)?;
                let key = self.key(scope, section, key.as_deref())?;
                (self.declares(scope, section, &key) != Declared::No).then(|| scope.output(call, key, name))?
            }
            Reference::Key | Reference::EachValue | Reference::Workspace => None,
        }
    }

    fn key(&mut self, scope: &Scope<'a>, section: &Section, index: Option<&Expression>) -> Option<Key> {
        Some(match index.map(|index| self.expression(scope, index)) {
            None => Key::None,
            Some(index) if section.arguments.contains_key("count") => Key::Number(whole_number(&index)?),
            Some(key) => Key::Text(text(&key)?.into()),
        })
    }
}

/// What a `for_each` has under a key; the outer `None` is "unknown".
fn member<'v>(collection: &'v Value, key: &str) -> Option<Option<&'v Value>> {
    // In `on ? toset(x) : []`, Terraform makes a set of the empty list.
    if is_set(collection) || collection.as_array().is_some_and(Vec::is_empty) {
        let members = items(collection)?;
        return Some(members.binary_search_by_key(&Some(key), Value::as_str).ok().map(|at| &members[at]));
    }
    match collection.as_object()?.get(key) {
        None => entries(collection).map(|_| None),
        found => Some(found),
    }
}
