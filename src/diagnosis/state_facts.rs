//! What a state's own producers and data sources record about an object.

use super::case::Case;
use crate::evidence::{Health, Origin, Presence, Status, VersionInfo};
use crate::state::State;
use crate::stores::{Class, Condition, Inventory, Mention, Owns, Recovery, Reference, Role, Target, Unusable, Version};

/// What the states record about the object. This state's producers count first, then another state's, and then this
/// state's data sources.
pub fn recorded(case: Case, target: &Target) -> Option<(Origin, Status, String)> {
    if agrees_with_itself(case, target) {
        return None;
    }
    let here =
        |role| record(case, case.state, case.inventory, target, role).map(|(status, by)| (Origin::State, status, by));
    let elsewhere = || {
        case.others.iter().find_map(|(label, state, inventory)| {
            let theirs = inventory.canonicalize(Reference::new(target.clone(), Version::Whole)).target;
            let (status, by) = record(case, state, inventory, &theirs, Role::Producer)?;
            Some((Origin::OtherState, status, format!("{by} in {label}")))
        })
    };
    here(Role::Producer).or_else(elsewhere).or_else(|| here(Role::Reader))
}

/// A short cut: an object whose mentions all agree can prove nothing stale, and nearly every object is like that.
fn agrees_with_itself(case: Case, target: &Target) -> bool {
    let mut mentions = case.inventory.naming(target);
    let producers = mentions.clone().filter(|mention| {
        mention.role == Role::Producer
            && mention.resource_type().is_some_and(|resource_type| resource_type.owns != Owns::Attachment)
    });
    let Some(own) = producers.max_by_key(|mention| rank(mention)).map(|mention| &mention.reference) else {
        return false;
    };
    let agrees = |mention: &Mention| {
        let other = &mention.reference;
        *mention.condition() == Condition::Fine
            && (other.version.exact().is_none() || other.version == own.version)
            && (other.unique_id.is_none() || other.unique_id == own.unique_id)
    };
    // The short cut does not hold for a vault, which is also compared with its contents, nor where a snapshot or a log
    // may differ.
    target.class() != Class::Container
        && case.evidence.previous.is_none()
        && case.evidence.all_logs().next().is_none()
        && mentions.all(agrees)
}

fn record(case: Case, state: &State, inventory: &Inventory, target: &Target, role: Role) -> Option<(Status, String)> {
    let speaks = |mention: &&Mention| {
        mention.role == role
            && mention.resource_type().is_some_and(|resource_type| resource_type.owns != Owns::Attachment)
            && mention.holder.instance().is_some_and(|index| state.instances[index].deposed.is_none())
            // A data source that read an old version was asked for it.
            && (role == Role::Producer || !matches!(mention.condition(), Condition::Superseded(None) | Condition::NotMeantToBeCurrent))
    };
    let mut speakers: Vec<_> = inventory.naming(target).filter(speaks).collect();
    speakers.sort_by_key(|mention| rank(mention));
    let lead = speakers.last()?;
    let mut presence = Presence::default();
    for mention in &speakers {
        let held = mention.reference.version.exact();
        let mut add = |id: Option<&str>, health| presence.versions.extend(id.map(|id| VersionInfo::new(id, health)));
        match mention.condition() {
            Condition::Fine | Condition::Malformed(_) => add(held, Health::Usable),
            Condition::NotMeantToBeCurrent => add(held, Health::Pending),
            Condition::Superseded(by) => {
                add(held, Health::Superseded);
                add(by.as_deref(), Health::Usable);
            }
            Condition::Disabled(_) if held.is_some() => add(held, Health::Disabled),
            Condition::Disabled(_) => {
                let recovery = Recovery { disabled: true, ..Recovery::default() };
                return Some((Status::Recoverable { until: None, recovery }, mention.holder.label(state)));
            }
            Condition::Unusable { version, how } => {
                let health = match how {
                    Unusable::Disabled => Health::Disabled,
                    Unusable::Deleted(Some(from)) if *from > case.now => Health::Usable,
                    Unusable::Deleted(_) => Health::Deleted,
                    Unusable::Destroyed => Health::Destroyed,
                };
                add(Some(version), health);
                let follows_latest = held.is_none() || target.class() != Class::Key;
                presence.latest = follows_latest.then(|| version.to_string()).or(presence.latest);
            }
        }
        if mention.is_of_whole_object() && target.class() != Class::Alias && target.container().is_none() {
            presence.unique_id = mention.reference.unique_id.as_deref().map(str::to_owned);
        }
    }
    (presence != Presence::default()).then(|| (Status::Present(presence), lead.holder.label(state)))
}

/// Orders the instances that manage versions of one object, newest last. Equal where it cannot be told.
pub fn rank(mention: &Mention) -> (bool, u64, bool) {
    let version = mention.reference.version.exact();
    let current = !matches!(mention.condition(), Condition::Superseded(None) | Condition::NotMeantToBeCurrent);
    (version.is_some(), version.and_then(|id| id.parse().ok()).unwrap_or(0), current)
}
