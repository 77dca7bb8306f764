//! A state that is reached through its program.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::{commands_with_variables, in_workspace};
use crate::backend::complaint::excerpt;
use crate::backend::layout::{DEFAULT_WORKSPACE, Layout};
use crate::backend::lock::LockHolder;
use crate::backend::program::Program;
use crate::backend::{Access, Binary, variables};
use crate::problem::{Problem, Result};
use crate::quote::{sh, with_slashes};
use crate::state::{Packaging, SIZE_LIMIT, State, too_large};

const LOCKS_IN_POSTGRESQL: &str = "SELECT pid, client_addr, backend_start FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory'";

#[derive(Clone, Debug)]
pub struct Backend {
    pub binary: Binary,
    pub directory: PathBuf,
    pub layout: Arc<Layout>,
    pub workspace: String,
    /// Whether the program is told the workspace, so that a `workspace select` elsewhere cannot redirect it.
    pub names_workspace: bool,
    pub access: Access,
}

impl Backend {
    pub fn pull(&self) -> Result<State> {
        self.require_setup()?;
        self.require_hcp_workspace()?;
        self.require_workspace()?;
        let output = self.pull_when_unlocked()?;
        Self::parse_pulled(output, if self.access.accepts_no_state { State::parse_or_none } else { State::parse })
    }

    /// Most backends can be read while they are locked.
    fn pull_when_unlocked(&self) -> Result<Vec<u8>> {
        let started = Instant::now();
        loop {
            let pull = self.program(&["state", "pull"]).run()?;
            if pull.succeeded {
                return Ok(pull.output);
            }
            let Some(holder) = pull.complaint.lock_holder() else { return Err(pull.complaint.problem()) };
            let Some(left) = self.access.lock_timeout.checked_sub(started.elapsed()) else {
                return Err(Problem { is_transient: true, ..self.locked(holder) });
            };
            thread::sleep(left.min(Duration::from_secs(1)));
        }
    }

    /// HCP Terraform and PostgreSQL describe our own attempt in place of the holder.
    pub fn locked(&self, holder: LockHolder) -> Problem {
        let holder = match self.hcp_lock_holder() {
            Some((id, who)) => LockHolder { id, who, ..LockHolder::default() },
            None if self.layout.backend() == "pg" => LockHolder::default(),
            None => holder,
        };
        let next = match self.layout.backend() {
            "local" => "a local lock ends with its process, and `force-unlock` cannot lift it".to_owned(),
            "pg" => format!(
                "a lock in PostgreSQL ends with its connection, which `{LOCKS_IN_POSTGRESQL}` lists. Only if that \
                 run is dead, end it with `SELECT pg_terminate_backend(PID)`"
            ),
            // There, `force-unlock` would itself wait for the lock.
            "consul" if self.workspace != DEFAULT_WORKSPACE => {
                "a lock in Consul ends by itself, about a minute after its run has died".to_owned()
            }
            _ => format!("only if that run is dead, run `{}`", self.unlock_command(&holder.id)),
        };
        Problem::new(holder.describe(), format!("wait for it, or pass --lock-timeout; {next}"))
    }

    pub fn pulled(pull: Program) -> Result<State> {
        Self::parse_pulled(pull.output()?, State::parse)
    }

    fn parse_pulled(output: Vec<u8>, parse: fn(Vec<u8>) -> Result<State>) -> Result<State> {
        if output.len() as u64 > SIZE_LIMIT {
            return Err(too_large());
        }
        let mut state = parse(output).map_err(|problem| problem.about("the pulled state"))?;
        // Text around our own pull came from a hook or a warning, and is not stored with the state.
        state.packaging = Packaging::Plain;
        Ok(state)
    }

