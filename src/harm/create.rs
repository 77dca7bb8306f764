//! A plan alone cannot tell a create from an overwrite: that depends on what the store has under the name.

use super::judge::{Judge, Step};
use super::planned_value::PlannedValue;
use super::value_write::{ValueWrite, is_same_value};
use super::{Assumption, FailureCause, HarmCause, Harmless, Ruling, Uncertainty};
use super::{abandonment, delete, generator, key_writers, last_copy, value_rule};
use crate::evidence::{Health, Presence, Status, VersionInfo};
use crate::plan::{Action, Change};
use crate::state::Mode;
use crate::stores::{Class, Collision, HarmKind, Reference, Store, Target, ValueForm, Version, find_resource_type};

const NEW_OBJECT: Ruling = Ruling::Harmless(Harmless::NewObject);

pub fn ruling<'a>(judge: &Judge<'a>, step: Step<'a>) -> Ruling {
    let target = judge.planned_target(step);
    let of_name = match &target {
        Some(target) => match with_name(judge, step, target) {
            new @ Ruling::Harmless(_) if step.change.action == Action::Create => last_copy::ruling(judge, step, target)
                .unwrap_or_else(|| {
                    if matches!(new, Ruling::Harmless(Harmless::NewObject)) {
                        last_copy::note_later_version(judge, step, target);
                    }
                    new
                }),
            other => other,
        },
        None => without_name(judge, step),
    };
    match abandonment::ruling(judge, step, target.as_ref()) {
        Some(of_old_object) if of_old_object.rank() <= of_name.rank() => of_old_object,
        _ => of_name,
    }
}

fn with_name<'a>(judge: &Judge<'a>, step: Step<'a>, target: &Target) -> Ruling {
    // If the plan first deletes the object of this name, the name is free. That delete gets its own ruling.
    if is_freed(judge, step, target) {
        return NEW_OBJECT;
    }
    if !has_new_parent(judge, step, target) {
        return in_container(judge, step, target).unwrap_or_else(|| over_name(judge, step, target));
    }
    // The parent is new, so this create cannot overwrite anything. If the parent's own create fails, that is reported
    // there.
    let is_parent_known = judge.creating.contains_key(&target.outermost());
    match judge.status(&step.change.address, target) {
        _ if is_parent_known => NEW_OBJECT,
        Ok(Status::Present(_)) => name_taken(step, target, false),
        Err(why) if !judge.subject.answers.is_passed_over(target) => step.doubt(why),
        _ => NEW_OBJECT,
    }
}

/// The ruling where the name is known only after the apply. A name that is computed from something new counts as free.
/// Any other may be taken.
fn without_name<'a>(judge: &Judge<'a>, step: Step<'a>) -> Ruling {
    if !can_overwrite(judge, step) {
        return Ruling::Harmless(Harmless::CannotOverwrite);
    }
    let parents = step.resource_type.applying.parents;
    let arguments = [parents, &["name"]].concat();
    if !arguments.iter().any(|argument| step.change.is_unknown(argument)) {
        return step.doubt(Uncertainty::Unreadable);
    }
    let sources = judge.pending_sources(step.change, &arguments);
    if !sources.is_empty() && sources.iter().all(|change| change.action == Action::Read) {
        return step.doubt(Uncertainty::NameUnknown);
    }
    if judge.pending_sources(step.change, parents).into_iter().any(is_store_object) {
        return NEW_OBJECT;
    }
    Ruling::assumed(Assumption::NameIsFree)
}

fn is_freed(judge: &Judge, step: Step, target: &Target) -> bool {
    let frees_it = |change: &&Change| {
        change.address.type_name == step.change.address.type_name
            && Step::of(change).is_some_and(|it| !it.keeps_value())
    };
    !step.resource_type.is_one_version()
        && judge.deleting.get(target).is_some_and(|changes| changes.iter().any(frees_it))
}

/// Whether the plan first creates its vault, mount or secret. That create either fails, or gives an empty parent.
fn has_new_parent<'a>(judge: &Judge<'a>, step: Step<'a>, target: &Target) -> bool {
    let parents = step.resource_type.applying.parents;
    if judge.pending_sources(step.change, parents).into_iter().any(is_store_object) {
        return true;
    }
    let is_of_parent = |change: &&Change| change.address.type_name != step.change.address.type_name;
    parents.iter().any(|argument| step.change.is_unknown(argument))
        && judge.creating.get(&target.outermost()).is_some_and(|changes| changes.iter().any(is_of_parent))
}

fn is_store_object(change: &Change) -> bool {
    change.address.mode == Mode::Managed && find_resource_type(&change.address.type_name).is_some()
}

