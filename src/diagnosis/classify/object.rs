//! Holds a reference against what is known of the object itself.

use jiff::Timestamp;

use super::versions;
use crate::diagnosis::fault::{Fault, Kind, ProvenFault, ReferenceStatus, Stale, Successor, Unverified};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::stores::rules_of;
use crate::evidence::Fact;
use crate::evidence::{Origin, Presence, Status};
use crate::stores::{Reference, Target, Usage};

/// The most trusted fact that decides. A state or a log can prove a reference stale, but never healthy.
pub fn status(knowledge: &Knowledge, reference: &Reference, usage: Usage) -> ReferenceStatus {
    let target = &reference.target;
    let mut unverified = None;
    for fact in knowledge.facts(target, reference) {
        let status = match fact.status {
            Status::Present(presence) => present(knowledge, reference, usage, fact, presence),
            _ => absence(target, reference, fact).map_or(ReferenceStatus::Unchecked, ReferenceStatus::from),
        };
        match &status {
            ReferenceStatus::Stale(stale) if stale.kind() == Kind::Unverified => {
                unverified = unverified.or(Some(status))
            }
            ReferenceStatus::Unchecked => {}
            ReferenceStatus::Healthy if fact.origin > Origin::Operator => {}
            _ => return status,
        }
    }
    unverified.unwrap_or(ReferenceStatus::Unchecked)
}

/// The fault of an object or vault that the store does not show as present.
pub fn absence(target: &Target, reference: &Reference, fact: Fact) -> Option<Stale> {
    let fault = match fact.status {
        Status::Present(_) => return None,
        Status::Gone { proof, .. } => Fault::Purged { proof: proof.clone() },
        Status::Unknown { why, next_step, .. } => {
            Fault::Unverified(Unverified::Unanswered { why: why.clone(), next_step: next_step.clone() })
        }
        Status::Recoverable { until, recovery } => {
            let ids = reference.unique_id.as_deref().zip(recovery.unique_id.as_deref());
            let is_namesake = ids.is_some_and(|(held, deleted)| !target.is_same_unique_id(held, deleted));
            Fault::Recoverable { recovery: recovery.clone(), until: *until, is_version: false, is_namesake }
        }
    };
    Some(Stale::new(fact.proves(target, fault), Successor::None))
}

pub fn recreated(target: &Target, fact: Fact) -> ProvenFault {
    let created = if let Status::Present(presence) = fact.status { presence.created } else { None };
    let id = fact.status.unique_id();
    let place = id.and_then(|id| rules_of(target.store()).place_of(id));
    fact.proves(target, Fault::Recreated { id: id.map(str::to_owned), created, place })
}

fn present(
    knowledge: &Knowledge,
    reference: &Reference,
    usage: Usage,
    fact: Fact,
    presence: &Presence,
) -> ReferenceStatus {
    let target = &reference.target;
    if is_another_object(knowledge, reference, presence) {
        let needs_version = reference.version.exact().is_some();
        if needs_version && presence.versions.is_empty() && fact.origin.is_cloud() {
            return Stale::new(fact.proves(target, Fault::RecreatedEmpty), Successor::None).into();
        }
        let stale =
            Stale::new(recreated(target, fact), Successor::or_unknown(versions::successor(reference, presence)));
        return if needs_version { versions::with_unusable_successor(stale, fact, presence) } else { stale }.into();
    }
    match rules_of(target.store()).behind_alias(target, presence) {
        Some(key) => match status(knowledge, &key, usage) {
            ReferenceStatus::Unchecked => ReferenceStatus::Healthy,
            of_key => of_key,
        },
        None => versions::status(knowledge, reference, usage, fact, presence),
    }
}

/// Whether the name now has another id, or belongs to an object that was created after the reference was made.
fn is_another_object(knowledge: &Knowledge, reference: &Reference, presence: &Presence) -> bool {
    let target = &reference.target;
    let ids = reference.unique_id.as_deref().zip(presence.unique_id.as_deref());
    let predates = |reference: &Reference| reference.existed_at().zip(presence.created).is_some_and(is_before);
    // A consumer records no time of creation, so use that of a producer with the same version.
    let producer_predates = || {
        let mut producers = knowledge.case.inventory.producing(target);
        reference.version.exact().is_some()
            && producers
                .any(|producer| producer.reference.version == reference.version && predates(&producer.reference))
    };
    ids.is_some_and(|(held, now)| !target.is_same_unique_id(held, now))
        || predates(reference)
        || (presence.created.is_some() && producer_predates())
}

/// Some providers record whole seconds only.
fn is_before((existed, created): (Timestamp, Timestamp)) -> bool {
    let rounding = if existed.subsec_nanosecond() == 0 { 999_999_999 } else { 0 };
    created.as_nanosecond() > existed.as_nanosecond() + rounding
}
