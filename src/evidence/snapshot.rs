//! An earlier version of a state.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::state::{Address, State};
use crate::stores::{Inventory, Mention, ResourceType, Role};

pub struct Snapshot {
    pub label: String,
    pub state: State,
    pub inventory: Inventory,
    /// Made when first needed. An id can be a secret.
    by_id: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Snapshot {
    pub fn new(label: String, state: State) -> Self {
        Self { label, inventory: Inventory::of(&state), state, by_id: OnceLock::new() }
    }

    pub fn with_id(&self, id: &str) -> impl Iterator<Item = usize> + use<'_> {
        let index = self.by_id.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for instance in 0..self.state.instances.len() {
                if let Some(id) = self.state.attributes(instance).text("id") {
                    index.entry(id.to_owned()).or_default().push(instance);
                }
            }
            index
        });
        index.get(id).into_iter().flatten().copied()
    }

    /// Why nothing can be concluded from it about `later`.
    pub fn objection(&self, later: &State) -> Option<String> {
        let label = &self.label;
        if self.state.lineage != later.lineage {
            Some(format!(
                "{label} has another lineage, so it is not an earlier version of this state. It was not used."
            ))
        } else if self.state.serial > later.serial {
            let (newer, own) = (self.state.serial, later.serial);
            Some(format!(
                "{label} has a newer serial ({newer}) than this state ({own}). It was not used; are the two swapped?"
            ))
        } else {
            None
        }
    }

    /// Its producers that `later` has no object for, and whose object nothing else there manages.
    pub fn departed<'a>(&'a self, later: &State, inventory: &Inventory) -> Vec<(usize, Address, &'a Mention)> {
        let producers =
            self.inventory.mentions.par_iter().with_min_len(512).filter(|mention| mention.role == Role::Producer);
        let departed = producers.filter_map(|mention| {
            let instance = mention.holder.instance().filter(|&index| self.state.instances[index].deposed.is_none())?;
            let address = self.state.address(instance);
            if later.objects_at(&address).next().is_some() {
                return None;
            }
            // `terraform state mv` and `moved` blocks keep the object under another address.
            let moved = inventory.naming(&mention.reference.target).any(|other| {
                let Some(index) = other.holder.instance().filter(|_| other.role == Role::Producer) else {
                    return false;
                };
                *later.resource_of(index).type_name == *address.type_name
                    && (other.reference.version == mention.reference.version
                        || !mention.resource_type().is_some_and(ResourceType::is_one_version))
                    && self.state.find(&later.address(index)).is_none()
            });
            (!moved).then_some((instance, address, mention))
        });
        departed.collect()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({})", self.label)
    }
}
