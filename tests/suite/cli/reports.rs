use std::collections::HashSet;
use std::fs::{self, File};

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
        json!({"path": "id", "by": "reference", "reference": spell("$DB/$V1"), "current": spell("$DB/$V2")})
    );
    assert_eq!((&producer["evidence"][0]["origin"], &consumer["role"]), (&json!("state"), &json!("consumer")));
    assert!(producer["evidence"][0]["says"].is_string() && producer["if_left_alone"].is_string());
}

#[test]
fn what_was_not_checked_is_counted_and_not_called_healthy() {
    let desk = Desk::of(&[vault(), secret("$V1")]);
    desk.on_state("scan", "").exits(0).says("Cloud: NOT CHECKED (2 references)").says("scan terraform.tfstate --live");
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

/// Those of four words or more, without the labels and the names of stacks in front of them.
fn repeated_sentences(report: &str) -> Vec<String> {
    let (mut seen, mut repeated) = (HashSet::new(), Vec::new());
    // A heading names its event for each stack, and a table names its columns.
    for line in report.lines().filter(|line| line.starts_with(' ') || !line.contains("  ")) {
        let line = line.rsplit("  ").next().unwrap();
        let line = if line.ends_with(" instances)") { line.rsplit_once(" (").unwrap().0 } else { line };
        let labels = ["Note: ", "Verdict: ", "What to do: ", "edit-config: ", "repoint: ", "forget: "];
        let line = labels.iter().find_map(|label| line.strip_prefix(label)).unwrap_or(line);
        let is_command = ["tfmend ", "az ", "aws ", "gcloud ", "vault "].iter().any(|it| line.starts_with(it));
        for sentence in line.split(". ").filter(|_| !is_command && !line.contains(" = ")) {
            let sentence = sentence.trim_end_matches('.').to_lowercase();
            let is_pointer = sentence.ends_with(" above") || sentence.ends_with(" below");
            let is_label = sentence.starts_with("cloud: ");
            if sentence.split(' ').count() >= 4 && !is_pointer && !is_label && !seen.insert(sentence.clone()) {
                repeated.push(sentence);
            }
        }
    }
    repeated
}

#[test]
fn no_sentence_stands_twice_in_the_report_on_a_recorded_incident() {
    let (mut reports, mut repeated) = (0, Vec::new());
    for folder in fs::read_dir(in_tests("lab/incidents")).unwrap().flatten().map(|entry| entry.path()) {
        let Ok(state) = fs::read(folder.join("recorded").join(STATE)) else { continue };
        let desk = Desk::empty();
        desk.put(STATE, state);
        let mut flags = format!("--config {}", shlex::try_quote(folder.join("config").to_str().unwrap()).unwrap());
        for (flag, name) in [("--log", "error.log"), ("--previous", "previous.tfstate")] {
            if let Ok(content) = fs::read(folder.join("recorded").join(name)) {
                desk.put(name, content);
                flags += &format!(" {flag} {name}");
            }
        }
        for (subcommand, flag) in [("scan", ""), ("scan", "--details"), ("fix", "--no-rehearse")] {
            let out = desk.on_state(subcommand, &format!("{flags} {flag}")).out;
            reports += usize::from(out.contains("Verdict: "));
            let named = |sentence| format!("{subcommand} in {}: {sentence}", folder.display());
            repeated.extend(repeated_sentences(&out).into_iter().map(named));
        }
    }
    assert!(reports >= 150 && repeated.is_empty(), "{reports} reports\n{}", repeated.join("\n"));
}

#[test]
fn a_cure_that_is_a_step_is_led_to_and_not_repeated() {
    let server = Server::azure(&[], |_| Reply::new(403, json!({"error": {"code": "Forbidden"}})));
    let out = Desk::of(&[secret("$V1")]).connected(&server).run("scan --live").says("see step 1 below").out;
    assert_eq!(out.to_lowercase().matches("grant key vault reader").count(), 1, "{out}");
}

#[test]
fn a_cure_that_two_stacks_share_is_said_for_the_first() {
    let desk = rotated();
    desk.put("second.tfstate", desk.read(STATE).replace(LINEAGE, "second"));
    let out = desk.run("scan terraform.tfstate second.tfstate").says("repoint: as in terraform.tfstate above").out;
    assert_eq!(repeated_sentences(&out), [""; 0]);
}

#[test]
fn after_a_forget_the_configuration_shows_which_stack_creates_the_mount() {
    let desk = Desk::empty();
    desk.put("ci/terraform.tfstate", state_text(3, &[kv_secret("1")]));
    desk.put("ci/main.tf", block(KV_SECRET, "mount = \"kv\"\nname = \"db\""));
    desk.put("vault/terraform.tfstate", state_text(3, &[generator()]).replace(LINEAGE, "vault"));
    desk.put("vault/main.tf", block(KV_MOUNT, "path = \"kv\"\ntype = \"kv\""));
    let out =
        desk.run("scan ci vault --gone kv").says("vault manages the mount. Repair and apply that stack first.").out;
    assert!(!out.contains("another mount"), "{out}");
}
