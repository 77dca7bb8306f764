//! Dependents that still hold the old id of any resource, by an earlier snapshot or a log.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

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
use crate::state::{Mode, State};
use crate::stores::{Holder, MASK, Role, Secrecy, is_secret_field, shown_id};

/// A shorter id could stand in a dependent by chance.
const SHORTEST_ID: usize = 8;
const ACME_PREVENTION: &str = "Use certificate_url in place of id: a plan shows when it changes. \
                               Never remove the certificate from the state; its private key is there.";

pub fn findings(knowledge: &Knowledge) -> Vec<Finding> {
    let state = knowledge.case.state;
    let mut old_ids: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in &knowledge.log.changed_ids {
        old_ids.entry((change.owner, change.old.clone())).or_default().push(Origin::Log);
    }
    if let Some(snapshot) = knowledge.case.evidence.snapshot_of(state) {
        let earlier = &snapshot.state;
        let old_id = |index: usize| {
            // A store's own objects are judged by their references.
            if state.instances[index].deposed.is_some()
                || state.resource_of(index).mode == Mode::Data
                || knowledge.case.inventory.produced_by(index).is_some()
            {
                return None;
            }
            let before = earlier.find(&state.address(index))?;
            if earlier.raw_attributes(before) == state.raw_attributes(index) {
                return None;
            }
            let old = earlier.attributes(before).text("id")?.to_owned();
            (Some(&*old) != state.attributes(index).text("id")).then_some((index, old))
        };
        let changed: Vec<_> = (0..state.instances.len()).into_par_iter().with_min_len(512).filter_map(old_id).collect();
        changed.into_iter().for_each(|change| old_ids.entry(change).or_default().push(Origin::Previous));
    }
    let stale: Vec<_> = old_ids.iter().filter(|((_, old), _)| old.len() >= SHORTEST_ID).collect();
    let holdings = holdings(state, &Vec::from_iter(stale.iter().map(|((owner, old), _)| (*owner, &**old))));
    let findings = stale.iter().zip(holdings).filter(|(_, held)| !held.is_empty());
    findings.flat_map(|(((owner, old), origins), held)| holders(knowledge.case, *owner, old, origins, held)).collect()
}

/// For each dependent, the paths that hold an old id, and whether the text there is hidden.
type Holdings = BTreeMap<usize, Vec<(String, bool)>>;

/// For each owner and its old id, the dependents that hold that id. Every dependent is read only once.
fn holdings(state: &State, old_ids: &[(usize, &str)]) -> Vec<Holdings> {
    let mut holdings = vec![Holdings::new(); old_ids.len()];
    let Ok(search) = AhoCorasick::new(old_ids.iter().map(|(_, old)| old)) else { return holdings };
    let names: BTreeSet<_> = old_ids.iter().map(|(owner, _)| state.address(*owner).in_configuration()).collect();
    let dependents: BTreeSet<_> = names.iter().flat_map(|name| state.depending_on(name)).copied().collect();
    let is_applied =
        |&index: &usize| state.resource_of(index).mode != Mode::Data && state.instances[index].deposed.is_none();
    for index in dependents.into_iter().filter(is_applied) {
        let values = state.attributes(index);
        let secrecy = LazyCell::new(|| Secrecy::of(state, Holder::Instance(index), &values));
        values.leaves(&mut |path, leaf, _| {
            let text = leaf.as_str().unwrap_or_default();
            let whole = search.find_overlapping_iter(text).filter(|hit| stands_alone(text, hit.range()));
            let found: BTreeSet<_> = whole.map(|hit| hit.pattern().as_usize()).collect();
            for id in found.into_iter().filter(|&id| state.is_dependent(index, old_ids[id].0)) {
                let shown = secrecy.masked_path(path).unwrap_or_else(|| path.to_string());
                holdings[id].entry(index).or_default().push((shown, secrecy.depth_of(path).is_some()));
            }
        });
    }
    holdings
}

fn holders(case: Case, owner: usize, old: &str, origins: &[Origin], held: Holdings) -> Vec<Finding> {
    let state = case.state;
    let (address, own) = (state.address(owner), state.attributes(owner));
    let is_acme = address.type_name == "acme_certificate";
    let new =
        own.text("certificate_url").filter(|_| is_acme && old.contains("://")).or(own.text("id")).unwrap_or_default();
    let is_secret = is_secret_field(&address.type_name, "id", &own);
    let shown = [old, new].map(|id| if is_secret { MASK.into() } else { shown_id(state, id) });
    let shown = [&*shown[0], &*shown[1]];
    // Two ids that are masked alike would read as no change.
    let change = match shown[0] == shown[1] {
        true => format!("the id of {address} has changed"),
        false => format!("the id of {address} was {}, and is now {}", shown[0], shown[1]),
    };
    let mut evidence: Vec<_> = origins.iter().map(|&origin| EvidenceLine::new(origin, &change)).collect();
    evidence.dedup();
    let attribute = |(path, is_hidden)| {
        let [reference, current] = shown.map(|id| if is_hidden { MASK } else { id }.to_owned());
        Attribute { path, reference, current: Some(current) }
    };
    let finding = |(index, places): (usize, Vec<_>)| {
        let (holder, attributes) = (Holder::Instance(index), Vec::from_iter(places.into_iter().map(attribute)));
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
        Finding { prevention, ..draft.finish(state, decide(&consumer, vec![apply, forgetting("")])) }
    };
    held.into_iter().map(finding).collect()
}

fn stands_alone(text: &str, id: Range<usize>) -> bool {
    let continues = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '-' || c == '_');
    !continues(text[..id.start].chars().next_back()) && !continues(text[id.end..].chars().next())
}
