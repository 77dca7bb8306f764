//! Draws from each error what its pattern proves, and no more.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use super::conclusions::{Conclusions, FailedInstance, IdChange, Missing};
use super::context::LogContext;
use super::placed::PlacedError;
use super::relevance::Relevance;
use super::runs::{self, Runs};
use super::{answer, facts, phrasing, placing, stores};
use crate::config::Declared;
use crate::evidence::Status;
use crate::evidence::log::{Activity, Log, Noun, Proves};
use crate::state::{Address, State};
use crate::stores::{Inventory, Owns, Target, find_resource_type};

/// Whether any recognised error concerns what this state holds.
pub fn is_about(log: &Log, state: &State, inventory: &Inventory) -> bool {
    let context = LogContext::new(log, state, inventory, &|_| None, &|_| Declared::No);
    let placed = placing::place_all(&context);
    runs::judge(&context, &placed).iter().any(|&(_, relevance)| relevance == Relevance::ThisState)
}

/// `known` is what the cloud or the operator said, and `expected` whether an address belongs in this state.
pub fn conclude(
    log: &Log,
    state: &State,
    inventory: &Inventory,
    known: &dyn Fn(&Target) -> Option<Status>,
    expected: &dyn Fn(&Address) -> Declared,
) -> Conclusions {
    let context = LogContext::new(log, state, inventory, known, expected);
    let placed = placing::place_all(&context);
    let judged = runs::judge(&context, &placed);
    let usable =
        judged.iter().filter(|(error, relevance)| *relevance == Relevance::ThisState && !error.matched.named.masked);
    let usable = usable.map(|&(error, _)| error);
    Conclusions {
        facts: facts::proven_by(usable.clone()),
        failed: first_of_each(usable.clone().flat_map(failures), |it| (it.instance, it.target.clone())),
        missing: first_of_each(usable.clone().filter_map(missing), |it| it.address.clone()),
        destroyed: destroyed(log, &Runs::new(&context, &judged)),
        changed_ids: first_of_each(usable.filter_map(changed_id), |it| (it.owner, it.old.clone())),
        answers: answer::all(&judged),
    }
}

fn first_of_each<T, K: Eq + Hash>(items: impl Iterator<Item = T>, key: fn(&T) -> K) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(key(item))).collect()
}

fn failures(error: &PlacedError) -> Vec<FailedInstance> {
    let (context, pattern) = (error.context, error.pattern());
    if pattern.proves != Proves::OnlyFailure || error.status().is_some() {
        return Vec::new();
    }
    let instances = match (error.address(), error.target()) {
        (None, Some(vault)) if context.contents(vault).next().is_some() => context.contents(vault).collect(),
        (None, Some(object)) => context.producers(object).collect(),
        _ => error.instances.clone(),
    };
    let (why, next_step) = (phrasing::wording(pattern.kind).why, phrasing::usual_remedy(error));
    let failure = |instance| {
        let mut held = context.mentions(instance).iter().map(|mention| &mention.reference.target);
        let target = match error.target() {
            Some(subject) => held.find(|held| held.is_within(subject)).unwrap_or(subject),
            None => held.find(|held| pattern.kind.store().is_none_or(|store| store == held.store()))?,
        };
        let failure =
            || FailedInstance { instance, target: target.clone(), why: why.into(), next_step: next_step.clone() };
        context.settled(target).is_none().then(failure)
    };
    instances.into_iter().filter_map(failure).collect()
}

fn missing(error: &PlacedError) -> Option<Missing> {
    let (address, pattern, named) = (error.absent_address()?, error.pattern(), &error.matched.named);
    let store = stores::errors_of(pattern.kind.store()?);
    let owns = find_resource_type(&address.type_name).map(|resource_type| resource_type.owns);
    let (recoverable, import_id) = match pattern.proves {
        Proves::Exists => (false, store.import_id(error)),
        // A deleted key fails whatever it encrypts, so its error says nothing about the address.
        Proves::Deleted if owns.is_some() && pattern.noun != Some(Noun::Key) => {
            let target = error.target().filter(|_| owns == Some(Owns::Object));
            (true, target.and_then(|target| store.import_id_once_recovered(target)))
        }
        _ => return None,
    };
    let name = named.name.clone().or_else(|| named.vault.clone().filter(|_| pattern.noun == Some(Noun::Container)));
    let (address, reference) = (address.clone(), error.subject.clone());
    Some(Missing { address, reference, name, import_id, recoverable, says: phrasing::meaning(&[error]) })
}

fn changed_id(error: &PlacedError) -> Option<IdChange> {
    error.new_id.as_ref().map(|seen| IdChange { owner: seen.owner, old: seen.old.to_owned() })
}

fn destroyed(log: &Log, runs: &Runs) -> Vec<Address> {
    let mut last = BTreeMap::new();
    for line in log.progress.iter().filter(|line| runs.relevance(line.unit) == Some(Relevance::ThisState)) {
        if matches!(line.activity, Activity::Destroyed | Activity::Created) {
            last.insert(&line.address, line.activity);
        }
    }
    last.retain(|_, activity| *activity == Activity::Destroyed);
    last.into_keys().cloned().collect()
}
