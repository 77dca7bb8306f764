//! What each action of the key table does.

use super::{Acted, require};
use crate::render::{Line, Tone};
use crate::tui::keys::{Action, KeyScope};
use crate::tui::message::{SideEffect, Task};
use crate::tui::model::{Dialog, DialogPurpose, Model, OnYes, Page, Pane, Revealed, Sheet, Tab};
use crate::words::count;
use crate::workflow::describe_entry;

impl Model {
    pub(super) fn act(&mut self, action: Action) -> Acted {
        if self.needs_result(action) {
            self.require_idle()?;
        }
        use Action::*;
        if matches!(action, Snapshot | Workspace | Versions | Compare | Operate | Editor | Assume | Move | Second) {
            self.open_selected_stack();
        }
        self.carry_out(action)
    }

    fn carry_out(&mut self, action: Action) -> Acted {
        match action {
            Action::Stage if self.page == Page::Plan => self.stage_cure()?,
            Action::Stage => self.stage()?,
            Action::StageAll if self.page == Page::Plan => self.stage_all_cures()?,
            Action::StageAll => self.stage_all()?,
            Action::UnstageAll => self.unstage_all()?,
            Action::Undo | Action::Redo => self.step_staging(action == Action::Undo)?,
            Action::Choose => self.offer_repairs()?,
            Action::Write if self.review.is_some() => self.ask_to_write()?,
            Action::Review | Action::Write => self.begin_review()?,
            Action::Revert => self.begin_undo()?,
            Action::Rehearse => self.rehearse()?,
            Action::Guard => self.plan()?,
            Action::Allow => self.ask_to_allow()?,
            Action::Save => self.offer_exports()?,
            Action::Format => self.next_format(),
            Action::Check => self.check()?,
            Action::Assume => self.offer_statements()?,
            Action::Log => self.loaded().map(|_| self.prompt(DialogPurpose::Log))?,
            Action::Snapshot => self.open_scene().map(|_| self.prompt(DialogPurpose::Snapshot))?,
            Action::Workspace => self.start(Task::Workspaces(self.open_scene()?), Some(action)),
            Action::Versions => self.start(Task::Versions(self.open_scene()?), Some(action)),
            Action::Compare => self.compare()?,
            Action::Move => self.ask_for_successor()?,
            Action::Operate => self.open_scene().map(|_| self.prompt(DialogPurpose::Operation))?,
            Action::Untaint => self.untaint()?,
            Action::Editor => self.open_editor()?,
            Action::Reload => self.reload(),
            Action::Holders => self.loaded().map(|_| self.prompt(DialogPurpose::Value))?,
            Action::Follow => self.follow()?,
            Action::Forget => self.forget()?,
            Action::Copy => self.copy()?,
            Action::Yes => self.agree()?,
            Action::No | Action::Close => self.sheet = None,
            Action::Pick => self.pick()?,
            Action::Retry => self.retry()?,
            Action::Suspend => self.suspend()?,
            Action::Back => self.back(),
            Action::Help => self.show_help(),
            Action::Quit => self.quit(),
            _ => self.look_around(action)?,
        }
        Ok(())
    }

