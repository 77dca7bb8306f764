//! The versions of a state in GitLab. It has no list of them, and serves each under its serial.

use super::{StoredVersion, VersionStore};
use crate::backend::layout::Layout;
use crate::cloud::{Environment, GitLabState};
use crate::problem::Result;

/// A serial comes from outside, and can be any number.
const MOST_LISTED: usize = 10_000;

pub struct GitLabVersions<'a> {
    pub state: GitLabState<'a>,
    pub serial: u64,
}

/// `None` for another backend, and for an http backend that is not GitLab's.
pub fn state_of<'a>(layout: &'a Layout, environment: &'a Environment) -> Option<GitLabState<'a>> {
    let setting = |name, variable| layout.setting(name).or_else(|| environment.get(variable));
    let state = GitLabState {
        address: setting("address", "TF_HTTP_ADDRESS")?,
        username: setting("username", "TF_HTTP_USERNAME"),
        password: setting("password", "TF_HTTP_PASSWORD"),
        environment,
    };
    (layout.backend() == "http" && state.has_gitlab_address()).then_some(state)
}

impl VersionStore for GitLabVersions<'_> {
    fn list(&self) -> Result<Vec<StoredVersion>> {
        let version = |serial: u64| StoredVersion { id: serial.to_string(), at: None, serial: Some(serial) };
        Ok((1..=self.serial).rev().take(MOST_LISTED).map(version).collect())
    }

    fn fetch(&self, id: &str) -> Result<Vec<u8>> {
        self.state.version(id).map(Option::unwrap_or_default)
    }

    fn how_to_turn_on(&self) -> String {
        "do not delete the state's versions in GitLab".to_owned()
    }
}
