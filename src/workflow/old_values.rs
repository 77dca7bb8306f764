//! Where the old values of secrets are known from, beyond one state: tfmend's backups, and the other stacks of the run.

use std::sync::Arc;

use rayon::prelude::*;

use super::inputs::read_earlier;
use super::order::whose_outputs_are_read;
use super::{Inputs, Loaded, Session};
use crate::backend::WriteStatus;
use crate::evidence::{Evidence, InstanceValue};
use crate::repair::{Patch, StateChange};
use crate::state::{Address, Node, State};
use crate::stores::{Condition, find_resource_type};
use crate::values::{
    Generator, OldValue, OldValues, SecretText, ValueFinder, ValueOwner, copies_in, known_values, part_in_place_of,
    telling_parts,
};

/// Few backups are read, because each takes as long to read as the state itself.
const MOST_BACKUPS: usize = 3;

/// What the secrets held before tfmend's newest writes to them.
pub fn in_backups(inputs: &Inputs, loaded: &Loaded) -> Vec<InstanceValue> {
    let entries = inputs.past_writes(loaded);
    let standing = entries.iter().filter(|entry| entry.status == WriteStatus::Done && entry.undoes.is_none());
    let patched = standing.filter_map(|entry| Some((entry, entry.patch().ok()?)));
    let mut values = Vec::new();
    for (entry, patch) in patched.filter(|(_, patch)| secrets_in(patch).next().is_some()).take(MOST_BACKUPS) {
        let Ok(backup) = read_earlier(&entry.backup, loaded) else { continue };
        let is_newest = loaded.state.serial <= entry.stored_serial.unwrap_or(entry.serial.saturating_add(1));
        values.extend(written_over(&patch, &backup.state, &loaded.state, is_newest));
    }
    values
}

/// `is_newest` says that nothing has changed the state since the patch.
pub fn written_over(patch: &Patch, before: &State, after: &State, is_newest: bool) -> Vec<InstanceValue> {
    let value = |address: &Address| {
        let resource_type = find_resource_type(&address.type_name)?;
        let [then, now] = [before, after].map(|state| Some(state.attributes(state.find(address)?)));
        let (then, now, writing) = (then?, now?, resource_type.applying.value.as_ref()?);
        let (was, is) = ((resource_type.read)(&then)?, (resource_type.read)(&now)?);
        let has_other_version = was.reference.version != is.reference.version
            && was.reference.unique_id == is.reference.unique_id
            && !matches!(was.condition, Condition::Superseded(Some(_)));
        let value = SecretText::new(writing.value_in(&then).filter(|_| !(writing.is_plain)(&then))?);
        Some(InstanceValue { address: address.clone(), value, awaits_refresh: is_newest && has_other_version })
    };
    let mut values = Vec::from_iter(secrets_in(patch).filter_map(value));
    // After a saved refresh, only the generator still had the old value.
    for change in patch.adoptions() {
        let generator = before.find(&change.address).and_then(|instance| Generator::at(before, instance));
        for (_, result) in generator.iter().flat_map(|generator| &generator.results) {
            let of_secret = |address: &Address| InstanceValue {
                address: address.clone(),
                value: result.clone(),
                awaits_refresh: false,
            };
            values.extend(change.secrets.iter().map(of_secret));
        }
    }
    values
}

fn secrets_in(patch: &Patch) -> impl Iterator<Item = &Address> {
    let addresses = patch.changes.iter().flat_map(|change| match change {
        StateChange::Repoint { address, .. } if !patch.moved.contains(address) => std::slice::from_ref(address),
        StateChange::Adopt(change) => &change.secrets[..],
        _ => &[],
    });
    addresses.filter(|address| find_resource_type(&address.type_name).is_some_and(|it| it.applying.value.is_some()))
}

/// Searches each state for the old values that any of them knows.
pub fn shared_among(sessions: Vec<Session>) -> Vec<Session> {
    if sessions.len() < 2 {
        return sessions;
    }
    let own = sessions.iter().flat_map(|session| session.diagnosis.old_values.iter().cloned());
    let all = OldValues::of(own.chain(in_outputs_read_earlier(&sessions)));
    let old_elsewhere: Arc<[_]> = all.all().into();
    let share = |session: Session| {
        let was_searched = !session.evidence.old_elsewhere.is_empty();
        let evidence = Evidence { old_elsewhere: old_elsewhere.clone(), ..session.evidence.clone() };
        let may_write = session.evidence.planned.is_some() && !old_elsewhere.is_empty();
        if !was_searched && !may_write && copies_in(session.state(), all.finder()).is_empty() {
            return Session { evidence, ..session };
        }
        let Session { inputs, loaded, others, unplanned, .. } = session;
        Session { unplanned, ..Session::of(inputs, loaded, evidence, &others) }.with_further_evidence(&|_| {})
    };
    sessions.into_par_iter().map(share).collect()
}

/// A stack that is not applied yet still has what another stack's output held before its secret got a new value.
fn in_outputs_read_earlier(sessions: &[Session]) -> Vec<OldValue> {
    let states = Vec::from_iter(sessions.iter().map(|session| session.loaded.clone()));
    let of_reader = |reader: &Arc<Loaded>| {
        let mut found = Vec::new();
        for (instance, supplier) in whose_outputs_are_read(reader, &states) {
            let changed = changed_outputs(&reader.state.attributes(instance), &states[supplier].state);
            found.extend(old_values_in(&changed, &states[supplier]));
        }
        found
    };
    states.par_iter().flat_map_iter(of_reader).collect()
}

/// Each text as it was read, and as it is now.
fn changed_outputs(read: &Node, supplier: &State) -> Vec<(String, String)> {
    let outputs = read.get("outputs");
    let (outputs, mut changed) =
        (outputs.member("value").filter(|_| outputs.member("type").is_some()).unwrap_or(outputs), Vec::new());
    for (index, output) in supplier.outputs.iter().enumerate() {
        supplier.output(index).get("value").leaves(&mut |path, leaf, _| {
            let then = outputs.get(&output.name).at(&path.pointer()).and_then(Node::as_str);
            let texts = then.zip(leaf.as_str()).filter(|(then, now)| then != now);
            changed.extend(texts.map(|(then, now)| (then.to_owned(), now.to_owned())));
        });
    }
    changed
}

fn old_values_in(changed: &[(String, String)], supplier: &Loaded) -> Vec<OldValue> {
    if changed.is_empty() {
        return Vec::new();
    }
    let mut known = known_values(&supplier.state, &supplier.inventory);
    known.sort_by_key(|value| value.whole_length);
    known.retain(|value| matches!(value.owner, ValueOwner::Secret(_)));
    let (finder, mut found) = (ValueFinder::of(known.iter().map(|value| value.text.reveal())), Vec::new());
    for (then, now) in changed {
        for current in finder.found_in(now).into_iter().map(|position| &known[position]) {
            let ValueOwner::Secret(mention) = current.owner else { continue };
            let secret = &supplier.inventory.mentions[mention].reference.target;
            let Some(old) = part_in_place_of(now, current.text.reveal(), then) else { continue };
            // The output may have switched from another secret, which still has that value.
            let is_in_use = known.iter().any(|value| value.text.reveal() == old);
            let parts = telling_parts(Some(secret), &old).into_iter().filter(|_| !is_in_use);
            found.extend(parts.map(|part| OldValue {
                text: SecretText::new(part),
                secret: secret.clone(),
                successor: Some(current.text.clone()),
                state: None,
                summary: "has a new value".into(),
            }));
        }
    }
    found
}
