//! Each harm, failure and doubt in words: what happens, and then what to do.

use super::{Doubt, Failure, Harm, HarmCause, Uncertainty};
use crate::evidence::PlanError;
use crate::stores::{Class, HarmKind, Store, Target, find_resource_type};
use crate::words::sentence;

impl Harm {
    pub fn noun(&self) -> &'static str {
        self.target.as_ref().map_or("object", |target| target.noun())
    }

    /// One or two sentences that name the object.
    pub fn says(&self) -> String {
        let name = self.target.as_ref().map_or_else(|| self.address.to_string(), describe);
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
            HarmKind::Overwrite => format!("overwrite the value of {name}"),
            HarmKind::ReEnable => format!("enable {name} again"),
            HarmKind::Unmanage if self.target.as_ref().is_some_and(|it| it.class() == Class::Container) => {
                format!("leave the contents of {name} outside the state")
            }
            HarmKind::Unmanage => format!("leave {name} outside the state"),
        }
    }

    /// Why, without the object's name, so that harms with one reason can be listed together.
    pub fn reason(&self) -> String {
        let (noun, store) = (self.noun(), self.store());
        match &self.cause {
            HarmCause::NotDeclared => "The configuration no longer has this instance.".to_owned(),
            HarmCause::Tainted => "The instance is tainted, so Terraform replaces it.".to_owned(),
            HarmCause::Requested => "The plan asks for it: -destroy, -replace or replace_triggered_by.".to_owned(),
            HarmCause::Deposed => "An earlier apply left a deposed object at this address.".to_owned(),
            HarmCause::ChangedInStore(arguments) => format!(
                "{store} has another {} than the configuration, and Terraform must replace the {noun} to change that.",
                arguments.join(" and ")
            ),
            HarmCause::ChangedInConfiguration(arguments) => {
                format!("The configuration changes {}, and that replaces the {noun}.", arguments.join(" and "))
            }
            HarmCause::OtherParent(argument) => {
                format!("The plan gives it another {argument} than the state has, and that replaces the {noun}.")
            }
            HarmCause::VersionInUse => {
                "The new value destroys the old version, and another state uses that version.".into()
            }
            HarmCause::ForeignVersion => "The new value destroys a version that was added outside Terraform.".into(),
            HarmCause::OldValue(argument) => format!(
                "The value was changed outside Terraform, and {argument} in the configuration is not the live value."
            ),
            HarmCause::UneditedValue(argument) => format!(
                "{argument} in the configuration is not the live value, and nobody has edited it since. \
                 So the value was probably changed outside Terraform."
            ),
            HarmCause::ValueSentAgain(argument) => format!(
                "The value was changed outside Terraform. This change makes the provider send the old {argument} again."
            ),
            HarmCause::LostGenerator(generator) => {
                format!("{} is no longer in the state, so Terraform makes a new value.", generator.in_configuration())
            }
            HarmCause::CurrentLabel(argument) => format!("{argument} makes an old version the current version again."),
            HarmCause::CreateOverLive => format!("The {noun} exists in {store}, but Terraform plans to create it."),
            HarmCause::CreateOverDeleted => {
                format!("The {noun} is deleted and can be recovered, but Terraform plans to create it.")
            }
            HarmCause::Switch(argument) => {
                format!("The {noun} is disabled in {store}, maybe after a leak, and the plan changes {argument}.")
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
            HarmCause::Predicted(text) => text.clone(),
        }
    }

    /// `address` is what to type for the instance.
    pub fn cure(&self, address: &str) -> Option<String> {
        let if_meant = format!("If you mean it, add --allow {address}");
        let noun = self.noun();
        let ignore_or_set = |arguments: &str, value: &str| {
            format!("Add `{arguments}` to ignore_changes, or put the {value} in the configuration.")
        };
        if let Some(step) = self.at_call.as_ref().filter(|_| !matches!(self.cause, HarmCause::LostGenerator(_))) {
            return Some(sentence(step));
        }
        Some(match &self.cause {
            HarmCause::NotDeclared => {
                format!("Put it back in the configuration, or add a moved or removed block. {if_meant}")
            }
            HarmCause::Tainted => format!("Run `tfmend fix --untaint {address} --write`. {if_meant}"),
            HarmCause::Requested | HarmCause::Deposed => if_meant,
            HarmCause::ChangedInStore(arguments) => ignore_or_set(&arguments.join("` and `"), "new value"),
            HarmCause::ChangedInConfiguration(arguments) => {
                format!("Change {} back. {if_meant}", arguments.join(" and "))
            }
            HarmCause::OtherParent(argument) => format!(
                "Repair the state first, and make sure that {argument} in the configuration is the live one. {if_meant}"
            ),
            HarmCause::VersionInUse => format!("First move the other state to a version that stays. {if_meant}"),
            HarmCause::ForeignVersion => {
                let (argument, value) = find_resource_type(&self.address.type_name)?.applying.abandons?;
                format!(
                    "To keep that version, first apply `{argument} = \"{value}\"` without the new value. {if_meant}"
                )
            }
            HarmCause::OldValue(argument) | HarmCause::UneditedValue(argument) => ignore_or_set(argument, "new value"),
            HarmCause::ValueSentAgain(argument) => format!(
                "Remove the other change, or put the live value in `{argument}` and let Terraform write it. {if_meant}"
            ),
            HarmCause::LostGenerator(generator) => format!(
                "Put {} back from an earlier state, with `tfmend fix --previous FILE`.",
                generator.in_configuration()
            ),
            HarmCause::CurrentLabel(argument) => format!("Add `{argument}` to ignore_changes, or remove `{argument}`."),
            HarmCause::CreateOverLive | HarmCause::Abandoned { is_deleted: false } => {
                format!("Put the instance back in the state first. {if_meant}")
            }
            HarmCause::CreateOverDeleted | HarmCause::RecoveredVault | HarmCause::Abandoned { is_deleted: true } => {
                format!("Recover the {noun} first. {if_meant}")
            }
            HarmCause::Switch(argument) => {
                format!("Add `{argument}` to ignore_changes, or disable it in the configuration. {if_meant}")
            }
            HarmCause::EnablingUpdate => {
                format!("Add a new version first, or take the change out of the configuration. {if_meant}")
            }
            HarmCause::MovedMount(path) => {
                format!("Move the state and the configuration to {path}, with `tfmend fix --live --edit`.")
            }
            HarmCause::Predicted(_) => return None,
        })
    }

    fn store(&self) -> String {
        Store::of_type(&self.address.type_name).map_or_else(|| "The store".to_owned(), |store| store.to_string())
    }
}

