//! What a producer is computed from, and has left the state too: a key ring, or the `random_password` behind a secret.
//! Without it, the next apply replaces the key or makes a new password.

use std::collections::BTreeMap;

use super::{Action, Case, Finding, Kind, Place, Repair};
use crate::config::Declared;
use crate::evidence::{Origin, Snapshot};
use crate::state::{Address, Mode};
use crate::stores::Role;

/// Gives each put-back what it must bring, and returns a finding for each such instance that is of no store's type.
pub fn findings(case: Case, dropped: &mut [Finding]) -> Vec<Finding> {
    let Some(snapshot) = case.evidence.snapshot_of(case.state) else { return Vec::new() };
    let (earlier, lost) = (&snapshot.state, lost_instances(case, snapshot));
    if lost.is_empty() {
        return Vec::new();
    }
    let needs = |address: &Address, dependencies: Vec<String>| -> Vec<usize> {
        let candidates = dependencies.iter().filter_map(|name| lost.get(name));
        candidates.flat_map(|instances| used_by(address, instances)).collect()
    };
    let mut users: BTreeMap<usize, String> = BTreeMap::new();
    for finding in dropped.iter_mut() {
        let Place::Missing(address, Some(instance)) = &finding.place else { continue };
        finding.brings = needs(address, earlier.dependencies(*instance));
        users.extend(finding.brings.iter().map(|&needed| (needed, finding.address.clone())));
    }
    let producers = case.inventory.mentions.iter().filter(|mention| mention.role == Role::Producer);
    for instance in producers.filter_map(|mention| mention.holder.instance()) {
        let address = case.state.address(instance);
        let needed = needs(&address, case.state.dependencies(instance));
        users.extend(needed.into_iter().map(|needed| (needed, address.to_string())));
    }
    users.retain(|&instance, _| snapshot.inventory.produced_by(instance).is_none());
    users.into_iter().map(|(instance, user)| finding(snapshot, instance, &user)).collect()
}

/// The snapshot's resources that the state lacks and the configuration may still have, as `dependencies` spell them.
fn lost_instances(case: Case, snapshot: &Snapshot) -> BTreeMap<String, BTreeMap<Address, usize>> {
    let (state, earlier) = (case.state, &snapshot.state);
    let present: foldhash::HashSet<_> = (0..state.instances.len()).map(|index| state.address(index)).collect();
    let mut lost: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for (index, instance) in earlier.instances.iter().enumerate() {
        let address = earlier.address(index);
        let is_moved = || case.config.is_some_and(|config| present.contains(&config.after_moves(&address)));
        if address.mode == Mode::Managed
            && instance.deposed.is_none()
            && !instance.tainted
            && !present.contains(&address)
            && !is_moved()
            && case.declares(&address) != Declared::No
        {
            lost.entry(address.in_configuration()).or_default().insert(address, index);
        }
    }
    lost
}

/// Dependencies name no keys. The instance with the user's own keys is meant where there is one, and else all are.
fn used_by(user: &Address, instances: &BTreeMap<Address, usize>) -> Vec<usize> {
    let namesake = instances.keys().next().and_then(|first| instances.get(&first.with_keys_of(user)));
    let is_in_its_module = |(address, _): &(&Address, &usize)| address.with_keys_of(user).module == address.module;
    namesake.map_or_else(|| instances.iter().filter(is_in_its_module).map(|(_, &it)| it).collect(), |&it| vec![it])
}

fn finding(snapshot: &Snapshot, instance: usize, user: &str) -> Finding {
    let address = snapshot.state.address(instance);
    let mut finding = Finding {
        address: address.to_string(),
        kind: Kind::Dropped,
        cause_name: address.in_configuration(),
        summary: "left the state, and a secret or key is computed from it".to_owned(),
        if_left_alone: "The next apply creates it again. What is computed from it gets a new value, or is replaced.".into(),
        ..Finding::blank(Place::Missing(address, Some(instance)), Role::Producer)
    };
    finding.note(Origin::Previous, format!("{} has it, and {user} depends on it", snapshot.label));
    finding.offer(Repair::PutBack, "copy the instance from the earlier snapshot", Action::PutBack(None));
    finding
}
