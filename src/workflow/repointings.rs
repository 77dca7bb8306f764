//! Which instances tfmend has pointed at a value from outside Terraform. After that, the state alone no longer shows it.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::inputs::read_earlier;
use super::{Inputs, Loaded};
use crate::backend::WriteStatus;
use crate::evidence::Repointing;
use crate::repair::{Patch, StateChange};
use crate::state::{Address, Node, State};
use crate::stores::find_resource_type;

pub type Repointings = BTreeMap<Address, Repointing>;

/// From the history of this state's writes.
pub fn recorded(inputs: &Inputs, loaded: &Loaded) -> Repointings {
    let mut repointings = Repointings::new();
    let entries = inputs.past_writes(loaded);
    for entry in entries.iter().rev().filter(|entry| entry.status == WriteStatus::Done && entry.undoes.is_none()) {
        let Ok(patch) = entry.patch() else { continue };
        add(&mut repointings, &patch, loaded, || Some(Arc::new(read_earlier(&entry.backup, loaded).ok()?.state)));
    }
    repointings
}

/// `loaded` is a state after the patch, and `before` gives the one before it.
pub fn add(repointings: &mut Repointings, patch: &Patch, loaded: &Loaded, before: impl Fn() -> Option<Arc<State>>) {
    let earlier = std::cell::LazyCell::new(before);
    for change in &patch.changes {
        let address = change.address();
        let Some(resource_type) = find_resource_type(&address.type_name) else { continue };
        let Some(writing) = &resource_type.applying.value else { continue };
        let Some(held) = loaded.state.find(address).map(|instance| loaded.state.attributes(instance)) else { continue };
        let new_id = change.sets().iter().find(|set| set.name() == "id").and_then(|set| set.new.as_ref()?.as_str());
        let imported_id = match change {
            StateChange::PutBack { object, snapshot, .. } if snapshot.serial == patch.serial => object.id.as_deref(),
            _ => None,
        };
        // In a re-created secret, a version can have its namesake's id, and only its time tells them apart.
        let is_namesake = new_id.is_none() && resource_type.is_one_version() && has_time_from(change, &held);
        let Some(id) = held.text("id").filter(|id| is_namesake || new_id.or(imported_id) == Some(id)) else { continue };
        // The backup is read only where it can matter.
        let block = loaded.config.as_ref().and_then(|config| config.block(address));
        let is_enforced =
            block.is_some_and(|block| writing.arguments.iter().any(|it| block.sets(it) && !block.ignores(it)));
        // A successor's value may well be the configured one, so after a move only a plan can warn.
        let before = (is_enforced && !patch.moved.contains(address)).then(|| Option::clone(&earlier)).flatten();
        repointings.insert(address.clone(), Repointing { id: id.to_owned(), before });
    }
}

/// Whether the instance still has a time that the change gave it. A refresh may spell that time differently.
fn has_time_from(change: &StateChange, held: &Node) -> bool {
    let time = |text: Option<&str>| text?.parse::<Timestamp>().ok();
    change.sets().iter().any(|set| {
        let given = time(set.new.as_ref().and_then(|new| new.as_str()));
        given.is_some() && given == time(held.text(&set.name()))
    })
}
