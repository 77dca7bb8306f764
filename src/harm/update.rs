//! An update in place: it can write a value, enable what was disabled, or make an old version the current one.

use super::judge::{Judge, Ruling, Step};
use super::{HarmCause, Uncertainty, rotation};
use crate::evidence::{Health, Status};
use crate::state::Node;
use crate::stores::{HarmKind, Reference};

pub fn judge<'a>(judge: &Judge<'a>, step: Step<'a>) -> Vec<Ruling> {
    let before = judge.before(step);
    let of_value = before.as_ref().and_then(|before| rotation::judge(judge, step, before));
    let of_label = before.as_ref().and_then(|before| takes_current_label(judge, step, before));
    let of_update = before.as_ref().and_then(|before| enables_unasked(judge, step, before));
    [of_value.or(of_label), enables(judge, step, before.as_ref()).or(of_update)].into_iter().flatten().collect()
}

/// A state does not show who disabled something, so every such change counts, and `--allow` says that it is meant.
fn enables(judge: &Judge, step: Step, before: Option<&Reference>) -> Option<Ruling> {
    let (argument, enabled) = step.resource_type.applying.switch?;
    let was_off = step.change.before.node().get(argument).as_plain().is_some_and(|value| value != enabled);
    let is_on = step.change.after.node().get(argument).as_plain() == Some(enabled) || step.change.is_unknown(argument);
    let target = before.map(|before| &before.target);
    let harm =
        || judge.unless_ignored(step, step.harm(HarmKind::ReEnable, target, HarmCause::Switch(argument)), &[argument]);
    (was_off && is_on).then(harm)
}

/// No attribute shows that such an object is disabled, so only the store can tell.
fn enables_unasked(judge: &Judge, step: Step, before: &Reference) -> Option<Ruling> {
    match step.resource_type.applying.enables_on_update.then(|| judge.status(&before.target))? {
        Ok(Status::Present(presence)) if presence.survivor()?.health == Health::Disabled => {
            Some(step.harm(HarmKind::ReEnable, Some(&before.target), HarmCause::EnablingUpdate))
        }
        Err(why @ Uncertainty::NoAnswer { .. }) => Some(step.doubt(why)),
        _ => None,
    }
}

fn takes_current_label(judge: &Judge, step: Step, before: &Reference) -> Option<Ruling> {
    let (argument, label) = step.resource_type.applying.current_label?;
    let has_label = |values: Node| values.get(argument).items().iter().any(|item| item.as_str() == Some(label));
    let current = judge.presence(&before.target).and_then(|presence| presence.survivor());
    let moves_between_own = current.is_some_and(|current| {
        judge.manages(&before.target, &current.id) && rotation::may_be_own(judge, step, &before.target, current)
    });
    let is_taken = !has_label(step.change.before.node()) && has_label(step.change.after.node()) && !moves_between_own;
    let harm = step.harm(HarmKind::Overwrite, Some(&before.target), HarmCause::CurrentLabel(argument));
    is_taken.then(|| judge.unless_ignored(step, harm, &[argument]))
}
