//! From findings and choices to a patch; applying and inverting it.

mod preview;

pub use preview::{Approved, Preview};
