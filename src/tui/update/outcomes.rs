//! Taking in what a job came to.

use std::path::PathBuf;
use std::sync::Arc;

use crate::problem::{Problem, Result, Touched};
use crate::render::{Line, Tone};
use crate::tui::estate::{EstateScene, ListedEvent};
use crate::tui::keys::Action;
use crate::tui::message::{Interrupted, SideEffect, Task, TaskResult};
use crate::tui::model::{Browser, Dialog, FindingList, Job, ListRow, Model, OnYes, Page, Reopening, Staged, Tab};
use crate::tui::tree::TreeView;
use crate::words::count;
use crate::workflow::{Inputs, describe_entry};

impl Model {
    pub(super) fn finish(&mut self, outcome: Result<TaskResult>) {
        let Some(job) = self.job.take() else { return };
        self.notice = None;
        match outcome {
            Err(problem) => self.fail(problem, &job),
            Ok(TaskResult::Revised(reviewed)) => {
                (self.writes_if_allowed, self.sheet) = (false, None);
                self.open_review(reviewed);
                self.show_review_tab(Tab::Edits);
                self.say(Tone::Warning, "The plan shows that this repair needs these edits too. Nothing was written.");
            }
            Ok(TaskResult::Opened(sources, inputs, estate)) => self.show_opened(sources, inputs, estate),
            Ok(TaskResult::Diagnosed(estate)) => self.show_estate(estate),
            Ok(TaskResult::Checked(estate, looks, saving)) => {
                self.effects
                    .extend(looks.outcome().ne(&Some(true)).then(|| SideEffect::AwaitSecondLook(looks.clone())));
                self.second_looks = looks;
                self.written.clear();
                self.show_estate(estate);
                saving.into_iter().for_each(|problem| self.fail(problem, &job));
            }
            Ok(TaskResult::Interrupted(interrupted)) => self.offer_restore(interrupted),
            Ok(TaskResult::Restored) => {
                self.failure = None;
                self.journal
                    .push(Line::new(Tone::Good, "Restored: the state is as it was before the interrupted write."));
                self.reload();
            }
            Ok(TaskResult::ValuesRead(estate)) => self.review_with_values(estate),
            Ok(TaskResult::Holders(lines)) => self.open("Who holds this value?", lines, Dialog::Text),
            Ok(TaskResult::Reviewed(reviewed)) => self.open_review(reviewed),
            Ok(TaskResult::Rehearsed(rehearsed)) => self.note_rehearsal(rehearsed),
            Ok(TaskResult::Overruled(overruled)) => {
                (self.writes_if_allowed, self.sheet) = (false, None);
                self.show_estate(overruled);
                self.arrange_findings(Some(ListRow::Verdict));
                self.say(Tone::Warning, "The plan has changed the findings. Nothing was written. Read them again.");
            }
            Ok(TaskResult::Planned(estate)) => self.note_plans(estate, &job),
            Ok(TaskResult::Written(lines, estate)) => self.note_write(lines, estate),
            Ok(TaskResult::Settled(estate, unread)) => {
                self.note_settled(estate);
                unread.into_iter().for_each(|problem| self.show_failure(problem, &job));
            }
            Ok(TaskResult::Allowed(estate, file)) => {
                self.show_estate(estate);
                let text =
                    format!("Allowed in {}. Commit that file, so that a pipeline allows it too.", file.display());
                self.journal.push(Line::new(Tone::Warning, &text));
                self.say(Tone::Warning, text);
            }
            Ok(TaskResult::Secret(target, tree)) => self.show_secret(target, tree),
            Ok(TaskResult::Saved(lines)) => {
                self.journal.extend(lines.clone());
                self.exported = self.staging.clone();
                self.open("Saved", lines, Dialog::Text);
            }
            Ok(TaskResult::History(entries)) => (self.history, self.history_at) = (entries, 0),
            Ok(TaskResult::Versions(versions)) => self.offer_versions(versions),
            Ok(TaskResult::Compared(estate, summary, holders)) => {
                estate.into_iter().for_each(|estate| self.show_estate(estate));
                self.show_comparison(summary, holders);
            }
            Ok(TaskResult::Workspaces(names)) => self.offer_workspaces(names),
            Ok(TaskResult::Dependents(address, dependents)) => self.ask_to_forget(address, &dependents),
        }
    }

    fn note_plans(&mut self, estate: Arc<EstateScene>, job: &Job) {
        let failure = estate.scenes[0].session.unplanned.clone().filter(|_| !estate.has_several());
        self.written.clear();
        self.show_estate(estate);
        self.arrange_findings(Some(ListRow::Verdict));
        if job.is_cancelled() {
            self.say(Tone::Warning, "The plan was stopped.");
        } else if let Some(problem) = failure {
            self.show_failure(problem, job);
        }
    }

    fn review_with_values(&mut self, estate: Arc<EstateScene>) {
        let staged = self.staging.len();
        self.show_estate(estate);
        if self.staging.len() < staged {
            self.say(Tone::Warning, "The live values have changed the findings. Read them again.");
        } else {
            _ = self.begin_review();
        }
    }

