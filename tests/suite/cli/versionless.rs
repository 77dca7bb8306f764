//! The edit that takes the version out of a consumer's reference.

use serde_json::json;

use super::*;

const WRITE: &str = "fix --edit --write --yes";

fn configuration(expression: &str) -> String {
    spell(&[ignoring(SECRET, "value"), block(APP, &format!("input = {expression}"))].concat())
}

fn lagging(others: &[Item], configuration: &str) -> Desk {
    let desk = Desk::of(&[&[secret("$V2"), app("$DB/$V1", SECRET)], others].concat());
    desk.put("main.tf", configuration);
    desk
}

#[test]
fn a_lagging_consumer_gets_the_versionless_id_and_an_undo_takes_it_back() {
    let before = configuration(&format!("\"@Microsoft.KeyVault(SecretUri=${{{SECRET}.id}})\""));
    let desk = lagging(&[], &before);
    let state = desk.read(STATE);
    let finding = |flags: &str| desk.run(&format!("scan --format json {flags}")).exits(2).json()["findings"][0].take();
    assert_eq!((&finding("")["repair"], &finding("")["edits"]), (&json!("apply"), &json!([])));
    assert!(finding("")["prevention"].as_str().unwrap().contains("--versionless"));
    assert_eq!(finding("--versionless")["edit"]["text"], format!("{SECRET}.versionless_id"));
    desk.run("scan --versionless").says("tfmend fix --versionless --edit --write");

    desk.run(WRITE).exits(0);
    assert_eq!([desk.read("main.tf"), desk.read(STATE)], [before.replace(".id}", ".versionless_id}"), state]);
    desk.run("undo --yes").exits(0);
    assert_eq!(desk.read("main.tf"), before);
}

#[test]
fn a_patch_file_carries_the_edit() {
    let desk = lagging(&[], &configuration(&format!("{SECRET}.id")));
    desk.put("patch.json", desk.run("fix --edit --emit patch").exits(0).out);
    desk.run("fix --from patch.json --write --yes").exits(0);
    assert_eq!(desk.read("main.tf"), configuration(&format!("{SECRET}.versionless_id")));
}

#[test]
fn with_a_repair_of_its_producer_it_is_edited_only_on_request() {
    for (flag, attribute) in [("", "id"), ("--versionless", "versionless_id")] {
        let desk = Desk::of(&[refreshed(), app("$DB/$V1", SECRET)]);
        desk.put("main.tf", configuration(&format!("{SECRET}.id")));
        desk.run(&format!("{WRITE} {flag}")).exits(0).says("An apply gives the current reference");
        assert_eq!(desk.read("main.tf"), configuration(&format!("{SECRET}.{attribute}")));
    }
}

#[test]
fn a_typed_reference_keeps_its_spelling_and_then_only_needs_an_apply() {
    let producers =
        [secret("$V2"), google_secret(), google_version("2"), aws_secret(), ssm_parameter(2), kv_secret("2")];
    for (old, new) in [
        ("@Microsoft.KeyVault(SecretUri=$DB/$V1/)", "@Microsoft.KeyVault(SecretUri=$DB/)"),
        (
            "@Microsoft.KeyVault(VaultName=kv-shop;SecretVersion=$V1;SecretName=db)",
            "@Microsoft.KeyVault(VaultName=kv-shop;SecretName=db)",
        ),
        ("ref+azurekeyvault://kv-shop/db/$V1", "ref+azurekeyvault://kv-shop/db"),
        ("$GSM/versions/1", "$GSM/versions/latest"),
        ("sm://shop/db#1", "sm://shop/db#latest"),
        ("$ARN:password::$V1", "$ARN:password::"),
        ("$SSM:1", "$SSM"),
        ("vault:kv/data/db#password#1", "vault:kv/data/db#password"),
        ("ref+vault://kv/db?version=1&proto=http#/key", "ref+vault://kv/db?proto=http#/key"),
    ] {
        let desk =
            Desk::of(&[&producers[..], &[aws_version("$V2", "AWSCURRENT"), app(old, "terraform_data.other")]].concat());
        let configuration = |text: &str| spell(&block(APP, &format!("input = \"{text}\"")));
        desk.put("main.tf", configuration(old));
        desk.run(&format!("{WRITE} --versionless")).exits(0);
        assert_eq!(desk.read("main.tf"), configuration(new));
        assert_eq!(desk.findings("--versionless"), [format!("{APP} outdated apply")], "{new}");
    }
}

#[test]
fn a_version_in_an_argument_of_its_own_becomes_latest() {
    const SERVICE: &str = "google_cloud_run_v2_service.api";
    let reference = json!({"secret": "$GSM", "version": "1"});
    let service = item(SERVICE, json!({"project": "shop", "template": [{"secret_key_ref": [reference]}]}));
    let configuration = |version: &str| {
        spell(&block(
            SERVICE,
            &format!("template {{\nsecret_key_ref {{\nsecret = \"$GSM\"\nversion = {version}\n}}\n}}"),
        ))
    };
    for written in ["1", "\"1\""] {
        let desk = Desk::of(&[google_secret(), google_version("2"), service.clone()]);
        desk.put("main.tf", configuration(written));
        desk.run(&format!("{WRITE} --versionless")).exits(0);
        assert_eq!(desk.read("main.tf"), configuration("\"latest\""));
        assert_eq!(desk.findings(""), [format!("{SERVICE} outdated apply")]);
    }
}

#[test]
fn what_may_need_its_version_is_left_alone() {
    let shared = format!("locals {{\n  db = {SECRET}.id\n}}\n") + &configuration("local.db");
    let trigger = item("terraform_data.restart", json!({"triggers_replace": "$DB/$V1"})).after(SECRET);
    let restart = block("terraform_data.restart", "triggers_replace = local.db");
    for (other, more) in [(item("output.db", json!("$DB/$V1")), block("output.db", "")), (trigger, restart)] {
        let before = shared.clone() + &more.replace("resource \"output\"", "output");
        let desk = lagging(&[other], &before);
        desk.run(&format!("{WRITE} --versionless")).exits(0).says("Make that edit by hand");
        assert_eq!(desk.read("main.tf"), before);
    }
    let desk = lagging(&[], &shared);
    desk.run(WRITE).exits(0);
    assert_eq!(desk.read("main.tf"), shared.replace(".id", ".versionless_id"));
}

#[test]
fn only_the_lagging_instance_of_a_resource_is_edited() {
    let own = format!("{SECRET}[\"a\"]");
    let desk = Desk::of(&[secret("$V2").at(&own), app("$DB/$V1", SECRET)]);
    let inputs = |attribute| block(APP, &format!("input = [{own}.{attribute}, {SECRET}[\"b\"].id, data.{SECRET}.id]"));
    desk.put("main.tf", inputs("id"));
    desk.run(WRITE).exits(0);
    assert_eq!(desk.read("main.tf"), inputs("versionless_id"));
}
