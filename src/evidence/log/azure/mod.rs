//! The errors of azurerm and Key Vault.

mod advice;

use self::advice::{empty_vault_id, list_lags, unresolved, versioned_id};
use super::scene::Scene;
use super::shape::{Proves, Shape};
use super::sighting::Named;
use crate::stores::azure::{self, Cloud, Collection};
use crate::stores::{Class, Reference, Store, Target, Version};

pub const PARTS: &[&str] = &[
    r#"with the ID "(?<it>[^"]+)" already"#,
    r#"(?<it> https:// [^"/]+ \. (?: vault | managedhsm ) \. [^"?]+ ) ["?]"#,
    r#"(?: URL | URI ) "(?<it> [^"]* \*\*\* [^"]* )""#,
    r"lookup (?<it> [^:]+? \. (?: vault | managedhsm ) \. [a-z.]+? ) (?: on [0-9\[] | : )",
    r#"(?<noun> secret | certificate | key ) (?: name: )? "(?<it> [a-z0-9*-]+ )""#,
    r"KeyVault (?<noun> secret | certificate | key ) (?<it> [a-z0-9*-]+ ) :",
    r#"(?: ^ | [":.=] ) (?<noun> secret | certificate | key ) (?<it> [a-z0-9*-]+? ) is currently"#,
    r"(?<noun> secret | certificate ) (?<it> [a-z0-9*-]+? ) is currently",
    r#"(?: Key Vault (?: Name: )? | exists with the Name ) "(?<vault> [a-z0-9*-]+ )""#,
    r#"(?: Vault: | on key vault ' ) (?<vault> [a-z0-9*-]+ ) [;"']"#,
    r#"in the location "(?<location> [^"]+ )""#,
];

const AZURE: Shape = Shape { store: Some(Store::Azure), ..Shape::USUAL };
const VAULT: Shape = Shape { noun: Some("vault"), ..AZURE };

