//! Which blocks may be computed from which.
//!
//! A missed reference would keep a block out of a narrowed plan. So this reads words, and not expressions: an argument
//! that has both words of a name refers to it, whether or not the parser understood the rest.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::Config;
use super::module::Module;
use super::section::{Argument, Section};
use crate::state::{Address, Key, Mode, ModuleStep, Selector};

/// Modules that call each other have no end.
const DEPTH_LIMIT: usize = 32;
const PART_LIMIT: usize = 500_000;

/// Its addresses have no keys.
#[derive(Default)]
pub struct BlockGraph {
    parts: Vec<GraphPart>,
    /// For each part, those that are computed from it.
    users: Vec<Vec<usize>>,
    sources: Vec<Vec<usize>>,
    /// What the `import` blocks fill. Their ids are not read, so each may be computed from anything.
    imported: Vec<String>,
}

enum GraphPart {
    Resource(Address),
    Provider,
    RootOutput,
    /// A variable, a local, an ephemeral resource, a module's output, or the start or the end of a module.
    Value,
}

/// The parts of one module, while they are entered.
struct ModuleParts<'a> {
    /// Each part depends on the start, as on the call's `for_each`. The end stands for the whole module, and depends on each.
    start: usize,
    end: usize,
    /// By the last word of a reference: its first word, and the part.
    names: HashMap<&'a str, Vec<(&'a str, usize)>>,
    arguments: Vec<(usize, &'a Argument)>,
}

impl Config {
    /// `None` unless all of the configuration was read.
    pub fn block_graph(&self) -> Option<BlockGraph> {
        if !self.is_complete() {
            return None;
        }
        let mut graph = BlockGraph::default();
        let (start, end) = (graph.add(GraphPart::Value), graph.add(GraphPart::Value));
        graph.add_module(self, &[], start, end)?;
        Some(graph)
    }

    /// Whether the last of these calls has a `count` or a `for_each`.
    pub fn repeats_module(&self, calls: &[&str]) -> bool {
        let Some((name, callers)) = calls.split_last() else { return false };
        let call = self.module(callers).and_then(|caller| caller.calls.get(*name));
        call.is_some_and(|call| call.arguments.contains_key("count") || call.arguments.contains_key("for_each"))
    }
}

impl BlockGraph {
    /// The resources and the data sources.
    pub fn blocks(&self) -> impl Iterator<Item = &Address> {
        self.parts.iter().filter_map(GraphPart::address)
    }

    /// The blocks that a plan needs in order to show all that follows from a change of these, which are spelled as a
    /// state's `dependencies` are. `None` if a provider's settings are among what follows, as any block may then change.
    pub fn affected_by(&self, changed: &BTreeSet<String>) -> Option<Vec<&Address>> {
        let is_changed = |&part: &usize| {
            let name = self.parts[part].address().map(Address::to_string);
            name.is_some_and(|name| changed.contains(&name) || self.imported.contains(&name))
        };
        let mut affected = reached((0..self.parts.len()).filter(is_changed).collect(), &self.users);
        if affected.iter().any(|&part| matches!(self.parts[part], GraphPart::Provider)) {
            return None;
        }
        // Terraform works an output out only if all of its sources are planned.
        let outputs = affected.iter().copied().filter(|&part| matches!(self.parts[part], GraphPart::RootOutput));
        affected.extend(reached(outputs.collect(), &self.sources));
        Some(affected.into_iter().filter_map(|part| self.parts[part].address()).collect())
    }

    fn add(&mut self, part: GraphPart) -> usize {
        self.parts.push(part);
        self.users.push(Vec::new());
        self.sources.push(Vec::new());
        self.parts.len() - 1
    }

    fn link(&mut self, source: usize, user: usize) {
        self.users[source].push(user);
        self.sources[user].push(source);
    }

