//! What shared code asks about Kubernetes.

use super::{applying, consumers, hazards, resources, settings};
use crate::state::Node;
use crate::stores::finder::Parser;
use crate::stores::place::Place;
use crate::stores::release::{Release, TriedReleases};
use crate::stores::shown::{SecretFields, is_listed};
use crate::stores::{
    Hazard, Mention, PartialReferences, ProviderSetting, Reference, ResourceType, SecretStore, Transition, Valuable,
};

const SECRET_FIELDS: SecretFields = &[("kubernetes_secret", &["data", "binary_data", "data_wo", "binary_data_wo"])];

pub(in crate::stores) struct Kubernetes;

impl SecretStore for Kubernetes {
    fn name(&self) -> &'static str {
        "Kubernetes"
    }

    fn provider(&self) -> &'static str {
        "kubernetes"
    }

    fn tried_releases(&self) -> TriedReleases {
        TriedReleases { oldest: Release::new(2, 23), newest: Release::new(3, 1) }
    }

    fn provider_settings(&self) -> &'static [ProviderSetting] {
        settings::SETTINGS
    }

    fn implied_argument(&self, argument: &str) -> Option<&'static str> {
        (argument == applying::NAMESPACE_ARGUMENT).then_some("default")
    }

    fn types(&self) -> &'static [ResourceType] {
        resources::TYPES
    }

    fn may_make_container(&self, type_name: &str) -> bool {
        ["helm_release", "kubectl_manifest", "kubernetes_manifest"].contains(&type_name)
    }

    fn valuable(&self, _: &str) -> Option<&'static Valuable> {
        None
    }

    fn hazards(&self, transition: &Transition) -> Vec<Hazard> {
        hazards::of(transition)
    }

    fn is_secret_field(&self, type_name: &str, field: &str, _: &Node) -> bool {
        is_listed(SECRET_FIELDS, type_name, field)
    }

    fn metadata_fields(&self) -> &'static [&'static str] {
        &["type", "immutable", "field_manager"]
    }

    fn anchors(&self) -> &'static [(&'static str, Parser)] {
        &[]
    }

    fn partial_references(&self, type_name: &str) -> PartialReferences {
        let has_row = resources::TYPES.iter().any(|row| row.name == type_name);
        if has_row { PartialReferences::Never } else { PartialReferences::Anywhere }
    }

    fn join(&self, place: &Place) -> Option<Reference> {
        consumers::reference_at(place)
    }

    fn is_cloud_assumed(&self, _: &[Mention]) -> bool {
        false
    }

    fn can_delete_one_version(&self) -> bool {
        false
    }
}
