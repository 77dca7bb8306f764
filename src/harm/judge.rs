//! What the rules share: the plan, the state before its refresh, the stores' answers, and what is still wanted.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use foldhash::HashMap;
use jiff::Timestamp;

use super::rotations::Rotations;
use super::sources::Sources;
use super::{Harm, HarmCause, Notice, Remark, Ruling, Uncertainty};
use crate::config::{Block, Config};
use crate::evidence::{Answers, Evidence, Planned, Search, Silence, Status, Wanted};
use crate::plan::{Action, Change, Plan};
use crate::state::{Address, Mode, Node, State};
use crate::stores::{
    Class, HarmKind, Inventory, Mention, Reference, ResourceType, Store, Target, Version, find_resource_type,
    judged_type,
};
use crate::values::OldValues;

/// The state that was planned, and all that bears on it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub state: &'a State,
    pub inventory: &'a Inventory,
    pub config: Option<&'a Config>,
    pub evidence: &'a Evidence,
    pub answers: &'a Answers<'a>,
    /// The other states of this run, by label.
    pub others: &'a [(&'a str, &'a State, &'a Inventory)],
    /// What the secrets of those states and this one have held before.
    pub old_values: &'a OldValues,
    /// Where only `errored.tfstate` has an object or a secret, and a merge cannot take it.
    pub unsaved_conflicts: &'a [Address],
    pub now: Timestamp,
}

pub(super) struct Judge<'a> {
    pub subject: Subject<'a>,
    pub planned: &'a Planned,
    pub plan: &'a Plan,
    /// The changes that create, and those that delete, something in each object.
    pub creating: HashMap<Target, Vec<&'a Change>>,
    pub deleting: HashMap<Target, Vec<&'a Change>>,
    /// The state's instances, by the address that the plan moves them to.
    recorded: OnceCell<HashMap<Address, usize>>,
    holding: OnceCell<HashMap<Target, Vec<(&'a Address, Reference)>>>,
    created_in: OnceCell<HashMap<Target, Vec<Target>>>,
    sources: OnceCell<Sources<'a>>,
    rotations: OnceCell<Rotations<'a>>,
    stores_being_set_up: OnceCell<Vec<Store>>,
    pub wanted: RefCell<Wanted>,
    /// For the change that is being judged: its objections beside the one that its rule returns.
    pub further_objections: RefCell<Vec<Ruling>>,
    pub notices: RefCell<Vec<Remark<Notice>>>,
}

/// A change to an instance of a store's type.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub change: &'a Change,
    pub resource_type: &'static ResourceType,
}

impl<'a> Judge<'a> {
    pub fn new(subject: Subject<'a>, planned: &'a Planned) -> Self {
        let mut judge = Self {
            subject,
            planned,
            plan: &planned.plan,
            creating: HashMap::default(),
            deleting: HashMap::default(),
            recorded: OnceCell::new(),
            holding: OnceCell::new(),
            created_in: OnceCell::new(),
            sources: OnceCell::new(),
            rotations: OnceCell::new(),
            wanted: RefCell::default(),
            further_objections: RefCell::default(),
            stores_being_set_up: OnceCell::new(),
            notices: RefCell::default(),
        };
        for step in planned.plan.changes.iter().filter_map(Step::of) {
            if let Some(new) = judge.newly_named(step) {
                judge.creating.entry(new).or_default().push(step.change);
            }
            if step.change.deletes()
                && let Some(old) = judge.before(step)
            {
                judge.deleting.entry(old.target).or_default().push(step.change);
            }
        }
        judge
    }

    /// The object that the change brings into being. An update does so where it moves a mount.
    fn newly_named(&self, step: Step) -> Option<Target> {
        match step.change.action {
            Action::Create | Action::Replace => self.planned_target(step),
            Action::Update if step.resource_type.applying.value.is_none() => {
                let new = self.named_by(step, &step.change.after.node())?;
                (self.named_by(step, &step.change.before.node())? != new).then_some(new)
            }
            _ => None,
        }
    }

    /// The state's own instance, from before the refresh.
    pub fn recorded(&self, change: &Change) -> Option<usize> {
        if change.is_deposed { None } else { self.recorded_at(&change.address) }
    }

    pub fn recorded_at(&self, address: &Address) -> Option<usize> {
        self.recorded.get_or_init(|| after_moves(self.subject.state, self.plan)).get(address).copied()
    }

