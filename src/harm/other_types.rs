//! A change to a type that has no row, judged by what the plan shows: its sensitive values, its drift and its references.

use super::comparison::{FieldChange, Movement, names_of};
use super::earlier::InstancePast;
use super::judge::Judge;
use super::reversal::AttributeChange;
use super::{Assumption, Gap, Harm, HarmCause, Harmless, Ruling, Uncertainty, ValueSource, forced, generator};
use crate::plan::{Action, Change, has_mark};
use crate::stores::{HarmKind, find_references, find_valuable, secret_texts};
use crate::values::field_kinds::is_surely_named_as_secret;
use crate::values::fields::SHORTEST_SECRET;

pub fn ruling<'a>(judge: &Judge<'a>, change: &'a Change) -> Ruling {
    match change.action {
        Action::Create if is_secret_made_again(judge, change) => Ruling::NotJudged,
        Action::Create => Ruling::Harmless(Harmless::NewObject),
        Action::Update => {
            judge.worst_of(of_secrets(judge, change)).unwrap_or(Ruling::Harmless(Harmless::NoSecretChanges))
        }
        Action::Replace => {
            let forced = forced::replacement(judge, change).map(Ruling::harm);
            let objections = forced.into_iter().chain(of_secrets(judge, change)).filter(Ruling::is_objection);
            judge.worst_of(objections.collect()).unwrap_or(Ruling::NotJudged)
        }
        _ => Ruling::NotJudged,
    }
}

/// Whether the plan re-creates a key or a credential that the refresh no longer found. Its users keep the old one.
fn is_secret_made_again(judge: &Judge, change: &Change) -> bool {
    let has_secret = || judge.plan.sensitive_marks(&change.address).is_some_and(|marks| has_mark(&marks));
    judge.recorded(change).is_some() && (find_valuable(&change.address.type_name).is_some() || has_secret())
}

/// What the change does to each secret in its attributes.
fn of_secrets<'a>(judge: &Judge<'a>, change: &'a Change) -> Vec<Ruling> {
    let (before_marks, after_marks) = (change.before_sensitive.node(), change.after_sensitive.node());
    let has_drift = judge.plan.before_drift(&change.address).is_some();
    let mut rulings = Vec::new();
    for name in change.changed_names() {
        let is_marked = has_mark(before_marks.get(&name)) || has_mark(after_marks.get(&name));
        let may_hold_secret = is_marked || judge.rotations().feeding(&change.address, &name).is_some();
        if may_hold_secret
            && !change.before.node().get(&name).is_unset()
            && let Some(cause) = generator::unasked_change(judge, change, &name)
        {
            rulings.push(Ruling::harm(overwrite(change, cause)));
        }
        if name.ends_with("_wo_version") || name.ends_with("_wo_revision") {
            rulings.push(Ruling::assumed(Assumption::OwnValue(vec![Gap::WriteOnly])));
        }
        if is_marked || has_drift {
            rulings.extend(of_attribute(judge, change, &name));
        }
    }
    rulings
}

