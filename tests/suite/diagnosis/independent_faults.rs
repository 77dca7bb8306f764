//! Faults and hazards that come together. Each must still be seen beside the other.

use serde_json::json;
use tfmend::diagnosis::{Finding, Remedy, Repair, StaysOut};
use tfmend::evidence::Status;
use tfmend::repair::Selection;
use tfmend::stores::HarmKind;

use crate::support::*;

fn first(scene: &Scene) -> Finding {
    scene.diagnosed(|_, diagnosis| diagnosis.findings[0].clone())
}

fn notes(scene: Scene) -> String {
    scene.diagnosed(|_, diagnosis| diagnosis.notes.concat())
}

#[test]
fn a_taint_is_seen_whatever_the_configuration_says_of_the_value() {
    for config in [String::new(), enforcing(AWS_VERSION, "secret_string"), ignoring(AWS_VERSION, "secret_string")] {
        let tainted = scene([aws_version("$V1", "AWSCURRENT").with("status", "tainted")]).config(config);
        let found = first(&tainted.cloud("$ARN", held_by("$ARN", "$V1:superseded $V2")));
        assert_eq!(found.harm, Some(HarmKind::Destroy));
        assert!(found.rules.contains(&"tainted") && found.recommended().text.contains("untaint"), "{found:?}");
    }
}

#[test]
#[rustfmt::skip]
fn a_put_back_passes_the_same_rules_as_a_repoint() {
    let lost = || scene([]).previous(state_text(6, &[secret("$V1")]));
    let old_vault = block(SECRET, "key_vault_id = \"$ARM\"\nlifecycle { ignore_changes = [value] }");
    check(&[
        ("the old vault's id is hard-coded", lost().config(old_vault).cloud("$KV", held_by("$MOVED", "")).cloud("$DB", versions("$V2")), "secret.db dropped edit-config"),
        ("the value is enforced, and two versions tie", lost().config(enforcing(SECRET, "value")).cloud("$DB", versions("$V1 $V2:tied $V3:tied")), "secret.db dropped edit-config"),
    ]);
}

#[test]
fn a_recreated_vault_does_not_hide_what_happened_to_its_secret() {
    let in_new_vault = |status| {
        let scene = scene([secret("$V1")]).config(ignoring(SECRET, "value"));
        first(&scene.cloud("$KV", held_by("$MOVED", "")).cloud("$DB", status))
    };
    let denied = in_new_vault(forbidden());
    assert!(denied.evidence.iter().any(|line| line.text.contains("403")), "{denied:?}");
    assert!(!denied.recommended().remedy.changes_state());
    assert_eq!(in_new_vault(versions("$V2:disabled")).recommended().repair, Repair::Recover);
}

#[test]
#[rustfmt::skip]
fn an_apply_is_promised_only_where_it_cures() {
    const NETWORK: &str = "aws_vpc.main";
    let network = |id: &str| item(NETWORK, json!({"id": id}));
    let tagged = || item(APP, json!({"tags": {"network": "vpc-0000000001"}})).after(NETWORK);
    let changed = |body| scene([network("vpc-0000000002"), tagged()]).previous(state_text(6, &[network("vpc-0000000001"), tagged()])).config(block(APP, body));
    check(&[
        ("a state with no dependencies is not from Terraform 0.12", scene([aws_secret(), item(APP, json!({"setting": "$REMADE"}))]), "data.app replaced edit-config"),
        ("a changed id", changed(""), "data.app outdated apply"),
        ("a changed id that is ignored", changed("lifecycle { ignore_changes = [tags] }"), "data.app outdated edit-config"),
    ]);
}

