//! A Vault path has no shape of its own, so it is known by the mounts and secrets that the state manages or reads.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Target;
use crate::state::State;
use crate::stores::bare_names::NameTable;
use crate::stores::place::{Place, places};
use crate::stores::scanner::{Scanner, is_number, within};
use crate::stores::schemes::{UrlQuery, is_template, version_after_key};
use crate::stores::{self, Holder, Mention, Reference, Version};

pub(super) const VERSION_MARKER: &str = "?version=";
const PATH: &str = "-_./";
const VALS_SCHEMES: [&str; 2] = ["ref+vault://", "ref+openbao://"];

fn targets(mentions: &[Mention]) -> impl Iterator<Item = &Target> {
    mentions.iter().filter_map(|mention| match &mention.reference.target {
        stores::Target::Vault(target) => Some(target),
        _ => None,
    })
}

/// Gives each plain path the longest known mount that it lies under.
pub(super) fn complete_mounts(mentions: &mut [Mention]) {
    let mounts: BTreeSet<_> =
        targets(mentions).filter_map(|target| target.beside(target.mount()?, "", false)).collect();
    for mention in mentions {
        let stores::Target::Vault(target) = &mut mention.reference.target else { continue };
        let inside = |mount: &Target| {
            let name = target.path().strip_prefix(mount.path())?.strip_prefix('/')?;
            mount.beside(mount.path(), name, false).filter(|_| mount.is_beside(target))
        };
        if let Some(completed) = mounts.iter().rev().filter(|_| target.mount().is_none()).find_map(inside) {
            *target = completed;
        }
    }
}

/// Finds each known `MOUNT/data/NAME`, with or without `?version=N` or `#KEY#N`, and each known path that vals reads.
pub(super) fn find(state: &State, holders: &[Holder], known: &NameTable) -> Vec<Mention> {
    let may_hold = |holder: &&Holder| {
        holder.instance().is_none_or(|index| {
            let json = state.raw_attributes(index);
            (json.contains("/data/") || json.contains("ref+"))
                && !state.resource_of(index).type_name.starts_with("vault_kv_")
        })
    };
    let search = |&holder: &Holder| {
        let mut found = Vec::new();
        places(state, holder, &holder.values(state), |place| {
            found.extend(place.text.match_indices("/data/").filter_map(|(at, _)| path_around(place, at, known)));
            for (at, scheme) in VALS_SCHEMES.iter().flat_map(|scheme| place.text.match_indices(scheme)) {
                found.extend(read_by_vals(place, at + scheme.len(), known));
            }
        });
        found
    };
    holders.par_iter().filter(may_hold).flat_map_iter(search).collect()
}

fn path_around(place: &Place, at: usize, known: &NameTable) -> Option<Mention> {
    let word = at - place.text[..at].bytes().rev().take_while(|&byte| within(byte, PATH)).count();
    let mut scanner = Scanner::new(place.text, word);
    let end = word + scanner.run(PATH).trim_end_matches('.').len();
    // The path may follow a server's `/v1/`.
    let mut starts =
        std::iter::once(word).chain(place.text[word..at].match_indices("/v1/").map(|(v1, _)| word + v1 + 4));
    let named = |start| Some((start, meant(place.state, place.holder, known.get(place.text.get(start..end)?)?)?));
    let (start, target) = starts.find_map(named)?;
    // bank-vaults and argocd-vault-plugin put the version after the key.
    let is_injected = ["vault:", "bao:", "path:"].iter().any(|prefix| place.text[..start].ends_with(prefix));
    let version = scanner.after(VERSION_MARKER, "", 1, 18);
    let version = version.or_else(|| version_after_key(&mut scanner).filter(|_| is_injected));
    let version = version.filter(|number| is_number(number) && *number != "0");
    let text = &place.text[start..version.map_or(end, |_| scanner.at)];
    let version = version.map_or(Version::Latest, |number| Version::Exact(number.into()));
    Some(place.mention(text, Reference::new(target.clone(), version)))
}

/// vals takes a path with or without `/data/`, and options in a query.
fn read_by_vals(place: &Place, start: usize, known: &NameTable) -> Option<Mention> {
    let mut scanner = Scanner::new(place.text, start);
    let path = scanner.run(PATH).trim_end_matches('.');
    if is_template(&scanner) {
        return None;
    }
    let with_data = path.match_indices('/').map(|(at, _)| format!("{}/data{}", &path[..at], &path[at..]));
    let candidates = known.get(path).or_else(|| with_data.into_iter().find_map(|path| known.get(&path)))?;
    let (target, query) = (meant(place.state, place.holder, candidates)?, UrlQuery::read(&mut scanner));
    let stores::Target::Vault(secret) = target else { return None };
    if query.get("namespace").is_some_and(|namespace| namespace.trim_matches('/') != secret.namespace()) {
        return None;
    }
    let (version, end) = match query.shown("version").filter(|(number, _)| is_number(number) && *number != "0") {
        Some((number, end)) => (Version::Exact(number.into()), end),
        None if query.get("version").is_some() => (Version::Whole, start + path.len()),
        None => (Version::Latest, start + path.len()),
    };
    Some(place.mention(&place.text[start..end], Reference::new(target.clone(), version)))
}

/// A path does not say its server or namespace. Where several have it, what the holder is computed from must decide.
fn meant<'a>(
    state: &State,
    holder: Holder,
    candidates: &'a [(stores::Target, Option<Holder>)],
) -> Option<&'a stores::Target> {
    let sole = |targets: BTreeSet<&'a stores::Target>| targets.first().copied().filter(|_| targets.len() == 1);
    let feeds = |other: Option<Holder>| {
        holder.instance().zip(other.and_then(Holder::instance)).is_some_and(|(own, other)| state.depends_on(own, other))
    };
    sole(candidates.iter().map(|(target, _)| target).collect())
        .or_else(|| sole(candidates.iter().filter(|(_, other)| feeds(*other)).map(|(target, _)| target).collect()))
}
