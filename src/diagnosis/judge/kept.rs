//! References that look stale and are right.

use super::Staleness;
use crate::diagnosis::old_id::names_old_vault;
use crate::diagnosis::state_facts::rank;
use crate::diagnosis::{Case, Kind};
use crate::evidence::Origin;
use crate::stores::{Class, Condition, Mention, Owns, ResourceType, Role};

/// The data sources that name whatever is in a store.
const LISTS: [&str; 9] = [
    "azurerm_key_vault_secrets",
    "azurerm_key_vault_certificates",
    "aws_secretsmanager_secrets",
    "aws_secretsmanager_secret_versions",
    "aws_ssm_parameters_by_path",
    "google_secret_manager_secrets",
    "google_secret_manager_regional_secrets",
    "google_kms_crypto_keys",
    "google_kms_crypto_key_versions",
];

pub fn reason(case: Case, mention: &Mention, staleness: &Staleness) -> Option<&'static str> {
    let moves_on =
        staleness.kind == Kind::Outdated || (staleness.kind != Kind::Malformed && staleness.current.is_some());
    if case.is_deposed(mention) && !(staleness.kind == Kind::Gone && mention.role == Role::Producer && !moves_on) {
        return Some("a deposed object, which the next apply destroys");
    }
    if staleness.recovery.as_ref().is_some_and(|recovery| recovery.disabled)
        && is_switched_off(case, mention, staleness)
    {
        return Some("Terraform itself disabled it, and nothing uses it");
    }
    if staleness.kind == Kind::Outdated && is_configured_off(case, mention) {
        return Some("the configuration disables it; repointed, it would disable the current version");
    }
    if staleness.kind == Kind::Outdated {
        let mut peers = case
            .inventory
            .naming(&mention.reference.target)
            .filter(|peer| peer.reference.version == mention.reference.version);
        let current_is_managed = is_current_managed(case, staleness);
        if peers.any(|peer| is_kept_previous(case, peer) || (current_is_managed && owns_one_version(case, peer))) {
            return Some("kept on purpose: this state manages this version besides the current one");
        }
        if asking_readers(case, mention).next().is_some() {
            return Some("a data source asks for this very version");
        }
    }
    let is_typed = || mention.reference.incarnation.as_deref().and_then(|id| case.block(mention.holder)?.types_in(id));
    let follows = || match staleness.current {
        None if !moves_on => staleness.kind == Kind::Replaced && is_typed().is_none(),
        _ => moves_on && names_old_vault(case, mention, staleness).is_none(),
    };
    let reads_it = || mention.row().is_some() && !asks_for_version(case, mention) && follows();
    if mention.role == Role::Reader && (reads_it() || is_listed(case, mention, staleness)) {
        return Some("a data source, which the next plan reads again");
    }
    // A data source may name any version, so it speaks only for what is computed from it.
    let claimants = || case.inventory.naming(&mention.reference.target).filter(|other| other.row().is_some());
    let by_readers_alone = staleness.said.origin == Origin::State
        && staleness.version_only
        && claimants().all(|other| other.role == Role::Reader);
    (by_readers_alone && !claimants().any(|reader| case.feeds(reader, mention.holder)))
        .then_some("it differs from a data source's version; only the cloud can tell which is current")
}

/// The data sources that ask for the version which it names: itself, or those that it is computed from.
fn asking_readers<'a>(case: Case<'a>, mention: &'a Mention) -> impl Iterator<Item = &'a Mention> {
    case.inventory.naming(&mention.reference.target).filter(move |peer| {
        peer.role == Role::Reader
            && peer.reference.version == mention.reference.version
            && asks_for_version(case, peer)
            && (peer.holder == mention.holder || case.feeds(peer, mention.holder))
    })
}

/// Whether the next plan asks for this version again, and not for a label or a corrected number.
pub fn is_pinned_by_reader(case: Case, mention: &Mention) -> bool {
    let asks_again = |reader: &Mention| {
        let asked = case.block(reader.holder).and_then(|block| block.value_of("version"));
        asked
            .is_none_or(|(asked, _)| reader.reference.version.exact().is_some_and(|id| id.eq_ignore_ascii_case(&asked)))
    };
    mention.role != Role::Producer && !case.is_deposed(mention) && asking_readers(case, mention).any(asks_again)
}

