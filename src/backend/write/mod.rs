//! The one function that changes a state.

mod compare;
mod configuration;
mod local;
mod remote;

use std::path::PathBuf;

pub use configuration::{require_writable, text_of};

use super::history::StateLocation;
use super::platform::Hold;
use super::source::Route;
use super::{Entry, History, Source, WriteStatus};
use crate::problem::{Problem, Result, Touched};
use crate::repair::{Approved, Preview};

#[derive(Clone, Debug)]
pub struct Receipt {
    pub entry: String,
    pub backup: PathBuf,
    /// As stored: a backend raises the pushed serial again.
    pub serial: u64,
    pub warning: Option<String>,
}

/// Backs the state up, refuses if it has moved since the preview, writes, and verifies.
///
/// The configuration is edited first, as a repaired state can do harm without its edit. If the state then stays as it
/// was, so does the configuration.
pub fn write(source: &Source, history: &History, approved: Approved) -> Result<Receipt> {
    let preview = approved.preview();
    let (before, after) = (&preview.before, &preview.after);
    source.writable(before)?;
    require_writable(&preview.files)?;
    // With a higher serial, a push would overwrite a colleague's work; with the same, a saved plan would undo it.
    let follows = after.lineage == before.lineage && before.serial.checked_add(1) == Some(after.serial);
    let written = match (&source.route, source.place()) {
        (_, Some(place)) if !preview.changes_state() => only_files(history, place, preview),
        (Route::File { path, .. }, Some(place)) if follows => {
            local::write(path, source.access.lock_timeout, history, place, preview)
        }
        (Route::Backend(backend), Some(place)) if follows => remote::write(backend, history, &place, preview),
        _ => Err(Problem::new("the patched state does not follow from the previewed one", "preview the repair again")),
    };
    written.map_err(|problem| match problem.about(source.subject()) {
        problem if problem.touched == Touched::No => configuration::taken_back(&preview.files, problem),
        problem => problem,
    })
}

fn only_files(history: &History, place: StateLocation, preview: &Preview) -> Result<Receipt> {
    let _hold = Hold::begin();
    let mut entry = begin(history, place, preview, None)?;
    entry.settle(WriteStatus::Done);
    Ok(Receipt::new(entry, preview.before.serial))
}

/// Saves the backup and the way back, and then makes the edits.
fn begin(history: &History, place: StateLocation, preview: &Preview, checksum: Option<u64>) -> Result<Entry> {
    let mut entry = history.begin(place, preview, checksum)?;
    configuration::write(&preview.files).inspect_err(|_| entry.settle(WriteStatus::Failed))?;
    Ok(entry)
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
