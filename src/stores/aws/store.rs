//! What shared code asks about AWS.

use super::{applying, hazards, resources, settings, spelling, valuables};
use crate::state::Node;
use crate::stores::expiring::ExpiringType;
use crate::stores::finder::Parser;
use crate::stores::place::Place;
use crate::stores::release::{Release, TriedReleases};
use crate::stores::shown::{SecretFields, is_listed, is_made_of};
use crate::stores::{
    AccountReader, Hazard, Mention, PartialReferences, ProviderSetting, Reference, ResourceType, SecretStore, Target,
    Transition, Valuable,
};

const SECRET_FIELDS: SecretFields = &[
    ("aws_secretsmanager_", &["secret_string", "secret_binary", "secret_string_wo", "random_password"]),
    ("aws_ssm_parameter", &["value", "values", "value_wo"]),
    ("aws_kms_", &["plaintext", "key_material_base64"]),
];

pub(in crate::stores) struct Aws;

impl SecretStore for Aws {
    fn name(&self) -> &'static str {
        "AWS"
    }

    fn provider(&self) -> &'static str {
        "aws"
    }

    fn tried_releases(&self) -> TriedReleases {
        TriedReleases { oldest: Release::new(4, 67), newest: Release::new(6, 46) }
    }

    fn provider_settings(&self) -> &'static [ProviderSetting] {
        settings::SETTINGS
    }

    fn types(&self) -> &'static [ResourceType] {
        resources::TYPES
    }

    fn valuable(&self, type_name: &str) -> Option<&'static Valuable> {
        valuables::find(type_name)
    }

    fn expiring_type(&self, type_name: &str) -> Option<&'static ExpiringType> {
        super::expiring::find(type_name)
    }

    fn hazards(&self, transition: &Transition) -> Vec<Hazard> {
        hazards::of(transition)
    }

    fn is_secret_field(&self, type_name: &str, field: &str, attributes: &Node) -> bool {
        let is_plain_parameter = || type_name == "aws_ssm_parameter" && applying::is_plain_parameter(attributes);
        is_listed(SECRET_FIELDS, type_name, field) && !is_plain_parameter()
    }

    fn metadata_fields(&self) -> &'static [&'static str] {
        &["region", "type", "tier", "enabled", "is_enabled", "recovery_window_in_days", "deletion_window_in_days"]
    }

    fn is_resource_id(&self, id: &str) -> bool {
        id.starts_with("arn:aws") && id.split(':').count() >= 6 && is_made_of(id, "-._:/+=,@|")
    }

    fn anchors(&self) -> &'static [(&'static str, Parser)] {
        spelling::ANCHORS
    }

    fn hint_words(&self) -> &'static [&'static str] {
        &["kms", "secrets_manager", "parameter_store"]
    }

    fn version_source(&self) -> Option<&'static str> {
        Some("_secret_version.")
    }

    fn partial_references(&self, _: &str) -> PartialReferences {
        PartialReferences::NearHintWords
    }

    fn join(&self, place: &Place) -> Option<Reference> {
        spelling::joined(place)
    }

    fn is_cloud_assumed(&self, _: &[Mention]) -> bool {
        false
    }

    fn account_reader(&self) -> Option<AccountReader> {
        Some(spelling::account_of)
    }

    fn match_typed<'a>(&self, _: &str, typed: &Target, known: &'a [Target]) -> Option<&'a Target> {
        // With no producer in the state, a secret may be known only by its earlier suffix.
        let name = typed.without_id();
        let namesake = || known.iter().find(|target| name.is_some() && target.without_id() == name);
        known.iter().find(|target| *target == typed).or_else(namesake)
    }

    fn can_delete_one_version(&self) -> bool {
        true
    }
}
