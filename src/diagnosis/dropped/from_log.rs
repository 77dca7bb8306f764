//! An instance that a log's "already exists" shows to be missing.

use super::missing::{self, FOLLOWS, PutBack};
use crate::diagnosis::choose::{Candidate, choose};
use crate::diagnosis::classify::status_of_reference;
use crate::diagnosis::draft::{Draft, DraftCause};
use crate::diagnosis::fault::{Kind, ReferenceStatus};
use crate::diagnosis::finding::{Attribute, EvidenceLine, Finding, Remedy, Repair, Site};
use crate::diagnosis::log::Missing;
use crate::diagnosis::rule::Outcome;
use crate::diagnosis::situation::{Membership, Producer, Surroundings};
use crate::diagnosis::spelling::ConfiguredIds;
use crate::diagnosis::stores::rules_of;
use crate::evidence::Origin;
use crate::state::State;
use crate::stores::{Reference, ResourceType, Role, find_resource_type};

const NO_ID: &str = "the log does not give its id: add an earlier state with --previous";

pub fn finding(surroundings: &Surroundings, ids: &ConfiguredIds, logged: &Missing) -> Option<Finding> {
    let (knowledge, address) = (surroundings.knowledge, logged.address.clone());
    let (case, resource_type) =
        (knowledge.case, find_resource_type(&address.type_name).unwrap_or(&ResourceType::USUAL));
    let Some(reference) = &logged.reference else { return Some(without_reference(case.state, resource_type, logged)) };
    let status = ids.respelled(reference.unique_id.as_deref(), status_of_reference(knowledge, reference, FOLLOWS));
    // The log itself shows that the object exists, whatever the cloud could not check.
    let is_unverified = status.stale().is_some_and(|stale| stale.kind() == Kind::Unverified);
    let status =
        &missing::with_log(if is_unverified { ReferenceStatus::Unchecked } else { status }, reference, Some(logged));
    let respell = |id: &str, to: Option<&Reference>| to.map_or_else(|| id.to_owned(), |to| reference.respell(id, to));
    let id = logged.import_id.as_deref().map(|id| respell(id, status.stale().and_then(|stale| stale.current())));
    let producer = Producer {
        gets_live_value: false,
        surroundings,
        store: rules_of(reference.target.store()),
        resource_type,
        block: case.config.and_then(|config| config.block(&address)),
        address,
        membership: Membership::InLog,
        reference,
        stale: status.stale(),
        record: None,
    };
    let put_back = PutBack {
        text: "import it",
        attribute: id.as_deref().map(Attribute::import_id),
        remedy: id.map_or_else(|| Remedy::Blocked(NO_ID.to_owned()), Remedy::Import),
        evidence: vec![EvidenceLine::new(Origin::Log, &logged.says)],
        status,
    };
    (!missing::is_gone(status)).then(|| missing::finding(&producer, put_back))
}

/// The log names no object that a store could be asked about, so no rule has anything to judge.
fn without_reference(state: &State, resource_type: &ResourceType, logged: &Missing) -> Finding {
    let blocked = || Remedy::Blocked(NO_ID.to_owned());
    let (kind, summary, candidate) = match (logged.recoverable, logged.import_id.clone()) {
        (true, _) => (
            Kind::Recoverable,
            "deleted, and can be recovered",
            (Repair::Recover, "restore it, and then put it back", blocked()),
        ),
        (false, id) => (
            Kind::Dropped,
            "exists, but is not in the state",
            (Repair::PutBack, "import it", id.map_or_else(blocked, Remedy::Import)),
        ),
    };
    let cause = DraftCause::Named(logged.name.clone().unwrap_or_else(|| logged.address.to_string()));
    let draft = Draft {
        attributes: logged.import_id.iter().map(|id| Attribute::import_id(id)).collect(),
        evidence: vec![EvidenceLine::new(Origin::Log, &logged.says)],
        if_left_alone: resource_type.effects.dropped.text.to_owned(),
        ..Draft::new(Site::Missing(logged.address.clone(), None), Role::Producer, kind, cause, summary)
    };
    let (repair, text, remedy) = candidate;
    draft.finish(state, choose(vec![Candidate::new(repair, text, remedy, Outcome::Holds(None))], None, |_, _| None))
}
