//! HashiCorp Vault's and OpenBao's key-value engines.

mod applying;
mod paths;
mod resources;
mod settings;
mod store;
mod target;

pub(super) use store::Vault;
pub use target::Target;
