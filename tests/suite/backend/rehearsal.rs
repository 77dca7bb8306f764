use std::cell::RefCell;
use std::thread;

use tfmend::backend::{Action, Cancel, Plan, PlanOutcome, Rehearsal, rehearse};

use super::processes::wait_for;
use super::*;

fn site() -> Site {
    let site = Site::remote();
    let plan = |actions: &[&[&str]]| {
        let change = |(index, actions)| json!({"address": format!("x.y[{index}]"), "change": {"actions": actions}});
        let changes: Vec<_> = actions.iter().enumerate().map(change).collect();
        format!("a warning\n{}\n", json!({"format_version": "1.2", "resource_changes": changes}))
    };
    site.put("backend/plan-without", &plan(&[&["delete", "create"], &["delete"], &["update"], &["no-op"], &["read"]]));
    site.put("backend/plan-with", &plan(&[&["create"]]));
    site
}

fn run(site: &Site, arguments: &[&str], cancel: &Cancel) -> Result<Rehearsal> {
    let source = site.open("shop");
    let preview = forget_first(&source);
    let arguments: Vec<_> = arguments.iter().map(ToString::to_string).collect();
    let outcome = rehearse(&source, &preview.before, &preview.after, &arguments, &|_| (), cancel);
    assert_eq!(site.names_in("."), ["backend", "bin", "shop"], "the scratch directory is removed");
    assert_eq!(site.text("backend/stored"), state_text(7, &["a", "b"]));
    outcome
}

#[test]
fn both_plans_are_counted_as_terraform_counts() {
    let site = site();
    let (source, steps) = (site.open("shop"), RefCell::new(Vec::new()));
    let preview = forget_first(&source);
    let progress = |step: &str| steps.borrow_mut().push(step.to_owned());
    let rehearsal = rehearse(&source, &preview.before, &preview.after, &[], &progress, &Cancel::default()).unwrap();
    let planned = |add, change, destroy, actions: &[Action]| {
        let actions =
            actions.iter().enumerate().map(|(index, action)| (format!("x.y[{index}]").parse().unwrap(), *action));
        PlanOutcome::Planned(Plan { add, change, destroy, actions: actions.collect() })
    };
    assert_eq!(rehearsal.without, planned(1, 1, 2, &[Action::Replace, Action::Delete, Action::Update]));
    assert_eq!(rehearsal.with, planned(1, 0, 0, &[Action::Create]));
    assert_eq!(steps.borrow()[1..], ["Planning without the repair", "Planning with the repair"]);
    assert_eq!(site.names_in("shop"), [".terraform", "main.tf"]);
}

#[test]
fn variables_reach_the_plan_but_not_the_log() {
    let mut site = site();
    site.put("shop/prod.tfvars", "");
    site.set("TF_CLI_ARGS_plan", "-var region=eu");
    run(&site, &["-var", &format!("password={SECRET}"), "--var-file=prod.tfvars"], &Cancel::default()).unwrap();
    let expected = format!("-var=password={SECRET} -var-file={} [default]", site.path("shop/prod.tfvars").display());
    assert_eq!(site.log().iter().filter(|line| line.ends_with(&expected)).count(), 2);
    assert!(site.text("backend/plan.env").contains("TF_CLI_ARGS_plan=-var region=eu"));
    assert!(!site.access.commands.lines().concat().contains(SECRET));
}

#[test]
fn arguments_that_would_redirect_the_plan_are_refused() {
    let mut site = site();
    for (argument, phrase) in [
        ("-out=plan", "does not take -out"),
        ("--state=other", "does not take -state"),
        ("-destroy", "does not take -destroy"),
        ("-var", "needs a value"),
        ("-var-file=missing.tfvars", "missing.tfvars: there is no such file"),
        (SECRET, "not an option"),
    ] {
        assert_problem(run(&site, &[argument], &Cancel::default()), Touched::No, &[phrase]);
    }
    site.set("TF_CLI_ARGS_plan", "-out=plan");
    assert_problem(run(&site, &[], &Cancel::default()), Touched::No, &["TF_CLI_ARGS_plan", "-out"]);
}

#[test]
fn a_failed_plan_gives_only_masked_headlines() {
    let site = site();
    let errors = format!(
        "│ Error: Invalid value \"{SECRET}\" isn't `{SECRET}`\n│   4: note = \"Error: {SECRET}\"\n\
         │ Error: dial postgres://admin:{SECRET}@db/x?key={SECRET} for '{SECRET}\n"
    );
    site.put("backend/errors", &errors);
    site.put("backend/before-plan", "cat $BACKEND/errors >&2; exit 1");
    let expected = "Error: Invalid value •••• isn't ••••\nError: dial postgres://••••db/x•••• for ••••";
    assert_eq!(run(&site, &[], &Cancel::default()).unwrap().with, PlanOutcome::Failed(expected.into()));
}

#[test]
fn nothing_is_pushed_unless_the_scratch_backend_took() {
    let site = site();
    site.put("backend/after-init", "cp ../shop/.terraform/terraform.tfstate .terraform/");
    assert_problem(run(&site, &[], &Cancel::default()), Touched::No, &["did not take a backend of its own"]);
    assert!(!site.path("backend/pushed").exists());
}

#[test]
fn cancelling_ends_the_plan_and_removes_the_states() {
    let (site, cancel) = (site(), Cancel::default());
    site.put("backend/before-plan", "printf %s $stored > $BACKEND/where; touch $BACKEND/planning; sleep 600");
    thread::scope(|scope| {
        scope.spawn(|| {
            wait_for(&site.path("backend/planning"));
            cancel.cancel();
        });
        assert_problem(run(&site, &[], &cancel), Touched::No, &["cancelled"]);
    });
    assert!(!Path::new(&site.text("backend/where")).parent().unwrap().exists());
}

#[test]
fn terragrunt_is_refused_plainly() {
    let site = site();
    site.put("shop/terragrunt.hcl", "");
    assert_problem(run(&site, &[], &Cancel::default()), Touched::No, &["cannot be rehearsed", "terragrunt plan"]);
}
