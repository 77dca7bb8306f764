use super::*;

const ERRORED: &str = "errored.tfstate";

fn before() -> Vec<Item> {
    vec![named("thing.kept", "kept"), named("thing.old", "old"), generator()]
}

fn after() -> Vec<Item> {
    vec![named("thing.kept", "kept"), named("thing.new", "new"), generator().set("result", "$ROTATED")]
}

fn crashed(serial: u64) -> Desk {
    let desk = stack(&before(), "");
    desk.put(ERRORED, state_text(serial, &after()));
    desk
}

#[test]
fn a_later_file_is_pushed_whole_put_away_and_undone() {
    let desk = crashed(10);
    let pushed = ["random_password.db unsaved push", "thing.new unsaved push", "thing.old unsaved push"];
    assert_eq!(desk.findings(""), pushed);
    fix(&desk, "").exits(0).says("push thing.new (added)").says("+ result = ••••").says("removes thing.old");
    assert_has(&desk, &after());
    assert!(!desk.path(ERRORED).exists() && desk.path("errored.tfstate.pushed-7").exists());
    assert!(desk.read(STATE).contains("\"serial\": 10,"));
    desk.on_state("undo", "--yes").exits(0);
    assert_has(&desk, &before());
    assert_eq!(desk.read(ERRORED), state_text(10, &after()));
    desk.on_state("scan", "").exits(2);
}

#[test]
fn an_undo_of_a_push_keeps_away_from_later_work() {
    let desk = crashed(8);
    fix(&desk, "").exits(0);
    desk.put(STATE, desk.read(STATE).replace("\"serial\": 8", "\"serial\": 9").replace("-rotated", "-later"));
    desk.on_state("undo", "--yes").refuses("the state has changed since");
}

#[test]
fn a_state_that_has_moved_on_gets_only_what_it_lacks() {
    let desk = crashed(7);
    fix(&desk, "").exits(0).says("Not merged: random_password.db: errored.tfstate differs in result");
    assert_has(&desk, &[&before()[..], &[named("thing.new", "new")]].concat());
    // Only the file has that password.
    desk.on_state("scan", "").exits(2).says("Check which of the two is in use for random_password.db");
    desk.on_state("undo", "--yes").exits(0);
    assert_has(&desk, &before());
}

#[test]
fn an_old_file_does_not_bring_back_what_is_no_longer_declared_or_has_moved() {
    let desk = crashed(3);
    assert_eq!(desk.findings(""), ["random_password.db unsaved push"]);
    desk.put("main.tf", block("thing.kept", ""));
    assert_refused(&desk, "--push errored.tfstate", "does not show that it is still wanted");
    let moved = stack(&[named("thing.renamed", "new")], "");
    moved.put(ERRORED, state_text(7, &[named("thing.new", "new")]));
    assert_refused(&moved, "--push errored.tfstate", "nothing can be merged");
}

#[test]
fn a_file_that_does_not_fit_is_named_and_changes_nothing() {
    let whole = state_text(8, &after());
    for (text, why) in [
        (whole.replace(LINEAGE, "other"), "lineage differs"),
        (whole[..whole.len() / 2].to_owned(), "cannot be read"),
        (state_text(8, &before()), "the state has all that"),
    ] {
        let desk = crashed(8);
        desk.put(ERRORED, text);
        assert_refused(&desk, "--push errored.tfstate", why);
        let is_unread = why == "cannot be read";
        desk.on_state("scan", "").exits(if is_unread { 3 } else { 0 }).says(why);
        fix(&desk, "--forget thing.kept").exits(i32::from(is_unread));
    }
    assert_refused(&crashed(8), "--push missing.tfstate", "missing.tfstate cannot be read");
    assert_refused(&crashed(8), "--forget thing.kept", "only errored.tfstate has");
    assert_refused(&crashed(8), "--push errored.tfstate --forget thing.kept", "together with another");
}

#[test]
fn a_patch_file_pushes_only_what_was_approved() {
    let desk = crashed(8);
    desk.put("patch.json", desk.on_state("fix", "--emit patch").exits(0).out);
    desk.on_state("fix", "--emit sh").exits(0).says("--push");
    desk.put(ERRORED, state_text(8, &[named("thing.other", "other")]));
    assert_refused(&desk, "--from patch.json", "has changed since");
    desk.put(ERRORED, state_text(8, &after()));
    fix(&desk, "--from patch.json").exits(0);
    assert_has(&desk, &after());
}

#[test]
fn a_push_keeps_what_is_still_declared() {
    let desk = crashed(10);
    desk.put("main.tf", [block("thing.old", ""), block("thing.new", "")].concat());
    desk.run(&format!("fix {WRITE}")).exits(0).says("The file lacks thing.old");
    assert_has(&desk, &[&after()[..], &[named("thing.old", "old")]].concat());
}

#[test]
fn a_merge_tells_objects_apart_by_their_place_and_generators_by_their_values() {
    let mount = |address, namespace| item(address, json!({"id": "kv", "namespace": namespace}));
    let desk = stack(&[mount("thing.a", "one"), generator()], "");
    desk.put(ERRORED, state_text(7, &[mount("thing.b", "two"), generator().at("random_password.moved")]));
    assert_eq!(desk.findings(""), ["thing.b unsaved push"]);
}
