//! What the diagnosis must know about each store. A question that bears on a promise has no default.

use super::case::Case;
use super::fault::{ProvenFault, Stale};
use super::knowledge::Knowledge;
use super::restoration::{Restoration, UndatedVersions};
use crate::config::Block;
use crate::config::Edit;
use crate::evidence::{Connection, Presence, VersionInfo};
use crate::state::Node;
use crate::stores::{Command, Effect, Mention, Reference, ResourceType, Target};

pub trait StoreRules: Sync {
    fn spelling(&self) -> &'static Spelling;

    fn versioning(&self, target: &Target) -> Versioning;

    /// `None` where an object's name says which server and account it is in.
    fn server_check(&self) -> Option<ServerCheck>;

    /// The object that this one is only another name for.
    fn behind_alias(&self, _target: &Target, _presence: &Presence) -> Option<Reference> {
        None
    }

    /// Whether an object that is created again under this name cures the reference.
    fn is_name_enough(&self, reference: &Reference) -> bool;

    /// Whether a refresh of this instance really asks the store for its object.
    fn refresh_reads(&self, attributes: &Node) -> bool;

    /// For a producer whose reference is right: a write by someone else that no version shows.
    fn outside_write(&self, _knowledge: &Knowledge, _mention: &Mention) -> Option<Stale> {
        None
    }

    /// What a plan does when a data source's object is missing.
    fn effect_of_missing_read(&self) -> Effect {
        Effect::plain("Every plan fails when it reads this.")
    }

    /// Where an object with this id is, in a word or two.
    fn place_of(&self, _id: &str) -> Option<String> {
        None
    }

    /// The part of `id` that `other` lacks: as it stands in an id, and as a word that a configuration might hold.
    fn id_difference<'i>(&self, _id: &'i str, _other: &str) -> Option<(String, &'i str)> {
        None
    }

    /// The edit for a vault's own arguments, if they still lead to the id `old` and not to `new`.
    fn arguments_lead_to(&self, _block: &Block, _old: &str, _new: &str) -> Option<Edit> {
        None
    }

    /// The vault's id, where an instance with a malformed id has it in another attribute.
    fn container_id_in(&self, _attributes: &Node, _vault: &Target) -> Option<String> {
        None
    }

    /// The ids that the configuration gives to vaults, where the provider compares a spelling that the store ignores.
    fn configured_ids(&self, _case: Case) -> Vec<(Target, String)> {
        Vec::new()
    }

    /// What the next apply does, where that differs from the resource type's table.
    fn effect(
        &self,
        _resource_type: &ResourceType,
        _reference: &Reference,
        _stale: &Stale,
        _block: Option<&Block>,
    ) -> Option<Effect> {
        None
    }

    /// For a fault that is no soft deletion: a lost version that has a survivor, or a move.
    fn command_that_undoes(&self, _fault: &ProvenFault) -> Option<Command> {
        None
    }

    /// How to make an earlier version's value the current one again. The version is not destroyed.
    fn restoration(&self, _target: &Target, _presence: &Presence, _version: &VersionInfo) -> Option<Restoration> {
        None
    }

    /// The versions that are kept besides those in the store's answer.
    fn undated_versions(&self, _target: &Target, _presence: &Presence) -> Option<UndatedVersions> {
        None
    }

    /// The command as it reaches the provider's server and account, with what the operator must do for that.
    /// An error says why it cannot be made to reach them.
    fn directed(&self, connection: &Connection, command: Command) -> Result<(Command, Option<String>), String>;

    /// Whether the mention can be right though no object has that name.
    fn may_name_nothing(&self, _case: Case, _mention: &Mention) -> bool {
        false
    }

    /// How to write a consumer's reference so that it follows every rotation.
    fn prevention(&self, mention: &Mention, text: &str, version: &str) -> String {
        let versionless = self.without_version(text, version).unwrap_or_else(|| mention.reference.target.versionless());
        format!("To always get the newest version, use {versionless}")
    }

    /// `written` is a reference as a consumer spells it, or its end. The same spelling, for whichever version is current.
    fn without_version(&self, _written: &str, _version: &str) -> Option<String> {
        None
    }

    /// A producer's attributes that name a version, each with its twin that names none.
    fn versionless_attributes(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// Why `terraform import` would fail for a producer, which `to` would repoint.
    fn import_obstacle(
        &self,
        _knowledge: &Knowledge,
        _mention: &Mention,
        _block: Option<&Block>,
        _to: Option<&Reference>,
    ) -> Option<&'static str> {
        None
    }

    /// Whether the provider fails to read this instance, though its reference is right.
    fn is_unreadable(&self, _knowledge: &Knowledge, _mention: &Mention) -> bool {
        false
    }

    /// What will go wrong in the next plan or apply, though no reference is stale.
    fn notes(&self, _knowledge: &Knowledge) -> Vec<String> {
        Vec::new()
    }
}

/// How a configuration writes things of this store.
pub struct Spelling {
    /// The data sources that name whatever is in the store.
    pub listing_types: &'static [&'static str],
    /// The arguments by which a data source asks for a version, and the values that mean the current one.
    pub version_arguments: &'static [&'static str],
    pub current_version_words: &'static [&'static str],
    /// The arguments by which an instance names what it is in.
    pub parent_arguments: &'static [&'static str],
    /// What stands between a name and a version that is a number.
    pub before_version_number: Option<&'static str>,
    /// The arguments that name the secret in a nested block that has the version beside it.
    pub secret_arguments: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub struct Versioning {
    /// The store's answer lists every label, so a label that it lacks does not exist.
    pub lists_labels: bool,
    /// A producer's refresh takes up the latest version, readable or not.
    pub refresh_takes_latest: bool,
    /// A data source that asks for no version gets the latest one, readable or not.
    pub reader_gets_latest: bool,
    /// The store hands out a version whose activation date is still ahead.
    pub serves_pending: bool,
}

/// A state records no server, and on a wrong one everything looks deleted.
#[derive(Clone, Copy)]
pub struct ServerCheck {
    /// The provider's argument that gives the server.
    pub argument: &'static str,
    /// What to do where most of the state is missing on the server.
    pub next_step: &'static str,
    /// Another way to reach the server, where the block computes its address.
    pub stand_in: Option<&'static str>,
    /// What to check before a forget, where nothing proves the server.
    pub caution: &'static str,
}
