//! What a store's own module sees in the values of a create or an update, for any of its provider's types.

use super::judge::{Judge, Step};
use super::{Assumption, FailureCause, Harm, HarmCause, Notice, Ruling, Uncertainty};
use crate::evidence::Status;
use crate::plan::{Action, Change};
use crate::state::Node;
use crate::stores::{HarmKind, Hazard, Store, Target, Transition, find_valuable};

pub fn rulings(judge: &Judge, change: &Change) -> Vec<Ruling> {
    let (address, type_name) = (&change.address, &*change.address.type_name);
    let Some(store) = Store::of_type(type_name) else { return Vec::new() };
    let object = Step::of(change).and_then(|step| match change.action {
        Action::Update => judge.before(step).map(|before| before.target),
        _ => judge.planned_target(step),
    });
    let before = if change.action == Action::Update { change.before.node() } else { Node::of("null") };
    let (after, unknown) = (change.after.node(), change.after_unknown.node());
    let transition = Transition {
        type_name,
        before: &before,
        after: &after,
        unknown: &unknown,
        object: object.as_ref(),
        now: judge.subject.now,
    };
    let noun = find_valuable(type_name).map(|it| it.noun).or(object.as_ref().map(|it| it.noun())).unwrap_or("key");
    let harm = |kind, cause| Harm { noun, ..Harm::new(address.clone(), kind, object.clone(), cause) };
    let mut rulings = Vec::new();
    for hazard in store.hazards(&transition) {
        match hazard {
            Hazard::LockOut { argument, how } => {
                rulings.push(Ruling::harm(harm(HarmKind::LockOut, HarmCause::LockOut { argument, how })));
            }
            Hazard::ReEnable { argument } => {
                let harm = harm(HarmKind::ReEnable, HarmCause::Switch(argument));
                rulings.push(Ruling::harm(judge.unless_ignored(harm, &[argument])));
            }
            Hazard::MayLockOut { argument } => rulings.push(Ruling::doubt(address, Uncertainty::MayLockOut(argument))),
            Hazard::UnlikelyToLockOut { argument } => {
                rulings.push(Ruling::assumed(Assumption::KeyStaysUsable(argument)))
            }
            Hazard::Overwrites { argument, other } => rulings.extend(over_other(judge, change, argument, other)),
            Hazard::Refused { why, next_step } => {
                rulings.push(Ruling::failure(address, FailureCause::Refused { why, next_step }));
            }
            Hazard::Assumption(text) => rulings.push(Ruling::assumed(Assumption::OfStore(text))),
            Hazard::Notice(text) => judge.notice(address, Notice::OfStore(text)),
        }
    }
    rulings
}

fn over_other(judge: &Judge, change: &Change, argument: &'static str, other: Target) -> Option<Ruling> {
    let address = &change.address;
    match judge.status(address, &other) {
        Ok(Status::Gone { .. }) => None,
        Ok(_) => {
            let cause = HarmCause::OverwritesOther(argument);
            Some(Ruling::harm(Harm::new(address.clone(), HarmKind::Overwrite, Some(other), cause)))
        }
        Err(why) => Some(Ruling::doubt(address, why)),
    }
}
