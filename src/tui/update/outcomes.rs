//! Taking in what a job came to.

use std::sync::Arc;

use crate::problem::{Problem, Result, Touched};
use crate::render::{Line, Tone};
use crate::repair::Staging;
use crate::tui::keys::Action;
use crate::tui::message::{Interrupted, SideEffect, Task, TaskResult};
use crate::tui::model::{Browser, Deed, Dialog, FindingList, Job, ListRow, Model, Page, Tab};
use crate::tui::scene::Scene;
use crate::words::count;
use crate::workflow::{Rehearsed, describe_entry};

impl Model {
    pub(super) fn finish(&mut self, outcome: Result<TaskResult>) {
        let Some(job) = self.job.take() else { return };
        self.notice = None;
        match outcome {
            Err(problem) => self.fail(problem, &job),
            Ok(TaskResult::Stacks(overview)) => self.offer_stacks(overview),
            Ok(TaskResult::Revised(reviewed)) => {
                (self.writes_if_allowed, self.sheet) = (false, None);
                self.open_review(reviewed);
                self.show_review_tab(Tab::Edits);
                self.say(Tone::Warning, "The plan shows that this repair needs these edits too. Nothing was written.");
            }
            Ok(TaskResult::Opened(sources, scene, overview)) => {
                let is_checked = scene.session.evidence.live.is_some();
                (self.options.sources, self.options.inputs, self.overview) =
                    (sources, scene.session.inputs.clone(), overview);
                let Browser { is_listing, .. } = self.browser;
                (self.findings, self.browser) = (FindingList::default(), Browser { is_listing, ..Browser::default() });
                (self.staging, self.written) = Default::default();
                self.show_scene(scene);
                if self.options.inputs.live && !is_checked {
                    _ = self.check();
                }
            }
            Ok(TaskResult::Diagnosed(scene)) => self.show_scene(scene),
            Ok(TaskResult::Checked(scene, saving)) => {
                self.show_scene(scene);
                saving.into_iter().for_each(|problem| self.fail(problem, &job));
            }
            Ok(TaskResult::Interrupted(interrupted)) => self.offer_restore(interrupted),
            Ok(TaskResult::Restored) => {
                self.failure = None;
                self.journal
                    .push(Line::new(Tone::Good, "Restored: the state is as it was before the interrupted write."));
                self.reload();
            }
            Ok(TaskResult::ValuesRead(scene)) => self.review_with_values(scene),
            Ok(TaskResult::Holders(lines)) => self.open("Who holds this value?", lines, Dialog::Text),
            Ok(TaskResult::Reviewed(reviewed)) => self.open_review(reviewed),
            Ok(TaskResult::Rehearsed(rehearsed, None)) => self.note_rehearsal(rehearsed),
            Ok(TaskResult::Rehearsed(_, Some(overruled))) => {
                (self.writes_if_allowed, self.sheet) = (false, None);
                self.show_scene(overruled);
                self.arrange_findings(Some(ListRow::Verdict));
                self.say(Tone::Warning, "The plan has changed the findings. Nothing was written. Read them again.");
            }
            Ok(TaskResult::Planned(scene)) => {
                self.show_scene(scene);
                self.arrange_findings(Some(ListRow::Verdict));
            }
            Ok(TaskResult::Written(lines, scene)) => self.note_write(lines, scene),
            Ok(TaskResult::Saved(lines)) => {
                self.journal.extend(lines.clone());
                self.exported = self.staging.clone();
                self.open("Saved", lines, Dialog::Text);
            }
            Ok(TaskResult::History(entries)) => (self.history, self.history_at) = (entries, 0),
            Ok(TaskResult::Versions(versions)) => self.offer_versions(versions),
            Ok(TaskResult::Compared(scene, summary, holders)) => {
                scene.into_iter().for_each(|scene| self.show_scene(scene));
                self.show_comparison(summary, holders);
            }
            Ok(TaskResult::Workspaces(names)) => self.offer_workspaces(names),
            Ok(TaskResult::Dependents(address, dependents)) => self.ask_to_forget(address, &dependents),
        }
    }

    fn review_with_values(&mut self, scene: Arc<Scene>) {
        let staged = self.staging.len();
        self.show_scene(scene);
        if self.staging.len() < staged {
            self.say(Tone::Warning, "The live values have changed the findings. Read them again.");
        } else {
            _ = self.begin_review();
        }
    }

