//! A plan alone cannot tell a create from an overwrite: that depends on what the store has under the name.

use super::judge::{Judge, Ruling, Step, Subject};
use super::planned_value::PlannedValue;
use super::{Failure, HarmCause, Uncertainty, generator};
use super::{authorship, rotation};
use crate::evidence::{Health, Presence, Status, VersionInfo};
use crate::plan::{Action, Change};
use crate::state::Mode;
use crate::stores::{Class, Collision, HarmKind, Mention, Store, Target, find_resource_type};

pub fn judge<'a>(judge: &Judge<'a>, step: Step<'a>) -> Option<Ruling> {
    let target = judge.planned_target(step);
    if let Some(objection) = abandonment(judge, step, target) {
        return Some(objection);
    }
    let parents = judge.pending_sources(step, step.resource_type.applying.parents);
    match target {
        // What the plan deletes first is judged there, and leaves the name free.
        Some(target) if is_freed(judge, step, target) => None,
        Some(target) if has_new_parent(judge, step, target, &parents) => behind_new_parent(judge, step, target),
        Some(target) => over_name(judge, step, target),
        None if can_overwrite(step) => without_name(judge, step).map(|why| step.doubt(why)),
        None => None,
    }
}

/// A name that is computed from something new is new too. Any other may be taken.
fn without_name<'a>(judge: &Judge<'a>, step: Step<'a>) -> Option<Uncertainty> {
    let arguments = [step.resource_type.applying.parents, &["name"]].concat();
    if !arguments.iter().any(|argument| step.change.is_unknown(argument)) {
        return Some(Uncertainty::Unreadable);
    }
    let sources = judge.pending_sources(step, &arguments);
    let is_only_read = !sources.is_empty() && sources.iter().all(|change| change.action == Action::Read);
    is_only_read.then_some(Uncertainty::NameUnknown)
}

/// The instance had an object before the refresh, or in the snapshot, and the new instance will not stand for it.
fn abandonment(judge: &Judge, step: Step, new: Option<&Target>) -> Option<Ruling> {
    let is_lost = step.change.action == Action::Create && step.resource_type.applying.is_precious;
    let recorded = judge.recorded_mention(step).map(|mention| mention.reference.target.clone());
    let earlier = || Some(judge.earlier(step)?.1.target);
    let old = is_lost.then(|| recorded.or_else(earlier).or_else(|| still_in_use(judge, step, new)))??;
    // What lies in a vault or a secret is found again through its parent's name.
    let is_left = new.is_none() && step.resource_type.applying.parents.is_empty() && !judge.holding.contains_key(&old);
    let cause = match judge.status(&old) {
        // A mount that is configured at its new path is no loss: its create fails, as that path is taken.
        Ok(Status::Unknown { moved_to: Some(path), .. })
            if old.class() == Class::Container && new.is_none_or(|new| new.short_name() != path.trim_matches('/')) =>
        {
            HarmCause::MovedMount(path.clone())
        }
        Ok(Status::Present(_)) if is_left => HarmCause::Abandoned { is_deleted: false },
        Ok(Status::Recoverable { recovery, .. }) if is_left => HarmCause::Abandoned { is_deleted: !recovery.disabled },
        // A mount that the refresh does not find may have moved, with all that it holds.
        Err(why) if is_left || old.class() == Class::Container => return Some(step.doubt(why)),
        _ => return None,
    };
    Some(step.harm(HarmKind::Unmanage, Some(&old), cause))
}

/// An object that cannot be found by a name: one that no instance stands for, in what was computed from this resource.
fn still_in_use(judge: &Judge, step: Step, new: Option<&Target>) -> Option<Target> {
    let (Subject { state, inventory, .. }, resource) = (judge.subject, step.change.address.in_configuration());
    let is_unnamed =
        new.is_none() && step.resource_type.applying.parents.is_empty() && !state.has_resource(&step.change.address);
    let is_orphan = |mention: &&Mention| {
        let target = &mention.reference.target;
        mention.holder.instance().is_some_and(|user| state.depends_on_name(user, &resource))
            && step.resource_type.makes(target)
            && inventory.naming(target).all(|other| other.resource_type().is_none())
    };
    is_unnamed.then(|| inventory.mentions.iter().find(is_orphan))?.map(|mention| mention.reference.target.clone())
}

fn is_freed(judge: &Judge, step: Step, target: &Target) -> bool {
    let is_other = |change: &&Change| change.address.type_name == step.change.address.type_name;
    !step.resource_type.is_one_version()
        && judge.deleting.get(target).is_some_and(|changes| changes.iter().any(is_other))
}

