//! Keys, pastes and the mouse. What is typed ahead of a result waits for it.

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::Acted;
use crate::render::Tone;
use crate::state::address::printable;
use crate::tui::keys::{self, Action, KeyScope};
use crate::tui::message::GivenEvidence;
use crate::tui::message::SideEffect;
use crate::tui::model::{Dialog, DialogPurpose, Model, Page, Pane, Sheet};
use crate::tui::update::Line;

const MOST_WAITING: usize = 256;
const LONGEST_TYPED: usize = 2048;
const MOST_COMPLETIONS: usize = 30;
const WHEEL_ROWS: isize = 3;

impl Model {
    pub(super) fn receive(&mut self, event: Event) {
        let is_urgent = match self.action_of(&event) {
            Some(Action::Back) => self.job.is_some(),
            // Only Ctrl-C skips the queue of waiting keys. A `q` in that queue may be a letter of a search.
            _ => is_interrupt(&event),
        };
        match event {
            _ if self.is_ending && is_interrupt(&event) => self.effects.push(SideEffect::GiveUp),
            _ if self.is_ending => {}
            Event::Mouse(mouse) if self.waiting.is_empty() => self.point(mouse),
            Event::Key(_) | Event::Paste(_) if is_urgent || (self.waiting.is_empty() && !self.must_wait(&event)) => {
                self.waiting.clear();
                self.handle(event);
            }
            Event::Key(_) | Event::Paste(_) if self.waiting.len() < MOST_WAITING => self.waiting.push_back(event),
            _ => {}
        }
    }

    /// No frame is drawn in between, so a yes among these keys never counts.
    pub(super) fn catch_up(&mut self) {
        while self.waiting.front().is_some_and(|event| !self.must_wait(event))
            && let Some(event) = self.waiting.pop_front()
        {
            self.handle(event);
        }
    }

    fn action_of(&self, event: &Event) -> Option<Action> {
        match event {
            _ if is_interrupt(event) => Some(Action::Quit),
            Event::Key(key) => self.options.keys.action(self.scope()?, *key),
            _ => None,
        }
    }

    fn must_wait(&self, event: &Event) -> bool {
        // Keys are never queued behind a write or a rehearsal, because the operator must see that result first.
        let awaits_job = self.job.as_ref().is_some_and(|job| !job.writes && job.cancel.is_none());
        match (self.action_of(event), event) {
            (None, Event::Paste(_)) => awaits_job && self.scope().is_some(),
            (None, _) => false,
            (Some(action), _) if awaits_job && self.needs_result(action) => true,
            // The first listing of a large state takes a while, and the other pages do not need it.
            (Some(action), _) => {
                self.browser.is_listing
                    && (self.page == Page::Resources || matches!(action, Action::Assume | Action::Move))
            }
        }
    }

    fn handle(&mut self, event: Event) {
        self.notice = None;
        let acted = match (self.action_of(&event), event) {
            (Some(action), _) => self.act(action),
            (None, Event::Paste(text)) => self.paste(text),
            (None, Event::Key(key)) if self.scope().is_none() => self.type_key(key),
            (None, Event::Key(key)) if self.sheet.is_none() => {
                Err(format!("{} does nothing here. {} shows the keys.", keys::name(key), self.key(Action::Help)))
            }
            (None, Event::Key(key)) => {
                Err(format!("{} does nothing in this box. {} closes it.", keys::name(key), self.key(Action::Back)))
            }
            (None, _) => Ok(()),
        };
        self.explain(acted);
    }

    fn explain(&mut self, acted: Acted) {
        if let Err(reason) = acted {
            self.say(Tone::Warning, reason);
        }
    }

    fn input(&mut self) -> Option<&mut Input> {
        match &mut self.sheet {
            Some(Sheet { dialog: Dialog::Prompt(_, input), .. }) => Some(input),
            Some(_) => None,
            None => self.search.as_mut(),
        }
    }

    fn type_key(&mut self, key: KeyEvent) -> Acted {
        match key.code {
            KeyCode::Enter if self.sheet.is_some() => return self.submit(),
            KeyCode::Enter => self.search = None,
            KeyCode::Tab => self.effects.extend(self.typed_path().map(|typed| SideEffect::Complete(typed.to_owned()))),
            KeyCode::Esc if self.sheet.is_some() => self.sheet = None,
            KeyCode::Esc => {
                self.search = None;
                self.search_for(String::new());
            }
            KeyCode::Up => self.step(-1),
            KeyCode::Down => self.step(1),
            KeyCode::Char(letter) if !printable(letter) => {}
            _ => self.edit(|input| _ = input.handle_event(&Event::Key(key))),
        }
        Ok(())
    }

