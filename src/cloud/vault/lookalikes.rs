//! The mounts that hold secrets of given names. Without its accessor, only that tells where a mount was moved to.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::requests::{Api, Engine, Mount, VaultReply};
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::searches::MOST_CANDIDATES;
use crate::evidence::Search;
use crate::stores::{self, vault::Target};

/// Each mount's path, with the names of the secrets and folders at its top.
type Tops = Arc<[(String, BTreeSet<String>)]>;

pub fn mounts(api: &Api, searches: &[&Search]) -> Vec<CheckResult<Vec<stores::Target>>> {
    let mut namespaces = std::collections::BTreeMap::new();
    let answer = |search: &&Search| {
        let Search::Holding { container: stores::Target::Vault(own), contents } = search else {
            return Err(Unanswered::no_search());
        };
        let tops = namespaces.entry(own.namespace().to_owned()).or_insert_with(|| tops(api, own)).clone()?;
        let names: BTreeSet<_> = contents.iter().filter_map(|secret| top_name(own, secret)).collect();
        let alike = tops.iter().filter(|(path, held)| path != own.path() && !names.is_empty() && names.is_subset(held));
        Ok(alike.filter_map(|(path, _)| own.beside(path, "", false)).map(stores::Target::Vault).collect())
    };
    searches.iter().map(answer).collect()
}

fn top_name(mount: &Target, secret: &stores::Target) -> Option<String> {
    let stores::Target::Vault(secret) = secret else { return None };
    secret.path().strip_prefix(mount.path())?.split('/').nth(1).map(str::to_owned)
}

fn tops(api: &Api, place: &Target) -> CheckResult<Tops> {
    let mounts = api.mounts(place)?;
    if mounts.len() > MOST_CANDIDATES {
        let why = format!("the server has more than {MOST_CANDIDATES} mounts");
        return Err(Unanswered::new(why, "look for the mount with `vault secrets list`"));
    }
    mounts
        .par_iter()
        .map(|mount| Ok((mount.path.clone(), names_at_top(api, place, mount)?)))
        .collect::<CheckResult<Vec<_>>>()
        .map(Arc::from)
}

/// A mount that the token may not list is not one whose secrets it has managed.
fn names_at_top(api: &Api, place: &Target, mount: &Mount) -> CheckResult<BTreeSet<String>> {
    let folder = match mount.engine {
        Engine::Kv1 => mount.path.clone(),
        Engine::Kv2(_) => format!("{}/metadata", mount.path),
        Engine::Other => return Ok(BTreeSet::new()),
    };
    let VaultReply::Found(data) = api.list(place, &folder)? else { return Ok(BTreeSet::new()) };
    let keys = data["keys"].as_array().into_iter().flatten().filter_map(|key| key.as_str());
    Ok(keys.map(|key| key.trim_end_matches('/').to_owned()).collect())
}
