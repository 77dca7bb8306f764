//! The state is searched only on request, or for a revoked certificate, so a plain scan does not pay for it.

use super::ending::{self, Issuer};
use super::{advice, notes};
use crate::diagnosis::finding::Finding;
use crate::diagnosis::knowledge::Knowledge;
use crate::evidence::Status;
use crate::stores::expiring::{Issued, find_certificates};

pub fn findings_and_notes(knowledge: &Knowledge) -> (Vec<Finding>, Vec<String>) {
    let case = knowledge.case;
    let mut issuers = Issuer::all_in(knowledge, None, case.state);
    let own: Vec<&Issued> = issuers.iter().map(|issuer| &issuer.issued).collect();
    let mut notes = notes::about_issued(knowledge, &own);
    let is_revoked = |status: &Status| matches!(status, Status::Present(presence) if presence.revoked.is_some());
    if case.evidence.expiring_before.is_none() && !case.evidence.statuses().any(is_revoked) {
        return (Vec::new(), notes);
    }
    for (label, state, _) in case.others {
        issuers.extend(Issuer::all_in(knowledge, Some(label), state));
    }
    let search = find_certificates(case.state);
    notes.extend(notes::about_search(case, &search));
    let endings = ending::all(case, &issuers, search.found);
    (endings.iter().flat_map(|ending| advice::findings(case, ending)).collect(), notes)
}
