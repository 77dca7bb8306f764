//! Whether a plan can run for a source, judged from its files alone.

use std::collections::BTreeMap;

use super::arguments::{self, PlanOptions};
use super::planner::Purpose;
use crate::backend::files::Disk;
use crate::backend::layout::{Layout, PROVIDER_LOCK_FILE};
use crate::backend::{Binary, Source};
use crate::config;
use crate::problem::{Problem, Result};
use crate::state::{Format, State};
use crate::stores::{Release, Store};

impl Source {
    /// Says why no plan can run here, if none can. It runs no program.
    pub fn plannable(&self, state: &State) -> Result<()> {
        self.initialised_layout(state)?;
        let refuse = |what: &str, next: &str| Err(Problem::new(what, next).about(self.subject()));
        let name = self.binary(state).name();
        let give_a_plan = format!("run `{name} plan -out=tfplan`, then `tfmend guard --plan tfplan`");
        if self.binary(state) == Binary::Terragrunt && !cfg!(unix) {
            return refuse("tfmend cannot run a Terragrunt plan on this operating system", &give_a_plan);
        }
        if let Some(file) = &self.missing_variable_file {
            return refuse(&format!("this workspace has no {file}"), "create that file, even if it stays empty");
        }
        if state.format != Format::Current {
            return refuse("a plan needs a state in the current format", "give the Terraform directory as the source");
        }
        Ok(())
    }

    /// Whether tfmend's own targets alone would decide what a plan has. Terragrunt can add others, and generates files.
    pub fn takes_targets(&self, state: &State) -> bool {
        let Ok(layout) = self.initialised_layout(state) else { return false };
        let folders: Vec<_> = [&*layout.root].into_iter().chain(self.directory()).collect();
        let Ok(options) = PlanOptions::vetted(&self.access, Purpose::Rehearsal, &folders) else { return false };
        self.binary(state) != Binary::Terragrunt && !arguments::describe(&layout.root, options.all()).is_targeted
    }

    /// A plan in HCP Terraform's own directory would start a run that others can apply.
    pub fn plans_only_in_scratch(&self) -> bool {
        self.layout.as_ref().is_some_and(|layout| layout.is_hcp())
    }

    /// The options after `--` that give no variable, each as one word.
    pub fn plan_options(&self) -> Vec<String> {
        let options = arguments::parse(&self.access.plan_arguments).into_iter();
        options.filter(|it| !matches!(&*it.name, "" | "var" | "var-file")).map(|it| it.word()).collect()
    }

    /// Those that a plan in this directory runs. Empty without a lock file.
    pub fn provider_releases(&self) -> BTreeMap<Store, Release> {
        let Some(root) = self.layout.as_ref().map(|layout| &*layout.root).or(self.directory()) else {
            return BTreeMap::new();
        };
        config::locked_releases(&root.join(PROVIDER_LOCK_FILE), &Disk)
    }

    /// The directory in which the program can load the configuration and its providers.
    pub(super) fn initialised_layout(&self, state: &State) -> Result<&Layout> {
        let refuse = |what: &str, next: &str| Err(Problem::new(what, next).about(self.subject()));
        let binary = self.binary(state);
        let run_init = format!("run `{} init` in that directory", binary.name());
        let uninitialised = |what| refuse(what, &run_init).map_err(Problem::until_init);
        match self.layout.as_deref() {
            Some(_) if binary == Binary::Terragrunt && self.is_copy() => {
                refuse("a plan needs the Terragrunt unit, not a copy of its state", "give the unit's directory")
            }
            Some(layout) if binary == Binary::Terragrunt => match layout.terragrunt_runs {
                Some(_) if layout.has_configuration() => Ok(layout),
                _ => uninitialised("the Terragrunt unit is not initialised, so no plan can run"),
            },
            Some(layout) if layout.has_configuration() => match layout.owner() {
                Some(Binary::Tofu) if binary == Binary::Terraform => {
                    refuse("OpenTofu initialised this directory, so Terraform cannot plan it", "use --binary tofu")
                }
                _ if is_initialised(layout, state) => Ok(layout),
                _ => uninitialised("the directory is not initialised, so no plan can run"),
            },
            _ => refuse("a plan needs the state's configuration", "give the Terraform directory as the source"),
        }
    }
}

/// `init` leaves no trace where there is no backend, no module and only the built-in provider.
fn is_initialised(layout: &Layout, state: &State) -> bool {
    let needs_no_provider = || {
        !layout.root.join(PROVIDER_LOCK_FILE).exists()
            && state.resources.iter().all(|resource| resource.type_name.starts_with("terraform_"))
    };
    !layout.awaits_init() && (layout.data.is_dir() || needs_no_provider())
}
