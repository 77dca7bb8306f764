//! The values of a Key Vault secret.

use serde_json::Value;

use super::objects::{id_part, presence};
use super::requests::{Api, Call, read};
use crate::cloud::Secret;
use crate::cloud::doubt::Unanswered;
use crate::cloud::http::Fields;
use crate::cloud::values::{ValueError, ValueOrder, ValueResult};
use crate::evidence::{Unreadable, ValueHistory};
use crate::stores::azure::{Collection, Target};

pub fn history(api: &Api, secret: &Target, order: ValueOrder) -> ValueResult<ValueHistory> {
    let Some((Collection::Secrets, name)) = secret.item() else { return Err(Unanswered::malformed().into()) };
    // The list cannot tell which of two versions from the same second is the newer.
    let newest = match get(api, Call::Value(secret, name, "")) {
        Ok(body) => Some((id_part(&body, 1)?, value_in(body)?)),
        Err(ValueError::Unreadable(Unreadable::Disabled)) => None,
        Err(error) => return Err(error),
    };
    // A list has 25 rows a page, so the check's own is used while it is up to date.
    let mut listed = order.asked.presence.clone();
    if newest.as_ref().is_none_or(|(id, _)| listed.latest.as_ref() != Some(id) && !listed.tied.contains(id)) {
        let rows = api.list(Call::Versions(secret, Collection::Secrets, name))?;
        listed = presence(&rows, Collection::Secrets, api.session.now)?;
    }
    if let Some((id, _)) = &newest {
        if listed.versions.iter().all(|version| version.id != *id) {
            return Err(Unanswered::new("its list lacks the newest version", "check again").into());
        }
        listed.latest = Some(id.clone());
    }
    order.history(&listed, |version| match &newest {
        Some((id, value)) if id == version => Ok(value.clone()),
        _ => value_in(get(api, Call::Value(secret, name, version))?),
    })
}

fn get(api: &Api, call: Call) -> ValueResult<Value> {
    let reply = api.send(call)?;
    if reply.status == 403 && reply.json()["error"]["innererror"]["code"] == "SecretDisabled" {
        return Err(ValueError::Unreadable(Unreadable::Disabled));
    }
    read(call, &reply)?.ok_or(ValueError::Unreadable(Unreadable::Deleted))
}

fn value_in(mut body: Value) -> ValueResult<Secret> {
    body["value"].required()?;
    Ok(body.take_secret("value").unwrap_or_default())
}
