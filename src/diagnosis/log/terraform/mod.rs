//! The errors of Terraform and OpenTofu themselves.

mod provider_faults;
mod remedy;
mod wording;

pub use remedy::TerraformRemedy;
pub use wording::sentences;
