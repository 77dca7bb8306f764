//! The errors of azurerm and Key Vault.

use super::error_pattern::{ErrorPattern, Proves};
use super::noun::Noun;
use super::store_syntax::StoreSyntax;
use crate::stores::is_azure_id;

/// The errors whose answer takes more than their row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AzureError {
    Plain,
    VaultUnlisted,
    NotInResourceGroup,
    HostUnresolved,
    EmptyVaultId,
    VersionMissing,
    MalformedId,
}

pub(super) struct AzureSyntax;

impl StoreSyntax for AzureSyntax {
    fn parts(&self) -> &'static [&'static str] {
        PARTS
    }

    fn name_punctuation(&self) -> &'static str {
        "-_"
    }

    fn is_resource_id(&self, text: &str) -> bool {
        is_azure_id(text)
    }
}

const PARTS: &[&str] = &[
    r#"with the ID "(?<it>[^"]+)" already"#,
    r#"(?<it> https:// [^"/]+ \. (?: vault | managedhsm ) \. [^"?]+ ) ["?]"#,
    r#"(?: URL | URI ) "(?<it> [^"]* \*\*\* [^"]* )""#,
    r"lookup (?<it> [^:]+? \. (?: vault | managedhsm ) \. [a-z.]+? ) (?: on [0-9\[] | : )",
    r#"(?<noun> secret | certificate | key ) (?: name: | named )? "(?<it> [a-z0-9*_-]+ )""#,
    r"KeyVault (?<noun> secret | certificate | key ) (?<it> [a-z0-9*-]+ ) :",
    r#"(?: ^ | [":.=] ) (?<noun> secret | certificate | key ) (?<it> [a-z0-9*-]+? ) is currently"#,
    r"(?<noun> secret | certificate ) (?<it> [a-z0-9*-]+? ) is currently",
    r"Error: (?<noun> secret | certificate ) (?<it> [a-z0-9*-]+? ) does not exist in Key Vault",
    r#"(?: Key Vault (?: Name: )? | exists with the Name ) "(?<vault> [a-z0-9*_-]+ )""#,
    r#"https:// (?<vault> [a-z0-9*_-]+ ) \. vault \."#,
    r#"(?: /subscriptions/ | Subscription: " ) (?<account> [0-9a-f-]{36} )"#,
    r#"(?: Vault: | on key vault ' ) (?<vault> [a-z0-9*-]+ ) [;"']"#,
    r#"in the location "(?<location> [^"]+ )""#,
];

const PLAIN: ErrorPattern<AzureError> = ErrorPattern::of(AzureError::Plain);

