//! How long to wait for a backend during a write, and telling the operator about the wait.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::backend::Notices;
use crate::backend::platform::Hold;

const SAY_AFTER: Duration = Duration::from_secs(10);
const GIVE_UP_AFTER: Duration = Duration::from_secs(10 * 60);
const RISK: &str = "The backend may then have the old state or the new state.";

pub struct Patience<'a> {
    hold: &'a Hold,
    notices: &'a Notices,
    started: Instant,
    has_told_of_delay: Cell<bool>,
    has_told_of_signal: Cell<bool>,
}

impl<'a> Patience<'a> {
    pub fn begin(hold: &'a Hold, notices: &'a Notices) -> Self {
        let (has_told_of_delay, has_told_of_signal) = Default::default();
        Self { hold, notices, started: Instant::now(), has_told_of_delay, has_told_of_signal }
    }

    /// It is asked again and again while a program runs.
    pub fn is_over(&self) -> bool {
        if self.hold.is_signal_waiting() {
            if !self.has_told_of_signal.replace(true) {
                self.notices
                    .tell(&format!("tfmend is waiting for the write to end. To give up, press Ctrl-C again. {RISK}"));
            }
        } else if self.started.elapsed() > SAY_AFTER && !self.has_told_of_delay.replace(true) {
            self.notices.tell(&format!("The backend has not answered yet. To give up, press Ctrl-C twice. {RISK}"));
        }
        self.hold.is_given_up() || self.started.elapsed() > GIVE_UP_AFTER
    }
}
