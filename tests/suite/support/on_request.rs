//! The evidence of a scene that the judge gets only if it asks: values, the state's past, and what a search finds.

use std::sync::Arc;

use tfmend::evidence::{
    Evidence, Further, Health, Past, PastState, Present, Silence, Snapshot, Status, StoredValue, Unreadable,
    ValueAnswer, ValueHistory, Wanted,
};
use tfmend::stores::{Reference, Target};

use super::{Item, Scene, parsed, presence, spell, state_text};

#[derive(Clone, Default)]
pub struct OnRequest {
    values: Vec<(&'static str, String)>,
    access: ValueAccess,
    reads_to_adopt: bool,
    /// With their serials, newest first.
    pub past: Vec<(u64, Vec<Item>)>,
    unsaved: Option<(u64, Vec<Item>)>,
    found: Option<Result<Vec<&'static str>, Silence>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ValueAccess {
    #[default]
    Granted,
    Refused,
    Failing,
    TurnedOff,
}

impl Scene {
    /// The store has these versions, oldest first, each as `ID=VALUE` or `ID:health=`. One without an id has no versions.
    pub fn storing(mut self, object: &'static str, versions: &str) -> Self {
        let ids: Vec<_> = versions.split_whitespace().filter_map(|word| Some(word.split_once('=')?.0)).collect();
        self.on_request.values.push((object, versions.to_owned()));
        self.cloud(object, Status::Present(presence(&ids.join(" "))))
    }

    pub fn values(mut self, access: ValueAccess) -> Self {
        self.on_request.access = access;
        self
    }

    /// As `fix` does, and a scan does not.
    pub fn reading_values_to_adopt(mut self) -> Self {
        self.on_request.reads_to_adopt = true;
        self
    }

    /// The one earlier version that the backend has kept.
    pub fn backup(mut self, items: impl Into<Vec<Item>>) -> Self {
        self.on_request.past.push((6, items.into()));
        self
    }

    /// The state's first version, with which its past is whole.
    pub fn began_with(mut self, items: impl Into<Vec<Item>>) -> Self {
        self.on_request.past.push((1, items.into()));
        self
    }

    /// What `errored.tfstate` holds. The scene's own state has the serial 7.
    pub fn unsaved(mut self, serial: u64, items: impl Into<Vec<Item>>) -> Self {
        self.on_request.unsaved = Some((serial, items.into()));
        self
    }

    pub fn search_finds(mut self, vaults: Result<Vec<&'static str>, Silence>) -> Self {
        self.on_request.found = Some(vaults);
        self
    }
}

impl OnRequest {
    pub fn unsaved(&self) -> Option<Result<Snapshot, String>> {
        self.unsaved.as_ref().map(|(serial, items)| Ok(snapshot(*serial, items)))
    }

    pub fn values_to_adopt(
        &self,
        wanted: &[Reference],
        target_of: &dyn Fn(&str) -> Target,
    ) -> Vec<(Target, Arc<ValueAnswer>)> {
        let stored = self.values.iter().filter(|_| self.reads_to_adopt);
        let answers = stored.map(|(typed, versions)| (target_of(typed), Arc::new(self.answer(versions))));
        answers.filter(|(target, _)| wanted.iter().any(|it| it.target == *target)).collect()
    }

    /// `None` once nothing more can be given.
    pub fn further(
        &self,
        evidence: &Evidence,
        wanted: &Wanted,
        present: Present,
        target_of: &dyn Fn(&str) -> Target,
    ) -> Option<Further> {
        let mut further = evidence.further.clone();
        for (typed, versions) in self.values.iter().filter(|_| !wanted.values.is_empty()) {
            let target = target_of(typed);
            if wanted.values.iter().any(|it| it.target == target) {
                further.values.insert(target, Arc::new(self.answer(versions)));
            }
        }
        for (address, found) in wanted.searches.keys().zip(&self.found) {
            let vaults = found.clone().map(|vaults| vaults.into_iter().map(target_of).collect());
            further.found.insert(address.clone(), vaults);
        }
        if further.values.len() + further.found.len() > evidence.further.values.len() + evidence.further.found.len() {
            return Some(further);
        }
        let mut watches = further.past.as_ref().map(|past| past.watches.clone()).unwrap_or_default();
        if wanted.watches.keys().all(|address| watches.contains_key(address)) {
            return None;
        }
        watches.extend(wanted.watches.clone());
        let watched: Vec<_> = watches.values().collect();
        let states =
            self.past.iter().map(|(serial, items)| PastState::of(&snapshot(*serial, items), &watched, present));
        further.past = Some(Arc::new(Past { states: states.collect(), watches, kept: self.past.len(), gap: None }));
        Some(further)
    }

    fn answer(&self, versions: &str) -> ValueAnswer {
        let (why, next_step) = ("403".to_owned(), "ask for the right to read".to_owned());
        match self.access {
            ValueAccess::Refused => return ValueAnswer::Refused { why, next_step },
            ValueAccess::Failing => return ValueAnswer::Failed { why, next_step },
            ValueAccess::TurnedOff => return ValueAnswer::TurnedOff,
            ValueAccess::Granted => {}
        }
        let stored = |word: &str| {
            let (id, value) = word.split_once('=').unwrap();
            let version = presence(id).versions.pop();
            let content = match version.as_ref().map(|version| version.health) {
                Some(Health::Disabled) => Err(Unreadable::Disabled),
                Some(Health::Deleted) => Err(Unreadable::Deleted),
                Some(Health::Destroyed) => Err(Unreadable::Destroyed),
                _ => Ok(spell(value).into()),
            };
            StoredValue { version: version.map(|version| version.id), created: None, content }
        };
        let mut earlier: Vec<_> = versions.split_whitespace().rev().map(stored).collect();
        let live =
            earlier.iter().position(|it| it.content != Err(Unreadable::Destroyed)).map(|index| earlier.remove(index));
        ValueAnswer::Read(ValueHistory { live, earlier, ..ValueHistory::default() })
    }
}

fn snapshot(serial: u64, items: &[Item]) -> Snapshot {
    Snapshot::new(format!("backend:{serial}"), parsed(&state_text(serial, items)))
}
