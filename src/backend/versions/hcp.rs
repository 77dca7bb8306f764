//! The versions of a state in HCP Terraform, through its API.

use super::{StoredVersion, VersionStore};
use crate::backend::Source;
use crate::backend::layout::Layout;
use crate::cloud::{Environment, HcpWorkspace};
use crate::problem::{Problem, Result};
use crate::stores::is_made_of;

pub fn workspace<'a>(source: &Source, layout: &'a Layout, environment: &'a Environment) -> Result<HcpWorkspace<'a>> {
    let setting = |name, variable| layout.setting(name).map(str::to_owned).or_else(|| source.access.variable(variable));
    let host = setting("hostname", "TF_CLOUD_HOSTNAME").unwrap_or_else(|| "app.terraform.io".to_owned());
    let in_block =
        |name| layout.setting(&format!("workspaces/{name}")).or(layout.setting(&format!("workspaces/0/{name}")));
    let selected = || Some(format!("{}{}", in_block("prefix").unwrap_or_default(), source.named_workspace()?));
    let names =
        setting("organization", "TF_CLOUD_ORGANIZATION").zip(in_block("name").map(str::to_owned).or_else(selected));
    let unknown = || Problem::new("the backend's host, organization or workspace is not known", "run `terraform init`");
    let (organization, name) = names.filter(|_| is_made_of(&host, "-.:")).ok_or_else(unknown)?;
    Ok(HcpWorkspace { host, organization, name, token: layout.setting("token"), environment })
}

impl VersionStore for HcpWorkspace<'_> {
    fn list(&self) -> Result<Vec<StoredVersion>> {
        Ok(self.versions()?.into_iter().map(|it| StoredVersion { id: it.id, at: it.at, serial: it.serial }).collect())
    }

    fn fetch(&self, id: &str) -> Result<Vec<u8>> {
        self.state(id)
    }

    fn how_to_turn_on(&self) -> String {
        "check the workspace's data retention policy".to_owned()
    }
}
