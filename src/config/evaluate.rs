//! Gives references their values, and so decides which instances a block has.

use std::collections::HashMap;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::{mem, ptr};

use hcl::Value;
use hcl_edit::expr::Expression;

use super::reference::NamedValue;
use super::scope::{Definition, Scope};
use super::section::{Argument, Section};
use super::value::{UNKNOWN, as_instance, entries, is_set, items, keyed, of_instance, text, whole_number};
use super::{Config, Declared, Location, ignore, lower, types};
use crate::state::{Address, Key, Mode, ModuleStep};

/// The longest chain of references that is followed.
const CHAIN_LIMIT: usize = 48;
/// The greatest `count` that is expanded.
const COUNT_LIMIT: i64 = 100_000;

/// Values by module instance, key and the argument's place in memory, so that a `for_each` is evaluated only once.
pub type Memory = HashMap<(Vec<ModuleStep>, Key, usize), Remembered>;

#[derive(Clone)]
pub struct Remembered {
    value: Arc<Value>,
    /// Whether it depends on an attribute of a resource, for which a caller may know better.
    reads_resources: bool,
}

/// Gives an instance's attribute, where the caller knows it.
type Resolve<'a> = &'a dyn Fn(&Address, &str) -> Option<Value>;

pub struct Evaluator<'a> {
    config: &'a Config,
    resolve: Option<Resolve<'a>>,
    /// What others must not see: values that are under way, and those that came from `resolve`.
    private: Memory,
    reads_resources: bool,
    chain: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, resolve: None, private: Memory::new(), reads_resources: false, chain: 0 }
    }

    pub fn resolving(config: &'a Config, resolve: Resolve<'a>) -> Self {
        Self { resolve: Some(resolve), ..Self::new(config) }
    }

    /// The keys of a block's instances, if all are known.
    pub fn keys(&mut self, scope: &Scope<'a>, section: &'a Section) -> Option<Vec<Key>> {
        let mut value = |argument| self.value(&(scope.outside(), argument));
        match (section.arguments.get("count"), section.arguments.get("for_each")) {
            (Some(count), _) => {
                let count = whole_number(&value(count)).filter(|count| (0..=COUNT_LIMIT).contains(count))?;
                Some((0..count).map(Key::Number).collect())
            }
            (None, Some(for_each)) => match &*value(for_each) {
                Value::Array(list) if list.is_empty() => Some(Vec::new()),
                collection => Some(keyed(collection)?.into_keys().map(|key| Key::Text(key.into())).collect()),
            },
            (None, None) => match self.declares(scope, section, &Key::None) {
                Declared::Yes => Some(vec![Key::None]),
                Declared::No => Some(Vec::new()),
                Declared::Unknown => None,
            },
        }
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
        self.once(scope, ptr::from_ref(*argument).addr(), |this| this.expression(scope, &argument.expression))
    }

    fn once(&mut self, scope: &Scope, place: usize, compute: impl FnOnce(&mut Self) -> Value) -> Arc<Value> {
        let id = (scope.path.clone(), scope.key.clone(), place);
        let is_usable = |known: &Remembered| self.resolve.is_none() || !known.reads_resources;
        let known = self.private.get(&id).cloned().or_else(|| self.shared().get(&id).cloned().filter(is_usable));
        if let Some(known) = known {
            self.reads_resources |= known.reads_resources;
            return known.value;
        }
        // What a cycle of references will find.
        self.private.insert(id.clone(), Remembered { value: Arc::new(UNKNOWN.into()), reads_resources: false });
        let outer = mem::take(&mut self.reads_resources);
        let value = Arc::new(compute(self));
        let computed = Remembered { value: value.clone(), reads_resources: self.reads_resources };
        self.reads_resources |= outer;
        if self.resolve.is_some() && computed.reads_resources {
            self.private.insert(id, computed);
        } else {
            self.private.remove(&id);
            self.shared().insert(id, computed);
        }
        value
    }

    /// Never held for long, as `resolve` may ask the configuration too.
    fn shared(&self) -> MutexGuard<'a, Memory> {
        self.config.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a value is typed, at the end of any plain references.
    pub fn origin(&mut self, definition: Definition<'a>) -> Location {
        self.typed_at(definition).value_location()
    }

    pub fn typed_at(&mut self, definition: Definition<'a>) -> &'a Argument {
        self.at_end_of_references(definition).1
    }

    /// The value, or what it is encoded from if it is the result of `jsonencode`.
    pub fn before_encoding(&mut self, definition: Definition<'a>) -> Value {
        let (scope, argument) = self.at_end_of_references(definition);
        let encoding = argument.expression.as_func_call().filter(|call| call.name.name.as_str() == "jsonencode");
        self.expression(&scope, encoding.and_then(|call| call.args.get(0)).unwrap_or(&argument.expression))
    }

    fn at_end_of_references(&mut self, mut definition: Definition<'a>) -> Definition<'a> {
        for _ in 0..CHAIN_LIMIT {
            let reference = NamedValue::plain(&definition.1.expression);
            let Some(next) = reference.and_then(|reference| self.definition(&definition.0, &reference)) else { break };
            definition = next;
        }
        definition
    }

    pub fn expression(&mut self, scope: &Scope<'a>, expression: &Expression) -> Value {
        self.chain += 1;
        let follow = self.chain < CHAIN_LIMIT;
        let value = lower::evaluate(expression, |reference, member| {
            let whole = follow.then(|| self.reference(scope, reference))??;
            Some(member.and_then(|member| self.only(scope, &whole, member)).unwrap_or_else(|| Value::clone(&whole)))
        });
        self.chain -= 1;
        value
    }

    /// A map or an instance with just this member. Copying all of `local.all[each.key]` for each key is quadratic.
    fn only(&mut self, scope: &Scope<'a>, whole: &Value, member: &Expression) -> Option<Value> {
        // It is evaluated again in its place, so it must hold no index of its own.
        let has_index = |it: &NamedValue| matches!(it, NamedValue::Argument { .. } | NamedValue::Output { .. });
        let is_simple = member.is_str() || NamedValue::plain(member).is_some_and(|it| !has_index(&it));
        let name = text(&is_simple.then(|| self.expression(scope, member))?)?;
        let value = match as_instance(whole) {
            Some(address) => Value::clone(&*self.attribute(&address, &name)?),
            None => whole.as_object()?.get(&name)?.clone(),
        };
        Some([(name, value)].into_iter().collect())
    }

    fn reference(&mut self, scope: &Scope<'a>, reference: &NamedValue) -> Option<Arc<Value>> {
        Some(match (reference, &scope.key) {
            (NamedValue::Workspace, _) => Arc::new(scope.config.workspace.as_str().into()),
            (NamedValue::Key, Key::Number(index)) => Arc::new((*index).into()),
            (NamedValue::Key, Key::Text(key)) => Arc::new((**key).into()),
            (NamedValue::EachValue, Key::Text(key)) => Arc::new(member(&self.value(&scope.for_each()?), key)??.clone()),
            (NamedValue::Variable(name), _) => {
                let place = ptr::from_ref(scope.module.variables.get(name)?).addr();
                self.once(&scope.outside(), place, |this| this.variable(scope, name).unwrap_or_else(|| UNKNOWN.into()))
            }
            (NamedValue::Resource { mode, type_name, name }, _) => {
                let section = scope.module.resource(*mode, type_name, name)?;
                let resource = address(scope, *mode, type_name, name, Key::None);
                self.once(&scope.outside(), ptr::from_ref(section).addr(), |this| {
                    this.instances(scope, section, &resource).unwrap_or_else(|| UNKNOWN.into())
                })
            }
            (NamedValue::Argument { mode, type_name, name, key, argument }, _) => {
                let key = self.key(scope, scope.module.resource(*mode, type_name, name)?, key.as_deref())?;
                self.attribute(&address(scope, *mode, type_name, name, key), argument)?
            }
            _ => {
                let definition = self.definition(scope, reference)?;
                self.value(&definition)
            }
        })
    }

    fn variable(&mut self, scope: &Scope<'a>, name: &str) -> Option<Value> {
        let definition = self.definition(scope, &NamedValue::Variable(name.into()))?;
        let value = self.value(&definition);
        if scope.alternatives(name).iter().any(|other| self.value(other) != value) {
            return None;
        }
        let constraint = scope.module.variables.get(name)?.arguments.get("type");
        Some(constraint.map_or_else(|| Value::clone(&value), |kind| types::convert(&value, &kind.expression)))
    }

    /// A resource as a value: one instance, or a list or a map of them.
    fn instances(&mut self, scope: &Scope<'a>, section: &'a Section, resource: &Address) -> Option<Value> {
        let keys = self.keys(scope, section)?.into_iter();
        let instance = |key| of_instance(&Address { key, ..resource.clone() });
        if section.arguments.contains_key("count") {
            Some(keys.map(instance).collect())
        } else if section.arguments.contains_key("for_each") {
            keys.map(|key| if let Key::Text(name) = &key { Some((name.to_string(), instance(key))) } else { None })
                .collect()
        } else {
            keys.map(instance).next()
        }
    }

    fn attribute(&mut self, address: &Address, name: &str) -> Option<Arc<Value>> {
        self.reads_resources = true;
        if let Some(value) = self.resolve.and_then(|resolve| resolve(address, name)) {
            return Some(Arc::new(value));
        }
        let definition = self.configured(address, name)?;
        Some(self.value(&definition))
    }

    fn configured(&mut self, address: &Address, argument: &str) -> Option<Definition<'a>> {
        let scope = Scope::of(self.config, &address.module)?;
        let section = scope.module.resource(address.mode, &address.type_name, &address.name)?;
        let definition = (scope.inside(section, address.key.clone()), section.arguments.get(argument)?);
        // The provider or the state has the last word on a null or ignored argument.
        let holds = !ignore::ignores(section, argument) && !self.value(&definition).is_null();
        (holds && self.declares(&scope, section, &address.key) != Declared::No).then_some(definition)
    }

    fn definition(&mut self, scope: &Scope<'a>, reference: &NamedValue) -> Option<Definition<'a>> {
        match reference {
            NamedValue::Local(name) => scope.local(name),
            NamedValue::Variable(name) => {
                let given = scope.variable(name)?;
                let nullable = scope.module.variables.get(name)?.arguments.get("nullable");
                let refuses_null = nullable.is_some_and(|nullable| nullable.expression.as_bool() == Some(false));
                if refuses_null && self.value(&given).is_null() { scope.default(name) } else { Some(given) }
            }
            NamedValue::Argument { mode, type_name, name, key, argument } => {
                let key = self.key(scope, scope.module.resource(*mode, type_name, name)?, key.as_deref())?;
                self.configured(&address(scope, *mode, type_name, name, key), argument)
            }
            NamedValue::Output { call, key, name } => {
                let section = scope.module.calls.get(call)?;
                let key = self.key(scope, section, key.as_deref())?;
                (self.declares(scope, section, &key) != Declared::No).then(|| scope.output(call, key, name))?
            }
            NamedValue::Key | NamedValue::EachValue | NamedValue::Workspace | NamedValue::Resource { .. } => None,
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

fn address(scope: &Scope, mode: Mode, type_name: &str, name: &str, key: Key) -> Address {
    Address { module: scope.path.clone(), mode, type_name: type_name.into(), name: name.into(), key }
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
