//! Which mount serves a path, and the verdict on a mount.

use std::sync::{Arc, Mutex};

use super::requests::{Api, Mount, VaultReply, parent};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::memo::{Memo, lock};
use crate::evidence::{Presence, Question, Status};
use crate::stores;
use crate::stores::vault::Target;

/// How many of a mount's secrets are tried for a folder that the token may list.
const FOLDERS_TRIED: usize = 3;

pub struct Mounts<'a> {
    api: &'a Api<'a>,
    questions: &'a [&'a Question],
    /// By namespace and path.
    asked: Memo<(String, String), CheckResult<Option<Mount>>>,
    /// With their namespaces. Mounts do not nest, so one that was found serves every path under it.
    found: Mutex<Vec<(String, Mount)>>,
    /// By namespace.
    listed: Memo<String, Arc<[Mount]>>,
}

impl<'a> Mounts<'a> {
    pub fn new(api: &'a Api<'a>, questions: &'a [&'a Question]) -> Self {
        Self { api, questions, asked: Memo::default(), found: Mutex::default(), listed: Memo::default() }
    }

    pub fn status(&self, target: &Target) -> CheckResult<Status> {
        let Some(mount) = self.serving(target)? else { return self.missing(target) };
        Ok(Status::Present(Presence { unique_id: mount.accessor, ..Presence::default() }))
    }

    /// The verdict where nothing is mounted at the path.
    pub fn missing(&self, target: &Target) -> CheckResult<Status> {
        let (path, place) = (target.mount().unwrap_or(target.path()), self.api.place(target));
        if let Some(now) = self.moved_to(target) {
            let next_step = format!("it is at {now} on {place}: move it back, or give that path in the configuration");
            return Ok(Status::Unknown {
                why: "the mount has moved to another path".to_owned(),
                next_step,
                moved_to: Some(now),
            });
        }
        let proof = format!("nothing is mounted at {path} on {place}; is that the right place?");
        Ok(Status::Gone { proof, lacks_container: target.mount().is_none() })
    }

    /// A mount keeps its accessor and its secrets when it is moved.
    fn moved_to(&self, target: &Target) -> Option<String> {
        let mount = stores::Target::Vault(target.clone()).outermost();
        let held = &self.questions.iter().find(|it| it.target == mount && !it.unique_ids.is_empty())?.unique_ids;
        let listed =
            self.listed.get(target.namespace().to_owned(), || self.api.mounts(target).unwrap_or_default().into());
        listed.iter().find(|it| it.accessor.as_ref().is_some_and(|id| held.contains(id))).map(|it| it.path.clone())
    }

    /// `None` where the server says that nothing is mounted there.
    pub fn serving(&self, target: &Target) -> CheckResult<Option<Mount>> {
        let (namespace, path) = (target.namespace(), target.mount().unwrap_or(target.path()));
        let serves = |(held, mount): &&(String, Mount)| held == namespace && mount.inside(path).is_some();
        let known = lock(&self.found).iter().find(serves).map(|(_, mount)| mount.clone());
        let ask = || self.asked.get((namespace.to_owned(), path.to_owned()), || self.ask(target));
        match known.map_or_else(ask, |mount| Ok(Some(mount)))? {
            Some(mount) if target.mount().is_some_and(|named| named != mount.path) => Err(Unanswered::new(
                "its mount's path lies inside another mount",
                format!("compare it with `vault secrets list` on {}", self.api.place(target)),
            )),
            mount => Ok(mount),
        }
    }

    fn ask(&self, target: &Target) -> CheckResult<Option<Mount>> {
        if let Some(mount) = self.api.mount_of(target)? {
            lock(&self.found).push((target.namespace().to_owned(), mount.clone()));
            return Ok(Some(mount));
        }
        // Only a list that the token is allowed tells a missing mount from a hidden one.
        for folder in self.folders(target) {
            match self.api.list(target, &folder)? {
                VaultReply::NoRoute => return Ok(None),
                VaultReply::Denied => {}
                VaultReply::Found(_) | VaultReply::Empty => break,
            }
        }
        let path = target.mount().unwrap_or(parent(target.path()));
        let next_step = format!("allow list on {path}/*, on {}; or renew the token", self.api.place(target));
        Err(Unanswered::new("403: the mount is hidden or missing", next_step))
    }

    /// The mount's top and its secrets' folders, as each version of the engine spells them.
    fn folders(&self, target: &Target) -> Vec<String> {
        let Some(mount) = target.mount() else { return vec![parent(target.path()).to_owned()] };
        let mut inner: Vec<&str> = (self.questions.iter())
            .filter_map(|question| if let stores::Target::Vault(other) = &question.target { Some(other) } else { None })
            .filter(|other| (other.namespace(), other.mount()) == (target.namespace(), Some(mount)))
            .filter_map(|other| Some(other.name().rsplit_once('/')?.0))
            .collect();
        inner.dedup();
        let tails = inner.iter().take(FOLDERS_TRIED).map(|folder| format!("/{folder}"));
        let tails = [String::new()].into_iter().chain(tails);
        tails.flat_map(|tail| [format!("{mount}/metadata{tail}"), format!("{mount}{tail}")]).collect()
    }
}
