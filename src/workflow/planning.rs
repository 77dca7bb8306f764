//! From a plan as Terraform gave it to evidence about one state.

use std::path::Path;
use std::sync::Arc;

use super::{Inputs, Loaded, Say, Session};
use crate::backend::{self, Cancel, PlanFailure, RawPlan, Source};
use crate::evidence::log::Log;
use crate::evidence::{Evidence, Further, PlanError, PlanOrigin, Planned, Snapshot};
use crate::plan::Plan;
use crate::problem::{Problem, Result};
use crate::state::{Mode, State};

impl Loaded {
    /// The plan that Terraform makes now.
    pub(super) fn run_plan(&self, say: Say, cancel: &Cancel) -> Result<Planned> {
        let raw = backend::plan_as_it_is(&self.source, &self.state, say, cancel)?;
        let (is_checkable, planned_from) = (raw.json.is_some() || raw.planned_from.is_some(), raw.planned_from.clone());
        let planned = self.interpret(raw, None)?;
        // An apply by someone else can come between the reading of the state and the plan.
        let moved =
            is_checkable.then(|| planned.plan.require_made_from(&self.state, planned_from.as_ref()).err()).flatten();
        match moved {
            None => Ok(planned),
            Some(problem) if self.source.is_copy() => {
                Err(Problem { next: "give the Terraform directory, not a copy of its state".to_owned(), ..problem })
            }
            Some(_) => Err(Problem::new("the state changed while the plan ran", "run the command again")),
        }
    }

    /// A plan of `state` with this configuration. `None` outside the demo.
    pub(super) fn simulated_plan(&self, state: &State, inputs: &Inputs) -> Option<Result<Planned>> {
        Some(inputs.simulator.as_ref()?.plan(self, state).and_then(|raw| self.interpret(raw, None)))
    }

    pub(super) fn read_plan(&self, path: &Path) -> Result<Planned> {
        self.interpret_given(backend::read_plan(&self.source, &self.state, path, &Cancel::default())?, path)
    }

    /// For a directory whose state is out of reach, as in a policy job. The plan's JSON tells what the state was.
    pub(super) fn from_plan(source: Source, path: &Path, inputs: &Inputs) -> Result<(Arc<Self>, Planned)> {
        let nothing = State::parse_or_none(Vec::new())?;
        let mut raw = backend::read_plan(&source, &nothing, path, &Cancel::default())?;
        let plan = raw.json.take().map(|json| Plan::parse(&json)).transpose().map_err(|it| it.about(path.display()))?;
        let plan = plan.unwrap_or_default();
        let is_first = plan.refreshed_addresses().chain(plan.drifted_addresses()).all(|it| it.mode == Mode::Data);
        let loaded = match raw.is_saved_file || (is_first && source.plannable(&nothing).is_ok()) {
            true => Self::read(source, inputs)?,
            false => Self::read(source.rebuilt_from(path, plan.recorded_state()), inputs)?,
        };
        let planned = loaded.interpret_given(RawPlan { outline: Some(plan), ..raw }, path)?;
        Ok((loaded, planned))
    }

    fn interpret_given(&self, raw: RawPlan, path: &Path) -> Result<Planned> {
        let typed = path.display().to_string();
        let origin = match std::path::absolute(path) {
            Ok(file) if raw.is_saved_file && path.is_file() => {
                // `-chdir` comes before the file's name is read.
                let is_here = self.source.directory() == Some(&backend::canonical(Path::new(".")));
                PlanOrigin::SavedFile(if is_here { typed } else { file.display().to_string() })
            }
            _ => PlanOrigin::Json(typed),
        };
        let planned_from = raw.planned_from.clone();
        let of_plan = |problem: Problem| problem.about(path.display());
        let planned = self.interpret(raw, Some(origin)).map_err(of_plan)?;
        if planned.has_state {
            planned.plan.require_made_from(&self.state, planned_from.as_ref()).map_err(of_plan)?;
        }
        Ok(planned)
    }

