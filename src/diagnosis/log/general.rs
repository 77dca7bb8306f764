//! The answer to any provider's error, from its class and its verb.

use super::placed::PlacedError;
use super::wording::{ErrorWording, Sentences};
use crate::evidence::log::{ErrorClass, Verb};
use crate::quote::sh;
use crate::state::{Address, Mode};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum GeneralRemedy {
    /// The refresh or the destroy fails on an instance whose object may be deleted.
    CheckThenForget,
    /// The object vanished between the plan and the apply.
    PlanAgain,
    /// A data source or an ephemeral resource found nothing.
    CheckLookup,
    /// What the instance is created in, or from, is missing.
    CheckParent,
    /// The instance has no id, so it stands for nothing.
    ForgetEmpty,
    Replace(Address),
    CreateBeforeDestroy,
}

impl GeneralRemedy {
    pub fn decide(class: ErrorClass, error: &PlacedError) -> Option<Self> {
        let is_lookup = error.address().is_some_and(|address| address.mode != Mode::Managed);
        let owner =
            || error.named_instance.or(error.instances.first().copied()).map(|it| error.context.state.address(it));
        match (class, error.verb()) {
            (ErrorClass::NotFound, _) if is_lookup => Some(Self::CheckLookup),
            (ErrorClass::NotFound, Some(Verb::Create)) => Some(Self::CheckParent),
            (ErrorClass::NotFound, Some(Verb::Update)) => Some(Self::PlanAgain),
            (ErrorClass::NotFound, _) if !error.instances.is_empty() => Some(Self::CheckThenForget),
            (ErrorClass::EmptyId, _) if error.has_no_id() => Some(Self::ForgetEmpty),
            (ErrorClass::Expired, _) => owner().filter(|owner| owner.mode == Mode::Managed).map(Self::Replace),
            (ErrorClass::InUse, Some(Verb::Delete)) => Some(Self::CreateBeforeDestroy),
            _ => None,
        }
    }

    pub fn sentences(&self) -> Sentences {
        match self {
            Self::CheckThenForget => Sentences::new("Check that the object of {at} is deleted before you remove anything.")
                .and("A wrong account or server gives the same error. A newer provider release may handle the deletion itself."),
            Self::PlanAgain => Sentences::new("Make a new plan, with a refresh.")
                .and("If the object was deleted after the last plan, the new plan creates it again."),
            Self::CheckLookup => Sentences::new("Check the name and the account for {at}.").and(
                "If the object was deleted, restore it, or look up another. If the same apply creates it, add `depends_on`.",
            ),
            Self::CheckParent => Sentences::new("Check that everything that {at} refers to exists, in the same account.")
                .and("If that was created a moment ago, wait a minute and plan again."),
            Self::ForgetEmpty => Sentences::new("The state has no id for {at}, so forgetting it loses nothing.")
                .and("If its object still exists, import that afterwards."),
            Self::Replace(owner) => Sentences::new("Replace what has expired, or remove it if nothing uses it.")
                .and_literally(&format!("To check that plan, run `tfmend guard -- {}`.", sh(&format!("-replace={owner}")))),
            Self::CreateBeforeDestroy => Sentences::new("First take {at} away from what uses it.")
                .and("If Terraform is replacing it, add `create_before_destroy = true` to its `lifecycle` block.")
                .and("Do not remove it from the state: it would stay, with nothing to manage it."),
        }
    }
}

pub fn wording(class: ErrorClass) -> &'static ErrorWording {
    match class {
        ErrorClass::NotFound => &NOT_FOUND,
        ErrorClass::Exists => &EXISTS,
        ErrorClass::BeingDeleted => &BEING_DELETED,
        ErrorClass::BeingRecovered => &BEING_RECOVERED,
        ErrorClass::Disabled => &DISABLED,
        ErrorClass::Expired => &EXPIRED,
        ErrorClass::InUse => &IN_USE,
        ErrorClass::Protected => &PROTECTED,
        ErrorClass::Denied => &DENIED,
        ErrorClass::Login => &LOGIN,
        ErrorClass::EmptyId => &EMPTY_ID,
        ErrorClass::Unreachable => &UNREACHABLE,
        ErrorClass::Crash => &CRASH,
        ErrorClass::NotUnderstood => &NOT_UNDERSTOOD,
    }
}

const NOT_FOUND: ErrorWording = ErrorWording {
    why: "the service did not find it",
    means: "{failed}: the service did not find the object.",
    next: "Check the name and the account, and remove nothing yet.",
    detail: "",
};

const EXISTS: ErrorWording =
    ErrorWording { why: "", means: "{failed}: the object already exists.", next: "", detail: "" };

const BEING_DELETED: ErrorWording = ErrorWording {
    why: "it is being deleted",
    means: "{failed}: the object is being deleted, and keeps its name until that ends.",
    next: "Wait for the deletion to end, or restore the object if you need it.",
    detail: "After a restore, import it if the state does not have it.",
};

const BEING_RECOVERED: ErrorWording = ErrorWording {
    why: "it is being recovered",
    means: "{failed}: the object is being recovered.",
    next: "Wait a few minutes for the recovery, and plan again.",
    detail: "If the state does not have the object, import it first.",
};

const DISABLED: ErrorWording = ErrorWording {
    why: "something that it needs is disabled",
    means: "{failed}: the object, or something that it needs, is disabled.",
    next: "Enable it, unless it was disabled on purpose.",
    detail: "Do not remove it from the state.",
};

const EXPIRED: ErrorWording = ErrorWording {
    why: "it has expired",
    means: "{failed}: something has expired.",
    next: "Renew what has expired, and plan again.",
    detail: "",
};

const IN_USE: ErrorWording = ErrorWording {
    why: "it is still in use",
    means: "{failed}: the object is still in use.",
    next: "Wait until nothing uses the object, and plan again.",
    detail: "Do not remove it from the state.",
};

const PROTECTED: ErrorWording = ErrorWording {
    why: "it is protected against deletion",
    means: "{failed}: the object is protected against deletion.",
    next: "Check that you mean to delete it.",
    detail: "If you do, turn the protection off in an apply of its own. More permissions do not help.",
};

const DENIED: ErrorWording = ErrorWording {
    why: "access was denied",
    means: "{failed}: access was denied. The object may or may not exist.",
    next: "Give Terraform the missing permission, and remove nothing.",
    detail: "",
};

const LOGIN: ErrorWording = ErrorWording {
    why: "the provider could not sign in",
    means: "The provider could not sign in{code}. The state is not the cause.",
    next: "Give Terraform valid credentials, and plan again.",
    detail: "Its own secret or token may be wrong, expired or rotated.",
};

const EMPTY_ID: ErrorWording = ErrorWording {
    why: "the provider sent an empty value",
    means: "{failed}: the provider sent an empty id or name.",
    next: "Check the arguments of {at}.",
    detail: "",
};

const UNREACHABLE: ErrorWording = ErrorWording {
    why: "the service did not answer",
    means: "{failed}: the service did not answer. That shows nothing about the object.",
    next: "Check the network, wait a few minutes, and plan again.",
    detail: "",
};

const CRASH: ErrorWording = ErrorWording {
    why: "the provider crashed",
    means: "{failed}: the provider crashed.",
    next: "Upgrade the provider, and plan again.",
    detail: "A provider often crashes on an object that was changed or deleted outside Terraform.",
};

const NOT_UNDERSTOOD: ErrorWording = ErrorWording {
    why: "tfmend does not understand its error",
    means: "{failed}, and tfmend does not understand the error.",
    next: "Read that error in the log, and remove nothing.",
    detail: "tfmend does not show its text, which can hold a secret.",
};
