//! Google Secret Manager and Cloud KMS.

mod applying;
mod projects;
mod resources;
mod settings;
mod spelling;
mod store;
mod target;

pub use projects::project_alias;
pub(super) use store::Google;
pub use target::Target;
