//! Real plans of states that are not stored, in a scratch directory that has a backend of its own.

use std::fs;

use regex::bytes::Regex;

use super::arguments::as_variable;
use super::folder::unprepared;
use super::planner::{Planner, Purpose, Wanted};
use super::twin::Twin;
use super::{PlanFailure, RawPlan, arguments, failure, terragrunt};
use crate::backend::edited::EditedFiles;
use crate::backend::files::{self, Disk};
use crate::backend::program::Program;
use crate::backend::{Binary, Cancel, Source};
use crate::config::Files;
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
    may_be_encrypted: bool,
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
        planner.arguments.redirect_files(|file| twin.place_of_edited(file));
        Ok(Self { twin, may_be_encrypted: may_be_encrypted(&planner), planner })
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
                if imports.is_empty() { Wanted::OutlineOf(state) } else { Wanted::WithState },
            ),
            Some(failure) => Ok(RawPlan {
                failure: Some(failure),
                workspace: Some(self.planner.setting.workspace.clone()),
                ..arguments::describe(&self.planner.setting.layout.root, self.planner.arguments.all())
            }),
        });
        let _ = self.twin.remove_states();
        // A push raises the serial, so the plan's own record is of no use.
        Ok(RawPlan { planned_from: Some((state.lineage.clone(), state.serial)), ..planned? })
    }

    /// Puts the state into the scratch backend. What stops a push, such as a missing variable, would stop a plan too.
    fn store(&self, state: &State) -> Result<Option<PlanFailure>> {
        let setting = &self.planner.setting;
        let file = self.twin.empty_backend(&setting.workspace).map_err(unprepared)?;
        if setting.binary == Binary::Terragrunt || !self.may_be_encrypted {
            let file = if setting.binary == Binary::Terragrunt { terragrunt::state_to_push(setting) } else { file };
            return fs::write(file, state.text()).map(|()| None).map_err(unprepared);
        }
        let push = setting
            .program(Some(self.twin.root()), &["state", "push", "-"])
            .variable("TF_CLI_ARGS_state_push", Some(&as_variable(self.planner.arguments.variables())))
            .input(state.text());
        let pushed = setting.run(push, &mut |_| ())?;
        Ok((!pushed.succeeded).then(|| PlanFailure::of(pushed)))
    }
}

/// OpenTofu then refuses a plain file. A wrong yes costs only the time of a push.
fn may_be_encrypted(planner: &Planner) -> bool {
    let setting = &planner.setting;
    let is_configured = || {
        let Ok(block) = Regex::new(r#"\bencryption"?\s*[{:/#]"#) else { return true };
        let is_configuration =
            |name: &str| [".tf", ".tofu"].iter().any(|end| name.trim_end_matches(".json").ends_with(end));
        let paths = files::list(&setting.layout.root);
        let mut texts = paths.iter().filter(|path| is_configuration(files::name_of(path))).map(|path| Disk.read(path));
        texts.any(|text| text.is_none_or(|text| block.is_match(&text)))
    };
    setting.is_tofu() && (setting.source.access.variable("TF_ENCRYPTION").is_some() || is_configured())
}
