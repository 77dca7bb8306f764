//! The aws types that manage a secret, a parameter or a key.

use super::spelling::named;
use super::{Service, applying, parse};
use crate::state::Node;
use crate::stores::resource_type::{Assignments, attribute, identity, import_by_id};
use crate::stores::{
    Applying, Claim, Condition, Damage, Effect, Effects, HarmKind, NewVersion, Owns, Reference, ResourceType, Target,
    Version,
};

pub(super) const TYPES: &[ResourceType] = &[
    ResourceType {
        name: "aws_secretsmanager_secret",
        applying: &applying::SECRET,
        can_make: |target| is_of(target, Service::Secret),
        id_attributes: &["id", "arn", "name"],
        effects: &Effects {
            recoverable: Effect::harmful(
                DESTROYS_USERS,
                "Terraform treats it as deleted. The apply destroys what must be replaced with it, retries for two \
                 minutes, fails, and drops the secret from the state.",
            ),
            replaced: Effect::harmful(
                DESTROYS_USERS,
                "The apply destroys what must be replaced with it, fails because the name is taken, and drops the \
                 secret from the state.",
            ),
            forgotten: "its name is taken, so the next apply destroys what must be replaced with it, and then fails",
            ..Effects::USUAL
        },
        read: |attributes| {
            let regions: Vec<_> = attributes.get("replica").items().iter().filter_map(|it| it.text("region")).collect();
            let location = (!regions.is_empty()).then(|| regions.join(" ").into());
            Some(Claim { location, ..secret(attributes, &["arn", "id"])? })
        },
        repoint: |attributes, to| moved(attributes, to, &["id", "arn"]),
        ..ResourceType::USUAL
    },
    ResourceType {
        name: "aws_secretsmanager_secret_version",
        applying: &applying::VERSION,
        can_make: |target| is_of(target, Service::Secret),
        one_version: true,
        owns: Owns::Version,
        id_attributes: &["id", "arn", "secret_arn", "secret_id", "version_id", "version_stage", "version_stages"],
        effects: &Effects {
            enforced: Effects::USUAL.outdated,
            recoverable: Effect::plain("The refresh drops it, and the apply fails while its secret is being deleted."),
            replaced: Effect::plain("The refresh drops it, and the apply fails on its secret, whose name is taken."),
            dropped: Effect::plain("Once its secret is managed again, the apply makes the configured value current."),
            forgotten: "the next apply makes the configured value current again, which rolls the password back",
            ..Effects::USUAL
        },
        read: secret_version,
        repoint: repoint_version,
        ..ResourceType::USUAL
    },
    ResourceType { name: "aws_secretsmanager_secret_rotation", ..ATTACHMENT },
    ResourceType { name: "aws_secretsmanager_secret_policy", ..ATTACHMENT },
    ResourceType {
        name: "aws_ssm_parameter",
        applying: &applying::PARAMETER,
        can_make: |target| is_of(target, Service::Parameter),
        owns: Owns::Version,
        id_attributes: &["id", "arn", "name", "version"],
        new_version: NewVersion::Refresh,
        recorded_version: &["/attributes/version"],
        effects: &Effects { outdated: TAKEN_UP, replaced: TAKEN_UP, ..Effects::USUAL },
        read: |attributes| {
            let own = attributes.text("arn").and_then(parse);
            let own = own.or_else(|| named(attributes.text("name")?, Service::Parameter, attributes))?;
            Some(Claim::new(at_version(own, attributes.get("version").as_plain())))
        },
        ..ResourceType::USUAL
    },
    ResourceType { name: "aws_kms_key", applying: &applying::KEY, ..KEY },
    ResourceType { name: "aws_kms_external_key", ..KEY },
    ResourceType { name: "aws_kms_replica_key", ..REPLICA_KEY },
    ResourceType { name: "aws_kms_replica_external_key", ..REPLICA_KEY },
    ResourceType {
        name: "aws_kms_alias",
        applying: &applying::ALIAS,
        can_make: |target| is_of(target, Service::Alias),
        id_attributes: &["id", "arn", "name", "target_key_id"],
        new_version: NewVersion::Refresh,
        effects: &Effects {
            replaced: Effect::plain("The apply points the alias back at the configured key."),
            ..Effects::USUAL
        },
        read: |attributes| {
            let own = parse(attributes.text("arn")?)?;
            let key = attributes.text("target_key_arn").filter(|key| own.target.accepts_unique_id(key));
            Some(Claim::new(own.with_unique_id(key)))
        },
        ..ResourceType::USUAL
    },
];

const DESTROYS_USERS: Damage = Damage::new(HarmKind::Unmanage, "destroy what uses", "secret", ", and then fail");
const TAKEN_UP: Effect =
    Effect::plain("The next apply records the new version, and gives it to the resources that use it.");

