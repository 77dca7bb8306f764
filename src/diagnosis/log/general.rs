//! The answer to any provider's error, from its class and its verb.

use super::placed::PlacedError;
use super::twins;
use super::wording::Sentences;
use crate::evidence::log::{ErrorClass, Verb};
use crate::quote::sh;
use crate::state::{Address, Mode};
use crate::stores::find_valuable;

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
    /// What the state holds fails every refresh, and the object can be imported or made again.
    ForgetBroken {
        address: Address,
        has_twin: bool,
    },
    /// The same, where only the state has the key or the password.
    RestoreBroken(Address),
    Replace(Address),
    CreateBeforeDestroy,
}

const BREAKS_REFRESH: &str = "What the state holds for it fails every refresh, so -replace cannot help.";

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
            (_, None | Some(Verb::Read)) if error.is_bad_content() && !is_lookup => Self::for_bad_content(error),
            (ErrorClass::Expired, _) => owner().filter(|owner| owner.mode == Mode::Managed).map(Self::Replace),
            (ErrorClass::InUse, Some(Verb::Delete)) => Some(Self::CreateBeforeDestroy),
            _ => None,
        }
    }

    fn for_bad_content(error: &PlacedError) -> Option<Self> {
        let &[instance] = &error.instances[..] else { return None };
        let address = error.context.state.address(instance);
        if find_valuable(&address.type_name).is_some() {
            return Some(Self::RestoreBroken(address));
        }
        Some(Self::ForgetBroken { address, has_twin: twins::twin_of(error.context, instance).is_some() })
    }

    pub fn sentences(&self) -> Sentences {
        match self {
            Self::ForgetBroken { address, has_twin } => {
                let afterwards = match has_twin {
                    true => "After the forget, give it a name of its own in the configuration, and apply.".to_owned(),
                    false => format!(
                        "After the forget, an apply makes a new one. To keep the old object, run `tfmend fix --import {} --write`.",
                        sh(&format!("{address}=ID"))
                    ),
                };
                Sentences::literally(&format!(
                    "If `terraform plan -refresh=false` works, run `tfmend fix --forget {} --write`.",
                    sh(&address.to_string())
                ))
                .and(BREAKS_REFRESH)
                .and_literally(&afterwards)
            }
            Self::RestoreBroken(address) => {
                Sentences::new("Find {at} in an earlier version of the state, and restore that version.")
                    .and(BREAKS_REFRESH)
                    .and_literally(&format!("Do not forget {address}: an apply would make another key or password."))
            }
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
