//! A new value is ordinary work, unless it goes over one that Terraform did not write. Values are compared in memory.

use super::authorship::{
    is_adopted, is_newer_than_configuration, is_own_by_id, is_same_time, is_written_by_other, may_hide_rotation,
    was_earlier_value,
};
use super::judge::{Judge, Ruling, Step};
use super::planned_value::{Content, PlannedValue, value_in};
use super::{HarmCause, Uncertainty, generator};
use crate::evidence::VersionInfo;
use crate::plan::Action;
use crate::state::{Address, Mode};
use crate::stores::{Condition, HarmKind, ReadsBack, Reference, Target};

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
    if !is_sent {
        return None;
    }
    let newest = judge.presence(target).and_then(|presence| presence.survivor());
    let is_behind = is_behind(judge, step, before, newest);
    let is_foreign = is_behind || is_written_by_other(judge, step, before, &planned);
    let shows_live_value = value_in(writing, &seen).is_some()
        && match writing.reads {
            ReadsBack::Newest => true,
            ReadsBack::OwnVersion | ReadsBack::OwnVersionAtImport => !is_behind,
            ReadsBack::Nothing => false,
        };
    // The instance can stand for someone else's version, and still hold the value of the version that it had before.
    let may_be_kept = writing.reads == ReadsBack::OwnVersionAtImport && is_foreign;
    let is_live_value = (shows_live_value && !has_changed && !may_be_kept)
        || newest.is_some_and(|newest| is_value_of(judge, step, target, newest, &planned));
    if is_live_value {
        return match judge.status(target) {
            Err(why @ Uncertainty::NoAnswer { .. }) => Some(step.doubt(why)),
            _ => None,
        };
    }
    let harm = |cause| step.harm(HarmKind::Overwrite, Some(target), cause);
    let overwrite = |cause| Some(judge.unless_ignored(step, harm(cause), &[planned.argument]));
    if let Some(generator) = generator::lost(judge, step, planned.argument) {
        return overwrite(HarmCause::LostGenerator(generator));
    }
    // Where the live value cannot be seen, a configuration that has changed is taken to have been given that value.
    let may_be_live_value = !shows_live_value
        && planned.content != Content::KnownAfterApply
        && (planned.content == Content::WriteOnly || value_in(writing, &seen).is_some())
        && !was_earlier_value(judge, step, &planned);
    // A store that did not answer may have a newer version, so its silence proves nothing.
    if let (false, Err(why @ Uncertainty::NoAnswer { .. })) = (is_foreign, judge.status(target)) {
        return Some(step.doubt(why));
    }
    match (is_foreign, has_changed) {
        (true, true) if may_be_live_value => None,
        (true, true) => overwrite(HarmCause::OldValue(planned.argument)),
        (true, false) => Some(harm(HarmCause::ValueSentAgain(planned.argument))),
        (false, true) if is_newer_than_configuration(judge, step, before, &planned) => {
            overwrite(HarmCause::UneditedValue(planned.argument))
        }
        (false, true) => may_hide_rotation(judge, step, before, &planned)
            .then(|| step.doubt(Uncertainty::AuthorUnknown(target.clone()))),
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
        true => step.harm(HarmKind::Overwrite, Some(&before.target), HarmCause::ValueSentAgain(planned.argument)),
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
            && times.is_none_or(|(held, now)| is_same_time(held, now))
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
