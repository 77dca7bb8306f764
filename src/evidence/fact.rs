//! What is asked of a store, and what can be known about one object in it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::evidence::{Arc, Connection, ProviderPlaces};
use crate::stores::{Recovery, Role, ScopeAlias, Store, Target};
use crate::values::field_kinds::{is_plain_name, is_usual_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Live,
    Saved,

    Operator,
    Log,
    State,
    OtherState,
    Previous,
    Config,
    Plan,
}

/// One object to look up, with what the states hold about it. Each vault and mount is a question too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub target: Target,
    /// As in `Reference::unique_id`. A vault has those of its contents too.
    pub unique_ids: Vec<String>,
    /// The exact versions that are named.
    pub versions: Vec<String>,
    /// The regions in which to look if it is missing, with a space between them.
    pub location: Option<String>,
    /// The closest role in which an instance has it, or has something in it. `None` where it is only declared.
    pub held_by: Option<Role>,
    /// The configuration creates it, in whichever account its provider reaches.
    pub is_declared: bool,
    /// No state shows which of the store's clouds it is in.
    pub is_cloud_assumed: bool,
    /// Every version is wanted, with its date, also where that takes a further request.
    pub wants_all_versions: bool,
    pub connection: Arc<Connection>,
    /// To try if that one gives no answer, for an object that the state only uses.
    pub other_connections: Vec<Arc<Connection>>,
}

impl Question {
    pub fn about(target: Target) -> Self {
        Self {
            target,
            unique_ids: Vec::new(),
            versions: Vec::new(),
            location: None,
            held_by: None,
            is_declared: false,
            is_cloud_assumed: false,
            wants_all_versions: false,
            connection: Arc::default(),
            other_connections: Vec::new(),
        }
    }
}

/// What the stores said. An object that was not asked about has no answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Check {
    pub at: Timestamp,
    /// Who each store was asked as.
    pub identities: BTreeMap<Store, String>,
    pub places: ProviderPlaces,
    pub answers: Vec<Answer>,
    /// Asked about, with nothing to say: it is in a deleted vault, or in a Vault engine that holds no secrets.
    pub passed_over: BTreeSet<Target>,
}

impl Check {
    /// Whether an object that both have an answer for has since come, gone, or got another version.
    pub fn differs_from(&self, earlier: &Self, matters: impl Fn(&Target) -> bool) -> bool {
        let earlier: BTreeMap<_, _> = earlier.answers.iter().map(|answer| (&answer.target, &answer.status)).collect();
        let mut answers = self.answers.iter().filter(|answer| matters(&answer.target));
        answers.any(|answer| match (earlier.get(&answer.target), &answer.status) {
            (None | Some(Status::Unknown { .. }), _) | (_, Status::Unknown { .. }) => false,
            (Some(Status::Present(then)), Status::Present(now)) => {
                let [old, new] = [then, now].map(|it| it.versions.iter().map(|version| (&version.id, version.health)));
                (&then.latest, &then.unique_id, &then.revision) != (&now.latest, &now.unique_id, &now.revision)
                    || old.ne(new)
            }
            (Some(then), now) => std::mem::discriminant(*then) != std::mem::discriminant(now),
        })
    }

    /// Adds the answers to later questions. A vault that is asked about again keeps its first, better informed answer.
    pub fn extended(&self, later: Self) -> Self {
        let mut check = self.clone();
        let known: BTreeSet<_> = self.answers.iter().map(|answer| &answer.target).collect();
        check.answers.extend(later.answers.into_iter().filter(|answer| !known.contains(&answer.target)));
        check.passed_over.extend(later.passed_over);
        check.identities = later.identities.into_iter().chain(check.identities).collect();
        check.places = later.places.into_iter().chain(check.places).collect();
        check
    }

