//! A failure or a doubt, and what would settle it.

use super::{GIVE_THE_NEW_VALUE, describe, in_a_row, the_arguments, the_fields};
use crate::evidence::{PlanError, Silence};
use crate::harm::{Doubt, Failure, FailureCause, Gap, Sign, Uncertainty};
use crate::stores::{Class, Target};
use crate::words::sentence;

impl Failure {
    /// For an error of the plan, as Terraform printed it.
    pub fn shown_address(&self) -> Option<String> {
        match &self.cause {
            FailureCause::Plan(error) => error.as_ref()?.address.clone(),
            _ => self.address.as_ref().map(ToString::to_string),
        }
    }

    pub fn says(&self) -> String {
        match &self.cause {
            FailureCause::Plan(Some(PlanError { headline, .. })) => headline.clone(),
            FailureCause::Plan(None) => {
                "The plan failed. Its file does not say why: add the plan's output with --log.".into()
            }
            FailureCause::NameTaken { target, is_deleted: false } => {
                format!("Terraform plans to create {}, which already exists.", describe(target))
            }
            FailureCause::NameTaken { target, is_deleted: true } => {
                format!("Terraform plans to create {}. A deleted one still has that name.", describe(target))
            }
            FailureCause::NowhereToCreate => {
                "Terraform plans to create it at a path where nothing is mounted.".to_owned()
            }
            FailureCause::NoContainer(container) => {
                format!("Terraform plans to create it in {}, which does not exist.", describe(container))
            }
            FailureCause::Refused { why, .. } => (*why).to_owned(),
            FailureCause::UnlistedVault(vault) => format!(
                "{} does not list {}, though it exists. So the provider cannot find it, and the delete fails.",
                vault.store(),
                describe(vault)
            ),
            FailureCause::GroupNotEmpty(vaults) => format!(
                "The provider refuses to delete it, because it holds {}.",
                in_a_row(&Vec::from_iter(vaults.iter().map(describe)))
            ),
            FailureCause::VersionChangesUnderIt(producer) => format!(
                "It is planned with the present version of {producer}, which gets a new version in the same apply. \
                 Terraform then stops with \"inconsistent final plan\"."
            ),
            FailureCause::VersionNotReplaced(generator) => format!(
                "It gets a new value from {generator}, but the provider has planned an update, not a new version. \
                 Terraform then stops with \"inconsistent final plan\", after the new value is made."
            ),
        }
    }

    pub fn cure(&self) -> Option<String> {
        match &self.cause {
            FailureCause::Refused { next_step, .. } => Some((*next_step).to_owned()),
            FailureCause::UnlistedVault(_) => {
                Some("Wait until the list has the vault again. That can take 20 minutes.".into())
            }
            FailureCause::GroupNotEmpty(_) => {
                Some("Put it back in the configuration, or move what it holds to another group.".into())
            }
            FailureCause::VersionChangesUnderIt(producer) => {
                Some(format!("First apply only {producer}, with -target. Then plan and apply the rest."))
            }
            FailureCause::VersionNotReplaced(generator) => Some(format!(
                "Plan with -replace for this version, or name {} in its `replace_triggered_by`.",
                generator.in_configuration()
            )),
            _ => None,
        }
    }
}

