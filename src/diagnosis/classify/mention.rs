//! A reference's status where it stands: a producer, a data source and a consumer each read a store in their own way.

use super::container::status_of_reference;
use super::{exemptions, form};
use crate::diagnosis::case::Case;
use crate::diagnosis::fault::{Fault, Kind, ProvenFault, ReferenceStatus, Stale, Successor, Unverified};
use crate::diagnosis::intent::{asks_for_version, pinned_user};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::old_parent::ChangedId;
use crate::diagnosis::stores::rules_of;
use crate::evidence::{Origin, Presence};
use crate::stores::{Condition, Mention, Reference, Role, Usage, Version};

pub fn status_of_mention(knowledge: &Knowledge, mention: &Mention) -> ReferenceStatus {
    let (case, target) = (knowledge.case, &mention.reference.target);
    let (store, own) = (rules_of(target.store()), status_of_reference(knowledge, &mention.reference, mention.usage));
    let versioning = store.versioning(target);
    let reads_latest = || mention.resource_type().is_some() && !asks_for_version(case, store.spelling(), mention);
    let status = match (mention.role, mention.condition()) {
        (Role::Producer, Condition::Malformed(why)) => form::malformed(knowledge, mention, why, own),
        (Role::Producer, _) if versioning.refresh_takes_latest => after_refresh(knowledge, mention, own),
        (Role::Producer, _) if matches!(own, ReferenceStatus::Healthy) => {
            store.outside_write(knowledge, mention).map_or(own, ReferenceStatus::from)
        }
        (Role::Reader, _) if versioning.reader_gets_latest && reads_latest() => {
            unusable_latest(knowledge, mention).unwrap_or(own)
        }
        _ => own,
    };
    let ReferenceStatus::Stale(mut stale) = status else { return status };
    keep_version_in_use(case, mention, &mut stale);
    if is_right_again(mention, &stale) {
        return ReferenceStatus::Healthy;
    }
    match exemptions::exemption(knowledge, mention, &stale) {
        Some(exemption) => fault_of_pinned(knowledge, mention, &stale).unwrap_or(ReferenceStatus::Exempt(exemption)),
        None if has_conflicting_ids(case, mention, &stale) => unverified_ids(*stale).into(),
        None => ReferenceStatus::Stale(stale),
    }
}

/// Keeps a key on its version when its vault was re-created. The key must get the vault's new id, or the next apply
/// purges it, but it need not move to a newer version too.
fn keep_version_in_use(case: Case, mention: &Mention, stale: &mut Stale) {
    let has_own_version = |it: &ProvenFault| matches!(it.fault, Fault::NewerVersion { is_held_disabled: false, .. });
    if let (Fault::Recreated { id: Some(vault), .. }, Some(instance)) = (&stale.lead.fault, mention.holder.instance())
        && mention.role == Role::Producer
        && stale.other_faults.iter().any(has_own_version)
        && pinned_user(case, &mention.reference, &case.state.address(instance)).is_some()
    {
        stale.successor = Successor::Known(mention.reference.clone().with_unique_id(Some(vault)));
    }
}

/// The status of the latest version, if that is disabled, deleted or destroyed.
fn unusable_latest(knowledge: &Knowledge, mention: &Mention) -> Option<ReferenceStatus> {
    let latest = Reference { version: Version::Latest, existed_at: None, ..mention.reference.clone() };
    let status = status_of_reference(knowledge, &latest, mention.usage);
    let is_unusable =
        |stale: &Stale| stale.is_about_version() && matches!(stale.kind(), Kind::Recoverable | Kind::Gone);
    status.stale().is_some_and(is_unusable).then_some(status)
}

fn after_refresh(knowledge: &Knowledge, mention: &Mention, own: ReferenceStatus) -> ReferenceStatus {
    let successor = own.stale().and_then(Stale::current).and_then(|to| to.version.exact()).map(str::to_owned);
    let moves_on = matches!(own, ReferenceStatus::Healthy) || successor.is_some();
    let mut status = moves_on.then(|| unusable_latest(knowledge, mention)).flatten().unwrap_or(own);
    if let ReferenceStatus::Stale(stale) = &mut status
        && let Fault::VersionLost { survivor, current: None, .. } = &mut stale.lead.fault
    {
        let newest = knowledge.found(&mention.reference).and_then(Presence::current).map(|version| version.id.clone());
        // If any version is left, name it as the survivor. After a forget, the next scan would only recommend a
        // put-back.
        *survivor = successor.or(newest);
    }
    status
}

/// A re-created secret counts its versions afresh, so a consumer's number can lead to the current version by chance.
fn is_right_again(mention: &Mention, stale: &Stale) -> bool {
    let own = &mention.reference;
    let is_same =
        |to: &Reference| to.target == own.target && to.version == own.version && to.unique_id == own.unique_id;
    mention.role == Role::Consumer
        && stale.kind() == Kind::Replaced
        && own.version.exact().is_some()
        && stale.current().is_some_and(is_same)
}

/// A data source that asks for an old version fails every plan once that version is disabled.
fn fault_of_pinned(knowledge: &Knowledge, mention: &Mention, stale: &Stale) -> Option<ReferenceStatus> {
    let is_pinned = stale.kind() == Kind::Outdated && exemptions::is_pinned_by_reader(knowledge, mention);
    is_pinned
        .then(|| status_of_reference(knowledge, &mention.reference, Usage::Pinned))
        .filter(|it| it.stale().is_some())
}

/// Two ids do not show which is the later, and a repoint at the earlier one purges the live object. So a producer does
/// not follow another state's record, nor the record of a vault whose own configuration agrees with the producer.
fn has_conflicting_ids(case: Case, mention: &Mention, stale: &Stale) -> bool {
    let store = rules_of(stale.cause.store());
    let is_candidate = mention.role == Role::Producer && stale.kind() == Kind::Replaced;
    let Some(ids) = ChangedId::of(&mention.reference, stale, store).filter(|_| is_candidate) else { return false };
    let agrees_with_producer = |vault: &Mention| {
        let configured = case.block(vault.holder).zip(vault.reference.unique_id.as_deref());
        vault.role == Role::Producer
            && vault.is_of_whole_object()
            && configured.is_some_and(|(block, recorded)| store.arguments_lead_to(&block, ids.old, recorded).is_some())
    };
    match stale.lead.origin {
        Origin::OtherState => true,
        Origin::State => case.inventory.producing(&stale.cause).any(agrees_with_producer),
        _ => false,
    }
}

fn unverified_ids(stale: Stale) -> Stale {
    let lead = ProvenFault { fault: Fault::Unverified(Unverified::ConflictingIds), ..stale.lead.clone() };
    Stale { lead, other_faults: stale.faults().cloned().collect(), successor: Successor::Unknown, ..stale }
}
