//! A new `random_password` is ordinary work, unless it is made only because the old one left the state.

use serde_json::json;

use super::{judged, outlook_of, summary};
use crate::support::*;

fn fed() -> Item {
    secret("$V1").after(GENERATOR)
}

fn new_value(from: &str) -> Sketch {
    plan().updates(SECRET, json!({"value": format!("{UNKNOWN} {from}")}))
}

fn keyed(address: &str, key: &str) -> String {
    format!("{address}[\"{key}\"]")
}

#[test]
#[rustfmt::skip]
fn a_generator_that_left_the_state_overwrites() {
    const LOST: &str = "harmful, secret.db overwrite LostGenerator";
    const INNER: &str = "module.app.azurerm_key_vault_secret.db";
    let again = |from| new_value(from).creates(GENERATOR, json!({}));
    let joined = item("terraform_data.joined", json!({"id": "j"}));
    let through = secret("$V1").with("dependencies", [GENERATOR, "terraform_data.joined"]);
    let in_module = plan().creates(GENERATOR, json!({})).updates(INNER, json!({"value": "? var.password"})).refers("module.app", "password", "random_password.db.result");
    let aws = plan().creates(GENERATOR, json!({})).replaces(AWS_VERSION, json!({"secret_string": "? random_password.db.result"}));
    let other_key = plan().creates(&keyed(GENERATOR, "admin"), json!({})).updates(&keyed(SECRET, "db"), json!({"value": "? random_password.db"}));
    let bystander = generator().at(&keyed(GENERATOR, "mail")).set("result", "another-password");
    judged(&[
        ("directly", scene([fed()]).planned(again("random_password.db.result")), LOST),
        ("through a local value", scene([fed()]).planned(again("local.password")), LOST),
        ("through a local value, beside a direct source", scene([through.clone(), joined.clone()]).planned(again("local.password terraform_data.joined.id")), LOST),
        ("through another resource", scene([through, joined]).planned(again("terraform_data.joined.output").updates("terraform_data.joined", json!({"output": "?"}))), LOST),
        ("through a module's input", scene([fed().at(INNER)]).planned(in_module), LOST),
        ("on AWS", scene([aws_version("$OWN1", "AWSCURRENT").after(GENERATOR)]).planned(aws), "harmful, version.db overwrite LostGenerator"),
        ("under another key than the secret's", scene([fed().at(&keyed(SECRET, "db")), bystander]).planned(other_key), r#"harmful, secret.db["db"] overwrite LostGenerator"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_generator_that_the_team_changes_is_safe() {
    let from_generator = || new_value("random_password.db.result");
    let first = || generator().at(&keyed(GENERATOR, "v1"));
    let second = || from_generator().creates(&keyed(GENERATOR, "v2"), json!({}));
    let scene = |items: Vec<Item>| scene(items).storing("$DB", "$V1=$PASSWORD").began_with([]);
    let role = "azurerm_role_assignment.app";
    let one_of_two = plan().replaces(&keyed(GENERATOR, "a"), json!({"keepers": {"n": "2"}})).creates(&keyed(GENERATOR, "b"), json!({})).updates(&keyed(SECRET, "a"), json!({"value": "? random_password.db"}));
    judged(&[
        ("replaced by its keepers", scene(vec![fed(), generator()]).planned(from_generator().replaces(GENERATOR, json!({"keepers": {"n": "2"}}))), "safe"),
        ("the same, while another dependency is created", scene(vec![secret("$V1").with("dependencies", [GENERATOR, role]), generator()]).planned(from_generator().replaces(GENERATOR, json!({"keepers": {"n": "2"}})).creates(role, json!({}))), "safe"),
        ("the same, while another key is added", scene(vec![fed().at(&keyed(SECRET, "a")), generator().at(&keyed(GENERATOR, "a"))]).planned(one_of_two), "safe"),
        ("in place of a hard-coded value", scene(vec![secret("$V1")]).planned(from_generator().creates(GENERATOR, json!({}))), "safe, assumes OwnValue"),
        ("dropped by the refresh, as an expired one is", scene(vec![fed(), generator()]).planned(from_generator().drops(GENERATOR).creates(GENERATOR, json!({}))), "safe, password.db not judged, assumes OwnValue"),
        ("a new key in place of the old", scene(vec![fed(), first()]).planned(second().deletes(&keyed(GENERATOR, "v1"))), "safe"),
        ("a new key beside the old", scene(vec![fed(), first()]).planned(second()), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_new_result_does_not_replace_a_value_that_the_old_result_did_not_give() {
    const FOREIGN: &str = "unknown, parameter.token OutsideWrite";
    const PLAIN: &str = "random_password.db.result";
    const ENCODED: &str = "jsonencode({ user = other.thing.name, password = random_password.db.result })";
    let rotation = || plan().replaces(GENERATOR, json!({"keepers": {"n": "2"}})).updates(SSM_PARAMETER, json!({"value": "? random_password.db.result"}));
    let configured = |expression: &str| block(SSM_PARAMETER, &format!("value = {expression}")) + &block(GENERATOR, "") + "\nlocals { url = \"db://app:${random_password.db.result}@host\" }";
    let with = |parameter: Item, expression| scene([parameter.clone(), generator().set("result", "old<result>")]).config(configured(expression)).planned(rotation()).storing("$SSM", &format!("2={}", parameter.attributes()["value"].as_str().unwrap()));
    let live = |value: &str, expression| with(ssm_parameter(2).set("value", value).after(GENERATOR), expression);
    judged(&[
        ("someone else's value", live("theirs", PLAIN), FOREIGN),
        ("the same, in a text", live("db://app:theirs@host", "local.url"), FOREIGN),
        ("the same, in JSON", live(r#"{"password":"theirs"}"#, ENCODED), FOREIGN),
        ("the old result", live("old<result>", PLAIN), "safe"),
        ("the old result in a text that the team changes too", live("mysql://app:old<result>@old", "local.url"), "safe"),
        ("the old result with JSON's escapes", live(r#"{"password":"old\u003cresult\u003e"}"#, ENCODED), "safe"),
        ("a value that is computed from the result", live("b2xk", "base64encode(random_password.db.result)"), "safe, assumes OwnValue"),
        ("a value that did not come from the generator", with(ssm_parameter(2).set("value", "typed"), PLAIN), "safe, assumes OwnValue"),
    ]);
}

#[test]
fn a_password_that_is_new_by_accident_names_the_cause_and_its_holders() {
    const MOVED: &str = "module.app.random_password.db";
    let harm = |plan: Sketch| {
        let scene = scene([fed(), generator(), app("a", GENERATOR), item("output.password", json!("$PASSWORD"))]);
        let outlook = outlook_of(&scene.planned(plan).storing("$DB", "$V1=$PASSWORD"));
        assert_eq!(summary(&outlook), "harmful, secret.db overwrite NewByAccident");
        format!("{} {}", outlook.harms[0].reason(), outlook.harms[0].cure(true).unwrap())
    };
    let holders =
        "Terraform has the generator's old result in azurerm_key_vault_secret.db, terraform_data.app, output.password.";
    assert_eq!(
        harm(new_value("random_password.db.result").replaces(GENERATOR, json!({"special": false}))),
        format!(
            "A change of `special` replaces {GENERATOR}. {holders} Change `special` back, or add that to ignore_changes in {GENERATOR}."
        )
    );
    assert_eq!(
        harm(new_value("module.app.password").deletes(GENERATOR).creates(MOVED, json!({}))),
        format!(
            "{GENERATOR} is destroyed, and {MOVED} is created with a new value. {holders} \
             Add a moved block with `from = {GENERATOR}` and `to = {MOVED}`."
        )
    );
}

#[test]
fn the_holders_of_a_replaced_result_are_not_said_to_have_the_live_value() {
    let replaced = new_value("random_password.db.result").replaces(GENERATOR, json!({"length": 24}));
    let rotated = scene([fed(), generator()]).planned(replaced).storing("$DB", "$V1=$PASSWORD $V2=$ROTATED");
    let reason = outlook_of(&rotated).harms[0].reason();
    assert!(reason.ends_with("Terraform has the generator's old result in azurerm_key_vault_secret.db."), "{reason}");
}
