//! New evidence for all stacks of a run. Each step gives a new run.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::side_by_side::{SayOfStack, for_stacks};
use super::{Inputs, Loaded, MultiStateScan, Say, SecondLooks, Session, old_values};
use crate::backend::Cancel;
use crate::evidence::Evidence;
use crate::problem::{Problem, Result};

impl MultiStateScan {
    /// Diagnoses each stack beside the others as they are now.
    pub(super) fn rejoined(&self, stacks: Vec<(Arc<Inputs>, Arc<Loaded>, Evidence)>, say: Say) -> Self {
        let renamed = |(inputs, loaded, evidence): (Arc<Inputs>, Arc<Loaded>, Evidence)| {
            let loaded = loaded.renamed_by(&evidence.scopes());
            let evidence = loaded.own_evidence(&inputs, evidence);
            (inputs, loaded, evidence)
        };
        let Some(first) = stacks.first().map(|(inputs, ..)| inputs.clone()) else { return self.with(Vec::new()) };
        let reasons = self.sessions.iter().filter_map(|it| Some((it.unplanned.clone()?, it.loaded.source.name())));
        let unplanned = HashMap::<_, _>::from_iter(reasons.map(|(why, name)| (name, why)));
        first.with_history_read_once(|| {
            let stacks: Vec<_> = stacks.into_par_iter().map(renamed).collect();
            let all = Vec::from_iter(stacks.iter().map(|(_, loaded, _)| loaded.clone()));
            let diagnosed = |(inputs, loaded, evidence): (_, Arc<Loaded>, Evidence)| {
                let unplanned = unplanned.get(&loaded.source.name()).filter(|_| evidence.planned.is_none());
                Session { unplanned: unplanned.cloned(), ..Session::of(inputs, loaded, evidence, &all) }
                    .with_further_evidence(say)
            };
            self.with(old_values::shared_among(stacks.into_par_iter().map(diagnosed).collect()))
        })
    }

    pub(super) fn with(&self, sessions: Vec<Session>) -> Self {
        Self::of(self.specs.clone(), sessions, self.unreadable.clone())
    }

    /// With other sessions of the same states, at these indexes.
    pub fn replacing(&self, changed: impl IntoIterator<Item = (usize, Session)>) -> Self {
        let mut sessions = self.sessions.clone();
        changed.into_iter().for_each(|(stack, session)| sessions[stack] = session);
        self.with(sessions)
    }

    pub fn is_checked(&self) -> bool {
        self.sessions.iter().any(|session| session.evidence.live.is_some())
    }

    /// The run after one check of the cloud for all stacks. An error means only that the evidence could not be saved.
    /// With `looks`, this does not wait for the second look.
    pub fn checked(&self, looks: Option<&SecondLooks>, say: Say) -> (Self, Result<()>) {
        let Some(first) = self.sessions.first() else { return (self.clone(), Ok(())) };
        let asking = Inputs { live: true, ..(*first.inputs).clone() };
        let own = |session: &Session| session.loaded.own_evidence(&asking, session.evidence.clone());
        let evidence: Vec<_> = self.sessions.par_iter().map(own).collect();
        let states = Vec::from_iter(self.sessions.iter().map(|session| &*session.loaded).zip(&evidence));
        let (checks, saving) = asking.check(&states, looks, say);
        let with_check = |(session, check): (&Session, _)| {
            (session.inputs.clone(), session.loaded.clone(), session.evidence_with_check(Some(check)))
        };
        (self.rejoined(self.sessions.iter().zip(checks).map(with_check).collect(), say), saving)
    }

    /// Gives the operator's statement to every stack. This fails only if all of them refuse it.
    pub fn told(&self, tell: impl Fn(&Session) -> Result<Session> + Sync) -> Result<Self> {
        let answers: Vec<_> = self.sessions.par_iter().map(&tell).collect();
        if answers.iter().all(Result::is_err) {
            answers.iter().try_for_each(|answer| answer.as_ref().map(drop).map_err(Problem::clone))?;
        }
        let told = |(answer, session): (Result<Session>, &Session)| answer.unwrap_or_else(|_| session.clone());
        Ok(self.with(old_values::shared_among(answers.into_iter().zip(&self.sessions).map(told).collect())))
    }

    /// With a real plan of each wanted stack. One that cannot be planned keeps the reason, and the plans that have
    /// ended outlast a cancellation.
    pub fn planned(&self, is_wanted: &dyn Fn(&Session) -> bool, say: SayOfStack, cancel: &Cancel) -> Self {
        // A state file beside a directory is only searched for uses of what that directory's plan removes.
        let has_directory = self.sessions.iter().any(|session| !session.loaded.source.is_copy());
        let is_planned = |&stack: &usize| {
            is_wanted(&self.sessions[stack]) && !(has_directory && self.sessions[stack].loaded.source.is_copy())
        };
        let stacks = Vec::from_iter((0..self.sessions.len()).filter(is_planned));
        let plan = |stack: usize, say: Say| {
            cancel.require_not_cancelled()?;
            self.sessions[stack].planned(say, cancel)
        };
        let mut changed = Vec::new();
        for (outcome, stack) in for_stacks(&stacks, say, plan).into_iter().zip(stacks) {
            match outcome {
                Ok(session) => changed.push((stack, session)),
                Err(_) if cancel.is_cancelled() => {}
                Err(problem) => {
                    changed.push((stack, self.sessions[stack].unjudged(problem)));
                }
            }
        }
        self.replacing(changed)
    }
}
