//! What the diagnosis must know about Google.

use crate::config::Block;
use crate::diagnosis::fault::{Kind, Stale};
use crate::diagnosis::restoration::{self, Restoration};
use crate::diagnosis::store_rules::{ServerCheck, Spelling, StoreRules, Versioning};
use crate::evidence::{Connection, Presence, VersionInfo};
use crate::state::Node;
use crate::stores::{Class, Command, Effect, Reference, ResourceType, Target};

pub struct Google;

impl StoreRules for Google {
    fn spelling(&self) -> &'static Spelling {
        &Spelling {
            listing_types: &[
                "google_secret_manager_secrets",
                "google_secret_manager_regional_secrets",
                "google_kms_crypto_keys",
                "google_kms_crypto_key_versions",
            ],
            version_arguments: &["version"],
            current_version_words: &["latest"],
            parent_arguments: &[],
            before_version_number: Some("/versions/"),
            secret_arguments: &["secret", "secret_name", "name"],
        }
    }

    fn versioning(&self, target: &Target) -> Versioning {
        let is_secret = target.class() == Class::Secret;
        Versioning {
            lists_labels: is_secret,
            refresh_takes_latest: false,
            reader_gets_latest: is_secret,
            serves_pending: false,
        }
    }

    fn server_check(&self) -> Option<ServerCheck> {
        None
    }

    fn is_name_enough(&self, _: &Reference) -> bool {
        true
    }

    fn refresh_reads(&self, _: &Node) -> bool {
        true
    }

    /// A re-created secret counts its versions from 1 again, so the refresh may find one with the instance's number.
    fn effect(
        &self,
        resource_type: &ResourceType,
        reference: &Reference,
        stale: &Stale,
        _: Option<&Block>,
    ) -> Option<Effect> {
        let keeps_number = stale.current().is_some_and(|to| to.version == reference.version);
        (resource_type.is_one_version() && stale.kind() == Kind::Replaced && keeps_number && !stale.is_moved())
            .then_some(Effect::plain("The refresh records the new secret's version with the same number."))
    }

    fn restoration(&self, target: &Target, _: &Presence, version: &VersionInfo) -> Option<Restoration> {
        restoration::google::of(target, version)
    }

    fn directed(&self, connection: &Connection, mut command: Command) -> Result<(Command, Option<String>), String> {
        let account = connection.configured("impersonate_service_account");
        command.extend(account.map(|account| format!("--impersonate-service-account={account}")));
        Ok((command, None))
    }

    fn without_version(&self, written: &str, version: &str) -> Option<String> {
        let before = written.strip_suffix(version)?;
        Some(format!("{before}latest"))
    }
}
