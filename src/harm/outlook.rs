//! What the next apply does, as data.

use super::{Assumption, Doubt, Failure, Harm, HarmCause, Notice, Remark, Ruling, Uncertainty};
use crate::evidence::{AmountRead, Wanted};
use crate::plan::{Action, Totals};
use crate::state::Address;
use crate::stores::{HarmKind, Target};

#[derive(Clone, Debug, Default)]
pub struct Outlook {
    pub basis: Basis,
    /// Every change in the plan, with its worst ruling.
    pub changes: Vec<RuledChange>,
    /// Worst first.
    pub harms: Vec<Harm>,
    /// The harms that the operator means.
    pub allowed: Vec<Harm>,
    pub failures: Vec<Failure>,
    pub doubts: Vec<Doubt>,
    pub not_judged: Vec<Unjudged>,
    pub assumptions: Vec<Remark<Assumption>>,
    pub notices: Vec<Remark<Notice>>,
    /// What the plan removes and other states still use.
    pub removals: Vec<Removal>,
    pub read: AmountRead,
    /// What the rulings looked for and did not have. They are made as if it could not be had.
    pub wanted: Wanted,
}

#[derive(Clone, Debug)]
pub struct RuledChange {
    pub address: Address,
    pub action: Action,
    pub ruling: Ruling,
}

impl RuledChange {
    /// Whether it deletes or replaces something, and no rule has an objection to allow.
    pub fn deletes_unopposed(&self) -> bool {
        matches!(self.action, Action::Delete | Action::Replace)
            && matches!(self.ruling, Ruling::Harmless(_) | Ruling::NotJudged)
    }
}

#[derive(Clone, Debug)]
pub struct Unjudged {
    /// An instance's, or that of a provider's action.
    pub address: String,
    pub action: &'static str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    #[default]
    Prediction,
    Plan(Totals),
    /// No apply can start, so the harms are only those that the plan had reached.
    FailedPlan,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ApplyStatus {
    Harmful,
    Fails,
    Unknown,
    Safe,
}

#[derive(Clone, Debug)]
pub struct Removal {
    pub address: Address,
    pub target: Target,
    /// Each state's label, with the instances and outputs there that use it.
    pub users: Vec<(String, Vec<String>)>,
}

impl Outlook {
    pub fn status(&self) -> ApplyStatus {
        match self.basis {
            Basis::FailedPlan => ApplyStatus::Fails,
            _ if !self.harms.is_empty() => ApplyStatus::Harmful,
            _ if !self.failures.is_empty() => ApplyStatus::Fails,
            Basis::Plan(_) if self.doubts.is_empty() => ApplyStatus::Safe,
            _ => ApplyStatus::Unknown,
        }
    }

    /// Whether it has nothing to say but its totals.
    pub fn is_quiet(&self) -> bool {
        let objections = [self.harms.len(), self.allowed.len(), self.failures.len(), self.doubts.len()];
        let remarks = [self.not_judged.len(), self.assumptions.len(), self.notices.len(), self.removals.len()];
        objections == [0; 4] && remarks == [0; 4]
    }

    /// Whether an allowance covers a harm, a failure or a doubt.
    pub fn has_allowance_in_use(&self) -> bool {
        !self.allowed.is_empty() || self.assumptions.iter().any(|it| matches!(it.what, Assumption::Allowed(_)))
    }

    /// Whether `errored.tfstate` has what the state lacks, and can be pushed.
    pub fn awaits_push(&self) -> bool {
        self.harms.iter().any(|harm| harm.cause == HarmCause::Unsaved { can_be_pushed: true })
            || self.doubts.iter().any(|doubt| doubt.why == Uncertainty::UnsavedValues)
    }

    /// The harms that `earlier` does not have. If `earlier` already destroys an instance, no other harm to it counts as
    /// new.
    pub fn harms_beyond<'a>(&'a self, earlier: &Self) -> Vec<&'a Harm> {
        let known: foldhash::HashSet<_> = earlier.harms.iter().map(|harm| (&harm.address, harm.kind)).collect();
        let is_new =
            |harm: &&Harm| [harm.kind, HarmKind::Destroy].iter().all(|&it| !known.contains(&(&harm.address, it)));
        self.harms.iter().filter(is_new).collect()
    }

    /// The changes that `earlier` does not make.
    pub fn changes_beyond<'a>(&'a self, earlier: &Self) -> Vec<&'a RuledChange> {
        let known: foldhash::HashSet<_> = earlier.changes.iter().map(|it| (&it.address, it.action.as_str())).collect();
        self.changes.iter().filter(|it| !known.contains(&(&it.address, it.action.as_str()))).collect()
    }

    /// The doubts about instances that `earlier` neither harms nor has a doubt about.
    pub fn doubts_beyond<'a>(&'a self, earlier: &Self) -> Vec<&'a Doubt> {
        let harmed = earlier.harms.iter().map(|harm| Some(&harm.address));
        let known: foldhash::HashSet<_> =
            harmed.chain(earlier.doubts.iter().map(|doubt| doubt.address.as_ref())).collect();
        self.doubts.iter().filter(|doubt| !known.contains(&doubt.address.as_ref())).collect()
    }
}

impl ApplyStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Harmful => "harmful",
            Self::Fails => "fails",
            Self::Unknown => "unknown",
            Self::Safe => "safe",
        }
    }
}
