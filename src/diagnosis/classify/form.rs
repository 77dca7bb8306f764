//! A producer whose own attributes name nothing usable, and what the rest of the state proves them to be.

use super::versions;
use crate::diagnosis::fault::{Fault, Kind, ProvenFault, ReferenceStatus, Stale, Successor};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::stores::rules_of;
use crate::evidence::{Origin, Status};
use crate::stores::{Mention, Reference, Target};

/// A deletion must be dealt with before the instance's form, and so must a vault that has moved.
pub fn malformed(
    knowledge: &Knowledge,
    mention: &Mention,
    why: &'static str,
    status: ReferenceStatus,
) -> ReferenceStatus {
    let (reference, vault) = (&mention.reference, mention.reference.target.outermost());
    let malformed = ProvenFault {
        fault: Fault::Malformed(why),
        subject: vault.clone(),
        origin: Origin::State,
        source_label: String::new(),
    };
    let comes_first = |own: &Stale| {
        matches!(own.kind(), Kind::Gone | Kind::Recoverable)
            || (own.kind() == Kind::Replaced && reference.unique_id.is_some())
    };
    let own = match status {
        ReferenceStatus::Stale(mut own) if comes_first(&own) => {
            own.other_faults.push(malformed);
            return ReferenceStatus::Stale(own);
        }
        ReferenceStatus::Stale(own) => Some(own),
        _ => None,
    };
    let newer = own.as_ref().and_then(|own| own.current().cloned());
    let versioned =
        newer.or_else(|| reference.version.exact().map(|_| reference.clone())).or_else(|| latest(knowledge, reference));
    let corrected =
        vault_id(knowledge, mention, &vault).zip(versioned).map(|(id, versioned)| versioned.with_unique_id(Some(&id)));
    let other_faults = own.iter().flat_map(|own| own.faults()).cloned().collect();
    Stale { other_faults, ..Stale::new(malformed, Successor::or_unknown(corrected)) }.into()
}

/// The vault's id: from the evidence, from the instance's other attributes, or else from other instances in that vault.
fn vault_id(knowledge: &Knowledge, mention: &Mention, vault: &Target) -> Option<String> {
    let known = knowledge.unique_id(vault, &mention.reference).map(|(id, _)| id.to_owned());
    let own_copy = || rules_of(vault.store()).container_id_in(&mention.holder.values(knowledge.case.state), vault);
    let neighbours = knowledge.case.inventory.mentions.iter().filter(|other| other.reference.target.is_within(vault));
    known
        .or_else(own_copy)
        .or_else(|| neighbours.clone().find_map(|other| other.reference.unique_id.as_deref().map(str::to_owned)))
}

fn latest(knowledge: &Knowledge, reference: &Reference) -> Option<Reference> {
    knowledge.facts(&reference.target, reference).find_map(|fact| match fact.status {
        Status::Present(presence) => versions::current(reference, presence),
        _ => None,
    })
}
