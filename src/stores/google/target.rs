//! A secret or a key, by its resource name.

use std::fmt;

use super::projects::is_project;
use crate::stores::reference::{command, unlisted_number};
use crate::stores::scanner::is_number;
use crate::stores::{self, Class, Command, Object, Recovery, Store, Unlisted};

/// `projects/P[/locations/L]/secrets/S` or `projects/P/locations/L/keyRings/R/cryptoKeys/K`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub(super) name: Box<str>,
}

impl Target {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The id or the number, whichever was written.
    pub fn project(&self) -> &str {
        self.part("projects").unwrap_or_default()
    }

    /// `None` for a global secret.
    pub fn location(&self) -> Option<&str> {
        self.part("locations")
    }

    pub fn is_key(&self) -> bool {
        self.part("cryptoKeys").is_some()
    }

    fn part(&self, collection: &str) -> Option<&str> {
        let parts = || self.name.split('/');
        parts().step_by(2).zip(parts().skip(1).step_by(2)).find(|(name, _)| *name == collection).map(|(_, id)| id)
    }

    fn last(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}

impl Object for Target {
    fn store(&self) -> Store {
        Store::Google
    }

    fn class(&self) -> Class {
        if self.is_key() { Class::Key } else { Class::Secret }
    }

    fn noun(&self) -> &'static str {
        if self.is_key() { "key" } else { "secret" }
    }

    fn short_name(&self) -> String {
        format!("{}/{}", self.part("keyRings").unwrap_or(self.project()), self.last())
    }

    fn with_version(&self, version: &str) -> String {
        format!("{self}/{}/{version}", if self.is_key() { "cryptoKeyVersions" } else { "versions" })
    }

    fn versionless(&self) -> String {
        self.with_version("latest")
    }

    fn accepts_version(&self, version: &str) -> bool {
        is_number(version)
    }

    fn unlisted(&self, version: &str, newest: Option<&str>) -> Unlisted {
        if self.is_key() { Unlisted::Gone } else { unlisted_number(version, newest, Unlisted::Gone) }
    }

    fn container(&self) -> Option<stores::Target> {
        None
    }

    fn accepts_unique_id(&self, _: &str) -> bool {
        false
    }

    fn is_absolute(&self) -> bool {
        true
    }

    fn has_id_in_name(&self) -> bool {
        false
    }

    fn without_id(&self) -> Option<stores::Target> {
        None
    }

    fn bare_name(&self) -> Option<String> {
        None
    }

    fn scope(&self) -> Option<&str> {
        Some(self.project())
    }

    fn in_scope(&self, project: &str) -> Option<stores::Target> {
        let rest = self.name.splitn(3, '/').nth(2)?;
        let target = Self { name: format!("projects/{project}/{rest}").into() };
        is_project(project).then_some(stores::Target::Google(target))
    }

    fn recover(&self, recovery: &Recovery) -> Vec<Command> {
        let Some(version) = recovery.version.as_deref() else { return Vec::new() };
        let mut place = command(&["--project", self.project()]);
        place.extend(self.location().iter().flat_map(|location| command(&["--location", location])));
        let Some(ring) = self.part("keyRings") else {
            return vec![
                [command(&["gcloud", "secrets", "versions", "enable", version, "--secret", self.last()]), place]
                    .concat(),
            ];
        };
        // Restoring leaves the version disabled.
        let verbs = ["restore", "enable"].into_iter().skip(usize::from(recovery.disabled));
        let on_key = |verb| {
            command(&["gcloud", "kms", "keys", "versions", verb, version, "--key", self.last(), "--keyring", ring])
        };
        verbs.map(|verb| [on_key(verb), place.clone()].concat()).collect()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
