//! A place that a state is read from: a file, standard input, or a Terraform directory.

mod advice;
mod backend;
mod open;
mod remote_state;
mod workspaces;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use backend::Backend;

use super::edited::EditedFiles;
use super::files::{self, Disk};
use super::held_lock::SeenLock;
use super::history::{StateLocation, checksum};
use super::layout::{DEFAULT_WORKSPACE, Layout};
use super::lock::read_when_free;
use super::{Access, Binary};
use crate::config;
use crate::problem::Result;
use crate::quote::{sh, with_slashes};
use crate::render::TypedVariables;
use crate::repair::FileChange;
use crate::state::{Format, State};

#[derive(Clone, Debug)]
pub struct Source {
    label: String,
    /// What it was opened by.
    spec: PathBuf,
    pub(super) access: Access,
    /// As the operator gave it, before it was fitted to this directory and workspace.
    pub(super) given_access: Access,
    pub(super) route: Route,
    /// Where Terraform's commands run.
    directory: Option<PathBuf>,
    /// Of the directory, or of the folder in which Terragrunt runs Terraform for it.
    pub(super) layout: Option<Arc<Layout>>,
    workspace: Option<String>,
    /// Changes to the configuration that are taken as made, and are not on the disk yet.
    pub(super) edits: Arc<[FileChange]>,
    /// Those of them that the repair of another stack makes.
    inherited_edits: Arc<[FileChange]>,
    /// By the name of a `terraform_remote_state`: what a rehearsal reads in place of the stored state.
    pub(super) unwritten_states: Vec<(String, Arc<State>)>,
    /// Its directory's other workspaces are read too.
    is_one_of_workspaces: bool,
    /// The file of variables that `{workspace}` names for it, if there is none.
    pub(super) missing_variable_file: Option<String>,
    pub(super) seen_lock: SeenLock,
    /// Its state was worked out from a plan's JSON.
    pub is_rebuilt: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Route {
    /// Standard input or a pipe, which can be read only once.
    Stream(PathBuf, Arc<open::Kept>),
    File {
        path: PathBuf,
        is_copy: bool,
    },
    Backend(Backend),
}

impl Source {
    /// Without a look at the lock.
    pub fn read_state(&self) -> Result<State> {
        let state = match &self.route {
            Route::Stream(path, kept) if self.is_rebuilt => kept.read(path).and_then(State::parse_or_none),
            Route::Stream(path, kept) => kept.read(path).and_then(State::parse),
            Route::File { path, .. } => read_when_free(path, self.access.lock_timeout).and_then(State::parse),
            Route::Backend(backend) => match self.file_behind_program().filter(|_| self.is_half_written()) {
                Some(file) => read_when_free(&file, self.access.lock_timeout).and_then(State::parse),
                None => backend.pull(),
            },
        };
        state.map_err(|problem| problem.about(self.subject()))
    }

    /// As the operator typed it.
    pub fn label(&self) -> String {
        self.label.clone()
    }

    /// What tells it from the other sources of a run.
    pub fn name(&self) -> String {
        match self.workspace().filter(|_| self.is_one_of_workspaces) {
            Some(workspace) => format!("{} ({workspace})", self.label),
            None => self.label(),
        }
    }

    /// The workspace that a command for this source must be given.
    pub fn asked_workspace(&self) -> Option<&str> {
        self.access.workspace.as_deref()
    }

    pub fn is_same_state(&self, other: &Self) -> bool {
        self.directory == other.directory && self.workspace == other.workspace && self.is_copy() == other.is_copy()
    }

    /// The folder that its configuration's paths count from.
    pub fn configuration_folder(&self) -> Option<&Path> {
        self.layout.as_ref().map(|layout| &*layout.root)
    }

    /// The source's name at the head of a problem.
    pub(super) fn subject(&self) -> String {
        match (&self.route, self.label.as_str()) {
            (_, "-") => "standard input".to_owned(),
            (Route::File { path, .. }, label) if self.spec.is_dir() => {
                let within = self.directory().and_then(|directory| path.strip_prefix(directory).ok());
                with_slashes(&Path::new(label).join(within.unwrap_or(path))).display().to_string()
            }
            (Route::Backend(backend), ".") => backend.directory.display().to_string(),
            _ => self.name(),
        }
    }

    /// For a title row.
    pub fn describe(&self) -> String {
        match (&self.directory, &self.layout, &self.workspace) {
            (Some(directory), Some(layout), Some(workspace)) if !self.is_copy() => {
                format!("{}/{workspace} · {} backend", files::name_of(directory), layout.backend())
            }
            _ => format!("{} · a copy", self.file().map_or_else(|| self.subject(), |file| files::name_of(file).into())),
        }
    }

    /// Where Terraform's commands for this state run.
    pub fn directory(&self) -> Option<&Path> {
        self.directory.as_deref()
    }

