//! The incident's Azure. In kv-shop a secret was rotated, kv-pay is soft-deleted, kv-legacy was purged, and kv-hub refuses us.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use tfmend::cloud::{Reply, Request, Transport, TransportError};
use tfmend::state::State;

const SUBSCRIPTION: &str = "5ab50000-0000-4000-8000-000000000001";

pub const EARLIER_VERSION: &str = "8092c1d4e5f64a7b9c0d1e2f3a4b5c6d";
pub const CURRENT_VERSION: &str = "51c0aa17be3344c2a1f09d8e7c6b5a49";
pub const ROTATED_VALUE: &str = "rotated-by-hand";

/// Each secret that can be live: its name, and its versions with their ages in hours.
const SECRETS: &[(&str, &[(&str, i64)])] = &[
    ("db-password", &[(EARLIER_VERSION, 2160), (CURRENT_VERSION, 2)]),
    ("card-gateway", &[("c41d07f2a9b84e6d8f3a5b7c9d1e2f40", 2160)]),
    ("api-key", &[("3f7e9b20c4d14e58a6b7c8d9e0f1a2b3", 2160)]),
];

#[derive(Default)]
pub struct SimulatedAzure {
    /// Whether kv-pay has been recovered.
    pub is_recovered: AtomicBool,
}

impl Transport for SimulatedAzure {
    fn exchange(&self, request: &Request) -> Result<Reply, TransportError> {
        let url = request.url.split('?').next().unwrap_or_default().trim_start_matches("https://");
        let is_live = |name: &str| name != "kv-legacy" && (name != "kv-pay" || self.is_recovered.load(Relaxed));
        let (status, body) = match url.split('/').collect::<Vec<_>>()[..] {
            ["login.microsoftonline.com", ..] => {
                (200, json!({"access_token": "demo", "token_type": "Bearer", "expires_in": 3599}))
            }
            ["management.azure.com", .., "vaults", name] if is_live(name) => {
                (200, json!({"id": vault_id(name), "name": name, "properties": {}}))
            }
            ["management.azure.com", .., "vaults"] => {
                let live = ["kv-shop", "kv-hub", "kv-pay"].into_iter().filter(|name| is_live(name));
                (200, json!({"value": Vec::from_iter(live.map(|name| json!({"id": vault_id(name)})))}))
            }
            ["management.azure.com", .., "deletedVaults", "kv-pay"] => (200, deleted("kv-pay")),
            ["management.azure.com", .., "vaults" | "deletedVaults", _] => {
                (404, json!({"error": {"code": "ResourceNotFound"}}))
            }
            ["management.azure.com", .., "checkNameAvailability"] => {
                (200, json!({"nameAvailable": request.body.contains("kv-legacy")}))
            }
            [host @ ("kv-shop.vault.azure.net" | "kv-pay.vault.azure.net"), "secrets", name, "versions"]
                if is_live(host.split('.').next().unwrap_or(host)) =>
            {
                (200, json!({"value": versions(host, name)}))
            }
            ["kv-shop.vault.azure.net", "secrets", name, version] => (200, value(name, version)),
            ["kv-hub.vault.azure.net", ..] => {
                (403, json!({"error": {"code": "Forbidden", "innererror": {"code": "ForbiddenByRbac"}}}))
            }
            ["management.azure.com" | "kv-shop.vault.azure.net", ..] => (200, json!({"value": []})),
            _ => return Err(TransportError::NoSuchHost),
        };
        Ok(Reply::new(status, body))
    }
}

fn vault_id(name: &str) -> String {
    format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/rg-app/providers/Microsoft.KeyVault/vaults/{name}")
}

fn in_hours(hours: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_hours(hours)
}

fn deleted(name: &str) -> Value {
    let purged = in_hours(6 * 24 + 5);
    let properties = json!({"vaultId": vault_id(name), "location": "westeurope", "scheduledPurgeDate": purged});
    json!({"name": name, "properties": properties})
}

fn versions(host: &str, name: &str) -> Vec<Value> {
    let version = |(id, age): &(&str, i64)| {
        let id = format!("https://{host}/secrets/{name}/{id}");
        json!({"id": id, "attributes": {"enabled": true, "created": in_hours(-age).as_second()}})
    };
    let versions = SECRETS.iter().filter(|(secret, _)| *secret == name).flat_map(|(_, versions)| *versions);
    versions.map(version).collect()
}

/// An empty `version` means the newest.
fn value(name: &str, version: &str) -> Value {
    let versions = SECRETS.iter().filter(|(secret, _)| *secret == name).flat_map(|(_, versions)| *versions);
    let version = versions.map(|(id, _)| *id).rfind(|id| version.is_empty() || *id == version).unwrap_or_default();
    let value =
        if version == CURRENT_VERSION { ROTATED_VALUE.to_owned() } else { first_value(name).unwrap_or_default() };
    json!({"id": format!("https://kv-shop.vault.azure.net/secrets/{name}/{version}"), "value": value})
}

/// What Terraform wrote.
fn first_value(name: &str) -> Option<String> {
    let state = State::parse(super::STATE.into()).ok()?;
    let mut secrets = (0..state.instances.len()).map(|instance| state.attributes(instance));
    secrets.find_map(|values| values.text("value").filter(|_| values.text("name") == Some(name)).map(str::to_owned))
}
