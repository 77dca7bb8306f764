//! Writing a local file in place, under Terraform's lock.

use std::path::Path;
use std::time::Duration;

use super::{Receipt, Recording, moved};
use crate::backend::history::checksum;
use crate::backend::lock::Lock;
use crate::backend::{WriteStatus, files, in_place, platform};
use crate::problem::{Problem, Result, Touched};

/// The file must hold the recording's backup. Both that and `new` may be encrypted.
pub fn write(path: &Path, lock_timeout: Duration, recording: &Recording, new: &[u8]) -> Result<Receipt> {
    let Recording { history, place, preview, backup: old, .. } = *recording;
    let lock = Lock::take(path, lock_timeout)?;
    let file = &lock.file;
    if !in_place::holds(file, old).map_err(files::unreadable)? {
        return Err(moved());
    }
    history.settle_killed(place, old);
    let mut entry = recording.begin(Some((path, checksum(new))))?;
    let failed =
        |error| Problem::new(format!("it could not be written: {error}"), "check the disk's free space, and try again");
    if let Err(error) = in_place::reserve(file, new.len()) {
        entry.settle(WriteStatus::Failed);
        return Err(failed(error));
    }
    if let Err(error) = in_place::overwrite(file, old, new) {
        let put_back = || in_place::reserve(file, old.len()).and_then(|()| in_place::overwrite(file, &[], old));
        if put_back().is_ok() {
            entry.settle(WriteStatus::Failed);
            return Err(failed(error));
        }
        let next = format!("do not apply; run `tfmend undo` to restore the backup {}", entry.backup.display());
        return Err(Problem { next, ..failed(error) }.touched(Touched::Maybe));
    }
    // An editor or `git checkout` takes no lock, and may have put another file under this name.
    if !platform::names_file(path, file).unwrap_or(false) {
        entry.settle(WriteStatus::Failed);
        return Err(moved());
    }
    Ok(Receipt::settling(entry, preview.after.serial))
}
