//! A plan. It holds secrets, so nothing here has a `Debug` form that shows a value.

mod configuration;
mod listing;
mod origin;
mod outline;
mod read;
mod recorded_state;
mod references;

use std::collections::BTreeSet;
use std::fmt;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use configuration::ShownProviders;
pub use listing::PlanListing;
pub use references::References;

use crate::state::{Address, Mode, Node};

#[derive(Default)]
pub struct Plan {
    /// Planning stopped at an error, so the changes are only those found until then.
    pub is_errored: bool,
    /// It has every declared instance: it did not fail, and nothing was targeted or deferred.
    pub is_complete: bool,
    /// It was made with `-refresh-only`, so its apply only saves what the refresh found.
    pub is_refresh_only: bool,
    pub made_at: Option<Timestamp>,
    pub changes: Vec<Change>,
    /// The addresses of the providers' actions that the apply invokes.
    pub invocations: Vec<String>,
    /// The outputs that stay, and whose new value is known only after the apply.
    pub unknown_outputs: HashSet<String>,
    /// Another stack may read these.
    pub output_changes: Vec<PlannedOutput>,
    pub variables: Map<String, Value>,
    pub references: References,
    providers: ShownProviders,
    /// The current object's change, by its address in the plan, and by its address in the state.
    by_address: HashMap<Address, usize>,
    by_previous_address: HashMap<Address, usize>,
    /// What the refresh changed or dropped, with the values from before it.
    drift: HashMap<Address, Drift>,
    /// Every instance after the refresh, data sources too.
    refreshed: HashMap<Address, Refreshed>,
    /// The outputs before the apply.
    outputs: Values,
}

pub struct Change {
    pub address: Address,
    /// Where a `moved` block takes it from.
    pub previous_address: Option<Address>,
    pub is_deposed: bool,
    pub action: Action,
    pub reason: Reason,
    /// The arguments whose change forces the replacement.
    pub forced_by: Vec<String>,
    pub is_import: bool,
    /// A replacement that forgets the old object, and does not delete it.
    pub keeps_old_object: bool,
    /// A replacement that makes the new object before the old one goes.
    pub creates_first: bool,
    /// As the refresh found it.
    pub before: Values,
    pub after: Values,
    /// Each has the shape of its values, with `true` where one is unknown or sensitive.
    pub after_unknown: Values,
    pub before_sensitive: Values,
    pub after_sensitive: Values,
}

pub struct PlannedOutput {
    pub name: String,
    pub action: Action,
    /// Before or after the apply.
    pub is_sensitive: bool,
    pub before: Values,
    pub after: Values,
    pub after_unknown: Values,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Nothing,
    Read,
    Create,
    Update,
    Replace,
    Delete,
    /// A `removed` block takes it out of the state, and the object stays.
    Forget,
}

/// Why an instance is replaced or deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Arguments,
    Tainted,
    /// By `-replace`, `replace_triggered_by` or `-destroy`.
    Requested,
    NotDeclared,
}

/// As in Terraform's summary, a replacement counts as one to add and one to destroy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub add: usize,
    pub change: usize,
    pub destroy: usize,
}

/// An instance's attributes, kept as text until they are needed.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Values(Option<Box<RawValue>>);

struct Drift {
    is_dropped: bool,
    before: Values,
    before_sensitive: Values,
}

struct Refreshed {
    schema_version: u64,
    values: Values,
    sensitive: Values,
    dependencies: Vec<String>,
}

impl Plan {
    fn push(&mut self, change: Change) {
        // OpenTofu lists its ephemeral resources, which change nothing.
        if change.address.mode == Mode::Ephemeral {
            return;
        }
        if !change.is_deposed {
            self.by_address.insert(change.address.clone(), self.changes.len());
            self.by_previous_address
                .extend(change.previous_address.clone().map(|address| (address, self.changes.len())));
        }
        self.changes.push(change);
    }

    pub fn change(&self, address: &Address) -> Option<&Change> {
        self.by_address.get(address).map(|&index| &self.changes[index])
    }

    /// The change to the instance that the state has at this address.
    pub fn change_of_recorded(&self, address: &Address) -> Option<&Change> {
        self.by_previous_address.get(address).map(|&index| &self.changes[index]).or_else(|| self.change(address))
    }

    /// Whether the configuration has this instance. `None` where the plan does not cover it.
    pub fn declares(&self, address: &Address) -> Option<bool> {
        match self.change_of_recorded(address) {
            Some(change) if change.action == Action::Delete => (change.reason == Reason::NotDeclared).then_some(false),
            Some(change) => Some(change.action != Action::Forget),
            // A data source has a change only where it is read during the apply.
            None => (self.is_complete && address.mode == Mode::Managed).then_some(false),
        }
    }

    /// Whether the provider looked for the object of the state's instance, and found it.
    pub fn refresh_found(&self, address: &Address) -> bool {
        self.change_of_recorded(address).is_some_and(|change| change.before.0.is_some())
    }

    /// Whether the refresh found another value of this argument than the state has.
    pub fn has_drifted(&self, change: &Change, argument: &str) -> bool {
        let differs = |drift: &Drift| !drift.before.node().get(argument).equals(change.before.node().get(argument));
        self.drift.get(&change.address).is_some_and(differs)
    }

