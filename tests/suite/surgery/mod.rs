//! Repairs of the state's own records: a push, a rename, and the changes by hand.

mod by_hand;
mod faults;
mod push;
mod rename;

use serde_json::{Value, json};

use crate::support::*;

const STATE: &str = "terraform.tfstate";
const WRITE: &str = "--write --yes --no-rehearse";

pub fn named(address: &str, name: &str) -> Item {
    item(address, json!({"id": format!("id-{name}"), "name": name}))
}

/// A directory with a local state, and this configuration if it is not empty.
fn stack(items: &[Item], configuration: &str) -> Desk {
    let desk = Desk::of(items);
    if !configuration.is_empty() {
        desk.put("main.tf", configuration);
    }
    desk
}

fn fix(desk: &Desk, flags: &str) -> Ran {
    desk.on_state("fix", &format!("{flags} {WRITE}"))
}

/// In any order.
fn resources(text: &str) -> Vec<Value> {
    let mut all = text.parse::<Value>().unwrap()["resources"].as_array().unwrap().clone();
    all.sort_by_key(|resource| ["module", "mode", "type", "name"].map(|member| resource[member].to_string()));
    all
}

#[track_caller]
fn assert_has(desk: &Desk, items: &[Item]) {
    assert_eq!(resources(&desk.read(STATE)), resources(&state_text(0, items)));
}

#[track_caller]
fn assert_refused(desk: &Desk, flags: &str, why: &str) {
    let before = desk.read(STATE);
    fix(desk, flags).refuses(why);
    assert_eq!(desk.read(STATE), before);
}
