//! The finding for a missing instance, whichever source shows it.

use crate::diagnosis::choose::Candidate;
use crate::diagnosis::draft::{Draft, DraftCause, evidence_of, recovery};
use crate::diagnosis::fault::{Fault, Kind, ProvenFault, ReferenceStatus, Stale, Successor};
use crate::diagnosis::finding::{Attribute, EvidenceLine, Finding, Remedy, Repair, Site};
use crate::diagnosis::log::Missing;
use crate::diagnosis::producers::{decide, goes_with_cause};
use crate::diagnosis::refill;
use crate::diagnosis::rule::Outcome;
use crate::diagnosis::situation::Producer;
use crate::evidence::{Origin, Status};
use crate::stores::{Recovery, Reference, Role, Usage};

pub const FOLLOWS: Usage = Usage::Follows { versionless: false };

pub struct PutBack<'a> {
    pub text: &'static str,
    pub remedy: Remedy,
    pub attribute: Option<Attribute>,
    /// What shows that the instance belongs in the state.
    pub evidence: Vec<EvidenceLine>,
    pub status: &'a ReferenceStatus,
}

/// Where nothing better is known, a log's "is deleted but recoverable" decides.
pub fn with_log(status: ReferenceStatus, reference: &Reference, logged: Option<&Missing>) -> ReferenceStatus {
    let is_open = match &status {
        ReferenceStatus::Stale(stale) => stale.kind() == Kind::Unverified,
        other => !matches!(other, ReferenceStatus::Healthy),
    };
    let Some(missing) = logged.filter(|missing| missing.recoverable && is_open) else { return status };
    let fault =
        Fault::Recoverable { recovery: Recovery::default(), until: None, is_version: false, is_namesake: false };
    let proven = ProvenFault {
        fault,
        subject: reference.target.clone(),
        origin: Origin::Log,
        source_label: missing.says.clone(),
    };
    Stale::new(proven, Successor::None).into()
}

pub fn is_gone(status: &ReferenceStatus) -> bool {
    status.stale().is_some_and(|stale| stale.kind() == Kind::Gone && stale.current().is_none())
}

/// For an instance of the snapshot whose value the successor lacks.
pub fn refill(producer: &Producer) -> Option<Finding> {
    let (case, candidate) = (producer.case(), refill::candidate(producer)?);
    let site = Site::Missing(producer.address.clone(), producer.record.map(|record| record.instance));
    let finding = Draft::of_stale(site, Role::Producer, producer.stale?, case.now)
        .finish(case.state, decide(producer, vec![candidate]));
    Some(Finding { holds_last_copy: refill::why_not_live(producer).is_none(), ..finding })
}

pub fn finding(producer: &Producer, put_back: PutBack) -> Finding {
    let (case, target) = (producer.case(), producer.target());
    let site = Site::Missing(producer.address.clone(), producer.record.map(|record| record.instance));
    let together =
        producer.stale.is_some_and(|stale| stale.kind() == Kind::Replaced && goes_with_cause(producer, stale));
    let mut draft = match producer.stale {
        Some(stale) if stale.kind() == Kind::Recoverable => Draft::of_stale(site, Role::Producer, stale, case.now),
        stale => {
            let cause = stale.filter(|_| together).map_or(target, |stale| &stale.cause);
            let mut facts = producer.surroundings.knowledge.facts(target, producer.reference);
            let summary = if facts.any(|fact| matches!(fact.status, Status::Present(_))) {
                format!("exists in {}, but is not in the state", target.store())
            } else {
                format!("is no longer in the state, and may still exist in {}", target.store())
            };
            let evidence = stale.map(evidence_of).unwrap_or_default();
            Draft {
                evidence,
                is_part_of_move: stale.is_some_and(Stale::is_moved),
                ..Draft::new(site, Role::Producer, Kind::Dropped, DraftCause::Object(cause.clone()), summary)
            }
        }
    };
    if matches!(put_back.status, ReferenceStatus::Healthy) {
        let settled = producer.surroundings.knowledge.facts(target, producer.reference).find(|fact| fact.is_settled());
        draft
            .evidence
            .extend(settled.map(|fact| EvidenceLine::new(fact.origin, format!("the {} exists", target.noun()))));
    }
    draft
        .evidence
        .extend(put_back.evidence.into_iter().filter(|line| !draft.evidence.contains(line)).collect::<Vec<_>>());
    draft.attributes.extend(put_back.attribute);
    let holds = match producer.stale.map(|stale| &stale.successor) {
        Some(Successor::Known(to)) => Some(to),
        // An instance whose object could not be checked goes back as it was.
        Some(Successor::Unknown) if producer.kind() != Some(Kind::Unverified) => None,
        _ => Some(producer.reference),
    };
    let recovery = producer.stale.filter(|stale| !stale.is_moved()).and_then(recovery);
    let text =
        if recovery.is_some() { format!("after the recovery, {}", put_back.text) } else { put_back.text.to_owned() };
    let candidates =
        recovery.into_iter().chain([Candidate::new(Repair::PutBack, text, put_back.remedy, Outcome::Holds(holds))]);
    Finding { together, ..draft.finish(case.state, decide(producer, candidates.collect())) }
}
