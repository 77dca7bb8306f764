//! What a plan would do. Its JSON holds secrets, so only addresses and actions are read.

use serde::Deserialize;

use crate::backend::RawPlan;
use crate::problem::{Problem, Result};
use crate::state::Address;

#[derive(Clone, Debug)]
pub struct Plans {
    pub without: PlanOutcome,
    pub with: PlanOutcome,
}

impl PlanOutcome {
    pub fn of(raw: RawPlan) -> Result<Self> {
        let Some(failure) = raw.failure else { return Plan::read(&raw.json.unwrap_or_default()).map(Self::Planned) };
        Ok(Self::Failed(failure.errors.into_iter().map(|(_, headline)| headline).collect::<Vec<_>>().join("\n")))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlanOutcome {
    /// The errors' headlines, with quoted text masked.
    Failed(String),
    Planned(Plan),
}

/// As in Terraform's totals, a replacement counts as one to add and one to destroy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub add: usize,
    pub change: usize,
    pub destroy: usize,
    pub actions: Vec<(Address, Action)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    Replace,
    Delete,
}

#[derive(Deserialize)]
struct Shown {
    /// Required, so that other JSON is not taken for a plan without changes.
    #[serde(rename = "format_version")]
    _format_version: String,
    #[serde(default)]
    resource_changes: Vec<ResourceChange>,
}

#[derive(Deserialize)]
struct ResourceChange {
    address: Address,
    change: Change,
}

#[derive(Deserialize)]
struct Change {
    actions: Vec<String>,
}

impl Plan {
    /// Reads the output of `show -json`: one line, which warnings may surround.
    pub(super) fn read(output: &[u8]) -> Result<Self> {
        let shown = output.split(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice::<Shown>(line).ok());
        let shown =
            shown.ok_or_else(|| Problem::new("the plan's JSON could not be read", "look for a newer tfmend"))?;
        let mut plan = Self::default();
        for ResourceChange { address, change } in shown.resource_changes {
            let has = |action| change.actions.iter().any(|name| name == action);
            let action = match (has("create"), has("delete")) {
                (true, true) => Action::Replace,
                (true, false) => Action::Create,
                (false, true) => Action::Delete,
                _ if has("update") => Action::Update,
                _ => continue,
            };
            plan.add += usize::from(has("create"));
            plan.change += usize::from(action == Action::Update);
            plan.destroy += usize::from(has("delete"));
            plan.actions.push((address, action));
        }
        Ok(plan)
    }
}
