//! Whether the configuration still leads to the earlier one of two objects that have had the same name.

use super::fault::Stale;
use super::store_rules::StoreRules;
use crate::config::Block;
use crate::config::Edit;
use crate::stores::{Class, Reference};

/// The earlier id and the new one.
pub struct ChangedId<'a> {
    pub old: &'a str,
    pub new: &'a str,
    is_container: bool,
    store: &'a dyn StoreRules,
}

impl<'a> ChangedId<'a> {
    pub fn of(reference: &'a Reference, stale: &'a Stale, store: &'a dyn StoreRules) -> Option<Self> {
        let target = Some(&reference.target).filter(|_| !stale.is_moved())?;
        let (old, new) = reference.unique_id.as_deref().zip(stale.current()?.unique_id.as_deref())?;
        let is_container = target.class() == Class::Container;
        (!target.is_same_unique_id(old, new) && target.class() != Class::Alias).then_some(Self {
            old,
            new,
            is_container,
            store,
        })
    }

    /// The place where the block still gives the earlier id: whole, in pieces, or through a vault's own arguments.
    pub fn edit(&self, block: &Block) -> Option<Edit> {
        let whole = block.hard_codes(self.old).map(|at| Edit::replacing(at, self.old, Some(self.new)));
        let in_pieces = || {
            let (part, old) = self.store.id_difference(self.old, self.new)?;
            let (_, new) = self.store.id_difference(self.new, self.old)?;
            let at = self.gives(block, &part).then(|| block.hard_codes(old).unwrap_or_else(|| block.location()))?;
            Some(Edit::replacing(at, old, Some(new)))
        };
        let by_own_arguments = || self.store.arguments_lead_to(block, self.old, self.new).filter(|_| self.is_container);
        whole.or_else(in_pieces).or_else(by_own_arguments)
    }

    pub fn is_new_id_in(&self, block: &Block) -> bool {
        self.store.id_difference(self.new, self.old).is_some_and(|(part, _)| self.gives(block, &part))
    }

    /// Whether the id that the block gives for its parent has this part, however that id is put together.
    fn gives(&self, block: &Block, part: &str) -> bool {
        let mut given =
            self.store.spelling().parent_arguments.iter().filter_map(|argument| block.known_parts(argument));
        given.any(|id| id.to_ascii_lowercase().contains(&part.to_ascii_lowercase()))
    }
}