    /// The local file that is written in place.
    pub fn file(&self) -> Option<&Path> {
        match &self.route {
            Route::File { path, .. } => Some(path),
            _ => None,
        }
    }

    /// Whether Terraform's own state lies elsewhere.
    pub fn is_copy(&self) -> bool {
        matches!(self.route, Route::Stream(..) | Route::File { is_copy: true, .. })
    }

    pub fn binary(&self, state: &State) -> Binary {
        match &self.route {
            Route::Backend(backend) => backend.binary,
            _ => open::choose_binary(&self.access, self.layout.as_deref(), || is_tofus(state)),
        }
    }

    /// Unknown for a copy, unless the operator named it.
    pub fn workspace(&self) -> Option<&str> {
        self.workspace.as_deref()
    }

    /// Whether its program is told the workspace.
    pub(super) fn names_workspace(&self) -> bool {
        !matches!(&self.route, Route::Backend(backend) if !backend.names_workspace)
    }

    /// The configuration in `dir`, or else the state's own.
    pub fn configuration(&self, state: &State, dir: Option<&Path>) -> config::Reading {
        let given = dir.map(|dir| Layout::read(&files::canonical(dir), &self.access));
        let Some(layout) = given.as_ref().or(self.layout.as_deref()) else {
            return config::Reading { config: None, warnings: Vec::new() };
        };
        let options = config::Options {
            data_dir: layout.data.clone(),
            tofu: runs_tofu(self.binary(state), layout),
            workspace: self.workspace.clone().unwrap_or_else(|| layout.selected_workspace()),
            variables: self.access.root_variables(&layout.root),
        };
        config::read(&layout.root, &options, &EditedFiles { source: self, layout })
    }

    pub fn edits(&self) -> &[FileChange] {
        &self.edits
    }

    pub fn with_edits(&self, changes: Vec<FileChange>) -> Self {
        Self { edits: changes.into(), ..self.clone() }
    }

    /// Whether a plan must see edits or repaired states that are not written yet.
    pub fn assumes_anything(&self) -> bool {
        !self.edits.is_empty() || !self.unwritten_states.is_empty()
    }

    pub fn inherited_edits(&self) -> &[FileChange] {
        &self.inherited_edits
    }

    pub fn with_inherited_edits(&self, changes: Vec<FileChange>) -> Self {
        Self { inherited_edits: changes.clone().into(), unwritten_states: Vec::new(), ..self.with_edits(changes) }
    }

    /// Its changes with these edits too, which speak of the configuration in `dir` or else of the state's own.
    pub fn changes_after(&self, dir: Option<&Path>, groups: &[&[config::Edit]]) -> Result<Vec<FileChange>> {
        let given = dir.map(|dir| Layout::read(&files::canonical(dir), &self.access));
        let layout = given.as_ref().or(self.layout.as_deref());
        layout.map_or(Ok(Vec::new()), |layout| EditedFiles { source: self, layout }.after(groups))
    }

    /// The file that the operator opens to change the configuration at this place.
    pub fn file_to_edit(&self, dir: Option<&Path>, file: &Path) -> Option<PathBuf> {
        let given = dir.map(|dir| Layout::read(&files::canonical(dir), &self.access));
        let layout = given.as_ref().or(self.layout.as_deref())?;
        EditedFiles { source: self, layout }.original(&layout.root.join(file))
    }

    pub fn has_named_variable_file(&self) -> bool {
        !self.named_variable_files().is_empty()
    }

    /// Whether the operator named this file of variables.
    pub fn was_given(&self, file: &Path) -> bool {
        self.named_variable_files().iter().any(|named| files::canonical(named) == file)
    }

    fn named_variable_files(&self) -> Vec<PathBuf> {
        let assignments = self.access.root_variables(self.directory().unwrap_or(Path::new("."))).assignments;
        let path = |assignment| if let config::Assignment::File { path, .. } = assignment { Some(path) } else { None };
        assignments.into_iter().filter_map(path).collect()
    }

    /// The operator's variables, for the commands that tfmend suggests or exports.
    pub fn typed_variables(&self, state: &State) -> TypedVariables {
        let directory = self.directory().unwrap_or(Path::new("."));
        let assignments = self.access.typed_assignments(directory);
        let layout = self.layout.as_deref().filter(|_| !assignments.is_empty());
        let commands = layout.map(|layout| commands_with_variables(self.binary(state), layout, &self.access));
        // Terragrunt runs Terraform in another folder, and a copy's folder need not be Terraform's.
        let base = Some(directory).filter(|_| !self.is_copy() && self.binary(state) != Binary::Terragrunt);
        TypedVariables::new(&assignments, base, commands.unwrap_or_default())
    }

