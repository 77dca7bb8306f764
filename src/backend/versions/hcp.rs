//! The versions of a state in HCP Terraform, through its API.

use super::{StoredVersion, VersionStore};
use crate::cloud::HcpWorkspace;
use crate::problem::Result;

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
