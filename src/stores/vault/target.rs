//! A mount, or a secret in one. A state holds no server's address, only the name of the provider configuration.

use std::fmt;
use std::sync::Arc;

use crate::state::Node;
use crate::stores::reference::{command, unlisted_number};
use crate::stores::scanner::{is_number, is_word};
use crate::stores::{self, Class, Command, Object, ProviderName, Recovery, Store, Unlisted, VALUE_FILE};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    provider: Option<ProviderName>,
    namespace: Arc<str>,
    /// `MOUNT` or `MOUNT/NAME`, never with version 2's `/data/`.
    path: Arc<str>,
    /// How much of `path` is the mount; 0 where only the server knows.
    mount_length: u16,
    /// Spelled with `/data/`.
    versioned: bool,
}

/// Vault takes nearly any name. These are the ones that cannot change what a request asks for.
fn is_path(text: &str) -> bool {
    let is_part = |part: &str| {
        part.chars().all(|letter| letter.is_alphanumeric() || "-_.@+=~:, ()".contains(letter))
            && part.len() <= 512
            && part == part.trim()
            && !["", ".", ".."].contains(&part)
    };
    text.len() < 1024 && text.split('/').all(is_part)
}

impl Target {
    /// An empty `mount` is unknown, and an empty `name` means the mount itself.
    pub fn new(namespace: &str, mount: &str, name: &str, versioned: bool) -> Option<Self> {
        let [namespace, mount, name] = [namespace, mount, name].map(|part| part.trim_matches('/'));
        let path = [mount, name].join("/").trim_matches('/').to_owned();
        let valid = is_path(&path)
            && !path.starts_with('-')
            && !name.starts_with('-')
            && (namespace.is_empty() || (is_path(namespace) && namespace.bytes().all(|byte| byte.is_ascii_graphic())));
        let mount_length = u16::try_from(mount.len()).ok().filter(|_| valid)?;
        Some(Self { provider: None, namespace: namespace.into(), path: path.into(), mount_length, versioned })
    }

    /// Another path on the same server, and in the same namespace.
    pub fn beside(&self, mount: &str, name: &str, versioned: bool) -> Option<Self> {
        Some(Self { provider: self.provider.clone(), ..Self::new(&self.namespace, mount, name, versioned)? })
    }

    pub(super) fn is_beside(&self, other: &Self) -> bool {
        (&self.provider, &self.namespace) == (&other.provider, &other.namespace)
    }

    /// Whether `/data/` is left out of its name. Some types take the API's own path, which has it.
    pub fn is_versioned(&self) -> bool {
        self.versioned
    }

    /// The name as `vault kv` takes it, for a secret in version 2 of the engine.
    pub fn name_in_commands(&self) -> String {
        match self.mount() {
            _ if self.versioned => self.name().to_owned(),
            Some(_) => self.name().strip_prefix("data/").unwrap_or(self.name()).to_owned(),
            None => self.name().replacen("/data/", "/", 1),
        }
    }

    /// Relative to the namespace in the environment; empty for that one.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn mount(&self) -> Option<&str> {
        Some(&self.path[..self.mount_length.into()]).filter(|mount| !mount.is_empty())
    }

    /// The secret's path inside its mount, or all of it where the mount is unknown.
    pub fn name(&self) -> &str {
        self.path[self.mount_length.into()..].trim_start_matches('/')
    }

    /// The serial number, if this is the path at which a PKI engine records a certificate.
    pub fn certificate_serial(&self) -> Option<&str> {
        let is_byte = |part: &str| part.len() == 2 && part.bytes().all(|digit| digit.is_ascii_hexdigit());
        self.name()
            .strip_prefix("cert/")
            .filter(|serial| serial.contains([':', '-']) && serial.split([':', '-']).all(is_byte))
    }

    /// As consumers spell it: without the namespace.
    pub fn api_path(&self) -> String {
        match self.mount().filter(|_| self.versioned) {
            Some(mount) => format!("{mount}/data/{}", self.name()),
            None => self.path.to_string(),
        }
    }
}

impl Object for Target {
    fn store(&self) -> Store {
        Store::Vault
    }

    fn class(&self) -> Class {
        if self.name().is_empty() { Class::Container } else { Class::Secret }
    }

