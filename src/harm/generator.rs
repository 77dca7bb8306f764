//! What made a value, such as a `random_password`: whether it has left the state, and whether the live value is its own.

use super::judge::{Judge, Step};
use super::rotations::{credential_of, result_of};
use super::sources::{Instances, Used};
use super::value_write::ValueWrite;
use super::{HarmCause, ValueSource};
use crate::plan::{Action, Change};
use crate::state::Address;
use crate::stores::find_resource_type;
use crate::values::field_kinds::is_setting;
use crate::values::fields::FieldMap;
use crate::values::holds;

/// Past this many instances of one resource, the one that made a value is not looked for.
const SEARCH_LIMIT: usize = 16;

/// Why this argument gets a new value that nobody asked for, if it does.
pub fn unasked_change<'a>(judge: &Judge<'a>, change: &'a Change, argument: &str) -> Option<HarmCause> {
    if !change.has_unknown_part(argument) {
        return None;
    }
    if let Some(unasked) = judge.rotations().feeding(&change.address, argument) {
        return Some(unasked.cause());
    }
    lost(judge, change, argument).map(|generator| HarmCause::LostGenerator(generator.address.clone()))
}

/// An instance that `argument` is computed from, that has left the state, and that the plan creates again.
/// One that the refresh dropped is really gone, so its new value is the right one.
fn lost<'a>(judge: &Judge<'a>, change: &'a Change, argument: &str) -> Option<&'a Change> {
    let is_of_store = Step::of(change).is_some();
    for resource in candidates(judge, change, argument) {
        let generator = match judge.sources().used_by(&change.address, &resource) {
            Some(Used::SameKeys(it)) if it.action == Action::Create && judge.recorded(it).is_none() => it,
            Some(Used::OneOf(instances)) if !is_rotated_by_key(change, argument, instances) => {
                let Some(unrecorded) = instances.unrecorded else { continue };
                unrecorded
            }
            _ => continue,
        };
        // A store's own resource supplies ids, not passwords, and its create gets its own ruling.
        let may_generate = is_of_store && find_resource_type(&generator.address.type_name).is_none();
        if may_generate || credential_of(generator).is_some() {
            return Some(generator);
        }
    }
    None
}

/// The resources that the old value may have come from.
fn candidates<'a>(judge: &Judge<'a>, change: &'a Change, argument: &str) -> Vec<String> {
    let direct = judge.plan.references.sources(&change.address, &[argument]);
    let Some(mut dependencies) = dependencies(judge, change) else {
        // If the state already manages a version of this secret, a new instance is a rotation that the team intends.
        let target = Step::of(change).and_then(|step| judge.planned_target(step));
        let is_rotation = target.is_some_and(|target| judge.managed_versions(&target).next().is_some());
        return if is_rotation { Vec::new() } else { direct };
    };
    // Unless a direct source explains the new value, it comes through a local value, a module or another resource.
    if judge.pending_sources(change, &[argument]).into_iter().any(is_new_by_itself) {
        dependencies.retain(|name| direct.contains(name));
    }
    dependencies
}

/// What the instance was computed from at its last apply, by the state or else by an earlier one.
fn dependencies(judge: &Judge, change: &Change) -> Option<Vec<String>> {
    if let Some(instance) = judge.recorded(change) {
        return Some(judge.subject.state.dependencies(instance));
    }
    judge.past_of(change, None).instances.into_iter().next().map(|(_, instance)| instance.dependencies)
}

/// Whether the change makes a new value itself, and does not just pass on a new value from one of its sources.
fn is_new_by_itself(change: &Change) -> bool {
    change.action != Action::Read && !change.forced_by.iter().any(|argument| change.is_unknown(argument))
}

/// Whether the old value's generator is still in the state, under another key.
fn is_rotated_by_key(change: &Change, argument: &str, instances: &Instances) -> bool {
    let values = change.before.node();
    let made_it =
        |other: &&Change| values.text(argument).zip(result_of(other)).is_some_and(|(value, made)| holds(value, &made));
    instances.has_deletion || instances.all.iter().take(SEARCH_LIMIT).any(made_it)
}

