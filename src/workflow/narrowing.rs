//! Plans of a part of a stack: which part, and when there is none that is both enough and much smaller.
//!
//! Terraform plans a block from its own state and from the blocks that it refers to. So only the changed instances, and
//! what is computed from them, can be planned differently after a repair.

use std::collections::BTreeSet;

use super::{Loaded, Say, Session};
use crate::backend::{Cancel, Rehearsal};
use crate::config::Config;
use crate::evidence::Planned;
use crate::state::address::module_path;
use crate::state::{Address, Key, Mode, ModuleStep, State};
use crate::stores::judged_type;
use crate::words::count;

/// Below this, starting Terraform and its providers takes most of a plan's time.
const FEWEST_INSTANCES: usize = 200;
/// A narrowed plan has at most one in this many of the instances.
const SMALLEST_GAIN: usize = 4;
/// The targets go into one variable of the environment, and Windows ends that at 32,767 characters.
const MOST_BYTES_OF_TARGETS: usize = 24_000;

#[derive(Clone)]
pub(super) struct Narrowing {
    /// For `-target`: resources and modules, without keys.
    targets: BTreeSet<String>,
}

/// Its session must never give a verdict on an apply, so it does not leave the workflow.
#[derive(Clone)]
pub(super) struct NarrowedPlan {
    pub narrowing: Narrowing,
    pub session: Session,
}

impl Narrowing {
    /// These instances, all that is computed from them, and the stores' own, whose changes the rules read together.
    pub fn around(subjects: &[&Address], session: &Session) -> Option<Self> {
        let (loaded, state) = (&session.loaded, session.state());
        // `--config` can name other files than Terraform reads.
        let is_planned_as_read = session.inputs.config.is_none() && session.inputs.simulator.is_none();
        if state.instances.len() < FEWEST_INSTANCES || !is_planned_as_read || !loaded.source.takes_targets(state) {
            return None;
        }
        let (config, recorded) = (loaded.config.as_deref()?, state.addresses());
        let known = || recorded.iter().chain(subjects.iter().copied());
        // Terraform refuses targets that leave out an instance which is about to move.
        if known().any(|address| config.after_moves(address) != *address) {
            return None;
        }
        // The configuration has the dependents that the state lacks. The state has those that are no longer declared.
        let mut changed = BTreeSet::from_iter(subjects.iter().map(|address| address.in_configuration()));
        let dependents = Vec::from_iter(changed.iter().flat_map(|name| state.depending_on(name)));
        changed.extend(dependents.into_iter().map(|&instance| recorded[instance].in_configuration()));
        let graph = config.block_graph()?;
        changed.extend(graph.affected_by(&changed)?.into_iter().map(Address::in_configuration));
        let is_needed =
            |it: &&Address| judged_type(&it.type_name).is_some() || changed.contains(&it.in_configuration());
        let needed = known().chain(graph.blocks()).filter(is_needed);
        let narrowing = Self { targets: needed.map(|address| target_for(address, config)).collect() };
        narrowing.is_worth_a_plan(state, &recorded).then_some(narrowing)
    }

    fn is_worth_a_plan(&self, state: &State, recorded: &[Address]) -> bool {
        let bytes: usize = self.targets.iter().map(|target| target.len() + "'-target=' ".len()).sum();
        if self.targets.is_empty() || bytes > MOST_BYTES_OF_TARGETS {
            return false;
        }
        // Terraform also plans what the targets are computed from.
        let targeted = (0..recorded.len()).filter(|&instance| self.covers(&recorded[instance]));
        let sources = BTreeSet::from_iter(targeted.flat_map(|instance| state.dependencies(instance)));
        let planned = recorded.iter().filter(|it| self.covers(it) || sources.contains(&it.in_configuration()));
        planned.count() * SMALLEST_GAIN <= recorded.len()
    }

    fn covers(&self, address: &Address) -> bool {
        self.targets.contains(&address.in_configuration())
            || (1..=address.module.len()).any(|depth| self.targets.contains(&call_of(&address.module[..depth])))
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.targets.is_superset(&other.targets)
    }

    /// `None` unless the plan worked, and has all that it was asked for. A plan can fail only because it has targets.
    pub fn plan(&self, loaded: &Loaded, state: &State, say: Say, cancel: &Cancel) -> Option<Planned> {
        let rehearsal = Rehearsal::prepare(&loaded.source, &loaded.state, say, cancel).ok()?;
        let planned = loaded.interpret(rehearsal.with_targets(&self.targets).plan(state).ok()?, None).ok()?;
        let is_passed_over = |instance: usize| {
            let address = state.address(instance);
            let is_expected = address.mode == Mode::Managed && state.instances[instance].deposed.is_none();
            let is_planned = planned.plan.change(&address).is_some() || planned.plan.before_drift(&address).is_some();
            is_expected && !is_planned && self.covers(&address)
        };
        let is_sound =
            !planned.has_failed() && !planned.plan.is_refresh_only && !(0..state.instances.len()).any(is_passed_over);
        is_sound.then_some(planned)
    }

    /// The session's own state.
    pub fn plan_as_it_is(&self, session: &Session, say: Say, cancel: &Cancel) -> Option<NarrowedPlan> {
        self.judged(session, self.plan(&session.loaded, session.state(), say, cancel)?, say)
    }

    /// `None` if there is a doubt, which can come from what the plan left out and can hide a harm.
    pub fn judged(&self, session: &Session, planned: Planned, say: Say) -> Option<NarrowedPlan> {
        let session = session.with_plan(planned, say);
        session.diagnosis.outlook.doubts.is_empty().then(|| NarrowedPlan { narrowing: self.clone(), session })
    }
}

impl NarrowedPlan {
    /// As in "12 of 1512 instances".
    pub fn extent(&self) -> String {
        let (state, plan) = (self.session.state(), self.session.evidence.plan());
        let changes = plan.map_or(&[][..], |plan| &plan.changes);
        let planned = changes.iter().filter(|change| change.address.mode == Mode::Managed);
        let others = state
            .addresses()
            .into_iter()
            .filter(|address| address.mode == Mode::Managed && plan.is_none_or(|plan| plan.change(address).is_none()));
        let planned = planned.count();
        format!("{planned} of {}", count(planned + others.count(), "instance"))
    }
}

/// A target without keys finds nothing inside a module that has keys. Only the whole call names all of its instances.
fn target_for(address: &Address, config: &Config) -> String {
    let calls = Vec::from_iter(address.module.iter().map(|step| &*step.name));
    for (depth, step) in address.module.iter().enumerate() {
        if step.key != Key::None || config.repeats_module(&calls[..=depth]) {
            return call_of(&address.module[..=depth]);
        }
    }
    address.in_configuration()
}

fn call_of(steps: &[ModuleStep]) -> String {
    module_path(&Vec::from_iter(steps.iter().map(|step| ModuleStep { name: step.name.clone(), key: Key::None })))
}