    fn noun(&self) -> &'static str {
        if self.name().is_empty() { "mount" } else { "secret" }
    }

    fn short_name(&self) -> String {
        self.path.to_string()
    }

    fn container(&self) -> Option<stores::Target> {
        let mount = self.mount().filter(|_| !self.name().is_empty())?;
        self.beside(mount, "", false).map(stores::Target::Vault)
    }

    fn with_version(&self, version: &str) -> String {
        format!("{self}?version={version}")
    }

    fn accepts_version(&self, version: &str) -> bool {
        is_number(version)
    }

    fn accepts_unique_id(&self, accessor: &str) -> bool {
        is_word(accessor, "-_", 1, 128)
    }

    fn is_absolute(&self) -> bool {
        false
    }

    fn provider(&self) -> Option<&ProviderName> {
        self.provider.as_ref()
    }

    fn located(&self, provider: Option<&ProviderName>, _: Option<&str>) -> Option<stores::Target> {
        Some(stores::Target::Vault(Self { provider: Some(provider?.clone()), ..self.clone() }))
    }

    fn unlisted(&self, version: &str, newest: Option<&str>) -> Unlisted {
        unlisted_number(version, newest, Unlisted::Gone)
    }

    fn versionless(&self) -> String {
        Self { provider: None, ..self.clone() }.to_string()
    }

    fn bare_name(&self) -> Option<String> {
        self.versioned.then(|| self.api_path())
    }

    fn name_parts(&self) -> (Option<String>, String) {
        match self.mount().filter(|_| !self.name().is_empty()) {
            Some(mount) => (Some(mount.to_owned()), self.name().to_owned()),
            None => (None, self.path.to_string()),
        }
    }

    /// A secret stays in its mount, whether or not `name` begins with that.
    fn renamed(&self, name: &str) -> Option<stores::Target> {
        let renamed = match self.name_parts() {
            (Some(mount), _) => {
                let inside = name
                    .strip_prefix(&format!("{mount}/"))
                    .map(|it| it.strip_prefix("data/").filter(|_| self.versioned).unwrap_or(it));
                self.beside(&mount, inside.unwrap_or(name), self.versioned).filter(|it| !it.name().is_empty())
            }
            _ if self.mount().is_some() => self.beside(name, "", false),
            _ => self.beside("", name, false),
        };
        renamed.map(stores::Target::Vault)
    }

    fn unseen_container(&self, name: &str) -> Option<stores::Target> {
        self.path.strip_prefix(name)?.strip_prefix('/').filter(|_| self.mount().is_none())?;
        self.beside(name, "", false).map(stores::Target::Vault)
    }

    fn moved_with(&self, from: &stores::Target, to: &stores::Target) -> Option<stores::Target> {
        let (stores::Target::Vault(from), stores::Target::Vault(to)) = (from, to) else { return None };
        let is_inside =
            from.name().is_empty() && self.is_beside(from) && self.mount().is_none_or(|it| it == from.path());
        let name = self.path.strip_prefix(from.path())?.strip_prefix('/').filter(|_| is_inside)?;
        let moved = match self.mount() {
            Some(_) => to.beside(to.path(), name, self.versioned),
            None => to.beside("", &format!("{}/{name}", to.path()), false),
        };
        moved.map(stores::Target::Vault)
    }

    fn refill(&self, _: &Node, _: bool) -> Option<Command> {
        let mut words = command(&["vault", "kv", "put"]);
        words.extend((!self.namespace.is_empty()).then(|| format!("-namespace={}", self.namespace)));
        words.extend(self.mount().map(|mount| format!("-mount={mount}")));
        // Vault itself then refuses to write over a value.
        words.extend(self.versioned.then(|| "-cas=0".to_owned()));
        Some([words, vec![self.name().to_owned(), format!("@{VALUE_FILE}")]].concat())
    }

    fn probe_for_value(&self) -> Option<Command> {
        let mut words = command(&["vault", "kv", "get"]);
        words.extend((!self.namespace.is_empty()).then(|| format!("-namespace={}", self.namespace)));
        words.extend(self.mount().map(|mount| format!("-mount={mount}")));
        (!self.versioned).then(|| [words, vec![self.name().to_owned()]].concat())
    }

    fn recover(&self, recovery: &Recovery) -> Vec<Command> {
        let Some(version) = &recovery.version else { return Vec::new() };
        let mut words = command(&["vault", "kv", "undelete", &format!("-versions={version}")]);
        words.extend((!self.namespace.is_empty()).then(|| format!("-namespace={}", self.namespace)));
        words.extend(self.mount().map(|mount| format!("-mount={mount}")));
        words.push(self.name_in_commands());
        vec![words]
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        self.provider.iter().try_for_each(|provider| write!(f, "{provider}:"))?;
        write!(f, "{}{slash}{}", self.namespace, self.api_path())
    }
}
