//! What earlier releases stored must still open. Add samples for a new format, and never change these.

use std::fs;

use super::*;

const ENTRY: &str = "20260101T120000Z-0a1b2c";

fn frozen(name: &str) -> String {
    fs::read_to_string(in_tests("fixtures/formats").join(name)).unwrap()
}

fn before() -> String {
    frozen(&format!("history-1/{ENTRY}.tfstate"))
}

fn after() -> String {
    before().replace(&spell("$V1"), &spell("$V2")).replace("\"serial\": 7", "\"serial\": 8")
}

#[test]
fn a_patch_and_saved_evidence_of_format_1_repair_their_state() {
    for (flag, name) in [("--from", "patch-1.json"), ("--evidence", "evidence-1.json")] {
        let desk = Desk::empty();
        desk.put(STATE, before());
        desk.put(name, frozen(name));
        desk.on_state("fix", &format!("{flag} {name} --write --yes")).exits(0);
        assert_eq!(desk.read(STATE), after());
    }
}

#[test]
fn a_history_entry_of_format_1_is_undone() {
    let desk = Desk::empty();
    desk.put(STATE, after());
    let place = serde_json::to_string(&tfmend::backend::canonical(&desk.path(STATE))).unwrap();
    let record = frozen(&format!("history-1/{ENTRY}.json")).replace("\"/srv/shop/terraform.tfstate\"", &place);
    desk.put(&format!("home/history/{ENTRY}.json"), record);
    desk.put(&format!("home/history/{ENTRY}.tfstate"), before());
    desk.on_state("history", "").says("ada@laptop");
    desk.on_state("undo", "--yes").exits(0);
    assert_eq!(desk.read(STATE), before().replace("\"serial\": 7", "\"serial\": 9"));
}
