//! The verdict on a vault or HSM.

use super::arm::Arm;
use super::requests::{Api, Call};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::evidence::{Presence, Question, Status};
use crate::stores::Object;
use crate::stores::azure::{ArmId, Target, arm_id};

pub fn status(api: &Api, arm: &Arm, vault: &Target, question: &Question) -> CheckResult<Status> {
    let held: Vec<ArmId> =
        question.unique_ids.iter().filter(|id| vault.accepts_unique_id(id)).filter_map(|id| arm_id(id)).collect();
    let (mut missing, mut refusal) = (Vec::new(), None);
    for &id in &held {
        match arm.by_id(id) {
            Ok(Some(Status::Present(presence))) => {
                return Ok(Status::Present(Presence { is_unlisted: arm.omits(id, vault), ..presence }));
            }
            Ok(Some(status)) => return Ok(status),
            Ok(None) => missing.push(id),
            Err(doubt) => refusal = Some(doubt),
        }
    }
    for id in &missing {
        match arm.deleted_in(id.subscription, question.location.as_deref(), vault) {
            Ok(Some(recoverable)) => return Ok(recoverable),
            Ok(None) => {}
            Err(doubt) => refusal = Some(doubt),
        }
    }
    if let Some(present) = arm.find_live(vault) {
        return Ok(present);
    }
    let Err(silence) = probe_host(api, vault) else {
        return if missing.is_empty() {
            Ok(Status::Present(Presence {
                is_unlisted: held.iter().any(|&id| arm.omits(id, vault)),
                ..Presence::default()
            }))
        } else {
            Err(elsewhere("it answers"))
        };
    };
    let name_check = if vault.is_hsm() { Ok(None) } else { arm.is_name_free(vault) };
    let is_name_free = name_check.unwrap_or_else(|doubt| {
        // Without an id, the silent host is the first thing to look into.
        refusal.get_or_insert_with(|| if missing.is_empty() { silence.clone() } else { doubt });
        None
    });
    if let Some(recoverable) = (is_name_free != Some(true)).then(|| arm.find_deleted(vault)).flatten() {
        return Ok(recoverable);
    }
    if let Some(doubt) = refusal {
        return Err(doubt);
    }
    let not_found = "Azure has nothing at its id, nor among the deleted; its host does not answer";
    let proof = match (missing.is_empty(), is_name_free) {
        (false, Some(true)) => format!("{not_found}, and its name is free"),
        (false, Some(false)) => return Err(elsewhere("its name is taken")),
        // Only a failed look-up counts. A time-out, a TLS error or a proxy's error may hide a host that exists.
        (false, None) if api.session.client.found_no(&vault.host()) => not_found.to_owned(),
        (true, Some(true)) => "its host does not answer, and Azure says that its name is free".to_owned(),
        (true, Some(false)) => {
            return Err(Unanswered { why: "its name is taken, but it does not answer".into(), ..silence });
        }
        (_, None) => return Err(silence),
    };
    Ok(Status::gone(proof))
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
        "it was moved or made again, and its new id was not found: set ARM_SUBSCRIPTION_ID to where it is now, \
         grant Key Vault Reader there, or wait 20 minutes for Azure's lists",
    )
}
