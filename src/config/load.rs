//! Finds the files that Terraform would read, from the root module down.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::module::{Module, normalized};
use super::section::{Argument, Arguments, Parsed, Section};
use super::source::SourceFile;
use super::variables::RootValues;
use super::{Assignment, Config, Files, Options, Reading, Variables, json, native, variables};
use crate::quote::with_slashes;

/// Symbolic links can give a cycle of calls ever new names.
const MODULE_LIMIT: usize = 5000;

/// How far below the root a `-var-file` is looked for: `envs/prod/main.tfvars`.
const VARIABLES_DEPTH: usize = 2;

/// Its variable files serve only `terraform test`.
const TESTS_FOLDER: &str = "tests";

/// Terraform's extensions, each with OpenTofu's twin.
const EXTENSIONS: [(&str, &str); 2] = [(".tf", ".tofu"), (".tf.json", ".tofu.json")];

pub fn read(root: &Path, options: &Options, files: &dyn Files) -> Reading {
    let mut loader = Loader::new(root, files, options.tofu);
    loader.tree(PathBuf::new(), false);
    let found = loader.config.modules.contains_key(Path::new(""));
    if found {
        loader.root_values(&options.variables);
        loader.downloads(&options.data_dir);
        loader.warn_of_missing_modules();
        loader.warn_of_passing_edits();
        loader.config.workspace.clone_from(&options.workspace);
    }
    Reading { config: found.then_some(loader.config), warnings: loader.warnings }
}

/// The type of the root module's backend, or `cloud`. What does not parse is passed over.
pub fn declared_backend(root: &Path, files: &dyn Files) -> Option<String> {
    files_mentioning(&["backend", "cloud"], root, files, false).backend
}

/// Whether the root module has OpenTofu's `encryption` block.
pub fn declares_encryption(root: &Path, files: &dyn Files) -> bool {
    files_mentioning(&["encryption"], root, files, true).has_encryption
}

/// The root module, made only of the files that can matter.
fn files_mentioning(words: &[&str], root: &Path, files: &dyn Files, tofu: bool) -> Module {
    let mut loader = Loader::new(root, files, tofu);
    let mut module = Module::default();
    for name in in_reading_order(&loader.names(Path::new("")), tofu) {
        let source = loader.source(name.into(), false);
        if let Some(source) = source.filter(|source| words.iter().any(|word| source.text.contains(word))) {
            module.add(loader.parse(source, false).file, is_override(name));
        }
    }
    module
}

/// Whether the folder's own files have anything to apply.
pub fn declares_resources(root: &Path, files: &dyn Files) -> bool {
    let module = Loader::new(root, files, false).module(Path::new(""), false);
    module.is_some_and(|it| {
        it.is_partial || !it.calls.is_empty() || !it.outputs.is_empty() || it.managed().next().is_some()
    })
}

/// The root module's variables. `None` where some of its text cannot be read.
pub fn declared_variables(root: &Path, files: &dyn Files) -> Option<BTreeSet<String>> {
    let module = Loader::new(root, files, false).module(Path::new(""), false);
    Some(module.filter(|module| !module.is_partial)?.variables.into_keys().collect())
}

/// The variables that a `.tfvars` file sets.
pub fn variables_in_file(path: &Path, files: &dyn Files) -> Vec<String> {
    let mut loader = Loader::new(Path::new(""), files, false);
    loader
        .source(path.to_owned(), false)
        .map(|source| loader.parse(source, true).file.arguments.into_keys().collect())
        .unwrap_or_default()
}

/// Whether even `state pull` needs the variables: for the backend, the encryption or a module's source.
///
/// Only then are they passed, as older programs, which allow no variables there, refuse the options too.
pub fn needs_variables_for_state(root: &Path, tofu: bool, files: &dyn Files) -> bool {
    let mut loader = Loader::new(root, files, tofu);
    loader.tree(PathBuf::new(), false);
    let is_computed = |module: &Module| {
        let origins = module.calls.values().flat_map(|call| ["source", "version"].map(|name| call.arguments.get(name)));
        let is_constant = |variable: &Section| variable.arguments.contains_key("const");
        module.has_computed_settings
            || origins.flatten().any(Argument::uses_variables)
            || module.variables.values().any(is_constant)
    };
    loader.config.modules.values().any(|module| is_computed(module))
}

/// A configuration file's name without its extension.
pub fn stem(name: &str) -> Option<&str> {
    EXTENSIONS.iter().find_map(|(tf, tofu)| name.strip_suffix(tf).or(name.strip_suffix(tofu)))
}

fn is_override(name: &str) -> bool {
    stem(name).is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
}

