//! The zip that `plan -out` saves, and the copy of the configuration in it.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::config::{self, Config, Files, ModuleRecord, Options};
use crate::state::SIZE_LIMIT;

const MANIFEST: &str = "tfconfig/modules.json";
/// The dotted names of a module's calls follow, and then a slash and a file's name.
const MODULE_PREFIX: &str = "tfconfig/m-";

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// How much more may be unpacked.
    room: u64,
}

/// Each file's text, by its folder and its path.
struct SavedFiles(BTreeMap<PathBuf, BTreeMap<PathBuf, Vec<u8>>>);

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        Some(Self { zip: ZipArchive::new(Cursor::new(bytes)).ok()?, room: SIZE_LIMIT })
    }

    pub fn member(&mut self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.zip.by_name(name).ok()?.take(self.room + 1).read_to_end(&mut bytes).ok()?;
        self.room = self.room.checked_sub(bytes.len() as u64)?;
        Some(bytes)
    }

    /// `None` unless every line of it was read.
    pub fn configuration(&mut self, options: &Options) -> Option<Config> {
        let modules: Vec<ModuleRecord> = serde_json::from_slice(&self.member(MANIFEST)?).ok()?;
        // The zip has a module's files once for each call. They are read once, in a folder named after the first call.
        let mut first_calls = BTreeMap::new();
        let folder_of = |module| {
            let ModuleRecord { key, dir } = module;
            (key.clone(), PathBuf::from(&*first_calls.entry(dir).or_insert(key)))
        };
        let folders: BTreeMap<_, _> = modules.into_iter().map(folder_of).collect();
        let mut files = SavedFiles(folders.values().map(|folder| (folder.clone(), BTreeMap::new())).collect());
        let names: Vec<_> = self.zip.file_names().map(|name| Some(name.ok()?.into_owned())).collect::<Option<_>>()?;
        for name in &names {
            if let Some((key, file)) = name.strip_prefix(MODULE_PREFIX).and_then(|rest| rest.split_once('/'))
                && let Some(folder) = files.0.get_mut(Path::new(key))
            {
                folder.insert(Path::new(key).join(file), self.member(name)?);
            }
        }
        config::read_called(folders, options, &files)
    }
}

impl Files for SavedFiles {
    fn list(&self, dir: &Path) -> Vec<PathBuf> {
        self.0.get(dir).into_iter().flat_map(BTreeMap::keys).cloned().collect()
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        self.0.get(file.parent()?)?.get(file).cloned()
    }
}
