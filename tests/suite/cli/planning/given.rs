//! `--plan`: a plan that someone else has run.

use std::io::Write;

use super::*;

/// A plan file as `plan -out` saves it, as far as tfmend opens it.
pub fn archive(state: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [("tfplan", ""), ("tfstate", state), ("tfstate-prev", state)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn json_is_judged_from_a_file_or_standard_input_and_no_plan_runs() {
    let stack = Stack::healthy();
    for (plan, code) in [(stack.unchanged(), 0), (stack.unchanged().deleting(SECRET), 2)] {
        stack.desk.put("shop/plan.json", plan.text());
        assert!(!stack.run("guard --plan plan.json").exits(code).out.contains("  terraform apply"));
        assert_eq!(apply_of(&stack.run("scan --plan plan.json --format json").exits(code))["basis"], "plan");
        let input = fs::File::open(stack.desk.path("shop/plan.json")).unwrap();
        Ran::of(stack.command("guard --plan -").stdin(input)).exits(code);
    }
    assert!(stack.planned().is_empty());
}

#[test]
fn a_saved_plan_is_the_one_to_apply() {
    let stack = Stack::healthy();
    stack.desk.put("shop/tfplan", archive(&stack.first));
    assert_eq!(next(&stack.run("guard --plan tfplan").exits(0)), ["terraform apply tfplan"]);
}

#[test]
fn a_plan_for_another_state_or_a_broken_one_is_an_error() {
    let stack = Stack::healthy();
    let whole = stack.unchanged().text();
    let cases = [
        (repaired().text().into_bytes(), "the plan is for another state"),
        (archive(&stack.first.replace(LINEAGE, "other")), "its lineage differs"),
        (archive(&state_text(6, &shop("$V1", "$V1"))), "made at serial 6, and the state has serial 7"),
        (whole.as_bytes()[..whole.len() - 20].to_vec(), "truncated"),
        (archive(&stack.first)[..200].to_vec(), "truncated"),
        (stack.first.clone().into_bytes(), "plan"),
        (Vec::new(), "empty"),
    ];
    for (bytes, cause) in cases {
        stack.desk.put("shop/given", bytes);
        for subcommand in ["guard", "scan", "fix --write --yes"] {
            assert_eq!(stack.run(&format!("{subcommand} --plan given")).refuses(cause).out, "");
        }
    }
    stack.run("guard --plan absent").refuses("absent");
}

#[test]
fn among_several_sources_it_goes_to_the_one_that_it_was_made_from() {
    let stack = Stack::healthy();
    stack.desk.put("orders.tfstate", state_text(3, &[item(APP, json!({"id": "orders", "setting": "$DB/$V1"}))]));
    stack.desk.put("shop/plan.json", stack.unchanged().deleting(SECRET).text());
    let apply = apply_of(&stack.run("guard ../orders.tfstate . --plan plan.json --format json").exits(2));
    assert_eq!([&apply["harms"][0]["source"], &apply["used_elsewhere"][0]["address"]], [".", SECRET]);
    stack.desk.put("shop/plan.json", repaired().text());
    stack.run("guard ../orders.tfstate . --plan plan.json").refuses("the plan is for none of these sources");
}
