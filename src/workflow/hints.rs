//! Pointing out an earlier snapshot that would show what has left the state.

use super::inputs::read_snapshot;
use super::{Inputs, Loaded};
use crate::config::Declared;
use crate::diagnosis::{Diagnosis, Place};
use crate::evidence::Evidence;
use crate::render::quote::sh;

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
    let own = entries.iter().take(MOST_TRIED).map(|entry| entry.backup.clone());
    let serving = loaded.source.earlier_snapshots().into_iter().take(MOST_TRIED).chain(own).find_map(|path| {
        let snapshot = read_snapshot(&path).ok().filter(|snapshot| snapshot.objection(&loaded.state).is_none())?;
        let departed = snapshot.departed(&loaded.state, &loaded.inventory).into_iter().map(|(_, address, _)| address);
        let mut declared = departed.filter(|address| loaded.config.as_ref().is_none_or(|config| config.declares(address) != Declared::No));
        let first = declared.find(|address| !was_forgotten(&address.to_string()))?;
        Some(format!("An earlier version has {first}, which this state lacks. To see if it was dropped by mistake, add --previous {}", sh(&snapshot.label)))
    });
    serving.or_else(|| {
        is_missing.then(|| {
            format!(
                "An earlier snapshot lets tfmend put back without an import. {}",
                loaded.source.how_to_get_earlier_version()
            )
        })
    })
}