#[test]
#[rustfmt::skip]
fn another_state_supplies_what_it_makes_again() {
    const REMOTE: &str = "data.terraform_remote_state.platform";
    let orders = || scene([item(REMOTE, json!({"outputs": {"db": "$DB/$V1"}})), app("$DB/$V1", REMOTE)]).config(block(REMOTE, "") + &block(APP, "setting = data.terraform_remote_state.platform.outputs.db"));
    check(&[
        ("purged, and the platform has a new one", orders().beside([secret("$V2")]).cloud("$DB", versions("$V2")), "state.platform replaced apply, data.app replaced apply"),
        ("purged, and the platform is not repaired yet", orders().beside([secret("$V1")]).cloud("$DB", gone()), "state.platform gone apply, data.app gone apply"),
    ]);
}

#[test]
fn a_state_alone_never_justifies_a_forget() {
    let destroyed = kv_secret("2").set("metadata", json!({"version": "2", "destroyed": "true"}));
    let found = first(&scene([destroyed]));
    assert_eq!((found.recommended().repair, found.rules.contains(&"unproven-deletion")), (Repair::None, true));
}

#[test]
fn a_refused_put_back_gives_its_own_reason() {
    let [own, other] = [SECRET, "azurerm_key_vault_secret.db_old"];
    let earlier = state_text(6, &[in_vault("secret", "db-old", "$V1").at(other), secret("$V1")]);
    let lost = scene([vault()]).previous(earlier).config(block(VAULT, "") + &ignoring(other, "value"));
    let lost = lost.cloud("$KV/secrets/db-old", gone()).cloud("$DB", versions("$V1"));
    let reasons = lost.diagnosed(|_, diagnosis| diagnosis.left_out.iter().map(|(_, why)| *why).collect::<Vec<_>>());
    assert_eq!(reasons, [StaysOut::ObjectGone, StaysOut::NotDeclared]);
    let selection = Selection { named: vec![(Repair::PutBack, own.parse().unwrap())], ..Selection::default() };
    let refusal = lost.repaired(&selection).err().unwrap();
    assert!(refusal.contains("no longer declares") && !refusal.contains(other), "{refusal}");
}

#[test]
fn a_statement_is_never_overruled_in_silence() {
    let listed = || scene([google_version("1")]).gone("$GSM/versions/1");
    assert!(notes(listed().cloud("$GSM", versions("1"))).contains("uses the cloud's answer"));
    assert!(!notes(listed().cloud("$GSM", versions("1:destroyed"))).contains("overrules"));
    let moved = || scene([vault()]).current("$MOVED");
    assert!(notes(moved().cloud("$KV", held_by("$ARM", ""))).contains("uses the cloud's answer"));
    assert_eq!(notes(moved().cloud("$KV", held_by("$MOVED", ""))), "");
}

#[test]
fn a_disk_is_rekeyed_only_by_choice() {
    const KEY: &str = "azurerm_key_vault_key.cmk";
    let disks = json!({"key_vault_key_id": "$KV/keys/cmk/$V1", "auto_key_rotation_enabled": false});
    let disks = item("azurerm_disk_encryption_set.main", disks).after(KEY);
    let rotated = |items: &[Item]| scene(items).cloud("$KV/keys/cmk", versions("$V1 $V2"));
    let key = in_vault("key", "cmk", "$V1");
    assert_eq!(first(&rotated(std::slice::from_ref(&key))).recommended().repair, Repair::Repoint);
    let in_use = rotated(&[key.clone(), disks.clone()]);
    in_use.clone().cloud("$KV", held_by("$MOVED", "")).assert_becomes(&[key.replacing("$ARM", "$MOVED"), disks]);

    assert!(in_use.repaired(&Selection::default()).unwrap().0.is_empty());
    let chosen = Selection { named: vec![(Repair::Repoint, KEY.parse().unwrap())], ..Selection::default() };
    assert_eq!(in_use.repaired(&chosen).unwrap().0.patch.changes.len(), 1);
}

