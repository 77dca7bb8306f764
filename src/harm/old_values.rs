//! An apply that writes a secret's old value into anything else.

use std::collections::BTreeMap;

use super::judge::{Judge, Step};
use super::rotations::credential_of;
use super::{Harm, HarmCause, Ruling, Uncertainty};
use crate::plan::{Action, Change};
use crate::state::{Mode, Node};
use crate::stores::{HarmKind, Reference, Target, Version};
use crate::values::fields::{FieldMap, FieldPath, Marks, SHORTEST_SECRET};
use crate::values::{OldValue, OldValues, holds, stands_in, telling_parts};

/// One for each secret whose old value the change writes.
pub fn rulings<'a>(judge: &Judge<'a>, change: &'a Change) -> Vec<Ruling> {
    let sought = judge.subject.old_values;
    let (before, after) = (change.before.node(), change.after.node());
    if change.address.mode != Mode::Managed
        || credential_of(change).is_some()
        || !sought.finder().is_any_in_json(after.reveal())
    {
        return Vec::new();
    }
    let own = own_secret(judge, change);
    let mut by_secret: BTreeMap<_, (&OldValue, Vec<String>)> = BTreeMap::new();
    for (argument, value) in after.members() {
        for old in sought.found_in(value) {
            // An update that leaves an old value where it is makes nothing worse. The scan names that copy.
            let is_there = change.action == Action::Update && stays_in_place(sought, old, before.get(argument), value);
            if is_there || own.as_ref() == Some(&old.secret) || is_meant(judge, change, argument, old) {
                continue;
            }
            let (first, arguments) = by_secret.entry(&old.secret).or_insert((old, Vec::new()));
            *first = if old.successor.is_some() { old } else { first };
            arguments.extend((!arguments.iter().any(|it| it == argument)).then(|| argument.to_string()));
        }
    }
    by_secret.into_values().map(|(old, arguments)| ruling(judge, change, old, arguments)).collect()
}

fn own_secret(judge: &Judge, change: &Change) -> Option<Target> {
    let step = Step::of(change)?;
    if let Some(before) = judge.before(step) {
        return Some(before.target);
    }
    // A plan may give only a path, where the state also knows which part of it is the container.
    let planned = judge.planned_target(step)?;
    match judge.recorded_mention(change).map(|mention| &mention.reference.target) {
        Some(recorded) if recorded.to_string() == planned.to_string() => Some(recorded.clone()),
        _ => Some(planned),
    }
}

/// Whether the update only leaves the old value where it was. Paths cannot show that, because the items of a set move.
fn stays_in_place(sought: &OldValues, old: &OldValue, before: &Node, after: &Node) -> bool {
    let [then, now] = [before, after].map(|value| FieldMap::of_attribute("", value, Marks::none()));
    let is_old = |text: &&str| sought.is_in(old, text);
    let new_parts = old.successor.iter().flat_map(|it| telling_parts(Some(&old.secret), it.reveal()));
    let new_parts = Vec::from_iter(new_parts);
    let may_be_new = |text: &str| match old.successor {
        Some(_) => new_parts.iter().any(|part| holds(text, part)),
        None => text.len() >= SHORTEST_SECRET,
    };
    let was_new = |text: &str| !is_old(&text) && may_be_new(text);
    let goes_back =
        |path: &FieldPath| now.text(path).is_some_and(|it| is_old(&it)) && then.text(path).is_some_and(was_new);
    stands_in(before, old.text.reveal())
        && now.texts().filter(is_old).count() <= then.texts().filter(is_old).count()
        && !now.iter().any(|(path, _)| goes_back(path))
}

fn ruling(judge: &Judge, change: &Change, old: &OldValue, arguments: Vec<String>) -> Ruling {
    let secret = old.secret.clone();
    if old.successor.is_some() {
        let harm = Harm::new(change.address.clone(), HarmKind::Overwrite, None, HarmCause::OldValueOf(secret));
        return Ruling::harm(Harm { noun: "secret", fields: arguments, ..harm });
    }
    let is_of_this_state = judge.subject.inventory.naming(&secret).any(|it| it.resource_type().is_some());
    if is_of_this_state && judge.subject.evidence.values_of(&secret).is_none() {
        judge.wanted.borrow_mut().values.push(Reference::new(secret.clone(), Version::Whole));
    }
    Ruling::doubt(&change.address, Uncertainty::MayWriteOldValue { secret, arguments })
}

/// Whether writing this old value is intended. It is if the same apply restores it in the secret, which gets its own
/// ruling. It is also intended if it comes from a data source that asks for that very version.
fn is_meant(judge: &Judge, change: &Change, argument: &str, old: &OldValue) -> bool {
    let has_it = |values: &Node| stands_in(values, old.text.reveal());
    judge.holding(&old.secret).iter().any(|(address, _)| match address.mode {
        Mode::Managed => judge.plan.change(address).is_some_and(|it| writes_value(it) && has_it(&it.after.node())),
        Mode::Data | Mode::Ephemeral => {
            let name = address.in_configuration();
            let is_source = match judge.recorded(change) {
                Some(instance) => judge.subject.state.depends_on_name(instance, &name),
                None => judge.plan.references.sources(&change.address, &[argument]).contains(&name),
            };
            is_source && judge.plan.refreshed(address).is_some_and(|values| has_it(&values))
        }
    })
}

fn writes_value(change: &Change) -> bool {
    let Some(writing) = Step::of(change).and_then(|step| step.resource_type.applying.value.as_ref()) else {
        return false;
    };
    change.action != Action::Update || writing.value_in(&change.before.node()) != writing.value_in(&change.after.node())
}
