//! What a log says of one state.

use std::fmt;

use crate::evidence::Status;
use crate::state::Address;
use crate::stores::{Command, Effect, Reference, Target};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conclusions {
    pub facts: Vec<LogFact>,
    pub failed: Vec<FailedInstance>,
    /// They failed on a fact above, and need not hold a reference that shows it.
    pub hindered: Vec<HinderedInstance>,
    pub missing: Vec<Missing>,
    /// Destroyed and not created again: Terraform removed these on purpose.
    pub destroyed: Vec<Address>,
    pub changed_ids: Vec<IdChange>,
    pub reversions: Vec<Reversion>,
    /// Terraform itself deleted their objects, and could not purge them.
    pub unpurged: Vec<Address>,
    pub answers: Vec<Advice>,
}

/// The status is recoverable, or present with just the versions in the log. A log never proves that an object is gone.
#[derive(Clone, Debug, PartialEq)]
pub struct LogFact {
    pub target: Target,
    pub status: Status,
    pub says: String,
}

/// An instance that failed in a way that proves nothing about its object, or that a printed plan would harm.
#[derive(Clone, Debug, PartialEq)]
pub struct FailedInstance {
    pub address: Address,
    /// `None` where the state does not have it.
    pub instance: Option<usize>,
    /// `None` where the object is in no store.
    pub target: Option<Target>,
    pub name: Option<String>,
    pub has_no_id: bool,
    /// Short enough for a list's row.
    pub why: String,
    pub next_step: String,
    /// What the next run does.
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HinderedInstance {
    pub address: Address,
    /// With the version that it needs.
    pub reference: Reference,
    pub says: String,
    pub next_step: String,
    /// Empty where the object cannot be recovered.
    pub recover: Vec<Command>,
}

/// A sensitive attribute that was changed outside Terraform, and that the plan changes back.
#[derive(Clone, Debug, PartialEq)]
pub struct Reversion {
    pub instance: usize,
    pub attribute: String,
}

/// An address that the state lacks, though its object exists.
#[derive(Clone, Debug, PartialEq)]
pub struct Missing {
    pub address: Address,
    pub reference: Option<Reference>,
    pub name: Option<String>,
    pub import_id: Option<String>,
    /// The object has to be recovered first.
    pub recoverable: bool,
    pub says: String,
}

/// An id that is no store's reference, and changed during the run.
#[derive(Clone, PartialEq)]
pub struct IdChange {
    pub owner: usize,
    /// May be a secret: show it only through `shown_id`.
    pub old: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Advice {
    pub text: String,
    /// The run's verdict, when there is no finding to repair.
    pub verdict: Option<String>,
    /// Forgetting these is offered and never recommended, because a log proves too little.
    pub forget: Vec<Address>,
    pub forget_when: &'static str,
    /// tfmend knows the error only by its class, or not at all, or cannot place it in this state.
    pub is_open: bool,
    /// For each value that a store has refused, and that the state may hold all the same.
    pub emptyings: Vec<Emptying>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Emptying {
    pub address: Address,
    pub argument: String,
    pub empty: &'static str,
}

impl fmt::Debug for IdChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IdChange").field("owner", &self.owner).finish_non_exhaustive()
    }
}
