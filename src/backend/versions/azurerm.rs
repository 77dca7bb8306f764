//! The versions of a state in an Azure storage container, through `az`.

use super::tool::Tool;
use super::{StoredVersion, VersionStore};
use crate::backend::Source;
use crate::backend::layout::Layout;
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
