//! The API of each store.

pub use super::azure::AzureClient;
use super::store_api::StoreApi;
use super::{aws, azure, google, kubernetes, vault};
use crate::stores::Store;

pub fn api_of(store: Store) -> &'static dyn StoreApi {
    match store {
        Store::Azure => &azure::Azure,
        Store::Aws => &aws::Aws,
        Store::Google => &google::Google,
        Store::Vault => &vault::Vault,
        Store::Kubernetes => &kubernetes::Kubernetes,
    }
}