const ATTACHMENT: ResourceType = ResourceType {
    owns: Owns::Attachment,
    applying: &Applying::REPLACEABLE,
    id_attributes: &["id", "secret_id", "secret_arn"],
    read: |attributes| secret(attributes, &["id", "secret_arn", "secret_id"]),
    repoint: |attributes, to| moved(attributes, to, &["id", "secret_id", "secret_arn"]),
    import: |_| Err("the new secret may not have it, and then an import fails; after a patch, the refresh finds out"),
    ..ResourceType::USUAL
};

const KEY: ResourceType = ResourceType {
    applying: &applying::OTHER_KEY,
    can_make: |target| is_of(target, Service::Key),
    id_attributes: &["id", "arn", "key_id"],
    effects: &Effects {
        recoverable: Effect::harmful(
            Damage::new(HarmKind::Unmanage, "let AWS delete", "key", " that is still in use"),
            "Terraform treats it as deleted and makes a new key. The old one is then deleted, and with it whatever it encrypts.",
        ),
        disabled: Effect::plain(
            "Nothing can be decrypted with it. An apply enables it, unless the configuration disables it.",
        ),
        gone: Effect::plain("The refresh drops it, and the apply makes a new key. What the old one encrypted is lost."),
        dropped: Effect::harmful(
            Damage::new(HarmKind::Unmanage, "lose track of", "key", ""),
            "The next apply makes a second key, and leaves this one unmanaged.",
        ),
        forgotten: "Terraform makes a new key, and leaves this one unmanaged or to be deleted",
        ..Effects::USUAL
    },
    read: |attributes| {
        let flag = ["is_enabled", "enabled"].into_iter().find(|flag| attributes.get(flag).as_plain() == Some("false"));
        Some(Claim {
            condition: flag.map_or(Condition::Fine, Condition::Disabled),
            ..Claim::new(parse(attributes.text("arn")?)?)
        })
    },
    import: import_by_id,
    ..ResourceType::USUAL
};

/// Each replica of a multi-Region key has the same id and the same key material.
const REPLICA_KEY: ResourceType = ResourceType {
    effects: &Effects {
        recoverable: Effect::plain("The refresh drops it, and the apply fails, because the replica still exists."),
        gone: Effect::plain("The apply replicates the primary key again. The new replica decrypts the same data."),
        dropped: Effects::USUAL.dropped,
        forgotten: Effects::USUAL.forgotten,
        ..*KEY.effects
    },
    ..KEY
};

fn is_of(target: &Target, service: Service) -> bool {
    matches!(target, Target::Aws(target) if target.service() == service)
}

fn at_version(own: Reference, version: Option<&str>) -> Reference {
    let version = version.filter(|id| own.target.accepts_version(id));
    Reference { version: version.map_or(Version::Whole, |id| Version::Exact(id.into())), ..own }
}

/// The secret that the first of these attributes names, by ARN where any does.
fn secret(attributes: &Node, names: &[&str]) -> Option<Claim> {
    let mut texts = names.iter().filter_map(|name| attributes.text(name));
    let own =
        texts.clone().find_map(parse).or_else(|| texts.find_map(|text| named(text, Service::Secret, attributes)))?;
    let Target::Aws(target) = &own.target else { return None };
    let aliases = target.partial().filter(|_| own.unique_id.is_some()).map(Target::Aws).into_iter().collect();
    Some(Claim { aliases, ..Claim::new(Reference { version: Version::Whole, ..own }) })
}

fn secret_version(attributes: &Node) -> Option<Claim> {
    let claim = secret(attributes, &["secret_arn", "arn", "secret_id", "id"])?;
    let stages = attributes.get("version_stages");
    let has = |wanted| stages.items().iter().any(|stage| stage.as_str() == Some(wanted));
    let condition = match stages.items() {
        _ if has("AWSCURRENT") || stages.is_null() => Condition::Fine,
        [_, ..] if !has("AWSPREVIOUS") => Condition::NotMeantToBeCurrent,
        _ => Condition::Superseded(None),
    };
    Some(Claim { reference: at_version(claim.reference, attributes.text("version_id")), condition, ..claim })
}

/// Follows a secret to its new ARN. An attribute that holds only the name follows by itself.
fn moved(attributes: &Node, to: &Reference, names: &[&str]) -> Assignments {
    let Some(arn) = to.unique_id.as_deref() else { return Vec::new() };
    let holds_arn = |name: &&&str| attributes.text(name).and_then(parse).is_some_and(|held| held.unique_id.is_some());
    names.iter().filter(holds_arn).flat_map(|name| [attribute(name, arn), identity(name, arn)]).collect()
}

fn repoint_version(attributes: &Node, to: &Reference) -> Assignments {
    let (Some(version), Some(held)) = (to.version.exact(), attributes.text("secret_id")) else { return Vec::new() };
    let secret = to.unique_id.as_deref().filter(|_| parse(held).is_some_and(|held| held.unique_id.is_some()));
    let mut assignments = moved(attributes, to, &["arn", "secret_arn", "secret_id"]);
    assignments.extend([
        attribute("id", format!("{}|{version}", secret.unwrap_or(held))),
        attribute("version_id", version),
        attribute("version_stages", ["AWSCURRENT"]),
        identity("version_id", version),
    ]);
    assignments
}
