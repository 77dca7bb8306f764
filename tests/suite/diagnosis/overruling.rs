//! The plan wins over a finding and a prediction, in either direction.

use serde_json::json;
use tfmend::harm::ApplyStatus;
use tfmend::repair::Selection;

use crate::support::*;

fn rotated() -> Item {
    refreshed().set("value", "$ROTATED")
}

fn old_value() -> Sketch {
    plan().finds(rotated()).updates(SECRET, json!({"value": "$PASSWORD"}))
}

fn outdated(config: String) -> Scene {
    scene([secret("$V1")]).config(config).cloud("$DB", versions("$V1 $V2"))
}

#[test]
#[rustfmt::skip]
fn the_plan_decides_the_repair() {
    let purged = || scene([secret("$V1")]).cloud("$DB", gone());
    let second_server = "provider \"vault\" {\naddress = \"https://second.example\"\n}\n".to_owned() + &block(KV_SECRET, "");
    let undeclared = || scene([vault()]).previous(state_text(6, &[vault(), secret("$V1")])).config(block(VAULT, ""));
    check(&[
        ("the cloud alone", purged(), "secret.db gone forget"),
        ("the refresh agrees", purged().planned(plan().drops(SECRET)), "secret.db gone forget"),
        ("the refresh finds it", purged().planned(plan()), ""),
        ("the refresh finds what the operator called gone", scene([secret("$V1")]).gone("$DB").planned(plan()), ""),
        ("the refresh finds what seemed deleted", scene([secret("$V1")]).cloud("$DB", deleted()).planned(plan()), ""),
        ("another server was asked", scene([kv_secret("1")]).config(second_server).cloud("kv/data/db", gone()), "v2.db unverified none"),
        ("the files enforce the value, and the plan keeps it", outdated(enforcing(SECRET, "value")).planned(plan().finds(rotated())), "secret.db outdated repoint"),
        ("the files ignore the value, and the plan writes it", outdated(ignoring(SECRET, "value")).planned(old_value()), "secret.db outdated edit-config"),
        ("the files do not declare it", undeclared(), ""),
        ("the plan does", undeclared().planned(plan().creates(SECRET, json!({}))), "secret.db dropped put-back"),
    ]);
}

#[test]
fn the_plan_decides_what_happens_if_it_is_left_alone() {
    let outcome = |scene: Scene| {
        scene.diagnosed(|_, it| {
            (it.outlook.status(), it.findings[0].harm.is_some(), it.findings[0].if_left_alone.clone())
        })
    };
    let (enforced, ignored) = (|| outdated(enforcing(SECRET, "value")), || outdated(ignoring(SECRET, "value")));
    for (scene, status, is_harmed, text) in [
        (enforced(), ApplyStatus::Harmful, true, "The next apply writes the configured value"),
        (enforced().planned(plan().finds(rotated())), ApplyStatus::Safe, false, "The plan does not change it."),
        (ignored(), ApplyStatus::Unknown, false, "The plan is clean"),
        (ignored().planned(old_value()), ApplyStatus::Harmful, true, "The apply would overwrite the value of"),
    ] {
        let found = outcome(scene);
        assert!((found.0, found.1) == (status, is_harmed) && found.2.starts_with(text), "{text}: {found:?}");
    }
}

#[test]
fn a_resource_group_is_spelled_as_the_configuration_spells_it() {
    const SHOUTED: &str = "$SUB/resourceGroups/RG-NEW/providers/Microsoft.KeyVault/vaults/kv-shop";
    let recreated = || scene([vault()]).cloud("$KV", held_by(SHOUTED, ""));
    let planned = plan().drops(VAULT).creates(VAULT, json!({"name": "kv-shop", "resource_group_name": "Rg-New"}));
    for (scene, group) in [
        (recreated(), "RG-NEW"),
        (recreated().config(block(VAULT, "resource_group_name = \"rg-new\"")), "rg-new"),
        (recreated().config(block(VAULT, "resource_group_name = \"rg-new\"")).planned(planned), "Rg-New"),
    ] {
        let named = vec![(tfmend::diagnosis::Repair::Repoint, VAULT.parse().unwrap())];
        let after = scene.repaired(&Selection { named, ..Selection::default() }).unwrap().1.unwrap();
        assert_eq!(after.attributes(0).text("resource_group_name"), Some(group));
        assert_eq!(after.attributes(0).text("id"), Some(&*spell(SHOUTED).replace("RG-NEW", group)));
    }
}

#[test]
#[rustfmt::skip]
fn a_google_version_with_a_new_value_is_not_repointed() {
    let write_only = || google_version("1").set("secret_data", "").set("secret_data_wo_version", 1);
    let rotated = |version: Item, body: &str| scene([version]).config(block(GOOGLE_VERSION, body)).cloud("$GSM", versions("1 2"));
    let counted = |version, number: &str| rotated(version, &format!("secret_data_wo = var.password\nsecret_data_wo_version = {number}"));
    let replaced = || plan().replaces(GOOGLE_VERSION, json!({"secret_data_wo_version": 2}));
    check(&[
        ("the same write-only value", counted(write_only(), "1"), "version.db outdated repoint"),
        ("a new one", counted(write_only(), "2"), "version.db outdated apply"),
        ("a new one that only the plan shows", counted(write_only(), "var.number").planned(replaced()), "version.db outdated apply"),
        ("a plan that keeps it", counted(write_only(), "2").planned(plan()), "version.db outdated repoint"),
        ("a delete that keeps the version", counted(write_only().set("deletion_policy", "ABANDON"), "2"), "version.db outdated repoint"),
        ("a new plain value", rotated(google_version("1"), "secret_data = \"$NEWER\""), "version.db outdated apply"),
    ]);
}