fn in_reading_order(names: &BTreeSet<String>, tofu: bool) -> Vec<&str> {
    let shadowed = |name: &str| {
        let mut twins = EXTENSIONS.iter().map(|&(tf, twin)| if tofu { (tf, twin) } else { (twin, tf) });
        twins.any(|(loser, winner)| {
            name.strip_suffix(loser).is_some_and(|stem| names.contains(&[stem, winner].concat()))
        })
    };
    let mut read: Vec<_> = names.iter().map(String::as_str).filter(|n| stem(n).is_some() && !shadowed(n)).collect();
    read.sort_by_key(|name| is_override(name));
    read
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<ModuleRecord>,
}

/// One module in a `modules.json`, as `init` and a saved plan write it.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ModuleRecord {
    pub key: String,
    pub dir: String,
}

struct Loader<'a> {
    root: &'a Path,
    files: &'a dyn Files,
    tofu: bool,
    config: Config,
    visited: BTreeSet<PathBuf>,
    warnings: Vec<String>,
}

impl<'a> Loader<'a> {
    fn new(root: &'a Path, files: &'a dyn Files, tofu: bool) -> Self {
        Self { root, files, tofu, config: Config::default(), visited: BTreeSet::new(), warnings: Vec::new() }
    }

    /// Editors' backups need no rule: their names end in no extension that is read.
    fn names(&self, dir: &Path) -> BTreeSet<String> {
        let paths = self.files.list(&if dir == Path::new("") { self.root.into() } else { self.root.join(dir) });
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
        names.filter(|name| !name.starts_with('.') || name.contains(".auto.tfvars")).map(Into::into).collect()
    }

    fn source(&mut self, path: PathBuf, installed: bool) -> Option<SourceFile> {
        let path = with_slashes(&path);
        let Some(bytes) = self.files.read(&self.root.join(&path)) else {
            self.warnings.push(format!("{} cannot be read", path.display()));
            return None;
        };
        let full = self.root.join(&path);
        let mut source = SourceFile::new(path, installed || self.files.is_copy(&full), &bytes);
        source.is_changed_since_init = installed && self.files.is_changed_since_init(&full);
        Some(source)
    }

    fn parse(&mut self, source: SourceFile, holds_variables: bool) -> Parsed {
        let source = Arc::new(source);
        let parsed = if source.is_json() { json::parse(&source, holds_variables) } else { native::parse(&source) };
        self.warnings.extend(parsed.faulty_line.map(|line| format!("{}:{line} does not parse", source.path.display())));
        self.config.sources.push(source);
        parsed
    }

    fn module(&mut self, dir: &Path, installed: bool) -> Option<Module> {
        let names = self.names(dir);
        let mut module = Module::new(dir, names.iter().rfind(|name| is_override(name)).cloned());
        let names = in_reading_order(&names, self.tofu);
        let mut is_usable = !names.is_empty();
        for name in names {
            let parsed = self.source(dir.join(name), installed).map(|source| self.parse(source, false));
            if parsed.as_ref().is_none_or(|parsed| parsed.is_partial) {
                module.is_partial = true;
                // What is lost of an override could change any block.
                is_usable &= !is_override(name);
            }
            let repeated = parsed.map(|parsed| module.add(parsed.file, is_override(name))).unwrap_or_default();
            self.warnings.extend(repeated.iter().map(|at| format!("{at} repeats a block; tfmend uses the first")));
        }
        is_usable.then_some(module)
    }

    fn warn_of_missing_modules(&mut self) {
        let (local, remote): (Vec<_>, Vec<_>) =
            self.config.missing_modules().into_iter().partition(|(_, local)| *local);
        let init = format!("Run `{} init`.", if self.tofu { "tofu" } else { "terraform" });
        for (missing, why, next) in [(remote, "not installed", &*init), (local, "not readable", "Check `source`.")] {
            let Some((first, _)) = missing.first() else { continue };
            let subject = match missing.len() - 1 {
                0 => format!("module.{} is", first.join(".module.")),
                more => format!("module.{} and {more} more are", first.join(".module.")),
            };
            self.warnings.push(format!("{subject} {why}, so tfmend cannot see all of the configuration. {next}"));
        }
    }

    fn warn_of_passing_edits(&mut self) {
        let warning = |path: &Path| {
            format!(
                "{} was changed after `init` installed it. A fresh checkout loses that change, so tfmend does not rely on it.",
                path.display()
            )
        };
        self.warnings.extend(self.config.passing_edits().map(warning));
    }

    /// A module, and those that it reaches by relative paths.
    fn tree(&mut self, dir: PathBuf, installed: bool) {
        let mut waiting = vec![dir];
        while let Some(dir) = waiting.pop() {
            if self.visited.len() < MODULE_LIMIT
                && self.visited.insert(dir.clone())
                && let Some(module) = self.module(&dir, installed)
            {
                waiting.extend(module.calls.values().rev().filter_map(|call| module.local_source(call)));
                self.config.modules.insert(dir, Arc::new(module));
            }
        }
    }

