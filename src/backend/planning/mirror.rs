//! A copy of the way from the file system's root to a few folders, with links to all that is beside that way.
//!
//! In it a plan finds edited modules by their relative paths, and a read-only repository gets a place to plan in.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::backend::{files, platform};

pub struct Mirror(PathBuf);

impl Mirror {
    /// Makes only the empty folder that stands for `directory`.
    pub fn begin(directory: &Path, edited: &[(PathBuf, String)], place: &Path) -> io::Result<Self> {
        let is_elsewhere = |(path, _): &(PathBuf, String)| !path.starts_with(directory);
        if !platform::HAS_LINKS && (edited.is_empty() || edited.iter().any(is_elsewhere)) {
            return Err(io::Error::other("on this system a plan cannot use edits outside its own directory"));
        }
        let mirror = Self(place.to_owned());
        fs::create_dir_all(mirror.place_of(directory)).map(|()| mirror)
    }

    pub fn place_of(&self, real: &Path) -> PathBuf {
        self.0.join(real.components().filter(|step| matches!(step, Component::Normal(_))).collect::<PathBuf>())
    }

    /// Links whatever the folders on the way still lack. `directory` itself is left to its twin.
    pub fn fill(&self, directory: &Path, edited: &[(PathBuf, String)]) -> io::Result<()> {
        let ends = edited.iter().map(|(path, _)| files::folder_of(path)).chain([directory]);
        let is_linked = |folder: &&Path| *folder != directory && (platform::HAS_LINKS || folder.starts_with(directory));
        let folders: BTreeSet<_> = ends.flat_map(Path::ancestors).filter(is_linked).collect();
        for real in folders.into_iter().flat_map(files::list) {
            let place = self.place_of(&real);
            if place.symlink_metadata().is_err() {
                platform::link(&self.target_of(&real, edited), &place)?;
            }
        }
        Ok(())
    }

    /// A link that leads to an edited file, or to a folder above one, must lead into the mirror.
    pub fn target_of(&self, real: &Path, edited: &[(PathBuf, String)]) -> PathBuf {
        let resolved = real.is_symlink().then(|| files::canonical(real));
        let leads_to_edit = |resolved: &PathBuf| edited.iter().any(|(path, _)| path.starts_with(resolved));
        resolved.filter(leads_to_edit).map_or_else(|| real.to_owned(), |resolved| self.place_of(&resolved))
    }
}
