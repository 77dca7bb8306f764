//! A plan as `show -json` prints it, for the stand-in to give.

use serde_json::{Value, json};

use crate::support::{parsed, spell};

#[derive(Clone)]
pub struct Shown {
    changes: Vec<Value>,
}

impl Shown {
    /// The plan that finds each instance of this state, and changes nothing.
    pub fn of(state_text: &str) -> Self {
        let (state, document) = (parsed(state_text), state_text.parse::<Value>().unwrap());
        let resources = document["resources"].as_array().unwrap();
        let instances = resources.iter().flat_map(|resource| resource["instances"].as_array().unwrap());
        let unchanged = |(index, instance): (usize, &Value)| {
            let values = &instance["attributes"];
            json!({
                "address": state.address(index),
                "schema_version": instance["schema_version"],
                "change": {"actions": ["no-op"], "before": values, "after": values},
            })
        };
        Self { changes: instances.enumerate().map(unchanged).collect() }
    }

    pub fn creating(mut self, address: &str, values: Value) -> Self {
        self.changes.push(json!({"address": address, "change": {"actions": ["create"], "after": values}}));
        self
    }

    pub fn importing(self, address: &str) -> Self {
        self.with(address, |it| it["change"]["importing"] = json!({}))
    }

    pub fn updating(self, address: &str, argument: &str, value: &str) -> Self {
        self.with(address, |it| {
            it["change"]["actions"] = json!(["update"]);
            it["change"]["after"][argument] = value.into();
        })
    }

    pub fn replacing(self, address: &str, argument: &str, value: &str) -> Self {
        self.updating(address, argument, value).with(address, |it| {
            it["change"]["actions"] = json!(["delete", "create"]);
            it["change"]["replace_paths"] = json!([[argument]]);
        })
    }

    pub fn deleting(self, address: &str) -> Self {
        self.with(address, |it| {
            it["action_reason"] = "delete_because_no_resource_config".into();
            (it["change"]["actions"], it["change"]["after"]) = (json!(["delete"]), Value::Null);
        })
    }

    fn with(mut self, address: &str, edit: impl FnOnce(&mut Value)) -> Self {
        edit(self.changes.iter_mut().find(|change| change["address"] == address).unwrap());
        self
    }

    pub fn text(&self) -> String {
        let refreshed = self.changes.iter().filter(|it| it["change"]["before"].is_object()).map(|it| {
            json!({"address": it["address"], "schema_version": it["schema_version"].as_u64().unwrap_or(0), "values": it["change"]["before"]})
        });
        let plan = json!({
            "format_version": "1.2",
            "planned_values": {},
            "variables": {"password": {"value": "$PASSWORD"}},
            "resource_changes": self.changes,
            "prior_state": {"values": {"root_module": {"resources": Vec::from_iter(refreshed)}}},
        });
        spell(&plan.to_string())
    }
}
