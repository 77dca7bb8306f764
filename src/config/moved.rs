//! What gives an instance another address at the next plan.

use super::section::Section;
use super::{Config, Edit, Location};
use crate::state::{Address, Key, ModuleStep, Selector};

/// Terraform refuses a cycle of moves; this ends one.
const CHAIN_LIMIT: usize = 64;
pub const FILE_OF_MOVES: &str = "moved.tf";

/// Both ends are relative to the module that declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub from: Selector,
    pub to: Selector,
}

impl Move {
    pub(super) fn of(block: &Section) -> Option<Self> {
        let end = |name: &str| block.arguments.get(name)?.expression.to_string().trim().parse().ok();
        Some(Self { from: end("from")?, to: end("to")? })
    }

    pub fn apply(&self, address: &Address) -> Option<Address> {
        // With no key at either end, every instance moves and keeps its own.
        let key = |from: &Key, to: &Key, own: &Key| match (from, to) {
            (Key::None, Key::None) => Some(own.clone()),
            _ => (from == own).then(|| to.clone()),
        };
        match (&self.from, &self.to) {
            _ if !self.from.contains(address) => None,
            (Selector::Resource(from), Selector::Resource(to)) => {
                Some(Address { key: key(&from.key, &to.key, &address.key)?, ..to.clone() })
            }
            (Selector::Module(from), Selector::Module(to)) => {
                let (own, inner) = address.module.split_at(from.len());
                let (last, outer) = to.split_last()?;
                let call =
                    ModuleStep { name: last.name.clone(), key: key(&from.last()?.key, &last.key, &own.last()?.key)? };
                Some(Address { module: [outer, &[call], inner].concat(), ..address.clone() })
            }
            _ => None,
        }
    }
}

impl Config {
    /// The address that the next plan gives to the instance that a state has at this one.
    pub fn after_moves(&self, address: &Address) -> Address {
        let moves = std::iter::successors(Some(address.clone()), |address| self.move_once(address));
        let moved = moves.take(CHAIN_LIMIT).last().unwrap_or_else(|| address.clone());
        self.implied_move(&moved).unwrap_or(moved)
    }

    /// Whether a `removed` block says that this instance is meant to go.
    pub fn removes(&self, address: &Address) -> bool {
        let unkeyed = Vec::from_iter(address.module.iter().map(|step| ModuleStep { key: Key::None, ..step.clone() }));
        (0..=unkeyed.len()).any(|depth| {
            let relative = Address { module: unkeyed[depth..].to_vec(), ..address.clone() };
            let module = self.module(&Vec::from_iter(unkeyed[..depth].iter().map(|step| &*step.name)));
            module.is_some_and(|module| module.removals.iter().any(|from| from.contains(&relative)))
        })
    }

    /// What adds these `moved` blocks to the module that these calls lead to.
    pub fn edit_to_move(&self, calls: &[&str], moves: &[Move]) -> Option<Edit> {
        let folder = &self.module(calls)?.dir;
        let block = |Move { from, to }: &Move| format!("moved {{\n  from = {from}\n  to   = {to}\n}}");
        let (file, blocks) = (folder.join(FILE_OF_MOVES), Vec::from_iter(moves.iter().map(block)).join("\n\n"));
        let line = self.sources.iter().find(|source| source.path == file).map_or(0, |it| it.text.lines().count());
        let installed = self.sources.iter().any(|source| source.installed && source.path.parent() == Some(folder));
        let at = Location { file, line, column: 0, is_one_of_several: false, installed };
        Some(Edit::inserting(at, if line == 0 { blocks } else { format!("\n{blocks}") }))
    }

    /// Whether the text of that module still has what a `moved` block would start from, whatever its keys.
    pub fn has_name(&self, calls: &[&str], name: &Selector) -> bool {
        let (steps, resource) = match name {
            Selector::Module(steps) => (steps, None),
            Selector::Resource(address) => (&address.module, Some(address)),
        };
        let path = Vec::from_iter(calls.iter().copied().chain(steps.iter().map(|step| &*step.name)));
        match resource {
            Some(it) => {
                self.module(&path).is_some_and(|module| module.resource(it.mode, &it.type_name, &it.name).is_some())
            }
            None => path
                .split_last()
                .is_some_and(|(call, outer)| self.module(outer).is_some_and(|it| it.calls.contains_key(*call))),
        }
    }

    /// Adding `count` moves an instance to `[0]`, and removing it moves that back, unless a `moved` block speaks of it.
    fn implied_move(&self, address: &Address) -> Option<Address> {
        let module = self.module(&address.module.iter().map(|step| &*step.name).collect::<Vec<_>>())?;
        let section = module.resource(address.mode, &address.type_name, &address.name)?;
        let has = |argument| section.arguments.contains_key(argument);
        let key = match address.key {
            Key::None if has("count") => Key::Number(0),
            Key::Number(0) if !has("count") && !has("for_each") => Key::None,
            _ => return None,
        };
        let is_it = |end: &Selector| matches!(end, Selector::Resource(end) if end.module.is_empty() && end.type_name == address.type_name && end.name == address.name);
        (!module.moves.iter().any(|it| is_it(&it.from) || is_it(&it.to))).then(|| Address { key, ..address.clone() })
    }

    fn move_once(&self, address: &Address) -> Option<Address> {
        (0..=address.module.len()).find_map(|depth| {
            let (outer, inner) = address.module.split_at(depth);
            let module = self.module(&outer.iter().map(|step| &*step.name).collect::<Vec<_>>())?;
            let relative = Address { module: inner.to_vec(), ..address.clone() };
            let moved = module.moves.iter().find_map(|it| it.apply(&relative).filter(|moved| *moved != relative))?;
            Some(Address { module: [outer, &moved.module].concat(), ..moved })
        })
    }
}
