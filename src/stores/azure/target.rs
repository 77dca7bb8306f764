//! A vault or HSM, or a secret, key or certificate in one.

use std::fmt;
use std::sync::Arc;

use super::arm_id;
use crate::state::Node;
use crate::stores::reference::command;
use crate::stores::scanner::is_word;
use crate::stores::{self, Class, Command, Object, ProviderName, Recovery, Store, Unlisted, VALUE_FILE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cloud {
    Public,
    China,
    UsGovernment,
    Bleu,
    /// Known to the provider, and recognised here, but never sent a token.
    Germany,
    CloudApi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Collection {
    Secrets,
    Keys,
    Certificates,
}

/// Names are in lower case, as Azure ignores case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    vault: Arc<str>,
    pub(super) cloud: Cloud,
    hsm: bool,
    item: Option<(Collection, Arc<str>)>,
}

impl Cloud {
    pub const ALL: [Self; 6] =
        [Self::Public, Self::China, Self::UsGovernment, Self::Bleu, Self::Germany, Self::CloudApi];

    /// By a value of the provider's `environment`.
    pub fn named(name: &str) -> Option<Self> {
        match &*name.trim().to_ascii_lowercase() {
            "public" | "global" | "canary" => Some(Self::Public),
            "usgovernment" | "usgovernmentl4" | "usgovernmentl5" | "dod" => Some(Self::UsGovernment),
            "china" => Some(Self::China),
            "bleu" => Some(Self::Bleu),
            _ => None,
        }
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Public => "azure.net",
            Self::China => "azure.cn",
            Self::UsGovernment => "usgovcloudapi.net",
            Self::Bleu => "sovcloud-api.fr",
            Self::Germany => "microsoftazure.de",
            Self::CloudApi => "cloudapi.microsoft",
        }
    }
}

impl Collection {
    pub const ALL: [Self; 3] = [Self::Secrets, Self::Keys, Self::Certificates];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Secrets => "secrets",
            Self::Keys => "keys",
            Self::Certificates => "certificates",
        }
    }
}

impl Target {
    pub fn of_vault(name: &str, cloud: Cloud, hsm: bool) -> Option<Self> {
        let valid = is_word(name, "-", 3, 24) && !name.starts_with('-');
        valid.then(|| Self { vault: name.to_ascii_lowercase().into(), cloud, hsm, item: None })
    }

    pub fn with_item(&self, collection: Collection, name: &str) -> Option<Self> {
        let item = is_word(name, "-", 1, 127).then(|| (collection, name.to_ascii_lowercase().into()))?;
        Some(Self { vault: self.vault.clone(), item: Some(item), ..*self })
    }

    pub fn vault(&self) -> &str {
        &self.vault
    }

    pub fn cloud(&self) -> Cloud {
        self.cloud
    }

    pub fn in_cloud(&self, cloud: Cloud) -> Self {
        Self { cloud, ..self.clone() }
    }

    pub fn is_hsm(&self) -> bool {
        self.hsm
    }

    pub fn item(&self) -> Option<(Collection, &str)> {
        self.item.as_ref().map(|(collection, name)| (*collection, name.as_ref()))
    }

    pub fn host(&self) -> String {
        format!("{}.{}.{}", self.vault, if self.hsm { "managedhsm" } else { "vault" }, self.cloud.suffix())
    }

    pub(super) fn is_in_any_cloud(&self, other: &Self) -> bool {
        (&self.vault, self.hsm, &self.item) == (&other.vault, other.hsm, &other.item)
    }
}

impl Object for Target {
    fn store(&self) -> Store {
        Store::Azure
    }

    fn class(&self) -> Class {
        match self.item() {
            None => Class::Container,
            Some((Collection::Secrets, _)) => Class::Secret,
            Some((Collection::Keys, _)) => Class::Key,
            Some((Collection::Certificates, _)) => Class::Certificate,
        }
    }

