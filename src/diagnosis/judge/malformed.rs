//! A producer whose own attributes name nothing usable, and what the rest of the state proves them to be.

use super::{Staleness, Standing, versions};
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::{Kind, Said};
use crate::evidence::{Origin, Status};
use crate::stores::{Mention, azure};

/// A deletion matters more than the instance's form, and so does a vault that has moved.
pub fn standing(knowledge: &Knowledge, mention: &Mention, why: &str, standing: Standing) -> Standing {
    let reference = &mention.reference;
    let newer = match standing {
        Standing::Stale(own)
            if matches!(own.kind, Kind::Gone | Kind::Recoverable)
                || (own.kind == Kind::Replaced && reference.incarnation.is_some()) =>
        {
            return Standing::Stale(own);
        }
        Standing::Stale(own) => own.current,
        _ => None,
    };
    let vault = reference.target.outermost();
    let known = knowledge.incarnation(&vault, reference).map(|(id, _)| id.to_owned());
    let own_copy = || {
        let attributes = mention.holder.values(knowledge.case.state);
        let mut ids = ["key_vault_id", "resource_id", "resource_manager_id"]
            .into_iter()
            .filter_map(|name| azure::arm_id(attributes.text(name)?));
        ids.find(|arm| vault.accepts_incarnation(arm.id)).map(|arm| arm.id.to_owned())
    };
    let neighbours = || {
        knowledge
            .case
            .inventory
            .mentions
            .iter()
            .filter(|other| other.reference.target.is_within(&vault))
            .find_map(|other| other.reference.incarnation.as_deref().map(str::to_owned))
    };
    let latest = || {
        knowledge.facts(&reference.target, reference).find_map(|fact| match fact.status {
            Status::Present(presence) => versions::current(reference, presence),
            _ => None,
        })
    };
    let versioned = newer.or_else(|| reference.version.exact().map(|_| reference.clone())).or_else(latest);
    let current =
        known.or_else(own_copy).or_else(neighbours).zip(versioned).map(|(id, versioned)| versioned.of(Some(&id)));
    let said = Said { origin: Origin::State, says: why.to_owned() };
    Staleness { current, ..Staleness::new(Kind::Malformed, &vault, why, said) }.into()
}
