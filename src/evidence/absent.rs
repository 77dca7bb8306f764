//! The instances that the configuration declares and the state lacks, with the objects that they would stand for.

use std::cell::{Cell, RefCell};

use foldhash::HashSet;

use super::Providers;
use crate::config::{Config, Declared};
use crate::plan::{Action, Change};
use crate::state::{Address, Mode, State};
use crate::stores::{Inventory, Locator, Named, Reference, ResourceType, Version, find_resource_type, id_of_new};

/// A key is in a key ring, which is in nothing; this ends a configuration in which names lead in a circle.
const PARENT_LIMIT: usize = 3;

#[derive(Clone, Debug)]
pub struct Absent {
    pub address: Address,
    pub resource_type: &'static ResourceType,
    /// Under the name that its object has in this state.
    pub named: Named,
    /// What it lies in, where that is absent too and is no object of a store: a key ring. Each with its id.
    pub parents: Vec<(Address, String)>,
    /// The version that an ephemeral resource reads.
    pub version: Version,
}

#[derive(Debug, Default)]
pub struct Absentees {
    /// In the order of their addresses.
    pub named: Vec<Absent>,
    /// They read an object in each run, and leave nothing in a state.
    pub ephemeral: Vec<Absent>,
    /// The resources and modules that may declare more, as their keys or their files cannot be read.
    pub unknown: Vec<String>,
}

struct AbsenceSearch<'a> {
    inventory: &'a Inventory,
    state: &'a State,
    providers: Providers<'a>,
    /// The absent parents that the last name was put together from.
    parents: RefCell<Vec<(Address, String)>>,
    /// Whether the last name needs an argument that is set, but not known yet. A default would name another object.
    lacks_argument: Cell<bool>,
}

impl Absentees {
    /// With a plan, these are the instances that it creates, whether or not the state had them before the refresh.
    pub fn of(state: &State, inventory: &Inventory, providers: Providers) -> Self {
        let search =
            AbsenceSearch { state, inventory, providers, parents: RefCell::default(), lacks_argument: Cell::default() };
        let (mut addresses, mut unknown) = (Vec::new(), Vec::new());
        if let Some(plan) = providers.plan {
            let creates = plan.changes.iter().filter(|it| matches!(it.action, Action::Create | Action::Replace));
            addresses.extend(creates.map(|change| change.address.clone()));
        }
        if let Some(config) = providers.config.filter(|_| !providers.plan.is_some_and(|plan| plan.is_complete)) {
            unknown = search.add_declared(config, &mut addresses);
        }
        addresses.sort();
        addresses.dedup();
        let named: Vec<_> = addresses.into_iter().filter_map(|address| search.named(address)).collect();
        let mut all = Self { named, ephemeral: Vec::new(), unknown };
        all.add_ephemeral(&search);
        all
    }

    fn add_ephemeral(&mut self, search: &AbsenceSearch) {
        let Some(config) = search.providers.config else { return };
        let declared = config.instances_in_mode(Mode::Ephemeral, &|type_name| find_resource_type(type_name).is_some());
        self.unknown.extend(declared.unknown.iter().map(Address::in_configuration));
        let (created, mut locator) =
            (HashSet::from_iter(self.named.iter().map(|it| &it.named.target)), Locator::new(search.state));
        for address in declared.known {
            let Some(mut reader) = search.named(address.clone()) else {
                // A name that is computed from something new is judged by the plan that creates it.
                self.unknown.extend(created.is_empty().then(|| address.to_string()));
                continue;
            };
            if created.contains(&reader.named.target) {
                continue;
            }
            let provider = search.providers.name_of(reader.named.target.store(), &address);
            let located = Reference::new(locator.locate(&reader.named.target, &provider, None), Version::Whole);
            reader.named.target = search.inventory.canonicalize(located).target;
            let version = ["version", "version_id"].iter().find_map(|argument| search.argument(&address, argument, 0));
            let version = version.filter(|id| reader.named.target.accepts_version(id) && id != "0");
            self.ephemeral
                .push(Absent { version: version.map_or(Version::Latest, |id| Version::Exact(id.into())), ..reader });
        }
    }

