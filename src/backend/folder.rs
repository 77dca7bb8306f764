//! Temporary folders that do not outlast their process for long, even if it is killed.
//!
//! Each holds a file that its process keeps locked. A folder whose lock is free is a leftover.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use crate::backend::{Access, files, platform};
use crate::problem::{Problem, Result};

const PRIVATE_PREFIX: &str = "tfmend-plan-";
pub const LOCK_FILE: &str = ".tfmend-lock";
/// In a private folder: where its process made another folder, beside a Terraform directory.
const NOTE_FILE: &str = "beside";

/// Only its owner can enter it. It is removed when dropped.
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// For plans and states. The runtime directory is preferred, as it lies in memory.
    pub fn private(access: &Access) -> Result<Self> {
        let mut outcome = Err(io::ErrorKind::NotFound.into());
        for place in private_places(access) {
            outcome = outcome.or_else(|_| Self::create(&place, PRIVATE_PREFIX));
        }
        outcome.map_err(unprepared)
    }

    /// A sibling of `directory`, or of a file. It is noted in this folder, so that a run in any directory finds it.
    pub fn beside(&self, directory: &Path) -> io::Result<Self> {
        let parent = files::folder_of(directory);
        fs::write(self.path.join(NOTE_FILE), parent.to_string_lossy().as_bytes())?;
        Self::create(parent, files::DRAFT_PREFIX)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn create(parent: &Path, prefix: &str) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?;
        platform::make_private(folder.path())?;
        // The file gets its name only once it is locked, so that nobody takes a new folder for a leftover.
        let lock = tempfile::NamedTempFile::new_in(folder.path())?;
        // Where the file system has no locks, nobody else can take this one either.
        let _ = lock.as_file().lock();
        let lock = lock.persist(folder.path().join(LOCK_FILE))?;
        Ok(Self { path: folder.keep(), _lock: lock })
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

/// Removes what killed runs left: anywhere, if their private folder remains, and else beside `directory`.
pub fn remove_leftovers(access: &Access, directory: Option<&Path>) {
    let mut found: Vec<_> = private_places(access).iter().flat_map(|it| leftovers(it, PRIVATE_PREFIX)).collect();
    let noted = found.iter().filter_map(|leftover| fs::read_to_string(leftover.path.join(NOTE_FILE)).ok());
    let parents: Vec<_> = noted.map(PathBuf::from).chain(directory.map(|it| files::folder_of(it).into())).collect();
    for parent in parents {
        found.splice(..0, leftovers(&parent, files::DRAFT_PREFIX));
    }
    let paths: Vec<_> = found.into_iter().map(|folder| folder.path.clone()).collect();
    for path in paths {
        let outcome = if path.exists() { "It cannot be removed, so remove it yourself" } else { "It is now removed" };
        let path = path.display();
        access.notices.tell(&format!("A run of tfmend was killed and left {path}, which can hold secrets. {outcome}."));
    }
}

/// Saves a state in a new, private file. Its draft is in a folder that the next run finds, if this one is killed.
pub fn write_new_state(access: &Access, path: &Path, text: &str) -> Result<()> {
    files::require_file_name(path)?;
    let _hold = platform::Hold::begin();
    let private = Folder::private(access)?;
    let save = || {
        let path = std::path::absolute(path)?;
        let drafts = private.beside(&path)?;
        files::draft(&drafts.path.join(files::DRAFT_PREFIX), text.as_bytes())?.persist_noclobber(&path)?;
        platform::sync_folder(files::folder_of(&path))
    };
    save().map_err(|error| files::unwritable(error).about(path.display()))
}

/// Dropping one removes it.
fn leftovers(parent: &Path, prefix: &str) -> impl Iterator<Item = Folder> {
    let paths = fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path());
    let named = paths.filter(move |path| files::name_of(path).starts_with(prefix) && platform::is_own_folder(path));
    named.filter_map(|path| {
        let lock = File::options().write(true).open(path.join(LOCK_FILE)).ok()?;
        lock.try_lock().is_ok().then(|| Folder { path, _lock: lock })
    })
}

/// The lock file goes last, so that a removal which is cut short is finished by the next run. No link is followed.
fn remove(folder: &Path) {
    let mut is_empty = true;
    for path in files::list(folder).iter().filter(|path| !path.ends_with(LOCK_FILE)) {
        is_empty &= fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).is_ok();
    }
    if is_empty {
        let _ = fs::remove_dir_all(folder);
    }
}

fn private_places(access: &Access) -> Vec<PathBuf> {
    let runtime = access.variable("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|path| path.is_absolute());
    let temporary = access.variable("TMPDIR").map_or_else(env::temp_dir, PathBuf::from);
    runtime.into_iter().chain([files::canonical(&temporary)]).collect()
}

pub fn unprepared(error: io::Error) -> Problem {
    let problem = Problem::new(
        format!("the temporary files could not be written: {error}"),
        "check the free space, or set XDG_RUNTIME_DIR to a private folder that you can write to",
    );
    Problem { is_transient: true, ..problem }
}
