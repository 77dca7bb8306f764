//! Who wrote the live value. A store does not say, so these are the signs that it was not Terraform.

use jiff::{SignedDuration, Timestamp};

use super::generator;
use super::judge::{Judge, Step};
use super::planned_value::{Content, PlannedValue, value_in};
use crate::config::Block;
use crate::evidence::Presence;
use crate::state::{Address, Node};
use crate::stores::{Condition, NewVersion, ReadsBack, Reference, Role};

/// The signs that the value which the instance stands for came from outside Terraform.
pub fn is_written_by_other(judge: &Judge, step: Step, before: &Reference, planned: &PlannedValue) -> bool {
    let Some((instance, recorded)) = judge.recorded(step).zip(judge.recorded_mention(step)) else {
        return step.change.is_import;
    };
    let (state, own) = (judge.subject.state, &recorded.reference);
    let Some(writing) = &step.resource_type.applying.value else { return false };
    let (held, seen) = (state.attributes(instance), step.change.before.node());
    let differs = |held: Option<&str>, seen: Option<&str>| held.zip(seen).is_some_and(|(held, seen)| held != seen);
    let changed_by_refresh = differs(value_in(writing, &held), value_in(writing, &seen))
        || differs(own.version.exact(), before.version.exact())
        || own.existed_at.zip(before.existed_at).is_some_and(|(held, seen)| !is_same_time(held, seen));
    let is_own = before.version.exact().and_then(|id| is_own_by_id(step, id));
    let lacks_result = |live| generator::is_not_in_live_value(judge, step, planned.argument, live);
    changed_by_refresh
        || step.change.is_import
        || matches!(recorded.condition(), Condition::Superseded(Some(_)))
        || is_own == Some(false)
        || is_adopted(judge, &state.address(instance), &held)
        || was_imported(judge, step, instance, &held)
        || was_earlier_value(judge, step, planned)
        || left_consumers_behind(judge, step, instance, before)
        || is_namesake_of_earlier(judge, step, own)
        || (is_own.is_none()
            && planned.content == Content::KnownAfterApply
            && value_in(writing, &seen).is_some_and(lacks_result))
}

/// A version that has another time under the same number belongs to a secret that was re-created.
fn is_namesake_of_earlier(judge: &Judge, step: Step, own: &Reference) -> bool {
    let earlier = judge.earlier(step).filter(|(_, then)| own.version.exact().is_some() && then.version == own.version);
    let times = earlier.and_then(|(_, then)| then.existed_at.zip(own.existed_at));
    times.is_some_and(|(then, now)| !is_same_time(then, now))
}

/// The block, where the plan writes a known value over another one that the refresh read from the store.
fn changing_block<'a>(judge: &Judge<'a>, step: Step, planned: &PlannedValue) -> Option<Block<'a>> {
    let seen = step.change.before.node();
    let writing = step.resource_type.applying.value.as_ref().filter(|writing| writing.reads == ReadsBack::Newest)?;
    value_in(writing, &seen).filter(|live| matches!(planned.content, Content::Known(_)) && !planned.is(Some(live)))?;
    judge.subject.config?.block(&step.change.address).filter(|block| block.depends_only_on_files(planned.argument))
}

/// Terraform cannot have written the live value from files that were already as they are, and that give another value.
pub fn is_newer_than_configuration(judge: &Judge, step: Step, before: &Reference, planned: &PlannedValue) -> bool {
    let written = judge.presence(&before.target).and_then(|presence| match presence.survivor() {
        Some(version) => version.created.filter(|_| presence.has_later_version()),
        // Where a store keeps no versions, only the state's own time is left.
        None if presence.versions.is_empty() => judge.subject.evidence.planned.as_ref()?.state_written,
        None => None,
    });
    let edited = || changing_block(judge, step, planned)?.last_edit(planned.argument);
    written.is_some_and(|written| edited().is_some_and(|edited| edited < written))
}

/// A value from `-var` or the environment has no time, so it may be the team's new one, or the one before a rotation.
pub fn may_hide_rotation(judge: &Judge, step: Step, before: &Reference, planned: &PlannedValue) -> bool {
    let may_be_rotated = |it: &Presence| it.has_later_version() || it.versions.is_empty();
    step.resource_type.new_version == NewVersion::Refresh
        && judge.presence(&before.target).is_some_and(may_be_rotated)
        && changing_block(judge, step, planned).is_some_and(|block| block.comes_from_outside_files(planned.argument))
}

pub fn is_adopted(judge: &Judge, address: &Address, values: &Node) -> bool {
    judge.subject.evidence.adopted.get(address).is_some_and(|adoption| values.text("id") == Some(&adoption.id))
}

/// An import records no dependencies, and no value that the provider does not read back.
fn was_imported(judge: &Judge, step: Step, instance: usize, held: &Node) -> bool {
    let (state, applying) = (judge.subject.state, step.resource_type.applying);
    let parents = judge.plan.references.sources(&step.change.address, applying.parents);
    let lacks_value = applying.value.as_ref().is_some_and(|writing| {
        let is_write_only = !held.get(writing.write_only_version).is_unset();
        writing.reads == ReadsBack::Nothing && value_in(writing, held).is_none() && !is_write_only
    });
    lacks_value || (!parents.is_empty() && state.dependencies(instance).is_empty())
}

/// Whether the apply goes back to the value in an earlier snapshot.
pub fn was_earlier_value(judge: &Judge, step: Step, planned: &PlannedValue) -> bool {
    let Some(writing) = &step.resource_type.applying.value else { return false };
    judge.earlier(step).is_some_and(|(values, _)| planned.is(value_in(writing, &values)))
        && !planned.is(value_in(writing, &step.change.before.node()))
}

/// A refresh takes up a version alone. Had Terraform written that version, the same apply would have passed it on.
fn left_consumers_behind(judge: &Judge, step: Step, instance: usize, before: &Reference) -> bool {
    let (state, inventory) = (judge.subject.state, judge.subject.inventory);
    let mut consumers = inventory.naming(&before.target).filter(|mention| mention.role == Role::Consumer);
    let is_hard_coded = |other: usize, text: Option<&str>| {
        let block = judge.subject.config.and_then(|config| config.block(&state.address(other)));
        block.zip(text).is_some_and(|(block, text)| block.hard_codes(text).is_some())
    };
    step.resource_type.new_version == NewVersion::Refresh
        && consumers.any(|consumer| {
            let is_older = consumer.reference.version.exact().is_some() && consumer.reference.version != before.version;
            let is_computed = |other| state.depends_on(other, instance) && !is_hard_coded(other, consumer.shown());
            is_older && before.version.exact().is_some() && consumer.holder.instance().is_some_and(is_computed)
        })
}

/// Sources round a time differently: some give whole seconds, and the others at least milliseconds.
pub fn is_same_time(one: Timestamp, other: Timestamp) -> bool {
    match one.subsec_nanosecond() == 0 || other.subsec_nanosecond() == 0 {
        true => one.as_second() == other.as_second(),
        false => one.duration_until(other).abs() < SignedDuration::from_millis(1),
    }
}

/// `None` where a version's id does not tell who made it.
pub fn is_own_by_id(step: Step, version: &str) -> Option<bool> {
    Some(version.starts_with(step.resource_type.applying.value.as_ref()?.own_version_prefix?))
}
