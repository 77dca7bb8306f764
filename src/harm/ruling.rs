//! What is said of one change. There is no default: each change gets a ruling from some rule.

use super::{Assumption, Gap};
use crate::config::{Edit, Location};
use crate::evidence::{PlanError, Silence};
use crate::state::Address;
use crate::stores::{HarmKind, Target};

#[derive(Clone, Debug)]
pub enum Ruling {
    Harm(Box<Harm>),
    Failure(Failure),
    Doubt(Doubt),
    /// No rule covers it. It stops no apply, and the verdict names it.
    NotJudged,
    Harmless(Harmless),
}

/// Why a change does no harm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Harmless {
    /// A read, a move, an import or a `removed` block.
    OnlyInState,
    NewObject,
    /// A create that can only fail if its name is taken.
    CannotOverwrite,
    Recovered,
    NoSecretChanges,
    LiveValue,
    /// Only fields such as a host or a flag change.
    OnlySettings,
    /// The secret never had this value.
    NewValue,
    /// The value that it replaces is Terraform's own.
    OverOwnValue,
    /// The delete leaves the value or the key in its store.
    StaysInStore,
    DestroyedAlready,
    /// A credential is replaced by its trigger, `-replace`, a taint or its expiry.
    RotatedOnPurpose,
    /// The generator goes, and no live value changes because of that.
    GeneratorRetired,
    /// The ruling is made at the instances that hold its value, and not here.
    JudgedAtHolders,
    Assumed(Assumption),
}

