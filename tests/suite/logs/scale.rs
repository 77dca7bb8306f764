//! Logs with an error for each of many instances.

use serde_json::json;

use super::shop::{error, expand};
use super::*;

const COUNT: usize = 2000;

fn read_many(state_block: &str, text: impl Fn(usize) -> String) -> Reading {
    let instance = |n| json!({"index_key": n, "attributes": {"id": format!("$KV/secrets/s{n}/$NEW")}});
    let instances: Vec<_> = (0..COUNT).map(instance).collect();
    let block =
        json!({"mode": "managed", "type": "azurerm_key_vault_secret", "name": state_block, "instances": instances});
    let state = json!({"version": 4, "lineage": "many", "serial": 1, "resources": [block]});
    let log: String = (0..COUNT).map(|n| error(&format!("azurerm_key_vault_secret.failed[{n}]"), &text(n))).collect();
    Reading::of(expand(&state.to_string()).into_bytes(), log.as_bytes(), &[])
}

#[test]
fn many_existing_objects_get_one_answer() {
    let reading = read_many("other", |n| format!("A resource with the ID \"$KV/secrets/new{n}/$NEW\" already exists"));
    let Conclusions { facts, missing, answers, .. } = &reading.found;
    assert_eq!((facts.len(), missing.len(), answers.len()), (COUNT, COUNT, 1));
    reading.says(&[&format!("The same is true of {} more.", COUNT - 10)]);
}

#[test]
fn many_refusals_get_one_answer() {
    let reading = read_many("failed", |n| format!("reading Secret \"s{n}\": StatusCode=403 ForbiddenByRbac"));
    assert_eq!((reading.found.failed.len(), reading.found.answers.len()), (COUNT, 1));
}
