//! The versions and the lock of a state in a Cloud Storage bucket, through `gcloud`.

use std::path::Path;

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
        let folder = layout.setting("prefix").map_or_else(String::new, |name| format!("{}/", name.trim_matches('/')));
        let object = format!("{url}/{folder}{}.tfstate", source.workspace().unwrap_or(DEFAULT_WORKSPACE));
        tool.pass_as_variable("CLOUDSDK_AUTH_ACCESS_TOKEN", "access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]);
        if !tool.variables.is_empty() {
            // With a token, it has no need to wait for a metadata server.
            tool.variables.push(("CLOUDSDK_CORE_CHECK_GCE_METADATA", "false".to_owned()));
        }
        tool.variables.push(("CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK", "true".to_owned()));
        let impersonated = ["GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"];
        tool.pass_as_option("impersonate-service-account", "impersonate_service_account", &impersonated);
        let endpoints = ["GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"];
        tool.pass_as_variable("CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE", "storage_custom_endpoint", &endpoints);
        let keys = ["GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS"];
        let key_file = tool.setting("credentials", &keys).filter(|path| Path::new(path).is_file());
        tool.variables.extend(key_file.map(|path| ("CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE", path)));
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
