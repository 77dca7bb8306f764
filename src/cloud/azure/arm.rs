//! Looking for a vault in Resource Manager. Each list is read once, however many vaults need it.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde_json::Value;

use super::requests::{Api, Call, read};
use crate::cloud::Environment;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::cloud::memo::Memo;
use crate::evidence::{Presence, Question, Status};
use crate::stores::Recovery;
use crate::stores::azure::{ArmId, Target, arm_id};

/// By subscription, and whether it is of HSMs.
type Lists = Memo<(String, bool), CheckResult<Arc<[Value]>>>;

pub struct Arm<'a> {
    api: &'a Api<'a>,
    /// The configured subscription, and those in the ids that the states hold.
    known: BTreeSet<String>,
    others: OnceLock<BTreeSet<String>>,
    live: Lists,
    resources: Lists,
    deleted: Lists,
}

pub enum AtId {
    Found(Box<Presence>),
    Missing {
        lacks_group: bool,
    },
    /// A role on the vault is deleted with the vault, so this can mean either.
    Denied(Unanswered),
}

impl<'a> Arm<'a> {
    pub fn new(api: &'a Api<'a>, environment: &Environment, questions: &[&Question]) -> Self {
        let held = questions.iter().flat_map(|question| &question.unique_ids).filter_map(|id| arm_id(id));
        let known = held.map(|id| id.subscription).chain(environment.get("ARM_SUBSCRIPTION_ID"));
        let known = known.map(str::to_ascii_lowercase).collect();
        Self {
            api,
            known,
            others: OnceLock::new(),
            live: Memo::default(),
            resources: Memo::default(),
            deleted: Memo::default(),
        }
    }

    pub fn by_id(&self, id: ArmId) -> CheckResult<AtId> {
        let reply = self.api.send(Call::Vault(id))?;
        let body = reply.json();
        Ok(match (read(Call::Vault(id), &reply), body["error"]["code"].as_str()) {
            (Ok(Some(_)), _) => {
                let (unique_id, created) = (Some(canonical(&body["id"])?), body["systemData"]["createdAt"].time());
                AtId::Found(Box::new(Presence { unique_id, created, ..Presence::default() }))
            }
            (Ok(None), code) => AtId::Missing { lacks_group: code == Some("ResourceGroupNotFound") },
            (Err(doubt), Some("AuthorizationFailed")) => AtId::Denied(doubt),
            (Err(doubt), _) => return Err(doubt),
        })
    }

    /// Where the name lives now. Lists lag both ways, so a miss proves nothing and a hit is confirmed by its id.
    pub fn find_live(&self, vault: &Target) -> Option<Status> {
        self.search(|subscription| {
            let rows = self.listed(subscription, vault.is_hsm()).ok()?;
            let ids = rows.iter().filter_map(|row| arm_id(row["id"].as_str()?));
            ids.filter(|id| id.name.eq_ignore_ascii_case(vault.vault())).find_map(|id| match self.by_id(id) {
                Ok(AtId::Found(presence)) => Some(Status::Present(*presence)),
                _ => None,
            })
        })
    }

    /// Whether its subscription's list could be read, and neither that nor the list of resources has it.
    pub fn omits(&self, id: ArmId, vault: &Target) -> bool {
        let is_it = |row: &Value| {
            row["id"].as_str().and_then(arm_id).is_some_and(|listed| listed.name.eq_ignore_ascii_case(id.name))
        };
        let list = || self.api.list(Call::Resources(id.subscription)).map(Arc::from);
        let is_among_resources = || {
            !vault.is_hsm()
                && self
                    .resources
                    .get((id.subscription.to_ascii_lowercase(), false), list)
                    .is_ok_and(|rows| rows.iter().any(is_it))
        };
        self.listed(id.subscription, vault.is_hsm()).is_ok_and(|rows| !rows.iter().any(is_it)) && !is_among_resources()
    }

    fn listed(&self, subscription: &str, hsm: bool) -> CheckResult<Arc<[Value]>> {
        let list = || self.api.list(Call::Vaults { subscription, hsm }).map(Arc::from);
        self.live.get((subscription.to_ascii_lowercase(), hsm), list)
    }

    pub fn find_deleted(&self, vault: &Target) -> Option<Status> {
        self.search(|subscription| self.deleted_in(subscription, None, vault).ok()?)
    }

    pub fn deleted_in(
        &self,
        subscription: &str,
        location: Option<&str>,
        vault: &Target,
    ) -> CheckResult<Option<Status>> {
        // A state may spell it `West Europe`.
        let location = location.map(|location| location.replace(' ', "").to_ascii_lowercase());
        let location = location.filter(|word| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric()));
        let direct =
            location.map(|location| self.api.get(Call::DeletedVault { subscription, location: &location, vault }));
        if let Some(Ok(Some(row))) = &direct {
            return recoverable(row).map(Some);
        }
        // It may have been made again in another region, and deleted there.
        let hsm = vault.is_hsm();
        let list = || self.api.list(Call::DeletedVaults { subscription, hsm }).map(Arc::from);
        let rows = match self.deleted.get((subscription.to_ascii_lowercase(), hsm), list) {
            Err(_) if matches!(direct, Some(Ok(None))) => return Ok(None),
            rows => rows?,
        };
        for row in rows.iter() {
            if row["name"].required()?.eq_ignore_ascii_case(vault.vault()) {
                return recoverable(row).map(Some);
            }
        }
        Ok(None)
    }

    /// Names are global and stay reserved through soft deletion, so any subscription can tell.
    pub fn is_name_free(&self, vault: &Target) -> CheckResult<bool> {
        let mut refusal = None;
        for subscription in self.known.iter().take(3).chain(std::iter::once_with(|| self.others().first()).flatten()) {
            let call = Call::NameAvailability { subscription, vault };
            let reply = self.api.send(call)?;
            match reply.status {
                200 => return reply.json()["nameAvailable"].as_bool().ok_or_else(Unanswered::malformed),
                _ => _ = refusal.get_or_insert_with(|| call.refusal(&reply, &reply.json()["error"])),
            }
        }
        Err(refusal.unwrap_or_else(|| Unanswered::new("no subscription is visible", "set ARM_SUBSCRIPTION_ID")))
    }

    fn search(&self, look_in: impl Fn(&str) -> Option<Status> + Sync) -> Option<Status> {
        let across = |subscriptions: &BTreeSet<String>| subscriptions.par_iter().find_map_any(|id| look_in(id));
        across(&self.known).or_else(|| across(self.others()))
    }

    /// The remaining subscriptions that this identity can see.
    fn others(&self) -> &BTreeSet<String> {
        self.others.get_or_init(|| {
            let rows = self.api.list(Call::Subscriptions).unwrap_or_default();
            let ids = rows.iter().filter_map(|row| row["subscriptionId"].as_str()).map(str::to_ascii_lowercase);
            ids.filter(|id| !self.known.contains(id)).collect()
        })
    }
}

/// Azure ignores the capitals of `resourceGroups`, and the provider does not.
fn canonical(id: &Value) -> CheckResult<String> {
    Ok(arm_id(id.required()?).ok_or_else(Unanswered::malformed)?.to_string())
}

fn recoverable(row: &Value) -> CheckResult<Status> {
    let properties = &row["properties"];
    let id = canonical(properties.get("mhsmId").unwrap_or(&properties["vaultId"]))?;
    let location = properties["location"].as_str().map(str::to_owned);
    Ok(Status::Recoverable {
        until: properties["scheduledPurgeDate"].time(),
        recovery: Recovery { unique_id: Some(id), location, ..Recovery::default() },
    })
}
