//! Writing configuration files: all of them, or none.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::backend::folder::Folder;
use crate::backend::{Access, files, platform};
use crate::problem::{Problem, Result};
use crate::repair::FileChange;

/// A file's text, or `None` where there is no such file.
pub fn text_of(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(|error| files::unreadable(error).about(path.display())),
    }
}

/// Says why these changes cannot be written, if so.
pub fn require_writable(changes: &[FileChange]) -> Result<()> {
    for FileChange { path, before, .. } in changes {
        let refuse = |what, next| Err(Problem::new(what, next).about(path.display()));
        if text_of(path)? != *before {
            return refuse("it has changed since the preview", "run the command again, and read the new preview");
        }
        let is_read_only =
            |path: &Path| fs::metadata(path).is_ok_and(|it| it.permissions().readonly() || !platform::may_write(path));
        if is_read_only(path) || is_read_only(files::folder_of(path)) {
            return refuse(
                "it is read-only, or its folder is",
                "make it writable, or print the edits with --emit diff",
            );
        }
    }
    Ok(())
}

/// The folders of some files, which no other run of tfmend edits while this lives.
pub struct EditLock<'a> {
    changes: &'a [FileChange],
    access: &'a Access,
    _folders: Vec<File>,
}

impl<'a> EditLock<'a> {
    /// It waits for its turn. A file is replaced by a rename, so its own lock would not last.
    pub fn take(changes: &'a [FileChange], access: &'a Access) -> Self {
        // Every run locks in the same order, so none waits for another in a circle.
        let folders: BTreeSet<_> = changes.iter().map(|change| files::folder_of(&change.path)).collect();
        // Where a folder cannot be locked, the comparison with the preview is the only guard.
        let locked = folders.into_iter().filter_map(|folder| File::open(folder).ok().filter(|it| it.lock().is_ok()));
        Self { changes, access, _folders: locked.collect() }
    }

    /// After a failure, the files that were already written get their old text again.
    pub fn write(&self) -> Result<()> {
        require_writable(self.changes)?;
        for FileChange { path, after, .. } in self.changes {
            if let Err(error) = self.put(path, after.as_deref()) {
                let next = "check the disk's free space, and try again";
                let problem = Problem::new(format!("it could not be written: {error}"), next);
                return Err(self.taken_back(problem.about(path.display())));
            }
        }
        Ok(())
    }

    /// Takes back each change that stands, because of `problem`. The answer also names any file that stays edited.
    pub fn taken_back(&self, mut problem: Problem) -> Problem {
        for FileChange { path, before, after, .. } in self.changes {
            if text_of(path).is_ok_and(|text| text == *after) && self.put(path, before.as_deref()).is_err() {
                problem.what += &format!("\n{} has the edit, and tfmend could not undo it", path.display());
            }
        }
        problem
    }

    /// A rename puts the whole text in place at once, so a kill leaves no file half written. The draft is in a folder
    /// that the next run finds and removes.
    fn put(&self, path: &Path, text: Option<&str>) -> io::Result<()> {
        let Some(text) = text else { return fs::remove_file(path) };
        let model = fs::metadata(path).ok().or_else(|| {
            let neighbours = files::list(files::folder_of(path));
            fs::metadata(neighbours.iter().find(|other| other.extension() == path.extension())?).ok()
        });
        let private = Folder::private(self.access).map_err(|problem| io::Error::other(problem.what))?;
        let drafts = private.beside(path)?;
        let draft = files::draft(&drafts.path().join(files::DRAFT_PREFIX), text.as_bytes())?;
        if let Some(model) = model {
            draft.as_file().set_permissions(model.permissions())?;
            platform::give_same_owner(draft.as_file(), &model);
        }
        draft.persist(path)?;
        platform::sync_folder(files::folder_of(path))
    }
}
