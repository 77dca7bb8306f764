//! Seeing who holds a state's lock, without taking it. A look that fails shows no lock, and is no error.

use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::lock::{self, LockHolder};
use super::source::{Backend, Route};
use super::versions::{Container, GcsBucket, Stop, s3_lock_holder};
use super::{Cancel, Source};
use crate::problem::Result;
use crate::state::State;
use crate::words::sentence;

/// A cloud's CLI that takes longer is ended, so that it cannot hold a scan up.
const LONGEST_LOOK: Duration = Duration::from_secs(8);

/// The lock that was held at the last read. A source's clones share it.
#[derive(Clone, Debug, Default)]
pub struct SeenLock(Arc<Mutex<Option<HeldLock>>>);

#[derive(Clone, Debug)]
struct HeldLock {
    warning: String,
    unlock_command: Option<String>,
}

impl Source {
    /// Also looks at the lock, for `lock_warning`.
    pub fn read(&self) -> Result<State> {
        let (state, lock) = match (self.stored_file(), &self.route) {
            (None, Route::Backend(backend)) => self.read_beside_lock(backend),
            (file, _) => (self.read_state(), file.as_deref().and_then(lock::local_holder).map(local_lock)),
        };
        *self.seen_lock.0.lock().unwrap_or_else(PoisonError::into_inner) = lock;
        state
    }

    /// Who held the lock at the last `read`, and how to lift it.
    pub fn lock_warning(&self) -> Option<String> {
        self.held_lock().map(|lock| lock.warning)
    }

    /// The command in that warning, where it has one.
    pub fn command_to_unlock(&self) -> Option<String> {
        self.held_lock()?.unlock_command
    }

    fn held_lock(&self) -> Option<HeldLock> {
        self.seen_lock.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn read_beside_lock(&self, backend: &Backend) -> (Result<State>, Option<HeldLock>) {
        let (started, cancel) = (Instant::now(), Cancel::default());
        let stop = || cancel.is_cancelled() || started.elapsed() > LONGEST_LOOK;
        thread::scope(|scope| {
            let looking = scope.spawn(|| self.remote_holder(backend, &stop));
            let state = self.read_state().inspect_err(|_| cancel.cancel());
            let holder = looking.join().unwrap_or_else(|panic| resume_unwind(panic));
            (state, holder.map(|holder| remote_lock(backend, &holder)))
        })
    }

    fn remote_holder(&self, backend: &Backend, stop: Stop) -> Option<LockHolder> {
        let layout = &*backend.layout;
        match layout.backend() {
            "s3" => s3_lock_holder(self, layout, stop),
            "gcs" => GcsBucket::of(self, layout).ok()?.lock_holder(stop),
            "azurerm" => Container::of(self, layout).ok()?.lock_holder(stop),
            _ => backend.held_hcp_lock(),
        }
    }
}

fn local_lock(holder: LockHolder) -> HeldLock {
    let warning = format!(
        "{} That process is still running: wait for it, or end it. A local lock ends with its process, and \
         `force-unlock` cannot lift it.",
        sentence(&holder.describe())
    );
    HeldLock { warning, unlock_command: None }
}

fn remote_lock(backend: &Backend, holder: &LockHolder) -> HeldLock {
    let id = Some(&holder.id).filter(|id| !id.is_empty() && !id.starts_with('-'));
    let unlock_command = id.map(|id| backend.unlock_command(id));
    let lifting = match &unlock_command {
        Some(command) => format!("run `{command}`"),
        None => "remove the lock with the backend's own tools, as it has no ID for `force-unlock`".to_owned(),
    };
    let warning = format!(
        "{} No write or apply can start. First make sure that the run which holds the lock is dead. Only then {lifting}.",
        sentence(&holder.describe())
    );
    HeldLock { warning, unlock_command }
}
