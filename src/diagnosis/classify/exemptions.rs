//! References that look stale and are right.

use crate::diagnosis::fault::{Exemption, Fault, Kind, Stale};
use crate::diagnosis::intent::{
    asks_for_version, is_current_managed, is_disabled_by_configuration, is_disabled_on_purpose, is_kept_previous,
    owns_one_version,
};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::old_parent::ChangedId;
use crate::diagnosis::store_rules::Spelling;
use crate::diagnosis::stores::rules_of;
use crate::diagnosis::supply::stack_with_old_name;
use crate::diagnosis::{Case, old_name};
use crate::evidence::Origin;
use crate::stores::{Class, Mention, Role};

type Test = fn(&Knowledge, &Mention, &Stale) -> bool;

/// Any one is enough. The order only decides which reason is shown.
const TESTS: [(Exemption, Test); 8] = [
    (Exemption::PathInPolicy, |knowledge, mention, stale| {
        matches!(stale.kind(), Kind::Gone | Kind::Unverified)
            && stale.lead.origin.is_cloud()
            && rules_of(mention.reference.target.store()).may_name_nothing(knowledge.case, mention)
    }),
    (Exemption::Deposed, is_deposed),
    (Exemption::DisabledByTerraform, is_disabled_and_unused),
    (Exemption::DisabledByConfiguration, |knowledge, mention, stale| {
        is_outdated(stale) && is_disabled_by_configuration(knowledge.case, mention)
    }),
    (Exemption::ManagedBesideCurrent, is_managed_beside_current),
    (Exemption::AskedForByDataSource, |knowledge, mention, stale| {
        is_outdated(stale) && asking_readers(knowledge, mention).next().is_some()
    }),
    (Exemption::ReadAgain, is_read_again),
    (Exemption::OnlyDataSourceDiffers, only_data_source_differs),
];

pub fn exemption(knowledge: &Knowledge, mention: &Mention, stale: &Stale) -> Option<Exemption> {
    TESTS.iter().find(|(_, test)| test(knowledge, mention, stale)).map(|(exemption, _)| *exemption)
}

fn is_outdated(stale: &Stale) -> bool {
    matches!(stale.lead.fault, Fault::NewerVersion { .. })
}

fn has_successor(stale: &Stale) -> bool {
    is_outdated(stale) || (stale.kind() != Kind::Malformed && stale.current().is_some())
}

fn spelling(mention: &Mention) -> &'static Spelling {
    rules_of(mention.reference.target.store()).spelling()
}

/// A deposed producer whose object is gone stays a finding, since destroying it can fail.
fn is_deposed(&Knowledge { case, .. }: &Knowledge, mention: &Mention, stale: &Stale) -> bool {
    case.is_deposed(mention) && !(stale.kind() == Kind::Gone && mention.role == Role::Producer && !has_successor(stale))
}

fn is_disabled_and_unused(&Knowledge { case, .. }: &Knowledge, mention: &Mention, stale: &Stale) -> bool {
    let Some(recovery) = stale.recovery().filter(|recovery| recovery.disabled && !stale.is_recreated()) else {
        return false;
    };
    let names_it =
        |other: &&Mention| other.reference.version.exact().is_none_or(|id| Some(id) == recovery.version.as_deref());
    let mut named = case.inventory.naming(&stale.cause).filter(names_it);
    // An alias names a key without using it.
    let is_alias = |other: &Mention| {
        let produced = other.holder.instance().and_then(|index| case.inventory.produced_by(index));
        produced.is_some_and(|own| own.reference.target.class() == Class::Alias)
    };
    let uses = |other: &Mention| other.role == Role::Consumer && !is_alias(other);
    !uses(mention)
        && case.inventory.producing(&stale.cause).filter(names_it).any(|other| is_disabled_on_purpose(case, other))
        && !named.any(uses)
}

fn is_managed_beside_current(&Knowledge { case, .. }: &Knowledge, mention: &Mention, stale: &Stale) -> bool {
    let mut peers = case
        .inventory
        .producing(&mention.reference.target)
        .filter(|it| it.reference.version == mention.reference.version);
    is_outdated(stale) && {
        let is_current_managed = is_current_managed(case, stale);
        peers.any(|peer| is_kept_previous(case, peer) || (is_current_managed && owns_one_version(case, peer)))
    }
}

/// The data sources that ask for the mention's version: the mention's own, or those that it is computed from.
fn asking_readers<'a>(knowledge: &'a Knowledge, mention: &'a Mention) -> impl Iterator<Item = &'a Mention> {
    let asks = |case: Case, it: &Mention| asks_for_version(case, rules_of(it.reference.target.store()).spelling(), it);
    let (readers, version) = (knowledge.version_readers(&mention.reference.target, asks), &mention.reference.version);
    readers
        .held_by(mention.holder)
        .chain(readers.feeding(mention.holder))
        .filter(move |it| it.reference.version == *version)
}

/// Whether the next plan asks for this version again, and not for a label or a corrected number.
pub fn is_pinned_by_reader(knowledge: &Knowledge, mention: &Mention) -> bool {
    let case = knowledge.case;
    let asks_again = |reader: &Mention| {
        let asked = case.block(reader.holder).and_then(|block| block.value_of("version"));
        asked
            .is_none_or(|(asked, _)| reader.reference.version.exact().is_some_and(|id| id.eq_ignore_ascii_case(&asked)))
    };
    mention.role != Role::Producer && !case.is_deposed(mention) && asking_readers(knowledge, mention).any(asks_again)
}

fn is_read_again(&Knowledge { case, .. }: &Knowledge, mention: &Mention, stale: &Stale) -> bool {
    let Some(instance) = mention.holder.instance().filter(|_| mention.role == Role::Reader) else { return false };
    // A data source that lists objects just leaves the missing one out at the next plan. It fails only if the vault is
    // missing.
    if spelling(mention).listing_types.contains(&&*case.state.resource_of(instance).type_name) {
        return stale.cause.class() != Class::Container;
    }
    let (reference, block) = (&mention.reference, case.block(mention.holder));
    let finds_successor = || match has_successor(stale) {
        true if stale.is_moved() => {
            block.is_some()
                && old_name::edits_of_reader(case, mention, stale).is_empty()
                && stack_with_old_name(case, mention, stale).is_none()
        }
        true => ChangedId::of(reference, stale, rules_of(reference.target.store()))
            .zip(block.as_ref())
            .is_none_or(|(ids, block)| ids.edit(block).is_none()),
        false => {
            let hard_coded =
                reference.unique_id.as_deref().zip(block.as_ref()).and_then(|(id, block)| block.hard_codes(id));
            stale.kind() == Kind::Replaced && hard_coded.is_none()
        }
    };
    mention.resource_type().is_some() && !asks_for_version(case, spelling(mention), mention) && finds_successor()
}

/// Whether only a data source suggests that the version is stale. A data source may ask for any version, so it is
/// evidence only about the instances that are computed from it.
fn only_data_source_differs(knowledge: &Knowledge, mention: &Mention, stale: &Stale) -> bool {
    let target = &mention.reference.target;
    stale.lead.origin == Origin::State
        && stale.is_about_version()
        && knowledge.case.inventory.producing(target).next().is_none()
        && knowledge.readers(target).feeding(mention.holder).next().is_none()
}
