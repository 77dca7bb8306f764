//! The versions and the lock of a state in an Azure storage container, through `az`.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::Value;

use super::tool::{Stop, Tool};
use super::{StoredVersion, VersionStore};
use crate::backend::Source;
use crate::backend::layout::Layout;
use crate::backend::lock::LockHolder;
use crate::cloud::AzureClient;
use crate::problem::{Problem, Result};
use crate::quote::sh;

/// Before a snapshot's time, in its id. A version's id is a bare time.
const SNAPSHOT: &str = "snapshot ";
/// The id of the blob itself, in an account that keeps no versions.
const CURRENT: &str = "current";

pub struct Container<'a> {
    tool: Tool<'a>,
    account: String,
    blob: String,
    /// The backend's own client, where it has one and no key or SAS token.
    client: Option<AzureClient>,
}

impl<'a> Container<'a> {
    /// With the backend's key or SAS token, or else the operator's own login.
    pub fn of(source: &'a Source, layout: &'a Layout) -> Result<Self> {
        let mut tool = Tool::new("az", source, layout);
        let account = tool.required("storage_account_name")?;
        let blob =
            tool.required("key")? + &source.named_workspace().map_or_else(String::new, |name| format!("env:{name}"));
        let setting = |name: &str| layout.setting(name).or(layout.is_on(name).then_some("true"));
        let client = AzureClient::of_backend(&source.access.for_requests(), setting);
        // `az` has its own choice of a cloud, in which an account of this name can be a stranger's.
        if client.cloud().is_none() && !client.metadata_host().is_some_and(|host| is_active_cloud(&tool, host)) {
            return Err(Problem::new(
                "`az` is not set to the backend's Azure cloud",
                "choose that cloud with `az cloud set`, or download a version yourself and give that file with --previous",
            ));
        }
        tool.pass_as_variable("AZURE_STORAGE_KEY", "access_key", &["ARM_ACCESS_KEY"]);
        tool.pass_as_variable("AZURE_STORAGE_SAS_TOKEN", "sas_token", &["ARM_SAS_TOKEN"]);
        let needs_login = tool.variables.is_empty();
        if needs_login {
            let signs_in = layout.is_on("use_azuread_auth")
                || source.access.variable("ARM_USE_AZUREAD").is_some_and(|it| it == "true");
            tool.options.push(format!("--auth-mode={}", if signs_in { "login" } else { "key" }));
            tool.pass_as_option("subscription", "subscription_id", &["ARM_SUBSCRIPTION_ID"]);
        }
        tool.variables.extend(client.cloud().map(|cloud| ("AZURE_CLOUD_NAME", cloud.to_owned())));
        let container = tool.required("container_name")?;
        tool.options.extend([format!("--account-name={account}"), format!("--container-name={container}")]);
        let client = (needs_login && client.has_credentials() && client.cloud().is_some()).then_some(client);
        Ok(Self { tool, account, blob, client })
    }

    /// As the backend's client, if it has one and the operator's own login does not reach the blob.
    pub fn signed_in(source: &'a Source, layout: &'a Layout) -> Result<Self> {
        let mut container = Self::of(source, layout)?;
        if let Some(client) = &container.client
            && describe(&container.tool, &container.blob).is_err()
        {
            log_in(&mut container.tool, client)?;
        }
        Ok(container)
    }

    /// The lock is the blob's lease. The metadata only describes it, and stays when a lease is broken.
    pub fn lock_holder(mut self, stop: Stop<'a>) -> Option<LockHolder> {
        self.tool.stop = Some(stop);
        let reply = describe(&self.tool, &self.blob).ok()?;
        if reply["properties"]["lease"]["status"] != "locked" {
            return None;
        }
        let mut metadata = reply["metadata"].as_object().into_iter().flatten();
        let encoded = metadata.find(|(name, _)| name.eq_ignore_ascii_case("terraformlockid"));
        let text = encoded.and_then(|(_, value)| BASE64_STANDARD.decode(value.as_str()?).ok());
        Some(LockHolder::parse(&text.unwrap_or_default()))
    }
}

