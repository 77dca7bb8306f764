//! Gathers the errors into a few answers: one for each kind of error in each vault.

use std::collections::BTreeSet;

use super::conclusions::Advice;
use super::context::LogContext;
use super::general::GeneralRemedy;
use super::index::grouped;
use super::placed::PlacedError;
use super::refused_write::{self, NOT_TRIED_AGAIN, RefusedWrite};
use super::relevance::Relevance;
use super::remedy::LogRemedy;
use super::template::{fill, list};
use super::{collisions, deletions, phrasing, stores, twins};
use crate::evidence::log::{ErrorClass, ErrorKind, ErrorPattern, Log, TerraformError, Verb};
use crate::state::Address;
use crate::stores::{Class, Target};

/// How many different remedies one answer spells out.
const MOST_REMEDIES: usize = 10;

/// How many errors of one answer get a hint and a list of dependents.
const MOST_DETAILED: usize = 3;

const STATE_NOT_SAVED: ErrorKind = ErrorKind::Terraform(TerraformError::StateNotSaved);

const NO_ERROR: &str = "The log is of a run that worked. It has no error.";
const UNRECOGNISED: &str = "tfmend found no Terraform error in the log, and no end of a run. Give the whole output of the \
    run that failed, with its standard error.";
const MASKED: &str = "The pipeline masked part of a reference in the log with ***, so tfmend does not use that error. Give a log from a run outside the pipeline, or ask the cloud with --live.";
const OTHER_STATE: &str = "this one does not have {it}";
const OTHER_ENVIRONMENT: &str = "it has addresses like this one's, but other objects at them";
const PUSH_FIRST: &str = "Correct that, and push the state before you run Terraform again.";

/// `about_plan` are the answers to the log's printed plan.
pub fn all(log: &Log, judged: &[(&PlacedError, Relevance)], about_plan: Vec<Advice>) -> Vec<Advice> {
    if judged.is_empty() && about_plan.is_empty() && !log.is_of_own_plan {
        return vec![Advice {
            is_open: !log.has_ending,
            ..note(if log.has_ending { NO_ERROR } else { UNRECOGNISED }.into())
        }];
    }
    let (masked, whole): (Vec<_>, Vec<_>) = judged.iter().copied().partition(|(error, _)| error.matched.named.masked);
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        whole.into_iter().partition(|(_, relevance)| matches!(relevance, Relevance::ThisState | Relevance::AnyState));
    let mut groups = grouped(here.iter().map(|&(error, _)| {
        ((error.pattern(), error.verb().filter(|_| error.matched.is_general()), vault(error)), error)
    }));
    // The first answer gives the verdict. No other may say to run Terraform again, which would fork the state.
    groups.sort_by_key(|((pattern, ..), _)| pattern.kind != STATE_NOT_SAVED);
    let awaits_push = groups.first().is_some_and(|((pattern, ..), _)| pattern.kind == STATE_NOT_SAVED);
    let mut answers = Vec::new();
    for ((pattern, ..), errors) in &groups {
        let is_of_backend = pattern.kind != STATE_NOT_SAVED && errors.iter().all(|error| error.address().is_none());
        answers.push(match awaits_push && is_of_backend {
            true => note(format!("{} {PUSH_FIRST}", phrasing::meaning(errors))),
            false => answer(pattern, errors),
        });
    }
    if let Some((advice, deleted)) = answers.first_mut().zip(first_deletions(&here)) {
        advice.text = format!("{} {deleted}", advice.text);
    }
    answers.extend(about_plan);
    answers.extend((!elsewhere.is_empty()).then(|| about_another_state(&elsewhere, here.is_empty())));
    answers.extend((!masked.is_empty()).then(|| note(MASKED.into())));
    answers
}

/// What the run has deleted is said once, however many of its deletions failed.
fn first_deletions(errors: &[(&PlacedError, Relevance)]) -> Option<String> {
    let is_of_deletion = |error: &&PlacedError| matches!(error.verb(), Some(Verb::Delete | Verb::Purge));
    deletions::already_deleted(errors.iter().map(|&(error, _)| error).find(is_of_deletion)?)
}

fn note(text: String) -> Advice {
    Advice { text, is_open: true, ..Advice::default() }
}

fn vault(error: &PlacedError) -> Option<Target> {
    error.target().map(Target::outermost).filter(|outermost| outermost.class() == Class::Container)
}

