//! One instance in the state's earlier versions: those of the backend, and the one that the operator gave.

use jiff::Timestamp;

use super::judge::Judge;
use super::{Assumption, Gap, Harmless, Ruling};
use crate::evidence::{PastInstance, Present, Watch};
use crate::plan::Change;
use crate::state::Address;
use crate::stores::Target;

/// A history of this many versions counts as long enough: any hidden change before it would have been applied by now.
const LONG_HISTORY: usize = 10;

pub struct InstancePast {
    /// Each with the label of its state, newest first.
    pub instances: Vec<(String, PastInstance)>,
    /// Why the instance may have had other values than these. `None` if its whole history is known.
    pub gap: Option<Gap>,
    /// Whether any earlier state was read.
    pub is_read: bool,
    pub is_long: bool,
    /// The state is its backend's first, and has the instance already.
    pub may_be_migrated: bool,
}

impl InstancePast {
    /// The ruling on a value that the instance had in none of its earlier states.
    pub fn with_no_earlier_value(&self) -> Ruling {
        if self.may_be_migrated {
            Ruling::assumed(Assumption::NotMigrated)
        } else {
            Ruling::Harmless(Harmless::NewValue)
        }
    }
}

impl Judge<'_> {
    /// As far as it is at hand. `target` finds the instance where it had another address.
    pub fn past_of(&self, change: &Change, target: Option<&Target>) -> InstancePast {
        let (state, evidence) = (self.subject.state, self.subject.evidence);
        let past = evidence.further.past.as_deref().filter(|past| past.watches.contains_key(&change.address));
        let states = past.map_or(&[][..], |past| &past.states);
        let mut found = Vec::new();
        for earlier in states {
            let instance = earlier.instances.get(&change.address);
            found.extend(instance.map(|instance| (earlier.serial, earlier.label.clone(), instance.clone())));
        }
        let given = evidence.snapshot_of(state);
        if let Some(snapshot) = given {
            let instance =
                watch(change, target, None).find_in(snapshot, Present { state, inventory: self.subject.inventory });
            found.extend(instance.map(|instance| (snapshot.state.serial, snapshot.label.clone(), instance)));
            found.sort_by_key(|(serial, ..)| std::cmp::Reverse(*serial));
        }
        let mut instances: Vec<_> = found.into_iter().map(|(_, label, instance)| (label, instance)).collect();
        instances.extend(self.before_repair(change));
        InstancePast {
            instances,
            gap: self.gap_in_past(&change.address).map(Gap::Past),
            is_read: given.is_some() || !states.is_empty() || self.is_first_state(),
            may_be_migrated: self.is_first_state() && self.recorded(change).is_some(),
            is_long: past.is_some_and(|past| past.kept >= LONG_HISTORY && !past.states.is_empty()),
        }
    }

    /// The instance in tfmend's own backup, where tfmend has given it another version.
    fn before_repair(&self, change: &Change) -> Option<(String, PastInstance)> {
        let backup = self.subject.evidence.repointed.get(change.recorded_address())?.before.as_ref()?;
        let instance = PastInstance::of(backup, backup.find(change.recorded_address())?, None);
        Some((format!("with serial {}, before tfmend's repair", backup.serial), instance))
    }

    /// Has the backend's earlier versions read, for the next round.
    pub fn want_past(&self, change: &Change, target: Option<&Target>, known_since: Option<Timestamp>) {
        if !self.is_first_state() {
            let watch = watch(change, target, known_since);
            self.wanted.borrow_mut().watches.insert(change.address.clone(), watch);
        }
    }

    /// Whether this is the backend's first state. If so, no saved refresh can have hidden a change.
    fn is_first_state(&self) -> bool {
        let state = self.subject.state;
        if state.lineage.is_empty() { state.instances.is_empty() && self.planned.has_state } else { state.serial <= 1 }
    }

    fn gap_in_past(&self, address: &Address) -> Option<String> {
        if self.is_first_state() {
            return None;
        }
        let past = self.subject.evidence.further.past.as_deref().filter(|past| past.watches.contains_key(address));
        let Some(past) = past else { return Some("they were not read".to_owned()) };
        if past.gap.is_some() {
            return past.gap.clone();
        }
        let Some(oldest) = past.states.last() else { return Some("there are none".to_owned()) };
        let is_before_its_life = self.recorded_at(address).is_some() && !oldest.instances.contains_key(address);
        if oldest.serial <= 1 || is_before_its_life {
            return None;
        }
        Some(format!("they begin only at serial {}", oldest.serial))
    }
}

fn watch(change: &Change, target: Option<&Target>, known_since: Option<Timestamp>) -> Watch {
    let (address, recorded_address) = (change.address.clone(), change.recorded_address().clone());
    Watch { address, recorded_address, target: target.cloned(), known_since }
}
