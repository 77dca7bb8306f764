//! The configuration's files as they would be after edits that are not written yet.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Source;
use super::files::{self, Disk};
use super::layout::Layout;
use crate::config::{Edit, Files, with_edits};
use crate::repair::FileChange;

/// A copy or an unpacking writes a folder's files within this time after making the folder.
const COPY_TIME: Duration = Duration::from_secs(2);
/// A download can take this long.
const DOWNLOAD_TIME: Duration = Duration::from_secs(600);

/// What a configuration is read from.
pub struct EditedFiles<'a> {
    pub source: &'a Source,
    pub layout: &'a Layout,
}

impl EditedFiles<'_> {
    /// Where an edit of this file lasts. In Terragrunt's cache, that is the unit's own file, if it has one.
    pub fn original(&self, file: &Path) -> Option<PathBuf> {
        if !file.iter().any(|folder| folder == ".terragrunt-cache") {
            let folder = files::canonical(files::folder_of(file));
            return Some(files::canonical(&folder.join(file.file_name()?)));
        }
        let own = self.source.directory()?.join(file.strip_prefix(&self.layout.root).ok()?);
        let is_same = fs::read(&own).is_ok_and(|text| fs::read(file).is_ok_and(|copy| copy == text));
        is_same.then(|| files::canonical(&own))
    }

    fn change_of(&self, file: &Path) -> Option<&FileChange> {
        let original = (!self.source.edits.is_empty()).then(|| self.original(file))??;
        self.source.edits.iter().find(|change| change.path == original)
    }

    /// Each edited file under the path at which Terraform reads it, with its new text.
    pub fn as_read(&self) -> Vec<(PathBuf, &str)> {
        let in_cache = |path: &Path| {
            let copy = self.layout.root.join(path.strip_prefix(self.source.directory()?).ok()?);
            (copy != path && self.original(&copy).as_deref() == Some(path)).then_some(copy)
        };
        let places = |change: &'_ FileChange| [Some(change.path.clone()), in_cache(&change.path)].into_iter().flatten();
        let texts = self.source.edits.iter().filter_map(|change| Some((change, change.after.as_deref()?)));
        texts.flat_map(|(change, text)| places(change).map(move |path| (path, text))).collect()
    }

    /// The pending changes with these edits too. A group's edits are made together, or left for another round.
    pub fn after(&self, groups: &[&[Edit]]) -> Vec<FileChange> {
        let mut by_file: Vec<(PathBuf, Option<String>, Vec<&Edit>)> = Vec::new();
        for group in groups {
            let place = |edit: &Edit| {
                let file = self.layout.root.join(&edit.at.file);
                let text = self.read(&file).map(String::from_utf8).transpose().ok()?;
                Some((self.original(&file)?, text)).filter(|(_, text)| edit.can_be_made() && edit.fits(text.as_deref()))
            };
            let taken = || by_file.iter().flat_map(|(.., edits)| edits);
            let new: Vec<_> = group.iter().filter(|edit| !taken().any(|other| other == edit)).collect();
            if new.iter().any(|edit| taken().any(|other| other.clashes_with(edit))) {
                continue;
            }
            let Some(places) = new.iter().map(|edit| place(edit)).collect::<Option<Vec<_>>>() else { continue };
            for (edit, (path, text)) in new.into_iter().zip(places) {
                match by_file.iter_mut().find(|(other, ..)| *other == path) {
                    Some((.., edits)) => edits.push(edit),
                    None => by_file.push((path, text, vec![edit])),
                }
            }
        }
        let mut changes = self.source.edits.to_vec();
        for (path, text, edits) in by_file {
            let after = Some(with_edits(text.as_deref().unwrap_or_default(), &edits));
            let shown = edits.iter().flat_map(|edit| edit.replace.iter().chain(&edit.text)).cloned();
            match changes.iter_mut().find(|change| change.path == path) {
                Some(change) => {
                    (change.after, change.shown) = (after, change.shown.iter().cloned().chain(shown).collect())
                }
                None => changes.push(FileChange { path, before: text, after, shown: shown.collect() }),
            }
        }
        changes
    }
}

impl Files for EditedFiles<'_> {
    fn list(&self, dir: &Path) -> Vec<PathBuf> {
        let is_new_here = |it: &&FileChange| it.before.is_none() && files::folder_of(&it.path) == files::canonical(dir);
        let new = self.source.edits.iter().filter(is_new_here).map(|change| dir.join(files::name_of(&change.path)));
        Disk.list(dir).into_iter().chain(new).collect()
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        self.change_of(file).map_or_else(|| Disk.read(file), |change| change.after.clone().map(String::into_bytes))
    }

    fn is_copy(&self, file: &Path) -> bool {
        file.iter().any(|folder| folder == ".terragrunt-cache") && self.original(file).is_none()
    }

    /// `init` records no checksum of a module, so only the times can tell. It writes its manifest last.
    fn is_changed_since_init(&self, file: &Path) -> bool {
        let Some(written) = files::modified(file).filter(|_| file.starts_with(&self.layout.data)) else { return false };
        let manifest = files::modified(&self.layout.data.join("modules").join("modules.json"));
        let is_after = |time: Option<std::time::SystemTime>, by| time.is_some_and(|time| written > time + by);
        match fs::metadata(files::folder_of(file)).and_then(|folder| folder.created()).ok() {
            Some(made) => {
                is_after(Some(made), COPY_TIME)
                    && (is_after(manifest, Duration::ZERO) || is_after(Some(made), DOWNLOAD_TIME))
            }
            None => is_after(manifest, COPY_TIME),
        }
    }
}
