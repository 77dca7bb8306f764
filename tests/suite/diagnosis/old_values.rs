//! The ways in which an apply can bring an old password back.

use serde_json::json;

use crate::support::*;

const UNSET: &str = "variable \"unset\" { default = null }\n";

fn rotated(version: Item, body: &str) -> Scene {
    scene([version]).current("$ARN|$V2").config(block(AWS_VERSION, body) + UNSET)
}

fn version() -> Item {
    aws_version("$V1", "AWSCURRENT")
}

fn harm(scene: Scene) -> Option<String> {
    scene.diagnosed(|_, diagnosis| diagnosis.findings[0].damage.map(|damage| damage.phrase(1)))
}

#[test]
#[rustfmt::skip]
fn every_argument_that_gives_the_value_must_be_ignored() {
    const PARAMETER: &str = "aws_ssm_parameter.token";
    let binary = || version().set("secret_string", "").set("secret_binary", "$PASSWORD");
    let both = |ignored| format!("secret_string = var.unset\nsecret_binary = var.bytes\nlifecycle {{ ignore_changes = [{ignored}] }}");
    let parameter = |ignored| {
        let body = format!("value = var.unset\ninsecure_value = \"a\"\nlifecycle {{ ignore_changes = [{ignored}] }}");
        scene([item(PARAMETER, json!({"arn": "$SSM", "version": 1, "insecure_value": "a"}))]).current("$SSM:2").config(block(PARAMETER, &body) + UNSET)
    };
    let renamed = format!("moved {{\nfrom = {SECRET}\nto = azurerm_key_vault_secret.new\n}}\n") + &block("azurerm_key_vault_secret.new", "value = var.password");
    check(&[
        ("only the unused one is ignored", rotated(binary(), &both("secret_string")), "version.db outdated edit-config"),
        ("the one in use is ignored", rotated(binary(), &both("secret_binary")), "version.db outdated repoint"),
        ("the unused one is computed", rotated(version(), &both("secret_string").replace("var.unset", "var.text")), "version.db outdated repoint"),
        ("a -var gave the null one a value", rotated(version(), "secret_string = var.unset"), "version.db outdated edit-config"),
        ("write-only beside a null one", rotated(version().set("secret_string", ""), "secret_string = var.unset\nsecret_string_wo = 1"), "version.db outdated repoint"),
        ("a parameter's unused one is ignored", parameter("value"), "parameter.token outdated edit-config"),
        ("a parameter's one in use is ignored", parameter("insecure_value"), "parameter.token outdated apply"),
        ("enforced under a new address", scene([refreshed()]).config(renamed), "secret.db outdated edit-config"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_destroyed_version_is_not_forgotten_while_a_later_one_may_live() {
    let later = || scene([google_version("1")]).cloud("$GSM", versions("1:destroyed 2:disabled 3:destroyed"));
    check(&[
        ("a later one is disabled", later(), "version.db recoverable recover"),
        ("only the operator speaks", scene([google_version("1")]).gone("$GSM/versions/1"), "version.db gone none"),
        ("only the operator speaks, on AWS", scene([aws_version("$V1", "AWSPREVIOUS")]).gone("$ARN|$V1"), "version.db gone none"),
    ]);
    assert!(harm(later()).is_some_and(|harm| harm.starts_with("roll")));
}

#[test]
fn a_plan_is_not_called_clean_where_the_apply_does_harm() {
    assert_eq!(harm(rotated(version(), "")), None);
    assert!(harm(rotated(version(), r#"version_stages = ["AWSCURRENT"]"#)).is_some_and(|it| it.starts_with("roll")));
    assert!(harm(scene([refreshed().with("status", "tainted")])).is_some_and(|harm| harm.contains("tainted")));
}