fn is_active_cloud(tool: &Tool, metadata_host: &str) -> bool {
    let Ok(cloud) = tool.json(&["cloud", "show", "--output=json"]) else { return false };
    let address = cloud["endpoints"]["resourceManager"].as_str().unwrap_or_default();
    address.trim_end_matches('/').eq_ignore_ascii_case(&format!("https://{metadata_host}"))
}

/// `az` reads no `ARM_*` variable. This login goes into a private folder, so the operator's own stays as it is.
fn log_in(tool: &mut Tool, client: &AzureClient) -> Result<()> {
    let proof = client.proof()?;
    let home = tool.private_path("az")?;
    tool.variables.push(("AZURE_CONFIG_DIR", home.to_string_lossy().into_owned()));
    // The new folder lacks the operator's choice, and an upload in the background would outlast it.
    tool.variables.push(("AZURE_CORE_COLLECT_TELEMETRY", "false".to_owned()));
    let file = tool.private_file("proof", proof.secret.as_bytes())?;
    let mut login = tool.clone();
    login.options = vec![format!("--username={}", proof.client), format!("--tenant={}", proof.tenant)];
    let option = if proof.is_assertion { "--federated-token" } else { "--password" };
    // `az` reads a value that begins with `@` from that file.
    login.run(&["login", "--service-principal", "--allow-no-subscriptions", option, &format!("@{file}")])?;
    Ok(())
}

fn describe(tool: &Tool, blob: &str) -> Result<Value> {
    tool.json(&["storage", "blob", "show", &format!("--name={blob}"), "--output=json"])
}

/// The versions, and the snapshots from before the account kept versions.
fn stored_versions(rows: &[&Value]) -> Vec<StoredVersion> {
    let stored = |id: String, at| StoredVersion { id, at, serial: None };
    let time = |text: &Value| text.as_str()?.parse::<Timestamp>().ok();
    let (mut snapshots, others): (Vec<&Value>, Vec<&Value>) = rows.iter().partition(|it| it["snapshot"].is_string());
    let version = |row: &&Value| Some(stored(row["versionId"].as_str()?.to_owned(), time(&row["versionId"])));
    let mut all: Vec<_> = others.iter().filter_map(version).collect();
    let first_version = all.iter().filter_map(|version| version.at).min();
    snapshots.retain(|row| first_version.is_none() || time(&row["snapshot"]) < first_version);
    snapshots.sort_by_key(|row| time(&row["snapshot"]));
    // Terraform takes a snapshot just before it writes, so each state dates from the snapshot before its own.
    let mut written = rows.first().and_then(|row| time(&row["properties"]["creationTime"]));
    for row in snapshots {
        all.push(stored(format!("{SNAPSHOT}{}", row["snapshot"].as_str().unwrap_or_default()), written));
        written = time(&row["snapshot"]);
    }
    if others.iter().any(|row| row["versionId"].is_null()) {
        let newest_version = all.iter().filter_map(|version| version.at).max();
        all.insert(0, stored(CURRENT.to_owned(), written.max(newest_version)));
    }
    all
}

impl VersionStore for Container<'_> {
    fn list(&self) -> Result<Vec<StoredVersion>> {
        let prefix = format!("--prefix={}", self.blob);
        let reply = self.tool.json(&[
            "storage",
            "blob",
            "list",
            &prefix,
            "--include=sv",
            "--num-results=*",
            "--output=json",
        ])?;
        let rows: Vec<_> = reply.as_array().into_iter().flatten().filter(|row| row["name"] == *self.blob).collect();
        Ok(stored_versions(&rows))
    }

    fn fetch(&self, id: &str) -> Result<Vec<u8>> {
        let which = match id.strip_prefix(SNAPSHOT) {
            Some(time) => Some(format!("--snapshot={time}")),
            None => (id != CURRENT).then(|| format!("--version-id={id}")),
        };
        let name = format!("--name={}", self.blob);
        let words = ["storage", "blob", "download", &name, "--no-progress"].into_iter().chain(which.as_deref());
        self.tool.run(&words.collect::<Vec<_>>())
    }

    fn how_to_turn_on(&self) -> String {
        let account = sh(&self.account);
        format!(
            "run `az storage account blob-service-properties update --account-name {account} --enable-versioning true`"
        )
    }
}