    pub fn workspaces(&self) -> Result<Vec<String>> {
        if self.binary != Binary::Terragrunt && self.layout.backend() == "local" {
            return Ok(self.layout.local_workspaces());
        }
        self.require_setup()?;
        // Terragrunt may run `init` first, which must not see a mistyped name. A `cloud` block may need the name.
        let named = (self.names_workspace && self.layout.is_hcp()).then_some(&*self.workspace);
        let listing = self.program(&["workspace", "list"]).variable("TF_WORKSPACE", named).run()?;
        if listing.complaint.mentions("workspaces not supported") {
            return Ok(vec![DEFAULT_WORKSPACE.to_owned()]);
        }
        if !listing.succeeded {
            return Err(listing.complaint.problem());
        }
        let text = String::from_utf8_lossy(&listing.output);
        let names = text.lines().filter_map(|line| line.strip_prefix("* ").or(line.strip_prefix("  ")));
        Ok(names.filter(|name| !name.is_empty() && !name.contains(' ')).map(excerpt).collect())
    }

    pub fn program(&self, arguments: &[&str]) -> Program<'_> {
        let subcommand = &arguments[..arguments.len().min(2)];
        let assignments = self.access.root_variables(&self.directory).assignments;
        let needs_variables = !assignments.is_empty()
            && commands_with_variables(self.binary, &self.layout, &self.access).contains(&&*subcommand.join(" "));
        let options = needs_variables.then(|| variables::as_options(&assignments));
        let arguments = [&self.binary.words()[1..], arguments].concat();
        Program::new(self.binary, &self.access, &self.directory, &arguments)
            .without_wrapper(self.layout.terragrunt_runs.as_deref())
            .variable("TF_WORKSPACE", self.names_workspace.then_some(&self.workspace))
            .variable(&format!("TF_CLI_ARGS_{}", subcommand.join("_")), options.as_deref())
    }

    /// A command for the operator to run in the directory.
    pub fn command(&self, rest: &str) -> String {
        let workspace = (self.workspace != self.layout.selected_workspace()).then_some(&*self.workspace);
        format!("{}{} {rest}", in_workspace(workspace), self.binary.words().join(" "))
    }

    /// The whole command, for the folder in which tfmend runs.
    pub fn unlock_command(&self, id: &str) -> String {
        let here = crate::backend::canonical(Path::new("."));
        let directory =
            sh(&with_slashes(self.directory.strip_prefix(&here).unwrap_or(&self.directory)).to_string_lossy());
        self.command(&match self.binary {
            _ if self.directory == here => format!("force-unlock {}", sh(id)),
            Binary::Terragrunt => format!("force-unlock --working-dir={directory} {}", sh(id)),
            _ => format!("-chdir={directory} force-unlock {}", sh(id)),
        })
    }

    fn require_setup(&self) -> Result<()> {
        let layout = &self.layout;
        if self.binary == Binary::Terragrunt || layout.data.exists() {
            Ok(())
        } else if layout.awaits_init() {
            Err(Problem::new(
                format!("it declares the {} backend, but was never initialised", excerpt(layout.backend())),
                format!("run `{} init` in that directory", self.binary.name()),
            ))
        } else if layout.has_configuration() || layout.local_state(&self.workspace).is_some_and(|file| file.exists()) {
            Ok(())
        } else if self.directory.join("terragrunt.stack.hcl").exists() {
            let next = "give one of its units in .terragrunt-stack. `terragrunt stack generate` creates them";
            Err(Problem::new("it is a Terragrunt stack, which has no state of its own", next))
        } else {
            Err(Problem::new(
                "it holds no Terraform configuration and no state",
                "give a Terraform directory or a state file, or try `tfmend demo`",
            ))
        }
    }

    /// A pull would create a workspace that does not exist.
    fn require_workspace(&self) -> Result<()> {
        if self.workspace == DEFAULT_WORKSPACE {
            return Ok(());
        }
        match self.workspaces()? {
            names if names.contains(&self.workspace) => Ok(()),
            names => Err(Problem::new(
                format!("there is no workspace {}", self.workspace),
                format!("choose one with --workspace: {}", names.join(", ")),
            )),
        }
    }
}
