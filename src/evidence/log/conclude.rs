//! Draws from each case what its shape proves, and no more.

use std::collections::BTreeMap;

use super::case::Case;
use super::progress::Action;
use super::scene::{Bearing, Scene};
use super::shape::Proves;
use super::{Conclusions, Fact, Failure, IdChange, Missing, answer};
use crate::evidence::{Health, Presence, Status, VersionInfo};
use crate::state::Address;
use crate::stores::aws::Service;
use crate::stores::{Class, Owns, Recovery, Target, resource_type};

pub fn conclude(scene: &Scene) -> Conclusions {
    let cases = scene.cases();
    let mut conclusions =
        Conclusions { answers: answer::all(&cases), destroyed: destroyed(scene, &cases), ..Conclusions::default() };
    for case in cases.iter().filter(|case| case.bearing == Bearing::Here && !case.sighting.named.masked) {
        fact(case).into_iter().for_each(|fact| merge(&mut conclusions.facts, fact));
        add(&mut conclusions.failed, failures(case), |a, b| (a.instance, &a.target) == (b.instance, &b.target));
        add(&mut conclusions.missing, missing(case), |a, b| a.address == b.address);
        let changed = case.changed_id().map(|(owner, [old, _])| IdChange { owner, old: old.to_owned() });
        add(&mut conclusions.changed_ids, changed, IdChange::eq);
    }
    conclusions
}

fn add<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>, same: fn(&T, &T) -> bool) {
    for item in items {
        if !list.iter().any(|listed| same(listed, &item)) {
            list.push(item);
        }
    }
}

fn fact(case: &Case) -> Option<Fact> {
    let present = |versions: &[(&str, Health)]| {
        let versions = versions.iter().map(|&(id, health)| VersionInfo::new(id, health)).collect();
        Status::Present(Presence { versions, ..Presence::default() })
    };
    let (target, status) = match case.sighting.shape.proves {
        Proves::Nothing | Proves::Unverified(_) => return None,
        Proves::Deleted | Proves::Disabled => {
            (case.topic()?, Status::Recoverable { until: None, recovery: recovery(case) })
        }
        Proves::Version(health) => (case.topic()?, present(&[(case.version()?, health)])),
        Proves::Exists => (case.absent_address().and(case.topic())?, present(&[(case.version()?, Health::Usable)])),
        Proves::Change => {
            let (target, [old, new]) = case.changed_version()?;
            (target, present(&[(old, Health::Superseded), (new, Health::Usable)]))
        }
    };
    status.fits(&target).then(|| Fact { target, status, says: answer::meaning(case) })
}

pub fn recovery(case: &Case) -> Recovery {
    let disabled = matches!(case.sighting.shape.proves, Proves::Disabled | Proves::Version(Health::Disabled));
    Recovery {
        disabled,
        version: case.version().filter(|_| disabled).map(str::to_owned),
        location: case.sighting.named.location.as_deref().map(str::to_ascii_lowercase),
        ..Recovery::default()
    }
}

/// Keeps one fact for each object. Of two that disagree, the later one holds.
fn merge(facts: &mut Vec<Fact>, later: Fact) {
    let Some(fact) = facts.iter_mut().find(|fact| fact.target == later.target) else { return facts.push(later) };
    let (Status::Present(held), Status::Present(said)) = (&mut fact.status, &later.status) else {
        return *fact = later;
    };
    for version in &said.versions {
        match held.versions.iter_mut().find(|held| held.id == version.id) {
            // A version never becomes current again by being named again.
            Some(held) if version.health != Health::Usable => held.health = version.health,
            Some(_) => {}
            None => held.versions.push(version.clone()),
        }
    }
    if !fact.says.contains(&later.says) {
        fact.says = format!("{} {}", fact.says, later.says);
    }
}

fn failures(case: &Case) -> Vec<Failure> {
    let (scene, shape) = (case.scene, case.sighting.shape);
    let Proves::Unverified(why) = shape.proves else { return Vec::new() };
    if case.status().is_some() {
        return Vec::new();
    }
    let instances = match (case.address(), case.target()) {
        (None, Some(vault)) if !scene.contents(vault).is_empty() => scene.contents(vault),
        (None, Some(object)) => scene.producers(|target| target == object),
        _ => case.instances.clone(),
    };
    let failure = |instance| {
        let held = || scene.mentions(instance).iter().map(|mention| &mention.reference.target);
        let target = match case.target() {
            Some(subject) => held().find(|held| held.is_within(subject)).unwrap_or(subject),
            None => held().find(|held| shape.store.is_none_or(|store| store == held.store()))?,
        };
        let settle = answer::fill(shape.next, &[case]);
        scene.settled(target).is_none().then(|| Failure { instance, target: target.clone(), why: why.into(), settle })
    };
    instances.into_iter().filter_map(failure).collect()
}

fn missing(case: &Case) -> Option<Missing> {
    let (address, shape, named) = (case.absent_address()?, case.sighting.shape, &case.sighting.named);
    let owns = resource_type(&address.type_name).map(|row| row.owns);
    let (recoverable, import_id) = match shape.proves {
        Proves::Exists => (false, import_id(case)),
        // A pending key fails whatever it encrypts, and that says nothing of the address.
        Proves::Deleted if owns.is_some() && shape.noun != Some("key") => {
            let arn = case
                .target()
                .filter(|target| matches!(target, Target::Aws(aws) if aws.name_without_suffix().is_some()));
            (true, arn.filter(|_| owns == Some(Owns::Object)).map(Target::to_string))
        }
        _ => return None,
    };
    let name = named.name.clone().or_else(|| named.vault.clone().filter(|_| shape.noun == Some("vault")));
    let reference = case.subject.clone();
    Some(Missing { address: address.clone(), reference, name, import_id, recoverable, says: answer::meaning(case) })
}

pub fn import_id(case: &Case) -> Option<String> {
    let named = &case.sighting.named;
    match case.target() {
        Some(Target::Aws(target)) if target.service() == Service::Secret => None,
        // The configuration's spelling of the project, where the state knows it.
        Some(target @ Target::Google(_)) if target.class() == Class::Secret => Some(target.to_string()),
        _ if case.sighting.shape.noun == Some("parameter") => named.name.clone().or_else(|| named.id.clone()),
        _ => named.id.clone(),
    }
}

fn destroyed(scene: &Scene, cases: &[Case]) -> Vec<Address> {
    let runs = scene.runs(cases);
    let mut last = BTreeMap::new();
    for step in scene.log.steps.iter().filter(|step| runs.get(&step.unit) == Some(&Bearing::Here)) {
        if matches!(step.action, Action::Destroyed | Action::Created) {
            last.insert(&step.address, step.action);
        }
    }
    last.into_iter().filter(|&(_, action)| action == Action::Destroyed).map(|(address, _)| address.clone()).collect()
}
