//! Registers each store's decisions. No other shared file of this folder names a store or a provider.

use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use super::wording::Sentences;
use super::{aws, azure, google, kubernetes, neighbours, vault};
use crate::evidence::log::StoreError;
use crate::stores::{Store, Target};

pub fn errors_of(store: Store) -> &'static dyn StoreErrors {
    match store {
        Store::Azure => &azure::AzureErrors,
        Store::Aws => &aws::AwsErrors,
        Store::Google => &google::GoogleErrors,
        Store::Vault => &vault::VaultErrors,
        Store::Kubernetes => &kubernetes::KubernetesErrors,
    }
}

/// A remedy that only one store has.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum StoreRemedy {
    Azure(azure::AzureRemedy),
}

impl StoreRemedy {
    /// `None` leaves the error to the rules that all stores share.
    pub fn decide(kind: StoreError, error: &PlacedError) -> Option<Self> {
        match kind {
            StoreError::Azure(kind) => azure::AzureRemedy::decide(kind, error).map(Self::Azure),
            StoreError::Aws(_) | StoreError::Google | StoreError::Vault | StoreError::Kubernetes => None,
        }
    }

    /// The vault whose contents the operator may forget.
    pub fn may_forget_contents(&self) -> Option<&Target> {
        match self {
            Self::Azure(remedy) => remedy.may_forget_contents(),
        }
    }

    pub fn sentences(&self, usual: Sentences) -> Sentences {
        match self {
            Self::Azure(remedy) => azure::sentences(remedy, usual),
        }
    }
}

/// The attributes in which a resource outside the stores keeps the id that others refer to.
pub const ID_ATTRIBUTES: &[&str] = &["id", neighbours::ID_ATTRIBUTE];

pub fn changed_id_hint(type_name: &str) -> Option<&'static str> {
    neighbours::changed_id_hint(type_name)
}

/// What is known about this error for this very resource type: a check, a setting or a provider release.
pub fn hint(error: &PlacedError) -> Option<String> {
    match error.type_name().and_then(Store::of_type).or(error.matched.store()) {
        Some(store) => errors_of(store).hint(error),
        None => neighbours::hint(error),
    }
}

pub fn import_id(error: &PlacedError) -> Option<String> {
    errors_of(error.matched.store()?).import_id(error)
}

pub fn how_to_keep_version(type_name: &str) -> Option<&'static str> {
    errors_of(Store::of_type(type_name)?).how_to_keep_version()
}
