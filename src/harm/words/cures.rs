//! What to do about a harm that is not meant.

use super::{GIVE_THE_NEW_VALUE, the_arguments, the_fields};
use crate::harm::{Accident, Harm, HarmCause};
use crate::quote::sh;
use crate::stores::find_resource_type;
use crate::words::sentence;

impl Harm {
    /// `is_one` is false where the cure is said once for several instances.
    pub fn cure(&self, is_one: bool) -> Option<String> {
        if let Some(step) = &self.own_cure {
            return Some(sentence(step));
        }
        self.cure_for_delete(is_one).or_else(|| self.cure_for_write()).or_else(|| self.other_cure())
    }

    fn cure_for_delete(&self, is_one: bool) -> Option<String> {
        Some(match &self.cause {
            HarmCause::NotDeclared => {
                "Put it back in the configuration, or add a moved block. From Terraform 1.7, a removed block can keep it.".to_owned()
            }
            HarmCause::Tainted => {
                let address = if is_one { sh(&self.address.to_string()) } else { "ADDRESS".to_owned() };
                format!("Run `tfmend fix --untaint {address} --write`.")
            }
            HarmCause::ChangedInStore(arguments) => ignore_or_set(&arguments.join("` and `")),
            HarmCause::ChangedInConfiguration(arguments) => format!("Change {} back.", the_arguments(arguments)),
            HarmCause::OtherParent(argument) => {
                format!(
                    "If the configuration has the wrong `{argument}`, change it back. If the state has, repair the state first."
                )
            }
            HarmCause::ForcedByReference { argument, object } => {
                format!("Keep the {} that it has now, or add `{argument}` to ignore_changes.", object.noun())
            }
            HarmCause::HoldsVaults(_) => {
                "Put it back in the configuration, or first move what it holds to another place.".into()
            }
            HarmCause::VersionInUse => "First move the other state to a version that stays.".to_owned(),
            HarmCause::ForeignVersion => {
                let (argument, value) = find_resource_type(&self.address.type_name)?.applying.abandons?;
                format!("To keep that version, first apply `{argument} = \"{value}\"` without the new value.")
            }
            _ => return None,
        })
    }

    fn cure_for_write(&self) -> Option<String> {
        Some(match &self.cause {
            HarmCause::GoesBack { .. } if self.edits.is_empty() && !self.fields.is_empty() => {
                format!("Put the live value of {} in the configuration.", the_fields(&self.fields))
            }
            HarmCause::GoesBack { argument, .. } | HarmCause::Placeholder(argument) => ignore_or_set(argument),
            HarmCause::NeverWritten(argument) | HarmCause::PointsBack(argument) | HarmCause::Renewal(argument) => {
                ignore_or_set(argument)
            }
            HarmCause::DropsFields { .. } => {
                format!("Add {} to the configuration, with the live value.", the_fields(&self.fields))
            }
            HarmCause::OldValueOf(_) => GIVE_THE_NEW_VALUE.to_owned(),
            HarmCause::Emptied(argument) => format!("Check the variables that `{argument}` is made from."),
            HarmCause::ForeignValue(argument) if !self.edits.is_empty() => ignore_or_set(argument),
            HarmCause::ForeignValue(_) => {
                "Save a copy of the live value first, or put it in the configuration.".to_owned()
            }
            HarmCause::ValueSentAgain(argument) => {
                format!("Remove the other change, or put the live value in `{argument}` and let Terraform write it.")
            }
            HarmCause::LastCopy => {
                "Put the state's data in the configuration, or create the secret by hand with that data. Then plan again.".to_owned()
            }
            HarmCause::DisabledValue => "Give the secret a new value.".to_owned(),
            HarmCause::LostGenerator(generator) => format!(
                "Put {} back from an earlier state, with `tfmend fix --previous FILE`.",
                generator.in_configuration()
            ),
            HarmCause::NewByAccident { generator, accident, .. } => match accident {
                Accident::Move(twin) => format!("Add a moved block with `from = {generator}` and `to = {twin}`."),
                Accident::Import(arguments) => {
                    format!("Add {} to ignore_changes in {generator}.", the_arguments(arguments))
                }
                Accident::Arguments(arguments) => {
                    format!("Change {} back, or add that to ignore_changes in {generator}.", the_arguments(arguments))
                }
            },
            HarmCause::CurrentLabel(argument) => format!("Add `{argument}` to ignore_changes, or remove `{argument}`."),
            HarmCause::OverwritesOther(argument) => {
                format!("Copy or rename that {} first, or remove `{argument}`.", self.noun)
            }
            _ => return None,
        })
    }

    fn other_cure(&self) -> Option<String> {
        let noun = self.noun;
        Some(match &self.cause {
            HarmCause::CreateOverLive | HarmCause::Abandoned { is_deleted: false } => {
                "Put the instance back in the state first.".to_owned()
            }
            HarmCause::CreateOverDeleted | HarmCause::RecoveredVault | HarmCause::Abandoned { is_deleted: true } => {
                format!("Recover the {noun} first.")
            }
            HarmCause::DestroyedValue(_) => "If that value has leaked, put a new one in the configuration.".to_owned(),
            HarmCause::OverDeletedVersion => {
                "Restore the last good version first. `tfmend scan --live` gives the command.".to_owned()
            }
            HarmCause::Switch(argument) => {
                format!("Add `{argument}` to ignore_changes, or put its live value in the configuration.")
            }
            HarmCause::EnablingUpdate => {
                "Add a new version first, or take the change out of the configuration.".to_owned()
            }
            HarmCause::LockOut { argument, .. } => {
                format!("Change `{argument}` back, unless nothing needs the {noun} any more.")
            }
            HarmCause::MovedMount(path) => {
                format!("Move the state and the configuration to {path}, with `tfmend fix --live --edit`.")
            }
            HarmCause::Unsaved { can_be_pushed: true } => "Push errored.tfstate.".to_owned(),
            HarmCause::Unsaved { can_be_pushed: false } => {
                "The state was written since, so do not push that file whole. `tfmend fix` shows what can be merged."
                    .to_owned()
            }
            _ => return None,
        })
    }
}

fn ignore_or_set(arguments: &str) -> String {
    format!("Add `{arguments}` to ignore_changes, or put the new value in the configuration.")
}
