//! The tasks around a write: its review, what its plans come to, what follows it, and its undo.

use std::cmp::Reverse;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::evidence::checked_and_planned;
use crate::backend::Cancel;
use crate::diagnosis::Repair;
use crate::problem::{Problem, Result};
use crate::repair::Staging;
use crate::tui::estate::EstateScene;
use crate::tui::message::{Interrupted, Replanning, TaskResult, WholeRehearsal};
use crate::tui::model::{PastWrite, Reviewed};
use crate::workflow::{JointRehearsal, JointReview, Say, SayOfStack, Session, Undo};

const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(20);

pub fn review(estate: &EstateScene, stagings: &[Staging], say: Say) -> Result<TaskResult> {
    let adopts = |(session, staging): (&Session, &Staging)| {
        staging
            .chosen()
            .any(|(index, choice)| session.diagnosis.findings[index].choices[choice].repair == Repair::Adopt)
    };
    if estate.survey.sessions.iter().zip(stagings).any(adopts) {
        let mut informed = (*estate.survey).clone();
        if informed.read_values_to_adopt(&|_| false, say) {
            return Ok(TaskResult::ValuesRead(estate.then(informed)));
        }
    }
    Ok(TaskResult::Reviewed(Reviewed::of(JointReview::of(&estate.survey, stagings)?, None)))
}

pub fn concluded(estate: &EstateScene, reviewed: &Reviewed, rehearsal: JointRehearsal) -> TaskResult {
    if rehearsal.is_quick() {
        return TaskResult::Rehearsed(Arc::new(rehearsal));
    }
    if let Some(survey) = reviewed.joint.overruled_by(&rehearsal) {
        return TaskResult::Overruled(estate.then(survey));
    }
    match reviewed.joint.cured(&rehearsal) {
        Some(cured) => TaskResult::Revised(Reviewed::of(cured, None)),
        None => TaskResult::Rehearsed(Arc::new(rehearsal)),
    }
}

pub fn after_write(
    estate: &EstateScene,
    joint: &JointReview,
    replanning: Replanning,
    (say, say_of_stack): (Say, SayOfStack),
    cancel: &Cancel,
) -> TaskResult {
    let whole = match &replanning {
        Replanning::AfterWhole(whole) => awaited(whole).cloned(),
        Replanning::AfterQuick(quick) => joint.rehearse(Some(quick), say_of_stack, cancel).ok(),
        Replanning::Missing | Replanning::None => None,
    };
    let written = whole.map_or_else(|| (*estate.survey).clone(), |whole| joint.outcome(Some(&whole), true));
    // A backend raises the serial again, so only a new pull gives a state that can be written once more.
    say("Reading the state");
    let survey = match written.reread(&|session| joint.touches(session), say) {
        Ok(survey) => survey,
        Err(problem) => return TaskResult::Settled(estate.then(written), Some(problem)),
    };
    if cancel.is_cancelled() || matches!(replanning, Replanning::None) {
        return TaskResult::Settled(estate.then(survey), None);
    }
    let lacks_plan = |session: &Session| {
        let is_concerned =
            joint.touches(session) || session.evidence.plan_lapse.is_some() || !session.diagnosis.is_quiet();
        is_concerned && session.evidence.planned.is_none() && session.invocation.can_plan
    };
    // The cloud may have changed while the operator read the review.
    TaskResult::Settled(estate.then(checked_and_planned(survey, &lacks_plan, (say, say_of_stack), cancel)), None)
}

/// Waits for the whole plans. It also stops on a cancellation, because a thread that has crashed never gives a result.
fn awaited(whole: &WholeRehearsal) -> Option<&JointRehearsal> {
    while whole.result.get().is_none() && !whole.cancel.is_cancelled() {
        thread::sleep(LOOK_AGAIN_AFTER);
    }
    whole.result.get()?.as_ref()
}

/// Newest first.
pub fn history(estate: &EstateScene) -> Result<Vec<PastWrite>> {
    let (history, mut writes) = (estate.scenes[0].session.inputs.history()?.read_now()?, Vec::new());
    for (stack, Session { loaded, .. }) in estate.survey.sessions.iter().enumerate() {
        let entries = history.entries(&loaded.source, Some(&loaded.state.lineage))?;
        writes.extend(entries.into_iter().map(|entry| PastWrite { stack, entry }));
    }
    writes.sort_by_key(|write| Reverse(write.entry.at));
    Ok(writes)
}

pub fn undo(estate: &EstateScene, stack: usize, id: &str) -> Result<TaskResult> {
    let session = &estate.scenes[stack].session;
    let source = session.loaded.source.clone();
    if let Some((at, joint)) = JointReview::of_joint_undo(&estate.survey, id)? {
        return Ok(TaskResult::Reviewed(Reviewed::of(joint, Some(at))));
    }
    match Undo::prepare(&source, session.inputs.clone(), Some(id), &[])? {
        Undo::OnlyKeptEdits(reasons) => {
            Err(Problem::new(reasons.join(" "), "if no stack needs the edit, remove it by hand"))
        }
        Undo::Nothing => {
            Err(Problem::new("the state no longer has any change from that write", "choose another entry"))
        }
        Undo::Restore(entry) => Ok(TaskResult::Interrupted(Box::new(Interrupted { source, entry: *entry }))),
        Undo::Inverse(entry, review) => {
            Ok(TaskResult::Reviewed(Reviewed::of(JointReview::of_undo(&estate.survey, stack, *review), Some(entry.at))))
        }
    }
}
