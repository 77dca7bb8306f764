//! One write, as it is stored.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::backend::{files, platform};
use crate::problem::Problem;
use crate::render::record::WriteAccount;
use crate::repair::{FileChange, Patch, Preview};

const FORMAT_VERSION: u32 = 1;
const ID_TIME: &str = "%Y%m%dT%H%M%SZ";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    format_version: u32,
    /// The name of its files.
    #[serde(skip)]
    pub id: String,
    pub at: Timestamp,
    pub who: String,
    pub status: WriteStatus,
    pub(in crate::backend) place: StateLocation,
    pub lineage: String,
    /// Before the write.
    pub serial: u64,
    /// After it, where that was seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored_serial: Option<u64>,
    /// For a write in place, of the text that was to be written: it tells whether a killed write finished.
    pub(super) checksum: Option<u64>,
    /// The file that was written in place, where `place` is a Terragrunt unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) file: Option<PathBuf>,
    /// The checkout's folder then and now, if this is another.
    #[serde(skip)]
    moved: Option<(PathBuf, PathBuf)>,
    pub summary: Vec<String>,
    /// An undo has none, and nor has an entry of an earlier release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<WriteAccount>,
    pub undoes: Option<String>,
    /// The same in each write of one repair of several stacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair: Option<String>,
    pub patch: serde_json::Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_edits: bool,
    /// The lineage and serial of each other state that read an edited file then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readers: Vec<(String, u64)>,
    #[serde(skip)]
    pub backup: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WriteStatus {
    /// Under way, interrupted, or of unknown outcome.
    Pending,
    Done,
    /// The state was left as it was.
    Failed,
    /// Interrupted, and the backup was put back.
    Restored,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StateLocation {
    File(PathBuf),
    Backend {
        directory: PathBuf,
        workspace: String,
        /// A checksum of where the backend stores it. A copied state keeps its lineage, so that alone is not enough.
        storage: Option<u64>,
    },
}

impl StateLocation {
    /// Whether both lead to one state. Another checkout counts only where the caller has seen the same lineage.
    pub(super) fn is_same(&self, other: &Self, same_lineage: bool) -> bool {
        match (self, other) {
            (
                Self::Backend { directory, workspace, storage },
                Self::Backend { directory: their_directory, workspace: their_workspace, storage: their_storage },
            ) => {
                let same_storage = same_lineage && storage.is_some() && storage == their_storage;
                let has_moved = same_lineage && storage.is_none() && !directory.exists();
                workspace == their_workspace && (directory == their_directory || same_storage || has_moved)
            }
            // A copy has the lineage too, so the old file must be gone.
            (Self::File(then), Self::File(now)) => {
                then == now || (same_lineage && then.file_name() == now.file_name() && !then.exists())
            }
            _ => false,
        }
    }

    fn path(&self) -> &Path {
        match self {
            Self::File(path) | Self::Backend { directory: path, .. } => path,
        }
    }
}

impl Entry {
    /// The patch is kept as JSON, so that one entry that cannot be read does not hide the others.
    pub fn patch(&self) -> crate::problem::Result<Patch> {
        Patch::parse(self.patch.to_string().as_bytes())
    }

    pub(super) fn pending(
        folder: &Path,
        place: StateLocation,
        preview: &Preview,
        in_place: Option<(&Path, u64)>,
    ) -> Self {
        let file = in_place.filter(|_| !matches!(place, StateLocation::File(_))).map(|(file, _)| file.to_owned());
        let at = Timestamp::now();
        let id = format!("{}-{:06x}", at.strftime(ID_TIME), fastrand::u32(..1 << 24));
        Self {
            format_version: FORMAT_VERSION,
            backup: folder.join(format!("{id}.tfstate")),
            id,
            at,
            who: platform::who(),
            status: WriteStatus::Pending,
            place,
            lineage: preview.before.lineage.clone(),
            serial: preview.before.serial,
            stored_serial: None,
            checksum: in_place.map(|(_, checksum)| checksum),
            file,
            moved: None,
            summary: preview.summary.clone(),
            undoes: preview.undoes.clone(),
            account: None,
            repair: None,
            readers: Vec::new(),
            patch: preview.patch.clone(),
            has_edits: !preview.files.is_empty(),
        }
    }

    pub(super) fn at(self, place: StateLocation) -> Self {
        Self { place, ..self }
    }

    /// Takes note that its files are to be found in this checkout, if it was made in another.
    pub(super) fn follow_to(&mut self, place: &StateLocation) {
        let (mut then, mut now) = (self.place.path().to_owned(), place.path().to_owned());
        if then == now {
            return;
        }
        if !then.exists() {
            self.place = place.clone();
        }
        while then.file_name() == now.file_name() && then.pop() && now.pop() {}
        self.moved = Some((then, now));
        self.file = self.file.take().map(|file| self.as_moved(file));
    }

    /// The checkout in which it was made, if that is another, and still exists.
    pub fn other_checkout(&self) -> Option<&Path> {
        self.moved.as_ref().map(|(then, _)| &**then).filter(|then| then.exists())
    }

    fn as_moved(&self, path: PathBuf) -> PathBuf {
        self.moved.as_ref().and_then(|(then, now)| Some(now.join(path.strip_prefix(then).ok()?))).unwrap_or(path)
    }

    /// The file or the directory, with a workspace other than the default.
    pub fn describe_place(&self) -> String {
        match &self.place {
            StateLocation::Backend { directory, workspace, .. } if workspace != "default" => {
                format!("{}, workspace {workspace}", directory.display())
            }
            place => place.path().display().to_string(),
        }
    }

    pub(super) fn load(record: &Path) -> Option<Self> {
        let entry: Self = serde_json::from_slice(&fs::read(record).ok()?).ok()?;
        let id = record.file_stem()?.to_str()?.to_owned();
        (entry.format_version == FORMAT_VERSION).then(|| Self { id, backup: record.with_extension("tfstate"), ..entry })
    }

    pub(super) fn record(&self) -> PathBuf {
        self.backup.with_extension("json")
    }

    /// The changes to the configuration that were written with it.
    pub fn files(&self) -> crate::problem::Result<Vec<FileChange>> {
        let read = || serde_json::from_slice(&fs::read(self.files_record()).ok()?).ok();
        let lost = || {
            Problem::new(format!("{} is missing or damaged", self.files_record().display()), "undo the edits by hand")
        };
        let changes: Vec<FileChange> = if self.has_edits { read().ok_or_else(lost)? } else { Vec::new() };
        Ok(changes.into_iter().map(|it| FileChange { path: self.as_moved(it.path.clone()), ..it }).collect())
    }

    /// A configuration can hold secrets, so its texts are kept beside the backup and not in the record.
    fn files_record(&self) -> PathBuf {
        self.backup.with_extension("files")
    }

    pub(super) fn save_files(&self, changes: &[FileChange]) -> io::Result<()> {
        if changes.is_empty() { Ok(()) } else { files::create(&self.files_record(), &serde_json::to_vec(changes)?) }
    }

    /// Where a restore keeps the damaged file that it replaces.
    pub(super) fn torn_copy(&self) -> PathBuf {
        self.backup.with_extension("torn")
    }

    pub(super) fn save(&self) -> io::Result<()> {
        files::replace(&self.record(), (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }

    /// If this cannot be saved, the entry stays pending, which is never untrue; the state itself is settled by now.
    pub(in crate::backend) fn settle(&mut self, status: WriteStatus) {
        self.status = status;
        let _ = self.save();
    }

    /// The record goes last, so that no copy of a state is left unlisted.
    pub(in crate::backend) fn remove(&self) -> io::Result<()> {
        [self.backup.clone(), self.torn_copy(), self.files_record(), self.record()].iter().try_for_each(|path| {
            match fs::remove_file(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                outcome => outcome,
            }
        })
    }
}

pub fn is_backup_name(name: &str) -> bool {
    name.ends_with(".tfstate")
        && name.split_once('-').is_some_and(|(time, _)| jiff::civil::DateTime::strptime(ID_TIME, time).is_ok())
}

/// Tells one writer's text from another's, without the spaces that a killed write can leave at the end.
/// It is stored, and the standard library's hashes may change between releases.
pub fn checksum(text: &[u8]) -> u64 {
    let mix = |sum: u64, word: u64| (sum.rotate_left(5) ^ word).wrapping_mul(0x517c_c1b7_2722_0a95);
    let (words, rest) = text.trim_ascii_end().as_chunks();
    let sum = words.iter().fold(0, |sum, word| mix(sum, u64::from_le_bytes(*word)));
    rest.iter().fold(sum, |sum, &byte| mix(sum, byte.into()))
}
