//! AWS Secrets Manager, SSM Parameter Store and KMS.

mod applying;
mod resources;
mod spelling;
mod target;

pub(super) use applying::SETTINGS;
pub(super) use resources::TYPES;
pub use spelling::parse;
pub(super) use spelling::{ANCHORS, joined};
pub use target::{Service, Target};
pub(super) use target::{is_full_arn, without_suffix};
