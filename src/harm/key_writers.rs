//! A secret that is a map, in a store that records who last wrote each key. That record outlasts a saved refresh.

use std::collections::{BTreeMap, BTreeSet};

use super::author::Author;
use super::comparison::FieldChange;
use super::planned_value::Content;
use super::value_write::ValueWrite;
use super::{Sign, generator};
use crate::evidence::KeyWriter;
use crate::stores::ValueForm;

/// It holds secrets.
type Keys = BTreeMap<String, String>;

fn keys_of(value: &str) -> Keys {
    serde_json::from_str(value).unwrap_or_default()
}

/// The live value, without the keys that the instance leaves to others.
pub fn own_part(write: &ValueWrite, live: &str) -> String {
    if write.planned.writing.form != ValueForm::PartOfMap {
        return live.to_owned();
    }
    let (own, mut keys) = (named_keys(write), keys_of(live));
    keys.retain(|key, _| own.contains(key));
    serde_json::to_string(&keys).unwrap_or_default()
}

/// The keys that the instance has before the apply or after it, as far as the plan shows them.
fn named_keys(write: &ValueWrite) -> BTreeSet<String> {
    let (change, writing) = (write.step.change, write.planned.writing);
    let mut keys = BTreeSet::new();
    for values in [change.before.node(), change.after.node(), change.after_unknown.node()] {
        let members = writing.arguments.iter().flat_map(|argument| values.get(argument).members());
        keys.extend(members.map(|(key, _)| key.to_string()));
    }
    keys
}

/// Whether the write only adds keys to a map, so that nothing is lost.
pub fn only_adds(write: &ValueWrite) -> bool {
    let Some((planned, live)) = write.planned.text().zip(write.live()) else { return false };
    let planned = keys_of(planned);
    write.planned.writing.form != ValueForm::Text
        && keys_of(&live).iter().all(|(key, text)| planned.get(key) == Some(text))
}

/// The changes to keys that the live map lacks. The store keeps no record of who removed those.
pub fn absent_among<'c>(write: &ValueWrite, live: &str, changes: &[&'c FieldChange]) -> Vec<&'c FieldChange> {
    if write.planned.writing.form == ValueForm::Text {
        return Vec::new();
    }
    let live = keys_of(live);
    changes.iter().copied().filter(|change| change.path.first().is_some_and(|key| !live.contains_key(key))).collect()
}

/// Whether the map has keys, but no recorded writer. Terraform always leaves a record, so another client has written
/// it.
pub fn has_lost_record(write: &ValueWrite) -> bool {
    write.planned.writing.form != ValueForm::Text
        && write.presence.as_ref().is_ok_and(|presence| presence.writers.is_empty())
        && match write.live() {
            Some(live) => !keys_of(&live).is_empty(),
            None => write.planned.content == Content::WriteOnly,
        }
}

