//! The screen without a terminal or threads, for tests, benchmarks and pictures.

use std::collections::VecDeque;
use std::sync::mpsc;

use crossterm::event::{Event, KeyCode};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use unicode_width::UnicodeWidthStr;

use super::message::{Message, SideEffect};
use super::model::{Model, ScreenOptions};
use super::{keys, tasks, view};
use crate::problem::Problem;
use crate::render::Line;

pub struct Driver {
    model: Model,
    terminal: Terminal<TestBackend>,
    /// What the event loop would have running on threads.
    pending: VecDeque<SideEffect>,
    pub clipboard: Option<String>,
}

impl Driver {
    /// Draws the first frame. The state is not read before `settle`.
    pub fn start(options: ScreenOptions, width: u16, height: u16) -> Self {
        let (mut model, Ok(terminal)) = (Model::new(options), Terminal::new(TestBackend::new(width, height)));
        let mut driver = Self { pending: model.begin().into(), model, terminal, clipboard: None };
        driver.draw();
        driver
    }

    /// One event and its frame: all that the screen's own thread does for it.
    pub fn send(&mut self, event: Event) -> &mut Self {
        if let Event::Resize(width, height) = event {
            self.terminal.backend_mut().resize(width, height);
        }
        self.update(Message::Input(event));
        self.draw()
    }

    /// Sends keys, named as in the settings and apart by spaces, without waiting for what they start.
    pub fn type_ahead(&mut self, keys: &str) -> &mut Self {
        keys.split_whitespace().filter_map(keys::parse).fold(self, |driver, key| driver.send(Event::Key(key)))
    }

    /// Sends keys, and settles after each.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        keys.split_whitespace().fold(self, |driver, key| driver.type_ahead(key).settle())
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        text.chars().fold(self, |driver, letter| driver.send(Event::Key(KeyCode::Char(letter).into()))).settle()
    }

    /// Carries out every effect, and those that follow, and draws.
    pub fn settle(&mut self) -> &mut Self {
        while let Some(effect) = self.pending.pop_front() {
            self.perform(effect);
        }
        self.draw()
    }

    /// Like `settle`, but stops at the first frame that is wanted. The remaining effects count as still running.
    pub fn settle_until(&mut self, is_wanted: impl Fn(&Self) -> bool) -> &mut Self {
        while !is_wanted(self.draw())
            && let Some(effect) = self.pending.pop_front()
        {
            self.perform(effect);
        }
        self
    }

    pub fn buffer(&self) -> &Buffer {
        self.terminal.backend().buffer()
    }

    /// The last frame, without styles or trailing spaces.
    pub fn text(&self) -> String {
        let buffer = self.buffer();
        let row = |cells: &[ratatui::buffer::Cell]| {
            let (mut text, mut cells) = (String::new(), cells.iter());
            while let Some(cell) = cells.next() {
                text.push_str(cell.symbol());
                cells.by_ref().take(cell.symbol().width().saturating_sub(1)).for_each(drop);
            }
            text.trim_end().to_owned() + "\n"
        };
        buffer.content.chunks(usize::from(buffer.area.width).max(1)).map(row).collect()
    }

    /// Once the program would have ended: what stays in the scrollback, and what it fails with.
    pub fn ending(&self) -> Option<(Vec<Line>, Option<&Problem>)> {
        self.model.is_over().then(|| (self.model.farewell(), self.model.failure.as_ref()))
    }

    fn perform(&mut self, effect: SideEffect) {
        if let SideEffect::Copy(text) = &effect {
            self.clipboard = Some(text.clone());
        }
        let (sender, messages) = mpsc::channel();
        tasks::perform(effect, &|message| _ = sender.send(message));
        messages.try_iter().for_each(|message| self.update(message));
    }

    fn update(&mut self, message: Message) {
        self.pending.extend(self.model.update(message));
    }

    fn draw(&mut self) -> &mut Self {
        let mut drawn = Default::default();
        let Ok(_) = self.terminal.draw(|frame| drawn = view::draw(&self.model, frame));
        self.model.shown(drawn);
        self
    }
}
