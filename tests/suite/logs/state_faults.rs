//! Errors about the state itself. Each gets its address and its cure.

use serde_json::json;
use tfmend::evidence::log::address_in;

use super::*;

const QUEUE: &str = "module.app.acme_queue.jobs[\"a\"]";

fn read(log: &str) -> Reading {
    let key = item("tls_private_key.ca", json!({"id": "1", "private_key_pem": "$PASSWORD"}));
    Reading::beside(&[item(QUEUE, json!({"id": "q-1"})), key], log)
}

#[test]
#[rustfmt::skip]
fn each_fault_has_its_address_and_its_cure_as_text_and_as_json() {
    let missing = |provider| format!("To work with {QUEUE} (orphan) its original provider configuration at {provider} is required, but it has been removed.");
    for (summary, detail, cure) in [
        ("Provider configuration not present", missing("module.app.provider[\"example.test/acme/acme\"].west"), "`provider \"acme\"` with `alias = \"west\"` back in module.app"),
        ("Provider configuration not present", missing("provider.acme"), "`provider \"acme\"` back in the root module"),
        ("Provider configuration not present", missing("provider[\"registry.terraform.io/-/acme\"]"), "--replace-provider registry.terraform.io/-/acme=registry.terraform.io/"),
        ("Resource instance managed by newer provider version", format!("The current state of {QUEUE} was created by a newer provider version than is currently selected."), "init -upgrade"),
        ("Failed to decode resource from state", format!("Error decoding {QUEUE:?} from previous state: unsupported attribute \"$PASSWORD\""), "--set 'module.app.acme_queue.jobs[\"a\"]:PATH=VALUE'"),
        ("Invalid resource instance data in state", format!("Instance {QUEUE} data could not be decoded from the state: a number is required."), "--import 'module.app.acme_queue.jobs[\"a\"]=ID'"),
    ] {
        let record = json!({"diagnostic": {"severity": "error", "summary": summary, "detail": detail}});
        for log in [format!("Error: {summary}\n\n{}\n", textwrap::fill(&detail, shop::at_spaces(60))), format!("{record}\n")] {
            let reading = read(&log);
            assert_eq!(reading.summary(), [format!("failed {QUEUE}")], "{log}");
            reading.says(&[cure]);
        }
        assert_eq!(address_in(&detail).unwrap().to_string(), QUEUE);
    }
}

#[test]
fn a_legacy_address_needs_no_instance() {
    for error in [
        "Invalid legacy provider address\n\nThis configuration or its associated state refers to the unqualified provider\n\"acme\".",
        "Could not load plugin\n\nFailed to instantiate provider \"registry.terraform.io/-/acme\" to obtain schema: unknown provider",
    ] {
        let reading = read(&format!("Error: {error}\n"));
        reading.says(&["--replace-provider registry.terraform.io/-/acme="]);
        assert!(reading.found.answers[0].is_open);
    }
}

#[test]
fn content_that_breaks_a_refresh_is_forgotten_unless_only_the_state_has_it() {
    let error = |address, doing| read(&format!("Error: {doing}: failed to decode PEM block\n\n  with {address},\n"));
    error(QUEUE, "reading").says(&["--forget 'module.app.acme_queue.jobs[\"a\"]'", "-replace cannot help"]);
    error(QUEUE, "updating").never_says("--forget");
    error("tls_private_key.ca", "reading").says(&["earlier version of the state"]);
    error("tls_private_key.ca", "reading").never_says("--forget");
}

#[test]
fn nothing_comes_before_the_push_of_an_unsaved_state() {
    let reading = read("Error: Failed to save state\n\nExpiredToken\n\nError: Failed to persist state to backend\n");
    assert!(reading.found.answers[0].verdict.as_ref().unwrap().contains("tfmend fix --push errored.tfstate --write"));
    reading.never_says("and run Terraform again");
}

#[test]
fn tfmends_own_plan_gets_no_note_about_a_log() {
    let state = State::parse(state_text(1, &[]).into_bytes()).unwrap();
    let log = Log::of_text("Error: Unsupported argument\n").understood();
    assert_eq!(conclude(&log, &state, &Inventory::of(&state), Background::default()).answers, []);
}
