//! The verdict on a secret or a key.

use std::collections::BTreeMap;

use serde_json::Value;

use super::requests::Api;
use crate::cloud::doubt::{CheckResult, Unanswered, plain};
use crate::cloud::http::Fields;
use crate::evidence::{Health, Presence, Status, VersionInfo};
use crate::stores::Object;
use crate::stores::google::{Target, project_alias};

pub fn status(api: &Api, target: &Target, named: &[String]) -> CheckResult<Status> {
    let Some(object) = api.object(target)? else {
        let proof = format!("Google has no {} of this name in project {}", target.noun(), target.project());
        return Ok(Status::gone(proof));
    };
    let answered = object["name"].required()?.strip_prefix("projects/").and_then(|rest| rest.split('/').next());
    let scope_alias = answered.and_then(|project| project_alias(target.project(), project)).map(Box::new);
    let presence = if target.is_key() { key(api, target, &object, named) } else { secret(api, target, &object) }?;
    Ok(Status::Present(Presence {
        created: object["createTime"].time(),
        expires: object["expireTime"].time(),
        scope_alias,
        ..presence
    }))
}

fn secret(api: &Api, target: &Target, secret: &Value) -> CheckResult<Presence> {
    let versions = in_order(&api.secret_versions(target)?)?;
    let aliases = secret["versionAliases"].as_object().into_iter().flatten();
    Ok(Presence {
        labels: aliases.map(|(alias, id)| Ok((alias.clone(), id.number()?.to_string()))).collect::<CheckResult<_>>()?,
        latest: versions.last().map(|version| version.id.clone()),
        versions,
        ..Presence::default()
    })
}

/// A key may have thousands of versions, so only the primary and the named ones are read.
fn key(api: &Api, target: &Target, key: &Value, named: &[String]) -> CheckResult<Presence> {
    let mut rows: Vec<Value> = key.get("primary").into_iter().cloned().collect();
    let primary = rows.first().map(number).transpose()?;
    for number in named.iter().filter_map(|id| id.parse().ok()).filter(|&number| Some(number) != primary) {
        rows.extend(api.key_version(target, number)?);
    }
    Ok(Presence { versions: in_order(&rows)?, latest: primary.map(|number| number.to_string()), ..Presence::default() })
}

pub fn in_order(rows: &[Value]) -> CheckResult<Vec<VersionInfo>> {
    let numbered = rows.iter().map(|row| Ok((number(row)?, version(row)?))).collect::<CheckResult<BTreeMap<_, _>>>()?;
    Ok(numbered.into_values().collect())
}

fn number(row: &Value) -> CheckResult<u64> {
    row["name"].required()?.rsplit('/').next().and_then(|id| id.parse().ok()).ok_or_else(Unanswered::malformed)
}

fn version(row: &Value) -> CheckResult<VersionInfo> {
    let (health, until) = match row["state"].required()? {
        "ENABLED" => (Health::Usable, None),
        "DISABLED" => (Health::Disabled, row["scheduledDestroyTime"].time()),
        "DESTROY_SCHEDULED" => (Health::Deleted, row["destroyTime"].time()),
        "DESTROYED" => (Health::Destroyed, None),
        state => {
            let why = format!("a version is {}", plain(state).unwrap_or("in an unknown state"));
            return Err(Unanswered::new(why, "look it up with gcloud, and check again once it is enabled"));
        }
    };
    Ok(VersionInfo { created: row["createTime"].time(), until, ..VersionInfo::new(number(row)?.to_string(), health) })
}
