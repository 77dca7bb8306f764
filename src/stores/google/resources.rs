//! The google types that manage a secret or a key.

use super::applying;
use super::spelling::parse;
use crate::state::Node;
use crate::stores::resource_type::{Assignments, WRITE_ONLY, attribute, import_by_id};
use crate::stores::{
    Claim, Condition, Damage, Effect, Effects, HarmKind, Owns, Reference, ResourceType, Target, Unusable, Version,
};

pub(super) const TYPES: &[ResourceType] = &[
    ResourceType { name: "google_secret_manager_secret", ..SECRET },
    ResourceType { name: "google_secret_manager_regional_secret", ..SECRET },
    ResourceType { name: "google_secret_manager_secret_version", ..VERSION },
    ResourceType { name: "google_secret_manager_regional_secret_version", ..VERSION },
    ResourceType { name: "google_secret_manager_secret_version_access", can_make: |_| false, ..VERSION },
    ResourceType { name: "google_secret_manager_regional_secret_version_access", can_make: |_| false, ..VERSION },
    ResourceType {
        name: "google_kms_crypto_key",
        applying: &applying::KEY,
        can_make: is_key,
        id_attributes: &["id", "name", "key_ring", "primary"],
        effects: &KEY_EFFECTS,
        read: |attributes| {
            let primary = attributes.get("primary").items().first();
            let condition = primary.and_then(|primary| key_condition(primary, "name")).unwrap_or(Condition::Fine);
            Some(Claim { condition, ..Claim::new(parse(attributes.text("id")?)?) })
        },
        ..ResourceType::USUAL
    },
    ResourceType {
        name: "google_kms_crypto_key_version",
        applying: &applying::KEY_VERSION,
        can_make: is_key,
        owns: Owns::Version,
        id_attributes: &["id", "name", "crypto_key", "state"],
        effects: &KEY_EFFECTS,
        read: |attributes| {
            let condition = match key_condition(attributes, "id") {
                Some(Condition::Unusable { how: Unusable::Disabled, .. }) => Condition::Disabled("state"),
                other => other.unwrap_or(Condition::NotMeantToBeCurrent),
            };
            Some(Claim { condition, ..Claim::new(parse(attributes.text("id")?)?) })
        },
        ..ResourceType::USUAL
    },
];

const KEY_EFFECTS: Effects = Effects {
    recoverable: Effect::plain(
        "The plan is clean, and the destruction goes ahead. What the key encrypts is then lost.",
    ),
    gone: Effect::plain("The plan may be clean, but what that version encrypted cannot be read again."),
    forgotten: "the key keeps its name, so the next apply stops at \"already exists\"",
    ..Effects::USUAL
};

const SECRET: ResourceType = ResourceType {
    applying: &applying::SECRET,
    can_make: is_secret,
    id_attributes: &["id", "name", "secret_id", "project", "create_time"],
    effects: &Effects {
        replaced: Effect::plain(
            "The refresh records the new secret. If its replication differs, the apply deletes it.",
        ),
        forgotten: "its name is taken, so the next apply destroys what must be replaced with it, and then fails",
        ..Effects::USUAL
    },
    read: |attributes| claim(attributes, "id", Version::Whole),
    repoint: |_, to| to.existed_at().iter().map(|time| attribute("create_time", time.to_string())).collect(),
    ..ResourceType::USUAL
};

const VERSION: ResourceType = ResourceType {
    applying: &applying::VERSION,
    can_make: is_secret,
    one_version: true,
    owns: Owns::Version,
    id_attributes: &["id", "name", "secret", "project", "version", "create_time", "enabled"],
    effects: &Effects {
        enforced: Effects::USUAL.outdated,
        disabled: Effect::harmful(
            Damage::new(HarmKind::ReEnable, "enable", "disabled version", " again"),
            "The next apply enables it again, even if it was disabled on purpose.",
        ),
        replaced: Effects::USUAL.destroyed_with_successor,
        dropped: Effect::harmful(Effect::ROLLS_BACK, "The next apply adds the configured value as the newest version."),
        forgotten: "the next apply adds the configured value as the newest version, which rolls the password back",
        ..Effects::USUAL
    },
    read: |attributes| {
        let version = parse(attributes.text("name").or(attributes.text("id"))?)?.version;
        let disabled = attributes.get("enabled").as_plain() == Some("false");
        let claim = claim(attributes, "secret", version)?;
        Some(Claim { condition: if disabled { Condition::Disabled("enabled") } else { Condition::Fine }, ..claim })
    },
    repoint: repoint_version,
    // The instance's own id has the project's number. Importing that changes `secret`, which destroys the version.
    import: |attributes| {
        import_by_id(attributes)?;
        if attributes.get("enabled").as_plain() == Some("false") {
            return Err("after an import of a disabled version, the next apply destroys it");
        }
        if attributes.get("is_secret_data_base64").as_plain() == Some("true") {
            return Err("an import loses is_secret_data_base64, and the next apply then destroys the version");
        }
        // With `secret_data_wo_version` at 0, only the missing value shows it.
        attributes.text("secret_data").ok_or(WRITE_ONLY)?;
        let id = attributes
            .text("secret")
            .zip(attributes.text("version"))
            .map(|(secret, n)| format!("{secret}/versions/{n}"));
        id.filter(|id| parse(id).is_some())
            .ok_or("its `secret` is not a full name, and another spelling would destroy the version")
    },
    ..ResourceType::USUAL
};

fn is_secret(target: &Target) -> bool {
    matches!(target, Target::Google(target) if !target.is_key())
}

fn is_key(target: &Target) -> bool {
    matches!(target, Target::Google(target) if target.is_key())
}

/// `configured` spells the project as the configuration does, and `name` by number.
fn claim(attributes: &Node, configured: &str, version: Version) -> Option<Claim> {
    let [own, by_number] =
        [configured, "name"].map(|name| attributes.text(name).and_then(parse).map(|found| found.target));
    let by_id = || {
        let (project, secret) = (attributes.text("project")?, attributes.text(configured)?);
        let region = attributes.text("location").map(|location| format!("/locations/{location}")).unwrap_or_default();
        parse(&format!("projects/{project}{region}/secrets/{secret}")).map(|found| found.target)
    };
    let target: Target = own.or_else(by_id).or(by_number.clone())?;
    let aliases = by_number.filter(|other| *other != target).into_iter().collect();
    let existed_at = attributes.text("create_time").and_then(|time| time.parse().ok());
    Some(Claim { aliases, ..Claim::new(Reference::new(target, version).existing_at(existed_at)) })
}

fn repoint_version(attributes: &Node, to: &Reference) -> Assignments {
    let Some(version) = to.version.exact() else { return Vec::new() };
    let respell = |name: &str| {
        let text = attributes.text(name)?;
        Some(attribute(name, parse(text)?.respell(text, to)))
    };
    let created = to.existed_at().map(|time| attribute("create_time", time.to_string()));
    let rest = [attribute("version", version), attribute("enabled", true)];
    ["id", "name"].into_iter().filter_map(respell).chain(rest).chain(created).collect()
}

fn key_condition(version: &Node, name: &str) -> Option<Condition> {
    let how = match version.text("state")? {
        "DISABLED" => Unusable::Disabled,
        "DESTROY_SCHEDULED" => Unusable::Deleted(None),
        "DESTROYED" => Unusable::Destroyed,
        _ => return None,
    };
    Some(Condition::Unusable { version: parse(version.text(name)?)?.version.exact()?.into(), how })
}
