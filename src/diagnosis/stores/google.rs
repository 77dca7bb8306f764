//! What the diagnosis must know about Google.

use crate::config::Block;
use crate::config::Edit;
use crate::diagnosis::case::Case;
use crate::diagnosis::fault::{Kind, ProvenFault, Stale};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::store_rules::{ServerCheck, Spelling, StoreRules, Versioning};
use crate::evidence::{Connection, Presence};
use crate::state::Node;
use crate::stores::{Class, Command, Effect, Mention, Reference, ResourceType, Target};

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

    fn behind_alias(&self, _: &Target, _: &Presence) -> Option<Reference> {
        None
    }

    fn is_name_enough(&self, _: &Reference) -> bool {
        true
    }

    fn refresh_reads(&self, _: &Node) -> bool {
        true
    }

    fn place_of(&self, _: &str) -> Option<String> {
        None
    }

    fn id_difference<'i>(&self, _: &'i str, _: &str) -> Option<(String, &'i str)> {
        None
    }

    fn arguments_lead_to(&self, _: &Block, _: &str, _: &str) -> Option<Edit> {
        None
    }

    fn container_id_in(&self, _: &Node, _: &Target) -> Option<String> {
        None
    }

    fn configured_ids(&self, _: Case) -> Vec<(Target, String)> {
        Vec::new()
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

    fn command_that_undoes(&self, _: &ProvenFault) -> Option<Command> {
        None
    }

    fn directed(&self, connection: &Connection, mut command: Command) -> Result<(Command, Option<String>), String> {
        let account = connection.configured("impersonate_service_account");
        command.extend(account.map(|account| format!("--impersonate-service-account={account}")));
        Ok((command, None))
    }

    fn may_name_nothing(&self, _: Case, _: &Mention) -> bool {
        false
    }

    fn prevention(&self, mention: &Mention, _: &str, _: &str) -> String {
        format!("To always get the newest version, use {}", mention.reference.target.versionless())
    }

    fn import_obstacle(
        &self,
        _: &Knowledge,
        _: &Mention,
        _: Option<&Block>,
        _: Option<&Reference>,
    ) -> Option<&'static str> {
        None
    }

    fn is_unreadable(&self, _: &Knowledge, _: &Mention) -> bool {
        false
    }

    fn notes(&self, _: &Knowledge) -> Vec<String> {
        Vec::new()
    }
}
