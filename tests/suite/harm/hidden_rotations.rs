//! A safe apply after which nothing shows that a secret was rotated.

use serde_json::json;

use super::{judged, outlook_of, words};
use crate::support::*;

fn fed(version: &str) -> Item {
    kv_secret(version).set("data_json", spell(r#"{"password":"$PASSWORD"}"#)).with("dependencies", [GENERATOR])
}

#[test]
#[rustfmt::skip]
fn an_apply_that_records_only_the_new_version_hides_the_adoption() {
    let rotated = |items: Vec<Item>| scene(items).cloud("kv/data/db", versions("1 2"));
    let generated = || rotated(vec![kv_mount(), generator(), fed("1")]);
    judged(&[
        ("the refresh takes the version", generated().planned(plan().finds(fed("2"))), "safe, notes HidesAdoption"),
        ("the refresh leaves the version", generated().planned(plan()), "safe"),
        ("no generator", rotated(vec![kv_mount(), kv_secret("1")]).planned(plan().finds(kv_secret("2"))), "safe"),
    ]);
    let said = words(&outlook_of(&generated().planned(plan().finds(fed("2")))));
    assert!(said.contains("tfmend fix --live --adopt random_password.db --write"), "{said}");
}

#[test]
#[rustfmt::skip]
fn a_purged_secret_comes_back_with_the_value_from_before_its_rotation() {
    let again = || plan().drops(KV_SECRET).creates(KV_SECRET, json!({"mount": "kv", "name": "db", "data_json": "$PASSWORD"}));
    let purged = |version, configuration| scene([kv_mount(), kv_secret(version)]).config(configuration).cloud("kv/data/db", gone()).planned(again());
    judged(&[
        ("rotated", purged("2", ignoring(KV_SECRET, "data_json")), "safe, notes CreatedWithConfiguredValue"),
        ("never rotated", purged("1", ignoring(KV_SECRET, "data_json")), "safe"),
        ("the configuration sets the value", purged("2", block(KV_SECRET, "data_json = var.db")), "safe"),
    ]);
}