/// Its vault, mount or secret is created first. That fails if the name is taken, and else holds nothing.
fn has_new_parent(judge: &Judge, step: Step, target: &Target, parents: &[&Change]) -> bool {
    let is_store_object = |change: &&Change| {
        change.address.mode == Mode::Managed && find_resource_type(&change.address.type_name).is_some()
    };
    let is_unknown = step.resource_type.applying.parents.iter().any(|argument| step.change.is_unknown(argument));
    let makes_parent = |parent: Target| {
        judge
            .creating
            .get(&parent)
            .into_iter()
            .flatten()
            .any(|it| it.address.type_name != step.change.address.type_name)
    };
    parents.iter().any(is_store_object) || (is_unknown && makes_parent(target.outermost()))
}

/// Only a failure is possible, and where the parent's own create fails, that is reported.
fn behind_new_parent(judge: &Judge, step: Step, target: &Target) -> Option<Ruling> {
    let is_parent_known = judge.creating.contains_key(&target.outermost());
    (!is_parent_known && judge.presence(target).is_some()).then(|| name_taken(step, target, false))
}

fn over_name<'a>(judge: &Judge<'a>, step: Step<'a>, target: &Target) -> Option<Ruling> {
    if let Some(container) = target.container()
        && let Ok(status @ (Status::Gone { .. } | Status::Recoverable { .. } | Status::Unknown { .. })) =
            judge.status(&container)
    {
        let is_recovered = matches!(status, Status::Recoverable { .. });
        let failure = Failure::NoContainer { address: step.change.address.clone(), container: container.clone() };
        return match judge.creating.contains_key(&container) {
            true => is_recovered.then(|| name_taken(step, target, true)),
            false => Some(Ruling::Failure(failure)),
        };
    }
    let applying = step.resource_type.applying;
    let collides = |step| {
        if judge.subject.evidence.connections.of_target(target).overwrites {
            Collision::Overwrites
        } else {
            collides(step)
        }
    };
    let (collision, cause) = match judge.status(target) {
        Ok(Status::Present(presence))
            if step.resource_type.applying.value.is_some() && collides(step) == Collision::Overwrites =>
        {
            return over_value(judge, step, target, presence);
        }
        Ok(Status::Present(_)) => (collides(step), HarmCause::CreateOverLive),
        Ok(Status::Recoverable { .. }) => (applying.over_deleted, HarmCause::CreateOverDeleted),
        Ok(Status::Gone { lacks_container: true, .. }) => return without_container(judge, step),
        Ok(Status::Gone { .. }) => return without_object(judge, step, target),
        Ok(Status::Unknown { why, next_step, .. }) => {
            let (target, why, next_step) = (target.clone(), why.clone(), next_step.clone());
            return matters(step, &target).then(|| step.doubt(Uncertainty::NoAnswer { target, why, next_step }));
        }
        // The check passes over a Vault path that is in no key-value engine: such a write sets something up.
        Err(Uncertainty::NotAsked(_)) if is_passed_over(judge, target) => return None,
        Err(why) => return matters(step, target).then(|| step.doubt(why)),
    };
    match collision {
        Collision::Fails => Some(name_taken(step, target, cause == HarmCause::CreateOverDeleted)),
        Collision::Recovers if holds_contents(judge, target) => {
            Some(step.harm(HarmKind::Unmanage, Some(target), HarmCause::RecoveredVault))
        }
        Collision::Recovers => None,
        Collision::Overwrites | Collision::OverwritesIf(_) => Some(step.harm(HarmKind::Overwrite, Some(target), cause)),
    }
}

fn is_passed_over(judge: &Judge, target: &Target) -> bool {
    judge.subject.evidence.live.as_ref().is_some_and(|check| check.passed_over.contains(target))
}

/// Many of a provider's types can make a mount, so any that the plan creates may be the missing one.
fn without_container(judge: &Judge, step: Step) -> Option<Ruling> {
    let store = Store::of_type(&step.change.address.type_name);
    let may_make_it = |change: &Change| {
        let type_name = &change.address.type_name;
        matches!(change.action, Action::Create | Action::Replace | Action::Update)
            && Store::of_type(type_name) == store
            && find_resource_type(type_name).is_none_or(|it| it.applying.value.is_none())
    };
    let failure = Failure::NowhereToCreate { address: step.change.address.clone() };
    (!judge.plan.changes.iter().any(may_make_it)).then_some(Ruling::Failure(failure))
}