    /// Without the answers from a server or account that has turned out not to be the provider's.
    pub fn without_misplaced(&self, places: &ProviderPlaces) -> Option<Self> {
        let is_wrong =
            |name: &String| places.get(name).is_some_and(|place| self.places.get(name).is_some_and(|it| it != place));
        let is_kept = |target: &Target| target.is_absolute() || !is_wrong(&target.provider_name().to_string());
        let mut check = self.places.keys().any(is_wrong).then(|| self.clone())?;
        check.answers.retain(|answer| is_kept(&answer.target));
        check.passed_over.retain(is_kept);
        check.places.retain(|name, _| !is_wrong(name));
        Some(check)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub target: Target,
    pub status: Status,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Status {
    Present(Presence),
    /// The store itself says that it is soft-deleted, scheduled for deletion or disabled.
    Recoverable {
        until: Option<Timestamp>,
        recovery: Recovery,
    },
    /// An authenticated "not found" from the right account, and not among the deleted.
    Gone {
        proof: String,
        /// There is nothing that it could be created in, and its name does not show what that was.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        lacks_container: bool,
    },
    /// Everything else. `why` is short enough for a list's row; `next_step` says what would settle it.
    Unknown {
        why: String,
        #[serde(rename = "settle")]
        next_step: String,
        /// The path at which the container with the state's unique id is now.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        moved_to: Option<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presence {
    /// The unique id of whatever holds the name now. Most objects in a container have none of their own.
    #[serde(rename = "incarnation")]
    pub unique_id: Option<String>,
    pub created: Option<Timestamp>,
    /// Oldest first.
    pub versions: Vec<VersionInfo>,
    /// What a reference without a version gets, usable or not.
    pub latest: Option<String>,
    /// The version behind each label, where the store tells.
    pub labels: BTreeMap<String, String>,
    /// The newest usable versions, where several were created in the same second.
    pub tied: Vec<String>,
    /// The container exists, but is missing from the list in which the provider looks it up.
    #[serde(rename = "hidden", skip_serializing_if = "std::ops::Not::not")]
    pub is_unlisted: bool,
    /// The name in the capitals that it was created with, where the store ignores case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The store answered with another spelling of the scope than the one that it was asked by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope_alias: Option<Box<ScopeAlias>>,
    /// When the object ends as a whole, whichever version is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
    /// When its CA revoked it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revoked: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_settings: Option<Box<WriteSettings>>,
    /// In a store without versions: a number that moves with each change, also with one of a label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// Who last wrote each key, where the store tells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writers: Vec<KeyWriter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyWriter {
    /// A key's name can be a secret too, so only a usual one is saved. An empty one may be any key.
    #[serde(default, skip_serializing_if = "may_be_secret")]
    pub key: String,
    /// What the client calls itself.
    pub name: String,
    /// When this client last changed anything in the object.
    pub at: Option<Timestamp>,
    /// It wrote in a way that leaves the earlier writer on record too.
    #[serde(default)]
    pub is_indirect: bool,
}

/// What a command that adds a version must repeat, where the store would not keep it by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WriteSettings {
    /// Exactly as the store spells it.
    pub name: String,
    /// The key that encrypts the value.
    pub key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionInfo {
    pub id: String,
    pub health: Health,
    pub created: Option<Timestamp>,
    /// When a disabled or deleted version will be destroyed.
    pub until: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
    /// Its activation date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_before: Option<Timestamp>,
    /// It is a certificate's secret or key, and can be changed only through that certificate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_of_certificate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Health {
    Usable,
    /// Readable, but known not to be current: on AWS, any without `AWSCURRENT`.
    Superseded,
    /// Not valid yet, or in the middle of a rotation.
    Pending,
    Expired,
    Disabled,
    /// Soft-deleted, or scheduled for destruction.
    Deleted,
    Destroyed,
}

impl Presence {
    /// Whether any version has followed the first. Where a store lists only the newest, its number tells.
    pub fn has_later_version(&self) -> bool {
        let number = self.latest.as_deref().and_then(|id| id.parse::<u64>().ok());
        self.versions.len() > 1 || number.is_some_and(|number| number > 1)
    }

    /// The newest version whose value can still be read or restored.
    pub fn survivor(&self) -> Option<&VersionInfo> {
        let is_left = |version: &&VersionInfo| version.health != Health::Destroyed;
        let latest = self.versions.iter().find(|version| Some(&version.id) == self.latest.as_ref());
        latest.filter(is_left).or_else(|| self.versions.iter().rfind(is_left))
    }

    /// The newest usable version.
    pub fn current(&self) -> Option<&VersionInfo> {
        self.versions.iter().rfind(|version| version.health == Health::Usable)
    }
}

fn may_be_secret(key: &str) -> bool {
    !(is_plain_name(key) && is_usual_name(key))
}

impl KeyWriter {
    /// Any client can choose any name, and only a plain one is shown.
    pub fn is_plain_name(name: &str) -> bool {
        name.len() <= 64 && crate::stores::is_made_of(name, "-_.")
    }
}

impl VersionInfo {
    pub fn new(id: impl Into<String>, health: Health) -> Self {
        Self {
            id: id.into(),
            health,
            created: None,
            until: None,
            expires: None,
            not_before: None,
            is_of_certificate: false,
        }
    }
}

impl Status {
    pub fn gone(proof: impl Into<String>) -> Self {
        Self::Gone { proof: proof.into(), lacks_container: false }
    }

    pub fn unknown(why: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::Unknown { why: why.into(), next_step: next_step.into(), moved_to: None }
    }

    /// The id of whatever holds the name now.
    pub fn unique_id(&self) -> Option<&str> {
        if let Self::Present(presence) = self { presence.unique_id.as_deref() } else { None }
    }

    pub fn scope_alias(&self) -> Option<&ScopeAlias> {
        if let Self::Present(presence) = self { presence.scope_alias.as_deref() } else { None }
    }

    /// Adds to a doubt how the store was asked. `how` completes "asked …".
    pub fn name_asker(&mut self, how: Option<&str>) {
        if let (Self::Unknown { next_step, .. }, Some(how)) = (self, how) {
            *next_step = format!("{next_step} (asked {how})");
        }
    }

    /// Whether every id in it is one that the store could have given. They end up in states and commands.
    pub fn fits(&self, target: &Target) -> bool {
        let unique_id = |id: &Option<String>| id.as_ref().is_none_or(|id| target.accepts_unique_id(id));
        match self {
            Self::Present(presence) => {
                let named = presence.latest.iter().chain(&presence.tied).chain(presence.labels.values());
                unique_id(&presence.unique_id)
                    && presence.writers.iter().all(|writer| KeyWriter::is_plain_name(&writer.name))
                    && presence
                        .versions
                        .iter()
                        .map(|version| &version.id)
                        .chain(named)
                        .all(|id| target.accepts_version(id))
            }
            Self::Recoverable { recovery, .. } => {
                unique_id(&recovery.unique_id) && recovery.version.as_ref().is_none_or(|id| target.accepts_version(id))
            }
            Self::Gone { .. } | Self::Unknown { .. } => true,
        }
    }
}

impl Origin {
    pub fn is_cloud(self) -> bool {
        matches!(self, Self::Live | Self::Saved)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Saved => "saved",
            Self::Operator => "operator",
            Self::Log => "log",
            Self::State => "state",
            Self::OtherState => "other-state",
            Self::Previous => "previous",
            Self::Config => "config",
            Self::Plan => "plan",
        }
    }
}
