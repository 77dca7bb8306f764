//! How the operator wants a state to be reached.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fmt};

use super::Notices;
use crate::command_log::CommandLog;
use crate::config::Assignment;
use crate::problem::{Problem, Result};
use crate::quote::with_slashes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Binary {
    Terraform,
    Tofu,
    Terragrunt,
}

impl Binary {
    pub fn name(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
            Self::Terragrunt => "terragrunt",
        }
    }

    /// What stands before a Terraform subcommand. Terragrunt has a shortcut for only some of them.
    pub fn words(self) -> Vec<&'static str> {
        if self == Self::Terragrunt { vec![self.name(), "run", "--"] } else { vec![self.name()] }
    }
}

/// Its `Debug` form leaves out what can hold a secret.
#[derive(Clone, Default)]
pub struct Access {
    pub binary: Option<Binary>,
    /// From the settings: used where no sign decides.
    pub default_binary: Option<Binary>,
    pub workspace: Option<String>,
    pub all_workspaces: bool,
    pub lock_timeout: Duration,
    /// From `--var` and `--var-file`, in the order given.
    pub variables: Vec<Assignment>,
    /// What stands after `--`. A `-var` among them can hold a secret.
    pub plan_arguments: Vec<String>,
    /// How long a plan may run. `None` is 15 minutes.
    pub plan_timeout: Option<Duration>,
    /// A directory that has no state yet counts as having an empty one, as before a first apply.
    pub accepts_no_state: bool,
    /// It is one of several stacks, which need not all have each variable and each file of variables.
    pub is_among_others: bool,
    /// Sources are named as if tfmend ran in this folder.
    pub base: Option<Arc<Path>>,
    pub commands: CommandLog,
    pub notices: Notices,
    /// Laid over the process's environment, for tfmend and for the programs that it runs.
    pub environment: BTreeMap<OsString, OsString>,
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Access")
            .field("binary", &self.binary)
            .field("workspace", &self.workspace)
            .finish_non_exhaustive()
    }
}

impl Access {
    pub fn label_of(&self, source: &Path) -> String {
        match self.base.as_deref().and_then(|base| source.strip_prefix(base).ok()) {
            Some(within) if within.as_os_str().is_empty() => ".".to_owned(),
            Some(within) => with_slashes(within).display().to_string(),
            None => with_slashes(source).display().to_string(),
        }
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        let value = self.environment.get(&OsString::from(name)).cloned().or_else(|| env::var_os(name))?;
        value.into_string().ok().filter(|value| !value.is_empty())
    }

    pub(super) fn is_installed(&self, binary: Binary) -> bool {
        let file = format!("{}{}", binary.name(), env::consts::EXE_SUFFIX);
        self.variable("PATH").is_some_and(|path| env::split_paths(&path).any(|folder| folder.join(&file).is_file()))
    }
}

/// Stops slow work from another thread. Clones share the one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn require_not_cancelled(&self) -> Result<()> {
        if self.is_cancelled() { Err(Self::problem()) } else { Ok(()) }
    }

    pub(super) fn problem() -> Problem {
        Problem { is_transient: true, ..Problem::new("the plan was cancelled", "start it again when you are ready") }
    }
}
