//! What a plan that is printed in a log would do. Many incidents have no error, only such a plan.

mod concern;
mod wording;

use std::collections::HashSet;

use concern::{PlanConcern, PlanConcernKind};

use super::conclusions::{Advice, FailedInstance};
use super::context::LogContext;
use super::index::grouped;
use super::relevance::Relevance;
use super::runs::Runs;
use crate::evidence::log::PrintedAction;

/// How many changes get an answer of their own.
const MOST_ANSWERS: usize = 10;

const OTHER_STATE: &str = "The plan in the log is about another state. Check the directory and the workspace.";

#[derive(Default)]
pub struct PlanAnswers {
    pub answers: Vec<Advice>,
    /// The instances whose secret or key the plan would lose.
    pub endangered: Vec<FailedInstance>,
}

/// Whether the plan changes an instance of this state.
pub fn is_about(context: &LogContext, runs: &Runs) -> bool {
    context.log.changes.iter().any(|change| {
        runs.relevance(change.unit) != Some(Relevance::OtherEnvironment) && !context.instances_at(&change.at).is_empty()
    })
}

pub fn answer(context: &LogContext, runs: &Runs) -> PlanAnswers {
    let (log, mut seen) = (context.log, HashSet::new());
    // Leave out the changes that failed, because the answer to their error covers them.
    let failed: HashSet<_> = log.errors.iter().filter_map(|it| Some((it.unit, &it.at.as_ref()?.address))).collect();
    let changes = log.changes.iter().filter(|change| {
        runs.relevance(change.unit) != Some(Relevance::OtherEnvironment)
            && !failed.contains(&(change.unit, &change.at.address))
    });
    let mut concerns: Vec<_> = changes.filter_map(|change| PlanConcern::of(context, change)).collect();
    concerns.retain(|concern| seen.insert((concern.instance, concern.change.action == PrintedAction::DestroyDeposed)));
    concerns.sort_by_key(|concern| concern.kind.rank());
    let replaces = || log.changes.iter().any(|change| matches!(change.action, PrintedAction::Replace(_)));
    if log.errors.is_empty() && replaces() && !is_about(context, runs) {
        let answers = vec![Advice { text: OTHER_STATE.to_owned(), is_open: true, ..Advice::default() }];
        return PlanAnswers { answers, endangered: Vec::new() };
    }
    let groups = grouped(concerns.iter().map(|concern| (concern.likeness(), concern)));
    let mut answers: Vec<_> =
        groups.iter().take(MOST_ANSWERS).filter_map(|(_, alike)| wording::advice(context, alike)).collect();
    if groups.len() > MOST_ANSWERS {
        let text = "The plan has more changes like these. `tfmend guard` judges each of them.".to_owned();
        answers.push(Advice { text, is_open: true, ..Advice::default() });
    }
    let is_loss = |it: &&PlanConcern| matches!(it.kind, PlanConcernKind::Replaces { loss: Some(_) });
    let endangered = concerns.iter().filter(is_loss).filter_map(|it| wording::endangered(context, it)).collect();
    PlanAnswers { answers, endangered }
}
