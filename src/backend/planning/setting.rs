//! Where and how the programs for a plan run, and when they are stopped.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::SignedDuration;

use super::json::{self, Found};
use crate::backend::complaint::Complaint;
use crate::backend::folder::Folder;
use crate::backend::layout::Layout;
use crate::backend::platform::Hold;
use crate::backend::program::{Finished, Program};
use crate::backend::{Binary, Cancel, Source};
use crate::problem::{Problem, Result};
use crate::state::State;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15 * 60);

pub struct PlanSetting<'a> {
    pub source: &'a Source,
    pub layout: &'a Layout,
    pub binary: Binary,
    pub workspace: String,
    /// Holds plans and states, and so secrets.
    pub private: Folder,
    cancel: &'a Cancel,
    /// Dropped last, so that Ctrl-C takes effect only once the folders are removed.
    hold: Hold,
}

impl<'a> PlanSetting<'a> {
    pub fn new(source: &'a Source, state: &State, cancel: &'a Cancel) -> Result<Self> {
        let layout = source.initialised_layout(state)?;
        let workspace = source.workspace().map(str::to_owned).or_else(|| source.access.variable("TF_WORKSPACE"));
        let workspace = workspace.unwrap_or_else(|| layout.selected_workspace());
        let hold = Hold::begin();
        let private = Folder::private(&source.access)?;
        Ok(Self { source, layout, binary: source.binary(state), workspace, private, cancel, hold })
    }

    pub fn plan_file(&self) -> PathBuf {
        self.private.path().join("plan")
    }

    /// Terraform or OpenTofu, also where Terragrunt starts it.
    pub fn engine(&self) -> &str {
        self.layout.terragrunt_runs.as_deref().unwrap_or(self.binary.name())
    }

    pub fn is_tofu(&self) -> bool {
        Path::new(self.engine()).file_name().is_some_and(|name| name.to_string_lossy().contains("tofu"))
    }

    /// The program that the operator runs, where the operator runs it. With `twin`, `path.cwd` still names that place.
    pub fn program(&self, twin: Option<&Path>, arguments: &[&str]) -> Program<'a> {
        let directory = self.source.directory().unwrap_or(&self.layout.root);
        let change_directory = twin.map(|twin| format!("-chdir={}", twin.display()));
        let words = self.binary.words().into_iter().skip(1).chain(change_directory.as_deref());
        let words: Vec<_> = words.chain(arguments.iter().copied()).collect();
        let program = Program::new(self.binary, &self.source.access, directory, &words);
        let program = program.without_wrapper(self.layout.terragrunt_runs.as_deref()).variable(
            "TF_WORKSPACE",
            (self.source.names_workspace() || (twin.is_some() && self.layout.is_hcp())).then_some(&self.workspace),
        );
        if twin.is_some() { program.variable("TF_DATA_DIR", None) } else { program }
    }

    /// An error means that the program did not start, or was stopped. `watch` is given its output so far.
    pub fn run(&self, program: Program, watch: &mut dyn FnMut(&[u8])) -> Result<Finished> {
        let limit = self.source.access.plan_timeout.unwrap_or(DEFAULT_TIMEOUT);
        let started = Instant::now();
        let is_cancelled = || self.cancel.is_cancelled() || self.hold.is_signal_waiting();
        let stop = || is_cancelled() || started.elapsed() > limit;
        let finished = program.shielded_until(&stop).run_watched(watch);
        let name = self.binary.name();
        let problem = match finished {
            _ if is_cancelled() => Cancel::problem(),
            Ok(finished) if finished.was_stopped && started.elapsed() > limit => Problem::new(
                format!(
                    "the plan did not finish within {:#}, so tfmend stopped {name} and its providers",
                    SignedDuration::try_from(limit).unwrap_or(SignedDuration::MAX)
                ),
                "check the network and the credentials, or allow more time with --plan-timeout",
            ),
            Ok(finished) if finished.was_stopped => Problem::new(
                format!("{name} asked for input on the terminal, so tfmend stopped the plan"),
                format!("log in first, check that `{name} plan` runs without a question, and try again"),
            ),
            Ok(finished) => return Ok(finished),
            Err(problem) => Problem::new(problem.what, "install it, or choose another program with --binary"),
        };
        Err(Problem { is_transient: true, ..problem })
    }

    /// The JSON of the plan file, or what the program said against it. `variables` are as for `TF_CLI_ARGS`.
    pub fn show(&self, twin: Option<&Path>, variables: &str) -> Result<std::result::Result<Found, Complaint>> {
        let show = self.program(twin, &["show", "-json"]).private_arguments(&[self.plan_file().into()]);
        let variables = Some(variables).filter(|variables| self.is_tofu() && !variables.is_empty());
        let shown = self.run(show.variable("TF_CLI_ARGS_show", variables), &mut |_| ())?;
        match shown.succeeded {
            true => json::of_show(shown.output).map(Ok),
            // OpenTofu takes variables here only from version 1.8.
            false if variables.is_some() && shown.complaint.mentions("flag provided but not defined") => {
                self.show(twin, "")
            }
            false => Ok(Err(shown.complaint)),
        }
    }
}
