//! The incident's Terraform. It gives the plan that the real one would make of its state and configuration.

use serde_json::{Value, json};

use super::cloud::{CURRENT_VERSION, EARLIER_VERSION, ROTATED_VALUE};
use tfmend::backend::RawPlan;
use tfmend::config::Config;
use tfmend::state::{Address, State};

const ROTATED: &str = "azurerm_key_vault_secret.db";

pub fn simulated(state: &State, config: Option<&Config>, is_recovered: bool) -> RawPlan {
    let values = |state: &State, index| serde_json::from_str::<Value>(state.raw_attributes(index)).unwrap_or_default();
    let held = |address: &Address| state.find(address).map(|index| values(state, index));
    let with_new_version =
        |values: &Value| values.to_string().replace(EARLIER_VERSION, CURRENT_VERSION).parse().unwrap_or_default();
    let is_repointed = ROTATED.parse().ok().and_then(|it| held(&it)).is_some_and(|it| it == with_new_version(&it));
    let (mut changes, mut drift, mut refreshed) = (Vec::new(), Vec::new(), Vec::new());
    // The first state has every instance that the configuration declares.
    let declared = State::parse(super::STATE.into()).ok();
    for (address, configured) in
        declared.iter().flat_map(|it| (0..it.instances.len()).map(|at| (it.address(at), values(it, at))))
    {
        let (recorded, id) = (held(&address).unwrap_or_default(), configured["id"].as_str().unwrap_or_default());
        let (mut before, mut after) = (recorded.clone(), recorded.clone());
        if recorded.is_null() || id.contains("kv-legacy") || (id.contains("kv-pay") && !is_recovered) {
            (before, after) = (Value::Null, configured);
        } else if address.to_string() == ROTATED {
            (before["version"], before["value"]) = (CURRENT_VERSION.into(), ROTATED_VALUE.into());
            after = before.clone();
            if !config.and_then(|it| it.block(&address)).is_some_and(|block| block.ignores("value")) {
                after["value"] = configured["value"].clone();
            }
        } else if is_repointed {
            after = with_new_version(&before);
        }
        if before != recorded {
            let action = if before.is_null() { "delete" } else { "update" };
            drift.push(
                json!({"address": address, "change": {"actions": [action], "before": recorded, "after": before}}),
            );
        }
        let action = if before.is_null() {
            "create"
        } else if before == after {
            "no-op"
        } else {
            "update"
        };
        changes.push(json!({"address": address, "change": {"actions": [action], "before": before, "after": after}}));
        refreshed
            .extend(before.is_object().then(|| json!({"address": address, "schema_version": 0, "values": before})));
    }
    let plan = json!({
        "format_version": "1.2",
        "planned_values": {},
        "resource_drift": drift,
        "resource_changes": changes,
        "prior_state": {"values": {"root_module": {"resources": refreshed}}},
    });
    RawPlan {
        json: Some(plan.to_string().into_bytes().into()),
        workspace: Some("default".into()),
        ..RawPlan::default()
    }
}
