//! Providers outside the stores whose objects are secrets too.

use super::placed::PlacedError;
use crate::evidence::log::ErrorClass;

pub const ID_ATTRIBUTE: &str = "certificate_url";

pub fn changed_id_hint(type_name: &str) -> Option<&'static str> {
    (type_name == "acme_certificate").then_some(
        "Refer to its `certificate_url` and not its `id` to avoid this. Never remove the certificate from the state: \
         it cannot be imported, and its private key is there.",
    )
}

pub fn hint(error: &PlacedError) -> Option<String> {
    let type_name = error.type_name().filter(|_| matches!(error.class(), ErrorClass::NotFound | ErrorClass::Exists))?;
    let is_of_databricks = type_name.starts_with("databricks_secret");
    is_of_databricks.then(|| "`databricks secrets list-scopes` shows whether it exists.".to_owned())
}
