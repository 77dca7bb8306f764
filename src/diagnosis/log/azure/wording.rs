//! Azure's own remedies, in words.

use super::remedy::AzureRemedy;
use crate::diagnosis::log::wording::Sentences;

pub fn sentences(remedy: &AzureRemedy, usual: Sentences) -> Sentences {
    match remedy {
        AzureRemedy::VaultGone => Sentences::new("The vault {it} is permanently deleted.")
            .and("`tfmend fix` removes its contents from the state."),
        AzureRemedy::RecoverVault(commands) => {
            Sentences::new("The vault {it} is soft-deleted: recover it, and leave the state as it is.")
                .and_run(commands)
        }
        AzureRemedy::FixDns => Sentences::new("The vault {it} exists, so the fault is in DNS.")
            .and("Do not remove it. Check that machine's resolver and the private DNS zone."),
        AzureRemedy::WaitForList { vault_exists, may_forget_contents } => {
            let wait = match vault_exists {
                true => Sentences::new(LIST_LAGS),
                false => usual,
            };
            wait.and_if(may_forget_contents.is_some(), MAY_FORGET_CONTENTS)
        }
        AzureRemedy::OtherSubscription(Some(id)) => {
            Sentences::new(format!("The vault {{it}} is in another subscription than the provider's: {id}."))
                .and(PROVIDER_ALIAS)
        }
        AzureRemedy::OtherSubscription(None) => {
            Sentences::new(IN_OTHER_SUBSCRIPTION).and(PROVIDER_ALIAS).and(OR_DELETED)
        }
        AzureRemedy::VaultFirst => Sentences::new("The vault of {it} is deleted, so repair that first."),
        AzureRemedy::VaultIdIsFilledIn(id) => {
            Sentences::new("The state has one now, so plan again.").and(format!("It is {id}."))
        }
        AzureRemedy::FillInVaultId(id) => {
            Sentences::new("Fill in key_vault_id with `tfmend fix`, and do not remove the instance.")
                .and(format!("It is {id}."))
        }
        AzureRemedy::UseVersionedId { id, for_app_service } => {
            let with_id = |id| Sentences::new("Use the versioned id of {it}.").and(format!("It is {id}."));
            id.as_ref().map_or(usual, with_id).and_if(*for_app_service, APP_SERVICE_SYNCS)
        }
    }
}

const IN_OTHER_SUBSCRIPTION: &str =
    "Check whether the vault {it} is deleted, or is in another subscription than the provider's.";
const PROVIDER_ALIAS: &str = "For a vault in another subscription, add a provider block with an `alias` and that \
    `subscription_id`, and set `provider` in {at}. The state needs no repair.";
const OR_DELETED: &str = "With --live, tfmend finds the vault, also among the deleted ones.";
const LIST_LAGS: &str = "The vault exists, but Azure's list is out of date. Do not remove it. Try again in 20 minutes.";
const MAY_FORGET_CONTENTS: &str = "To finish a destroy of the vault now, you may forget its contents, because they are deleted with it. Never forget the vault itself.";
const APP_SERVICE_SYNCS: &str = "From azurerm 4.4.0 on, an App Service certificate accepts the versionless id. The old \
     version in the state is harmless, as the service syncs the newest one by itself.";
