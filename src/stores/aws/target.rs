//! A secret, a parameter, a key or an alias, by its ARN.

use std::fmt;
use std::sync::Arc;

use crate::state::Node;
use crate::stores::reference::{command, unlisted_number};
use crate::stores::scanner::{is_number, is_word};
use crate::stores::{self, Class, Command, Object, ProviderName, Recovery, Store, Unlisted, VALUE_FILE};

const LONGEST_REGION: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Service {
    Secret,
    Parameter,
    Key,
    Alias,
}

/// A secret's ARN is kept as it was written, full or partial: only AWS can tell the two apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    arn: Arc<str>,
    /// Where each of the ARN's five fields begins.
    starts: [u8; 5],
    service: Service,
    /// Only where the account is not known.
    provider: Option<ProviderName>,
}

/// Where an ARN points. The account is empty where a bare name left it unknown.
#[derive(Clone, Copy)]
pub(super) struct Home<'a> {
    pub partition: &'a str,
    pub region: &'a str,
    pub account: &'a str,
}

impl Service {
    /// The service's name in an ARN, and what stands before the object's name.
    pub(super) fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Secret => ("secretsmanager", "secret:"),
            Self::Parameter => ("ssm", "parameter/"),
            Self::Key => ("kms", "key/"),
            Self::Alias => ("kms", "alias/"),
        }
    }

    pub(super) fn alphabet(self) -> &'static str {
        match self {
            Self::Secret => "/_+=.@-",
            Self::Parameter => "/_.-",
            Self::Key => "-",
            Self::Alias => "/_-",
        }
    }
}

impl Target {
    pub(super) fn new(service: Service, home: Home, name: &str) -> Option<Self> {
        const PARTITIONS: &[&str] =
            &["aws", "aws-cn", "aws-us-gov", "aws-eusc", "aws-iso", "aws-iso-b", "aws-iso-e", "aws-iso-f"];
        let Home { partition, region, account } = home;
        let name = if service == Service::Parameter { name.trim_start_matches('/') } else { name };
        let fits = match service {
            Service::Key => is_key_id(name),
            // These belong to AWS, and cannot go stale.
            Service::Alias | Service::Parameter => !name.starts_with("aws/"),
            Service::Secret => true,
        };
        let valid = fits
            && PARTITIONS.contains(&partition)
            && is_region(region)
            && (account.is_empty() || (account.len() == 12 && is_number(account)))
            && is_word(name, service.alphabet(), 1, 2048);
        let (signing_name, lead) = service.spelling();
        let mut start = 0;
        let starts = ["arn", partition, signing_name, region, account].map(|before| {
            start += before.len() + 1;
            start as u8
        });
        valid.then(|| Self {
            starts,
            service,
            provider: None,
            arn: ["arn:", partition, ":", signing_name, ":", region, ":", account, ":", lead, name].concat().into(),
        })
    }

    pub fn service(&self) -> Service {
        self.service
    }

    pub fn arn(&self) -> &str {
        &self.arn
    }

    /// Counted from the partition, which is 1.
    fn field(&self, index: usize) -> &str {
        let end = self.starts.get(index).map_or(self.arn.len(), |&next| usize::from(next) - 1);
        &self.arn[usize::from(self.starts[index - 1])..end]
    }

    pub fn partition(&self) -> &str {
        self.field(1)
    }

    pub fn region(&self) -> &str {
        self.field(3)
    }

    /// `None` where only a bare name was given.
    pub fn account(&self) -> Option<&str> {
        Some(self.field(4)).filter(|account| !account.is_empty())
    }

    /// A key's id, an alias without `alias/`, a parameter without its first slash, a secret with any suffix.
    pub fn name(&self) -> &str {
        self.field(5).get(self.service.spelling().1.len()..).unwrap_or_default()
    }

    /// A secret's name, if its last seven characters could be the suffix that AWS adds.
    pub fn name_without_suffix(&self) -> Option<&str> {
        let (name, suffix) = self.name().rsplit_once(['-']).filter(|_| self.service == Service::Secret)?;
        (is_word(suffix, "", 6, 6) && !name.is_empty()).then_some(name)
    }

    /// A secret's replica has the same ARN but for the region.
    pub fn in_region(&self, region: &str) -> Option<Self> {
        self.at(Home { region, ..self.home() }, self.name())
    }

    fn home(&self) -> Home<'_> {
        Home { partition: self.partition(), region: self.region(), account: self.field(4) }
    }

    fn at(&self, home: Home, name: &str) -> Option<Self> {
        let provider = self.provider.clone().filter(|_| home.account.is_empty());
        Some(Self { provider, ..Self::new(self.service, home, name)? })
    }

    pub(super) fn partial(&self) -> Option<Self> {
        self.name_without_suffix().map(|_| Self { arn: self.arn[..self.arn.len() - 7].into(), ..self.clone() })
    }
}

/// `us-gov-west-1`, and nothing that could make another host of a URL.
fn is_region(text: &str) -> bool {
    let Some((words, number)) = text.rsplit_once(['-']) else { return false };
    let mut words = words.as_bytes().split(|byte| *byte == b'-');
    let is_lower = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_lowercase);
    text.len() <= LONGEST_REGION && is_number(number) && words.clone().count() >= 2 && words.all(is_lower)
}

fn is_key_id(text: &str) -> bool {
    let is_hex = |text: &str, length| text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match text.strip_prefix("mrk-") {
        Some(rest) => is_hex(rest, 32),
        None => text.len() == 36 && text.split('-').zip([8, 4, 4, 4, 12]).all(|(part, length)| is_hex(part, length)),
    }
}

impl Object for Target {
    fn store(&self) -> Store {
        Store::Aws
    }

