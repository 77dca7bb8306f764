//! The values of a Secret Manager secret.

use super::requests::Api;
use super::verdicts::in_order;
use crate::cloud::Secret;
use crate::cloud::doubt::Unanswered;
use crate::cloud::http::Fields;
use crate::cloud::values::{ValueError, ValueOrder, ValueResult};
use crate::evidence::{Presence, Unreadable, ValueHistory};
use crate::stores::google::Target;
use crate::stores::text_of_base64;

pub fn history(api: &Api, secret: &Target, order: ValueOrder) -> ValueResult<ValueHistory> {
    let listed = Presence { versions: in_order(&api.secret_versions(secret)?)?, ..Presence::default() };
    order.history(&listed, |version| {
        let mut body = api.access(secret, version)?.ok_or(ValueError::Unreadable(Unreadable::Destroyed))?;
        let encoded =
            body.get_mut("payload").ok_or_else(Unanswered::malformed)?.take_secret("data").unwrap_or_default();
        Ok(Secret::new(text_of_base64(&encoded)))
    })
}
