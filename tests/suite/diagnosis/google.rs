use serde_json::json;

use crate::support::*;

fn ignored(items: impl Into<Vec<Item>>) -> Scene {
    scene(items).config(ignoring(GOOGLE_VERSION, "secret_data"))
}

fn service(version: &str) -> Item {
    let env = json!([{"value_source": [{"secret_key_ref": [{"secret": "db", "version": version}]}]}]);
    item("google_cloud_run_v2_service.api", json!({"project": "shop", "env": env})).after(GOOGLE_VERSION)
}

#[test]
#[rustfmt::skip]
fn secrets_and_their_versions() {
    let at = |number, status| ignored([google_secret(), google_version(number)]).cloud("$GSM", status);
    let bare = || scene([google_version("1")]).cloud("$GSM", versions("1 2"));
    let off = scene([google_version("1").set("enabled", false)]).config(block(GOOGLE_VERSION, "enabled = false"));
    check(&[
        ("project by id and by number", ignored([google_secret(), google_version("1"), app("projects/4711/secrets/db/versions/1", GOOGLE_VERSION)]).cloud("$GSM", versions("1")), ""),
        ("rotated", at("9", versions("9 10")), "version.db outdated repoint"),
        ("rotated, no configuration", bare(), "version.db outdated edit-config"),
        ("rotated, value enforced", bare().config(enforcing(GOOGLE_VERSION, "secret_data")), "version.db outdated edit-config"),
        ("the newest is disabled", at("1", versions("1 2:disabled")), ""),
        ("disabled", at("1", versions("1:disabled")), "version.db recoverable recover"),
        ("the configuration disables it, and a newer one is live", off.cloud("$GSM", versions("1:disabled 2")), ""),
        ("destroyed, and one follows", at("1", versions("1:destroyed 2")), "version.db gone repoint"),
        ("destroyed: never go back", at("2", versions("1 2:destroyed")), "version.db gone forget"),
        ("deleted", at("1", gone()), "secret.db gone forget, version.db gone forget"),
        ("made again, with the same number", at("1", made_lately("1")), "secret.db replaced repoint, version.db replaced repoint"),
        ("kept beside the current one", ignored([google_version("1"), google_version("2").at("google_secret_manager_secret_version.next")]).cloud("$GSM", versions("1 2")), ""),
        ("Cloud Run behind its producer", scene([google_version("2"), service("1")]), "service.api outdated apply"),
        ("Cloud Run on latest", scene([service("latest")]).cloud("$GSM", versions("1 2")), ""),
        ("latest is the newest, whatever its state", scene([service("latest")]).cloud("$GSM", versions("1 2:disabled")), "service.api recoverable recover"),
    ]);
    at("1", versions("1 2 3:disabled")).assert_becomes(&[google_secret(), google_version("2")]);
}

#[test]
#[rustfmt::skip]
fn keys_are_never_bumped() {
    let key = |list| {
        let key = item("google_kms_crypto_key.data", json!({"id": "$GKEY"}));
        scene([key, app("$GKEY/cryptoKeyVersions/1", "google_kms_crypto_key.data")]).cloud("$GKEY", versions(list))
    };
    check(&[
        ("rotated", key("1 2"), ""),
        ("the primary is to be destroyed", key("1:deleted"), "key.data recoverable recover, data.app recoverable none"),
        ("a version in use is to be destroyed", key("1:deleted 2"), "data.app recoverable recover"),
        ("the primary is destroyed", key("1:destroyed"), "key.data gone none, data.app gone edit-config"),
    ]);
}
