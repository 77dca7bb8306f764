//! Google Secret Manager and Cloud KMS.

mod applying;
mod hazards;
mod projects;
mod resources;
mod schemes;
mod settings;
mod spelling;
mod store;
mod target;
mod valuables;

pub use projects::project_alias;
pub(super) use store::Google;
pub use target::Target;
