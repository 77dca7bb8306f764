//! What made a value, such as a `random_password`: whether it has left the state, and whether the live value is its own.

use std::cell::RefCell;

use super::judge::{Judge, Step};
use super::sources::{Instances, Used};
use crate::plan::{Action, Change};
use crate::state::{Address, Node};
use crate::stores::find_resource_type;

/// Past this many instances, the one that made the value is not looked for, and the alarm stands.
const SEARCH_LIMIT: usize = 16;

/// A shorter text can be part of a value by chance.
const SHORTEST_PROOF: usize = 8;

/// An instance that `argument` is computed from, that has left the state, and that the plan creates again.
/// One that the refresh dropped is really gone, so its new value is the right one.
pub fn lost<'a>(judge: &Judge<'a>, step: Step<'a>, argument: &str) -> Option<Address> {
    if !step.change.is_unknown(argument) {
        return None;
    }
    let lost_of = |resource: &String| match judge.sources().used_by(&step.change.address, resource)? {
        Used::Namesake(it) => (it.action == Action::Create && !judge.is_recorded(&it.address)).then_some(it),
        Used::OneOf(instances) => instances.unrecorded.filter(|_| !is_rotated_by_key(step, argument, instances)),
    };
    // A store's own object gives out ids, not passwords, and its create is judged by itself.
    let is_generator = |change: &&Change| find_resource_type(&change.address.type_name).is_none();
    candidates(judge, step, argument).iter().filter_map(lost_of).find(is_generator).map(|it| it.address.clone())
}

/// Whether the configuration passes on a generator that is replaced, and the live value lacks that generator's old result.
/// A saved refresh hides any other sign that someone else wrote the live value.
pub fn is_not_in_live_value(judge: &Judge, step: Step, argument: &str, live: &str) -> bool {
    let (results, dependencies) = (RefCell::new(Vec::new()), judge.dependencies(step).unwrap_or_default());
    let old_result = |address: &Address, attribute: &str| {
        let change = judge.plan.change(address).filter(|it| it.action == Action::Replace && attribute == "result")?;
        let result = result_of(change).filter(|_| dependencies.contains(&address.in_configuration()))?;
        results.borrow_mut().push(result.clone());
        Some(result)
    };
    let block = judge.subject.config.and_then(|config| config.block(&step.change.address));
    let written = block.map(|block| block.texts_in(argument, &old_result)).unwrap_or_default();
    results.take().iter().any(|result| written.iter().any(|text| text.contains(result)) && !holds(live, result))
}

fn result_of(generator: &Change) -> Option<String> {
    generator.before.node().text("result").filter(|result| result.len() >= SHORTEST_PROOF).map(str::to_owned)
}

/// JSON spells some of a password's characters as escapes.
fn holds(value: &str, result: &str) -> bool {
    let mut is_inside = value.contains(result);
    Node::of(value).leaves(&mut |_, leaf, _| is_inside |= leaf.as_str().is_some_and(|text| text.contains(result)));
    is_inside
}

/// The resources that the old value may have come from.
fn candidates<'a>(judge: &Judge<'a>, step: Step<'a>, argument: &str) -> Vec<String> {
    let direct = judge.plan.references.sources(&step.change.address, &[argument]);
    let Some(mut dependencies) = judge.dependencies(step) else {
        // A new instance beside one that manages a version is a rotation that the team means.
        let is_rotation = judge.planned_target(step).is_some_and(|target| judge.manages_any_version(target));
        return if is_rotation { Vec::new() } else { direct };
    };
    // Unless a direct source explains the new value, it comes through a local value, a module or another resource.
    if judge.pending_sources(step, &[argument]).into_iter().any(is_new_by_itself) {
        dependencies.retain(|name| direct.contains(name));
    }
    dependencies
}

/// Otherwise it only passes on what is new behind it.
fn is_new_by_itself(change: &Change) -> bool {
    change.action != Action::Read && !change.forced_by.iter().any(|argument| change.is_unknown(argument))
}

/// Whether the old value's generator is still in the state, under another key.
fn is_rotated_by_key(step: Step, argument: &str, instances: &Instances) -> bool {
    let made_it = |other: &&Change| {
        step.change.before.node().text(argument).zip(result_of(other)).is_some_and(|(value, made)| holds(value, &made))
    };
    let mut recorded = instances.all.iter().take(SEARCH_LIMIT).filter(|other| other.action != Action::Create);
    instances.has_deletion || recorded.any(made_it)
}