/// The ruling where its vault or mount does not exist yet, or no longer.
fn in_container(judge: &Judge, step: Step, target: &Target) -> Option<Ruling> {
    let container = target.container()?;
    let status = judge.status(&step.change.address, &container).ok()?;
    let may_make_it = |change: &Change| {
        change.action != Action::Nothing && container.store().may_make_container(&change.address.type_name)
    };
    Some(match status {
        Status::Present(_) => return None,
        Status::Gone { .. } if judge.plan.changes.iter().any(may_make_it) => NEW_OBJECT,
        _ if !judge.creating.contains_key(&container) => {
            Ruling::failure(&step.change.address, FailureCause::NoContainer(container))
        }
        Status::Recoverable { .. } => name_taken(step, target, true),
        _ => NEW_OBJECT,
    })
}

fn over_name<'a>(judge: &Judge<'a>, step: Step<'a>, target: &Target) -> Ruling {
    let (collision, is_deleted) = match judge.status(&step.change.address, target) {
        Ok(Status::Present(presence)) => match (over_live(judge, step), PlannedValue::of(step)) {
            (Collision::Overwrites, Some(planned)) => return over_value(judge, step, target, presence, planned),
            (collision, _) => (collision, false),
        },
        Ok(Status::Recoverable { .. }) => (over_deleted(judge, step), true),
        Ok(Status::Gone { lacks_container: true, .. }) => return without_container(judge, step),
        Ok(Status::Gone { .. }) => return without_object(judge, step, target),
        Ok(Status::Unknown { .. }) => return Ruling::failure(&step.change.address, FailureCause::NowhereToCreate),
        // The check skips a Vault path outside a key-value engine. A write there changes a setting, and no secret.
        Err(_) if judge.subject.answers.is_passed_over(target) => return Ruling::Harmless(Harmless::NoSecretChanges),
        Err(_) if step.resource_type.applying.creates_unasked => return Ruling::assumed(Assumption::CreatesUnasked),
        Err(why) => return step.doubt(why),
    };
    let harm = |kind, cause| Ruling::harm(step.harm(kind, Some(target), cause));
    match collision {
        Collision::Fails => name_taken(step, target, is_deleted),
        Collision::Recovers if holds_contents(judge, target) => harm(HarmKind::Unmanage, HarmCause::RecoveredVault),
        Collision::Recovers => Ruling::Harmless(Harmless::Recovered),
        _ if is_deleted => harm(HarmKind::Overwrite, HarmCause::CreateOverDeleted),
        _ => harm(HarmKind::Overwrite, HarmCause::CreateOverLive),
    }
}

/// The ruling where the vault or mount is missing. Many types can make a mount, so any that the plan creates may make
/// it.
fn without_container(judge: &Judge, step: Step) -> Ruling {
    if Store::of_type(&step.change.address.type_name).is_some_and(|store| judge.sets_something_up_in(store)) {
        return NEW_OBJECT;
    }
    Ruling::failure(&step.change.address, FailureCause::NowhereToCreate)
}

/// A version needs its secret.
fn without_object(judge: &Judge, step: Step, target: &Target) -> Ruling {
    let mut creating = judge.creating.get(target).into_iter().flatten();
    if !step.resource_type.is_one_version() || creating.any(|it| it.address.type_name != step.change.address.type_name)
    {
        return NEW_OBJECT;
    }
    Ruling::failure(&step.change.address, FailureCause::NoContainer(target.clone()))
}

fn over_value<'a>(
    judge: &Judge<'a>,
    step: Step<'a>,
    target: &Target,
    presence: &Presence,
    planned: PlannedValue,
) -> Ruling {
    let is_at_stake = match presence.survivor() {
        // Version 1 came from the configuration. If it is the only one left, writing the configured value replaces
        // nothing newer.
        Some(survivor) => {
            planned.text().is_none()
                || survivor.id != "1"
                || presence.latest.as_ref().is_none_or(|latest| latest == "1")
        }
        None if planned.writing.form != ValueForm::Text => true,
        // Version 1 of Vault's engine tells nothing about a secret but that it exists.
        None => presence.versions.is_empty() && presence.created.is_none() && !step.resource_type.is_one_version(),
    };
    if !is_at_stake || !delete::becomes_current(step) {
        return NEW_OBJECT;
    }
    let harm = |cause| Ruling::harm(step.harm(HarmKind::Overwrite, Some(target), cause));
    if let Some(cause) = generator::unasked_change(judge, step.change, planned.argument) {
        return harm(cause);
    }
    if presence.survivor().is_some_and(|version| version.health == Health::Deleted) {
        return harm(HarmCause::CreateOverDeleted);
    }
    let object = Reference::new(target.clone(), Version::Whole);
    let write = ValueWrite::new(judge, step, &object, planned);
    if write.planned.text().zip(write.live()).is_some_and(|(planned, live)| is_same_value(planned, &live)) {
        return Ruling::Harmless(Harmless::LiveValue);
    }
    if key_writers::only_adds(&write) {
        return NEW_OBJECT;
    }
    match presence.survivor() {
        Some(newest) if is_meant_as_next_version(&write, presence, newest) => value_rule::ruling(&write),
        _ => harm(HarmCause::CreateOverLive),
    }
}

