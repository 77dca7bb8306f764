//! Azure Key Vault and Managed HSM.

mod applying;
mod consumers;
mod hazards;
mod resources;
mod schemes;
mod settings;
mod spelling;
mod store;
mod target;
mod valuables;

pub use spelling::{ArmId, arm_id, is_other_subscription, is_resource_id};
pub(super) use store::Azure;

pub use target::{Cloud, Collection, Target};
