//! What the errors of azurerm name.

mod remedy;
mod wording;

pub use remedy::AzureRemedy;
pub use wording::sentences;

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use crate::evidence::log::{ErrorClass, NamedParts, Noun};
use crate::quote::sh;
use crate::stores::azure::{self, Cloud, Collection};
use crate::stores::{Class, Reference, Store, Target, Version, is_azure_id, shown_id};

pub struct AzureErrors;

impl StoreErrors for AzureErrors {
    fn reference_in(&self, parts: &NamedParts, context: &LogContext) -> Option<Reference> {
        // Azure's errors often give the vault and the object's name apart.
        let reference = parts.reference.clone().or_else(|| vault_named(parts.vault.as_deref()?, context))?;
        Some(item_in(&reference.target, parts, context).map_or(reference, |item| Reference::new(item, Version::Latest)))
    }

    fn bare_name_is_unique(&self) -> bool {
        // Vaults often hold objects of the same name.
        false
    }

    fn bare_names(&self, target: &Target) -> Vec<String> {
        let Target::Azure(azure) = target else { return Vec::new() };
        azure.item().map(|(_, name)| name.to_owned()).into_iter().collect()
    }

    fn normal_name(&self, name: &str) -> String {
        name.to_ascii_lowercase()
    }

    fn import_id(&self, error: &PlacedError) -> Option<String> {
        error.matched.named.id.clone()
    }

    fn hint(&self, error: &PlacedError) -> Option<String> {
        let id = || Some(error.context.state.attributes(*error.instances.first()?).text("id")?.to_owned());
        Some(match (error.type_name(), error.class()) {
            (_, ErrorClass::Login) => "Check ARM_CLIENT_SECRET and ARM_TENANT_ID, or run `az login`.".to_owned(),
            (Some(name), ErrorClass::Exists) if name.starts_with("azurerm_backup_protected_") => {
                "The item may be soft-deleted. Then run `az backup protection undelete` before the import.".to_owned()
            }
            (_, ErrorClass::NotFound) if error.matched.is_general() => {
                let id = id().filter(|id| is_azure_id(id) && shown_id(error.context.state, id) == **id)?;
                format!("`az resource show --ids {}` shows whether it exists.", sh(&id))
            }
            _ => return None,
        })
    }

    fn versionless_hint(&self, target: &Target) -> Option<String> {
        let url = target.versionless();
        Some(format!(
            "The versionless form prevents this: {url} (`versionless_id`), or in an app setting \
             @Microsoft.KeyVault(SecretUri={url}/)."
        ))
    }
}

/// The state's vault of this name comes first, because the name alone does not tell the cloud.
fn vault_named(name: &str, context: &LogContext) -> Option<Reference> {
    let held = context.targets_spelled(Store::Azure, &name.to_ascii_lowercase());
    let held = held.iter().filter(|held| held.class() == Class::Container).min().cloned();
    let vault = held.or_else(|| azure::Target::of_vault(name, Cloud::Public, false).map(Target::Azure))?;
    Some(Reference::new(vault, Version::Whole))
}

fn item_in(vault: &Target, parts: &NamedParts, context: &LogContext) -> Option<Target> {
    let (Target::Azure(vault), Class::Container) = (vault, vault.class()) else { return None };
    let name = parts.name.as_ref()?;
    let mut items =
        Collection::ALL.iter().filter_map(|&collection| vault.with_item(collection, name)).map(Target::Azure);
    let has_the_noun = |item: &Target| parts.noun == Some(Noun::of_class(item.class()));
    items.clone().find(has_the_noun).or_else(|| items.find(|item| context.has(item)))
}
