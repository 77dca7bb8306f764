//! Whether an apply would write the configured value over a rotated one.

use super::fault::Kind;
use super::situation::Producer;
use crate::config::{Block, Location};
use crate::evidence::Planned;
use crate::plan::Action;
use crate::state::Node;
use crate::stores::{Condition, ReadsBack, Writing};

pub enum ConfiguredValue {
    /// The configuration ignores this argument.
    Ignored(&'static str, Location),
    WriteOnly(Location),
    /// It sets no value, or the live one.
    Harmless,
    /// This argument gives a value that is not the live one.
    Enforced(&'static str),
    /// This argument has changed since Terraform wrote it, and may now be the live value.
    Changed(&'static str),
    Unseen,
}

impl ConfiguredValue {
    /// `None` for a type whose configuration holds no value.
    pub fn of(producer: &Producer) -> Option<Self> {
        let writing = producer.resource_type.enforced_value()?;
        let held = producer.attributes();
        let by_files = || match by_files(producer, writing, held.as_ref()) {
            Self::Enforced(argument) => compared(producer, argument, held.as_ref()),
            value => value,
        };
        Some(match by_plan(producer, writing).unwrap_or_else(by_files) {
            Self::Enforced(_) | Self::Unseen if producer.gets_live_value => Self::Harmless,
            value => value,
        })
    }
}

/// Whether the instance's version was rotated, and a new value in the configuration will destroy whichever it stands for.
pub fn replaces_own_version(producer: &Producer) -> bool {
    let Some((writing, held)) = producer.resource_type.applying.value.as_ref().zip(producer.attributes()) else {
        return false;
    };
    let has_new_write_only_version = || {
        let block = producer.block.as_ref().filter(|block| !block.ignores(writing.write_only_version));
        let configured = block.and_then(|block| block.value_of(writing.write_only_version));
        configured.zip(held.get(writing.write_only_version).as_plain()).is_some_and(|((new, _), old)| new != old)
    };
    let planned = producer.case().evidence.planned.as_ref();
    let is_replaced =
        planned.and_then(|it| it.plan.change_of_recorded(&producer.address)).map(|it| it.action == Action::Replace);
    let has_new_value = || match ConfiguredValue::of(producer) {
        Some(ConfiguredValue::Changed(_)) => is_replaced != Some(false),
        Some(ConfiguredValue::WriteOnly(_)) => is_replaced.unwrap_or_else(has_new_write_only_version),
        _ => false,
    };
    producer.is_in_state()
        && !producer.is_tainted()
        && producer.kind() == Some(Kind::Outdated)
        && producer.resource_type.destroys_version(&held)
        && producer.has_new_value()
        && has_new_value()
}

/// A plan decides, for a type whose refresh reads the newest value.
fn by_plan(producer: &Producer, writing: &Writing) -> Option<ConfiguredValue> {
    let evidence = producer.case().evidence;
    let before_edits = || {
        of_plan(producer, writing, evidence.planned_before_edits.as_ref()?)
            .filter(|it| matches!(it, ConfiguredValue::Harmless))
    };
    let value = evidence.planned.as_ref().map_or_else(before_edits, |planned| of_plan(producer, writing, planned));
    value.filter(|_| !producer.block.as_ref().is_some_and(Block::has_passing_edit))
}

fn of_plan(producer: &Producer, writing: &Writing, planned: &Planned) -> Option<ConfiguredValue> {
    let planned = Some(planned).filter(|planned| !planned.skips_refresh())?;
    let change = planned.plan.change_of_recorded(&producer.address)?;
    let (before, after) = (change.before.node(), change.after.node());
    let changes =
        |argument: &&&str| !before.get(argument).is_unset() && !before.get(argument).equals(after.get(argument));
    (writing.reads == ReadsBack::Newest && matches!(change.action, Action::Nothing | Action::Update)).then(|| {
        writing
            .arguments
            .iter()
            .find(changes)
            .map_or(ConfiguredValue::Harmless, |argument| ConfiguredValue::Enforced(argument))
    })
}

/// `held` is the instance's attributes, which show the argument that a variable gave a value.
fn by_files(producer: &Producer, writing: &Writing, held: Option<&Node>) -> ConfiguredValue {
    let Some(block) = &producer.block else { return ConfiguredValue::Unseen };
    let in_force = arguments_in_force(block, writing, held);
    match (in_force.iter().find(|argument| !block.ignores(argument)), in_force.first()) {
        (Some(argument), _) => ConfiguredValue::Enforced(argument),
        (None, Some(argument)) => ConfiguredValue::Ignored(argument, block.location()),
        (None, None) if block.sets(writing.write_only) => ConfiguredValue::WriteOnly(block.location()),
        (None, None) => ConfiguredValue::Harmless,
    }
}

/// The arguments exclude each other, so a computed one is null while another gives the value.
fn arguments_in_force(block: &Block, writing: &Writing, held: Option<&Node>) -> Vec<&'static str> {
    let was_given = |argument: &str| held.is_none_or(|held| !held.get(argument).is_unset());
    let another_gives = writing.arguments.iter().any(|other| was_given(other) && !block.is_null(other));
    let is_unused = |argument: &str| block.is_null(argument) || (another_gives && block.value_of(argument).is_none());
    let mut in_force = writing.arguments.to_vec();
    in_force.retain(|argument| block.sets(argument) && (was_given(argument) || !is_unused(argument)));
    in_force.sort_by_key(|argument| block.is_null(argument));
    in_force
}

/// Before a refresh, the state has the value that Terraform wrote. After one, it has the rotated value.
fn compared(producer: &Producer, argument: &'static str, held: Option<&Node>) -> ConfiguredValue {
    let configured = producer.block.as_ref().and_then(|block| block.value_of(argument));
    let is_held =
        configured.zip(held.and_then(|held| held.text(argument))).map(|((configured, _), held)| configured == held);
    let current = producer.stale.and_then(|stale| stale.current()?.version.exact());
    let is_repointed = producer.case().evidence.repointed.contains_key(&producer.address);
    match (producer.record.map(|record| record.mention.condition()), is_held) {
        (Some(Condition::Superseded(Some(seen))), Some(true)) if current == Some(seen) => ConfiguredValue::Harmless,
        (Some(Condition::Superseded(Some(_))), _) => ConfiguredValue::Enforced(argument),
        (_, Some(false)) if !is_repointed => ConfiguredValue::Changed(argument),
        _ => ConfiguredValue::Enforced(argument),
    }
}
