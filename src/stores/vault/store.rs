//! What shared code asks about Vault.

use super::{hazards, paths, resources, settings, valuables};
use crate::state::{Node, State};
use crate::stores::bare_names::NameTable;
use crate::stores::expiring::ExpiringType;
use crate::stores::finder::Parser;
use crate::stores::release::{Release, TriedReleases};
use crate::stores::shown::{SecretFields, is_listed};
use crate::stores::{Hazard, Holder, Mention, ProviderSetting, ResourceType, SecretStore, Transition, Valuable};

const SECRET_FIELDS: SecretFields = &[("vault_", &["data", "data_json", "data_json_wo"])];

pub(in crate::stores) struct Vault;

impl SecretStore for Vault {
    fn name(&self) -> &'static str {
        "Vault"
    }

    fn provider(&self) -> &'static str {
        "vault"
    }

    fn tried_releases(&self) -> TriedReleases {
        TriedReleases { oldest: Release::new(3, 0), newest: Release::new(5, 9) }
    }

    fn provider_settings(&self) -> &'static [ProviderSetting] {
        settings::SETTINGS
    }

    fn types(&self) -> &'static [ResourceType] {
        resources::TYPES
    }

    fn attachment(&self, type_name: &str) -> Option<&'static ResourceType> {
        (type_name == resources::ENDPOINT.name).then_some(&resources::ENDPOINT)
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

    fn is_secret_field(&self, type_name: &str, field: &str, _: &Node) -> bool {
        is_listed(SECRET_FIELDS, type_name, field)
    }

    fn metadata_fields(&self) -> &'static [&'static str] {
        &["type", "path", "backend", "role_name"]
    }

    fn anchors(&self) -> &'static [(&'static str, Parser)] {
        &[]
    }

    fn find_bare_names(&self, state: &State, holders: &[Holder], names: &NameTable) -> Vec<Mention> {
        paths::find(state, holders, names)
    }

    fn complete_names(&self, mentions: &mut [Mention]) {
        paths::complete_mounts(mentions);
    }

    fn is_cloud_assumed(&self, _: &[Mention]) -> bool {
        false
    }

    fn version_marker(&self) -> Option<&'static str> {
        Some(paths::VERSION_MARKER)
    }

    fn split_bare_version<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        text.split_once(paths::VERSION_MARKER)
    }

    fn can_delete_one_version(&self) -> bool {
        true
    }
}
