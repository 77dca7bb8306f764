//! A create in the place of an object that has left the state, and that lives on or can be recovered.

use super::judge::{Judge, Step, Subject};
use super::{Assumption, HarmCause, Ruling};
use crate::evidence::Status;
use crate::plan::Action;
use crate::stores::{Class, HarmKind, Holder, Mention, Target};

/// `None` where nothing can be left behind. `new` is the object that the instance will stand for, if its name is known.
pub fn ruling(judge: &Judge, step: Step, new: Option<&Target>) -> Option<Ruling> {
    let (change, applying) = (step.change, step.resource_type.applying);
    // What has a name, or lies in something that has one, is found again by that name.
    let is_nameless = new.is_none() && applying.parents.is_empty() && applying.is_named_by_store;
    if change.action != Action::Create || !(is_nameless || applying.can_move) {
        return None;
    }
    let old = match earlier_object(judge, step, is_nameless) {
        Ok(old) => old,
        Err(assumption) => return assumption.map(Ruling::assumed),
    };
    if !judge.holding(&old).is_empty() {
        return None;
    }
    let cause = match judge.status(&change.address, &old) {
        // A mount that is configured at its new path is no loss: its create fails, as that path is taken.
        Ok(Status::Unknown { moved_to: Some(path), .. })
            if new.is_none_or(|new| new.short_name() != path.trim_matches('/')) =>
        {
            HarmCause::MovedMount(path.clone())
        }
        Ok(Status::Present(_)) if is_nameless => HarmCause::Abandoned { is_deleted: false },
        Ok(Status::Recoverable { recovery, .. }) if is_nameless => {
            HarmCause::Abandoned { is_deleted: !recovery.disabled }
        }
        Ok(Status::Gone { .. }) if old.class() == Class::Container => {
            return Some(Ruling::assumed(Assumption::NotMoved));
        }
        Ok(_) => return None,
        Err(why) => return Some(step.doubt(why)),
    };
    Some(Ruling::harm(step.harm(HarmKind::Unmanage, Some(&old), cause)))
}

/// The object that the instance last stood for. Otherwise the assumption that it had none, unless that is proven.
fn earlier_object(judge: &Judge, step: Step, is_nameless: bool) -> Result<Target, Option<Assumption>> {
    let change = step.change;
    if let Some(mention) = judge.recorded_mention(change) {
        return Ok(mention.reference.target.clone());
    }
    if is_nameless && let Some(target) = still_in_use(judge, step) {
        return Ok(target);
    }
    judge.want_past(change, None, None);
    let past = judge.past_of(change, None);
    match past.instances.iter().find_map(|(_, instance)| instance.reference.as_ref()) {
        Some(reference) => {
            judge.want_object(&change.address, reference);
            Ok(reference.target.clone())
        }
        None => Err(past.gap.map(Assumption::FirstOfItsKind)),
    }
}

/// An object that no instance stands for, in something that was computed from this resource.
fn still_in_use(judge: &Judge, step: Step) -> Option<Target> {
    let (Subject { state, inventory, .. }, resource) = (judge.subject, step.change.address.in_configuration());
    if state.has_resource(&step.change.address) {
        return None;
    }
    let is_orphan = |mention: &&Mention| {
        let target = &mention.reference.target;
        step.resource_type.makes(target) && inventory.naming(target).all(|other| other.resource_type().is_none())
    };
    let users = state.depending_on(&resource).iter().map(|&user| Holder::Instance(user));
    let mut mentions = users.flat_map(|user| &inventory.mentions[inventory.held_by(user)]);
    mentions.find(is_orphan).map(|mention| mention.reference.target.clone())
}
