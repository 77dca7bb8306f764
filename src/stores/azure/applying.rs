//! What azurerm does to a vault and its contents in an apply.

use super::spelling::parse;
use super::{Cloud, Collection, Target};
use crate::stores::applying::NO_ID;
use crate::stores::{self, Applying, ArgumentLookup, Collision, Named, Writing};

pub const VAULT: Applying = Applying {
    names: |arguments| vault(arguments, false),
    over_deleted: Collision::Recovers,
    recovery_switch: Some("features.0.key_vault.0.recover_soft_deleted_key_vaults"),
    import_id: |_, found, _| found.unique_id.map(str::to_owned).ok_or(NO_ID),
    ..Applying::USUAL
};

pub const HSM: Applying =
    Applying { names: |arguments| vault(arguments, true), over_deleted: Collision::Fails, ..VAULT };

const ITEM: Applying = Applying {
    parents: &["key_vault_id"],
    // The provider recovers it, and then writes a new version.
    over_deleted: Collision::Overwrites,
    import_id: |named, found, _| Ok(format!("{}/{}", named.id, found.version.ok_or(NO_ID)?)),
    ..Applying::USUAL
};

pub const SECRET: Applying = Applying {
    names: |arguments| item(arguments, "key_vault_id", Collection::Secrets),
    recovery_switch: Some("features.0.key_vault.0.recover_soft_deleted_secrets"),
    value: Some(Writing::USUAL),
    ..ITEM
};

pub const KEY: Applying = Applying {
    names: |arguments| item(arguments, "key_vault_id", Collection::Keys),
    over_deleted: Collision::Recovers,
    recovery_switch: Some("features.0.key_vault.0.recover_soft_deleted_keys"),
    enables_on_update: true,
    ..ITEM
};

pub const CERTIFICATE: Applying = Applying {
    names: |arguments| item(arguments, "key_vault_id", Collection::Certificates),
    recovery_switch: Some("features.0.key_vault.0.recover_soft_deleted_certificates"),
    renewed_by: &["certificate", "certificate_policy"],
    ..ITEM
};

pub const HSM_KEY: Applying = Applying {
    names: |arguments| item(arguments, "managed_hsm_id", Collection::Keys),
    parents: &["managed_hsm_id"],
    enables_on_update: true,
    over_deleted: Collision::Recovers,
    recovery_switch: Some("features.0.key_vault.0.recover_soft_deleted_hsm_keys"),
    ..Applying::USUAL
};

fn cloud(arguments: ArgumentLookup) -> Cloud {
    arguments("environment").and_then(|name| Cloud::named(&name)).unwrap_or(Cloud::Public)
}

fn vault(arguments: ArgumentLookup, hsm: bool) -> Option<Named> {
    let target = Target::of_vault(&arguments("name")?, cloud(arguments), hsm)?;
    Some(Named { id: target.to_string(), target: stores::Target::Azure(target) })
}

fn item(arguments: ArgumentLookup, parent: &str, collection: Collection) -> Option<Named> {
    let stores::Target::Azure(vault) = parse(&arguments(parent)?)?.target else { return None };
    // An ARM id does not say which of Azure's clouds it is in.
    let (vault, name) = (Target::of_vault(vault.vault(), cloud(arguments), vault.is_hsm())?, arguments("name")?);
    let target = stores::Target::Azure(vault.with_item(collection, &name)?);
    Some(Named { id: format!("{vault}/{}/{name}", collection.as_str()), target })
}