    pub fn get(&self, address: &Address) -> Option<&Absent> {
        self.named.binary_search_by(|absent| absent.address.cmp(address)).ok().map(|index| &self.named[index])
    }
}

impl Absent {
    pub fn reference(&self) -> Reference {
        Reference::new(self.named.target.clone(), self.version.clone())
    }
}

impl AbsenceSearch<'_> {
    fn named(&self, address: Address) -> Option<Absent> {
        let resource_type = find_resource_type(&address.type_name)?;
        (_, _) = (self.parents.take(), self.lacks_argument.take());
        let named = (resource_type.applying.names)(&|argument| self.argument(&address, argument, PARENT_LIMIT));
        let mut named = named.filter(|_| !self.lacks_argument.get())?;
        let target = self.providers.through(&address, named.target);
        named.target = self.inventory.canonicalize(Reference::new(target, Version::Whole)).target;
        Some(Absent { address, resource_type, named, parents: self.parents.take(), version: Version::Whole })
    }

    /// Returns what cannot be listed.
    fn add_declared(&self, config: &Config, addresses: &mut Vec<Address>) -> Vec<String> {
        let state = self.state;
        let is_wanted = |type_name: &str| {
            find_resource_type(type_name).is_some_and(|resource_type| resource_type.applying.is_precious)
        };
        let resources = (0..state.resources.len()).filter(|&index| is_wanted(&state.resources[index].type_name));
        let recorded: HashSet<_> = resources
            .flat_map(|resource| state.instances_of(resource))
            .map(|instance| config.after_moves(&state.address(instance)))
            .collect();
        let declared = config.instances_of(&is_wanted);
        let is_absent = |address: &Address| !recorded.contains(address) && config.imports(address) == Declared::No;
        addresses.extend(declared.known.into_iter().filter(is_absent));
        declared.unknown.iter().filter(|address| !state.has_resource(address)).map(Address::in_configuration).collect()
    }

    /// From the plan; or else from the configuration, where an absent parent has the id that its own arguments give.
    fn argument(&self, address: &Address, argument: &str, parents_left: usize) -> Option<String> {
        let change = self.providers.plan.and_then(|plan| plan.change(address));
        let planned = |change: &Change| change.after.node().argument(argument).as_plain().map(str::to_owned);
        let resolve = |other: &Address, attribute: &str| self.attribute(other, attribute, parents_left);
        let block = self.providers.config.and_then(|config| config.block(address));
        let is_set = block.as_ref().is_some_and(|block| !block.is_null(argument));
        match change.and_then(planned).filter(|value| !value.is_empty()) {
            Some(value) => Some(value),
            None if is_set => {
                let text = block?.text_of(argument, &resolve);
                self.lacks_argument.set(self.lacks_argument.get() || text.is_none());
                text
            }
            None => self.providers.default_argument(address, argument),
        }
    }

    fn attribute(&self, address: &Address, attribute: &str, parents_left: usize) -> Option<String> {
        let plan = self.providers.plan;
        let is_new = plan.and_then(|plan| plan.change(address)).is_some_and(|it| it.is_unknown(attribute));
        let recorded = || self.state.find(address).map(|instance| self.state.attributes(instance));
        match plan.and_then(|plan| plan.refreshed(address)).or_else(recorded).filter(|_| !is_new) {
            Some(attributes) => attributes.get(attribute).as_plain().map(str::to_owned),
            None if address.mode == Mode::Managed && ["id", "arn"].contains(&attribute) => {
                let parents_left = parents_left.checked_sub(1)?;
                let id = id_of_new(&address.type_name, &|argument| self.argument(address, argument, parents_left))?;
                let is_other = find_resource_type(&address.type_name).is_none();
                self.parents.borrow_mut().extend(is_other.then(|| (address.clone(), id.clone())));
                Some(id)
            }
            None => None,
        }
    }
}
