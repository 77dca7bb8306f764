//! The one function that changes a state.

mod compare;
mod local;
mod remote;

use std::path::PathBuf;

use super::source::Route;
use super::{Entry, History, Source};
use crate::problem::{Problem, Result};
use crate::repair::Approved;

#[derive(Clone, Debug)]
pub struct Receipt {
    pub entry: String,
    pub backup: PathBuf,
    /// As stored: a backend raises the pushed serial again.
    pub serial: u64,
    pub warning: Option<String>,
}

/// Backs the state up, refuses if it has moved since the preview, writes, and verifies.
pub fn write(source: &Source, history: &History, approved: Approved) -> Result<Receipt> {
    let preview = approved.preview();
    let (before, after) = (&preview.before, &preview.after);
    source.writable(before)?;
    // With a higher serial, a push would overwrite a colleague's work; with the same, a saved plan would undo it.
    let follows = after.lineage == before.lineage && before.serial.checked_add(1) == Some(after.serial);
    let written = match (&source.route, source.place()) {
        (Route::File { path, .. }, Some(place)) if follows => {
            local::write(path, source.access.lock_timeout, history, place, preview)
        }
        (Route::Backend(backend), Some(place)) if follows => remote::write(backend, history, &place, preview),
        _ => Err(Problem::new("the patched state does not follow from the previewed one", "preview the repair again")),
    };
    written.map_err(|problem| problem.about(source.subject()))
}

impl Receipt {
    fn new(entry: Entry, serial: u64) -> Self {
        Self { entry: entry.id, backup: entry.backup, serial, warning: None }
    }
}

fn moved() -> Problem {
    Problem::new(
        "the state has changed since the preview",
        "read it again, and review the repair against the new state",
    )
}
