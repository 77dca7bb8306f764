//! A log beside one state, and how much of the log is about it.

use std::collections::{HashMap, HashSet};

use super::Log;
use super::case::Case;
use super::pattern::squeeze;
use super::place::Place;
use super::progress::{Action, Step};
use super::unit::Unit;
use crate::config::Declared;
use crate::evidence::Status;
use crate::state::{Address, Mode, State};
use crate::stores::{Holder, Inventory, Mention, Role, Target};

/// The weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    /// It names nothing, so it could be about any state.
    Anywhere,
    /// What it names is not here.
    Absent,
    /// Its address is here but holds another object, as in another environment of the same configuration.
    Twin,
    Here,
}

pub struct Scene<'a> {
    pub log: &'a Log,
    pub state: &'a State,
    pub inventory: &'a Inventory,
    known: &'a dyn Fn(&Target) -> Option<Status>,
    expected: &'a dyn Fn(&Address) -> Declared,
    current: HashMap<Address, usize>,
    /// Every object that the state names, and their vaults.
    pub targets: HashSet<Target>,
}

impl<'a> Scene<'a> {
    pub fn new(
        log: &'a Log,
        state: &'a State,
        inventory: &'a Inventory,
        known: &'a dyn Fn(&Target) -> Option<Status>,
        expected: &'a dyn Fn(&Address) -> Declared,
    ) -> Self {
        let current = (0..state.instances.len()).filter(|&index| state.instances[index].deposed.is_none());
        let current = current.map(|index| (state.address(index), index)).collect();
        Self { log, state, inventory, known, expected, current, targets: inventory.targets().collect() }
    }

    /// Each sighting, judged by itself and by the rest of its unit's run.
    pub fn cases(&self) -> Vec<Case<'_>> {
        let mut cases: Vec<_> = self.log.sightings.iter().map(|sighting| Case::new(self, sighting)).collect();
        let runs = self.runs(&cases);
        for case in &mut cases {
            case.bearing = match (runs.get(&case.sighting.unit), case.bearing) {
                (Some(Bearing::Twin), _) if !case.names_something_here() => Bearing::Twin,
                (Some(Bearing::Here), Bearing::Anywhere | Bearing::Absent) => Bearing::Here,
                (Some(Bearing::Here), Bearing::Twin) if self.is_proven_here(case.sighting.unit) => Bearing::Here,
                (_, bearing) => bearing,
            };
        }
        cases
    }

    /// The bearing of each unit's run. Objects tell more than addresses, which other states share.
    pub fn runs(&self, cases: &[Case]) -> HashMap<Unit, Bearing> {
        let of_steps = self.log.steps.iter().map(|step| (step.unit, self.weigh(step)));
        let of_cases = cases.iter().map(|case| {
            let by_object =
                case.bearing == Bearing::Twin || (case.bearing == Bearing::Here && case.names_something_here());
            (case.sighting.unit, (by_object, case.bearing))
        });
        let mut runs = HashMap::new();
        for (unit, weight) in of_steps.chain(of_cases) {
            runs.entry(unit).and_modify(|best| *best = weight.max(*best)).or_insert(weight);
        }
        runs.into_iter().map(|(unit, (_, bearing))| (unit, bearing)).collect()
    }

    fn is_proven_here(&self, unit: Unit) -> bool {
        self.log.steps.iter().any(|step| step.unit == unit && self.weigh(step) == (true, Bearing::Here))
    }

    /// Whether a step was judged by its object, and the judgement.
    fn weigh(&self, step: &Step) -> (bool, Bearing) {
        let instance = self.current.get(&step.address).filter(|_| step.address.mode == Mode::Managed);
        let Some(&instance) = instance else { return (false, Bearing::Absent) };
        match self.inventory.produced_by(instance).zip(step.reference.clone()) {
            Some((own, named)) if own.reference.target == self.inventory.adopt(named.clone()).target => {
                (true, Bearing::Here)
            }
            // What this run destroyed may have been made again as another object.
            Some(_) if self.steps(step.unit, Action::Destroyed).all(|done| done.address != step.address) => {
                (true, Bearing::Twin)
            }
            _ => (false, Bearing::Here),
        }
    }

    /// Whether the state should have this address. With nothing to say so, the provider must at least be one of its
    /// own, and the run must have refreshed nothing, as it would have refreshed what is here.
    pub fn expects(&self, address: &Address, unit: Unit) -> bool {
        let provider = |type_name: &'_ str| type_name.split('_').next().map(str::to_owned);
        let uses_provider =
            || self.state.resources.iter().any(|it| provider(&it.type_name) == provider(&address.type_name));
        match (self.expected)(address) {
            Declared::Unknown => uses_provider() && self.steps(unit, Action::Refreshing).next().is_none(),
            declared => declared == Declared::Yes,
        }
    }

    pub fn steps(&self, unit: Unit, action: Action) -> impl DoubleEndedIterator<Item = &Step> {
        self.log.steps.iter().filter(move |step| step.unit == unit && step.action == action)
    }

    /// The instances that a place may mean.
    pub fn instances_at(&self, place: &Place) -> Vec<usize> {
        let Place { address, exact } = place;
        if let Some(&instance) = self.current.get(address).filter(|_| *exact) {
            return vec![instance];
        }
        // A line break in a key may not have been a space.
        let spelled = |address: &Address| squeeze(&address.to_string());
        let alike = self
            .current
            .iter()
            .filter(|(held, _)| place.is_in_block(held) && (!exact || spelled(held) == spelled(address)));
        let mut instances: Vec<_> = alike.map(|(_, &instance)| instance).collect();
        instances.sort_unstable();
        instances
    }

    pub fn mentions(&self, instance: usize) -> &'a [Mention] {
        &self.inventory.mentions[self.inventory.held_by(Holder::Instance(instance))]
    }

    pub fn producers(&self, wanted: impl Fn(&Target) -> bool) -> Vec<usize> {
        let producers = self.inventory.mentions.iter().filter(|mention| mention.role == Role::Producer);
        producers.filter(|mention| wanted(&mention.reference.target)).filter_map(|m| m.holder.instance()).collect()
    }

    pub fn contents(&self, vault: &Target) -> Vec<usize> {
        self.producers(|target| target.container().as_ref() == Some(vault))
    }

    pub fn dependents(&self, address: &Address) -> Vec<usize> {
        let name = address.in_configuration();
        let depends = |&index: &usize| {
            self.state.raw_dependencies(index).contains(&name) && self.state.depends_on_name(index, &name)
        };
        (0..self.state.instances.len()).filter(depends).collect()
    }

    /// What the cloud or the operator has settled.
    pub fn settled(&self, target: &Target) -> Option<Status> {
        (self.known)(target).filter(|status| !matches!(status, Status::Unknown { .. }))
    }
}
