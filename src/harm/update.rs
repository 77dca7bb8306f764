//! An update in place: it can write a value, switch something on or off, or make an old version the current one.

use super::comparison::{FieldChange, Movement, names_of};
use super::judge::{Judge, Step};
use super::planned_value::{Content, PlannedValue};
use super::reversal::AttributeChange;
use super::rotations::credential_of;
use super::value_write::{ValueWrite, live_version};
use super::{Assumption, FailureCause, Harm, HarmCause, Harmless, Notice, Ruling, Sign, Uncertainty, value_rule};
use crate::evidence::{Health, Status};
use crate::state::Node;
use crate::stores::{Class, Condition, HarmKind, ReadsBack, Reference, find_resource_type};

pub fn ruling<'a>(judge: &Judge<'a>, step: Step<'a>) -> Ruling {
    let (applying, before) = (step.resource_type.applying, judge.before(step));
    let planned = PlannedValue::of(step).filter(|planned| planned.is_sent(step));
    let changed = step.change.changed_names();
    let changed_of =
        |arguments: &[&'static str]| arguments.iter().copied().find(|it| changed.iter().any(|name| name == it));
    let Some(before) = before else {
        let may_write = planned.is_some() || changed_of(applying.renewed_by).is_some();
        return if may_write {
            step.doubt(Uncertainty::Unreadable)
        } else {
            Ruling::Harmless(Harmless::NoSecretChanges)
        };
    };
    if let Some(planned) = planned {
        if judge.subject.answers.is_passed_over(&before.target) && !is_in_deleted_container(judge, step, &before) {
            return Ruling::NotJudged;
        }
        let has_read_deletion = (planned.writing.has_read_deletion)(&step.change.before.node());
        let write = ValueWrite::new(judge, step, &before, planned);
        if has_read_deletion && let Some(ruling) = over_deleted_version(&write) {
            return ruling;
        }
        return value_rule::ruling(&write);
    }
    if let Some(harm) = takes_current_label(judge, step, &before) {
        return Ruling::harm(harm);
    }
    if let Some(argument) = changed_of(applying.pointers) {
        return of_pointer(judge, step, &before, argument);
    }
    if let Some(argument) = changed_of(applying.renewed_by) {
        return of_renewal(judge, step, &before, argument);
    }
    // A type that can manage anything may carry a secret in any argument.
    match find_resource_type(&step.change.address.type_name) {
        Some(_) => Ruling::Harmless(Harmless::NoSecretChanges),
        None => Ruling::NotJudged,
    }
}

/// `None` where the store does not confirm it, as when the secret has got a usable version since the plan.
fn over_deleted_version(write: &ValueWrite) -> Option<Ruling> {
    match write.judge.status(&write.step.change.address, write.target()).ok()? {
        Status::Present(presence) if presence.versions.last().is_none_or(|it| it.health == Health::Usable) => None,
        Status::Present(presence) if presence.survivor().is_none() => Some(value_rule::after_destruction(write)),
        Status::Present(_) | Status::Recoverable { .. } => Some(Ruling::harm(write.step.harm(
            HarmKind::Overwrite,
            Some(write.target()),
            HarmCause::OverDeletedVersion,
        ))),
        Status::Gone { .. } | Status::Unknown { .. } => None,
    }
}

fn is_in_deleted_container(judge: &Judge, step: Step, before: &Reference) -> bool {
    let container = before.target.container();
    container.is_some_and(|container| judge.status(&step.change.address, &container).is_ok_and(Status::is_deletion))
}

/// Whether the update gives the object a new version.
pub fn adds_version(step: Step) -> bool {
    let renewed_by = step.resource_type.applying.renewed_by;
    PlannedValue::of(step).is_some_and(|planned| planned.is_sent(step))
        || step.change.changed_names().iter().any(|name| renewed_by.contains(&&**name))
}

fn takes_current_label(judge: &Judge, step: Step, before: &Reference) -> Option<Harm> {
    let (argument, label) = step.resource_type.applying.current_label?;
    let has_label = |values: Node| values.get(argument).items().iter().any(|item| item.as_str() == Some(label));
    if has_label(step.change.before.node()) || !has_label(step.change.after.node()) {
        return None;
    }
    let prefix = step.resource_type.applying.value.as_ref()?.own_version_prefix?;
    let is_own = |(version, _): (String, _)| version.starts_with(prefix) && judge.manages(&before.target, &version);
    if live_version(judge, &before.target).is_some_and(is_own) {
        return None;
    }
    let harm = step.harm(HarmKind::Overwrite, Some(&before.target), HarmCause::CurrentLabel(argument));
    Some(judge.unless_ignored(harm, &[argument]))
}

/// A rotation can move an alias to a new version or key, and the apply then moves it back.
fn of_pointer(judge: &Judge, step: Step, before: &Reference, argument: &'static str) -> Ruling {
    let past = judge.past_of(step.change, Some(&before.target));
    let attribute = AttributeChange::of(judge, step.change, argument, &past);
    let returning: Vec<_> = attribute.differences.iter().filter(|field| points_back(&attribute, field)).collect();
    if !returning.is_empty() {
        let harm = step.harm(HarmKind::Overwrite, Some(&before.target), HarmCause::PointsBack(argument));
        return Ruling::harm(judge.unless_ignored(Harm { fields: names_of(returning), ..harm }, &[argument]));
    }
    if attribute.differences.iter().any(|it| it.movement == Movement::Unknown && attribute.has_drifted(it)) {
        return step.doubt(Uncertainty::UnknownOverDrift(argument.to_owned()));
    }
    judge.want_past(step.change, Some(&before.target), None);
    past.gap.map_or(Ruling::Harmless(Harmless::NewValue), |gap| Ruling::assumed(Assumption::NewValue(vec![gap])))
}

