//! A secret or a key, by its resource name.

use std::fmt;
use std::sync::Arc;

use super::projects::is_project;
use crate::state::Node;
use crate::stores::reference::{command, unlisted_number};
use crate::stores::scanner::is_number;
use crate::stores::{self, Class, Command, Object, ProviderName, Recovery, Store, Unlisted, VALUE_FILE};

/// `projects/P[/locations/L]/secrets/S` or `projects/P/locations/L/keyRings/R/cryptoKeys/K`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub(super) name: Arc<str>,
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

    /// gcloud sends a regional secret's request to the global host, whatever `--location` says.
    pub fn on_secret(&self, arguments: &[&str]) -> Command {
        let endpoint = |location| {
            format!(
                "CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER=https://secretmanager.{location}.rep.googleapis.com/"
            )
        };
        let before = self.location().map(|location| vec!["env".to_owned(), endpoint(location)]).unwrap_or_default();
        [before, command(&["gcloud", "secrets", "versions"]), command(arguments), self.place()].concat()
    }

    fn place(&self) -> Command {
        let location = self.location().map(|location| command(&["--location", location])).unwrap_or_default();
        [command(&["--project", self.project()]), location].concat()
    }

    pub fn last(&self) -> &str {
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

    fn provider(&self) -> Option<&ProviderName> {
        None
    }

    fn located(&self, _: Option<&ProviderName>, _: Option<&str>) -> Option<stores::Target> {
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

    fn name_parts(&self) -> (Option<String>, String) {
        (Some(self.project().to_owned()), self.last().to_owned())
    }

    /// Another key cannot decrypt what this one encrypted, so a key has no successor.
    fn renamed(&self, name: &str) -> Option<stores::Target> {
        let (project, name) = name.split_once('/').unwrap_or((self.project(), name));
        let location = self.location().map(|location| format!("/locations/{location}")).unwrap_or_default();
        let renamed = super::spelling::parse(&format!("projects/{project}{location}/secrets/{name}"))?;
        (!self.is_key() && !name.contains('/')).then_some(renamed.target)
    }

    /// The secret must exist first: only its owner knows where it may be stored.
    fn refill(&self, earlier: &Node, exists: bool) -> Option<Command> {
        let mut words = self.on_secret(&["add", self.last()]);
        words.push(format!("--data-file={VALUE_FILE}"));
        (exists && earlier.get("is_secret_data_base64").as_plain() != Some("true")).then_some(words)
    }

    fn probe_for_value(&self) -> Option<Command> {
        Some(self.on_secret(&["list", self.last(), "--filter=state=ENABLED", "--format=value(name)"]))
    }

    fn recover(&self, recovery: &Recovery) -> Vec<Command> {
        let Some(version) = recovery.version.as_deref() else { return Vec::new() };
        let Some(ring) = self.part("keyRings") else {
            return vec![self.on_secret(&["enable", version, "--secret", self.last()])];
        };
        // Restoring leaves the version disabled.
        let verbs = ["restore", "enable"].into_iter().skip(usize::from(recovery.disabled));
        let on_key = |verb| {
            command(&["gcloud", "kms", "keys", "versions", verb, version, "--key", self.last(), "--keyring", ring])
        };
        verbs.map(|verb| [on_key(verb), self.place()].concat()).collect()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
