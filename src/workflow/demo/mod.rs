//! A built-in incident on a scratch copy. Only the network and Terraform are played; all else is the real code.

mod cloud;
mod plan;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tempfile::TempDir;

use super::Inputs;
use crate::backend::RawPlan;
use crate::config::Config;
use crate::problem::{Problem, Result};
use crate::state::State;

const STATE: &str = include_str!("state.json");
const FILES: [(&str, &str); 2] = [("terraform.tfstate", STATE), ("main.tf", include_str!("main.tf"))];

/// Its files are removed when it is dropped.
pub struct Demo {
    pub directory: PathBuf,
    pub inputs: Inputs,
    _scratch: TempDir,
}

/// What stands in for the programs that the demo does not run.
#[derive(Clone)]
pub struct Played(Arc<cloud::PlayedAzure>);

impl Played {
    pub(super) fn plan(&self, state: &State, config: Option<&Config>) -> RawPlan {
        plan::played(state, config, self.0.is_recovered.load(Relaxed))
    }

    /// Returns whether the commands did anything.
    pub fn run(&self, commands: &str) -> bool {
        commands.starts_with("az keyvault recover") && !self.0.is_recovered.swap(true, Relaxed)
    }
}

impl Demo {
    pub fn stage() -> Result<Self> {
        let stage = || {
            let scratch = tempfile::Builder::new().prefix("tfmend-").tempdir()?;
            let directory = scratch.path().join("demo");
            // With this folder, it counts as initialised.
            fs::create_dir_all(directory.join(".terraform"))?;
            FILES.iter().try_for_each(|(name, text)| fs::write(directory.join(name), text))?;
            Ok((scratch, directory))
        };
        let unwritable = |error: std::io::Error| {
            Problem::new(
                format!("the demo's scratch folder cannot be made: {error}"),
                "set TMPDIR to a writable folder",
            )
        };
        let (scratch, directory) = stage().map_err(unwritable)?;
        let azure = Arc::new(cloud::PlayedAzure::default());
        let mut inputs = Inputs {
            live: true,
            transport: Some(azure.clone()),
            played: Some(Played(azure)),
            home: Some(scratch.path().join("home")),
            ..Inputs::new(cloud::environment())
        };
        // Whatever the operator's shell has set for their real work does not apply here, and no program is found.
        inputs.access.environment = ["TF_WORKSPACE", "TF_DATA_DIR", "PATH"].map(|name| (name.into(), "".into())).into();
        Ok(Self { directory, inputs, _scratch: scratch })
    }
}
