//! A new value is ordinary work, unless it goes over one that Terraform did not write. Values are compared in memory.

use super::judge::{Judge, Ruling, Step};
use super::{HarmCause, Uncertainty, generator};
use crate::evidence::VersionInfo;
use crate::plan::Action;
use crate::state::{Address, Mode, Node};
use crate::stores::{Condition, HarmKind, NewVersion, ReadsBack, Reference, Role, Target, Writing};

/// What the apply sends to the store.
pub struct PlannedValue {
    pub argument: &'static str,
    content: Content,
}

/// It has no `Debug`, as it holds a secret.
#[derive(PartialEq)]
enum Content {
    Known(String),
    KnownAfterApply,
    /// The plan does not hold it.
    WriteOnly,
}

impl PlannedValue {
    pub fn of(step: Step) -> Option<Self> {
        let (writing, after) = (step.resource_type.applying.value.as_ref()?, step.change.after.node());
        let known = |&argument: &&'static str| Some((argument, Content::Known(after.text(argument)?.to_owned())));
        let is_write_only = !matches!(after.get(writing.write_only_version).as_plain(), None | Some("0"));
        let unknown = writing.arguments.iter().find(|argument| step.change.is_unknown(argument) && !is_write_only);
        let (argument, content) = (writing.arguments.iter().find_map(known))
            .or(unknown.map(|&argument| (argument, Content::KnownAfterApply)))
            .unwrap_or((writing.write_only_version, Content::WriteOnly));
        Some(Self { argument, content })
    }

    fn is(&self, value: Option<&str>) -> bool {
        matches!(&self.content, Content::Known(planned) if Some(&**planned) == value)
    }
}

fn value_in<'n>(writing: &Writing, values: &'n Node) -> Option<&'n str> {
    writing.arguments.iter().find_map(|argument| values.text(argument))
}

/// For an update, or for the replacement of one version by another.
pub fn judge<'a>(judge: &Judge<'a>, step: Step<'a>, before: &Reference) -> Option<Ruling> {
    // Where another instance takes its place, that one's create is judged.
    let planned = PlannedValue::of(step).filter(|_| step.change.action != Action::Delete)?;
    let (writing, target, seen) =
        (step.resource_type.applying.value.as_ref()?, &before.target, step.change.before.node());
    let has_changed = match planned.content {
        Content::WriteOnly => !seen.get(planned.argument).equals(step.change.after.node().get(planned.argument)),
        _ => !planned.is(value_in(writing, &seen)),
    };
    let is_sent = has_changed || step.change.action == Action::Replace || writing.on_every_update;
    let newest = judge.presence(step, target).and_then(|presence| presence.survivor());
    let is_behind = is_behind(judge, step, before, newest);
    let shows_live_value = value_in(writing, &seen).is_some()
        && (writing.reads == ReadsBack::Newest || (writing.reads == ReadsBack::OwnVersion && !is_behind));
    let is_live_value = (shows_live_value && !has_changed)
        || newest.is_some_and(|newest| is_value_of(judge, step, target, newest, &planned));
    if !is_sent || is_live_value {
        return None;
    }
    let overwrite = |cause, edit| Some(step.harm(HarmKind::Overwrite, Some(target), cause, edit));
    if let Some(generator) = generator::lost(judge, step, planned.argument) {
        return overwrite(HarmCause::LostGenerator(generator), judge.edit_to_ignore(step, &[planned.argument]));
    }
    let is_foreign = is_behind || is_written_by_other(judge, step, before, &planned);
    // Where the live value cannot be seen, a configuration that has changed is taken to have been given that value.
    let may_be_live_value = !shows_live_value
        && planned.content != Content::KnownAfterApply
        && (planned.content == Content::WriteOnly || value_in(writing, &seen).is_some())
        && !was_earlier_value(judge, step, &planned);
    match (is_foreign, has_changed) {
        (true, true) if may_be_live_value => None,
        (true, true) => {
            overwrite(HarmCause::OldValue(planned.argument), judge.edit_to_ignore(step, &[planned.argument]))
        }
        (true, false) => overwrite(HarmCause::ValueSentAgain(planned.argument), None),
        (false, true) => None,
        (false, false) => sent_again(judge, step, before, &planned),
    }
}

