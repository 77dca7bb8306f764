//! Answers that depend on what else is known.

use tfmend::evidence::{Health, Presence, VersionInfo};
use tfmend::stores::shown_id;

use super::shop::{error, expand, inconsistent_plan, read, read_knowing};
use super::*;

const NOT_LISTED: &str = "unable to determine the Resource ID for the Key Vault at URL \"$KV/\"";

#[test]
fn what_is_known_of_a_vault_explains_a_failed_lookup() {
    let log = error("azurerm_key_vault_secret.db", "dial tcp: lookup kv-shop.vault.azure.net: no such host");
    let cases = [
        (Status::gone("purged"), "The vault kv-shop is permanently deleted.", 0),
        (Status::Recoverable { until: None, recovery: Default::default() }, "az keyvault recover --name kv-shop", 0),
        (present(), "the fault is in DNS", 0),
        (Status::unknown("403", "sign in"), "Remove nothing yet", 1),
    ];
    for (status, words, unsettled) in cases {
        let reading = read_knowing(&log, &[("kv-shop", status)]);
        reading.says(&[words]);
        assert_eq!(reading.found.failed.len(), unsettled);
    }
}

#[test]
fn contents_are_offered_only_when_their_vault_is_being_destroyed() {
    let offered = |before: &str| {
        let reading = read_knowing(&format!("{before}\n{}", error("", NOT_LISTED)), &[("kv-shop", present())]);
        reading.found.answers[0].forget.len()
    };
    assert_eq!(offered(""), 0);
    assert_eq!(offered("azurerm_key_vault_secret.db: Destroying... [id=$DB/$NEW]"), 5);
    assert_eq!(offered("  # azurerm_key_vault.main will be destroyed"), 5);
    assert_eq!(
        offered("  # azurerm_key_vault_secret.db will be destroyed\nazurerm_key_vault_secret.db: Destroying..."),
        0
    );
}

#[test]
fn an_app_service_certificate_gets_the_clouds_current_version() {
    let log =
        error("azurerm_app_service_certificate.web", "expected a versioned ID but no version in \"$KV/secrets/tls\"");
    let newest = "c".repeat(32);
    let presence = Presence { versions: vec![VersionInfo::new(&newest, Health::Usable)], ..Default::default() };
    let id = expand(&format!("$KV/secrets/tls/{newest}"));
    read_knowing(&log, &[("kv-shop/tls", Status::Present(presence))]).says(&[&id, "4.4.0", "harmless", "syncs"]);
}

#[test]
fn a_renewed_certificate_stays_in_the_state() {
    let reading = read(&inconsistent_plan("aws_secretsmanager_secret.db", "$ACME/1337", "$ACME/abcd"));
    assert_eq!(reading.summary(), [expand("acme_certificate.web was $ACME/1337")]);
    let ids = expand("The id of acme_certificate.web has changed");
    reading.says(&[&ids, "Another apply is enough", "`certificate_url`", "Never remove the certificate"]);
}

#[test]
fn errors_of_one_shape_and_one_vault_share_an_answer() {
    let refused = |address| error(address, "Status=403 InnerError={\"code\":\"ForbiddenByRbac\"}");
    let log = ["azurerm_key_vault_secret.db", "azurerm_key_vault_certificate.tls", "azurerm_key_vault_secret.db"]
        .map(refused);
    let reading = read(&(log.concat() + &error("", "Saved plan is stale")));
    assert_eq!(reading.summary(), ["failed azurerm_key_vault_secret.db", "failed azurerm_key_vault_certificate.tls"]);
    assert_eq!(reading.found.answers.len(), 2);
    reading.says(&["kv-shop/db and kv-shop/tls (403)"]);
}

#[test]
fn a_consumer_that_fails_does_not_blame_what_it_holds() {
    let reading = read(&error("azurerm_function_app.api", "Code=\"ResourceGroupNotFound\""));
    reading.says(&["azurerm_function_app.api: the service did not find"]);
    assert_eq!(read(&error("azurerm_function_app.api", "ObjectIsDeletedButRecoverable")).summary(), [""; 0]);
}

#[test]
fn only_ids_that_cannot_be_secrets_are_shown() {
    use crate::support::{generator, parsed, state_text};
    let state = parsed(&state_text(1, &[generator()]));
    for (id, shown) in [
        ("arn:aws:iam::123456789012:user/ci", "arn:aws:iam::123456789012:user/ci"),
        ("/subscriptions/1/resourceGroups/rg", "/subscriptions/1/resourceGroups/rg"),
        ("https://kv-shop.vault.azure.net/secrets/db", "https://kv-shop.vault.azure.net/secrets/db"),
        ("https://hooks.example.org/T0/token", "https://hooks.example.org/••••"),
        ("https://example.org/?sig=1", "https://example.org/••••"),
        ("https://me:pw@example.org/", "••••"),
        ("arn:aws:iam::123456789012:user/hunter2-7f3a9c", "••••"),
        ("arn:aws:a:b:c:\x1b", "••••"),
        ("hunter2", "••••"),
        ("", "••••"),
    ] {
        assert_eq!(shown_id(&state, id), shown);
    }
}

#[test]
fn a_live_check_overrules_what_the_log_says_of_a_version() {
    let with = |versions: &[(&str, Health)]| {
        let versions = versions.iter().map(|&(id, health)| VersionInfo::new(id, health)).collect();
        [("shop/db", Status::Present(Presence { versions, ..Default::default() }))]
    };
    let log = |state| error("", &format!("Secret Version [$GSM/versions/3] is in {state} state."));
    read_knowing(&log("DISABLED"), &with(&[("3", Health::Usable)])).says(&["Enabled since: version 3 of shop/db."]);
    read_knowing(&log("DISABLED"), &with(&[("3", Health::Disabled)])).says(&["Enable version 3 of shop/db"]);
    read_knowing(&log("DESTROYED"), &with(&[("3", Health::Destroyed), ("4", Health::Usable)]))
        .says(&["current version, 4."]);
}

#[test]
fn a_consumer_supplies_what_the_error_leaves_out() {
    let state = serde_json::json!({"version": 4, "lineage": "app", "serial": 1, "resources": [{
        "mode": "managed", "type": "local_file", "name": "env",
        "instances": [{
            "attributes": {"content": expand("$DB/$OLD projects/shop/secrets/db/versions/3")},
            "dependencies": ["azurerm_key_vault_secret.db"],
        }],
    }]});
    let summary = |address, text| Reading::of(state.to_string().into(), error(address, text).as_bytes(), &[]).summary();
    assert_eq!(
        summary("azurerm_key_vault_secret.db", "Secret db is currently in a deleted but recoverable state"),
        ["kv-shop/db: deleted", "recover azurerm_key_vault_secret.db as ?"]
    );
    assert_eq!(
        summary("local_file.env", "Secret Version [$GSM/versions/3] is in DISABLED state"),
        ["shop/db: 3 Disabled"]
    );
}
