//! Pointing out an earlier snapshot that would show what has left the state.

use std::path::Path;

use super::inputs::read_snapshot;
use super::{Inputs, Loaded};
use crate::config::Declared;
use crate::diagnosis::{Diagnosis, Place};
use crate::evidence::Evidence;
use crate::render::quote::sh;
use crate::state::Address;

/// Up to this size, backups are looked into even when no log says that something is missing.
const SMALL_STATE: usize = 1 << 20;
const MOST_TRIED: usize = 3;

pub fn earlier_snapshot(
    inputs: &Inputs,
    loaded: &Loaded,
    evidence: &Evidence,
    diagnosis: &Diagnosis,
) -> Option<String> {
    let is_missing = diagnosis.findings.iter().any(|finding| matches!(finding.place, Place::Missing(_, None)));
    if evidence.previous.is_some() || !(is_missing || loaded.state.text().len() <= SMALL_STATE) {
        return None;
    }
    let entries = inputs
        .history()
        .and_then(|history| history.entries(&loaded.source, Some(&loaded.state.lineage)))
        .unwrap_or_default();
    let was_forgotten = |address: &str| {
        entries.iter().flat_map(|entry| &entry.summary).any(|line| line.strip_prefix("forget ") == Some(address))
    };
    let is_wanted = |address: &Address| {
        let is_declared = loaded.config.as_ref().is_none_or(|config| config.declares(address) != Declared::No);
        is_declared && !was_forgotten(&address.to_string())
    };
    let own = entries.iter().take(MOST_TRIED).map(|entry| entry.backup.clone());
    let mut paths = loaded.source.earlier_snapshots().into_iter().take(MOST_TRIED).chain(own);
    let in_general = || {
        let how = loaded.source.how_to_get_earlier_version();
        format!("An earlier snapshot lets tfmend put back without an import. {how}")
    };
    paths.find_map(|path| point_out(&path, loaded, is_wanted)).or_else(|| is_missing.then(in_general))
}

/// The hint for one snapshot, if it has a wanted instance that the state lacks.
fn point_out(path: &Path, loaded: &Loaded, is_wanted: impl Fn(&Address) -> bool) -> Option<String> {
    let snapshot = read_snapshot(path).ok().filter(|snapshot| snapshot.objection(&loaded.state).is_none())?;
    let departed = snapshot.departed(&loaded.state, &loaded.inventory);
    let first = departed.into_iter().map(|(_, address, _)| address).find(is_wanted)?;
    Some(format!(
        "An earlier version has {first}, which this state lacks. To see if it was dropped by mistake, add \
         --previous {}",
        sh(&snapshot.label)
    ))
}