    /// The file that holds the state, also where it is reached through a program.
    pub(super) fn stored_file(&self) -> Option<PathBuf> {
        match &self.route {
            Route::Stream(..) => None,
            Route::File { path, .. } => Some(path.clone()),
            Route::Backend(backend) => backend.layout.local_state(&backend.workspace),
        }
    }

    /// The local file of a state that is read through its program, because of encryption or Terragrunt.
    pub(super) fn file_behind_program(&self) -> Option<PathBuf> {
        // Before `init`, nothing shows which backend a unit uses.
        let is_known =
            |backend: &Backend| backend.binary != Binary::Terragrunt || backend.layout.setting("path").is_some();
        self.stored_file().filter(|file| matches!(&self.route, Route::Backend(it) if is_known(it)) && file.is_file())
    }

    /// Whether its file has the mark of an interrupted write.
    pub fn is_half_written(&self) -> bool {
        let file = self.file().map(Path::to_owned).or_else(|| self.file_behind_program());
        file.is_some_and(|file| files::head(&file).first() == Some(&super::in_place::MARK))
    }

    /// Whether OpenTofu stores the state encrypted.
    pub fn is_encrypted(&self) -> bool {
        let Route::Backend(Backend { binary, layout, .. }) = &self.route else { return false };
        self.file_behind_program().is_some_and(|file| open::is_encrypted(&file))
            || (runs_tofu(*binary, layout) && !layout.is_hcp() && self.asks_for_encryption())
    }

    pub(super) fn asks_for_encryption(&self) -> bool {
        const VARIABLE: &str = "TF_ENCRYPTION";
        let Some(layout) = &self.layout else { return false };
        // A Terragrunt unit can set the variable itself, or in a file above it.
        let folders =
            self.directory().filter(|_| layout.terragrunt_runs.is_some()).into_iter().flat_map(Path::ancestors);
        let mut units = folders.flat_map(files::list).filter(|path| files::name_of(path).ends_with(".hcl"));
        self.access.variable(VARIABLE).is_some()
            || config::declares_encryption(&layout.root, &Disk)
            || units.any(|path| std::fs::read_to_string(path).is_ok_and(|text| text.contains(VARIABLE)))
    }

    pub(super) fn place(&self) -> Option<StateLocation> {
        match (&self.route, self.stored_file()) {
            // Terragrunt's cache comes and goes, and with it the sign of which backend it uses.
            (Route::Backend(backend), file) if file.is_none() || backend.binary == Binary::Terragrunt => {
                Some(StateLocation::Backend {
                    directory: backend.directory.clone(),
                    workspace: backend.workspace.clone(),
                    storage: backend.layout.storage().map(|text| checksum(text.as_bytes())),
                })
            }
            (_, file) => file.map(|file| StateLocation::File(files::canonical(&file))),
        }
    }

    /// Its workspace, where Terraform would take another unless told.
    pub fn unselected_workspace(&self) -> Option<&str> {
        let selected = self.layout.as_ref().filter(|_| !self.is_copy()).map(|layout| layout.selected_workspace());
        self.workspace().filter(|name| Some(*name) != selected.as_deref())
    }

    pub fn named_workspace(&self) -> Option<&str> {
        self.workspace().filter(|name| *name != DEFAULT_WORKSPACE)
    }
}

fn runs_tofu(binary: Binary, layout: &Layout) -> bool {
    match binary {
        Binary::Terragrunt => layout.owner() != Some(Binary::Terraform),
        binary => binary == Binary::Tofu,
    }
}

/// The state commands that fail here without the variables. Terraform's `workspace list` refuses them.
fn commands_with_variables(binary: Binary, layout: &Layout, access: &Access) -> &'static [&'static str] {
    let tofu = runs_tofu(binary, layout);
    let encrypts_by_variable = tofu && access.variable("TF_ENCRYPTION").is_some_and(|text| text.contains("var."));
    match encrypts_by_variable || config::needs_variables_for_state(&layout.root, tofu, &Disk) {
        false => &[],
        true if tofu => &["state pull", "state push", "state rm", "workspace list"],
        true => &["state pull", "state push", "state rm"],
    }
}

/// OpenTofu names its own registry, and stores a state as one line.
fn is_tofus(state: &State) -> bool {
    let text = state.text();
    let is_one_line = state.format == Format::Current && text.starts_with("{\"version\":4,\"terraform_");
    let first_registry = memchr::memmem::find(text.as_bytes(), br#"provider[\"registry."#);
    is_one_line || first_registry.is_some_and(|at| text[at..].starts_with(r#"provider[\"registry.opentofu.org/"#))
}

/// What goes before a command to run it in a workspace.
fn in_workspace(name: Option<&str>) -> String {
    name.map_or_else(String::new, |name| format!("TF_WORKSPACE={} ", sh(name)))
}
