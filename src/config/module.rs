//! The declarations of one folder.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Component, Path, PathBuf};

use super::Location;
use super::moved::Move;
use super::section::{Argument, Arguments, Section};
use crate::state::address::is_identifier;
use crate::state::{Mode, Selector};

#[derive(Default)]
pub struct Module {
    pub dir: PathBuf,
    pub calls: BTreeMap<String, Section>,
    pub variables: BTreeMap<String, Section>,
    pub outputs: BTreeMap<String, Section>,
    /// By name, or by name and alias as in `vault.second`.
    pub providers: BTreeMap<String, Section>,
    pub locals: Arguments,
    /// The `to` of each `import` block, as it is typed.
    pub import_targets: Vec<String>,
    /// Some of its text was not read, so what it seems to lack is unknown.
    pub is_partial: bool,
    pub moves: Vec<Move>,
    /// The `from` of each `removed` block.
    pub removals: Vec<Selector>,
    pub backend: Option<String>,
    pub has_encryption: bool,
    /// Whether a `terraform` block, which has the backend and the encryption, refers to a variable or a local.
    pub has_computed_settings: bool,
    /// The greatest name of an override file, read or shadowed. A new one must sort after it.
    pub last_override: Option<String>,
    resources: BTreeMap<String, Section>,
    data: BTreeMap<String, Section>,
    ephemeral: BTreeMap<String, Section>,
}

impl Module {
    pub fn new(dir: &Path, last_override: Option<String>) -> Self {
        Self { dir: dir.into(), last_override, ..Self::default() }
    }

    pub fn resource(&self, mode: Mode, type_name: &str, name: &str) -> Option<&Section> {
        self.table(mode).get(&format!("{type_name}.{name}"))
    }

    fn table(&self, mode: Mode) -> &BTreeMap<String, Section> {
        match mode {
            Mode::Managed => &self.resources,
            Mode::Data => &self.data,
            Mode::Ephemeral => &self.ephemeral,
        }
    }

    /// Each `resource` block with its type and name.
    pub fn managed(&self) -> impl Iterator<Item = (&str, &str, &Section)> {
        self.blocks(Mode::Managed)
    }

    pub fn blocks(&self, mode: Mode) -> impl Iterator<Item = (&str, &str, &Section)> {
        self.table(mode).iter().filter_map(|(both, section)| both.split_once('.').map(|it| (it.0, it.1, section)))
    }

    /// The folder that a call names by a relative path.
    pub fn local_source(&self, call: &Section) -> Option<PathBuf> {
        let source = call.arguments.get("source")?.expression.as_str()?.replace('\\', "/");
        (source.starts_with("./") || source.starts_with("../")).then(|| normalized(&self.dir.join(source)))
    }

    /// Takes a file in, and returns where it repeats a declaration.
    pub fn add(&mut self, file: Section, overrides: bool) -> Vec<Location> {
        let mut repeated = Vec::new();
        for block in file.blocks.into_iter().filter(|block| block.labels.iter().all(|label| is_identifier(label))) {
            let table = match (&*block.kind, block.labels.len()) {
                ("resource", 2) => &mut self.resources,
                ("data", 2) => &mut self.data,
                ("ephemeral", 2) => &mut self.ephemeral,
                ("module", 1) => &mut self.calls,
                ("variable", 1) => &mut self.variables,
                ("output", 1) => &mut self.outputs,
                ("provider", 1) => &mut self.providers,
                (kind, _) => {
                    match kind {
                        "locals" => self.locals.extend(block.arguments),
                        "moved" => self.moves.extend(Move::of(&block)),
                        "removed" => self.removals.extend(
                            block.arguments.get("from").and_then(|from| from.expression.to_string().parse().ok()),
                        ),
                        "import" => self
                            .import_targets
                            .extend(block.arguments.get("to").map(|to| to.expression.to_string().trim().to_owned())),
                        "check" => repeated.extend(self.add(block, overrides)),
                        "terraform" => {
                            self.backend = backend(&block).or(self.backend.take());
                            self.has_encryption |=
                                block.nested("encryption").is_some() || block.arguments.contains_key("encryption");
                            self.has_computed_settings |=
                                block.all_arguments().into_iter().any(Argument::uses_variables);
                        }
                        _ => {}
                    }
                    continue;
                }
            };
            let is_provider = block.kind == "provider";
            let alias = block.arguments.get("alias").filter(|_| is_provider).and_then(|it| it.expression.as_str());
            let name = block.labels.iter().map(String::as_str).chain(alias).collect::<Vec<_>>().join(".");
            match (table.entry(name), overrides) {
                // A default provider exists without a block, so an override needs none.
                (Entry::Vacant(entry), _) if !overrides || is_provider => drop(entry.insert(block)),
                (Entry::Occupied(mut entry), true) => entry.get_mut().override_with(block),
                (Entry::Occupied(_), false) => repeated.push(block.location()),
                (Entry::Vacant(_), _) => {}
            }
        }
        repeated
    }
}

fn backend(settings: &Section) -> Option<String> {
    let cloud = settings.nested("cloud").map(|cloud| &cloud.kind);
    cloud.or_else(|| settings.nested("backend")?.labels.first()).cloned()
}

/// One spelling for each folder, so that a cycle of calls comes back to it.
pub fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
