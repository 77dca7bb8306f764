//! What a producer is computed from, and has left the state too: a key ring, or the `random_password` behind a secret.
//! Without it, the next apply replaces the key or makes a new password.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::config::Declared;
use crate::diagnosis::case::Case;
use crate::diagnosis::choose::{Candidate, choose};
use crate::diagnosis::draft::{Draft, DraftCause};
use crate::diagnosis::fault::Kind;
use crate::diagnosis::finding::{EvidenceLine, Finding, Remedy, Repair, Site};
use crate::diagnosis::rule::Outcome;
use crate::evidence::{Origin, Snapshot};
use crate::state::{Address, Mode, State};
use crate::stores::Role;

/// The snapshot's instances that the state lacks and the configuration may still have, as `dependencies` spell them.
pub struct LostInstances(BTreeMap<String, BTreeMap<Address, usize>>);

impl LostInstances {
    pub fn of(case: Case, snapshot: &Snapshot) -> Self {
        let (state, earlier) = (case.state, &snapshot.state);
        let present: HashSet<_> = (0..state.instances.len()).map(|index| state.address(index)).collect();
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
        Self(lost)
    }

    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.0.values().flat_map(BTreeMap::keys)
    }

    /// Those that an instance of the state, or of the snapshot, is computed from.
    pub fn needed_by(&self, state: &State, instance: usize) -> Vec<usize> {
        let (address, dependencies) = (state.address(instance), state.dependencies(instance));
        dependencies.iter().filter_map(|name| self.0.get(name)).flat_map(|it| used_by(&address, it)).collect()
    }
}

/// A finding for each lost instance, of no store's type, that a producer needs or the configuration still declares.
pub fn findings(case: Case, dropped: &[Finding], destroyed: &[Address]) -> Vec<Finding> {
    let Some(snapshot) = case.evidence.snapshot_of(case.state) else { return Vec::new() };
    let lost = LostInstances::of(case, snapshot);
    let put_back = dropped.iter().filter_map(|finding| match finding.site {
        Site::Missing(_, instance) => Some((&snapshot.state, instance?)),
        Site::Held(_) => None,
    });
    let producers = case.inventory.mentions.iter().filter(|it| it.role == Role::Producer && !lost.0.is_empty());
    let present = producers.filter_map(|mention| Some((case.state, mention.holder.instance()?)));
    let mut users = BTreeMap::new();
    for (state, instance) in put_back.chain(present) {
        users.extend(lost.needed_by(state, instance).into_iter().map(|needed| (needed, Some(state.address(instance)))));
    }
    let (destroyed, explained): (HashSet<_>, HashSet<_>) =
        (destroyed.iter().collect(), dropped.iter().map(|it| &it.address).collect());
    for (address, &instance) in lost.0.values().flatten() {
        if case.declares(address) == Declared::Yes
            && !destroyed.contains(address)
            && !explained.contains(&address.to_string())
        {
            users.entry(instance).or_default();
        }
    }
    users.retain(|&instance, _| snapshot.inventory.produced_by(instance).is_none());
    users.into_iter().map(|(instance, user)| finding(snapshot, instance, user)).collect()
}

/// Dependencies name no keys. The instance with the user's own keys is meant where there is one, and else all are.
fn used_by(user: &Address, instances: &BTreeMap<Address, usize>) -> Vec<usize> {
    let namesake = instances.keys().next().and_then(|first| instances.get(&first.with_keys_of(user)));
    let is_in_its_module = |(address, _): &(&Address, &usize)| address.with_keys_of(user).module == address.module;
    namesake.map_or_else(|| instances.iter().filter(is_in_its_module).map(|(_, &it)| it).collect(), |&it| vec![it])
}

fn finding(snapshot: &Snapshot, instance: usize, user: Option<Address>) -> Finding {
    let address = snapshot.state.address(instance);
    let (cause, site) = (DraftCause::Named(address.in_configuration()), Site::Missing(address, Some(instance)));
    let (evidence, summary) = match user {
        Some(user) => {
            (format!("{user} depends on it"), "missing from the state, and a secret or key is computed from it")
        }
        None => {
            ("the configuration declares it".to_owned(), "missing from the state, though the configuration declares it")
        }
    };
    let draft = Draft {
        evidence: vec![EvidenceLine::new(Origin::Previous, format!("{} has it, and {evidence}", snapshot.label))],
        if_left_alone: "The next apply creates it again. Everything that uses it gets a new value, or is replaced."
            .into(),
        ..Draft::new(site, Role::Producer, Kind::Dropped, cause, summary)
    };
    let text = "copy the instance from the earlier state";
    let candidate = Candidate::new(Repair::PutBack, text, Remedy::PutBack(None), Outcome::Holds(None));
    draft.finish(&snapshot.state, choose(vec![candidate], None, |_, _| None))
}
