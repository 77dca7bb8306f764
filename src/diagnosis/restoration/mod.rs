//! The commands by which an operator makes a secret's earlier value the current one again. tfmend never runs them.

pub(super) mod aws;
pub(super) mod azure;
pub(super) mod google;
pub(super) mod vault;

mod steps;

pub use steps::{Restoration, RestoreStep, UndatedVersions};
