//! `--move OLD=NEW`, in each store.

use tfmend::diagnosis::Remedy;
use tfmend::repair::Selection;

use crate::support::*;

const NEW_ARM: &str = "$SUB/resourceGroups/rg-app/providers/Microsoft.KeyVault/vaults/kv-next";

fn renamed(item: Item) -> Item {
    item.replacing("$KV", "https://kv-next.vault.azure.net").replacing("$ARM", NEW_ARM).replacing("kv-shop", "kv-next")
}

fn purged(items: impl Into<Vec<Item>>) -> Scene {
    let old = scene(items).cloud("$KV", gone()).cloud("$DB", gone());
    old.moving("kv-shop=kv-next")
}

fn in_successor(items: impl Into<Vec<Item>>) -> Scene {
    purged(items).successor_of("$KV", held_by(NEW_ARM, ""))
}

#[test]
fn a_vault_and_its_secret_get_the_names_and_the_version_of_the_successor() {
    in_successor([vault(), secret("$V1")])
        .successor_of("$DB", versions("$V2 $V3"))
        .assert_becomes(&[renamed(vault()), renamed(secret("$V3"))]);
}

#[test]
fn a_mount_and_its_secret_get_the_new_path() {
    let old = scene([kv_mount(), kv_secret("4")]).cloud("kv", gone()).cloud("kv/data/db", gone()).moving("kv=team");
    let moved = old.successor_of("kv", held_by("kv_9", "")).successor_of("kv/data/db", versions("1"));
    let mount = kv_mount().set("id", "team").set("path", "team").set("accessor", "kv_9");
    moved.assert_becomes(&[mount, kv_secret("4").set("id", "team/data/db").set("mount", "team")]);
}

#[test]
fn an_aws_secret_and_its_version_get_the_new_arn() {
    const NEW: &str = "arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/next-QrS456";
    let old = scene([aws_secret(), aws_version("$V1", "AWSCURRENT")]).cloud("$ARN", gone()).moving("$ARN=prod/next");
    old.successor_of("$ARN", held_by(NEW, "$V2")).assert_becomes(&[
        aws_secret().replacing("$ARN", NEW).set("name", "prod/next"),
        aws_version("$V2", "AWSCURRENT").replacing("$ARN", NEW),
    ]);
}

#[test]
fn a_google_secret_and_its_version_get_the_new_name() {
    let old = scene([google_secret(), google_version("3")]).cloud("$GSM", gone()).moving("$GSM=next");
    let renamed =
        |item: Item| item.replacing("$GSM", "projects/shop/secrets/next").replacing("secrets/db", "secrets/next");
    old.successor_of("$GSM", versions("1"))
        .assert_becomes(&[renamed(google_secret()).set("secret_id", "next"), renamed(google_version("1"))]);
}

#[test]
#[rustfmt::skip]
fn what_the_successor_cannot_show_is_not_moved() {
    let items = || [vault(), secret("$V1")];
    let old_name = block(VAULT, "name = \"kv-shop\"") + &block(SECRET, "");
    check(&[
        ("it lacks the secret", in_successor(items()).successor_of("$DB", gone()), "vault.main replaced repoint, secret.db gone recover"),
        ("its secret cannot be checked", in_successor(items()).successor_of("$DB", forbidden()), "vault.main replaced repoint, secret.db unverified none"),
        ("its secret is deleted", in_successor(items()).successor_of("$DB", deleted()), "vault.main replaced repoint, secret.db unverified none"),
        ("it does not exist", purged(items()).successor_of("$KV", gone()), "vault.main unverified none, secret.db unverified none"),
        ("it was not asked", purged(items()), "vault.main unverified none, secret.db unverified none"),
        ("the configuration has the old name", in_successor(items()).successor_of("$DB", versions("$V2")).config(old_name), "vault.main replaced edit-config, secret.db replaced repoint"),
    ]);
}

#[test]
fn a_consumer_whose_producer_has_moved_needs_only_an_apply() {
    let moved = in_successor([renamed(secret("$V2")), app("$DB/$V1", SECRET)]).successor_of("$DB", versions("$V2"));
    check(&[("after the write", moved, "data.app replaced apply")]);
}

#[test]
fn a_secret_does_not_move_without_its_vault() {
    let scene = in_successor([vault(), secret("$V1")]).successor_of("$DB", versions("$V2"));
    let held_back =
        scene.config(block(VAULT, "name = \"kv-shop\"") + &block(SECRET, "key_vault_id = azurerm_key_vault.main.id"));
    assert!(held_back.repaired(&Selection::default()).unwrap().1.is_none());
}

#[test]
fn only_a_value_that_the_state_holds_is_offered_for_a_refill() {
    let refills = |secret: Item| {
        let lacking = in_successor([secret]).successor_of("$DB", gone());
        lacking.diagnosed(|_, it| matches!(it.findings[0].recommended().remedy, Remedy::Refill(_)))
    };
    assert!(refills(secret("$V1")));
    for value in ["", "CHANGE_ME", r#"{"user": "shop", "password": "changeme"}"#] {
        assert!(!refills(secret("$V1").set("value", value)), "{value}");
    }
}
