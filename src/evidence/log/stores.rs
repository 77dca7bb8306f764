//! Registers each store's errors. No other shared file of this folder names a store.

use super::error_pattern::ErrorPattern;
use super::store_syntax::StoreSyntax;
use super::{aws, azure, google, kubernetes, vault};
use crate::stores::Store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StoreError {
    Azure(azure::AzureError),
    Aws(aws::AwsError),
    Google,
    Vault,
    Kubernetes,
}

impl StoreError {
    pub fn store(self) -> Store {
        match self {
            Self::Azure(_) => Store::Azure,
            Self::Aws(_) => Store::Aws,
            Self::Google => Store::Google,
            Self::Vault => Store::Vault,
            Self::Kubernetes => Store::Kubernetes,
        }
    }
}

pub fn syntax(store: Store) -> &'static dyn StoreSyntax {
    match store {
        Store::Azure => &azure::AzureSyntax,
        Store::Aws => &aws::AwsSyntax,
        Store::Google => &google::GoogleSyntax,
        Store::Vault => &vault::VaultSyntax,
        Store::Kubernetes => &kubernetes::KubernetesSyntax,
    }
}

pub fn patterns(store: Store) -> Vec<ErrorPattern<StoreError>> {
    match store {
        Store::Azure => azure::PATTERNS.iter().map(|pattern| pattern.map(StoreError::Azure)).collect(),
        Store::Aws => aws::PATTERNS.iter().map(|pattern| pattern.map(StoreError::Aws)).collect(),
        Store::Google => google::PATTERNS.iter().map(|pattern| pattern.map(|()| StoreError::Google)).collect(),
        Store::Vault => vault::PATTERNS.iter().map(|pattern| pattern.map(|()| StoreError::Vault)).collect(),
        Store::Kubernetes => {
            kubernetes::PATTERNS.iter().map(|pattern| pattern.map(|()| StoreError::Kubernetes)).collect()
        }
    }
}
