//! What a state and its configuration mean by an old or disabled version. Such a version is often there on purpose.

use super::case::Case;
use super::fault::Stale;
use super::state_facts::rank;
use super::store_rules::Spelling;
use crate::state::Address;
use crate::stores::{Class, Condition, Mention, Owns, Reference, ResourceType, Role, Usage};

/// Whether a data source asks for one version, and not for whichever is current.
pub fn asks_for_version(case: Case, spelling: &Spelling, reader: &Mention) -> bool {
    let is_current = |value: &str| value.is_empty() || spelling.current_version_words.contains(&value);
    let asks = |argument: &&str| {
        let block = case.block(reader.holder).filter(|block| !block.is_null(argument));
        block.is_some_and(|block| block.value_of(argument).is_none_or(|(value, _)| !is_current(&value)))
    };
    matches!(reader.condition(), Condition::Superseded(None) | Condition::NotMeantToBeCurrent)
        || spelling.version_arguments.iter().any(asks)
}

/// Whether the instance stands beside a newer version's instance, or holds a label of its own.
pub fn is_kept_previous(case: Case, mention: &Mention) -> bool {
    let manages_version = |mention: &Mention| {
        mention.role == Role::Producer
            && mention.resource_type().is_some_and(|resource_type| resource_type.owns == Owns::Version)
            && !case.is_deposed(mention)
    };
    // A newer version that the configuration disables is no successor: this one is still the one in use.
    let is_newer = |other: &Mention| {
        manages_version(other)
            && *other.condition() != Condition::NotMeantToBeCurrent
            && other.reference.version != mention.reference.version
            && rank(other) > rank(mention)
            && !is_disabled_on_purpose(case, other)
    };
    manages_version(mention)
        && (*mention.condition() == Condition::NotMeantToBeCurrent
            || case.inventory.producing(&mention.reference.target).any(is_newer))
}

/// Whether some instance manages the current version. Before a refresh, two instances can both claim that, so the
/// cloud's answer decides.
pub fn is_current_managed(case: Case, stale: &Stale) -> bool {
    let is_current = |other: &Mention| stale.current().is_some_and(|to| to.version == other.reference.version);
    case.inventory.producing(&stale.cause).any(|other| owns_one_version(case, other) && is_current(other))
}

/// Whether the instance stands for a version that is not meant to be the current one, and so must never follow that.
pub fn is_retired(case: Case, mention: &Mention) -> bool {
    owns_one_version(case, mention) && (is_disabled_on_purpose(case, mention) || is_kept_previous(case, mention))
}

pub fn owns_one_version(case: Case, mention: &Mention) -> bool {
    mention.role == Role::Producer
        && mention.resource_type().is_some_and(ResourceType::is_one_version)
        && !case.is_deposed(mention)
}

/// Without a configuration to read, what the state records as disabled is taken to be meant.
pub fn is_disabled_on_purpose(case: Case, producer: &Mention) -> bool {
    matches!(producer.condition(), Condition::Disabled(_))
        && (case.block(producer.holder).is_none() || is_disabled_by_configuration(case, producer))
}

pub fn is_disabled_by_configuration(case: Case, producer: &Mention) -> bool {
    let Condition::Disabled(argument) = producer.condition() else { return false };
    let enabled =
        producer.resource_type().and_then(|resource_type| resource_type.applying.switch).map(|(_, enabled)| enabled);
    let block = case.block(producer.holder).filter(|block| !block.is_null(argument));
    block.is_some_and(|block| block.value_of(argument).is_none_or(|(value, _)| Some(&*value) != enabled))
}

/// A consumer that is computed from the key at `producer`, and would move to another version with it.
pub fn pinned_user<'a>(case: Case<'a>, key: &Reference, producer: &Address) -> Option<&'a Mention> {
    let name = producer.in_configuration();
    case.inventory.naming(&key.target).filter(|_| key.target.class() == Class::Key).find(|user| {
        user.role == Role::Consumer
            && user.usage != Usage::Ignored
            && user.reference.version == key.version
            && user.holder.instance().is_some_and(|user| case.state.depends_on_name(user, &name))
    })
}
