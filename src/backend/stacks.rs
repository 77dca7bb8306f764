//! Finding the stacks in a repository.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::files::{self, Disk};
use super::layout::{Layout, STATE_FILE, WORKSPACES_FOLDER};
use super::{Access, Source};
use crate::config;
use crate::problem::{Problem, Result};

const DEPTH_LIMIT: usize = 12;
/// Where Terragrunt puts the units of a stack.
const GENERATED_UNITS: &str = ".terragrunt-stack";
const PASSED_OVER: [&str; 2] = ["node_modules", WORKSPACES_FOLDER];

/// Each source as it is, but for a directory that is no stack and has stacks below it: that gives those stacks.
pub fn find_stacks(sources: &[PathBuf], access: &Access) -> Vec<PathBuf> {
    let expand = |source: &PathBuf| {
        let layout = source.is_dir().then(|| Layout::read(source, access));
        let is_own = |it: &Layout| has_state(it) || config::declares_resources(&it.root, &Disk) || has_own_source(it);
        let below =
            layout.filter(|layout| !is_own(layout)).map(|_| below(source, access, DEPTH_LIMIT)).unwrap_or_default();
        if below.is_empty() { vec![source.clone()] } else { below }
    };
    let mut seen = std::collections::HashSet::new();
    sources.iter().flat_map(expand).filter(|source| seen.insert(files::canonical(source))).collect()
}

/// Each stack's state: at a root, or where all are asked for, that of every workspace. An error has its source's name.
pub fn open_all(sources: &[PathBuf], stacks: &[PathBuf], access: &Access) -> Vec<(String, Result<Source>)> {
    let asked = access.workspace.clone().or_else(|| access.variable("TF_WORKSPACE"));
    let open = |stack: &PathBuf| {
        let source = Source::open(stack, access)?;
        let was_found = !sources.contains(stack) && source.may_have_workspaces();
        match &asked {
            _ if access.all_workspaces => source.in_every_workspace(),
            None if was_found => source.in_every_workspace(),
            Some(name) if was_found && source.workspaces().is_ok_and(|names| !names.contains(name)) => Ok(Vec::new()),
            _ => Ok(vec![source]),
        }
    };
    let named = |stack: &PathBuf| match open(stack) {
        Ok(sources) => sources.into_iter().map(|source| (source.name(), Ok(source))).collect(),
        Err(problem) => vec![(access.label_of(stack), Err(problem))],
    };
    let opened: Vec<_> = stacks.par_iter().with_max_len(1).flat_map_iter(named).collect();
    match asked.filter(|_| opened.is_empty()) {
        Some(name) => {
            let problem = Problem::new(format!("no stack here has the workspace {name}"), "check its spelling");
            vec![(name, Err(problem))]
        }
        None => opened,
    }
}

/// By their full paths.
pub(super) fn in_and_below(folder: &Path, access: &Access) -> Vec<PathBuf> {
    let own = has_state(&Layout::read(folder, access)).then(|| folder.to_owned());
    own.into_iter().chain(below(folder, access, DEPTH_LIMIT)).collect()
}

/// Hidden folders hold caches and installed modules, and a link could lead in a circle.
fn below(directory: &Path, access: &Access, depth: usize) -> Vec<PathBuf> {
    let is_searched = |path: &PathBuf| {
        let name = files::name_of(path);
        depth > 0
            && (!name.starts_with('.') || name == GENERATED_UNITS)
            && !PASSED_OVER.contains(&name)
            && path.is_dir()
            && !path.is_symlink()
    };
    let stacks = |folder: PathBuf| {
        let (layout, deeper) = (Layout::read(&folder, access), below(&folder, access, depth - 1));
        // A `terragrunt.hcl` above other units is often only what they include.
        let is_unit = layout.is_terragrunt_unit() && (deeper.is_empty() || has_own_source(&layout));
        let own = (is_unit || has_state(&layout)).then(|| folder.strip_prefix(".").unwrap_or(&folder).to_owned());
        own.into_iter().chain(deeper)
    };
    files::list(directory).into_iter().filter(is_searched).flat_map(stacks).collect()
}

fn has_state(layout: &Layout) -> bool {
    let is_local = || [STATE_FILE, WORKSPACES_FOLDER].iter().any(|name| layout.root.join(name).exists());
    (layout.declares_backend() && layout.has_configuration()) || is_local()
}

fn has_own_source(layout: &Layout) -> bool {
    layout.is_terragrunt_unit() && (layout.has_configuration() || layout.terragrunt_source().is_some())
}
