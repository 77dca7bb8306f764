//! A policy job has the plan's JSON, and neither the state nor Terraform.

use super::*;

fn job(sketch: Sketch) -> (Desk, Server) {
    let cloud = azure(&["$V1", "$V2"]);
    let desk = Desk::empty().connected(&cloud);
    desk.put("plan.json", sketch.text(&shop("$V1", "$V1")));
    (desk, cloud)
}

fn rollback() -> Sketch {
    plan().finds(refreshed().set("value", "rotated-$PASSWORD")).updates(SECRET, json!({"value": "$PASSWORD"}))
}

#[test]
fn the_drift_shows_a_rollback_without_any_value_from_the_store() {
    let (desk, _cloud) = job(rollback());
    let ran =
        desk.run("guard --plan plan.json --metadata-only").exits(2).says("The value was changed outside Terraform.");
    assert!(!ran.says("The commands are for the Terraform directory.").out.contains("serial"));
    let piped =
        Ran::of(desk.command("guard --plan - --format json").stdin(fs::File::open(desk.path("plan.json")).unwrap()));
    let entry = apply_of(&piped.exits(2))["harms"][0]["allow"].as_str().unwrap().to_owned();
    desk.put(".tfmend-allow", entry);
    desk.run("guard --plan plan.json").exits(0).says("the saved plan that plan.json was made from");
}

#[test]
fn a_checkout_that_was_never_initialised_is_no_obstacle() {
    let (desk, _cloud) = job(plan().updates(APP, json!({"size": 2})));
    desk.put("main.tf", "terraform {\n  backend \"s3\" {}\n}\n");
    desk.run("guard --plan plan.json").exits(0).says("0 to add, 1 to change, 0 to destroy. No harm.");
}

#[test]
fn a_first_plan_has_no_state_at_all() {
    let desk = Desk::empty();
    desk.put("plan.json", plan().creates(GENERATOR, json!({})).text(&[]));
    desk.run("guard --plan plan.json").exits(0).says("1 to add");
}

#[test]
fn what_is_no_plan_is_refused() {
    let (desk, _cloud) = job(rollback());
    desk.put("cut.json", &desk.read("plan.json")[..200]);
    desk.run("guard --plan cut.json").refuses("truncated");
    desk.put("state.json", state_text(7, &[vault()]));
    desk.run("guard --plan state.json").refuses("state");
}

#[test]
fn an_unsaved_state_beside_the_plan_is_seen() {
    let (desk, _cloud) = job(plan());
    desk.put("errored.tfstate", state_text(8, &[aws_key()]));
    desk.run("guard --plan plan.json").exits(2).says("terraform state push errored.tfstate");
}
