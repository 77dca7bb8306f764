//! Carrying out effects: all of the screen's I/O but the terminal's.

use std::path::PathBuf;
use std::sync::Arc;

use super::message::{Interrupted, Lesson, Message, SideEffect, Task, TaskResult};
use super::model::Reviewed;
use super::overview::Overview;
use super::scene::Scene;
use crate::backend::{self, Cancel, Source, find_stacks};
use crate::diagnosis::Repair;
use crate::evidence::log::{self, Log};
use crate::evidence::{Evidence, Statement};
use crate::problem::{Problem, Result};
use crate::render::comparison::{Side, StateComparison};
use crate::render::references::{self, Inquiry};
use crate::render::{Line, copies};
use crate::repair::Staging;
use crate::values::SecretText;
use crate::workflow::{BackendVersion, Inputs, MultiStateScan, Say, Session, Undo};

/// Blocks until the effect is done. Those that need the terminal are the event loop's.
pub fn perform(effect: SideEffect, send: &(dyn Fn(Message) + Sync)) {
    match effect {
        SideEffect::Run(job, task) => {
            send(Message::Finished(job, run(task, &|step| send(Message::Progress(job, step.to_owned())))));
        }
        SideEffect::List(scene, query, wanted) => {
            let rows = query.rows(&scene);
            let is_wanted = |&node: &usize| Some(&scene.index.nodes[node].address) == wanted.as_ref();
            let selected = rows.iter().position(is_wanted).unwrap_or(0);
            send(Message::Listed(rows, selected));
        }
        SideEffect::Complete(typed) => {
            let paths = backend::paths_starting_with(&typed);
            send(Message::Completed(typed, paths));
        }
        SideEffect::Discard(scene) => drop(scene),
        SideEffect::Copy(_) | SideEffect::Suspend | SideEffect::GiveUp | SideEffect::Edit(..) => {}
    }
}

fn run(task: Task, say: Say) -> Result<TaskResult> {
    Ok(match task {
        Task::Open(specs, wanted, inputs) => open(specs, wanted.as_deref(), inputs, say)?,
        Task::Stacks(specs, scene) => {
            let inputs = Inputs { live: scene.session.evidence.live.is_some(), ..(*scene.session.inputs).clone() };
            let overview = Overview::of(&MultiStateScan::take(&specs, Arc::new(inputs), say)?);
            TaskResult::Stacks(overview.ok_or_else(|| Problem::new("there is only this stack", "go back"))?)
        }
        Task::Reload(scene) => match scene.session.reloaded() {
            Ok(session) => TaskResult::Diagnosed(Scene::of(session)),
            Err(problem) => interrupted(scene.session.loaded.source.clone(), &scene.session.inputs).ok_or(problem)?,
        },
        Task::Check(scene) => {
            let (session, saving) = scene.session.checked(say);
            TaskResult::Checked(scene.rediagnosed(session), saving.err())
        }
        Task::Learn(scene, lesson @ Lesson::Version(_)) => {
            let scene = scene.rediagnosed(learn(&scene.session, lesson, say)?);
            compared(&scene.session, Some(scene.clone()))
        }
        Task::Compare(scene) => compared(&scene.session, None),
        Task::Versions(scene) => TaskResult::Versions(
            scene.session.loaded.source.versions(Some(scene.session.state()), &scene.session.inputs.environment)?.all,
        ),
        Task::Learn(scene, lesson) => TaskResult::Diagnosed(scene.rediagnosed(learn(&scene.session, lesson, say)?)),
        Task::Review(scene, staging) => review(&scene, &staging, say)?,
        Task::Holders(specs, scene, value) => TaskResult::Holders(holders(&specs, &scene.session, &value, say)?),
        Task::ReloadAfterWrite(scene) => TaskResult::Diagnosed(Scene::of(scene.session.reloaded_after_write()?)),
        Task::Plan(scene, cancel) => TaskResult::Planned(scene.rediagnosed(scene.session.planned(say, &cancel)?)),
        Task::Rehearse(scene, reviewed, specs, cancel) => rehearse(&scene, &reviewed, &specs, say, &cancel)?,
        Task::Write(scene, permit, planned) => {
            let written = permit.write()?;
            let mut session = planned.map_or_else(|| permit.review().outcome(), |session| *session);
            // An undo is prepared without evidence.
            if permit.review().undoes.is_some() {
                session = session.with_evidence(Evidence { planned: None, ..scene.session.evidence.clone() });
            }
            TaskResult::Written(written.with_way_back(), Scene::of(session))
        }
        Task::Save(permit, path) => TaskResult::Saved(permit.save(&path)?.lines),
        Task::History(scene) => {
            let Session { inputs, loaded, .. } = &scene.session;
            TaskResult::History(inputs.history()?.entries(&loaded.source, Some(&loaded.state.lineage))?)
        }
        Task::Undo(scene, id) => undo(&scene.session, &id)?,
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
    })
}

fn review(scene: &Scene, staging: &Staging, say: Say) -> Result<TaskResult> {
    let adopts =
        staging.chosen().any(|(index, choice)| scene.findings()[index].choices[choice].repair == Repair::Adopt);
    match adopts.then(|| scene.session.with_values_to_adopt(&|_| false, say)).flatten() {
        Some(informed) => Ok(TaskResult::ValuesRead(scene.rediagnosed(informed))),
        None => Ok(TaskResult::Reviewed(Reviewed::of(scene.session.review_editing(staging)?, None))),
    }
}

