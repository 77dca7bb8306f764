//! Draws from each error what its pattern proves, and no more.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use super::conclusions::{Conclusions, FailedInstance, HinderedInstance, IdChange, Missing, Reversion};
pub use super::context::Background;
use super::context::LogContext;
use super::placed::PlacedError;
use super::relevance::Relevance;
use super::remedy::LogRemedy;
use super::runs::{self, Runs};
use super::{answer, facts, phrasing, placing, printed_plan, refused_write, stores};
use crate::evidence::log::{Activity, ErrorClass, Log, Noun, Proves, Verb};
use crate::state::{Address, Mode, State};
use crate::stores::{Effect, Inventory, Owns, find_resource_type};

const FAILS_AGAIN: &str = "The next run fails in the same way, unless the cause has passed.";

/// Whether any recognised error, or a printed plan, concerns what this state holds.
pub fn is_about(log: &Log, state: &State, inventory: &Inventory) -> bool {
    let context = LogContext::new(log, state, inventory, Background::default());
    let placed = placing::place_all(&context);
    let judged = runs::judge(&context, &placed);
    judged.iter().any(|&(_, relevance)| relevance == Relevance::ThisState)
        || (judged.is_empty() && printed_plan::is_about(&context, &Runs::new(&context, &judged)))
}

pub fn conclude(log: &Log, state: &State, inventory: &Inventory, background: Background) -> Conclusions {
    let context = LogContext::new(log, state, inventory, background);
    let placed = placing::place_all(&context);
    let judged = runs::judge(&context, &placed);
    let usable =
        judged.iter().filter(|(error, relevance)| *relevance == Relevance::ThisState && !error.matched.named.masked);
    let usable = usable.map(|&(error, _)| error);
    let runs = Runs::new(&context, &judged);
    let plan = printed_plan::answer(&context, &runs);
    let failed = usable.clone().flat_map(failures).chain(plan.endangered);
    Conclusions {
        facts: facts::proven_by(usable.clone()),
        failed: first_of_each(failed, |it| (it.address.clone(), it.target.clone())),
        missing: first_of_each(usable.clone().filter_map(missing), |it| it.address.clone()),
        destroyed: destroyed(log, &runs),
        hindered: usable.clone().filter_map(hindered).collect(),
        reversions: usable.clone().filter_map(reversion).collect(),
        unpurged: usable
            .clone()
            .filter(|it| it.verb() == Some(Verb::Purge))
            .filter_map(|it| it.address().cloned())
            .collect(),
        changed_ids: first_of_each(usable.filter_map(changed_id), |it| (it.owner, it.old.clone())),
        answers: answer::all(log, &judged, plan.answers),
    }
}

fn first_of_each<T, K: Eq + Hash>(items: impl Iterator<Item = T>, key: fn(&T) -> K) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(key(item))).collect()
}

fn failures(error: &PlacedError) -> Vec<FailedInstance> {
    let (context, pattern) = (error.context, error.pattern());
    // A lookup that names no vault proves nothing about any object.
    let is_lookup = error.address().is_some_and(|address| address.mode != Mode::Managed);
    let only_fails = pattern.proves == Proves::OnlyFailure || (is_lookup && error.subject.is_none());
    if !only_fails || error.status().is_some() {
        return Vec::new();
    }
    let instances = match (error.address(), error.target()) {
        (None, Some(vault)) if context.contents(vault).next().is_some() => context.contents(vault).collect(),
        (None, Some(object)) => context.producers(object).collect(),
        _ => error.instances.clone(),
    };
    let (why, name) = (pattern.why, error.bare_name());
    let (next_step, effect) = match refused_write::of(error) {
        Some(refused) => (format!("{} {}", phrasing::next_step(error), refused.cure), refused_write::IF_LEFT_ALONE),
        None => (phrasing::next_step(error), FAILS_AGAIN),
    };
    let effect = Effect::plain(effect);
    let has_no_id = error.class() == ErrorClass::EmptyId && error.has_no_id();
    let failure = |(address, instance): (Address, Option<usize>)| {
        let mut held =
            instance.into_iter().flat_map(|it| context.mentions(it)).map(|mention| &mention.reference.target);
        let target = match (error.target(), pattern.kind.store()) {
            (Some(subject), _) => Some(held.find(|held| held.is_within(subject)).unwrap_or(subject)),
            // A consumer's other references have nothing to do with its failure.
            (None, _) if error.matched.is_general() || error.named_instance.is_some() => None,
            (None, None) if error.is_about_the_state() => None,
            (None, store) => held.find(|held| store.is_none_or(|store| store == held.store())),
        };
        let (why, next_step, name) = (
            if why.is_empty() { "the run could not read it" } else { why }.to_owned(),
            next_step.clone(),
            name.clone(),
        );
        let is_open = target.is_none_or(|target| context.settled(target).is_none());
        is_open.then(|| FailedInstance {
            address,
            instance,
            target: target.cloned(),
            name,
            has_no_id,
            why,
            next_step,
            effect,
        })
    };
    let absent = error.address().filter(|_| instances.is_empty()).map(|address| (address.clone(), None));
    instances.into_iter().map(|it| (context.state.address(it), Some(it))).chain(absent).filter_map(failure).collect()
}

fn missing(error: &PlacedError) -> Option<Missing> {
    let (address, pattern) = (error.absent_address()?, error.pattern());
    let owns = find_resource_type(&address.type_name).map(|resource_type| resource_type.owns);
    let (recoverable, import_id) = match pattern.proves {
        Proves::Exists => (false, stores::import_id(error)),
        // A deleted key fails whatever it encrypts, so its error says nothing about the address.
        Proves::Deleted if owns.is_some() && pattern.noun != Some(Noun::Key) => {
            let target = error.target().filter(|_| owns == Some(Owns::Object));
            (true, target.and_then(|target| stores::errors_of(target.store()).import_id_once_recovered(target)))
        }
        _ => return None,
    };
    let name = error.bare_name();
    let (address, reference) = (address.clone(), error.subject.clone());
    Some(Missing { address, reference, name, import_id, recoverable, says: phrasing::meaning(&[error]) })
}

fn hindered(error: &PlacedError) -> Option<HinderedInstance> {
    let address = error
        .address()
        .filter(|_| matches!(error.pattern().proves, Proves::Deleted | Proves::Disabled | Proves::Version(_)))?;
    let recover = match LogRemedy::decide(error) {
        LogRemedy::UsualWith(commands) | LogRemedy::Recover(commands) => commands,
        LogRemedy::Usual => Vec::new(),
        _ => return None,
    };
    let (says, next_step) = (phrasing::meaning(&[error]), phrasing::next_step(error));
    Some(HinderedInstance { address: address.clone(), reference: error.subject.clone()?, says, next_step, recover })
}

fn reversion(error: &PlacedError) -> Option<Reversion> {
    Some(Reversion { instance: *error.instances.first()?, attribute: error.matched.attribute.clone()? })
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
