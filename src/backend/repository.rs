//! The git repository around a file.

use std::path::Path;
use std::process::{Command, Stdio};

use super::files;

/// In a worktree, `.git` is a file.
pub fn root_above(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether a commit would leave this file out, and take its folder. Without git, nothing is committed from here.
pub fn is_left_out(file: &Path) -> bool {
    let folder = files::folder_of(file);
    let is_ignored = |name: &str| {
        // A repository's own settings can name a program for git to run.
        let mut git = Command::new("git");
        git.args(["-c", "core.fsmonitor=false", "check-ignore", "--quiet", "--", name]).current_dir(folder);
        git.stdin(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
    };
    // Where even an ordinary file is ignored, the configuration is not kept in this repository.
    root_above(folder).is_some() && is_ignored(&format!("./{}", files::name_of(file))) && !is_ignored("./main.tf")
}
