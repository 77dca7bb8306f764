//! Writing through `state push`: compared just before, never forced, and verified after.

use std::thread;
use std::time::{Duration, Instant};

use super::compare::same_content;
use super::patience::Patience;
use super::{Receipt, Recording, moved, require_same};
use crate::backend::hcp::may_ignore_version;
use crate::backend::platform::Hold;
use crate::backend::program::Finished;
use crate::backend::source::Backend;
use crate::backend::{Entry, WriteStatus};
use crate::problem::{Problem, Result, Touched};
use crate::repair::Preview;

/// How a push says that another writer got in first.
const REFUSALS: [&str; 2] = ["cannot overwrite existing state", "cannot import state"];
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Waits for a lock here rather than with `-lock-timeout`, so that each try compares afresh and Ctrl-C ends the wait.
pub fn write(backend: &Backend, recording: &Recording) -> Result<Receipt> {
    let (started, preview) = (Instant::now(), recording.preview);
    loop {
        require_same(preview, &backend.pull()?)?;
        let hold = Hold::begin();
        let mut entry = recording.begin(None)?;
        let patience = Patience::begin(&hold, &backend.access.notices);
        let stop = &|| patience.is_over();
        let push = push(backend, preview, stop).inspect_err(|_| entry.settle(WriteStatus::Failed))?;
        let Some(holder) = push.complaint.lock_holder().filter(|_| !push.succeeded) else {
            return verify(backend, preview, &push, entry, stop);
        };
        let problem = recording.edits.taken_back(push.complaint.problem());
        // Nothing was tried, so no copy of the secrets need be kept.
        if entry.remove().is_err() {
            entry.settle(WriteStatus::Failed);
        }
        if pause_for_lock(backend, started, &hold) {
            continue;
        }
        if holder.id.is_empty() {
            return Err(problem);
        }
        if backend.layout.is_hcp() && !push.complaint.mentions("already locked") {
            let what = "HCP Terraform did not let this token lock the workspace";
            return Err(Problem::new(what, "check the token's permissions"));
        }
        return Err(backend.locked(holder));
    }
}

/// Returns whether to try again.
fn pause_for_lock(backend: &Backend, started: Instant, hold: &Hold) -> bool {
    let Some(left) = backend.access.lock_timeout.checked_sub(started.elapsed()) else { return false };
    thread::sleep(left.min(RETRY_AFTER));
    !hold.is_signal_waiting()
}

fn push(backend: &Backend, preview: &Preview, stop: &dyn Fn() -> bool) -> Result<Finished> {
    let run = |arguments: &[&str]| backend.program(arguments).input(preview.after.text()).shielded_until(stop).run();
    match run(&["state", "push", "-"])? {
        first if !first.succeeded && may_ignore_version(&first.complaint)? => {
            run(&["state", "push", "-ignore-remote-version", "-"])
        }
        first => Ok(first),
    }
}

/// A dry run of `state rm` takes the lock and stores nothing. Any other failure is left for the write to report.
pub fn require_unlocked(backend: &Backend) -> Result<()> {
    let (started, hold) = (Instant::now(), Hold::begin());
    let patience = Patience::begin(&hold, &backend.access.notices);
    loop {
        let dry_run = backend.program(&["state", "rm", "-dry-run", "tfmend_lock_check.nothing"]);
        let Some(holder) = dry_run.shielded_until(&|| patience.is_over()).run()?.complaint.lock_holder() else {
            return Ok(());
        };
        if !pause_for_lock(backend, started, &hold) {
            return Err(backend.locked(holder));
        }
    }
}

/// The entry stays pending, so `tfmend undo` finds out later whether the push arrived.
fn given_up(backend: &Backend, entry: &Entry) -> Problem {
    let what = "tfmend stopped the push before the backend answered. The backend may still store it, and stay locked";
    let next = format!(
        "do not apply. When the backend answers again, `tfmend scan` shows what it has, and `tfmend undo` undoes the write. If it is locked, run `{}`. The backup is {}",
        backend.command("force-unlock ID"),
        entry.backup.display()
    );
    Problem::new(what, next).touched(Touched::Maybe)
}

/// What is stored decides, not the exit code: a push can fail after it has written.
fn verify(
    backend: &Backend,
    preview: &Preview,
    push: &Finished,
    mut entry: Entry,
    stop: &dyn Fn() -> bool,
) -> Result<Receipt> {
    if push.was_stopped && stop() {
        return Err(given_up(backend, &entry));
    }
    if !push.succeeded && REFUSALS.iter().any(|refusal| push.complaint.mentions(refusal)) {
        entry.settle(WriteStatus::Failed);
        return Err(moved());
    }
    let look =
        format!("do not apply before `tfmend scan` has shown what is stored; the backup is {}", entry.backup.display());
    let report = |what: String, touched| Err(Problem::new(what, &look).touched(touched));
    let pushed = if push.succeeded { "the push succeeded".to_owned() } else { push.complaint.problem().what };
    let stored = match Backend::pulled(backend.program(&["state", "pull"]).shielded_until(stop)) {
        Ok(stored) => stored,
        Err(problem) => {
            if push.succeeded {
                entry.settle(WriteStatus::Done);
            }
            let touched = if push.succeeded { Touched::Yes } else { Touched::Maybe };
            return report(format!("{pushed}\nThe result could not be verified: {}", problem.what), touched);
        }
    };
    let is_unmoved = require_same(preview, &stored).is_ok();
    let is_repaired = !is_unmoved && same_content(&preview.after, &stored);
    match (push.succeeded, is_repaired, is_unmoved) {
        (true, true, _) => {
            let warning = push.complaint.mentions("Error releasing the state lock").then(|| {
                let unlock = backend.command("force-unlock ID");
                format!("The lock could not be released. If the next plan finds it, run `{unlock}` with the id shown.")
            });
            Ok(Receipt { warning, ..Receipt::settling(entry, stored.serial) })
        }
        (false, true, _) => {
            entry.settle(WriteStatus::Done);
            report(format!("{pushed}\nThe repair is stored all the same, but its lock may remain"), Touched::Yes)
        }
        (false, _, true) => {
            entry.settle(WriteStatus::Failed);
            Err(backend.after_failed_upload(push.complaint.problem()))
        }
        (true, _, true) => report(format!("{pushed}, but the backend still gives the old state"), Touched::Maybe),
        (true, ..) => {
            entry.settle(WriteStatus::Done);
            report(format!("{pushed}, but what is stored now differs: another writer may have followed"), Touched::Yes)
        }
        (false, ..) => report(format!("{pushed}\nWhat is stored is neither the old state nor the new"), Touched::Maybe),
    }
}
