//! The rows of the resources page, and the attributes of the selected one.

use crate::render::masking::Leaf;
use crate::render::readable::Readable;
use crate::stores::{Holder, MASK, Target};
use crate::tui::index::{Query, TreeNode};
use crate::tui::scene::Scene;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Revealed {
    #[default]
    Nothing,
    Selected,
    Unmarked,
}

#[derive(Default)]
pub struct Browser {
    pub query: Query,
    /// Nodes of the scene's index.
    pub rows: Vec<usize>,
    pub at: usize,
    pub is_listing: bool,
    /// Set if the query changed while a listing ran, so that another must follow. It holds the address to select then.
    pub relist: Option<Option<String>>,
    /// The selected instance's attributes. The visible ones come before the hidden ones.
    pub leaves: Vec<Leaf>,
    /// From this one on, the attributes are folded into one line.
    pub first_hidden: usize,
    /// The selected attribute, while the pane of attributes has the focus.
    pub leaf: Option<usize>,
    pub revealed: Revealed,
    /// It was opened from the page of a secret, and leads back there.
    pub is_visit: bool,
}

impl Browser {
    pub fn node<'s>(&self, scene: &'s Scene) -> Option<&'s TreeNode> {
        self.rows.get(self.at).and_then(|&node| scene.index().nodes.get(node))
    }

    pub fn holder(&self, scene: &Scene) -> Option<Holder> {
        self.node(scene)?.holder
    }

    pub fn address(&self, scene: &Scene) -> Option<String> {
        self.node(scene).map(|node| node.address.clone())
    }

    pub fn select(&mut self, scene: &Scene, at: usize) {
        (self.at, self.leaf, self.revealed) = (at, None, Revealed::Nothing);
        let leaves = self.holder(scene).map(|holder| Readable::of(&scene.session.scanned()).leaves(holder));
        self.leaves = leaves.unwrap_or_default();
        // A masked attribute with a reference is not folded away, because the reference's status must stay in view.
        let is_hidden = |leaf: &Leaf| leaf.shown == MASK && leaf.mentions.is_empty();
        self.leaves.sort_by_key(|leaf| is_hidden(leaf).then_some(!leaf.is_sensitive));
        self.first_hidden = self.leaves.partition_point(|leaf| !is_hidden(leaf));
    }

    /// The hidden attributes that are folded into one line. There are none while one is selected, or values are
    /// revealed.
    pub fn folded_leaves(&self) -> &[Leaf] {
        let is_open = self.revealed == Revealed::Unmarked || self.leaf.is_some_and(|leaf| leaf >= self.first_hidden);
        if is_open { &[] } else { &self.leaves[self.first_hidden..] }
    }

    /// How many items the pane of attributes has.
    pub fn attribute_rows(&self) -> usize {
        if self.folded_leaves().is_empty() { self.leaves.len() } else { self.first_hidden + 1 }
    }

    pub fn select_leaf(&mut self, leaf: Option<usize>) {
        (self.leaf, self.revealed) = (leaf, Revealed::Nothing);
    }

    /// The value itself, if a key press has revealed it.
    pub fn revealed_value(&self, scene: &Scene, index: usize) -> Option<String> {
        let (leaf, holder) = (self.leaves.get(index)?, self.holder(scene)?);
        let is_revealed = match self.revealed {
            Revealed::Nothing => false,
            Revealed::Selected => self.leaf == Some(index),
            Revealed::Unmarked => !leaf.is_sensitive,
        };
        is_revealed.then(|| leaf.reveal(scene.session.state(), holder))
    }

    /// What the selected attribute names; or else what the instance manages, or first names.
    pub fn target(&self, scene: &Scene) -> Option<Target> {
        let (inventory, holder) = (&scene.session.loaded.inventory, self.holder(scene)?);
        let in_leaf = self.leaf.and_then(|leaf| inventory.mentions.get(*self.leaves.get(leaf)?.mentions.first()?));
        in_leaf.filter(|it| !it.hidden).map(|it| it.reference.target.clone()).or_else(|| scene.target_of(holder))
    }
}
