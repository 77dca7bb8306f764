use serde_json::{Value, json};

use super::*;

fn with_patch() -> Desk {
    let desk = rotated();
    desk.put("patch.json", desk.on_state("fix", "--emit patch").exits(0).out);
    desk
}

const APPLY: &str = "--from patch.json --write --yes";

#[test]
fn a_patch_applies_once() {
    let desk = with_patch();
    desk.on_state("fix", APPLY).exits(0);
    desk.on_state("fix", APPLY).exits(0).says("already applied");
    assert_eq!(desk.read(STATE), repaired_text());
}

#[test]
fn a_patch_needs_its_old_references_and_not_its_serial() {
    let desk = with_patch();
    desk.put(STATE, state_text(20, &[aws_secret(), refreshed()]));
    desk.on_state("fix", APPLY).exits(0).says("made at serial 7");
    assert_eq!(desk.read(STATE), state_text(21, &[aws_secret(), secret("$V2")]));
}

#[test]
fn a_patch_for_another_state_is_refused() {
    for (state, why) in [
        (state_text(7, &[refreshed()]).replace(LINEAGE, "other"), "lineage"),
        (state_text(8, &[secret("$V3")]), "no longer holds the old value"),
        (state_text(8, &[vault()]), "no such instance"),
    ] {
        let desk = with_patch();
        desk.put(STATE, &state);
        desk.on_state("fix", APPLY).refuses(why);
        assert_eq!(desk.read(STATE), state);
    }
}

#[test]
#[rustfmt::skip]
fn a_malformed_or_forged_patch_is_refused() {
    let desk = with_patch();
    let (before, good) = (desk.read(STATE), desk.read("patch.json"));
    let changing = |change: Value| {
        let mut patch: Value = good.parse().unwrap();
        patch["changes"] = json!([change]);
        spell(&patch.to_string())
    };
    let setting = |address, set| changing(json!({"repair": "repoint", "address": address, "attributes": [set]}));
    for (patch, why) in [
        (good[..good.len() / 2].to_owned(), "not a patch file"),
        (good.replace("\"repoint\"", "\"destroy\""), "not a patch file"),
        (good.replace("\"format_version\": 1", "\"format_version\": 2"), "unknown format 2"),
        (changing(json!({"repair": "forget", "address": SECRET, "id": "$DB/$V3"})), "its id differs"),
        (setting(SECRET, json!({"path": "/attributes/value", "old": "$PASSWORD", "new": "mine"})), "not a reference"),
        (setting(SECRET, json!({"path": "/status", "new": "tainted"})), "not a reference"),
        (setting(SECRET, json!({"path": "/attributes/name", "old": "db", "new": "other"})), "not a reference"),
        (setting(SECRET, json!({"path": "/attributes/id", "old": "$DB/$V1", "new": "anything"})), "not a reference"),
        (setting(SECRET, json!({"path": "/attributes/id", "old": "$DB/$V1", "new": "$KV/secrets/root/$V1"})), "not a reference"),
        (setting(SECRET, json!({"path": "/attributes/id", "old": "$DB/$V1", "new": "$DB"})), "malformed"),
        (setting(APP, json!({"path": "/attributes/setting", "at": 0, "old": "$DB/$V1", "new": "$DB/$V2; reboot"})), "not a reference"),
    ] {
        desk.put("patch.json", patch);
        desk.on_state("fix", APPLY).refuses(why);
    }
    assert_eq!(desk.read(STATE), before);
}

#[test]
fn a_patch_does_not_forget_what_has_come_back_under_the_same_id() {
    let mount = |accessor: &str| item("vault_mount.kv", json!({"id": "kv", "path": "kv", "accessor": accessor}));
    let later = google_secret().set("create_time", "2025-01-01T00:00:00Z");
    for (then, name, now) in [(mount("kv_1"), "kv", mount("kv_2")), (google_secret(), "$GSM", later)] {
        let desk = Desk::of(std::slice::from_ref(&then));
        desk.put("patch.json", desk.on_state("fix", &format!("--gone {name} --emit patch")).exits(0).out);
        desk.put(STATE, state_text(9, &[now]));
        desk.on_state("fix", APPLY).refuses("it has been re-created");
        desk.put(STATE, state_text(9, &[then]));
        desk.on_state("fix", APPLY).exits(0).says("Written");
    }
    let server = live::azure(&["$V1"]);
    let desk = Desk::of(&[vault()]).connected(&server);
    desk.put("patch.json", desk.on_state("fix", "--gone kv-shop --emit patch").exits(0).out);
    desk.on_state("fix", &format!("--live {APPLY}")).refuses("the cloud has it again");
}

#[test]
fn a_forget_is_applied_without_the_evidence_that_it_was_made_from() {
    let desk = rotated();
    desk.put("patch.json", desk.on_state("fix", "--gone kv-shop --emit patch").exits(0).out);
    desk.on_state("fix", APPLY).exits(0);
    assert!(!desk.on_state("list", "").out.contains(SECRET));
}

#[test]
fn a_patch_is_ascii_and_a_garbled_one_is_never_already_applied() {
    let address = "terraform_data.app[\"münchen\"]";
    let desk = Desk::of(&[app("", VAULT).at(address)]);
    let patch = desk.on_state("fix", &format!("--forget '{address}' --emit patch")).exits(0).out;
    assert!(patch.is_ascii());
    desk.put("patch.json", patch.replace("\\u00fc", "├╝"));
    desk.on_state("fix", APPLY).refuses("another encoding");
}

#[test]
fn a_patch_without_an_id_does_not_forget_a_later_instance() {
    let instance = |id| item("aws_instance.web", json!({"id": id}));
    let desk = Desk::of(&[instance("i-first")]);
    desk.put("patch.json", desk.on_state("fix", "--forget aws_instance.web --emit patch").exits(0).out);
    desk.put(STATE, state_text(9, &[instance("i-second")]));
    desk.on_state("fix", APPLY).refuses("no id to compare");
}

#[test]
fn an_old_patch_does_not_forget_what_could_have_come_back_unseen() {
    for (object, name) in [(ssm_parameter(1), "$SSM"), (vault(), "kv-shop")] {
        let desk = Desk::of(std::slice::from_ref(&object));
        desk.put("patch.json", desk.on_state("fix", &format!("--gone {name} --emit patch")).exits(0).out);
        desk.put(STATE, state_text(9, std::slice::from_ref(&object)));
        desk.on_state("fix", APPLY).refuses("an apply may have made it again");
        desk.put(STATE, state_text(7, &[object]));
        desk.on_state("fix", APPLY).exits(0).says("Written");
    }
}
