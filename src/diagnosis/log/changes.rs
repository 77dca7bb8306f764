//! Finds in the state the version or the id that changed during a run.

use super::placed::{NewIdSeen, NewVersionSeen, PlacedError};
use super::stores::ID_ATTRIBUTES;
use crate::state::Mode;

/// A shorter version id, with no reference around it, could match by chance.
const SHORTEST_BARE_VERSION: usize = 32;

pub fn new_version<'a>(error: &PlacedError<'a>) -> Option<NewVersionSeen<'a>> {
    let change = error.matched.change.as_ref()?;
    if let Some([old, new]) = &change.versions {
        let target = error.target()?.clone();
        return Some(NewVersionSeen { target, old: old.version.exact()?, new: new.version.exact()? });
    }
    let [old, new] = change.ids.as_ref()?.each_ref().map(|id| id.reveal());
    if new.len() < SHORTEST_BARE_VERSION {
        return None;
    }
    let mut producers = error.context.inventory.mentions.iter().filter(|mention| mention.resource_type().is_some());
    let target = &producers.find(|mention| mention.reference.version.exact() == Some(new))?.reference.target;
    target.accepts_version(old).then(|| NewVersionSeen { target: target.clone(), old, new })
}

pub fn new_id<'a>(error: &PlacedError<'a>) -> Option<NewIdSeen<'a>> {
    let [old, new] = error.matched.change.as_ref()?.ids.as_ref()?.each_ref().map(|id| id.reveal());
    let state = error.context.state;
    // Terraform escapes these characters in a state, so the raw text has only what stands before them.
    let unescaped = new.split(['&', '<', '>']).next().unwrap_or(new);
    let owns = |&index: &usize| {
        state.resource_of(index).mode == Mode::Managed
            && state.raw_attributes(index).contains(unescaped)
            && error.context.inventory.produced_by(index).is_none()
            && ID_ATTRIBUTES.iter().any(|name| state.attributes(index).text(name) == Some(new))
    };
    // Several resources can share an id, such as a user and its login profile.
    let distance = |&owner: &usize| {
        (!error.instances.contains(&owner), !error.instances.iter().any(|&failed| state.depends_on(failed, owner)))
    };
    Some(NewIdSeen { owner: (0..state.instances.len()).filter(owns).min_by_key(distance)?, old, new })
}