    /// Shows a new scene, keeping the selection and the staged work where they still apply.
    fn show_scene(&mut self, scene: Arc<Scene>) {
        let (mut row, mut address) = (None, None);
        if let Some(old) = self.scene.replace(scene.clone()) {
            let (was, now, staged) = (&old.session, &scene.session, self.staging.len());
            self.staging =
                self.staging.carried_over(&was.diagnosis, &now.diagnosis, |it| now.state().find(it).is_some());
            if let lost @ 1.. = staged.saturating_sub(self.staging.len()) {
                self.say(
                    Tone::Warning,
                    format!("Unstaged {}: done by now, or no longer right.", count(lost, "repair")),
                );
            }
            let has_more_to_say = !self.written.is_empty() || was.evidence.logs.len() < now.evidence.logs.len();
            let is_first_check = was.evidence.live.is_none() && now.evidence.live.is_some();
            row = match self.findings.row() {
                ListRow::Verdict => has_more_to_say.then_some(ListRow::Verdict),
                _ if is_first_check => None,
                _ => self.findings.finding(&old).and_then(|selected| {
                    let address = &old.findings()[selected].address;
                    scene.findings().iter().position(|finding| finding.address == *address).map(ListRow::Finding)
                }),
            };
            address = self.browser.address(&old);
            // A rehearsal was judged on the earlier evidence.
            self.rehearsal = None;
            if !Arc::ptr_eq(&old.index, &scene.index) {
                self.browser.rows.clear();
                self.browser.select(&scene, 0);
            }
            self.effects.push(SideEffect::Discard(old));
        }
        (self.undo, self.redo, self.exported, self.review, self.failure) = Default::default();
        self.arrange_findings(row);
        self.list(address);
    }

    fn note_write(&mut self, lines: Vec<Line>, scene: Arc<Scene>) {
        // A backend raises the serial again, so only a new pull gives a state that can be written once more.
        let is_remote = scene.session.loaded.source.file().is_none();
        self.journal.extend(lines.clone());
        (self.written, self.staging, self.findings) = (lines, Staging::default(), FindingList::default());
        self.show_scene(scene.clone());
        self.show_page(Page::Findings);
        if is_remote && !self.is_ending {
            self.start(Task::ReloadAfterWrite(scene), Some(Action::Reload));
        }
    }

    fn offer_restore(&mut self, interrupted: Box<Interrupted>) {
        self.waiting.clear();
        let what = "a write was interrupted, and has left the state marked so that nothing can read it";
        self.failure = Some(Problem::new(what, "run `tfmend undo` to restore its backup").touched(Touched::Yes));
        if self.options.readonly {
            return self.end();
        }
        let why = Line::new(Tone::Warning, "A write was interrupted. Its backup can take the damaged file's place.");
        let lines = [vec![why], describe_entry(&interrupted.entry)].concat();
        self.open("Restore the backup?", lines, Dialog::Question(Deed::Restore(interrupted)));
    }

    fn fail(&mut self, problem: Problem, job: &Job) {
        self.waiting.clear();
        if job.cancel.as_ref().is_some_and(|cancel| cancel.is_cancelled()) {
            let declined =
                Problem::new("you stopped the plan", format!("press {} to plan again", self.key(Action::Rehearse)));
            self.rehearsal = self.reviewed().ok().map(|reviewed| (reviewed, Arc::new(Rehearsed::unproven(declined))));
            self.writes_if_allowed = false;
            return self.say(Tone::Warning, "The plan was stopped. Nothing was written.");
        }
        if problem.touched != Touched::No {
            self.journal
                .push(Line::new(Tone::Danger, format!("A write failed. {} See `tfmend history`.", problem.touched)));
        }
        if self.scene.is_none() || problem.touched != Touched::No || (self.is_ending && job.writes) {
            self.failure = Some(problem.clone());
        }
        if self.scene.is_none() && !job.writes && !problem.is_transient {
            return self.end();
        }
        let mut lines: Vec<_> = problem.what.lines().map(|line| Line::new(Tone::Danger, line)).collect();
        lines.push(Line::plain(problem.touched.to_string()));
        lines.push(Line::new(Tone::Heading, "Next: ").with(Tone::Plain, &problem.next));
        if !self.staging.is_empty() {
            let (back, reload) = (self.key(Action::Back), self.key(Action::Reload));
            lines.push(Line::plain(format!(
                "What you staged is kept, also if you read the state again: {back}, then {reload}."
            )));
        }
        self.open("That failed", lines, Dialog::Failure(job.retry));
    }
}
