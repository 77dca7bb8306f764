//! The change that gives a generator another result. It says where the value comes from, and never stores it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::SnapshotId;
use crate::diagnosis::{Adoption, Case};
use crate::problem::{Problem, Result};
use crate::state::{Address, Node, State, StateEdit};
use crate::stores::Holder;
use crate::values::fields::{FieldMap, Marks};
use crate::values::{Generator, SecretText, ValueFinder, holds, substituted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultChange {
    pub address: Address,
    pub from: ResultOrigin,
    /// The secrets' own instances, which get the new result in the place of the old one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<Address>,
    /// So do these outputs. Otherwise other stacks would read the old value until the next apply here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
    #[serde(skip)]
    pub result: NewResult,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ResultOrigin {
    /// A reference, with the version where the store has versions.
    Secret(String),
    Snapshot(SnapshotId),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum NewResult {
    #[default]
    Unread,
    Live(SecretText),
    /// In an undo, the hash comes back as it was too.
    Earlier(Generator),
}

impl ResultChange {
    /// `secrets` are the instances whose own repair goes with it.
    pub(super) fn of(case: Case, adoption: &Adoption, secrets: &[usize]) -> Self {
        let state = case.state;
        let secrets = secrets.iter().chain(&adoption.settled_secrets);
        let generator = Generator::at(state, adoption.generator);
        Self {
            address: state.address(adoption.generator),
            from: ResultOrigin::Secret(adoption.from.to_string()),
            secrets: secrets.map(|&instance| state.address(instance)).collect(),
            outputs: generator.map(|generator| outputs_made_from(case, &generator)).unwrap_or_default(),
            result: adoption.result.clone().map_or(NewResult::Unread, NewResult::Live),
        }
    }

    /// Whether a change from a file goes into nothing but the generator's own secrets and outputs.
    pub fn stays_within(&self, case: Case, adoption: &Adoption) -> bool {
        let is_fed = |address: &Address| {
            let own = case.state.find(address).and_then(|instance| case.inventory.produced_by(instance));
            own.is_some_and(|own| adoption.secrets.iter().any(|secret| secret.target == own.reference.target))
        };
        let outputs = Self::of(case, adoption, &[]).outputs;
        self.secrets.iter().all(is_fed) && self.outputs.iter().all(|name| outputs.contains(name))
    }

    pub(super) fn inverse(&self, before: &State, snapshot: &SnapshotId) -> Self {
        let earlier = before.find(&self.address).and_then(|instance| Generator::at(before, instance));
        let finder = ValueFinder::of(earlier.iter().flat_map(|it| &it.results).map(|(_, text)| text.reveal()));
        // After a saved refresh a secret had the live value already, and it keeps that.
        let had_result = |address: &&Address| {
            before.find(address).is_some_and(|it| finder.is_any_in_json(before.raw_attributes(it)))
        };
        Self {
            from: ResultOrigin::Snapshot(snapshot.clone()),
            secrets: self.secrets.iter().filter(had_result).cloned().collect(),
            result: earlier.map_or(NewResult::Unread, NewResult::Earlier),
            ..self.clone()
        }
    }

    pub(super) fn is_in_place(&self, state: &State) -> bool {
        let held = state.find(&self.address).and_then(|instance| Generator::at(state, instance));
        held.is_some_and(|held| match &self.result {
            NewResult::Unread => false,
            NewResult::Live(result) => held.result() == result,
            NewResult::Earlier(earlier) => held.result() == earlier.result(),
        })
    }

    /// The generator as it is, and its attributes afterwards.
    fn results(&self, state: &State) -> Result<(Generator, Vec<(&'static str, SecretText)>)> {
        let refusal =
            |why: &str, next: &str| Problem::new(format!("{} cannot adopt a value: {why}", self.address), next);
        let Some(generator) = state.find(&self.address).and_then(|instance| Generator::at(state, instance)) else {
            return Err(refusal("the state has no such generator", "scan again"));
        };
        let results = match &self.result {
            NewResult::Unread => return Err(refusal("tfmend has not read the live value", "add --live")),
            NewResult::Live(result) => generator.results_for(result.reveal()),
            NewResult::Earlier(earlier) => Some(earlier.results.clone()),
        };
        let results =
            results.ok_or_else(|| refusal("it cannot have such a result", "give the secret another value"))?;
        Ok((generator, results))
    }
}

fn has_field(attributes: &Node, result: &SecretText) -> bool {
    FieldMap::of_attribute("", attributes, Marks::none()).texts().any(|text| text == result.reveal())
}

/// Only where the configuration shows that the output passes the result on. The next apply updates any other.
fn outputs_made_from(case: Case, generator: &Generator) -> Vec<String> {
    let Some(config) = case.config else { return Vec::new() };
    let own = case.state.address(generator.instance);
    let resolve = |address: &Address, attribute: &str| {
        let result = generator.results.iter().find(|(name, _)| *name == attribute).filter(|_| *address == own);
        result.map(|(_, text)| text.reveal().to_owned())
    };
    let has_result = |text: &str| generator.results.iter().any(|(_, result)| holds(text, result.reveal()));
    let mut names = Vec::new();
    for (index, output) in case.state.outputs.iter().enumerate() {
        let passes_on = || {
            let texts = config.output(&output.name).map(|block| block.texts_in("value", &resolve));
            texts.unwrap_or_default().iter().any(|text| has_result(text))
        };
        if has_result(case.state.output(index).reveal()) && passes_on() {
            names.push(output.name.clone());
        }
    }
    names
}

pub(super) fn edits(changes: &[&ResultChange], state: &State, snapshot: Option<&State>) -> Result<Vec<StateEdit>> {
    let backup = snapshot.filter(|_| changes.iter().all(|it| matches!(it.from, ResultOrigin::Snapshot(_))));
    let all = changes.par_iter().map(|change| change.results(state)).collect::<Result<Vec<_>>>()?;
    let (mut edits, mut swaps) = (Vec::new(), BTreeMap::<Holder, Vec<(&str, &str)>>::new());
    for (change, (generator, results)) in changes.iter().zip(&all) {
        let lacks_result = |instance: &usize| !has_field(&state.attributes(*instance), &results[0].1);
        let secrets = change.secrets.iter().filter_map(|it| state.find(it)).filter(lacks_result).map(Holder::Instance);
        let outputs = (0..state.outputs.len()).filter(|&it| change.outputs.contains(&state.outputs[it].name));
        let holders = Vec::from_iter(secrets.chain(outputs.map(Holder::Output)));
        for (attribute, new) in results {
            let Some((_, old)) = generator.results.iter().find(|(name, _)| name == attribute) else { continue };
            let (instance, pointer) = (generator.instance, format!("/attributes/{attribute}"));
            edits.push(StateEdit::Set { instance, pointer, value: Some(new.reveal().into()) });
            for holder in &holders {
                swaps.entry(*holder).or_default().push((old.reveal(), new.reveal()));
            }
        }
    }
    for (holder, swaps) in swaps {
        let earlier = backup.and_then(|backup| Some(same_holder(holder, state, backup)?.values(backup)));
        holder.values(state).leaves(&mut |path, leaf, _| {
            let Some(held) = leaf.as_str() else { return };
            let swap = |text: String, (old, new): (&str, &str)| substituted(&text, old, new).unwrap_or(text);
            // Only the backup shows how a URL spelled the earlier value.
            let leads_here =
                |text: &&str| swaps.iter().map(|&(old, new)| (new, old)).fold((*text).to_owned(), swap) == held;
            let restored = earlier.as_ref().and_then(|values| values.at(&path.pointer())?.as_str()).filter(leads_here);
            let text = restored.map_or_else(|| swaps.iter().copied().fold(held.to_owned(), swap), str::to_owned);
            edits.extend((text != held).then(|| match holder {
                Holder::Output(output) => StateEdit::SetOutput { output, pointer: path.pointer(), text },
                Holder::Instance(instance) => StateEdit::Set {
                    instance,
                    pointer: format!("/attributes{}", path.pointer()),
                    value: Some(text.into()),
                },
            }));
        });
    }
    Ok(edits)
}

fn same_holder(holder: Holder, state: &State, other: &State) -> Option<Holder> {
    match holder {
        Holder::Instance(instance) => other.find(&state.address(instance)).map(Holder::Instance),
        Holder::Output(output) => {
            other.outputs.iter().position(|it| it.name == state.outputs[output].name).map(Holder::Output)
        }
    }
}
