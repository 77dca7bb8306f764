//! Instances that have only a new address: the configuration has them under another name than the state.

mod blocks;
mod pairing;

use foldhash::HashSet;

use super::case::Case;
use super::choose::Decision;
use super::draft::{Draft, DraftCause};
use super::fault::Kind;
use super::finding::{Choice, EvidenceLine, Finding, Remedy, Repair, Site};
use crate::evidence::Origin;
use crate::stores::{Holder, Role};
use pairing::Pairing;

pub fn add_findings(case: Case, findings: &mut Vec<Finding>) {
    let pairing = Pairing::of(case);
    if pairing.pairs.is_empty() {
        return;
    }
    // An import at a new address would give one object two instances.
    let new_addresses = HashSet::from_iter(pairing.pairs.iter().map(|pair| &pair.to));
    findings.retain(|it| !matches!(&it.site, Site::Missing(address, _) if new_addresses.contains(address)));
    let blocks = blocks::fewest(case, &pairing);
    let mut edits = case.config.map(|config| blocks::edits(config, &blocks)).unwrap_or_default();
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
        let (text, remedy) = ("give it its new address".to_owned(), Remedy::Rename(pair.to.clone()));
        let choices = vec![Choice { repair: Repair::Rename, text, harmful: false, remedy }];
        // Two insertions at one place would clash, so the first finding has all blocks of a file.
        let edits = Vec::from_iter(edits.remove(&block.calls));
        findings.push(draft.finish(case.state, Decision { choices, edits, ..Decision::default() }));
    }
}