    fn downloads(&mut self, data_dir: &Path) {
        let path = data_dir.strip_prefix(self.root).unwrap_or(data_dir).join("modules").join("modules.json");
        let Some(bytes) = self.files.read(&self.root.join(&path)) else { return };
        let records = match serde_json::from_str::<Manifest>(&SourceFile::new(path.clone(), true, &bytes).text) {
            Ok(manifest) => manifest.modules,
            Err(error) => return self.warnings.push(format!("{}:{} does not parse", path.display(), error.line())),
        };
        // Sorted, so that a caller is read before what it calls.
        for (key, dir) in records.into_iter().map(|record| (record.key, record.dir)).collect::<BTreeMap<_, _>>() {
            let names: Vec<_> = key.split('.').collect();
            let Some((name, callers)) = names.split_last() else { continue };
            // The manifest keeps modules that nothing calls any longer.
            if let Some(caller) = self.config.module(callers)
                && caller.calls.get(*name).is_some_and(|call| caller.local_source(call).is_none())
            {
                let dir = PathBuf::from(dir.replace('\\', "/"));
                let dir =
                    normalized(if dir.is_absolute() { dir.strip_prefix(self.root).unwrap_or(&dir) } else { &dir });
                self.tree(dir.clone(), true);
                self.config.installed.insert(key, dir);
            }
        }
    }

    /// From the weakest to the strongest: the environment, the automatic files, and the command line in its order.
    fn root_values(&mut self, outside: &Variables) {
        let Some(root) = self.config.modules.get(Path::new("")).cloned() else { return };
        let mut values = RootValues::default();
        for (name, text) in &outside.environment {
            let Some(declaration) = root.variables.get(name) else { continue };
            values.given.insert(name.clone(), variables::from_text(format!("TF_VAR_{name}"), text, declaration));
        }
        let names_files = outside.assignments.iter().any(|assignment| matches!(assignment, Assignment::File { .. }));
        for path in self.variable_files(Path::new(""), if names_files { 0 } else { VARIABLES_DEPTH }) {
            let name = without_json(&path);
            if path.parent() == Some(Path::new("")) && (name == "terraform.tfvars" || name.ends_with(".auto.tfvars")) {
                self.take_variable_file(path, &root, &mut values);
            } else if !names_files {
                // Terraform could not be using an optional one that does not parse.
                values.optional.extend(self.variable_file(path));
            }
        }
        for assignment in &outside.assignments {
            match assignment {
                Assignment::File { path, .. } => {
                    self.take_variable_file(path.strip_prefix(self.root).unwrap_or(path).into(), &root, &mut values);
                }
                Assignment::Value { name, text } => match root.variables.get(name) {
                    Some(declared) => {
                        values.decide(name, variables::from_text(format!("--var {name}"), text, declared))
                    }
                    None if !root.is_partial => {
                        self.warnings.push(format!("--var {name}: the configuration declares no such variable."));
                    }
                    None => {}
                },
            }
        }
        let outside_files = values.given.values().filter(|value| value.location().line == 0);
        self.config.sources.extend(outside_files.map(|value| value.source.clone()));
        self.config.root_values = values;
    }

    fn take_variable_file(&mut self, path: PathBuf, root: &Module, values: &mut RootValues) {
        values.files.push(self.root.join(&path));
        // One that is not read may set any variable.
        let unknown = variables::unknown(path.display().to_string());
        let all_unknown = || root.variables.keys().map(|name| (name.clone(), unknown.clone())).collect();
        values.given.extend(self.variable_file(path).unwrap_or_else(all_unknown));
    }

    fn variable_file(&mut self, path: PathBuf) -> Option<Arguments> {
        let parsed = self.source(path, false).map(|source| self.parse(source, true))?;
        (!parsed.is_partial).then_some(parsed.file.arguments)
    }

    /// In Terraform's order, and then those in folders such as `envs/` that are no module of their own.
    fn variable_files(&self, dir: &Path, depth: usize) -> Vec<PathBuf> {
        let names = self.names(dir);
        if dir == Path::new(TESTS_FOLDER) || (dir != Path::new("") && names.iter().any(|name| stem(name).is_some())) {
            return Vec::new();
        }
        let (mut files, others): (Vec<_>, Vec<_>) =
            names.iter().map(|name| dir.join(name)).partition(|path| without_json(path).ends_with(".tfvars"));
        files.sort_by_key(|path| without_json(path) != "terraform.tfvars");
        files.extend(others.iter().filter(|_| depth > 0).flat_map(|inner| self.variable_files(inner, depth - 1)));
        files
    }
}

fn without_json(path: &Path) -> String {
    let path = path.to_string_lossy();
    path.strip_suffix(".json").unwrap_or(&path).to_owned()
}
