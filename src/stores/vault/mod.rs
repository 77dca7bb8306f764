//! HashiCorp Vault's and OpenBao's key-value engines.

mod applying;
mod expiring;
mod hazards;
mod paths;
mod resources;
mod settings;
mod store;
mod target;
mod valuables;

pub(super) use store::Vault;
pub use target::Target;
