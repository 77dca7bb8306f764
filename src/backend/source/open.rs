//! Deciding what a source is, and how its state is reached.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, fs};

use super::{Backend, Route, Source};
use crate::backend::complaint::excerpt;
use crate::backend::files::{self, read_state};
use crate::backend::layout::{DEFAULT_WORKSPACE, Layout, WORKSPACES_FOLDER};
use crate::backend::program::Program;
use crate::backend::{Access, Binary, platform};
use crate::problem::{Problem, Result};
use crate::state::StateHead;

impl Source {
    /// Succeeds also where the state cannot be read, so that its history can be.
    pub fn open(spec: &Path, access: &Access) -> Result<Self> {
        let stream = Self {
            label: access.label_of(spec),
            spec: spec.to_owned(),
            access: access.clone(),
            route: Route::Stream(spec.to_owned(), Arc::default()),
            directory: None,
            layout: None,
            given_access: access.clone(),
            edits: Arc::default(),
            inherited_edits: Arc::default(),
            unwritten_states: Vec::new(),
            is_one_of_workspaces: false,
            missing_variable_file: None,
            seen_lock: Default::default(),
            is_rebuilt: false,
            workspace: access.workspace.clone(),
        };
        if spec == Path::new("-") {
            return stream.with_variable_files();
        }
        let source = fs::metadata(spec).map_err(files::unreadable).and_then(|metadata| match metadata {
            _ if metadata.is_dir() => stream.into_directory(files::canonical(spec)),
            _ if metadata.is_file() && !platform::is_descriptor(spec) => stream.into_file(spec),
            _ => Ok(stream),
        });
        source.map_err(|problem| problem.about(access.label_of(spec)))?.with_variable_files()
    }

    /// Whether it is a directory from which no state can be pulled, or that has none yet.
    pub fn is_without_state(&self) -> bool {
        let Route::Backend(Backend { binary, layout, workspace, .. }) = &self.route else { return false };
        let has_no_file = layout.local_state(workspace).is_some_and(|file| !file.exists());
        !self.access.is_installed(*binary) || (*binary != Binary::Terragrunt && (layout.awaits_init() || has_no_file))
    }

    /// With the state that this plan tells of. The directory's own files may be for another stack, so they are not used.
    pub fn rebuilt_from(self, plan: &Path, state: Vec<u8>) -> Self {
        let route = Route::Stream(plan.to_owned(), Arc::new(Kept(OnceLock::from(Ok(state)))));
        Self { label: plan.display().to_string(), route, layout: None, workspace: None, is_rebuilt: true, ..self }
    }

