//! What the state's earlier versions held for some instances. Neither a saved refresh nor a fresh clone erases that.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashMap;
use jiff::Timestamp;
use zeroize::Zeroizing;

use super::Snapshot;
use crate::state::{Address, Node, State};
use crate::stores::{Inventory, Reference, Target, find_resource_type};

/// An instance whose past a ruling needs.
#[derive(Clone, Debug)]
pub struct Watch {
    /// In the plan.
    pub address: Address,
    /// In the state, before any `moved` block.
    pub recorded_address: Address,
    /// Its object, by which it is found where it had yet another address.
    pub target: Option<Target>,
    /// From this time on the store's own versions tell everything, so only older states are needed.
    pub known_since: Option<Timestamp>,
}

/// The state as it is now.
#[derive(Clone, Copy)]
pub struct Present<'a> {
    pub state: &'a State,
    pub inventory: &'a Inventory,
}

#[derive(Debug, Default)]
pub struct Past {
    pub watches: BTreeMap<Address, Watch>,
    /// Those that were read, newest first.
    pub states: Vec<PastState>,
    /// How many earlier versions the backend keeps.
    pub kept: usize,
    /// Why some that could matter were not read.
    pub gap: Option<String>,
}

#[derive(Debug)]
pub struct PastState {
    pub label: String,
    pub serial: u64,
    /// By each watched instance's address in the plan.
    pub instances: HashMap<Address, PastInstance>,
}

/// Its `Debug` form shows no value.
#[derive(Clone, PartialEq)]
pub struct PastInstance {
    attributes: Zeroizing<String>,
    pub dependencies: Vec<String>,
    /// Under the name that its object has in the present state.
    pub reference: Option<Reference>,
}

impl PastState {
    pub fn of(snapshot: &Snapshot, watches: &[&Watch], present: Present) -> Self {
        let found = |watch: &&Watch| Some((watch.address.clone(), watch.find_in(snapshot, present)?));
        let instances = watches.iter().filter_map(found).collect();
        Self { label: snapshot.label.clone(), serial: snapshot.state.serial, instances }
    }
}

impl Watch {
    pub fn find_in(&self, snapshot: &Snapshot, present: Present) -> Option<PastInstance> {
        let instance = self.position_in(snapshot, present)?;
        let produced = snapshot.inventory.produced_by(instance);
        let reference = produced.map(|mention| present.inventory.canonicalize(mention.reference.clone()));
        Some(PastInstance::of(&snapshot.state, instance, reference))
    }

    fn position_in(&self, snapshot: &Snapshot, present: Present) -> Option<usize> {
        let Snapshot { state, inventory, .. } = snapshot;
        let holds_value = find_resource_type(&self.address.type_name).is_some_and(|row| row.applying.value.is_some());
        // An address can pass from one secret to another, and their values have nothing to do with each other.
        let is_other_secret = |instance: &usize| {
            let then =
                inventory.produced_by(*instance).map(|it| present.inventory.canonicalize(it.reference.clone()).target);
            holds_value
                && then.zip(self.target.as_ref()).is_some_and(|(then, now)| then.short_name() != now.short_name())
        };
        if let Some(instance) = state.find(&self.recorded_address).filter(|instance| !is_other_secret(instance)) {
            return Some(instance);
        }
        let is_of_type = |&instance: &usize| *state.resource_of(instance).type_name == *self.address.type_name;
        if let Some(target) = &self.target {
            return inventory.producing(target).filter_map(|mention| mention.holder.instance()).find(is_of_type);
        }
        // It had another address then, if an instance of its type has its id and has left that address since.
        let id = present.state.attributes(present.state.find(&self.recorded_address)?).text("id")?.to_owned();
        let mut namesakes = snapshot.with_id(&id).filter(is_of_type);
        namesakes.find(|&instance| id != "none" && present.state.find(&state.address(instance)).is_none())
    }
}

impl PastInstance {
    pub fn of(state: &State, instance: usize, reference: Option<Reference>) -> Self {
        let attributes = Zeroizing::new(state.raw_attributes(instance).to_owned());
        Self { attributes, dependencies: state.dependencies(instance), reference }
    }

    pub fn attributes(&self) -> Node<'_> {
        Node::of(&self.attributes)
    }
}

impl fmt::Debug for PastInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PastInstance({:?})", self.reference)
    }
}
