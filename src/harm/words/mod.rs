//! Each ruling and remark in words: what happens, and then what to do.

mod cures;
mod harms;
mod objections;
mod remarks;

use super::{Sign, ValueSource};
use crate::stores::Target;
use crate::words::in_a_row;

const GIVE_THE_NEW_VALUE: &str = "Give it the new value. `tfmend scan --live`, in the folder above all stacks, shows \
                                  where the old one comes from.";

fn describe(target: &Target) -> String {
    format!("the {} {}", target.noun(), target.short_name())
}

fn the_arguments(arguments: &[String]) -> String {
    in_a_row(&Vec::from_iter(arguments.iter().map(|argument| format!("`{argument}`"))))
}

/// "the field password", or "the value" where it has no fields.
fn the_fields(fields: &[String]) -> String {
    match fields {
        [] => "the value".to_owned(),
        [only] => format!("the field {only}"),
        several => format!("the fields {}", in_a_row(several)),
    }
}

impl ValueSource {
    /// Follows "as in".
    fn words(&self) -> String {
        match self {
            Self::Version(version) => format!("version {version}"),
            Self::State => "the state".to_owned(),
            Self::EarlierState(label) => format!("the earlier state {label}"),
        }
    }
}

impl Sign {
    /// One sentence. It claims an outside write only where that is proven.
    fn words(&self) -> String {
        match self {
            Self::NewerVersion(version) => format!("Its live version, {version}, was added outside Terraform."),
            Self::Drift | Self::OtherValue => "Its value was changed outside Terraform.".to_owned(),
            Self::Recreated => "It was deleted and created again outside Terraform.".to_owned(),
            Self::Repointed => "tfmend repointed it to a version from outside Terraform.".to_owned(),
            Self::Imported => "It was imported, so Terraform did not write its value.".to_owned(),
            Self::LacksResult(generator) => format!("Its live value is not the result of {generator}."),
            Self::VersionTakenUp => {
                "The state took up its version without a new value, as after a rotation.".to_owned()
            }
            Self::ForeignId => {
                "Its live version has no id of the provider's kind, so someone else may have added it.".to_owned()
            }
            Self::LeftToOthers => "Terraform does not read its value, and someone else may have changed it.".to_owned(),
            Self::OtherWriter(name) => format!("Its data was written by {name}, and not by Terraform."),
            Self::EarlierWriter(name) => format!("Its data was also written by {name}, which may have come last."),
            Self::NewerThanPlan => "Its live version is newer than the plan.".to_owned(),
            Self::WithdrawnVersion => {
                "The version before the live one is disabled or deleted, as after a leak.".to_owned()
            }
        }
    }
}
