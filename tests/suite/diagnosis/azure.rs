use serde_json::json;
use tfmend::evidence::Status;

use crate::support::*;

fn policy() -> Item {
    item("azurerm_key_vault_access_policy.ci", json!({"id": "$ARM/objectId/$UUID", "key_vault_id": "$ARM"}))
}

fn role() -> Item {
    let id = "$ARM/providers/Microsoft.Authorization/roleAssignments/$UUID";
    item("azurerm_role_assignment.ci", json!({"id": id, "scope": "$ARM"}))
}

#[test]
#[rustfmt::skip]
fn a_secret_is_held_against_its_versions() {
    let at = |version, list| scene([secret(version), app(&format!("$DB/{version}"), SECRET)]).cloud("$DB", versions(list));
    let rotated = "secret.db outdated repoint, data.app outdated apply";
    check(&[
        ("current", at("$V2", "$V1 $V2"), ""),
        ("rotated", at("$V1", "$V1 $V2"), rotated),
        ("rotated, value ignored", at("$V1", "$V1 $V2").config(ignoring(SECRET, "value")), rotated),
        ("rotated, value write-only", at("$V1", "$V1 $V2").config(enforcing(SECRET, "value_wo")), rotated),
        ("rotated, value enforced", at("$V1", "$V1 $V2").config(enforcing(SECRET, "value")), "secret.db outdated edit-config, data.app outdated apply"),
        ("rotated and refreshed", scene([refreshed(), app("$DB/$V1", SECRET)]), rotated),
        ("the old one was switched off", at("$V1", "$V1:disabled $V2"), rotated),
        ("the newest is disabled", at("$V1", "$V1 $V2:disabled"), ""),
        ("the newest has expired", at("$V1", "$V1 $V2:expired"), ""),
        ("Azure serves a version that is not valid yet", at("$V1", "$V1 $V2:pending"), "secret.db outdated repoint, data.app outdated apply"),
        ("its own is disabled: never go back", at("$V2", "$V1 $V2:disabled"), "secret.db recoverable recover, data.app recoverable none"),
        ("in a tie", at("$V1", "$V1:tied $V2:tied"), "secret.db unverified none, data.app unverified none"),
        ("in a tie that the operator breaks", at("$V1", "$V1:tied $V2:tied").current("$DB/$V1"), ""),
        ("switched off behind a tie", at("$V1", "$V1:disabled $V2:tied $V3:tied"), rotated),
        ("purged and made again", at("$V1", "$V2"), "secret.db replaced repoint, data.app replaced apply"),
        ("soft-deleted", scene([secret("$V1")]).cloud("$DB", deleted()), "secret.db recoverable recover"),
        ("purged", scene([secret("$V1")]).cloud("$DB", gone()), "secret.db gone forget"),
        ("403", scene([secret("$V1")]).cloud("$DB", forbidden()), "secret.db unverified none"),
        ("no vault id", scene([secret("$V1").set("key_vault_id", "")]), "secret.db malformed repoint"),
        ("no version in its id", scene([secret("$V1").set("id", "$DB")]), "secret.db malformed repoint"),
        ("deposed", scene([secret("$V2"), secret("$V1").with("deposed", "00000001")]).cloud("$DB", versions("$V1 $V2")), ""),
    ]);
}

