//! A plan for a generated state, as `show -json` prints it: each instance's values are there four times.

use serde_json::{Value, json};

pub struct LargePlan {
    pub text: String,
    /// To instances of a store.
    pub changes: usize,
    pub harms: usize,
}

/// Every Azure secret gets a new value, and every vault, AWS secret and key a tag. Each signing key is deleted.
pub fn of(state: &Value) -> LargePlan {
    let (mut prior, mut planned, mut listed) = (Vec::new(), Vec::new(), Vec::new());
    let (mut changes, mut harms) = (0, 0);
    for resource in state["resources"].as_array().unwrap() {
        let [module, type_name, name] = ["module", "type", "name"].map(|field| resource[field].as_str().unwrap());
        for instance in resource["instances"].as_array().unwrap() {
            let key = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
            let (address, before) = (format!("{module}.{type_name}.{name}{key}"), &instance["attributes"]);
            let (action, after) = change(type_name, before);
            changes += usize::from(action != "no-op");
            harms += usize::from(action == "delete");
            let schema_version = &instance["schema_version"];
            prior.push(json!({"address": address, "schema_version": schema_version, "values": before}));
            planned.push(json!({"address": address, "schema_version": schema_version, "values": after}));
            let change = json!({"actions": [action], "before": before, "after": after, "after_unknown": {}});
            listed.push(json!({"address": address, "mode": "managed", "type": type_name, "change": change}));
        }
    }
    let mut plan = json!({"format_version": "1.2", "complete": true, "errored": false});
    plan["planned_values"]["root_module"]["resources"] = planned.into();
    plan["resource_changes"] = listed.into();
    plan["prior_state"]["values"]["root_module"]["resources"] = prior.into();
    LargePlan { text: plan.to_string(), changes, harms }
}

fn change(type_name: &str, before: &Value) -> (&'static str, Value) {
    let mut after = before.clone();
    match type_name {
        "azurerm_key_vault_secret" if before["name"] == "signing-key" => return ("delete", Value::Null),
        "azurerm_key_vault_secret" => after["value"] = "s3cr3t-new".into(),
        "azurerm_key_vault" | "aws_secretsmanager_secret" | "aws_kms_key" => after["tags"]["audited"] = "yes".into(),
        _ => return ("no-op", after),
    }
    ("update", after)
}
