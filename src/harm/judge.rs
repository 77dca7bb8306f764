//! Goes through a plan's changes, and holds what the rules for a create, an update and a delete share.

use foldhash::HashMap;

use super::{Basis, Cause, Doubt, Failure, Harm, Outlook, Uncertainty, create, delete, update, users};
use crate::config::{Config, Edit};
use crate::evidence::{Evidence, Planned, Presence, Statement, Status};
use crate::plan::{Action, Change, Plan};
use crate::state::{Address, Mode, Node, State};
use crate::stores::{HarmKind, Inventory, Mention, Reference, ResourceType, Target, resource_type};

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
    recorded: HashMap<Address, usize>,
    /// The instances that the plan creates, by their resource as `dependencies` spell it.
    created: HashMap<String, Vec<&'a Change>>,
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
    pub row: &'static ResourceType,
}

pub(super) enum Objection {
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
    let is_work = |change: &&Change| !matches!(change.action, Action::Nothing | Action::Read | Action::Forget);
    let step = |change: &'a Change| Some(Step { change, row: resource_type(&change.address.type_name)? });
    let steps: Vec<_> = plan.changes.iter().filter(is_work).filter_map(step).collect();
    if steps.is_empty() {
        return outlook;
    }
    let judge = Judge::new(subject, plan, &steps);
    for &step in &steps {
        let removal = users::of_removed(&judge, step);
        for objection in judge.objections(step, removal.is_some()) {
            match objection {
                Objection::Harm(harm) if subject.evidence.allows(&harm.address) => outlook.allowed.push(harm),
                Objection::Harm(harm) => outlook.harms.push(harm),
                Objection::Failure(failure) => outlook.failures.push(failure),
                Objection::Doubt(doubt) if subject.evidence.allows(&doubt.address) => {}
                Objection::Doubt(doubt) => outlook.doubts.push(doubt),
            }
        }
        outlook.removals.extend(removal);
    }
    outlook.harms.sort_by_key(|harm| harm.kind);
    outlook
}

impl<'a> Judge<'a> {
    fn new(subject: Subject<'a>, plan: &'a Plan, steps: &[Step<'a>]) -> Self {
        let (state, answers) = (subject.state, subject.evidence.live.iter().flat_map(|check| &check.answers));
        let current = (0..state.instances.len()).filter(|&index| state.instances[index].deposed.is_none());
        let mut judge = Self {
            subject,
            plan,
            answers: answers.map(|answer| (&answer.target, &answer.status)).collect(),
            recorded: current.map(|index| (state.address(index), index)).collect(),
            created: HashMap::default(),
            creating: HashMap::default(),
            deleting: HashMap::default(),
            holding: HashMap::default(),
        };
        for change in plan.changes.iter().filter(|change| is_pending(change)) {
            judge.created.entry(change.address.in_configuration()).or_default().push(change);
        }
        for step in steps {
            let Change { action, address, .. } = step.change;
            if let Some(new) = subject.evidence.absent.get(address).filter(|_| *action != Action::Delete) {
                judge.creating.entry(new.named.target.clone()).or_default().push(step.change);
            }
            if let Some(old) = judge.before(*step).filter(|_| matches!(action, Action::Delete | Action::Replace)) {
                judge.deleting.entry(old.target).or_default().push(step.change);
            }
        }
        for address in plan.refreshed_addresses() {
            let claim = || (resource_type(&address.type_name)?.read)(&plan.refreshed(address)?);
            if let Some(reference) = claim().map(|claim| subject.inventory.adopt(claim.reference)) {
                judge.holding.entry(reference.target.clone()).or_default().push((address, reference));
            }
        }
        judge
    }

    fn objections(&self, step: Step, is_used_elsewhere: bool) -> Vec<Objection> {
        match step.change.action {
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
        self.recorded.get(step.change.recorded_address()).copied().filter(|_| !step.change.is_deposed)
    }

    pub fn recorded_mention(&self, step: Step) -> Option<&'a Mention> {
        self.subject.inventory.produced_by(self.recorded(step)?)
    }

    pub fn is_recorded(&self, address: &Address) -> bool {
        self.recorded.contains_key(address)
    }

    /// The instance at this address in the earlier snapshot, with its object.
    pub fn earlier(&self, step: Step) -> Option<(Node<'a>, Reference)> {
        let snapshot = self.subject.evidence.snapshot_of(self.subject.state)?;
        let instance = snapshot.state.find(step.change.recorded_address())?;
        let reference = snapshot.inventory.produced_by(instance)?.reference.clone();
        Some((snapshot.state.attributes(instance), self.subject.inventory.adopt(reference)))
    }

    /// The object and version that the instance stands for after the refresh, under the state's name for the object.
    pub fn before(&self, step: Step) -> Option<Reference> {
        let seen = self.subject.inventory.adopt((step.row.read)(&step.change.before.node())?.reference);
        let recorded = self.recorded_mention(step).map(|mention| mention.reference.target.clone());
        Some(Reference { target: recorded.unwrap_or(seen.target.clone()), ..seen })
    }

    pub fn planned_target(&self, step: Step) -> Option<&'a Target> {
        self.subject.evidence.absent.get(&step.change.address).map(|absent| &absent.named.target)
    }