    fn class(&self) -> Class {
        match self.service {
            Service::Secret | Service::Parameter => Class::Secret,
            Service::Key => Class::Key,
            Service::Alias => Class::Alias,
        }
    }

    fn noun(&self) -> &'static str {
        self.service.spelling().1.trim_end_matches([':', '/'])
    }

    fn short_name(&self) -> String {
        match self.service {
            Service::Secret => self.name_without_suffix().unwrap_or(self.name()).to_owned(),
            Service::Parameter if self.name().contains('/') => format!("/{}", self.name()),
            Service::Parameter => self.name().to_owned(),
            Service::Key | Service::Alias => self.field(5).to_owned(),
        }
    }

    fn with_version(&self, version: &str) -> String {
        format!("{self}{}{version}", if self.service == Service::Secret { '|' } else { ':' })
    }

    fn accepts_version(&self, version: &str) -> bool {
        match self.service {
            Service::Secret => is_word(version, "-_", 32, 64),
            Service::Parameter => is_number(version),
            Service::Key | Service::Alias => false,
        }
    }

    fn accepts_unique_id(&self, arn: &str) -> bool {
        let Some(stores::Target::Aws(other)) = super::parse(arn).map(|reference| reference.target) else {
            return false;
        };
        let same_name =
            || [Some(self.name()), self.name_without_suffix()].contains(&other.name_without_suffix()) || other == *self;
        other.arn() == arn
            && match self.service {
                Service::Secret => other.service == Service::Secret && same_name(),
                Service::Alias => other.service == Service::Key,
                _ => false,
            }
    }

    fn is_absolute(&self) -> bool {
        self.account().is_some()
    }

    fn provider(&self) -> Option<&ProviderName> {
        self.provider.as_ref()
    }

    fn located(&self, provider: Option<&ProviderName>, account: Option<&str>) -> Option<stores::Target> {
        let located = match account {
            _ if self.is_absolute() => None,
            Some(account) => self.at(Home { account, ..self.home() }, self.name()),
            None => Some(Self { provider: Some(provider?.clone()), ..self.clone() }),
        };
        located.map(stores::Target::Aws)
    }

    fn unlisted(&self, version: &str, newest: Option<&str>) -> Unlisted {
        if self.service == Service::Parameter {
            unlisted_number(version, newest, Unlisted::Older)
        } else {
            Unlisted::Gone
        }
    }

    fn container(&self) -> Option<stores::Target> {
        None
    }

    fn has_id_in_name(&self) -> bool {
        self.service == Service::Secret
    }

    fn without_id(&self) -> Option<stores::Target> {
        // Only a suffix with a capital looks random. `-secret` is more likely a part of the name.
        let is_random = self.arn.bytes().rev().take(6).any(|byte| byte.is_ascii_uppercase());
        is_random.then(|| self.partial()).flatten().map(stores::Target::Aws)
    }

    fn name_parts(&self) -> (Option<String>, String) {
        let name = if self.service == Service::Secret { self.short_name() } else { self.name().to_owned() };
        (self.account().map(|account| format!("{}:{account}", self.region())), name)
    }

    /// Another key cannot decrypt what this one encrypted, so a key has no successor.
    fn renamed(&self, name: &str) -> Option<stores::Target> {
        self.at(self.home(), name).filter(|_| self.class() == Class::Secret).map(stores::Target::Aws)
    }

    /// A secret must exist first: only its owner knows its key and its replicas.
    fn refill(&self, earlier: &Node, exists: bool) -> Option<Command> {
        let (value, name) = (format!("file://{VALUE_FILE}"), self.short_name());
        let id = if self.account().is_some() { self.arn() } else { self.name() };
        let arguments = match self.service {
            Service::Secret if exists && earlier.text("secret_string").is_some() => {
                vec!["secretsmanager", "put-secret-value", "--secret-id", id, "--secret-string", &value]
            }
            Service::Parameter => {
                let kind = earlier.text("type").filter(|kind| is_word(kind, "", 1, 20)).unwrap_or("SecureString");
                let key = earlier.text("key_id").filter(|key| is_word(key, "-_/:", 1, 256) && !key.starts_with('-'));
                let key = key.map_or_else(Vec::new, |key| vec!["--key-id", key]);
                [vec!["ssm", "put-parameter", "--name", &name, "--type", kind, "--value", &value], key].concat()
            }
            _ => return None,
        };
        Some(command(&[&["aws"][..], &arguments, &["--region", self.region()]].concat()))
    }

    fn probe_for_value(&self) -> Option<Command> {
        let id = if self.account().is_some() { self.arn() } else { self.name() };
        let list = ["aws", "secretsmanager", "list-secret-version-ids", "--secret-id", id, "--region", self.region()];
        let ids = ["--query", "Versions[].VersionId", "--output", "text"];
        (self.service == Service::Secret).then(|| command(&[&list[..], &ids].concat()))
    }

    fn recover(&self, recovery: &Recovery) -> Vec<Command> {
        let id =
            recovery.unique_id.as_deref().unwrap_or(if self.account().is_some() { self.arn() } else { self.name() });
        let aws = |service, action, flag| command(&["aws", service, action, "--region", self.region(), flag, id]);
        match self.service {
            Service::Secret => vec![aws("secretsmanager", "restore-secret", "--secret-id")],
            Service::Key if recovery.disabled => vec![aws("kms", "enable-key", "--key-id")],
            // Cancelling leaves the key disabled.
            Service::Key => vec![aws("kms", "cancel-key-deletion", "--key-id"), aws("kms", "enable-key", "--key-id")],
            Service::Parameter | Service::Alias => Vec::new(),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.provider.iter().try_for_each(|provider| write!(f, "{provider}:"))?;
        f.write_str(&self.arn)
    }
}
