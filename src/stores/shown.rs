//! Which ids and attributes are safe to show. Some are secrets: a `random_string`'s id is its value.

use super::Store;
use super::scanner::is_word;
use crate::state::Node;

/// Stands for any value that is not known to be safe to show, whatever its length.
pub const MASK: &str = "••••";

/// `id` if it is a cloud's resource id or a URL without credentials or a query, and otherwise the mask.
pub fn shown_id(id: &str) -> &str {
    let is_url = || ["https://", "http://"].iter().any(|scheme| id.starts_with(scheme)) && is_made_of(id, "-._~:/");
    if is_url() || Store::ALL.iter().any(|store| store.is_resource_id(id)) { id } else { MASK }
}

/// The start of a type's name, and the top-level attributes in which such types hold a secret.
pub(super) type SecretFields = &'static [(&'static str, &'static [&'static str])];

/// Providers that make secrets and have no store.
const GENERATED_SECRETS: SecretFields = &[
    ("acme_", &["account_key_pem", "private_key_pem", "certificate_p12", "certificate_p12_password", "dns_challenge"]),
    ("random_", &["id", "result"]),
];

/// Whether this top-level attribute holds a secret's own value, in which even a reference is not shown.
pub fn is_secret_field(type_name: &str, field: &str, attributes: &Node) -> bool {
    match Store::of_type(type_name) {
        Some(store) => store.is_secret_field(type_name, field, attributes),
        None => is_listed(GENERATED_SECRETS, type_name, field),
    }
}

pub(super) fn is_listed(table: SecretFields, type_name: &str, field: &str) -> bool {
    table.iter().any(|(prefix, fields)| type_name.starts_with(prefix) && fields.contains(&field))
}

/// Whether it could be an id: ASCII letters, digits and `others` only.
pub fn is_made_of(text: &str, others: &str) -> bool {
    is_word(text, others, 1, 2048)
}
