//! HashiCorp Vault's and OpenBao's key-value engines.

mod paths;
mod resources;
mod target;

pub(super) use paths::{Paths, settle_mounts};
pub(super) use resources::TYPES;
pub use target::Target;
