//! The demo's four stacks, and the programs that are simulated for them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::cloud::SimulatedAzure;
use super::vaults::DELETED_VAULT;
use super::{Simulator, last_apply, plan};
use crate::backend::RawPlan;
use crate::problem::Result;
use crate::state::State;
use crate::workflow::Loaded;

pub struct DemoStack {
    pub name: &'static str,
    pub serial: u64,
    pub configuration: &'static str,
    /// The text that the configuration had at its last apply, and what it has there now.
    pub edited_since: Option<(&'static str, &'static str)>,
}

/// Each comes after those whose outputs it reads.
const STACKS: [DemoStack; 4] = [
    DemoStack { name: "network", serial: 12, configuration: include_str!("stacks/network.tf"), edited_since: None },
    DemoStack {
        name: "platform",
        serial: 41,
        configuration: include_str!("stacks/platform.tf"),
        edited_since: Some(("retention_in_days   = 30", "retention_in_days   = 90")),
    },
    DemoStack {
        name: "apps",
        serial: 87,
        configuration: include_str!("stacks/apps.tf"),
        edited_since: Some((r#"= "Basic""#, r#"= "Standard""#)),
    },
    DemoStack { name: "reports", serial: 23, configuration: include_str!("stacks/reports.tf"), edited_since: None },
];

/// The files of all stacks, and the cloud that they were applied to.
pub fn build() -> Result<(Vec<(PathBuf, String)>, SimulatedAzure)> {
    let (mut files, mut states, mut deployed) = (Vec::new(), HashMap::new(), HashMap::new());
    for stack in &STACKS {
        let state = last_apply::state_of(stack, &states, &mut deployed)?;
        let folder = Path::new(stack.name);
        files.push((folder.join("main.tf"), stack.configuration.to_owned()));
        files.push((folder.join("terraform.tfstate"), state.text().to_owned()));
        states.insert(format!("../{}/terraform.tfstate", stack.name), state);
    }
    Ok((files, SimulatedAzure::new(deployed)))
}

impl Simulator for SimulatedAzure {
    fn plan(&self, stack: &Loaded, state: &State) -> Result<RawPlan> {
        plan::of(stack, state, self)
    }

    fn run(&self, commands: &str) -> bool {
        let recovers = |line: &str| line.starts_with("az keyvault recover") && line.contains(DELETED_VAULT);
        commands.lines().any(recovers) && self.recover()
    }
}
