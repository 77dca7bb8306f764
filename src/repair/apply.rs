//! Applying a patch: all of it, or nothing. A patch may come from a file, so it is not trusted.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use serde_json::Value;

use super::{ObjectAddress, Patch, Set, SnapshotId, StateChange, adoption, rename};
use crate::problem::{Problem, Result};
use crate::state::{State, StateEdit};
use crate::stores::{
    Condition, find_references, find_resource_type, is_secret_field, repointable_type, split_bare_version,
};

impl Patch {
    /// The patched state with its serial raised by one, or `None` if every change is in place already.
    pub fn apply(&self, state: &State, snapshot: Option<&State>) -> Result<Option<State>> {
        if self.lineage != state.lineage {
            return Err(Problem::new(
                "the patch is for another state: its lineage differs",
                "check the directory and the workspace",
            ));
        }
        if self.replacement().is_none() && self.changes.iter().all(|change| is_in_place(change, state)) {
            return Ok(None);
        }
        let serial = state.serial.checked_add(1).ok_or_else(|| {
            Problem::new("its serial cannot be raised", "export the commands instead, with --emit sh")
        })?;
        if let Some((push, whole)) = self.push.as_ref().zip(self.replacement()) {
            let file = snapshot.filter(|it| SnapshotId::of(it) == push.from && it.lineage == state.lineage);
            let missing =
                || Problem::new("this patch needs the file that it pushes", "give that file with --push FILE");
            return whole.apply(state, file.filter(|_| self.changes.is_empty()).ok_or_else(missing)?, serial);
        }
        let new_addresses = rename::new_addresses(&self.changes, state)?;
        if self.changes.iter().all(|change| matches!(change, StateChange::Rename { .. })) {
            return state.with_addresses(&new_addresses, serial).map(Some);
        }
        let after = self.at_same_addresses(state, snapshot, serial)?;
        if new_addresses.is_empty() {
            return Ok(Some(after));
        }
        after.with_addresses(&rename::new_addresses(&self.changes, &after)?, serial).map(Some)
    }

    /// Makes every change but the renames.
    fn at_same_addresses(&self, state: &State, snapshot: Option<&State>, serial: u64) -> Result<State> {
        let copied = self.with_copies(state, snapshot)?;
        let state = copied.as_ref().unwrap_or(state);
        let (mut edits, mut touched) = (Vec::new(), HashSet::new());
        for change in &self.changes {
            let instance = match change {
                StateChange::Rename { .. } => continue,
                StateChange::Set(attribute) => {
                    edits.push(attribute.edit(state, snapshot).map_err(|why| conflict(change, why))?);
                    continue;
                }
                StateChange::ReplaceProvider { address, old, new } => {
                    let own = rename::provider_edits(state, address, old, new);
                    edits.extend(own.ok_or_else(|| conflict(change, "it no longer has the old provider"))?);
                    continue;
                }
                StateChange::Repoint { .. } | StateChange::Adopt(_) => state.find(change.address()),
                StateChange::Forget(object) | StateChange::PutBack { object, .. } => object.find(state),
            };
            let instance = instance.ok_or_else(|| conflict(change, "the state has no such instance"))?;
            if !touched.insert(instance) {
                return Err(conflict(change, "the patch changes that instance twice"));
            }
            match change {
                StateChange::Forget(object) if !object.is(state, instance) => {
                    return Err(conflict(change, "it has been replaced: its id differs"));
                }
                StateChange::Forget(_) => edits.push(StateEdit::Remove { instance }),
                _ if !change.sets().iter().all(|set| is_allowed(set, state, instance)) => {
                    return Err(conflict(change, "it would change something that is not a reference"));
                }
                _ => {
                    let values = set(change.sets().iter(), state, instance)
                        .map_err(|set| conflict(change, &format!("{} no longer holds the old value", set.name())))?;
                    edits.extend(values.into_iter().map(|(pointer, value)| StateEdit::Set {
                        instance,
                        pointer,
                        value,
                    }));
                }
            }
        }
        edits.extend(self.outputs.iter().filter(|_| !self.moved.is_empty()).flat_map(|output| output.edits(state)));
        edits.extend(adoption::edits(&Vec::from_iter(self.adoptions()), state, snapshot)?);
        let after = state.edited(&edits, serial)?;
        match self
            .changes
            .iter()
            .find(|change| !self.moved.contains(change.address()) && !only_repoints(change, state, &after))
        {
            Some(change) => Err(conflict(change, "it would set something that is not a reference to the same object")),
            None => Ok(after),
        }
    }

    /// For a patch from a file. Only an undo may go back to what was malformed or tainted.
    pub fn require_well_formed(&self, after: &State) -> Result<()> {
        if let Some(change) = self.changes.iter().find(|change| change.sets().iter().any(Set::taints)) {
            return Err(conflict(change, "it would taint the instance, and a taint is not a reference"));
        }
        let is_malformed = |change: &&StateChange| {
            let (resource_type, instance) =
                (repointable_type(&change.address().type_name), after.find(change.address()));
            let claim = resource_type
                .zip(instance)
                .and_then(|(resource_type, instance)| (resource_type.read)(&after.attributes(instance)));
            change.sets().iter().any(|set| set.at.is_none() && !set.is_of_taint())
                && claim.is_some_and(|claim| matches!(claim.condition, Condition::Malformed(_)))
        };
        let found = self.changes.iter().find(is_malformed);
        found.map_or(Ok(()), |change| Err(conflict(change, "it would leave an id that is malformed")))
    }

