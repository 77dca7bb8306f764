//! What gives an instance another address at the next plan.

use super::Config;
use super::section::Section;
use crate::state::{Address, Key, ModuleStep, Selector};

/// Terraform refuses a cycle of moves; this ends one.
const CHAIN_LIMIT: usize = 64;

/// Both ends are relative to the module that declares it.
pub struct Move {
    from: Selector,
    to: Selector,
}

impl Move {
    pub fn of(block: &Section) -> Option<Self> {
        let end = |name: &str| block.arguments.get(name)?.expression.to_string().trim().parse().ok();
        Some(Self { from: end("from")?, to: end("to")? })
    }

    fn apply(&self, address: &Address) -> Option<Address> {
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
