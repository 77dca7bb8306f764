//! The tasks that gather evidence: a check, plans, and what the operator tells.

use std::path::Path;
use std::sync::Arc;

use crate::backend::{self, Cancel};
use crate::evidence::Statement;
use crate::evidence::log::{self, Log};
use crate::problem::{Problem, Result};
use crate::render::comparison::{Side, StateComparison};
use crate::tui::estate::EstateScene;
use crate::tui::message::{GivenEvidence, TaskResult};
use crate::workflow::{BackendVersion, MultiStateScan, Say, SayOfStack, SecondLooks, Session};

/// A later check often follows an apply or a recovery, so it reads the states again.
pub fn check(estate: &EstateScene, looks: Option<Arc<SecondLooks>>, say: Say) -> Result<TaskResult> {
    let has_run_plan = |session: &Session| session.evidence.planned.is_some() && session.inputs.plan.is_none();
    let is_later = estate.survey.is_checked() || estate.survey.sessions.iter().any(has_run_plan);
    let reread = is_later.then(|| estate.survey.reread(&|_| true, say)).transpose()?;
    let (survey, saving) = reread.as_ref().unwrap_or(&estate.survey).checked(looks.as_deref(), say);
    Ok(TaskResult::Checked(estate.then(survey), looks.unwrap_or_default(), saving.err()))
}

/// A new plan is held against the states and the cloud as they are now.
pub fn plan(
    estate: &EstateScene,
    stack: Option<usize>,
    say: Say,
    say_of_stack: SayOfStack,
    cancel: &Cancel,
) -> Result<TaskResult> {
    let name = stack.and_then(|stack| Some(&estate.scenes.get(stack)?.name));
    let is_wanted = |session: &Session| name.is_none_or(|name| *name == session.loaded.source.name());
    say("Reading the state");
    let survey = estate.survey.reread(&is_wanted, say)?;
    Ok(TaskResult::Planned(estate.then(checked_and_planned(survey, &is_wanted, (say, say_of_stack), cancel))))
}

/// It asks the cloud only if that was asked before. The second look runs beside the plans.
pub fn checked_and_planned(
    mut survey: MultiStateScan,
    is_wanted: &dyn Fn(&Session) -> bool,
    (say, say_of_stack): (Say, SayOfStack),
    cancel: &Cancel,
) -> MultiStateScan {
    let looks = SecondLooks::default();
    if survey.is_checked() {
        survey = survey.checked(Some(&looks), say).0;
    }
    survey = survey.planned(is_wanted, say_of_stack, cancel);
    if looks.agree(say) { survey } else { survey.checked(None, say).0 }
}

pub fn compared(Session { loaded, evidence, .. }: &Session, estate: Option<Arc<EstateScene>>) -> TaskResult {
    let new = Side { label: "now", state: &loaded.state, inventory: &loaded.inventory };
    let old =
        evidence.previous.as_ref().map(|it| Side { label: &it.label, state: &it.state, inventory: &it.inventory });
    let comparison = StateComparison::of(old.unwrap_or(new), new);
    TaskResult::Compared(estate, comparison.summary(), comparison.holders)
}

/// An earlier version is of the stack at `stack`. All else holds for every stack.
pub fn add_evidence(survey: &MultiStateScan, stack: usize, given: GivenEvidence, say: Say) -> Result<MultiStateScan> {
    let unknown =
        |typed: &str| Problem::new(format!("nothing in the state refers to {typed}"), "look it up among the resources");
    let with_log = |name: &Path, log: Log| {
        let log = Arc::new(log);
        survey.told(|session| Ok(session.with_log(name, log.clone())))
    };
    let own = &survey.sessions[stack];
    match given {
        GivenEvidence::Gone(typed) => {
            survey.told(|session| session.stating_gone(&typed)?.ok_or_else(|| unknown(&typed)))
        }
        GivenEvidence::Current(typed) => survey.told(|session| {
            Ok(session.stating(Statement::current(&typed, &session.loaded.inventory)?.ok_or_else(|| unknown(&typed))?))
        }),
        GivenEvidence::Move(typed) => Ok(survey.told(|session| session.moving(&typed))?.checked(None, say).0),
        GivenEvidence::Withdrawal => survey.told(|session| Ok(session.without_statements())),
        // Terminals paste a line break as a carriage return.
        GivenEvidence::Log(text) => {
            with_log("-".as_ref(), Log::of_text(&text.replace("\r\n", "\n").replace('\r', "\n")))
        }
        // What was typed is not repeated: it may be a line of the log itself.
        GivenEvidence::LogFile(path) if !path.is_file() => {
            Err(Problem::new("there is no file of that name", "check the name, or paste the log itself"))
        }
        GivenEvidence::LogFile(path) => {
            with_log(&path, Log::read(&backend::read_limited(&path, log::SIZE_LIMIT, log::too_large)?)?)
        }
        GivenEvidence::Snapshot(path) if !path.is_file() && BackendVersion::named_by(&path)?.is_none() => {
            Err(Problem::new("there is no file of that name", "check the name"))
        }
        GivenEvidence::Snapshot(path) => Ok(survey.replacing([(stack, own.with_snapshot(&path)?)])),
        GivenEvidence::Version(version) => Ok(survey.replacing([(stack, own.with_version(&version)?)])),
    }
}
