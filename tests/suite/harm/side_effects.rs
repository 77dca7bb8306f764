//! What an apply does beside the value that it writes.

use serde_json::{Value, json};

use super::judged;
use crate::support::*;

fn updating(held: Item, arguments: Value) -> Scene {
    scene([held.clone()]).planned(plan().updates(held.address(), arguments))
}

#[test]
#[rustfmt::skip]
fn what_stops_a_secret_or_a_key_from_being_used_is_said() {
    let denial = |action: &str| json!({"Statement": {"Effect": "Deny", "Principal": {"AWS": "*"}, "Action": action}}).to_string();
    let dated = |argument: &str, date: &str| updating(in_vault("key", "cmk", "$V1"), json!({argument: date})).cloud("$KV/keys/cmk", versions("$V1"));
    let engine = item("vault_kv_secret_backend_v2.kv", json!({"id": "kv/config", "delete_version_after": 0}));
    judged(&[
        ("nobody may read it", updating(aws_secret(), json!({"policy": denial("secretsmanager:Get*")})), "harmful, secret.db lock-out LockOut"),
        ("nobody may delete it", updating(aws_secret(), json!({"policy": denial("secretsmanager:DeleteSecret")})), "safe"),
        ("a key has expired", dated("expiration_date", "2001-01-01T00:00:00Z"), "harmful, key.cmk lock-out LockOut"),
        ("a key expires later", dated("expiration_date", "2999-01-01T00:00:00Z"), "safe"),
        ("a key is not valid yet", dated("not_before_date", "2999-01-01T00:00:00Z"), "harmful, key.cmk lock-out LockOut"),
        ("a Google secret expires", updating(google_secret(), json!({"ttl": "60s"})), "safe, notes OfStore"),
        ("Vault's versions expire", updating(engine, json!({"delete_version_after": 60})), "safe, notes OfStore"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_password_that_vault_never_shows_is_not_sent_again_in_silence() {
    let user = |password: &str, policy: &str| json!({"password": password, "token_policies": [policy]}).to_string();
    let held = || item("vault_generic_endpoint.bob", json!({"id": "auth/userpass/users/bob", "path": "auth/userpass/users/bob", "data_json": user("$PASSWORD", "a")}));
    judged(&[
        ("another policy", updating(held(), json!({"data_json": user("$PASSWORD", "b")})), "safe, assumes OfStore"),
        ("another password", updating(held(), json!({"data_json": user("$NEWER", "a")})), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_value_that_moves_to_a_neighbour_and_a_second_writer_are_noted() {
    const OTHER: &str = "azurerm_key_vault_secret.api";
    let pair = |first: &str| {
        let items = [secret("$V1"), in_vault("secret", "api", "$V2").set("value", "$ROTATED")];
        let plan = plan().updates(SECRET, json!({"value": first})).updates(OTHER, json!({"value": "$NEWER"}));
        scene(items.clone()).planned(plan).storing("$DB", "$V1=$PASSWORD").storing("$KV/secrets/api", "$V2=$ROTATED").began_with(items)
    };
    let writing = |name: &str| json!({"mount": "kv", "name": name, "data_json": "$NEWER"});
    let both = |second: &str| {
        let plan = plan().creates(KV_SECRET, writing("db")).creates("vault_kv_secret_v2.twin", writing(second));
        scene([kv_mount()]).planned(plan).cloud("kv/data/db", gone())
    };
    judged(&[
        ("a shifted list", pair("$ROTATED"), "safe, notes TakesValueOf"),
        ("two new values", pair("a-third-value"), "safe"),
        ("two writers", both("db"), "safe, notes SharedWith, notes SharedWith"),
        ("two paths", both("api").cloud("kv/data/api", gone()), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_trigger_that_an_import_left_unset_is_no_rotation() {
    let imported = || [secret("$V1").after(GENERATOR), generator().set("keepers", Value::Null)];
    let replaced = |turn: &str| {
        let plan = plan().replaces(GENERATOR, json!({"keepers": {"n": turn}})).updates(SECRET, json!({"value": "? random_password.db.result"}));
        scene(imported()).planned(plan).storing("$DB", "$V1=$PASSWORD")
    };
    judged(&[
        ("it had the same trigger", replaced("1").backup([generator()]), "harmful, secret.db overwrite NewByAccident"),
        ("it had another", replaced("2").backup([generator()]), "safe, assumes NotImported"),
        ("no past", replaced("1"), "safe, assumes NotImported"),
    ]);
}

#[test]
fn a_variable_that_nothing_filled_in_is_a_placeholder() {
    let writing = |text: &str| {
        updating(secret("$V1"), json!({"value": text})).storing("$DB", "$V1=$PASSWORD").began_with([secret("$V1")])
    };
    let unfilled =
        ["$(db_pw)", "${db.pw}", "#{DbPw}#", "{{ pw }}", "__PW__", "***", "(sensitive value)", "CHANGE-ME-IN-CONSOLE"];
    judged(&unfilled.map(|text| (text, writing(text), "harmful, secret.db overwrite Placeholder")));
    judged(&["$(a!b#c1)", "**x7Kq2**", "__init9"].map(|text| (text, writing(text), "safe")));
}
