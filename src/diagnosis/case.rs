//! One state, and all that bears on it.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::config::{Block, Config, Declared};
use crate::evidence::{Evidence, Snapshot};
use crate::problem::Result;
use crate::state::{Address, State};
use crate::stores::{Holder, Inventory, Mention, Owns, Target};

/// A later version of the state that is not stored: `errored.tfstate`, or the file of `--push`.
#[derive(Debug)]
pub struct UnsavedState {
    pub file: PathBuf,
    /// The operator has named it.
    pub is_given: bool,
    pub state: Result<State>,
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The source, as it was given.
    pub label: &'a str,
    pub state: &'a State,
    pub inventory: &'a Inventory,
    pub config: Option<&'a Config>,
    pub evidence: &'a Evidence,
    pub unsaved: Option<&'a UnsavedState>,
    /// The other states of this run, by label.
    pub others: &'a [(&'a str, &'a State, &'a Inventory)],
    /// The label of another stack whose configuration has this object, while its state does not.
    pub declared_elsewhere: &'a (dyn Fn(&Target) -> Option<String> + Sync),
    /// The label of another state of this configuration, in which the first address gets another one than the second.
    pub renamed_otherwise: &'a (dyn Fn(&Address, &Address) -> Option<String> + Sync),
    pub now: Timestamp,
}

impl<'a> Case<'a> {
    /// With no configuration, and no other state.
    pub fn alone(state: &'a State, inventory: &'a Inventory, evidence: &'a Evidence, now: Timestamp) -> Self {
        Self {
            label: "",
            state,
            inventory,
            config: None,
            evidence,
            unsaved: None,
            others: &[],
            declared_elsewhere: &|_| None,
            renamed_otherwise: &|_, _| None,
            now,
        }
    }

    /// The same evidence and configuration, with an earlier version of the state in the state's place.
    pub(super) fn as_of(self, snapshot: &'a Snapshot) -> Self {
        Self { state: &snapshot.state, inventory: &snapshot.inventory, ..self }
    }

    /// The state's, and the earlier snapshot's.
    pub(super) fn inventories(&self) -> Vec<&'a Inventory> {
        [self.inventory].into_iter().chain(self.evidence.snapshot_of(self.state).map(|it| &it.inventory)).collect()
    }

    pub fn declares(&self, address: &Address) -> Declared {
        self.evidence.declares(self.config, address)
    }

    /// The label of the other stack whose apply creates this object again.
    pub(super) fn other_maker(&self, target: &Target) -> Option<String> {
        // In a vault or a mount, the first version creates its secret.
        let creates = |producer: &Mention| {
            let writes_version = producer.resource_type().is_some_and(|it| it.owns == Owns::Version);
            producer.is_of_whole_object() || (writes_version && target.container().is_some())
        };
        let manages = |inventory: &Inventory| inventory.producing(target).any(creates);
        if self.others.is_empty() || manages(self.inventory) {
            return None;
        }
        match self.others.iter().find(|(.., inventory)| manages(inventory)) {
            Some((label, ..)) => Some((*label).to_owned()),
            None => (self.declared_elsewhere)(target),
        }
    }

    pub(super) fn block(&self, holder: Holder) -> Option<Block<'a>> {
        match holder {
            Holder::Instance(index) => self.config?.block(&self.state.address(index)),
            Holder::Output(index) => self.config?.output(&self.state.outputs[index].name),
        }
    }

    pub(super) fn is_deposed(&self, mention: &Mention) -> bool {
        mention.holder.instance().is_some_and(|index| self.state.instances[index].deposed.is_some())
    }

    pub(super) fn reads_other_state(&self, holder: Holder) -> bool {
        holder.instance().is_some_and(|index| self.state.resource_of(index).reads_other_state())
    }

    /// Whether Terraform computes `holder` from `supplier`. A state records nothing of the kind for outputs.
    pub(super) fn feeds(&self, supplier: &Mention, holder: Holder) -> bool {
        match (holder.instance(), supplier.holder.instance()) {
            (Some(instance), Some(other)) => self.state.depends_on(instance, other),
            _ => true,
        }
    }

    /// The producers and the stores' data sources, with their addresses.
    pub(super) fn claims(self) -> impl Iterator<Item = (&'a Mention, Address)> {
        let claims = self.inventory.mentions.iter().filter(|mention| mention.resource_type().is_some());
        claims.filter_map(move |mention| Some((mention, self.state.address(mention.holder.instance()?))))
    }
}