    /// The changes that create, or read only during the apply, what these arguments are computed from.
    pub fn pending_sources(&self, step: Step, arguments: &[&str]) -> Vec<&'a Change> {
        let sources = self.plan.configuration.sources(&step.change.address, arguments);
        sources.iter().flat_map(|source| self.pending(source, &step.change.address)).collect()
    }

    /// A reference names a resource without keys. Where both have keys, an instance is taken to use its namesake.
    pub fn pending(&self, resource: &str, user: &Address) -> Vec<&'a Change> {
        let all = self.created.get(resource).map_or(&[][..], Vec::as_slice);
        let mut ends = all.first().into_iter().chain(all.last()).map(|change| change.address.with_keys_of(user));
        match (ends.next(), ends.next()) {
            (Some(first), Some(last)) if first == last => {
                self.plan.change(&first).filter(|it| is_pending(it)).into_iter().collect()
            }
            _ => all.iter().copied().filter(|change| change.address.with_keys_of(user) == change.address).collect(),
        }
    }

    /// What the store says of the object, if the store that was asked is the one that the instance's provider uses.
    /// Only a fresh answer, or the operator, can show that a name is free.
    pub fn status(&self, step: Step, target: &Target) -> Result<&'a Status, Uncertainty> {
        static STATED_GONE: Status = Status::Gone { proof: String::new() };
        let Subject { evidence, config, inventory, .. } = self.subject;
        if let Some(redirection) = evidence.providers(config).redirection(&step.change.address, target) {
            return Err(Uncertainty::Redirected(target.clone(), redirection));
        }
        let live = self.answers.get(target).copied();
        let saved = evidence.saved.as_ref().and_then(|saved| saved.status(target));
        let is_stated_gone = |statement: &Statement| {
            matches!(statement.amend(None), Status::Gone { .. })
                && inventory.adopt(statement.reference().clone()).target == *target
        };
        match (live, saved) {
            (Some(status), _) if !matches!(status, Status::Unknown { moved_to: None, .. }) => Ok(status),
            (_, Some(status @ (Status::Present(_) | Status::Recoverable { .. }))) => Ok(status),
            _ if evidence.statements.iter().any(is_stated_gone) => Ok(&STATED_GONE),
            (Some(Status::Unknown { why, settle, .. }), _) => {
                Err(Uncertainty::NoAnswer { target: target.clone(), why: why.clone(), settle: settle.clone() })
            }
            _ => Err(Uncertainty::NotAsked(target.clone())),
        }
    }

    pub fn presence(&self, step: Step, target: &Target) -> Option<&'a Presence> {
        match self.status(step, target) {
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

    /// None for a module that `init` installed: the next `init` would take the edit back.
    pub fn edit_to_ignore(&self, step: Step, arguments: &[&str]) -> Option<Edit> {
        let block = self.subject.config?.block(&step.change.address)?;
        let missing: Vec<_> = arguments.iter().copied().filter(|argument| !block.ignores(argument)).collect();
        (!missing.is_empty()).then(|| block.edit_to_ignore(&missing.join(", "))).filter(|edit| !edit.at.installed)
    }
}

impl Step<'_> {
    pub fn harm(self, kind: HarmKind, target: Option<&Target>, cause: Cause, edit: Option<Edit>) -> Objection {
        Objection::Harm(Harm { address: self.change.address.clone(), kind, target: target.cloned(), cause, edit })
    }

    pub fn doubt(self, why: Uncertainty) -> Objection {
        Objection::Doubt(Doubt { address: self.change.address.clone(), why })
    }
}

fn is_pending(change: &Change) -> bool {
    matches!(change.action, Action::Create | Action::Replace | Action::Read)
}