    fn with_copies(&self, state: &State, snapshot: Option<&State>) -> Result<Option<State>> {
        let mut copies = Vec::new();
        for change in &self.changes {
            let StateChange::PutBack { object, snapshot: wanted, .. } = change else { continue };
            let snapshot = snapshot.filter(|given| {
                (&given.lineage, given.serial) == (&wanted.lineage, wanted.serial) && given.lineage == state.lineage
            });
            let snapshot = snapshot.ok_or_else(|| {
                Problem::new(
                    format!("cannot {change} without the snapshot that it comes from"),
                    format!("give this state's serial {} with --previous FILE", wanted.serial),
                )
            })?;
            if object.find(state).is_some() {
                return Err(conflict(change, "the address is taken"));
            }
            let found = object.find(snapshot).filter(|&instance| object.is(snapshot, instance));
            copies.push(found.ok_or_else(|| conflict(change, "the snapshot has no such instance"))?);
        }
        snapshot.filter(|_| !copies.is_empty()).map(|snapshot| state.with_copies(snapshot, &copies)).transpose()
    }
}

fn conflict(change: &StateChange, why: &str) -> Problem {
    Problem::new(format!("cannot {change}: {why}"), "scan again, and make a new patch from the state as it is now")
}

fn is_in_place(change: &StateChange, state: &State) -> bool {
    match change {
        StateChange::Forget(object) => object.find(state).is_none(),
        StateChange::Adopt(change) => change.is_in_place(state),
        StateChange::Set(change) => change.is_in_place(state),
        StateChange::Rename { address, to } => {
            state.objects_at(address).next().is_none() && state.objects_at(to).next().is_some()
        }
        StateChange::ReplaceProvider { address, new, .. } => {
            state.objects_at(address).next().is_some_and(|instance| state.provider_of(instance) == *new)
        }
        StateChange::PutBack { object, .. } => {
            object.id.is_some()
                && object.find(state).is_some_and(|instance| ObjectAddress::of(state, instance) == object.after(change))
        }
        StateChange::Repoint { address, attributes } => {
            let back: Vec<_> = attributes.iter().rev().map(Set::inverse).collect();
            state.find(address).is_some_and(|instance| set(back.iter(), state, instance).is_ok())
        }
    }
}

/// The new value at each pointer, or the first set whose old value is not there.
fn set<'a>(
    sets: impl Iterator<Item = &'a Set>,
    state: &State,
    instance: usize,
) -> std::result::Result<BTreeMap<String, Option<Value>>, &'a Set> {
    let entry = state.entry(instance);
    let mut values = BTreeMap::new();
    for set in sets {
        let held = values
            .remove(&set.path)
            .unwrap_or_else(|| entry.at(&set.path).and_then(|node| serde_json::from_str(node.reveal()).ok()));
        let new = match set.at {
            None => (held == set.old).then(|| set.new.clone()),
            Some(_) => held
                .as_ref()
                .and_then(Value::as_str)
                .and_then(|text| set.replace_part(text))
                .map(|text| Some(text.into())),
        };
        values.insert(set.path.clone(), new.ok_or(set)?);
    }
    Ok(values)
}

/// A patch may set what names a store's object, or swap one reference for another inside a string.
fn is_allowed(set: &Set, state: &State, instance: usize) -> bool {
    let type_name = &state.resource_of(instance).type_name;
    let steps: Vec<_> = set.path.split('/').collect();
    let resource_type = repointable_type(type_name);
    let is_reference = |value: &Option<Value>| {
        let text = value.as_ref().and_then(Value::as_str).unwrap_or_default();
        let is_id = text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        is_id
            || split_bare_version(text).is_some()
            || find_references(text).first().is_some_and(|found| found.text == text)
    };
    match (&steps[..], set.at) {
        (_, None) if is_of_recorded_version(set, type_name) => true,
        (["", "attributes" | "attributes_flat", name], None) => {
            resource_type.is_some_and(|resource_type| resource_type.id_attributes.contains(name))
        }
        _ if set.is_of_taint() => true,
        (["", "identity", _], None) => resource_type.is_some(),
        (["", "attributes" | "attributes_flat", field, ..], Some(_)) => {
            is_reference(&set.old)
                && is_reference(&set.new)
                && !is_secret_field(type_name, field, &state.attributes(instance))
        }
        _ => false,
    }
}

/// A version's number or time, which a refresh would take up too.
fn is_of_recorded_version(set: &Set, type_name: &str) -> bool {
    let is_number_or_time = |value: &Option<Value>| match value {
        Some(Value::String(text)) => text.parse::<u64>().is_ok() || text.parse::<Timestamp>().is_ok(),
        other => other.as_ref().is_some_and(Value::is_u64),
    };
    find_resource_type(type_name).is_some_and(|it| it.recorded_version.contains(&&*set.path))
        && is_number_or_time(&set.old)
        && is_number_or_time(&set.new)
}

/// Whether the instance still names an object of the same name, and only what a repoint sets has changed.
fn only_repoints(change: &StateChange, before: &State, after: &State) -> bool {
    let address = change.address();
    let mut whole = change
        .sets()
        .iter()
        .filter(|set| set.at.is_none() && !set.is_of_taint() && !is_of_recorded_version(set, &address.type_name))
        .peekable();
    let repointed = || {
        let resource_type = repointable_type(&address.type_name)?;
        let (old, new) = (before.attributes(before.find(address)?), after.attributes(after.find(address)?));
        let (from, to) = ((resource_type.read)(&old)?.reference, (resource_type.read)(&new)?.reference);
        // An undo goes back to a form that no repoint gives, such as an empty container id.
        (from.target.short_name() == to.target.short_name())
            .then(|| [(resource_type.repoint)(&old, &to), (resource_type.repoint)(&new, &from)].concat())
    };
    whole.peek().is_none()
        || repointed().is_some_and(|assignments| {
            whole.all(|set| assignments.iter().any(|(path, _)| *path == set.path.replacen("_flat/", "/", 1)))
        })
}
