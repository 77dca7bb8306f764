//! Terraform's lock on a local state, and describing whoever holds a lock.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::complaint::excerpt;
use super::files;
use super::platform::{self, Hold};
use crate::problem::{Problem, Result};
use crate::words::ago;

const PAUSE_BETWEEN_TRIES: Duration = Duration::from_millis(100);

/// The lock belongs to the process, and is lost when any thread closes any descriptor of the file.
static TURN: Mutex<()> = Mutex::new(());

/// Closes a file that may be a state, once no thread holds a lock. The holder itself must not call it.
pub fn close(file: File) {
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    drop(file);
}

/// Reads a state's file. On Windows a lock keeps readers out, so this waits for it as a write does.
pub fn read_when_free(path: &Path, timeout: Duration) -> Result<Vec<u8>> {
    let mut first_refusal = None;
    loop {
        match files::read_state(path) {
            Err(problem) if problem.is_transient => {}
            outcome => return outcome,
        }
        // It tries at least twice, because the holder may have been one of tfmend's own threads.
        if first_refusal.is_some_and(|first: Instant| first.elapsed() >= timeout) {
            return Err(Problem { is_transient: true, ..held(path) });
        }
        first_refusal.get_or_insert_with(Instant::now);
        thread::sleep(PAUSE_BETWEEN_TRIES);
    }
}

/// Holds signals back too. The fields are released in their order.
pub struct Lock {
    pub file: File,
    description: PathBuf,
    _turn: MutexGuard<'static, ()>,
    _hold: Hold,
}

impl Lock {
    pub fn take(path: &Path, timeout: Duration) -> Result<Self> {
        let (started, hold) = (Instant::now(), Hold::begin());
        let failed = |error| {
            Problem::new(format!("it cannot be locked for writing: {error}"), "check the file and its permissions")
        };
        loop {
            match Self::attempt(path).map_err(failed)? {
                Some(lock) => return Ok(lock),
                None if started.elapsed() < timeout && !hold.is_signal_waiting() => thread::sleep(PAUSE_BETWEEN_TRIES),
                None => return Err(held(path)),
            }
        }
    }

    fn attempt(path: &Path) -> io::Result<Option<Self>> {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match File::options().read(true).write(true).open(path) {
            Err(error) if platform::is_barred_by_another(&error) => return Ok(None),
            opened => opened?,
        };
        if !platform::try_lock(&file)? || !platform::names_file(path, &file)? {
            return Ok(None);
        }
        let lock = Self { file, description: description_of(path), _turn: turn, _hold: Hold::begin() };
        // Without the description Terraform fails at once rather than waiting, which is just as safe.
        let _ = lock.describe();
        Ok(Some(lock))
    }

    fn describe(&self) -> io::Result<()> {
        let holder = LockHolder {
            id: format!("tfmend-{}", std::process::id()),
            operation: "tfmend".to_owned(),
            who: platform::who(),
            created: Some(Timestamp::now()),
        };
        let _ = fs::remove_file(&self.description);
        File::create_new(&self.description)?.write_all(&serde_json::to_vec(&holder)?)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.description);
    }
}

fn description_of(state: &Path) -> PathBuf {
    let name = files::name_of(state);
    state.with_file_name(format!(".{}.lock.info", name.strip_prefix('.').unwrap_or(name)))
}

/// A killed run leaves its description behind, so only the system can tell that the lock is held.
pub fn local_holder(state: &Path) -> Option<LockHolder> {
    let description = Some(description_of(state)).filter(|path| path.is_file())?;
    let file = File::open(state).ok()?;
    let is_locked = platform::is_locked_by_another(&file);
    close(file);
    is_locked.then(|| LockHolder::parse(&files::head(&description)))
}

fn held(state: &Path) -> Problem {
    let holder = LockHolder::parse(&files::head(&description_of(state)));
    Problem::new(
        holder.describe(),
        "wait for that process or end it, or pass --lock-timeout; a local lock ends with its process, and \
         `force-unlock` cannot lift it",
    )
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct LockHolder {
    #[serde(rename = "ID")]
    pub id: String,
    pub operation: String,
    pub who: String,
    pub created: Option<Timestamp>,
}

impl LockHolder {
    /// A lock whose description is damaged is held all the same.
    pub fn parse(description: &[u8]) -> Self {
        serde_json::Deserializer::from_slice(description).into_iter().next().and_then(|it| it.ok()).unwrap_or_default()
    }

    pub fn describe(&self) -> String {
        let part =
            |lead: &str, text: &str| if text.is_empty() { String::new() } else { format!("{lead}{}", excerpt(text)) };
        let operation = self.operation.trim_start_matches("OperationType").to_lowercase();
        let age = self.created.map(|created| ago(created, Timestamp::now()));
        let (who, age) = (part(" by ", &self.who), part(", taken ", &age.unwrap_or_default()));
        format!("the state is locked{who}{}{age}{}", part(" for ", &operation), part(", lock ID ", &self.id))
    }
}
