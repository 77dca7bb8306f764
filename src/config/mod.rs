//! What the configuration declares, ignores and hard-codes.

mod alignment;
mod as_json;
mod assignment;
mod block;
mod dependents;
mod edit;
mod evaluate;
mod feeds;
mod functions;
mod ignore;
mod installed;
mod instances;
mod json;
mod literals;
mod load;
mod lock_file;
mod lower;
mod masking;
mod module;
mod moved;
mod native;
mod provider;
mod reading;
mod reference;
mod respell;
mod salvage;
mod scope;
mod section;
mod source;
mod tokens;
mod typed;
mod types;
mod value;
mod variables;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use assignment::Assignment;
pub use block::{Block, Pin};
pub use dependents::BlockGraph;
pub use edit::{Edit, TextEdits};

pub use instances::DeclaredInstances;
pub use load::{
    ModuleRecord, declared_backend, declared_variables, declares_encryption, declares_resources,
    needs_variables_for_state, read, variables_in_file,
};
pub use lock_file::locked_releases;
pub use masking::masked;
pub use moved::{FILE_OF_MOVES, Move};
pub use provider::ProviderArgument;
pub use variables::Variables;

use crate::state::provider::ProviderAddress;
use crate::state::{Address, Key, ModuleStep};
use evaluate::{Evaluator, Memory};
use feeds::KnownExpressions;
use installed::{KnownSwitches, TrialInput};
use module::Module;
use scope::Scope;
use source::SourceFile;
use typed::FeedingSpans;
use variables::RootValues;

pub trait Files {
    /// The files and folders directly in `dir`.
    fn list(&self, dir: &Path) -> Vec<PathBuf>;
    fn read(&self, file: &Path) -> Option<Vec<u8>>;

    /// Whether a tool put this copy here, from a place that tfmend does not know.
    fn is_copy(&self, _file: &Path) -> bool {
        false
    }

    /// For a file that `init` installed: whether someone has written to it since.
    fn is_changed_since_init(&self, _file: &Path) -> bool {
        false
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// `.terraform` or `TF_DATA_DIR`: relative to the root, or already joined to it.
    pub data_dir: PathBuf,
    /// Whether `x.tofu` shadows `x.tf`. A `.tofu` file with no such twin is read either way.
    pub tofu: bool,
    pub workspace: String,
    pub variables: Variables,
}

#[derive(Debug)]
pub struct Reading {
    /// `None` where there is no configuration file, or a part of one of the root module's override files is not read.
    pub config: Option<Config>,
    pub warnings: Vec<String>,
}

/// Its `Debug` form shows no value.
#[derive(Default)]
pub struct Config {
    /// By folder, relative to the root where possible.
    modules: BTreeMap<PathBuf, Arc<Module>>,
    /// The folders of the modules that `init` downloaded or a plan saved, by the dotted names of their calls.
    installed: BTreeMap<String, PathBuf>,
    root_values: RootValues,
    sources: Vec<Arc<SourceFile>>,
    workspace: String,
    trial: Option<TrialInput>,
    memory: Mutex<Memory>,
    switches: Mutex<KnownSwitches>,
    expressions: Mutex<KnownExpressions>,
    feeding: Mutex<HashMap<BlockInstance, Arc<FeedingSpans>>>,
}

/// A module instance, a key, and the block's place in memory.
type BlockInstance = (Vec<ModuleStep>, Key, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Yes,
    No,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// Relative to the root where possible.
    pub file: PathBuf,
    /// From 1; 0 stands for a file that is yet to be made, or for what is no file, such as `TF_VAR_name`.
    pub line: usize,
    /// How many bytes of that line come before it.
    pub column: usize,
    /// Other literals have the same text, and tfmend cannot tell which of them is used.
    pub is_one_of_several: bool,
    /// Inside a module that `init` downloaded, or in Terragrunt's cache. An edit there does not last.
    pub installed: bool,
}

impl Config {
    /// Whether this very instance is declared, with the keys of its modules and its own.
    pub fn declares(&self, address: &Address) -> Declared {
        let address = &self.after_moves(address);
        let mut evaluator = Evaluator::new(self);
        let mut answer = Declared::Yes;
        // Text that was not read may declare it, or move it.
        let mut is_partial = false;
        for depth in 0..=address.module.len() {
            let Some(scope) = Scope::of(self, &address.module[..depth]) else { return Declared::Unknown };
            is_partial |= scope.module.is_partial;
            let (section, key) = match address.module.get(depth) {
                Some(step) => (scope.module.calls.get(&*step.name), &step.key),
                None => (scope.module.resource(address.mode, &address.type_name, &address.name), &address.key),
            };
            match section.map(|section| evaluator.declares(&scope, section, key)) {
                None | Some(Declared::No) if is_partial => return Declared::Unknown,
                None | Some(Declared::No) => return Declared::No,
                Some(Declared::Unknown) => answer = Declared::Unknown,
                Some(Declared::Yes) => {}
            }
        }
        answer
    }

