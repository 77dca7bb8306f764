//! Goes through a plan's changes, and holds what the rules for a create, an update and a delete share.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::sources::Sources;
use super::{Basis, Doubt, Failure, Harm, HarmCause, Outlook, Uncertainty, create, delete, update, users};
use crate::config::Config;
use crate::evidence::{Connection, Evidence, Planned, Presence, Statement, Status};
use crate::plan::{Action, Change, Plan};
use crate::state::{Address, Mode, Node, State};
use crate::stores::{
    HarmKind, Inventory, Mention, Reference, ResourceType, Role, Target, find_resource_type, judged_type,
};

/// The state that was planned, and all that bears on it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub state: &'a State,
    pub inventory: &'a Inventory,
    pub config: Option<&'a Config>,
    pub evidence: &'a Evidence,
    /// The other states of this run, by label.
    pub others: &'a [(&'a str, &'a State, &'a Inventory)],
}

pub(super) struct Judge<'a> {
    pub subject: Subject<'a>,
    pub plan: &'a Plan,
    answers: HashMap<&'a Target, &'a Status>,
    /// The state's instances, and the earlier snapshot's, by the address that the plan moves them to.
    recorded: HashMap<Address, usize>,
    in_snapshot: HashMap<Address, usize>,
    sources: OnceCell<Sources<'a>>,
    /// The changes that create, and those that delete, something in each object.
    pub creating: HashMap<Target, Vec<&'a Change>>,
    pub deleting: HashMap<Target, Vec<&'a Change>>,
    /// The instances that stand for each object after the refresh, data sources too, with their versions.
    pub holding: HashMap<Target, Vec<(&'a Address, Reference)>>,
}

/// A change to an instance of a store's type.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub change: &'a Change,
    pub resource_type: &'static ResourceType,
}

pub(super) enum Ruling {
    Harm(Harm),
    Failure(Failure),
    Doubt(Doubt),
}

pub fn judge<'a>(subject: Subject<'a>, planned: &'a Planned) -> Outlook {
    let plan = &planned.plan;
    let mut outlook = Outlook { basis: Basis::Plan(plan.totals()), ..Outlook::default() };
    if planned.has_failed() {
        outlook.basis = Basis::FailedPlan;
        outlook.failures.extend(planned.errors.iter().cloned().map(|error| Failure::Plan(Some(error))));
        outlook.failures.extend(planned.errors.is_empty().then_some(Failure::Plan(None)));
    }
    outlook.doubts.extend(resting_on_passing_edits(subject));
    let is_work = |change: &&Change| !matches!(change.action, Action::Nothing | Action::Read | Action::Forget);
    let step = |change: &'a Change| Some(Step { change, resource_type: judged_type(&change.address.type_name)? });
    let steps: Vec<_> = plan.changes.iter().filter(is_work).filter_map(step).filter(|it| !it.is_setting()).collect();
    if steps.is_empty() {
        return outlook;
    }
    let judge = Judge::new(subject, plan, &steps);
    for &step in &steps {
        let removal = users::of_removed(&judge, step);
        for objection in judge.objections(step, removal.is_some()) {
            match objection {
                Ruling::Harm(harm) if subject.evidence.allows(&harm.address) => outlook.allowed.push(harm),
                Ruling::Harm(harm) => outlook.harms.push(harm),
                Ruling::Failure(failure) => outlook.failures.push(failure),
                Ruling::Doubt(doubt) if subject.evidence.allows(&doubt.address) => {}
                Ruling::Doubt(doubt) => outlook.doubts.push(doubt),
            }
        }
        outlook.removals.extend(removal);
    }
    outlook.harms.sort_by_key(|harm| harm.kind);
    outlook
}

/// The plan shows what an apply does here. A pipeline's apply, which starts from a fresh checkout, does something else.
fn resting_on_passing_edits(Subject { state, inventory, config, evidence, .. }: Subject) -> Vec<Doubt> {
    let Some(config) = config.filter(|config| config.passing_edits().next().is_some()) else { return Vec::new() };
    let doubt = |mention: &Mention| {
        let address = state.address(mention.holder.instance().filter(|_| mention.role == Role::Producer)?);
        let block = config.block(&address).filter(|block| block.has_passing_edit() && !evidence.allows(&address))?;
        Some(Doubt { why: Uncertainty::PassingEdit(block.location()), address })
    };
    inventory.mentions.iter().filter_map(doubt).collect()
}

