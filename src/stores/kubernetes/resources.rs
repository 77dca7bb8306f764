//! The kubernetes types that manage or read a namespace or a Secret.
//!
//! A refresh takes up a new `uid` and new data by itself, so none of them is ever repointed.

use super::{Target, applying};
use crate::state::Node;
use crate::stores::{self, Claim, Class, Effect, Effects, NewVersion, Owns, Reference, ResourceType, Store, Version};

pub(super) const TYPES: &[ResourceType] = &[
    ResourceType { name: "kubernetes_namespace", ..NAMESPACE },
    ResourceType { name: "kubernetes_namespace_v1", ..NAMESPACE },
    ResourceType { name: "kubernetes_secret", ..SECRET },
    ResourceType { name: "kubernetes_secret_v1", ..SECRET },
    ResourceType {
        name: "kubernetes_secret_v1_data",
        applying: &applying::SOME_KEYS,
        owns: Owns::Attachment,
        can_make: |_| false,
        effects: &Effects {
            gone: Effect::plain("The plan only warns. An apply that changes it fails until the secret exists again."),
            dropped: Effect::OVERWRITES,
            forgotten: "the next apply writes the configured keys over the live ones",
            ..OF_SECRET
        },
        import: |_| Err(applying::NO_IMPORT),
        ..SECRET
    },
];

const NAMESPACE: ResourceType = ResourceType {
    applying: &applying::NAMESPACE,
    can_make: |target| target.store() == Store::Kubernetes && target.class() == Class::Container,
    new_version: NewVersion::Refresh,
    effects: &Effects {
        replaced: Effect::plain("The refresh records the new namespace, and the apply creates what is missing in it."),
        ..Effects::USUAL
    },
    read: |attributes| {
        let name = attributes.argument(applying::NAME_ARGUMENT).as_str().or(attributes.text("id"))?;
        Some(claim(Target::of_namespace(name)?, attributes))
    },
    ..ResourceType::USUAL
};

const LIVE_DATA_STAYS: Effect = Effect::plain("The live data stays, unless the configuration sets it.");
const OF_SECRET: Effects = Effects { outdated: LIVE_DATA_STAYS, replaced: LIVE_DATA_STAYS, ..Effects::USUAL };

const SECRET: ResourceType = ResourceType {
    applying: &applying::SECRET,
    can_make: |target| target.store() == Store::Kubernetes && target.class() == Class::Secret,
    new_version: NewVersion::Refresh,
    effects: &OF_SECRET,
    recorded_version: &["/attributes/metadata/0/resource_version"],
    read: |attributes| {
        let metadata = attributes.argument("metadata.0");
        let by_id = || attributes.text("id")?.split_once('/');
        let (namespace, name) = metadata.text("namespace").zip(metadata.text("name")).or_else(by_id)?;
        Some(claim(Target::of_secret(namespace, name)?, attributes))
    },
    import: |attributes| {
        if applying::SECRET.value.as_ref().is_some_and(|writing| writing.is_write_only(attributes)) {
            return Err(stores::WRITE_ONLY);
        }
        (ResourceType::USUAL.import)(attributes)
    },
    ..ResourceType::USUAL
};

fn claim(target: Target, attributes: &Node) -> Claim {
    let target = stores::Target::Kubernetes(target);
    let uid = attributes.argument("metadata.0.uid").as_str().filter(|uid| target.accepts_unique_id(uid));
    Claim::new(Reference::new(target, Version::Whole).with_unique_id(uid))
}
