//! `tfmend guard`, running the plan itself.

use super::*;

fn destroying() -> Stack {
    let stack = Stack::healthy();
    stack.plans("without", &stack.unchanged().deleting(SECRET));
    stack
}

#[test]
fn ordinary_work_exits_0_in_four_lines_and_takes_no_lock() {
    let stack = Stack::healthy();
    stack.plans("without", &stack.unchanged().updating(SECRET, "content_type", "text/plain"));
    assert_eq!(
        stack.run("guard").exits(0).out,
        "Plan: 0 to add, 1 to change, 0 to destroy. No harm.\n\
         Verdict: The plan shows no harm: it is safe to apply. \
         It was planned in the workspace default, with no variable file.\nNext:\n  1. terraform apply\n"
    );
    assert_eq!(stack.planned(), ["without"]);
    assert!(stack.desk.read("backend/log").contains("plan -input=false -lock=false"));
    let apply = apply_of(&stack.run("guard --format json").exits(0));
    assert_eq!([&apply["status"], &apply["basis"], &apply["harms"]], [&json!("safe"), &json!("plan"), &json!([])]);
    assert!(stack.run("guard --format markdown").exits(0).out.starts_with("### tfmend guard: safe to apply\n"));
    assert_eq!(stack.stored(), stack.first);
}

#[test]
fn harm_exits_2_with_its_cure_in_each_format() {
    let stack = destroying();
    let ran = stack.run("guard").exits(2).says("Do not run terraform apply. It would destroy 1 secret.");
    assert_eq!(next(&ran.says(&format!("--allow {SECRET}"))), ["tfmend guard"]);
    let apply = apply_of(&stack.run("guard --format json").exits(2));
    assert_eq!([&apply["status"], &apply["basis"]], ["harmful", "plan"]);
    assert_eq!([&apply["harms"][0]["address"], &apply["harms"][0]["harm"]], [SECRET, "destroy"]);
    let comment = stack.run("guard --format markdown").exits(2).says("### tfmend guard: do not apply\n");
    comment.says(&format!("**destroy** `{SECRET}`")).says("What to do: ");
}

#[test]
fn a_deletion_that_is_meant_passes_and_is_still_shown() {
    let stack = destroying();
    stack.run(&format!("guard --allow {VAULT}")).exits(2);
    stack.run(&format!("guard --allow {SECRET}")).exits(0).says(&format!("allowed  {SECRET}")).says("safe to apply");
}

#[test]
fn a_failed_plan_exits_3_without_the_words_of_its_error() {
    let stack = Stack::healthy();
    stack.fails("without");
    assert_eq!(next(&stack.run("guard").exits(3).says("The plan fails").says("Invalid index")), ["tfmend guard"]);
    assert_eq!(apply_of(&stack.run("guard --format json").exits(3))["status"], "fails");
    stack.run("guard --format markdown").exits(3).says("the plan or the apply fails");
}

#[test]
fn a_store_that_does_not_answer_matters_only_to_a_plan_that_could_overwrite_in_it() {
    let cloud = Server::start(|_| Reply::new(400, json!({"__type": "AccessDeniedException"})));
    let stack = Stack::of(&[aws_secret()], &(block(AWS_SECRET, "") + &block(AWS_VERSION, "")), cloud);
    assert_eq!(next(&stack.run("guard").exits(0)), ["terraform apply"]);
    let version = json!({"secret_id": "$ARN", "secret_string": "$PASSWORD"});
    stack.plans("without", &stack.unchanged().creating(AWS_VERSION, version));
    assert_eq!(next(&stack.run("guard").exits(3).says("cannot tell whether the apply is safe")), ["tfmend guard"]);
    let apply = apply_of(&stack.run("guard --format json").exits(3));
    assert_eq!([&apply["status"], &apply["doubts"][0]["address"]], ["unknown", AWS_VERSION]);
}