impl<'a> Judge<'a> {
    fn new(subject: Subject<'a>, plan: &'a Plan, steps: &[Step<'a>]) -> Self {
        let (state, answers) = (subject.state, subject.evidence.live.iter().flat_map(|check| &check.answers));
        let snapshot = subject.evidence.earlier_than(state);
        let mut judge = Self {
            subject,
            plan,
            answers: answers.map(|answer| (&answer.target, &answer.status)).collect(),
            recorded: after_moves(state, plan),
            in_snapshot: snapshot.map(|snapshot| after_moves(&snapshot.state, plan)).unwrap_or_default(),
            sources: OnceCell::new(),
            creating: HashMap::default(),
            deleting: HashMap::default(),
            holding: HashMap::default(),
        };
        for step in steps {
            let Change { action, address, .. } = step.change;
            if let Some(new) = subject.evidence.absent.get(address).filter(|_| *action != Action::Delete) {
                judge.creating.entry(new.named.target.clone()).or_default().push(step.change);
            }
            if let Some(old) = matches!(action, Action::Delete | Action::Replace).then(|| judge.before(*step)).flatten()
            {
                judge.deleting.entry(old.target).or_default().push(step.change);
            }
        }
        for address in plan.refreshed_addresses() {
            let claim = || (find_resource_type(&address.type_name)?.read)(&plan.refreshed(address)?);
            if let Some(reference) = claim().map(|claim| judge.as_in_state(address, claim.reference)) {
                judge.holding.entry(reference.target.clone()).or_default().push((address, reference));
            }
        }
        judge
    }

    fn objections(&self, step: Step<'a>, is_used_elsewhere: bool) -> Vec<Ruling> {
        match step.change.action {
            Action::Create | Action::Update if step.change.after.node().is_null() => {
                vec![step.doubt(Uncertainty::Unreadable)]
            }
            Action::Create => create::judge(self, step).into_iter().collect(),
            Action::Update => update::judge(self, step),
            Action::Delete => delete::judge(self, step, is_used_elsewhere).into_iter().collect(),
            Action::Replace => {
                let [old, new] = [self.before(step).map(|it| it.target), self.planned_target(step).cloned()];
                let is_renamed = old.zip(new).is_some_and(|(old, new)| old != new);
                let over_another = is_renamed.then(|| create::judge(self, step)).flatten();
                delete::judge(self, step, is_used_elsewhere).into_iter().chain(over_another).collect()
            }
            Action::Nothing | Action::Read | Action::Forget => Vec::new(),
        }
    }

    /// The state's own instance, from before the refresh.
    pub fn recorded(&self, step: Step) -> Option<usize> {
        self.recorded.get(&step.change.address).copied().filter(|_| !step.change.is_deposed)
    }

    pub fn recorded_mention(&self, step: Step) -> Option<&'a Mention> {
        self.subject.inventory.produced_by(self.recorded(step)?)
    }

    pub fn is_recorded(&self, address: &Address) -> bool {
        self.recorded.contains_key(address)
    }

    /// The instance at this address in the earlier snapshot, with its object.
    pub fn earlier(&self, step: Step) -> Option<(Node<'a>, Reference)> {
        let snapshot = self.subject.evidence.earlier_than(self.subject.state)?;
        let instance = *self.in_snapshot.get(&step.change.address)?;
        let reference = snapshot.inventory.produced_by(instance)?.reference.clone();
        Some((snapshot.state.attributes(instance), self.subject.inventory.canonicalize(reference)))
    }

    /// The object and version that the instance stands for after the refresh, under the state's name for the object.
    pub fn before(&self, step: Step) -> Option<Reference> {
        let seen =
            self.as_in_state(&step.change.address, (step.resource_type.read)(&step.change.before.node())?.reference);
        let recorded = self.recorded_mention(step).map(|mention| mention.reference.target.clone());
        Some(Reference { target: recorded.unwrap_or(seen.target.clone()), ..seen })
    }

    fn as_in_state(&self, address: &Address, seen: Reference) -> Reference {
        let Subject { evidence, config, inventory, .. } = self.subject;
        inventory.canonicalize(Reference { target: evidence.providers(config).through(address, seen.target), ..seen })
    }

