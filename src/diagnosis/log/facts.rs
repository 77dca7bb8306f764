//! What the errors prove about each object.

use std::collections::HashSet;

use super::conclusions::LogFact;
use super::index::grouped;
use super::phrasing;
use super::placed::PlacedError;
use crate::evidence::log::Proves;
use crate::evidence::{Health, Presence, Status, VersionInfo};
use crate::stores::Target;

/// One fact for each object, in the order of the log.
pub fn proven_by<'a>(errors: impl Iterator<Item = &'a PlacedError<'a>>) -> Vec<LogFact> {
    let proofs = errors.filter_map(|error| proof(error).map(|(target, status)| (target, (status, error))));
    grouped(proofs).into_iter().filter_map(|(target, proofs)| merged(target, proofs)).collect()
}

fn proof(error: &PlacedError) -> Option<(Target, Status)> {
    let present = |versions: &[(&str, Health)]| {
        let versions = versions.iter().map(|&(id, health)| VersionInfo::new(id, health)).collect();
        Status::Present(Presence { versions, ..Presence::default() })
    };
    let (target, status) = match error.pattern().proves {
        Proves::Nothing | Proves::OnlyFailure => return None,
        Proves::Deleted | Proves::Disabled => {
            (error.topic()?, Status::Recoverable { until: None, recovery: error.recovery() })
        }
        Proves::Version(health) => (error.topic()?, present(&[(error.version()?, health)])),
        Proves::Exists => (error.absent_address().and(error.topic())?, present(&[(error.version()?, Health::Usable)])),
        Proves::Change => {
            let seen = error.new_version.as_ref()?;
            (seen.target.clone(), present(&[(seen.old, Health::Superseded), (seen.new, Health::Usable)]))
        }
    };
    status.fits(&target).then_some((target, status))
}

/// Versions add up. Of two statuses that disagree in any other way, the later one holds.
fn merged(target: Target, proofs: Vec<(Status, &PlacedError)>) -> Option<LogFact> {
    let (mut status, mut sources) = (None, Vec::new());
    for (later, error) in proofs {
        match (&mut status, later) {
            (Some(Status::Present(held)), Status::Present(later)) => add_versions(held, later),
            (_, later) => {
                status = Some(later);
                sources.clear();
            }
        }
        sources.push(error);
    }
    let mut said = HashSet::new();
    let sentences = sources.into_iter().map(|error| phrasing::meaning(&[error]));
    let sentences: Vec<_> = sentences.filter(|sentence| said.insert(sentence.clone())).collect();
    Some(LogFact { target, status: status?, says: sentences.join(" ") })
}

fn add_versions(held: &mut Presence, later: Presence) {
    for version in later.versions {
        match held.versions.iter_mut().find(|held| held.id == version.id) {
            // A version never becomes current again by being named again.
            Some(_) if version.health == Health::Usable => {}
            Some(held) => held.health = version.health,
            None => held.versions.push(version),
        }
    }
}
