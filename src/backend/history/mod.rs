//! The record of every write: `ID.json` beside its backup `ID.tfstate`, in one private folder.

mod entry;
mod recovery;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use directories::ProjectDirs;
use jiff::Timestamp;

pub use entry::{Entry, StateLocation, WriteStatus, checksum};

use super::{Source, files, platform};
use crate::problem::{Problem, Result};
use crate::render::record::WriteAccount;
use crate::repair::Preview;

/// After this long, a backup without an entry belongs to no running write.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug)]
pub struct History {
    folder: PathBuf,
    /// What the entries of this run share.
    repair: Option<String>,
    /// For the next write's entry.
    readers: Vec<(String, u64)>,
    account: Option<WriteAccount>,
    /// Every entry, where they were read beforehand.
    known: Option<Arc<[Entry]>>,
}

impl History {
    /// Creates nothing until a write.
    pub fn open(home: Option<&Path>) -> Result<Self> {
        let home = (home.map(Path::to_owned))
            .or_else(|| env::var_os("TFMEND_HOME").filter(|home| !home.is_empty()).map(PathBuf::from))
            .or_else(|| ProjectDirs::from("", "", "tfmend").map(|folders| folders.data_dir().to_owned()))
            .ok_or_else(|| Problem::new("there is no home directory to keep backups in", "set TFMEND_HOME"))?;
        Ok(Self {
            folder: std::path::absolute(&home).unwrap_or(home).join("history"),
            repair: None,
            readers: Vec::new(),
            account: None,
            known: None,
        })
    }

    /// For the writes of one repair of several stacks.
    pub fn of_repair(self, repair: Option<String>) -> Self {
        Self { repair, ..self }
    }

    /// For a write whose edits these other states read, each by its lineage and serial.
    pub fn with_readers(self, readers: Vec<(String, u64)>) -> Self {
        Self { readers, ..self }
    }

    /// For a write with these causes and this verdict.
    pub fn with_account(self, account: Option<WriteAccount>) -> Self {
        Self { account, ..self }
    }

    /// Read once, for a run that looks at many states. It does not see later writes.
    pub fn read_now(self) -> Result<Self> {
        Ok(Self { known: Some(self.all_entries()?.into()), ..self })
    }

    /// Where the backups go.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The writes to this state, newest first. One that was killed is reported by what it did, where that can be told.
    pub fn entries(&self, source: &Source, lineage: Option<&str>) -> Result<Vec<Entry>> {
        let Some(place) = source.place() else { return Ok(Vec::new()) };
        let mut entries = self.stored(|entry| entry.place.is_same(&place, Some(&*entry.lineage) == lineage))?;
        entries.iter_mut().for_each(|entry| entry.follow_to(&place));
        recovery::deduce_outcomes(&mut entries);
        Ok(entries)
    }

    /// The writes to every state, newest first.
    pub fn all_entries(&self) -> Result<Vec<Entry>> {
        self.stored(|_| true)
    }

    /// The backups that exported scripts made, with their times.
    pub fn script_backups(&self) -> Vec<(PathBuf, Timestamp)> {
        let paths = files::list(&self.folder.with_file_name("script-backups")).into_iter();
        let backups = paths.filter(|path| path.is_file() && files::name_of(path).contains(".tfstate"));
        backups.filter_map(|path| Some((path.clone(), files::modified(&path)?.try_into().ok()?))).collect()
    }

    pub fn remove_script_backup(&self, path: &Path) -> Result<()> {
        fs::remove_file(path).map_err(|error| self.unusable(&error))
    }

    /// Removes entries with their backups, but for an interrupted write's, and counts them.
    pub fn prune(&self, entries: &[Entry]) -> Result<usize> {
        let mut removed = 0;
        let as_stored = |entry: &Entry| Some(Entry::load(&entry.record())?.at(entry.place.clone()));
        for entry in entries.iter().filter_map(as_stored) {
            if !recovery::is_needed(&entry) {
                entry.remove().map_err(|error| self.unusable(&error))?;
                removed += 1;
            }
        }
        self.remove_abandoned();
        Ok(removed)
    }

    /// Saves the backup and then a pending entry, both synced. `in_place` is a file, and the checksum of its new text.
    pub(super) fn begin(
        &self,
        place: StateLocation,
        preview: &Preview,
        backup: &[u8],
        in_place: Option<(&Path, u64)>,
    ) -> Result<Entry> {
        let mut entry = Entry::pending(&self.folder, place, preview, in_place);
        (entry.repair, entry.readers) = (self.repair.clone(), self.readers.clone());
        entry.account = self.account.clone();
        let saved = platform::create_private_folders(&self.folder)
            .and_then(|()| files::create(&entry.backup, backup))
            .and_then(|()| {
                entry.save_files(&preview.files).and_then(|()| entry.save()).inspect_err(|_| drop(entry.remove()))
            });
        saved.map(|()| entry).map_err(|error| self.unusable(&error).about("no backup could be saved"))
    }

    fn stored(&self, is_wanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
        if let Some(known) = &self.known {
            return Ok(known.iter().filter(|entry| is_wanted(entry)).cloned().collect());
        }
        let listing = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.map_err(|error| self.unusable(&error))?,
        };
        let records = listing.flatten().map(|file| file.path()).filter(|path| files::name_of(path).ends_with(".json"));
        let mut entries: Vec<_> = records.filter_map(|path| Entry::load(&path)).filter(is_wanted).collect();
        entries.sort_by_key(|entry| Reverse(entry.at));
        Ok(entries)
    }

    /// A kill can leave a backup that no entry names, and it holds secrets all the same.
    fn remove_abandoned(&self) {
        for path in files::list(&self.folder) {
            let name = files::name_of(&path);
            let is_unnamed = name.starts_with(files::DRAFT_PREFIX)
                || (entry::is_backup_name(&name.replace(".files", ".tfstate"))
                    && !path.with_extension("json").exists());
            let age = files::modified(&path).and_then(|at| at.elapsed().ok());
            if is_unnamed && age > Some(ABANDONED_AFTER) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn unusable(&self, error: &io::Error) -> Problem {
        Problem::new(error.to_string(), "check that folder's permissions and free space, or set TFMEND_HOME to another")
            .about(self.folder.display())
    }
}
