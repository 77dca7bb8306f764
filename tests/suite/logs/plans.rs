//! A pasted plan, with or without an error after it.

use serde_json::json;

use super::*;

const GENERATOR: &str = "random_password.app";

fn read(log: &str) -> Reading {
    let items = [
        item(GENERATOR, json!({"id": "none", "result": "$PASSWORD"})),
        item("random_password.other", json!({"id": "none", "result": "x"})),
        item("acme_user.app", json!({"id": "app"})).after(GENERATOR),
        item("acme_role.a", json!({"id": "deployer"})),
        item("acme_role.b", json!({"id": "deployer"})),
        item("acme_role.elsewhere", json!({"id": "deployer", "namespace": "team"})),
    ];
    Reading::beside(&items, log)
}

fn change(address: &str, heading: &str, lines: &str) -> String {
    let labels = address.replace('.', "\" \"");
    format!("  # {address} {heading}\n-/+ resource \"{labels}\" {{\n{lines}\n    }}\n\nPlan: 1 to add, 0 to change.\n")
}

#[test]
fn the_argument_that_forces_a_replacement_is_named_in_every_form_of_plan() {
    let plan = change(GENERATOR, "must be replaced", "      ~ length = 16 -> 24 # forces replacement");
    for log in [
        plan.clone(),
        plan.split_once('\n').unwrap().1.to_owned(),
        plan.replace("      ~", "!      "),
        plan.replace(" must be replaced", "\x1b[0m must be \x1b[1m\x1b[31mreplaced\x1b[0m"),
        plan.lines().map(|line| format!("2026-05-06T03:02:43.522Z {line}\r\n")).collect(),
        plan.replace("      ~ length", &("      ~ other = 1 -> 2\n".repeat(200) + "      ~ length")),
        format!(
            "-/+ {GENERATOR} (new resource required)\n  id: \"a\" => <computed> (forces new resource)\n  length: \"16\" => \"24\" (forces new resource)\n"
        ),
    ] {
        let reading = read(&log);
        assert_eq!(reading.summary(), [format!("failed {GENERATOR}")], "{log}");
        assert!(reading.found.failed[0].effect.harm.is_some());
        reading.says(&["because of the change to `length`.", "ignore_changes = [length]", "goes to acme_user.app"]);
    }
}

#[test]
fn nothing_inside_a_value_is_taken_for_an_argument() {
    let lines = "      ~ settings = {\n          ~ \"$PASSWORD\" = 1 -> 2 # forces replacement\n        }\n      \
        ~ script = <<-EOT # forces replacement\n          }\n          + word = 1 # forces replacement\n        EOT\n      \
        ~ rule {\n          + inner { # forces replacement\n            }\n        }";
    read(&change("acme_user.app", "must be replaced", lines)).says(&["the change to `settings`, `script` and `rule`."]);
}

#[test]
fn a_rotation_that_was_asked_for_is_no_harm() {
    for (heading, lines) in [
        ("must be replaced", "      ~ keepers = { # forces replacement\n        }"),
        ("will be replaced, as requested", ""),
    ] {
        let reading = read(&change(GENERATOR, heading, lines));
        assert!(reading.found.failed.is_empty() && !reading.found.answers[0].is_open, "{heading}");
        reading.says(&["Check that you mean to replace random_password.app."]);
    }
    read(&change("acme_user.app", "is tainted, so must be replaced", "")).says(&["--untaint acme_user.app"]);
}

#[test]
fn a_plan_that_was_applied_is_told_as_past() {
    let applied = |address| {
        let plan = change(address, "must be replaced", "      ~ length = 1 -> 2 # forces replacement");
        read(&format!("{plan}{address}: Destruction complete after 0s\n{address}: Creation complete after 0s\n"))
    };
    applied(GENERATOR).says(&["The run has replaced random_password.app"]);
    assert!(applied(GENERATOR).found.failed.is_empty());
    applied("acme_user.app").says(&["run that worked"]);
}

#[test]
fn a_destroy_beside_a_create_may_be_a_rename() {
    let destroy = format!("  # {GENERATOR} will be destroyed\n");
    let both = format!("{destroy}  # module.db.{GENERATOR} will be created\n");
    for log in [both.clone(), both.repeat(2), both + "  # random_password.new will be created\n"] {
        read(&log).says(&["--rename random_password.app=module.db.random_password.app"]);
    }
    read(&destroy).says(&["deletes the password"]);
}

#[test]
fn only_instances_with_one_id_in_one_place_share_an_object() {
    let update = |address| read(&change(address, "will be updated in-place", ""));
    update("acme_role.a").says(&["acme_role.a and acme_role.b have the same id", "--forget acme_role.a"]);
    update("acme_role.elsewhere").says(&["run that worked"]);
    update(GENERATOR).says(&["run that worked"]);
}

#[test]
fn a_plan_of_another_state_is_not_used() {
    let reading = read(&change("acme_user.unknown", "must be replaced", ""));
    assert!(!reading.is_about);
    reading.says(&["about another state"]);
}

#[test]
fn a_taken_name_is_explained_by_the_rest_of_the_log() {
    let error = |address| format!("Error: creating: the user \"app\" already exists\n\n  with {address},\n");
    let plan = change("acme_user.app", "must be replaced", "      ~ kind = 1 -> 2 # forces replacement");
    read(&(plan + &error("acme_user.app"))).says(&["Undo the change to `kind`", "Keep `create_before_destroy`"]);
    read(&error("acme_user.app")).says(&["nothing to import"]);
    let run = "acme_user.app: Refreshing state... [id=app]\n".to_owned() + &error("acme_user.new");
    read(&run).says(&["--rename acme_user.app=acme_user.new"]);
}