pub const SHAPES: &[Shape] = &[
    Shape {
        signs: &["determine the Resource ID for the Key Vault"],
        also: Some("removing from state"),
        logged: true,
        proves: Proves::Unverified("dropped: its vault was missing from Azure's list"),
        means: "The refresh missed {it} in the subscription's list of vaults, and dropped its contents from the state. \
                That does not show that any of them is deleted.",
        next: "Look for what was dropped in an earlier snapshot. Give that with --previous, and check with --live.",
        ..VAULT
    },
    Shape {
        signs: &["determine the Resource ID for the Key Vault"],
        proves: Proves::Unverified("its vault was missing from Azure's list"),
        means: "The provider missed {it} in the subscription's list of vaults.",
        next: "Try again in 20 minutes, and remove nothing yet. Usually Azure's list lags, or the vault is in another \
               subscription; --live looks it up by its id.",
        advise: list_lags,
        ..VAULT
    },
    Shape {
        signs: &["retrieving the Resource ID the Key Vault"],
        proves: Proves::Unverified("listing the subscription's vaults failed"),
        means: "Listing the subscription's vaults failed, which says nothing about {it}.",
        next: "Check that Terraform's identity may list the subscription's vaults, and run it again.",
        ..VAULT
    },
    Shape {
        signs: &["no such host"],
        also: Some(r"lookup [^:]+ \. (?: vault | managedhsm ) \."),
        proves: Proves::Unverified("its vault's name did not resolve"),
        means: "The name of the vault {it} did not resolve on the machine that ran Terraform.",
        next: "Remove nothing yet: private DNS or a broken resolver looks the same as a deleted vault. Check with \
               --live, or, if you know that it was purged, say so with --gone {it}.",
        advise: unresolved,
        ..VAULT
    },
    Shape {
        signs: &["context deadline exceeded"],
        also: Some("StatusCode=0"),
        proves: Proves::Unverified("no answer in time"),
        means: "Azure did not answer in time for {it}. That is no deletion; it is typical of a private endpoint.",
        next: "Run Terraform from a network that reaches the vault.",
        ..AZURE
    },
    Shape {
        signs: &["does not exist", "was not found in Key Vault at URI"],
        also: Some(r#"KeyVault URI "[^"]+" \) does not exist | was not found in Key Vault at URI"#),
        logged: true,
        proves: Proves::Unverified("the vault answered 404 for this name"),
        means: "The vault answered 404 for {it}, which may be soft-deleted, purged or never made.",
        next: "Check the name, and look among the vault's deleted objects with --live.",
        ..AZURE
    },
    Shape {
        signs: &["keyVaultId is empty"],
        means: "The state had no key_vault_id for {at}, as old providers did not record one. The vault may be fine.",
        next: "Fill in key_vault_id with `tfmend fix --live`, and do not remove the instance.",
        advise: empty_vault_id,
        ..AZURE
    },
    Shape {
        signs: &["unable to find KeyVault", "ResourceGroupNotFound", "KeyVault ID does not exist"],
        proves: Proves::Unverified("its vault is not in that resource group"),
        means: "Azure did not find {it} in that resource group of that subscription. It may be elsewhere, moved or \
                soft-deleted.",
        next: "Check the subscription and the resource group, and look for the vault with --live.",
        ..VAULT
    },
    Shape {
        signs: &["to be managed via Terraform this resource needs to be imported", "already exists"],
        also: Some(r#"resource with the ID "[^"]+" already exists"#),
        proves: Proves::Exists,
        means: "Terraform tried to create {it}, which already exist{s}.",
        ..AZURE
    },
    Shape {
        signs: &["existing soft-deleted Key Vault exists"],
        proves: Proves::Deleted,
        means: "The vault {it} is soft-deleted, and keeps its name until it is purged.",
        next: "Recover the vault {it}. Then import it, if the state lacks it.",
        ..VAULT
    },
    Shape {
        signs: &["in a deleted but recoverable state", "ObjectIsDeletedButRecoverable"],
        proves: Proves::Deleted,
        means: "Key Vault holds {it} as soft-deleted, and keeps the name until a purge.",
        next: "Recover {it}. Then import what the state lacks.",
        ..AZURE
    },
    Shape {
        signs: &["is currently being recovered", "ObjectIsBeingRecovered"],
        proves: Proves::Unverified("a recovery was under way"),
        means: "A recovery of {it} was under way.",
        next: "Wait a minute for the recovery, and run Terraform again.",
        ..AZURE
    },
    Shape {
        signs: &["SoftDeletedVaultDoesNotExist"],
        proves: Proves::Unverified("Azure refused to recover the vault"),
        means: "The provider tried to recover {it}, and Azure refused. That does not prove a purge.",
        next: "Look for the vault with `az keyvault list-deleted` or --live. Check its location and subscription too.",
        ..VAULT
    },
    // A disabled secret is a 403 too, so it comes first.
    Shape {
        signs: &["not allowed on a disabled secret", "SecretDisabled"],
        proves: Proves::Disabled,
        means: "The version of {it} that Terraform read exists, and is disabled.",
        next: "Enable {it}, unless that was disabled on purpose.",
        ..AZURE
    },
    Shape {
        signs: &[
            "ForbiddenByFirewall",
            "ForbiddenByRbac",
            "ForbiddenByConnection",
            "AccessDenied",
            "permission on key vault",
        ],
        also: Some("Status (?: Code )? =? 403 | ForbiddenBy | permission on key vault"),
        proves: Proves::Unverified("403: the vault refused access"),
        means: "The vault refused access to {it} (403). So the vault exists, and nothing shows a deletion.",
        next: "Restore access to the vault, and remove nothing. Check the role or access policy of Terraform's \
               identity, and the vault's firewall.",
        ..AZURE
    },
    Shape {
        signs: &["no version information was found in", "expected a versioned ID but no version"],
        means: "An id without a version went where the provider needs one, for {it}. The object itself may be fine.",
        next: "Give the versioned id in the configuration or the import block.",
        advise: versioned_id,
        ..AZURE
    },
    Shape {
        signs: &["should contain 2 or 3 segments", "should have 3 segments", "expected 2 or 3 path segments"],
        means: "An id for {it} has the wrong form, such as a resource id for a URL. The object itself may be fine.",
        next: "Give the id as https://VAULT.vault.azure.net/secrets/NAME/VERSION.",
        advise: versioned_id,
        ..AZURE
    },
];

/// Azure's errors often give the vault and the name apart.
pub fn assemble(named: &Named, scene: &Scene) -> Option<Reference> {
    let by_name = |name: &String| {
        let held = scene.targets.iter().filter(|held| held.store() == Store::Azure && held.class() == Class::Container);
        let held = held.filter(|held| held.short_name().eq_ignore_ascii_case(name)).min().cloned();
        let vault = held.or_else(|| azure::Target::of_vault(name, Cloud::Public, false).map(Target::Azure))?;
        Some(Reference::new(vault, Version::Whole))
    };
    let reference = named.reference.clone().or_else(|| by_name(named.vault.as_ref()?))?;
    let item = || {
        let (Target::Azure(vault), Class::Container) = (&reference.target, reference.target.class()) else {
            return None;
        };
        let name = named.name.as_ref()?;
        let items =
            Collection::ALL.iter().filter_map(|&collection| vault.with_item(collection, name)).map(Target::Azure);
        let is_noun = |item: &Target| named.noun.as_ref().is_some_and(|noun| noun.eq_ignore_ascii_case(item.noun()));
        items.clone().find(is_noun).or_else(|| items.clone().find(|item| scene.targets.contains(item)))
    };
    Some(item().map_or_else(|| reference.clone(), |item| Reference::new(item, Version::Latest)))
}