    pub fn planned_target(&self, step: Step) -> Option<&'a Target> {
        self.subject.evidence.absent.get(&step.change.address).map(|absent| &absent.named.target)
    }

    pub fn sources(&self) -> &Sources<'a> {
        self.sources.get_or_init(|| Sources::of(self.plan, |address| self.is_recorded(address)))
    }

    /// The changes that create, or read only during the apply, what these arguments are computed from.
    pub fn pending_sources(&self, step: Step<'a>, arguments: &[&str]) -> Vec<&'a Change> {
        let is_unknown = arguments.iter().any(|argument| step.change.is_unknown(argument));
        let resources = self.plan.references.sources(&step.change.address, arguments);
        let used = resources.iter().filter_map(|resource| self.sources().used_by(&step.change.address, resource));
        used.filter_map(|used| used.pending(is_unknown)).collect()
    }

    /// What the instance was computed from at its last apply, by the state or else by the earlier snapshot.
    pub fn dependencies(&self, step: Step) -> Option<Vec<String>> {
        let Subject { state, evidence, .. } = self.subject;
        let earlier =
            || Some(evidence.earlier_than(state)?.state.dependencies(*self.in_snapshot.get(&step.change.address)?));
        self.recorded(step).map(|instance| state.dependencies(instance)).or_else(earlier)
    }

    /// What the store says of the object, if the store that was asked is the one that the instance's provider uses.
    /// Only a fresh answer, or the operator, can show that a name is free.
    pub fn status(&self, target: &Target) -> Result<&'a Status, Uncertainty> {
        static STATED_GONE: Status = Status::Gone { proof: String::new(), lacks_container: false };
        let Subject { evidence, inventory, .. } = self.subject;
        if let Some((why, next_step)) = evidence.unsure_place(target).map(Connection::doubt) {
            return Err(Uncertainty::NoAnswer { target: target.clone(), why, next_step });
        }
        let live = self.answers.get(target).copied();
        let saved = evidence.saved.as_ref().and_then(|saved| saved.status(target));
        let is_stated_gone = |statement: &Statement| {
            matches!(statement.amend(None), Status::Gone { .. })
                && inventory.canonicalize(statement.reference().clone()).target == *target
        };
        match (live, saved) {
            (Some(status), _) if !matches!(status, Status::Unknown { moved_to: None, .. }) => Ok(status),
            (_, Some(status @ (Status::Present(_) | Status::Recoverable { .. }))) => Ok(status),
            _ if evidence.statements.iter().any(is_stated_gone) => Ok(&STATED_GONE),
            (Some(Status::Unknown { why, next_step, .. }), _) => {
                Err(Uncertainty::NoAnswer { target: target.clone(), why: why.clone(), next_step: next_step.clone() })
            }
            _ => Err(Uncertainty::NotAsked(target.clone())),
        }
    }

    pub fn presence(&self, target: &Target) -> Option<&'a Presence> {
        match self.status(target) {
            Ok(Status::Present(presence)) => Some(presence),
            _ => None,
        }
    }

    /// Whether any resource stands for a version of the object after the refresh.
    pub fn manages_any_version(&self, target: &Target) -> bool {
        let mut holders = self.holding.get(target).into_iter().flatten();
        holders.any(|(address, held)| address.mode == Mode::Managed && held.version.exact().is_some())
    }

    /// Whether a resource stands for that version after the refresh.
    pub fn manages(&self, target: &Target, version: &str) -> bool {
        let holders = self.holding.get(target).into_iter().flatten();
        holders
            .into_iter()
            .any(|(address, held)| address.mode == Mode::Managed && held.version.exact() == Some(version))
    }

    /// A harm that ends if Terraform ignores these arguments.
    pub fn unless_ignored(&self, step: Step, harm: Ruling, arguments: &[&str]) -> Ruling {
        match (harm, self.subject.config.and_then(|config| config.block(&step.change.address))) {
            (Ruling::Harm(harm), Some(block)) => Ruling::Harm(Harm {
                edits: block.edits_to_ignore(arguments),
                at_call: block.location().installed.then(|| block.way_to_ignore(arguments, true)),
                ..harm
            }),
            (ruling, _) => ruling,
        }
    }
}

impl Step<'_> {
    fn is_setting(self) -> bool {
        let Some(is_setting) = self.resource_type.applying.is_setting else { return false };
        let (before, after) = (self.change.before.node(), self.change.after.node());
        (self.change.action == Action::Create || is_setting(&before))
            && (self.change.action == Action::Delete || is_setting(&after))
    }

    /// Whether its delete leaves the value in the store, and readable.
    pub fn keeps_value(self) -> bool {
        self.resource_type.applying.is_abandoned(&self.change.before.node())
    }

    pub fn harm(self, kind: HarmKind, target: Option<&Target>, cause: HarmCause) -> Ruling {
        Ruling::Harm(Harm {
            address: self.change.address.clone(),
            kind,
            target: target.cloned(),
            cause,
            edits: Vec::new(),
            at_call: None,
        })
    }

    pub fn doubt(self, why: Uncertainty) -> Ruling {
        Ruling::Doubt(Doubt { address: self.change.address.clone(), why })
    }
}

fn after_moves(state: &State, plan: &Plan) -> HashMap<Address, usize> {
    let moved = |address: Address| plan.change_of_recorded(&address).map_or(address, |change| change.address.clone());
    let current = (0..state.instances.len()).filter(|&index| state.instances[index].deposed.is_none());
    current.map(|index| (moved(state.address(index)), index)).collect()
}