#[derive(Clone, Debug)]
pub struct Harm {
    pub address: Address,
    pub kind: HarmKind,
    /// `None` for what is no object of a store, or has an id in a form that tfmend does not know.
    pub target: Option<Target>,
    pub noun: &'static str,
    pub cause: HarmCause,
    /// The fields of the value that are at fault, as they may be shown.
    pub fields: Vec<String>,
    /// The edits that make Terraform ignore the arguments at fault.
    pub edits: Vec<Edit>,
    /// A cure to print in place of the usual one, as for an instance in an installed module.
    pub own_cure: Option<String>,
    /// The `ADDRESS@MARK` that allows it. A prediction has none.
    pub allow: Option<String>,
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
    /// This argument no longer names that object of a store, which forces a replacement.
    ForcedByReference {
        argument: String,
        object: Target,
    },
    /// The group holds these vaults.
    HoldsVaults(Vec<Target>),
    /// A new value replaces this version, and another state uses the version.
    VersionInUse,
    /// A new value replaces this version, which Terraform did not write.
    ForeignVersion,
    /// A new value replaces one that Terraform did not write, and the store keeps no versions.
    ForeignValue(&'static str),
    /// The secret is deleted, and the state has later data for it than the configuration.
    LastCopy,
    /// The argument has a value, or fields, from before the live one.
    GoesBack {
        argument: String,
        source: ValueSource,
        is_outside_write_proven: bool,
    },
    /// The argument lacks fields that an earlier value lacked too, so someone may have added them since.
    DropsFields {
        source: ValueSource,
        is_outside_write_proven: bool,
    },
    /// The arguments in `fields` get a value that this secret has no longer.
    OldValueOf(Target),
    Emptied(String),
    Placeholder(String),
    /// An update of something else sends this argument's old value again.
    ValueSentAgain(&'static str),
    /// The instance was imported, and this argument is not the live value.
    NeverWritten(&'static str),
    /// The new version has the value of a disabled one.
    DisabledValue,
    /// This instance made the value, has left the state, and is created again.
    LostGenerator(Address),
    /// A generator makes a new value that nobody asked for. `holders` have the present one.
    NewByAccident {
        generator: Address,
        accident: Accident,
        holders: Vec<String>,
    },
    /// The configuration gives an old version the label of the current one.
    CurrentLabel(&'static str),
    /// This argument has a name lead to an earlier version or key again.
    PointsBack(&'static str),
    /// This argument issues a version from the configuration, over one that Terraform did not issue.
    Renewal(&'static str),
    CreateOverLive,
    CreateOverDeleted,
    /// An update, where the newest version is deleted or destroyed, and it or an older one can be restored.
    OverDeletedVersion,
    /// All versions are destroyed, and the update writes a value that one of them had, by this source.
    DestroyedValue(ValueSource),
    /// This argument writes over another object than the instance's own.
    OverwritesOther(&'static str),
    /// This argument enables the object.
    Switch(&'static str),
    /// The provider enables the object in every update.
    EnablingUpdate,
    LockOut {
        argument: &'static str,
        how: &'static str,
    },
    /// The provider recovers the vault, and the state no longer has what is in it.
    RecoveredVault,
    /// The mount is now at this path.
    MovedMount(String),
    /// A new object takes the instance's place, while the earlier one lives on or can be recovered.
    Abandoned {
        is_deleted: bool,
    },
    /// Only `errored.tfstate` has it. That file can be pushed unless the state was written since.
    Unsaved {
        can_be_pushed: bool,
    },
    /// Without a plan: what a finding expects.
    Predicted(String),
}

/// Where an earlier value is known from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueSource {
    Version(String),
    State,
    EarlierState(String),
}

/// Why a credential is made again, where that is no rotation on purpose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Accident {
    Arguments(Vec<String>),
    /// The import left these arguments at other values than the configuration has.
    Import(Vec<String>),
    /// It is deleted at its address, and created at this one.
    Move(Address),
}

/// What shows, or suggests, that someone other than Terraform wrote the live value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sign {
    NewerVersion(String),
    /// The refresh found another value, version or time of creation.
    Drift,
    /// The store has another value than the state.
    OtherValue,
    Recreated,
    Repointed,
    Imported,
    /// The live value lacks the result of this generator.
    LacksResult(Box<Address>),
    /// An earlier state has another version with the same value, as after a saved refresh or a repoint.
    VersionTakenUp,
    /// Other versions have the provider's kind of id, and the live one has not.
    ForeignId,
    /// The configuration leaves the value to others, and the secret has several versions.
    LeftToOthers,
    NewerThanPlan,
    /// The store records this client as the last writer of a key.
    OtherWriter(String),
    /// It records this client beside Terraform, and does not show who came last.
    EarlierWriter(String),
    /// The version before the live one is disabled or deleted, as after a leak.
    WithdrawnVersion,
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// `None` for an error of the plan itself.
    pub address: Option<Address>,
    pub cause: FailureCause,
    pub allow: Option<String>,
}

#[derive(Clone, Debug)]
pub enum FailureCause {
    /// `None` where only the plan's JSON was given, which has no errors in it.
    Plan(Option<PlanError>),
    NameTaken {
        target: Target,
        is_deleted: bool,
    },
    NoContainer(Target),
    /// Nothing holds its path, and its name does not say what should.
    NowhereToCreate,
    /// The provider looks this vault up in a list that lacks it.
    UnlistedVault(Target),
    /// In the store's own words.
    Refused {
        why: &'static str,
        next_step: &'static str,
    },
    /// The provider does not delete a group that holds these vaults.
    GroupNotEmpty(Vec<Target>),
    /// It is planned with a version that this producer replaces in the same apply.
    VersionChangesUnderIt(Address),
    /// This generator gives the version a new value, and the provider has planned an update in place.
    VersionNotReplaced(Address),
}

/// A change that may do harm, where the evidence does not tell.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// `None` where it is about the whole state.
    pub address: Option<Address>,
    pub why: Uncertainty,
    pub allow: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Uncertainty {
    Unanswered(Target, Silence),
    /// The store does not have the object that the plan changes.
    NotInStore(Target),
    /// The store did not say which vaults the group holds.
    UnknownContents(Silence),
    /// No state that is known has this object, and it may be the one that the new instance once stood for.
    Lookalike(Target),
    /// The store could not be searched for such an object.
    LookalikesUnknown(Silence),
    NameUnknown,
    /// The plan has its name or its values in a form that tfmend cannot read.
    Unreadable,
    /// Someone else may have written the live value, and these gaps keep tfmend from comparing.
    OutsideWrite {
        target: Target,
        sign: Sign,
        gaps: Vec<Gap>,
    },
    /// No earlier value can be had, and the store could not undo the write.
    Irreversible {
        target: Target,
        gaps: Vec<Gap>,
    },
    /// These fields go back to an earlier value, and nothing shows who wrote the live one.
    MayGoBack {
        fields: Vec<String>,
        source: ValueSource,
    },
    /// These arguments get a value that the secret had before its newest version, which may have the same.
    MayWriteOldValue {
        secret: Target,
        arguments: Vec<String>,
    },
    /// The refresh found this argument changed, and its new value is known only after the apply.
    UnknownOverDrift(String),
    MayLockOut(&'static str),
    /// The plan only saves a refresh, after which no plan shows what was found.
    RefreshHides {
        is_dropped: bool,
    },
    /// `errored.tfstate` has other values for this instance than the state.
    UnsavedValues,
    /// What the whole plan had against a repair that a quick plan had let tfmend write.
    LateObjection(String),
    /// That file has another object or secret for this instance, and the state was written since.
    UnsavedConflict,
    /// Why `errored.tfstate` cannot be read.
    UnsavedUnreadable(String),
    /// The plan rests on an edit of this installed file, which a fresh checkout lacks.
    PassingEdit(Location),
}

impl Harm {
    pub fn new(address: Address, kind: HarmKind, target: Option<Target>, cause: HarmCause) -> Self {
        let noun = target.as_ref().map_or("resource", |target| target.noun());
        Self { address, kind, target, noun, cause, fields: Vec::new(), edits: Vec::new(), own_cure: None, allow: None }
    }
}

impl Ruling {
    pub(super) fn harm(harm: Harm) -> Self {
        Self::Harm(Box::new(harm))
    }

    pub(super) fn doubt(address: &Address, why: Uncertainty) -> Self {
        Self::Doubt(Doubt { address: Some(address.clone()), why, allow: None })
    }

    pub(super) fn failure(address: &Address, cause: FailureCause) -> Self {
        Self::Failure(Failure { address: Some(address.clone()), cause, allow: None })
    }

    pub(super) fn assumed(assumption: Assumption) -> Self {
        Self::Harmless(Harmless::Assumed(assumption))
    }

    /// Lower is worse.
    pub(super) fn rank(&self) -> u8 {
        match self {
            Self::Harm(_) => 0,
            Self::Failure(_) => 1,
            Self::Doubt(_) => 2,
            Self::NotJudged => 3,
            Self::Harmless(Harmless::Assumed(_)) => 4,
            Self::Harmless(Harmless::NoSecretChanges) => 6,
            Self::Harmless(_) => 5,
        }
    }

    pub(super) fn is_objection(&self) -> bool {
        matches!(self, Self::Harm(_) | Self::Failure(_) | Self::Doubt(_))
    }

    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Harm(_) => "harm",
            Self::Failure(_) => "failure",
            Self::Doubt(_) => "doubt",
            Self::NotJudged => "not-judged",
            Self::Harmless(_) => "harmless",
        }
    }
}