/// A version needs its secret.
fn without_object(judge: &Judge, step: Step, target: &Target) -> Option<Ruling> {
    let mut creating = judge.creating.get(target).into_iter().flatten();
    let is_made = creating.any(|other| other.address.type_name != step.change.address.type_name);
    let failure = || Failure::NoContainer { address: step.change.address.clone(), container: target.clone() };
    (step.resource_type.is_one_version() && !is_made).then(|| Ruling::Failure(failure()))
}

fn over_value<'a>(judge: &Judge<'a>, step: Step<'a>, target: &Target, presence: &Presence) -> Option<Ruling> {
    let is_at_stake = match presence.survivor() {
        // Version 1 is what the configuration gave, so after a later one was destroyed nothing newer is displaced.
        Some(survivor) => survivor.id != "1" || presence.latest.as_ref().is_none_or(|latest| latest == "1"),
        // Version 1 of Vault's engine tells nothing about a secret but that it exists.
        None => presence.versions.is_empty() && presence.created.is_none() && !step.resource_type.is_one_version(),
    };
    let planned = PlannedValue::of(step)?;
    let is_harmless = |newest: &VersionInfo| {
        rotation::is_value_of(judge, step, target, newest, &planned)
            || adds_version(judge, step, target, presence, newest)
    };
    let generator = generator::lost(judge, step, planned.argument);
    if !is_at_stake || (generator.is_none() && presence.survivor().is_some_and(is_harmless)) {
        return None;
    }
    let is_deleted = presence.survivor().is_some_and(|version| version.health == Health::Deleted);
    let over = if is_deleted { HarmCause::CreateOverDeleted } else { HarmCause::CreateOverLive };
    Some(step.harm(HarmKind::Overwrite, Some(target), generator.map_or(over, HarmCause::LostGenerator)))
}

/// Whether the team adds a new version on purpose, over one that Terraform wrote.
fn adds_version(judge: &Judge, step: Step, target: &Target, presence: &Presence, newest: &VersionInfo) -> bool {
    if !step.resource_type.is_one_version()
        || judge.recorded(step).is_some()
        || !rotation::may_be_own(judge, step, target, newest)
    {
        return false;
    }
    let earlier = judge.earlier(step).map(|(_, reference)| reference);
    if !judge.manages(target, &newest.id) {
        // A failed apply can stop between the two halves of a replacement, which leaves Terraform's own version behind.
        let is_secret_managed =
            judge.holding.get(target).is_some_and(|it| it.iter().any(|(it, _)| it.mode == Mode::Managed));
        let is_own = authorship::is_own_by_id(step, &newest.id) == Some(true);
        return is_own && is_secret_managed && earlier.is_none_or(|it| it.version.exact() == Some(&newest.id));
    }
    // An old version that no instance stands for may be this very instance's, dropped from the state.
    let is_orphan = |version: &VersionInfo| version.health != Health::Destroyed && !judge.manages(target, &version.id);
    let replaces_one = judge.deleting.contains_key(target);
    earlier.is_none() && (replaces_one || !presence.versions.iter().any(is_orphan))
}

/// Whether the plan creates something in the vault, or the refresh dropped something from it.
fn holds_contents(judge: &Judge, vault: &Target) -> bool {
    let is_inside = |target: &Target| target != vault && target.is_within(vault);
    let is_unnamed_item = |change: &Change| {
        let parents = find_resource_type(&change.address.type_name)
            .map_or(&[][..], |resource_type| resource_type.applying.parents);
        change.action == Action::Create
            && parents.iter().any(|argument| change.is_unknown(argument))
            && judge.subject.evidence.absent.get(&change.address).is_none()
    };
    vault.class() == Class::Container
        && (judge.creating.keys().any(is_inside)
            || judge
                .subject
                .inventory
                .mentions
                .iter()
                .any(|it| it.resource_type().is_some() && is_inside(&it.reference.target))
            || judge.plan.changes.iter().any(is_unnamed_item))
}

fn collides(step: Step) -> Collision {
    let is_false = |argument: &str| {
        step.change.after.node().get(argument).as_plain() != Some("true") && !step.change.is_unknown(argument)
    };
    step.resource_type.applying.over_live.given(is_false)
}

fn can_overwrite(step: Step) -> bool {
    [collides(step), step.resource_type.applying.over_deleted].contains(&Collision::Overwrites)
}

/// Where a taken name can only fail the apply, the store's silence hides no harm.
fn matters(step: Step, target: &Target) -> bool {
    can_overwrite(step)
        || (step.resource_type.applying.over_deleted == Collision::Recovers && target.class() == Class::Container)
}

fn name_taken(step: Step, target: &Target, is_deleted: bool) -> Ruling {
    Ruling::Failure(Failure::NameTaken { address: step.change.address.clone(), target: target.clone(), is_deleted })
}
