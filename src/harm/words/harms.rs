//! A harm and its reason.

use super::{describe, in_a_row, the_arguments, the_fields};
use crate::harm::{Accident, Harm, HarmCause};
use crate::state::Address;
use crate::stores::{Class, HarmKind, Store};

impl Harm {
    /// One or two sentences that name the object.
    pub fn says(&self) -> String {
        let name = match &self.target {
            Some(target) if matches!(self.cause, HarmCause::OverwritesOther(_)) => {
                format!("the {} {target}", self.noun)
            }
            Some(target) => describe(target),
            None if self.noun == "secret" => format!("a secret in {}", self.address),
            None => format!("the {} {}", self.noun, self.address),
        };
        match &self.cause {
            HarmCause::Predicted(text) => text.clone(),
            _ => format!("The apply would {}. {}", self.effect(&name), self.reason()),
        }
    }

    fn effect(&self, name: &str) -> String {
        match self.kind {
            HarmKind::Destroy if matches!(self.cause, HarmCause::ForeignVersion | HarmCause::VersionInUse) => {
                format!("destroy a version of {name}")
            }
            HarmKind::Destroy => format!("destroy {name}"),
            HarmKind::Overwrite if matches!(self.cause, HarmCause::PointsBack(_)) => {
                format!("undo a rotation of {name}")
            }
            HarmKind::Overwrite if matches!(self.cause, HarmCause::OldValueOf(_)) => {
                format!("write an old secret value into {}", self.address)
            }
            HarmKind::Overwrite if self.target.is_none() => format!("overwrite {name}"),
            HarmKind::Overwrite => format!("overwrite the value of {name}"),
            HarmKind::LockOut => format!("make {name} unusable"),
            HarmKind::ReEnable => format!("enable {name} again"),
            HarmKind::Unmanage if self.target.as_ref().is_some_and(|it| it.class() == Class::Container) => {
                format!("leave the contents of {name} outside the state")
            }
            HarmKind::Unmanage => format!("leave {name} outside the state"),
        }
    }

    /// Why, without the object's name, so that harms with one reason can be listed together.
    pub fn reason(&self) -> String {
        self.reason_for_delete().or_else(|| self.reason_for_write()).unwrap_or_else(|| self.other_reason())
    }

    fn reason_for_delete(&self) -> Option<String> {
        let noun = self.noun;
        Some(match &self.cause {
            HarmCause::NotDeclared => "The configuration no longer has this instance.".to_owned(),
            HarmCause::Tainted => "The instance is tainted, so Terraform replaces it.".to_owned(),
            HarmCause::Requested => "The plan asks for it: -destroy, -replace or replace_triggered_by.".to_owned(),
            HarmCause::Deposed => "An earlier apply left a deposed object at this address.".to_owned(),
            HarmCause::ChangedInStore(arguments) => format!(
                "{} has another {} than the configuration, and Terraform must replace the {noun} to change that.",
                self.store(),
                the_arguments(arguments)
            ),
            HarmCause::ChangedInConfiguration(arguments) => {
                format!("The configuration changes {}, and that replaces the {noun}.", the_arguments(arguments))
            }
            HarmCause::OtherParent(argument) => {
                format!("The plan gives it another `{argument}` than the state has, and that replaces the {noun}.")
            }
            HarmCause::ForcedByReference { argument, object } => format!(
                "Its `{argument}` changes from {} to another one. That replaces the resource, and its data is lost.",
                describe(object)
            ),
            HarmCause::HoldsVaults(vaults) => {
                format!("That also deletes {}.", in_a_row(&Vec::from_iter(vaults.iter().map(describe))))
            }
            HarmCause::VersionInUse => {
                "The new value destroys the old version, and another state uses that version.".into()
            }
            HarmCause::ForeignVersion => "The new value destroys a version that was added outside Terraform.".into(),
            _ => return None,
        })
    }

