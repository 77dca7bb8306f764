//! Azure Key Vault and Managed HSM.

mod applying;
mod consumers;
mod resources;
mod spelling;
mod target;

pub(super) use applying::SETTINGS;
pub(super) use consumers::{joined, splits_references, usage};
pub(super) use resources::{TYPES, attachment};
pub(super) use spelling::{ANCHORS, settle_clouds};
pub use spelling::{ArmId, arm_id, is_other_subscription};
pub use target::{Cloud, Collection, Target};
