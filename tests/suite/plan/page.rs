//! The changes of a plan and their attributes, as the screen gets them.

use std::sync::Arc;

use serde_json::{Value, json};
use tfmend::render::apply::{RulingGroup, attributes, changes};
use tfmend::workflow::{Inputs, MultiStateScan, Session};

use crate::support::*;

/// As `guard --plan plan.json` has it, with no state.
pub fn judged_alone(desk: &Desk) -> Session {
    let (home, plan) = (Some(desk.path("home")), Some(desk.path("plan.json")));
    let inputs = Arc::new(Inputs { home, plan, ..Inputs::new(Default::default()) });
    MultiStateScan::guard(&[desk.path("")], inputs, &|_| {}).unwrap().sessions.remove(0)
}

fn page(plan: &str) -> String {
    let desk = Desk::empty();
    desk.put("plan.json", plan);
    let session = judged_alone(&desk);
    let (scanned, mut text) = (session.scanned(), String::new());
    let all = changes(&scanned);
    assert!(all.is_sorted_by_key(|change| change.ruling));
    for change in &all {
        text += &format!("{}: {} {}\n{change:?}\n", change.ruling.as_str(), change.mark, change.address);
        attributes(&scanned, change).iter().for_each(|line| text += &format!("{line}\n"));
    }
    text
}

fn plan_of(changes: Value, outputs: Value) -> String {
    let mut plan = json!({"format_version": "1.2", "planned_values": {}});
    (plan["resource_changes"], plan["output_changes"]) = (changes, outputs);
    plan["action_invocations"] = json!([{"address": "action.thing.run"}]);
    spell(&plan.to_string())
}

#[track_caller]
fn has_lines(page: &str, wanted: &[&str]) {
    for line in wanted {
        assert!(page.lines().any(|it| it == *line), "no {line:?} in\n{page}");
    }
}

#[test]
fn every_change_is_listed_with_its_mark() {
    let change = |name: &str, actions: &[&str]| {
        let values = json!({"name": name});
        json!({"address": name, "change": {"actions": actions, "before": values, "after": values}})
    };
    let mut all = [
        change("thing.moved", &["no-op"]),
        change("thing.imported", &["no-op"]),
        change("thing.first", &["delete"]),
        change("thing.first", &["create", "delete"]),
        change("thing.left", &["forget"]),
        change("data.thing.late", &["read"]),
        change("thing.same", &["no-op"]),
    ];
    all[0]["previous_address"] = "thing.old".into();
    all[1]["change"]["importing"] = json!({"id": "$PASSWORD"});
    all[2]["deposed"] = "0a1b2c3d".into();
    let outputs = json!({
        "db_port": {"actions": ["update"], "before": 5432, "after": 5433},
        "db_host": {"actions": ["create"], "after": "db.example.com", "after_sensitive": true},
        "same": {"actions": ["no-op"]},
    });
    let page = page(&plan_of(json!(all), outputs));
    #[rustfmt::skip]
    has_lines(&page, &[
        "harmless: move thing.moved", "It moves here from thing.old.", "harmless: import thing.imported",
        "not judged: - thing.first (deposed)", "not judged: +/- thing.first", "harmless: forget thing.left",
        "harmless: <= data.thing.late", "not judged: invoke action.thing.run", "harmless: ~ output.db_port",
        "~ db_port  5432 → 5433", "+ db_host  (sensitive)",
    ]);
    assert!(!page.contains("same") && !page.contains(PASSWORD), "{page}");
}

#[test]
fn attributes_show_plain_values_and_only_the_fields_of_others() {
    let new = "kq7zp2lx9-vb4nw8rt";
    let before = json!({
        "id": "orders", "engine_version": "15.3", "port": 5432, "name": "orders", "tags": {"owner": "ann"},
        "config": json!({"password": "$PASSWORD", "host": "db", "user": "app"}).to_string(),
        "rule": [{"from_port": 80, "pin": 4821}], "input": [{"name": "first-text"}],
    });
    let after = json!({
        "engine_version": "16.1", "port": 5432, "name": new, "tags": {"owner": "bob", PASSWORD: "x"},
        "config": json!({"password": new, "host": "db", "token": "t0", "Xk29fj3Lq0": "1"}).to_string(),
        "rule": [{"from_port": 443, "pin": 7391}], "input": [{"name": "second-text"}],
    });
    let change = json!({
        "actions": ["delete", "create"], "before": before, "after": after, "after_unknown": {"id": true},
        "before_sensitive": {"config": true}, "after_sensitive": {"config": true}, "replace_paths": [["engine_version"]],
    });
    let page = page(&plan_of(json!([{"address": "thing.db", "change": change}]), json!({})));
    #[rustfmt::skip]
    has_lines(&page, &[
        "~ engine_version  \"15.3\" → \"16.1\"  forces replacement", "~ id  \"orders\" → (known after apply)",
        "~ config  (sensitive) → (sensitive)  added: token, ••••  changed: password  dropped: user",
        "~ name  •••• → ••••", "~ rule[0].from_port  80 → 443", "~ rule[0].pin  •••• → ••••",
        "~ tags.owner  •••• → ••••", "+ tags.••••  ••••", "~ input[0].name  •••• → ••••", "  1 unchanged attribute",
    ]);
    assert!(!page.contains(PASSWORD) && !page.contains(new), "{page}");
}

#[test]
fn no_secret_of_a_recorded_plan_is_in_any_line() {
    for (file, secrets, listed) in [
        ("fixtures/plans/changes.json", &["s3cr3t"][..], "-/+ azurerm_key_vault_secret.api"),
        ("fixtures/states/plan.json", &["CV6aBjvKUZu", "sample-token"], "terraform_data.app"),
    ] {
        let mut plan: Value = std::fs::read_to_string(in_tests(file)).unwrap().parse().unwrap();
        let as_recorded = page(&plan.to_string());
        // A create lists every attribute, also those that the recorded change leaves alone.
        for change in plan["resource_changes"].as_array_mut().unwrap() {
            (change["change"]["actions"], change["change"]["before"]) = (json!(["create"]), Value::Null);
        }
        let both = as_recorded + &page(&plan.to_string());
        assert!(both.contains(listed) && !secrets.iter().any(|secret| both.contains(secret)), "{both}");
    }
}

#[test]
fn a_failed_plan_has_a_row_without_an_address() {
    let desk = Desk::empty();
    desk.put("plan.json", plan().deletes(SECRET).errored().text(&[secret("$V1")]));
    let all = changes(&judged_alone(&desk).scanned());
    assert_eq!((all[0].ruling, &*all[0].address, all[0].allow.len()), (RulingGroup::Harm, SECRET, 1));
    assert_eq!((all[1].ruling, &*all[1].address, all[1].mark), (RulingGroup::Failure, "", ""));
}
