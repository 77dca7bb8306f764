//! The one function that changes a state.

mod compare;
mod configuration;
mod local;
mod patience;
mod remote;

use std::path::{Path, PathBuf};

pub use compare::same_content;
use configuration::EditLock;
pub use configuration::{require_writable, text_of};

use super::history::StateLocation;
use super::lock::{self, Lock};
use super::planning::Cipher;
use super::platform::Hold;
use super::source::{Backend, Route};
use super::{Entry, History, Source, WriteStatus};
use crate::problem::{Problem, Result, Touched};
use crate::repair::{Approved, Preview};
use crate::state::{State, StateHead};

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
/// If the state stays as it was, so does the configuration.
pub fn write(source: &Source, history: &History, approved: Approved) -> Result<Receipt> {
    let preview = approved.preview();
    let (before, after) = (&preview.before, &preview.after);
    source.writable(before)?;
    let edits = &EditLock::take(&preview.files, &source.access);
    require_writable(&preview.files)?;
    let _hold = preview.edits_come_last.then(Hold::begin);
    // With a higher serial, a push would overwrite a colleague's work; with the same, a saved plan would undo it.
    let is_next = before.serial.checked_add(1) == Some(after.serial);
    let has_serial_of_file = preview.patch["push"]["from"]["serial"] == after.serial && after.serial > before.serial;
    let follows = after.lineage == before.lineage && (is_next || has_serial_of_file);
    let written = match source.place() {
        Some(place) if follows || !preview.changes_state() => {
            store(source, Recording { history, place: &place, preview, edits, backup: before.text().as_bytes() })
        }
        _ => Err(Problem::new("the patched state does not follow from the previewed one", "preview the repair again")),
    };
    let receipt = written.map_err(|problem| match problem.about(source.subject()) {
        problem if problem.touched == Touched::No => edits.taken_back(problem),
        problem => problem,
    })?;
    if let Some(entry) = preview.undoes.as_ref().filter(|_| preview.edits_come_last) {
        edits.write().map_err(|problem| {
            let next = format!("the edits are still there. To remove them, run `tfmend undo --entry {entry}`");
            Problem { next, ..problem }.touched(Touched::Yes)
        })?;
    }
    Ok(receipt)
}

/// Says why a write would be refused at this moment, if so. It takes the lock, and gives it back.
pub fn require_ready(source: &Source, preview: &Preview) -> Result<()> {
    if !preview.changes_state() {
        return Ok(());
    }
    let unlocked = match (source.stored_file(), &source.route) {
        (Some(path), _) => Lock::take(&path, source.access.lock_timeout).map(drop),
        (None, Route::Backend(backend)) => remote::require_unlocked(backend),
        (None, _) => Ok(()),
    };
    unlocked.map_err(|problem| problem.about(source.subject()))?;
    require_same(preview, &source.read_state()?).map_err(|problem| problem.about(source.subject()))
}

fn require_same(preview: &Preview, current: &State) -> Result<()> {
    let is_unmoved = current.serial == preview.before.serial && same_content(&preview.before, current);
    if is_unmoved { Ok(()) } else { Err(moved()) }
}

/// What the history keeps of one write.
#[derive(Clone, Copy)]
struct Recording<'a> {
    history: &'a History,
    place: &'a StateLocation,
    preview: &'a Preview,
    edits: &'a EditLock<'a>,
    /// The state before the write. It is encrypted if the stored state is.
    backup: &'a [u8],
}

impl Recording<'_> {
    /// Saves the backup and the way back, and then makes the edits.
    fn begin(&self, in_place: Option<(&Path, u64)>) -> Result<Entry> {
        let mut entry = self.history.begin(self.place.clone(), self.preview, self.backup, in_place)?;
        if !self.preview.edits_come_last {
            self.edits.write().inspect_err(|_| entry.settle(WriteStatus::Failed))?;
        }
        Ok(entry)
    }
}

fn store(source: &Source, recording: Recording) -> Result<Receipt> {
    let preview = recording.preview;
    let encrypt = |state| Cipher::of(source, &preview.before).and_then(|cipher| cipher.encrypt(state));
    match (&source.route, source.file_behind_program().filter(|_| preview.changes_state())) {
        (Route::Backend(backend), Some(path)) if source.is_encrypted() => {
            let new = encrypt(&preview.after).map_err(|problem| problem.about("the repair could not be encrypted"))?;
            store_in_file(backend, &path, recording, &new)
        }
        (Route::Backend(backend), Some(path)) => {
            store_in_file(backend, &path, recording, preview.after.text().as_bytes())
        }
        (Route::Backend(_), None) if source.is_encrypted() => {
            let backup =
                encrypt(&preview.before).map_err(|problem| problem.about("no encrypted backup could be made"))?;
            store_directly(source, &Recording { backup: &backup, ..recording })
        }
        _ => store_directly(source, &recording),
    }
}

/// The program's own write would leave half a file on a full disk, so it only reads here.
fn store_in_file(backend: &Backend, path: &Path, recording: Recording, new: &[u8]) -> Result<Receipt> {
    let old = lock::read_when_free(path, backend.access.lock_timeout)?;
    require_same(recording.preview, &backend.pull()?)?;
    let (head, before) = (StateHead::of(&old), &recording.preview.before);
    if (head.lineage(), head.serial()) != (Some(&before.lineage), Some(before.serial)) {
        return Err(moved());
    }
    local::write(path, backend.access.lock_timeout, &Recording { backup: &old, ..recording }, new)
}

fn store_directly(source: &Source, recording: &Recording) -> Result<Receipt> {
    let preview = recording.preview;
    match &source.route {
        _ if !preview.changes_state() => {
            let _hold = Hold::begin();
            Ok(Receipt::settling(recording.begin(None)?, preview.before.serial))
        }
        Route::File { path, .. } => {
            local::write(path, source.access.lock_timeout, recording, preview.after.text().as_bytes())
        }
        Route::Backend(backend) => remote::write(backend, recording),
        Route::Stream(..) => Err(Problem::new("a stream cannot be written back", "give the Terraform directory")),
    }
}

impl Receipt {
    /// Marks the entry as done.
    fn settling(mut entry: Entry, serial: u64) -> Self {
        entry.stored_serial = Some(serial);
        entry.settle(WriteStatus::Done);
        Self { entry: entry.id, backup: entry.backup, serial, warning: None }
    }
}

fn moved() -> Problem {
    Problem::new(
        "the state has changed since the preview",
        "read it again, and review the repair against the new state",
    )
}
