//! Every error that tfmend knows by its own words.

use super::classes::ErrorClass;
use super::error_pattern::ErrorPattern;
use super::stores::{self, StoreError};
use super::terraform::{self, TerraformError};
use crate::stores::Store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    Terraform(TerraformError),
    Store(StoreError),
    /// No pattern fits, so only its structure is known.
    General(ErrorClass),
}

impl ErrorKind {
    pub fn store(self) -> Option<Store> {
        match self {
            Self::Terraform(_) | Self::General(_) => None,
            Self::Store(error) => Some(error.store()),
        }
    }
}

/// The patterns, in the order in which they are tried.
pub fn patterns() -> impl Iterator<Item = ErrorPattern<ErrorKind>> {
    let of_stores = Store::ALL.into_iter().flat_map(stores::patterns).map(|pattern| pattern.map(ErrorKind::Store));
    terraform::PATTERNS.iter().map(|pattern| pattern.map(ErrorKind::Terraform)).chain(of_stores)
}
