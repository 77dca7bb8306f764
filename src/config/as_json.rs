//! The root module's blocks with their arguments worked out, for the demo's plans.

use serde_json::{Map, Value};

use super::evaluate::Evaluator;
use super::scope::Scope;
use super::section::Section;
use super::{Block, Config, value};
use crate::state::{Address, Key, Mode};

impl Config {
    /// The root module's data sources and resources, in the order of the text and without keys.
    pub fn root_addresses(&self) -> Vec<Address> {
        let Some(root) = self.module(&[]) else { return Vec::new() };
        let mut blocks = Vec::new();
        for mode in [Mode::Data, Mode::Managed] {
            for (type_name, name, section) in root.blocks(mode) {
                let (type_name, name) = (type_name.into(), name.into());
                blocks
                    .push((section.span.start, Address { module: Vec::new(), mode, type_name, name, key: Key::None }));
            }
        }
        blocks.sort_by_key(|(start, _)| *start);
        blocks.into_iter().map(|(_, address)| address).collect()
    }

    pub fn output_names(&self) -> impl Iterator<Item = &String> {
        self.module(&[]).into_iter().flat_map(|root| root.outputs.keys())
    }
}

impl Block<'_> {
    /// Its arguments as a state spells them, with null for what is unknown. They may be secrets.
    ///
    /// `resolve` gives the attributes of other instances.
    pub fn as_json(&self, resolve: &dyn Fn(&Address, &str) -> Option<Value>) -> Map<String, Value> {
        let resolve = |address: &Address, attribute: &str| hcl::to_value(resolve(address, attribute)?).ok();
        arguments(&mut Evaluator::resolving(self.scope.config, &resolve), &self.scope, self.section)
    }
}

fn arguments<'a>(evaluator: &mut Evaluator<'a>, scope: &Scope<'a>, section: &'a Section) -> Map<String, Value> {
    let mut all = Map::new();
    for (name, argument) in &section.arguments {
        all.insert(name.clone(), json_of(&evaluator.value(&(scope.clone(), argument))));
    }
    for nested in section.blocks.iter().filter(|nested| nested.kind != "lifecycle") {
        if let Value::Array(blocks) = all.entry(&nested.kind).or_insert(Value::Array(Vec::new())) {
            blocks.push(arguments(evaluator, scope, nested).into());
        }
    }
    all
}

fn json_of(evaluated: &hcl::Value) -> Value {
    if let Some(items) = value::items(evaluated) {
        return items.iter().map(json_of).collect();
    }
    if let Some(entries) = evaluated.as_object() {
        return entries.iter().map(|(key, entry)| (key.clone(), json_of(entry))).collect();
    }
    if value::is_unknown(evaluated) {
        return Value::Null;
    }
    serde_json::to_value(evaluated).unwrap_or_default()
}
