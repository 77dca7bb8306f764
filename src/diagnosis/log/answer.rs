//! Gathers the errors into a few answers: one for each kind of error in each vault.

use std::collections::BTreeSet;

use super::conclusions::Advice;
use super::context::LogContext;
use super::general::GeneralRemedy;
use super::index::grouped;
use super::placed::PlacedError;
use super::relevance::Relevance;
use super::remedy::LogRemedy;
use super::template::{fill, list};
use super::{phrasing, stores};
use crate::evidence::log::{ErrorClass, ErrorKind, Log, TerraformError};
use crate::state::Address;
use crate::stores::{Class, Target};

/// How many different remedies one answer spells out.
const MOST_REMEDIES: usize = 10;

/// How many errors of one answer get a hint and a list of dependents.
const MOST_DETAILED: usize = 3;

const NO_ERROR: &str = "The log is of a run that worked. It has no error.";
const UNRECOGNISED: &str = "tfmend found no Terraform error in the log, and no end of a run. Give the whole output of the \
    run that failed, with its standard error.";
const MASKED: &str = "The pipeline masked part of a reference in the log with ***, so tfmend does not use that error. Give a log from a run outside the pipeline, or ask the cloud with --live.";
const OTHER_STATE: &str = "this one does not have {it}";
const OTHER_ENVIRONMENT: &str = "it has addresses like this one's, but other objects at them";

pub fn all(log: &Log, judged: &[(&PlacedError, Relevance)]) -> Vec<Advice> {
    if judged.is_empty() {
        return vec![Advice {
            is_open: !log.has_ending,
            ..note(if log.has_ending { NO_ERROR } else { UNRECOGNISED }.into())
        }];
    }
    let (masked, whole): (Vec<_>, Vec<_>) = judged.iter().copied().partition(|(error, _)| error.matched.named.masked);
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        whole.into_iter().partition(|(_, relevance)| matches!(relevance, Relevance::ThisState | Relevance::AnyState));
    let mut groups = grouped(here.iter().map(|&(error, _)| {
        ((error.pattern().kind, error.verb().filter(|_| error.matched.is_general()), vault(error)), error)
    }));
    // The first answer gives the verdict, and the others say to run Terraform again, which would fork the state.
    groups.sort_by_key(|((kind, ..), _)| *kind != ErrorKind::Terraform(TerraformError::StateNotSaved));
    let mut answers: Vec<_> = groups.iter().map(|((kind, ..), errors)| answer(*kind, errors)).collect();
    answers.extend((!elsewhere.is_empty()).then(|| about_another_state(&elsewhere, here.is_empty())));
    answers.extend((!masked.is_empty()).then(|| note(MASKED.into())));
    answers
}

fn note(text: String) -> Advice {
    Advice { text, is_open: true, ..Advice::default() }
}

fn vault(error: &PlacedError) -> Option<Target> {
    error.target().map(Target::outermost).filter(|outermost| outermost.class() == Class::Container)
}

fn answer(kind: ErrorKind, errors: &[&PlacedError]) -> Advice {
    let mut answer = note(phrasing::meaning(errors));
    let remedies = grouped(errors.iter().map(|&error| (LogRemedy::decide(error), error)));
    for (remedy, errors) in remedies.iter().take(MOST_REMEDIES) {
        let sentences = phrasing::sentences(remedy, kind);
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
    let mut details: Vec<_> = errors.iter().take(MOST_DETAILED).filter_map(|error| stores::hint(error)).collect();
    details.dedup();
    details.extend(errors.iter().take(MOST_DETAILED).filter_map(|error| dependents(error)));
    answer.text = [vec![answer.text], details].concat().join(" ");
    Advice { is_open: matches!(kind, ErrorKind::General(class) if class != ErrorClass::Exists), ..answer }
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
