//! Storing a later version of the state, such as `errored.tfstate`.

use serde::{Deserialize, Serialize};

use super::{ObjectAddress, Repairs, SnapshotId, StateChange};
use crate::diagnosis::{Case, Merge, PushPlan};
use crate::problem::{Problem, Result};
use crate::state::{ObjectChange, ObjectDifference, State};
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
}

impl Replacement {
    fn between(state: &State, next: &State) -> Self {
        Self { instances: state.differences_to(next), outputs: state.outputs_unlike(next) }
    }

    pub(super) fn inverse(&self) -> Self {
        Self {
            instances: self.instances.iter().map(ObjectDifference::inverse).collect(),
            outputs: self.outputs.clone(),
        }
    }

    pub fn summary(&self) -> Vec<String> {
        let outputs = self.outputs.iter().map(|name| format!("push output.{name}"));
        self.instances.iter().map(title).chain(outputs).collect()
    }

    /// `made_at` is the serial that the patch expects. A backend can raise the serial of a write once more.
    pub(super) fn apply(&self, state: &State, file: &State, made_at: u64, serial: u64) -> Result<Option<State>> {
        let found = Self::between(state, file);
        if found.instances.is_empty() && found.outputs.is_empty() {
            return Ok(None);
        }
        if found != *self || state.serial.saturating_sub(made_at) > 1 {
            return Err(Problem::new(
                "the state has changed since, and a push would undo that work",
                "run `tfmend fix --push FILE` again, which merges what only the file has",
            ));
        }
        file.edited(&[], serial).map(Some)
    }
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
            PushPlan::Whole(instances) => {
                let removed = instances.iter().filter(|it| it.change == ObjectChange::Removed && it.deposed.is_none());
                self.cautions.extend(first_and_others(&Vec::from_iter(removed.map(|it| &it.address)), "instance").map(|names| {
                    format!("The push removes {names} from the state. Check that the crashed apply has destroyed or moved that.")
                }));
                Some(Replacement { instances, outputs: case.state.outputs_unlike(file) })
            }
            PushPlan::Merge(Merge { instances, conflicts }) => {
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
