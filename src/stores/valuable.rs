//! Keys, credentials and containers that tfmend does not check in a store, and whose loss in an apply is harm.

use super::Store;
use crate::state::Node;

pub struct Valuable {
    pub noun: &'static str,
    pub worth: Worth,
    /// Attributes that are no secret, and that tell this object from a later one at the same address.
    pub identity: &'static [&'static str],
    /// The argument, and its value, by which a delete only takes it out of the state.
    pub abandons: Option<(&'static str, &'static str)>,
}

pub enum Worth {
    /// A key or a CA, which cannot be made again.
    Key,
    /// Its delete takes along whatever is in it, also what no state knows.
    Container,
    /// The same, but most hold no vault, so the store is asked what is in it.
    Group {
        /// The provider's switch that makes the delete fail while it holds anything. It is on by default.
        protection_switch: &'static str,
    },
    Credential(Credential),
}

/// A secret that a provider generates.
pub struct Credential {
    /// The attribute that holds it.
    pub secret: &'static str,
    /// The arguments whose change rotates it on purpose.
    pub triggers: &'static [&'static str],
    /// A service issued it, so its delete revokes it, also for users that no state knows.
    pub is_issued: bool,
    /// Its result is often a name, and is a secret only where a secret holds it.
    pub may_be_name: bool,
}

impl Valuable {
    pub(super) const fn key(noun: &'static str, identity: &'static [&'static str]) -> Self {
        Self { noun, worth: Worth::Key, identity, abandons: None }
    }

    pub(super) const fn container(noun: &'static str, identity: &'static [&'static str]) -> Self {
        Self { noun, worth: Worth::Container, identity, abandons: None }
    }

    pub(super) const fn issued(
        noun: &'static str,
        identity: &'static [&'static str],
        secret: &'static str,
        triggers: &'static [&'static str],
    ) -> Self {
        let credential = Credential { secret, triggers, is_issued: true, may_be_name: false };
        Self { noun, worth: Worth::Credential(credential), identity, abandons: None }
    }

    const fn random(secret: &'static str, may_be_name: bool) -> Self {
        let credential = Credential { secret, triggers: &["keepers"], is_issued: false, may_be_name };
        Self { noun: "password", worth: Worth::Credential(credential), identity: &[], abandons: None }
    }

    pub fn credential(&self) -> Option<&Credential> {
        match &self.worth {
            Worth::Credential(credential) => Some(credential),
            _ => None,
        }
    }

    pub fn is_abandoned(&self, values: &Node) -> bool {
        self.abandons.is_some_and(|(argument, value)| values.text(argument) == Some(value))
    }
}

const PASSWORD: Valuable = Valuable::random("result", false);
const RANDOM_TEXT: Valuable = Valuable::random("result", true);
const RANDOM_BYTES: Valuable = Valuable::random("base64", false);
const PRIVATE_KEY: Valuable = Valuable::key("private key", &["public_key_fingerprint_sha256"]);
const CLIENT_SECRET: Valuable = Valuable::issued(
    "client secret",
    &["key_id"],
    "value",
    &["rotate_when_changed", "start_date", "end_date", "end_date_relative"],
);

pub fn find_valuable(type_name: &str) -> Option<&'static Valuable> {
    match type_name {
        "random_password" => Some(&PASSWORD),
        "random_string" => Some(&RANDOM_TEXT),
        "random_bytes" => Some(&RANDOM_BYTES),
        "tls_private_key" => Some(&PRIVATE_KEY),
        "azuread_application_password" | "azuread_service_principal_password" => Some(&CLIENT_SECRET),
        _ => Store::of_type(type_name)?.valuable(type_name),
    }
}

/// Whether a type only grants, attaches or describes something, so that its replacement loses no data.
pub fn is_made_again_freely(type_name: &str) -> bool {
    const ENDINGS: [&str; 14] = [
        "_alarm",
        "_assignment",
        "_association",
        "_attachment",
        "_binding",
        "_configuration",
        "_definition",
        "_grant",
        "_lock",
        "_member",
        "_permission",
        "_policy",
        "_private_endpoint",
        "_setting",
    ];
    ENDINGS.iter().any(|ending| type_name.ends_with(ending))
}
