use std::cell::RefCell;

use super::super::processes::wait_for;
use super::*;

#[test]
fn it_only_plans_without_a_lock_and_shows() {
    let site = site();
    fs::write(site.path("backend/saved"), saved_plan(&["tfplan", "tfstate"])).unwrap();
    let save = "cp $BACKEND/saved ${word#-out=}; ls -ld $XDG_RUNTIME_DIR/* > $BACKEND/mode";
    site.put("backend/after-plan", save);
    let plan = as_it_is(&site).unwrap();
    assert_eq!(json_of(&plan), UNREPAIRED);
    assert_eq!((plan.planned_from, plan.workspace), (Some(("line-1".into(), 6)), Some("default".into())));
    assert!(plan.failure.is_none() && !plan.is_targeted && !plan.skips_refresh);
    assert_eq!(steps(&site), ["plan", "show"]);
    assert!(site.log()[1].starts_with("terraform plan -input=false -lock=false -json -out="));
    assert!(site.text("backend/mode").starts_with("drwx------"));
}

#[test]
fn progress_counts_the_refreshed_resources() {
    let site = site();
    site.put("backend/before-plan", r#"for n in 1 2 3; do echo '{"type":"refresh_complete"}'; done"#);
    let (source, said) = (site.open("shop"), RefCell::new(Vec::new()));
    let progress = |text: &str| said.borrow_mut().push(text.to_owned());
    plan_as_it_is(&source, &source.read().unwrap(), &progress, &Cancel::default()).unwrap();
    assert!(said.borrow().ends_with(&words(&["Planning: 3 resources refreshed", "Reading the plan"])));
}

#[test]
fn variables_reach_the_plan_in_order_and_in_no_argument() {
    let mut site = site();
    for name in ["prod.tfvars", "ci.tfvars", "terraform.tfvars", "a.auto.tfvars.json", "unused.tfvars"] {
        site.put(&format!("shop/{name}"), "");
    }
    site.set("TF_CLI_ARGS", "-no-color");
    site.set("TF_CLI_ARGS_plan", "-var-file ci.tfvars");
    site.set("TF_VAR_region", "eu");
    let own = site.path("backend/own.tfvars");
    site.put("backend/own.tfvars", "");
    site.access.variables = vec![password(), Assignment::File { typed: "../own.tfvars".into(), path: own.clone() }];
    site.access.plan_arguments = words(&["-var", "size=2", "--var-file=prod.tfvars"]);
    let plan = as_it_is(&site).unwrap();
    let file = |name| format!("-var-file={}", site.path("shop").join(name).display());
    let (first, last) = (file("ci.tfvars"), file("prod.tfvars"));
    assert_eq!(
        options_of(&site, "plan", "TF_CLI_ARGS_plan"),
        [&first, "-no-color", &password_option(), &format!("-var-file={}", own.display()), "-var=size=2", &last]
    );
    assert_eq!(
        plan.variable_files,
        ["terraform.tfvars", "a.auto.tfvars.json", "ci.tfvars", "../own.tfvars", "prod.tfvars"]
    );
    assert_eq!(variable_of(&site, "plan", "TF_VAR_region").unwrap(), "eu");
    assert_eq!(variable_of(&site, "show", "TF_CLI_ARGS_show"), None);
    assert!(![site.log(), site.access.commands.lines()].concat().concat().contains(SECRET));
}

#[test]
fn opentofu_gets_the_variables_for_its_show_if_it_takes_them() {
    let mut site = site();
    site.access.binary = Some(backend::Binary::Tofu);
    site.access.variables = vec![password()];
    as_it_is(&site).unwrap();
    assert_eq!(options_of(&site, "show", "TF_CLI_ARGS_show"), [password_option()]);
    site.put(
        "backend/before-show",
        "[ -z \"$TF_CLI_ARGS_show\" ] || { echo flag provided but not defined >&2; exit 1; }",
    );
    assert_eq!(json_of(&as_it_is(&site).unwrap()), UNREPAIRED);
}

#[test]
fn a_partial_plan_says_so() {
    for (inherited, given, expected) in [
        ("-target a.b", "-destroy", (true, false)),
        ("-refresh=false", "-exclude=a.b", (true, true)),
        ("-refresh=false", "-refresh=true", (false, false)),
        ("", "--refresh=0", (false, true)),
    ] {
        let mut site = site();
        site.set("TF_CLI_ARGS", inherited);
        site.access.plan_arguments = words(&[given]);
        let plan = as_it_is(&site).unwrap();
        assert_eq!((plan.is_targeted, plan.skips_refresh), expected, "{inherited} {given}");
    }
}

#[test]
fn arguments_that_would_redirect_the_plan_are_refused() {
    let mut site = site();
    for (argument, phrase) in [
        ("-out=plan", "does not take -out"),
        ("--state=other", "does not take -state"),
        ("-refresh-only", "does not show what the next apply does"),
        ("-var", "needs a value"),
        ("-var-file=missing.tfvars", "missing.tfvars: there is no such file"),
        (SECRET, "not an option"),
    ] {
        site.access.plan_arguments = words(&[argument]);
        assert_problem(as_it_is(&site), Touched::No, &[phrase]);
    }
    site.access.plan_arguments = words(&["-destroy"]);
    assert_problem(rehearsed(&site), Touched::No, &["does not take -destroy"]);
    site.set("TF_CLI_ARGS_plan", "-out=plan");
    assert_problem(as_it_is(&site), Touched::No, &["TF_CLI_ARGS_plan", "-out"]);
    assert!(steps(&site).is_empty());
}

#[test]
fn a_plan_that_hangs_is_ended_with_its_providers() {
    let mut site = site();
    site.put("backend/before-plan", HANG);
    site.access.plan_timeout = Some(Duration::from_secs(2));
    assert!(assert_problem(as_it_is(&site), Touched::No, &["did not finish within 2s", "--plan-timeout"]).is_transient);
    wait_for_the_provider_to_end(&site);
}

#[test]
fn a_plan_can_be_cancelled() {
    let (site, cancel) = (site(), Cancel::default());
    site.put("backend/before-plan", HANG);
    let source = site.open("shop");
    thread::scope(|scope| {
        scope.spawn(|| {
            wait_for(&site.path("backend/planning"));
            cancel.cancel();
        });
        let plan = plan_as_it_is(&source, &source.read().unwrap(), &|_| (), &cancel);
        assert!(assert_problem(plan, Touched::No, &["cancelled"]).is_transient);
    });
    wait_for_the_provider_to_end(&site);
    assert_nothing_is_left(&site);
}

#[test]
fn a_background_process_that_keeps_the_output_open_is_not_waited_for() {
    let site = site();
    site.put("backend/before-plan", "while [ -e $BACKEND ]; do sleep 1; done &");
    assert_eq!(json_of(&as_it_is(&site).unwrap()), UNREPAIRED);
}

#[test]
fn a_missing_program_is_named() {
    let site = site();
    let source = site.open("shop");
    let state = source.read().unwrap();
    fs::remove_file(site.path("bin/terraform")).unwrap();
    let plan = plan_as_it_is(&source, &state, &|_| (), &Cancel::default());
    assert!(assert_problem(plan, Touched::No, &["`terraform` was not found"]).is_transient);
}

#[test]
fn the_temporary_folder_serves_where_the_runtime_directory_is_missing() {
    let mut site = site();
    site.set("TMPDIR", &site.path("backend/runtime").to_string_lossy());
    site.set("XDG_RUNTIME_DIR", &site.path("missing").to_string_lossy());
    as_it_is(&site).unwrap();
    assert!(site.log()[1].contains("backend/runtime/tfmend-plan-"));
}

#[test]
fn a_copy_never_makes_a_plan_create_its_workspace() {
    let mut site = site();
    site.put("shop/copy.tfstate", &state_text(7, &["a"]));
    site.access.workspace = Some("stagign".into());
    let source = site.open("shop/copy.tfstate");
    let plan = plan_as_it_is(&source, &source.read().unwrap(), &|_| (), &Cancel::default());
    assert_problem(plan, Touched::No, &["no workspace stagign"]);
    assert!(steps(&site).is_empty());
}

#[test]
fn where_no_plan_can_run_the_reason_is_given_without_running_a_program() {
    let plannable = |site: &Site, name| site.open(name).plannable(&State::parse(state_text(7, &["a"]).into()).unwrap());
    let site = Site::local();
    plannable(&site, "shop/terraform.tfstate").unwrap();
    site.put("shop/.terraform.lock.hcl", "");
    assert_problem(plannable(&site, "shop"), Touched::No, &["not initialised", "terraform init"]);
    site.put("backend/copy.tfstate", "");
    assert_problem(plannable(&site, "backend/copy.tfstate"), Touched::No, &["needs the state's configuration"]);
    assert!(site.log().is_empty());
}
