//! Finding out what a killed write did to a local file, and putting the backup back.

use std::path::Path;
use std::time::Duration;

use serde::de::IgnoredAny;

use super::{Entry, History, StateLocation, WriteStatus, checksum};
use crate::backend::Source;
use crate::backend::files::{self, read_state};
use crate::backend::in_place::{self, MARK};
use crate::backend::lock::Lock;
use crate::problem::{Problem, Result, Touched};
use crate::state::{State, StateHead};

impl History {
    /// The write that left the source's file marked or torn.
    pub fn interrupted(&self, source: &Source) -> Option<Entry> {
        let place = source.place()?;
        let head = files::head(&source.file().map(Path::to_owned).or(source.file_behind_program())?);
        let has_lineage = |entry: &Entry| StateHead::of(&head).lineage() == Some(&entry.lineage);
        let mut newest =
            self.stored(|entry| entry.place.is_same(&place, has_lineage(entry))).ok()?.into_iter().next()?;
        newest.follow_to(&place);
        let text = read_state(unsettled_file(&newest)?).ok()?;
        is_torn_by(&newest, &text).then_some(newest)
    }

    /// Puts an interrupted write's backup back. If this is killed too, it can be run again.
    pub fn restore(&self, source: &Source, entry: &Entry) -> Result<()> {
        let path = unsettled_file(entry).filter(|_| source.place().as_ref() == Some(&entry.place));
        let path = path.ok_or_else(|| Problem::new("that write was made to another state", "run `tfmend history`"));
        path.and_then(|path| restore(path, entry.clone(), source.access.lock_timeout))
            .map_err(|problem| problem.about(source.subject()))
    }

    /// Records how earlier killed writes ended, while the text that tells is still there. Needs the lock.
    pub(in crate::backend) fn settle_killed(&self, place: &StateLocation, text: &[u8]) {
        let unsettled = self.stored(|entry| entry.place == *place && unsettled_file(entry).is_some());
        for mut entry in unsettled.unwrap_or_default() {
            if let Some(status) = outcome(&entry, text) {
                entry.settle(status);
            }
        }
    }
}

fn restore(path: &Path, mut entry: Entry, lock_timeout: Duration) -> Result<()> {
    let is_that_state = |bytes: &Vec<u8>| match StateHead::of(bytes) {
        head if head.is_encrypted() => {
            head.lineage() == Some(&entry.lineage) && head.serial() == Some(entry.serial) && is_whole(bytes)
        }
        _ => State::parse(bytes.clone()).is_ok_and(|it| it.lineage == entry.lineage && it.serial == entry.serial),
    };
    let backup = read_state(&entry.backup).ok().filter(is_that_state);
    let backup = backup.ok_or_else(|| {
        let what = format!("its backup {} is missing or damaged", entry.backup.display());
        Problem::new(what, "restore terraform.tfstate.backup, or a version from elsewhere")
    })?;
    let failed = |error| {
        let next = format!("free some space and run `tfmend undo` again; the backup is {}", entry.backup.display());
        Problem::new(format!("it could not be restored: {error}"), next)
    };
    let lock = Lock::take(path, lock_timeout)?;
    let torn = in_place::contents(&lock.file).map_err(failed)?;
    if !is_torn_by(&entry, &torn) {
        return Err(Problem::new("it is no longer as the interrupted write left it", "run `tfmend history`"));
    }
    // Only a precaution, which a full disk must not turn into an obstacle.
    let _ = files::create(&entry.torn_copy(), &torn);
    in_place::reserve(&lock.file, backup.len()).map_err(failed)?;
    in_place::overwrite(&lock.file, &[], &backup).map_err(|error| failed(error).touched(Touched::Maybe))?;
    entry.settle(WriteStatus::Restored);
    Ok(())
}

/// Saves nothing: without the lock, a pending entry may be a write that is still running.
pub fn deduce_outcomes(entries: &mut [Entry]) {
    let Some(Ok(text)) = entries.iter().find_map(unsettled_file).map(read_state) else { return };
    for entry in entries.iter_mut().filter(|entry| unsettled_file(entry).is_some()) {
        entry.status = outcome(entry, &text).unwrap_or(WriteStatus::Pending);
    }
}

/// Whether the entry's write is running, or left a file that only its backup can mend.
pub fn is_needed(entry: &Entry) -> bool {
    unsettled_file(entry).filter(|path| path.exists()).is_some_and(|path| {
        let text = Lock::take(path, Duration::ZERO).ok().and_then(|lock| in_place::contents(&lock.file).ok());
        text.is_none_or(|text| is_torn_by(entry, &text))
    })
}

fn unsettled_file(entry: &Entry) -> Option<&Path> {
    match &entry.place {
        _ if entry.status != WriteStatus::Pending || entry.checksum.is_none() => None,
        StateLocation::File(path) => Some(path),
        StateLocation::Backend { .. } => entry.file.as_deref(),
    }
}

/// `None` while the file is torn, and once later writes have covered the traces.
fn outcome(entry: &Entry, text: &[u8]) -> Option<WriteStatus> {
    match StateHead::of(text).serial()?.checked_sub(entry.serial)? {
        0 if is_whole(text) => Some(WriteStatus::Failed),
        // Whoever wrote the next serial started from the entry's, so either it is this write, or this write never was.
        1 if entry.checksum == Some(checksum(text)) => Some(WriteStatus::Done),
        1 if is_whole(text) => Some(WriteStatus::Failed),
        _ => None,
    }
}

/// A file that was damaged at a later serial is another writer's: this backup would roll its work back.
fn is_torn_by(entry: &Entry, text: &[u8]) -> bool {
    match StateHead::of(text).serial() {
        Some(serial) => matches!(serial.checked_sub(entry.serial), Some(0 | 1)) && !is_whole(text),
        None => text.first() == Some(&MARK),
    }
}

fn is_whole(text: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(text).is_ok()
}
