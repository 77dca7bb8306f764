//! The names that containers had before tfmend recorded their moves.
//!
//! A store finds a moved container by its id. Once the stack that manages it is repaired, no state has that id under
//! the old name, and the stacks that still use that name would take the container for deleted.

use foldhash::HashSet;

use super::{Inputs, Loaded};
use crate::backend::WriteStatus;
use crate::evidence::Question;
use crate::repair::StateChange;
use crate::stores::{Class, Mention, Role, Target};

/// Adds the container's id to each question about one of its former names. With that id, the store can report the move.
pub fn add_ids<'a>(inputs: &Inputs, states: impl Iterator<Item = &'a Loaded>, questions: &mut [Question]) {
    let lacks_id =
        |question: &&mut Question| question.target.class() == Class::Container && question.unique_ids.is_empty();
    let mut open = Vec::from_iter(questions.iter_mut().filter(lacks_id));
    if open.is_empty() {
        return;
    }
    for (former, id) in states.flat_map(|loaded| in_history(inputs, loaded)) {
        for question in open.iter_mut().filter(|question| question.target == former) {
            question.unique_ids.push(id.clone());
        }
    }
}

/// Each former name, with the id that the container had then and still has.
fn in_history(inputs: &Inputs, loaded: &Loaded) -> Vec<(Target, String)> {
    let manages_container = |it: &Mention| it.role == Role::Producer && it.reference.target.class() == Class::Container;
    if !loaded.inventory.mentions.iter().any(manages_container) {
        return Vec::new();
    }
    let (entries, mut names, mut with_other_id) = (inputs.past_writes(loaded), Vec::new(), HashSet::default());
    let standing = entries.iter().filter(|entry| entry.status == WriteStatus::Done && entry.undoes.is_none());
    for patch in standing.filter_map(|entry| entry.patch().ok()) {
        for change in patch.changes.iter().filter(|change| matches!(change, StateChange::Repoint { .. })) {
            let Some(instance) = loaded.state.find(change.address()) else { continue };
            let Some(own) = loaded.inventory.produced_by(instance).map(|mention| &mention.reference) else { continue };
            let Some(id) = own.unique_id.as_deref().filter(|_| own.target.class() == Class::Container) else {
                continue;
            };
            // The newest write comes first. Before the one that gave it this id, the instance stood for another container.
            if change.sets().iter().any(|set| set.new.as_ref().and_then(|new| new.as_str()) == Some(id)) {
                with_other_id.insert(instance);
            }
            if with_other_id.contains(&instance) {
                continue;
            }
            let renaming = change.sets().iter().find(|set| set.name() == "id");
            let former = renaming.and_then(|set| own.target.renamed(set.old.as_ref()?.as_str()?));
            names.extend(former.map(|former| (former, id.to_owned())));
        }
    }
    names
}
