//! A secret or mount that is re-created can have its old id, so the id cannot keep a patch from forgetting it twice.

use super::Patch;
use crate::diagnosis::{Case, Diagnosis, Kind, ReferenceStatus};

use crate::problem::{Problem, Result};
use crate::stores::{Reference, find_references};

/// The reference, with the accessor and the time of creation where the state has them.
pub(super) fn mark(reference: &Reference) -> String {
    let (unique_id, time) = (reference.unique_id.as_deref(), reference.existed_at.map(|time| time.to_string()));
    [Some(&*reference.to_string()), unique_id, time.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The run that made the mark may have known the object's scope by its other spelling.
fn has_mark(reference: &Reference, then: &str) -> bool {
    let respelled = || reference.target.in_scope(find_references(then).first()?.reference.target.scope()?);
    mark(&Reference { target: respelled().unwrap_or_else(|| reference.target.clone()), ..reference.clone() }) == then
}

impl Patch {
    /// Refuses to forget, as gone, what has been re-created or what the cloud now has.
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
