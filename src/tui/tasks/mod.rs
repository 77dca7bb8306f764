//! Carrying out effects: all of the screen's I/O but the terminal's.

mod evidence;
mod repairs;

use std::path::PathBuf;
use std::sync::Arc;

use super::estate::EstateScene;
use super::message::{GivenEvidence, Interrupted, Message, SideEffect, Task, TaskResult};
use super::secret_tree;
use crate::backend::{self, Source};
use crate::problem::{Problem, Result};
use crate::render::copies;
use crate::render::references::{self, Inquiry};
use crate::workflow::{Inputs, MultiStateScan, Say, SayOfStack};

/// Blocks until the effect is done. Those that need the terminal are the event loop's.
pub fn perform(effect: SideEffect, send: &(dyn Fn(Message) + Sync)) {
    match effect {
        SideEffect::Run(job, task) => {
            let say = &|step: &str| send(Message::Progress(job, step.to_owned()));
            let say_of_stack =
                &|stack, step: Option<&str>| send(Message::StackProgress(job, stack, step.map(str::to_owned)));
            send(Message::Finished(job, run(task, say, say_of_stack)));
        }
        SideEffect::List(scene, query, wanted) => {
            scene.prepare_resources();
            let rows = query.rows(&scene);
            let is_wanted = |&node: &usize| Some(&scene.index().nodes[node].address) == wanted.as_ref();
            let selected = rows.iter().position(is_wanted).unwrap_or(0);
            send(Message::Listed(rows, selected));
        }
        SideEffect::Complete(typed) => {
            let paths = backend::paths_starting_with(&typed);
            send(Message::Completed(typed, paths));
        }
        SideEffect::AwaitSecondLook(looks) => {
            looks.agree(&|_| {});
            send(Message::SecondLook(looks));
        }
        SideEffect::Discard(estate) => drop(estate),
        SideEffect::Copy(_) | SideEffect::Suspend | SideEffect::GiveUp | SideEffect::Edit(..) => {}
    }
}

fn run(task: Task, say: Say, say_of_stack: SayOfStack) -> Result<TaskResult> {
    Ok(match task {
        Task::Open(specs, inputs) => open(specs, inputs, say)?,
        Task::Reload(estate) => reload(&estate, say)?,
        Task::Check(estate, looks) => evidence::check(&estate, looks, say)?,
        Task::AddEvidence(estate, stack, given @ GivenEvidence::Version(_)) => {
            let estate = estate.then(evidence::add_evidence(&estate.survey, stack, given, say)?);
            evidence::compared(&estate.scenes[stack].session, Some(estate.clone()))
        }
        Task::AddEvidence(estate, stack, given) => {
            TaskResult::Diagnosed(estate.then(evidence::add_evidence(&estate.survey, stack, given, say)?))
        }
        Task::Compare(scene) => evidence::compared(&scene.session, None),
        Task::Versions(scene) => TaskResult::Versions(
            scene.session.loaded.source.versions(Some(scene.session.state()), &scene.session.inputs.environment)?.all,
        ),
        Task::Plan(estate, stack, cancel) => evidence::plan(&estate, stack, say, say_of_stack, &cancel)?,
        Task::Review(estate, stagings) => repairs::review(&estate, &stagings, say)?,
        Task::Rehearse(estate, reviewed, earlier, looks, cancel) => {
            let rehearsal = reviewed.joint.rehearse(earlier.as_deref(), say_of_stack, &cancel)?;
            looks.agree(say);
            repairs::concluded(&estate, &reviewed, rehearsal)
        }
        Task::RehearseWhole(estate, reviewed, quick, whole) => {
            let rehearsal = reviewed.joint.rehearse(Some(&quick), say_of_stack, &whole.cancel);
            _ = whole.result.set(rehearsal.clone().ok());
            repairs::concluded(&estate, &reviewed, rehearsal?)
        }
        Task::Write(estate, reviewed, permits, rehearsal) => {
            let lines = reviewed.joint.write(&permits)?;
            TaskResult::Written(lines, estate.then(reviewed.joint.outcome(rehearsal.as_deref(), false)))
        }
        Task::AfterWrite(estate, reviewed, replanning, cancel) => {
            repairs::after_write(&estate, &reviewed.joint, replanning, (say, say_of_stack), &cancel)
        }
        Task::Save(reviewed, permits, destination, path) => {
            TaskResult::Saved(reviewed.joint.save(&permits, destination, &path)?)
        }
        Task::Allow(estate, stack, entries) => {
            let (session, file) = estate.scenes[stack].session.allowing(&entries)?;
            TaskResult::Allowed(estate.then(estate.survey.replacing([(stack, session)])), file)
        }
        Task::History(estate) => TaskResult::History(repairs::history(&estate)?),
        Task::Undo(estate, stack, id) => repairs::undo(&estate, stack, &id)?,
        Task::Restore(interrupted, inputs) => {
            inputs.history()?.restore(&interrupted.source, &interrupted.entry)?;
            TaskResult::Restored
        }
        Task::Workspaces(scene) => TaskResult::Workspaces(scene.session.loaded.source.workspaces()?),
        Task::Dependents(scene, instance) => {
            let state = scene.session.state();
            let dependents = state.dependents(instance).into_iter().map(|other| state.address(other).to_string());
            TaskResult::Dependents(state.address(instance), dependents.collect())
        }
        Task::Holders(estate, value) => {
            let (report, sought) = (estate.survey.report(), copies::given_values(&value)?);
            TaskResult::Holders(references::answer(&report, &references::holders(&report, &sought), Inquiry::Value))
        }
        Task::Secret(estate, target) => TaskResult::Secret(target.clone(), secret_tree::of(&estate, &target, say)),
    })
}

