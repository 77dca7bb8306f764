use serde_json::json;

use crate::support::*;

const DATA: &str = "data.azurerm_key_vault_secret.db";

#[test]
#[rustfmt::skip]
fn a_consumer_is_cured_by_whatever_supplies_it() {
    let behind = |consumer| scene([secret("$V2"), consumer]);
    let alone = |text, status| scene([app(text, "random_pet.name")]).cloud("$DB", status);
    let moved = |group| {
        let config = block("data.azurerm_key_vault.main", &format!("resource_group_name = \"{group}\""));
        scene([vault().at("data.azurerm_key_vault.main")]).cloud("$KV", held_by("$MOVED", "")).config(config)
    };
    let orphan = |dependency| scene([app("$DB/$V1", dependency)]).cloud("$DB", gone());
    let sibling = || in_vault("secret", "api", "$V2").at("azurerm_key_vault_secret.db[\"api\"]");
    let beside_sibling = || scene([sibling(), app("$DB/$V1", SECRET)]).cloud("$DB", gone());
    let output = |value| format!("output \"url\" {{ value = \"{value}\" }}\n");
    let keyed = |entry| {
        let config = block(APP, &format!("lifecycle {{ ignore_changes = [{entry}] }}"));
        behind(item(APP, json!({"settings": {"DB": "$DB/$V1"}})).after(SECRET)).config(config)
    };
    let read = || scene([secret("$V1").at(DATA), app("$DB/$V1", DATA)]);
    check(&[
        ("its producer", behind(app("$DB/$V1", SECRET)), "data.app outdated apply"),
        ("JSON in a string", behind(app(r#"{"uri":"https:\/\/kv-shop.vault.azure.net\/secrets\/db\/$V1"}"#, SECRET)), "data.app outdated apply"),
        ("an output", behind(item("output.url", json!("$DB/$V1"))), "output.url outdated apply"),
        ("typed into an output", behind(item("output.url", json!("$DB/$V1"))).config(output("$DB/$V1")), "output.url outdated edit-config"),
        ("an output that is computed", behind(item("output.url", json!("$DB/$V1"))).config(output("${azurerm_key_vault_secret.db.id}")), "output.url outdated apply"),
        ("corrected, and not yet applied", behind(app("$DB/$V1", VAULT)).config(block(APP, r#"setting = "$DB/$V2""#)), "data.app outdated apply"),
        ("only the part that is right is typed in", behind(app("$ARM/secrets/db/versions/$V1", SECRET)).config(block(APP, r#"vault = "$ARM""#)), "data.app outdated apply"),
        ("no version", behind(app("$DB", SECRET)), ""),
        ("not computed from the producer", behind(app("$DB/$V1", VAULT)), "data.app outdated edit-config"),
        ("typed in", behind(app("$DB/$V1", SECRET)).config(block(APP, r#"setting = "$DB/$V1""#)), "data.app outdated edit-config"),
        ("its changes are ignored", behind(app("$DB/$V1", SECRET)).config(ignoring(APP, "setting")), "data.app outdated edit-config"),
        ("its one setting is ignored", keyed(r#"settings["DB"]"#), "data.app outdated edit-config"),
        ("another setting is ignored", keyed(r#"settings["DB_2"]"#), "data.app outdated apply"),
        ("nothing here supplies it", alone("$DB/$V1", versions("$V1 $V2")), "data.app outdated edit-config"),
        ("nothing here manages the deleted secret", alone("$DB", deleted()), "data.app recoverable recover"),
        ("nothing here manages the purged secret", alone("$DB", gone()), "data.app gone edit-config"),
        ("its purged producer was forgotten", orphan(SECRET), "data.app gone apply"),
        ("and is no longer declared", orphan(SECRET).config(block(APP, "")), "data.app gone edit-config"),
        ("one key of its producer was forgotten", beside_sibling().config(block(SECRET, "")), "data.app gone apply"),
        ("a key of that type remains, but it is typed in", beside_sibling().config(block(SECRET, "") + &block(APP, r#"setting = "$DB/$V1""#)), "data.app gone edit-config"),
        ("only its vault was forgotten", orphan(VAULT), "data.app gone edit-config"),
        ("a data source", read().cloud("$DB", versions("$V1 $V2")), "data.app outdated apply"),
        ("a data source that asks for the version", read().cloud("$DB", versions("$V1 $V2")).config(block(DATA, r#"version = "$V1""#)), ""),
        ("a data source whose version is null", read().cloud("$DB", versions("$V1 $V2")).config(block(DATA, "version = local.v") + "locals { v = null }\n"), "data.app outdated apply"),
        ("a list of secrets", scene([item("data.azurerm_key_vault_secrets.all", json!({"secrets": [{"id": "$DB"}]}))]).gone("$DB"), ""),
        ("a policy document, which records no dependencies", scene([aws_secret(), item("data.aws_iam_policy_document.p", json!({"json": "$ARN"}))]).gone("$ARN"), "secret.db gone forget, document.p gone apply"),
        ("a data source that reads a re-created secret by name", scene([aws_version("$V1", "AWSCURRENT").at("data.aws_secretsmanager_secret_version.db")]).current("$REMADE"), ""),
        ("the newest version, which is destroyed", scene([google_version("1"), app("$GSM/versions/latest", GOOGLE_VERSION)]).cloud("$GSM", versions("1 2:destroyed")), "data.app gone edit-config"),
        ("the newest version, which is made again", scene([google_version("1"), app("$GSM/versions/latest", GOOGLE_VERSION)]).cloud("$GSM", versions("1:destroyed")), "version.db gone forget, data.app gone apply"),
        ("a data source of a purged secret", read().cloud("$DB", gone()), "secret.db gone edit-config, data.app gone edit-config"),
        ("a data source that looks in a moved vault's old group", moved("rg-app"), "vault.main replaced edit-config"),
        ("a data source that looks in its new group", moved("rg-new"), ""),
        ("a producer in another state", read().beside([secret("$V2")]), "data.app outdated apply"),
        ("level with a producer in another state", read().beside([secret("$V1")]), ""),
    ]);
}

#[test]
fn a_typed_reference_gets_its_line_and_its_new_text() {
    let typed = scene([secret("$V2"), app("$DB/$V1", VAULT)]).config(block(APP, r#"setting = "$DB/$V1""#));
    let edit = typed.diagnosed(|_, diagnosis| diagnosis.findings[0].edits[0].clone());
    assert_eq!((edit.at.to_string(), edit.text), ("main.tf:2".into(), Some(spell("$DB/$V2"))));
}

#[test]
fn a_stale_reference_in_a_secret_value_is_found_and_not_shown() {
    let holder = in_vault("secret", "link", "$V3").set("value", "$PASSWORD;$DB/$V1").after(SECRET);
    let found = scene([secret("$V2"), holder]).diagnosed(|_, diagnosis| diagnosis.findings.clone());
    let [finding] = &found[..] else { panic!("{found:?}") };
    assert_eq!((&*finding.address, &*finding.attributes[0].reference), ("azurerm_key_vault_secret.link", "••••"));
    assert!(!format!("{finding:?}").contains(&spell("$V1")));
}

#[test]
fn what_a_lost_key_encrypted_is_not_promised_a_harmless_apply() {
    let key = item("aws_kms_key.data", json!({"arn": "$KMS"}));
    let database = item("aws_db_instance.shop", json!({"kms_key_id": "$KMS"})).after("aws_kms_key.data");
    let found = scene([key, database]).gone("$KMS").diagnosed(|_, diagnosis| diagnosis.findings[1].clone());
    assert!(found.if_left_alone.contains("cannot decrypt") && found.cautions.concat().contains("replacement"));
}
