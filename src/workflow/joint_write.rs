//! Writing the repairs of stacks that share an edit: all of them, or none.
//!
//! No program can hold a backend's lock for longer than one command. So each lock is tried before the first write, and
//! a write that fails all the same takes back those before it.

use rayon::prelude::*;

use super::{Permit, Review, Written};
use crate::backend;
use crate::problem::{Problem, Result, Touched};

pub enum WriteOutcome {
    Written(Written),
    Failed(Problem),
    /// It was written, and then undone for another's failure.
    TakenBack,
    NotTried,
}

/// Call this only after the operator has seen every diff and said yes. There is one outcome for each permit.
pub fn write_together(permits: &[Permit]) -> Vec<WriteOutcome> {
    if permits.len() > 1 {
        let readiness = readiness_of(&Vec::from_iter(permits.iter().map(Permit::review)));
        if readiness.iter().any(Result::is_err) {
            let outcome = |ready: Result<()>| ready.map_or_else(WriteOutcome::Failed, |()| WriteOutcome::NotTried);
            return readiness.into_iter().map(outcome).collect();
        }
    }
    let mut outcomes = Vec::new();
    for permit in permits {
        match permit.write() {
            Ok(written) => outcomes.push(WriteOutcome::Written(written)),
            Err(problem) => {
                let is_all_undone = problem.touched == Touched::No && take_back(permits, &mut outcomes);
                outcomes.push(WriteOutcome::Failed(problem));
                // If an earlier write could not be undone, its edits remain, and the other stacks still need their
                // repairs.
                if is_all_undone {
                    break;
                }
            }
        }
    }
    outcomes.resize_with(permits.len(), || WriteOutcome::NotTried);
    outcomes
}

/// For each review, whether its write could start now.
pub fn readiness_of(reviews: &[&Review]) -> Vec<Result<()>> {
    let require_ready = |review: &&Review| backend::require_ready(&review.session.loaded.source, &review.writable()?);
    reviews.par_iter().map(require_ready).collect()
}

/// Undoes the writes, last one first, and returns whether all were undone. If one cannot be undone, the earlier ones
/// stay too, because it may need their edits.
fn take_back(permits: &[Permit], outcomes: &mut [WriteOutcome]) -> bool {
    if outcomes.iter().any(|outcome| !matches!(outcome, WriteOutcome::Written(_))) {
        return false;
    }
    for (permit, outcome) in permits.iter().zip(outcomes).rev() {
        let WriteOutcome::Written(Written { entry: Some(entry), .. }) = outcome else { return false };
        if let Err(problem) = permit.review().take_back(entry) {
            let what = format!("the repair was written, and tfmend could not take it back: {}", problem.what);
            let touched = if problem.touched == Touched::No { Touched::Yes } else { Touched::Maybe };
            *outcome = WriteOutcome::Failed(Problem { what, ..problem }.touched(touched));
            return false;
        }
        *outcome = WriteOutcome::TakenBack;
    }
    true
}
