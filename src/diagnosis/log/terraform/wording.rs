//! What to say about Terraform's own errors.

use super::remedy::TerraformRemedy;
use crate::diagnosis::log::stores;
use crate::diagnosis::log::wording::{ErrorWording, Sentences};
use crate::evidence::log::TerraformError;

pub fn sentences(remedy: &TerraformRemedy) -> Sentences {
    match remedy {
        TerraformRemedy::FindInSnapshot => Sentences::without_verdict(
            "Find {at}, no longer in the state, in an earlier snapshot. Give that with --previous.",
        ),
        TerraformRemedy::ApplyNewVersion { target, old, new, producer_is_behind, is_pinned } => {
            let hint = stores::errors_of(target.store()).versionless_hint(target).filter(|_| !is_pinned);
            Sentences::new(if *producer_is_behind { REPAIR_PRODUCER } else { APPLY_IS_ENOUGH })
                .and(format!("Version {new} of {} replaced {old}.", target.short_name()))
                .and(hint.unwrap_or_default())
        }
        TerraformRemedy::ApplyNewId { owner, old, new } => Sentences::new(APPLY_IS_ENOUGH)
            .and_literally(&match old == new {
                true => format!("The id of {owner} has changed."),
                false => format!("The id of {owner} changed from {old} to {new}."),
            })
            .and(stores::changed_id_hint(&owner.type_name).unwrap_or_default()),
    }
}

const REPAIR_PRODUCER: &str =
    "The secret's own resource still has the old version. Repair that resource, and then apply again.";
const APPLY_IS_ENOUGH: &str = "Another apply is enough: the state needs no change.";

pub fn wording(kind: TerraformError) -> &'static ErrorWording {
    match kind {
        TerraformError::ValueChanged => &VALUE_CHANGED,
        TerraformError::InputChanged => &INPUT_CHANGED,
        TerraformError::AbsentAfterWrite => &ABSENT_AFTER_WRITE,
        TerraformError::ImportFoundNothing => &IMPORT_FOUND_NOTHING,
        TerraformError::StateLocked => &STATE_LOCKED,
        TerraformError::StalePlan => &STALE_PLAN,
        TerraformError::StateNotSaved => &STATE_NOT_SAVED,
        TerraformError::Vanished => &VANISHED,
        TerraformError::NewId => &NEW_ID,
        TerraformError::Reverted => &REVERTED,
        TerraformError::KeySwapped => &KEY_SWAPPED,
    }
}

const VALUE_CHANGED: ErrorWording = ErrorWording {
    why: "",
    means: "A value that {at} uses changed in the middle of the apply (\"inconsistent final plan\").",
    next: "Apply again: the state needs no change.",
    detail: "",
};

const INPUT_CHANGED: ErrorWording = ErrorWording {
    why: "an input changed during the apply",
    means: "An input of {at} changed in the middle of the apply; the log does not say which secret or \
            version.",
    next: "Apply again, which is usually enough.",
    detail: "--live shows whether a version is outdated.",
};

const ABSENT_AFTER_WRITE: ErrorWording = ErrorWording {
    why: "not found just after it was written",
    means: "The provider wrote {at} and then could not read it back. That is no deletion: it usually \
            exists.",
    next: "Wait a few minutes and apply again.",
    detail: "If that says \"already exists\", import it.",
};

const IMPORT_FOUND_NOTHING: ErrorWording = ErrorWording {
    why: "the import found nothing",
    means: "The import of {at} found nothing. The object may still exist: Azure's list of vaults can be out of date.",
    next: "Check the import id and the subscription, account or project.",
    detail: "Then try again in 20 minutes.",
};

const STATE_LOCKED: ErrorWording = ErrorWording {
    why: "",
    means: "The run did not start, because the state was locked. That says nothing about any secret.",
    next: "Wait for the run that holds the lock.",
    detail: "Use `terraform force-unlock` only if that run is dead.",
};

const STALE_PLAN: ErrorWording = ErrorWording {
    why: "",
    means: "The run did not start, because the state changed after the plan was saved. That says nothing \
            about any secret.",
    next: "Make a new plan, and apply that.",
    detail: "",
};

const STATE_NOT_SAVED: ErrorWording = ErrorWording {
    why: "",
    means: "The apply could not save its state, so only errored.tfstate has what it did.",
    next: "Do not plan or apply yet. Once the backend accepts you again, run `terraform state push errored.tfstate`.",
    detail: "Do not remove that file before. Another apply would create its objects a second time.",
};

const VANISHED: ErrorWording = ErrorWording {
    why: "the refresh did not find it",
    means: "The refresh did not find {at} (\"has been deleted\"). A wrong subscription, account or \
            project prints the same.",
    next: "Check that the object of {at} is really deleted before you apply.",
    detail: "The apply creates a new one. If someone replaced the object by hand, import that one instead. For \
             a vault, a secret or a key, --live does the check.",
};

const NEW_ID: ErrorWording = ErrorWording {
    why: "",
    means: "The run gave {at} a new id. Whatever uses the id gets it one apply late.",
    next: "Apply again: the state needs no change.",
    detail: "",
};

const REVERTED: ErrorWording = ErrorWording {
    why: "",
    means: "A sensitive value of {at} was changed outside Terraform, and the plan writes the old value back.",
    next: "Add that argument to ignore_changes, or put the new value in the configuration.",
    detail: "",
};

const KEY_SWAPPED: ErrorWording = ErrorWording {
    why: "the plan gives it another key",
    means: "The plan gives {at} another key in place of {it}. Data that the old key encrypted still needs the old key.",
    next: "Check with --live that {it} is not being deleted.",
    detail: "If the same change is back after each apply, the service cannot change its key. Then import the old key in \
             place of the new one.",
};
