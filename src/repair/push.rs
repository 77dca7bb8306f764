//! Storing a later version of the state, such as `errored.tfstate`.

use serde::{Deserialize, Serialize};

use super::{ObjectAddress, Repairs, SnapshotId, StateChange};
use crate::diagnosis::{Case, Merge, PushPlan};
use crate::problem::{Problem, Result};
use crate::state::{Address, ObjectChange, ObjectDifference, State};
use crate::words::{count, first_and_others};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Push {
    pub from: SnapshotId,
    /// `None` for a merge, whose changes are put-backs.
    pub whole: Option<Replacement>,
}

/// All that changes where another version takes the state's place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    pub instances: Vec<ObjectDifference>,
    pub outputs: Vec<String>,
    /// The instances that stay, although that version lacks them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Address>,
}

impl Replacement {
    pub(super) fn inverse(&self) -> Self {
        Self {
            instances: self.instances.iter().map(ObjectDifference::inverse).collect(),
            outputs: self.outputs.clone(),
            kept: Vec::new(),
        }
    }

    pub fn summary(&self) -> Vec<String> {
        let outputs = self.outputs.iter().map(|name| format!("push output.{name}"));
        self.instances.iter().map(title).chain(outputs).collect()
    }

    /// `serial` is the least that the result gets. With a lower one than the file's, a copy of the file would pass for newer.
    pub(super) fn apply(&self, state: &State, file: &State, serial: u64) -> Result<Option<State>> {
        let kept =
            Vec::from_iter(self.kept.iter().filter(|it| file.find(it).is_none()).filter_map(|it| state.find(it)));
        let next = file.with_copies(state, &kept)?.edited(&[], serial.max(file.serial))?;
        let (instances, outputs) = (state.differences_to(&next), state.outputs_unlike(&next));
        if instances.is_empty() && outputs.is_empty() {
            return Ok(None);
        }
        if instances != self.instances || outputs != self.outputs {
            return Err(changed_since());
        }
        Ok(Some(next))
    }
}

/// A patch has no values to compare, so only the serial shows that an instance has changed again.
pub fn changed_since() -> Problem {
    Problem::new(
        "the state has changed since, and a push would undo that work",
        "run `tfmend fix --push FILE` again, which merges what only the file has",
    )
}

pub fn title(ObjectDifference { address, deposed, change }: &ObjectDifference) -> String {
    let what = match change {
        ObjectChange::Added => "added",
        ObjectChange::Removed => "removed",
        ObjectChange::Changed(_) => "changed",
    };
    let deposed = deposed.as_ref().map(|id| format!(", deposed object {id}")).unwrap_or_default();
    format!("push {address} ({what}{deposed})")
}

impl Repairs {
    pub(super) fn add_push(&mut self, case: Case) -> Result<()> {
        let unsaved =
            case.unsaved.ok_or_else(|| Problem::new("this state has no file to push", "give one with --push FILE"))?;
        let (file, plan) = unsaved.plan(case)?;
        let from = SnapshotId::of(file);
        let whole = match plan {
            PushPlan::Whole { differences: instances, kept } => {
                self.cautions.extend(first_and_others(&kept, "instance").map(|names| {
                    format!(
                        "The file lacks {names}, which is still declared, so the state keeps that. If someone has applied \
                         since the crash, check each changed instance above: the file may have the older values."
                    )
                }));
                let removed = instances.iter().filter(|it| it.change == ObjectChange::Removed && it.deposed.is_none());
                self.cautions.extend(first_and_others(&Vec::from_iter(removed.map(|it| &it.address)), "instance").map(|names| {
                    format!("The push removes {names} from the state. Check that the crashed apply has destroyed or moved that.")
                }));
                Some(Replacement { instances, outputs: case.state.outputs_unlike(file), kept })
            }
            PushPlan::Merge(merge) if merge.instances.is_empty() => return Err(unsaved.nothing_to_merge(&merge)),
            PushPlan::Merge(Merge { instances, conflicts, at_risk }) => {
                self.keeps_pushed_file = !at_risk.is_empty();
                self.cautions.push(format!(
                    "The state was written after {}. tfmend adds {} that only the file has, and keeps all else.",
                    unsaved.name(),
                    count(instances.len(), "instance")
                ));
                self.cautions.extend(conflicts);
                self.patch.changes.extend(instances.into_iter().map(|instance| StateChange::PutBack {
                    object: ObjectAddress::of(file, instance),
                    snapshot: from.clone(),
                    attributes: Vec::new(),
                }));
                None
            }
        };
        self.patch.push = Some(Push { from, whole });
        Ok(())
    }
}