    /// Goes as far as all the paths agree, and lists them if there are several.
    pub(super) fn complete(&mut self, typed: &str, paths: &[String]) {
        let (Some(first), Some(last)) = (paths.first(), paths.last()) else {
            return self.say(Tone::Warning, "No file has a name that begins like that.");
        };
        if self.typed_path() == Some(typed) {
            let agreed = first.chars().zip(last.chars()).take_while(|(a, b)| a == b && printable(*a));
            self.edit(|input| *input = Input::new(agreed.map(|(letter, _)| letter).collect()));
        }
        let folder = typed.rfind(std::path::is_separator).map_or(0, |at| at + 1);
        let names: Vec<_> = paths.iter().take(MOST_COMPLETIONS).map(|path| &path[folder..]).collect();
        self.notice = (paths.len() > 1).then(|| Line::plain(names.join("  ")));
    }

    fn edit(&mut self, change: impl FnOnce(&mut Input)) {
        self.input().map(change);
        if let Some(text) = self.search.as_ref().map(|input| input.value().to_owned()) {
            self.search_for(text);
        }
    }

    fn paste(&mut self, text: String) -> Acted {
        // A key has several lines, and can be long.
        if let Some(Sheet { dialog: Dialog::Prompt(DialogPurpose::Value, input), .. }) = &mut self.sheet {
            *input = Input::new(input.value().to_owned() + &text.replace("\r\n", "\n").replace('\r', "\n"));
            return Ok(());
        }
        let is_log = match &self.sheet {
            Some(Sheet { dialog: Dialog::Prompt(DialogPurpose::Log, _), .. }) => {
                text.trim().contains(['\n', '\r']) || text.contains("Error")
            }
            _ => matches!(
                self.scope(),
                Some(KeyScope::Findings | KeyScope::Resources | KeyScope::History | KeyScope::Plan)
            ),
        };
        if is_log {
            self.require_idle()?;
            self.sheet = None;
            return self.add_evidence(GivenEvidence::Log(text));
        }
        super::require(self.scope().is_none(), "A paste is not read here. Go back to the findings to paste a log.")?;
        let letters = text.trim().chars().filter(|&letter| printable(letter)).take(LONGEST_TYPED);
        self.edit(|input| letters.for_each(|letter| _ = input.handle(InputRequest::InsertChar(letter))));
        Ok(())
    }

    fn point(&mut self, mouse: MouseEvent) {
        let position = (mouse.column, mouse.row).into();
        let under = self.drawn.panes.iter().rfind(|drawn| drawn.area.contains(position));
        // Ignore the mouse while a job is about to open a dialog, because that dialog is for the present selection.
        let awaits_sheet = self.job.as_ref().is_some_and(|job| job.opens);
        let under = under.filter(|drawn| (self.sheet.is_none() && !awaits_sheet) || drawn.pane == Pane::Sheet);
        let under = under.map(|drawn| (drawn.pane, drawn.items.get(usize::from(mouse.row - drawn.area.y)).copied()));
        let button = self.drawn.buttons.iter().find(|(area, _)| area.contains(position)).map(|(_, action)| *action);
        match (mouse.kind, under, button) {
            (MouseEventKind::ScrollDown, Some((pane, _)), _) => self.move_in(pane, WHEEL_ROWS),
            (MouseEventKind::ScrollUp, Some((pane, _)), _) => self.move_in(pane, -WHEEL_ROWS),
            (MouseEventKind::Down(MouseButton::Left), Some((pane, Some(item))), _) => self.select_in(pane, item),
            (MouseEventKind::Down(MouseButton::Left), _, Some(action)) if self.sheet.is_none() => {
                (self.search, self.notice) = (None, None);
                let acted = self.act(action);
                self.explain(acted);
            }
            _ => {}
        }
    }
}

/// Ctrl-C quits whatever the settings say, also while text is typed.
fn is_interrupt(event: &Event) -> bool {
    matches!(event, Event::Key(key) if keys::name(*key) == "ctrl-c")
}