/// The generators that the value was computed from at its last apply, each with the result that it still has.
fn generators_of<'a>(write: &ValueWrite<'_, 'a>) -> Vec<(&'a Change, String)> {
    let (judge, change) = (write.judge, write.step.change);
    let mut generators = Vec::new();
    for resource in dependencies(judge, change).unwrap_or_default() {
        match judge.sources().used_by(&change.address, &resource) {
            Some(Used::SameKeys(generator)) => generators.push(generator),
            Some(Used::OneOf(instances)) => generators.extend(instances.all.iter().take(SEARCH_LIMIT)),
            None => {}
        }
    }
    generators.into_iter().filter_map(|generator| Some((generator, result_of(generator)?))).collect()
}

/// Each generator whose result the secret once had and has no longer, with where that earlier value is known from.
fn retired_results<'a>(write: &ValueWrite<'_, 'a>, live: &str) -> Vec<(&'a Change, ValueSource)> {
    let generators = generators_of(write);
    // The team may have switched to another key of the same resource.
    let in_use = generators.iter().filter(|(_, result)| holds(live, result));
    let in_use: Vec<_> = in_use.map(|(generator, _)| generator.address.in_configuration()).collect();
    let mut retired = Vec::new();
    for (generator, result) in generators.iter().filter(|(it, _)| !in_use.contains(&it.address.in_configuration())) {
        let had_it =
            write.earlier_values().into_iter().find(|value| value.fields.texts().any(|text| holds(text, result)));
        retired.extend(had_it.map(|value| (*generator, value.source)));
    }
    retired
}

/// A generator whose result was in an earlier value, and is not in the live one. So someone else wrote the live value.
pub fn rotated_out<'a>(write: &ValueWrite<'_, 'a>, live: &str) -> Option<&'a Change> {
    retired_results(write, live).first().map(|(generator, _)| *generator)
}

/// An earlier value whose generator the plan leaves unchanged. That generator supplies the old password again, even if
/// other parts of the value are new.
pub fn old_result_returning(write: &ValueWrite, live: &str) -> Option<ValueSource> {
    let mut retired = retired_results(write, live).into_iter();
    retired.find(|(generator, _)| generator.action == Action::Nothing).map(|(_, source)| source)
}

/// A generator whose result the configuration passes on, and that the live value lacks.
pub fn missing_from<'a>(write: &ValueWrite<'_, 'a>, live: &str) -> Option<&'a Change> {
    let generators = generators_of(write);
    if generators.iter().all(|(_, result)| holds(live, result)) {
        return None;
    }
    let resolve = |address: &Address, attribute: &str| {
        let (generator, result) = generators.iter().find(|(generator, _)| generator.address == *address)?;
        (credential_of(generator)?.secret == attribute).then(|| result.clone())
    };
    let written = match (write.planned.text(), write.judge.block(&write.step.change.address)) {
        (Some(planned), _) => vec![planned.to_owned()],
        (None, Some(block)) => block.texts_in(write.planned.argument, &resolve),
        (None, None) => return None,
    };
    let is_missing = |result: &str| written.iter().any(|text| holds(text, result)) && !holds(live, result);
    generators.iter().find(|(_, result)| is_missing(result)).map(|(generator, _)| *generator)
}

pub fn gave_every_secret_in(write: &ValueWrite, live: &str) -> bool {
    let (generators, fields) = (generators_of(write), FieldMap::of_text(live));
    let is_generated = |text: &str| generators.iter().any(|(_, result)| holds(text, result));
    let is_explained = |path: &[String], text: &str| is_generated(text) || is_setting(path, text);
    is_generated(live)
        && fields.iter().all(|(path, field)| is_explained(path, field.text.as_deref().unwrap_or_default()))
}
