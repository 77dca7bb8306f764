use serde_json::json;
use tfmend::diagnosis::{Case, Diagnosis};
use tfmend::evidence::Status;
use tfmend::render::report::{Report, Scanned};
use tfmend::render::{Invocation, StepPurpose};

use crate::support::*;

const PATH: &str = "team/kv/data/app/db";

fn mounted() -> Vec<Item> {
    let attributes = json!({"id": PATH, "mount": "team/kv", "name": "app/db", "metadata": {"version": "1"}, "data_json": "$PASSWORD"});
    vec![
        item("vault_mount.kv", json!({"id": "team/kv", "path": "team/kv", "type": "kv", "accessor": "kv_1"})),
        item("vault_kv_secret_v2.db", attributes),
        app("https://vault.test/v1/team/kv/data/app/db?version=1", "vault_kv_secret_v2.db"),
    ]
}

#[test]
#[rustfmt::skip]
fn secrets_in_a_mount_with_a_slash() {
    let with = |status| scene(mounted()).cloud(PATH, status);
    let plain = item("vault_generic_secret.old", json!({"id": "team/kv/old", "path": "team/kv/old"}));
    check(&[
        ("current", with(versions("1")), ""),
        ("rotated", with(versions("1 2")), "v2.db outdated apply, data.app outdated apply"),
        ("deleted", with(versions("1:deleted")), "v2.db recoverable recover, data.app recoverable none"),
        ("a refresh would take up a deleted version", with(versions("1 2:deleted")), "v2.db recoverable recover"),
        ("a deleted one follows the current one", with(versions("1 2 3:deleted")), "v2.db recoverable recover, data.app outdated apply"),
        ("a destroyed one follows the current one", with(versions("1 2 3:destroyed")), "v2.db gone recover, data.app outdated apply"),
        ("only the operator says that the version is gone", scene(&mounted()[..2]).gone("team/kv/data/app/db?version=1"), "v2.db gone none"),
        ("destroyed", with(versions("1:destroyed")), "v2.db gone forget, data.app gone apply"),
        ("destroyed, and one follows", with(versions("1:destroyed 2")), "v2.db gone apply, data.app gone apply"),
        ("destroyed, and a deleted one follows", with(versions("1:destroyed 2:deleted")), "v2.db recoverable recover, data.app recoverable none"),
        ("sealed", with(forbidden()), "v2.db unverified none, data.app unverified none"),
        ("the mount is disabled", scene([mounted(), vec![plain]].concat()).cloud("team/kv", gone()), "mount.kv gone forget, v2.db gone forget, secret.old gone forget, data.app gone apply"),
        ("the mount was made again", with(gone()).cloud("team/kv", held_by("kv_2", "")), "mount.kv replaced repoint, v2.db gone forget, data.app gone apply"),
    ]);
    let (repairs, _) = with(versions("1:deleted")).repaired(&Default::default()).unwrap();
    assert_eq!(repairs.recover, [["vault", "kv", "undelete", "-versions=1", "-mount=team/kv", "app/db"]]);
}

#[test]
#[rustfmt::skip]
fn a_stack_waits_for_the_one_that_creates_its_mount_again() {
    let reader = item("data.vault_kv_secret_v2.db", json!({"id": "kv/data/db", "mount": "kv", "name": "db", "version": 1}));
    let own = kv_secret("1").replacing("data/db", "data/own").set("name", "own").at("vault_kv_secret_v2.own");
    let alone = || scene([own.clone(), reader.clone()]).cloud("kv", gone());
    let beside_maker = || alone().beside([kv_mount(), kv_secret("1")]);
    check(&[
        ("no stack creates either", alone(), "v2.own gone forget, v2.db gone edit-config"),
        ("another creates only the mount", alone().beside([kv_mount()]), "v2.own gone forget, v2.db gone edit-config"),
        ("another creates both", beside_maker(), "v2.own gone forget, v2.db gone apply"),
    ]);
    beside_maker().diagnosed(|_, found| {
        assert_eq!(found.awaited_stacks, ["other"]);
        assert!(!format!("{:?}", found.findings).contains("another mount"));
        assert!(found.findings[0].cautions.contains(&"other manages the mount. Repair and apply that stack first.".to_owned()));
    });
}

