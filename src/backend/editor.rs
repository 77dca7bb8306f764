//! The operator's own editor.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::problem::{Problem, Result};

/// The editors that take `+LINE` before a file. Another would take that for a file's name.
const TAKE_A_LINE: [&str; 8] = ["vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak"];

/// Returns when the editor has ended.
pub fn run_editor(file: &Path, line: usize) -> Result<()> {
    let next = "set EDITOR to your editor, and start tfmend again";
    let setting =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| env::var(name).ok().filter(|it| !it.trim().is_empty()));
    let words =
        shlex::split(setting.as_deref().unwrap_or(if cfg!(windows) { "notepad" } else { "vi" })).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| Problem::new("The quotes in EDITOR do not match", next))?;
    let place = TAKE_A_LINE.contains(&super::files::name_of(Path::new(program))).then(|| format!("+{line}"));
    let status = Command::new(program).args(arguments).args(place).arg(file).status();
    status.map(drop).map_err(|error| Problem::new(format!("The editor {program} could not be started: {error}"), next))
}
