//! What shared code asks about Azure.

use super::{consumers, hazards, resources, settings, spelling, valuables};
use crate::state::Node;
use crate::stores::finder::Parser;
use crate::stores::place::Place;
use crate::stores::release::{Release, TriedReleases};
use crate::stores::shown::{SecretFields, is_listed};
use crate::stores::{
    Class, Hazard, Mention, PartialReferences, ProviderSetting, Reference, ResourceType, SecretStore, Target,
    Transition, Usage, Valuable,
};

const SECRET_FIELDS: SecretFields = &[
    ("azurerm_key_vault_secret", &["value", "value_wo"]),
    ("azurerm_key_vault_certificate", &["certificate", "key"]),
    ("azurerm_key_vault_encrypted_value", &["plain_text_value", "decoded_plain_text_value", "encrypted_data"]),
    ("azurerm_key_vault_managed_hardware", &["security_domain_encrypted_data"]),
];

pub(in crate::stores) struct Azure;

impl SecretStore for Azure {
    fn name(&self) -> &'static str {
        "Azure"
    }

    fn provider(&self) -> &'static str {
        "azurerm"
    }

    fn tried_releases(&self) -> TriedReleases {
        TriedReleases { oldest: Release::new(3, 62), newest: Release::new(4, 74) }
    }

    fn provider_settings(&self) -> &'static [ProviderSetting] {
        settings::SETTINGS
    }

    fn types(&self) -> &'static [ResourceType] {
        resources::TYPES
    }

    fn attachment(&self, type_name: &str) -> Option<&'static ResourceType> {
        resources::attachment(type_name)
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
        &[
            "location",
            "type",
            "sku_name",
            "tenant_id",
            "key_type",
            "key_size",
            "thumbprint",
            "expiration_date",
            "not_before_date",
            "enabled",
            "purge_protection_enabled",
            "soft_delete_retention_days",
        ]
    }

    fn is_resource_id(&self, id: &str) -> bool {
        spelling::is_resource_id(id)
    }

    fn anchors(&self) -> &'static [(&'static str, Parser)] {
        spelling::ANCHORS
    }

    fn hint_words(&self) -> &'static [&'static str] {
        &["vault"]
    }

    fn version_source(&self) -> Option<&'static str> {
        Some("_key_vault_")
    }

    fn partial_references(&self, type_name: &str) -> PartialReferences {
        if consumers::splits_references(type_name) { PartialReferences::Anywhere } else { PartialReferences::Never }
    }

    fn join(&self, place: &Place) -> Option<Reference> {
        consumers::joined(place)
    }

    fn usage(&self, place: &Place, class: Class) -> Option<Usage> {
        // Many azurerm attributes reject an id without a version, so none is suggested unless the table allows it.
        let is_key = matches!(class, Class::Key | Class::Alias);
        consumers::usage(place).or((!is_key).then_some(Usage::Follows { versionless: false }))
    }

    fn complete_names(&self, mentions: &mut [Mention]) {
        spelling::complete_clouds(mentions);
    }

    fn is_cloud_assumed(&self, mentions: &[Mention]) -> bool {
        spelling::has_no_host(mentions)
    }

    fn same_id(&self, a: &str, b: &str) -> bool {
        a.eq_ignore_ascii_case(b)
    }

    fn match_typed<'a>(&self, text: &str, typed: &Target, known: &'a [Target]) -> Option<&'a Target> {
        known.iter().find(|target| match (target, typed) {
            // An ARM id does not say which of Azure's clouds it is in.
            (Target::Azure(held), Target::Azure(named)) if !text.contains("://") => held.is_in_any_cloud(named),
            _ => *target == typed,
        })
    }

    fn version_marker(&self) -> Option<&'static str> {
        Some("/versions/")
    }

    fn can_delete_one_version(&self) -> bool {
        false
    }
}