    fn with_variable_files(mut self) -> Result<Self> {
        let workspace = self.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE);
        self.missing_variable_file = self.access.name_workspace_in_files(self.directory.as_deref(), workspace);
        self.access.locate_variable_files(self.directory.as_deref())?;
        if let Route::Backend(backend) = &mut self.route {
            backend.access = self.access.clone();
        }
        Ok(self)
    }

    fn into_file(self, spec: &Path) -> Result<Self> {
        let folder = files::canonical(files::folder_of(spec));
        let path = folder.join(spec.file_name().unwrap_or_default());
        let (directory, workspace) = match files::folder_of(&folder) {
            above if above.ends_with(WORKSPACES_FOLDER) => (files::folder_of(above), files::name_of(&folder)),
            _ => (&*folder, DEFAULT_WORKSPACE),
        };
        let owns = |layout: &Layout| {
            !layout.is_terragrunt_unit()
                && layout.local_state(workspace).is_some_and(|own| files::canonical(&own) == files::canonical(&path))
        };
        // A local backend's `path` can put the state in a folder below its directory.
        let mut above = directory.ancestors().skip(1).filter(|above| Layout::data_of(above, &self.access).is_dir());
        let owner = above.next().map(|above| Layout::read(above, &self.access)).filter(owns);
        let layout = owner.unwrap_or_else(|| Layout::read(directory, &self.access));
        let is_own = owns(&layout);
        if is_own && self.workspace().is_some_and(|asked| asked != workspace) {
            return Err(Problem::new(
                format!("it is the state of the workspace {}, not of the one asked for", excerpt(workspace)),
                "give the directory with --workspace, or the file without it",
            ));
        }
        Ok(Self {
            route: Route::File { path, is_copy: !is_own },
            workspace: if is_own { Some(workspace.to_owned()) } else { self.workspace },
            directory: Some(layout.root.clone()),
            layout: Some(Arc::new(layout)),
            ..self
        })
    }

    fn into_directory(self, directory: PathBuf) -> Result<Self> {
        let access = &self.access;
        let mut layout = Layout::read(&directory, access);
        let is_terragrunt = choose_binary(access, Some(&layout), || false) == Binary::Terragrunt;
        if is_terragrunt && let Some((working, program)) = ask_terragrunt(&directory, access) {
            layout = Layout::read(&working, access);
            layout.terragrunt_runs = program;
        }
        let asked = access.workspace.clone().or_else(|| access.variable("TF_WORKSPACE"));
        let workspace = asked.clone().unwrap_or_else(|| layout.selected_workspace());
        if matches!(&*workspace, "" | "." | "..") || workspace.contains(['/', '\\']) || excerpt(&workspace) != workspace
        {
            return Err(Problem::new("the workspace's name is not valid", "check --workspace and TF_WORKSPACE"));
        }
        let layout = Arc::new(layout);
        let local =
            layout.local_state(&workspace).filter(|path| !is_terragrunt && !layout.awaits_init() && path.is_file());
        let route = match local {
            Some(path) if !is_encrypted(&path) => Route::File { path, is_copy: false },
            encrypted => Route::Backend(Backend {
                binary: match encrypted {
                    _ if is_terragrunt => Binary::Terragrunt,
                    Some(_) => access.binary.unwrap_or(Binary::Tofu),
                    None => choose_binary(access, Some(&layout), || false),
                },
                // A Terragrunt hook or a `cloud` block may choose the workspace, and fails if it is overruled.
                names_workspace: asked.is_some() || !(is_terragrunt || layout.is_hcp()),
                workspace: workspace.clone(),
                directory: directory.clone(),
                layout: layout.clone(),
                access: access.clone(),
            }),
        };
        Ok(Self { route, directory: Some(directory), layout: Some(layout), workspace: Some(workspace), ..self })
    }
}

pub fn choose_binary(access: &Access, layout: Option<&Layout>, state_is_tofus: impl Fn() -> bool) -> Binary {
    let or_else_installed = |first, second| match access.is_installed(first) || !access.is_installed(second) {
        true => first,
        false => second,
    };
    let by_layout = |layout: &Layout| match layout.owner() {
        _ if layout.is_terragrunt_unit() => Some(Binary::Terragrunt),
        None if layout.has_tofu_pointer() => Some(or_else_installed(Binary::Tofu, Binary::Terraform)),
        owner => owner,
    };
    (access.binary.or_else(|| layout.and_then(by_layout)))
        .or_else(|| state_is_tofus().then_some(Binary::Tofu))
        // Terragrunt cannot run in a directory that is no unit.
        .or(access.default_binary.filter(|&binary| binary != Binary::Terragrunt || layout.is_none()))
        .unwrap_or_else(|| or_else_installed(Binary::Terraform, Binary::Tofu))
}

/// Its working directory, and the program that it runs there. If Terragrunt fails here, the pull fails too, and says why.
fn ask_terragrunt(unit: &Path, access: &Access) -> Option<(PathBuf, Option<String>)> {
    let output = Program::new(Binary::Terragrunt, access, unit, &["info", "print"]).output().ok()?;
    let field = |name: &str| {
        let (_, rest) = str::from_utf8(&output).ok()?.rsplit_once(&format!("\"{name}\":"))?;
        serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok()
    };
    Some((unit.join(field("working_dir")?), field("terraform_binary")))
}

pub fn is_encrypted(path: &Path) -> bool {
    StateHead::of(&files::head(path)).is_encrypted()
}

/// What a stream held, for every later read.
#[derive(Default)]
pub struct Kept(OnceLock<Result<Vec<u8>>>);

impl Kept {
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.0.get_or_init(|| read_state(path)).clone()
    }
}

impl fmt::Debug for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Kept")
    }
}