    fn noun(&self) -> &'static str {
        match self.item() {
            Some((collection, _)) => collection.as_str().trim_end_matches('s'),
            None if self.hsm => "HSM",
            None => "vault",
        }
    }

    fn short_name(&self) -> String {
        self.item().map_or_else(|| self.vault.to_string(), |(_, name)| format!("{}/{name}", self.vault))
    }

    fn container(&self) -> Option<stores::Target> {
        self.item.as_ref().map(|_| stores::Target::Azure(Self { vault: self.vault.clone(), item: None, ..*self }))
    }

    fn with_version(&self, version: &str) -> String {
        format!("{self}/{version}")
    }

    fn accepts_version(&self, version: &str) -> bool {
        is_word(version, "", 32, 32)
    }

    fn accepts_unique_id(&self, id: &str) -> bool {
        arm_id(id).is_some_and(|arm| arm.id == id && arm.name.eq_ignore_ascii_case(&self.vault) && arm.hsm == self.hsm)
    }

    /// Azure cannot delete one version, so a missing one belonged to an object that was purged.
    fn unlisted(&self, _: &str, _: Option<&str>) -> Unlisted {
        Unlisted::Replaced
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

    fn name_parts(&self) -> (Option<String>, String) {
        self.item()
            .map_or_else(|| (None, self.vault.to_string()), |(_, name)| (Some(self.vault.to_string()), name.to_owned()))
    }

    fn renamed(&self, name: &str) -> Option<stores::Target> {
        let in_vault = |vault| Self::of_vault(vault, self.cloud, self.hsm);
        Some(stores::Target::Azure(match (self.item(), name.split_once('/')) {
            (None, _) => in_vault(name)?,
            (Some((collection, _)), Some((vault, name))) => in_vault(vault)?.with_item(collection, name)?,
            (Some((collection, _)), None) => self.with_item(collection, name)?,
        }))
    }

    fn moved_with(&self, from: &stores::Target, to: &stores::Target) -> Option<stores::Target> {
        let (stores::Target::Azure(vault), (collection, name)) = (to, self.item()?) else { return None };
        vault.with_item(collection, name).filter(|_| self.container().as_ref() == Some(from)).map(stores::Target::Azure)
    }

    fn refill(&self, _: &Node, _: bool) -> Option<Command> {
        let (_, name) = self.item().filter(|(collection, _)| *collection == Collection::Secrets)?;
        let place = ["--vault-name", &self.vault, "--name", name];
        let value = ["--file", VALUE_FILE, "--encoding", "utf-8", "--output", "none"];
        Some(command(&[&["az", "keyvault", "secret", "set"][..], &place, &value].concat()))
    }

    fn probe_for_value(&self) -> Option<Command> {
        let list = ["az", "keyvault", "secret", "list-versions", "--vault-name", &self.vault, "--name", self.item()?.1];
        Some(command(&[&list[..], &["--query", "[].id", "--output", "tsv"]].concat()))
    }

    fn recover(&self, recovery: &Recovery) -> Vec<Command> {
        let place = if self.hsm { "--hsm-name" } else { "--vault-name" };
        let noun = if recovery.certificate { "certificate" } else { self.noun() };
        let mut words = match (self.item(), &recovery.version) {
            (None, _) => command(&["az", "keyvault", "recover", if self.hsm { place } else { "--name" }, &self.vault]),
            (Some((_, name)), version) if recovery.disabled => {
                let mut words =
                    command(&["az", "keyvault", noun, "set-attributes", place, &self.vault, "--name", name]);
                words.extend(version.iter().flat_map(|version| command(&["--version", version])));
                [words, command(&["--enabled", "true"])].concat()
            }
            (Some((_, name)), _) => command(&["az", "keyvault", noun, "recover", place, &self.vault, "--name", name]),
        };
        if self.item.is_none() {
            let arm = recovery.unique_id.as_deref().and_then(arm_id);
            words.extend(arm.iter().flat_map(|arm| command(&["--subscription", arm.subscription])));
            let location = recovery.location.iter().filter(|location| self.hsm && is_word(location, "", 1, 64));
            words.extend(location.flat_map(|location| command(&["--location", location])));
        }
        // Without this, az prints the reply, which may hold the value.
        let commands = group_creation(recovery).into_iter().chain([words]);
        commands.map(|words| [words, command(&["--output", "none"])].concat()).collect()
    }
}

/// A vault comes back only into the resource group that it was in.
fn group_creation(recovery: &Recovery) -> Option<Command> {
    let arm = arm_id(recovery.unique_id.as_deref()?).filter(|_| recovery.lacks_group)?;
    let location = recovery.location.as_deref().filter(|location| is_word(location, "", 1, 64))?;
    let name = format!("--name={}", arm.group);
    Some(command(&["az", "group", "create", &name, "--location", location, "--subscription", arm.subscription]))
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "https://{}", self.host())?;
        self.item().map_or(Ok(()), |(collection, name)| write!(f, "/{}/{name}", collection.as_str()))
    }
}
