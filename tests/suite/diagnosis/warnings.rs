use serde_json::json;
use tfmend::evidence::{Presence, Status};

use crate::support::*;

const GENERIC: &str = "vault_generic_secret.db";

fn generic() -> Item {
    item(GENERIC, json!({"id": "kv/db", "path": "kv/db"}))
}

#[test]
#[rustfmt::skip]
fn what_no_repair_of_the_state_prevents_gets_a_note() {
    let azure = |list| scene([secret("$V1")]).cloud("$DB", versions(list));
    let vault = |item, list| scene([item]).cloud("kv/db", versions(list));
    let is_unlisted = Status::Present(Presence { is_unlisted: true, ..Presence::default() });
    let remote = item("data.terraform_remote_state.hub", json!({"outputs": {"db": "$DB/$V1"}}));
    for (scene, says) in [
        (azure("$V1"), ""),
        (azure("$V1 $V2:disabled"), "Plans fail with 403"),
        (azure("$V1 $V2:expired"), "has expired"),
        (azure("$V1").cloud("$KV", is_unlisted), "kv-shop exists, but Azure's list"),
        (scene([remote]).cloud("$DB", versions("$V1 $V2")), "apply that state first"),
        (vault(generic(), "1"), ""),
        (vault(generic(), "1 2"), "only a plan can show a rotation"),
        (vault(generic(), ""), "only a plan can show a rotation"),
        (vault(generic(), "1 2").config(ignoring(GENERIC, "data_json")), ""),
        (vault(generic().set("disable_read", true), "1 2"), ""),
    ] {
        let notes = scene.diagnosed(|_, diagnosis| diagnosis.notes.concat());
        assert!(notes.contains(says) && notes.is_empty() == says.is_empty(), "{notes:?}, not {says:?}");
    }
}

#[test]
fn an_apply_overwrites_a_deleted_generic_secret() {
    let deleted = scene([generic()]).cloud("kv/db", versions("1:deleted"));
    assert!(deleted.diagnosed(|_, diagnosis| diagnosis.findings[0].harm.is_some()));
    let ignored = deleted.config(ignoring(GENERIC, "data_json"));
    assert!(ignored.diagnosed(|_, diagnosis| diagnosis.findings[0].harm.is_none()));
}

#[test]
fn an_apply_enables_an_old_google_version_again() {
    let rotated = scene([google_version("1")]).cloud("$GSM", versions("1:disabled 2"));
    assert!(rotated.diagnosed(|_, diagnosis| diagnosis.findings[0].if_left_alone.contains("enables it again")));
}

#[test]
fn an_id_that_the_cloud_did_not_confirm_is_not_called_current() {
    let seen = |status| {
        let noted = |notes: &[String]| notes.concat().contains("did not confirm the id of kv-shop");
        scene([vault()]).cloud("$KV", status).diagnosed(|_, it| (it.unchecked, noted(&it.notes)))
    };
    assert_eq!([seen(versions("")), seen(held_by("$ARM", ""))], [(1, true), (0, false)]);
}

#[test]
fn a_parameters_label_is_not_checked() {
    let unchecked = |text| scene([app(text, VAULT)]).cloud("$SSM", versions("1")).diagnosed(|_, it| it.unchecked);
    assert_eq!([unchecked("$SSM:live"), unchecked("$SSM:1")], [1, 0]);
}

#[test]
fn a_deleted_vault_with_another_id_is_said_to_be_another() {
    let says_so = |id: &str| {
        let recovery = tfmend::stores::Recovery { unique_id: Some(spell(id)), ..Default::default() };
        let scene = scene([vault()]).cloud("$KV", tfmend::evidence::Status::Recoverable { until: None, recovery });
        scene.diagnosed(|_, it| it.findings[0].evidence[0].text.contains("another vault of that name"))
    };
    assert_eq!([says_so("$MOVED"), says_so("$ARM")], [true, false]);
}
