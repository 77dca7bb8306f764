//! The remedies for Terraform's own errors, in words.

use super::remedy::TerraformRemedy;
use crate::diagnosis::log::stores;
use crate::diagnosis::log::wording::Sentences;

pub fn sentences(remedy: &TerraformRemedy, usual: Sentences) -> Sentences {
    match remedy {
        TerraformRemedy::Provider(cure) => cure.sentences(usual),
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
