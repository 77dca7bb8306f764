//! What to ask the cloud: each object once, however many instances and states name it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::{Connections, ProviderPlaces, Question};
use crate::stores::{Inventory, Reference, Role, Store, Target};

#[derive(Default)]
pub struct Questions(BTreeMap<Target, Question>);

impl Questions {
    pub fn add_all(&mut self, inventory: &Inventory) {
        inventory.mentions.iter().for_each(|mention| self.add_held(&mention.reference, mention.role, inventory));
    }

    pub fn add_held(&mut self, reference: &Reference, role: Role, inventory: &Inventory) {
        self.add(reference, inventory);
        for target in reference.target.container().iter().chain([&reference.target]) {
            let question = self.about(target);
            question.held_by = Some(question.held_by.map_or(role, |other| other.min(role)));
        }
    }

    pub fn add_declared(&mut self, reference: &Reference, inventory: &Inventory) {
        self.add(reference, inventory);
        self.about(&reference.target).is_declared = true;
    }

    pub fn add(&mut self, reference: &Reference, inventory: &Inventory) {
        let container = reference.target.container();
        if let Some(version) = reference.version.exact() {
            include(&mut self.about(&reference.target).versions, version);
        }
        self.about(&reference.target);
        let holder = container.as_ref().unwrap_or(&reference.target);
        let question = self.about(holder);
        reference.unique_id.iter().for_each(|id| include(&mut question.unique_ids, id));
        if question.location.is_none() {
            question.location = inventory.location(holder).map(str::to_owned);
        }
    }

    fn about(&mut self, target: &Target) -> &mut Question {
        self.0.entry(target.clone()).or_insert_with(|| Question::about(target.clone()))
    }

    /// Takes in one state's questions. An object is asked about through the provider that is closest to it.
    pub fn merge(&mut self, own: Self, inventory: &Inventory, connections: &Connections) {
        let assumed: Vec<_> =
            Store::ALL.into_iter().filter(|store| store.is_cloud_assumed(&inventory.mentions)).collect();
        let is_mentioned = |store| inventory.objects().keys().any(|target| target.store() == store);
        let assumed: Vec<_> = assumed.into_iter().filter(|&store| is_mentioned(store)).collect();
        for (target, mut question) in own.0 {
            question.connection = connections.of_target(&target).clone();
            question.is_cloud_assumed = assumed.contains(&target.store());
            if question.held_by == Some(Role::Consumer) && target.is_absolute() {
                let others = connections.of_store(target.store()).filter(|other| **other != question.connection);
                question.other_connections = others.cloned().collect();
            }
            match self.0.entry(target) {
                Entry::Vacant(entry) => _ = entry.insert(question),
                Entry::Occupied(mut entry) => combine(entry.get_mut(), question),
            }
        }
    }

    /// A vault and its contents are asked about through one provider.
    pub fn finish(self) -> Vec<Question> {
        let in_container = |question: &Question| match question.target.container().and_then(|it| self.0.get(&it)) {
            Some(Question { connection, other_connections, is_cloud_assumed, .. }) => Question {
                connection: connection.clone(),
                other_connections: other_connections.clone(),
                is_cloud_assumed: *is_cloud_assumed,
                ..question.clone()
            },
            None => question.clone(),
        };
        self.0.values().map(in_container).collect()
    }
}

/// Where these questions go, as far as their names alone do not say.
pub fn places_of(questions: &[Question]) -> ProviderPlaces {
    let relative = questions.iter().filter(|question| !question.target.is_absolute());
    relative.map(|question| (question.connection.name.clone(), question.connection.place())).collect()
}

fn combine(kept: &mut Question, mut other: Question) {
    let distance = |question: &Question| (question.held_by.is_none(), question.held_by);
    if distance(&other) < distance(kept) {
        std::mem::swap(kept, &mut other);
    }
    other.versions.iter().for_each(|version| include(&mut kept.versions, version));
    other.unique_ids.iter().for_each(|id| include(&mut kept.unique_ids, id));
    kept.location = kept.location.take().or(other.location);
    kept.is_declared |= other.is_declared;
    kept.is_cloud_assumed &= other.is_cloud_assumed;
}

fn include(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|other| other == item) {
        list.push(item.to_owned());
    }
}
