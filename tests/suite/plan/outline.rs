use serde_json::{Value, json};
use tfmend::plan::{Plan, PlanListing, Totals};

use super::at;
use crate::support::*;

fn listed(kind: &str, address: &str, action: &str) -> Value {
    json!({"type": kind, "change": {"resource": {"addr": address}, "action": action}})
}

fn summary(add: usize, change: usize, remove: usize) -> Value {
    json!({"type": "change_summary", "changes": {"add": add, "change": change, "remove": remove, "operation": "plan"}})
}

fn outline(lines: &[Value]) -> Option<Plan> {
    let output: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let output = format!("a wrapper's chatter\n{}\n{output}", json!({"type": "version", "ui": "1.3"}));
    Plan::outline(&PlanListing::parse(output.as_bytes())?, &parsed(&state_text(7, &[secret("$V1"), app("a", SECRET)])))
}

#[test]
fn it_is_enough_where_only_plain_things_are_added() {
    let drift = listed("resource_drift", SECRET, "update");
    let plan = outline(&[drift, listed("planned_change", "terraform_data.new", "create"), summary(1, 0, 0)]).unwrap();
    assert_eq!(plan.totals(), Totals { add: 1, change: 0, destroy: 0 });
    assert_eq!([SECRET, APP, VAULT].map(|it| plan.declares(&at(it))), [Some(true), Some(true), Some(false)]);
    assert!(plan.refresh_found(&at(SECRET)));
}

#[test]
fn it_is_not_used_where_a_store_changes_or_anything_is_in_doubt() {
    for (name, lines) in [
        ("a store changes", vec![listed("planned_change", SECRET, "update"), summary(0, 1, 0)]),
        ("a store gets something new", vec![listed("planned_change", KV_SECRET, "create"), summary(1, 0, 0)]),
        ("another type may hold a secret", vec![listed("planned_change", APP, "update"), summary(0, 1, 0)]),
        ("the refresh drops a secret", vec![listed("resource_drift", SECRET, "delete"), summary(0, 0, 0)]),
        ("no summary", vec![listed("planned_change", APP, "update")]),
        ("a line is missing", vec![summary(0, 0, 1)]),
        ("an unknown action", vec![listed("planned_change", APP, "shred"), summary(0, 0, 0)]),
        ("an unreadable address", vec![listed("planned_change", "!", "noop"), summary(0, 0, 0)]),
    ] {
        assert!(outline(&lines).is_none(), "{name}");
    }
}
