//! Holds a reference's version against the versions of an object that exists.

use crate::diagnosis::fault::{Exemption, Fault, ReferenceStatus, Stale, Successor, Unverified};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::stores::rules_of;
use crate::evidence::Fact;
use crate::evidence::{Health, Origin, Presence, Status, VersionInfo};
use crate::stores::{Class, Recovery, Reference, Target, Unlisted, Usage, Version};

/// A reference and the version that it leads to, among the object's versions.
struct Comparison<'a> {
    reference: &'a Reference,
    usage: Usage,
    fact: Fact<'a>,
    presence: &'a Presence,
    named: &'a str,
    /// The reference names no exact version, so it moves when the store does.
    floats: bool,
    current: Option<&'a VersionInfo>,
}

pub fn status(
    knowledge: &Knowledge,
    reference: &Reference,
    usage: Usage,
    fact: Fact,
    presence: &Presence,
) -> ReferenceStatus {
    let (named, floats) = match (&reference.version, usage) {
        (Version::Whole, _) => (None, true),
        // A service that reports its key's version is using that one, whatever is newest.
        (Version::Exact(id), Usage::Ignored) if reference.target.class() == Class::Key => (Some(&**id), false),
        (Version::Latest, _) | (_, Usage::Ignored) => (presence.latest.as_deref(), true),
        (Version::Label(label), _) => (presence.labels.get(&**label).map(String::as_str), true),
        (Version::Exact(id), _) => (Some(&**id), false),
    };
    let current = chosen_current(knowledge, reference, presence);
    match named {
        Some(named) => Comparison { reference, usage, fact, presence, named, floats, current }.status(),
        None if fact.origin.is_cloud() => without_version(reference, fact, presence),
        None => ReferenceStatus::Unchecked,
    }
}

impl<'a> Comparison<'a> {
    fn status(&self) -> ReferenceStatus {
        let Some(listed) = self.listed() else { return self.unlisted() };
        match listed.health {
            Health::Usable if self.current.is_none() && !self.presence.tied.is_empty() && !self.floats => {
                self.among_tied()
            }
            Health::Expired if self.usage == Usage::Pinned => self.expired(listed),
            // Only the cloud lists all versions. A list from a state or a log is incomplete, and cannot show that this
            // one is behind.
            Health::Usable | Health::Expired | Health::Pending if self.is_behind() && self.fact.origin.is_cloud() => {
                self.outdated()
            }
            Health::Superseded if !self.floats => self.outdated(),
            Health::Usable | Health::Pending | Health::Superseded => self.in_use(),
            Health::Expired => self.expired(listed),
            // An old password that was disabled after a rotation should stay disabled.
            Health::Disabled | Health::Deleted if self.follows() && self.is_behind() => self.outdated(),
            Health::Disabled | Health::Deleted => self.stale(recoverable(listed), Successor::None),
            Health::Destroyed => self.lost(false),
        }
    }

    fn unlisted(&self) -> ReferenceStatus {
        if self.floats {
            return ReferenceStatus::Healthy;
        }
        if !self.fact.origin.is_cloud() {
            let is_proof = self.newer().is_some() && self.fact.origin != Origin::Log;
            return if is_proof { self.outdated() } else { ReferenceStatus::Unchecked };
        }
        match self.reference.target.unlisted(self.named, self.presence.versions.last().map(|version| &*version.id)) {
            Unlisted::Older => self.outdated(),
            Unlisted::Gone => self.lost(true),
            Unlisted::Replaced => {
                let successor = Successor::or_unknown(self.current.filter(|_| self.follows()).map(|it| self.at(it)));
                let fault = self
                    .fact
                    .proves(&self.reference.target, Fault::RecreatedWithout { version: self.named.to_owned() });
                let stale = Stale::new(fault, successor);
                if self.follows() { with_unusable_successor(stale, self.fact, self.presence) } else { stale }.into()
            }
        }
    }

    fn expired(&self, version: &VersionInfo) -> ReferenceStatus {
        self.stale(Fault::Expired { version: version.id.clone(), at: version.expires }, Successor::None)
    }

    fn among_tied(&self) -> ReferenceStatus {
        match self.follows() && self.presence.tied.iter().any(|id| id == self.named) {
            true => self.stale(Fault::Unverified(Unverified::TiedVersions), Successor::Unknown),
            false => self.outdated(),
        }
    }

    fn in_use(&self) -> ReferenceStatus {
        match self.usage == Usage::Ignored && self.reference.version.exact().is_some_and(|id| id != self.named) {
            true => ReferenceStatus::Exempt(Exemption::VersionIgnored),
            false => ReferenceStatus::Healthy,
        }
    }

    fn outdated(&self) -> ReferenceStatus {
        if !self.follows() {
            return ReferenceStatus::Exempt(Exemption::DataDependsOnVersion);
        }
        let is_held_disabled = self.listed().is_some_and(|version| version.health == Health::Disabled);
        let fault =
            Fault::NewerVersion { held: self.named.to_owned(), is_held_disabled, current: self.newer().cloned() };
        self.stale(fault, Successor::or_unknown(self.newer().map(|version| self.at(version))))
    }

    fn lost(&self, is_pruned: bool) -> ReferenceStatus {
        let current = self.newer().filter(|_| self.follows());
        let lost = Fault::VersionLost {
            version: self.named.to_owned(),
            is_pruned,
            current: current.map(|it| it.id.clone()),
            survivor: None,
        };
        let mut later = self.presence.versions.iter().rev().take_while(|version| version.id != self.named);
        let restorable = later.find(|version| matches!(version.health, Health::Deleted | Health::Disabled));
        // A forget would write the configured value over a later version that can still be restored.
        match restorable.filter(|_| self.follows() && current.is_none()) {
            Some(later) => {
                let [lead, lost] =
                    [recoverable(later), lost].map(|fault| self.fact.proves(&self.reference.target, fault));
                Stale { other_faults: vec![lost], ..Stale::new(lead, Successor::None) }.into()
            }
            None => self.stale(lost, current.map_or(Successor::None, |version| Successor::Known(self.at(version)))),
        }
    }