    /// A plan that could not even start says nothing about the state, so it is an error and no evidence.
    /// `given` is the file that it came from, unless tfmend ran it.
    pub(super) fn interpret(&self, raw: RawPlan, given: Option<PlanOrigin>) -> Result<Planned> {
        self.allowances.clone()?;
        raw.failure.iter().try_for_each(|failure| self.require_started(failure))?;
        let mut plan = raw.json.as_ref().map(|json| Plan::parse(json)).transpose()?.or(raw.outline).unwrap_or_default();
        plan.is_errored |= raw.failure.is_some();
        plan.is_complete &= !plan.is_errored && !raw.is_targeted;
        let error = |(address, headline): &(Option<String>, String)| PlanError {
            address: address.clone(),
            headline: headline.clone(),
        };
        let config = self.config.as_ref().filter(|_| !plan.variables.is_empty());
        let config = config.map(|config| config.with_real_variables(&plan.variables));
        let config = config.map(|config| if given.is_some() { config.without_ephemeral_defaults() } else { config });
        Ok(Planned {
            errors: raw.failure.iter().flat_map(|failure| &failure.errors).map(error).collect(),
            log: raw
                .failure
                .as_ref()
                .filter(|it| !it.log.is_empty())
                .map(|it| Arc::new(Log::of_text(&String::from_utf8_lossy(&it.log)).understood())),
            config: config.map(Arc::new),
            provider_releases: self.source.provider_releases(),
            has_state: !self.source.is_rebuilt,
            unsaved: self.source.errored_state().map(|file| self.read_unsaved(&file)),
            plan,
            origin: given.unwrap_or(PlanOrigin::Run {
                workspace: raw.workspace,
                variable_files: raw.variable_files,
                skips_refresh: raw.skips_refresh,
            }),
        })
    }

    fn read_unsaved(&self, file: &Path) -> std::result::Result<Snapshot, String> {
        let unsaved = super::surgery::read_other_version(&self.source, &self.state, file);
        unsaved.map(|state| Snapshot::new(file.display().to_string(), state)).map_err(|problem| problem.what)
    }

    fn require_started(&self, failure: &PlanFailure) -> Result<()> {
        let name = self.binary.name();
        match &failure.missing_variables[..] {
            _ if failure.needs_init => Err(Problem::new(
                "no plan can run, because a module, a provider or the backend is not set up",
                format!("run `{name} init` in that directory"),
            )
            .until_init()),
            [] => Ok(()),
            names => Err(Problem::new(
                format!("no plan can run, because these variables have no value: {}", names.join(", ")),
                "give them as you do for a plan: with --var-file FILE, TF_VAR_NAME or --var NAME=VALUE",
            )),
        }
    }
}

impl Session {
    /// With a real plan of the state as it is.
    pub fn planned(&self, say: Say, cancel: &Cancel) -> Result<Self> {
        if let Some(planned) = self.with_simulated_plan(say) {
            return planned;
        }
        let planned = match self.loaded.source.is_copy() || self.loaded.source.assumes_anything() {
            true => {
                let raw =
                    backend::Rehearsal::prepare(&self.loaded.source, self.state(), say, cancel)?.plan(self.state())?;
                self.loaded.interpret(raw, None)?
            }
            false => self.loaded.run_plan(say, cancel)?,
        };
        Ok(self.with_plan(planned, say))
    }

    pub(super) fn with_simulated_plan(&self, say: Say) -> Option<Result<Self>> {
        Some(self.loaded.simulated_plan(self.state(), &self.inputs)?.map(|planned| self.with_plan(planned, say)))
    }

    /// If the cloud has been asked, it is also asked about what the plan creates and writes.
    pub(super) fn with_plan(&self, planned: Planned, say: Say) -> Self {
        let evidence =
            Evidence { planned: Some(Arc::new(planned)), further: Further::default(), ..self.evidence.clone() };
        let evidence = self.loaded.own_evidence(&self.inputs, evidence);
        let live = self.inputs.check_more(&self.loaded, &evidence, say);
        let planned = Self::of(self.inputs.clone(), self.loaded.clone(), Evidence { live, ..evidence }, &self.others);
        Self { unedited: self.unedited.clone(), ..planned }.with_further_evidence(say)
    }
}
