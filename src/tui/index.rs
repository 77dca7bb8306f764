//! The state as a tree of modules, and searching it. It holds addresses and shown references, and no value:
//! a search reads the attributes from the state.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use rayon::prelude::*;

use super::scene::Scene;
use crate::render::readable::Readable;
use crate::state::State;
use crate::state::address::module_path;
use crate::stores::{Class, Holder, Mention, Target};
use crate::workflow::Loaded;

/// Fewer letters stand in nearly every instance.
const SHORTEST_ATTRIBUTE_SEARCH: usize = 3;

#[derive(Default)]
pub struct ResourceIndex {
    /// Each module before what is in it.
    pub nodes: Vec<TreeNode>,
    pub node_of: HashMap<Holder, usize>,
    /// Each vault and mount that the state names.
    pub vaults: BTreeSet<Target>,
}

pub struct TreeNode {
    pub address: String,
    pub parent: Option<usize>,
    pub depth: usize,
    /// `None` for a module.
    pub holder: Option<Holder>,
    /// For a module, how many instances are in it.
    pub instances: usize,
    /// The address and the references, in lower case.
    searched: String,
}

#[derive(Clone, Default)]
pub struct Query {
    pub text: String,
    pub only_stale: bool,
    /// Addresses of modules.
    pub folded: BTreeSet<String>,
}

#[derive(Clone, Copy)]
struct AttributeSearch<'a> {
    state: &'a State,
    readable: Readable<'a>,
}

impl ResourceIndex {
    pub fn of(Loaded { state, inventory, .. }: &Loaded) -> Self {
        let mut order: Vec<_> = (0..state.instances.len()).collect();
        order.par_sort_by_key(|&index| {
            let resource = state.resource_of(index);
            (&resource.module, resource.mode, &resource.type_name, &resource.name, &state.instances[index].key)
        });
        let holders = order.into_iter().map(Holder::Instance).chain((0..state.outputs.len()).map(Holder::Output));
        let vault = |object: &Target| {
            if object.class() == Class::Container { Some(object.clone()) } else { object.container() }
        };
        let vaults = inventory.objects().keys().filter_map(vault).collect();
        let (mut index, mut open) = (Self { vaults, ..Self::default() }, Vec::new());
        for holder in holders {
            let module = holder.instance().map_or(&[][..], |instance| &state.resource_of(instance).module);
            open.truncate(open.iter().zip(module).take_while(|((open, _), step)| open == step).count());
            for (depth, step) in module.iter().enumerate().skip(open.len()) {
                let parent = open.last().map(|(_, node)| *node);
                open.push((step, index.add(module_path(&module[..=depth]), parent, None, &[])));
            }
            open.iter().for_each(|(_, node)| index.nodes[*node].instances += 1);
            let deposed = holder.instance().and_then(|instance| state.instances[instance].deposed.as_ref());
            let address = holder.label(state) + &deposed.map(|key| format!(" (deposed {key})")).unwrap_or_default();
            let mentions = &inventory.mentions[inventory.held_by(holder)];
            let node = index.add(address, open.last().map(|(_, node)| *node), Some(holder), mentions);
            index.node_of.insert(holder, node);
        }
        index
    }

    fn add(&mut self, address: String, parent: Option<usize>, holder: Option<Holder>, mentions: &[Mention]) -> usize {
        let texts: Vec<_> = [&*address].into_iter().chain(mentions.iter().filter_map(Mention::shown)).collect();
        let (searched, depth) = (texts.join(" ").to_lowercase(), parent.map_or(0, |node| self.nodes[node].depth + 1));
        self.nodes.push(TreeNode { address, parent, depth, holder, instances: 0, searched });
        self.nodes.len() - 1
    }