    fn reason_for_write(&self) -> Option<String> {
        const OUTSIDE: &str = "The value was changed outside Terraform.";
        let fields = the_fields(&self.fields);
        Some(match &self.cause {
            HarmCause::GoesBack { source, is_outside_write_proven: true, .. } => {
                format!("{OUTSIDE} The plan puts back {fields} as in {}.", source.words())
            }
            HarmCause::GoesBack { source, .. } => format!(
                "The plan puts back {fields} as in {}. Someone may have rotated the secret since.",
                source.words()
            ),
            HarmCause::DropsFields { is_outside_write_proven: true, .. } => {
                format!("{OUTSIDE} The plan removes {fields}.")
            }
            HarmCause::DropsFields { source, .. } => {
                format!(
                    "The plan removes {fields}. Someone may have added that outside Terraform, after {}.",
                    source.words()
                )
            }
            HarmCause::OldValueOf(secret) => {
                format!("{} gets a value that {} has no longer.", the_arguments(&self.fields), describe(secret))
            }
            HarmCause::Emptied(_) => format!("The plan empties {fields}. A variable may be unset."),
            HarmCause::Placeholder(_) => format!("The plan puts a placeholder in the place of {fields}."),
            HarmCause::ValueSentAgain(argument) if self.fields.is_empty() => {
                format!("{OUTSIDE} This change makes the provider send the old `{argument}` again.")
            }
            HarmCause::ValueSentAgain(argument) => {
                format!(
                    "{OUTSIDE} This change makes the provider send the old `{argument}` again, which undoes {fields}."
                )
            }
            HarmCause::NeverWritten(argument) => {
                format!("The instance was imported, and `{argument}` in the configuration is not the live value.")
            }
            HarmCause::ForeignValue(_) => {
                format!("{OUTSIDE} The store keeps no versions of it, so {fields} would be lost.")
            }
            HarmCause::LastCopy => format!(
                "The secret was deleted, and the state has its last data. The configuration has older data for {fields}."
            ),
            HarmCause::DisabledValue => {
                "The new version has the value of one that was disabled, maybe after a leak.".into()
            }
            HarmCause::LostGenerator(generator) => {
                format!("{} is no longer in the state, so Terraform makes a new value.", generator.in_configuration())
            }
            HarmCause::NewByAccident { generator, accident, holders } => {
                let why = accident.words(generator);
                match holders.join(", ") {
                    holders if holders.is_empty() => why,
                    holders => format!("{why} Terraform has the generator's old result in {holders}."),
                }
            }
            HarmCause::CurrentLabel(argument) => {
                format!("`{argument}` makes an old version the current version again.")
            }
            HarmCause::PointsBack(argument) => format!("`{argument}` would lead to an earlier version or key again."),
            HarmCause::Renewal(_) => format!("The plan changes {fields} back, and that issues a new version."),
            HarmCause::OverwritesOther(argument) => format!("It exists already, and `{argument}` is true."),
            _ => return None,
        })
    }

    fn other_reason(&self) -> String {
        let (noun, store) = (self.noun, self.store());
        match &self.cause {
            HarmCause::CreateOverLive => format!("The {noun} exists in {store}, but Terraform plans to create it."),
            HarmCause::DestroyedValue(source) => format!(
                "All of its versions are destroyed. The plan puts back {} as in {}.",
                the_fields(&self.fields),
                source.words()
            ),
            HarmCause::OverDeletedVersion => {
                "Its newest version is deleted or destroyed, so the plan writes the configured value.".to_owned()
            }
            HarmCause::CreateOverDeleted => {
                format!("The {noun} is deleted and can be recovered, but Terraform plans to create it.")
            }
            HarmCause::Switch(argument) => {
                format!("The {noun} is disabled in {store}, maybe after a leak, and the plan changes `{argument}`.")
            }
            HarmCause::EnablingUpdate => {
                format!(
                    "The {noun} is disabled in {store}, maybe after a leak. The provider enables it in every update."
                )
            }
            HarmCause::RecoveredVault => format!(
                "The {noun} is deleted. The provider recovers it, and then fails on everything that is already in it."
            ),
            HarmCause::MovedMount(path) => {
                format!("The mount was moved to {path}. Terraform makes a new one at the old path.")
            }
            HarmCause::Abandoned { is_deleted: true } => {
                format!("The {noun} is waiting to be deleted, and Terraform makes a new one in its place.")
            }
            HarmCause::Abandoned { is_deleted: false } => {
                format!("The {noun} still exists, and Terraform makes a new one in its place.")
            }
            HarmCause::LockOut { argument, how } => format!("The change of `{argument}` {how}."),
            HarmCause::Unsaved { .. } => {
                "An apply could not save its state, and only errored.tfstate has this instance.".into()
            }
            HarmCause::Predicted(text) => text.clone(),
            _ => String::new(),
        }
    }

    fn store(&self) -> String {
        Store::of_type(&self.address.type_name).map_or_else(|| "The store".to_owned(), |store| store.to_string())
    }
}

impl Accident {
    fn words(&self, generator: &Address) -> String {
        match self {
            Self::Arguments(arguments) => format!("A change of {} replaces {generator}.", the_arguments(arguments)),
            Self::Import(arguments) => {
                format!("The import of {generator} does not match {}, so it is replaced.", the_arguments(arguments))
            }
            Self::Move(twin) => format!("{generator} is destroyed, and {twin} is created with a new value."),
        }
    }
}
