//! The chosen repairs as a list of changes. This is also the patch file, and what the history keeps.
//! It holds references only: no secret value, and no hash of one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::push::{Push, Replacement};
use super::{OutputChange, ResultChange, SetByHand};
use crate::document;
use crate::problem::Result;
use crate::state::node::pointer_step;
use crate::state::{Address, State};
use crate::stores::{find_resource_type, secret_texts, shown_id};

const FORMAT_VERSION: u64 = 1;
const STATUS: &str = "/status";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    format_version: u64,
    pub lineage: String,
    pub workspace: Option<String>,
    /// Of the state that it was made from. Applying needs the old references, not this.
    pub serial: u64,
    pub changes: Vec<StateChange>,
    /// Each instance that is forgotten because its object is gone, with what tells that from a later one of its id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub gone: BTreeMap<Address, String>,
    /// The instances that get an object of another name.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub moved: BTreeSet<Address>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<OutputChange>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub push: Option<Push>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "repair", rename_all = "kebab-case")]
pub enum StateChange {
    Repoint {
        address: Address,
        attributes: Vec<Set>,
    },
    Forget(ObjectAddress),
    Adopt(ResultChange),
    /// With its deposed objects.
    Rename {
        address: Address,
        to: Address,
    },
    Set(SetByHand),
    ReplaceProvider {
        address: Address,
        old: String,
        new: String,
    },
    PutBack {
        #[serde(flatten)]
        object: ObjectAddress,
        snapshot: SnapshotId,
        /// Made to the copy, where its object has moved on since.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attributes: Vec<Set>,
    },
}

/// One object at an address, and what tells it from a later one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObjectAddress {
    pub address: Address,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deposed: Option<String>,
    /// `None` where the id may be a secret.
    pub id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SnapshotId {
    pub lineage: String,
    pub serial: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    /// A JSON pointer into the instance's entry.
    pub path: String,
    /// Where given, `old` and `new` are a part of a longer string, from this byte.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<usize>,
    /// Left out where the attribute is absent, which is not the same as null.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
}

