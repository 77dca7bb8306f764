//! Which other stacks and workspaces read a configuration file.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::layout::Layout;
use super::{Source, files, repository, stacks};
use crate::config;
use crate::problem::Result;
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
        // A copy does not show which of its directory's states it is.
        directories.retain(|directory| **directory != own || (!source.is_copy() && source.directory() == Some(&own)));
        let here = files::canonical(Path::new("."));
        let states = |directory: &&PathBuf| states_in(&typed(directory, &here), source);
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

fn paths_read(layout: &Layout) -> BTreeSet<PathBuf> {
    let options = config::Options { data_dir: layout.data.clone(), tofu: true, ..config::Options::default() };
    let config = config::read(&layout.root, &options, &files::Disk).config;
    config.iter().flat_map(|config| config.paths_read()).map(|path| files::canonical(&layout.root.join(path))).collect()
}

fn typed(directory: &Path, here: &Path) -> PathBuf {
    let way = crate::render::file_diff::relative(directory, here);
    if way.components().next().is_none() { ".".into() } else { way.components().collect() }
}

/// Each workspace's state, but for that of `repaired`.
fn states_in(directory: &Path, repaired: &Source) -> Vec<OtherReader> {
    let opened = Source::open(directory, &repaired.given_access.for_other_stack());
    match opened.and_then(|source| source.in_every_workspace()) {
        Err(problem) => vec![OtherReader { name: directory.display().to_string(), source: Err(problem) }],
        Ok(sources) => {
            let others = sources.into_iter().filter(|source| !source.is_same_state(repaired));
            others.map(|source| OtherReader { name: source.name(), source: Ok(source) }).collect()
        }
    }
}
