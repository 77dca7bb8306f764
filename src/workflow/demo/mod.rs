//! A built-in incident on a scratch copy. Only the network is played; all else is the real code.

mod cloud;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use super::Inputs;
use crate::problem::{Problem, Result};

const FILES: [(&str, &str); 2] =
    [("terraform.tfstate", include_str!("state.json")), ("main.tf", include_str!("main.tf"))];

/// Its files are removed when it is dropped.
pub struct Demo {
    pub directory: PathBuf,
    pub inputs: Inputs,
    _scratch: TempDir,
}

impl Demo {
    pub fn stage() -> Result<Self> {
        let stage = || {
            let scratch = tempfile::Builder::new().prefix("tfmend-").tempdir()?;
            let directory = scratch.path().join("demo");
            fs::create_dir(&directory)?;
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
        let mut inputs = Inputs {
            live: true,
            transport: Some(Arc::new(cloud::PlayedAzure)),
            home: Some(scratch.path().join("home")),
            ..Inputs::new(cloud::environment())
        };
        // Whatever the operator's shell has set for their real work does not apply here, and no program is found.
        inputs.access.environment = ["TF_WORKSPACE", "TF_DATA_DIR", "PATH"].map(|name| (name.into(), "".into())).into();
        Ok(Self { directory, inputs, _scratch: scratch })
    }
}
