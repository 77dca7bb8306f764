//! What is particular to each secret store: how references are spelled, what its resource types
//! hold, what Terraform does with them, and how a deleted thing is recovered.

pub mod aws;
pub mod azure;
pub mod google;
pub mod vault;

mod applying;
mod estate;
mod finder;
mod harvest;
mod inventory;
mod mention;
mod place;
mod reference;
mod resource_type;
mod scanner;
mod shown;
mod typed;

pub use applying::{Applying, Arguments, Collision, HarmKind, Live, Named, ProviderSetting, ReadsBack, Writing};
pub use estate::Estate;
pub use finder::{Found, find_references};
pub use inventory::Inventory;
pub use mention::{Holder, Mention, Role, Usage};
pub use reference::{Class, Command, Object, Recovery, Reference, Store, Target, Unlisted, Version};
pub use resource_type::{
    Claim, Condition, Damage, Effect, Effects, NewVersion, Owns, ResourceType, Rollback, Unusable, ValueRule,
    WRITE_ONLY, id_of_new, is_secret_field, repointable_type, resource_type,
};
pub use shown::{MASK, is_azure_id, is_made_of, shown_id};
pub use typed::{resolve_typed, unbroken};
