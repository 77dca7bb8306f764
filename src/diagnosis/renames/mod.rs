//! Instances that have only a new address: the configuration has them under another name than the state.

mod blocks;
mod pairing;

use foldhash::{HashMap, HashSet};

use super::case::Case;
use super::choose::Decision;
use super::draft::{Draft, DraftCause};
use super::fault::Kind;
use super::finding::{Choice, EvidenceLine, Finding, Remedy, Repair, Site};
use crate::evidence::Origin;
use crate::state::Address;
use crate::stores::{Holder, Role};
use pairing::Pairing;

/// By the old address.
pub fn new_addresses(case: Case) -> HashMap<Address, Address> {
    Pairing::of(case).pairs.into_iter().map(|pair| (pair.from, pair.to)).collect()
}

pub fn add_findings(case: Case, findings: &mut Vec<Finding>) {
    let pairing = Pairing::of(case);
    if pairing.pairs.is_empty() {
        return;
    }
    // An import at a new address would give one object two instances.
    let destinations = HashSet::from_iter(pairing.pairs.iter().map(|pair| &pair.to));
    findings.retain(|it| !matches!(&it.site, Site::Missing(address, _) if destinations.contains(address)));
    let blocks = blocks::fewest(case, &pairing);
    // A block holds in every workspace, so it cannot give one address two new ones.
    let dissenter = pairing.pairs.iter().find_map(|pair| (case.renamed_otherwise)(&pair.from, &pair.to));
    let editable = case.config.filter(|_| dissenter.is_none());
    let mut edits = editable.map(|config| blocks::edits(config, &blocks)).unwrap_or_default();
    let text = match dissenter {
        Some(other) => format!("only in the state, as a moved block would be wrong for {other}"),
        None => "give it its new address".to_owned(),
    };
    let origin = if case.evidence.plan().is_some() { Origin::Plan } else { Origin::Config };
    for (pair, block) in pairing.pairs.iter().zip(&blocks) {
        let (from, to) = block.ends();
        let site = Site::Held(Holder::Instance(pair.instance));
        let says = format!("it is no longer declared, and {} is new, with {}", pair.to, pair.likeness.words());
        let draft = Draft {
            evidence: vec![EvidenceLine::new(origin, says)],
            if_left_alone: "The next apply destroys it, and makes a new one at the new address.".to_owned(),
            ..Draft::new(site, Role::Producer, Kind::Renamed, DraftCause::Named(from), format!("is now {to}"))
        };
        let (text, remedy) = (text.clone(), Remedy::Rename(pair.to.clone()));
        let choices = vec![Choice { repair: Repair::Rename, text, harmful: false, remedy }];
        // Two insertions at one place would clash, so the first finding has all blocks of a file.
        let edits = Vec::from_iter(edits.remove(&block.calls));
        findings.push(draft.finish(case.state, Decision { choices, edits, ..Decision::default() }));
    }
}
