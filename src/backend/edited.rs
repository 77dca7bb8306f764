//! The configuration's files as they would be after edits that are not written yet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Source;
use super::files::{self, Disk};
use super::layout::Layout;
use crate::config::{Edit, Files, TextEdits};
use crate::problem::{Problem, Result};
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
    pub fn after(&self, groups: &[&[Edit]]) -> Result<Vec<FileChange>> {
        let mut originals: HashMap<&Path, Option<PathBuf>> = HashMap::new();
        let mut texts: BTreeMap<PathBuf, (TextEdits, BTreeSet<String>)> = BTreeMap::new();
        for group in groups.iter().filter(|group| group.iter().all(Edit::can_be_made)) {
            let mut placed = Vec::new();
            for edit in *group {
                let file = self.layout.root.join(&edit.at.file);
                let Some(path) = originals.entry(&edit.at.file).or_insert_with(|| self.original(&file)) else { break };
                if !texts.contains_key(path) {
                    texts.insert(path.clone(), (TextEdits::new(self.text(&file, edit)?), BTreeSet::new()));
                }
                placed.push((path.clone(), edit));
            }
            if placed.len() < group.len() || !placed.iter().all(|(path, edit)| texts[path].0.admits(edit)) {
                continue;
            }
            for (path, edit) in placed {
                let Some((text, shown)) = texts.get_mut(&path) else { continue };
                text.accept(edit);
                shown.extend(edit.replace.iter().chain(&edit.text).cloned());
            }
        }
        let mut changes = self.source.edits.to_vec();
        for (path, (text, shown)) in texts.into_iter().filter(|(_, (text, _))| !text.is_empty()) {
            let (before, after) = (text.before().map(str::to_owned), Some(text.after()));
            match changes.iter_mut().find(|change| change.path == path) {
                Some(change) => {
                    change.after = after;
                    change.shown.extend(shown);
                }
                None => changes.push(FileChange { path, before, after, shown: shown.into_iter().collect() }),
            }
        }
        Ok(changes)
    }

    fn text(&self, file: &Path, edit: &Edit) -> Result<Option<String>> {
        self.read(file).map(String::from_utf8).transpose().map_err(|_| {
            let next = format!("save it as UTF-8 and run this again, or make the edit at {} by hand", edit.at);
            Problem::new("it is not UTF-8, so tfmend cannot edit it", next).about(edit.at.file.display())
        })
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
