//! The thread that reads the terminal. It stands still while another program needs the keys.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event, KeyEventKind, MouseEventKind};

use super::message::Message;

/// The longest that `lend` must wait for the reading thread. This does not delay any key.
const TURN: Duration = Duration::from_millis(250);

#[derive(Clone, Default)]
pub struct Keyboard {
    /// A thread locks this before `reading`. Otherwise the reading thread could lock `reading` again and again, and
    /// starve `lend`.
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

    /// Stops reading keys until the guard is dropped, so that another program can have the terminal.
    pub fn lend(&self) -> MutexGuard<'_, ()> {
        let _queue = self.queue.lock();
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next(&self) -> io::Result<Option<Event>> {
        let _reading = self.lend();
        event::poll(TURN)?.then(event::read).transpose()
    }
}
