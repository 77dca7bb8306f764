//! The mounts that hold secrets of given names. Without its accessor, only that tells where a mount was moved to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::requests::{Api, Engine, Mount, VaultReply};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::searches::MOST_CANDIDATES;
use crate::evidence::Search;
use crate::stores::{self, vault::Target};

/// Each costs a request for each mount that still looks alike.
const MOST_FOLDERS: usize = 4;

/// Each mount, with the names of the secrets and folders at its top.
type Tops = Arc<[(Mount, BTreeSet<String>)]>;

pub fn mounts(api: &Api, searches: &[&Search]) -> Vec<CheckResult<Vec<stores::Target>>> {
    let mut namespaces = BTreeMap::new();
    let answer = |search: &&Search| {
        let Search::Holding { container: stores::Target::Vault(own), contents } = search else {
            return Err(Unanswered::no_search());
        };
        let tops = namespaces.entry(own.namespace().to_owned()).or_insert_with(|| tops(api, own)).clone()?;
        let paths: Vec<_> = contents.iter().filter_map(|secret| path_within(own, secret)).collect();
        let mut alike = Vec::new();
        for (mount, top) in tops.iter().filter(|(mount, _)| mount.path != own.path() && !paths.is_empty()) {
            let has_tops = paths.iter().all(|path| path.split('/').next().is_some_and(|name| top.contains(name)));
            if has_tops && has_those_in_folders(api, own, mount, &paths)? {
                alike.extend(own.beside(&mount.path, "", false).map(stores::Target::Vault));
            }
        }
        Ok(alike)
    };
    searches.iter().map(answer).collect()
}

fn path_within<'a>(mount: &Target, secret: &'a stores::Target) -> Option<&'a str> {
    let stores::Target::Vault(secret) = secret else { return None };
    secret.path().strip_prefix(mount.path())?.strip_prefix('/')
}

/// Many mounts have a folder such as `prod`, so that alone is no likeness.
fn has_those_in_folders(api: &Api, place: &Target, mount: &Mount, paths: &[&str]) -> CheckResult<bool> {
    let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (folder, name) in paths.iter().filter_map(|path| path.rsplit_once('/')) {
        by_folder.entry(folder).or_default().push(name);
    }
    for (folder, names) in by_folder.into_iter().take(MOST_FOLDERS) {
        let held = names_in(api, place, mount, &format!("/{folder}"))?;
        if !names.into_iter().all(|name| held.contains(name)) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn tops(api: &Api, place: &Target) -> CheckResult<Tops> {
    let mounts = api.mounts(place)?;
    if mounts.len() > MOST_CANDIDATES {
        let why = format!("the server has more than {MOST_CANDIDATES} mounts");
        return Err(Unanswered::new(why, "look for the mount with `vault secrets list`"));
    }
    let top = |mount: &Mount| Ok((mount.clone(), names_in(api, place, mount, "")?));
    mounts.par_iter().map(top).collect::<CheckResult<Vec<_>>>().map(Arc::from)
}

/// A mount that the token may not list is not one whose secrets it has managed.
fn names_in(api: &Api, place: &Target, mount: &Mount, folder: &str) -> CheckResult<BTreeSet<String>> {
    let folder = match mount.engine {
        Engine::Kv1 => format!("{}{folder}", mount.path),
        Engine::Kv2(_) => format!("{}/metadata{folder}", mount.path),
        Engine::Other | Engine::Pki(_) => return Ok(BTreeSet::new()),
    };
    let VaultReply::Found(data) = api.list(place, &folder)? else { return Ok(BTreeSet::new()) };
    let keys = data["keys"].as_array().into_iter().flatten().filter_map(|key| key.as_str());
    Ok(keys.map(|key| key.trim_end_matches('/').to_owned()).collect())
}