/// Whether the team adds a new version on purpose, beside or in place of one that this state manages.
fn is_meant_as_next_version(write: &ValueWrite, presence: &Presence, newest: &VersionInfo) -> bool {
    let (judge, step, target) = (write.judge, write.step, write.target());
    if !step.resource_type.is_one_version() || judge.recorded(step.change).is_some() {
        return false;
    }
    judge.want_past(step.change, None, None);
    let past = judge.past_of(step.change, None);
    let earlier = past.instances.iter().find_map(|(_, instance)| instance.reference.as_ref());
    if !judge.manages(target, &newest.id) {
        // A failed apply can stop between the two halves of a replacement, which leaves Terraform's own version behind.
        let is_secret_managed = judge.holding(target).iter().any(|(address, _)| address.mode == Mode::Managed);
        let is_own = write.planned.writing.own_version_prefix.is_some_and(|prefix| newest.id.starts_with(prefix));
        let stood_for_it = earlier.map(|it| it.version.exact() == Some(&newest.id));
        let is_proven =
            if is_own { stood_for_it != Some(false) } else { stood_for_it == Some(true) && is_replacing(write) };
        return is_secret_managed && is_proven;
    }
    // An old version that no instance stands for may be this very instance's, dropped from the state.
    let is_orphan = |version: &VersionInfo| version.health != Health::Destroyed && !judge.manages(target, &version.id);
    let was_dropped =
        earlier.is_some_and(|it| it.version.exact().is_some_and(|version| !judge.manages(target, version)));
    !was_dropped
        && (judge.deleting.contains_key(target) || past.gap.is_none() || !presence.versions.iter().any(is_orphan))
}

/// For a provider whose old releases give their versions no id of their own. Were the instance still in the state, the
/// plan would replace it with this same value, unless the configuration ignores that.
fn is_replacing(write: &ValueWrite) -> bool {
    let block = write.judge.block(&write.step.change.address);
    write.planned.writing.own_version_prefix.is_some()
        && write.planned.text().is_some()
        && block.is_some_and(|block| !block.ignores(write.planned.argument))
}

/// Whether the plan creates something in the vault, or the refresh dropped something from it.
fn holds_contents(judge: &Judge, vault: &Target) -> bool {
    if vault.class() != Class::Container {
        return false;
    }
    let is_inside = |target: &Target| target != vault && target.is_within(vault);
    let is_unnamed_item = |step: Step| {
        step.change.action == Action::Create
            && step.resource_type.applying.parents.iter().any(|argument| step.change.is_unknown(argument))
            && judge.planned_target(step).is_none()
    };
    let mut claims = judge.subject.inventory.mentions.iter().filter(|mention| mention.resource_type().is_some());
    !judge.created_in(vault).is_empty()
        || claims.any(|mention| is_inside(&mention.reference.target))
        || judge.plan.changes.iter().filter_map(Step::of).any(is_unnamed_item)
}

fn over_live(judge: &Judge, step: Step) -> Collision {
    let connections = &judge.subject.evidence.connections;
    if judge.planned_target(step).is_some_and(|target| connections.of_target(&target).overwrites) {
        return Collision::Overwrites;
    }
    let after = step.change.after.node();
    let is_false = |argument: &str| after.get(argument).as_plain() != Some("true") && !step.change.is_unknown(argument);
    step.resource_type.applying.over_live.given(is_false)
}

fn over_deleted(judge: &Judge, step: Step) -> Collision {
    let (applying, providers) = (step.resource_type.applying, judge.subject.evidence.providers(judge.subject.config));
    let is_off = |switch| providers.is_switched_off(&step.change.address, switch) == Some(true);
    if applying.recovery_switch.is_some_and(is_off) { Collision::Fails } else { applying.over_deleted }
}

fn can_overwrite(judge: &Judge, step: Step) -> bool {
    over_live(judge, step) == Collision::Overwrites || over_deleted(judge, step) == Collision::Overwrites
}

fn name_taken(step: Step, target: &Target, is_deleted: bool) -> Ruling {
    Ruling::failure(&step.change.address, FailureCause::NameTaken { target: target.clone(), is_deleted })
}
