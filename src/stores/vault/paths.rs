//! A Vault path has no shape of its own, so it is known by the mounts and secrets that the state manages or reads.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::Target;
use crate::state::State;
use crate::stores::place::places;
use crate::stores::scanner::{Scanner, is_number, within};
use crate::stores::{self, Holder, Mention, Reference, Version};

const PATH: &str = "-_./";

fn targets(mentions: &[Mention]) -> impl Iterator<Item = &Target> {
    mentions.iter().filter_map(|mention| match &mention.reference.target {
        stores::Target::Vault(target) => Some(target),
        _ => None,
    })
}

/// Gives each plain path the longest known mount that it lies under.
pub(in crate::stores) fn settle_mounts(mentions: &mut [Mention]) {
    let mounts: BTreeSet<_> =
        targets(mentions).filter_map(|t| Some((t.namespace().to_owned(), t.mount()?.to_owned()))).collect();
    for mention in mentions {
        if let stores::Target::Vault(target) = &mut mention.reference.target
            && target.mount().is_none()
            && let Some(settled) = mounts
                .iter()
                .rev()
                .filter(|(namespace, _)| namespace == target.namespace())
                .find_map(|(namespace, mount)| {
                    Target::new(namespace, mount, target.path().strip_prefix(mount.as_str())?.strip_prefix('/')?, false)
                })
        {
            *target = settled;
        }
    }
}

/// Version 2 secrets by `MOUNT/data/NAME`, each with the instance that names it, if that is in the state searched.
#[derive(Default)]
pub(in crate::stores) struct Paths(HashMap<String, Vec<(Target, Option<Holder>)>>);

impl Paths {
    pub fn of<'a>(named: impl Iterator<Item = (&'a stores::Target, Option<Holder>)>) -> Self {
        let mut paths = Self::default();
        for (target, holder) in named {
            if let stores::Target::Vault(target) = target
                && target.is_versioned()
            {
                paths.0.entry(target.api_path()).or_default().push((target.clone(), holder));
            }
        }
        paths
    }

    pub fn has(&self, target: &stores::Target) -> bool {
        matches!(target, stores::Target::Vault(target) if self.0.contains_key(&target.api_path()))
    }

    /// Finds each path, with or without `?version=N`.
    pub fn find(&self, state: &State, holders: &[Holder]) -> Vec<Mention> {
        let known = &self.0;
        if known.is_empty() {
            return Vec::new();
        }
        let may_hold = |holder: &&Holder| {
            holder.instance().is_none_or(|index| {
                state.raw_attributes(index).contains("/data/")
                    && !state.resource_of(index).type_name.starts_with("vault_kv_")
            })
        };
        let search = |&holder: &Holder| {
            let mut found = Vec::new();
            places(state, holder, &holder.values(state), |place| {
                for (at, _) in place.text.match_indices("/data/") {
                    let word = at - place.text[..at].bytes().rev().take_while(|&byte| within(byte, PATH)).count();
                    let mut scanner = Scanner::new(place.text, word);
                    let end = word + scanner.run(PATH).trim_end_matches('.').len();
                    // The path may follow a server's `/v1/`.
                    let starts = std::iter::once(word)
                        .chain(place.text[word..at].match_indices("/v1/").map(|(v1, _)| word + v1 + 4));
                    let named = |start| Some((start, meant(state, holder, known.get(place.text.get(start..end)?)?)?));
                    let Some((start, target)) = starts.into_iter().find_map(named) else { continue };
                    let version =
                        scanner.after("?version=", "", 1, 18).filter(|number| is_number(number) && *number != "0");
                    let text = &place.text[start..version.map_or(end, |_| scanner.at)];
                    let version = version.map_or(Version::Latest, |number| Version::Exact(number.into()));
                    found.push(place.mention(text, Reference::new(stores::Target::Vault(target.clone()), version)));
                }
            });
            found
        };
        holders.par_iter().filter(may_hold).flat_map_iter(search).collect()
    }
}

/// A path does not say its namespace. Where several have it, what the holder is computed from must decide.
fn meant<'a>(state: &State, holder: Holder, candidates: &'a [(Target, Option<Holder>)]) -> Option<&'a Target> {
    let sole = |targets: BTreeSet<&'a Target>| targets.first().copied().filter(|_| targets.len() == 1);
    let feeds = |other: Option<Holder>| {
        holder.instance().zip(other.and_then(Holder::instance)).is_some_and(|(own, other)| state.depends_on(own, other))
    };
    sole(candidates.iter().map(|(target, _)| target).collect())
        .or_else(|| sole(candidates.iter().filter(|(_, other)| feeds(*other)).map(|(target, _)| target).collect()))
}
