//! A patch file can be old or garbled. It must then neither forget a live object nor pass for applied.

use std::collections::HashMap;

use super::{Patch, StateChange};
use crate::diagnosis::{Case, Diagnosis, Kind, ReferenceStatus};

use crate::problem::{Problem, Result};
use crate::state::State;
use crate::stores::{Reference, find_references};

/// The reference, with the accessor and the time of creation where the state has them.
pub(super) fn mark(reference: &Reference) -> String {
    let (unique_id, time) = (reference.unique_id.as_deref(), reference.existed_at().map(|time| time.to_string()));
    [Some(&*reference.to_string()), unique_id, time.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The run that made the mark may have known the object's scope by its other spelling.
fn has_mark(reference: &Reference, then: &str) -> bool {
    let respelled = || reference.target.in_scope(find_references(then).first()?.reference.target.scope()?);
    mark(&Reference { target: respelled().unwrap_or_else(|| reference.target.clone()), ..reference.clone() }) == then
}

/// Whether an object that is made again under this name would get another mark.
fn is_distinct(reference: &Reference) -> bool {
    // An id that ends in the name is given out again.
    let has_own_id = reference.unique_id.as_deref().is_some_and(|id| !id.ends_with(&*reference.target.short_name()));
    has_own_id || reference.is_dated()
}

impl Patch {
    /// Refuses to forget an instance that may be a later one, or whose address is not the one that was meant.
    pub fn require_same_instances(&self, state: &State) -> Result<()> {
        if self.lineage != state.lineage {
            return Ok(());
        }
        if self.replacement().is_some() && self.serial != state.serial {
            return Err(super::push::changed_since());
        }
        let held_ids = std::cell::LazyCell::new(|| -> HashMap<_, _> {
            let with_id =
                |it| Some(((state.address(it).in_configuration(), state.attributes(it).text("id")?.to_owned()), it));
            (0..state.instances.len()).filter(|&it| state.instances[it].deposed.is_none()).filter_map(with_id).collect()
        });
        for change in &self.changes {
            let is_blind = match change {
                StateChange::Set(set) => set.old.is_none() && !set.is_in_place(state),
                // A second run would swap them back.
                StateChange::Rename { address, to } => state.find(address).and(state.find(to)).is_some(),
                _ => false,
            };
            if is_blind && self.serial != state.serial {
                let what = format!("cannot {change}: the state has changed since the patch was made");
                return Err(Problem::new(what, "make a new patch"));
            }
            let StateChange::Forget(object) = change else { continue };
            let namesake = || {
                let id = object.id.clone().filter(|_| !object.address.to_string().is_ascii())?;
                held_ids.get(&(object.address.in_configuration(), id))
            };
            let why = match object.find(state) {
                Some(_) if object.id.is_none() && self.serial != state.serial => {
                    "the state has changed since the patch was made, and the patch has no id to compare"
                }
                None if self.serial == state.serial || namesake().is_some() => {
                    "the state has no such address. The file may have been saved in another encoding"
                }
                _ => continue,
            };
            return Err(Problem::new(format!("cannot {change}: {why}"), "scan again, and make a new patch"));
        }
        Ok(())
    }

    /// Refuses to forget, as gone, what the cloud now has or what has been re-created, which can have its old id.
    pub fn require_still_gone(&self, case: Case, diagnosis: &Diagnosis) -> Result<()> {
        for (address, then) in &self.gone {
            let Some(own) = case.state.find(address).and_then(|it| case.inventory.produced_at(it)) else { continue };
            let why = match &diagnosis.statuses[own] {
                _ if !has_mark(&case.inventory.mentions[own].reference, then) => "it has been re-created",
                ReferenceStatus::Healthy => "the cloud has it again",
                ReferenceStatus::Stale(now)
                    if now.lead.origin.is_cloud() && ![Kind::Gone, Kind::Unverified].contains(&now.kind()) =>
                {
                    "the cloud has it again"
                }
                ReferenceStatus::Stale(now) if now.lead.origin.is_cloud() && now.kind() == Kind::Gone => continue,
                _ if self.serial != case.state.serial && !is_distinct(&case.inventory.mentions[own].reference) => {
                    return Err(Problem::new(
                        format!("cannot forget {address}: the state has changed, and an apply may have made it again"),
                        "add --live, so that tfmend can see whether it is still deleted; or make a new patch",
                    ));
                }
                _ => continue,
            };
            return Err(Problem::new(
                format!("cannot forget {address}: {why}"),
                "if this patch was applied before, its work is done; otherwise scan again, and make a new one",
            ));
        }
        Ok(())
    }
}
