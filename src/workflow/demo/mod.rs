//! A built-in estate on a scratch copy. Only the network and Terraform are simulated; all else is the real code.

mod cloud;
mod estate;
mod evaluation;
mod last_apply;
mod plan;
mod provider;
mod vaults;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use tempfile::TempDir;

use super::{Inputs, Loaded};
use crate::backend::RawPlan;
use crate::cloud::Transport;
use crate::problem::{Problem, Result};
use crate::state::State;

/// Its files are removed when it is dropped.
pub struct Demo {
    /// The folder above the stacks.
    pub directory: PathBuf,
    pub inputs: Inputs,
    _scratch: TempDir,
}

/// What stands in for the programs that the demo does not run.
pub trait Simulator: Send + Sync {
    /// `state` is the stack's own, or what a repair would make of it.
    fn plan(&self, stack: &Loaded, state: &State) -> Result<RawPlan>;

    /// Returns whether the commands did anything.
    fn run(&self, commands: &str) -> bool;
}

impl Demo {
    pub fn stage() -> Result<Self> {
        let (files, azure) = estate::build()?;
        let mut demo = Self::with_files(&files, Arc::new(azure))?;
        demo.inputs.access.base = Some(demo.directory.as_path().into());
        Ok(demo)
    }

    /// Each file is a path below `directory`, and its text.
    pub fn with_files(
        files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
        stand_in: Arc<impl Simulator + Transport + 'static>,
    ) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("tfmend-").tempdir().map_err(unwritable)?;
        let directory = scratch.path().join("demo");
        for (name, text) in files {
            let file = directory.join(name);
            // With this folder, a stack counts as initialised.
            fs::create_dir_all(file.with_file_name(".terraform")).map_err(unwritable)?;
            fs::write(file, text).map_err(unwritable)?;
        }
        let mut inputs = Inputs {
            live: true,
            transport: Some(stand_in.clone()),
            simulator: Some(stand_in),
            home: Some(scratch.path().join("home")),
            ..Inputs::new(cloud::environment())
        };
        // Whatever the operator's shell has set for their real work does not apply here, and no program is found.
        inputs.access.environment = ["TF_WORKSPACE", "TF_DATA_DIR", "PATH"].map(|name| (name.into(), "".into())).into();
        Ok(Self { directory, inputs, _scratch: scratch })
    }
}

fn unwritable(error: io::Error) -> Problem {
    Problem::new(format!("the demo's scratch folder cannot be made: {error}"), "set TMPDIR to a writable folder")
}
