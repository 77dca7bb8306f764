//! The verdict on a secret, a key or a certificate.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::requests::{Api, Call};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::cloud::memo::Memo;
use crate::evidence::{Health, Presence, Status, VersionInfo};
use crate::stores::azure::{Collection, Target};
use crate::stores::{Recovery, Role};

/// The rows of a deleted list, by name.
type Deleted = Arc<HashMap<String, Value>>;

pub struct Objects<'a> {
    api: &'a Api<'a>,
    deleted: Memo<(String, Collection), CheckResult<Deleted>>,
}

impl<'a> Objects<'a> {
    pub fn new(api: &'a Api<'a>) -> Self {
        Self { api, deleted: Memo::default() }
    }

    pub fn status(
        &self,
        target: &Target,
        collection: Collection,
        name: &str,
        held_by: Option<Role>,
    ) -> CheckResult<Status> {
        let rows = self.api.list(Call::Versions(target, collection, name))?;
        if !rows.is_empty() {
            return presence(&rows, collection, self.api.session.now).map(Status::Present);
        }
        // A certificate is also a secret and a key, and only recovering the certificate brings those back.
        let has_certificate = collection != Collection::Certificates && !target.is_hsm();
        let mut refusal = None;
        for list in has_certificate.then_some(Collection::Certificates).into_iter().chain([collection]) {
            match self.deleted(target, list).as_ref().map(|deleted| deleted.get(name)) {
                Ok(Some(row)) => {
                    let certificate = list == Collection::Certificates || row["managed"] == true;
                    let recovery = Recovery { certificate, ..Recovery::default() };
                    return Ok(Status::Recoverable { until: row["scheduledPurgeDate"].time(), recovery });
                }
                Ok(None) => {}
                // What Terraform wrote as a secret or a key is no part of a certificate.
                Err(_) if list != collection && held_by == Some(Role::Producer) => {}
                Err(doubt) => refusal = Some(doubt.clone()),
            }
        }
        let proof = format!("{} lists no version of it, and it is not among the deleted", target.vault());
        refusal.map_or(Ok(Status::gone(proof)), Err)
    }

    fn deleted(&self, vault: &Target, collection: Collection) -> CheckResult<Deleted> {
        self.deleted.get((vault.host(), collection), || {
            let rows = self.api.list(Call::DeletedObjects(vault, collection))?;
            rows.into_iter().map(|row| Ok((id_part(&row, 0)?, row))).collect::<CheckResult<_>>().map(Arc::new)
        })
    }
}

pub fn presence(rows: &[Value], collection: Collection, now: Timestamp) -> CheckResult<Presence> {
    let mut versions = rows.iter().map(|row| version(row, now)).collect::<CheckResult<Vec<_>>>()?;
    // The list has no promised order, and may repeat a row if a version is added between pages.
    versions.sort_by(|a, b| (a.created, &a.id).cmp(&(b.created, &b.id)));
    versions.dedup();
    // A renewal that waits for its issuer is disabled and has no thumbprint. The earlier version is still served.
    let is_unissued =
        |id: &str| rows.iter().any(|row| row.get("x5t").is_none() && id_part(row, 1).is_ok_and(|it| it == id));
    let (mut latest, is_renewal) =
        (versions.len().checked_sub(1), collection == Collection::Certificates && versions.len() > 1);
    if let Some(newest) =
        versions.last_mut().filter(|it| is_renewal && it.health == Health::Disabled && is_unissued(&it.id))
    {
        (newest.health, latest) = (Health::Pending, latest.map(|index| index - 1));
    }
    let usable = || versions.iter().filter(|version| version.health == Health::Usable);
    let newest = usable().next_back().and_then(|version| version.created);
    let tied: Vec<_> = usable().filter(|version| version.created == newest).map(|version| version.id.clone()).collect();
    Ok(Presence {
        latest: latest.map(|index| versions[index].id.clone()),
        tied: if tied.len() > 1 { tied } else { Vec::new() },
        versions,
        name: rows.first().and_then(|row| spelled_part(row, 0).ok()).map(str::to_owned),
        ..Presence::default()
    })
}

fn version(row: &Value, now: Timestamp) -> CheckResult<VersionInfo> {
    let attributes = &row["attributes"];
    let (expires, not_before) = (attributes["exp"].time(), attributes["nbf"].time());
    let health = match (expires, not_before) {
        _ if attributes["enabled"] == false => Health::Disabled,
        (Some(end), _) if end <= now => Health::Expired,
        (_, Some(start)) if start > now => Health::Pending,
        _ => Health::Usable,
    };
    let created = attributes["created"].time().ok_or_else(Unanswered::malformed)?;
    let is_of_certificate = row["managed"] == true;
    Ok(VersionInfo {
        created: Some(created),
        is_of_certificate,
        expires,
        not_before,
        ..VersionInfo::new(id_part(row, 1)?, health)
    })
}

pub fn id_part(row: &Value, index: usize) -> CheckResult<String> {
    spelled_part(row, index).map(str::to_ascii_lowercase)
}

/// The name (0) or the version (1) in `https://HOST/COLLECTION/NAME/VERSION`.
fn spelled_part(row: &Value, index: usize) -> CheckResult<&str> {
    let id = row.get("kid").unwrap_or(&row["id"]).required()?;
    id.split('/').nth(4 + index).ok_or_else(Unanswered::malformed)
}
