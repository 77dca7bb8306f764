//! Real plans of states that are not stored, in a scratch directory that has a backend of its own.

use std::fs;

use super::arguments::{PlanOption, as_variable};
use super::planner::{PlanDetail, Planner, Purpose};
use super::terragrunt::StateCommand;
use super::twin::Twin;
use super::{PlanFailure, RawPlan, arguments, failure, terragrunt};
use crate::backend::edited::EditedFiles;
use crate::backend::files;
use crate::backend::folder::unprepared;
use crate::backend::program::{Finished, Program};
use crate::backend::{Binary, Cancel, Source};
use crate::problem::{Problem, Result};
use crate::state::address::import_block;
use crate::state::{Address, State};

/// Providers read the real cloud, secret values included; the state's backend is sent nothing.
///
/// While one lives, a signal to end the process waits for it to be dropped. Drop it before asking the operator anything.
pub struct Rehearsal<'a> {
    // Dropped before the planner, which holds the signals back.
    twin: Twin,
    planner: Planner<'a>,
}

impl<'a> Rehearsal<'a> {
    pub fn prepare(source: &'a Source, state: &State, progress: &'a dyn Fn(&str), cancel: &'a Cancel) -> Result<Self> {
        let mut planner = Planner::new(source, state, Purpose::Rehearsal, progress, cancel)?;
        progress("Preparing a scratch directory");
        let setting = &planner.setting;
        let edited = EditedFiles { source, layout: setting.layout };
        let edited = edited.as_read().into_iter().map(|(path, text)| (path, text.to_owned())).collect();
        let twin = Twin::begin(setting.layout, &setting.private, edited).map_err(unprepared)?;
        let words = ["init", "-input=false", "-get=false"];
        let init = Program::named(setting.engine(), setting.binary, &source.access, twin.root(), &words);
        // The directory needs no provider yet. The option makes sure that nothing is downloaded.
        let no_downloads = ["-plugin-dir".into(), setting.private.path().into()];
        let init = setting.run(init.private_arguments(&no_downloads).variable("TF_DATA_DIR", None), &mut |_| ())?;
        if !init.succeeded || !twin.has_own_backend() {
            let reason = if init.succeeded { String::new() } else { format!(": {}", failure::reason(&init.complaint)) };
            return Err(Problem::new(
                format!("the rehearsal's scratch directory did not take a backend of its own{reason}"),
                format!("check that `{} init` works in an empty directory", setting.engine()),
            ));
        }
        twin.fill(setting.layout).map_err(unprepared)?;
        twin.redirect_remote_states(&source.unwritten_states, &setting.private).map_err(unprepared)?;
        planner.arguments.redirect_files(|file| twin.place_of_edited(file));
        Ok(Self { twin, planner })
    }

    /// Its plans have only these, and what they are computed from. `Source::takes_targets` says where that holds.
    pub fn with_targets(mut self, targets: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.planner.arguments.given.extend(targets.into_iter().map(|target| PlanOption::target(target.as_ref())));
        self
    }

    pub fn plan(&self, state: &State) -> Result<RawPlan> {
        self.plan_importing(state, &[])
    }

    /// The plan imports these instances by their ids, and gives the state that has them.
    pub fn plan_importing(&self, state: &State, imports: &[(Address, String)]) -> Result<RawPlan> {
        let blocks: String = imports.iter().map(|(address, id)| import_block(address, id)).collect();
        self.twin.set_imports(&blocks).map_err(unprepared)?;
        let planned = self.store(state).and_then(|refused| match refused {
            None => self.planner.plan(
                Some(self.twin.root()),
                if imports.is_empty() { PlanDetail::OutlineOf(state) } else { PlanDetail::WithState },
            ),
            Some(refused) => Ok(RawPlan {
                failure: Some(PlanFailure::of(refused)),
                workspace: Some(self.planner.setting.workspace.clone()),
                ..arguments::describe(&self.planner.setting.layout.root, self.planner.arguments.all())
            }),
        });
        let _ = self.twin.remove_states();
        // A push raises the serial, so the plan's own record is of no use.
        Ok(RawPlan { planned_from: Some((state.lineage.clone(), state.serial)), ..planned? })
    }

    /// The bytes that the program stores for this state.
    pub(super) fn as_stored(&self, state: &State) -> Result<Vec<u8>> {
        let file = self.twin.empty_backend(&self.planner.setting.workspace).map_err(unprepared)?;
        match self.store(state)? {
            Some(refused) => return Err(refused.complaint.problem()),
            None if self.planner.setting.binary == Binary::Terragrunt => {
                terragrunt::run_step(&self.planner, self.twin.root(), StateCommand::Push)?;
            }
            None => {}
        }
        files::read_state(&file)
    }

    /// What `state pull` prints for these stored bytes.
    pub(super) fn as_pulled(&self, stored: &[u8]) -> Result<Vec<u8>> {
        let setting = &self.planner.setting;
        self.twin.empty_backend(&setting.workspace).and_then(|file| fs::write(file, stored)).map_err(unprepared)?;
        if setting.binary == Binary::Terragrunt {
            return terragrunt::run_step(&self.planner, self.twin.root(), StateCommand::Pull);
        }
        let pull = setting
            .program(Some(self.twin.root()), &["state", "pull"])
            .variable("TF_CLI_ARGS_state_pull", Some(&as_variable(self.planner.arguments.variables())));
        let pulled = setting.run(pull, &mut |_| ())?;
        if pulled.succeeded { Ok(pulled.output) } else { Err(pulled.complaint.problem()) }
    }

    /// Puts the state into the scratch backend. What stops a push, such as a missing variable, would stop a plan too.
    fn store(&self, state: &State) -> Result<Option<Finished>> {
        let setting = &self.planner.setting;
        let file = self.twin.empty_backend(&setting.workspace).map_err(unprepared)?;
        // With encryption, OpenTofu refuses a plain file.
        if setting.binary == Binary::Terragrunt || !(setting.is_tofu() && setting.source.asks_for_encryption()) {
            let file = if setting.binary == Binary::Terragrunt { terragrunt::state_to_push(setting) } else { file };
            return fs::write(file, state.text()).map(|()| None).map_err(unprepared);
        }
        let push = setting
            .program(Some(self.twin.root()), &["state", "push", "-"])
            .variable("TF_CLI_ARGS_state_push", Some(&as_variable(self.planner.arguments.variables())))
            .input(state.text());
        let pushed = setting.run(push, &mut |_| ())?;
        Ok((!pushed.succeeded).then_some(pushed))
    }
}
