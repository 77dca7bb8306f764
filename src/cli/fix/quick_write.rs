//! Writing a repair that a quick plan allows, while the whole plan runs, and then giving that plan's verdict.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, Receiver};
use std::thread::ScopedJoinHandle;

use super::one_stack::{PlannedRepair, Prepared, ending};
use super::{Fix, writing};
use crate::backend::Cancel;
use crate::cli::console;
use crate::problem::{Problem, Result, Touched};
use crate::render::{Line, Tone};
use crate::workflow::{Estate, Permission, Rehearsed, Review};

struct WholePlan<'scope> {
    thread: ScopedJoinHandle<'scope, Result<Rehearsed>>,
    progress: Receiver<String>,
}

/// `None` if the cloud's second look has overturned the repair. Nothing was shown or written then.
pub fn run(fix: &Fix, review: &Review, quick: &Rehearsed) -> Option<Result<()>> {
    let (cancel, (sender, progress)) = (&Cancel::default(), mpsc::channel());
    std::thread::scope(|scope| {
        let say = move |text: &str| _ = sender.send(text.to_owned());
        let thread = scope.spawn(move || review.rehearse_after(quick, Estate::NONE, &say, cancel));
        let agrees = console::with_progress("Checking the cloud", |say| review.session.inputs.second_look_agrees(say));
        let ended = agrees.then(|| write_and_wait(fix, review, quick, WholePlan { thread, progress }));
        cancel.cancel();
        ended
    })
}

fn write_and_wait(fix: &Fix, review: &Review, quick: &Rehearsed, whole: WholePlan) -> Result<()> {
    let prepared = |rehearsed| PlannedRepair { review: review.clone(), rehearsed: Some(rehearsed) }.permitted(fix);
    let early = prepared(quick.clone());
    early.show(fix)?;
    let permit = early.permit?;
    writing::require_yes(std::slice::from_ref(&permit), fix.yes)?;
    // The operator or the second look may have taken longer than the whole plan, which then decides.
    if whole.thread.is_finished() {
        let whole = prepared(whole.wait());
        console::print(&whole.plans())?;
        writing::write_after_yes(&whole.permit.clone()?)?;
        return verdict_after_write(&whole);
    }
    writing::write_after_yes(&permit)?;
    let waiting = "The quick plan allowed this write. Do not apply yet: tfmend now waits for the whole plan.";
    console::tell(&[Line::new(Tone::Warning, waiting)]);
    let rehearsed = whole.wait();
    let whole = prepared(rehearsed.clone());
    // The state is written: a closed output must not turn that into a failure.
    let _ = console::print(&whole.plans());
    match &whole.permit {
        Ok(_) => verdict_after_write(&whole),
        Err(objection) => Err(late_objection(review, &rehearsed, objection)),
    }
}

fn verdict_after_write(whole: &Prepared) -> Result<()> {
    let _ = ending(whole.outcome().scanned().verdict());
    Ok(())
}

fn late_objection(review: &Review, whole: &Rehearsed, objection: &Problem) -> Problem {
    let (undo, guard) = (review.session.invocation.undo(), review.session.invocation.guard());
    let problem = match &whole.decision {
        Permission::Unproven(why) => Problem::new(
            format!("DO NOT APPLY. The repair is written, but the whole plan could not check it: {}", why.what),
            format!("{}, and run `{guard}`. Or take the repair back with `{undo}`", why.next),
        ),
        _ => Problem::new(
            format!("DO NOT APPLY. The repair is written, but the whole plan objects to it: {}", objection.what),
            format!("take the repair back with `{undo}`"),
        ),
    };
    problem.touched(Touched::Yes)
}

impl WholePlan<'_> {
    fn wait(self) -> Rehearsed {
        console::with_progress("Planning the whole stack", |say| self.progress.iter().for_each(|text| say(&text)));
        self.thread.join().unwrap_or_else(|panic| resume_unwind(panic)).unwrap_or_else(Rehearsed::unproven)
    }
}