impl Failure {
    pub fn address(&self) -> Option<String> {
        match self {
            Self::Plan(error) => error.as_ref()?.address.clone(),
            Self::NameTaken { address, .. } | Self::NoContainer { address, .. } | Self::NowhereToCreate { address } => {
                Some(address.to_string())
            }
        }
    }

    pub fn says(&self) -> String {
        match self {
            Self::Plan(Some(PlanError { headline, .. })) => headline.clone(),
            Self::Plan(None) => "The plan failed. Its file does not say why: add the plan's output with --log.".into(),
            Self::NameTaken { target, is_deleted: false, .. } => {
                format!("Terraform plans to create {}, which already exists.", describe(target))
            }
            Self::NameTaken { target, is_deleted: true, .. } => {
                format!("Terraform plans to create {}. A deleted one still has that name.", describe(target))
            }
            Self::NowhereToCreate { .. } => {
                "Terraform plans to create it at a path where nothing is mounted.".to_owned()
            }
            Self::NoContainer { container, .. } => {
                format!("Terraform plans to create it in {}, which does not exist.", describe(container))
            }
        }
    }
}

impl Doubt {
    pub fn says(&self) -> String {
        let unchecked = |target| format!("tfmend does not know whether the apply would harm {}", describe(target));
        match &self.why {
            Uncertainty::NotAsked(target) => {
                format!("{}, because {} was not asked.", unchecked(target), target.store())
            }
            Uncertainty::NoAnswer { target, why, .. } => format!("{}: {why}.", unchecked(target)),
            Uncertainty::PassingEdit(at) => format!(
                "This plan relies on a change to {}, which `init` installed. A fresh checkout loses that change, and its apply may then write an old value.",
                at.file.display()
            ),
            Uncertainty::NameUnknown => {
                "Its name is known only during the apply, so tfmend cannot check that the name is free.".to_owned()
            }
            Uncertainty::Unreadable => {
                "tfmend cannot read its name or its values in the plan, so the change was not checked.".to_owned()
            }
            Uncertainty::AuthorUnknown(target) => format!(
                "This change makes the provider write the configured value of {}. \
                 tfmend cannot tell whether someone has changed the live value since Terraform wrote it.",
                describe(target)
            ),
        }
    }

    pub fn next_step(&self, address: &str) -> String {
        match &self.why {
            Uncertainty::PassingEdit(_) => {
                "Delete the folder .terraform/modules, run `terraform init`, and check again.".to_owned()
            }
            Uncertainty::NotAsked(_) => "Run `tfmend guard`, which asks.".to_owned(),
            Uncertainty::NoAnswer { next_step, .. } => {
                format!("To check it: {next_step}. Or check it yourself, and then add --allow {address}")
            }
            Uncertainty::NameUnknown | Uncertainty::Unreadable | Uncertainty::AuthorUnknown(_) => {
                format!("Check it yourself, and then add --allow {address}")
            }
        }
    }
}

fn describe(target: &Target) -> String {
    format!("the {} {}", target.noun(), target.short_name())
}
