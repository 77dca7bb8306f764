//! Which other stacks and workspaces read a configuration file.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::layout::Layout;
use super::{Access, Source, files, repository, stacks};
use crate::config::{self, Assignment};
use crate::problem::{Problem, Result};
use crate::quote::with_slashes;
use crate::render::file_diff::relative;
use crate::repair::FileChange;

/// A state, other than the repaired one, whose configuration has an edited file.
#[derive(Clone, Debug)]
pub struct OtherReader {
    /// Its directory as the operator would type it, with its workspace where it has several.
    pub name: String,
    pub source: Result<Source>,
}

/// The stacks below each folder that was searched, by the files and module folders that they read. Clones share it.
#[derive(Clone, Default)]
pub struct KnownReaders(Arc<Mutex<HashMap<PathBuf, Arc<StacksByPath>>>>);

type StacksByPath = HashMap<PathBuf, Vec<PathBuf>>;

impl KnownReaders {
    /// `own` is the folder of the source's configuration, where that is not its directory.
    pub fn of(&self, changes: &[FileChange], source: &Source, own: Option<&Path>) -> Vec<OtherReader> {
        let own = own.map(files::canonical).or(source.directory().map(Path::to_owned));
        let Some(own) = own.filter(|_| !changes.is_empty()) else { return Vec::new() };
        let by_path = self.below(&searched_folder(&own, changes), source);
        let mut directories = BTreeSet::new();
        for change in changes {
            directories.extend(by_path.get(change.read_by_way_of()).into_iter().flatten());
        }
        let shared_files =
            changes.iter().map(|it| &it.path).filter(|it| source.was_given(it) && !is_named_for(it, source));
        let mut given: HashMap<&PathBuf, Vec<Assignment>> = HashMap::new();
        for path in shared_files {
            let file = Assignment::File { typed: path.display().to_string(), path: path.clone() };
            for stack in may_be_given(path, &own, &by_path) {
                given.entry(stack).or_default().push(file.clone());
            }
        }
        directories.extend(given.keys());
        // A copy does not show which of its directory's states it is.
        directories.retain(|directory| **directory != own || (!source.is_copy() && source.directory() == Some(&own)));
        let (here, other_stack) = (files::canonical(Path::new(".")), source.given_access.for_other_stack());
        let states = |directory: &&PathBuf| {
            let name = typed(directory, &here);
            if **directory != own && Layout::read(directory, &other_stack).is_terragrunt_unit() {
                let what = "Terragrunt plans its own copy of a module, which would lack the edit";
                let problem = Problem::new(what, "make the edit by hand, and run `tfmend guard`");
                return vec![OtherReader { name: name.display().to_string(), source: Err(problem) }];
            }
            let variables = match given.get(*directory) {
                Some(_) if **directory == own => source.given_access.variables.clone(),
                files => [files.cloned().unwrap_or_default(), other_stack.variables.clone()].concat(),
            };
            states_in(&name, &Access { variables, ..other_stack.clone() }, source)
        };
        Vec::from_iter(directories).par_iter().flat_map_iter(states).collect()
    }

    fn below(&self, folder: &Path, source: &Source) -> Arc<StacksByPath> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(folder) {
            return found.clone();
        }
        let read = |stack: PathBuf| (paths_read(&Layout::read(&stack, &source.access)), stack);
        let mut by_path = StacksByPath::new();
        for (paths, stack) in stacks::in_and_below(folder, &source.access).into_par_iter().map(read).collect::<Vec<_>>()
        {
            paths.into_iter().for_each(|path| by_path.entry(path).or_default().push(stack.clone()));
        }
        known().entry(folder.to_owned()).or_insert(Arc::new(by_path)).clone()
    }
}

/// The repository. Without one, the folder that holds the stack, the edited files and, if it is above, the current one.
fn searched_folder(own: &Path, changes: &[FileChange]) -> PathBuf {
    let here = files::canonical(Path::new("."));
    let start = repository::root_above(own).unwrap_or(if own.starts_with(&here) { &here } else { own });
    let holds_all = |folder: &&Path| changes.iter().all(|change| change.path.starts_with(folder));
    start.ancestors().find(holds_all).filter(|folder| folder.parent().is_some()).unwrap_or(own).to_owned()
}

/// As `prod.tfvars` or `envs/prod/main.tfvars` is for the workspace `prod`, or from outside for the stack `prod`.
fn is_named_for(file: &Path, source: &Source) -> bool {
    let Some(directory) = source.directory() else { return false };
    let path = relative(file, directory).to_string_lossy().into_owned();
    let has_word = |name: &str| {
        let is_word = |(at, _): (usize, &str)| {
            !path[..at].ends_with(char::is_alphanumeric) && !path[at + name.len()..].starts_with(char::is_alphanumeric)
        };
        path.match_indices(name).any(is_word)
    };
    source.workspace().is_some_and(has_word) || (!file.starts_with(directory) && has_word(files::name_of(directory)))
}

/// No file shows which stacks get a `--var-file`. One that lies outside its stack may be for any that has its variables.
fn may_be_given<'a>(file: &Path, own: &'a PathBuf, by_path: &'a StacksByPath) -> BTreeSet<&'a PathBuf> {
    let names = config::variables_in_file(file, &files::Disk);
    let takes_it = |stack: &&PathBuf| {
        config::declared_variables(stack, &files::Disk)
            .is_none_or(|declared| names.iter().any(|it| declared.contains(it)))
    };
    let all: BTreeSet<_> = by_path.values().flatten().filter(|_| !file.starts_with(own)).collect();
    all.into_iter().filter(takes_it).chain([own]).collect()
}

fn paths_read(layout: &Layout) -> BTreeSet<PathBuf> {
    let options = config::Options { data_dir: layout.data.clone(), tofu: true, ..config::Options::default() };
    let mut paths = BTreeSet::new();
    for root in [layout.root.clone()].into_iter().chain(layout.terragrunt_module()) {
        let config = config::read(&root, &options, &files::Disk).config;
        paths.extend(config.iter().flat_map(|it| it.paths_read()).map(|path| files::canonical(&root.join(path))));
    }
    paths
}

fn typed(directory: &Path, here: &Path) -> PathBuf {
    let way = relative(directory, here);
    if way.components().next().is_none() { ".".into() } else { with_slashes(way.components().as_path()) }
}

/// Each workspace's state, but for that of `repaired`.
fn states_in(directory: &Path, access: &Access, repaired: &Source) -> Vec<OtherReader> {
    match Source::open(directory, access).and_then(|source| source.in_every_workspace()) {
        Err(problem) => vec![OtherReader { name: directory.display().to_string(), source: Err(problem) }],
        Ok(sources) => {
            let others = sources.into_iter().filter(|source| !source.is_same_state(repaired));
            others.map(|source| OtherReader { name: source.name(), source: Ok(source) }).collect()
        }
    }
}