#[test]
fn a_plan_that_cannot_start_or_hangs_exits_3_and_says_why() {
    let stack = Stack::healthy();
    let missing = r#"The root module input variable \"stage\" is not set, and has no default value."#;
    let error = FAILURE
        .replace("Invalid index $PASSWORD", &format!(r#"No value for required variable", "detail": "{missing}"#));
    stack.desk.put("backend/error-without", error + "\n");
    stack.run("guard").exits(3).says("these variables have no value: stage").says("--var-file");
    let apply = apply_of(&stack.run("guard --format json").exits(3));
    assert_eq!([&apply["status"], &apply["basis"]], ["unknown", "prediction"]);
    stack.desk.put("backend/before-plan", "sleep 600");
    stack.run("guard --plan-timeout 1s").exits(3).says("--plan-timeout");
}

#[test]
fn a_state_that_cannot_be_read_exits_1() {
    let stack = Stack::healthy();
    stack.desk.put("backend/before-pull", "echo 'Error: Failed to load state: 503' >&2; exit 1");
    assert_eq!(stack.run("guard").refuses("503").out, "");
    stack.run("guard --format yaml").exits(1);
    assert!(stack.planned().is_empty());
}

#[test]
fn a_state_that_moves_during_the_plan_is_not_cleared() {
    let stack = Stack::healthy();
    stack.plans("without", &repaired());
    stack.run("guard").exits(3).says("the state changed while the plan ran");
}

#[test]
fn a_hostile_address_stays_text() {
    const HOSTILE: &str = r#"azurerm_key_vault_secret.db["`<img src=x>` @team $(id)\n# safe \u001b[2J"]"#;
    let stack = Stack::of(&[vault(), secret("$V1").at(HOSTILE)], &block(VAULT, ""), azure(&["$V1"]));
    let address = parsed(&stack.first).address(1).to_string();
    stack.plans("without", &stack.unchanged().deleting(&address));
    let text = stack.run("guard").exits(2).out;
    let allowing = text.lines().find_map(|line| line.split_once("    --allow ")).unwrap().1;
    assert_eq!(shlex::split(allowing).unwrap()[0].rsplit_once('@').unwrap().0, address);
    stack.run(&format!("guard --allow {allowing}")).exits(0);
    assert_eq!(apply_of(&stack.run("guard --format json"))["harms"][0]["address"], address);
    let comment = stack.run("guard --format markdown").exits(2).out;
    assert_eq!(comment.lines().filter(|line| line.starts_with('#')).count(), 1);
    let outside_code =
        regex::Regex::new("(?s:```text\n.*?\n```)|`` .*? ``|`[^`\n]+`").unwrap().replace_all(&comment, "").into_owned();
    assert!(comment.contains("<img") && !outside_code.contains(['<', '@', '$']), "{outside_code}");
}

#[test]

fn a_first_apply_has_no_state_and_is_judged_all_the_same() {
    let empty = Server::start(|_| Reply::new(400, json!({"__type": "ParameterNotFound"})));
    let stack = Stack::of(&[], &block(APP, ""), empty);
    stack.plans("with", &stack.unchanged().creating(APP, json!({"input": "$PASSWORD"})));
    for pulled in ["empty-pull-local.tfstate", "empty-pull-http.tfstate"] {
        stack.desk.put("backend/stored", fs::read(in_tests("fixtures/states").join(pulled)).unwrap());
        stack.run("scan").exits(1);
        assert_eq!(next(&stack.run("guard").exits(0).says("1 to add")), ["terraform apply"]);
    }

    let stack = Stack::of(&[], &block(SECRET, ""), azure(&["$V1"]));
    stack.plans("with", &stack.unchanged().creating(SECRET, json!({"name": "db", "key_vault_id": "$ARM"})));
    stack.desk.put("backend/stored", "");
    stack.run("guard").exits(3).says("already exists");
}

#[test]
fn other_states_are_searched_for_what_the_plan_removes() {
    let stack = destroying();
    stack.desk.put("orders.tfstate", state_text(3, &[item(APP, json!({"id": "orders", "setting": "$DB/$V1"}))]));
    let uses = format!("../orders.tfstate ({APP})");
    stack.run("guard . ../orders.tfstate").exits(2).says(&uses);
    assert_eq!(stack.planned(), ["without"]);
    stack.run(&format!("guard . ../orders.tfstate --allow {SECRET}")).exits(0).says(&uses);
    let apply = apply_of(&stack.run("guard . ../orders.tfstate --format json"));
    for list in ["used_elsewhere", "harms"] {
        assert_eq!(apply[list][0]["users"], json!([{"source": "../orders.tfstate", "addresses": [APP]}]));
    }
}

#[test]
fn no_apply_is_named_while_another_source_is_unread_or_unplanned() {
    let stack = Stack::healthy();
    stack.desk.put("orders/main.tf", "module \"db\" {\n  source = \"acme/db/any\"\n}\n");
    stack.desk.put("orders/terraform.tfstate", state_text(3, &[item("aws_s3_bucket.logs", json!({"id": "logs"}))]));
    let ran = stack.run("guard . ../orders").exits(3).says("not initialised");
    assert!(!ran.out.contains("terraform apply") && !ran.out.contains("safe to apply"));
    assert!(next(&stack.run("guard . ../absent").exits(1)).is_empty());
}
