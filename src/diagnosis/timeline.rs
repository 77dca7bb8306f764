//! One secret's versions in time, with who holds each and how to restore it. It is made from metadata alone.

use super::case::Case;
use super::fault::{Fault, ReferenceStatus, Stale, Unverified};
use super::restoration::Restoration;
use super::stores::rules_of;
use crate::evidence::{Answers, Health, Presence, SetAside, Status, VersionInfo};
use crate::stores::{Class, Command, Mention, Reference, Role, Target, Usage, Version};

#[derive(Clone, Debug)]
pub struct Timeline {
    pub target: Target,
    /// Oldest first.
    pub versions: Vec<TimelineVersion>,
    /// They name no version, and get whichever is current.
    pub followers: Vec<TimelineHolder>,
    /// They name a version that the store does not list, or one of an earlier secret with this name.
    pub strays: Vec<TimelineHolder>,
    /// It prints the dates that tfmend cannot get without reading values.
    pub listing: Option<Command>,
    /// Why versions or dates may be missing.
    pub gap: Option<String>,
    presence: Presence,
}

#[derive(Clone, Debug)]
pub struct TimelineVersion {
    pub version: VersionInfo,
    /// A reference without a version gets this one, usable or not.
    pub is_current: bool,
    pub labels: Vec<String>,
    pub holders: Vec<TimelineHolder>,
    /// `None` for the current version, and where the value is lost or no command can bring it back.
    pub restoration: Option<Restoration>,
}

/// Indexes into the states of the run, and into that state's mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimelineHolder {
    pub state: usize,
    pub mention: usize,
}

impl Timeline {
    /// What the cloud has said about a secret, unless that is nothing or came from the wrong server.
    pub fn presence(case: Case, statuses: &[ReferenceStatus], target: &Target) -> Option<Presence> {
        let is_doubted = |index: &usize| {
            let fault = statuses[*index].stale().map(|stale| &stale.lead.fault);
            matches!(fault, Some(Fault::Unverified(Unverified::Unanswered { .. })))
        };
        if !Self::is_possible(target) || case.inventory.objects().get(target)?.iter().any(is_doubted) {
            return None;
        }
        let answers = Answers::new(case.evidence, case.state, case.inventory, case.now, SetAside::default());
        let whole = Reference::new(target.clone(), Version::Whole);
        match answers.about(target, &whole).find(|fact| fact.origin.is_cloud())?.status {
            Status::Present(presence) => Some(presence.clone()),
            _ => None,
        }
    }

    pub fn is_possible(target: &Target) -> bool {
        matches!(target.class(), Class::Secret | Class::Certificate)
    }

    /// It has no holders yet.
    pub fn new(case: Case, target: &Target, presence: Presence) -> Self {
        let (store, connection) = (rules_of(target.store()), case.evidence.connections.of_target(target));
        let undated = store.undated_versions(target, &presence).filter(|undated| !undated.ids.is_empty());
        let older = undated.iter().flat_map(|undated| &undated.ids).map(|id| VersionInfo::new(id, Health::Usable));
        let mut all: Vec<_> = older.chain(presence.versions.iter().cloned()).collect();
        // A label can move back to an older version, so a store's own order need not be that of time.
        if all.iter().all(|version| version.created.is_some() && version.id.parse::<u64>().is_err()) {
            all.sort_by_key(|version| version.created);
        }
        let row = |version: VersionInfo| {
            let is_current = presence.latest.as_ref() == Some(&version.id);
            let labels = presence.labels.iter().filter(|(_, id)| **id == version.id).map(|(label, _)| label.clone());
            let can_return = !is_current && version.health != Health::Destroyed;
            TimelineVersion {
                is_current,
                labels: labels.collect(),
                holders: Vec::new(),
                restoration: can_return.then(|| restoration(case, target, &presence, &version)).flatten(),
                version,
            }
        };
        let directed = |listing: Command| store.directed(connection, listing.clone()).map_or(listing, |(it, _)| it);
        Self {
            target: target.clone(),
            versions: all.into_iter().map(row).collect(),
            followers: Vec::new(),
            strays: Vec::new(),
            listing: undated.map(|undated| directed(undated.listing)),
            gap: None,
            presence,
        }
    }

    pub fn add_holders(&mut self, state: usize, case: Case, statuses: &[ReferenceStatus]) {
        for &index in case.inventory.objects().get(&self.target).into_iter().flatten() {
            let (mention, holder) = (&case.inventory.mentions[index], TimelineHolder { state, mention: index });
            // A reference inside a secret's value is part of that value, so its version is not shown.
            if mention.hidden {
                continue;
            }
            let id = match &mention.reference.version {
                Version::Whole if is_of_object_alone(mention) => continue,
                Version::Exact(id) if mention.usage != Usage::Ignored => Some(&**id),
                Version::Label(label) => self.presence.labels.get(&**label).map(String::as_str),
                _ => {
                    self.followers.push(holder);
                    continue;
                }
            };
            // A re-created secret counts from 1 again, and its version 2 is not the one that was held.
            let is_of_namesake = id.is_some_and(|id| id.parse::<u64>().is_ok())
                && statuses[index].stale().is_some_and(|stale| is_namesake(stale, &self.target));
            match self.versions.iter_mut().find(|row| Some(&*row.version.id) == id && !is_of_namesake) {
                Some(row) => row.holders.push(holder),
                None => self.strays.push(holder),
            }
        }
    }

    /// The version with this id, or else the one that was current before the present one, as far as the order shows.
    pub fn to_restore(&self, id: Option<&str>) -> Option<&TimelineVersion> {
        match id {
            Some(id) => self.versions.iter().find(|row| row.version.id == id),
            None => {
                self.versions.iter().rfind(|row| row.restoration.is_some() && row.version.health != Health::Pending)
            }
        }
    }
}

/// Whether the instance manages only the secret's name or policy, and so holds no version.
fn is_of_object_alone(mention: &Mention) -> bool {
    mention.role != Role::Consumer && mention.resource_type().is_some_and(|it| it.applying.value.is_none())
}

fn is_namesake(stale: &Stale, target: &Target) -> bool {
    stale.is_recreated() && !stale.has_same_value && target.is_within(&stale.cause)
}

fn restoration(case: Case, target: &Target, presence: &Presence, version: &VersionInfo) -> Option<Restoration> {
    let (store, connection) = (rules_of(target.store()), case.evidence.connections.of_target(target));
    let Restoration { mut steps, mut cautions } = store.restoration(target, presence, version)?;
    for command in steps.iter_mut().flat_map(|step| step.commands_mut()) {
        let (directed, caution) = store
            .directed(connection, command.clone())
            .unwrap_or_else(|why| (command.clone(), Some(crate::words::sentence(&why))));
        *command = directed;
        cautions.extend(caution.filter(|caution| !cautions.contains(caution)));
    }
    if matches!(version.health, Health::Disabled | Health::Deleted) {
        cautions.push("Someone switched this version off, and the first command switches it on again.".to_owned());
    }
    Some(Restoration { steps, cautions })
}
