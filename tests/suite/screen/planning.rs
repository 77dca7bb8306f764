//! The plan that the review starts, and the one that `v` runs.

use super::*;
use crate::backend::shown::Shown;
use crate::support::{aws_version, block, ignoring, state_text};

const DB: &str = "azurerm_key_vault_secret.db";
const VAULT: &str = "azurerm_key_vault.shop";

/// Of the demo's incident, only the rotated secret. The plans change nothing until a test says otherwise.
fn rotated() -> Incident {
    let incident = Incident::remote();
    incident.edit_state(|state| {
        let is_kept = |resource: &serde_json::Value| matches!(resource["name"].as_str(), Some("shop" | "db"));
        let is_in_vault = |resource: &serde_json::Value| resource["type"] != "azurerm_linux_web_app";
        state["resources"].as_array_mut().unwrap().retain(|resource| is_kept(resource) && is_in_vault(resource));
    });
    incident.put("demo/main.tf", &(block(VAULT, "") + &ignoring(DB, "value")));
    let choice = format!("if grep -q {NEW_VERSION} $stored; then which=with; else which=without; fi");
    incident.put("backend/before-show", &format!("{choice}\ncat $BACKEND/plan-$which; exit"));
    incident.put("backend/plan-without", &Shown::of(&incident.state()).text());
    incident.put("backend/plan-with", &repaired(&incident).text());
    incident
}

fn repaired(incident: &Incident) -> Shown {
    Shown::of(&incident.state().replace(OLD_VERSION, NEW_VERSION))
}

fn destroying() -> Incident {
    let incident = rotated();
    incident.put("backend/plan-with", &repaired(&incident).replacing(VAULT, "location", "northeurope").text());
    incident
}

fn is_written(incident: &Incident) -> bool {
    incident.state().contains(NEW_VERSION)
}

/// The review is open, and its plan has not ended.
fn while_planning(incident: &Incident) -> Driver {
    let mut screen = incident.open();
    screen.press("c a").type_ahead("enter").settle_until(|screen| screen.text().contains("Review ·"));
    screen
}

fn farewell(screen: &mut Driver) -> String {
    screen.press("q").ending().unwrap().0.iter().map(|line| format!("{line}\n")).collect()
}

#[test]
fn five_keys_end_in_safe_to_apply() {
    let incident = rotated();
    let mut screen = incident.open();
    snapshot("rehearsed-safe", screen.press("c a enter"));
    lacks(&screen, "safe to apply");
    shows(screen.press("w y"), "The plan shows no harm: safe to apply");
    lacks(&screen, SECRET);
    let left = farewell(&mut screen);
    assert!(is_written(&incident) && left.contains("it is safe to apply") && left.ends_with(" apply\n"), "{left}");
}

#[test]
fn a_yes_during_the_plan_writes_once_the_plan_allows_it() {
    let incident = rotated();
    let mut screen = while_planning(&incident);
    snapshot("question-while-planning", screen.type_ahead("w"));
    shows(screen.type_ahead("y"), "writes if the plan allows it");
    assert!(!is_written(&incident));
    shows(screen.settle(), "safe to apply");
    assert!(is_written(&incident));
}

#[test]
fn a_yes_during_the_plan_does_not_count_against_it() {
    for keys in ["w y", "w"] {
        let incident = destroying();
        let mut screen = while_planning(&incident);
        snapshot("rehearsed", screen.type_ahead(keys).settle());
        screen.press("y");
        assert!(!is_written(&incident));
    }
}

#[test]
fn a_yes_during_the_plan_can_be_taken_back() {
    for keys in ["esc", "w n", "q"] {
        let incident = rotated();
        lacks(while_planning(&incident).type_ahead("w y").type_ahead(keys).settle(), "Written");
        assert!(!is_written(&incident), "{keys}");
    }
}

#[test]
fn a_question_that_is_open_when_the_plan_ends_can_still_be_answered() {
    let incident = rotated();
    let mut screen = while_planning(&incident);
    lacks(screen.type_ahead("w").settle(), "still running");
    shows(screen.press("y"), "Written");
}

