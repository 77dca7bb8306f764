//! Ids that are no store's reference. Some are secrets: a `random_string`'s id is its value.

use std::fmt;

/// `id` if it is an ARN, an Azure resource id or a URL without credentials or a query, and otherwise dots.
pub fn shown_id(id: &str) -> &str {
    let is_url = || ["https://", "http://"].iter().any(|scheme| id.starts_with(scheme)) && is_made_of(id, "-._~:/");
    let is_arn = || id.starts_with("arn:aws") && id.split(':').count() >= 6 && is_made_of(id, "-._:/+=,@|");
    if is_url() || is_arn() || is_azure_id(id) { id } else { "••••" }
}

pub(super) fn is_azure_id(id: &str) -> bool {
    id.get(..15).is_some_and(|start| start.eq_ignore_ascii_case("/subscriptions/")) && is_made_of(id, "-._/()|")
}

pub(super) fn is_made_of(text: &str, others: &str) -> bool {
    (1..=2048).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

/// A value that could be an id. Only a state can tell, so until then it is treated as a secret.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MaybeId(String);

impl MaybeId {
    pub fn new(value: &str) -> Option<Self> {
        // A line break is the wrapping's, as an id has no spaces to break at.
        let id = value.replace('\n', "");
        ((1..=1024).contains(&id.len()) && !id.contains([' ', '\\', '"'])).then_some(Self(id))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for MaybeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("••••")
    }
}
