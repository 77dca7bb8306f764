//! References, in the terms that all stores share.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::scanner::replace_last;
use super::{ProviderName, Store, Target};
use crate::state::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A Key Vault, a Managed HSM, a Vault mount or a Kubernetes namespace.
    Container,
    Secret,
    Certificate,
    Key,
    /// Another name for a key.
    Alias,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    /// The object itself, whatever versions it has.
    Whole,
    /// Whichever version the store hands out when none is named.
    Latest,
    /// A label that its owner moves, such as `stable`.
    Label(Box<str>),
    Exact(Box<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub target: Target,
    pub version: Version,
    /// The id that tells this holder of the name from an earlier or later one: the vault's ARM id
    /// on Azure, a secret's full ARN, the key behind an alias, a mount's accessor, a Kubernetes object's uid.
    pub unique_id: Option<Arc<str>>,
    /// A time at which it existed. Anything of this name that was created later is another object.
    /// Few references have one, and a large state has many references, so it is kept apart.
    pub existed_at: Option<Arc<Timestamp>>,
}

/// What a version is that the store's own list lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unlisted {
    Older,
    Gone,
    /// It belonged to an earlier object of the same name.
    Replaced,
}

/// What a recover command needs to know, besides the object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recovery {
    /// It only needs enabling.
    pub disabled: bool,
    pub version: Option<String>,
    #[serde(rename = "incarnation")]
    pub unique_id: Option<String>,
    /// The region of a deleted container.
    pub location: Option<String>,
    /// A secret or key that was deleted as part of a certificate.
    pub certificate: bool,
    /// The group that a deleted container was in is deleted too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_group: bool,
}

/// A program and its arguments, not yet quoted. It may begin with `env` and one `NAME=VALUE`.
pub type Command = Vec<String>;

/// In a refill command: the file that the value is read from, so that it is in no argument.
pub const VALUE_FILE: &str = "/dev/stdin";

pub(super) fn command(words: &[&str]) -> Command {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// What each store's target answers. `Display` gives the normal spelling, without a version.
pub trait Object: fmt::Display {
    fn store(&self) -> Store;
    fn class(&self) -> Class;
    /// The word for it in messages. Decisions use `class`.
    fn noun(&self) -> &'static str;
    /// Enough to know it by in a list: `kv-shop/db-password`.
    fn short_name(&self) -> String;
    fn with_version(&self, version: &str) -> String;
    fn accepts_version(&self, version: &str) -> bool;
    fn unlisted(&self, version: &str, newest: Option<&str>) -> Unlisted;
    fn recover(&self, recovery: &Recovery) -> Vec<Command>;
    /// The vault or mount that the object is in.
    fn container(&self) -> Option<Target>;
    /// Whether this could be the object's unique id, or its container's.
    fn accepts_unique_id(&self, unique_id: &str) -> bool;
    /// Whether the unique id in a reference to it is that of its container, if it is in one.
    fn has_id_of_container(&self) -> bool {
        true
    }

    /// Whether the name leads to the same object whoever asks, and whichever server is asked.
    fn is_absolute(&self) -> bool;
    /// Where the name is not absolute: its provider configuration, unless that is the usual one.
    fn provider(&self) -> Option<&ProviderName>;

    /// The same name under that provider or in that account. `None` if that changes nothing.
    fn located(&self, provider: Option<&ProviderName>, account: Option<&str>) -> Option<Target>;

    /// How to name it so that the reference follows every rotation.
    fn versionless(&self) -> String {
        self.to_string()
    }

    /// Whether the unique id is the name with a suffix, so that a re-created object is another target.
    fn has_id_in_name(&self) -> bool {
        false
    }

    /// The target without that suffix, if it seems to have one.
    fn without_id(&self) -> Option<Target> {
        None
    }

    /// How consumers spell the object, if that spelling has no anchor word.
    fn bare_name(&self) -> Option<String> {
        None
    }

    /// The part of the name that has two spellings.
    fn scope(&self) -> Option<&str> {
        None
    }

    /// The same object with its scope spelled otherwise. `None` if no scope can have that spelling.
    fn in_scope(&self, _scope: &str) -> Option<Target> {
        None
    }

    /// The name of what it is in, if that can change in a move, and its own name. Each is a word of its spellings.
    fn name_parts(&self) -> (Option<String>, String);

    /// An object like this one with the name that an operator typed. `None` if there can be no such object.
    fn renamed(&self, _name: &str) -> Option<Target> {
        None
    }

    /// A container of this name that the object lies in, where its own name does not show its container.
    fn unseen_container(&self, _name: &str) -> Option<Target> {
        None
    }

    /// Where the object is once the container `from` has become `to`. `None` if it does not lie in `from`.
    fn moved_with(&self, _from: &Target, _to: &Target) -> Option<Target> {
        None
    }

    /// The command that gives this object its first value, from `VALUE_FILE`. `earlier` is the instance that had the value.
    fn refill(&self, _earlier: &Node, _exists: bool) -> Option<Command> {
        None
    }

    /// The command that prints something if this object has a value. `None` where the store refuses such a refill itself.
    fn probe_for_value(&self) -> Option<Command>;
}

impl Target {
    /// Its vault or mount; or itself, where it is in none.
    pub fn outermost(&self) -> Self {
        self.container().unwrap_or_else(|| self.clone())
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self == other || self.container().as_ref() == Some(other)
    }

    pub fn is_same_unique_id(&self, a: &str, b: &str) -> bool {
        a == b || self.store().same_id(a, b)
    }
}

impl Version {
    pub fn exact(&self) -> Option<&str> {
        match self {
            Self::Exact(id) => Some(id),
            _ => None,
        }
    }
}

impl Reference {
    pub fn new(target: Target, version: Version) -> Self {
        Self { target, version, unique_id: None, existed_at: None }
    }

    /// Whether its time or its version tells the object from a later one of the same name.
    pub fn is_dated(&self) -> bool {
        // Numbered versions begin again at 1, and random ones do not.
        self.existed_at.is_some() || self.version.exact().is_some_and(|id| id.parse::<u64>().is_err())
    }

    pub fn existed_at(&self) -> Option<Timestamp> {
        self.existed_at.as_deref().copied()
    }

    pub fn existing_at(self, time: Option<Timestamp>) -> Self {
        Self { existed_at: time.map(Arc::new), ..self }
    }

    pub fn with_unique_id(self, unique_id: Option<&str>) -> Self {
        Self { unique_id: unique_id.map(Arc::from), ..self }
    }

    /// `text`, which spells this reference, spelling `to` in the same way.
    pub fn respell(&self, text: &str, to: &Self) -> String {
        let mut text = text.to_owned();
        if let (Some(old), Some(new)) = (self.version.exact(), to.version.exact()) {
            text = replace_last(&text, old, new);
        }
        match (&self.unique_id, &to.unique_id) {
            (Some(old), Some(new)) if !self.target.is_same_unique_id(old, new) => replace_last(&text, old, new),
            _ => text,
        }
    }
}

/// Where versions count up from 1, a number past the newest belonged to an earlier object.
pub(super) fn unlisted_number(version: &str, newest: Option<&str>, below: Unlisted) -> Unlisted {
    let number = |text: &str| text.parse::<u64>().unwrap_or(0);
    if number(version) > newest.map_or(0, number) { Unlisted::Replaced } else { below }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Version::Exact(id) | Version::Label(id) => f.write_str(&self.target.with_version(id)),
            Version::Whole | Version::Latest => self.target.fmt(f),
        }
    }
}