fn of_attribute(judge: &Judge, change: &Change, name: &str) -> Vec<Ruling> {
    let past = judge.past_of(change, None);
    let attribute = AttributeChange::of(judge, change, name, &past);
    let (mut undone, mut emptied, mut rewritten, mut rulings) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for field in attribute.differences.iter().filter(|field| is_secret(judge, &attribute, field)) {
        let has_drifted = attribute.has_drifted(field);
        if field.movement == Movement::Unknown {
            rulings.extend(of_unknown_value(judge, change, name, has_drifted));
        } else if attribute.undoes_drift(field) || (has_drifted && field.is_removed) {
            undone.push(field);
        } else if field.is_setting {
            continue;
        } else if field.is_removed {
            rulings.push(Ruling::NotJudged);
        } else if matches!(field.movement, Movement::Emptied | Movement::Placeholder) {
            emptied.push(field);
        } else if attribute.live.text(&field.path).is_some_and(|text| !text.is_empty()) {
            rewritten.push(field);
        }
    }
    if !undone.is_empty() {
        let (argument, source) = (name.to_owned(), ValueSource::State);
        let cause = match undone.iter().all(|field| field.is_removed) {
            true => HarmCause::DropsFields { source, is_outside_write_proven: true },
            false => HarmCause::GoesBack { argument, source, is_outside_write_proven: true },
        };
        rulings.push(Ruling::harm(Harm { fields: names_of(undone), ..overwrite(change, cause) }));
    }
    if !emptied.is_empty() {
        let is_blank = emptied.iter().any(|field| field.movement == Movement::Emptied);
        let cause =
            if is_blank { HarmCause::Emptied(name.to_owned()) } else { HarmCause::Placeholder(name.to_owned()) };
        rulings.push(Ruling::harm(Harm { fields: names_of(emptied), ..overwrite(change, cause) }));
    }
    if !rewritten.is_empty() {
        judge.want_past(change, None, None);
        rulings.push(of_rewritten_fields(change, name, &attribute, &rewritten, &past));
    }
    rulings
}

fn of_unknown_value(judge: &Judge, change: &Change, name: &str, has_drifted: bool) -> Option<Ruling> {
    // An attribute that the configuration does not set is unknown only because the provider computes it. That is no
    // write.
    if judge.plan.references.is_left_out(&change.address, name) {
        return None;
    }
    if has_drifted {
        return Some(Ruling::doubt(&change.address, Uncertainty::UnknownOverDrift(name.to_owned())));
    }
    Some(Ruling::assumed(Assumption::OwnValue(vec![Gap::KnownAfterApply])))
}

/// The refresh did not find them changed, so only the state's past can show a rotation.
fn of_rewritten_fields(
    change: &Change,
    name: &str,
    attribute: &AttributeChange,
    fields: &[&FieldChange],
    past: &InstancePast,
) -> Ruling {
    let returning: Vec<_> = fields.iter().copied().filter(|field| field.source().is_some()).collect();
    let is_single = |field: &&FieldChange| attribute.planned.text(&field.path).is_some_and(is_one_secret);
    let secrets: Vec<_> = returning.iter().copied().filter(is_single).collect();
    if let Some(source) = secrets.first().and_then(|field| field.source()).cloned() {
        return Ruling::doubt(&change.address, Uncertainty::MayGoBack { fields: names_of(secrets), source });
    }
    if !returning.is_empty() {
        return Ruling::assumed(Assumption::SettingsRollBack(name.to_owned()));
    }
    match past.gap.clone() {
        Some(gap) => Ruling::assumed(Assumption::NewValue(vec![gap])),
        None => past.with_no_earlier_value(),
    }
}

/// Whether the text is one secret, and not a file of settings. Such a file is sensitive as soon as one setting is, and
/// going back to an earlier file is ordinary work.
fn is_one_secret(text: &str) -> bool {
    !text.trim().contains('\n') || text.contains("PRIVATE KEY")
}

/// Terraform loses the mark on the way through another state, so a name or a known value counts too.
fn is_secret(judge: &Judge, attribute: &AttributeChange, difference: &FieldChange) -> bool {
    let fields = [attribute.live.get(&difference.path), attribute.planned.get(&difference.path)];
    if fields.into_iter().flatten().any(|field| field.is_marked) {
        return true;
    }
    if !attribute.has_drifted(difference) {
        return false;
    }
    let texts = fields.into_iter().flatten().filter_map(|field| field.text.as_deref());
    let mut texts = texts.filter(|text| text.len() >= SHORTEST_SECRET && find_references(text).is_empty());
    texts.any(|text| {
        is_surely_named_as_secret(&difference.path)
            || (!difference.is_setting && secret_texts(judge.subject.state).are_in(text))
    })
}

fn overwrite(change: &Change, cause: HarmCause) -> Harm {
    Harm { noun: "secret", ..Harm::new(change.address.clone(), HarmKind::Overwrite, None, cause) }
}