fn scanned<'a>(label: &str, case: Case<'a>, diagnosis: &'a Diagnosis, invocation: &'a Invocation) -> Scanned<'a> {
    let (Case { state, inventory, evidence, .. }, label) = (case, label.to_owned());
    let (source, notes) = (label.clone(), Vec::new());
    Scanned {
        held_lock: None,
        label,
        source,
        state,
        inventory,
        evidence,
        diagnosis,
        invocation,
        notes,
        unplanned: None,
        snapshot_at_hand: None,
    }
}

#[test]
fn a_plan_that_fails_without_another_stacks_container_leads_to_that_stacks_apply() {
    let maker = scene([]).planned(plan().creates("azurerm_resource_group.main", json!({})));
    let secret = json!({"name": "db", "key_vault_id": "$KV"});
    let alone = || scene([]).planned(plan().creates(SECRET, secret.clone())).cloud("$KV", gone());
    let steps = |waiting: Scene| {
        maker.diagnosed(|first_case, first| {
            waiting.diagnosed(|second_case, second| {
                let invocation = Invocation::default();
                let states = vec![
                    scanned("other", first_case, first, &invocation),
                    scanned("own", second_case, second, &invocation),
                ];
                let report = Report { states, unreadable: Vec::new(), whole: Some(&invocation) };
                Vec::from_iter(report.verdict().next.iter().map(|step| step.purpose))
            })
        })
    };
    assert_eq!(steps(alone().beside([vault()])), [StepPurpose::Apply, StepPurpose::Guard]);
    assert_eq!(steps(alone()), [StepPurpose::Guard]);
}

