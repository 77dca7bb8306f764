use serde_json::json;
use tfmend::plan::Plan;

use crate::support::*;

fn objection(plan: &str, items: &[Item], planned_from: Option<(&str, u64)>) -> String {
    let planned_from = planned_from.map(|(lineage, serial)| (lineage.to_owned(), serial));
    let outcome =
        Plan::parse(plan.as_bytes()).unwrap().require_made_from(&parsed(&state_text(7, items)), planned_from.as_ref());
    outcome.err().map(|problem| problem.what).unwrap_or_default()
}

#[test]
fn a_saved_plan_must_have_the_states_lineage_and_serial() {
    for (from, expected) in [
        ((LINEAGE, 7), ""),
        (("other", 7), "the plan is for another state: its lineage differs"),
        ((LINEAGE, 6), "the plan is for an older state: it was made at serial 6, and the state has serial 7"),
        ((LINEAGE, 8), "the plan is for a newer state: it was made at serial 8, and the state has serial 7"),
    ] {
        assert_eq!(objection(&plan().text(&[vault()]), &[vault()], Some(from)), expected);
    }
}

#[test]
#[rustfmt::skip]
fn the_json_of_a_plan_must_have_the_states_contents() {
    const NEW: &str = "azurerm_key_vault_secret.new";
    let of = |plan: Sketch| plan.text(&[secret("$V1")]);
    let dynamic = |value| item(APP, json!({"id": "app", "input": value}));
    let nameless = |address| item(address, json!({}));
    for (name, plan, items, expected) in [
        ("the same", of(plan()), vec![secret("$V1")], ""),
        ("the refresh changed it", of(plan().finds(secret("$V2"))), vec![secret("$V1")], ""),
        ("it moves", of(plan().moves(SECRET, NEW)), vec![secret("$V1")], ""),
        ("it moves and is dropped", of(plan().moves(SECRET, NEW).drops(NEW)), vec![secret("$V1")], ""),
        ("a newer schema", of(plan()), vec![secret("$V2").with("schema_version", 3)], ""),
        ("a dynamic attribute", plan().text(&[dynamic(json!("a"))]), vec![dynamic(json!({"value": "a", "type": "string"}))], ""),
        ("applied since", of(plan()), vec![secret("$V1").set("value", "$NEWER")], "azurerm_key_vault_secret.db has other values there"),
        ("repaired since", of(plan().finds(secret("$V2"))), vec![secret("$V2")], "azurerm_key_vault_secret.db has other values there"),
        ("added since", of(plan()), vec![secret("$V1"), vault()], "azurerm_key_vault.main is in the state, and not in the plan"),
        ("removed since", of(plan()), vec![], "azurerm_key_vault_secret.db is in the plan, and not in the state"),
        ("removed since, and dropped by the refresh", of(plan().drops(SECRET)), vec![], "azurerm_key_vault_secret.db is in the plan, and not in the state"),
        ("no id is not the same id", plan().drops("a.b").text(&[nameless("a.b")]), vec![nameless("a.b"), nameless("a.c")], "a.c is in the state, and not in the plan"),
    ] {
        let found = objection(&plan, &items, None);
        assert_eq!(found.trim_start_matches("the plan is for another state, or for an older serial of this one: "), expected, "{name}");
    }
}