#[test]
fn new_harm_stops_an_export_and_a_write_wants_its_address_typed() {
    let incident = destroying();
    let mut screen = incident.open();
    shows(screen.press("c a enter s"), "No export is possible");
    lacks(screen.press("2 y"), "Sent to the clipboard");
    screen.press("3");
    snapshot("endangered", screen.press("w y enter"));
    assert!(!is_written(&incident));
    shows(screen.press("backspace").type_text(VAULT).press("enter y"), "Written");
    shows(&screen, "DO NOT APPLY. The plan would destroy 1 vault");
}

#[test]
fn after_a_stopped_plan_a_write_is_not_called_safe() {
    let incident = rotated();
    let mut screen = while_planning(&incident);
    shows(screen.type_ahead("esc").settle(), "No plan: you stopped the plan");
    shows(screen.press("w y"), "Written");
    shows(&screen, "v runs a plan");
    let left = farewell(&mut screen);
    assert!(left.contains("tfmend guard") && !left.contains("safe to apply"), "{left}");
}

#[test]
fn a_stopped_plan_can_be_run_again() {
    let incident = rotated();
    shows(while_planning(&incident).type_ahead("esc").settle().press("r"), "No harm");
}

#[test]
fn without_a_plan_a_repair_that_could_lose_a_value_wants_a_typed_yes() {
    let incident = Incident::remote();
    fs::write(&incident.state_file, state_text(7, &[aws_version("$V1", "AWSCURRENT")])).unwrap();
    // What this module declares cannot be read.
    incident.edit_state(|state| state["resources"][0]["module"] = "module.db".into());
    incident.put("demo/main.tf", "module \"db\" {\n  source = \"acme/db/aws\"\n}\n");
    incident.put("demo/.terraform/modules/modules.json", r#"{"Modules": []}"#);
    let (before, mut screen) = (incident.state(), incident.open());
    screen.press("2 G d y").type_ahead("w").settle_until(|screen| screen.text().contains("Review ·"));
    snapshot("unproven", screen.type_ahead("esc").settle().press("w"));
    shows(screen.press("y enter"), "That is not the text above");
    assert_eq!(incident.state(), before);
    shows(screen.type_text("es").press("enter y"), "Written");
}

#[test]
fn v_plans_the_state_as_it_is_and_a_reload_forgets_that_plan() {
    let incident = rotated();
    fs::write(&incident.state_file, incident.state().replace(OLD_VERSION, NEW_VERSION)).unwrap();
    let (before, mut screen) = (incident.state(), incident.open());
    shows(screen.press("c"), "v runs a plan");
    shows(screen.press("v"), "safe to apply");
    lacks(screen.press("R"), "safe to apply");
    incident.put("backend/plan-with", &repaired(&incident).deleting(DB).text());
    snapshot("planned-harm", screen.press("v"));
    assert_eq!(incident.state(), before);
}

#[test]
fn a_plan_outlasts_a_write_and_a_check_that_finds_nothing_new() {
    let incident = rotated();
    let mut screen = incident.open();
    shows(screen.press("c a enter w y").press("c"), "safe to apply");
}

#[test]
fn a_stopped_plan_does_not_bring_back_one_that_a_changed_file_has_ended() {
    let incident = rotated();
    fs::write(&incident.state_file, incident.state().replace(OLD_VERSION, NEW_VERSION)).unwrap();
    let mut screen = incident.open();
    shows(screen.press("c v"), "safe to apply");
    incident.put("demo/more.tf", &block("thing.a", ""));
    shows(screen.type_ahead("v esc").settle(), "no longer counts: the configuration has changed");
}

#[test]
fn a_given_plan_opens_on_its_page_and_its_file_is_read_again() {
    let mut incident = rotated();
    let (harmless, file) = (Shown::of(&incident.state()), incident.path("plan.json"));
    incident.put("plan.json", &harmless.text());
    incident.demo.inputs.plan = Some(file);
    for key in ["R", "c"] {
        incident.put("plan.json", &harmless.text());
        let mut screen = incident.open();
        shows(screen.press("c"), "The plan changes nothing");
        incident.put("plan.json", &Shown::of(&incident.state()).deleting(DB).text());
        shows(screen.press(key), "DO NOT APPLY");
        shows(&screen, "›  - azurerm_key_vault_secret.db");
        incident.put("plan.json", "{");
        shows(screen.press(key), "its file has no plan of this state");
    }
}
