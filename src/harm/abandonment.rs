//! A create in the place of an object that has left the state, and that lives on or can be recovered.

use super::judge::{Judge, Step, Subject};
use super::{Assumption, Gap, HarmCause, Ruling, Uncertainty};
use crate::evidence::{Search, Status};
use crate::plan::{Action, Change};
use crate::stores::{Class, HarmKind, Holder, Mention, Role, Target};

/// Past this many, the users of a resource are not gone through.
const MOST_USERS: usize = 256;

/// `None` where nothing can be left behind. `new` is the object that the instance will stand for, if its name is known.
pub fn ruling(judge: &Judge, step: Step, new: Option<&Target>) -> Option<Ruling> {
    let (change, applying) = (step.change, step.resource_type.applying);
    // An object with a name of its own, or inside a named parent, cannot be left behind: the create meets it by that
    // name.
    let is_nameless = new.is_none() && applying.parents.is_empty() && applying.is_named_by_store;
    if change.action != Action::Create || !(is_nameless || applying.can_move) {
        return None;
    }
    let old = match earlier_object(judge, step, is_nameless) {
        Ok(old) => old,
        Err(gap) => return gap.map(|gap| unless_lookalike(judge, step, new, Assumption::FirstOfItsKind(gap))),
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
            return Some(unless_lookalike(judge, step, new, Assumption::NotMoved));
        }
        Ok(_) => return None,
        Err(why) => return Some(step.doubt(why)),
    };
    Some(Ruling::harm(step.harm(HarmKind::Unmanage, Some(&old), cause)))
}

/// The object that the instance last managed. `Err(None)` means that it never had one, and `Err(Some(gap))` says why
/// the earlier states cannot tell.
fn earlier_object(judge: &Judge, step: Step, is_nameless: bool) -> Result<Target, Option<Gap>> {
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
        None => Err(past.gap),
    }
}

/// An object that no instance manages, but that a dependent of this resource still refers to.
fn still_in_use(judge: &Judge, step: Step) -> Option<Target> {
    let (Subject { state, inventory, .. }, address) = (judge.subject, &step.change.address);
    let is_orphan = |mention: &&Mention| {
        let target = &mention.reference.target;
        step.resource_type.makes(target) && inventory.naming(target).all(|other| other.resource_type().is_none())
    };
    // Where the resource has other instances, a user that stays as it is was computed from one of those.
    let may_be_its_user = |&user: &usize| {
        let is_changed = |change: &Change| matches!(change.action, Action::Update | Action::Replace);
        !state.has_resource(address) || judge.plan.change_of_recorded(&state.address(user)).is_some_and(is_changed)
    };
    let users =
        state.depending_on(&address.in_configuration()).iter().copied().take(MOST_USERS).filter(may_be_its_user);
    let mut mentions = users.flat_map(|user| &inventory.mentions[inventory.held_by(Holder::Instance(user))]);
    mentions.find(is_orphan).map(|mention| mention.reference.target.clone())
}

/// No id leads to the earlier object, so the store is searched for one that looks like the new one.
fn unless_lookalike(judge: &Judge, step: Step, new: Option<&Target>, assumption: Assumption) -> Ruling {
    let Some(search) = search_for_lookalikes(judge, step, new) else { return Ruling::assumed(assumption) };
    let found = match judge.search(&step.change.address, search) {
        Ok(found) => found,
        Err(silence) => return step.doubt(Uncertainty::LookalikesUnknown(silence)),
    };
    let is_managed_elsewhere = |target: &Target| {
        let mut mentions = judge.subject.others.iter().flat_map(|(_, _, inventory)| inventory.naming(target));
        mentions.any(|mention| mention.role == Role::Producer)
    };
    match found.iter().find(|target| judge.holding(target).is_empty() && !is_managed_elsewhere(target)) {
        Some(lookalike) => step.doubt(Uncertainty::Lookalike(lookalike.clone())),
        None => Ruling::assumed(assumption),
    }
}

fn search_for_lookalikes(judge: &Judge, step: Step, new: Option<&Target>) -> Option<Search> {
    if let Some(container) = new {
        let contents = judge.created_in(container).to_vec();
        return (!contents.is_empty()).then(|| Search::Holding { container: container.clone(), contents });
    }
    let (after, providers) = (step.change.after.node(), judge.subject.evidence.providers(judge.subject.config));
    let own_region = after.text("region").map(str::to_owned);
    let region = own_region.or_else(|| providers.default_argument(&step.change.address, "region"))?;
    Some(Search::DescribedAs { region, description: after.text("description")?.to_owned() })
}
