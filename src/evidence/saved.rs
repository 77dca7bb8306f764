//! A live check as a file, so that someone with access can ask the cloud for someone without.

use std::collections::{BTreeMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Check, Question, Statement, Status};
use crate::document;
use crate::evidence::ProviderPlaces;
use crate::problem::Result;
use crate::state::State;
use crate::stores::{Condition, Inventory, Mention, Reference, Role, Store, Target, Version};

const FORMAT_VERSION: u64 = 1;
/// After this long, someone may well have made a deleted object again.
const DELETIONS_COUNT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    format_version: u64,
    pub checked_at: Timestamp,
    pub identities: BTreeMap<Store, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) places: ProviderPlaces,
    /// The serial of each state at the time, by its lineage.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    serials: BTreeMap<String, u64>,
    objects: BTreeMap<String, SavedAnswer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedAnswer {
    /// The versions and ids that the state named when the cloud was asked.
    held: Vec<String>,
    /// The same for each object in it that got no answer of its own, as none in a deleted vault does.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    contents: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    status: Status,
}

impl Saved {
    pub fn of(check: &Check, questions: &[Question], states: &[&State]) -> Self {
        let entry = |answer: &super::Answer| {
            let status = answer.status.clone();
            (answer.target.to_string(), SavedAnswer { held: Vec::new(), contents: BTreeMap::new(), status })
        };
        let mut objects: BTreeMap<_, _> = check.answers.iter().map(entry).collect();
        for Question { target, versions, unique_ids, .. } in questions {
            let (name, held) = (target.to_string(), [&versions[..], unique_ids].concat());
            if let Some(own) = objects.get_mut(&name) {
                own.held = held;
            } else if let Some(vault) = target.container().and_then(|vault| objects.get_mut(&vault.to_string())) {
                vault.contents.insert(name, held);
            }
        }
        let serials = states.iter().map(|state| (state.lineage.clone(), state.serial)).collect();
        Self {
            format_version: FORMAT_VERSION,
            checked_at: check.at,
            identities: check.identities.clone(),
            places: check.places.clone(),
            serials,
            objects,
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        document::parse(
            bytes,
            "saved evidence",
            FORMAT_VERSION,
            "save it again with `tfmend scan --save-evidence FILE`",
        )
    }

    pub fn status(&self, target: &Target) -> Option<&Status> {
        self.objects.get(&target.to_string()).map(|entry| &entry.status).filter(|status| status.fits(target))
    }

    pub(super) fn statuses(&self) -> impl Iterator<Item = &Status> {
        self.objects.values().map(|entry| &entry.status)
    }

    /// The objects that a state or the operator has seen later than this check did, with the deleted vaults that
    /// they are in.
    pub fn objects_changed_in(&self, inventory: &Inventory, statements: &[Statement]) -> Vec<Target> {
        let is_later = |mention: &&Mention| {
            let reference = &mention.reference;
            let presence = match self.status(&reference.target) {
                Some(Status::Present(presence)) => Some(presence),
                _ => None,
            };
            !self.covers(reference)
                || presence.is_some_and(|presence| match mention.condition() {
                    Condition::Superseded(Some(seen)) => {
                        !self.covers(&Reference { version: Version::Exact(seen.clone()), ..reference.clone() })
                    }
                    Condition::Superseded(None) => {
                        presence.current().is_some_and(|current| Some(&*current.id) == reference.version.exact())
                    }
                    _ => false,
                })
        };
        let is_deleted =
            |vault: &Target| matches!(self.status(vault), Some(Status::Gone { .. } | Status::Recoverable { .. }));
        let later = inventory.mentions.iter().filter(|mention| mention.resource_type().is_some()).filter(is_later);
        let stated = statements.iter().filter(|it| matches!(it, Statement::Current(now) if !self.covers(now)));
        let stated = stated
            .map(|statement| &statement.reference().target)
            .flat_map(|target| inventory.objects().keys().filter(|other| other.is_within(target)).chain([target]));
        let targets = later.map(|mention| &mention.reference.target).chain(stated);
        targets.flat_map(|target| [Some(target.clone()), target.container().filter(is_deleted)]).flatten().collect()
    }

    /// The objects that were deleted then, and that an apply may have made again under the very same id.
    /// `writes` has the time of each of tfmend's own writes, with the serial before it.
    pub fn deletions_in_doubt(
        &self,
        state: &State,
        inventory: &Inventory,
        writes: &[(Timestamp, u64)],
        now: Timestamp,
    ) -> Vec<Target> {
        let since = writes.iter().filter(|(at, _)| *at >= self.checked_at).map(|(_, serial)| serial);
        let has_changed = self.serials.get(&state.lineage).or(since.min()).is_some_and(|&then| state.serial > then);
        if !has_changed && now.duration_since(self.checked_at) < DELETIONS_COUNT_FOR {
            return Vec::new();
        }
        let produced = inventory.mentions.iter().filter(|it| it.role == Role::Producer).map(|it| &it.reference);
        let dated = produced.clone().filter(|it| it.is_dated()).flat_map(|it| {
            // An apply can make a vault again and fail before it reaches the vault's contents.
            [Some(it.target.clone()), it.target.container().filter(|_| !has_changed)]
        });
        let dated: HashSet<_> = dated.flatten().collect();
        let is_deleted =
            |it: &Target| matches!(self.status(it), Some(Status::Gone { .. } | Status::Recoverable { .. }));
        let undated = produced.map(|it| &it.target).filter(|target| !dated.contains(target));
        undated.flat_map(|target| [Some(target.clone()), target.container()]).flatten().filter(is_deleted).collect()
    }

    /// Whether the check knew of this version and id. If not, the reference may be newer than the
    /// check, and calling it stale could repoint it backwards.
    pub fn covers(&self, reference: &Reference) -> bool {
        let target = &reference.target;
        let name = target.to_string();
        let entries = [self.objects.get(&name), target.container().and_then(|it| self.objects.get(&it.to_string()))];
        let knows = |id: &str| {
            entries.iter().flatten().any(|entry| {
                let listed = match &entry.status {
                    Status::Present(presence) => presence
                        .versions
                        .iter()
                        .map(|version| &version.id)
                        .chain(&presence.unique_id)
                        .any(|known| target.is_same_unique_id(known, id)),
                    _ => false,
                };
                let mut held = entry.held.iter().chain(entry.contents.get(&name).into_iter().flatten());
                listed || held.any(|held| target.is_same_unique_id(held, id))
            })
        };
        reference.existed_at().is_none_or(|time| time <= self.checked_at)
            && reference.version.exact().into_iter().chain(reference.unique_id.as_deref()).all(knows)
    }
}
