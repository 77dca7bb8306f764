//! The azurerm types that manage a vault or its contents.
//!
//! The provider's Read never rewrites `id`, so a refresh after a rotation leaves mixed versions.

use std::sync::Arc;

use super::spelling::{parse, version};
use super::{Collection, applying, arm_id};
use crate::state::Node;
use crate::stores::resource_type::{Assignments, attribute, identity, import_by_id};
use crate::stores::{
    Applying, Claim, Class, Condition, Damage, Effect, Effects, HarmKind, Owns, Reference, ResourceType, Target,
    Version,
};

pub(super) const TYPES: &[ResourceType] = &[
    ResourceType { name: "azurerm_key_vault", can_make: |target| is_container(target, false), ..VAULT },
    ResourceType {
        name: "azurerm_key_vault_managed_hardware_security_module",
        applying: &applying::HSM,
        can_make: |target| is_container(target, true),
        ..VAULT
    },
    ResourceType {
        name: "azurerm_key_vault_secret",
        applying: &applying::SECRET,
        can_make: |target| collection(target) == Some(Collection::Secrets),
        effects: &Effects {
            recoverable: Effect::harmful(
                Damage::new(HarmKind::Overwrite, "overwrite", "deleted secret", " or fail on it"),
                "The apply recovers a deleted secret and writes the configured value over it. If the whole vault was \
                 deleted, it fails with \"already exists\" and leaves the secret unmanaged.",
            ),
            ..ITEM_EFFECTS
        },
        ..ITEM
    },
    ResourceType {
        name: "azurerm_key_vault_key",
        applying: &applying::KEY,
        can_make: |target| collection(target) == Some(Collection::Keys),
        effects: &Effects {
            outdated: Effect::plain(
                "The plan is clean, and whatever is configured with its id keeps using the old version.",
            ),
            ..ITEM_EFFECTS
        },
        ..ITEM
    },
    ResourceType {
        name: "azurerm_key_vault_certificate",
        applying: &applying::CERTIFICATE,
        // A certificate is also a secret and a key.
        can_make: |target| collection(target).is_some(),
        import: |attributes| match attributes.get("certificate").items() {
            [] => import_by_id(attributes),
            _ => Err("an import loses its certificate block, and the next apply then uploads the old one again"),
        },
        ..ITEM
    },
    ResourceType {
        name: "azurerm_key_vault_managed_hardware_security_module_key",
        applying: &applying::HSM_KEY,
        can_make: |target| collection(target) == Some(Collection::Keys),
        id_attributes: &["id", "name", "versioned_id", "managed_hsm_id"],
        // Read rewrites `versioned_id`, so only the key as a whole can go stale.
        read: |attributes| {
            let key = Reference { version: Version::Whole, ..parse(attributes.text("id")?)? };
            Some(Claim::new(key.with_unique_id(attributes.text("managed_hsm_id").and_then(arm_id).map(|arm| arm.id))))
        },
        repoint: |_, to| to.unique_id.iter().map(|id| attribute("managed_hsm_id", &**id)).collect(),
        ..ResourceType::USUAL
    },
];

const VAULT: ResourceType = ResourceType {
    applying: &applying::VAULT,
    id_attributes: &["id", "name", "resource_group_name", "vault_uri", "hsm_uri"],
    effects: &Effects {
        recoverable: Effect::harmful(
            Damage::new(HarmKind::Unmanage, "lose track of the secrets in", "deleted vault", ""),
            "The refresh drops the vault and its contents. The apply recovers the vault, then fails with \
             \"already exists\" on each thing in it.",
        ),
        gone: Effect::plain(
            "The refresh drops it and the apply creates an empty vault. Older providers fail with \"no such host\".",
        ),
        replaced: Effect::plain(
            "The refresh drops the vault. The apply purges its live contents, then fails: the vault exists.",
        ),
        forgotten: "the next apply can purge its contents, or leave a live vault that nothing manages",
        ..Effects::USUAL
    },
    read: |attributes| {
        let by_id = parse(attributes.text("id")?)?;
        let by_url = attributes.text("vault_uri").or(attributes.text("hsm_uri")).and_then(parse);
        let target = by_url.map(|url| url.target).filter(|url| url.short_name() == by_id.target.short_name());
        let reference = Reference { target: target.unwrap_or(by_id.target), ..by_id };
        Some(Claim { location: attributes.text("location").map(Box::from), ..Claim::new(reference) })
    },
    repoint: |_, to| {
        let Some(arm) = to.unique_id.as_deref().and_then(arm_id) else { return Vec::new() };
        vec![
            attribute("id", arm.id),
            attribute("resource_group_name", arm.group),
            identity("resource_group_name", arm.group),
            identity("subscription_id", arm.subscription),
        ]
    },
    ..ResourceType::USUAL
};