#[test]
#[rustfmt::skip]
fn a_generic_data_source_may_pin_a_version() {
    let reader = |version: i64| {
        let attributes = json!({"id": "secret/db", "path": "secret/db", "version": version});
        scene([item("data.vault_generic_secret.db", attributes)]).cloud("secret/db", versions("1:destroyed 2 3"))
    };
    check(&[
        ("the latest", reader(-1), ""),
        ("an old one", reader(2), ""),
        ("a destroyed one", reader(1), "secret.db gone edit-config"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_path_that_two_namespaces_have_is_told_by_the_dependencies() {
    let in_namespace = |name: &str, version: &str| {
        mounted().remove(1).at(&format!("vault_kv_secret_v2.{name}")).set("namespace", name).set("metadata", json!({"version": version}))
    };
    let using = |source| scene([in_namespace("a", "1"), in_namespace("b", "5"), app("team/kv/data/app/db?version=1", source)]);
    check(&[
        ("current in its own", using("vault_kv_secret_v2.a"), ""),
        ("behind in its own", using("vault_kv_secret_v2.b"), "data.app outdated apply"),
        ("nothing tells", using(VAULT), ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_server_that_has_little_of_the_state_is_doubted() {
    const API: &str = "secret/data/api";
    let api = || item("vault_kv_secret_v2.api", json!({"id": API, "mount": "secret", "name": "api", "metadata": {"version": "1"}}));
    let both = || scene([&mounted()[..2], &[api()]].concat());
    let disabled = || both().cloud("team/kv", gone());
    let two_mounts = |created: Option<&str>| {
        let old = item("vault_mount.old", json!({"id": "old", "path": "old", "accessor": "kv_0"}));
        let mut there = presence("1");
        there.versions[0].created = created.map(|time| time.parse().unwrap());
        let api = api().set("metadata", json!({"version": "1", "created_time": CREATED}));
        scene([mounted().remove(0), old, api]).cloud("team/kv", gone()).cloud("old", gone()).cloud(API, Status::Present(there))
    };
    let doubted = "mount.kv unverified none, v2.db unverified none, v2.api unverified none";
    check(&[
        ("all is missing", disabled().cloud(API, gone()), doubted),
        ("the same, saved", disabled().cloud(API, gone()).saved_from([&mounted()[..2], &[api()]].concat()), doubted),
        ("another server's mount has the path", both().cloud("team/kv", held_by("kv_2", "")).cloud(PATH, gone()).cloud(API, gone()), doubted),
        ("the operator vouches for one", disabled().cloud(API, gone()).gone("team/kv"), "mount.kv gone forget, v2.db gone forget, v2.api unverified none"),
        ("a secret is there", disabled().cloud(API, versions("1")), "mount.kv gone forget, v2.db gone forget"),
        ("a rotated secret is there", disabled().cloud(API, versions("1 2")), "mount.kv gone forget, v2.db gone forget, v2.api outdated apply"),
        ("one name does not outweigh two mounts", two_mounts(None), "mount.kv unverified none, mount.old unverified none, v2.api unverified none"),
        ("a version of the recorded second does", two_mounts(Some(CREATED)), "mount.kv gone forget, mount.old gone forget"),
        ("the very mount is there", both().cloud("team/kv", held_by("kv_1", "")).cloud(PATH, gone()).cloud(API, gone()), "v2.db gone forget, v2.api gone forget"),
    ]);
    let asks = |scene: Scene| scene.diagnosed(|_, found| found.findings[0].cautions.concat().contains("VAULT_ADDR"));
    assert!(asks(scene(mounted()).cloud("team/kv", gone())));
    assert!(asks(disabled().cloud(API, versions("1"))));
    assert!(!asks(scene(mounted()).cloud("team/kv", held_by("kv_1", "")).cloud(PATH, gone())));
}

#[test]
#[rustfmt::skip]
fn a_destroyed_mistake_does_not_bring_the_configured_value_back() {
    let at = |metadata| scene([mounted().remove(1).set("metadata", metadata)]);
    let refreshed = || at(json!({"version": "3", "destroyed": "true"}));
    check(&[
        ("the state names the rotated one", at(json!({"version": "2"})).cloud(PATH, versions("1 2 3:destroyed")), "v2.db gone recover"),
        ("the state names the mistake", refreshed().cloud(PATH, versions("1 2 3:destroyed")), "v2.db gone recover"),
        ("only the configured one is left", refreshed().cloud(PATH, versions("1 2:destroyed 3:destroyed")), "v2.db gone recover"),
    ]);
    let says = |scene: Scene| scene.diagnosed(|_, found| format!("{:?}", found.findings));
    assert!(says(refreshed().cloud(PATH, versions("1 2 3:destroyed"))).contains("make version 2 the latest"));
    assert!(says(refreshed()).contains("a newer version may exist"));
}

#[test]
fn a_name_that_cannot_be_asked_about_is_pointed_out() {
    let named = |name: &str| scene([mounted().remove(1).set("name", name)]).diagnosed(|_, found| found.notes.concat());
    for usable in ["my conf", "clé/db (old)", &"a".repeat(512)] {
        assert_eq!(named(usable), "");
    }
    for refused in ["a?b", "a#b", "a%2fb", "../sys", "a/ /b", "a\u{202e}b", &"a".repeat(513)] {
        assert!(named(refused).contains("Not checked, as tfmend cannot look up"), "{refused}");
    }
}

#[test]
fn a_plan_that_works_overrules_the_prediction_that_a_read_fails() {
    let reader =
        item("data.vault_kv_secret_v2.db", json!({"id": "kv/data/db", "mount": "kv", "name": "db", "version": 1}));
    let said = |scene: Scene| scene.diagnosed(|_, found| found.findings[0].if_left_alone.clone());
    let lost = || scene([reader.clone()]).cloud("kv", gone());
    assert_eq!(said(lost()), "Every plan fails when it reads this.");
    assert_eq!(said(lost().planned(plan().errored())), "Every plan fails when it reads this.");
    assert_eq!(said(lost().planned(plan())), "The plan does not fail on it.");
}