    fn show_opened(&mut self, sources: Vec<PathBuf>, inputs: Arc<Inputs>, estate: Arc<EstateScene>) {
        (self.options.sources, self.options.inputs) = (sources, inputs);
        let Browser { is_listing, .. } = self.browser;
        (self.findings, self.browser) = (FindingList::default(), Browser { is_listing, ..Browser::default() });
        (self.stack, self.only_stack, self.written, self.second_looks) = Default::default();
        self.effects.extend(self.estate.take().map(SideEffect::Discard));
        self.show_estate(estate);
        if self.options.inputs.plan.is_some() {
            self.show_page(Page::Plan);
        }
        if self.options.inputs.live {
            _ = self.check();
        }
    }

    /// Keeps the selection and the staged work where they still apply.
    pub(super) fn show_estate(&mut self, estate: Arc<EstateScene>) {
        let (mut row, mut address) = (None, None);
        match self.estate.replace(estate.clone()) {
            None => self.staging = Staged::nothing_in(&estate),
            Some(old) => {
                let staged = self.staging.len();
                self.staging = self.staging.carried_over(&old, &estate);
                if let lost @ 1.. = staged.saturating_sub(self.staging.len()) {
                    let text = format!("Unstaged {}: done by now, or no longer right.", count(lost, "repair"));
                    self.say(Tone::Warning, text);
                }
                (row, address) = (self.row_in(&old, &estate), self.browser.address(&old.scenes[self.stack]));
                let (old_state, place) =
                    (&old.scenes[self.stack].session.loaded.state, |it: usize| estate.place_of(old.scenes.get(it)?));
                (self.stack, self.only_stack) = (place(self.stack).unwrap_or(0), self.only_stack.and_then(place));
                self.only_stack = self.only_stack.filter(|_| estate.has_several());
                if !Arc::ptr_eq(old_state, &estate.scenes[self.stack].session.loaded.state) {
                    self.browser.rows.clear();
                    self.browser.select(&estate.scenes[self.stack], 0);
                }
                self.effects.push(SideEffect::Discard(old));
            }
        }
        // A rehearsal was judged on the earlier evidence.
        (self.rehearsal, self.undo, self.redo, self.review, self.failure) = Default::default();
        (self.exported, self.is_in_stacks) = (Staged::default(), self.is_in_stacks && estate.has_several());
        self.plan = TreeView::of(estate.plans.clone(), self.only_stack);
        self.arrange_findings(row);
        self.list(address);
        // The rows of these two pages point into the earlier estate.
        self.history.clear();
        match self.secret.take().filter(|_| self.page == Page::Secret) {
            Some(secret) => (self.page, self.reopens) = (secret.from, Some(Reopening::Secret(secret.target))),
            None if self.page == Page::History => self.reopens = Some(Reopening::History),
            None => {}
        }
    }

    /// The row of the new estate that stands for the selected one.
    fn row_in(&self, old: &EstateScene, new: &EstateScene) -> Option<ListRow> {
        let logs = |estate: &EstateScene| estate.total(|scene| scene.session.evidence.logs.len());
        let is_new = |worst: &ListedEvent| old.events.iter().all(|known| known.subject != worst.subject);
        match self.findings.row() {
            ListRow::Verdict if logs(old) < logs(new) => Some(ListRow::Verdict),
            // A new event that is worse than all known ones must not be missed.
            _ if new.events.first().is_some_and(is_new) => None,
            ListRow::Verdict => (!self.written.is_empty()).then_some(ListRow::Verdict),
            _ if !old.survey.is_checked() && new.survey.is_checked() => None,
            ListRow::Event(event) => {
                new.events.iter().position(|other| other.subject == old.events[event].subject).map(ListRow::Event)
            }
            ListRow::Finding(listed) => {
                let (stack, address) =
                    (new.place_of(&old.scenes[old.findings[listed].stack])?, &old.finding(listed).address);
                let is_it =
                    |other: &usize| new.findings[*other].stack == stack && new.finding(*other).address == *address;
                (0..new.findings.len()).find(is_it).map(ListRow::Finding)
            }
        }
    }

    /// Works the open page out anew, once no other job runs.
    pub(super) fn reopen(&mut self) {
        let Some(estate) = self.estate.clone().filter(|_| self.job.is_none() && !self.is_ending) else { return };
        match self.reopens.take() {
            Some(Reopening::Secret(target)) => self.start(Task::Secret(estate, target), None),
            Some(Reopening::History) => self.start(Task::History(estate), Some(Action::Third)),
            None => {}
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
        self.open("Restore the backup?", lines, Dialog::Question(OnYes::Restore(interrupted)));
    }

    fn fail(&mut self, problem: Problem, job: &Job) {
        self.waiting.clear();
        if job.is_cancelled() && !matches!(problem.touched, Touched::Yes | Touched::Maybe) {
            return self.note_stopped_plan();
        }
        self.stop_whole_rehearsal();
        self.show_failure(problem, job);
    }

    fn show_failure(&mut self, problem: Problem, job: &Job) {
        if problem.touched != Touched::No {
            self.journal
                .push(Line::new(Tone::Danger, format!("A write failed. {} See `tfmend history`.", problem.touched)));
        }
        if self.estate.is_none() || problem.touched != Touched::No || (self.is_ending && job.writes) {
            self.failure = Some(problem.clone());
        }
        if self.estate.is_none() && !job.writes && !problem.is_transient {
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
