//! What the operator should know about a source: cautions, why it cannot be written, and where earlier versions are.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Route, Source, in_workspace};
use crate::backend::{Binary, files, platform};
use crate::problem::{Problem, Result};
use crate::quote::sh;
use crate::state::{Format, GIVE_THE_STATE, Packaging, State};

const WRITE_ELSEWHERE: &str = "write the patched state to a new file with --out FILE, or give the Terraform directory";

impl Source {
    pub fn warnings(&self, state: &State) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.lock_warning());
        if state.packaging == Packaging::SurroundingText {
            warnings.push("Text around the state, such as a Terragrunt hook's output, was skipped.".to_owned());
        }
        match state.format {
            Format::Current => {}
            Format::Legacy(version) => warnings.push(format!(
                "The state has the old format {version}, which is only read. `terraform state pull` upgrades it."
            )),
            Format::Rendering => warnings.push(
                "This is the output of `show -json`, which is only read. To repair, use `terraform state pull`.".into(),
            ),
        }
        if let Some(first) = state.odd_lines.first() {
            let others = if state.odd_lines.len() > 1 { ", and so were later ones" } else { "" };
            warnings.push(format!("The entry at line {first} is no resource or instance, and was skipped{others}."));
        }
        if let Some(address) = state.repeated() {
            warnings.push(format!(
                "{address} is in the state twice, so Terraform cannot read it. In a copy, delete the wrong entry by hand."
            ));
        }
        if let Some(file) = &self.missing_variable_file {
            warnings.push(format!("This workspace has no {file}, so the variables' defaults were used."));
        }
        if self.is_rebuilt {
            warnings.push(
                "Only the plan's JSON was read, and not the state. The commands are for the Terraform directory."
                    .to_owned(),
            );
        }
        if let Some(errored) = self.errored_state().filter(|_| state.lineage.is_empty()) {
            warnings.push(format!(
                "errored.tfstate exists: an apply could not save its state, so this one may be behind. `tfmend guard` lists \
                 what only that file has. If nothing has written the state since, run `{}` before any other write or apply.",
                self.push_command(state, &errored)
            ));
        }
        warnings
    }

    /// What an apply leaves where it could not save its state.
    pub fn errored_state(&self) -> Option<PathBuf> {
        self.place_of_errored_state().filter(|path| path.exists() && Some(&**path) != self.file())
    }

    pub fn place_of_errored_state(&self) -> Option<PathBuf> {
        Some(self.layout.as_ref().map(|layout| &*layout.root).or(self.directory())?.join("errored.tfstate"))
    }

    /// Says why the state must not be written over.
    pub fn writable(&self, state: &State) -> Result<()> {
        let refuse = |what: &str, next: &str| Err(Problem::new(what, next).about(self.subject()));
        match (state.format, state.packaging, &self.route) {
            (Format::Legacy(version), ..) => refuse(
                &format!("it has the old state format {version}"),
                "`terraform state pull` upgrades it: give the Terraform directory, or that command's output",
            ),
            (Format::Rendering, ..) => {
                refuse("it is the output of `show -json`, with no lineage or serial", GIVE_THE_STATE)
            }
            _ if state.lineage.is_empty() => refuse("it has no lineage to guard a write", GIVE_THE_STATE),
            (_, _, Route::Stream(..)) => refuse("a stream cannot be written back", WRITE_ELSEWHERE),
            (_, Packaging::ByteOrderMark, _) => refuse("it is read-only, as it has a byte-order mark", WRITE_ELSEWHERE),
            (_, Packaging::Gzip, _) => refuse("it is read-only, as it is compressed with gzip", WRITE_ELSEWHERE),
            (_, Packaging::SurroundingText, _) => {
                refuse("it is read-only, as text surrounds the state", WRITE_ELSEWHERE)
            }
            (_, _, Route::File { path, .. }) if is_read_only(path) => refuse(
                "the file is read-only",
                "make it writable, or write the patched state to a new file with --out FILE",
            ),
            (_, _, Route::Backend(backend))
                if backend.binary == Binary::Terraform && backend.layout.owner() == Some(Binary::Tofu) =>
            {
                refuse("it is OpenTofu's, and Terraform's pull can leave resources out", "use --binary tofu")
            }
            _ => Ok(()),
        }
    }

    /// The backups that Terraform left beside a local state, newest first.
    pub fn earlier_snapshots(&self) -> Vec<PathBuf> {
        let Some(file) = self.stored_file() else { return Vec::new() };
        let prefix = format!("{}.", files::name_of(&file));
        let is_backup = |path: &PathBuf| {
            let rest = files::name_of(path).strip_prefix(&prefix).unwrap_or_default();
            matches!(rest.trim_start_matches(|c: char| c.is_ascii_digit()), "backup" | ".backup" | "bak")
                && fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
        };
        let mut snapshots: Vec<_> = files::list(files::folder_of(&file)).into_iter().filter(is_backup).collect();
        snapshots.sort_by_cached_key(|path| Reverse((files::modified(path), path.clone())));
        snapshots
    }

    /// The other states in its directory, of which one may be an earlier version that the operator saved.
    pub fn neighbouring_states(&self) -> Vec<PathBuf> {
        let is_other = |path: &PathBuf| {
            files::name_of(path).ends_with(".tfstate") && Some(&**path) != self.file() && path.is_file()
        };
        self.directory().into_iter().flat_map(files::list).filter(is_other).collect()
    }

    pub fn how_to_get_earlier_version(&self) -> String {
        match self.can_list_versions() {
            true => "To use the backend's earlier versions, add --previous backend.",
            false => "Take an earlier version from a backup or a pipeline's artefacts, and give it with --previous.",
        }
        .to_owned()
    }

    /// What is left to do after a copy was written.
    pub fn push_hint(&self, state: &State) -> Option<String> {
        let file = self.file().filter(|_| self.is_copy())?;
        Some(format!(
            "This file is a copy: the backend is unchanged. To store it, run `{}` in the Terraform directory.",
            self.push_command(state, file)
        ))
    }

    /// What stores a file as this state, when run in the Terraform directory.
    pub fn push_command(&self, state: &State, file: &Path) -> String {
        let is_here = !self.is_copy() && self.directory() == Some(&files::canonical(Path::new(".")));
        let file = if is_here { file.to_owned() } else { std::path::absolute(file).unwrap_or(file.to_owned()) };
        format!(
            "{}{} state push {}",
            in_workspace(self.unselected_workspace()),
            self.binary(state).name(),
            quoted_path(&file)
        )
    }
}

/// The mode is looked at too, since root may write anything.
fn is_read_only(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly() || !platform::may_write(path))
}

fn quoted_path(path: &Path) -> String {
    sh(&path.to_string_lossy())
}
