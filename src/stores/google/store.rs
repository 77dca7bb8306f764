//! What shared code asks about Google.

use super::{hazards, projects, resources, settings, spelling, valuables};
use crate::state::Node;
use crate::stores::finder::Parser;
use crate::stores::google::applying;
use crate::stores::place::Place;
use crate::stores::release::{Release, TriedReleases};
use crate::stores::scopes::ScopeReader;
use crate::stores::shown::{SecretFields, is_listed, is_made_of};
use crate::stores::{
    ArgumentLookup, Hazard, Mention, PartialReferences, ProviderSetting, Reference, ResourceType, SecretStore,
    Transition, Valuable,
};

const SECRET_FIELDS: SecretFields = &[
    ("google_secret_manager_", &["secret_data", "secret_data_wo"]),
    ("google_kms_", &["plaintext", "additional_authenticated_data"]),
];

pub(in crate::stores) struct Google;

impl SecretStore for Google {
    fn name(&self) -> &'static str {
        "Google"
    }

    fn provider(&self) -> &'static str {
        "google"
    }

    fn tried_releases(&self) -> TriedReleases {
        TriedReleases { oldest: Release::new(5, 42), newest: Release::new(7, 33) }
    }

    fn provider_settings(&self) -> &'static [ProviderSetting] {
        settings::SETTINGS
    }

    fn types(&self) -> &'static [ResourceType] {
        resources::TYPES
    }

    fn id_of_new_parent(&self, type_name: &str, arguments: ArgumentLookup) -> Option<String> {
        applying::key_ring_id(type_name, arguments)
    }

    fn valuable(&self, type_name: &str) -> Option<&'static Valuable> {
        valuables::find(type_name)
    }

    fn hazards(&self, transition: &Transition) -> Vec<Hazard> {
        hazards::of(transition)
    }

    fn is_secret_field(&self, type_name: &str, field: &str, _: &Node) -> bool {
        is_listed(SECRET_FIELDS, type_name, field)
    }

    fn metadata_fields(&self) -> &'static [&'static str] {
        &["location", "project", "purpose", "enabled", "state", "deletion_policy"]
    }

    fn is_resource_id(&self, id: &str) -> bool {
        id.starts_with("projects/") && id.split('/').count() >= 4 && is_made_of(id, "-._/@:")
    }

    fn anchors(&self) -> &'static [(&'static str, Parser)] {
        spelling::ANCHORS
    }

    fn partial_references(&self, type_name: &str) -> PartialReferences {
        if spelling::splits_references(type_name) { PartialReferences::Anywhere } else { PartialReferences::Never }
    }

    fn join(&self, place: &Place) -> Option<Reference> {
        spelling::joined(place)
    }

    fn is_cloud_assumed(&self, _: &[Mention]) -> bool {
        false
    }

    fn scope_reader(&self, type_name: &str) -> Option<ScopeReader> {
        projects::reader(type_name)
    }

    fn version_marker(&self) -> Option<&'static str> {
        Some("/versions/")
    }

    fn can_delete_one_version(&self) -> bool {
        true
    }
}
