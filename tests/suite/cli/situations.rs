//! The situations of `docs/recipes.md`, each from its state and log to its answer.

use serde_json::json;

use super::*;
use crate::server::Server;

fn logged(items: &[Item], log: &str) -> Desk {
    let desk = Desk::of(items);
    desk.put("error.log", spell(log));
    desk
}

fn error(message: &str, address: &str) -> String {
    format!("\nError: {message}\n\n  with {address},\n  on main.tf line 1:\n\n")
}

fn inconsistent(address: &str, path: &str, old: &str, new: &str) -> String {
    format!(
        "Error: Provider produced inconsistent final plan\n\nWhen expanding the plan for {address} to include new\n\
         values learned so far during apply, provider \"registry.terraform.io/hashicorp/any\" produced an invalid new\n\
         value for {path}: was cty.StringVal(\"{old}\"), but now\ncty.StringVal(\"{new}\").\n"
    )
}

#[test]
fn a_function_app_lags_one_apply_behind_its_secret() {
    const FUNCTION: &str = "azurerm_linux_function_app.api";
    let [old, new] = ["$V1", "$V2"].map(|version| format!("@Microsoft.KeyVault(SecretUri=$DB/{version})"));
    let function = item(FUNCTION, json!({"app_settings": {"DB": old, "TOKEN": "$PASSWORD"}})).after(SECRET);
    let desk =
        logged(&[vault(), secret("$V2"), function], &inconsistent(FUNCTION, r#".app_settings["DB"]"#, &old, &new));
    for flags in ["", "--log error.log"] {
        assert_eq!(desk.findings(flags), [format!("{FUNCTION} outdated apply")]);
        desk.on_state("scan", flags)
            .exits(2)
            .says("An apply gives the current reference")
            .says("@Microsoft.KeyVault(SecretUri=$DB/)");
    }
}

#[test]
fn a_vault_that_does_not_resolve_is_forgotten_only_once_confirmed() {
    let elsewhere = in_vault("secret", "hub", "$V1")
        .replacing("$KV", "https://kv-hub.vault.azure.net")
        .replacing("$ARM", &spell("$ARM").replace("kv-shop", "kv-hub"));
    let failure = |path, address| {
        error(
            &format!("Get \"$KV/{path}/?api-version=7.4\": dial tcp: lookup kv-shop.vault.azure.net: no such host"),
            address,
        )
    };
    let log = failure("secrets/db", SECRET) + &failure("certificates/web", "azurerm_key_vault_certificate.web");
    let desk = logged(&[secret("$V1"), in_vault("certificate", "web", "$V1"), elsewhere.clone()], &log);
    desk.on_state("scan", "--log error.log").exits(3).says("see step 1 below (2 instances)");
    desk.on_state("fix", "--log error.log --write --yes").exits(0).says("nothing here to write");
    desk.on_state("fix", "--log error.log --gone kv-shop --write --yes").exits(0);
    assert_eq!(desk.read(STATE), state_text(8, &[elsewhere]));
}

#[test]
fn the_cloud_can_confirm_that_a_vault_is_gone() {
    let server = Server::azure(&["kv-shop.vault.azure.net"], |seen| match seen.path.rsplit('/').next().unwrap() {
        "kv-shop" => crate::server::Reply::new(404, json!({"error": {"code": "ResourceNotFound"}})),
        _ => crate::server::Reply::new(200, json!({"value": [], "nameAvailable": true})),
    });
    let desk = Desk::of(&[vault(), secret("$V1")]).connected(&server);
    desk.on_state("fix", "--live --write --yes").exits(0);
    assert!(parsed(&desk.read(STATE)).instances.is_empty());
}

#[test]
fn an_empty_vault_id_is_filled_in() {
    let log =
        error(r#"checking if key vault "" for Secret "db" in Vault at url "$KV/" exists: keyVaultId is empty"#, SECRET);
    let desk = logged(&[vault(), secret("$V1").set("key_vault_id", "")], &log);
    desk.on_state("fix", "--log error.log --write --yes").exits(0);
    assert_eq!(desk.read(STATE), state_text(8, &[vault(), secret("$V1")]));
}

#[test]
fn an_app_service_certificate_gets_the_versioned_id() {
    const SITE: &str = "azurerm_app_service_certificate.web";
    let log = error(
        r#"parsing "$KV/secrets/web": expected a key vault versioned ID but no version information was found in: "$KV/secrets/web""#,
        SITE,
    );
    let desk = logged(
        &[in_vault("certificate", "web", "$V2"), item(SITE, json!({"key_vault_secret_id": "$KV/secrets/web/$V1"}))],
        &log,
    );
    desk.on_state("scan", "--log error.log").exits(0).says("$KV/secrets/web/$V2").says("4.4.0").says("sync");
}

#[test]
fn a_destroy_that_cannot_find_a_live_vault_should_wait() {
    let log = format!(
        "{SECRET}: Destroying... [id=$DB/$V1]\n\nError: Unable to determine the Resource ID for the Key Vault at URL \"$KV/\"\n"
    );
    let server = live::azure(&["$V1"]);
    let desk = logged(&[vault(), secret("$V1")], &log).connected(&server);
    let scan =
        desk.on_state("scan", "--log error.log --live").exits(0).says("exists").says("out of date").says("20 minutes");
    assert!(!scan.says(&format!("--forget {SECRET}")).out.contains(&format!("--forget {VAULT}")));
    desk.on_state("fix", &format!("--log error.log --live --forget {SECRET} --write --yes")).exits(0);
    assert_eq!(desk.read(STATE), state_text(8, &[vault()]));
}

#[test]
fn a_tag_holds_the_id_of_a_certificate_from_before_its_renewal() {
    let [old, new] = ["03a1", "04b2"].map(|serial| format!("https://acme.example/cert/{serial}"));
    let certificate =
        item("acme_certificate.web", json!({"id": new, "certificate_url": new, "private_key_pem": "$PASSWORD"}));
    let tagged = aws_secret().set("tags", json!({"certificate": old})).after("acme_certificate.web");
    let desk = logged(&[certificate, tagged], &inconsistent(AWS_SECRET, r#".tags["certificate"]"#, &old, &new));
    assert_eq!(desk.findings("--log error.log"), [format!("{AWS_SECRET} outdated apply")]);
    desk.on_state("scan", "--log error.log").says("tags.certificate").says("Another apply").says("certificate_url");
    desk.on_state("fix", "--log error.log --write --yes").exits(0).says("nothing here to write");
}

#[test]
fn a_producer_that_has_left_is_noticed_and_only_a_snapshot_that_has_it_is_offered() {
    let consumer = || app("$DB/$V1", SECRET);
    let desk = Desk::of(&[vault(), consumer()]);
    desk.put("terraform.tfstate.backup", state_text(6, &[vault(), consumer()]));
    let notes = |flags: &str| desk.on_state("scan", &format!("--format json {flags}")).json()["notes"].to_string();
    assert!(notes("").contains("azurerm_key_vault_secret.db is not in the state") && !notes("").contains(".backup"));
    assert!(notes("--previous terraform.tfstate.backup").contains("lacks azurerm_key_vault_secret.db too"));
    desk.put("monday.tfstate", state_text(5, &[vault(), secret("$V1"), consumer()]));
    assert!(notes("").contains("monday.tfstate"), "{}", notes(""));
}

#[test]
fn a_script_never_imports_where_that_would_reset_the_deletion_policy() {
    for (policy, imports) in [("DELETE", true), ("ABANDON", false)] {
        let desk = Desk::of(&[google_secret(), google_version("1").set("deletion_policy", policy)]);
        desk.put("main.tf", ignoring(GOOGLE_VERSION, "secret_data"));
        let script = desk.on_state("fix", "--current $GSM/versions/2 --emit sh --no-rehearse").exits(0).out;
        assert_eq!((script.contains("terraform import "), script.contains("--from")), (imports, !imports));
    }
}
