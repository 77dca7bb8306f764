//! HashiCorp Vault's and OpenBao's key-value engines.

mod applying;
mod paths;
mod resources;
mod target;

pub(super) use applying::SETTINGS;
pub(super) use paths::{Paths, settle_mounts};
pub(super) use resources::TYPES;
pub use target::Target;
