//! AWS Secrets Manager, SSM Parameter Store and KMS.

mod applying;
mod expiring;
mod hazards;
mod resources;
mod schemes;
mod settings;
mod spelling;
mod store;
mod target;
mod valuables;

pub use spelling::{parse, somewhere_in};
pub(super) use store::Aws;
pub use target::{Service, Target};
