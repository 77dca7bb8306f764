//! Findings grouped by what caused them, worst first.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::Timestamp;

use super::fault::Kind;
use super::finding::Finding;
use crate::stores::{Class, Inventory, Role, Target};

#[derive(Clone, Debug)]
pub struct Cause {
    pub name: String,
    /// For a key: a name that an operator knows it by.
    pub alias: Option<String>,
    pub kind: Kind,
    pub summary: String,
    pub until: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    /// Indexes into the findings.
    pub findings: Range<usize>,
}

pub fn arrange(findings: &mut Vec<Finding>, inventory: &Inventory) -> Vec<Cause> {
    let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for finding in findings.drain(..) {
        // A finding is large, and many causes have only one.
        by_cause.entry(finding.cause_id()).or_insert_with(|| Vec::with_capacity(1)).push(finding);
    }
    let mut groups: Vec<_> = by_cause.into_values().collect();
    for group in &mut groups {
        group.sort_by_key(|finding| (finding.role != Role::Producer, !finding.owns_cause, finding.kind));
        // Producers go together only where several of them must follow a re-created object.
        let members = || group.iter().filter(|finding| finding.together);
        if members().count() < 2 || members().all(|finding| !matches!(finding.kind, Kind::Replaced | Kind::Dropped)) {
            group.iter_mut().for_each(|finding| finding.together = false);
        }
    }
    groups.sort_by_key(|group| {
        (
            worst(group).map(|finding| (finding.kind, finding.until.unwrap_or(Timestamp::MAX))),
            group.iter().all(|finding| finding.harm.is_none()),
            worst(group).map(|finding| finding.expires_at),
        )
    });
    let mut causes = Vec::new();
    for group in groups {
        let Some(first) = worst(&group) else { continue };
        let range = findings.len()..findings.len() + group.len();
        causes.push(Cause {
            name: first.cause_name.clone(),
            alias: first.cause.as_ref().and_then(|key| alias_of(key, inventory)),
            kind: first.kind,
            summary: first.summary.clone(),
            until: first.until,
            expires_at: first.expires_at,
            findings: range,
        });
        findings.extend(group);
    }
    causes
}

fn worst(group: &[Finding]) -> Option<&Finding> {
    group.iter().min_by_key(|finding| finding.kind)
}

fn alias_of(key: &Target, inventory: &Inventory) -> Option<String> {
    let naming = inventory.naming(key).filter(|_| key.class() == Class::Key);
    let mut held = naming.filter_map(|mention| inventory.produced_by(mention.holder.instance()?));
    held.find(|own| own.reference.target.class() == Class::Alias).map(|own| own.reference.target.short_name())
}