const ITEM_EFFECTS: Effects = Effects {
    recoverable: Effect::plain(
        "The refresh drops it. The apply adds a new version to it, or fails with \"already exists\".",
    ),
    disabled: Effect::plain("Whatever reads it gets a 403; for a secret, every plan fails too."),
    gone: Effect::plain(
        "The refresh drops it. If its vault exists, the apply creates it again from the configuration.",
    ),
    replaced: Effect::harmful(
        Effect::PURGES,
        "Once key_vault_id changes, the apply deletes and purges the live one, and creates it again from the configuration.",
    ),
    ..Effects::USUAL
};

const ITEM: ResourceType = ResourceType {
    owns: Owns::Version,
    id_attributes: &[
        "id",
        "name",
        "version",
        "key_vault_id",
        "vault_uri",
        "versionless_id",
        "resource_id",
        "resource_versionless_id",
        "secret_id",
        "versionless_secret_id",
        "resource_manager_id",
        "resource_manager_versionless_id",
    ],
    required_id_attributes: &["key_vault_id"],
    effects: &ITEM_EFFECTS,
    read: read_item,
    repoint: repoint_item,
    import: import_by_id,
    ..ResourceType::USUAL
};

/// Any other Azure resource whose own id lies under a vault's: an access policy, a role assignment, an issuer.
pub(super) fn attachment(type_name: &str) -> Option<&'static ResourceType> {
    match type_name {
        "azapi_resource" | "azapi_data_plane_resource" => Some(&GENERIC),
        _ => (type_name.starts_with("azurerm_") || type_name.starts_with("azapi_")).then_some(&ATTACHMENT),
    }
}

const ATTACHMENT: ResourceType = ResourceType {
    name: "attachment",
    owns: Owns::Attachment,
    applying: &Applying::REPLACEABLE,
    id_attributes: &["id", "key_vault_id", "managed_hsm_id", "scope", "target_resource_id", "parent_id"],
    effects: &Effects {
        recoverable: Effect::plain("The refresh drops it, and the apply creates it again once the vault is back."),
        replaced: Effect::plain(
            "The refresh drops it, and the apply creates it again, or fails if the new vault has it.",
        ),
        ..Effects::USUAL
    },
    read: |attributes| {
        let own = parse(attributes.text("id")?)?;
        let vault = attributes.text("key_vault_id").and_then(arm_id).map(|arm| arm.id);
        let unique_id = own.unique_id.clone().or(vault.filter(|id| own.target.accepts_unique_id(id)).map(Arc::from));
        Some(Claim::new(Reference { version: Version::Whole, unique_id, ..own }))
    },
    repoint: |attributes, to| respelled(attributes, ATTACHMENT.id_attributes, to),
    import: |_| {
        Err("it may not exist in the new vault, and then an import fails; after a patch, the refresh finds out")
    },
    ..ResourceType::USUAL
};

/// azapi manages anything by its id, so an instance can be a vault or a secret itself.
const GENERIC: ResourceType = ResourceType {
    applying: &Applying {
        is_setting: Some(|values| !is_own_object(values)),
        parents: &["parent_id"],
        ..Applying::USUAL
    },
    repoint: |attributes, to| {
        let mut assignments = (ATTACHMENT.repoint)(attributes, to);
        let id = attributes.text("id").and_then(|id| Some(parse(id)?.respell(id, to))).unwrap_or_default();
        let group = arm_id(&id).filter(|arm| arm.id == id).and_then(|_| id.rsplitn(5, '/').last());
        assignments.extend(group.map(|group| attribute("parent_id", group)));
        assignments.extend((!id.is_empty()).then(|| identity("id", &*id)));
        assignments
    },
    ..ATTACHMENT
};

