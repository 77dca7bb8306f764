use serde_json::json;

use super::judged;
use crate::support::*;

const KEY: &str = "azurerm_key_vault_key.cmk";

fn deleting(item: Item) -> Scene {
    scene([item.clone()]).planned(plan().deletes(item.address()))
}

fn expiring_key() -> Scene {
    let key = || in_vault("key", "cmk", "$V1");
    let found = key().set("expiration_date", "2030-01-01T00:00:00Z");
    scene([key()]).planned(plan().finds(found).replaces(KEY, json!({"expiration_date": null})))
}

#[test]
#[rustfmt::skip]
fn a_delete_destroys_in_every_store() {
    judged(&[
        ("a vault", deleting(vault()), "harmful, vault.main destroy NotDeclared"),
        ("an Azure secret", deleting(secret("$V1")), "harmful, secret.db destroy NotDeclared"),
        ("a certificate", deleting(in_vault("certificate", "web", "$V1")), "harmful, certificate.web destroy NotDeclared"),
        ("an id that tfmend cannot read", deleting(item(SECRET, json!({"id": "odd"}))), "harmful, secret.db destroy NotDeclared"),
        ("an AWS secret", deleting(aws_secret()), "harmful, secret.db destroy NotDeclared"),
        ("a parameter", deleting(ssm_parameter(1)), "harmful, parameter.token destroy NotDeclared"),
        ("an AWS key", deleting(aws_key()), "harmful, key.data destroy NotDeclared"),
        ("a Google secret with one version left", deleting(google_secret()).cloud("$GSM", versions("1:destroyed 2")), "harmful, secret.db destroy NotDeclared"),
        ("a disabled version", deleting(google_version("1")).cloud("$GSM", versions("1:disabled")), "harmful, version.db destroy NotDeclared"),
        ("a Google key", deleting(google_key()), "harmful, key.data destroy NotDeclared"),
        ("a mount", deleting(kv_mount()), "harmful, mount.kv destroy NotDeclared"),
        ("a Vault secret", deleting(kv_secret("1")), "harmful, v2.db destroy NotDeclared"),
        ("the refresh found it, though the cloud did not", deleting(secret("$V1")).cloud("$DB", gone()), "harmful, secret.db destroy NotDeclared"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_replacement_says_what_forces_it() {
    let key = |plan| scene([in_vault("key", "cmk", "$V1").set("key_size", 2048)]).planned(plan);
    let renamed = plan().deletes(KV_SECRET).creates("vault_kv_secret_v2.new", json!({"mount": "kv", "name": "db"}));
    judged(&[
        ("the store", expiring_key(), "harmful, key.cmk destroy ChangedInStore"),
        ("the configuration", key(plan().replaces(KEY, json!({"key_size": 4096}))), "harmful, key.cmk destroy ChangedInConfiguration"),
        ("another vault", key(plan().replaces(KEY, json!({"key_vault_id": "$MOVED"}))), "harmful, key.cmk destroy OtherParent"),
        ("a taint", key(plan().replaces_because(KEY, "replace_because_tainted")), "harmful, key.cmk destroy Tainted"),
        ("-replace", key(plan().replaces_because(KEY, "replace_by_request")), "harmful, key.cmk destroy Requested"),
        ("a deposed object", scene([aws_key().with("deposed", "0a1b2c3d")]).planned(plan()), "harmful, key.data destroy Deposed"),
        ("a version's secret", scene([google_version("1")]).planned(plan().replaces(GOOGLE_VERSION, json!({"secret": "?"}))), "harmful, version.db destroy OtherParent"),
        ("a new address without a moved block", scene([kv_secret("1")]).planned(renamed).cloud("kv/data/db", versions("1")), "harmful, v2.db destroy NotDeclared"),
        ("a new name that is taken", scene([kv_secret("1")]).planned(plan().replaces(KV_SECRET, json!({"name": "api"}))).cloud("kv/data/api", versions("1")), "harmful, v2.db destroy ChangedInConfiguration, v2.db overwrite CreateOverLive"),
    ]);
}

#[test]
fn the_words_name_the_attribute_and_the_cure() {
    let harm = expiring_key().config(block(KEY, "")).diagnosed(|_, diagnosis| diagnosis.outlook.harms[0].clone());
    assert_eq!(
        harm.says(),
        "The apply would destroy the key kv-shop/cmk. Azure has another `expiration_date` than the configuration, \
         and Terraform must replace the key to change that."
    );
    assert_eq!(
        harm.cure(true).unwrap(),
        "Add `expiration_date` to ignore_changes, or put the new value in the configuration."
    );
    assert!(format!("{:?}", harm.edits).contains("ignore_changes = [expiration_date]"));
}

#[test]
#[rustfmt::skip]
fn another_state_that_uses_what_is_removed_is_named() {
    let new_value = |used: &str| scene([google_version("1")]).planned(plan().replaces(GOOGLE_VERSION, json!({"secret_data": "$NEWER"}))).beside([app(used, "")]);
    judged(&[
        ("a secret", deleting(secret("$V1")).beside([app("$DB", "")]), "harmful, secret.db destroy NotDeclared, secret.db used by other:terraform_data.app"),
        ("a vault's contents, even if allowed", deleting(vault()).allow(VAULT).beside([app("$DB/$V1", "")]), "safe, vault.main allowed, vault.main used by other:terraform_data.app, notes UnmarkedAllowance"),
        ("the version that a new value destroys", new_value("$GSM/versions/1"), "harmful, version.db destroy VersionInUse, version.db used by other:terraform_data.app"),
        ("the latest version", new_value("$GSM/versions/latest").storing("$GSM", "1=$PASSWORD").began_with([]), "safe, notes DestroysOldVersion"),
        ("a version that is abandoned", deleting(google_version("1").set("deletion_policy", "ABANDON")).beside([app("$GSM/versions/1", "")]), "safe"),
    ]);
}

#[test]
fn other_capitals_in_a_name_came_from_the_store() {
    let adopted = scene([secret("$V1").set("name", "DB")]).planned(plan().replaces(SECRET, json!({"name": "db"})));
    judged(&[("a refresh took them up", adopted, "harmful, secret.db destroy ChangedInStore")]);
}

#[test]
#[rustfmt::skip]
fn a_new_value_destroys_only_terraforms_own_version() {
    let write_only = |number| google_version(number).set("secret_data", "").set("secret_data_wo_version", 1);
    let new_value = || plan().replaces(GOOGLE_VERSION, json!({"secret_data_wo_version": 2}));
    let recreated = |version: Item| scene([version.clone()]).planned(new_value().finds(version.set("create_time", "2031-01-01T00:00:00Z"))).cloud("$GSM", versions("1"));
    let imported = scene([google_secret(), write_only("2")]).planned(new_value().refers(GOOGLE_VERSION, "secret", "google_secret_manager_secret.db.id"));
    judged(&[
        ("its own, behind a rotated one", scene([write_only("1")]).planned(new_value()).cloud("$GSM", versions("1 2")), "unknown, version.db OutsideWrite, notes DestroysOldVersion"),
        ("one that was imported", imported.cloud("$GSM", versions("1 2")), "harmful, version.db destroy ForeignVersion"),
        ("one of a re-created secret", recreated(write_only("1")), "harmful, version.db destroy ForeignVersion"),
        ("one that is kept", recreated(write_only("1").set("deletion_policy", "ABANDON")), "unknown, version.db OutsideWrite"),
    ]);
}
