//! What is particular to each secret store: how references are spelled, what its resource types
//! hold, what Terraform does with them, and how a deleted thing is recovered.

pub mod aws;
pub mod azure;
pub mod google;
pub mod kubernetes;
pub mod vault;

pub mod expiring;

mod applying;
mod bare_names;
mod cross_state_names;
mod finder;
mod hazard;
mod inventory;
mod loose_versions;
mod mention;
mod mention_collector;
mod place;
mod provider;
mod reference;
mod registry;
mod release;
mod renaming;
mod resource_type;
mod scanner;
mod schemes;
mod scopes;
mod secret_store;
mod shown;
mod typed;
mod valuable;

pub use applying::{
    Applying, ArgumentLookup, Collision, HarmKind, Live, Named, ReadsBack, Sends, ValueForm, Writing, text_of_base64,
};
pub use azure::is_resource_id as is_azure_id;
pub use bare_names::split_bare_version;
pub use cross_state_names::CrossStateNames;
pub use finder::{FoundReference, find_references};
pub use hazard::{Hazard, Transition};
pub use inventory::Inventory;
pub use mention::{Holder, Mention, Role, Usage};
pub use provider::{AccountReader, Locator, ProviderName, ProviderSetting, SettingRole};
pub use reference::{Class, Command, Object, Recovery, Reference, Unlisted, VALUE_FILE, Version};
pub use registry::{Store, Target};
pub use release::{Release, TriedReleases};
pub use resource_type::{
    Claim, Condition, Damage, Effect, Effects, NewVersion, Owns, ResourceType, Unusable, WRITE_ONLY,
    find_resource_type, id_of_new, judged_type, repointable_type,
};
pub use scanner::long_runs;
pub use scopes::{ScopeAlias, Scopes};
pub use secret_store::{PartialReferences, SecretStore};
pub use shown::{MASK, Secrecy, is_made_of, is_plain_field, is_secret_field, plain_name, secret_texts, shown_id};
pub use typed::{resolve_typed, unbroken};
pub use valuable::{Credential, Valuable, Worth, find_valuable, is_made_again_freely};
