//! The order in which stacks are repaired and applied: each after those that it reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Loaded;
use crate::evidence::{Absentees, Evidence, Providers};
use crate::stores::{Role, Target};

/// Sorts each stack after those that it reads. Unrelated stacks, and stacks in a cycle, keep their given order.
pub fn producers_first(states: Vec<Arc<Loaded>>, evidence: &Evidence) -> Vec<Arc<Loaded>> {
    if states.len() < 2 {
        return states;
    }
    let mut producers: HashMap<Target, Vec<usize>> = HashMap::default();
    for (index, loaded) in states.iter().enumerate() {
        managed(loaded).into_iter().for_each(|target| producers.entry(target).or_default().push(index));
    }
    // After a forget, only the configuration shows who makes an object.
    if states.iter().any(|loaded| loaded.inventory.targets().any(|target| !producers.contains_key(&target))) {
        for (index, targets) in
            states.par_iter().map(|it| declared(it, evidence)).collect::<Vec<_>>().iter().enumerate()
        {
            targets.iter().for_each(|target| producers.entry(target.clone()).or_default().push(index));
        }
    }
    let suppliers = |(own, loaded): (usize, &Arc<Loaded>)| {
        let mut suppliers = BTreeSet::from_iter(whose_outputs_are_read(loaded, &states).into_iter().map(|(_, it)| it));
        for target in loaded.inventory.targets() {
            // A stack that already manages the new name still supplies the stacks that use the old name.
            let names = evidence.relocations.iter().filter_map(|it| it.place_of(&target)).chain([target.clone()]);
            let found: Vec<_> = names.filter_map(|name| producers.get(&name)).flatten().copied().collect();
            if !found.contains(&own) {
                suppliers.extend(found);
            }
        }
        suppliers.remove(&own);
        suppliers
    };
    let needs: Vec<_> = states.par_iter().enumerate().map(suppliers).collect();
    let (mut waiting, mut ordered) = (BTreeSet::from_iter(0..states.len()), Vec::new());
    while let Some(&first) = waiting.first() {
        let ready = waiting.iter().copied().find(|&index| needs[index].is_disjoint(&waiting)).unwrap_or(first);
        waiting.remove(&ready);
        ordered.push(states[ready].clone());
    }
    ordered
}

fn managed(loaded: &Loaded) -> HashSet<Target> {
    let producers = loaded.inventory.mentions.iter().filter(|mention| mention.role == Role::Producer);
    producers.map(|mention| mention.reference.target.clone()).collect()
}

fn declared(loaded: &Loaded, evidence: &Evidence) -> Vec<Target> {
    let absent = Absentees::of(&loaded.state, &loaded.inventory, evidence.providers(loaded.config.as_deref()));
    absent.named.into_iter().map(|absent| absent.named.target).collect()
}

/// The name of the stack whose configuration has `target`, while its state does not.
pub fn declaring(stacks: &[Arc<Loaded>], target: &Target, evidence: &Evidence) -> Option<String> {
    let declares = |loaded: &&Arc<Loaded>| {
        // The evidence is another stack's, so its plan says nothing here.
        let providers = Providers { plan: None, ..evidence.providers(loaded.config.as_deref()) };
        if loaded.absent.get().is_none() {
            _ = loaded.absent.set(Arc::new(Absentees::of(&loaded.state, &loaded.inventory, providers)));
        }
        loaded.absent.get().is_some_and(|absent| absent.named.iter().any(|it| it.named.target == *target))
    };
    stacks.iter().find(declares).map(|loaded| loaded.source.name())
}

/// Each data source that reads one of the states, with that state.
pub fn whose_outputs_are_read(reader: &Loaded, states: &[Arc<Loaded>]) -> Vec<(usize, usize)> {
    let mut suppliers = Vec::new();
    for instance in 0..reader.state.instances.len() {
        if !reader.state.resource_of(instance).reads_other_state() {
            continue;
        }
        let attributes = reader.state.attributes(instance);
        let is_read = |&other: &usize| states[other].source.is_named_by(&attributes, &reader.source);
        suppliers.extend((0..states.len()).filter(is_read).map(|supplier| (instance, supplier)));
    }
    suppliers
}
