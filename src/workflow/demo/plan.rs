//! The demo's Terraform. It refreshes a state against the simulated cloud, and holds it against the configuration.

use serde_json::{Map, Value, json};

use super::cloud::SimulatedAzure;
use super::evaluation::{Evaluation, output_values, recorded_outputs};
use super::provider::{self, FORCING_ARGUMENTS};
use super::vaults;
use crate::backend::{RawPlan, Source};
use crate::config::Config;
use crate::problem::{Problem, Result};
use crate::state::{Address, Mode, State};
use crate::workflow::Loaded;

pub fn of(stack: &Loaded, state: &State, azure: &SimulatedAzure) -> Result<RawPlan> {
    let Some(config) = stack.config.as_deref() else {
        return Err(Problem::new("the stack's configuration cannot be read", "start the demo again"));
    };
    let mut evaluation = Evaluation::new(config);
    let (mut changes, mut drift, mut prior) = (Vec::new(), Vec::new(), Vec::new());
    let mut addresses = config.root_addresses();
    addresses.extend(state.addresses().into_iter().filter(|it| it.mode == Mode::Managed && !is_declared(config, it)));
    for address in addresses {
        let mut arguments = evaluation.arguments(&address);
        if address.mode == Mode::Data {
            arguments["outputs"] = remote_outputs(&stack.source, &address, &arguments)?;
            prior.push(prior_instance(&address, &arguments));
            evaluation.attributes.insert(address, arguments);
            continue;
        }
        let recorded = state.find(&address).and_then(|index| serde_json::from_str(state.raw_attributes(index)).ok());
        let recorded: Value = recorded.unwrap_or_default();
        let before = azure.refreshed(&address.type_name, &recorded);
        if before != recorded {
            drift.push(difference(&address, &recorded, &before));
        }
        if !before.is_null() {
            prior.push(prior_instance(&address, &before));
        }
        let (change, after) = planned_change(config, &address, &before, arguments);
        changes.push(change);
        evaluation.attributes.insert(address, after);
    }
    let outputs = recorded_outputs(state);
    let plan = json!({
        "format_version": "1.2",
        "planned_values": {},
        "resource_drift": drift,
        "resource_changes": changes,
        "output_changes": output_changes(&outputs, evaluation.outputs()),
        "prior_state": {"values": {"outputs": outputs, "root_module": {"resources": prior}}},
    });
    let json = Some(plan.to_string().into_bytes().into());
    Ok(RawPlan { json, workspace: Some("default".into()), ..RawPlan::default() })
}

fn is_declared(config: &Config, address: &Address) -> bool {
    config.block(address).is_some()
}

/// A rehearsal reads the other stack's repair, which is not written yet.
fn remote_outputs(reader: &Source, address: &Address, arguments: &Value) -> Result<Value> {
    if let Some(repaired) = reader.unwritten_state_behind(&address.name) {
        return Ok(output_values(&repaired));
    }
    let Some((folder, path)) = reader.configuration_folder().zip(arguments["config"]["path"].as_str()) else {
        return Err(Problem::new(format!("the demo cannot read {address}"), "take it out of the configuration"));
    };
    Ok(output_values(&Source::open(&folder.join(path), &Default::default())?.read_state()?))
}

fn prior_instance(address: &Address, values: &Value) -> Value {
    json!({"address": address, "schema_version": 0, "values": values, "sensitive_values": sensitive(address, values)})
}

/// The change, and the attributes that later blocks see.
fn planned_change(config: &Config, address: &Address, before: &Value, arguments: Value) -> (Value, Value) {
    let Some(block) = config.block(address) else {
        let mut change = difference(address, before, &Value::Null);
        change["action_reason"] = "delete_because_no_resource_config".into();
        return (change, Value::Null);
    };
    let mut enforced = arguments.as_object().cloned().unwrap_or_default();
    enforced.retain(|name, _| !block.ignores(name));
    let is_changed = |name: &&str| enforced.get(*name).is_some_and(|value| *value != before[name]);
    let forcing = Vec::from_iter(FORCING_ARGUMENTS.into_iter().filter(is_changed).map(|name| [name]));
    if !before.is_null() && forcing.is_empty() {
        let after = provider::overlaid(before.clone(), enforced.into());
        return (difference(address, before, &after), after);
    }
    let after = provider::overlaid(arguments, json!({"id": null}));
    let mut change = difference(address, before, &after);
    if let Some(earlier) = before.as_object() {
        for computed in earlier.keys().filter(|name| after.get(name).is_none()) {
            change["change"]["after_unknown"][computed] = true.into();
        }
        change["change"]["actions"] = json!(["delete", "create"]);
        change["change"]["replace_paths"] = json!(forcing);
        change["action_reason"] = "replace_because_cannot_update".into();
    }
    (change, after)
}

fn difference(address: &Address, before: &Value, after: &Value) -> Value {
    let change = json!({
        "actions": [action(before, after)],
        "before": before,
        "after": after,
        "after_unknown": if after.is_null() { json!({}) } else { marks(after, &Value::is_null) },
        "before_sensitive": sensitive(address, before),
        "after_sensitive": sensitive(address, after),
    });
    json!({"address": address, "change": change})
}

fn action(before: &Value, after: &Value) -> &'static str {
    match (before, after) {
        _ if before == after => "no-op",
        (Value::Null, _) => "create",
        (_, Value::Null) => "delete",
        _ => "update",
    }
}

fn output_changes(recorded: &Map<String, Value>, planned: Map<String, Value>) -> Map<String, Value> {
    let mut changes = Map::new();
    for (name, output) in planned {
        let (before, after) = (recorded.get(&name).map_or(&Value::Null, |it| &it["value"]), &output["value"]);
        let is_sensitive = output["sensitive"] == true;
        let change = json!({
            "actions": [if after.is_null() { "update" } else { action(before, after) }],
            "before": before,
            "after": after,
            "after_unknown": after.is_null(),
            "before_sensitive": is_sensitive,
            "after_sensitive": is_sensitive,
        });
        changes.insert(name, change);
    }
    changes
}

/// Terraform marks what the schema hides, and whatever is made from that.
fn sensitive(address: &Address, attributes: &Value) -> Value {
    let mut marked = marks(attributes, &|value| value.as_str().is_some_and(vaults::holds_a_value));
    for name in provider::sensitive_names(&address.type_name, attributes) {
        marked[name] = true.into();
    }
    marked
}

/// The value's shape, with `true` for each marked leaf. An object leaves its other leaves out.
fn marks(value: &Value, is_marked: &dyn Fn(&Value) -> bool) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| marks(item, is_marked)).collect(),
        Value::Object(entries) => {
            let entries = entries.iter().map(|(name, entry)| (name.clone(), marks(entry, is_marked)));
            entries.filter(|(_, mark)| *mark != false).collect()
        }
        leaf => is_marked(leaf).into(),
    }
}
