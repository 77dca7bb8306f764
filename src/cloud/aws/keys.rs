//! The verdict on a KMS key or alias.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde_json::Value;

use super::requests::{Api, Call};
use crate::cloud::doubt::{CheckResult, Unanswered, plain};
use crate::cloud::http::Fields;
use crate::cloud::memo::lock;
use crate::evidence::{Presence, Status};
use crate::stores::aws::{self, Service, Target};
use crate::stores::{self, Class, Object, Recovery};

pub struct Keys<'a> {
    api: &'a Api<'a>,
    behind_aliases: Mutex<BTreeMap<stores::Target, CheckResult<Status>>>,
}

impl<'a> Keys<'a> {
    pub fn new(api: &'a Api<'a>) -> Self {
        Self { api, behind_aliases: Mutex::default() }
    }

    pub fn status(&self, target: &Target) -> CheckResult<Status> {
        let id = match (target.account(), target.service()) {
            (Some(_), _) => target.arn().to_owned(),
            (None, Service::Alias) => target.short_name(),
            (None, _) => target.name().to_owned(),
        };
        let Some(reply) = self.api.get(target, Call::DescribeKey(&id))? else { return self.api.not_found(target) };
        let metadata = &reply["KeyMetadata"];
        // An emulator can take another account's alias for the caller's own.
        if target.account().is_some_and(|account| metadata["Arn"].as_str().is_some_and(|arn| !arn.contains(account))) {
            self.api.require_own_account(target)?;
        }
        if target.service() == Service::Key {
            return key_status(metadata);
        }
        let arn = metadata["Arn"].required()?;
        let key = aws::parse(arn).filter(|key| key.target.class() == Class::Key).ok_or_else(Unanswered::malformed)?;
        lock(&self.behind_aliases).insert(key.target, key_status(metadata));
        Ok(Status::Present(Presence { unique_id: Some(arn.to_owned()), ..Presence::default() }))
    }

    /// An alias is only as usable as its key, which the same reply describes.
    pub fn behind_aliases(self) -> impl Iterator<Item = (stores::Target, CheckResult<Status>)> {
        std::mem::take(&mut *lock(&self.behind_aliases)).into_iter()
    }
}

fn key_status(metadata: &Value) -> CheckResult<Status> {
    match metadata["KeyState"].required()? {
        "Enabled" => Ok(Status::Present(Presence {
            created: metadata["CreationDate"].time(),
            expires: metadata["ValidTo"].time(),
            ..Presence::default()
        })),
        "Disabled" => {
            Ok(Status::Recoverable { until: None, recovery: Recovery { disabled: true, ..Recovery::default() } })
        }
        "PendingDeletion" | "PendingReplicaDeletion" => {
            Ok(Status::Recoverable { until: metadata["DeletionDate"].time(), recovery: Recovery::default() })
        }
        state => Err(Unanswered::new(
            format!("the key is {}", plain(state).unwrap_or("in an unknown state")),
            "see `aws kms describe-key`, and check again once it is enabled",
        )),
    }
}