    /// The actions that change only what is shown.
    fn look_around(&mut self, action: Action) -> Acted {
        let on_findings = self.page == Page::Findings;
        match action {
            Action::Stacks | Action::Narrow => self.toggle_stacks()?,
            Action::NextStack | Action::PreviousStack => self.step_stack(action == Action::NextStack)?,
            Action::Find => self.search = Some(self.loaded().map(|_| self.searched().into())?),
            Action::Filter if on_findings => self.offer_kinds()?,
            Action::Filter => self.toggle_stale(),
            Action::Fold | Action::Unfold if on_findings => self.fold_event(action == Action::Fold)?,
            Action::Fold | Action::Unfold if self.tree().is_some() => {
                self.change_tree(|view| view.fold(action == Action::Fold));
            }
            Action::Fold => self.leave_resource()?,
            Action::Unfold | Action::Inspect => self.enter_resource(action == Action::Inspect)?,
            Action::Visit => self.visit()?,
            Action::Reveal => self.reveal(Revealed::Selected)?,
            Action::RevealAll => self.reveal(Revealed::Unmarked)?,
            Action::Commands => self.show_commands(),
            Action::WholeIds => self.whole_ids = !self.whole_ids,
            Action::First => self.show_tab(0)?,
            Action::Second => self.show_tab(1)?,
            Action::Third => self.show_tab(2)?,
            Action::Fourth => self.show_tab(3)?,
            Action::NextTab => self.show_tab((self.tab() + 1) % self.tabs())?,
            Action::PreviousTab => self.show_tab((self.tab() + self.tabs() - 1) % self.tabs())?,
            Action::Down => self.step(1),
            Action::Up => self.step(-1),
            Action::PageDown => self.step(self.drawn.page_of(self.focus())),
            Action::PageUp => self.step(-self.drawn.page_of(self.focus())),
            Action::Top => self.step(isize::MIN),
            Action::Bottom => self.step(isize::MAX),
            Action::DetailDown => self.move_in(Pane::Detail, self.drawn.page_of(Pane::Detail).min(3)),
            Action::DetailUp => self.move_in(Pane::Detail, -self.drawn.page_of(Pane::Detail).min(3)),
            _ => {}
        }
        Ok(())
    }

    fn suspend(&mut self) -> Acted {
        require(!self.is_writing(), "The write must finish first.").map(|()| self.effects.push(SideEffect::Suspend))
    }

    /// Whether the action must wait for the running job, because it starts another or depends on the result. Moving
    /// around never waits.
    pub(super) fn needs_result(&self, action: Action) -> bool {
        use Action::*;
        match action {
            Back | Help | Quit | Suspend | Yes | No | Close | Commands => false,
            // The question before a write opens at once, so that the operator can read it while the plan runs.
            Write if self.is_rehearsing() && self.job.as_ref().is_some_and(|job| !job.is_cancelled()) => false,
            // The key is meant for what the job is about to open, so it waits until that is there.
            _ if self.estate.is_none() || self.job.as_ref().is_some_and(|job| job.opens) => self.sheet.is_none(),
            Down | Up | PageDown | PageUp | Top | Bottom | DetailDown | DetailUp | WholeIds | Format => false,
            First | Second | Fourth | Stacks | Narrow | NextStack | PreviousStack => false,
            Third | NextTab | PreviousTab => self.review.is_none(),
            Find | Fold | Unfold | Inspect | Reveal | RevealAll | Visit => false,
            _ => true,
        }
    }

    pub(super) fn require_idle(&self) -> Acted {
        self.job.as_ref().map_or(Ok(()), |job| Err(format!("Wait for this to finish: {}.", job.label.to_lowercase())))
    }

