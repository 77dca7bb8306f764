//! The certificates and credentials that were not judged.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnosis::case::Case;
use crate::diagnosis::knowledge::Knowledge;
use crate::evidence::Status;
use crate::stores::expiring::{CertificateSearch, Holding, Issued};
use crate::stores::{Reference, Target, Version};
use crate::words::{first_and_others, sentence};

pub fn about_issued(knowledge: &Knowledge, issued: &[&Issued]) -> Vec<String> {
    let case = knowledge.case;
    let address = |issued: &Issued| case.state.address(issued.instance).to_string();
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for issued in issued {
        if let Some(reason) = issued.record.as_ref().and_then(|record| why_unchecked(knowledge, record)) {
            by_reason.entry(reason).or_default().push(address(issued));
        }
    }
    let unchecked = by_reason.into_iter().filter_map(|(reason, addresses)| {
        Some(format!("Not checked for revocation: {}. {reason}", first_and_others(&addresses, "certificate")?))
    });
    let has_expired =
        |it: &&&Issued| case.evidence.expiring_before.is_none() && it.end.is_some_and(|it| it <= case.now);
    let expired: Vec<_> = issued.iter().filter(has_expired).map(|issued| address(issued)).collect();
    let expired = first_and_others(&expired, "instance").map(|names| {
        format!("Expired, by the date in the state: {names}. To see who holds it, scan with --expiring 30d.")
    });
    unchecked.chain(expired).collect()
}

fn why_unchecked(knowledge: &Knowledge, record: &Target) -> Option<String> {
    if knowledge.case.evidence.last_check().is_none() {
        return Some(format!("Only {} knows, so check the cloud.", record.store()));
    }
    let whole = Reference::new(record.clone(), Version::Whole);
    if knowledge.found(&whole).is_some() {
        return None;
    }
    let container = record.outermost();
    let fact = knowledge.facts(record, &whole).chain(knowledge.facts(&container, &whole)).next();
    Some(match fact.map(|fact| fact.status) {
        Some(Status::Unknown { why, next_step, .. }) => format!("{} {}", sentence(why), sentence(next_step)),
        Some(Status::Gone { proof, .. }) if proof.ends_with('?') => format!("{} says: {proof}", record.store()),
        Some(Status::Gone { proof, .. }) => sentence(proof),
        _ => "The check has no answer about it.".to_owned(),
    })
}

pub fn about_search(case: Case, search: &CertificateSearch) -> Vec<String> {
    let note = |opening: &str, holdings: &[Holding]| {
        let holders: BTreeSet<_> = holdings.iter().map(|holding| holding.holder.label(case.state)).collect();
        Some(format!("{opening} in {}.", first_and_others(&Vec::from_iter(holders), "instance")?))
    };
    let unreadable = note("Not checked: a certificate that tfmend cannot read,", &search.unreadable);
    unreadable.into_iter().chain(note("Not checked: a long list of trusted CAs,", &search.trust_lists)).collect()
}
