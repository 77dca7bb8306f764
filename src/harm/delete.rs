//! A delete, alone or as the first half of a replacement. The refresh has found the object, so it is live.

use super::judge::{Judge, Step};
use super::planned_value::PlannedValue;
use super::value_write::{ValueWrite, is_same_value};
use super::{FailureCause, HarmCause, Harmless, Notice, Ruling, Uncertainty, author, create, value_rule};
use crate::evidence::{Health, Search, Status};
use crate::plan::{Action, Change, Reason};
use crate::stores::{Class, Condition, HarmKind, Owns, Reference, Target, Unusable, ValueForm};

pub fn ruling<'a>(judge: &Judge<'a>, step: Step<'a>, is_used_elsewhere: bool) -> Ruling {
    let (applying, before) = (step.resource_type.applying, judge.before(step));
    if let Some(before) = before.as_ref().filter(|before| is_new_value(judge, step, before)) {
        return of_new_value(judge, step, before, is_used_elsewhere);
    }
    let is_secret = applying.value.as_ref().is_none_or(|writing| !(writing.is_plain)(&step.change.before.node()));
    if step.keeps_value() {
        return Ruling::Harmless(Harmless::StaysInStore);
    }
    if applying.current_label.is_some() {
        // Deleting such an instance only removes the version's labels. It leaves the label that makes the version
        // current.
        if let Some(before) = before.filter(|it| step.change.action == Action::Delete && is_left_alone(judge, it)) {
            judge.notice(&step.change.address, Notice::LeftInStore(before.target));
        }
        return Ruling::Harmless(Harmless::StaysInStore);
    }
    if !is_secret || !(applying.is_precious || is_over_secret(judge, step, before.as_ref())) {
        return Ruling::NotJudged;
    }
    if before.as_ref().is_some_and(|before| is_destroyed_already(judge, step, before)) {
        return Ruling::Harmless(Harmless::DestroyedAlready);
    }
    if let Some(container) = before.as_ref().filter(|_| applying.is_often_empty) {
        return of_contents(judge, step, &container.target);
    }
    let cause = cause(judge, step.change, applying.parents);
    let harm = step.harm(HarmKind::Destroy, before.as_ref().map(|before| &before.target), cause.clone());
    match &cause {
        HarmCause::ChangedInStore(arguments) => {
            Ruling::harm(judge.unless_ignored(harm, &Vec::from_iter(arguments.iter().map(String::as_str))))
        }
        _ => Ruling::harm(harm),
    }
}

/// The ruling on the secrets in a container that the plan deletes. A secret that the plan itself deletes gets its own
/// ruling, and objects that are no secrets are not judged.
fn of_contents(judge: &Judge, step: Step, container: &Target) -> Ruling {
    let mut secrets = match judge.search(&step.change.address, Search::InContainer(container.clone())) {
        Ok(secrets) => secrets.to_vec(),
        Err(silence) => return step.doubt(Uncertainty::UnknownContents(silence)),
    };
    let deletes_whole = |change: &&Change| Step::of(change).is_some_and(|it| it.resource_type.owns == Owns::Object);
    secrets.retain(|secret| !judge.deleting.get(secret).is_some_and(|changes| changes.iter().any(deletes_whole)));
    if secrets.is_empty() {
        return Ruling::NotJudged;
    }
    Ruling::harm(step.harm(HarmKind::Destroy, Some(container), HarmCause::HoldsVaults(secrets)))
}

/// Whether the plan keeps the secret, but deletes every instance that manages one of its versions.
fn is_left_alone(judge: &Judge, before: &Reference) -> bool {
    let deletes = judge.deleting.get(&before.target).map_or(&[][..], Vec::as_slice);
    let is_of_version = |change: &&Change| Step::of(change).is_some_and(|step| step.resource_type.is_one_version());
    deletes.iter().all(is_of_version) && judge.managed_versions(&before.target).count() == deletes.len()
}

/// For a type that can write anywhere: whether its path may be a secret's.
fn is_over_secret(judge: &Judge, step: Step, before: Option<&Reference>) -> bool {
    let Some(target) = before.map(|before| &before.target).filter(|_| step.resource_type.applying.value.is_some())
    else {
        return false;
    };
    match judge.status(&step.change.address, target) {
        Ok(status) => matches!(status, Status::Present(_)),
        Err(_) => !judge.subject.answers.is_passed_over(target),
    }
}

/// Where an instance is one immutable version, Terraform writes a new value by deleting it and creating another.
fn is_new_value(judge: &Judge, step: Step, before: &Reference) -> bool {
    let Some(writing) = &step.resource_type.applying.value else { return false };
    let is_about_value =
        |argument: &String| writing.arguments.contains(&&**argument) || argument == writing.write_only_version;
    let is_same_secret = || judge.planned_target(step).as_ref() == Some(&before.target);
    let is_successor =
        |new: &&Change| new.address.type_name == step.change.address.type_name && new.action == Action::Create;
    match step.change.action {
        // An immutable secret gets a new value by a replacement.
        Action::Replace if writing.form == ValueForm::Map => {
            !step.change.forced_by.is_empty() && step.change.forced_by.iter().all(is_about_value) && is_same_secret()
        }
        // The delete leaves the object in the store, and the create then writes over it.
        Action::Replace if !step.resource_type.is_one_version() => step.keeps_value() && is_same_secret(),
        _ if !step.resource_type.is_one_version() => false,
        Action::Replace => {
            step.change.forced_by.iter().all(is_about_value) || (!step.destroys_version() && is_same_secret())
        }
        // With `create_before_destroy`, the new version was made by an apply that then failed.
        _ if step.change.is_deposed => !judge.holding(&before.target).is_empty(),
        _ => judge.creating.get(&before.target).is_some_and(|changes| changes.iter().any(is_successor)),
    }
}

