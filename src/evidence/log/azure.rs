//! The errors of azurerm and Key Vault.

use super::error_pattern::{ErrorPattern, Proves};
use super::noun::Noun;
use super::store_syntax::StoreSyntax;
use crate::stores::is_azure_id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AzureError {
    DroppedAsUnlisted,
    VaultUnlisted,
    ListingFailed,
    HostUnresolved,
    Timeout,
    NotFound,
    EmptyVaultId,
    NotInResourceGroup,
    AlreadyExists,
    VaultSoftDeleted,
    ObjectSoftDeleted,
    BeingDeleted,
    PurgeRefused,
    BeingRecovered,
    RecoveryRefused,
    Disabled,
    Denied,
    VersionMissing,
    VersionUnwanted,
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

pub(super) const PATTERNS: &[ErrorPattern<AzureError>] = &[
    ErrorPattern {
        signs: &["determine the Resource ID for the Key Vault"],
        also: Some("removing from state"),
        logged: true,
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        ..ErrorPattern::of(AzureError::DroppedAsUnlisted)
    },
    ErrorPattern {
        signs: &["determine the Resource ID for the Key Vault", "locate the Resource ID for the Key Vault"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        ..ErrorPattern::of(AzureError::VaultUnlisted)
    },
    ErrorPattern {
        signs: &["retrieving the Resource ID the Key Vault"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        ..ErrorPattern::of(AzureError::ListingFailed)
    },
    ErrorPattern {
        signs: &["no such host"],
        also: Some(r"lookup [^:]+ \. (?: vault | managedhsm ) \."),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        ..ErrorPattern::of(AzureError::HostUnresolved)
    },
    ErrorPattern {
        signs: &["context deadline exceeded"],
        also: Some("StatusCode=0"),
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(AzureError::Timeout)
    },
    ErrorPattern {
        signs: &["does not exist", "was not found in Key Vault at URI"],
        also: Some(
            r#"KeyVault URI "[^"]+" \) does not exist | was not found in Key Vault at URI | does not exist in Key Vault"#,
        ),
        logged: true,
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(AzureError::NotFound)
    },
    ErrorPattern { signs: &["keyVaultId is empty"], ..ErrorPattern::of(AzureError::EmptyVaultId) },
    ErrorPattern {
        signs: &["unable to find KeyVault", "ResourceGroupNotFound", "KeyVault ID does not exist", "was not found"],
        also: Some(
            r#"find KeyVault | KeyVault ID does not | Vault .* ResourceGroupNotFound | Vault (?: Name: )? "[^"]+" [^:]{0,120} was not found"#,
        ),
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        ..ErrorPattern::of(AzureError::NotInResourceGroup)
    },
    ErrorPattern {
        signs: &["to be managed via Terraform this resource needs to be imported", "already exists"],
        also: Some(r#"resource with the ID "[^"]+" already exists"#),
        proves: Proves::Exists,
        ..ErrorPattern::of(AzureError::AlreadyExists)
    },
    ErrorPattern {
        signs: &["existing soft-deleted Key Vault exists"],
        proves: Proves::Deleted,
        noun: Some(Noun::Container),
        ..ErrorPattern::of(AzureError::VaultSoftDeleted)
    },
    ErrorPattern {
        signs: &["in a deleted but recoverable state", "ObjectIsDeletedButRecoverable"],
        proves: Proves::Deleted,
        ..ErrorPattern::of(AzureError::ObjectSoftDeleted)
    },
    ErrorPattern {
        signs: &["is currently being deleted", "ObjectIsBeingDeleted"],
        also: Some("ObjectIsBeingDeleted | cannot be re-created"),
        proves: Proves::Deleted,
        ..ErrorPattern::of(AzureError::BeingDeleted)
    },
    ErrorPattern {
        signs: &["because purge protection is enabled"],
        proves: Proves::Deleted,
        ..ErrorPattern::of(AzureError::PurgeRefused)
    },
    ErrorPattern {
        signs: &["is currently being recovered", "ObjectIsBeingRecovered"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(AzureError::BeingRecovered)
    },
    ErrorPattern {
        signs: &["SoftDeletedVaultDoesNotExist"],
        proves: Proves::OnlyFailure,
        noun: Some(Noun::Container),
        ..ErrorPattern::of(AzureError::RecoveryRefused)
    },
    // A disabled secret is a 403 too, so this pattern stands before `Denied`.
    ErrorPattern {
        signs: &["not allowed on a disabled secret", "SecretDisabled"],
        proves: Proves::Disabled,
        ..ErrorPattern::of(AzureError::Disabled)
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
        ..ErrorPattern::of(AzureError::Denied)
    },
    ErrorPattern {
        signs: &["no version information was found in", "expected a versioned ID"],
        ..ErrorPattern::of(AzureError::VersionMissing)
    },
    ErrorPattern {
        signs: &["versionless ID but version information was found"],
        ..ErrorPattern::of(AzureError::VersionUnwanted)
    },
    ErrorPattern {
        signs: &["should contain 2 or 3 segments", "should have 3 segments", "expected 2 or 3 path segments"],
        ..ErrorPattern::of(AzureError::MalformedId)
    },
];
