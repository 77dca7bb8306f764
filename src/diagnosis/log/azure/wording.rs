//! What to say about the errors of azurerm.

use super::remedy::AzureRemedy;
use crate::diagnosis::log::wording::{ErrorWording, Sentences};
use crate::evidence::log::azure::AzureError;

pub fn sentences(remedy: &AzureRemedy, usual: &ErrorWording) -> Sentences {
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
                false => usual.sentences(),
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
            id.as_ref().map_or_else(|| usual.sentences(), with_id).and_if(*for_app_service, APP_SERVICE_SYNCS)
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

pub fn wording(kind: AzureError) -> &'static ErrorWording {
    match kind {
        AzureError::DroppedAsUnlisted => &DROPPED_AS_UNLISTED,
        AzureError::VaultUnlisted => &VAULT_UNLISTED,
        AzureError::ListingFailed => &LISTING_FAILED,
        AzureError::HostUnresolved => &HOST_UNRESOLVED,
        AzureError::Timeout => &TIMEOUT,
        AzureError::NotFound => &NOT_FOUND,
        AzureError::EmptyVaultId => &EMPTY_VAULT_ID,
        AzureError::NotInResourceGroup => &NOT_IN_RESOURCE_GROUP,
        AzureError::AlreadyExists => &ALREADY_EXISTS,
        AzureError::VaultSoftDeleted => &VAULT_SOFT_DELETED,
        AzureError::ObjectSoftDeleted => &OBJECT_SOFT_DELETED,
        AzureError::BeingDeleted => &BEING_DELETED,
        AzureError::PurgeRefused => &PURGE_REFUSED,
        AzureError::BeingRecovered => &BEING_RECOVERED,
        AzureError::RecoveryRefused => &RECOVERY_REFUSED,
        AzureError::Disabled => &DISABLED,
        AzureError::Denied => &DENIED,
        AzureError::VersionMissing => &VERSION_MISSING,
        AzureError::VersionUnwanted => &VERSION_UNWANTED,
        AzureError::MalformedId => &MALFORMED_ID,
    }
}

const DROPPED_AS_UNLISTED: ErrorWording = ErrorWording {
    why: "dropped: its vault was missing from Azure's list",
    means: "The refresh did not find {it} in the subscription's list of vaults, and dropped its contents from \
            the state. That does not show that any of them is deleted.",
    next: "Look for what was dropped in an earlier snapshot.",
    detail: "Give that with --previous, and check with --live.",
};

const VAULT_UNLISTED: ErrorWording = ErrorWording {
    why: "its vault was missing from Azure's list",
    means: "The provider did not find {it} in the subscription's list of vaults.",
    next: "Try again in 20 minutes, and remove nothing yet.",
    detail: "Usually Azure's list is out of date, or the vault is in another subscription; --live looks it up by its \
             id.",
};

const LISTING_FAILED: ErrorWording = ErrorWording {
    why: "listing the subscription's vaults failed",
    means: "Listing the subscription's vaults failed, which says nothing about {it}.",
    next: "Check that Terraform's identity may list the subscription's vaults, and run it again.",
    detail: "",
};

const HOST_UNRESOLVED: ErrorWording = ErrorWording {
    why: "its vault's name did not resolve",
    means: "The name of the vault {it} did not resolve on the machine that ran Terraform.",
    next: "Remove nothing yet: private DNS or a broken resolver looks the same as a deleted vault.",
    detail: "Check with --live, or, if you know that it was purged, say so with --gone {it}.",
};

const TIMEOUT: ErrorWording = ErrorWording {
    why: "no answer in time",
    means: "Azure did not answer in time for {it}. That is no deletion; it is typical of a private \
            endpoint.",
    next: "Run Terraform from a network that reaches the vault.",
    detail: "",
};

const NOT_FOUND: ErrorWording = ErrorWording {
    why: "the vault answered 404 for this name",
    means: "The vault answered 404 for {it}, which may be soft-deleted, purged or never created.",
    next: "Check the name, and look among the vault's deleted objects with --live.",
    detail: "",
};

