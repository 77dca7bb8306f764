//! Which ids are safe to show. Some are secrets: a `random_string`'s id is its value.

use super::scanner::is_word;

/// Stands for any value that is not known to be safe to show, whatever its length.
pub const MASK: &str = "••••";

/// `id` if it is an ARN, an Azure resource id or a URL without credentials or a query, and otherwise the mask.
pub fn shown_id(id: &str) -> &str {
    let is_url = || ["https://", "http://"].iter().any(|scheme| id.starts_with(scheme)) && is_made_of(id, "-._~:/");
    let is_arn = || id.starts_with("arn:aws") && id.split(':').count() >= 6 && is_made_of(id, "-._:/+=,@|");
    if is_url() || is_arn() || is_azure_id(id) { id } else { MASK }
}

pub fn is_azure_id(id: &str) -> bool {
    id.get(..15).is_some_and(|start| start.eq_ignore_ascii_case("/subscriptions/")) && is_made_of(id, "-._/()|")
}

/// Whether it could be an id: ASCII letters, digits and `others` only.
pub fn is_made_of(text: &str, others: &str) -> bool {
    is_word(text, others, 1, 2048)
}
