//! Dependents that still hold the old id of any resource, by an earlier snapshot or a log.

use std::collections::{BTreeMap, HashMap};

use super::case::Case;
use super::choose::Candidate;
use super::consumers::decide;
use super::draft::{Draft, DraftCause, forgetting};
use super::fault::Kind;
use super::finding::{Attribute, EvidenceLine, Finding, Remedy, Repair, Site};
use super::knowledge::Knowledge;
use super::rule::Outcome;
use super::situation::Consumer;
use crate::evidence::Origin;
use crate::state::Mode;
use crate::stores::{Holder, MASK, Role, Secrecy, is_secret_field, shown_id};

/// A shorter id could stand in a dependent by chance.
const SHORTEST_ID: usize = 8;
const ACME_PREVENTION: &str = "Use certificate_url in place of id: the plan foresees its change. \
                               Never remove the certificate from the state; its private key is there.";

pub fn findings(knowledge: &Knowledge) -> Vec<Finding> {
    let state = knowledge.case.state;
    let mut old_ids: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in &knowledge.log.changed_ids {
        old_ids.entry((change.owner, change.old.clone())).or_default().push(Origin::Log);
    }
    if let Some(snapshot) = knowledge.case.evidence.snapshot_of(state) {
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
    stale.flat_map(|((owner, old), origins)| holders(knowledge.case, *owner, old, origins)).collect()
}

fn holders(case: Case, owner: usize, old: &str, origins: &[Origin]) -> Vec<Finding> {
    let state = case.state;
    let (address, own) = (state.address(owner), state.attributes(owner));
    let is_acme = address.type_name == "acme_certificate";
    let new =
        own.text("certificate_url").filter(|_| is_acme && old.contains("://")).or(own.text("id")).unwrap_or_default();
    let is_secret = is_secret_field(&address.type_name, "id", &own);
    let shown = [old, new].map(|id| if is_secret { MASK.into() } else { shown_id(state, id) });
    let shown = [&*shown[0], &*shown[1]];
    let change = format!("the id of {address} was {}, and is now {}", shown[0], shown[1]);
    let mut evidence: Vec<_> = origins.iter().map(|&origin| EvidenceLine::new(origin, &change)).collect();
    evidence.dedup();
    let finding = |index: usize| {
        let (holder, attributes) = (Holder::Instance(index), attributes_holding(case, index, old, shown)?);
        let paths = attributes.iter().map(|attribute| attribute.path.clone()).collect();
        let consumer = Consumer { case, holder, role: Role::Consumer, paths, references: Vec::new() };
        let apply = Candidate::new(Repair::Apply, "another apply is enough", Remedy::Nothing, Outcome::Applied);
        let draft = Draft {
            attributes,
            evidence: evidence.clone(),
            if_left_alone: "The next apply gives it the new id.".to_owned(),
            ..Draft::new(
                Site::Held(holder),
                Role::Consumer,
                Kind::Outdated,
                DraftCause::Named(address.to_string()),
                "its id changed",
            )
        };
        let prevention = is_acme.then(|| ACME_PREVENTION.to_owned());
        Some(Finding { prevention, ..draft.finish(state, decide(&consumer, vec![apply, forgetting("")])) })
    };
    state.dependents(owner).into_iter().filter_map(finding).collect()
}

/// `shown` is the old and the new id as they may be printed.
fn attributes_holding(case: Case, index: usize, old: &str, shown: [&str; 2]) -> Option<Vec<Attribute>> {
    let (state, resource) = (case.state, case.state.resource_of(index));
    if resource.mode == Mode::Data || state.instances[index].deposed.is_some() {
        return None;
    }
    let (values, mut attributes) = (state.attributes(index), Vec::new());
    let secrecy = Secrecy::of(state, Holder::Instance(index), &values);
    values.leaves(&mut |path, leaf, _| {
        if leaf.as_str().is_some_and(|text| holds(text, old)) {
            let hidden = secrecy.depth_of(path).is_some();
            let [reference, current] = shown.map(|id| if hidden { MASK } else { id }.to_owned());
            attributes.push(Attribute {
                path: secrecy.masked_path(path).unwrap_or_else(|| path.to_string()),
                reference,
                current: Some(current),
            });
        }
    });
    (!attributes.is_empty()).then_some(attributes)
}

fn holds(text: &str, id: &str) -> bool {
    let continues = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '-' || c == '_');
    text.match_indices(id)
        .any(|(at, _)| !continues(text[..at].chars().next_back()) && !continues(text[at + id.len()..].chars().next()))
}