pub(super) const PATTERNS: &[ErrorPattern<AzureError>] = &[
    ErrorPattern {
        signs: &["determine the Resource ID for the Key Vault"],
        also: Some("removing from state"),
        logged: true,
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        why: "dropped: its vault was missing from Azure's list",
        means: "The refresh did not find {it} in the subscription's list of vaults, and dropped its contents from \
                the state. That does not show that any of them is deleted.",
        next: "Look for what was dropped in an earlier snapshot.",
        detail: "Give that with --previous, and check with --live.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["determine the Resource ID for the Key Vault", "locate the Resource ID for the Key Vault"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        why: "its vault was missing from Azure's list",
        means: "The provider did not find {it} in the subscription's list of vaults.",
        next: "Try again in 20 minutes, and remove nothing yet.",
        detail: "Usually Azure's list is out of date, or the vault is in another subscription; --live looks it up by \
                 its id.",
        ..ErrorPattern::of(AzureError::VaultUnlisted)
    },
    ErrorPattern {
        signs: &["retrieving the Resource ID the Key Vault"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        why: "listing the subscription's vaults failed",
        means: "Listing the subscription's vaults failed, which says nothing about {it}.",
        next: "Check that Terraform's identity may list the subscription's vaults, and run it again.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["no such host"],
        also: Some(r"lookup [^:]+ \. (?: vault | managedhsm ) \."),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        why: "its vault's name did not resolve",
        means: "The name of the vault {it} did not resolve on the machine that ran Terraform.",
        next: "Remove nothing yet: private DNS or a broken resolver looks the same as a deleted vault.",
        detail: "Check with --live, or, if you know that it was purged, say so with --gone {it}.",
        ..ErrorPattern::of(AzureError::HostUnresolved)
    },
    ErrorPattern {
        signs: &["context deadline exceeded"],
        also: Some("StatusCode=0"),
        proves: Proves::OnlyFailure,
        why: "no answer in time",
        means: "Azure did not answer in time for {it}. That is no deletion; it is typical of a private endpoint.",
        next: "Run Terraform from a network that reaches the vault.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["does not exist", "was not found in Key Vault at URI"],
        also: Some(
            r#"KeyVault URI "[^"]+" \) does not exist | was not found in Key Vault at URI | does not exist in Key Vault"#,
        ),
        logged: true,
        proves: Proves::OnlyFailure,
        why: "the vault answered 404 for this name",
        means: "The vault answered 404 for {it}, which may be soft-deleted, purged or never created.",
        next: "Check the name, and look among the vault's deleted objects with --live.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["keyVaultId is empty"],
        means: "The state had no key_vault_id for {at}, as old providers did not record one. The vault may be fine.",
        next: "Fill in key_vault_id with `tfmend fix --live`, and do not remove the instance.",
        ..ErrorPattern::of(AzureError::EmptyVaultId)
    },
    ErrorPattern {
        signs: &["unable to find KeyVault", "ResourceGroupNotFound", "KeyVault ID does not exist", "was not found"],
        also: Some(
            r#"find KeyVault | KeyVault ID does not | Vault .* ResourceGroupNotFound | Vault (?: Name: )? "[^"]+" [^:]{0,120} was not found"#,
        ),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        why: "its vault is not in that resource group",
        means: "{failed}: Azure did not find the vault in that resource group of that subscription.",
        next: "Look for the vault {it} with --live: it may be deleted, or in another subscription or resource \
               group.",
        ..ErrorPattern::of(AzureError::NotInResourceGroup)
    },
    ErrorPattern {
        signs: &["to be managed via Terraform this resource needs to be imported", "already exists"],
        also: Some(r#"resource with the ID "[^"]+" already exists"#),
        proves: Proves::Exists,
        means: "Terraform tried to create {it}, which already exist{s}.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["existing soft-deleted Key Vault exists"],
        proves: Proves::Deleted,
        noun: Some(Noun::Container),
        means: "The vault {it} is soft-deleted, and keeps its name until it is purged.",
        next: "Recover the vault {it}.",
        detail: "Then import it, if the state lacks it.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["in a deleted but recoverable state", "ObjectIsDeletedButRecoverable"],
        proves: Proves::Deleted,
        means: "Key Vault holds {it} as soft-deleted, and keeps the name until a purge.",
        next: "Recover {it}.",
        detail: "Then import what the state lacks.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["is currently being deleted", "ObjectIsBeingDeleted"],
        also: Some("ObjectIsBeingDeleted | cannot be re-created"),
        proves: Proves::Deleted,
        means: "Key Vault was still deleting {it}. Afterwards it is soft-deleted and keeps its name, so waiting is \
                not enough.",
        next: "Wait a minute, and then recover {it}.",
        detail: "Then import it. The provider recovers it by itself if its `features` block has \
                 `recover_soft_deleted_secrets`, `recover_soft_deleted_keys` or \
                 `recover_soft_deleted_certificates`.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["because purge protection is enabled"],
        proves: Proves::Deleted,
        means: "Terraform deleted {it}, and could not purge it: the vault has purge protection. More permissions do \
                not help.",
        next: "Turn purging off in the provider's `features` block, and plan again.",
        detail: "The setting is `key_vault {{ purge_soft_deleted_secrets_on_destroy = false }`, or the same for keys \
                 or certificates. A newer azurerm release skips the purge by itself.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["purge permission on key vault", "/purge/action"],
        proves: Proves::Deleted,
        means: "Terraform deleted {it}, and has no permission to purge it.",
        next: "Turn purging off in the provider's `features` block, or allow Terraform to purge. Then plan again.",
        detail: "The setting is `key_vault {{ purge_soft_deleted_secrets_on_destroy = false }`, or the same for keys \
                 or certificates.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["is currently being recovered", "ObjectIsBeingRecovered"],
        proves: Proves::OnlyFailure,
        why: "a recovery was under way",
        means: "A recovery of {it} was under way.",
        next: "Wait a few minutes for the recovery of {it}.",
        detail: "Then import it if the state does not have it, or the next apply says that it already exists.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["SoftDeletedVaultDoesNotExist"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        why: "Azure refused to recover the vault",
        means: "The provider tried to recover {it}, and Azure refused. That does not prove a purge.",
        next: "Look for the vault with `az keyvault list-deleted` or --live.",
        detail: "Check its location and subscription too.",
        ..PLAIN
    },
    // A disabled secret is a 403 too, so this pattern stands before `Denied`.
    ErrorPattern {
        signs: &["not allowed on a disabled secret", "SecretDisabled"],
        proves: Proves::Disabled,
        means: "The version of {it} that Terraform read exists, and is disabled.",
        next: "Enable {it}, unless that was disabled on purpose.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &[
            "ForbiddenByFirewall",
            "ForbiddenByRbac",
            "ForbiddenByConnection",
            "AccessDenied",
            "permission on key vault",
        ],
        also: Some("Status (?: Code )? =? 403 | ForbiddenBy | permission on key vault"),
        proves: Proves::OnlyFailure,
        why: "403: the vault refused access",
        means: "The vault refused access to {it} (403). So the vault exists, and nothing shows a deletion.",
        next: "Restore access to the vault, and remove nothing.",
        detail: "Check the role or access policy of Terraform's identity, and the vault's firewall.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["no version information was found in", "expected a versioned ID"],
        means: "An id without a version went where the provider needs one, for {it}. The object itself may be fine.",
        next: "Give the versioned id in the configuration or the import block.",
        ..ErrorPattern::of(AzureError::VersionMissing)
    },
    ErrorPattern {
        signs: &["versionless ID but version information was found"],
        means: "{at} always uses the newest version of {it}, so it accepts no version.",
        next: "Give {at} the key's `versionless_id` in place of its `id`.",
        detail: "Do not repoint anything. An older provider release would take the versioned id, and go back to the \
                 old key.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["should contain 2 or 3 segments", "should have 3 segments", "expected 2 or 3 path segments"],
        means: "An id for {it} has the wrong form, such as a resource id for a URL. The object itself may be fine.",
        next: "Give the id as https://VAULT.vault.azure.net/secrets/NAME/VERSION.",
        ..ErrorPattern::of(AzureError::MalformedId)
    },
];
