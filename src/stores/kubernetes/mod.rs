//! Kubernetes Secrets, and the namespaces that they are in.

mod applying;
mod consumers;
mod hazards;
mod resources;
mod settings;
mod store;
mod target;

pub(super) use store::Kubernetes;
pub use target::Target;