    pub fn recorded_mention(&self, change: &Change) -> Option<&'a Mention> {
        self.subject.inventory.produced_by(self.recorded(change)?)
    }

    pub fn block(&self, address: &Address) -> Option<Block<'a>> {
        self.subject.config?.block(address)
    }

    /// The object and version that the instance stands for after the refresh, under the state's name for the object.
    pub fn before(&self, step: Step) -> Option<Reference> {
        let values = step.change.before.node();
        let Some(claim) = (step.resource_type.read)(&values) else {
            // A scan records no reference for this type, so the object's name must come from its arguments.
            let is_unscanned = find_resource_type(&step.change.address.type_name).is_none();
            return Some(Reference::new(self.named_by(step, &values).filter(|_| is_unscanned)?, Version::Whole));
        };
        let seen = self.as_in_state(&step.change.address, claim.reference);
        match self.recorded_mention(step.change) {
            Some(recorded) => Some(Reference { target: recorded.reference.target.clone(), ..seen }),
            None => Some(seen),
        }
    }

    /// The object that a created instance will stand for.
    pub fn planned_target(&self, step: Step) -> Option<Target> {
        if find_resource_type(&step.change.address.type_name).is_none() {
            return self.named_by(step, &step.change.after.node());
        }
        self.subject.evidence.absent.get(&step.change.address).map(|absent| absent.named.target.clone())
    }

    fn named_by(&self, step: Step, values: &Node) -> Option<Target> {
        let text = |argument: &str| values.argument(argument).as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        let named = (step.resource_type.applying.names)(&text)?;
        Some(self.as_in_state(&step.change.address, Reference::new(named.target, Version::Whole)).target)
    }

    fn as_in_state(&self, address: &Address, seen: Reference) -> Reference {
        let Subject { evidence, config, inventory, .. } = self.subject;
        inventory.canonicalize(Reference { target: evidence.providers(config).through(address, seen.target), ..seen })
    }

    /// The instances that stand for the object after the refresh, data sources too, with their versions.
    pub fn holding(&self, target: &Target) -> &[(&'a Address, Reference)] {
        let index = self.holding.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::default();
            for address in self.plan.refreshed_addresses() {
                let Some(resource_type) = find_resource_type(&address.type_name) else { continue };
                let Some(claim) = self.plan.refreshed(address).and_then(|it| (resource_type.read)(&it)) else {
                    continue;
                };
                let reference = self.as_in_state(address, claim.reference);
                index.entry(reference.target.clone()).or_default().push((address, reference));
            }
            index
        });
        index.get(target).map_or(&[], Vec::as_slice)
    }

    /// What the plan creates in a vault or a mount.
    pub fn created_in(&self, container: &Target) -> &[Target] {
        let index = self.created_in.get_or_init(|| {
            let containers = self.creating.keys().filter(|target| target.class() == Class::Container);
            let by_name: HashMap<_, _> = containers.map(|container| (container.short_name(), container)).collect();
            // Some types give only a path, and no state says yet which part of it is the mount.
            let by_path = |item: &Target| {
                let path = item.short_name();
                path.match_indices('/').find_map(|(end, _)| by_name.get(&path[..end])).map(|&it| it.clone())
            };
            let mut index: HashMap<_, Vec<_>> = HashMap::default();
            for item in self.creating.keys() {
                let Some(container) = item.container().or_else(|| by_path(item)) else { continue };
                index.entry(container).or_default().push(item.clone());
            }
            index
        });
        index.get(container).map_or(&[], Vec::as_slice)
    }

    /// The versions of the object that a resource stands for after the refresh.
    pub fn managed_versions(&self, target: &Target) -> impl Iterator<Item = &str> {
        let resources = self.holding(target).iter().filter(|(address, _)| address.mode == Mode::Managed);
        resources.filter_map(|(_, held)| held.version.exact())
    }

    pub fn manages(&self, target: &Target, version: &str) -> bool {
        self.managed_versions(target).any(|managed| managed == version)
    }

    pub fn sources(&self) -> &Sources<'a> {
        self.sources.get_or_init(|| Sources::of(self.plan, |address| self.recorded_at(address).is_some()))
    }

    pub fn rotations(&self) -> &Rotations<'a> {
        self.rotations.get_or_init(|| Rotations::of(self))
    }

    /// The changes that create, or read only during the apply, what these arguments are computed from.
    pub fn pending_sources(&self, change: &'a Change, arguments: &[&str]) -> Vec<&'a Change> {
        let is_unknown = arguments.iter().any(|argument| change.is_unknown(argument));
        let resources = self.plan.references.sources(&change.address, arguments);
        let used = resources.iter().filter_map(|resource| self.sources().used_by(&change.address, resource));
        used.filter_map(|used| used.pending(is_unknown)).collect()
    }

    /// The store's answer about an object that this instance's change affects. The caller must handle a missing answer.
    pub fn status(&self, address: &Address, target: &Target) -> Result<&'a Status, Uncertainty> {
        let answers = self.subject.answers;
        answers.for_plan(target).map_err(|silence| {
            if silence == Silence::NotAsked && !answers.is_passed_over(target) {
                self.want_object(address, &Reference::new(target.clone(), Version::Whole));
            }
            Uncertainty::Unanswered(target.clone(), silence)
        })
    }

    /// Requests a check of this object, with the ids in this reference, before the next round of rulings.
    pub fn want_object(&self, address: &Address, reference: &Reference) {
        if !self.subject.evidence.further.objects.contains(&reference.target) {
            self.wanted.borrow_mut().objects.push((reference.clone(), address.clone()));
        }
    }

    pub fn search(&self, address: &Address, search: Search) -> Result<&'a [Target], Silence> {
        let Some(found) = self.subject.evidence.further.found.get(address) else {
            self.wanted.borrow_mut().searches.insert(address.clone(), search);
            return Err(Silence::NotAsked);
        };
        found.as_deref().map_err(Silence::clone)
    }

    /// The worst of these rulings, if there is any. The other objections are recorded too, because each needs its own
    /// allowance.
    pub fn worst_of(&self, mut rulings: Vec<Ruling>) -> Option<Ruling> {
        rulings.sort_by_key(Ruling::rank);
        let mut rulings = rulings.into_iter();
        let worst = rulings.next();
        self.further_objections.borrow_mut().extend(rulings.filter(Ruling::is_objection));
        worst
    }

    /// Whether the plan makes or changes something of the store's provider that holds no value, such as a mount.
    pub fn sets_something_up_in(&self, store: Store) -> bool {
        let sets_up = |change: &&Change| {
            matches!(change.action, Action::Create | Action::Replace | Action::Update)
                && Step::of(change).is_none_or(|step| step.resource_type.applying.value.is_none())
        };
        let find = || {
            let stores =
                self.plan.changes.iter().filter(sets_up).filter_map(|it| Store::of_type(&it.address.type_name));
            Vec::from_iter(BTreeSet::from_iter(stores))
        };
        self.stores_being_set_up.get_or_init(find).contains(&store)
    }

    pub fn notice(&self, address: &Address, what: Notice) {
        self.notices.borrow_mut().push(Remark { address: Some(address.clone()), what });
    }

    /// A harm that ends if Terraform ignores these arguments.
    pub fn unless_ignored(&self, harm: Harm, arguments: &[&str]) -> Harm {
        let Some(block) = self.block(&harm.address) else { return harm };
        let own_cure = block.location().installed.then(|| block.way_to_ignore(arguments, true));
        Harm { edits: block.edits_to_ignore(arguments), own_cure, ..harm }
    }
}

