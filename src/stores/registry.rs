//! The list of stores, and the two enums that have a variant for each.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::{Object, SecretStore};

/// Each module has a `Target` that implements `Object`, and a unit struct that implements `SecretStore`.
macro_rules! register {
    ($($module:ident::$store:ident),+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Store {
            $($store),+
        }

        /// A vault, or an object in one, in normal form. Only the stores' parsers can make one, so its
        /// parts are within the store's alphabet and are safe in a URL or a command.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Target {
            $($store(super::$module::Target)),+
        }

        impl Store {
            pub const ALL: [Self; [$(Self::$store),+].len()] = [$(Self::$store),+];
        }

        impl Deref for Store {
            type Target = dyn SecretStore;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$store => &super::$module::$store),+
                }
            }
        }

        impl Deref for Target {
            type Target = dyn Object;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$store(target) => target),+
                }
            }
        }
    };
}

register!(azure::Azure, aws::Aws, google::Google, vault::Vault, kubernetes::Kubernetes);
