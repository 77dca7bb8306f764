//! Writing through `state push`: compared just before, never forced, and verified after.

use std::thread;
use std::time::{Duration, Instant};

use super::compare::same_content;
use super::{Receipt, moved};
use crate::backend::history::StateLocation;
use crate::backend::lock::LockHolder;
use crate::backend::platform::Hold;
use crate::backend::program::Finished;
use crate::backend::source::Backend;
use crate::backend::{Entry, History, WriteStatus};
use crate::problem::{Problem, Result, Touched};
use crate::quote::sh;
use crate::repair::Preview;

/// How a push says that another writer got in first.
const REFUSALS: [&str; 2] = ["cannot overwrite existing state", "cannot import state"];
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Waits for a lock here rather than with `-lock-timeout`, so that each try compares afresh and Ctrl-C ends the wait.
pub fn write(backend: &Backend, history: &History, place: &StateLocation, preview: &Preview) -> Result<Receipt> {
    let started = Instant::now();
    loop {
        let current = backend.pull()?;
        if current.serial != preview.before.serial || !same_content(&preview.before, &current) {
            return Err(moved());
        }
        drop(current);
        let hold = Hold::begin();
        let mut entry = super::begin(history, place.clone(), preview, None)?;
        let push = backend.program(&["state", "push", "-"]).input(preview.after.text()).shielded_until(&|| false).run();
        let push = push.inspect_err(|_| entry.settle(WriteStatus::Failed))?;
        let Some(holder) = push.complaint.lock_holder().filter(|_| !push.succeeded) else {
            return verify(backend, preview, &push, entry);
        };
        let problem = super::configuration::taken_back(&preview.files, push.complaint.problem());
        // Nothing was tried, so no copy of the secrets need be kept.
        if entry.remove().is_err() {
            entry.settle(WriteStatus::Failed);
        }
        drop(hold);
        match backend.access.lock_timeout.checked_sub(started.elapsed()) {
            Some(left) => thread::sleep(left.min(RETRY_AFTER)),
            None if holder.id.is_empty() => return Err(problem),
            None => return Err(locked(backend, &holder)),
        }
    }
}

/// What is stored decides, not the exit code: a push can fail after it has written.
fn verify(backend: &Backend, preview: &Preview, push: &Finished, mut entry: Entry) -> Result<Receipt> {
    if !push.succeeded && REFUSALS.iter().any(|refusal| push.complaint.mentions(refusal)) {
        entry.settle(WriteStatus::Failed);
        return Err(moved());
    }
    let look =
        format!("do not apply before `tfmend scan` has shown what is stored; the backup is {}", entry.backup.display());
    let report = |what: String, touched| Err(Problem::new(what, &look).touched(touched));
    let pushed = if push.succeeded { "the push succeeded".to_owned() } else { push.complaint.problem().what };
    let stored = match Backend::pulled(backend.program(&["state", "pull"]).shielded_until(&|| false)) {
        Ok(stored) => stored,
        Err(problem) => {
            if push.succeeded {
                entry.settle(WriteStatus::Done);
            }
            let touched = if push.succeeded { Touched::Yes } else { Touched::Maybe };
            return report(format!("{pushed}\nThe result could not be verified: {}", problem.what), touched);
        }
    };
    let is_unmoved = stored.serial == preview.before.serial && same_content(&preview.before, &stored);
    let is_repaired = !is_unmoved && same_content(&preview.after, &stored);
    match (push.succeeded, is_repaired, is_unmoved) {
        (true, true, _) => {
            entry.settle(WriteStatus::Done);
            let warning = push.complaint.mentions("Error releasing the state lock").then(|| {
                let unlock = backend.command("force-unlock ID");
                format!("The lock could not be released. If the next plan finds it, run `{unlock}` with the id shown.")
            });
            Ok(Receipt { warning, ..Receipt::new(entry, stored.serial) })
        }
        (false, true, _) => {
            entry.settle(WriteStatus::Done);
            report(format!("{pushed}\nThe repair is stored all the same, but its lock may remain"), Touched::Yes)
        }
        (false, _, true) => {
            entry.settle(WriteStatus::Failed);
            Err(push.complaint.problem())
        }
        (true, _, true) => report(format!("{pushed}, but the backend still gives the old state"), Touched::Maybe),
        (true, ..) => {
            entry.settle(WriteStatus::Done);
            report(format!("{pushed}, but what is stored now differs: another writer may have followed"), Touched::Yes)
        }
        (false, ..) => report(format!("{pushed}\nWhat is stored is neither the old state nor the new"), Touched::Maybe),
    }
}

fn locked(backend: &Backend, holder: &LockHolder) -> Problem {
    let next = match backend.layout.backend() {
        "local" => "a local lock ends with its process, and `force-unlock` cannot lift it".to_owned(),
        _ => {
            format!("only if that run is dead, run `{}`", backend.command(&format!("force-unlock {}", sh(&holder.id))))
        }
    };
    Problem::new(holder.describe(), format!("wait for it, or pass --lock-timeout; {next}"))
}
