//! Requests to end the process, held back while work is under way that must not be cut short.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use std::time::{Duration, Instant};

use super::system;

/// A wrapper such as `cargo run` can pass one Ctrl-C on twice, so only a later signal is a second request.
const ECHO: Duration = Duration::from_millis(500);

struct Gate {
    holds: usize,
    /// With the time of the first request.
    waiting: Option<(i32, Instant)>,
    is_given_up: bool,
}

static GATE: Mutex<Gate> = Mutex::new(Gate { holds: 0, waiting: None, is_given_up: false });
static CALLBACK: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);

/// Has SIGHUP, SIGINT, SIGQUIT and SIGTERM call this, on any thread, instead of ending the process. It must not block.
pub fn on_termination(callback: impl Fn() + Send + 'static) {
    *CALLBACK.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(callback));
    listen();
}

/// The second request, where Ctrl-C is a key and no signal.
pub fn give_up() {
    let mut gate = gate();
    gate.is_given_up = gate.holds > 0;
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

    /// Whether the operator has asked a second time, and so accepts that the work is cut short.
    pub fn is_given_up(&self) -> bool {
        gate().is_given_up
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut gate = gate();
        gate.holds -= 1;
        gate.is_given_up &= gate.holds > 0;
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
            let first = gate.waiting.map_or_else(Instant::now, |(_, first)| first);
            // A closed terminal is nobody's decision.
            gate.is_given_up |= first.elapsed() > ECHO && !system::is_hang_up(signal);
            gate.waiting = Some((signal, first));
            deliver(gate);
        });
    });
}

/// Keeps the gate shut meanwhile, so that no write begins in a process that is ending.
fn deliver(mut gate: MutexGuard<Gate>) {
    if gate.holds == 0
        && let Some((signal, _)) = gate.waiting.take()
    {
        match &*CALLBACK.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(callback) => callback(),
            None => system::end_by(signal),
        }
    }
}
