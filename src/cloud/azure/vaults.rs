//! The verdict on a vault or HSM, and which of them a resource group holds.
//!
//! A vault is gone only if it is not at its id, is not among the deleted, its host does not answer, and its name is
//! free. If its host answers and Resource Manager does not, its contents are checked, and its id is not.

use super::arm::{Arm, AtId};
use super::requests::{Api, Call};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::evidence::{Presence, Question, Status};
use crate::stores::Object;
use crate::stores::azure::{ArmId, Cloud, Target, arm_id};

pub fn status(api: &Api, arm: &Arm, vault: &Target, question: &Question) -> CheckResult<Status> {
    let held: Vec<ArmId> =
        question.unique_ids.iter().filter(|id| vault.accepts_unique_id(id)).filter_map(|id| arm_id(id)).collect();
    let (mut is_missing, mut denial, mut refusal) = (false, None, None);
    let mut looked_for = Vec::new();
    for &id in &held {
        match arm.by_id(id) {
            Ok(AtId::Found(presence)) => {
                return Ok(Status::Present(Presence { is_unlisted: arm.omits(id, vault), ..*presence }));
            }
            Ok(AtId::Missing { .. }) => is_missing = true,
            Ok(AtId::Denied(doubt)) => denial = Some(doubt),
            Err(doubt) => {
                refusal = Some(doubt);
                continue;
            }
        }
        looked_for.push(id);
    }
    // A role on the vault is deleted with the vault, so a denied id is looked for among the deleted too.
    for id in looked_for {
        match arm.deleted_in(id.subscription, question.location.as_deref(), vault) {
            Ok(Some(recoverable)) => return Ok(with_group(arm, recoverable)),
            Ok(None) => {}
            Err(doubt) => refusal = Some(doubt),
        }
    }
    if let Some(present) = arm.find_live(vault) {
        return Ok(present);
    }
    let Err(silence) = probe_host(api, vault) else {
        let is_unlisted = || held.iter().any(|&id| arm.omits(id, vault));
        return if is_missing {
            Err(elsewhere("it answers"))
        } else {
            Ok(Status::Present(Presence { is_unlisted: is_unlisted(), ..Presence::default() }))
        };
    };
    let is_name_free = arm.is_name_free(vault);
    if let Some(recoverable) = (!matches!(is_name_free, Ok(true))).then(|| arm.find_deleted(vault)).flatten() {
        return Ok(with_group(arm, recoverable));
    }
    refusal.map_or(Ok(()), Err)?;
    match (is_name_free, held.is_empty(), denial) {
        (Ok(true), false, _) => {
            Ok(Status::gone("it is not among the deleted, its host does not answer, and its name is free"))
        }
        (Ok(true), true, _) => require_known_cloud(api, question)
            .map(|()| Status::gone("its host does not answer, and Azure says that its name is free")),
        (_, _, Some(denial)) => Err(denial),
        (Ok(false), false, _) => Err(elsewhere("its name is taken")),
        (Ok(false), true, _) => Err(Unanswered { why: "its name is taken, but it does not answer".into(), ..silence }),
        (Err(doubt), false, _) => Err(doubt),
        // Without an id, the silent host is the first thing to look into.
        (Err(_), true, _) => Err(silence),
    }
}

pub fn in_group(api: &Api, id: &str) -> CheckResult<Vec<Target>> {
    let ["", _, subscription, _, group] = id.split('/').collect::<Vec<_>>()[..] else {
        return Err(Unanswered::new("its id is not that of a resource group", "check the instance in the state"));
    };
    let rows = api.list(Call::InGroup { subscription, group })?;
    let ids = rows.iter().filter_map(|row| arm_id(row["id"].as_str()?));
    // A resource id does not show its cloud either, so both give the same name.
    let mut vaults: Vec<_> = ids.filter_map(|id| Target::of_vault(id.name, Cloud::Public, id.hsm)).collect();
    vaults.sort();
    vaults.dedup();
    Ok(vaults)
}

fn with_group(arm: &Arm, mut status: Status) -> Status {
    if let Status::Recoverable { recovery, .. } = &mut status {
        let at_id = recovery.unique_id.as_deref().and_then(arm_id).map(|id| arm.by_id(id));
        recovery.lacks_group = matches!(at_id, Some(Ok(AtId::Missing { lacks_group: true })));
    }
    status
}

/// A bare name is free in every cloud but its own.
fn require_known_cloud(api: &Api, question: &Question) -> CheckResult<()> {
    match !question.is_cloud_assumed
        || question.connection.is_read
        || api.session.environment.get("ARM_ENVIRONMENT").is_some()
    {
        true => Ok(()),
        false => Err(Unanswered::new(
            "not in the public cloud, and its cloud is unknown",
            "set ARM_ENVIRONMENT as Terraform has it, for example to public",
        )),
    }
}

/// Succeeds if the host answers in Key Vault's own words, even to refuse.
fn probe_host(api: &Api, vault: &Target) -> CheckResult<()> {
    let reply = api.send(Call::Knock(vault))?;
    let body = reply.json();
    match (reply.status, body["error"]["code"].as_str()) {
        (200, _) if body["value"].is_array() => Ok(()),
        (401 | 403, Some("Unauthorized" | "Forbidden" | "AccessDenied")) => Ok(()),
        _ => Err(reply.foreign()),
    }
}

fn elsewhere(sign: &str) -> Unanswered {
    Unanswered::new(
        format!("not at its id, yet {sign}"),
        "it was moved or re-created, and its new id was not found: set ARM_SUBSCRIPTION_ID to where it is now, \
         grant Key Vault Reader there, or wait 20 minutes for Azure's lists",
    )
}