/// A list is shorter at the next plan, unless it is the vault itself that is missing.
fn is_listed(case: Case, mention: &Mention, staleness: &Staleness) -> bool {
    let is_list =
        mention.holder.instance().is_some_and(|index| LISTS.contains(&&*case.state.resource_of(index).type_name));
    is_list && staleness.cause.class() != Class::Container
}

/// A version whose instance stands beside a newer one's, or that holds a label of its own.
pub(in crate::diagnosis) fn is_kept_previous(case: Case, mention: &Mention) -> bool {
    let manages_version = |mention: &Mention| {
        mention.role == Role::Producer
            && mention.row().is_some_and(|row| row.owns == Owns::Version)
            && !case.is_deposed(mention)
    };
    let is_newer = |other: &Mention| {
        manages_version(other)
            && *other.condition() != Condition::Kept
            && other.reference.version != mention.reference.version
            && rank(other) > rank(mention)
    };
    manages_version(mention)
        && (*mention.condition() == Condition::Kept || case.inventory.naming(&mention.reference.target).any(is_newer))
}

/// Unrefreshed, two of AWS's versions both claim to be current; only the cloud tells their order.
pub(in crate::diagnosis) fn is_current_managed(case: Case, staleness: &Staleness) -> bool {
    let is_current =
        |other: &Mention| staleness.current.as_ref().is_some_and(|to| to.version == other.reference.version);
    case.inventory.naming(&staleness.cause).any(|other| owns_one_version(case, other) && is_current(other))
}

/// Whether it stands for a version that is not meant to be the current one, and so must never follow that.
pub(in crate::diagnosis) fn is_retired(case: Case, mention: &Mention) -> bool {
    let is_off = match case.block(mention.holder) {
        Some(_) => is_configured_off(case, mention),
        None => matches!(mention.condition(), Condition::Disabled(_)),
    };
    owns_one_version(case, mention) && (is_off || is_kept_previous(case, mention))
}

fn owns_one_version(case: Case, mention: &Mention) -> bool {
    mention.role == Role::Producer
        && mention.row().is_some_and(ResourceType::is_one_version)
        && !case.is_deposed(mention)
}

pub(in crate::diagnosis) fn asks_for_version(case: Case, reader: &Mention) -> bool {
    let pins = |argument: &&str| {
        case.block(reader.holder).is_some_and(|block| {
            !block.is_null(argument)
                && block
                    .value_of(argument)
                    .is_none_or(|(value, _)| !["", "latest", "AWSCURRENT", "-1"].contains(&&*value))
        })
    };
    matches!(reader.condition(), Condition::Superseded(None) | Condition::Kept)
        || ["version", "version_id", "version_stage"].iter().any(pins)
}

fn is_switched_off(case: Case, mention: &Mention, staleness: &Staleness) -> bool {
    let version = staleness.recovery.as_ref().and_then(|recovery| recovery.version.as_deref());
    let mut named = case
        .inventory
        .naming(&staleness.cause)
        .filter(|other| other.reference.version.exact().is_none_or(|id| Some(id) == version));
    let on_purpose = |producer: &Mention| {
        matches!(producer.condition(), Condition::Disabled(_))
            && (case.block(producer.holder).is_none() || is_configured_off(case, producer))
    };
    // An alias names a key without using it.
    let is_alias = |other: &Mention| {
        let produced = other.holder.instance().and_then(|index| case.inventory.produced_by(index));
        produced.is_some_and(|own| own.reference.target.class() == Class::Alias)
    };
    let uses = |other: &Mention| other.role == Role::Consumer && !is_alias(other);
    !uses(mention) && named.clone().any(on_purpose) && !named.any(uses)
}

fn is_configured_off(case: Case, producer: &Mention) -> bool {
    let Condition::Disabled(argument) = producer.condition() else { return false };
    case.block(producer.holder).is_some_and(|block| {
        !block.is_null(argument)
            && block.value_of(argument).is_none_or(|(value, _)| !["true", "ENABLED"].contains(&&*value))
    })
}
