//! The verdict on a secret in either version of the key-value engine.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::certificates;
use super::mounts::Mounts;
use super::permissions::may_read;
use super::requests::{Api, Engine, VaultReply, Versioned, parent};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::Fields;
use crate::cloud::memo::Memo;
use crate::evidence::{Health, Presence, Status, VersionInfo};
use crate::stores::vault::Target;

type Names = Arc<HashSet<String>>;

pub struct Secrets<'a> {
    api: &'a Api<'a>,
    mounts: &'a Mounts<'a>,
    /// By namespace and folder.
    folders: Memo<(String, String), CheckResult<Names>>,
    /// By namespace.
    permissions: Memo<String, Arc<Value>>,
}

impl<'a> Secrets<'a> {
    pub fn new(api: &'a Api<'a>, mounts: &'a Mounts<'a>) -> Self {
        Self { api, mounts, folders: Memo::default(), permissions: Memo::default() }
    }

    /// `None` for a path in another kind of engine.
    pub fn status(&self, target: &Target) -> CheckResult<Option<Status>> {
        let Some(mount) = self.mounts.serving(target)? else { return self.mounts.missing(target).map(Some) };
        let presence = match (&mount.engine, mount.inside(target.path())) {
            (Engine::Pki(engine), _) => {
                let status = |serial| certificates::status(self.api, target, engine, serial);
                return target.certificate_serial().map(status).transpose();
            }
            (Engine::Other, _) | (_, None | Some("")) => return Ok(None),
            (Engine::Kv1, _) => self.is_listed(target)?.then(Presence::default),
            (Engine::Kv2(engine), Some(name)) => {
                versions(self.api, target, engine, &mount.path, name)?.map(|(_, presence)| presence)
            }
        };
        let gone = || Status::gone(format!("{} has no such secret on {}", mount.path, self.api.place(target)));
        Ok(Some(presence.map_or_else(gone, Status::Present)))
    }

    fn is_listed(&self, target: &Target) -> CheckResult<bool> {
        let folder = parent(target.path());
        let names = self.folders.get((target.namespace().to_owned(), folder.to_owned()), || {
            let Some(mut data) = found(self.api.list(target, folder)?, "list", folder)? else {
                return Ok(Arc::default());
            };
            let keys = data.take_rows("keys").ok_or_else(Unanswered::malformed)?;
            keys.iter().map(|key| key.required().map(str::to_owned)).collect::<CheckResult<_>>().map(Arc::new)
        })?;
        let is_listed = target.path().rsplit('/').next().is_some_and(|name| names.contains(name));
        if is_listed || self.would_be_listed(target, &names) {
            return Ok(is_listed);
        }
        let next_step = format!("allow read on {}; tfmend does not use it. If you are sure, add --gone", target.path());
        Err(Unanswered::new("not in the list, but a policy can filter it", next_step))
    }

    /// A filter would not hide what the token may read, and there is none if the list has something that it may not.
    fn would_be_listed(&self, target: &Target, names: &Names) -> bool {
        let acl = self.permissions.get(target.namespace().to_owned(), || match self.api.permissions(target) {
            Ok(VaultReply::Found(acl)) => Arc::new(acl),
            _ => Arc::default(),
        });
        let namespace = self.api.namespace(target);
        let may_read = |path: &str| may_read(&acl, path) || may_read(&acl, &format!("{namespace}/{path}"));
        let mut neighbours =
            names.iter().filter(|name| !name.ends_with('/')).map(|it| format!("{}/{it}", parent(target.path())));
        may_read(target.path()) || (acl.is_object() && neighbours.any(|path| !may_read(&path)))
    }
}

/// With the name under which the engine has it.
pub fn versions<'n>(
    api: &Api,
    target: &Target,
    engine: &Versioned,
    mount: &str,
    name: &'n str,
) -> CheckResult<Option<(&'n str, Presence)>> {
    // Some types take the API's own path, which has this folder in it.
    let inner = ["data/", "metadata/"].iter().find_map(|folder| name.strip_prefix(folder));
    for name in [Some(name), inner.filter(|_| !target.is_versioned())].into_iter().flatten() {
        if let Some(data) = found(api.metadata(target, engine, name)?, "read", &format!("{mount}/metadata"))? {
            return Ok(Some((name, presence(&data, api.session.now)?)));
        }
    }
    Ok(None)
}

fn found(outcome: VaultReply<Value>, capability: &str, folder: &str) -> CheckResult<Option<Value>> {
    match outcome {
        VaultReply::Found(data) => Ok(Some(data)),
        VaultReply::Empty => Ok(None),
        VaultReply::NoRoute => Err(Unanswered::new("its mount went away while being read", "check again")),
        VaultReply::Denied => Err(Unanswered::new(
            format!("403: no permission to {capability} its metadata"),
            format!("allow {capability} on {folder}/* in the token's policy"),
        )),
    }
}

fn presence(data: &Value, now: Timestamp) -> CheckResult<Presence> {
    let mut versions = BTreeMap::new();
    for (id, row) in data["versions"].as_object().ok_or_else(Unanswered::malformed)? {
        let health = match row["deletion_time"].time() {
            _ if row["destroyed"] == true => Health::Destroyed,
            // A time in the future is set by `delete_version_after`, and the version lives until then.
            Some(time) if time <= now => Health::Deleted,
            _ => Health::Usable,
        };
        let expires = row["deletion_time"].time().filter(|_| health == Health::Usable);
        let version = VersionInfo { expires, created: row["created_time"].time(), ..VersionInfo::new(id, health) };
        versions.insert(id.parse::<u64>().map_err(|_| Unanswered::malformed())?, version);
    }
    Ok(Presence {
        created: data["created_time"].time(),
        latest: Some(data["current_version"].number()?).filter(|&number| number > 0).map(|number| number.to_string()),
        versions: versions.into_values().collect(),
        ..Presence::default()
    })
}
