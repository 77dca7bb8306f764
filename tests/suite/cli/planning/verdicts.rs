//! Only a plan that shows no harm leads to `terraform apply`.

use super::*;

#[test]
fn after_a_write_the_verdict_is_that_of_the_plan() {
    let ran = Stack::rotated().run("fix --live --write --yes").exits(0).says("Verdict: The plan shows no harm");
    assert_eq!(next(&ran), ["terraform apply"]);
}

#[test]
fn the_apply_is_suggested_with_what_it_was_planned_with() {
    for (stack, command) in [(Stack::healthy(), "guard"), (Stack::rotated(), "fix --live --write --yes")] {
        stack.desk.put("shop/prod.tfvars", "");
        let ran = stack.run(&format!("{command} -- -target={SECRET} -var-file prod.tfvars -var password={PASSWORD}"));
        let expected = format!("terraform apply -target={SECRET} -var-file=prod.tfvars -var password=<VALUE>");
        assert_eq!(next(&ran.exits(0).says("with prod.tfvars")), [expected]);
        assert!(stack.desk.read("backend/plan.env").contains(&format!("-target={SECRET}")));
    }
}

#[test]
fn without_a_plan_the_next_step_is_guard_and_never_an_apply() {
    let behind = Stack::of(&shop("$V2", "$V1"), &configuration(), azure(&["$V1", "$V2"]));
    let unanswered = Stack::of(&shop("$V1", "$V1"), &configuration(), refusing_cloud());
    for stack in [Stack::healthy(), Stack::rotated(), behind, unanswered] {
        for flags in ["", "--live"] {
            let report = stack.run(&format!("scan {flags} --format json")).json();
            assert_eq!([&report["apply"]["status"], &report["apply"]["basis"]], ["unknown", "prediction"]);
            assert!(!report.to_string().contains("terraform apply"));
            assert_eq!(next(&stack.run(&format!("scan {flags}"))).last(), Some(&"tfmend guard"));
        }
        let ran = stack.run("fix --live --write --yes --no-rehearse").exits(0);
        assert!(!ran.out.contains("terraform apply") && next(&ran).last() == Some(&"tfmend guard"));
        assert!(stack.planned().is_empty());
    }
}

#[test]
fn a_warning_outlives_a_forced_repoint_until_the_configuration_has_the_new_value() {
    let configured = |value| [block(VAULT, ""), block(SECRET, &format!("value = \"{value}\""))].concat();
    let stack = Stack::of(&[vault(), secret("$V1")], &configured("$PASSWORD"), azure(&["$V1", "$V2"]));
    let refreshed = Shown::of(&state_text(9, &[vault(), secret("$V2").set("value", "rotated-$PASSWORD")]));
    stack
        .run(&format!("fix --live --repoint {SECRET} --write --yes --no-rehearse"))
        .exits(0)
        .says("Do not run terraform apply");
    stack.run("scan --live").exits(2).says("DO NOT APPLY");

    // A refresh is saved, so that only the history tells where the value came from.
    stack.desk.put("backend/stored", state_text(10, &[vault(), secret("$V2").set("value", "rotated-$PASSWORD")]));
    stack.plans("with", &refreshed.clone().updating(SECRET, "value", "$PASSWORD"));
    stack.run("guard").exits(2).says("It would overwrite 1 secret").says("put the new value in the configuration");

    stack.desk.put("shop/main.tf", spell(&configured("rotated-$PASSWORD")));
    stack.plans("with", &refreshed);
    assert!(!stack.run("scan --live").exits(0).out.contains("DO NOT APPLY"));
    stack.run("guard").exits(0);
}

#[test]
fn a_scan_warns_of_a_tainted_vault() {
    let stack = Stack::of(&[vault().with("status", "tainted"), secret("$V1")], &configuration(), azure(&["$V1"]));
    let ran = stack
        .run("scan")
        .exits(2)
        .says("DO NOT APPLY")
        .says(&format!("destroy  {VAULT}"))
        .says(&format!("tfmend fix --untaint {VAULT}"));
    assert_eq!(next(&ran).last(), Some(&"tfmend guard"));
    let apply = apply_of(&stack.run("scan --format json"));
    assert_eq!([&apply["status"], &apply["basis"], &apply["harms"][0]["address"]], ["harmful", "prediction", VAULT]);
}