    fn is_writing(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.writes)
    }

    /// A review has a tab for edits only where it has any.
    pub fn tabs(&self) -> usize {
        3 + usize::from(self.review.as_ref().is_none_or(|it| !it.reviewed.edits.is_empty()))
    }

    pub fn tab(&self) -> usize {
        let page = self.secret.as_ref().filter(|_| self.page == Page::Secret).map_or(self.page, |page| page.from);
        self.review.as_ref().map_or(page as usize, |review| review.tab as usize)
    }

    fn show_tab(&mut self, number: usize) -> Acted {
        if self.review.is_some() {
            self.show_review_tab([Tab::Diff, Tab::Commands, Tab::Plan, Tab::Edits][number % 4]);
            return Ok(());
        }
        let page = [Page::Findings, Page::Resources, Page::History, Page::Plan][number % 4];
        self.browser.is_visit = false;
        if page == Page::History {
            self.start(Task::History(self.loaded()?), Some(Action::Third));
        }
        self.show_page(page);
        Ok(())
    }

    pub(super) fn show_page(&mut self, page: Page) {
        (self.page, self.is_in_stacks, self.reopens) = (page, false, None);
        self.browser.select_leaf(None);
        self.scrolls.reset(Pane::List);
        self.scrolls.reset(Pane::Detail);
    }

    fn searched(&self) -> &str {
        match self.tree() {
            Some(view) => &view.text,
            None if self.page == Page::Findings => &self.findings.text,
            None => &self.browser.query.text,
        }
    }

    pub(super) fn search_for(&mut self, text: String) {
        if text == self.searched() {
            return;
        }
        if self.page == Page::Findings {
            self.findings.text = text;
            self.arrange_findings(None);
        } else if self.tree().is_some() {
            self.change_tree(|view| {
                let kept = view.rows.get(view.at).copied().filter(|_| text.is_empty());
                view.text = text;
                view.arrange(kept);
            });
        } else {
            let kept = self.scene().filter(|_| text.is_empty()).and_then(|scene| self.browser.address(scene));
            self.browser.query.text = text;
            self.list(kept);
        }
    }

    fn back(&mut self) {
        match &self.job {
            _ if self.sheet.is_some() => self.sheet = None,
            _ if self.is_in_stacks => self.is_in_stacks = false,
            Some(job) if job.writes => {
                self.say(Tone::Warning, "A write cannot be stopped. It can be undone afterwards.")
            }
            Some(job) => match &job.cancel {
                Some(cancel) => {
                    // The plan may have ended already, with its result on the way.
                    self.writes_if_allowed = false;
                    cancel.cancel();
                }
                None => {
                    self.job = None;
                    self.say(Tone::Warning, "Stopped waiting. Nothing has changed.");
                }
            },
            None if self.review.is_some() => self.close_review(),
            None if self.page == Page::Resources => self.back_in_resources(),
            None if self.tree().is_some() => self.back_in_tree(),
            None if self.page == Page::Findings && !self.findings.is_filtered() && self.only_stack.is_some() => {
                self.narrow_to(0)
            }
            None if self.page == Page::History => self.show_page(Page::Findings),
            None => {
                (self.findings.kind, self.findings.text) = (None, String::new());
                self.arrange_findings(Some(self.findings.row()));
            }
        }
    }

    fn quit(&mut self) {
        // Drop a pending yes, so that no write starts while the operator is asked whether to quit without writing.
        self.writes_if_allowed = false;
        let was_asked = matches!(self.sheet, Some(Sheet { dialog: Dialog::Question(OnYes::Quit), .. }));
        if self.staging.is_empty() || self.staging == self.exported || was_asked || self.is_writing() {
            return self.end();
        }
        let staged = count(self.staging.len(), "staged repair");
        self.open("Quit?", vec![Line::plain(format!("Quit without writing {staged}?"))], Dialog::Question(OnYes::Quit));
    }

    fn copy(&mut self) -> Acted {
        let estate = self.loaded()?;
        let text = match self.scope() {
            Some(KeyScope::Review) => self.review_text()?,
            Some(KeyScope::Resources) => self.resource_text(&*self.open_scene()?),
            Some(KeyScope::Plan | KeyScope::Secret) => self.tree_text(&estate),
            Some(KeyScope::History) => self.history.get(self.history_at).map(|write| {
                describe_entry(&write.entry).iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
            }),
            _ => Some(self.finding_text(&estate)),
        };
        let text = text.filter(|text| !text.is_empty()).ok_or("There is nothing here to copy.")?;
        let lines = text.lines().map(|line| Line::new(Tone::Command, line)).collect();
        self.open("Sent to the clipboard. If your terminal ignores that, select it with Shift", lines, Dialog::Copied);
        if self.options.inputs.simulator.as_ref().is_some_and(|simulator| simulator.run(&text)) {
            let (back, check) = (self.key(Action::Back), self.key(Action::Check));
            self.say(
                Tone::Good,
                format!("In the demo, that counts as running it. Press {back}, and then {check} to check again."),
            );
        }
        self.effects.push(SideEffect::Copy(text));
        Ok(())
    }

    fn show_commands(&mut self) {
        let mut lines: Vec<_> = self.options.inputs.access.commands.lines().iter().map(Line::plain).collect();
        lines.extend(lines.is_empty().then(|| Line::plain("None: the state was read without Terraform.")));
        self.open("Commands that tfmend ran", lines, Dialog::Text);
    }
}
