use serde_json::{Value, json};
use tfmend::config::ProviderArgument;
use tfmend::evidence::{Answers, Evidence, Planned};
use tfmend::harm::{Subject, Uncertainty, judge};
use tfmend::plan::{Action, Plan, Reason, Totals};
use tfmend::stores::Inventory;

use super::at;
use crate::support::*;

fn read(plan: Sketch, items: &[Item]) -> Plan {
    Plan::parse(plan.text(items).as_bytes()).unwrap()
}

fn with(members: &str) -> String {
    spell(&format!(r#"{{"format_version":"1.2","planned_values":{{}},{members}}}"#))
}

fn with_change(change: Value) -> String {
    with(&format!(r#""resource_changes":[{}]"#, json!({"address": SECRET, "change": change})))
}

#[test]
fn every_action_of_terraform_and_opentofu_is_read() {
    for (actions, action) in [
        ("no-op", Action::Nothing),
        ("open", Action::Nothing),
        ("read", Action::Read),
        ("create", Action::Create),
        ("forget create", Action::Replace),
        ("update", Action::Update),
        ("delete create", Action::Replace),
        ("create delete", Action::Replace),
        ("delete", Action::Delete),
        ("forget", Action::Forget),
    ] {
        let text = with_change(json!({"actions": Vec::from_iter(actions.split(' '))}));
        assert_eq!(Plan::parse(text.as_bytes()).unwrap().changes[0].action, action, "{actions}");
    }
}

#[test]
fn a_replacement_keeps_only_the_providers_own_words() {
    let paths = json!([["tags", "$PASSWORD"], ["name"], ["tags", "b"], []]);
    let text = with_change(json!({"actions": ["delete", "create"], "replace_paths": paths}));
    let plan = Plan::parse(text.as_bytes()).unwrap();
    assert_eq!((plan.changes[0].reason, plan.changes[0].forced_by.join(" ")), (Reason::Arguments, "name tags".into()));
    assert_eq!(plan.totals(), Totals { add: 1, change: 0, destroy: 1 });
}

#[test]
#[rustfmt::skip]
fn what_is_no_whole_plan_is_refused_without_a_value() {
    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    for (text, what) in [
        (String::new(), "the plan is truncated"),
        (spell("value = $PASSWORD"), "the plan is not valid JSON (line 1, column 1)"),
        (state_text(7, &[secret("$V1")]), "it is JSON, but not a plan"),
        (r#"{"format_version":"1.0","values":{}}"#.to_owned(), "it is JSON, but not a plan"),
        (with(r#""resource_changes":"$PASSWORD""#), "it is JSON, but not a plan that tfmend can read"),
        (with(r#""resource_changes":[{"address":"$PASSWORD !"}]"#), "it is JSON, but not a plan that tfmend can read"),
        (with_change(json!({"actions": ["$PASSWORD"]})), "the plan has an action for azurerm_key_vault_secret.db that"),
        (with_change(json!({"actions": []})), "the plan has an action for"),
        (with(r#""errored":false"#).replace("1.2", "2.0"), "the plan has a newer format"),
        (with(r#""deferred_changes":[{}]"#), "the plan defers changes"),
        (with(&format!(r#""variables":{{"a":{{"value":{nested}}}}}"#)), "the plan is not valid JSON"),
    ] {
        let problem = Plan::parse(text.as_bytes()).unwrap_err();
        assert!(problem.what.starts_with(what) && !format!("{problem:?}").contains(PASSWORD), "{what}: {problem}");
    }
}

#[test]
fn a_plan_that_is_cut_anywhere_is_truncated() {
    let text = plan().deletes(SECRET).text(&[secret("$V1")]);
    for length in 0..text.len() {
        let problem = Plan::parse(&text.as_bytes()[..length]).unwrap_err();
        assert_eq!(problem.what, "the plan is truncated: its JSON ends too early", "{length}");
    }
}

#[test]
fn values_that_cannot_be_read_are_a_doubt() {
    let state = parsed(&state_text(7, &[secret("$V1")]));
    let (inventory, evidence) = (Inventory::of(&state), Evidence::default());
    let answers = &Answers::new(&evidence, &state, &inventory, jiff::Timestamp::now(), Default::default());
    let subject = Subject {
        state: &state,
        inventory: &inventory,
        config: None,
        evidence: &evidence,
        answers,
        others: &[],
        old_values: &Default::default(),
        unsaved_conflicts: &[],
        now: jiff::Timestamp::UNIX_EPOCH,
    };
    let text = plan().updates(SECRET, json!({"tags": "NESTED"})).text(&[secret("$V1")]);
    let text = text.replace("\"NESTED\"", &("[".repeat(100_000) + &"]".repeat(100_000)));
    let outlook = judge(subject, &Planned { plan: Plan::parse(text.as_bytes()).unwrap(), ..Planned::default() });
    assert_eq!(Vec::from_iter(outlook.doubts.into_iter().map(|doubt| doubt.why)), [Uncertainty::Unreadable]);
}

#[test]
fn no_debug_form_has_a_value() {
    let text = plan().updates(SECRET, json!({"value": "$NEWER"})).text(&[secret("$V1")]);
    let text = text.replacen('{', &spell(r#"{"variables":{"password":{"value":"$PASSWORD"}},"#), 1);
    let plan = Plan::parse(text.as_bytes()).unwrap();
    assert_eq!(plan.variables["password"], PASSWORD);
    assert_eq!(format!("{plan:#?}"), "Plan(Totals { add: 0, change: 1, destroy: 0 })");
}

#[test]
fn it_tells_what_is_declared_only_where_it_has_looked() {
    const READER: &str = "data.azurerm_key_vault.shared";
    let items = [vault(), secret("$V1"), aws_key(), generator(), vault().at(READER)];
    let sketch = || plan().deletes(SECRET).forgets(AWS_KEY).moves(GENERATOR, "random_password.new");
    let declared = |plan: Plan| [VAULT, SECRET, AWS_KEY, GENERATOR, READER, APP].map(|it| plan.declares(&at(it)));
    let (yes, no) = (Some(true), Some(false));
    assert_eq!(declared(read(sketch(), &items)), [yes, no, no, yes, None, no]);
    assert_eq!(declared(read(sketch().errored(), &items)), [yes, no, no, yes, None, None]);
    // OpenTofu's targeted plan says only that it has no change for an instance.
    let mut targeted: Value = sketch().text(&items).parse().unwrap();
    targeted["resource_changes"] = json!([]);
    assert_eq!(declared(Plan::parse(targeted.to_string().as_bytes()).unwrap()), [None; 6]);
}

#[test]
fn an_argument_is_followed_through_a_modules_input() {
    const INNER: &str = "module.app[0].azurerm_key_vault_secret.db";
    let sketch = plan().creates(INNER, json!({"value": "? var.password local.salt", "name": "? var.name"}));
    let plan = read(sketch.refers("module.app", "password", "random_password.db[0].result"), &[generator()]);
    assert_eq!(plan.references.sources(&at(INNER), &["value"]), [GENERATOR]);
    assert_eq!(plan.references.sources(&at(INNER), &["name"]), [""; 0]);
}

#[test]
fn a_providers_argument_is_known_absent_or_unknown() {
    let plan = read(plan().provider("vault", "address", "https://vault.example"), &[kv_mount()]);
    let argument = |address, name| plan.provider_argument(&at(address), name).unwrap_or(ProviderArgument::Unknown);
    assert!(matches!(argument(KV_MOUNT, "address"), ProviderArgument::Known(it) if it == "https://vault.example"));
    assert!(matches!(argument(KV_MOUNT, "namespace"), ProviderArgument::Absent));
    assert!(matches!(argument(KV_SECRET, "address"), ProviderArgument::Unknown));
}