    /// An instance's attributes before the refresh, if the refresh changed or dropped it.
    pub fn before_drift(&self, address: &Address) -> Option<Node<'_>> {
        self.drift.get(address).map(|drift| drift.before.node())
    }

    pub fn drifted_addresses(&self) -> impl Iterator<Item = &Address> {
        self.drift.keys()
    }

    /// Which of an instance's attributes are sensitive after the refresh, or else were before it.
    pub fn sensitive_marks(&self, address: &Address) -> Option<Node<'_>> {
        match self.refreshed.get(address) {
            Some(instance) => Some(instance.sensitive.node()),
            None => self.drift.get(address).map(|drift| drift.before_sensitive.node()),
        }
    }

    /// An instance's attributes after the refresh.
    pub fn refreshed(&self, address: &Address) -> Option<Node<'_>> {
        self.refreshed.get(address).map(|instance| instance.values.node())
    }

    /// An attribute as the providers' blocks see it during the apply. `None` unless the plan is sure of it.
    pub fn attribute_at_apply(&self, address: &Address, attribute: &str) -> Option<Value> {
        // A plan that failed or was targeted has kept some of the state's old values.
        if !self.is_complete {
            return None;
        }
        let is_unchanged = self.change(address).is_none_or(|change| change.action == Action::Nothing);
        let values = if is_unchanged { self.refreshed(address)? } else { self.change(address)?.after.node() };
        // A changed list or object may lack parts that are not known yet.
        let value = values.member(attribute).filter(|value| is_unchanged || value.as_plain().is_some())?;
        serde_json::from_str(value.reveal()).ok()
    }

    pub fn refreshed_addresses(&self) -> impl Iterator<Item = &Address> {
        self.refreshed.keys()
    }

    pub fn changes_outputs(&self) -> bool {
        !self.output_changes.is_empty()
    }

    pub fn totals(&self) -> Totals {
        let count = |actions: &[Action]| self.changes.iter().filter(|change| actions.contains(&change.action)).count();
        Totals {
            add: count(&[Action::Create, Action::Replace]),
            change: count(&[Action::Update]),
            destroy: self.changes.iter().filter(|change| change.deletes()).count(),
        }
    }
}

impl Change {
    /// From the first step of each path that forces the replacement. A later step can be a key that the user chose.
    fn distinct_arguments<'a>(first_steps: impl Iterator<Item = &'a str>) -> Vec<String> {
        BTreeSet::from_iter(first_steps).into_iter().map(str::to_owned).collect()
    }

    /// In the object, or only in the state.
    pub fn changes_anything(&self) -> bool {
        self.action != Action::Nothing || self.is_import || self.previous_address.is_some()
    }

    /// The address that the state has for it.
    pub fn recorded_address(&self) -> &Address {
        self.previous_address.as_ref().unwrap_or(&self.address)
    }

    /// Whether the apply deletes the instance's object, alone or in a replacement.
    pub fn deletes(&self) -> bool {
        self.action == Action::Delete || (self.action == Action::Replace && !self.keeps_old_object)
    }

    /// Whether any part of the argument's value is known only after the apply.
    pub fn has_unknown_part(&self, argument: &str) -> bool {
        has_mark(self.after_unknown.node().get(argument))
    }

    /// The arguments and attributes that the apply changes, or may change.
    pub fn changed_names(&self) -> Vec<String> {
        let (before, after, unknown) = (self.before.node(), self.after.node(), self.after_unknown.node());
        let names = BTreeSet::from_iter(before.members().iter().chain(after.members()).map(|(name, _)| &**name));
        let is_changed = |name: &&str| has_mark(unknown.get(name)) || !before.get(name).equals(after.get(name));
        names.into_iter().filter(is_changed).map(str::to_owned).collect()
    }

    /// Whether the argument's value is known only after the apply.
    pub fn is_unknown(&self, argument: &str) -> bool {
        self.after_unknown.node().get(argument).as_plain() == Some("true")
    }
}

impl PlannedOutput {
    /// `action` is Terraform's word. One that tfmend does not know counts as an update.
    fn without_values(name: String, action: Option<&str>) -> Self {
        let action = match action {
            Some("create") => Action::Create,
            Some("delete") => Action::Delete,
            _ => Action::Update,
        };
        let (before, after, after_unknown) = Default::default();
        Self { name, action, is_sensitive: false, before, after, after_unknown }
    }
}

impl Action {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Nothing => "no-op",
            Self::Read => "read",
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::Forget => "forget",
        }
    }
}

/// Whether a tree of marks, such as `after_unknown`, marks anything.
pub fn has_mark(marks: &Node) -> bool {
    marks.as_plain() == Some("true")
        || marks.items().iter().any(has_mark)
        || marks.members().iter().any(|(_, inner)| has_mark(inner))
}

impl Values {
    pub fn node(&self) -> Node<'_> {
        Node::of(self.0.as_deref().map_or("null", RawValue::get))
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Plan({:?})", self.totals())
    }
}
