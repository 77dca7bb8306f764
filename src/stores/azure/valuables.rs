//! The azurerm types outside the store whose delete takes vaults along.

use crate::stores::{Valuable, Worth};

const GROUP: Valuable = Valuable {
    worth: Worth::Group { protection_switch: "features.0.resource_group.0.prevent_deletion_if_contains_resources" },
    ..Valuable::container("resource group", &["id"])
};
const SUBSCRIPTION: Valuable = Valuable::container("subscription", &["subscription_id"]);

pub(super) fn find(type_name: &str) -> Option<&'static Valuable> {
    match type_name {
        "azurerm_resource_group" => Some(&GROUP),
        "azurerm_subscription" => Some(&SUBSCRIPTION),
        _ => None,
    }
}
