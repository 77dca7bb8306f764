//! A plan of a Terragrunt unit.
//!
//! Its inputs, credentials and `extra_arguments` exist only inside a run of `terragrunt plan`. So Terragrunt is run on
//! the real unit, and starts `relay.sh` in place of Terraform. The two talk through files in the private folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use zeroize::Zeroizing;

use super::arguments::{self, as_variable};
use super::planner::Planner;
use super::setting::PlanSetting;
use super::stream::Stream;
use super::{PlanFailure, RawPlan, failure, json};
use crate::backend::folder::{Folder, unprepared};
use crate::backend::program::Finished;
use crate::backend::{files, platform};
use crate::problem::{Problem, Result};
use crate::state::SIZE_LIMIT;

const RELAY: &str = include_str!("relay.sh");

/// The relay pushes it, as only the unit's environment tells whether it must be encrypted.
pub fn state_to_push(setting: &PlanSetting) -> PathBuf {
    setting.private.path().join("state")
}

/// What the relay does in the scratch directory in place of the plan.
#[derive(Clone, Copy)]
pub enum StateCommand {
    Push,
    Pull,
}

/// Gives the step's output.
pub fn run_step(planner: &Planner, twin: &Path, step: StateCommand) -> Result<Vec<u8>> {
    let name = match step {
        StateCommand::Push => "push",
        StateCommand::Pull => "pull",
    };
    let finished = relay(planner, Some(twin), name)?;
    let shown = planner.setting.private.path().join("shown");
    let output = files::read_state(&shown).map_err(|_| finished.complaint.problem());
    let _ = fs::remove_file(shown);
    output
}

fn relay(planner: &Planner, twin: Option<&Path>, step: &str) -> Result<Finished> {
    let (setting, given) = (&planner.setting, &planner.arguments);
    let (relay, _folder) = install_relay(setting).map_err(unprepared)?;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let engine = setting.source.access.behind_wrapper(setting.engine()).unwrap_or_else(|| setting.engine().into());
    let variables = [
        ("TG_TF_PATH", text(&relay)),
        ("TF_CLI_ARGS_plan", as_variable(&given.inherited)),
        ("TFMEND_RELAY_ENGINE", text(&engine)),
        ("TFMEND_RELAY_IS_TOFU", if setting.is_tofu() { "yes" } else { "" }.to_owned()),
        ("TFMEND_RELAY_PRIVATE", text(setting.private.path())),
        ("TFMEND_RELAY_STEP", step.to_owned()),
        ("TFMEND_RELAY_TWIN", twin.map(text).unwrap_or_default()),
        ("TFMEND_RELAY_WORKSPACE", setting.workspace.clone()),
        ("TFMEND_RELAY_OPTIONS", as_variable(&given.given)),
        ("TFMEND_RELAY_VARIABLES", as_variable(given.variables())),
    ];
    let program = setting.program(None, &["plan", "-input=false", "-lock=false", "-json"]);
    let program = program.private_arguments(&[planner.out_option()]);
    let program = variables.iter().fold(program, |program, (name, value)| program.variable(name, Some(value)));
    let mut stream = Stream::new(planner.progress, None);
    setting.run(program, &mut |output| stream.follow(output))
}

pub fn plan(planner: &Planner, twin: Option<&Path>) -> Result<RawPlan> {
    let (setting, given) = (&planner.setting, &planner.arguments);
    let private = setting.private.path();
    let finished = relay(planner, twin, "plan");
    let take = |name: &str| {
        let bytes = files::read_limited(&private.join(name), SIZE_LIMIT, json::too_large).ok();
        let _ = fs::remove_file(private.join(name));
        bytes
    };
    let (options, planned, shown) = (take("options").map(Zeroizing::new), take("planned").is_some(), take("shown"));
    let _ = fs::remove_file(state_to_push(setting));
    let finished = finished?;
    let options = match options.and_then(|options| shlex::split(&String::from_utf8_lossy(&options))) {
        Some(words) => arguments::parse(&words),
        None if finished.succeeded => {
            return Err(Problem::new(
                "Terragrunt ended without running a plan",
                "check that the unit is not excluded, and that `terragrunt plan` works in its directory",
            ));
        }
        None => given.inherited.clone(),
    };
    let is_misleading =
        |name: &&str| *name == "refresh-only" || (twin.is_some() && matches!(*name, "state" | "destroy"));
    if let Some(name) = options.iter().map(|option| &*option.name).find(is_misleading) {
        return Err(Problem::new(
            format!("the unit's extra_arguments add -{name}, so this plan does not show what the next apply does"),
            format!("remove -{name} from the extra_arguments for `plan`"),
        ));
    }
    let mut plan = arguments::describe(&setting.layout.root, options.iter().chain(&given.given));
    plan.json = shown.map(json::of_show).transpose()?.map(|found| found.json);
    // A hook that fails after the plan does not make the plan wrong.
    match planned {
        true if plan.json.is_none() => Err(failure::not_shown(&finished.complaint)),
        true => Ok(plan),
        false => Ok(RawPlan { failure: Some(PlanFailure::of(finished)), ..plan }),
    }
}

/// In the private folder, or, where its file system runs no programs, in Terragrunt's cache.
fn install_relay(setting: &PlanSetting) -> io::Result<(PathBuf, Option<Folder>)> {
    let install = |folder: &Folder| {
        let path = folder.path().join("relay");
        fs::write(&path, RELAY).and_then(|()| platform::make_runnable(&path)).map(|()| path)
    };
    install(&setting.private).map(|path| (path, None)).or_else(|_| {
        let folder = setting.private.beside(&setting.layout.root)?;
        Ok((install(&folder)?, Some(folder)))
    })
}
