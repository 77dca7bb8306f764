//! Writing the repairs of stacks that share an edit: all of them, or none.
//!
//! No program can hold a backend's lock for longer than one command. So each lock is tried before the first write, and
//! a write that fails all the same takes back those before it.

use rayon::prelude::*;

use super::{Permit, Written};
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
        let readiness: Vec<_> = permits.par_iter().map(require_ready).collect();
        if readiness.iter().any(Result::is_err) {
            let outcome = |ready: Result<()>| ready.map_or_else(WriteOutcome::Failed, |()| WriteOutcome::NotTried);
            return readiness.into_iter().map(outcome).collect();
        }
    }
    let mut outcomes = Vec::new();
    for permit in permits {
        match permit.write() {
            Ok(written) => outcomes.push(WriteOutcome::Written(written)),
            // Its edits stand, so the other stacks need their repairs.
            Err(problem) if problem.touched != Touched::No => outcomes.push(WriteOutcome::Failed(problem)),
            Err(problem) => {
                take_back(permits, &mut outcomes);
                outcomes.push(WriteOutcome::Failed(problem));
                break;
            }
        }
    }
    outcomes.resize_with(permits.len(), || WriteOutcome::NotTried);
    outcomes
}

fn require_ready(permit: &Permit) -> Result<()> {
    let review = permit.review();
    backend::require_ready(&review.session.loaded.source, &review.writable()?)
}

/// The last write first. One that stays may need the edits of those before it, so they stay too.
fn take_back(permits: &[Permit], outcomes: &mut [WriteOutcome]) {
    for (permit, outcome) in permits.iter().zip(outcomes).rev() {
        let WriteOutcome::Written(Written { entry: Some(entry), .. }) = outcome else { return };
        if let Err(problem) = permit.review().take_back(entry) {
            let what = format!("the repair is written, and tfmend could not take it back: {}", problem.what);
            *outcome = WriteOutcome::Failed(Problem { what, ..problem }.touched(Touched::Yes));
            return;
        }
        *outcome = WriteOutcome::TakenBack;
    }
}