/// Who wrote the keys that this write changes. `None` where the store's record does not settle that.
pub fn author(write: &ValueWrite, live: Option<&str>) -> Option<Author> {
    let presence = write.presence.as_ref().ok()?;
    // A saved check leaves out some keys' names.
    if presence.writers.is_empty() || presence.writers.iter().any(|writer| writer.key.is_empty()) {
        return None;
    }
    let before = write.step.change.before.node();
    let is_own = |writer: &KeyWriter| (write.planned.writing.is_own_writer)(&before, &writer.name);
    // Any client can call itself Terraform.
    let has_lost_result = live.is_some_and(|live| generator::rotated_out(write, live).is_some());
    let live = live.map(keys_of);
    let (mut suspicion, mut is_proven) = (None, !has_lost_result);
    let mut by_key: BTreeMap<&str, Vec<&KeyWriter>> = BTreeMap::new();
    presence.writers.iter().for_each(|writer| by_key.entry(&writer.key).or_default().push(writer));
    // Every stack writes under Terraform's name. Only a live value that differs from this state's shows another stack.
    let held = write.held.as_deref().map(keys_of);
    let has_drifted =
        |key: &str| held.as_ref().zip(live.as_ref()).is_some_and(|(held, live)| held.get(key) != live.get(key));
    for key in keys_at_stake(write, live.as_ref(), &presence.writers) {
        let writers = by_key.remove(&*key).unwrap_or_default();
        // Two writers share a key only while both have given it the same value.
        let own = writers.iter().find(|writer| is_own(writer) && !writer.is_indirect);
        is_proven &= own.is_some() && !has_drifted(&key);
        for other in writers.iter().filter(|writer| !is_own(writer)) {
            match own {
                Some(_) if !other.is_indirect => {}
                // A change of a label also updates a writer's time. So a later time for Terraform does not prove that
                // it wrote the key.
                Some(own) if other.at < own.at => suspicion = Some(Sign::EarlierWriter(other.name.clone())),
                _ => return Some(Author::Outside(Sign::OtherWriter(other.name.clone()))),
            }
        }
    }
    if let Some(sign) = suspicion {
        return Some(Author::Suspected(sign));
    }
    let held_id = write.judge.recorded_mention(write.step.change).and_then(|it| it.reference.unique_id.as_deref());
    if held_id.zip(presence.unique_id.as_deref()).is_some_and(|(held, now)| held != now) {
        return Some(Author::Outside(Sign::Recreated));
    }
    is_proven.then_some(Author::Terraform)
}

/// Whether the team has already taken over another client's value, and now changes it on purpose. The cluster still
/// names that client as the writer. So the state must have the live value, and no earlier state may have the planned
/// one.
pub fn has_caught_up(write: &ValueWrite, changes: &[FieldChange]) -> bool {
    if write.planned.writing.form == ValueForm::Text || write.held.is_none() || write.held != write.live() {
        return false;
    }
    // After an import, defaults are unset until the first apply. Until then, nothing shows that the configuration has
    // the live value.
    let (before, after) = (write.step.change.before.node(), write.step.change.after.node());
    let is_first_apply = after.members().iter().any(|(name, value)| before.get(name).is_null() && !value.is_unset());
    if is_first_apply || changes.iter().any(|change| change.is_removed) {
        return false;
    }
    write.want_past();
    write.past.gap.is_none() && !write.past.may_be_migrated
}

/// Whether another client is on record for each key that changes.
pub fn are_all_of_others(write: &ValueWrite, changes: &[FieldChange]) -> bool {
    let (Ok(presence), before) = (&write.presence, write.step.change.before.node()) else { return false };
    let others = presence.writers.iter().filter(|writer| !(write.planned.writing.is_own_writer)(&before, &writer.name));
    let keys: BTreeSet<_> = others.map(|writer| &writer.key).collect();
    changes.iter().all(|change| change.path.first().is_some_and(|key| keys.contains(key)))
}

/// The keys that the write may change or remove, and those that it brings back after the refresh found them gone.
fn keys_at_stake(write: &ValueWrite, live: Option<&Keys>, writers: &[KeyWriter]) -> BTreeSet<String> {
    let mut keys: BTreeSet<_> = live.into_iter().flat_map(Keys::keys).cloned().collect();
    let is_live_from_plan = write.history().is_none();
    if is_live_from_plan {
        keys.extend(writers.iter().map(|writer| writer.key.clone()));
    }
    if write.planned.writing.form == ValueForm::PartOfMap {
        let own = named_keys(write);
        keys.retain(|key| own.contains(key));
    }
    keys.extend(keys_of(write.held.as_deref().unwrap_or_default()).into_keys());
    let Some((planned, live)) = write.planned.text().map(keys_of).zip(live) else { return keys };
    let plan_time = write.judge.plan.made_at.map(|time| time.as_second());
    let newer = writers.iter().filter(|writer| is_live_from_plan && writer.at.map(|time| time.as_second()) > plan_time);
    let newer = BTreeSet::from_iter(newer.map(|writer| &writer.key));
    keys.retain(|key| planned.get(key) != live.get(key) || newer.contains(key));
    keys
}
