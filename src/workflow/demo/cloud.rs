//! The demo's Azure: its answers to tfmend's requests, and to a refresh.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::provider::{self, SUBSCRIPTION};
use super::vaults::{self, DELETED_VAULT, LIVE_VAULT, SimulatedVersion};
use crate::cloud::{Environment, Reply, Request, Transport, TransportError};

const HOURS_UNTIL_PURGE: i64 = 6 * 24 + 5;

pub struct SimulatedAzure {
    /// The attributes that the last applies gave each resource, by its id.
    deployed: HashMap<String, Value>,
    /// Dates count from here, so that two checks get the same answers.
    staged_at: Timestamp,
    is_recovered: AtomicBool,
}

pub fn environment() -> Environment {
    let variables = [
        ("ARM_TENANT_ID", "demo"),
        ("ARM_SUBSCRIPTION_ID", SUBSCRIPTION),
        ("ARM_CLIENT_ID", "demo"),
        ("ARM_CLIENT_SECRET", "demo"),
        ("TFMEND_RETRY_MS", "1"),
    ];
    variables.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

impl SimulatedAzure {
    pub fn new(deployed: HashMap<String, Value>) -> Self {
        Self { deployed, staged_at: Timestamp::now(), is_recovered: AtomicBool::new(false) }
    }

    /// Returns whether the vault was still deleted.
    pub fn recover(&self) -> bool {
        !self.is_recovered.swap(true, Relaxed)
    }

    /// What a refresh makes of an instance's attributes: null, if its object is gone.
    pub fn refreshed(&self, type_name: &str, recorded: &Value) -> Value {
        let text = |name: &str| recorded[name].as_str().unwrap_or_default();
        match type_name {
            provider::GENERATOR => recorded.clone(),
            provider::VAULT if !self.is_live(text("name")) => Value::Null,
            provider::SECRET => {
                let vault = provider::vault_of(recorded);
                match vaults::versions(vault, text("name")).last() {
                    Some(newest) if self.is_live(vault) => provider::at_version(recorded.clone(), newest),
                    _ => Value::Null,
                }
            }
            _ => self.deployed.get(text("id")).cloned().unwrap_or_default(),
        }
    }

    fn is_live(&self, vault: &str) -> bool {
        vault == LIVE_VAULT || (vault == DELETED_VAULT && self.is_recovered.load(Relaxed))
    }

    fn in_hours(&self, hours: i64) -> Timestamp {
        self.staged_at + SignedDuration::from_hours(hours)
    }

    fn vault_id(&self, name: &str) -> Option<&String> {
        self.deployed.keys().find(|id| id.ends_with(&format!("/vaults/{name}")))
    }

    fn resource_manager(&self, path: &[&str]) -> Option<Value> {
        match *path {
            [.., "vaults", name] if self.is_live(name) => {
                Some(json!({"id": self.vault_id(name), "name": name, "properties": {}}))
            }
            [.., "vaults"] => {
                let live = [LIVE_VAULT, DELETED_VAULT].into_iter().filter(|name| self.is_live(name));
                Some(json!({"value": Vec::from_iter(live.map(|name| json!({"id": self.vault_id(name)})))}))
            }
            [.., "deletedVaults", DELETED_VAULT] if !self.is_live(DELETED_VAULT) => {
                let (id, purged) = (self.vault_id(DELETED_VAULT), self.in_hours(HOURS_UNTIL_PURGE));
                let properties = json!({"vaultId": id, "location": "westeurope", "scheduledPurgeDate": purged});
                Some(json!({"name": DELETED_VAULT, "properties": properties}))
            }
            [.., "vaults" | "deletedVaults", _] => None,
            [.., "checkNameAvailability"] => Some(json!({"nameAvailable": false})),
            _ => Some(json!({"value": []})),
        }
    }

    fn key_vault(&self, vault: &str, path: &[&str]) -> Option<Value> {
        match *path {
            ["secrets", name, "versions"] => {
                let listed = |version: &SimulatedVersion| {
                    let created = self.in_hours(-version.age_in_hours).as_second();
                    json!({"id": version.url(), "attributes": {"enabled": true, "created": created}})
                };
                Some(json!({"value": Vec::from_iter(vaults::versions(vault, name).iter().map(listed))}))
            }
            // An empty version means the newest.
            ["secrets", name, id] => {
                let version = vaults::versions(vault, name).into_iter().rfind(|it| id.is_empty() || it.id == id)?;
                Some(json!({"id": version.url(), "value": version.value}))
            }
            [_collection] => Some(json!({"value": []})),
            _ => None,
        }
    }
}

impl Transport for SimulatedAzure {
    fn exchange(&self, request: &Request) -> Result<Reply, TransportError> {
        let url = request.url.split('?').next().unwrap_or_default().trim_start_matches("https://");
        let (host, path) = url.split_once('/').unwrap_or((url, ""));
        let path = Vec::from_iter(path.split('/'));
        let body = match host.split_once('.') {
            Some(("login", "microsoftonline.com")) => {
                Some(json!({"access_token": "demo", "token_type": "Bearer", "expires_in": 3599}))
            }
            Some(("management", "azure.com")) => self.resource_manager(&path),
            Some((vault, "vault.azure.net")) if self.is_live(vault) => self.key_vault(vault, &path),
            _ => return Err(TransportError::NoSuchHost),
        };
        Ok(match body {
            Some(body) => Reply::new(200, body),
            None => Reply::new(404, json!({"error": {"code": "ResourceNotFound"}})),
        })
    }
}