/// The cloud is asked afterwards, so that the first frame does not wait for it.
fn open(specs: Vec<PathBuf>, inputs: Arc<Inputs>, say: Say) -> Result<TaskResult> {
    let offline = Arc::new(Inputs { live: false, ..(*inputs).clone() });
    let survey = match inputs.plan {
        // A plan's JSON needs no state.
        Some(_) => MultiStateScan::guard(&specs, offline, say),
        None => MultiStateScan::take(&specs, offline, say),
    };
    let survey = match (survey, &specs[..]) {
        (Err(problem), [only]) => {
            let source = Source::open(only, &inputs.access).ok();
            return source.and_then(|source| interrupted(source, &inputs)).ok_or(problem);
        }
        (survey, _) => survey?,
    };
    if survey.sessions.is_empty() {
        let unread = survey.unreadable.into_iter().next().map(|(_, problem)| problem);
        return Err(unread.unwrap_or_else(|| Problem::new("there is no stack", "give a Terraform directory")));
    }
    Ok(TaskResult::Opened(specs, inputs, EstateScene::of(survey, None)))
}

fn reload(estate: &EstateScene, say: Say) -> Result<TaskResult> {
    let problem = match estate.survey.reopened(say) {
        Ok(survey) => {
            let states = |it: &MultiStateScan| Vec::from_iter(it.sessions.iter().map(|it| it.state().serial));
            // An apply has changed the cloud too, and an old answer would call what it has made deleted.
            let is_outdated = survey.is_checked() && states(&survey) != states(&estate.survey);
            return Ok(TaskResult::Diagnosed(estate.then(if is_outdated {
                survey.checked(None, say).0
            } else {
                survey
            })));
        }
        Err(problem) => problem,
    };
    let mut sessions = estate.survey.sessions.iter();
    sessions.find_map(|session| interrupted(session.loaded.source.clone(), &session.inputs)).ok_or(problem)
}

fn interrupted(source: Source, inputs: &Inputs) -> Option<TaskResult> {
    let entry = inputs.history().ok()?.interrupted(&source)?;
    Some(TaskResult::Interrupted(Box::new(Interrupted { source, entry })))
}
