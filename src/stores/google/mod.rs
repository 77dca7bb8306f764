//! Google Secret Manager and Cloud KMS.

mod applying;
mod resources;
mod spelling;
mod target;

pub(super) use applying::{SETTINGS, key_ring_id};
pub(super) use resources::TYPES;
pub(super) use spelling::{ANCHORS, joined, splits_references};
pub use target::Target;