    /// Whether there is a block for this resource, whatever its keys. It tells why `block` gives `None`.
    pub fn has_block(&self, address: &Address) -> Declared {
        if self.block(address).is_some() {
            return Declared::Yes;
        }
        let path = self.after_moves(address).module;
        for depth in 0..=path.len() {
            match Scope::of(self, &path[..depth]).filter(|scope| !scope.module.is_partial) {
                None => return Declared::Unknown,
                Some(scope) if path.get(depth).is_some_and(|step| scope.module.calls.contains_key(&*step.name)) => {}
                Some(_) => break,
            }
        }
        Declared::No
    }

    /// Whether a provider configuration that a state names is surely not there.
    pub fn lacks_provider(&self, provider: &ProviderAddress) -> bool {
        let calls = Vec::from_iter(provider.module.iter().map(|step| &*step.name));
        if !self.is_complete() {
            return false;
        }
        let Some(module) = self.module(&calls) else { return true };
        let has = |alias| module.providers.keys().any(|name| name.split_once('.').is_some_and(|(_, own)| own == alias));
        provider.alias().is_some_and(|alias| !has(alias))
    }

    /// The installed files that someone has changed since `init`.
    pub fn passing_edits(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().filter(|source| source.is_changed_since_init).map(|source| &*source.path)
    }

    /// The files that any apply here reads, and the folders of its modules. Relative to the root where possible.
    pub fn paths_read(&self) -> Vec<&Path> {
        let is_configuration = |path: &&Path| path.file_name().and_then(|name| load::stem(name.to_str()?)).is_some();
        let sources = self.sources.iter().map(|source| &*source.path).filter(is_configuration);
        let files = sources.chain(self.root_values.files.iter().map(PathBuf::as_path));
        files.chain(self.modules.keys().map(PathBuf::as_path)).collect()
    }

    pub fn has_same_files(&self, other: &Self) -> bool {
        let [own, other] =
            [self, other].map(|config| BTreeMap::from_iter(config.sources.iter().map(|it| (&it.path, &it.text))));
        own == other
    }

    /// The same files and variables, with no value worked out yet.
    fn unevaluated(&self) -> Self {
        Self {
            modules: self.modules.clone(),
            installed: self.installed.clone(),
            root_values: self.root_values.clone(),
            sources: self.sources.clone(),
            workspace: self.workspace.clone(),
            ..Self::default()
        }
    }

    /// Whether every module is installed, and every block of it was read.
    pub fn is_complete(&self) -> bool {
        self.missing_modules().is_empty() && !self.modules.values().any(|module| module.is_partial)
    }

    /// The resource or data block with its overrides, whether or not it declares the address's key.
    pub fn block(&self, address: &Address) -> Option<Block<'_>> {
        let address = &self.after_moves(address);
        let scope = Scope::of(self, &address.module)?;
        let section = scope.module.resource(address.mode, &address.type_name, &address.name)?;
        Some(Block { scope: scope.inside(section, address.key.clone()), section })
    }

    /// One of the root module's, which are all that a state records.
    pub fn output(&self, name: &str) -> Option<Block<'_>> {
        let scope = Scope::of(self, &[])?;
        Some(Block { section: scope.module.outputs.get(name)?, scope })
    }

    /// The lines whose string literals hold `needle`, in any ASCII case.
    pub fn typed_in(&self, needle: &str) -> impl Iterator<Item = Location> {
        self.sources.iter().flat_map(move |source| source.find(needle, 0..usize::MAX).map(|at| source.location(at)))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            data_dir: ".terraform".into(),
            tofu: false,
            workspace: "default".into(),
            variables: Variables::default(),
        }
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config").field("files", &self.sources.len()).finish_non_exhaustive()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.file.display()),
            line => write!(f, "{}:{line}", self.file.display()),
        }
    }
}