/// The same value again is harmless only if it is the live one, and a type that never reads it back cannot show that.
fn sent_again(judge: &Judge, step: Step, before: &Reference, planned: &PlannedValue) -> Option<Ruling> {
    let writing = step.resource_type.applying.value.as_ref()?;
    if writing.reads != ReadsBack::Nothing || before.version.exact().is_none_or(|version| version == "1") {
        return None;
    }
    let block = judge.subject.config.and_then(|config| config.block(&step.change.address));
    Some(match block.is_some_and(|block| block.ignores(planned.argument)) {
        true => step.harm(HarmKind::Overwrite, Some(&before.target), HarmCause::ValueSentAgain(planned.argument), None),
        false => step.doubt(Uncertainty::AuthorUnknown(before.target.clone())),
    })
}

/// Whether a version that this state does not manage has followed the one that the instance stands for.
fn is_behind(judge: &Judge, step: Step, before: &Reference, newest: Option<&VersionInfo>) -> bool {
    let Some(own) = before.version.exact() else { return false };
    match newest {
        Some(newest) => newest.id != own && !judge.manages(&before.target, &newest.id),
        None => (step.resource_type.read)(&step.change.before.node())
            .is_some_and(|it| matches!(it.condition, Condition::Superseded(_))),
    }
}

/// The signs that the value which the instance stands for came from outside Terraform.
fn is_written_by_other(judge: &Judge, step: Step, before: &Reference, planned: &PlannedValue) -> bool {
    let Some((instance, recorded)) = judge.recorded(step).zip(judge.recorded_mention(step)) else {
        return step.change.is_import;
    };
    let (state, own) = (judge.subject.state, &recorded.reference);
    let Some(writing) = &step.resource_type.applying.value else { return false };
    let (held, seen) = (state.attributes(instance), step.change.before.node());
    let differs = |held: Option<&str>, seen: Option<&str>| held.zip(seen).is_some_and(|(held, seen)| held != seen);
    let changed_by_refresh = differs(value_in(writing, &held), value_in(writing, &seen))
        || differs(own.version.exact(), before.version.exact())
        || own.existed_at.zip(before.existed_at).is_some_and(|(held, seen)| held.as_second() != seen.as_second());
    changed_by_refresh
        || step.change.is_import
        || matches!(recorded.condition(), Condition::Superseded(Some(_)))
        || before.version.exact().and_then(|id| is_own_by_id(step, id)) == Some(false)
        || is_adopted(judge, &state.address(instance), &held)
        || was_imported(judge, step, instance, &held)
        || was_earlier_value(judge, step, planned)
        || left_consumers_behind(judge, step, instance, before)
        || is_newer_than_configuration(judge, step, before, planned)
}

/// Terraform cannot have written a version from files that were already as they are, and that give another value.
fn is_newer_than_configuration(judge: &Judge, step: Step, before: &Reference, planned: &PlannedValue) -> bool {
    let seen = step.change.before.node();
    let live = step
        .resource_type
        .applying
        .value
        .as_ref()
        .filter(|it| it.reads == ReadsBack::Newest)
        .and_then(|it| value_in(it, &seen));
    let differs = live.is_some() && matches!(planned.content, Content::Known(_)) && !planned.is(live);
    // A first version is no rotation.
    let rotated = judge.presence(step, &before.target).filter(|it| {
        it.versions.len() > 1 || it.latest.as_deref().is_some_and(|id| id.parse::<u64>().is_ok_and(|number| number > 1))
    });
    let written = rotated.filter(|_| differs).and_then(|presence| presence.survivor()?.created);
    let edited = || judge.subject.config?.block(&step.change.address)?.last_edit(planned.argument);
    written.is_some_and(|written| edited().is_some_and(|edited| edited < written))
}

fn is_adopted(judge: &Judge, address: &Address, values: &Node) -> bool {
    judge.subject.evidence.adopted.get(address).is_some_and(|adoption| values.text("id") == Some(&adoption.id))
}

/// An import records no dependencies, and no value that the provider does not read back.
fn was_imported(judge: &Judge, step: Step, instance: usize, held: &Node) -> bool {
    let (state, applying) = (judge.subject.state, step.resource_type.applying);
    let parents = judge.plan.configuration.sources(&step.change.address, applying.parents);
    let lacks_value = applying.value.as_ref().is_some_and(|writing| {
        let is_write_only = !held.get(writing.write_only_version).is_unset();
        writing.reads == ReadsBack::Nothing && value_in(writing, held).is_none() && !is_write_only
    });
    lacks_value || (!parents.is_empty() && state.dependencies(instance).is_empty())
}