    fn add_within<'a>(&mut self, own: &mut ModuleParts<'a>, part: GraphPart, arguments: Vec<&'a Argument>) -> usize {
        let part = self.add(part);
        self.link(own.start, part);
        self.link(part, own.end);
        own.arguments.extend(arguments.into_iter().map(|argument| (part, argument)));
        part
    }

    /// Returns the module's variables.
    fn add_module<'a>(
        &mut self,
        config: &'a Config,
        calls: &[&str],
        start: usize,
        end: usize,
    ) -> Option<HashMap<&'a str, usize>> {
        if calls.len() > DEPTH_LIMIT || self.parts.len() > PART_LIMIT {
            return None;
        }
        let module = config.module(calls)?;
        let mut own = ModuleParts { start, end, names: HashMap::default(), arguments: Vec::new() };
        self.add_resources(&mut own, module, calls)?;
        let mut variables = HashMap::default();
        for (name, section) in &module.variables {
            let part = self.add_within(&mut own, GraphPart::Value, section.all_arguments());
            own.name("var", name, part);
            variables.insert(name.as_str(), part);
        }
        for (name, argument) in &module.locals {
            let part = self.add_within(&mut own, GraphPart::Value, vec![argument]);
            own.name("local", name, part);
        }
        for section in module.outputs.values() {
            let part = if calls.is_empty() { GraphPart::RootOutput } else { GraphPart::Value };
            self.add_within(&mut own, part, section.all_arguments());
        }
        for section in module.providers.values() {
            self.add_within(&mut own, GraphPart::Provider, section.all_arguments());
        }
        for (name, call) in &module.calls {
            let nested = call.blocks.iter().flat_map(Section::all_arguments).collect();
            let inner_start = self.add_within(&mut own, GraphPart::Value, nested);
            let inner_end = self.add_within(&mut own, GraphPart::Value, Vec::new());
            self.link(inner_start, inner_end);
            own.name("module", name, inner_end);
            let inputs = self.add_module(config, &[calls, &[name.as_str()]].concat(), inner_start, inner_end)?;
            for (input, argument) in &call.arguments {
                own.arguments.push((inputs.get(input.as_str()).copied().unwrap_or(inner_start), argument));
            }
        }
        for &(user, argument) in &own.arguments {
            own.named_in(argument).into_iter().for_each(|source| self.link(source, user));
        }
        Some(variables)
    }

    fn add_resources<'a>(&mut self, own: &mut ModuleParts<'a>, module: &'a Module, calls: &[&str]) -> Option<()> {
        let path = Vec::from_iter(calls.iter().map(|&name| ModuleStep { name: name.into(), key: Key::None }));
        for mode in [Mode::Managed, Mode::Data, Mode::Ephemeral] {
            for (type_name, name, section) in module.blocks(mode) {
                let address = Address {
                    module: path.clone(),
                    mode,
                    type_name: type_name.into(),
                    name: name.into(),
                    key: Key::None,
                };
                let part = if mode == Mode::Ephemeral { GraphPart::Value } else { GraphPart::Resource(address) };
                let part = self.add_within(own, part, section.all_arguments());
                own.name(type_name, name, part);
            }
        }
        for typed in &module.import_targets {
            let (Selector::Resource(address), _) = Selector::parse_prefix(typed)? else { return None };
            self.imported.push(Address { module: [&*path, &address.module].concat(), ..address }.in_configuration());
        }
        Some(())
    }
}

impl GraphPart {
    fn address(&self) -> Option<&Address> {
        if let Self::Resource(address) = self { Some(address) } else { None }
    }
}

impl<'a> ModuleParts<'a> {
    fn name(&mut self, first: &'a str, last: &'a str, part: usize) {
        self.names.entry(last).or_default().push((first, part));
    }

    fn named_in(&self, argument: &Argument) -> Vec<usize> {
        let typed = argument.source.text.get(argument.span.clone()).unwrap_or_default();
        let is_json = argument.source.is_json();
        let value = typed.split_once(if is_json { ':' } else { '=' }).map_or(typed, |(_, value)| value);
        // JSON's escapes can hide a word.
        let decoded = if is_json { argument.expression.to_string() } else { String::new() };
        let words: HashSet<_> = words_in(value).chain(words_in(&decoded)).collect();
        let candidates = words.iter().filter_map(|word| self.names.get(word)).flatten();
        candidates.filter(|(first, _)| words.contains(first)).map(|&(_, part)| part).collect()
    }
}

/// A name can hold a digit or a dash, but cannot start with one, as `1-local.n` shows.
fn words_in(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|it: char| it.is_whitespace() || (it.is_ascii_punctuation() && it != '_' && it != '-'));
    pieces.map(|piece| piece.trim_start_matches(|it: char| it.is_ascii_digit() || it == '-'))
}

/// With the first ones themselves.
fn reached(mut waiting: Vec<usize>, links: &[Vec<usize>]) -> BTreeSet<usize> {
    let mut seen = BTreeSet::new();
    while let Some(part) = waiting.pop() {
        if seen.insert(part) {
            waiting.extend(&links[part]);
        }
    }
    seen
}
