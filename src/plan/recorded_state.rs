//! The state that a plan was made from, for a job that has only the plan's JSON.
//!
//! The plan's `prior_state` is refreshed already, so it would hide every rotation. Its drift has the values from before.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Plan, Values};
use crate::state::address::module_path;
use crate::state::{Address, Key, Mode, Node};

#[derive(Serialize)]
struct RebuiltState<'a> {
    version: u8,
    serial: u8,
    lineage: &'a str,
    outputs: &'a Values,
    resources: Vec<RebuiltResource<'a>>,
}

#[derive(Serialize)]
struct RebuiltResource<'a> {
    module: String,
    mode: &'a str,
    #[serde(rename = "type")]
    type_name: &'a str,
    name: &'a str,
    provider: String,
    instances: [RebuiltInstance<'a>; 1],
}

#[derive(Serialize)]
struct RebuiltInstance<'a> {
    index_key: Value,
    schema_version: u64,
    attributes: &'a Values,
    sensitive_attributes: Vec<Vec<Value>>,
    dependencies: &'a [String],
}

impl Plan {
    /// In the state's format, with no lineage, so that it can never be written.
    pub fn recorded_state(&self) -> Vec<u8> {
        let mut resources = BTreeMap::new();
        for address in self.refreshed.keys().chain(self.drift.keys()) {
            let change = self.change(address);
            if !change.is_some_and(|change| change.is_import) {
                let recorded = change.map_or(address, |change| change.recorded_address());
                resources.extend(self.rebuilt(address, recorded).map(|resource| (recorded, resource)));
            }
        }
        let resources = resources.into_values().collect();
        let state = RebuiltState { version: 4, serial: 0, lineage: "", outputs: &self.outputs, resources };
        serde_json::to_vec(&state).unwrap_or_default()
    }

    fn rebuilt<'a>(&'a self, address: &Address, recorded: &'a Address) -> Option<RebuiltResource<'a>> {
        let refreshed = self.refreshed.get(address);
        let (attributes, marks) = match self.drift.get(address) {
            Some(drift) => (&drift.before, &drift.before_sensitive),
            None => (&refreshed?.values, &refreshed?.sensitive),
        };
        let instance = RebuiltInstance {
            index_key: match &recorded.key {
                Key::None => Value::Null,
                Key::Number(number) => json!(number),
                Key::Text(text) => json!(text),
            },
            schema_version: refreshed.map_or(0, |instance| instance.schema_version),
            attributes,
            sensitive_attributes: marked_paths(&marks.node()),
            dependencies: refreshed.map_or(&[], |instance| &instance.dependencies),
        };
        Some(RebuiltResource {
            module: module_path(&recorded.module),
            mode: if recorded.mode == Mode::Data { "data" } else { "managed" },
            type_name: &recorded.type_name,
            name: &recorded.name,
            provider: self.providers.address_of(address),
            instances: [instance],
        })
    }
}

fn marked_paths(marks: &Node) -> Vec<Vec<Value>> {
    let mut paths = Vec::new();
    marks.leaves(&mut |path, mark, _| {
        if mark.as_plain() == Some("true") {
            paths.push(path.steps().into_iter().map(|step| json!({"value": step})).collect());
        }
    });
    paths
}
