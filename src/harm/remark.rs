//! What is said beside the rulings, and stops no apply: what a "safe" rests on, and what else to expect.

use super::ValueSource;
use crate::evidence::{Allowance, Unreadable};
use crate::state::Address;
use crate::stores::{Release, Store, Target};

#[derive(Clone, Debug)]
pub struct Remark<T> {
    /// `None` where it is about the whole plan.
    pub address: Option<Address>,
    pub what: T,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assumption {
    /// The planned value is none of those that tfmend could get, and these gaps may hide another.
    NewValue(Vec<Gap>),
    /// The store keeps all versions, and they would be another secret's if it had been re-created.
    NotRecreated(Gap),
    /// The planned value or the live one cannot be seen, and nothing suggests an outside write.
    OwnValue(Vec<Gap>),
    /// The plan has the live value only if it refreshed, and nobody has written since.
    Refreshed(Vec<Gap>),
    /// No earlier object waits behind this create.
    FirstOfItsKind(Gap),
    /// A move to another backend starts the serial at 1 again, and leaves the past behind.
    NotMigrated,
    /// The mount is missing, and is not at another path under the id that the state knows.
    NotMoved,
    /// A credential gets this trigger for the first time, and no import left it unset.
    NotImported(String),
    /// The name is known only after the apply, and is computed from something new.
    NameIsFree,
    /// The store did not say whether the name is free, and the create cannot overwrite anything.
    CreatesUnasked,
    /// This sensitive argument has several lines, and goes back to an earlier text.
    SettingsRollBack(String),
    /// This argument is known only after the apply, and could make a key unusable.
    KeyStaysUsable(&'static str),
    /// In the store's own words.
    OfStore(&'static str),
    /// The operator has allowed a doubt or a failure, which is given in words.
    Allowed(String),
}

/// Why a value could not be compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    WriteOnly,
    KnownAfterApply,
    ValuesNotAsked,
    ValuesTurnedOff,
    ValuesRefused {
        why: String,
        next_step: String,
    },
    NoVersions,
    Versions(Unreadable, Vec<String>),
    SkippedVersions(usize),
    /// Why the state's earlier versions do not reach back.
    Past(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// The team goes back to an earlier value, over Terraform's own.
    Revert {
        fields: Vec<String>,
        source: ValueSource,
    },
    /// A setting beside the secret goes back to an earlier value.
    SettingGoesBack {
        fields: Vec<String>,
        source: ValueSource,
    },
    SettingEmptied(Vec<String>),
    /// The new value lacks these secret fields, which Terraform wrote.
    FieldsRemoved(Vec<String>),
    /// The new value is the one that this other instance has now, and loses in the same apply.
    TakesValueOf(Address),
    /// This other instance writes the same secret.
    SharedWith(Address),
    /// A value that the secret never had takes the place of someone else's, which stays in the store.
    OverOutsideValue,
    /// The same, in a store that keeps no versions. The state has had that value.
    OverOutsideKeys,
    /// The new value destroys the old version for good, unless this argument has that value.
    DestroysOldVersion {
        argument: &'static str,
        value: &'static str,
    },
    /// These consumers keep the old version until the next apply.
    SecondApply(Vec<String>),
    /// The provider has planned an update of a version, whose value cannot change.
    FailsIfValueChanges,
    /// The store has nothing more to say than this.
    OfStore(&'static str),
    /// It keeps its value in the store, outside the state.
    LeftInStore(Target),
    /// The apply records the secret's new version, and no scan then sees that the generator has the old value.
    HidesAdoption {
        generator: Address,
        secret: Target,
    },
    /// A deleted secret gets the configured value again, where the state records this later version.
    CreatedWithConfiguredValue {
        secret: Target,
        version: u64,
    },
    RefreshOnly,
    /// The lab has run no release as new as this one. A lower bound comes from the configuration's constraint.
    NewerProvider {
        store: Store,
        release: Release,
        is_lower_bound: bool,
    },
    OlderProvider {
        store: Store,
        release: Release,
    },
    /// It allows anything under its address. These entries allow just what it covered here.
    UnmarkedAllowance {
        allowance: Allowance,
        entries: Vec<String>,
    },
    /// Its address has objections, and none with this mark.
    LapsedAllowance(Allowance),
    UnusedAllowance(Allowance),
    /// It lapses with the state's serial, which a plan's JSON lacks.
    LastingAllowance(String),
}

impl Notice {
    /// Such a notice bears on every ruling of that provider's changes.
    pub fn is_about_a_release(&self) -> bool {
        matches!(self, Self::NewerProvider { .. } | Self::OlderProvider { .. })
    }
}