impl Doubt {
    pub fn says(&self) -> String {
        let unchecked = |target| format!("tfmend does not know whether the apply would harm {}", describe(target));
        match &self.why {
            Uncertainty::Unanswered(target, Silence::NotAsked) => {
                format!("{}, because {} was not asked.", unchecked(target), target.store())
            }
            Uncertainty::Unanswered(target, Silence::NoAnswer { why, .. }) => format!("{}: {why}.", unchecked(target)),
            Uncertainty::NotInStore(target) => {
                format!("The plan changes {}, and {} says that it is deleted.", describe(target), target.store())
            }
            Uncertainty::UnknownContents(silence) => format!(
                "The apply deletes it with all that it holds. tfmend does not know whether it holds a vault or a secret: {}.",
                why_silent(silence)
            ),
            Uncertainty::Lookalike(target) => of_lookalike(target),
            Uncertainty::LookalikesUnknown(silence) => format!(
                "The state's earlier versions do not show that this instance is new. tfmend could not look for an old one: {}.",
                why_silent(silence)
            ),
            Uncertainty::NameUnknown => {
                "Its name is known only during the apply, so tfmend cannot check that the name is free.".to_owned()
            }
            Uncertainty::Unreadable => {
                "tfmend cannot read its name or its values in the plan, so the change was not checked.".to_owned()
            }
            Uncertainty::OutsideWrite { target, sign, gaps } => of_outside_write(target, sign, gaps),
            Uncertainty::Irreversible { target, gaps } => format!(
                "The apply takes the present value of {} away for good, and tfmend cannot tell who wrote it. {}",
                describe(target),
                Gap::words(gaps)
            ),
            Uncertainty::MayGoBack { fields, source } => format!(
                "The plan puts back {} as in {}. tfmend cannot tell whether that undoes a rotation.",
                the_fields(fields),
                source.words()
            ),
            Uncertainty::MayWriteOldValue { secret, arguments } => format!(
                "{} gets the value of an earlier version of {}. The newest version may have another value.",
                the_arguments(arguments),
                describe(secret)
            ),
            Uncertainty::UnknownOverDrift(argument) => format!(
                "`{argument}` was changed outside Terraform, and its new value is known only after the apply. It may be the old one."
            ),
            Uncertainty::MayLockOut(argument) => {
                format!("`{argument}` is known only after the apply, and it could make the key unusable.")
            }
            Uncertainty::RefreshHides { is_dropped } => format!(
                "{} This plan saves that refresh, and a later plan then looks like a change that you mean.",
                if *is_dropped { "The refresh did not find it." } else { "Its value was changed outside Terraform." }
            ),
            Uncertainty::LateObjection(what) => format!("The whole plan objected to the last write: {what}."),
            Uncertainty::UnsavedValues => unsaved_state_has("newer values"),
            Uncertainty::UnsavedConflict => unsaved_state_has("another object or secret"),
            Uncertainty::UnsavedUnreadable(why) => format!(
                "An apply could not save its state, and tfmend cannot read errored.tfstate: {}.",
                why.trim_end_matches('.')
            ),
            Uncertainty::PassingEdit(at) => format!(
                "This plan relies on a change to {}, which `init` installed. A fresh checkout loses that change, and its apply may then write an old value.",
                at.file.display()
            ),
        }
    }

    pub fn next_step(&self) -> String {
        match &self.why {
            Uncertainty::PassingEdit(_) => {
                "Delete the folder .terraform/modules, run `terraform init`, and check again.".into()
            }
            Uncertainty::Lookalike(_) => {
                "If it is, put the instance back with `tfmend fix --previous FILE`, or import it.".to_owned()
            }
            Uncertainty::Unanswered(_, silence)
            | Uncertainty::UnknownContents(silence)
            | Uncertainty::LookalikesUnknown(silence) => match silence {
                Silence::NotAsked => {
                    "Ask the store: add --live, press c on the screen, or run `tfmend guard`.".to_owned()
                }
                Silence::NoAnswer { next_step, .. } => sentence(next_step),
            },
            Uncertainty::MayWriteOldValue { .. } => GIVE_THE_NEW_VALUE.to_owned(),
            Uncertainty::NotInStore(_) => "Make a new plan, with a refresh.".to_owned(),
            Uncertainty::NameUnknown => "Check that no secret has that name.".to_owned(),
            Uncertainty::Unreadable | Uncertainty::MayLockOut(_) => "Check the change yourself.".to_owned(),
            Uncertainty::Irreversible { .. } => {
                "Check that nobody has changed the live value by hand, or give an earlier state with --previous."
                    .to_owned()
            }
            Uncertainty::OutsideWrite { .. } | Uncertainty::MayGoBack { .. } | Uncertainty::UnknownOverDrift(_) => {
                "Check that the configuration does not give an old value.".to_owned()
            }
            Uncertainty::RefreshHides { .. } => {
                "First run `tfmend guard` without this plan, and do what it says.".to_owned()
            }
            Uncertainty::LateObjection(_) => "Undo that write, or correct the configuration.".to_owned(),
            Uncertainty::UnsavedValues => "Push errored.tfstate.".to_owned(),
            Uncertainty::UnsavedConflict => {
                "Check which of the two is in use. If it is the state's, move errored.tfstate away.".to_owned()
            }
            Uncertainty::UnsavedUnreadable(_) => {
                "Look into that file, and import what it has and the state lacks. Then remove the file.".to_owned()
            }
        }
    }
}

fn of_outside_write(target: &Target, sign: &Sign, gaps: &[Gap]) -> String {
    let opening = format!("The apply writes {}. {}", describe(target), sign.words());
    format!("{opening} tfmend cannot tell whether an old value comes back. {}", Gap::words(gaps)).trim_end().into()
}

fn of_lookalike(target: &Target) -> String {
    let likeness =
        if target.class() == Class::Container { "secrets with the same names" } else { "the same description" };
    format!(
        "The apply makes a new {}. But {} has {likeness}, and is not in the state. It may be this instance's old one.",
        target.noun(),
        describe(target)
    )
}

fn why_silent(silence: &Silence) -> &str {
    match silence {
        Silence::NoAnswer { why, .. } => why,
        Silence::NotAsked => "the cloud was not asked",
    }
}

fn unsaved_state_has(what: &str) -> String {
    format!("An apply could not save its state, and errored.tfstate has {what} for this instance.")
}
