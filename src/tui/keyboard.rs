//! The thread that reads the terminal. It stands still while another program needs the keys.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event, KeyEventKind, MouseEventKind};

use super::message::Message;

/// How long lending the keys can take. A key is read as soon as it comes.
const TURN: Duration = Duration::from_millis(250);

#[derive(Clone, Default)]
pub struct Keyboard {
    /// Whoever wants `reading` holds this first, so that the reader cannot take every turn.
    queue: Arc<Mutex<()>>,
    reading: Arc<Mutex<()>>,
}

impl Keyboard {
    pub fn listen(sender: Sender<Message>) -> Self {
        let keyboard = Self::default();
        let reader = keyboard.clone();
        thread::spawn(move || {
            while let Ok(event) = reader.next() {
                match event {
                    Some(Event::Key(key)) if key.kind == KeyEventKind::Release => {}
                    Some(Event::Mouse(mouse))
                        if matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Drag(_)) => {}
                    event => event.into_iter().for_each(|event| _ = sender.send(Message::Input(event))),
                }
            }
            _ = sender.send(Message::Terminate);
        });
        keyboard
    }

    /// No key is read while the answer lives.
    pub fn lend(&self) -> MutexGuard<'_, ()> {
        let _queue = self.queue.lock();
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next(&self) -> io::Result<Option<Event>> {
        let _reading = self.lend();
        event::poll(TURN)?.then(event::read).transpose()
    }
}
