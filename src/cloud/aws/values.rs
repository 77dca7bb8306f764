//! The values of a Secrets Manager secret, and of an SSM parameter.

use std::collections::HashMap;

use serde_json::Value;

use super::requests::{Api, Call};
use crate::cloud::Secret;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::cloud::values::{ValueError, ValueOrder, ValueResult, versions_before};
use crate::evidence::{Health, Presence, Unreadable, ValueHistory, VersionInfo};
use crate::stores::aws::Target;
use crate::stores::text_of_base64;

/// Applications share the 40 requests a second that SSM serves, so few versions are read one by one.
const MOST_SINGLE_READS: u64 = 5;
const GONE: ValueError = ValueError::Unreadable(Unreadable::Destroyed);

pub fn of_secret(api: &Api, secret: &Target, order: ValueOrder) -> ValueResult<ValueHistory> {
    let checked = &order.asked.presence;
    let id = checked.unique_id.as_deref().unwrap_or(secret.arn());
    let (mut listed, refusal) = match api.list(secret, Call::ListSecretVersionIds(id), "Versions") {
        Ok(rows) => (secret_versions(&rows)?, None),
        // The check knows the versions that have a label, the previous one among them.
        Err(doubt) if doubt.is_denial => (checked.clone(), Some((doubt.why, doubt.next_step))),
        Err(doubt) => return Err(doubt.into()),
    };
    // A version in the middle of a rotation has never been live, and may have no value yet.
    listed.versions.retain(|version| version.health != Health::Pending);
    let read = |version: &str| {
        let mut body = api.get(secret, Call::GetSecretValue(id, version))?.ok_or(GONE)?;
        body["VersionId"].required()?;
        let binary = body.take_secret("SecretBinary").map(|encoded| Secret::new(text_of_base64(&encoded)));
        Ok(body.take_secret("SecretString").or(binary).unwrap_or_default())
    };
    let history = order.history(&listed, read)?;
    // Without a previous version there is none without a stage either.
    Ok(ValueHistory { refusal: history.refusal.or(refusal.filter(|_| listed.versions.len() > 1)), ..history })
}

fn secret_versions(rows: &[Value]) -> CheckResult<Presence> {
    let mut listed = Presence::default();
    for row in rows {
        let stages: Vec<_> = row["VersionStages"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let (id, health) = (row["VersionId"].required()?, super::secrets::health(&stages));
        if health == Health::Usable {
            listed.latest = Some(id.to_owned());
        }
        listed.versions.push(VersionInfo { created: row["CreatedDate"].time(), ..VersionInfo::new(id, health) });
    }
    listed.versions.sort_by_key(|version| version.created);
    Ok(listed)
}

pub fn of_parameter(api: &Api, parameter: &Target, order: ValueOrder) -> ValueResult<ValueHistory> {
    let (name, newest) = newest_of(api, parameter)?;
    let mut listed = Presence::default();
    let mut known = HashMap::new();
    let (rows, refusal) = match api.list(parameter, Call::GetParameterHistory(&name), "Parameters") {
        Ok(rows) => (rows, None),
        // The provider does not need this permission, so many roles lack it.
        Err(doubt) if doubt.is_denial => {
            let number = newest["Version"].number()?;
            let before = number.saturating_sub(MOST_SINGLE_READS).max(1)..number;
            listed.versions.extend(before.map(|number| VersionInfo::new(number.to_string(), Health::Superseded)));
            (vec![newest], Some((doubt.why, doubt.next_step)))
        }
        Err(doubt) => return Err(doubt.into()),
    };
    for mut row in rows {
        let id = row["Version"].number()?.to_string();
        listed
            .versions
            .push(VersionInfo { created: row["LastModifiedDate"].time(), ..VersionInfo::new(&id, Health::Usable) });
        known.insert(id, row.take_secret("Value").ok_or_else(Unanswered::malformed)?);
    }
    listed.versions.sort_by_key(|version| version.id.parse::<u64>().ok());
    let read = |version: &str| {
        if let Some(value) = known.get(version) {
            return Ok(value.clone());
        }
        let mut body = api.get(parameter, Call::GetParameter(&format!("{name}:{version}")))?.ok_or(GONE)?;
        Ok(body.get_mut("Parameter").and_then(|row| row.take_secret("Value")).ok_or_else(Unanswered::malformed)?)
    };
    // Every version came with the list, so none is left out.
    let history = order.with_all_versions().history(&listed, read)?;
    let skipped = versions_before(&listed);
    Ok(ValueHistory { skipped, refusal: history.refusal.or(refusal.filter(|_| skipped > 0)), ..history })
}

/// With the name under which it was found. An ARN does not show whether a name begins with a slash.
fn newest_of(api: &Api, parameter: &Target) -> ValueResult<(String, Value)> {
    let bare = Some(parameter.name().to_owned()).filter(|name| !name.contains('/'));
    for name in [format!("/{}", parameter.name())].into_iter().chain(bare) {
        if let Some(mut body) = api.get(parameter, Call::GetParameter(&name))? {
            return Ok((name, body.get_mut("Parameter").ok_or_else(Unanswered::malformed)?.take()));
        }
    }
    Err(GONE)
}