#[test]
fn a_cure_that_is_a_command_is_run() {
    let command = |scene: Scene| {
        let found = first(&scene);
        match &found.choices[found.choice(Repair::Recover).unwrap()].remedy {
            Remedy::Run(commands) => commands.concat().join(" "),
            other => format!("{other:?}"),
        }
    };
    let mistake = scene([kv_secret("2")]).cloud("kv/data/db", versions("1 2 3:destroyed"));
    assert_eq!(command(mistake), "vault kv rollback -version=2 -mount=kv db");
    assert_eq!(command(moved_mount("kv")), "vault secrets move team kv");
}

fn moved() -> Status {
    Status::Unknown { why: "moved".into(), next_step: String::new(), moved_to: Some("team".into()) }
}

fn moved_mount(configured_path: &str) -> Scene {
    let mount = block(KV_MOUNT, &format!("path = \"{configured_path}\""));
    let old = scene([kv_mount(), kv_secret("1")]).config(mount).cloud("kv", moved()).cloud("kv/data/db", moved());
    old.found_at("kv=team").successor_of("kv", held_by("kv_0a1b2c3d", "")).successor_of("kv/data/db", versions("1"))
}

#[test]
fn a_moved_mount_goes_where_the_configuration_has_it() {
    let dropped = scene([]).previous(state_text(6, &[kv_mount()])).config(block(KV_MOUNT, "path = \"team\""));
    let dropped = dropped.cloud("kv", moved()).cloud("team", held_by("kv_0a1b2c3d", ""));

    check(&[
        ("the old path", moved_mount("kv"), "mount.kv replaced edit-config, v2.db replaced repoint"),
        ("the new path, after a refresh dropped it", dropped, "mount.kv dropped put-back"),
        ("the new path", moved_mount("team"), "mount.kv replaced repoint, v2.db replaced repoint"),
    ]);
    assert_eq!(first(&moved_mount("kv")).edits[0].text.as_deref(), Some("team"));
    assert_eq!(moved_mount("kv").diagnosed(|_, diagnosis| diagnosis.unchecked), 0);
}

#[test]
fn an_import_waits_for_the_arguments_that_it_would_lose() {
    let declared = |ignored| {
        let arguments = "mount = \"kv\"\nname = \"db\"\ndata_json = \"x\"\ndelete_all_versions = true";
        let body = format!("{arguments}\nlifecycle {{ ignore_changes = [{ignored}] }}");
        scene([]).config(block(KV_SECRET, &body)).cloud("kv/data/db", versions("1 2"))
    };
    check(&[
        ("the value alone is ignored", declared("data_json"), "v2.db dropped edit-config"),
        ("both are", declared("data_json, delete_all_versions"), "v2.db dropped put-back"),
    ]);
}

#[test]
fn a_mount_does_not_come_back_before_the_secrets_that_its_absence_protects() {
    let imports = |secret: String| {
        let declared = scene([]).config(block(KV_MOUNT, "path = \"kv\"") + &secret);
        let live = declared.cloud("kv", held_by("kv_0a1b2c3d", "")).cloud("kv/data/db", versions("1 2"));
        live.repaired(&Selection::default()).unwrap().0.imports.len()
    };
    let secret =
        |lifecycle| block(KV_SECRET, &format!("mount = \"kv\"\nname = \"db\"\ndata_json = \"x\"\n{lifecycle}"));
    assert_eq!([imports(secret("")), imports(secret("lifecycle { ignore_changes = all }"))], [0, 2]);
}

#[test]
fn no_recover_command_goes_to_another_server() {
    let deleted = kv_secret("1").set("metadata", json!({"version": "1", "deletion_time": CREATED}));
    let second = "provider \"vault\" {\naddress = \"https://second.example\"\n}\n".to_owned() + &block(KV_SECRET, "");
    let asking = |server| {
        scene([deleted.clone()])
            .config(second.clone())
            .environment("VAULT_ADDR", server)
            .cloud("kv/data/db", versions("1:deleted"))
    };
    check(&[
        ("the provider's server", asking("https://second.example"), "v2.db recoverable recover"),
        ("another", asking("https://first.example"), "v2.db recoverable none"),
    ]);
}