const EMPTY_VAULT_ID: ErrorWording = ErrorWording {
    why: "",
    means: "The state had no key_vault_id for {at}, as old providers did not record one. The vault may be \
            fine.",
    next: "Fill in key_vault_id with `tfmend fix --live`, and do not remove the instance.",
    detail: "",
};

const NOT_IN_RESOURCE_GROUP: ErrorWording = ErrorWording {
    why: "its vault is not in that resource group",
    means: "{failed}: Azure did not find the vault in that resource group of that subscription.",
    next: "Look for the vault {it} with --live: it may be deleted, or in another subscription or resource group.",
    detail: "",
};

const ALREADY_EXISTS: ErrorWording =
    ErrorWording { why: "", means: "Terraform tried to create {it}, which already exist{s}.", next: "", detail: "" };

const VAULT_SOFT_DELETED: ErrorWording = ErrorWording {
    why: "",
    means: "The vault {it} is soft-deleted, and keeps its name until it is purged.",
    next: "Recover the vault {it}.",
    detail: "Then import it, if the state lacks it.",
};

const OBJECT_SOFT_DELETED: ErrorWording = ErrorWording {
    why: "",
    means: "Key Vault holds {it} as soft-deleted, and keeps the name until a purge.",
    next: "Recover {it}.",
    detail: "Then import what the state lacks.",
};

const BEING_RECOVERED: ErrorWording = ErrorWording {
    why: "a recovery was under way",
    means: "A recovery of {it} was under way.",
    next: "Wait a few minutes for the recovery of {it}.",
    detail: "Then import it if the state does not have it, or the next apply says that it already exists.",
};

const RECOVERY_REFUSED: ErrorWording = ErrorWording {
    why: "Azure refused to recover the vault",
    means: "The provider tried to recover {it}, and Azure refused. That does not prove a purge.",
    next: "Look for the vault with `az keyvault list-deleted` or --live.",
    detail: "Check its location and subscription too.",
};

const DISABLED: ErrorWording = ErrorWording {
    why: "",
    means: "The version of {it} that Terraform read exists, and is disabled.",
    next: "Enable {it}, unless that was disabled on purpose.",
    detail: "",
};

const DENIED: ErrorWording = ErrorWording {
    why: "403: the vault refused access",
    means: "The vault refused access to {it} (403). So the vault exists, and nothing shows a deletion.",
    next: "Restore access to the vault, and remove nothing.",
    detail: "Check the role or access policy of Terraform's identity, and the vault's firewall.",
};

const VERSION_MISSING: ErrorWording = ErrorWording {
    why: "",
    means: "An id without a version went where the provider needs one, for {it}. The object itself may be \
            fine.",
    next: "Give the versioned id in the configuration or the import block.",
    detail: "",
};

const MALFORMED_ID: ErrorWording = ErrorWording {
    why: "",
    means: "An id for {it} has the wrong form, such as a resource id for a URL. The object itself may be \
            fine.",
    next: "Give the id as https://VAULT.vault.azure.net/secrets/NAME/VERSION.",
    detail: "",
};

const BEING_DELETED: ErrorWording = ErrorWording {
    why: "",
    means: "Key Vault was still deleting {it}. Afterwards it is soft-deleted and keeps its name, so waiting is not enough.",
    next: "Wait a minute, and then recover {it}.",
    detail: "Then import it. The provider recovers it by itself if its `features` block has `recover_soft_deleted_secrets`, \
             `recover_soft_deleted_keys` or `recover_soft_deleted_certificates`.",
};

const PURGE_REFUSED: ErrorWording = ErrorWording {
    why: "",
    means: "Terraform deleted {it}, and could not purge it: the vault has purge protection. More permissions do not help.",
    next: "Turn purging off in the provider's `features` block, and plan again.",
    detail: "The setting is `key_vault {{ purge_soft_deleted_secrets_on_destroy = false }`, or the same for keys or \
             certificates. A newer azurerm release skips the purge by itself.",
};

const VERSION_UNWANTED: ErrorWording = ErrorWording {
    why: "",
    means: "{at} always uses the newest version of {it}, so it accepts no version.",
    next: "Give {at} the key's `versionless_id` in place of its `id`.",
    detail: "Do not repoint anything. An older provider release would take the versioned id, and go back to the old key.",
};
