//! Some providers plan a new value without marking the version as unknown. Terraform then plans the consumers with the
//! old version: one that does not change is left behind, and one that changes fails with an inconsistent final plan.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::judge::{Judge, Step};
use super::{FailureCause, Notice, Ruling, update};
use crate::plan::{Action, Change};
use crate::state::Mode;
use crate::stores::{Condition, Mention, Reference, Role, Target, Version, find_references};

/// By object: the instances that the plan creates with one of its versions, each with that reference's text.
type NewConsumers<'a> = HashMap<Target, Vec<(&'a Change, Version, String)>>;

#[derive(Default)]
pub struct Consumers<'a> {
    created: OnceCell<NewConsumers<'a>>,
}

impl<'a> Consumers<'a> {
    pub fn left_behind(&self, judge: &Judge<'a>, step: Step<'a>) -> Vec<Ruling> {
        let (state, inventory, producer) = (judge.subject.state, judge.subject.inventory, step.change);
        let Some((instance, before)) = judge.recorded(producer).zip(judge.before(step)) else { return Vec::new() };
        let versions = planned_versions(step);
        if versions.is_empty() || !update::adds_version(step) {
            return Vec::new();
        }
        let (mut failing, mut behind) = (Vec::new(), Vec::new());
        for mention in inventory.naming(&before.target).filter(|mention| mention.role == Role::Consumer) {
            let Some(consumer) = mention.holder.instance().filter(|&it| state.is_dependent(it, instance)) else {
                continue;
            };
            let Some(change) = judge.plan.change_of_recorded(&state.address(consumer)) else { continue };
            if !versions.iter().any(|version| is_planned_with(judge, change, mention, version)) {
                continue;
            }
            match change.action {
                Action::Nothing => behind.push(change.address.to_string()),
                Action::Update | Action::Replace | Action::Create => failing.push(&change.address),
                _ => {}
            }
        }
        for (change, version, text) in self.created(judge).get(&before.target).into_iter().flatten() {
            let is_typed = judge.block(&change.address).is_some_and(|block| block.hard_codes(text).is_some());
            if versions.contains(version) && !is_typed {
                failing.push(&change.address);
            }
        }
        behind.dedup();
        if !behind.is_empty() {
            judge.notice(&producer.address, Notice::SecondApply(behind));
        }
        failing.sort();
        failing.dedup();
        let failure = |address| Ruling::failure(address, FailureCause::VersionChangesUnderIt(producer.address.clone()));
        failing.into_iter().map(failure).collect()
    }

    fn created(&self, judge: &Judge<'a>) -> &NewConsumers<'a> {
        self.created.get_or_init(|| {
            let mut created: HashMap<_, Vec<_>> = HashMap::default();
            let is_new = |change: &&Change| change.action == Action::Create && change.address.mode == Mode::Managed;
            for change in judge.plan.changes.iter().filter(is_new) {
                change.after.node().leaves(&mut |_, leaf, _| {
                    for found in find_references(leaf.as_str().unwrap_or_default()) {
                        let Reference { target, version, .. } = judge.subject.inventory.canonicalize(found.reference);
                        created.entry(target).or_default().push((change, version, found.text));
                    }
                });
            }
            created
        })
    }
}

/// The versions that the plan still shows in the producer, and so gives to its consumers.
fn planned_versions(step: Step) -> Vec<Version> {
    let Some(claim) = (step.resource_type.read)(&step.change.after.node()) else { return Vec::new() };
    let mut versions = vec![claim.reference.version];
    if let Condition::Superseded(Some(refreshed)) = claim.condition {
        versions.push(Version::Exact(refreshed));
    }
    versions.retain(|version| version.exact().is_some());
    versions
}

/// Whether the consumer's planned values have this version, and take it from the producer.
fn is_planned_with(judge: &Judge, change: &Change, mention: &Mention, version: &Version) -> bool {
    let Some(held) = mention.shown().filter(|_| mention.reference.version.exact().is_some()) else { return false };
    let text = mention.reference.respell(held, &Reference { version: version.clone(), ..mention.reference.clone() });
    if let Some(block) = judge.block(&change.address)
        && (block.hard_codes(&text).is_some() || block.ignoring(&mention.path).is_some())
    {
        return false;
    }
    let mut is_planned = false;
    change.after.node().leaves(&mut |path, leaf, _| {
        let is_same_attribute = path.names().next().is_some_and(|name| mention.path.starts_with(name));
        is_planned |= is_same_attribute && leaf.as_str().is_some_and(|planned| planned.contains(&text));
    });
    is_planned
}