fn answer(pattern: &ErrorPattern<ErrorKind>, errors: &[&PlacedError]) -> Advice {
    let mut answer = note(phrasing::meaning(errors));
    let remedies = grouped(errors.iter().map(|&error| (LogRemedy::decide(error), error)));
    for (remedy, errors) in remedies.iter().take(MOST_REMEDIES) {
        let sentences = phrasing::sentences(remedy, pattern);
        answer.text = format!("{} {}", answer.text, fill(&sentences.text, errors));
        answer.verdict = answer.verdict.or_else(|| Some(fill(&sentences.verdict?, errors)));
        if let Some((vault, error)) = remedy.may_forget_contents().zip(errors.first()) {
            answer.forget.extend(addresses_in(vault, error.context));
            answer.forget_when = "To finish the destroy now, forget what is deleted with the vault anyway";
        }
        if matches!(remedy, LogRemedy::General(GeneralRemedy::CheckThenForget)) {
            answer.forget.extend(errors.iter().take(MOST_REMEDIES).flat_map(|error| with_contents(error)));
            answer.forget_when = "Once you have seen that it is deleted, forget it";
        }
    }
    if remedies.len() > MOST_REMEDIES {
        answer.text = format!("{} The same is true of {} more.", answer.text, remedies.len() - MOST_REMEDIES);
    }
    answer.text = [vec![answer.text], details(&errors[..errors.len().min(MOST_DETAILED)])].concat().join(" ");
    let collides = remedies.iter().any(|(remedy, _)| matches!(remedy, LogRemedy::CollidesWithItself(_)));
    answer.is_open = match pattern.kind {
        ErrorKind::General(ErrorClass::Exists) | ErrorKind::Store(_) => collides,
        ErrorKind::General(_) | STATE_NOT_SAVED => true,
        ErrorKind::Terraform(kind) => kind.is_about_the_state(),
    };
    let refused: Vec<_> = errors.iter().filter_map(|error| refused_write::of(error)).collect();
    for RefusedWrite { warning, cure, .. } in refused.iter().take(MOST_REMEDIES) {
        answer.text = format!("{} {warning} {NOT_TRIED_AGAIN} {cure}", answer.text);
    }
    answer.emptyings = refused.iter().filter_map(|it| it.emptying.clone()).collect();
    if refused.len() > MOST_REMEDIES {
        answer.text = format!("{} That can be so for {} more updates.", answer.text, refused.len() - MOST_REMEDIES);
    }
    if let Some(RefusedWrite { warning, cure, .. }) = refused.first() {
        // A finding's step usually gives the cure. An object that the cloud has confirmed has no finding, so the
        // verdict must give it.
        let has_step = !remedies.iter().any(|(remedy, _)| *remedy == LogRemedy::Keep);
        answer.verdict = Some(if has_step { warning.clone() } else { format!("{warning} {cure}") });
        answer.is_open = true;
    }
    answer
}

/// What the log, the state and the configuration add to the errors.
fn details(errors: &[&PlacedError]) -> Vec<String> {
    let sources: [fn(&PlacedError) -> Option<String>; 5] =
        [deletions::only_purge_failed, stores::hint, collisions::hint, shared_object, dependents];
    let mut details: Vec<_> =
        sources.iter().flat_map(|source| errors.iter().filter_map(move |error| source(error))).collect();
    details.dedup();
    details
}

fn shared_object(error: &PlacedError) -> Option<String> {
    let (context, &[instance]) = (error.context, &error.instances[..]) else { return None };
    let same_object = twins::same_object(context, instance, twins::twin_of(context, instance)?);
    // The answer to bad content has the cure already.
    Some(if error.is_bad_content() { same_object } else { format!("{same_object} {}", twins::cure(context, instance)) })
}

/// The failed instances, and their dependents whose ids lie under theirs.
fn with_contents(error: &PlacedError) -> Vec<Address> {
    let state = error.context.state;
    let id = |instance| state.attributes(instance).text("id").map(str::to_owned);
    let contents = |&owner: &usize| {
        let lies_in = move |other: &usize| id(*other).zip(id(owner)).is_some_and(|(own, outer)| own.contains(&outer));
        state.dependents(owner).into_iter().filter(lies_in).chain([owner])
    };
    let addresses: BTreeSet<_> = error.instances.iter().flat_map(contents).map(|it| state.address(it)).collect();
    addresses.into_iter().collect()
}

fn dependents(error: &PlacedError) -> Option<String> {
    let (state, class) = (error.context.state, error.class());
    let matters = error.matched.is_general() && !matches!(class, ErrorClass::Login | ErrorClass::Unreachable);
    let owner = error.named_instance.or(error.instances.first().copied()).filter(|_| matters)?;
    let mut users = state.dependents(owner);
    if let Some(id) = state.attributes(owner).text("id").filter(|id| class == ErrorClass::InUse && id.len() >= 8) {
        users.extend((0..state.instances.len()).filter(|&it| it != owner && state.raw_attributes(it).contains(id)));
    }
    let (names, number) = list(users.into_iter().map(|user| state.address(user).to_string()), "");
    (number > 0).then(|| format!("{names} depend{} on {}.", if number == 1 { "s" } else { "" }, state.address(owner)))
}

fn addresses_in(vault: &Target, context: &LogContext) -> Vec<Address> {
    let mut addresses: Vec<_> = context.contents(vault).map(|index| context.state.address(index)).collect();
    addresses.sort_unstable();
    addresses.dedup();
    addresses
}

fn about_another_state(judged: &[(&PlacedError, Relevance)], is_whole_log: bool) -> Advice {
    let extent = if is_whole_log { "The log is" } else { "Part of the log is" };
    let has_same_addresses = judged.iter().any(|&(_, relevance)| relevance == Relevance::OtherEnvironment);
    let errors: Vec<_> = judged.iter().map(|&(error, _)| error).collect();
    let reason = fill(if has_same_addresses { OTHER_ENVIRONMENT } else { OTHER_STATE }, &errors);
    note(format!(
        "{extent} about another state: {reason}. tfmend does not use those errors. Check the directory and the workspace."
    ))
}
