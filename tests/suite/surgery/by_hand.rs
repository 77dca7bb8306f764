use std::sync::Arc;

use tfmend::cloud::Environment;
use tfmend::tui::{Driver, ScreenOptions, Theme};
use tfmend::workflow::Inputs;

use super::*;

fn thing() -> Item {
    let values =
        json!({"id": "a", "size": 1, "enabled": false, "tags": {"team": "x"}, "script": "$NEWER", "password": null});
    item("thing.a", values)
}

#[test]
fn an_attribute_keeps_its_type_and_comes_back_with_an_undo() {
    let desk = stack(&[thing()], "");
    let flags = "--set thing.a:id=7 --set thing.a:size=7 --set thing.a:enabled=true --set thing.a:tags.team=a=b";
    fix(&desk, &format!("{flags} --set thing.a:script=true")).exits(0).says("- script = ••••");
    let changed = thing().set("id", "7").set("size", 7).set("enabled", true).set("script", "true");
    assert_has(&desk, &[changed.set("tags", json!({"team": "a=b"}))]);
    desk.on_state("undo", "--yes").exits(0);
    assert_has(&desk, &[thing()]);
}

#[test]
fn a_secret_can_only_be_emptied_and_no_patch_holds_it() {
    let desk = stack(&[thing(), generator()], "");
    assert_refused(&desk, "--set random_password.db:result=abcdefghij", "it is a secret");
    assert_refused(&desk, "--set thing.a:password=abcdefghij", "it is a secret");
    assert_refused(&desk, &format!("--set thing.a:id={PASSWORD}"), "it is a secret");
    assert_refused(&desk, "--set thing.a:script=postgres://app:abcdefghij@db/shop", "it is a secret");
    assert_refused(&desk, "--import random_password.new=abcdefghij", "its id is the secret itself");
    desk.put("patch.json", desk.on_state("fix", "--set random_password.db:result= --emit patch").exits(0).out);
    fix(&desk, "--from patch.json").exits(0);
    assert_has(&desk, &[thing(), generator().set("result", "")]);
    desk.on_state("undo", "--yes").exits(0);
    assert_has(&desk, &[thing(), generator()]);
}

#[test]
fn a_change_that_cannot_be_made_says_why() {
    let desk = stack(&[thing()], &block("thing.a", ""));
    for (flags, why) in [
        ("--set thing.a:size=large", "not a number"),
        ("--set thing.a:tags=[]", "not a map"),
        ("--set thing.a:tags.other=x", "no such attribute"),
        ("--set thing.b:id=x", "no such instance"),
        ("--set thing.a=x", "is not ADDRESS:PATH=VALUE"),
        ("--import thing.a=x", "that address is taken"),
        ("--replace-provider mycorp/thing=other/thing", "nothing of the provider mycorp/thing"),
    ] {
        assert_refused(&desk, flags, why);
    }
    desk.run("fix --import thing.b=x").refuses("does not declare it");
}

#[test]
fn an_import_is_exported_as_a_command() {
    stack(&[thing()], "").on_state("fix", "--import thing.b=id/b --emit sh").exits(0).says("thing.b id/b");
}

#[test]
fn a_provider_is_replaced_with_its_alias_and_from_its_legacy_address() {
    let with = |provider: &str| {
        let mut state: Value = state_text(7, &[named("thing.a[0]", "x"), named("thing.a[1]", "y")]).parse().unwrap();
        state["resources"][0]["provider"] = provider.into();
        serde_json::to_string_pretty(&state).unwrap()
    };
    let new = r#"module.m.provider["example.org/new/thing"].second"#;
    for (recorded, typed) in [
        (r#"module.m.provider["example.org/old/thing"].second"#, "example.org/old/thing"),
        ("module.m.provider.thing.second", "-/thing"),
    ] {
        let desk = Desk::empty();
        desk.put(STATE, with(recorded));
        fix(&desk, &format!("--replace-provider {typed}=example.org/New/thing")).exits(0);
        assert_eq!(resources(&desk.read(STATE)), resources(&with(new)));
        desk.on_state("undo", "--yes").exits(0);
        assert_eq!(resources(&desk.read(STATE)), resources(&with(recorded)));
    }
}

#[test]
fn the_screen_stages_and_writes_a_change_by_hand() {
    let desk = stack(&[thing()], "");
    let inputs = Inputs { home: Some(desk.path("home")), ..Inputs::new(Environment::default()) };
    let mut screen = Driver::start(
        ScreenOptions::new(vec![desk.path(STATE)], Arc::new(inputs), Theme::colourless().unwrap()),
        80,
        24,
    );
    let refused = screen.settle().press(":").type_text("rename thing.x=thing.b").press("enter").text();
    assert!(refused.contains("the state has nothing there"), "{refused}");
    screen.press(":").type_text("--rename 'thing.a=thing.b'").press("enter").press("w").press("w").press("y");
    assert_has(&desk, &[thing().at("thing.b")]);
}

#[test]
fn an_attribute_is_not_set_in_several_states() {
    let desk = stack(&[thing()], "");
    desk.put("other.tfstate", desk.read(STATE).replace(LINEAGE, "other"));
    desk.run(&format!("fix {STATE} other.tfstate --set thing.a:id=7")).refuses("fits several");
}
