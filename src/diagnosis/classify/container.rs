//! Puts what is known of a reference's vault beside what is known of its object.

use super::{object, relocated};
use crate::diagnosis::fault::{Kind, ProvenFault, ReferenceStatus, Stale, Successor};
use crate::diagnosis::knowledge::Knowledge;
use crate::evidence::Fact;
use crate::stores::{Reference, Target, Usage};

pub fn status_of_reference(knowledge: &Knowledge, reference: &Reference, usage: Usage) -> ReferenceStatus {
    relocated::status(knowledge, reference, usage, under_own_name(knowledge, reference, usage))
}

fn under_own_name(knowledge: &Knowledge, reference: &Reference, usage: Usage) -> ReferenceStatus {
    let Some(vault) = reference.target.container() else { return object::status(knowledge, reference, usage) };
    if let Some(deleted) = deletion(knowledge, &vault, reference) {
        return deleted.into();
    }
    let silence = knowledge.facts(&vault, reference).next().filter(|fact| !fact.is_settled());
    let own = match object::status(knowledge, reference, usage) {
        ReferenceStatus::Unchecked => silence
            .and_then(|fact| object::absence(&vault, reference, fact))
            .map_or(ReferenceStatus::Unchecked, Into::into),
        own => own,
    };
    let is_other = |now: &str| reference.unique_id.as_ref().is_some_and(|held| !vault.is_same_unique_id(held, now));
    if reference.target.has_id_of_container()
        && let Some((id, fact)) = knowledge.unique_id(&vault, reference).filter(|(now, _)| is_other(now))
    {
        return in_recreated_vault(reference, own, id, object::recreated(&vault, fact)).into();
    }
    let is_vaults_fault = |stale: &Stale| match stale.kind() {
        Kind::Replaced => knowledge.has_moved(&vault) || silence.is_some(),
        kind => kind == Kind::Unverified,
    };
    match own {
        ReferenceStatus::Stale(own) if is_vaults_fault(&own) => Stale { cause: vault, ..*own }.into(),
        own => own,
    }
}

/// A statement or a log does not overrule what the cloud said of the object itself.
fn deletion(knowledge: &Knowledge, vault: &Target, reference: &Reference) -> Option<Stale> {
    let is_from_cloud = |fact: Fact| fact.origin.is_cloud() && fact.is_settled();
    let fact = knowledge.facts(vault, reference).find(Fact::is_settled)?;
    object::absence(vault, reference, fact)
        .filter(|_| fact.origin.is_cloud() || !knowledge.facts(&reference.target, reference).any(is_from_cloud))
}

fn in_recreated_vault(reference: &Reference, own: ReferenceStatus, id: &str, recreated: ProvenFault) -> Stale {
    let has_same_value = matches!(own, ReferenceStatus::Healthy);
    let ReferenceStatus::Stale(own) = own else {
        return Stale {
            has_same_value,
            ..Stale::new(recreated, Successor::Known(reference.clone().with_unique_id(Some(id))))
        };
    };
    let successor = match (own.kind(), own.successor.clone()) {
        (Kind::Gone | Kind::Recoverable, Successor::None) => {
            let cause = if own.kind() == Kind::Gone { recreated.subject.clone() } else { own.cause.clone() };
            return Stale { cause, other_faults: [own.other_faults, vec![recreated]].concat(), ..*own };
        }
        (_, Successor::Known(to)) => Successor::Known(to.with_unique_id(Some(id))),
        // The version is right, or there is none to get wrong.
        (_, Successor::None) if own.kind() == Kind::Outdated || reference.version.exact().is_none() => {
            Successor::Known(reference.clone().with_unique_id(Some(id)))
        }
        _ => Successor::Unknown,
    };
    Stale { other_faults: own.faults().cloned().collect(), ..Stale::new(recreated, successor) }
}
