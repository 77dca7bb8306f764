//! Gathers the errors into a few answers: one for each kind of error in each vault.

use super::conclusions::Advice;
use super::context::LogContext;
use super::index::grouped;
use super::phrasing;
use super::placed::PlacedError;
use super::relevance::Relevance;
use super::remedy::LogRemedy;
use super::template::fill;
use crate::evidence::log::ErrorKind;
use crate::state::Address;
use crate::stores::{Class, Target};

/// How many different remedies one answer spells out.
const MOST_REMEDIES: usize = 10;

const UNRECOGNISED: &str = "Nothing in the log was recognised as an error about a vault, a secret or a key, so nothing \
     is concluded from it. Give the whole output of the run that failed, standard error included.";
const MASKED: &str = "The pipeline masked part of a reference in the log with ***, so nothing is concluded from that \
     error. Give a log from a run outside the pipeline, or ask the cloud with --live.";
const OTHER_STATE: &str = "this one does not have {it}";
const OTHER_ENVIRONMENT: &str = "it has addresses like this one's, but other objects at them";

pub fn all(judged: &[(&PlacedError, Relevance)]) -> Vec<Advice> {
    if judged.is_empty() {
        return vec![note(UNRECOGNISED.into())];
    }
    let (masked, whole): (Vec<_>, Vec<_>) = judged.iter().copied().partition(|(error, _)| error.matched.named.masked);
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        whole.into_iter().partition(|(_, relevance)| matches!(relevance, Relevance::ThisState | Relevance::AnyState));
    let groups = grouped(here.iter().map(|&(error, _)| ((error.pattern().kind, vault(error)), error)));
    let mut answers: Vec<_> = groups.iter().map(|((kind, _), errors)| answer(*kind, errors)).collect();
    answers.extend((!elsewhere.is_empty()).then(|| about_another_state(&elsewhere, here.is_empty())));
    answers.extend((!masked.is_empty()).then(|| note(MASKED.into())));
    answers
}

fn note(text: String) -> Advice {
    Advice { text, ..Advice::default() }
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
        }
    }
    if remedies.len() > MOST_REMEDIES {
        answer.text = format!("{} The same goes for {} more.", answer.text, remedies.len() - MOST_REMEDIES);
    }
    answer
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
        "{extent} about another state: {reason}. Nothing is concluded from that. Check the directory and the workspace."
    ))
}
