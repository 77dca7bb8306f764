//! A small state with something in each store, and errors as Terraform prints them.

use serde_json::{Value, json};

use super::*;

pub const PASSWORD: &str = "s3cr3t-hunter2";
pub const OLD: &str = "aaaa0000000000000000000000000001";
pub const NEW: &str = "bbbb0000000000000000000000000002";

/// Stands for what is too long to repeat in each case.
const SHORTHANDS: &[(&str, &str)] = &[
    ("$DB", "$KV/secrets/db"),
    ("$KV", "https://kv-shop.vault.azure.net"),
    ("$ARM", "/subscriptions/1111/resourceGroups/rg/providers/Microsoft.KeyVault/vaults/kv-shop"),
    ("$OLD", OLD),
    ("$NEW", NEW),
    ("$ARN", "arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db-AbCdEf"),
    ("$KEY", "arn:aws:kms:us-east-1:123456789012:key/11111111-2222-3333-4444-555555555555"),
    ("$SDK", "operation error Service: Call, https response error StatusCode: 400, RequestID: 7,"),
    ("$GSM", "projects/42/secrets/db"),
    ("$ACME", "https://acme.example.org/acme/cert"),
    ("$PASSWORD", PASSWORD),
];

pub fn expand(text: &str) -> String {
    SHORTHANDS.iter().fold(text.to_owned(), |text, (short, long)| text.replace(short, long))
}

fn state() -> Vec<u8> {
    let secret =
        |name: &str| json!({"id": format!("$KV/secrets/{name}/$NEW"), "key_vault_id": "$ARM", "value": PASSWORD});
    let instances = [
        ("azurerm_key_vault.main", json!({"id": "$ARM", "vault_uri": "$KV/"})),
        ("azurerm_key_vault_secret.db", secret("db")),
        (r#"module.app.azurerm_key_vault_secret.each["a, b.c"]"#, secret("abc")),
        ("module.app.azurerm_key_vault_secret.counted[5]", secret("five")),
        ("module.app.azurerm_key_vault_secret.counted[6]", secret("six")),
        ("azurerm_key_vault_certificate.tls", json!({"id": "$KV/certificates/tls/$NEW", "key_vault_id": "$ARM"})),
        ("azurerm_app_service_certificate.web", json!({"key_vault_secret_id": "$KV/secrets/tls/$OLD"})),
        ("azurerm_function_app.api", json!({"app_settings": {"DB": "@Microsoft.KeyVault(SecretUri=$DB/$OLD)"}})),
        ("aws_secretsmanager_secret.db", json!({"id": "$ARN", "arn": "$ARN", "tags": {"acme": "$ACME/1337"}})),
        ("aws_secretsmanager_secret_version.db", json!({"id": "$ARN|$OLD", "arn": "$ARN", "version_id": "$OLD"})),
        ("aws_ssm_parameter.url", json!({"arn": "arn:aws:ssm:us-east-1:123456789012:parameter/prod/url"})),
        ("aws_kms_key.main", json!({"arn": "$KEY"})),
        ("acme_certificate.web", json!({"id": "$ACME/abcd", "certificate_url": "$ACME/abcd"})),
        ("google_secret_manager_secret.db", json!({"id": "projects/shop/secrets/db", "name": "$GSM"})),
        (
            "google_secret_manager_secret_version.db",
            json!({"name": "$GSM/versions/3", "secret": "projects/shop/secrets/db"}),
        ),
        ("vault_mount.kv", json!({"path": "kv"})),
        ("vault_kv_secret_v2.db", json!({"id": "kv/data/db", "mount": "kv", "name": "db"})),
    ];
    let resource = |(address, attributes): (&str, Value)| {
        let address: tfmend::state::Address = address.parse().unwrap();
        let mut instance = json!({"attributes": attributes});
        match &address.key {
            tfmend::state::Key::Number(number) => instance["index_key"] = json!(number),
            tfmend::state::Key::Text(text) => instance["index_key"] = json!(text),
            tfmend::state::Key::None => {}
        }
        let module = tfmend::state::address::module_path(&address.module);
        json!({"module": module, "mode": "managed", "type": address.type_name, "name": address.name, "instances": [instance]})
    };
    let state = json!({"version": 4, "lineage": "shop", "serial": 1, "resources": instances.map(resource)});
    expand(&state.to_string()).into_bytes()
}

/// An error without colour. An empty `address` leaves out the lines that give it.
pub fn error(address: &str, text: &str) -> String {
    let (summary, detail) = text.split_once("\n\n").unwrap_or((text, ""));
    let place = format!("  with {address},\n  on main.tf line 7:\n   7:   value = \"$PASSWORD\"\n\n");
    expand(&format!("\nError: {summary}\n\n{}{detail}\n", if address.is_empty() { "" } else { &place }))
}

pub fn inconsistent_plan(address: &str, old: &str, new: &str) -> String {
    let detail = format!(
        "When expanding the plan for {address} to include new values learned so far during apply, provider \
         \"registry.terraform.io/hashicorp/any\" produced an invalid new value for .settings[\"a\"]: was \
         cty.StringVal(\"{old}\"), but now cty.StringVal(\"{new}\").\n\nThis is a bug in the provider."
    );
    error(
        "",
        &format!("Provider produced inconsistent final plan\n\n{}", textwrap::fill(&expand(&detail), at_spaces(78))),
    )
}

pub fn at_spaces(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
}

pub fn read(log: &str) -> Reading {
    read_knowing(log, &[])
}

pub fn read_knowing(log: &str, known: &[(&str, Status)]) -> Reading {
    read_bytes(expand(log).as_bytes(), known)
}

pub fn read_bytes(log: &[u8], known: &[(&str, Status)]) -> Reading {
    let reading = Reading::of(state(), log, known);
    let everything = format!("{:?} {:?}", Log::read(log).unwrap(), reading.found);
    assert!(!everything.contains("s3cr3t"), "{everything}");
    reading
}
