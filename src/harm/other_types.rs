//! A change to a type that has no row, judged by what the plan shows: its sensitive values, its drift and its references.

use super::comparison::{FieldChange, Movement, names_of};
use super::fields::{SHORTEST_SECRET, is_named_as_secret};
use super::judge::Judge;
use super::reversal::AttributeChange;
use super::{Assumption, Harm, HarmCause, Harmless, Ruling, Uncertainty, ValueSource, forced, generator};
use crate::plan::{Action, Change, has_mark};
use crate::stores::{HarmKind, find_references, find_valuable, secret_texts};

pub fn ruling<'a>(judge: &Judge<'a>, change: &'a Change) -> Ruling {
    match change.action {
        Action::Create if is_secret_made_again(judge, change) => Ruling::NotJudged,
        Action::Create => Ruling::Harmless(Harmless::NewObject),
        Action::Update => of_secrets(judge, change),
        Action::Replace => {
            if let Some(harm) = forced::replacement(judge, change) {
                return Ruling::harm(harm);
            }
            match of_secrets(judge, change) {
                Ruling::Harmless(_) => Ruling::NotJudged,
                objection => objection,
            }
        }
        _ => Ruling::NotJudged,
    }
}

/// The refresh no longer found it, and whatever has its old key or password does not get the new one.
fn is_secret_made_again(judge: &Judge, change: &Change) -> bool {
    let has_secret = || judge.plan.sensitive_marks(&change.address).is_some_and(|marks| has_mark(&marks));
    judge.recorded(change).is_some() && (find_valuable(&change.address.type_name).is_some() || has_secret())
}

/// The worst that the change does to any secret in its attributes.
fn of_secrets<'a>(judge: &Judge<'a>, change: &'a Change) -> Ruling {
    let (before_marks, after_marks) = (change.before_sensitive.node(), change.after_sensitive.node());
    let has_drift = judge.plan.before_drift(&change.address).is_some();
    let mut worst = Ruling::Harmless(Harmless::NoSecretChanges);
    for name in change.changed_names() {
        let is_marked = has_mark(before_marks.get(&name)) || has_mark(after_marks.get(&name));
        let may_hold_secret = is_marked || judge.rotations().feeding(&change.address, &name).is_some();
        if may_hold_secret
            && !change.before.node().get(&name).is_unset()
            && let Some(cause) = generator::unasked_change(judge, change, &name)
        {
            return Ruling::harm(overwrite(change, cause));
        }
        if is_marked || has_drift {
            let ruling = of_attribute(judge, change, &name);
            if ruling.rank() < worst.rank() {
                worst = ruling;
            }
        }
    }
    worst
}

fn of_attribute(judge: &Judge, change: &Change, name: &str) -> Ruling {
    let past = judge.past_of(change, None);
    let attribute = AttributeChange::of(judge, change, name, &past);
    let secrets: Vec<_> = attribute.differences.iter().filter(|it| is_secret(judge, &attribute, it)).collect();
    let select = |test: &dyn Fn(&FieldChange) -> bool| Vec::from_iter(secrets.iter().copied().filter(|it| test(it)));
    let undone = select(&|it| attribute.undoes_drift(it));
    if !undone.is_empty() {
        let (argument, source) = (name.to_owned(), ValueSource::State);
        let cause = HarmCause::GoesBack { argument, source, is_outside_write_proven: true };
        return Ruling::harm(Harm { fields: names_of(undone), ..overwrite(change, cause) });
    }
    let emptied =
        select(&|it| it.movement == Movement::Emptied && !it.is_setting && attribute.planned.get(&it.path).is_some());
    if !emptied.is_empty() {
        return Ruling::harm(Harm {
            fields: names_of(emptied),
            ..overwrite(change, HarmCause::Emptied(name.to_owned()))
        });
    }
    // What the provider itself computes is unknown too, and is no write.
    let is_configured = || !judge.plan.references.sources(&change.address, &[name]).is_empty();
    if secrets.iter().any(|it| it.movement == Movement::Unknown && attribute.has_drifted(it)) && is_configured() {
        return Ruling::doubt(&change.address, Uncertainty::UnknownOverDrift(name.to_owned()));
    }
    let rewritten = select(&|it| {
        !it.is_setting
            && attribute.planned.text(&it.path).is_some_and(is_one_secret)
            && attribute.live.text(&it.path).is_some_and(|text| !text.is_empty())
    });
    if rewritten.is_empty() {
        return Ruling::Harmless(Harmless::NoSecretChanges);
    }
    judge.want_past(change, None, None);
    if let Some(source) = rewritten.iter().find_map(|it| attribute.source_in_past(it)).cloned() {
        let fields = names_of(rewritten.into_iter().filter(|it| it.source().is_some()));
        return Ruling::doubt(&change.address, Uncertainty::MayGoBack { fields, source });
    }
    match past.gap {
        Some(gap) => Ruling::assumed(Assumption::NewValue(vec![gap])),
        None => Ruling::Harmless(Harmless::NewValue),
    }
}

/// A whole file of settings is sensitive as soon as one of them is, and teams roll those back every day.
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
        is_named_as_secret(&difference.path)
            || (!difference.is_setting && secret_texts(judge.subject.state).are_in(text))
    })
}

fn overwrite(change: &Change, cause: HarmCause) -> Harm {
    Harm { noun: "secret", ..Harm::new(change.address.clone(), HarmKind::Overwrite, None, cause) }
}
