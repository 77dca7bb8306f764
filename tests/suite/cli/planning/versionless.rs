//! The rehearsal of an edit that takes a version out.

use super::*;

#[test]
fn the_edit_is_planned_first_and_is_refused_if_it_brings_in_another_replacement() {
    let before = [block(VAULT, ""), ignoring(SECRET, "value"), block(APP, &format!("setting = {SECRET}.id"))].concat();
    let stack = Stack::of(&shop("$V2", "$V1"), &before, azure(&["$V1", "$V2"]));
    stack.plans("edited", &stack.unchanged().replacing(APP, "id", "other"));
    let show =
        "if grep -q versionless_id main.tf; then cat $BACKEND/plan-edited; else cat $BACKEND/plan-without; fi; exit";
    stack.desk.put("backend/before-show", show);
    stack.run("fix --edit --write --yes").exits(1).says(APP);
    assert_eq!(stack.desk.read("shop/main.tf"), spell(&before));

    stack.plans("edited", &stack.unchanged().updating(APP, "setting", "$DB"));
    stack.run("fix --edit --write --yes").exits(0).says("safe to apply");
    assert!(stack.desk.read("shop/main.tf").contains("versionless_id"));
}