pub(super) fn present<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Patch {
    pub fn new(state: &State, workspace: Option<&str>, changes: Vec<StateChange>) -> Self {
        let (lineage, workspace) = (state.lineage.clone(), workspace.map(str::to_owned));
        Self {
            format_version: FORMAT_VERSION,
            lineage,
            workspace,
            serial: state.serial,
            changes,
            gone: BTreeMap::new(),
            moved: BTreeSet::new(),
            outputs: Vec::new(),
            push: None,
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        document::parse(bytes, "a patch file", FORMAT_VERSION, "make it again with `tfmend fix --emit patch`")
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.outputs.is_empty() && self.push.is_none()
    }

    /// Where another version takes the state's place.
    pub fn replacement(&self) -> Option<&Replacement> {
        self.push.as_ref()?.whole.as_ref()
    }

    pub fn adoptions(&self) -> impl Iterator<Item = &ResultChange> {
        self.changes.iter().filter_map(|change| if let StateChange::Adopt(it) = change { Some(it) } else { None })
    }

    /// Whether other stacks read something else as soon as it is written.
    pub fn changes_outputs(&self) -> bool {
        !self.outputs.is_empty()
            || self.replacement().is_some_and(|it| !it.outputs.is_empty())
            || self.adoptions().any(|change| !change.outputs.is_empty())
    }

    /// One line a change, such as `forget azurerm_key_vault.main`.
    pub fn summary(&self) -> Vec<String> {
        let outputs = self.outputs.iter().map(|output| format!("move output.{}", output.name));
        self.changes
            .iter()
            .map(|change| self.title_of(change))
            .chain(outputs)
            .chain(self.replacement().into_iter().flat_map(Replacement::summary))
            .collect()
    }

    pub fn title_of(&self, change: &StateChange) -> String {
        match change {
            StateChange::Repoint { address, .. } if self.moved.contains(address) => format!("move {address}"),
            StateChange::PutBack { object, .. } if self.push.is_some() => format!("push {} (added)", object.address),
            _ => change.to_string(),
        }
    }

    /// What takes this patch back. `before` is the state that it was applied to.
    pub fn inverse(&self, before: &State) -> Self {
        let snapshot = SnapshotId::of(before);
        let invert = |change: &StateChange| match change {
            StateChange::Repoint { address, attributes } => StateChange::Repoint {
                address: address.clone(),
                attributes: attributes.iter().rev().map(Set::inverse).collect(),
            },
            StateChange::Forget(object) => {
                StateChange::PutBack { object: object.clone(), snapshot: snapshot.clone(), attributes: Vec::new() }
            }
            StateChange::Adopt(change) => StateChange::Adopt(change.inverse(before, &snapshot)),
            StateChange::PutBack { object, .. } => StateChange::Forget(object.after(change)),
            StateChange::Rename { address, to } => StateChange::Rename { address: to.clone(), to: address.clone() },
            StateChange::Set(change) => StateChange::Set(change.inverse(&snapshot)),
            StateChange::ReplaceProvider { address, old, new } => {
                StateChange::ReplaceProvider { address: address.clone(), old: new.clone(), new: old.clone() }
            }
        };
        Self {
            changes: self.changes.iter().map(invert).collect(),
            serial: before.serial.saturating_add(1),
            gone: BTreeMap::new(),
            push: self.replacement().map(|it| Push { from: snapshot.clone(), whole: Some(it.inverse()) }),
            outputs: self.outputs.iter().map(OutputChange::inverse).collect(),
            ..self.clone()
        }
    }
}

impl StateChange {
    pub fn address(&self) -> &Address {
        match self {
            Self::Repoint { address, .. }
            | Self::Adopt(ResultChange { address, .. })
            | Self::Rename { address, .. }
            | Self::Set(SetByHand { address, .. })
            | Self::ReplaceProvider { address, .. } => address,
            Self::Forget(object) | Self::PutBack { object, .. } => &object.address,
        }
    }

    pub fn sets(&self) -> &[Set] {
        match self {
            Self::Repoint { attributes, .. } | Self::PutBack { attributes, .. } => attributes,
            _ => &[],
        }
    }
}

impl SnapshotId {
    pub fn of(state: &State) -> Self {
        Self { lineage: state.lineage.clone(), serial: state.serial }
    }
}

impl ObjectAddress {
    pub fn of(state: &State, instance: usize) -> Self {
        let (address, attributes) = (state.address(instance), state.attributes(instance));
        let type_name = address.type_name.as_str();
        // These two make their ids up, and the stores' types hold a name there.
        let is_made_up = ["terraform_data", "null_resource"].contains(&type_name);
        let id = attributes.text("id").filter(|id| match find_resource_type(type_name) {
            Some(_) => true,
            None if is_made_up => !secret_texts(state).are_in(id),
            None => shown_id(state, id) == *id,
        });
        Self {
            deposed: state.instances[instance].deposed.as_deref().map(str::to_owned),
            id: id.map(str::to_owned),
            address,
        }
    }

    /// Whether the instance at this address is still that object, as far as the id tells.
    pub fn is(&self, state: &State, instance: usize) -> bool {
        match &self.id {
            Some(id) => state.attributes(instance).text("id") == Some(id),
            None => Self::of(state, instance).id.is_none(),
        }
    }

    pub fn find(&self, state: &State) -> Option<usize> {
        state
            .objects_at(&self.address)
            .find(|&index| state.instances[index].deposed.as_deref() == self.deposed.as_deref())
    }

    /// This object once the change has repointed it.
    pub(super) fn after(&self, change: &StateChange) -> Self {
        let new_id = change.sets().iter().find(|set| set.name() == "id").and_then(|set| set.new.as_ref()?.as_str());
        Self { id: new_id.map(str::to_owned).or(self.id.clone()), ..self.clone() }
    }
}

impl Set {
    pub(super) fn untainting() -> Self {
        Self { path: STATUS.to_owned(), at: None, old: Some("tainted".into()), new: None }
    }

    pub(super) fn taints(&self) -> bool {
        self.inverse() == Self::untainting()
    }

    /// Whether it takes a taint away, or gives it back in an undo.
    pub fn is_of_taint(&self) -> bool {
        [self.clone(), self.inverse()].contains(&Self::untainting())
    }

    /// `text` with this part replaced, if the old part stands there whole.
    pub(super) fn replace_part(&self, text: &str) -> Option<String> {
        let (before, rest) = text.split_at_checked(self.at?)?;
        let after = rest.strip_prefix(self.old.as_ref()?.as_str()?)?;
        let new = self.new.as_ref()?.as_str()?;
        (!after.starts_with(|c: char| c.is_ascii_alphanumeric())).then(|| format!("{before}{new}{after}"))
    }

    pub(super) fn inverse(&self) -> Self {
        Self { old: self.new.clone(), new: self.old.clone(), ..self.clone() }
    }

    /// The path as an operator reads it: `id`, `identity.version_id`.
    pub fn name(&self) -> String {
        let steps = self.path.split('/').skip(1).skip_while(|step| ["attributes", "attributes_flat"].contains(step));
        steps.map(pointer_step).collect::<Vec<_>>().join(".")
    }
}

impl fmt::Display for StateChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (repair, deposed) = match self {
            Self::Repoint { attributes, .. } if attributes[..] == [Set::untainting()] => ("untaint", &None),
            Self::Repoint { attributes, .. } if attributes[..] == [Set::untainting().inverse()] => ("taint", &None),
            Self::Repoint { .. } => ("repoint", &None),
            Self::Adopt(_) => ("adopt", &None),
            Self::Rename { address, to } => return write!(f, "rename {address} to {to}"),
            Self::Set(change) => return write!(f, "set {} of {}", change.name(), change.address),
            Self::ReplaceProvider { .. } => ("replace the provider of", &None),
            Self::Forget(object) => ("forget", &object.deposed),
            Self::PutBack { object, .. } => ("put-back", &object.deposed),
        };
        write!(f, "{repair} {}", self.address())?;
        deposed.iter().try_for_each(|id| write!(f, " (deposed object {id})"))
    }
}
