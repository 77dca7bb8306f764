//! The vault types that manage a mount or a secret.
//!
//! A refresh of `vault_kv_secret_v2` takes up its version and never reads its value back. The others do the reverse.

use super::{Target, applying};
use crate::state::Node;
use crate::stores::resource_type::attribute;
use crate::stores::scanner::is_number;
use crate::stores::{
    self, Claim, Condition, Damage, Effect, Effects, HarmKind, NewVersion, Owns, Reference, ResourceType, Unusable,
    Version,
};

pub(super) const TYPES: &[ResourceType] = &[
    ResourceType {
        name: "vault_mount",
        applying: &applying::MOUNT,
        can_make: |target| matches!(target, stores::Target::Vault(mount) if mount.name().is_empty()),
        id_attributes: &["id", "path", "namespace", "accessor", "type"],
        effects: &Effects {
            replaced: Effect::plain(
                "The refresh records the new mount, and the apply writes the secrets that it lacks.",
            ),
            forgotten: "the path is in use, so the next apply fails",
            ..Effects::USUAL
        },
        read: |attributes| {
            let mount = reference(attributes, attributes.text("path")?, "", false)?;
            let accessor = attributes.text("accessor").filter(|accessor| mount.target.accepts_unique_id(accessor));
            Some(Claim::new(mount.with_unique_id(accessor)))
        },
        repoint: |_, to| to.unique_id.iter().map(|accessor| attribute("accessor", &**accessor)).collect(),
        import: |_| {
            Err("an import may lose its namespace and options, and replacing a mount deletes all that it holds")
        },
        ..ResourceType::USUAL
    },
    ResourceType {
        name: "vault_kv_secret_v2",
        applying: &applying::VERSIONED,
        read: versioned,
        recorded_version: &["/attributes/metadata/version", "/attributes/metadata/created_time"],
        lost_by_import: &["delete_all_versions", "disable_read", "cas", "options"],
        ..SECRET
    },
    ResourceType { name: "vault_kv_secret", effects: &READ_BACK, ..SECRET },
    ResourceType { name: "vault_generic_secret", effects: &READ_BACK, ..SECRET },
];

/// A scan passes over it, as it seldom holds a secret. Only a plan's change to it is judged.
pub(super) const ENDPOINT: ResourceType = ResourceType {
    name: "vault_generic_endpoint",
    applying: &applying::ENDPOINT,
    owns: Owns::Attachment,
    id_attributes: &[],
    ..ResourceType::USUAL
};

const TAKEN_UP: Effect = Effect::plain(
    "The next apply records the new version, and gives it to the resources that use it. The value does not change.",
);
const UNREADABLE: Effect = Effect::plain("The plan may be clean, but the secret stays unreadable.");

const VERSIONED: Effects = Effects {
    outdated: TAKEN_UP,
    destroyed_with_successor: TAKEN_UP,
    replaced: TAKEN_UP,
    recoverable: UNREADABLE,
    gone: Effect::plain(
        "If only its version is destroyed, the plan is clean and it stays unreadable. Otherwise the apply writes the configured value.",
    ),
    dropped: Effect::OVERWRITES,
    forgotten: "the next apply writes the configured value over the live one",
    ..Effects::USUAL
};

const READ_BACK: Effects = Effects {
    recoverable: Effect::harmful(
        Damage::new(HarmKind::Overwrite, "overwrite", "recoverable secret", ""),
        "The apply writes the configured value as a new version, in place of the deleted one.",
    ),
    gone: Effect::plain("The apply writes the configured value."),
    ..VERSIONED
};

const SECRET: ResourceType = ResourceType {
    applying: &applying::BY_PATH,
    can_make: |target| matches!(target, stores::Target::Vault(secret) if !secret.name().is_empty()),
    owns: Owns::Version,
    id_attributes: &["id", "path", "mount", "name", "namespace", "version"],
    new_version: NewVersion::Refresh,
    effects: &VERSIONED,
    read: |attributes| {
        let path = attributes.text("path").filter(|path| !path.starts_with("sys/") && !path.starts_with("auth/"))?;
        let (version, condition) = match attributes.get("version").as_plain() {
            // Only a data source has one, and only if it asks for it.
            Some(number) if is_number(number) && number != "0" => {
                (Version::Exact(number.into()), Condition::NotMeantToBeCurrent)
            }
            _ => (Version::Latest, Condition::Fine),
        };
        Some(Claim { condition, ..Claim::new(Reference { version, ..reference(attributes, "", path, false)? }) })
    },
    import: |_| {
        Err("an import leaves data_json unset, so the next apply writes the configured value over the live one")
    },
    ..ResourceType::USUAL
};

fn reference(attributes: &Node, mount: &str, name: &str, versioned: bool) -> Option<Reference> {
    let target = Target::new(attributes.text("namespace").unwrap_or_default(), mount, name, versioned)?;
    Some(Reference::new(stores::Target::Vault(target), Version::Whole))
}

fn versioned(attributes: &Node) -> Option<Claim> {
    let by_id = || attributes.text("id")?.split_once("/data/");
    let (mount, name) = attributes.text("mount").zip(attributes.text("name")).or_else(by_id)?;
    // The data source has at its top level what the resource has under `metadata`.
    let field = |name| attributes.get("metadata").get(name).as_plain().or(attributes.get(name).as_plain());
    let time = |name| field(name).and_then(|time: &str| time.parse().ok());
    let version = field("version").filter(|number| is_number(number) && *number != "0");
    let how = match time("deletion_time") {
        _ if field("destroyed") == Some("true") => Some(Unusable::Destroyed),
        deleted => deleted.map(|at| Unusable::Deleted(Some(at))),
    };
    let own = Reference {
        version: version.map_or(Version::Latest, |number| Version::Exact(number.into())),
        ..reference(attributes, mount, name, true)?.existing_at(time("created_time"))
    };
    let condition =
        version.zip(how).map_or(Condition::Fine, |(version, how)| Condition::Unusable { version: version.into(), how });
    Some(Claim { condition, ..Claim::new(own) })
}
