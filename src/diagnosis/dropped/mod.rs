//! Instances that are not in the state while their object lives on: by an earlier snapshot, a log or the configuration.

mod declared;
mod dependencies;
mod from_log;
mod from_snapshot;
mod missing;

use foldhash::{HashMap, HashSet};

pub use dependencies::LostInstances;
pub use from_snapshot::StaysOut;

use super::finding::{Finding, Remedy, Repair};
use super::situation::Surroundings;
use super::spelling::ConfiguredIds;
use crate::config::Declared;
use crate::state::Address;

pub struct Dropped {
    pub findings: Vec<Finding>,
    /// The snapshot's instances that are not put back.
    pub left_out: Vec<(Address, StaysOut)>,
}

/// Each instance is taken from the best source that has it.
pub fn find(surroundings: &Surroundings, ids: &ConfiguredIds) -> Dropped {
    let (case, log) = (surroundings.knowledge.case, &surroundings.knowledge.log);
    // The latest error about an address counts.
    let logged: HashMap<_, _> = log.missing.iter().map(|missing| (&missing.address, missing)).collect();
    let destroyed: HashSet<_> = log.destroyed.iter().collect();
    let (mut findings, mut left_out, mut explained) = (Vec::new(), Vec::new(), HashSet::default());
    if let Some(snapshot) = case.evidence.snapshot_of(case.state) {
        for (instance, address, mention) in snapshot.departed(case.state, case.inventory) {
            let logged = logged.get(&address).copied();
            let departure = from_snapshot::Departure {
                snapshot,
                instance,
                mention,
                logged,
                was_destroyed: destroyed.contains(&address),
            };
            match from_snapshot::finding(surroundings, ids, &departure) {
                Ok(finding) => findings.push(finding),
                // The configuration may have given the address another object since.
                Err(why @ StaysOut::ObjectGone) => {
                    left_out.push((address, why));
                    continue;
                }
                Err(why) => left_out.push((address.clone(), why)),
            }
            explained.insert(address);
        }
    }
    for missing in log.missing.iter().filter(|missing| std::ptr::eq(logged[&missing.address], *missing)) {
        // A copy from the snapshot is better than an import.
        let is_in_snapshot =
            || case.evidence.snapshot_of(case.state).is_some_and(|it| it.state.find(&missing.address).is_some());
        let is_copied = || {
            missing.reference.is_none()
                && !missing.recoverable
                && is_in_snapshot()
                && case.declares(&missing.address) == Declared::Yes
        };
        if !is_copied() && explained.insert(missing.address.clone()) {
            findings.extend(from_log::finding(surroundings, ids, missing));
        }
    }
    let after_moves =
        |address: &Address| case.config.map_or_else(|| address.clone(), |config| config.after_moves(address));
    let explained = explained.iter().chain(destroyed).map(after_moves).collect();
    findings.extend(declared::findings(surroundings, ids, &explained));
    hold_back_containers(&mut findings);
    let imported: HashSet<_> = findings.iter().filter_map(|finding| finding.instance_address(case.state)).collect();
    left_out.retain(|(address, _)| !imported.contains(address));
    let dependencies = dependencies::findings(case, &findings, &log.destroyed);
    Dropped { findings: [findings, dependencies].concat(), left_out }
}

/// Holds back a container's put-back while a missing instance in it is unrepaired. As long as the container is missing,
/// its create fails, and only that stops the apply from overwriting its contents.
fn hold_back_containers(findings: &mut [Finding]) {
    let is_exposed = |finding: &&Finding| finding.harm.is_some() && !finding.recommended().remedy.changes_state();
    let in_container = |finding: &Finding| Some((finding.cause.as_ref()?.container()?, finding.address.clone()));
    let waiting: HashMap<_, _> = findings.iter().filter(is_exposed).filter_map(in_container).collect();
    for finding in findings.iter_mut().filter(|finding| finding.recommended().repair == Repair::PutBack) {
        if let Some(content) = finding.cause.as_ref().and_then(|cause| waiting.get(cause)) {
            finding.choices[0].remedy =
                Remedy::Blocked(format!("repair {content} first: both must be put back together"));
        }
    }
}