    /// The node, and each module around it.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Its address within its module.
    pub fn label<'a>(&self, node: &'a TreeNode) -> &'a str {
        let module = node.parent.map_or(0, |parent| self.nodes[parent].address.len() + 1);
        node.address.get(module..).unwrap_or(&node.address)
    }

    /// Exact matches in an address or a reference, and then in the attributes. Fuzzy ones only where there are none.
    fn search(&self, nodes: Vec<usize>, text: &str, attributes: AttributeSearch) -> Vec<usize> {
        let lower = text.to_lowercase();
        let words: Vec<_> = lower.split_whitespace().collect();
        let searches_attributes = lower.trim().len() >= SHORTEST_ATTRIBUTE_SEARCH;
        let exact = |&index: &usize| {
            let node = &self.nodes[index];
            let missing = Vec::from_iter(words.iter().copied().filter(|word| !node.searched.contains(word)));
            let is_found = missing.is_empty() || (searches_attributes && attributes.finds(node.holder?, &missing));
            is_found.then_some((!missing.is_empty(), index))
        };
        let mut found: Vec<_> = nodes.par_iter().with_min_len(1024).filter_map(exact).collect();
        if found.is_empty() {
            return self.fuzzy_search(nodes, text);
        }
        found.sort_by_key(|(is_in_attributes, _)| *is_in_attributes);
        found.into_iter().map(|(_, index)| index).collect()
    }

    /// In the addresses, best first.
    fn fuzzy_search(&self, nodes: Vec<usize>, text: &str) -> Vec<usize> {
        let pattern = Pattern::new(text, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let score = |(matcher, letters): &mut (Matcher, Vec<char>), index: usize| {
            Some((Reverse(pattern.score(Utf32Str::new(&self.nodes[index].address, letters), matcher)?), index))
        };
        let tools = || (Matcher::new(Config::DEFAULT), Vec::new());
        let mut found: Vec<_> = nodes.into_par_iter().with_min_len(4096).map_init(tools, score).flatten().collect();
        found.sort_by_key(|(score, _)| *score);
        found.into_iter().map(|(_, index)| index).collect()
    }
}

impl AttributeSearch<'_> {
    /// Whether each word, in lower case, is in an attribute's name or value as the screen shows it.
    fn finds(self, holder: Holder, words: &[&str]) -> bool {
        if holder.instance().is_some_and(|instance| !may_hold(self.state.raw_attributes(instance), words)) {
            return false;
        }
        // Look at the top-level names first. They are never masked, so a match there saves the slow masking of the
        // instance.
        let values = holder.instance().map(|instance| self.state.attributes(instance));
        let set = values
            .iter()
            .flat_map(|values| values.members())
            .filter(|(_, it)| it.as_plain().is_some_and(|it| !it.is_empty()));
        if words.iter().all(|word| set.clone().any(|(name, _)| !name.contains('.') && name.contains(word))) {
            return true;
        }
        let has_any = |text: &str| words.iter().any(|word| contains(text, word));
        let leaves = self.readable.leaves_where(holder, &|path, value| has_any(path) || has_any(value));
        words.iter().all(|word| leaves.iter().any(|leaf| contains(&leaf.path, word) || contains(&leaf.shown, word)))
    }
}

/// Rules out most instances without parsing them. JSON spells a path's signs and positions otherwise, so those are skipped.
fn may_hold(json: &str, words: &[&str]) -> bool {
    let pieces = words.iter().flat_map(|word| word.split(|it: char| !it.is_ascii_alphanumeric() && !"-_".contains(it)));
    let json = json.to_ascii_lowercase();
    pieces.filter(|piece| piece.parse::<u16>().is_err()).all(|piece| json.contains(piece))
}

fn contains(text: &str, lower_case_word: &str) -> bool {
    text.len() >= lower_case_word.len() && text.to_lowercase().contains(lower_case_word)
}

impl Query {
    /// Whether the rows form a tree. With a search, they are a flat list of matches.
    pub fn shows_tree(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn rows(&self, scene: &Scene) -> Vec<usize> {
        let (index, readable) = (scene.index(), Readable::of(&scene.session.scanned()));
        let mut rows = Vec::from_iter(0..index.nodes.len());
        rows.retain(|&node| !self.only_stale || scene.marks()[node].is_some());
        if self.shows_tree() {
            let is_folded = |module: usize| self.folded.contains(&index.nodes[module].address);
            rows.retain(|&node| !index.ancestry(node).skip(1).any(is_folded));
            return rows;
        }
        rows.retain(|&node| index.nodes[node].holder.is_some());
        index.search(rows, &self.text, AttributeSearch { state: scene.session.state(), readable })
    }
}