#[test]
fn a_repoint_sets_every_carrier_to_the_newest_usable_version() {
    let cloud = || versions("$V1 $V2 $V3:disabled");
    scene([secret("$V1")]).cloud("$DB", cloud()).assert_becomes(&[secret("$V2")]);
    scene([secret("$V1").flat()]).cloud("$DB", cloud()).assert_becomes(&[secret("$V2").flat()]);
    let certificate = |version| in_vault("certificate", "web", version);
    scene([certificate("$V1").set("secret_id", "$KV/secrets/web/$V2")]).assert_becomes(&[certificate("$V2")]);
    scene([secret("$V1").set("key_vault_id", "")]).assert_becomes(&[secret("$V1")]);
    let keyed = |item: Item, key| item.at(&format!(r#"module.m["eu"].{SECRET}["{key}"]"#));
    let api = keyed(in_vault("secret", "api", "$V1"), "api");
    scene([api.clone(), keyed(refreshed(), "db")]).assert_becomes(&[api, keyed(secret("$V2"), "db")]);
}

#[test]
fn a_tie_is_never_guessed() {
    let tied = scene([secret("$V1")]).cloud("$DB", versions("$V1 $V2:tied $V3:tied"));
    assert!(tied.repaired(&Default::default()).unwrap().0.is_empty());
    tied.current("$DB/$V2").assert_becomes(&[secret("$V2")]);
}

#[test]
#[rustfmt::skip]
fn what_is_in_a_vault_goes_where_the_vault_goes() {
    let full = |status| scene([vault(), secret("$V1"), policy(), role()]).cloud("$KV", status);
    let moved = |list| scene([vault(), secret("$V1")]).cloud("$KV", held_by("$MOVED", "")).cloud("$DB", versions(list));
    let all = |verdict: &str| ["vault.main", "secret.db", "policy.ci", "assignment.ci"].map(|name| format!("{name} {verdict}")).join(", ");
    let both = "vault.main replaced repoint, secret.db replaced repoint";
    check(&[
        ("there, in other letters", full(held_by(&spell("$ARM").to_uppercase(), "")), ""),
        ("purged", full(gone()), &all("gone forget")),
        ("soft-deleted", full(deleted()), &all("recoverable recover")),
        ("not seen", full(forbidden()), &all("unverified none")),
        ("made again", full(held_by("$MOVED", "")).cloud("$DB", versions("$V2")), &all("replaced repoint")),
        ("made again, value enforced", moved("$V2").config(enforcing(SECRET, "value")), "vault.main replaced repoint, secret.db replaced edit-config"),
        ("moved with its versions, value enforced", moved("$V1").config(enforcing(SECRET, "value")), both),
        ("the old group is configured", moved("$V1").config(block(VAULT, r#"resource_group_name = "rg-app""#)), "vault.main replaced edit-config, secret.db replaced repoint"),
        ("made again, empty", scene([vault(), secret("$V1")]).cloud("$KV", held_by("$MOVED", "")).cloud("$DB", gone()), "vault.main replaced repoint, secret.db gone forget"),
        ("made again, and tainted here", scene([vault().with("status", "tainted")]).cloud("$KV", held_by("$MOVED", "")), "vault.main replaced none"),
        ("a child of the earlier vault", scene([vault().replacing("$ARM", "$MOVED"), secret("$V1")]), "secret.db replaced repoint"),
    ]);
    let follow = |item: Item| item.replacing("$ARM", "$MOVED").replacing("rg-app", "rg-new");
    full(held_by("$MOVED", "")).cloud("$DB", versions("$V2")).assert_becomes(&[vault(), secret("$V2"), policy(), role()].map(follow));
    full(gone()).assert_becomes(&[]);
}

#[test]
fn a_moved_vault_waits_for_the_recovery_of_what_is_in_it() {
    let moved = scene([vault(), secret("$V1")]).cloud("$KV", held_by("$MOVED", "")).cloud("$DB", deleted());
    let (repairs, after) = moved.repaired(&Default::default()).unwrap();
    assert_eq!((repairs.recover.len(), after.is_none()), (1, true));
}

#[test]
#[rustfmt::skip]
fn some_old_versions_are_right() {
    let disks = || item("azurerm_disk_encryption_set.disks", json!({"key_vault_key_id": "$KV/keys/k/$V1", "key_vault_key_url": "$KV/keys/k/$V1"}));
    let key = |status| scene([disks()]).cloud("$KV/keys/k", status);
    let site = item("azurerm_app_service_certificate.web", json!({"key_vault_secret_id": "$KV/secrets/web/$V1"}));
    check(&[
        ("a rotated key", key(versions("$V1 $V2")), ""),
        ("a rotated key that is managed here", scene([in_vault("key", "k", "$V1"), disks()]).cloud("$KV/keys/k", versions("$V1 $V2")), "key.k outdated repoint"),
        ("a newer key version is disabled", key(versions("$V1 $V2:disabled")), ""),
        ("the pinned one is disabled", key(versions("$V1:disabled $V2")), "set.disks recoverable recover"),
        ("the key is deleted", key(deleted()), "set.disks recoverable recover"),
        ("App Service follows the vault", scene([in_vault("certificate", "web", "$V2"), site]).cloud("$KV/certificates/web", versions("$V1 $V2")), ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_other_clouds_and_managed_hsm_are_alike() {
    let abroad = |host| {
        let setting = app("@Microsoft.KeyVault(VaultName=kv-shop;SecretName=db;SecretVersion=$V1)", SECRET);
        scene([vault(), refreshed(), policy(), setting].map(|item| item.replacing("$KV", host)))
    };
    let id = "$SUB/resourceGroups/rg/providers/Microsoft.KeyVault/managedHSMs/hsm";
    let hsm = scene([
        item("azurerm_key_vault_managed_hardware_security_module.hsm", json!({"id": id, "hsm_uri": "https://hsm.managedhsm.azure.net/"})),
        item("azurerm_key_vault_managed_hardware_security_module_key.k", json!({"id": "https://hsm.managedhsm.azure.net/keys/k", "versioned_id": "https://hsm.managedhsm.azure.net/keys/k/$V1", "managed_hsm_id": id})),
    ]);
    check(&[
        ("China", abroad("https://kv-shop.vault.azure.cn"), "secret.db outdated repoint, data.app outdated apply"),
        ("US Government", abroad("https://kv-shop.vault.usgovcloudapi.net").gone("$ARM"), "vault.main gone forget, secret.db gone forget, policy.ci gone forget, data.app gone apply"),
        ("a rotated HSM key", hsm.clone().cloud("hsm/k", versions("$V1 $V2")), ""),
        ("a deleted HSM", hsm.cloud("hsm", deleted()), "module.hsm recoverable recover, key.k recoverable recover"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_secret_made_again_in_other_capitals_would_be_replaced() {
    let spelled = |name: &str| {
        let there = tfmend::evidence::Presence { name: Some(name.into()), ..presence("$V2") };
        scene([secret("$V1")]).cloud("$DB", tfmend::evidence::Status::Present(there))
    };
    let named = |name: &str, ignored: &str| block(SECRET, &format!("name = {name}\nlifecycle {{ ignore_changes = [{ignored}] }}"));
    check(&[
        ("the same", spelled("db").config(named("\"db\"", "value")), "secret.db replaced repoint"),
        ("other capitals", spelled("DB").config(named("\"db\"", "value")), "secret.db replaced edit-config"),
        ("a computed name", spelled("DB").config(named("var.name", "value")), "secret.db replaced edit-config"),
        ("ignored", spelled("DB").config(named("\"db\"", "value, name")), "secret.db replaced repoint"),
        ("corrected", spelled("DB").config(named("\"DB\"", "value")), "secret.db replaced repoint"),
    ]);
    assert!(spelled("DB").diagnosed(|_, found| found.findings[0].harm.is_some()));
}

#[test]
fn an_azapi_vault_keeps_its_identity_and_its_parent_in_step() {
    let at = |id: &str, group: &str| {
        let attributes = json!({"id": id, "name": "kv-shop", "type": "Microsoft.KeyVault/vaults@2026-02-01", "parent_id": format!("$SUB/resourceGroups/{group}")});
        [item("azapi_resource.vault", attributes).with("identity", json!({"id": id, "type": null}))]
    };
    scene(at("$ARM", "rg-app")).cloud("$KV", held_by("$MOVED", "")).assert_becomes(&at("$MOVED", "rg-new"));
}

#[test]
fn a_disabled_secret_of_a_certificate_is_enabled_through_the_certificate() {
    let Status::Present(mut presence) = versions("$V1:disabled") else { panic!() };
    presence.versions[0].is_of_certificate = true;
    scene([app("$DB", VAULT)]).cloud("$DB", Status::Present(presence)).diagnosed(|_, diagnosis| {
        assert!(format!("{:?}", diagnosis.findings[0].choices).contains(r#""certificate", "set-attributes""#));
    });
}
