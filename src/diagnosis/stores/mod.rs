//! Each store's answers to `StoreRules`.

mod aws;
mod azure;
mod google;
mod kubernetes;
mod vault;

use super::store_rules::StoreRules;
use crate::stores::Store;

pub fn rules_of(store: Store) -> &'static dyn StoreRules {
    match store {
        Store::Azure => &azure::Azure,
        Store::Aws => &aws::Aws,
        Store::Google => &google::Google,
        Store::Vault => &vault::Vault,
        Store::Kubernetes => &kubernetes::Kubernetes,
    }
}
