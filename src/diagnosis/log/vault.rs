//! What the errors of the vault provider name, and what to say about them.

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use crate::evidence::log::{ErrorClass, NamedParts};
use crate::stores::{Reference, Store, Target, Version};

pub struct VaultErrors;

impl StoreErrors for VaultErrors {
    fn reference_in(&self, parts: &NamedParts, context: &LogContext) -> Option<Reference> {
        // Any text could be a path, so a path counts only if the state has that secret or its mount.
        let path = parts.name.as_deref()?.trim_matches('/');
        let target = held_at(path, context).or_else(|| in_held_mount(path, context))?;
        Some(Reference::new(target, Version::Whole))
    }

    fn bare_name_is_unique(&self) -> bool {
        true
    }

    fn bare_names(&self, target: &Target) -> Vec<String> {
        vec![target.short_name()]
    }

    fn import_id(&self, error: &PlacedError) -> Option<String> {
        // An import of a mount may lose its options, so only an auth method gets an id.
        error.matched.named.name.clone().filter(|_| error.type_name().is_some_and(|it| it.ends_with("auth_backend")))
    }

    fn hint(&self, error: &PlacedError) -> Option<String> {
        let type_name = error.type_name()?;
        Some(match error.class() {
            ErrorClass::Crash | ErrorClass::NotFound if type_name.starts_with("vault_kv_secret_v2") => {
                "The newest version may be deleted. `vault kv metadata get` shows that, and `vault kv undelete` restores it."
            }
            ErrorClass::NotFound | ErrorClass::Exists if type_name.contains("auth_backend") => {
                "`vault auth list` shows the auth methods. Check VAULT_ADDR and VAULT_NAMESPACE too."
            }
            ErrorClass::NotFound | ErrorClass::Exists if error.matched.is_general() => {
                "`vault secrets list` shows the mounts. Check VAULT_ADDR and VAULT_NAMESPACE too."
            }
            _ => return None,
        }.to_owned())
    }
}

fn held_at(path: &str, context: &LogContext) -> Option<Target> {
    let spellings = [path.to_owned(), path.replacen("/data/", "/", 1), path.replacen("/metadata/", "/", 1)];
    let held = spellings.iter().flat_map(|spelling| context.targets_spelled(Store::Vault, spelling));
    held.filter(|target| target.to_string() == path || spellings.contains(&target.short_name())).min().cloned()
}

fn in_held_mount(path: &str, context: &LogContext) -> Option<Target> {
    let mounts = context.containers(Store::Vault).iter();
    let (mount, name) =
        mounts.filter_map(|mount| Some((mount, path.strip_prefix(&mount.short_name())?.strip_prefix('/')?))).max()?;
    let Target::Vault(mount) = mount else { return None };
    let versioned = name.strip_prefix("data/").or(name.strip_prefix("metadata/"));
    mount.beside(mount.path(), versioned.unwrap_or(name), versioned.is_some()).map(Target::Vault)
}
