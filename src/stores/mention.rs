//! One place in a state that names something in a store.

use std::sync::Arc;

use super::{Condition, Owns, Reference, ResourceType};
use crate::state::{Mode, Node, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    Instance(usize),
    Output(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Producer,
    /// A data source: read again at each plan, so it is evidence and never patched.
    Reader,
    Consumer,
}

/// What an old version means where this reference stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// It is a fault. `versionless` says whether the attribute would take a reference without one.
    Follows { versionless: bool },
    /// It is right: data depends on that very version.
    Pinned,
    /// The service takes no notice of it.
    Ignored,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub holder: Holder,
    pub role: Role,
    pub usage: Usage,
    /// It stands in a secret's own value, so it is not shown.
    pub hidden: bool,
    /// It can hold the keys of a sensitive map. Show it only through `shown_path`.
    pub path: Arc<str>,
    pub(super) masked_path: Option<Arc<String>>,
    pub(super) text: Arc<str>,
    pub reference: Reference,
    /// Only a producer or a store's data source has one.
    pub(super) resource_type: Option<&'static ResourceType>,
    /// What it says of the object, unless that is fine.
    pub(super) condition: Option<Box<Condition>>,
}

impl Mention {
    /// As it is written, unless it stands in a secret.
    pub fn shown(&self) -> Option<&str> {
        (!self.hidden).then_some(&self.text)
    }

    pub fn shown_path(&self) -> &str {
        self.masked_path.as_deref().map_or(&self.path, String::as_str)
    }

    pub fn resource_type(&self) -> Option<&'static ResourceType> {
        self.resource_type
    }

    /// Whether its type stands for the object itself, and not for one version or an attachment.
    pub fn is_of_whole_object(&self) -> bool {
        self.resource_type().is_some_and(|resource_type| resource_type.owns == Owns::Object)
    }

    pub fn condition(&self) -> &Condition {
        self.condition.as_deref().unwrap_or(&Condition::Fine)
    }
}

impl Holder {
    pub fn instance(self) -> Option<usize> {
        match self {
            Self::Instance(index) => Some(index),
            Self::Output(_) => None,
        }
    }

    /// Its role towards an object that it does not manage.
    pub fn role_as_user(self, state: &State) -> Role {
        let is_data = self.instance().is_some_and(|index| state.resource_of(index).mode == Mode::Data);
        if is_data { Role::Reader } else { Role::Consumer }
    }

    pub fn label(self, state: &State) -> String {
        match self {
            Self::Instance(index) => state.address(index).to_string(),
            Self::Output(index) => format!("output.{}", state.outputs[index].name),
        }
    }

    /// The JSON text of `values`, which is quicker to compare.
    pub fn raw_values(self, state: &State) -> &str {
        match self {
            Self::Instance(index) => state.raw_attributes(index),
            Self::Output(index) => state.output(index).reveal(),
        }
    }

    /// The tree in which its references stand.
    pub fn values(self, state: &State) -> Node<'_> {
        match self {
            Self::Instance(index) => state.attributes(index),
            Self::Output(index) => state.output(index),
        }
    }
}
