use super::*;

fn unit() -> Site {
    let site = site();
    site.put("shop/terragrunt.hcl", "");
    site.put("shop/.terragrunt-cache/work/main.tf", "");
    site
}

#[test]
fn one_run_gives_the_plan_with_the_units_inputs_and_then_the_operators() {
    let mut site = unit();
    let hook = r#"export TF_VAR_input=1; set -- -var "password=unit's" -var-file=unit.tfvars -target=a.b "$@""#;
    site.put("backend/before-hook", hook);
    site.set("TG_BACKEND_BOOTSTRAP", "true");
    site.access.variables = vec![password()];
    let plan = as_it_is(&site).unwrap();
    assert_eq!((json_of(&plan), plan.is_targeted), (UNREPAIRED, true));
    assert_eq!(plan.variable_files, ["unit.tfvars"]);
    let options = options_of(&site, "plan", "TF_CLI_ARGS_plan");
    assert_eq!((&*options[1], options.last()), ("password=unit's", Some(&password_option())));
    let variables = ["-var=password=unit's", "-var-file=unit.tfvars", &password_option()];
    assert_eq!(options_of(&site, "show", "TF_CLI_ARGS_show"), variables);
    assert_eq!(variable_of(&site, "show", "TF_VAR_input").unwrap(), "1");
    assert_eq!(variable_of(&site, "terragrunt", "TG_BACKEND_BOOTSTRAP"), None);
    assert!(!site.log().concat().contains("password"));
}

#[test]
fn a_rehearsal_sees_what_a_hook_made_and_leaves_the_cache_as_it_was() {
    let site = unit();
    site.put("backend/before-hook", "touch made.auto.tfvars");
    site.put("backend/before-plan", "ls made.auto.tfvars main.tf || exit");
    let [without, with] = rehearsed(&site).unwrap();
    assert_eq!([json_of(&without), json_of(&with)], [UNREPAIRED, REPAIRED]);
    assert_eq!(site.names_in("shop/.terragrunt-cache"), ["work"]);
    assert_eq!(site.names_in("shop/.terragrunt-cache/work"), ["made.auto.tfvars", "main.tf"]);
}

#[test]
fn a_hook_that_fails_counts_only_before_the_plan() {
    let site = unit();
    let fail = format!("echo '16:15:44.100 ERROR  hook said {SECRET}' >&2; exit 1");
    site.put("backend/after-hook", &fail);
    assert!(as_it_is(&site).unwrap().failure.is_none());
    site.put("backend/before-hook", &fail);
    let plan = as_it_is(&site).unwrap();
    assert!(plan.json.is_none() && plan.failure.is_some() && !format!("{plan:?}").contains(SECRET));
}

#[test]
fn a_run_that_planned_nothing_or_another_state_is_no_plan() {
    let site = unit();
    site.put("backend/before-hook", "exit 0");
    assert_problem(as_it_is(&site), Touched::No, &["without running a plan"]);
    site.put("backend/before-hook", r#"set -- -state=real.tfstate "$@""#);
    assert_problem(rehearsed(&site), Touched::No, &["extra_arguments add -state"]);
}
