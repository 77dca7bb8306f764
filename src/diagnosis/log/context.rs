//! A log beside one state. Every look-up is indexed, because a log can have an error for each instance.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::index::LazyIndex;
use crate::config::{Config, Declared};
use crate::diagnosis::object_key::ObjectKey;
use crate::evidence::log::{Activity, Log, LoggedAddress, PrintedAction, PrintedChange, ProgressLine, Unit, squeeze};
use crate::evidence::{Absentees, ProviderDefaults, Providers, Status};
use crate::state::{Address, Mode, State};
use crate::stores::{Class, Holder, Inventory, Mention, Role, Store, Target};

/// What is known besides the log and the state.
#[derive(Clone, Copy)]
pub struct Background<'a> {
    /// What the cloud or the operator said.
    pub known: &'a dyn Fn(&Target) -> Option<Status>,
    /// Whether an address belongs in this state.
    pub expected: &'a dyn Fn(&Address) -> Declared,
    pub config: Option<&'a Config>,
}

impl Default for Background<'_> {
    fn default() -> Self {
        Self { known: &|_| None, expected: &|_| Declared::No, config: None }
    }
}

pub struct LogContext<'a> {
    pub log: &'a Log,
    pub state: &'a State,
    pub inventory: &'a Inventory,
    pub background: Background<'a>,
    /// Every object that the state names, and their vaults.
    pub targets: HashSet<Target>,
    /// The instances that are not deposed.
    current: HashMap<Address, usize>,
    providers: HashSet<&'a str>,
    activities: HashSet<(Unit, Activity)>,
    progress: LazyIndex<(Unit, Address), &'a ProgressLine>,
    printed: LazyIndex<(Unit, Address), &'a PrintedChange>,
    printed_by_type: LazyIndex<(Unit, PrintedAction, String, Option<String>), &'a PrintedChange>,
    absent: OnceCell<Absentees>,
    by_block: LazyIndex<(Mode, String, String), usize>,
    by_squeezed_address: LazyIndex<String, usize>,
    by_object: LazyIndex<ObjectKey, usize>,
    by_id: LazyIndex<String, usize>,
    by_spelling: LazyIndex<(Store, String), Target>,
    by_outermost: LazyIndex<Target, &'a Mention>,
    containers: LazyIndex<Store, Target>,
}

impl<'a> LogContext<'a> {
    pub fn new(log: &'a Log, state: &'a State, inventory: &'a Inventory, background: Background<'a>) -> Self {
        Self {
            log,
            state,
            inventory,
            background,
            targets: inventory.targets().collect(),
            current: current_instances(state).collect(),
            providers: state.resources.iter().map(|resource| provider(&resource.type_name)).collect(),
            activities: log.progress.iter().map(|line| (line.unit, line.activity)).collect(),
            progress: LazyIndex::default(),
            printed: LazyIndex::default(),
            printed_by_type: LazyIndex::default(),
            absent: OnceCell::new(),
            by_block: LazyIndex::default(),
            by_squeezed_address: LazyIndex::default(),
            by_object: LazyIndex::default(),
            by_id: LazyIndex::default(),
            by_spelling: LazyIndex::default(),
            by_outermost: LazyIndex::default(),
            containers: LazyIndex::default(),
        }
    }

    /// What the cloud or the operator has settled.
    pub fn settled(&self, target: &Target) -> Option<Status> {
        (self.background.known)(target).filter(|status| !matches!(status, Status::Unknown { .. }))
    }

    /// Whether the state should have this address. With nothing to say so, the state must use the provider, and the
    /// run must have refreshed nothing: a run on this state would have refreshed this state's instances.
    pub fn expects(&self, address: &Address, unit: Unit) -> bool {
        match (self.background.expected)(address) {
            Declared::Unknown => {
                self.providers.contains(provider(&address.type_name)) && !self.run_has(unit, Activity::Refreshing)
            }
            declared => declared == Declared::Yes,
        }
    }

    pub fn run_has(&self, unit: Unit, activity: Activity) -> bool {
        self.activities.contains(&(unit, activity))
    }

