//! A real plan of the state, and how it was made.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Snapshot;
use super::log::Log;
use crate::config::Config;
use crate::plan::Plan;
use crate::stores::{Release, Store};

#[derive(Debug, Default)]
pub struct Planned {
    pub plan: Plan,
    /// Why the plan failed, in words that are safe to show. Empty if it worked, or if only its JSON was given.
    pub errors: Vec<PlanError>,
    /// The same errors, as evidence.
    pub log: Option<Arc<Log>>,
    /// The configuration with the variables that the plan really had.
    pub config: Option<Arc<Config>>,
    pub origin: PlanOrigin,
    /// From the directory's lock file.
    pub provider_releases: BTreeMap<Store, Release>,
    /// Whether the state itself was read. Otherwise it was worked out from the plan.
    pub has_state: bool,
    /// The `errored.tfstate` in its directory, or why that cannot be read.
    pub unsaved: Option<Result<Snapshot, String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanError {
    pub address: Option<String>,
    pub headline: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlanOrigin {
    /// tfmend ran it.
    Run { workspace: Option<String>, variable_files: Vec<String>, skips_refresh: bool },
    /// From `--plan`: a file that `terraform apply` takes.
    SavedFile(String),
    /// From `--plan`: the JSON of a saved plan.
    Json(String),
}

impl Planned {
    pub fn has_failed(&self) -> bool {
        self.plan.is_errored || !self.errors.is_empty()
    }

    pub fn skips_refresh(&self) -> bool {
        matches!(self.origin, PlanOrigin::Run { skips_refresh: true, .. })
    }

    /// Whether the providers surely looked at the real objects. A given plan does not record `-refresh=false`.
    pub fn has_refreshed(&self) -> bool {
        match self.origin {
            PlanOrigin::Run { skips_refresh, .. } => !skips_refresh,
            _ => self.plan.drifted_addresses().next().is_some(),
        }
    }
}

impl Default for PlanOrigin {
    fn default() -> Self {
        Self::Run { workspace: None, variable_files: Vec::new(), skips_refresh: false }
    }
}

/// Why an earlier plan no longer counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanLapse {
    State,
    Configuration,
    Cloud,
    OtherStack,
    NewPlanFailed,
    /// The file from `--plan` can no longer be read, or is for another state.
    GivenFile,
    /// A plan also reads files that tfmend does not know.
    ReadAgain,
}

impl PlanLapse {
    pub fn why(self) -> &'static str {
        match self {
            Self::State => "the state has changed",
            Self::Configuration => "the configuration has changed",
            Self::Cloud => "the cloud has changed",
            Self::OtherStack => "another stack has changed",
            Self::NewPlanFailed => "a new plan could not run",
            Self::GivenFile => "its file has no plan of this state",
            Self::ReadAgain => "the files were read again",
        }
    }
}
