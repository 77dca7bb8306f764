//! The versions and the lock of a state in an Azure storage container, through `az`.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::tool::{Stop, Tool};
use super::{StoredVersion, VersionStore};
use crate::backend::Source;
use crate::backend::layout::Layout;
use crate::backend::lock::LockHolder;
use crate::problem::Result;
use crate::quote::sh;

pub struct Container<'a> {
    tool: Tool<'a>,
    account: String,
    blob: String,
}

impl<'a> Container<'a> {
    pub fn of(source: &'a Source, layout: &'a Layout) -> Result<Self> {
        let mut tool = Tool::new("az", source, layout);
        let account = tool.required("storage_account_name")?;
        let blob =
            tool.required("key")? + &source.named_workspace().map_or_else(String::new, |name| format!("env:{name}"));
        tool.pass_as_variable("AZURE_STORAGE_KEY", "access_key", &["ARM_ACCESS_KEY"]);
        tool.pass_as_variable("AZURE_STORAGE_SAS_TOKEN", "sas_token", &["ARM_SAS_TOKEN"]);
        if tool.variables.is_empty() {
            let signs_in = layout.is_on("use_azuread_auth")
                || source.access.variable("ARM_USE_AZUREAD").is_some_and(|it| it == "true");
            tool.options.push(format!("--auth-mode={}", if signs_in { "login" } else { "key" }));
            tool.pass_as_option("subscription", "subscription_id", &["ARM_SUBSCRIPTION_ID"]);
        }
        let container = tool.required("container_name")?;
        tool.options.extend([format!("--account-name={account}"), format!("--container-name={container}")]);
        Ok(Self { tool, account, blob })
    }

    /// The lock is the blob's lease. The metadata only describes it, and stays when a lease is broken.
    pub fn lock_holder(mut self, stop: Stop<'a>) -> Option<LockHolder> {
        // `az` has its own choice of a cloud, in which an account of this name can be a stranger's.
        let cloud = self.tool.setting("environment", &["ARM_ENVIRONMENT"]).filter(|name| name != "public");
        if cloud.or(self.tool.setting("metadata_host", &["ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST"])).is_some() {
            return None;
        }
        self.tool.stop = Some(stop);
        let reply =
            self.tool.json(&["storage", "blob", "show", &format!("--name={}", self.blob), "--output=json"]).ok()?;
        if reply["properties"]["lease"]["status"] != "locked" {
            return None;
        }
        let mut metadata = reply["metadata"].as_object().into_iter().flatten();
        let encoded = metadata.find(|(name, _)| name.eq_ignore_ascii_case("terraformlockid"));
        let text = encoded.and_then(|(_, value)| BASE64_STANDARD.decode(value.as_str()?).ok());
        Some(LockHolder::parse(&text.unwrap_or_default()))
    }
}

impl VersionStore for Container<'_> {
    fn list(&self) -> Result<Vec<StoredVersion>> {
        let prefix = format!("--prefix={}", self.blob);
        let reply =
            self.tool.json(&["storage", "blob", "list", &prefix, "--include=v", "--num-results=*", "--output=json"])?;
        let rows = reply.as_array().into_iter().flatten().filter(|row| row["name"] == *self.blob);
        // A version's id is the time at which it was made.
        let version = |id: &str| StoredVersion { id: id.to_owned(), at: id.parse().ok(), serial: None };
        Ok(rows.filter_map(|row| row["versionId"].as_str()).map(version).collect())
    }

    fn fetch(&self, id: &str) -> Result<Vec<u8>> {
        let (name, version) = (format!("--name={}", self.blob), format!("--version-id={id}"));
        self.tool.run(&["storage", "blob", "download", &name, &version, "--no-progress"])
    }

    fn how_to_turn_on(&self) -> String {
        let account = sh(&self.account);
        format!(
            "run `az storage account blob-service-properties update --account-name {account} --enable-versioning true`"
        )
    }
}
