//! The values of a secret in either version of the key-value engine.

use super::mounts::Mounts;
use super::requests::{Api, Engine, VaultReply};
use super::secrets::versions;
use crate::cloud::Secret;
use crate::cloud::doubt::Unanswered;
use crate::cloud::values::{ValueError, ValueOrder, ValueResult, versions_before};
use crate::evidence::{StoredValue, Unreadable, ValueHistory};
use crate::stores::vault::Target;

const GONE: ValueError = ValueError::Unreadable(Unreadable::Deleted);

pub fn history(api: &Api, mounts: &Mounts, secret: &Target, order: ValueOrder) -> ValueResult<ValueHistory> {
    let mount = mounts.serving(secret)?.ok_or(GONE)?;
    match (&mount.engine, mount.inside(secret.path())) {
        (Engine::Other | Engine::Pki(_), _) | (_, None) => Err(GONE),
        (Engine::Kv1, _) => {
            let content = Ok(read(api, secret, secret.path(), None)?);
            Ok(ValueHistory {
                live: Some(StoredValue { version: None, created: None, content }),
                ..ValueHistory::default()
            })
        }
        (Engine::Kv2(engine), Some(name)) => {
            let (name, listed) = versions(api, secret, engine, &mount.path, name)?.ok_or(GONE)?;
            let path = format!("{}/data/{name}", mount.path);
            let history = order.history(&listed, |version| read(api, secret, &path, Some(version)))?;
            Ok(ValueHistory { skipped: history.skipped + versions_before(&listed), ..history })
        }
    }
}

fn read(api: &Api, secret: &Target, path: &str, version: Option<&str>) -> ValueResult<Secret> {
    match api.value(secret, path, version)? {
        VaultReply::Found(fields) => Ok(fields),
        VaultReply::Empty | VaultReply::NoRoute => Err(GONE),
        VaultReply::Denied => {
            let next_step = format!("allow read on {path} in the token's policy");
            Err(Unanswered::denial("403: no permission to read its value", next_step).into())
        }
    }
}
