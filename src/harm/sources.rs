//! Which instance of a resource another instance uses. A plan's references and a state's dependencies have no keys.

use foldhash::HashMap;

use crate::plan::{Action, Change, Plan};
use crate::state::address::ModuleStep;
use crate::state::{Address, Mode};

pub struct Sources<'a> {
    plan: &'a Plan,
    /// By resource, as `dependencies` spell it.
    resources: HashMap<String, PlannedResource<'a>>,
}

struct PlannedResource<'a> {
    module: &'a [ModuleStep],
    /// The resource's instances, listed under each module instance that contains them.
    within: HashMap<&'a [ModuleStep], Instances<'a>>,
}

/// A summary of some instances. It is worked out once, so that thousands of users do not each go through all of them.
#[derive(Default)]
pub struct Instances<'a> {
    pub all: Vec<&'a Change>,
    /// The first that is created, replaced, or read only during the apply.
    pub pending: Option<&'a Change>,
    /// The first that is created, and that the state did not have before the refresh.
    pub unrecorded: Option<&'a Change>,
    pub has_deletion: bool,
}

pub enum Used<'s, 'a> {
    /// The instance with the user's own keys, or the only one.
    SameKeys(&'a Change),
    OneOf(&'s Instances<'a>),
}

impl<'a> Sources<'a> {
    pub fn of(plan: &'a Plan, is_recorded: impl Fn(&Address) -> bool) -> Self {
        let mut resources = HashMap::default();
        for change in plan.changes.iter().filter(|change| !change.is_deposed) {
            let (module, name) = (&*change.address.module, change.address.in_configuration());
            let resource =
                resources.entry(name).or_insert_with(|| PlannedResource { module, within: HashMap::default() });
            let is_unrecorded = change.action == Action::Create && !is_recorded(&change.address);
            for depth in 0..=module.len() {
                let instances = resource.within.entry(&module[..depth]).or_default();
                instances.all.push(change);
                instances.pending = instances.pending.or(is_pending(change).then_some(change));
                instances.unrecorded = instances.unrecorded.or(is_unrecorded.then_some(change));
                instances.has_deletion |= change.action == Action::Delete;
            }
        }
        Self { plan, resources }
    }

    /// The instances of `resource` that `user` may use. One instance of a module cannot refer to another instance of
    /// that module, so only those in the user's own count.
    pub fn used_by<'s>(&'s self, user: &'a Address, resource: &str) -> Option<Used<'s, 'a>> {
        let resource = self.resources.get(resource)?;
        let shared = resource.module.iter().zip(&*user.module).take_while(|(a, b)| a.name == b.name).count();
        let instances = resource.within.get(&user.module[..shared])?;
        let [first, last] = [instances.all.first()?, instances.all.last()?].map(|it| it.address.with_keys_of(user));
        // A plan lists a data source only if it is read during the apply. So the one with the user's keys may be
        // absent.
        let same_keys = self.plan.change(&first).filter(|_| first == last);
        let is_read_already = first == last && first.mode == Mode::Data && self.plan.refreshed(&first).is_some();
        same_keys.map(Used::SameKeys).or((!is_read_already).then_some(Used::OneOf(instances)))
    }
}

impl<'a> Used<'_, 'a> {
    /// The used instance that is created, replaced or read late. Among several, it counts only if the user's value is
    /// unknown.
    pub fn pending(&self, is_unknown: bool) -> Option<&'a Change> {
        match *self {
            Self::SameKeys(change) => is_pending(change).then_some(change),
            Self::OneOf(instances) => instances.pending.filter(|_| is_unknown),
        }
    }
}

fn is_pending(change: &Change) -> bool {
    matches!(change.action, Action::Create | Action::Replace | Action::Read)
}
