//! An apply that could not save its state leaves `errored.tfstate`. The next apply knows nothing of what only that file has.

use foldhash::HashSet;

use super::judge::Judge;
use super::{Doubt, Harm, HarmCause, Ruling, Uncertainty};
use crate::evidence::Snapshot;
use crate::plan::Action;
use crate::state::{Mode, State};
use crate::stores::{HarmKind, find_valuable};

pub fn rulings(judge: &Judge) -> Vec<Ruling> {
    let conflict = |address| Ruling::doubt(address, Uncertainty::UnsavedConflict);
    [of_file(judge), judge.subject.unsaved_conflicts.iter().map(conflict).collect()].concat()
}

fn of_file(judge: &Judge) -> Vec<Ruling> {
    let state = judge.subject.state;
    match &judge.planned.unsaved {
        None => Vec::new(),
        Some(Err(why)) => {
            vec![Ruling::Doubt(Doubt { address: None, why: Uncertainty::UnsavedUnreadable(why.clone()), allow: None })]
        }
        // A first apply that fails in this way leaves the backend without any state.
        Some(Ok(unsaved)) if unsaved.state.lineage == state.lineage || state.lineage.is_empty() => {
            against(judge, unsaved)
        }
        Some(Ok(_)) => Vec::new(),
    }
}

fn against(judge: &Judge, Snapshot { state: unsaved, inventory, .. }: &Snapshot) -> Vec<Ruling> {
    let state = judge.subject.state;
    let can_be_pushed = unsaved.serial > state.serial || state.instances.is_empty();
    let recorded: HashSet<_> = (0..state.instances.len()).filter_map(|instance| identity(state, instance)).collect();
    let (mut harms, mut doubts) = (Vec::new(), Vec::new());
    for instance in (0..unsaved.instances.len()).filter(|&it| unsaved.resource_of(it).mode == Mode::Managed) {
        let address = unsaved.address(instance);
        let (twin, change) = (state.find(&address), judge.plan.change_of_recorded(&address));
        let is_recorded = identity(unsaved, instance).map_or(twin.is_some(), |it| recorded.contains(&it));
        if is_recorded || change.is_some_and(|change| change.is_import) {
            let differs = |twin| !state.attributes(twin).equals(&unsaved.attributes(instance));
            if can_be_pushed && twin.is_some_and(differs) {
                doubts.push(Ruling::doubt(&address, Uncertainty::UnsavedValues));
            }
            continue;
        }
        // Once the state has moved on, what it lacks may have been deleted since, unless the plan makes it again.
        if unsaved.serial < state.serial && change.is_none_or(|change| change.action != Action::Create) {
            continue;
        }
        let target = inventory.produced_by(instance).map(|mention| mention.reference.target.clone());
        let harm = Harm::new(address, HarmKind::Unmanage, target, HarmCause::Unsaved { can_be_pushed });
        let noun = find_valuable(&harm.address.type_name).map_or(harm.noun, |valuable| valuable.noun);
        harms.push(Ruling::harm(Harm { noun, ..harm }));
    }
    if harms.is_empty() { doubts } else { harms }
}

/// An object's type and id. Some types give the same id to all of their objects.
fn identity(state: &State, instance: usize) -> Option<(&str, String)> {
    let id = state.attributes(instance).text("id").filter(|id| *id != "none")?.to_owned();
    Some((&state.resource_of(instance).type_name, id))
}
