//! A secret's values, as its store gave them. They are compared in memory, and are never shown, saved or hashed.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use zeroize::Zeroizing;

use super::{Connection, Presence};
use crate::state::Address;
use crate::stores::Target;
use crate::values::SecretText;

/// A secret whose values a ruling needs.
pub struct ValueQuestion {
    pub target: Target,
    /// The version that its instance stands for.
    pub own_version: Option<String>,
    /// What the check said of it.
    pub presence: Presence,
    pub connection: Arc<Connection>,
}

/// What a secret's instance held in an earlier version of the state.
#[derive(Clone, Debug)]
pub struct InstanceValue {
    pub address: Address,
    pub value: SecretText,
    /// The instance stands for a newer version now, and no refresh has read that yet.
    pub awaits_refresh: bool,
}

#[derive(Debug)]
pub enum ValueAnswer {
    Read(ValueHistory),
    /// By `--metadata-only`.
    TurnedOff,
    /// The role may not read values.
    Refused {
        why: String,
        next_step: String,
    },
    Failed {
        why: String,
        next_step: String,
    },
}

#[derive(Debug, Default)]
pub struct ValueHistory {
    /// What an application gets. `None` where no version is left.
    pub live: Option<StoredValue>,
    /// Newest first.
    pub earlier: Vec<StoredValue>,
    /// How many earlier versions were not read: there are too many, or the store keeps them no longer.
    pub skipped: usize,
    /// Where the role may not list or read all versions: why not, and what allows it.
    pub refusal: Option<(String, String)>,
}

/// Its `Debug` form shows no value.
pub struct StoredValue {
    /// `None` where the store keeps no versions.
    pub version: Option<String>,
    pub created: Option<Timestamp>,
    /// Bytes that are no text are in base64.
    pub content: Result<Zeroizing<String>, Unreadable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Disabled,
    Deleted,
    Destroyed,
    Refused,
}

impl ValueHistory {
    pub fn all(&self) -> impl Iterator<Item = &StoredValue> {
        self.live.iter().chain(&self.earlier)
    }

    pub fn value_of(&self, version: &str) -> Option<&str> {
        self.all().find(|stored| stored.version.as_deref() == Some(version))?.text()
    }

    /// Whether it has every value that the secret has had since it was created.
    pub fn is_whole(&self) -> bool {
        self.skipped == 0
            && self.refusal.is_none()
            && self.all().all(|stored| stored.version.is_some() && stored.content.is_ok())
    }

    /// When its first version was written, if all are known.
    pub fn beginning(&self) -> Option<Timestamp> {
        if !self.is_whole() {
            return None;
        }
        self.all().map(|stored| stored.created).min()?
    }
}

impl StoredValue {
    pub fn text(&self) -> Option<&str> {
        self.content.as_ref().ok().map(|text| text.as_str())
    }
}

impl fmt::Debug for StoredValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StoredValue({:?})", self.version)
    }
}
