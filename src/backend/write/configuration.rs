//! Writing configuration files: all of them, or none.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::backend::{files, platform};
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

/// After a failure, the files that were already written get their old text again.
pub fn write(changes: &[FileChange]) -> Result<()> {
    require_writable(changes)?;
    for (index, FileChange { path, after, .. }) in changes.iter().enumerate() {
        if let Err(error) = put(path, after.as_deref()) {
            let problem =
                Problem::new(format!("it could not be written: {error}"), "check the disk's free space, and try again");
            return Err(taken_back(&changes[..index], problem.about(path.display())));
        }
    }
    Ok(())
}

/// Takes back each change that still stands, because of `problem`. The answer also names any file that stays edited.
pub fn taken_back(changes: &[FileChange], mut problem: Problem) -> Problem {
    for FileChange { path, before, after, .. } in changes {
        if text_of(path).is_ok_and(|text| text == *after) && put(path, before.as_deref()).is_err() {
            problem.what += &format!("\n{} has the edit, and tfmend could not undo it", path.display());
        }
    }
    problem
}

/// A rename puts the whole text in place at once, so a kill leaves no file half written.
fn put(path: &Path, text: Option<&str>) -> io::Result<()> {
    let Some(text) = text else { return fs::remove_file(path) };
    let model = fs::metadata(path).ok().or_else(|| {
        let neighbours = files::list(files::folder_of(path));
        neighbours.iter().find(|other| other.extension() == path.extension()).and_then(|other| fs::metadata(other).ok())
    });
    let draft = files::draft(path, text.as_bytes())?;
    if let Some(model) = model {
        draft.as_file().set_permissions(model.permissions())?;
        platform::give_same_owner(draft.as_file(), &model);
    }
    draft.persist(path)?;
    platform::sync_folder(files::folder_of(path))
}
