//! The logs that real Terraform wrote in the lab.

use super::*;

fn incident(name: &str, known: &[(&str, Status)]) -> Reading {
    let folder = format!("{}/tests/lab/incidents/{name}/recorded", env!("CARGO_MANIFEST_DIR"));
    let [state, log] =
        ["terraform.tfstate", "error.log"].map(|file| std::fs::read(format!("{folder}/{file}")).unwrap());
    let reading = Reading::of(state, &log, known);
    assert!(reading.is_about);
    reading
}

#[test]
fn a_secret_scheduled_for_deletion_is_recovered_and_imported() {
    let reading = incident("aws-dropped-after-failed-apply", &[]);
    let arn = "arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db-password-fMFucI";
    let recover = format!("recover aws_secretsmanager_secret.db as {arn}");
    assert_eq!(reading.summary(), ["prod/db-password: deleted", &recover, "destroyed local_file.app_env"]);
    assert_eq!(reading.found.missing[0].name.as_deref(), Some("prod/db-password"));
    reading.says(&[&format!("restore-secret --region us-east-1 --secret-id {arn}")]);
    incident("aws-dropped-after-failed-apply", &[("prod/db-password", present())]).says(&["Recovered since"]);
}

#[test]
fn a_changed_id_is_found_and_not_shown() {
    let reading = incident("aws-stale-id-in-tag", &[]);
    assert_eq!(
        reading.summary(),
        ["destroyed aws_secretsmanager_secret_version.bundle", "aws_iam_user.signer was signer-1337"]
    );
    reading.says(&["Another apply is enough", "The id of aws_iam_user.signer has changed."]);
    assert!(!format!("{:?}", reading.found).contains("1337"));
}

#[test]
fn a_refusal_proves_nothing() {
    let reading = incident("azure-forbidden", &[("kv-shop", present())]);
    assert_eq!(reading.summary(), ["failed azurerm_key_vault_secret.db", "failed azurerm_key_vault_secret.api"]);
    assert_eq!(reading.found.answers.len(), 1);
    reading.says(&["kv-shop/db-password and kv-shop/api-key (403)"]);
}

#[test]
fn a_destroy_may_forget_the_contents_but_never_the_vault() {
    let unchecked = incident("azure-list-lag-destroy", &[]);
    assert_eq!(unchecked.summary(), ["failed azurerm_key_vault_key.data", "failed azurerm_key_vault_secret.db"]);

    let checked = incident("azure-list-lag-destroy", &[("kv-shop", present())]);
    assert_eq!(checked.summary(), [""; 0]);
    let [advice] = &checked.found.answers[..] else { panic!("{}", checked.answers()) };
    assert_eq!(
        advice.verdict.as_deref(),
        Some("The vault exists, but Azure's list is out of date. Do not remove it. Try again in 20 minutes.")
    );
    let forget: Vec<_> = advice.forget.iter().map(ToString::to_string).collect();
    assert_eq!(forget, ["azurerm_key_vault_key.data", "azurerm_key_vault_secret.db"]);
}

#[test]
fn already_exists_gives_the_import_ids() {
    let reading = incident("azure-list-lag-dropped", &[]);
    let db = "https://kv-shared.vault.azure.net/secrets/db-password/5f8e54456907456a99a6b7da99017ffa";
    let api = "https://kv-shared.vault.azure.net/secrets/api-key/4127de9ac8af40038a72afd15f03c841";
    assert_eq!(
        reading.summary(),
        [
            "kv-shared/db-password: 5f8e Usable",
            "kv-shared/api-key: 4127 Usable",
            &format!("import azurerm_key_vault_secret.db as {db}"),
            &format!("import azurerm_key_vault_secret.api as {api}"),
        ]
    );
    assert_eq!(reading.found.answers.len(), 1);
    reading.says(&[db, api]);
}
