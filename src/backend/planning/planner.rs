//! One plan and its `show -json`, in the real directory or in its twin.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::arguments::{self, PlanOptions, as_variable};
use super::setting::PlanSetting;
use super::stream::Stream;
use super::{PlanFailure, RawPlan, failure, saved, terragrunt, workspace_variables};
use crate::backend::planning::arguments::PlanOption;
use crate::backend::{Binary, Cancel, Source, remove_leftovers};
use crate::plan::{Plan, PlanListing};
use crate::problem::Result;
use crate::state::{Mode, State};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    AsItIs,
    Rehearsal,
}

#[derive(Clone, Copy)]
pub enum PlanDetail<'a> {
    /// Just the addresses and actions, if those are enough. It is the state that is planned.
    OutlineOf(&'a State),
    /// The whole plan, and the state after its refresh and imports.
    WithState,
}

pub struct Planner<'a> {
    pub arguments: PlanOptions,
    pub progress: &'a dyn Fn(&str),
    pub setting: PlanSetting<'a>,
    /// How many instances a plan without targets refreshes.
    managed: usize,
}

impl<'a> Planner<'a> {
    pub fn new(
        source: &'a Source,
        state: &State,
        purpose: Purpose,
        progress: &'a dyn Fn(&str),
        cancel: &'a Cancel,
    ) -> Result<Self> {
        remove_leftovers(&source.access, source.layout.as_ref().map(|layout| &*layout.root));
        source.plannable(state)?;
        let setting = PlanSetting::new(source, state, cancel)?;
        let folders: Vec<_> = [&*setting.layout.root].into_iter().chain(source.directory()).collect();
        let mut arguments = PlanOptions::vetted(&source.access, purpose, &folders)?;
        let files = workspace_variables::as_files(&setting)?;
        arguments.inherited.splice(0..0, files.first.as_ref().map(PlanOption::from));
        arguments.given.extend(files.last.as_ref().map(PlanOption::from));
        let managed = (0..state.instances.len()).filter(|&it| state.resource_of(it).mode == Mode::Managed).count();
        Ok(Self { arguments, progress, setting, managed })
    }

    pub fn plan(&self, twin: Option<&Path>, wanted: PlanDetail) -> Result<RawPlan> {
        (self.progress)("Planning");
        let planned = match self.setting.binary {
            Binary::Terragrunt => terragrunt::plan(self, twin),
            _ => self.plan_directly(twin, wanted),
        };
        let planned_from = saved::planned_from(&self.setting.plan_file());
        let refreshed_state = matches!(wanted, PlanDetail::WithState)
            .then(|| saved::refreshed_state(&self.setting.plan_file()))
            .flatten();
        // A later plan that fails early must not be shown this one's file.
        let _ = fs::remove_file(self.setting.plan_file());
        Ok(RawPlan { planned_from, refreshed_state, workspace: Some(self.setting.workspace.clone()), ..planned? })
    }

    pub fn out_option(&self) -> OsString {
        ["-out=".as_ref(), self.setting.plan_file().as_os_str()].into_iter().collect()
    }

    fn plan_directly(&self, twin: Option<&Path>, wanted: PlanDetail) -> Result<RawPlan> {
        let setting = &self.setting;
        // These follow the options from the environment, and so overrule them.
        let program = setting
            .program(twin, &["plan", "-input=false", "-lock=false", "-json"])
            .private_arguments(&[self.out_option()])
            .variable("TF_CLI_ARGS_plan", Some(&as_variable(self.arguments.all())));
        let mut plan = arguments::describe(&setting.layout.root, self.arguments.all());
        let mut stream = Stream::new(self.progress, (!plan.is_targeted).then_some(self.managed));
        let finished = setting.run(program, &mut |output| stream.follow(output))?;
        let succeeded = finished.succeeded;
        if let PlanDetail::OutlineOf(state) = wanted
            && succeeded
            && !plan.is_targeted
        {
            plan.outline = PlanListing::parse(&finished.output).and_then(|listing| Plan::outline(&listing, state));
        }
        plan.failure = (!succeeded).then(|| PlanFailure::of(finished));
        if plan.outline.is_none() && (succeeded || setting.plan_file().exists()) {
            (self.progress)("Reading the plan");
            match setting.show(twin, &as_variable(self.arguments.variables()))? {
                Ok(found) => plan.json = Some(found.json),
                Err(complaint) if succeeded => return Err(failure::not_shown(&complaint)),
                Err(_) => {}
            }
        }
        Ok(plan)
    }
}
