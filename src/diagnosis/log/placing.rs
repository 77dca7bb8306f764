//! Finds the instances and the object that each error is about.

use std::collections::BTreeSet;

use super::context::LogContext;
use super::index::LazyIndex;
use super::placed::PlacedError;
use super::{changes, stores};
use crate::evidence::log::{Activity, ErrorClass, MatchedError, Proves};
use crate::state::{Address, Mode};
use crate::stores::{Mention, Reference, Role, Store, Target, Version};

pub fn place_all<'a>(context: &'a LogContext<'a>) -> Vec<PlacedError<'a>> {
    let placer = Placer { context, by_bare_name: LazyIndex::default() };
    context.log.errors.iter().map(|matched| placer.place(matched)).collect()
}

struct Placer<'a> {
    context: &'a LogContext<'a>,
    by_bare_name: LazyIndex<(Store, String), &'a Target>,
}

impl<'a> Placer<'a> {
    fn place(&self, matched: &'a MatchedError) -> PlacedError<'a> {
        let context = self.context;
        let mut error = PlacedError {
            context,
            matched,
            instances: matched.at.as_ref().map(|at| context.instances_at(at)).unwrap_or_default(),
            subject: None,
            is_spelled_out: false,
            named_instance: None,
            pinned_version: None,
            new_version: None,
            new_id: None,
        };
        let spelled_out = spelled_out(&error);
        if spelled_out.is_none() && matched.change.is_none() {
            place_by_id(&mut error);
        }
        if error.address().is_some_and(|address| address.mode != Mode::Managed) {
            error.pinned_version = error.configured("version");
        }
        error.is_spelled_out = spelled_out.is_some();
        error.subject = spelled_out.or_else(|| Some(Reference::new(self.inferred(&error)?, Version::Whole)));
        keep_holders(&mut error);
        error.new_version = changes::new_version(&error);
        error.new_id = changes::new_id(&error);
        error
    }

    /// The one object that the address, or a bare name, can mean.
    fn inferred(&self, error: &PlacedError) -> Option<Target> {
        let (proves, named) = (error.pattern().proves, &error.matched.named);
        if proves == Proves::Change || named.id.is_some() || error.is_about_the_state() {
            return None;
        }
        if !error.instances.is_empty() {
            let own = error.held().filter(|mention| mention.resource_type().is_some());
            // A consumer can fail for reasons of its own. So one of its references is blamed only if the error names
            // it, or proves nothing.
            let may_blame = named.name.is_some() || proves == Proves::Nothing;
            return only(error, own.map(target_of))
                .or_else(|| only(error, error.held().filter(|_| may_blame).map(target_of)));
        }
        match error.absent_address() {
            None => only(error, self.namesakes(error)),
            // The object that now has the name need not be the one that this address once had.
            Some(_) if proves == Proves::Exists => None,
            Some(address) => self
                .refreshed_at(error, address)
                .or_else(|| self.left_behind_by(error, address))
                .or_else(|| declared(error, address)),
        }
    }

    fn refreshed_at(&self, error: &PlacedError, address: &Address) -> Option<Target> {
        let at = |activity| self.context.progress_at(error.matched.unit, address, activity);
        let lines = at(Activity::Refreshing).chain(at(Activity::Destroying));
        only(error, lines.filter_map(|line| Some(self.context.inventory.canonicalize(line.reference.clone()?).target)))
    }

    /// The object of the error's name that the state still uses and no longer manages.
    fn left_behind_by(&self, error: &PlacedError, address: &Address) -> Option<Target> {
        let is_unique = stores::errors_of(error.matched.store()?).bare_name_is_unique();
        let is_dependent = |instance| self.context.dependents(address).binary_search(&instance).is_ok();
        let is_left_behind = |target: &Target| {
            let mut mentions = self.context.inventory.naming(target);
            mentions.clone().all(|mention| mention.role != Role::Producer)
                && (is_unique || mentions.any(|mention| mention.holder.instance().is_some_and(is_dependent)))
        };
        only(error, self.namesakes(error).filter(is_left_behind))
    }

    /// The state's objects that have the bare name in the error.
    fn namesakes(&self, error: &PlacedError) -> impl Iterator<Item = Target> {
        let entries = || {
            self.context.targets.iter().flat_map(|target| {
                let names = stores::errors_of(target.store()).bare_names(target);
                names.into_iter().map(move |name| ((target.store(), name), target))
            })
        };
        let key = error.matched.store().zip(error.matched.named.name.as_deref());
        let key = key.map(|(store, name)| (store, stores::errors_of(store).normal_name(name)));
        key.map_or(&[][..], |key| self.by_bare_name.get(&key, entries)).iter().map(|&target| target.clone())
    }
}

/// Old releases print no address, but their errors hold the id. What lies in a missing object is missing too.
fn place_by_id(error: &mut PlacedError) {
    let (context, words) = (error.context, &error.matched.structure.words);
    let holders = words.iter().map(|word| (word.reveal(), context.with_id(word.reveal())));
    let Some((id, holders)) = holders.into_iter().find(|(_, holders)| !holders.is_empty()) else { return };
    error.named_instance = holders.first().copied();
    if error.address().is_none() && error.matched.named.is_empty() {
        let lies_in = |&other: &usize| context.state.attributes(other).text("id").is_some_and(|own| own.contains(id));
        let dependents = context.state.dependents(holders[0]).into_iter().filter(lies_in);
        error.instances =
            holders.iter().copied().chain(dependents.filter(|_| error.class() == ErrorClass::NotFound)).collect();
        error.instances.sort_unstable();
        error.instances.dedup();
    }
}

/// An error about a deleted object often gives only its name. The configuration gives the rest.
fn declared(error: &PlacedError, address: &Address) -> Option<Target> {
    let is_deleted = error.pattern().proves == Proves::Deleted;
    only(error, is_deleted.then(|| error.context.declared_at(address)).flatten().into_iter())
}

fn target_of(mention: &Mention) -> Target {
    mention.reference.target.clone()
}

fn spelled_out(error: &PlacedError) -> Option<Reference> {
    let (context, named) = (error.context, &error.matched.named);
    let reference = match error.matched.store() {
        Some(store) => stores::errors_of(store).reference_in(named, context),
        None => named.reference.clone(),
    };
    let mut reference = context.inventory.canonicalize(reference?);
    let store = stores::errors_of(reference.target.store());
    if !context.has(&reference.target)
        && let Some(held) = error.held().find(|held| store.is_same_object(&held.reference.target, &reference.target))
    {
        reference.target = target_of(held);
    }
    Some(reference)
}

/// The candidate that fits the error, unless several do.
fn only(error: &PlacedError, candidates: impl Iterator<Item = Target>) -> Option<Target> {
    let mut fitting: BTreeSet<_> = candidates.filter(|target| could_mean(error, target)).collect();
    fitting.pop_first().filter(|_| fitting.is_empty())
}

fn could_mean(error: &PlacedError, target: &Target) -> bool {
    let (named, store) = (&error.matched.named, stores::errors_of(target.store()));
    error.matched.store().is_none_or(|store| store == target.store())
        && named.noun_allows(target)
        && named.name.as_ref().is_none_or(|name| store.bare_names(target).contains(&store.normal_name(name)))
}

/// Of a block's instances, keeps those that hold the subject.
fn keep_holders(error: &mut PlacedError) {
    let Some(subject) = error.target().filter(|_| error.instances.len() > 1) else { return };
    let holds =
        |&instance: &usize| error.context.mentions(instance).iter().any(|m| m.reference.target.is_within(subject));
    let holders: Vec<_> = error.instances.iter().copied().filter(holds).collect();
    if !holders.is_empty() {
        error.instances = holders;
    }
}
