//! Which answer counts for an object: the live one, a saved one or the operator's. The diagnosis and the judge both ask here.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{Evidence, Origin, Status};
use crate::state::State;
use crate::stores::{Inventory, ProviderName, Recovery, Reference, Target, Version};

pub struct Answers<'a> {
    evidence: &'a Evidence,
    pub set_aside: SetAside,
    live: HashMap<&'a Target, &'a Status>,
    stated: HashMap<Target, Status>,
    /// The objects that this state, or the operator, knows to have changed since the saved check.
    changed_since_saved: HashSet<Target>,
}

/// The answers that do not count, because something else knows better.
#[derive(Default)]
pub struct SetAside {
    /// The objects that a plan's refresh found, whatever else says that they are deleted.
    pub found_by_refresh: HashSet<Target>,
    /// For a provider whose server or account may not be the one that was asked: the doubt that stands in for each of its answers.
    pub wrong_servers: BTreeMap<ProviderName, Status>,
    /// The providers that miss objects in the plan's refresh too. Right or wrong, the apply goes to the server that was asked.
    pub missed_by_refresh: HashSet<ProviderName>,
}

#[derive(Clone, Copy)]
pub struct Fact<'a> {
    pub origin: Origin,
    pub status: &'a Status,
    /// Who says so, where the origin is a state or a log.
    pub source_label: &'a str,
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Silence {
    NotAsked,
    NoAnswer { why: String, next_step: String },
}

impl<'a> Answers<'a> {
    pub fn new(
        evidence: &'a Evidence,
        state: &State,
        inventory: &Inventory,
        now: Timestamp,
        set_aside: SetAside,
    ) -> Self {
        let mut stated = HashMap::default();
        for statement in &evidence.statements {
            let target = inventory.canonicalize(statement.reference().clone()).target;
            let status = statement.amend(stated.remove(&target));
            stated.insert(target, status);
        }
        let mut changed_since_saved = HashSet::default();
        if let Some(saved) = &evidence.saved {
            changed_since_saved.extend(saved.objects_changed_in(inventory, &evidence.statements));
            changed_since_saved.extend(saved.deletions_in_doubt(state, inventory, &evidence.writes, now));
        }
        let answers = evidence.live.iter().flat_map(|check| &check.answers);
        let live = answers.map(|answer| (&answer.target, &answer.status)).collect();
        Self { evidence, set_aside, live, stated, changed_since_saved }
    }

    /// What was said about `target`, the most trusted first, as far as it bears on `reference`, which names it or something in it.
    pub fn about<'k>(
        &'k self,
        target: &Target,
        reference: &Reference,
    ) -> impl Iterator<Item = Fact<'k>> + Clone + use<'k> {
        self.given(target, reference, self.doubt_about_server(target))
    }

    /// The one answer by which a plan's change to the object is judged. Only a fresh one, or the operator, can free a name.
    pub fn for_plan(&self, target: &Target) -> Result<&Status, Silence> {
        if let Some(connection) = self.evidence.unsure_place(target) {
            let (why, next_step) = connection.doubt();
            return Err(Silence::NoAnswer { why, next_step });
        }
        let mut doubt = self.doubt_about_server(target);
        if doubt.is_some() && self.set_aside.missed_by_refresh.contains(&target.provider_name()) {
            doubt = None;
        }
        let mut silence = Silence::NotAsked;
        for Fact { origin, status, .. } in self.given(target, &Reference::new(target.clone(), Version::Whole), doubt) {
            match status {
                Status::Gone { .. } if origin == Origin::Saved => {}
                Status::Unknown { why, next_step, moved_to: None } => {
                    if silence == Silence::NotAsked {
                        silence = Silence::NoAnswer { why: why.clone(), next_step: next_step.clone() };
                    }
                }
                _ => return Ok(status),
            }
        }
        Err(silence)
    }

    /// `doubt` takes the place of whatever the cloud said.
    fn given<'k>(
        &'k self,
        target: &Target,
        reference: &Reference,
        doubt: Option<&'k Status>,
    ) -> impl Iterator<Item = Fact<'k>> + Clone + use<'k> {
        let fact = |origin, status: Option<&'k Status>| status.map(|status| Fact { origin, status, source_label: "" });
        let saved = self.evidence.saved.as_ref().filter(|_| self.is_covered_by_saved(target, reference));
        let believed = |status| doubt.unwrap_or(status);
        let answers = [
            fact(Origin::Live, self.live.get(target).copied().map(believed)),
            fact(Origin::Saved, saved.and_then(|saved| saved.status(target)).map(believed)),
            fact(Origin::Operator, self.stated.get(target)),
        ];
        answers.into_iter().flatten()
    }

    pub fn doubt_about_server(&self, target: &Target) -> Option<&Status> {
        if self.set_aside.wrong_servers.is_empty() || target.is_absolute() {
            return None;
        }
        self.set_aside.wrong_servers.get(&target.provider_name())
    }

    pub fn is_covered_by_saved(&self, target: &Target, reference: &Reference) -> bool {
        self.evidence.saved.as_ref().is_some_and(|saved| saved.covers(reference))
            && !self.changed_since_saved.contains(target)
    }

    /// Whether the live check had nothing to say, as for a Vault path that is in no key-value engine.
    pub fn is_passed_over(&self, target: &Target) -> bool {
        self.evidence.live.as_ref().is_some_and(|check| check.passed_over.contains(target))
    }
}

impl Fact<'_> {
    pub fn is_settled(&self) -> bool {
        !matches!(self.status, Status::Unknown { .. })
    }

    pub fn is_deletion(&self) -> bool {
        self.status.is_deletion()
    }
}

impl Status {
    pub fn is_deletion(&self) -> bool {
        matches!(self, Self::Gone { .. } | Self::Recoverable { recovery: Recovery { disabled: false, .. }, .. })
    }
}
