//! The fewest `moved` blocks that give each paired instance its new address, and no other a wrong one.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::pairing::{Pair, Pairing};
use crate::config::{Config, Edit, Move};
use crate::diagnosis::case::Case;
use crate::state::{Address, Key, ModuleStep, Selector};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MovedBlock {
    /// The names of the calls that lead to the module whose text has the block.
    pub calls: Vec<Box<str>>,
    moving: Move,
}

/// Where a block stands, and what it starts from.
type Start = (Vec<Box<str>>, Selector);

impl MovedBlock {
    /// As seen from the root.
    pub fn ends(&self) -> (String, String) {
        let outer = String::from_iter(self.calls.iter().map(|call| format!("module.{call}.")));
        (format!("{outer}{}", self.moving.from), format!("{outer}{}", self.moving.to))
    }

    fn start(&self) -> Start {
        (self.calls.clone(), self.moving.from.clone())
    }

    fn apply(&self, address: &Address) -> Option<Address> {
        let (outer, inner) = address.module.split_at(self.calls.len());
        let moved = self.moving.apply(&Address { module: inner.to_vec(), ..address.clone() })?;
        Some(Address { module: [outer, &moved.module].concat(), ..moved })
    }
}

/// The block of each pair.
pub fn fewest(case: Case, pairing: &Pairing) -> Vec<MovedBlock> {
    let alone = |pair: &Pair| {
        let moving = Move { from: Selector::Resource(pair.from.clone()), to: Selector::Resource(pair.to.clone()) };
        MovedBlock { calls: Vec::new(), moving }
    };
    let Some(config) = case.config else { return pairing.pairs.iter().map(alone).collect() };
    let occupied = occupied(case, config);
    let mut proposals = HashMap::<Start, Option<MovedBlock>>::default();
    for block in pairing.pairs.iter().flat_map(candidates) {
        let is_usable =
            || !occupied.contains(&(block.calls.clone(), block.moving.to.clone())) && is_allowed(config, &block);
        proposals.entry(block.start()).or_insert_with(|| is_usable().then(|| block.clone()));
    }
    let unpaired = pairing.left_over.iter().map(|address| (address, None));
    for (from, to) in pairing.pairs.iter().map(|pair| (&pair.from, Some(&pair.to))).chain(unpaired) {
        for start in starts(from) {
            let Some(proposal) = proposals.get_mut(&start) else { continue };
            let reached = proposal.as_ref().and_then(|block| block.apply(from));
            let is_right = match to {
                Some(to) => reached.as_ref() == Some(to),
                None => reached.is_none_or(|address| !pairing.newcomers.contains(&address)),
            };
            if !is_right {
                *proposal = None;
            }
        }
    }
    let widest = |pair| candidates(pair).into_iter().find_map(|it| proposals.get(&it.start())?.clone());
    pairing.pairs.iter().map(|pair| widest(pair).unwrap_or_else(|| alone(pair))).collect()
}

/// One for each module that gets a block.
pub fn edits(config: &Config, blocks: &[MovedBlock]) -> BTreeMap<Vec<Box<str>>, Edit> {
    let (mut by_file, mut seen) = (BTreeMap::<_, (&Vec<Box<str>>, Vec<Move>)>::new(), HashSet::default());
    let mut distinct = HashSet::default();
    for block in blocks.iter().filter(|block| distinct.insert(*block)) {
        // Two calls can lead to one folder.
        let Some(file) = config.edit_to_move(&names(&block.calls), &[]).map(|edit| edit.at.file) else { continue };
        if seen.insert((file.clone(), &block.moving)) {
            by_file.entry(file).or_insert((&block.calls, Vec::new())).1.push(block.moving.clone());
        }
    }
    let edit = |(calls, moves): (&Vec<_>, Vec<_>)| Some((calls.clone(), config.edit_to_move(&names(calls), &moves)?));
    by_file.into_values().filter_map(edit).collect()
}

fn names(calls: &[Box<str>]) -> Vec<&str> {
    calls.iter().map(|call| &**call).collect()
}

/// Terraform refuses a block that starts from what is still declared, and an edit of an installed module does not last.
fn is_allowed(config: &Config, MovedBlock { calls, moving }: &MovedBlock) -> bool {
    let has_key = match &moving.from {
        Selector::Module(steps) => steps.last().is_some_and(|step| step.key != Key::None),
        Selector::Resource(address) => address.key != Key::None,
    };
    let (calls, is_keyed_in_root) = (names(calls), has_key && calls.is_empty());
    (is_keyed_in_root || !config.has_name(&calls, &moving.from))
        && (calls.is_empty() || config.edit_to_move(&calls, &[]).is_some_and(|edit| edit.can_be_made()))
}

/// Terraform does not move a module or a resource to where the state has one already.
fn occupied(case: Case, config: &Config) -> HashSet<Start> {
    let first_of = |resource| case.state.instances_of(resource).next();
    let addresses = (0..case.state.resources.len()).filter_map(first_of).map(|it| case.state.address(it));
    addresses.flat_map(|address| starts(&config.after_moves(&address))).collect()
}

/// Each start of a block that would move this address.
fn starts(address: &Address) -> Vec<Start> {
    let mut starts = Vec::new();
    for depth in 0..=address.module.len() {
        let (outer, inner) = address.module.split_at(depth);
        let calls = Vec::from_iter(outer.iter().map(|step| step.name.clone()));
        for length in 1..=inner.len() {
            starts.push((calls.clone(), Selector::Module(without_last_key(&inner[..length]))));
            starts.push((calls.clone(), Selector::Module(inner[..length].to_vec())));
        }
        starts.push((calls, Selector::Resource(Address { module: inner.to_vec(), key: Key::None, ..address.clone() })));
    }
    starts
}

/// The blocks that would move this pair, widest first.
fn candidates(Pair { from, to, .. }: &Pair) -> Vec<MovedBlock> {
    let shared = from.module.iter().zip(&to.module).take_while(|(old, new)| old == new).count();
    let mut blocks = Vec::new();
    for depth in if shared == 0 { vec![0] } else { vec![shared, 0] } {
        let calls = Vec::from_iter(from.module[..depth].iter().map(|step| step.name.clone()));
        let (old, new) = (&from.module[depth..], &to.module[depth..]);
        let mut add = |from, to| blocks.push(MovedBlock { calls: calls.clone(), moving: Move { from, to } });
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        for kept in (0..=same_end).rev().filter(|_| (&from.name, &from.key) == (&to.name, &to.key)) {
            let (old, new) = (&old[..old.len() - kept], &new[..new.len() - kept]);
            let Some((old_call, new_call)) = old.last().zip(new.last()) else { continue };
            if old_call.key == new_call.key {
                add(Selector::Module(without_last_key(old)), Selector::Module(without_last_key(new)));
            }
            add(Selector::Module(old.to_vec()), Selector::Module(new.to_vec()));
        }
        if from.key == to.key {
            let whole = |module: &[ModuleStep], address: &Address| {
                Selector::Resource(Address { module: module.to_vec(), key: Key::None, ..address.clone() })
            };
            add(whole(old, from), whole(new, to));
        }
    }
    blocks
}

fn without_last_key(steps: &[ModuleStep]) -> Vec<ModuleStep> {
    let mut steps = steps.to_vec();
    steps.last_mut().into_iter().for_each(|step| step.key = Key::None);
    steps
}