    fn stale(&self, fault: Fault, successor: Successor) -> ReferenceStatus {
        Stale::new(self.fact.proves(&self.reference.target, fault), successor).into()
    }

    fn follows(&self) -> bool {
        matches!(self.usage, Usage::Follows { .. })
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.presence.versions.iter().position(|version| version.id == id)
    }

    fn listed(&self) -> Option<&'a VersionInfo> {
        self.position(self.named).map(|index| &self.presence.versions[index])
    }

    /// The current version, if the reference is behind it.
    fn newer(&self) -> Option<&'a VersionInfo> {
        let is_ahead =
            |current: &VersionInfo| match (self.listed(), self.named.parse::<u64>(), current.id.parse::<u64>()) {
                (_, Ok(named), Ok(current)) => named >= current,
                (Some(listed), ..) if self.presence.tied.contains(&listed.id) => listed.id == current.id,
                (Some(listed), ..) if listed.health != Health::Superseded => {
                    self.position(self.named) >= self.position(&current.id)
                }
                _ => false,
            };
        self.current.filter(|current| !self.floats && !is_ahead(current))
    }

    fn is_behind(&self) -> bool {
        let is_behind_tie = |tied: &String| self.position(self.named) < self.position(tied);
        self.newer().is_some() || (!self.floats && self.presence.tied.first().is_some_and(is_behind_tie))
    }

    fn at(&self, version: &VersionInfo) -> Reference {
        at(self.reference, self.presence, version)
    }
}

fn recoverable(version: &VersionInfo) -> Fault {
    let recovery = Recovery {
        disabled: version.health == Health::Disabled,
        version: Some(version.id.clone()),
        certificate: version.is_of_certificate,
        ..Recovery::default()
    };
    Fault::Recoverable { recovery, until: version.until, is_version: true, is_namesake: false }
}

/// Where a re-created object has only a version that is disabled or deleted, that version must come back first.
pub fn with_unusable_successor(stale: Stale, fact: Fact, presence: &Presence) -> Stale {
    let has_usable = presence.versions.iter().any(|version| is_served(&stale.cause, version));
    let restorable =
        presence.versions.iter().rfind(|version| matches!(version.health, Health::Disabled | Health::Deleted));
    match restorable.filter(|_| !has_usable) {
        Some(version) => {
            let lead = fact.proves(&stale.cause, recoverable(version));
            Stale { other_faults: vec![stale.lead], ..Stale::new(lead, Successor::None) }
        }
        None => stale,
    }
}

/// The object exists, and the reference leads to none of its versions.
fn without_version(reference: &Reference, fact: Fact, presence: &Presence) -> ReferenceStatus {
    let target = &reference.target;
    let lists_labels = rules_of(target.store()).versioning(target).lists_labels;
    let is_id_unconfirmed =
        target.class() == Class::Container && presence.unique_id.is_none() && reference.unique_id.is_some();
    match &reference.version {
        Version::Label(label) if lists_labels => Stale::new(
            fact.proves(target, Fault::Unverified(Unverified::NoSuchLabel(label.to_string()))),
            Successor::None,
        )
        .into(),
        Version::Label(_) => ReferenceStatus::Unchecked,
        Version::Latest if lists_labels => ReferenceStatus::Exempt(Exemption::NoVersionYet),
        _ if is_id_unconfirmed => ReferenceStatus::Unchecked,
        _ => ReferenceStatus::Healthy,
    }
}

fn is_served(target: &Target, version: &VersionInfo) -> bool {
    version.health == Health::Usable
        || (version.health == Health::Pending && rules_of(target.store()).versioning(target).serves_pending)
}

fn newest_served<'p>(target: &Target, presence: &'p Presence) -> Option<&'p VersionInfo> {
    presence.versions.iter().rfind(|version| is_served(target, version))
}

/// Among versions that tie, only the operator can say which is current.
fn chosen_current<'p>(knowledge: &Knowledge, reference: &Reference, presence: &'p Presence) -> Option<&'p VersionInfo> {
    if presence.tied.is_empty() {
        return newest_served(&reference.target, presence);
    }
    let stated = knowledge.facts(&reference.target, reference).find_map(|fact| match fact.status {
        Status::Present(stated) if fact.origin == Origin::Operator => stated.current(),
        _ => None,
    })?;
    presence.versions.iter().find(|version| version.id == stated.id && presence.tied.contains(&version.id))
}

/// `reference` at the current version.
pub fn current(reference: &Reference, presence: &Presence) -> Option<Reference> {
    newest_served(&reference.target, presence)
        .filter(|_| presence.tied.is_empty())
        .map(|version| at(reference, presence, version))
}

/// What `reference` becomes in the object that now holds its name.
pub fn successor(reference: &Reference, presence: &Presence) -> Option<Reference> {
    let moved = match reference.version.exact() {
        Some(_) => current(reference, presence)?,
        None => reference.clone().existing_at(presence.created),
    };
    Some(moved.with_unique_id(presence.unique_id.as_deref().or(reference.unique_id.as_deref())))
}

fn at(reference: &Reference, presence: &Presence, version: &VersionInfo) -> Reference {
    Reference {
        version: Version::Exact(version.id.as_str().into()),
        ..reference.clone().existing_at(version.created.or(presence.created))
    }
}
