//! What to ask the cloud: each object once, however many instances and states name it.

use std::collections::BTreeMap;

use super::Question;
use crate::stores::{Inventory, Reference, Target};

#[derive(Default)]
pub struct Questions(BTreeMap<Target, Question>);

impl Questions {
    pub fn add_all(&mut self, inventory: &Inventory) {
        inventory.mentions.iter().for_each(|mention| self.add(&mention.reference, inventory));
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
        let blank =
            || Question { target: target.clone(), unique_ids: Vec::new(), versions: Vec::new(), location: None };
        self.0.entry(target.clone()).or_insert_with(blank)
    }

    pub fn finish(self) -> Vec<Question> {
        self.0.into_values().collect()
    }
}

fn include(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|other| other == item) {
        list.push(item.to_owned());
    }
}
