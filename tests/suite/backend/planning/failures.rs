use tfmend::backend::PlanFailure;
use tfmend::evidence::log::Log;

use super::*;

/// `when` is `before` or `after` the plan file is saved.
fn fail(site: &Site, when: &str, diagnostics: &[serde_json::Value]) -> (RawPlan, PlanFailure) {
    let record = |diagnostic| json!({"@level": "error", "diagnostic": diagnostic, "type": "diagnostic"}).to_string();
    site.put("backend/records", &(diagnostics.iter().map(record).collect::<Vec<_>>().join("\n") + "\n"));
    site.put(&format!("backend/{when}-plan"), "cat $BACKEND/records; exit 1");
    let mut plan = as_it_is(site).unwrap();
    assert!(!format!("{plan:?}").contains(SECRET));
    let failure = plan.failure.take().unwrap();
    (plan, failure)
}

fn error(summary: &str, detail: &str) -> serde_json::Value {
    json!({"severity": "error", "summary": summary, "detail": detail})
}

fn headlines(failure: &PlanFailure) -> Vec<&str> {
    failure.errors.iter().map(|(_, headline)| &**headline).collect()
}

#[test]
fn a_failed_plan_that_was_saved_gives_its_json_and_its_errors() {
    let mut denied = error(&format!("reading {SECRET}: StatusCode=403"), "");
    denied["address"] = r#"module.a.x.y["k"]"#.into();
    denied["range"] = json!({"filename": "main.tf", "start": {"line": 4}});
    let warning = json!({"severity": "warning", "summary": "Deprecated"});
    let (plan, failure) = fail(&site(), "after", &[warning, denied]);
    assert_eq!(json_of(&plan), UNREPAIRED);
    let expected = (Some(r#"module.a.x.y["k"]"#.to_owned()), "Permission was denied (main.tf line 4)".to_owned());
    assert_eq!(failure.errors, [expected]);
    assert!(str::from_utf8(&failure.log).unwrap().contains("StatusCode=403") && !failure.needs_init);
}

#[test]
fn the_errors_can_be_read_as_a_log() {
    let mut deleted = error("Secret db is currently in a deleted but recoverable state", "");
    deleted["address"] = "azurerm_key_vault_secret.named_in_the_error".into();
    let (_, failure) = fail(&site(), "before", &[deleted]);
    assert!(format!("{:?}", Log::read(&failure.log)).contains("named_in_the_error"));
}

#[test]
fn no_word_of_an_error_is_shown_unless_it_is_known() {
    let errors = [
        error(&format!("expected length of password to be in the range (8 - 256), got {SECRET}"), ""),
        error(SECRET, SECRET),
        error(&format!("Invalid index {SECRET}"), SECRET),
    ];
    let (plan, failure) = fail(&site(), "before", &errors);
    assert!(plan.json.is_none());
    let unknown = "An error that tfmend does not show, as it may hold a secret";
    assert_eq!(headlines(&failure), ["A value was refused", unknown, "Invalid index"]);
}

#[test]
fn missing_variables_are_named_once() {
    let missing = |name| {
        error("No value for required variable", &format!("The root module input variable \"{name}\" is not set, and…"))
    };
    let early = error("Failed to request input from user for variable var.key", "");
    let (_, failure) = fail(&site(), "before", &[missing("region"), missing("db-name"), missing("region"), early]);
    assert_eq!(failure.missing_variables, ["region", "db-name", "key"]);
}

#[test]
fn errors_in_text_are_read_too() {
    let site = site();
    site.put("backend/before-plan", &format!("echo '│ Error: Module not installed\n│ 4: {SECRET}' >&2; exit 1"));
    let failure = as_it_is(&site).unwrap().failure.unwrap();
    assert!(failure.needs_init && headlines(&failure) == ["Module not installed"]);
    site.put("backend/before-plan", &format!("echo 'panic: {SECRET}' >&2; exit 11"));
    let failure = as_it_is(&site).unwrap().failure.unwrap();
    assert_eq!(headlines(&failure), ["The program failed without an error message (exit status: 11)"]);
}

#[test]
fn a_plan_that_cannot_be_shown_is_no_plan() {
    let site = site();
    site.put("backend/plan-without", "{}");
    assert_problem(as_it_is(&site), Touched::No, &["show -json", "not a Terraform plan"]);
    site.put("backend/before-show", &format!("echo 'Error: {SECRET}' >&2; exit 1"));
    assert_problem(as_it_is(&site), Touched::No, &["show -json` could not read it"]);
}
