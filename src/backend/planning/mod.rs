//! Getting a real plan: of a directory as it is, of any state in a scratch directory, or from a file.

mod arguments;
mod encryption;
mod failure;
mod given;
mod json;
mod mirror;
mod plannable;
mod planner;
mod rehearsal;
mod saved;
mod setting;
mod stream;
mod terragrunt;
mod twin;
mod workspace_variables;

use std::fmt;

use zeroize::Zeroizing;

pub(super) use encryption::Cipher;
pub use failure::PlanFailure;
pub use given::read_plan;
use planner::{PlanDetail, Planner, Purpose};
pub use rehearsal::Rehearsal;

use super::complaint::excerpt;
use super::{Cancel, Source};
use crate::plan::Plan;
use crate::problem::{Problem, Result};
use crate::state::State;

/// A plan as the program gave it. It holds secret values, which its `Debug` form leaves out.
#[derive(Default)]
pub struct RawPlan {
    /// The object that `show -json` printed. `None` where the plan failed before anything was saved.
    pub json: Option<Zeroizing<Vec<u8>>>,
    /// In place of `json`, for a plan whose values nothing needs.
    pub outline: Option<Plan>,
    pub failure: Option<PlanFailure>,
    /// It was read from a file that `apply` takes.
    pub is_saved_file: bool,
    /// The state after the plan's refresh and imports, where that was asked for and the plan is not encrypted.
    pub refreshed_state: Option<Zeroizing<Vec<u8>>>,
    /// The lineage and serial of the state that was planned. Unknown for JSON, and for a plan that OpenTofu encrypted.
    pub planned_from: Option<(String, u64)>,
    /// This and the rest are known only of a plan that tfmend ran.
    pub workspace: Option<String>,
    /// As typed, in the order in which Terraform reads them.
    pub variable_files: Vec<String>,
    /// `-target` or `-exclude` was in effect.
    pub is_targeted: bool,
    pub skips_refresh: bool,
}

impl fmt::Debug for RawPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawPlan").field("failure", &self.failure).finish_non_exhaustive()
    }
}

/// The plan that `terraform plan` would make now, against the real backend. It takes no lock and changes nothing.
pub fn plan_as_it_is(source: &Source, state: &State, progress: &dyn Fn(&str), cancel: &Cancel) -> Result<RawPlan> {
    if source.plans_only_in_scratch() {
        return Rehearsal::prepare(source, state, progress, cancel)?.plan(state);
    }
    let planner = Planner::new(source, state, Purpose::AsItIs, progress, cancel)?;
    if source.is_copy() {
        require_workspace(&planner)?;
    }
    planner.plan(None, PlanDetail::OutlineOf(state))
}

/// A plan would create a workspace that does not exist, and reading a copy has not checked the name.
fn require_workspace(planner: &Planner) -> Result<()> {
    let setting = &planner.setting;
    let name = &setting.workspace;
    if name == super::layout::DEFAULT_WORKSPACE
        || Source::open(&setting.layout.root, &setting.source.access)?.workspaces()?.contains(name)
    {
        return Ok(());
    }
    Err(Problem::new(format!("there is no workspace {}", excerpt(name)), "check --workspace and TF_WORKSPACE"))
}
