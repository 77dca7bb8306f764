//! The lines that `plan -json` prints. They have addresses and actions, but no values.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Action, Totals};
use crate::state::Address;

pub struct PlanListing {
    pub(super) changes: Vec<ListedChange>,
    /// The instances whose objects the refresh did not find.
    pub(super) dropped: Vec<Address>,
    pub(super) totals: Totals,
    /// Each output that changes, with Terraform's word for the action.
    pub(super) changed_outputs: BTreeMap<String, Option<String>>,
}

pub(super) struct ListedChange {
    pub address: Address,
    pub previous_address: Option<Address>,
    pub action: Action,
    pub is_undeclared: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum PrintedLine {
    PlannedChange {
        change: ChangeLine,
    },
    ResourceDrift {
        change: ChangeLine,
    },
    ChangeSummary {
        changes: Summary,
    },
    Outputs {
        outputs: BTreeMap<String, OutputLine>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct ChangeLine {
    resource: PrintedInstance,
    previous_resource: Option<PrintedInstance>,
    action: String,
    reason: Option<String>,
}

#[derive(Deserialize)]
struct PrintedInstance {
    addr: Address,
}

#[derive(Deserialize)]
struct OutputLine {
    action: Option<String>,
}

#[derive(Deserialize)]
struct Summary {
    add: usize,
    change: usize,
    remove: usize,
}

impl PlanListing {
    /// For a plan that succeeded. `None` if a line is not understood, or the summary is missing.
    pub fn parse(output: &[u8]) -> Option<Self> {
        let (mut changes, mut dropped, mut totals) = (Vec::new(), Vec::new(), None);
        let mut changed_outputs = BTreeMap::new();
        for line in output.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"{")) {
            match serde_json::from_slice(line).ok()? {
                PrintedLine::PlannedChange { change } => changes.push(listed(change)?),
                PrintedLine::ResourceDrift { change } if change.action == "delete" => {
                    dropped.push(change.resource.addr)
                }
                PrintedLine::ChangeSummary { changes: Summary { add, change, remove } } => {
                    totals = Some(Totals { add, change, destroy: remove });
                }
                PrintedLine::Outputs { outputs } => {
                    let actions = outputs.into_iter().map(|(name, output)| (name, output.action));
                    changed_outputs.extend(actions.filter(|(_, action)| action.as_deref() != Some("noop")));
                }
                PrintedLine::ResourceDrift { .. } | PrintedLine::Other => {}
            }
        }
        Some(Self { changes, dropped, totals: totals?, changed_outputs })
    }
}

fn listed(change: ChangeLine) -> Option<ListedChange> {
    let action = match &*change.action {
        "noop" | "move" | "import" | "open" => Action::Nothing,
        "read" => Action::Read,
        "create" => Action::Create,
        "update" => Action::Update,
        "replace" => Action::Replace,
        "delete" => Action::Delete,
        "remove" => Action::Forget,
        _ => return None,
    };
    Some(ListedChange {
        address: change.resource.addr,
        previous_address: change.previous_resource.map(|instance| instance.addr),
        action,
        is_undeclared: change.reason.is_some_and(|reason| reason.starts_with("delete_because_")),
    })
}
