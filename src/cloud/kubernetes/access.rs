//! A cluster's address and one way to sign in to it. Nothing here has a `Debug` form, as it holds credentials.

use std::path::PathBuf;

use super::plugin::Plugin;
use crate::cloud::Secret;

#[derive(Default)]
pub struct Access {
    /// Where it comes from, to follow "asked as".
    pub source: String,
    pub server: String,
    pub authority: Option<Material>,
    pub skips_verification: bool,
    pub proxy: Option<Secret>,
    pub token: Option<Material>,
    pub username_and_password: Option<(Secret, Secret)>,
    pub certificate: Option<Material>,
    pub key: Option<Material>,
    pub plugin: Option<Plugin>,
    pub impersonated: Option<String>,
}

/// A token, or something in PEM. A file is read only when a request is made.
pub enum Material {
    Text(Secret),
    File(PathBuf),
}

impl Access {
    pub fn identity(&self) -> String {
        let address = self.server.split_once("://").map_or(&*self.server, |(_, rest)| rest);
        // An address with a password in it is refused later, and must not be shown before that.
        let host = address.rsplit('@').next().unwrap_or_default().split('/').next().unwrap_or_default();
        format!("{} at {host}", self.source)
    }

    pub fn has_fixed_credential(&self) -> bool {
        self.token.is_some() || self.username_and_password.is_some() || self.certificate.is_some()
    }
}
