//! Dependents that still hold the old id of any resource, by an earlier snapshot or a log.

use std::collections::{BTreeMap, HashMap};

use super::knowledge::Knowledge;
use super::{Action, Attribute, Finding, Kind, Place, Repair};
use crate::evidence::Origin;
use crate::state::Mode;
use crate::stores::{Holder, MASK, Role, is_secret_field, shown_id};

/// A shorter id could stand in a dependent by chance.
const SHORTEST_ID: usize = 8;

pub fn findings(knowledge: &Knowledge) -> Vec<Finding> {
    let state = knowledge.case.state;
    let mut old_ids: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in &knowledge.log.changed_ids {
        old_ids.entry((change.owner, change.old.clone())).or_default().push(Origin::Log);
    }
    if let Some(snapshot) =
        knowledge.case.evidence.previous.as_ref().filter(|snapshot| snapshot.objection(state).is_none())
    {
        let earlier = &snapshot.state;
        let current = |index: &usize| earlier.instances[*index].deposed.is_none();
        let by_address: HashMap<_, _> =
            (0..earlier.instances.len()).filter(current).map(|index| (earlier.address(index), index)).collect();
        for index in (0..state.instances.len()).filter(|&index| state.instances[index].deposed.is_none()) {
            let Some(&before) = by_address.get(&state.address(index)) else { continue };
            // A store's own objects are judged by their references.
            if earlier.raw_attributes(before) == state.raw_attributes(index)
                || knowledge.case.inventory.produced_by(index).is_some()
                || state.resource_of(index).mode == Mode::Data
            {
                continue;
            }
            if let Some(old) =
                earlier.attributes(before).text("id").filter(|old| Some(*old) != state.attributes(index).text("id"))
            {
                old_ids.entry((index, old.to_owned())).or_default().push(Origin::Previous);
            }
        }
    }
    let stale = old_ids.iter().filter(|((_, old), _)| old.len() >= SHORTEST_ID);
    stale.flat_map(|((owner, old), origins)| holders(knowledge, *owner, old, origins)).collect()
}

fn holders(knowledge: &Knowledge, owner: usize, old: &str, origins: &[Origin]) -> Vec<Finding> {
    let state = knowledge.case.state;
    let (address, own) = (state.address(owner), state.attributes(owner));
    let is_acme = address.type_name == "acme_certificate";
    let new =
        own.text("certificate_url").filter(|_| is_acme && old.contains("://")).or(own.text("id")).unwrap_or_default();
    let secret = is_secret_field(&address.type_name, "id", &own);
    let [old_shown, new_shown] = [old, new].map(|id| if secret { MASK } else { shown_id(id) });
    let finding = |index: usize| {
        let (values, resource) = (state.attributes(index), state.resource_of(index));
        let mut attributes = Vec::new();
        values.leaves(&mut |path, leaf, _| {
            if leaf.as_str().is_some_and(|text| holds(text, old)) {
                let hidden = is_secret_field(&resource.type_name, path.names().next().unwrap_or_default(), &values);
                let [reference, current] = [old_shown, new_shown].map(|id| if hidden { MASK } else { id }.to_owned());
                attributes.push(Attribute { path: path.to_string(), reference, current: Some(current) });
            }
        });
        if attributes.is_empty() || resource.mode == Mode::Data || state.instances[index].deposed.is_some() {
            return None;
        }
        let mut finding = Finding {
            address: state.address(index).to_string(),
            kind: Kind::Outdated,
            cause_name: address.to_string(),
            summary: "its id changed".to_owned(),
            attributes,
            if_left_alone: "The next apply gives it the new id.".to_owned(),
            cure: is_acme.then(|| "Use certificate_url in place of id: the plan foresees its change. Never remove the certificate from the state; its private key is there.".to_owned()),
            ..Finding::blank(Place::Held(Holder::Instance(index)), Role::Consumer)
        };
        origins.iter().for_each(|&origin| {
            finding.note(origin, format!("the id of {address} was {old_shown}, and is now {new_shown}"))
        });
        finding.evidence.dedup();
        finding.offer(Repair::Apply, "another apply is enough", Action::Nothing);
        finding.warn_of(
            Repair::Forget,
            "it stays deployed but unmanaged, and the next apply tries to create it again",
            Action::Forget,
        );
        Some(finding)
    };
    state.dependents(owner).into_iter().filter_map(finding).collect()
}

fn holds(text: &str, id: &str) -> bool {
    let continues = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '-' || c == '_');
    text.match_indices(id)
        .any(|(at, _)| !continues(text[..at].chars().next_back()) && !continues(text[at + id.len()..].chars().next()))
}