impl<'a> Step<'a> {
    /// `None` for another type, and for an instance that only configures the server.
    pub fn of(change: &'a Change) -> Option<Self> {
        if matches!(change.action, Action::Nothing | Action::Read | Action::Forget) {
            return None;
        }
        let step = Self { change, resource_type: judged_type(&change.address.type_name)? };
        (!step.is_setting()).then_some(step)
    }

    fn is_setting(self) -> bool {
        let Some(is_setting) = self.resource_type.applying.is_setting else { return false };
        let (before, after) = (self.change.before.node(), self.change.after.node());
        (self.change.action == Action::Create || is_setting(&before))
            && (self.change.action == Action::Delete || is_setting(&after))
    }

    /// Whether its delete leaves the value in the store, and readable.
    pub fn keeps_value(self) -> bool {
        self.change.keeps_old_object || self.resource_type.applying.is_abandoned(&self.change.before.node())
    }

    /// Whether its delete destroys the one version that it stands for.
    pub fn destroys_version(self) -> bool {
        self.change.deletes() && self.resource_type.destroys_version(&self.change.before.node())
    }

    pub fn harm(self, kind: HarmKind, target: Option<&Target>, cause: HarmCause) -> Harm {
        Harm::new(self.change.address.clone(), kind, target.cloned(), cause)
    }

    pub fn doubt(self, why: Uncertainty) -> Ruling {
        Ruling::doubt(&self.change.address, why)
    }
}

fn after_moves(state: &State, plan: &Plan) -> HashMap<Address, usize> {
    let moved = |address: Address| plan.change_of_recorded(&address).map_or(address, |change| change.address.clone());
    let current = (0..state.instances.len()).filter(|&index| state.instances[index].deposed.is_none());
    current.map(|index| (moved(state.address(index)), index)).collect()
}
