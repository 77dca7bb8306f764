//! What the next apply does, as data.

use crate::config::{Edit, Location};
use crate::evidence::PlanError;
use crate::plan::Totals;
use crate::state::Address;
use crate::stores::{HarmKind, Target};

#[derive(Clone, Debug, Default)]
pub struct Outlook {
    pub basis: Basis,
    /// Worst first.
    pub harms: Vec<Harm>,
    /// The harms that the operator means.
    pub allowed: Vec<Harm>,
    pub failures: Vec<Failure>,
    pub doubts: Vec<Doubt>,
    /// What the plan removes and other states still use.
    pub removals: Vec<Removal>,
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
pub struct Harm {
    pub address: Address,
    pub kind: HarmKind,
    /// `None` where the id has a form that tfmend does not know.
    pub target: Option<Target>,
    pub cause: HarmCause,
    /// They make Terraform ignore the arguments at fault.
    pub edits: Vec<Edit>,
    /// For an instance in an installed module: what to do at its call.
    pub at_call: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HarmCause {
    NotDeclared,
    Tainted,
    Requested,
    Deposed,
    /// The store has other values of these arguments than the configuration, and a change forces a replacement.
    ChangedInStore(Vec<String>),
    /// The configuration changes these arguments, which forces a replacement.
    ChangedInConfiguration(Vec<String>),
    /// The state and the configuration name different vaults or secrets in this argument.
    OtherParent(String),
    /// A new value replaces this version, and another state uses the version.
    VersionInUse,
    /// A new value replaces this version, which Terraform did not write.
    ForeignVersion,
    /// This argument's value goes over one that Terraform did not write.
    OldValue(&'static str),
    /// The files that give this argument are older than the live value.
    UneditedValue(&'static str),
    /// An update of something else sends this argument's old value again.
    ValueSentAgain(&'static str),
    /// This instance made the value, has left the state, and is created again.
    LostGenerator(Address),
    /// The configuration gives an old version the label of the current one.
    CurrentLabel(&'static str),
    CreateOverLive,
    CreateOverDeleted,
    /// This argument enables the object.
    Switch(&'static str),
    /// The provider enables the object in every update.
    EnablingUpdate,
    /// The provider recovers the vault, and the state no longer has what is in it.
    RecoveredVault,
    /// The mount is now at this path.
    MovedMount(String),
    /// A new object takes the instance's place, while the earlier one lives on or can be recovered.
    Abandoned {
        is_deleted: bool,
    },
    /// Without a plan: what a finding expects.
    Predicted(String),
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// `None` where only the plan's JSON was given, which has no errors in it.
    Plan(Option<PlanError>),
    NameTaken {
        address: Address,
        target: Target,
        is_deleted: bool,
    },
    NoContainer {
        address: Address,
        container: Target,
    },
    /// Nothing holds its path, and its name does not say what should.
    NowhereToCreate {
        address: Address,
    },
}

/// A change that may do harm, where the evidence does not tell.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub address: Address,
    pub why: Uncertainty,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Uncertainty {
    NotAsked(Target),
    NoAnswer {
        target: Target,
        why: String,
        next_step: String,
    },
    NameUnknown,
    /// The plan has its name or its values in a form that tfmend cannot read.
    Unreadable,
    /// An update sends the value again, and nothing shows who wrote the newest version.
    AuthorUnknown(Target),
    /// The plan rests on an edit of this installed file, which a fresh checkout lacks.
    PassingEdit(Location),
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

    /// The harms that `earlier` does not have. Where that destroys an instance, nothing else is worse for it.
    pub fn harms_beyond<'a>(&'a self, earlier: &Self) -> Vec<&'a Harm> {
        let known: foldhash::HashSet<_> = earlier.harms.iter().map(|harm| (&harm.address, harm.kind)).collect();
        let is_new =
            |harm: &&Harm| [harm.kind, HarmKind::Destroy].iter().all(|&it| !known.contains(&(&harm.address, it)));
        self.harms.iter().filter(is_new).collect()
    }

    /// The doubts about instances that `earlier` neither harms nor has a doubt about.
    pub fn doubts_beyond<'a>(&'a self, earlier: &Self) -> Vec<&'a Doubt> {
        let harmed = earlier.harms.iter().map(|harm| &harm.address);
        let known: foldhash::HashSet<_> = harmed.chain(earlier.doubts.iter().map(|doubt| &doubt.address)).collect();
        self.doubts.iter().filter(|doubt| !known.contains(&doubt.address)).collect()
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
