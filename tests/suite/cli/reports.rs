use std::fs::File;

use serde_json::json;

use super::*;
use crate::server::{Reply, Server};

#[test]
fn the_json_has_its_fields() {
    let report = rotated().on_state("scan", "--format json").exits(2).json();
    let source = json!({"source": STATE, "workspace": "default", "lineage": LINEAGE, "serial": 7, "instances": 3, "references": 3, "unchecked": 3});
    assert_eq!((&report["format_version"], &report["sources"]), (&json!(1), &json!([source])));
    assert_eq!(report["next"][0], "tfmend fix terraform.tfstate --write");
    assert!(report["verdict"].is_string() && report["notes"].is_array());
    let [producer, consumer] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    for (field, value) in [
        ("source", STATE),
        ("address", SECRET),
        ("role", "producer"),
        ("kind", "outdated"),
        ("repair", "repoint"),
        ("cause", "$DB"),
    ] {
        assert_eq!(producer[field], spell(value));
    }
    assert_eq!(
        producer["attributes"][0],
        json!({"path": "id", "reference": spell("$DB/$V1"), "current": spell("$DB/$V2")})
    );
    assert_eq!((&producer["evidence"][0]["origin"], &consumer["role"]), (&json!("state"), &json!("consumer")));
    assert!(producer["evidence"][0]["says"].is_string() && producer["if_left_alone"].is_string());
}

#[test]
fn what_was_not_checked_is_counted_and_not_called_healthy() {
    let desk = Desk::of(&[vault(), secret("$V1")]);
    desk.on_state("scan", "")
        .exits(0)
        .says("NOT CHECKED against the cloud: 2 references")
        .says("scan terraform.tfstate --live");
    assert_eq!(desk.on_state("refs", "--format json").json()["references"][1]["status"], "unchecked");
}

#[test]
fn what_the_operator_states_is_labelled() {
    rotated().on_state("fix", "--gone kv-shop").exits(0).says("You told tfmend that");
}

#[test]
fn standard_input_is_read_and_never_written() {
    let desk = rotated();
    let piped = |line| Ran::of(desk.command(line).stdin(File::open(desk.path(STATE)).unwrap()));
    piped("scan -").exits(2).says(SECRET);
    piped("fix - --write --yes").refuses("--out");
}

#[test]
fn a_source_that_cannot_be_written_is_not_told_to_write() {
    let desk = rotated();
    desk.put("marked.tfstate", format!("\u{feff}{}", desk.read(STATE)));
    let report = desk.run("scan marked.tfstate --format json").exits(2).json();
    assert_eq!(report["next"][0], "tfmend fix marked.tfstate --out patched.tfstate");
}

fn leaked() -> Desk {
    let secrets = (0..40).map(|number| {
        in_vault("secret", &format!("s{number}"), "$V1").set("version", "$V2").at(&format!("{SECRET}[{number}]"))
    });
    let desk = Desk::of(&Vec::from_iter(secrets));
    desk.put("main.tf", block(SECRET, "count = 40\nvalue = \"$PASSWORD\""));
    desk
}

#[test]
fn one_event_is_told_once_and_details_has_the_rest() {
    let summary = leaked().run("scan").exits(2).says("40 secrets in kv-shop: rotated").says("--details").out;
    assert!(summary.lines().count() < 30 && summary.matches("ignore_changes = [value]").count() == 1);
    let whole = leaked().run("scan --details").exits(2).says(&format!("{SECRET}[39]")).out;
    assert!(whole.matches("+ id = ").count() == 40 && whole.matches("ignore_changes = [value]").count() == 1);
}

#[test]
fn a_check_is_not_suggested_again_without_the_step_that_changes_its_answer() {
    let server = Server::azure(&[], |_| Reply::new(403, json!({"error": {"code": "Forbidden"}})));
    let out = Desk::of(&[secret("$V1")]).connected(&server).run("scan --live").exits(3).out;
    let steps: Vec<_> = out.rsplit_once("Next:\n").unwrap().1.lines().collect();
    assert!(steps[0].starts_with("  1. Grant Key Vault Reader"), "{steps:?}");
    assert_eq!(
        steps[steps.len() - 2..].iter().map(|step| &step[5..]).collect::<Vec<_>>(),
        ["tfmend scan --live", "tfmend guard"]
    );
}
