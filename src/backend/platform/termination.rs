//! Requests to end the process, held back while work is under way that must not be cut short.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::system;

struct Gate {
    holds: usize,
    waiting: Option<i32>,
}

static GATE: Mutex<Gate> = Mutex::new(Gate { holds: 0, waiting: None });
static CALLBACK: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);

/// Has SIGHUP, SIGINT, SIGQUIT and SIGTERM call this, on any thread, instead of ending the process. It must not block.
pub fn on_termination(callback: impl Fn() + Send + 'static) {
    *CALLBACK.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(callback));
    listen();
}

/// While one lives, those signals wait. They take effect when the last is dropped.
#[derive(Debug)]
pub struct Hold(());

impl Hold {
    pub fn begin() -> Self {
        listen();
        gate().holds += 1;
        Self(())
    }

    pub fn is_signal_waiting(&self) -> bool {
        gate().waiting.is_some()
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut gate = gate();
        gate.holds -= 1;
        deliver(gate);
    }
}

fn gate() -> MutexGuard<'static, Gate> {
    GATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        system::catch_termination(|signal| {
            let mut gate = gate();
            gate.waiting = Some(signal);
            deliver(gate);
        });
    });
}

/// Keeps the gate shut meanwhile, so that no write begins in a process that is ending.
fn deliver(mut gate: MutexGuard<Gate>) {
    if gate.holds == 0
        && let Some(signal) = gate.waiting.take()
    {
        match &*CALLBACK.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(callback) => callback(),
            None => system::end_by(signal),
        }
    }
}