/// Whether the apply goes back to the value in an earlier snapshot: the one that was given, or the state's own backup.
fn was_earlier_value(judge: &Judge, step: Step, planned: &PlannedValue) -> bool {
    let Some(writing) = &step.resource_type.applying.value else { return false };
    let backup = judge.subject.evidence.planned.as_ref().and_then(|planned| planned.backup.as_deref());
    let in_backup = backup.and_then(|backup| Some(backup.attributes(backup.find(step.change.recorded_address())?)));
    let mut earlier = judge.earlier(step).map(|(values, _)| values).into_iter().chain(in_backup);
    earlier.any(|values| planned.is(value_in(writing, &values)))
        && !planned.is(value_in(writing, &step.change.before.node()))
}

/// A refresh takes up a version alone. Had Terraform written that version, the same apply would have passed it on.
fn left_consumers_behind(judge: &Judge, step: Step, instance: usize, before: &Reference) -> bool {
    let (state, inventory) = (judge.subject.state, judge.subject.inventory);
    let mut consumers = inventory.naming(&before.target).filter(|mention| mention.role == Role::Consumer);
    let is_typed_in = |other: usize, text: Option<&str>| {
        let block = judge.subject.config.and_then(|config| config.block(&state.address(other)));
        block.zip(text).is_some_and(|(block, text)| block.types_in(text).is_some())
    };
    step.resource_type.new_version == NewVersion::Refresh
        && consumers.any(|consumer| {
            let is_older = consumer.reference.version.exact().is_some() && consumer.reference.version != before.version;
            let is_computed = |other| state.depends_on(other, instance) && !is_typed_in(other, consumer.shown());
            is_older && before.version.exact().is_some() && consumer.holder.instance().is_some_and(is_computed)
        })
}

/// `None` where a version's id does not tell who made it.
pub fn is_own_by_id(step: Step, version: &str) -> Option<bool> {
    Some(version.starts_with(step.resource_type.applying.value.as_ref()?.own_version_prefix?))
}

/// Whether nothing shows that someone other than Terraform made this version.
pub fn may_be_own(judge: &Judge, step: Step, target: &Target, version: &VersionInfo) -> bool {
    let mut holders = judge.holding.get(target).into_iter().flatten();
    let is_foreign = |(address, held): &(&Address, Reference)| {
        let value_has_drifted = judge.plan.change(address).zip(step.resource_type.applying.value.as_ref()).is_some_and(
            |(change, writing)| writing.arguments.iter().any(|argument| judge.plan.has_drifted(change, argument)),
        );
        held.version.exact() == Some(&version.id)
            && (value_has_drifted || judge.plan.refreshed(address).is_some_and(|it| is_adopted(judge, address, &it)))
    };
    is_own_by_id(step, &version.id) != Some(false) && !holders.any(is_foreign)
}

/// Whether a data source in the plan, or the earlier snapshot, shows that this version has the planned value already.
pub fn is_value_of(judge: &Judge, step: Step, target: &Target, version: &VersionInfo, planned: &PlannedValue) -> bool {
    let Some(writing) = &step.resource_type.applying.value else { return false };
    // Where versions count up from 1, only the time tells this one from its namesake in an earlier object.
    let is_it = |reference: &Reference| {
        let times = reference.existed_at.zip(version.created);
        reference.target == *target
            && reference.version.exact() == Some(&version.id)
            && times.is_none_or(|(held, now)| held.as_second() == now.as_second())
    };
    let mut readers = judge.holding.get(target).into_iter().flatten().filter(|(it, _)| it.mode == Mode::Data);
    let by_reader = readers.any(|(address, reference)| {
        is_it(reference) && judge.plan.refreshed(address).is_some_and(|values| planned.is(value_in(writing, &values)))
    });
    let by_snapshot = || {
        let is_dated = |reference: &Reference| reference.existed_at.is_some() || writing.own_version_prefix.is_some();
        judge.earlier(step).is_some_and(|(values, reference)| {
            writing.reads != ReadsBack::Nothing
                && is_it(&reference)
                && is_dated(&reference)
                && planned.is(value_in(writing, &values))
        })
    };
    by_reader || by_snapshot()
}
