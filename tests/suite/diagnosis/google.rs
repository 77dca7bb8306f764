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
fn a_typed_number_needs_an_edit_whatever_the_consumer_depends_on() {
    const COMPUTED: &str = "google_secret_manager_secret_version.db.version";
    const OWN: &str = "google_secret_manager_secret.db.id";
    let behind = |consumer| scene([google_secret(), google_version("2"), consumer]);
    let run = |variables: &[(&str, &str)]| {
        let env = |(secret, version): &(&str, &str)| {
            format!("env {{\nsecret_key_ref {{\nsecret = {secret}\nversion = {version}\n}}\n}}\n")
        };
        behind(service("1")).config(block("google_cloud_run_v2_service.api", &variables.iter().map(env).collect::<String>()))
    };
    let joined = |text: &str| behind(app("$GSM/versions/1", GOOGLE_VERSION)).config(block(APP, &format!("setting = \"{text}\"")));
    let beside_another = || run(&[("\"api\"", "1"), (OWN, "\"1\"")]);
    let appended = || joined("${google_secret_manager_secret.db.id}/versions/1");
    check(&[
        ("beside its name", run(&[("\"db\"", "\"1\"")]), "service.api outdated edit-config"),
        ("beside a name that cannot be followed", run(&[("module.secrets.id", "1")]), "service.api outdated edit-config"),
        ("beside another secret's", beside_another(), "service.api outdated edit-config"),
        ("computed", run(&[(OWN, COMPUTED)]), "service.api outdated apply"),
        ("only another secret's is typed", run(&[("\"api\"", "1"), (OWN, COMPUTED)]), "service.api outdated apply"),
        ("corrected", run(&[(OWN, "2")]), "service.api outdated apply"),
        ("changed to latest", run(&[(OWN, "\"latest\"")]), "service.api outdated apply"),
        ("appended to its name", appended(), "data.app outdated edit-config"),
        ("appended to another's name", joined("${google_secret_manager_secret.api.id}/versions/1"), "data.app outdated apply"),
        ("a longer number", joined("$GSM/versions/12"), "data.app outdated apply"),
    ]);
    let edit = |scene: Scene| {
        let edit = scene.diagnosed(|_, diagnosis| diagnosis.findings[0].edits[0].clone());
        format!("{} {} {}", edit.at, edit.replace.unwrap(), edit.text.unwrap())
    };
    assert_eq!(edit(beside_another()), "main.tf:11 1 2");
    assert_eq!(edit(appended()), "main.tf:2 /versions/1 /versions/2");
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

const OLD: &str = "google_secret_manager_secret_version.old";

fn switched_off() -> (Item, String) {
    let body = "enabled = false\nsecret_data = 1\nlifecycle { ignore_changes = [secret_data] }";
    (google_version("1").set("enabled", false).at(OLD), block(OLD, body))
}

#[test]
fn an_old_version_is_put_back_as_it_was() {
    let (off, off_block) = switched_off();
    let kept = (google_version("1").at(OLD), ignoring(OLD, "secret_data"));
    for ((old, block), stays, list) in [
        ((off.clone(), off_block.clone()), google_version("2"), "1:disabled 2"),
        ((off.clone(), off_block.clone()), google_secret(), "1:disabled 2"),
        ((off, off_block), google_secret(), "1:disabled"),
        (kept.clone(), google_version("2"), "1 2"),
    ] {
        let both = [stays.clone(), old];
        ignored([stays])
            .config(block)
            .previous(state_text(6, &both))
            .cloud("$GSM", versions(list))
            .assert_becomes(&both);
    }
    let lost =
        |earlier: &[Item]| ignored([google_version("2")]).config(kept.1.clone()).previous(state_text(6, earlier));
    let alone = lost(std::slice::from_ref(&kept.0));
    alone.clone().cloud("$GSM", versions("1 2")).assert_becomes(&[google_version("2"), kept.0.clone()]);
    let notes = alone.cloud("$GSM", versions("1:destroyed 2")).diagnosed(|_, diagnosis| diagnosis.notes.concat());
    assert!(notes.contains("as the newest version"), "{notes}");
}

#[test]
#[rustfmt::skip]
fn an_old_version_does_not_follow_into_a_new_secret() {
    let (off, off_block) = switched_off();
    let both = || ignored([google_version("1").at(OLD), google_version("2")]).cloud("$GSM", made_lately("1"));
    let dropped = ignored([google_secret()]).previous(state_text(6, &[google_version("1")])).cloud("$GSM", made_lately("1"));
    check(&[
        ("kept beside a newer one", both().config(ignoring(OLD, "secret_data")), "version.old replaced edit-config, version.db replaced repoint"),
        ("no longer declared", both(), "version.old replaced forget, version.db replaced repoint"),
        ("disabled by the configuration", scene([off]).config(off_block).cloud("$GSM", made_lately("1")), "version.old replaced edit-config"),
        ("the only one, dropped", dropped, "secret.db replaced repoint, version.db dropped put-back"),
    ]);
}

#[test]
#[rustfmt::skip]
fn data_sources_and_aliases() {
    const ACCESS: &str = "data.google_secret_manager_secret_version_access.db";
    let access = |body| scene([google_version("1").at(ACCESS)]).config(block(ACCESS, body)).cloud("$GSM", versions("1:destroyed 2"));
    let old = |body, list| scene([google_version("1").at(ACCESS), app("$GSM/versions/1", ACCESS)]).config(block(ACCESS, body)).cloud("$GSM", versions(list));
    let regional = json!({"name": "projects/4711/locations/us-east1/secrets/db/versions/1", "project": "shop", "location": "us-east1", "secret": "db"});
    let regional = scene([item("data.google_secret_manager_regional_secret_version.db", regional)]);
    check(&[
        ("pinned to a destroyed version", access("version = 1"), "access.db gone edit-config"),
        ("pinned to an old version", old("version = 1", "1 2"), ""),
        ("pinned to an old one that is disabled", old("version = 1", "1:disabled 2"), "access.db recoverable recover, data.app recoverable recover"),
        ("pinned to the new one since", old("version = 2", "1:disabled 2"), ""),
        ("by an alias that may have moved", old("version = \"live\"", "1:disabled 2"), ""),
        ("reading the latest", access(""), ""),
        ("an alias that no version has", scene([app("$GSM/versions/live", VAULT)]).cloud("$GSM", versions("1")), "data.app unverified none"),
    ]);
    let target = regional.diagnosed(|case, _| case.inventory.mentions[0].reference.target.to_string());
    assert_eq!(target, "projects/shop/locations/us-east1/secrets/db");
}

#[test]
fn the_new_secret_waits_for_its_old_version_to_leave() {
    let all =
        || ignored([google_secret(), google_version("1").at(OLD), google_version("2")]).cloud("$GSM", made_lately("1"));
    let changes = |scene: Scene| scene.repaired(&Default::default()).unwrap().0.patch.changes.len();
    assert_eq!((changes(all().config(ignoring(OLD, "secret_data"))), changes(all())), (0, 3));
}

#[test]
fn a_regional_secret_is_recovered_through_its_regions_host() {
    let regional = "projects/shop/locations/eu/secrets/db";
    scene([app(&format!("{regional}/versions/1"), VAULT)]).cloud(regional, versions("1:disabled")).diagnosed(
        |_, it| {
            assert!(
                format!("{:?}", it.findings[0].choices)
                    .contains("SECRETMANAGER=https://secretmanager.eu.rep.googleapis.com/")
            );
        },
    );
}
