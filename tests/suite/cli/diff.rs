//! `tfmend diff`

use serde_json::json;

use super::*;

fn desk() -> Desk {
    let machine =
        |size: &str, token: &str| item("acme_machine.web", json!({"id": "m-1", "size": size, "token": token}));
    let tokens = |key: &str| {
        item("acme_map.tokens", json!({"map": {key: "x"}}))
            .with("sensitive_attributes", json!([[{"type": "get_attr", "value": "map"}]]))
    };
    let desk =
        Desk::of(&[secret("$V2").set("value", "$NEWER"), machine("large", "$ROTATED"), tokens("$NEWER"), generator()]);
    desk.put("old", state_text(6, &[vault(), secret("$V1"), machine("small", "$PASSWORD"), tokens("$PASSWORD")]));
    desk
}

#[test]
fn it_shows_plain_values_and_only_that_a_secret_has_changed() {
    let ran = desk().run("diff old .").exits(0).says("1 removed, 1 added, 3 changed");
    ran.says(&format!("removed  {VAULT}"))
        .says(&format!("added    {GENERATOR}"))
        .says("- size = small\n    + size = large\n    ~ token changed")
        .says("+ id = $DB/$V2")
        .says("~ value changed")
        .says("~ map.•••• changed");
}

#[test]
fn its_next_command_puts_a_removed_instance_back() {
    let desk = desk();
    let report = desk.run("diff old . --format json").exits(0).json();
    assert_eq!(report["changes"][0], json!({"address": VAULT, "change": "removed", "attributes": []}));
    let next = report["next"][0].as_str().unwrap().strip_prefix("tfmend ").unwrap();
    desk.run(&format!("{next} --write --yes --no-rehearse")).exits(0);
    desk.run("diff old .").says("0 removed");
}

#[test]
fn a_state_does_not_differ_from_itself_and_bad_input_is_named() {
    let desk = desk();
    desk.run("diff old old").exits(0).says("0 removed, 0 added, 0 changed");
    desk.run("diff absent .").refuses("absent");
    desk.run("diff backend:x .").refuses("no serial");
    desk.run("diff backend .").refuses("no earlier version");
}