fn is_own_object(values: &Node) -> bool {
    let kind = values.text("type").and_then(|kind| kind.split('@').next()).unwrap_or_default().to_ascii_lowercase();
    let rest =
        ["microsoft.keyvault/vaults", "microsoft.keyvault/managedhsms"].iter().find_map(|it| kind.strip_prefix(it));
    values.text("id").is_some() && matches!(rest, Some("" | "/secrets" | "/keys" | "/certificates"))
}

fn is_container(target: &Target, hsm: bool) -> bool {
    matches!(target, Target::Azure(vault) if vault.item().is_none() && vault.is_hsm() == hsm)
}

fn collection(target: &Target) -> Option<Collection> {
    let Target::Azure(target) = target else { return None };
    target.item().map(|(collection, _)| collection)
}

fn read_item(attributes: &Node) -> Option<Claim> {
    let id = attributes.text("id")?;
    let own = parse(id).filter(|own| own.target.class() != Class::Container)?;
    let vault = attributes.text("key_vault_id");
    let unique_id = vault.filter(|id| own.target.accepts_unique_id(id.trim_end_matches('/')));
    let refreshed = match own.target.class() {
        Class::Certificate => {
            attributes.text("secret_id").and_then(parse).map_or(Version::Latest, |secret| secret.version)
        }
        _ => version(attributes.text("version")),
    };
    let condition = match (&own.version, refreshed) {
        _ if vault.is_none() => Condition::Malformed("key_vault_id is empty"),
        _ if unique_id.is_none() => Condition::Malformed("key_vault_id and id are for different vaults"),
        _ if id.starts_with('/') => Condition::Malformed("id is an ARM id, where the provider needs a URL"),
        (Version::Exact(held), Version::Exact(seen)) if *held != seen => Condition::Superseded(Some(seen)),
        (Version::Exact(_), _) => Condition::Fine,
        _ => Condition::Malformed("id has no version"),
    };
    let mut aliases = Vec::new();
    if let Target::Azure(target) = &own.target
        && let Some((Collection::Certificates, name)) = target.item()
    {
        let twins = [Collection::Secrets, Collection::Keys].map(|collection| target.with_item(collection, name));
        aliases.extend(twins.into_iter().flatten().map(Target::Azure));
    }
    let version = if own.version.exact().is_some() { own.version } else { version(attributes.text("version")) };
    let reference = Reference::new(own.target, version).with_unique_id(unique_id.map(|id| id.trim_end_matches('/')));
    Some(Claim { condition, aliases, ..Claim::new(reference) })
}

fn repoint_item(attributes: &Node, to: &Reference) -> Assignments {
    let mut assignments = respelled(attributes, ITEM.id_attributes, to);
    let mut assign = |name: &str, value: &str| {
        let assignment = attribute(name, value);
        assignments.retain(|(pointer, _)| *pointer != assignment.0);
        assignments.push(assignment);
    };
    if let Some(new) = to.version.exact() {
        let id = attributes.text("id").filter(|id| !id.starts_with('/')).and_then(parse);
        if id.is_none_or(|id| id.version.exact().is_none()) {
            assign("id", &format!("{}/{new}", url_as_spelled(attributes, &to.target)));
        }
        assign("version", new);
    }
    if let Some(vault) = &to.unique_id {
        let held = attributes.text("key_vault_id").filter(|held| held.eq_ignore_ascii_case(vault));
        assign("key_vault_id", held.unwrap_or(vault));
    }
    assignments
}

/// The object's URL with the name's own capitals. The provider reads `name` from the id, and replaces the object if
/// that differs from the configuration.
fn url_as_spelled(attributes: &Node, target: &Target) -> String {
    let url = target.to_string();
    let Some((collection, name)) = url.rsplit_once('/') else { return url };
    let in_id = attributes.text("id").into_iter().flat_map(|id| id.rsplit('/'));
    let spelled = attributes.text("name").into_iter().chain(in_id).find(|text| text.eq_ignore_ascii_case(name));
    format!("{collection}/{}", spelled.unwrap_or(name))
}

/// Each id attribute that spells a reference, spelling `to` in its own way.
fn respelled(attributes: &Node, id_attributes: &[&str], to: &Reference) -> Assignments {
    let respell = |name: &&str| {
        let text = attributes.text(name)?;
        Some(attribute(name, parse(text)?.respell(text, to)))
    };
    id_attributes.iter().filter_map(respell).collect()
}
