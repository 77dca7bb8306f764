//! What a rule sees of one instance.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::case::Case;
use super::fault::{Fault, Kind, Stale, Successor};
use super::knowledge::Knowledge;
use super::old_name;
use super::old_parent::ChangedId;
use super::store_rules::StoreRules;
use crate::config::{Block, Edit};
use crate::evidence::Relocation;
use crate::state::{Address, Node};
use crate::stores::{Class, Holder, Mention, Owns, ProviderName, Reference, ResourceType, Role, Target};

/// What all producers of one state share.
pub struct Surroundings<'a> {
    pub knowledge: &'a Knowledge<'a>,
    /// The providers whose server nothing confirms.
    pub unconfirmed_servers: BTreeSet<ProviderName>,
    /// For each vault that was re-created: a producer in it whose object must be recovered.
    pub recovering: HashMap<Target, Address>,
    /// What the configuration suggests, and the operator has not stated.
    pub suggested_moves: Vec<Relocation>,
}

/// An instance that manages an object, or did, or is meant to.
pub struct Producer<'a> {
    pub surroundings: &'a Surroundings<'a>,
    pub store: &'static dyn StoreRules,
    pub resource_type: &'static ResourceType,
    pub address: Address,
    pub membership: Membership,
    /// What the instance stands for, or last stood for.
    pub reference: &'a Reference,
    /// `None` where nothing is wrong with that reference.
    pub stale: Option<&'a Stale>,
    /// The instance itself: in the state, or in the earlier snapshot.
    pub record: Option<Record<'a>>,
    pub block: Option<Block<'a>>,
    /// Its generator adopts the live value in the same repair, so the configuration then gives that value.
    pub gets_live_value: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Membership {
    InState,
    /// An earlier snapshot has it. `is_logged` says that a log shows Terraform trying to create it too.
    InSnapshot {
        is_logged: bool,
    },
    /// Only a log's "already exists" shows it.
    InLog,
    /// Only the configuration has it, and the store has its object.
    Declared,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// With the state that has the instance.
    pub case: Case<'a>,
    pub instance: usize,
    pub mention: &'a Mention,
}

/// An instance or an output that holds a stale reference. Its record is true to what is deployed.
pub struct Consumer<'a> {
    pub case: Case<'a>,
    pub holder: Holder,
    pub role: Role,
    /// The attributes that hold what is stale.
    pub paths: Vec<String>,
    /// Empty where what is stale is another resource's id.
    pub references: Vec<HeldReference<'a>>,
}

pub struct HeldReference<'a> {
    pub mention: &'a Mention,
    pub stale: &'a Stale,
    pub store: &'static dyn StoreRules,
    /// A producer, a data source or another state will give the attribute a reference that works.
    pub is_supplied: bool,
}

impl<'a> Producer<'a> {
    pub fn case(&self) -> Case<'a> {
        self.surroundings.knowledge.case
    }

    pub fn target(&self) -> &'a Target {
        &self.reference.target
    }

    pub fn kind(&self) -> Option<Kind> {
        self.stale.map(Stale::kind)
    }

    pub fn is_in_state(&self) -> bool {
        self.membership == Membership::InState
    }

    pub fn is_tainted(&self) -> bool {
        self.record.is_some_and(|record| record.case.state.instances[record.instance].tainted)
    }

    pub fn attributes(&self) -> Option<Node<'a>> {
        self.record.map(|record| record.case.state.attributes(record.instance))
    }

    /// Whether the instance manages the cause itself, such as the vault.
    pub fn owns_cause(&self) -> bool {
        let is_cause = |stale: &Stale| stale.cause == *self.target() && !stale.is_about_version();
        self.resource_type.owns == Owns::Object && self.stale.is_some_and(is_cause)
    }

    pub fn changed_id(&self) -> Option<ChangedId<'a>> {
        ChangedId::of(self.reference, self.stale?, self.store)
    }

    /// Empty unless the object has moved, and the configuration has its old name.
    pub fn edits_of_old_name(&self) -> Vec<Edit> {
        let (Some(block), Some(stale)) = (&self.block, self.stale.filter(|it| it.new_place().is_some())) else {
            return Vec::new();
        };
        let edits = |attributes| old_name::edits(block, self.resource_type, &attributes, self.reference, stale);
        self.attributes().map(edits).unwrap_or_default()
    }

    /// The attribute that still holds the value of an object which is gone.
    pub fn last_copy(&self) -> Option<&'static str> {
        self.stale.filter(|stale| stale.kind() == Kind::Gone && stale.current().is_none())?;
        self.resource_type.held_value(&self.attributes()?)
    }

    /// Whether the live value may be another than the one that the instance stood for. For a move, the plan decides.
    pub fn has_new_value(&self) -> bool {
        let Some(stale) = self.stale.filter(|stale| !stale.has_same_value && !stale.is_moved()) else { return false };
        match &stale.successor {
            _ if stale.is_recreated() || matches!(stale.lead.fault, Fault::WrittenOutside { .. }) => true,
            Successor::Known(to) => to.version != self.reference.version,
            Successor::Unknown => stale.faults().any(|proven| proven.fault.kind() != Kind::Malformed),
            Successor::None => false,
        }
    }

    /// Whether the cause is a vault or mount.
    pub fn is_cause_container(&self) -> bool {
        self.stale.is_some_and(|stale| stale.cause.class() == Class::Container)
    }
}