    pub fn progress_at(
        &self,
        unit: Unit,
        address: &Address,
        activity: Activity,
    ) -> impl Iterator<Item = &'a ProgressLine> {
        self.progress_of(unit, address).iter().copied().filter(move |line| line.activity == activity)
    }

    pub fn last_activity(&self, unit: Unit, address: &Address) -> Option<Activity> {
        self.progress_of(unit, address).last().map(|line| line.activity)
    }

    fn progress_of(&self, unit: Unit, address: &Address) -> &[&'a ProgressLine] {
        let entries = || self.log.progress.iter().map(|line| ((line.unit, line.address.clone()), line));
        self.progress.get(&(unit, address.clone()), entries)
    }

    /// What the last printed plan does to the current object at this address.
    pub fn printed_at(&self, unit: Unit, address: &Address) -> Option<&'a PrintedChange> {
        let is_of_current =
            |it: &&PrintedChange| !matches!(it.action, PrintedAction::Drift | PrintedAction::DestroyDeposed);
        let entries = || self.log.changes.iter().filter(is_of_current).map(|it| ((it.unit, it.at.address.clone()), it));
        self.printed.get(&(unit, address.clone()), entries).last().copied()
    }

    /// The printed changes to one type, or to its blocks of one name. A log that repeats its plan gives each once.
    pub fn printed_of_type(
        &self,
        unit: Unit,
        action: PrintedAction,
        type_name: &str,
        name: Option<&str>,
    ) -> &[&'a PrintedChange] {
        let keys = |it: &'a PrintedChange| {
            let Address { type_name, name, .. } = &it.at.address;
            [None, Some(name.clone())].map(|name| ((it.unit, it.action, type_name.clone(), name), it))
        };
        let is_last =
            |it: &&PrintedChange| self.printed_at(it.unit, &it.at.address).is_some_and(|last| std::ptr::eq(last, *it));
        let key = (unit, action, type_name.to_owned(), name.map(str::to_owned));
        self.printed_by_type.get(&key, || self.log.changes.iter().filter(is_last).flat_map(keys))
    }

    /// The object that the configuration gives to an address which the state lacks.
    pub fn declared_at(&self, address: &Address) -> Option<Target> {
        let absent = self.absent.get_or_init(|| {
            let providers =
                Providers { config: self.background.config, plan: None, defaults: &ProviderDefaults::default() };
            Absentees::of(self.state, self.inventory, providers)
        });
        Some(absent.get(address)?.named.target.clone())
    }

    pub fn instance(&self, address: &Address) -> Option<usize> {
        self.current.get(address).copied()
    }

    /// The instances that a logged address may mean, in the state's order.
    pub fn instances_at(&self, LoggedAddress { address, exact }: &LoggedAddress) -> Vec<usize> {
        if !exact {
            let block = |address: &Address| (address.mode, address.type_name.clone(), address.name.clone());
            let entries = || current_instances(self.state).map(|(address, index)| (block(&address), index));
            return self.by_block.get(&block(address), entries).to_vec();
        }
        if let Some(instance) = self.instance(address) {
            return vec![instance];
        }
        // Compare without white space, because the log may have wrapped a line in the middle of a key.
        let squeezed = |address: &Address| squeeze(&address.to_string());
        let entries = || current_instances(self.state).map(|(address, index)| (squeezed(&address), index));
        self.by_squeezed_address.get(&squeezed(address), entries).to_vec()
    }

    /// The instances that record a dependency on this address's block, in the state's order.
    pub fn dependents(&self, address: &Address) -> &[usize] {
        self.state.depending_on(&address.in_configuration())
    }

    /// The managed instances that have this id or ARN.
    pub fn with_id(&self, id: &str) -> &[usize] {
        let ids = |index: usize| {
            let attributes = self.state.attributes(index);
            let mut ids: Vec<_> =
                ["id", "arn"].iter().filter_map(|name| attributes.text(name)).map(str::to_owned).collect();
            ids.dedup();
            ids.into_iter().map(move |id| (id, index))
        };
        let is_managed = |index: &usize| self.state.resource_of(*index).mode == Mode::Managed;
        self.by_id.get(&id.to_owned(), || (0..self.state.instances.len()).filter(is_managed).flat_map(ids))
    }

    /// The instances that manage this one's object, itself among them.
    pub fn managing_same_object(&self, instance: usize) -> &[usize] {
        let entries = || (0..self.state.instances.len()).filter_map(|it| Some((ObjectKey::of(self.state, it)?, it)));
        ObjectKey::of(self.state, instance).map_or(&[], |key| self.by_object.get(&key, entries))
    }

    pub fn has(&self, target: &Target) -> bool {
        self.targets.contains(target)
    }

    /// The state's targets that have this short name or this full spelling.
    pub fn targets_spelled(&self, store: Store, spelling: &str) -> &[Target] {
        let spellings = |target: &Target| {
            [target.short_name(), target.to_string()].map(|spelling| ((target.store(), spelling), target.clone()))
        };
        self.by_spelling.get(&(store, spelling.to_owned()), || self.targets.iter().flat_map(spellings))
    }

    pub fn containers(&self, store: Store) -> &[Target] {
        let containers = self.targets.iter().filter(|target| target.class() == Class::Container);
        self.containers.get(&store, || containers.map(|target| (target.store(), target.clone())))
    }

    pub fn mentions(&self, instance: usize) -> &'a [Mention] {
        &self.inventory.mentions[self.inventory.held_by(Holder::Instance(instance))]
    }

    /// The mentions of a vault and of the objects in it.
    pub fn mentions_within(&self, vault: &Target) -> &[&'a Mention] {
        let mentions = self.inventory.mentions.iter();
        self.by_outermost.get(vault, || mentions.map(|mention| (mention.reference.target.outermost(), mention)))
    }

    pub fn producers(&self, target: &Target) -> impl Iterator<Item = usize> {
        self.inventory.naming(target).filter_map(producing_instance)
    }

    /// The instances that manage an object in this vault.
    pub fn contents(&self, vault: &Target) -> impl Iterator<Item = usize> {
        let within = self.mentions_within(vault).iter().copied();
        within.filter(move |mention| mention.reference.target != *vault).filter_map(producing_instance)
    }
}

fn current_instances(state: &State) -> impl Iterator<Item = (Address, usize)> {
    let current = (0..state.instances.len()).filter(|&index| state.instances[index].deposed.is_none());
    current.map(|index| (state.address(index), index))
}

fn producing_instance(mention: &Mention) -> Option<usize> {
    mention.holder.instance().filter(|_| mention.role == Role::Producer)
}

fn provider(type_name: &str) -> &str {
    type_name.split_once('_').map_or(type_name, |(provider, _)| provider)
}
