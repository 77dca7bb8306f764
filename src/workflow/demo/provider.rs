//! What the demo's providers know of each type: what they compute, what is sensitive, and what forces a replacement.

use serde_json::{Value, json};

use super::vaults::{self, GENERATED_PASSWORD, SimulatedVersion};

pub const SUBSCRIPTION: &str = "5ab50000-0000-4000-8000-000000000001";

pub const GENERATOR: &str = "random_password";
pub const REMOTE_STATE: &str = "terraform_remote_state";
pub const SECRET: &str = "azurerm_key_vault_secret";
pub const VAULT: &str = "azurerm_key_vault";
const DATABASE: &str = "azurerm_postgresql_flexible_server";
const PUBLIC_IP: &str = "azurerm_public_ip";

pub const FORCING_ARGUMENTS: [&str; 6] = ["key_vault_id", "length", "location", "name", "resource_group_name", "sku"];

/// Each type's part of an ARM id.
const ARM_TYPES: &[(&str, &str)] = &[
    (DATABASE, "Microsoft.DBforPostgreSQL/flexibleServers"),
    (PUBLIC_IP, "Microsoft.Network/publicIPAddresses"),
    (VAULT, "Microsoft.KeyVault/vaults"),
    ("azurerm_linux_function_app", "Microsoft.Web/sites"),
    ("azurerm_linux_web_app", "Microsoft.Web/sites"),
    ("azurerm_log_analytics_workspace", "Microsoft.OperationalInsights/workspaces"),
    ("azurerm_network_security_group", "Microsoft.Network/networkSecurityGroups"),
    ("azurerm_private_dns_zone", "Microsoft.Network/privateDnsZones"),
    ("azurerm_service_plan", "Microsoft.Web/serverFarms"),
    ("azurerm_virtual_network", "Microsoft.Network/virtualNetworks"),
];

/// The arguments, with the attributes that the last apply added to them.
pub fn created(type_name: &str, arguments: Value) -> Value {
    let text = |name: &str| arguments[name].as_str().unwrap_or_default();
    let (name, groups) = (text("name"), format!("/subscriptions/{SUBSCRIPTION}/resourceGroups"));
    let id = match ARM_TYPES.iter().find(|(known, _)| *known == type_name) {
        Some((_, arm_type)) => format!("{groups}/{}/providers/{arm_type}/{name}", text("resource_group_name")),
        None => format!("{groups}/{name}"),
    };
    if let Some(version) = vaults::version_at_last_apply(vault_of(&arguments), name) {
        return at_version(arguments, &version);
    }
    let computed = match type_name {
        GENERATOR => json!({"id": "none", "result": GENERATED_PASSWORD}),
        VAULT => json!({"id": id, "vault_uri": format!("https://{name}.vault.azure.net/")}),
        DATABASE => json!({"id": id, "fqdn": format!("{name}.postgres.database.azure.com")}),
        PUBLIC_IP => json!({"id": id, "ip_address": "203.0.113.24"}),
        _ => json!({"id": id}),
    };
    overlaid(arguments, computed)
}

/// Empty for what is no secret.
pub fn vault_of(attributes: &Value) -> &str {
    attributes["key_vault_id"].as_str().and_then(|id| id.rsplit('/').next()).unwrap_or_default()
}

pub fn at_version(secret: Value, version: &SimulatedVersion) -> Value {
    let SimulatedVersion { vault, secret: name, id, value, .. } = version;
    let vault_id = secret["key_vault_id"].as_str().unwrap_or_default();
    let read = json!({
        "id": version.url(),
        "resource_id": format!("{vault_id}/secrets/{name}/versions/{id}"),
        "value": value,
        "version": id,
        "versionless_id": format!("https://{vault}.vault.azure.net/secrets/{name}"),
    });
    overlaid(secret, read)
}

/// In the order of the names, as Terraform writes them.
pub fn overlaid(mut attributes: Value, newer: Value) -> Value {
    if let (Value::Object(attributes), Value::Object(newer)) = (&mut attributes, newer) {
        attributes.extend(newer);
    }
    attributes.sort_all_objects();
    attributes
}

/// The names of the attributes that the schema hides.
pub fn sensitive_names<'a>(type_name: &str, attributes: &'a Value) -> Vec<&'a String> {
    let is_sensitive = |name: &&String| match name.as_str() {
        "administrator_password" | "connection_string" | "result" => true,
        "value" => type_name == SECRET,
        _ => false,
    };
    attributes.as_object().into_iter().flat_map(|all| all.keys()).filter(is_sensitive).collect()
}
