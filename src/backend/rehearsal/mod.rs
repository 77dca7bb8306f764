//! A real plan with and without a repair, in a scratch directory that has a backend of its own.

mod arguments;
mod plan;
mod scratch;

pub use plan::{Action, Plan, PlanOutcome};
use scratch::Scratch;

use super::platform::Hold;
use super::program::Program;
use super::{Binary, Cancel, Source};
use crate::problem::{Problem, Result};
use crate::state::{Format, State};

#[derive(Clone, Debug)]
pub struct Rehearsal {
    pub without: PlanOutcome,
    pub with: PlanOutcome,
}

/// Providers read the real cloud, secret values included; the state's backend is sent nothing.
pub fn rehearse(
    source: &Source,
    before: &State,
    after: &State,
    plan_arguments: &[String],
    progress: &dyn Fn(&str),
    cancel: &Cancel,
) -> Result<Rehearsal> {
    let refuse = |what: &str, next: &str| Err(Problem::new(what, next).about(source.subject()));
    let binary = source.binary(before);
    if binary == Binary::Terragrunt {
        return refuse(
            "a Terragrunt unit cannot be rehearsed: its inputs and hooks exist only in a run against the real state",
            "write without a rehearsal, then run `terragrunt plan`; `tfmend undo` takes the write back",
        );
    }
    let layout =
        source.layout.as_deref().filter(|layout| layout.has_configuration() && before.format == Format::Current);
    let Some(layout) = layout else {
        return refuse("a rehearsal needs the state's configuration", "give the Terraform directory as the source");
    };
    let access = &source.access;
    let plan_arguments = arguments::vetted(plan_arguments, &layout.root)?;
    let inherited = arguments::inherited(access, &layout.root)?;
    let workspace = source.workspace().map(str::to_owned).or_else(|| access.variable("TF_WORKSPACE"));
    let workspace = workspace.unwrap_or_else(|| layout.selected_workspace());

    // Declared before the scratch directory, so that Ctrl-C takes effect only once that is removed.
    let hold = Hold::begin();
    let stop = || cancel.is_cancelled() || hold.is_signal_waiting();
    progress("Preparing a scratch directory");
    let scratch = Scratch::beside(layout)?;
    let chdir = format!("-chdir={}", scratch.root().display());
    let program = |arguments: &[&str]| {
        // Run from the real directory, which `path.cwd` then names.
        Program::new(binary, access, &layout.root, &[&[&*chdir], arguments].concat())
            .variable("TF_DATA_DIR", None)
            .variable("TF_WORKSPACE", Some(&workspace))
            .shielded_until(&stop)
    };
    let plan = |state: &State, step: &str| {
        progress(step);
        scratch.empty_backend(&workspace)?;
        program(&["state", "push", "-"]).input(state.text()).output()?;
        let planned = program(&["plan", "-input=false"])
            .private_arguments(&[scratch.plan_option()])
            .private_arguments(&plan_arguments)
            .variable("TF_CLI_ARGS_plan", inherited.as_deref())
            .run()?;
        if !planned.succeeded {
            return Ok(PlanOutcome::Failed(planned.complaint.headlines()));
        }
        let shown = program(&["show", "-json"]).private_arguments(&[scratch.plan_file().into()]).output()?;
        Plan::read(&shown).map(PlanOutcome::Planned)
    };
    let steps = || {
        scratch.empty_backend(&workspace)?;
        let init =
            program(&["init", "-input=false", "-get=false"]).private_arguments(&[scratch.providers_option(layout)]);
        init.output().map_err(|problem| Problem {
            next: format!("run `{} init` in that directory", binary.name()),
            ..problem
        })?;
        scratch.require_own_backend()?;
        Ok(Rehearsal {
            without: plan(before, "Planning without the repair")?,
            with: plan(after, "Planning with the repair")?,
        })
    };
    match steps() {
        _ if stop() => Err(Problem::new("the rehearsal was cancelled", "start it again when you are ready")),
        outcome => outcome.map_err(|problem: Problem| problem.about("the rehearsal")),
    }
}
