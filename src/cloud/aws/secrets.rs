//! The verdict on a Secrets Manager secret.

use serde_json::Value;

use super::requests::{Api, Call};
use crate::cloud::Question;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::evidence::{Health, Presence, Status, VersionInfo};
use crate::stores::Recovery;
use crate::stores::aws::Target;

pub fn status(api: &Api, target: &Target, question: &Question) -> CheckResult<Status> {
    let Some(secret) = describe(api, target)? else {
        let mut replicas =
            question.location.iter().flat_map(|regions| regions.split(' ')).filter_map(|it| target.in_region(it));
        return replicas.try_for_each(|replica| require_no_replica(api, &replica)).and_then(|()| api.not_found(target));
    };
    let arn = secret["ARN"].required()?;
    // A partial ARN has no suffix to tell one holder from the next. A bare name needs the ARN for an import.
    let unique_id = (secret["Name"].required()? != target.name() || target.account().is_none()).then(|| arn.to_owned());
    if !secret["DeletedDate"].is_null() {
        // The date may be that of the request, so it is no deadline.
        let recovery = Recovery { unique_id: unique_id.filter(|arn| arn != target.arn()), ..Recovery::default() };
        return Ok(Status::Recoverable { until: None, recovery });
    }
    let mut presence = Presence { unique_id, created: secret["CreatedDate"].time(), ..Presence::default() };
    for (id, stages) in secret["VersionIdsToStages"].as_object().into_iter().flatten() {
        let stages: Vec<&str> = stages.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        presence.labels.extend(stages.iter().map(|&stage| (stage.to_owned(), id.clone())));
        presence.versions.push(VersionInfo::new(id, health(&stages)));
    }
    let lacks = |presence: &Presence, id: &str| presence.versions.iter().all(|version| version.id != id);
    if question.wants_all_versions || question.versions.iter().any(|id| lacks(&presence, id)) {
        for row in api.list(target, Call::ListSecretVersionIds(arn), "Versions")? {
            let id = row["VersionId"].required()?;
            if lacks(&presence, id) {
                presence.versions.insert(0, VersionInfo::new(id, Health::Superseded));
            }
            if let Some(version) = presence.versions.iter_mut().find(|it| question.wants_all_versions && it.id == id) {
                version.created = row["CreatedDate"].time();
            }
        }
    }
    // Stages give the order. Dates do not, as a rollback moves `AWSCURRENT` to an older version.
    presence.versions.sort_by_key(|version| (version.health == Health::Pending, version.health == Health::Usable));
    presence.latest = presence.labels.get("AWSCURRENT").cloned();
    Ok(Status::Present(presence))
}

pub fn health(stages: &[&str]) -> Health {
    match stages {
        _ if stages.contains(&"AWSCURRENT") => Health::Usable,
        ["AWSPENDING"] => Health::Pending,
        _ => Health::Superseded,
    }
}

/// After a failover, a replica is a secret of its own, and the primary can be deleted.
fn require_no_replica(api: &Api, replica: &Target) -> CheckResult<()> {
    match api.get(replica, Call::DescribeSecret(replica.arn()))? {
        None => Ok(()),
        Some(_) => Err(Unanswered::new(
            format!("deleted, but a replica is in {}", replica.region()),
            "the value is in that replica: copy it before you apply. With force_overwrite_replica_secret, an apply overwrites it",
        )),
    }
}

/// By its ARN, and then by each name that the ARN could stand for.
fn describe(api: &Api, target: &Target) -> CheckResult<Option<Value>> {
    if target.account().is_none() {
        return api.get(target, Call::DescribeSecret(target.name()));
    }
    if let Some(secret) = api.get(target, Call::DescribeSecret(target.arn()))? {
        return Ok(Some(secret));
    }
    api.require_own_account(target)?;
    let mut names = [Some(target.name()), target.name_without_suffix()].into_iter().flatten();
    let mut refusal = None;
    // A policy may cover only one of the two names.
    let found = names
        .find_map(|name| api.get(target, Call::DescribeSecret(name)).map_err(|doubt| refusal = Some(doubt)).ok()?);
    refusal.filter(|_| found.is_none()).map_or(Ok(found), Err)
}