fn of_new_value<'a>(judge: &Judge<'a>, step: Step<'a>, before: &Reference, is_used_elsewhere: bool) -> Ruling {
    let Some(planned) = PlannedValue::of(step) else { return Ruling::NotJudged };
    let write = ValueWrite::new(judge, step, before, planned);
    // If another instance writes the new value, the ruling on that value is made at its create.
    let of_value = match step.change.action {
        Action::Replace if becomes_current(step) => value_rule::ruling(&write),
        _ => Ruling::Harmless(Harmless::NoSecretChanges),
    };
    if !step.destroys_version() || is_destroyed_already(judge, step, before) {
        return of_value;
    }
    let destroy = |cause| Ruling::harm(step.harm(HarmKind::Destroy, Some(&before.target), cause));
    let mut objections = Vec::new();
    if is_used_elsewhere {
        objections.push(destroy(HarmCause::VersionInUse));
    }
    if author::proof_against_own_version(&write).is_some() && !is_value_kept(&write) {
        objections.push(destroy(HarmCause::ForeignVersion));
    }
    if matches!(of_value, Ruling::Harm(_)) {
        objections.insert(0, of_value.clone());
    }
    if let Some(worst) = judge.worst_of(objections) {
        return worst;
    }
    if let Err(why) = &write.presence {
        return step.doubt(why.clone());
    }
    if let Some((argument, value)) = step.resource_type.applying.abandons
        && step.change.before.node().text(argument).is_none_or(|policy| policy == "DELETE")
    {
        judge.notice(&step.change.address, Notice::DestroysOldVersion { argument, value });
    }
    of_value
}

/// Whether the new version has the very value of the one that is destroyed.
fn is_value_kept(write: &ValueWrite) -> bool {
    write.planned.text().zip(write.own_value()).is_some_and(|(planned, stored)| is_same_value(planned, stored))
}

/// A new version is the current one, unless the configuration gives it only other labels.
pub fn becomes_current(step: Step) -> bool {
    let Some((argument, label)) = step.resource_type.applying.current_label else { return true };
    let after = step.change.after.node();
    let labels = after.get(argument).items();
    labels.is_empty() || labels.iter().any(|item| item.as_str() == Some(label))
}

fn is_destroyed_already(judge: &Judge, step: Step, before: &Reference) -> bool {
    // The check reads only some of a key's versions, so only the instance's own attributes count for a key.
    if before.target.class() == Class::Key {
        let condition = (step.resource_type.read)(&step.change.before.node()).map(|claim| claim.condition);
        let is_destroyed = matches!(condition, Some(Condition::Unusable { how: Unusable::Destroyed, .. }));
        return is_destroyed && before.version.exact().is_some();
    }
    let Ok(Status::Present(presence)) = judge.status(&step.change.address, &before.target) else { return false };
    let is_at_stake = |id: &str| !step.resource_type.is_one_version() || before.version.exact() == Some(id);
    let at_stake: Vec<_> = presence.versions.iter().filter(|version| is_at_stake(&version.id)).collect();
    !at_stake.is_empty() && at_stake.iter().all(|version| version.health == Health::Destroyed)
}

/// The second half of a replacement, where that creates something else than the first half deletes.
pub fn of_successor<'a>(judge: &Judge<'a>, step: Step<'a>) -> Option<Ruling> {
    let before = judge.before(step);
    if before.as_ref().is_some_and(|before| is_new_value(judge, step, before)) {
        return None;
    }
    let is_renamed = before.zip(judge.planned_target(step)).is_some_and(|(old, new)| old.target != new);
    let has_labels = step.resource_type.applying.current_label.is_some();
    (is_renamed || step.keeps_value() || has_labels).then(|| create::ruling(judge, step))
}

/// To delete what is in a vault, the provider first looks the vault up in a list, and that list can lag.
pub fn of_unlisted_vault(judge: &Judge, step: Step) -> Option<Ruling> {
    if !step.change.deletes() || !step.resource_type.applying.is_precious {
        return None;
    }
    let vault = judge.before(step)?.target.container()?;
    let Ok(Status::Present(presence)) = judge.status(&step.change.address, &vault) else { return None };
    presence.is_unlisted.then(|| Ruling::failure(&step.change.address, FailureCause::UnlistedVault(vault)))
}

/// Why the plan deletes or replaces it. `parents` are the arguments that say what it lies in.
pub fn cause(judge: &Judge, change: &Change, parents: &[&str]) -> HarmCause {
    let (before, after) = (change.before.node(), change.after.node());
    // A saved refresh leaves no drift. Then only two signs show that the store changed an argument: the configuration
    // does not set it, or it differs only in letter case.
    let is_from_store = |argument: &&String| {
        judge.plan.has_drifted(change, argument)
            || (after.get(argument).is_unset() && !change.is_unknown(argument))
            || before.text(argument).zip(after.text(argument)).is_some_and(|(old, new)| old.eq_ignore_ascii_case(new))
    };
    if change.is_deposed {
        return HarmCause::Deposed;
    }
    match change.reason {
        Reason::NotDeclared => return HarmCause::NotDeclared,
        Reason::Tainted => return HarmCause::Tainted,
        Reason::Requested => return HarmCause::Requested,
        Reason::Arguments => {}
    }
    if let Some(parent) = change.forced_by.iter().find(|argument| parents.contains(&argument.as_str())) {
        return HarmCause::OtherParent(parent.clone());
    }
    match Vec::from_iter(change.forced_by.iter().filter(is_from_store).cloned()) {
        from_store if from_store.is_empty() => HarmCause::ChangedInConfiguration(change.forced_by.clone()),
        from_store => HarmCause::ChangedInStore(from_store),
    }
}