fn holders(specs: &[PathBuf], session: &Session, value: &SecretText, say: Say) -> Result<Vec<Line>> {
    let sought = copies::given_values(value)?;
    let inputs = Arc::new(Inputs { live: false, save_to: None, ..(*session.inputs).clone() });
    let survey = (!specs.is_empty()).then(|| MultiStateScan::take(specs, inputs, say)).transpose()?;
    let report = survey.as_ref().map_or_else(|| session.report(), MultiStateScan::report);
    Ok(references::answer(&report, &references::holders(&report, &sought), Inquiry::Value))
}

fn compared(Session { loaded, evidence, .. }: &Session, scene: Option<Arc<Scene>>) -> TaskResult {
    let new = Side { label: "now", state: &loaded.state, inventory: &loaded.inventory };
    let old =
        evidence.previous.as_ref().map(|it| Side { label: &it.label, state: &it.state, inventory: &it.inventory });
    let comparison = StateComparison::of(old.unwrap_or(new), new);
    TaskResult::Compared(scene, comparison.summary(), comparison.holders)
}

fn open(specs: Vec<PathBuf>, wanted: Option<&str>, inputs: Arc<Inputs>, say: Say) -> Result<TaskResult> {
    if let [only] = &specs[..]
        && !inputs.access.all_workspaces
        && find_stacks(&specs, &inputs.access) == specs
    {
        let torn = |problem| {
            Source::open(only, &inputs.access).ok().and_then(|source| interrupted(source, &inputs)).ok_or(problem)
        };
        return Session::open(only, inputs.clone())
            .map(|session| TaskResult::Opened(specs.clone(), Scene::of(session), None))
            .or_else(torn);
    }
    let survey = MultiStateScan::take(&specs, inputs, say)?;
    let is_wanted = |it: &&Session| wanted.map_or(!it.diagnosis.is_quiet(), |label| it.loaded.source.name() == label);
    match (survey.sessions.iter().find(is_wanted).or(survey.sessions.first()), survey.unreadable.first()) {
        (Some(session), _) => Ok(TaskResult::Opened(specs, Scene::of(session.clone()), Overview::of(&survey))),
        (None, unread) => {
            Err(unread
                .map_or_else(|| Problem::new("there is no stack", "give a Terraform directory"), |it| it.1.clone()))
        }
    }
}

fn rehearse(scene: &Scene, reviewed: &Reviewed, specs: &[PathBuf], say: Say, cancel: &Cancel) -> Result<TaskResult> {
    let rehearsed = reviewed.review.rehearse_among(specs, say, cancel)?;
    let advice = |session: &Session| -> Vec<_> {
        session.diagnosis.findings.iter().map(|it| (it.address.clone(), it.recommended().remedy.clone())).collect()
    };
    let overruled = rehearsed.unrepaired.clone().filter(|session| advice(session) != advice(&scene.session));
    Ok(match (overruled, reviewed.review.cured(&rehearsed)) {
        (None, Some(cured)) => TaskResult::Revised(Reviewed::of(cured, None)),
        (overruled, _) => {
            TaskResult::Rehearsed(Arc::new(rehearsed), overruled.map(|session| scene.rediagnosed(session)))
        }
    })
}

fn interrupted(source: Source, inputs: &Inputs) -> Option<TaskResult> {
    let entry = inputs.history().ok()?.interrupted(&source)?;
    Some(TaskResult::Interrupted(Box::new(Interrupted { source, entry })))
}

fn undo(session: &Session, id: &str) -> Result<TaskResult> {
    let source = session.loaded.source.clone();
    match Undo::prepare(&source, session.inputs.clone(), Some(id), &[])? {
        Undo::OnlyKeptEdits(reasons) => {
            Err(Problem::new(reasons.join(" "), "if no stack needs the edit, remove it by hand"))
        }
        Undo::Nothing => {
            Err(Problem::new("the state no longer has any change from that write", "choose another entry"))
        }
        Undo::Restore(entry) => Ok(TaskResult::Interrupted(Box::new(Interrupted { source, entry: *entry }))),
        Undo::Inverse(entry, review) => Ok(TaskResult::Reviewed(Reviewed::of(*review, Some(entry.at)))),
    }
}

fn learn(session: &Session, lesson: Lesson, say: Say) -> Result<Session> {
    let unknown =
        |typed: &str| Problem::new(format!("nothing in the state refers to {typed}"), "look it up among the resources");
    match lesson {
        Lesson::Gone(typed) => session.stating_gone(&typed)?.ok_or_else(|| unknown(&typed)),
        Lesson::Current(typed) => {
            Ok(session.stating(Statement::current(&typed, &session.loaded.inventory)?.ok_or_else(|| unknown(&typed))?))
        }
        Lesson::Version(version) => session.with_version(&version),
        Lesson::Move(typed) => session.moving(&typed, say),
        Lesson::Withdrawal => Ok(session.without_statements()),
        // Terminals paste a line break as a carriage return.
        Lesson::Log(text) => {
            Ok(session.with_log("-".as_ref(), Log::of_text(&text.replace("\r\n", "\n").replace('\r', "\n"))))
        }
        // What was typed is not repeated: it may be a line of the log itself.
        Lesson::LogFile(path) if !path.is_file() => {
            Err(Problem::new("there is no file of that name", "check the name, or paste the log itself"))
        }
        Lesson::LogFile(path) => {
            Ok(session.with_log(&path, Log::read(&backend::read_limited(&path, log::SIZE_LIMIT, log::too_large)?)?))
        }
        Lesson::Snapshot(path) if !path.is_file() && BackendVersion::named_by(&path)?.is_none() => {
            Err(Problem::new("there is no file of that name", "check the name"))
        }
        Lesson::Snapshot(path) => session.with_snapshot(&path),
    }
}
