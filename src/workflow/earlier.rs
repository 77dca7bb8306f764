//! `--previous backend[:SERIAL]`: choosing one of the versions that the backend keeps.

use std::path::Path;

use super::{Inputs, Loaded};
use crate::backend::{StoredVersion, Versions};
use crate::config::Declared;
use crate::evidence::Snapshot;
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::state::{Mode, State};
use crate::words::date;

/// Each version is a download.
const MOST_READ: usize = 30;
/// One mistake can take several commands. Where the configuration does not show how many instances are missing, the
/// search goes this far past the best version so far.
const LOOK_PAST: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackendVersion {
    /// The last one that had what the state now lacks; or else the one before the current.
    LastComplete,
    Serial(u64),
}

impl BackendVersion {
    /// `None` for the name of a file.
    pub fn named_by(typed: &Path) -> Result<Option<Self>> {
        let Some(text) = typed.to_str().filter(|_| !typed.is_file()) else { return Ok(None) };
        let not_serial = |_| Problem::new(format!("{text} has no serial after the colon"), "write it as in backend:41");
        match text.strip_prefix("backend:") {
            Some(serial) => serial.trim().parse().map(|serial| Some(Self::Serial(serial))).map_err(not_serial),
            None => Ok((text == "backend").then_some(Self::LastComplete)),
        }
    }

    pub fn fetch(self, loaded: &Loaded, inputs: &Inputs) -> Result<Snapshot> {
        let versions = loaded.source.versions(Some(&loaded.state), &inputs.environment)?;
        match self {
            Self::LastComplete => last_complete(&versions, loaded),
            Self::Serial(serial) => with_serial(&versions, &loaded.state, serial),
        }
        .map(snapshot)
    }
}

/// One that the operator chose from the list.
pub fn fetch_listed(version: &StoredVersion, loaded: &Loaded, inputs: &Inputs) -> Result<Snapshot> {
    let state = loaded.source.versions(Some(&loaded.state), &inputs.environment)?.read(version, &loaded.state)?;
    state.map(snapshot).ok_or_else(|| Problem::new("that version is empty, or its key is missing", "choose another"))
}

pub(super) fn snapshot(state: State) -> Snapshot {
    Snapshot::new(format!("backend:{}", state.serial), state)
}

fn last_complete(versions: &Versions, loaded: &Loaded) -> Result<State> {
    let (current, config) = (&*loaded.state, loaded.config.as_deref());
    let lost = |earlier: &State| {
        let addresses = (0..earlier.instances.len()).map(|index| earlier.address(index));
        let moved =
            addresses.map(|address| config.map_or_else(|| address.clone(), |config| config.after_moves(&address)));
        let absent = moved.filter(|address| address.mode == Mode::Managed && current.find(address).is_none());
        absent.filter(|address| config.is_none_or(|config| config.declares(address) != Declared::No)).count()
    };
    let declared = config.map(|config| config.instances_of(&|_| true));
    let declared = declared.filter(|it| it.unknown.is_empty() && it.unread_modules.is_empty());
    let most = declared.map(|it| it.known.iter().filter(|address| current.find(address).is_none()).count());
    let (mut best, mut past): (Option<(usize, State)>, _) = (None, 0);
    for version in
        versions.all.iter().filter(|it| it.serial.is_none_or(|serial| serial < current.serial)).take(MOST_READ)
    {
        let is_earlier = |state: &State| state.lineage == current.lineage && state.serial < current.serial;
        let Some(state) = versions.read(version, current)?.filter(is_earlier) else { continue };
        let number = lost(&state);
        match &best {
            Some((found, _)) if number <= *found => past += usize::from(*found > 0),
            _ => (best, past) = (Some((number, state)), 0),
        }
        if most.map_or(past >= LOOK_PAST, |most| number >= most) {
            break;
        }
    }
    let what = "no earlier version in the backend can be read as this state: they are deleted, their key is missing, or they are of another lineage";
    best.map(|(_, state)| state)
        .ok_or_else(|| Problem::new(what, "give an earlier state, decrypted, with --previous FILE"))
}

/// Serials fall along the list, so a few downloads find one.
fn with_serial(versions: &Versions, current: &State, serial: u64) -> Result<State> {
    let mut left = match versions.all.iter().position(|version| version.serial == Some(serial)) {
        Some(index) => index..index + 1,
        None => 0..versions.all.len(),
    };
    while !left.is_empty() {
        let middle = left.start.midpoint(left.end - 1);
        match versions.read(&versions.all[middle], current)?.filter(|state| state.lineage == current.lineage) {
            Some(state) if state.serial == serial => return Ok(state),
            Some(state) if state.serial > serial => left.start = middle + 1,
            _ => left.end = middle,
        }
    }
    let what =
        format!("the backend has no version with the serial {serial}; the state is at serial {}", current.serial);
    Err(Problem::new(what, "give another serial, or just `backend` to let tfmend choose"))
}

pub fn describe_version(StoredVersion { id, at, serial }: &StoredVersion) -> Line {
    let serial = serial.map(|serial| format!("  serial {serial}")).unwrap_or_default();
    Line::plain(at.map(date).unwrap_or_default() + &serial).with(Tone::Muted, format!("  {id}"))
}