fn points_back(attribute: &AttributeChange, field: &FieldChange) -> bool {
    if attribute.undoes_drift(field) || attribute.source_in_past(field).is_some() {
        return true;
    }
    let (Some(planned), Some(live)) = (attribute.planned.text(&field.path), attribute.live.text(&field.path)) else {
        return false;
    };
    if let (Ok(planned), Ok(live)) = (planned.parse::<u64>(), live.parse::<u64>()) {
        return planned < live;
    }
    // A configuration can spell a key by its ARN, where the state has the id at its end.
    let held = attribute.held.as_ref().and_then(|held| held.text(&field.path));
    attribute.has_drifted(field) && held.is_some_and(|held| planned.ends_with(&format!("/{held}")))
}

/// The update issues a version from the configuration. Someone may have issued the live one from other settings.
fn of_renewal(judge: &Judge, step: Step, before: &Reference, argument: &'static str) -> Ruling {
    let (change, target) = (step.change, &before.target);
    let past = judge.past_of(change, Some(target));
    let attribute = AttributeChange::of(judge, change, argument, &past);
    let is_returning = |it: &&FieldChange| attribute.undoes_drift(it) || attribute.source_in_past(it).is_some();
    let returning: Vec<_> = attribute.differences.iter().filter(is_returning).collect();
    if !returning.is_empty() {
        let harm = step.harm(HarmKind::Overwrite, Some(target), HarmCause::Renewal(argument));
        return Ruling::harm(judge.unless_ignored(Harm { fields: names_of(returning), ..harm }, &[argument]));
    }
    let presence = match judge.status(&change.address, target) {
        Ok(Status::Present(presence)) => presence,
        Ok(_) => return step.doubt(Uncertainty::NotInStore(target.clone())),
        Err(why) => return step.doubt(why),
    };
    judge.want_past(change, Some(target), None);
    let newer = match (step.resource_type.read)(&change.before.node()).map(|claim| claim.condition) {
        Some(Condition::Superseded(Some(newer))) => Some(newer.to_string()),
        _ => None,
    };
    let seen = newer.as_deref().or(before.version.exact());
    let is_seen = |version: &String| Some(version.as_str()) == seen;
    let doubt = |version: &String| {
        let (sign, gaps) = (Sign::NewerVersion(version.clone()), Vec::from_iter(past.gap.clone()));
        step.doubt(Uncertainty::OutsideWrite { target: target.clone(), sign, gaps })
    };
    if let Some(live) = &presence.latest
        && !is_seen(live)
        && !presence.tied.iter().any(is_seen)
    {
        return doubt(live);
    }
    let Some(gap) = past.gap.clone() else { return Ruling::Harmless(Harmless::NewValue) };
    // A saved refresh has taken up the live settings, and only the past could show the configured ones.
    match &newer {
        Some(newer) if attribute.held.is_none() => doubt(newer),
        _ => Ruling::assumed(Assumption::NewValue(vec![gap])),
    }
}

/// A version's value cannot change. The provider plans an update while the new value is unknown, and fails once it is.
pub fn of_unknown_value<'a>(judge: &Judge<'a>, step: Step<'a>) -> Option<Ruling> {
    let planned = PlannedValue::of(step)?;
    if planned.writing.reads != ReadsBack::OwnVersion || planned.content != Content::KnownAfterApply {
        return None;
    }
    let address = &step.change.address;
    let sources = judge.pending_sources(step.change, &[planned.argument]);
    // Any other source may give the same value again.
    let Some(generator) = sources.into_iter().find(|source| credential_of(source).is_some()) else {
        judge.notice(address, Notice::FailsIfValueChanges);
        return None;
    };
    Some(Ruling::failure(address, FailureCause::VersionNotReplaced(generator.address.clone())))
}

/// A state does not show who disabled something, so every such change counts, and an allowance says that it is meant.
pub fn of_switch(judge: &Judge, step: Step) -> Option<Ruling> {
    let before = judge.before(step);
    let target = before.as_ref().map(|before| &before.target);
    if step.resource_type.applying.enables_on_update {
        return of_enabling_update(judge, step, before.as_ref()?);
    }
    let (argument, enabled) = step.resource_type.applying.switch?;
    let is_on = |values: Node| values.get(argument).as_plain().map(|value| value == enabled);
    let is_key = target.is_none_or(|target| target.class() == Class::Key);
    match (is_on(step.change.before.node())?, is_on(step.change.after.node())) {
        (false, after) if after == Some(true) || step.change.is_unknown(argument) => {
            let harm = step.harm(HarmKind::ReEnable, target, HarmCause::Switch(argument));
            Some(Ruling::harm(judge.unless_ignored(harm, &[argument])))
        }
        (true, Some(false)) if is_key => Some(Ruling::harm(step.harm(
            HarmKind::LockOut,
            target,
            HarmCause::LockOut { argument, how: "disables it" },
        ))),
        (true, None) if is_key && step.change.is_unknown(argument) => {
            Some(step.doubt(Uncertainty::MayLockOut(argument)))
        }
        _ => None,
    }
}

/// No attribute shows that such an object is disabled, so only the store can tell.
fn of_enabling_update(judge: &Judge, step: Step, before: &Reference) -> Option<Ruling> {
    match judge.status(&step.change.address, &before.target) {
        Ok(Status::Present(presence)) if presence.survivor()?.health == Health::Disabled => {
            Some(Ruling::harm(step.harm(HarmKind::ReEnable, Some(&before.target), HarmCause::EnablingUpdate)))
        }
        Ok(_) => None,
        Err(why) => Some(step.doubt(why)),
    }
}
