//! How two versions of a state differ, by addresses and attribute names. It holds no value.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Address, Node, State};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObjectDifference {
    pub address: Address,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deposed: Option<String>,
    pub change: ObjectChange,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectChange {
    Added,
    Removed,
    /// With the names of the attributes, and `status` for a taint.
    Changed(Vec<String>),
}

impl ObjectDifference {
    pub fn inverse(&self) -> Self {
        let change = match &self.change {
            ObjectChange::Added => ObjectChange::Removed,
            ObjectChange::Removed => ObjectChange::Added,
            changed => changed.clone(),
        };
        Self { change, ..self.clone() }
    }
}

impl State {
    /// What leads from this state to the other, in the order of the addresses.
    pub fn differences_to(&self, other: &Self) -> Vec<ObjectDifference> {
        let (ours, theirs) = (self.objects(), other.objects());
        let mut differences = Vec::new();
        for object in BTreeSet::from_iter(ours.keys().chain(theirs.keys())) {
            let change = match (ours.get(object), theirs.get(object)) {
                (Some(&own), Some(&twin)) => ObjectChange::Changed(self.changed_names(own, other, twin)),
                (Some(_), None) => ObjectChange::Removed,
                (None, _) => ObjectChange::Added,
            };
            if change != ObjectChange::Changed(Vec::new()) {
                differences.push(ObjectDifference {
                    address: object.0.clone(),
                    deposed: object.1.map(str::to_owned),
                    change,
                });
            }
        }
        differences
    }

    /// The names of the outputs that have another value in the other state, or that only one of the two has.
    pub fn outputs_unlike(&self, other: &Self) -> Vec<String> {
        let (ours, theirs) = (self.outputs_by_name(), other.outputs_by_name());
        let is_same = |name: &str| {
            let both = ours.get(name).zip(theirs.get(name));
            both.is_some_and(|(&own, &twin)| self.output(own).get("value").equals(other.output(twin).get("value")))
        };
        let names = BTreeSet::from_iter(ours.keys().chain(theirs.keys()));
        names.into_iter().filter(|name| !is_same(name)).map(|name| (*name).to_owned()).collect()
    }

    /// Each object by its address and its deposed key.
    pub fn objects(&self) -> BTreeMap<(Address, Option<&str>), usize> {
        let objects = self.instances.iter().enumerate();
        objects.map(|(index, instance)| ((self.address(index), instance.deposed.as_deref()), index)).collect()
    }

    pub fn outputs_by_name(&self) -> BTreeMap<&str, usize> {
        self.outputs.iter().enumerate().map(|(index, output)| (&*output.name, index)).collect()
    }

    fn changed_names(&self, own: usize, other: &Self, twin: usize) -> Vec<String> {
        let mut names = BTreeSet::new();
        if self.raw_attributes(own) != other.raw_attributes(twin) {
            let (ours, theirs) = (self.attributes(own), other.attributes(twin));
            let differs = |name: &str| !Node::equals(ours.get(name), theirs.get(name));
            let changed = ours.members().iter().chain(theirs.members()).filter(|(name, _)| differs(name));
            // In flat attributes, a map's keys follow the first dot, and those can be secret.
            names.extend(changed.filter_map(|(name, _)| name.split('.').next()).map(str::to_owned));
        }
        if self.instances[own].tainted != other.instances[twin].tainted {
            names.insert("status".to_owned());
        }
        names.into_iter().collect()
    }
}
