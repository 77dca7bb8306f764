//! A delete, alone or as the first half of a replacement. The refresh has found the object, so it is live.

use super::authorship::is_written_by_other;
use super::judge::{Judge, Ruling, Step};
use super::planned_value::PlannedValue;
use super::{HarmCause, rotation};
use crate::evidence::Health;
use crate::plan::{Action, Reason};
use crate::stores::{Class, Condition, HarmKind, Reference, Unusable};

pub fn judge<'a>(judge: &Judge<'a>, step: Step<'a>, is_used_elsewhere: bool) -> Option<Ruling> {
    let before = judge.before(step);
    // Even where the delete loses nothing, the version that takes its place can overwrite.
    if let Some(before) = before.as_ref().filter(|before| is_new_value(judge, step, before)) {
        let overwrite = becomes_current(step).then(|| rotation::judge(judge, step, before)).flatten();
        let foreign = || is_foreign_version(judge, step, before).then_some(HarmCause::ForeignVersion);
        let cause = || is_used_elsewhere.then_some(HarmCause::VersionInUse).or_else(foreign);
        let destroy = || cause().filter(|_| !holds_nothing(judge, step, before));
        return overwrite.or_else(|| Some(step.harm(HarmKind::Destroy, Some(&before.target), destroy()?)));
    }
    let is_empty = before.as_ref().is_some_and(|before| holds_nothing(judge, step, before));
    if !step.resource_type.applying.is_precious || is_empty || step.keeps_value() {
        return None;
    }
    let cause = cause(judge, step);
    let harm = step.harm(HarmKind::Destroy, before.as_ref().map(|before| &before.target), cause.clone());
    Some(match &cause {
        HarmCause::ChangedInStore(arguments) => {
            judge.unless_ignored(step, harm, &Vec::from_iter(arguments.iter().map(|it| &**it)))
        }
        _ => harm,
    })
}

/// Whether the delete destroys a version that Terraform did not write, as after a repoint.
fn is_foreign_version(judge: &Judge, step: Step, before: &Reference) -> bool {
    step.resource_type.destroys_version(&step.change.before.node())
        && PlannedValue::of(step).is_some_and(|planned| is_written_by_other(judge, step, before, &planned))
}

/// A new version is the current one, unless the configuration gives it only other labels.
fn becomes_current(step: Step) -> bool {
    let Some((argument, label)) = step.resource_type.applying.current_label else { return true };
    let after = step.change.after.node();
    let labels = after.get(argument).items();
    labels.is_empty() || labels.iter().any(|item| item.as_str() == Some(label))
}

/// Whether the value is destroyed already, or the delete takes only a label from a version that is not the current one.
fn holds_nothing(judge: &Judge, step: Step, before: &Reference) -> bool {
    let values = step.change.before.node();
    if let Some((argument, label)) = step.resource_type.applying.current_label {
        return !values.get(argument).items().iter().any(|item| item.as_str() == Some(label));
    }
    let is_destroyed =
        |claim: crate::stores::Claim| matches!(claim.condition, Condition::Unusable { how: Unusable::Destroyed, .. });
    let versions = judge.presence(&before.target).map_or(&[][..], |presence| &presence.versions);
    let is_at_stake = |id: &str| !step.resource_type.is_one_version() || before.version.exact() == Some(id);
    let mut at_stake = versions.iter().filter(|version| is_at_stake(&version.id)).peekable();
    // The check reads only some of a key's versions, and one destroyed version says nothing of a secret's others.
    match before.target.class() {
        Class::Key => before.version.exact().is_some() && (step.resource_type.read)(&values).is_some_and(is_destroyed),
        _ => at_stake.peek().is_some() && at_stake.all(|version| version.health == Health::Destroyed),
    }
}

/// Where an instance is one immutable version, Terraform writes a new value by deleting it and creating another.
fn is_new_value(judge: &Judge, step: Step, before: &Reference) -> bool {
    let Some(writing) = step.resource_type.applying.value.as_ref().filter(|_| step.resource_type.is_one_version())
    else {
        return false;
    };
    let is_about_value =
        |argument: &String| writing.arguments.contains(&&**argument) || argument == writing.write_only_version;
    match step.change.action {
        Action::Replace => step.change.forced_by.iter().all(is_about_value),
        // With `create_before_destroy`, the new version was made by an apply that then failed.
        _ if step.change.is_deposed => judge.holding.contains_key(&before.target),
        _ => judge
            .creating
            .get(&before.target)
            .into_iter()
            .flatten()
            .any(|new| new.address.type_name == step.change.address.type_name && new.action == Action::Create),
    }
}

fn cause(judge: &Judge, step: Step) -> HarmCause {
    let change = step.change;
    let is_parent = |argument: &&String| step.resource_type.applying.parents.contains(&argument.as_str());
    // After a refresh was saved, the only signs are a value that the configuration never gave, and other capitals.
    let is_from_store = |argument: &&String| {
        let (before, after) = (change.before.node(), change.after.node());
        judge.plan.has_drifted(change, argument)
            || (after.get(argument).is_unset() && !change.is_unknown(argument))
            || before.text(argument).zip(after.text(argument)).is_some_and(|(old, new)| old.eq_ignore_ascii_case(new))
    };
    let from_store: Vec<_> = change.forced_by.iter().filter(is_from_store).cloned().collect();
    match (change.reason, change.forced_by.iter().find(is_parent)) {
        _ if change.is_deposed => HarmCause::Deposed,
        (Reason::NotDeclared, _) => HarmCause::NotDeclared,
        (Reason::Tainted, _) => HarmCause::Tainted,
        (Reason::Requested, _) => HarmCause::Requested,
        (Reason::Arguments, Some(parent)) => HarmCause::OtherParent(parent.clone()),
        (Reason::Arguments, None) if from_store.is_empty() => {
            HarmCause::ChangedInConfiguration(change.forced_by.clone())
        }
        (Reason::Arguments, None) => HarmCause::ChangedInStore(from_store),
    }
}
