//! The versions and the lock of a state in a Cloud Storage bucket, through `gcloud`.

use std::fs;

use serde_json::json;
use zeroize::Zeroizing;

use super::tool::{Stop, Tool};
use super::{StoredVersion, VersionStore};
use crate::backend::Source;
use crate::backend::layout::{DEFAULT_WORKSPACE, Layout};
use crate::backend::lock::LockHolder;
use crate::problem::Result;
use crate::quote::sh;

pub struct GcsBucket<'a> {
    tool: Tool<'a>,
    url: String,
    object: String,
}

impl<'a> GcsBucket<'a> {
    pub fn of(source: &'a Source, layout: &'a Layout) -> Result<Self> {
        let mut tool = Tool::new("gcloud", source, layout);
        let url = format!("gs://{}", tool.required("bucket")?);
        let prefix = layout.setting("prefix").unwrap_or_default().trim_start_matches('/');
        let folder = if prefix.is_empty() || prefix.ends_with('/') { prefix.to_owned() } else { format!("{prefix}/") };
        let object = format!("{url}/{folder}{}.tfstate", source.workspace().unwrap_or(DEFAULT_WORKSPACE));
        tool.variables.push(("CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK", "true".to_owned()));
        let endpoints = ["GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"];
        tool.pass_as_variable("CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE", "storage_custom_endpoint", &endpoints);
        pass_credentials(&mut tool)?;
        pass_impersonation(&mut tool);
        pass_encryption_key(&mut tool)?;
        Ok(Self { tool, url, object })
    }

    /// `force-unlock` takes the lock file's generation, and not the ID that the file has.
    pub fn lock_holder(mut self, stop: Stop<'a>) -> Option<LockHolder> {
        self.tool.stop = Some(stop);
        let file = format!("{}.tflock", self.object.strip_suffix(".tfstate")?);
        let reply = self.tool.json(&["storage", "objects", "describe", &file, "--format=json"]).ok()?;
        let generation = reply["generation"].as_u64().or_else(|| reply["generation"].as_str()?.parse().ok())?;
        let text = self.tool.run(&["storage", "cat", &format!("{file}#{generation}")]).unwrap_or_default();
        Some(LockHolder { id: generation.to_string(), ..LockHolder::parse(&text) })
    }
}

fn pass_credentials(tool: &mut Tool) -> Result<()> {
    if let Some(token) = tool.setting("access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]) {
        tool.variables.push(("CLOUDSDK_AUTH_ACCESS_TOKEN", token));
        // With a token, it has no need to wait for a metadata server.
        tool.variables.push(("CLOUDSDK_CORE_CHECK_GCE_METADATA", "false".to_owned()));
        return Ok(());
    }
    let variables = ["GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS"];
    let Some(given) = tool.setting("credentials", &variables).map(Zeroizing::new) else { return Ok(()) };
    // The setting is a key file's path, or its text.
    let file = match tool.path(&given) {
        _ if given.trim_start().starts_with('{') => tool.private_file("credentials.json", given.as_bytes())?,
        path if path.is_file() => path.to_string_lossy().into_owned(),
        _ => return Ok(()),
    };
    tool.variables.push(("CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE", file));
    Ok(())
}

/// gcloud takes the delegates and the account as one list, which ends in the account.
fn pass_impersonation(tool: &mut Tool) {
    let variables = ["GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"];
    let Some(account) = tool.setting("impersonate_service_account", &variables) else { return };
    let chain = [tool.list("impersonate_service_account_delegates"), vec![&account]].concat();
    tool.options.push(format!("--impersonate-service-account={}", chain.join(",")));
}

/// Through gcloud's key store, since `--decryption-keys` would show the key to the machine's other users.
fn pass_encryption_key(tool: &mut Tool) -> Result<()> {
    let Some(given) = tool.setting("encryption_key", &["GOOGLE_ENCRYPTION_KEY"]) else { return Ok(()) };
    // The setting is a file's path, or the key.
    let key = Zeroizing::new(fs::read_to_string(tool.path(&given)).unwrap_or(given));
    let store = Zeroizing::new(json!({"decryption_keys": [key.trim()]}).to_string());
    let file = tool.private_file("keys.yaml", store.as_bytes())?;
    tool.variables.push(("CLOUDSDK_STORAGE_KEY_STORE_PATH", file));
    Ok(())
}

impl VersionStore for GcsBucket<'_> {
    fn list(&self) -> Result<Vec<StoredVersion>> {
        let reply = self.tool.json(&["storage", "ls", "--all-versions", "--json", &self.object])?;
        let version = |row: &serde_json::Value| {
            let id = row["url"].as_str()?.strip_prefix(&self.object)?.strip_prefix('#')?.to_owned();
            Some(StoredVersion {
                id,
                at: row["metadata"]["timeCreated"].as_str().and_then(|it| it.parse().ok()),
                serial: None,
            })
        };
        // The list has the oldest first, and two can share a time.
        Ok(reply.as_array().into_iter().flatten().rev().filter_map(version).collect())
    }

    fn fetch(&self, id: &str) -> Result<Vec<u8>> {
        self.tool.run(&["storage", "cat", &format!("{}#{id}", self.object)])
    }

    fn how_to_turn_on(&self) -> String {
        format!("run `gcloud storage buckets update {} --versioning`", sh(&self.url))
    }
}
