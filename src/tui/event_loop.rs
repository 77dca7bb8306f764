//! The loop: it sleeps on one channel, updates the model, runs effects on threads, and draws what changed.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::keyboard::Keyboard;
use super::message::{Message, SideEffect};
use super::model::{Model, ScreenOptions};
use super::tasks;
use super::terminal::Screen;
use crate::backend::{self, Cancel, platform};
use crate::problem::{Problem, Result};
use crate::render::Line;

pub const SPINNER_STEP: Duration = Duration::from_millis(150);
/// So many waiting messages are taken in before the next frame.
const BATCH: usize = 64;

/// Runs the screen. Returns what is to stay in the scrollback, and how it ended.
pub fn run(options: ScreenOptions) -> (Vec<Line>, Result<()>) {
    let (sender, messages) = mpsc::channel();
    let signals = sender.clone();
    platform::on_termination(move || _ = signals.send(Message::Terminate));
    let notices = sender.clone();
    options.inputs.access.notices.listen(move |text| _ = notices.send(Message::Notice(text.to_owned())));
    let mut screen = match Screen::open() {
        Ok(screen) => screen,
        Err(error) => {
            let what = format!("the terminal cannot be used: {error}");
            return (Vec::new(), Err(Problem::new(what, "use `tfmend scan` and `tfmend fix`, which need none")));
        }
    };
    let (mut model, mut workers) = (Model::new(options), Workers { sender: sender.clone(), awaited: Vec::new() });
    let keyboard = Keyboard::listen(sender);
    model.begin().into_iter().for_each(|effect| workers.start(effect));
    let started = Instant::now();
    while !model.is_over() {
        let first = if screen.draw(&mut model).is_err() && !model.is_ending {
            Message::Terminate
        } else {
            wait(&messages, &model)
        };
        model.clock = started.elapsed();
        for message in [first].into_iter().chain(messages.try_iter().take(BATCH)) {
            let is_input = matches!(message, Message::Input(_));
            for effect in model.update(message) {
                match effect {
                    SideEffect::Copy(text) => _ = screen.copy(&text),
                    SideEffect::GiveUp => platform::give_up(),
                    SideEffect::Suspend => screen.lend(platform::suspend),
                    SideEffect::Edit(file, line) => {
                        let _keys = keyboard.lend();
                        _ = workers.sender.send(Message::Edited(screen.lend(|| backend::run_editor(&file, line))));
                    }
                    effect => workers.start(effect),
                }
            }
            // A question is drawn before its answer is read.
            if model.is_over() || (is_input && model.sheet.is_some()) {
                break;
            }
        }
    }
    let ending = (model.farewell(), model.failure.take().map_or(Ok(()), Err));
    // The process is about to end, and freeing a large state takes a while.
    std::mem::forget(model);
    ending
}

/// Only a spinner needs the time, so an idle screen sleeps.
fn wait(messages: &Receiver<Message>, model: &Model) -> Message {
    match model.job {
        Some(_) => messages.recv_timeout(SPINNER_STEP).unwrap_or(Message::Tick),
        None => messages.recv().unwrap_or(Message::Terminate),
    }
}

/// When dropped, by a panic too, it waits for writes, and cancels rehearsals and waits for them.
struct Workers {
    sender: Sender<Message>,
    awaited: Vec<(JoinHandle<()>, Option<Cancel>)>,
}

impl Workers {
    fn start(&mut self, effect: SideEffect) {
        let (writes, cancel) =
            if let SideEffect::Run(_, task) = &effect { (task.writes(), task.cancel()) } else { (false, None) };
        let sender = self.sender.clone();
        let worker = thread::spawn(move || {
            let send = |message| _ = sender.send(message);
            if panic::catch_unwind(AssertUnwindSafe(|| tasks::perform(effect, &send))).is_err() {
                send(Message::Crashed);
            }
        });
        if writes || cancel.is_some() {
            self.awaited.push((worker, cancel));
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        for (worker, cancel) in self.awaited.drain(..) {
            cancel.iter().for_each(Cancel::cancel);
            _ = worker.join();
        }
    }
}
